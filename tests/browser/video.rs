//! Videos of a tab: what their frames show, what they must not, and that none is lost.

use std::fs;
use std::io::Write;

use crate::saved_pictures::Folder;
use crate::support::*;

const SECRET: &str = "walrus-lantern-2";

fn filled(colour: &str) -> String {
    format!("<body style='background:{colour}'>")
}

/// The colours of each frame in turn, without repeats.
fn colours(fixture: &Fixture, file: &str) -> Vec<String> {
    let bytes = fs::read(file).unwrap();
    let url = fixture.site.route("/video.mp4", move |_| Response::new(200, bytes.clone()));
    let player = fixture.open(&format!("<script>{}</script>", include_str!("../fixtures/video-colours.js")));
    serde_json::from_value(player.eval(&format!("coloursOf('{url}')"))).unwrap()
}

/// Waits until the running video has this many more frames on the disk.
fn await_frames(fixture: &Fixture, more: usize) {
    let drafts = fixture.home().config_path().with_file_name("unfinished");
    let count = || -> usize {
        let files =
            fs::read_dir(&drafts).unwrap().filter_map(|draft| fs::read(draft.ok()?.path().join("video.mp4")).ok());
        files.map(|file| file.windows(4).filter(|word| word == b"moof").count()).sum()
    };
    let wanted = count() + more;
    eventually("the video to go on", || count() >= wanted);
}

#[test]
fn a_video_lasts_over_navigations_and_belongs_to_its_session() {
    let fixture = Fixture::with_config(json!({}));
    let folder = Folder::beside(fixture.home());
    let tab = fixture.open(&filled("#f00"));
    let tabs = fixture.api.tab_ids();
    tab.request("POST", "/video/stop", json!({})).error(409);
    fixture.cli(&["video", "start"]);
    assert_eq!(fixture.api.tab_ids(), tabs);
    tab.request("POST", "/video/start", json!({})).error(409);
    fixture.api.request("POST", "/video/stop", json!({ "session": "other" })).error(409);
    tab.request("POST", "/video/stop", json!({ "path": folder.file("a.mp4") })).error(400);
    tab.post("/navigate", json!({ "url": fixture.site.cross_site(&fixture.site.page(&filled("#0f0"))) }));
    await_frames(&fixture, 2);
    tab.eval("document.body.style.background = '#00f'");
    let file = folder.file("a.mp4");
    assert_eq!(fixture.cli(&["video", "stop", "--out", &file]).trim(), format!("VIDEO:{file}"));
    let mut seen = colours(&fixture, &file);
    seen.retain(|colour| colour != "none");
    assert_eq!(seen, ["red", "green", "blue"]);

    fixture.cli(&["allow", "--folder", &folder.file("")]);
    let script = format!("video start\nvideo stop --out {}", folder.file("b.mp4"));
    let reply = tab.post("/run", json!({ "script": script }));
    assert_eq!(colours(&fixture, reply["output"][0]["path"].as_str().unwrap()), ["blue"]);
    assert!(!fixture.cli(&["history"]).contains("video "));

    let bounded = |args: &[&str]| fixture.cli(&[&["--session", "audit", "--sites", "127.0.0.1"], args].concat());
    bounded(&["open", &fixture.site.page(&filled("#0f0"))]);
    bounded(&["video", "start"]);
    fixture.api.request("POST", "/video/stop", json!({})).error(409);
    fixture.cli(&["end-session", "audit"]);
    bounded(&["video", "stop", "--out", &file]);
    assert_eq!(colours(&fixture, &file), ["green"]);
}

#[test]
fn a_video_outlasts_its_tab_and_its_browser() {
    let fixture = Fixture::with_config(json!({}));
    for (colour, name, why) in [("#f00", "red", "its tab closed"), ("#00f", "blue", "stopped")] {
        let tab = fixture.open(&filled(colour));
        tab.post("/video/start", json!({}));
        match name {
            "red" => tab.act("close", json!({})),
            _ => fixture.api.post("/stop", json!({})),
        };
        let saved = fixture.api.post("/video/stop", json!({}));
        assert!(saved["note"].as_str().unwrap().contains(why), "{saved}");
        assert_eq!(colours(&fixture, saved["path"].as_str().unwrap()), [name]);
    }
}

