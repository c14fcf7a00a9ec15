//! Uploads, downloads and traces.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;

use crate::support::*;

const UPLOAD_PAGE: &str = r#"<script>
      const tell = (how, files) => Promise.all([...files].map(async (file) => [file.name, file.type, await file.text()]))
        .then((files) => report({ how, files }));
      const choose = (how) => Object.assign(window.kept = document.createElement('input'),
        { type: 'file', onchange() { tell(how, this.files) } }).click();
    </script>
    <input type=file aria-label=Plain onchange="tell('Plain', this.files)">
    <button onclick="choose('Detached')">Detached</button>
    <button onclick="setTimeout(choose, 1500, 'Late')">Late</button>
    <div role=button ondragover="return false" ondrop="tell('Zone', event.dataTransfer.files); return false">Zone</div>
    <input type=file id=hidden hidden onchange="tell('Hidden', this.files)">
    <button>Inert</button>"#;

fn content(download: &Value) -> Vec<u8> {
    fs::read(download["path"].as_str().unwrap_or_else(|| panic!("no download: {download}"))).unwrap()
}

fn uploads_arrive(fixture: &Fixture, api: &Api) {
    let (site, name) = (Site::start(), "résumé 1.txt");
    let tab = api.open(&site.page(UPLOAD_PAGE));
    fs::write(fixture.home().temp_root().join("uploads").join(name), "ü").unwrap();
    let upload = |mut fields: Value| {
        fields["paths"] = json!([name]);
        tab.request("POST", "/hooks/file-chooser", fields)
    };
    let mut count = 0;
    let mut arrives = |how: &str| {
        count += 1;
        assert_eq!(
            site.wait_for_reports(count)[count - 1..],
            [json!({ "how": how, "files": [[name, "text/plain", "ü"]] })]
        );
    };
    for trigger in ["Plain", "Detached", "Late", "Zone"] {
        upload(json!({ "ref": tab.ref_of(trigger) })).ok();
        arrives(trigger);
    }
    upload(json!({ "element": "#hidden" })).ok();
    arrives("Hidden");
    assert_eq!(upload(json!({})).ok()["armed"], true);
    tab.click("Detached");
    arrives("Detached");

    assert!(tab.click("Plain")["note"].to_string().contains("use upload"));
    let inert = tab.ref_of("Inert");
    assert!(upload(json!({ "ref": inert, "timeoutMs": 500 })).error(500).contains("timed out"));
    assert!(upload(json!({ "inputRef": inert })).error(500).contains("not a file input"));
    let two = json!({ "ref": tab.ref_of("Detached"), "paths": [name, name] });
    assert!(tab.request("POST", "/hooks/file-chooser", two).error(500).contains("takes one file"));
    assert_eq!(site.reports().len(), count);
}

fn downloads_arrive(fixture: &Fixture, api: &Api) {
    let site = Site::start();
    // More than one read of a stream, and not text.
    let large: Vec<u8> = (0..3_000_000u32).map(|at| (at % 251) as u8).collect();
    let attachment =
        |body: Vec<u8>| Response::new(200, body).header("Content-Disposition", "attachment; filename=a.bin");
    let (whole, broken) = (attachment(large.clone()), attachment(vec![1; 9000]).header("Content-Length", "99999"));
    site.route("/large", move |_| whole.clone());
    site.route("/broken", move |_| broken.clone());
    site.route("/post", move |request| attachment(request.body.clone()));
    site.route("/nothing", |_| Response::new(204, ""));
    let tab = api.open(&site.page(
        r#"<a href=/large>Large</a> <a href=/large target=_blank>Popup</a> <a href=/broken>Broken</a>
        <a href=/nothing>Nothing</a> <a href="data:," download=empty.txt>Empty</a>
        <form method=post action=/post><button name=year value=2031>Post</button></form>
        <button onclick="Object.assign(document.createElement('a'),
          { href: window.URL.createObjectURL(new Blob(['a,ü'])), download: '报告.csv' }).click()">Blob</button>"#,
    ));
    for (name, bytes) in [("Large", &large[..]), ("Post", b"year=2031"), ("Blob", "a,ü".as_bytes()), ("Empty", b"")] {
        assert!(content(&tab.click(name)["downloads"][0]) == bytes, "{name}");
    }
    assert_eq!(tab.click("Blob")["downloads"][0]["suggestedFilename"], "报告.csv");
    let click = json!({ "kind": "click", "ref": tab.ref_of("Post") });
    let batch = tab.act("batch", json!({ "actions": [click, { "kind": "batch", "actions": [click] }] }));
    assert_eq!([0, 1].map(|index| content(&batch["downloads"][index])), [b"year=2031"; 2]);
    assert_eq!(tab.click("Nothing").get("downloads"), None);

    let save =
        |name: &str, path: &str| tab.request("POST", "/download", json!({ "ref": tab.ref_of(name), "path": path }));
    let kept = fixture.home().temp_root().join("downloads/2031/kept.bin");
    assert_eq!(save("Popup", "2031/kept.bin").ok()["download"]["path"], kept.to_str().unwrap());
    assert!(save("Broken", "2031/kept.bin").error(500).contains("nothing was saved"));
    assert!(fs::read(&kept).unwrap() == large);
    let requests = site.requests("/large").len();
    assert!(save("Large", "../out.bin").error(400).contains("downloads"));
    assert_eq!(site.requests("/large").len(), requests);
    let partial = fixture.home().temp_root().join("downloads/.partial");
    eventually("no partial file is left", || fs::read_dir(&partial).unwrap().count() == 0);
}

