//! Pictures and PDFs saved where the caller asks, comparisons with an earlier picture, and undoing a device.

use std::fs;
use std::path::PathBuf;

use crate::mcp::call_tool;
use crate::support::*;

const PAGE: &str = "<body style='margin:0'><h1>Shop</h1>
    <button id=buy style='position:absolute;left:100px;top:200px;width:120px;height:40px;border:0;background:#3366cc'>Buy</button>";

/// A folder outside the home, which goes with the test.
pub struct Folder(PathBuf);

impl Folder {
    pub fn beside(home: &Home) -> Self {
        let path = PathBuf::from(format!("{}-project", home.config_path().parent().unwrap().display()));
        fs::create_dir(&path).unwrap();
        Self(path)
    }

    pub fn file(&self, name: &str) -> String {
        self.0.join(name).display().to_string()
    }

    fn starts_with(&self, name: &str, magic: &[u8]) -> bool {
        fs::read(self.file(name)).unwrap().starts_with(magic)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.0).ok();
    }
}

fn compared(tab: &Tab, earlier: &Value, mut request: Value) -> Value {
    request["compare"] = earlier["path"].clone();
    tab.post("/screenshot", request)["comparison"].take()
}

#[test]
fn the_command_line_saves_and_compares_at_any_path_also_from_afar() {
    let fixture = Fixture::shared();
    let (folder, tab) = (Folder::beside(fixture.home()), fixture.open(PAGE));
    let run = |args: &[&str]| fixture.try_cli(&[args, &["--target-id", &tab.id]].concat());
    let (png, url) = (folder.file("a.png"), format!("http://127.0.0.1:{}", fixture.api.port));
    assert_eq!(run(&["screenshot", "--out", &png]).stdout.trim(), png);
    run(&["screenshot", "--out", &folder.file("b.JPEG"), "--url", &url, "--token", TOKEN]);
    run(&["pdf", "--out", &folder.file("c.pdf")]);
    assert!(std::path::Path::new(run(&["screenshot", "--out", &folder.file("new/e.png")]).stdout.trim()).is_file());
    run(&["pdf", "--out", &folder.file("d.pdf"), "--url", &url, "--token", TOKEN]);
    assert!(folder.starts_with("a.png", b"\x89PNG") && folder.starts_with("b.JPEG", b"\xff\xd8"));
    assert!(folder.starts_with("c.pdf", b"%PDF") && folder.starts_with("d.pdf", b"%PDF"));
    for earlier in [&png, &folder.file("b.JPEG")] {
        let same = run(&["screenshot", "--compare", earlier]);
        assert!(same.code == Some(0) && same.stdout.contains("no pixel differs"), "{same:?}");
    }

    tab.eval("buy.style.background = '#3366cd'");
    let changed = run(&["screenshot", "--compare", &png]);
    assert!(changed.code == Some(1) && changed.stderr.contains("the look changed"), "{changed:?}");
    assert!(changed.stdout.contains("differs at 101,201, 118x38: button \"Buy\""), "{changed:?}");
    assert!(fs::read(changed.stdout.split_once("DIFF:").unwrap().1.trim()).unwrap().starts_with(b"\x89PNG"));
    assert_eq!(run(&["screenshot", "--compare", &png, "--threshold", "5"]).code, Some(0));
    assert!(run(&["screenshot", "--out", &png]).stderr.contains("the earlier file is now"));

    let whole = fs::read(&png).unwrap();
    for (name, content) in [("text.png", &b"hello"[..]), ("cut.png", &whole[..40]), ("empty.png", b"")] {
        fs::write(folder.file(name), content).unwrap();
    }
    for (args, cause) in [
        (["--compare", &folder.file("text.png")], "not a whole PNG or JPEG"),
        (["--compare", &folder.file("cut.png")], "not a whole PNG or JPEG"),
        (["--compare", &folder.file("empty.png")], "it is empty"),
        (["--compare", &folder.file("absent.png")], "absent.png"),
        (["--out", &folder.file("e.webp")], "ends in .webp"),
        (["--out", &folder.file("a.png/e.png")], "the file is at"),
        (["--threshold", "1"], "only with --compare"),
    ] {
        let refused = run(&["screenshot", args[0], args[1]]);
        assert!(refused.code == Some(1) && refused.stderr.contains(cause), "{refused:?}");
    }
}

#[test]
fn a_large_picture_of_a_long_page_stays_a_png_and_is_compared() {
    let fixture = Fixture::shared();
    let folder = Folder::beside(fixture.home());
    let tab = fixture.open(
        "<canvas id=noise width=800 height=800></canvas><div id=end style='height:1400px'></div><script>
        const image = new ImageData(800, 800); image.data.forEach((_, at) => image.data[at] = Math.random() * 256);
        noise.getContext('2d').putImageData(image, 0, 0)</script>",
    );
    let (file, whole_page) = (folder.file("long.png"), ["screenshot", "--full-page", "--target-id", &tab.id]);
    let view = tab.post("/screenshot", json!({}));
    fixture.cli(&[&whole_page[..], &["--out", &file]].concat());
    assert_eq!(compared(&tab, &view, json!({}))["pixels"], 0, "the scroll bar is back");
    assert!(folder.starts_with("long.png", b"\x89PNG") && fs::metadata(&file).unwrap().len() > 1 << 20);
    fixture.cli(&[&whole_page[..], &["--compare", &file]].concat());
    tab.eval("end.style.height = '100px'");
    let changed = fixture.try_cli(&[&whole_page[..], &["--compare", &file, "--threshold", "100"]].concat());
    assert!(changed.code == Some(1) && changed.stderr.contains("x2000 and is"), "{changed:?}");
}