#[test]
fn no_frame_shows_a_secret_or_what_a_person_does() {
    let fixture = Fixture::with_config(json!({}));
    // Only the secret, and what the person sees, is red.
    let style = "<style>input, p { color: #f00; font: bold 70px sans-serif; margin: 0; caret-color: #000 }</style>";
    let tab = fixture.open(&format!(
        "{style}{}<input type=password id=pw aria-label=Password style='color:#000'><input id=copy><p id=echo></p>
        <button onclick=\"pw.type = 'text'; pw.style.color = ''; echo.textContent = pw.value;
            let left = 31; const timer = setInterval(() => {{
                copy.value = --left % 3 ? pw.value : '';
                if (!left) {{ clearInterval(timer); report('copied') }}
            }}, 45)\">Show</button>",
        filled("#0f0")
    ));
    tab.post("/video/start", json!({}));
    let args = ["secret", "set", "pw", "--site", &fixture.site.url("/")];
    assert_eq!(fixture.home().try_cli_with_input(&args, SECRET.as_bytes()).code, Some(0));
    tab.act("type", json!({ "ref": "\"Password\"", "secret": "pw" }));
    // A value that a script sets is covered only a moment later.
    tab.click("Show");
    fixture.site.wait_for_reports(1);
    await_frames(&fixture, 2);

    // These documents are not known to have it until they show it, and the frame shows it only for moments.
    let flashing = fixture.site.page(&format!(
        "{style}<p id=echo></p><script>let left = 12; const timer = setInterval(() => {{
            echo.textContent = --left % 2 ? atob('d2FscnVzLWxhbnRlcm4tMg==') : '';
            if (!left) {{ clearInterval(timer); report('flashed') }}
        }}, 40)</script>"
    ));
    let frame = format!("<iframe width=900 src='{}'></iframe>", fixture.site.cross_site(&flashing));
    let echoing = fixture.site.page(&format!("{style}{}<p>{SECRET}</p>{frame}", filled("#00f")));
    tab.post("/navigate", json!({ "url": echoing }));
    fixture.site.wait_for_reports(2);
    await_frames(&fixture, 2);

    let form = "<script>(async () => {
        while ((await fetch('/asked')).status !== 200);
        document.body.style.background = '#f00'; report('shown');
        while ((await fetch('/done')).status !== 200);
        document.body.style.background = '#0f0'; requestAnimationFrame(() => setTimeout(() => report('hidden')));
    })()</script>";
    tab.post("/navigate", json!({ "url": fixture.site.page(&format!("{}{form}", filled("#fff"))) }));
    let mut asking = fixture.api.connect().unwrap();
    let ask = fixture.api.encode("POST", "/ask", &json!({ "text": "Please sign in", "targetId": tab.id }));
    asking.write_all(ask.as_bytes()).unwrap();
    eventually("the person to have the tab", || tab.try_act("evaluate", json!({ "fn": "() => 1" })).status != 200);
    for (path, reports) in [("/asked", 3), ("/done", 4)] {
        fixture.site.route(path, |_| Response::new(200, ""));
        fixture.site.wait_for_reports(reports);
        await_frames(&fixture, 2);
    }
    drop(asking);
    eventually("the tab to be back", || tab.try_act("evaluate", json!({ "fn": "() => 1" })).status == 200);

    let saved = tab.post("/video/stop", json!({}));
    assert!(saved["note"].as_str().unwrap().contains("a person had the tab"), "{saved}");
    let mut seen = colours(&fixture, saved["path"].as_str().unwrap());
    seen.retain(|colour| colour != "none");
    seen.dedup();
    assert_eq!(seen, ["green", "blue", "green"]);
}