fn folders_arrive(fixture: &Fixture, api: &Api) {
    let site = Site::start();
    let tab = api.open(&site.page(
        r#"<script>
          const tell = (input) => Promise.all([...input.files].map(async (it) => `${it.webkitRelativePath}=${await it.text()}`))
            .then((files) => report(files.sort()));
          const choose = () => Object.assign(window.kept = document.createElement('input'),
            { type: 'file', webkitdirectory: true, onchange() { tell(this) } }).click();
        </script>
        <input type=file webkitdirectory aria-label=Tree onchange="window.count = this.files.length; tell(this)">
        <button onclick="choose()">Browse</button> <input type=file multiple aria-label=Flat onchange="tell(this)">"#,
    ));
    let trip = fixture.home().temp_root().join("uploads/trip");
    fs::create_dir_all(trip.join("día 2")).unwrap();
    fs::write(trip.join("a.txt"), "1").and_then(|()| fs::write(trip.join("día 2/b.txt"), "2")).unwrap();
    let upload = |name: &str, paths: &[&str]| {
        tab.request("POST", "/hooks/file-chooser", json!({ "ref": tab.ref_of(name), "paths": paths }))
    };
    let whole = json!(["trip/a.txt=1", "trip/día 2/b.txt=2"]);
    assert_eq!(upload("Tree", &["trip"]).ok()["filesInFolder"], 2);
    assert_eq!(tab.eval("count"), 2);
    site.wait_for_reports(1);
    upload("Browse", &["trip/"]).ok();
    site.wait_for_reports(2);
    upload("Browse", &["trip/a.txt"]).ok();
    assert_eq!(site.wait_for_reports(3), [whole.clone(), whole, json!(["trip/a.txt=1"])]);
    assert!(upload("Flat", &["trip"]).error(500).contains("takes no folder"));
    assert!(upload("Tree", &["trip", "trip/a.txt"]).error(400).contains("alone"));
    assert_eq!(site.reports().len(), 3);
}