#[test]
fn a_tall_centred_element_is_framed_alike_each_time() {
    let fixture = Fixture::shared();
    let tab = fixture.open("<!doctype html><div id=tall style='margin:auto;width:300px;height:1500px;background:red'>");
    let earlier = tab.post("/screenshot", json!({ "element": "#tall" }));
    tab.eval("document.body.style.background = 'blue'");
    assert_eq!(compared(&tab, &earlier, json!({ "element": "#tall" }))["pixels"], 0);
}

#[test]
fn neither_a_hostile_page_nor_a_caret_sways_a_comparison() {
    let fixture = Fixture::shared();
    let page = "<input aria-label=Name style='font-size:40px'><p id=note>One<script>
        createImageBitmap = OffscreenCanvas = atob = Blob = function () { document.title = 'seen' }</script>";
    let policy = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'";
    let url = fixture.site.route("/strict", move |_| Response::page(page).header("Content-Security-Policy", policy));
    let tab = fixture.api.open(&url);
    tab.click("Name");
    let content = |shot: &Value| fs::read(shot["path"].as_str().unwrap()).unwrap();
    let earlier = tab.post("/screenshot", json!({}));
    eventually("the caret to blink", || content(&tab.post("/screenshot", json!({}))) != content(&earlier));
    assert_eq!(compared(&tab, &earlier, json!({}))["pixels"], 0);
    tab.eval("(document.activeElement.blur(), note.textContent = 'Two')");
    assert_eq!(compared(&tab, &earlier, json!({}))["matches"], false);
    assert_eq!(tab.eval("document.title"), "");
}

#[test]
fn other_doors_keep_to_allowed_folders_and_learn_no_secret() {
    let fixture = Fixture::with_config(json!({}));
    let (home, folder) = (fixture.home(), Folder::beside(fixture.home()));
    let tab = fixture.open(&format!("{PAGE}<input id=field>"));
    let (png, pdf) = (folder.file("shots/a.png"), folder.file("a.pdf"));
    tab.request("POST", "/screenshot", json!({ "path": png })).error(400);
    tab.request("POST", "/pdf", json!({ "path": pdf })).error(400);
    home.cli(&["screenshot", "--out", &folder.file("own.png")]);
    tab.request("POST", "/screenshot", json!({ "compare": folder.file("own.png") })).error(400);

    home.cli(&["allow", "--folder", &folder.file("")]);
    let flow = |script: &str| tab.post("/run", json!({ "script": script }));
    assert_eq!(flow(&format!("screenshot --out {png}\npdf --out {pdf}\nscreenshot --compare {png}"))["ok"], true);
    assert!(folder.starts_with("shots/a.png", b"\x89PNG") && folder.starts_with("a.pdf", b"%PDF"));
    let history = home.cli(&["history"]);
    assert!(history.contains(&format!("--compare {png}")) && history.contains(&format!("--out {pdf}")), "{history}");
    tab.eval("buy.style.background = 'red'");
    let stopped = flow(&format!("screenshot --compare {png}\nreload"));
    assert!(stopped["stopped"]["error"].as_str().unwrap().contains("the look changed"), "{stopped}");
    let told = call_tool(home, json!({ "action": "screenshot", "compare": png, "targetId": tab.id })).unwrap();
    assert!(told.contains("the look changed") && told.contains("button \"Buy\""), "{told}");

    // A picture of the right guess is no nearer to the page than one of a wrong guess.
    let guesses = ["marmot-harbour-1", "walrus-lantern-2"].map(|guess| {
        tab.eval(&format!("field.value = '{guess}'"));
        tab.post("/screenshot", json!({}))
    });
    home.try_cli_with_input(&["secret", "set", "pw", "--site", &fixture.site.url("/")], b"walrus-lantern-2\n");
    let [wrong, right] = guesses.map(|guess| compared(&tab, &guess, json!({})));
    assert!(right["matches"] == false && right["regions"][0]["box"] == wrong["regions"][0]["box"], "{wrong} {right}");
    assert!(!right.to_string().contains("walrus"), "{right}");
}

#[test]
fn no_device_brings_the_desktop_back_in_every_frame() {
    let fixture = Fixture::shared();
    let traits = "[navigator.userAgent, navigator.language, navigator.maxTouchPoints, devicePixelRatio, screen.width,
        innerWidth, innerHeight, document.documentElement.clientWidth, matchMedia('(hover: hover) and (pointer: fine)').matches]";
    let inner = fixture.site.page(&format!("<script>onmessage = () => parent.postMessage({traits}, '*')</script>"));
    let tab = fixture.open(&format!(
        "<!doctype html><iframe src='{}'></iframe><p style='height:200vh'>",
        fixture.site.cross_site(&inner)
    ));
    let both = format!(
        "new Promise(done => {{ onmessage = ({{ data }}) => done([{traits}, data]); frames[0].postMessage(0, '*') }})"
    );
    let set = |name: &str| tab.post("/set/device", json!({ "name": name }));
    tab.post("/set/locale", json!({ "locale": "de-DE" }));
    for size in [None, Some(json!({ "width": 700, "height": 500 }))] {
        size.map(|size| tab.act("resize", size));
        let desktop = tab.eval(&both);
        set("iPhone 15");
        assert_ne!(tab.eval(&both)[1], desktop[1]);
        set("none");
        assert_eq!(tab.eval(traits), desktop[0]);
        eventually("the frame to follow", || tab.eval(&both) == desktop);
        tab.post("/reload", json!({ "waitUntil": "load" }));
        set("none");
        assert_eq!(tab.eval(&both), desktop);
    }
}