fn shown_files_are_saved(api: &Api) {
    let site = Site::start();
    let large: Vec<u8> = b"%PDF-1.4\n".iter().copied().cycle().take(5_000_000).collect();
    let serve = |path: &str, kind: &str, body: &[u8]| {
        let response = Response::new(200, body).header("Content-Type", kind);
        let response = response.header("Content-Disposition", "inline; filename=\"a;b.x\"");
        let response = response.header("Cache-Control", "no-store").header("Content-Security-Policy", "sandbox");
        site.route(path, move |_| response.clone())
    };
    serve("/pdf", "application/pdf", &large);
    serve("/text", "text/plain", b"caf\xe9");
    serve("/pixel", "image/gif", b"GIF89a");
    let image = site.cross_site(&serve("/image", "image/svg+xml", b"<svg/>"));
    site.route("/moved", move |_| Response::redirect(&image));
    site.route("/json", |request| Response::new(200, request.body.clone()).header("Content-Type", "application/json"));
    site.route("/gone", |_| Response::new(410, "{}").header("Content-Type", "application/json"));
    site.page_at("/soon", "<script>onload = () => location = '/text'</script>");
    let page = site.page(
        r#"<script>const made = (type) => URL.createObjectURL(new Blob(['%PDF'], { type }))</script>
        <a href=/pdf>Same</a> <a href=/pdf target=_blank>New</a> <a href=/moved>Moved</a> <a href=/gone>Gone</a>
        <a href=/text target=pane>Framed</a> <iframe name=pane></iframe> <a href=/soon target=_blank>Countdown</a>
        <form method=post action=/json target=_blank><button name=n value=1>Post</button></form>
        <button onclick="window.open('/text')">Script</button>
        <button onclick="document.body.append(Object.assign(document.createElement('iframe'),
          { src: '/pixel', onload() { location = '/text' } }))">Tracked</button>
        <button onclick="const url = made('application/pdf'); location = url; window.URL.revokeObjectURL(url)">Made</button>
        <button onclick="window.open(made('application/pdf'))">Preview</button>"#,
    );
    let tab = api.open(&page);
    let save = |name: &str| tab.request("POST", "/download", json!({ "ref": tab.ref_of(name), "path": "shown" }));
    for (name, bytes) in [
        ("Same", &large[..]),
        ("New", &large),
        ("Moved", b"<svg/>"),
        ("Framed", b"caf\xe9"),
        ("Countdown", b"caf\xe9"),
        ("Post", b"n=1"),
        ("Script", b"caf\xe9"),
        ("Tracked", b"caf\xe9"),
        ("Made", b"%PDF"),
        ("Preview", b"%PDF"),
    ] {
        let saved = save(name).ok();
        assert!(content(&saved["download"]) == bytes && saved.get("note").is_none(), "{name}: {saved}");
        assert_eq!(tab.eval("location.href"), page, "{name}");
    }
    assert_eq!(["/pdf", "/image", "/json", "/text"].map(|path| site.requests(path).len()), [2, 1, 1, 4]);
    assert_eq!(save("Same").ok()["download"]["suggestedFilename"], "a;b.x");
    assert!(save("Gone").error(500).contains("410"));
    // Without a download that waits, the browser shows it as ever.
    assert_eq!(tab.post("/navigate", json!({ "url": site.url("/text") })).get("download"), None);
}

#[test]
fn a_page_that_would_use_the_file_system_pickers_falls_back_to_inputs_and_links() {
    let fixture = Fixture::shared();
    let tab = fixture.open("");
    assert_eq!(tab.eval("Object.keys(window).filter(name => /^show.*Picker$/.test(name))"), json!([]));
    assert_eq!(tab.eval("navigator.storage.getDirectory().then(folder => folder.kind)"), "directory");
}

#[test]
fn a_file_that_a_service_worker_shows_is_asked_for_again_only_if_that_is_safe_and_with_a_note() {
    let (fixture, site) = (Fixture::shared(), Site::start());
    let worker = "onactivate = () => clients.claim(); onfetch = (event) => event.respondWith(fetch(event.request))";
    site.route("/worker.js", move |_| Response::new(200, worker).header("Content-Type", "text/javascript"));
    site.route("/bill", |_| Response::new(200, "%PDF").header("Content-Type", "application/pdf"));
    let tab = fixture.api.open(&site.page(
        "<script>navigator.serviceWorker.register('/worker.js')</script> <a href=/bill target=_blank>Get</a>
        <form method=post action=/bill><button>Post</button></form>",
    ));
    tab.eventually("navigator.serviceWorker.controller !== null");
    let save = |name: &str| tab.request("POST", "/download", json!({ "ref": tab.ref_of(name), "path": "bill.pdf" }));
    let saved = save("Get").ok();
    assert!(content(&saved["download"]) == b"%PDF" && saved["note"].to_string().contains("second time"), "{saved}");
    let requests = site.requests("/bill").len();
    assert!(save("Post").error(500).contains("not safe to repeat"));
    assert_eq!(site.requests("/bill").len(), requests + 1);
}

#[test]
fn files_go_in_and_out_of_a_managed_browser() {
    let fixture = Fixture::shared();
    uploads_arrive(&fixture, &fixture.api);
    downloads_arrive(&fixture, &fixture.api);
    folders_arrive(&fixture, &fixture.api);
    shown_files_are_saved(&fixture.api);
}

#[test]
fn files_go_in_and_out_of_an_attached_browser() {
    let fixture = Fixture::with_config(json!({}));
    let browser = OutsideBrowser::start(&fixture);
    fixture.api.post("/profiles/create", json!({ "name": "far", "cdpUrl": browser.url }));
    let api = fixture.api.in_profile("far");
    uploads_arrive(&fixture, &api);
    assert!(!fixture.home().path.join("staging").exists(), "the files travel as bytes");
    downloads_arrive(&fixture, &api);
    folders_arrive(&fixture, &api);
    shown_files_are_saved(&api);
}

#[test]
fn a_download_that_is_refused_is_stopped_and_says_why_in_an_isolated_session_too() {
    let fixture = Fixture::with_config(json!({}));
    let server = listen_on_unused_port();
    let url = fixture.site.page(&format!("<a href='http://{}/'>Endless</a>", server.local_addr().unwrap()));
    let opened =
        fixture.api.post("/tabs/open", json!({ "url": url, "session": "s", "isolated": true, "waitUntil": "load" }));
    let sending = std::thread::spawn(move || {
        let mut stream = server.accept().unwrap().0;
        stream
            .write_all(b"HTTP/1.1 200 OK\r\nContent-Type: application/zip\r\nContent-Disposition: attachment\r\n\r\n")
            .unwrap();
        eventually("the browser hangs up", || stream.write_all(&[0; 4096]).is_err());
    });
    // With this, the temp root is refused as a whole.
    let uploads = fixture.home().temp_root().join("uploads");
    fs::remove_dir(&uploads).and_then(|()| fs::write(&uploads, "")).unwrap();
    let reply = fixture.api.tab(opened["targetId"].as_str().unwrap()).click("Endless");
    assert!(reply["note"].to_string().contains("the download was cancelled"), "{reply}");
    sending.join().unwrap();
}

/// Read by another program than ours, which also checks each entry's CRC.
fn unzipped(zip: &Path, entry: &str) -> Vec<u8> {
    let output = Command::new("unzip").arg("-p").arg(zip).arg(entry).output().expect("unzip is installed");
    assert!(output.status.success(), "{entry}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

#[test]
fn a_trace_holds_each_step_and_the_page_after_it_but_no_typed_text() {
    let fixture = Fixture::shared();
    let tab =
        fixture.open("<input type=password aria-label=Key><button onclick=\"this.textContent = 'Gone'\">Go</button>");
    let (key, go) = (tab.ref_of("Key"), tab.ref_of("Go"));
    fixture.cli(&["trace", "start"]);
    tab.act("type", json!({ "ref": key, "text": "hunter2" }));
    tab.act("click", json!({ "ref": go }));
    tab.try_act("click", json!({ "ref": "e999999" })).error(500);
    tab.try_act("hover", json!({ "ref": go, "timeoutMs": "soon" })).error(400);
    tab.request("POST", "/trace/stop", json!({ "path": "../out.zip" })).error(400);
    assert!(tab.request("POST", "/trace/stop", json!({ "path": "./uploads/a.zip" })).error(400).contains("to upload"));
    let saved = tab.post("/trace/stop", json!({}));
    assert_eq!((&saved["kind"], saved.get("truncated")), (&json!("tabhand"), None));

    let zip = Path::new(saved["path"].as_str().unwrap());
    let actions = String::from_utf8(unzipped(zip, "actions.jsonl")).unwrap();
    let steps: Vec<Value> = actions.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let told: Vec<_> = steps.iter().map(|step| json!([step["kind"], step["ref"], step["status"]])).collect();
    assert_eq!(
        told,
        [
            json!(["type", key, 200]),
            json!(["click", go, 200]),
            json!(["click", "e999999", 500]),
            json!(["hover", go, 400])
        ]
    );
    assert!(unzipped(zip, steps[1]["screenshot"].as_str().unwrap()).starts_with(b"\xff\xd8"));
    let page = String::from_utf8(unzipped(zip, steps[1]["snapshot"].as_str().unwrap())).unwrap().replace("=\r\n", "");
    assert!(page.contains(">Gone<") && !page.contains("hunter2") && !actions.contains("hunter2"));
    assert!(unzipped(zip, "chrome-trace.json.gz").starts_with(b"\x1f\x8b"));
}
