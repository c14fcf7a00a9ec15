//! No save replaces a file, and no recording is lost with its browser.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, SystemTime};

use crate::support::*;

fn path_in(value: &Value) -> PathBuf {
    value.as_str().unwrap_or_else(|| panic!("not a path: {value}")).into()
}

/// Of a file, or of all the files in a zip.
pub fn text_of(path: &Value) -> String {
    let mut bytes = fs::read(path_in(path)).unwrap();
    if bytes.starts_with(b"PK") {
        bytes = Command::new("unzip").arg("-p").arg(path_in(path)).output().expect("unzip is installed").stdout;
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

fn page_with_export(site: &Site) -> String {
    let count = AtomicU32::new(1);
    site.route("/export", move |_| {
        let body = format!("export {}", count.fetch_add(1, Ordering::Relaxed));
        Response::new(200, body).header("Content-Disposition", "attachment").header("Cache-Control", "no-store")
    });
    site.page("<a href=/export>Export</a>")
}

#[test]
fn a_second_save_gets_the_name_and_says_where_the_first_has_gone() {
    let f = Fixture::with_config(json!({}));
    let tab = f.api.open(&page_with_export(&f.site));
    let download =
        || tab.post("/download", json!({ "ref": tab.ref_of("Export"), "path": "a/b.csv" }))["download"].take();
    let (first, second) = (download(), download());
    assert_eq!((first.get("movedAside"), &first["path"]), (None, &second["path"]));
    assert_eq!([text_of(&second["movedAside"]), text_of(&second["path"])], ["export 1", "export 2"]);

    for kind in ["har", "trace"] {
        let file = f.home().temp_root().join(kind);
        fs::write(&file, "mine").unwrap();
        f.cli(&[kind, "start"]);
        let stopped = f.try_cli(&[kind, "stop", "--out", kind]);
        assert_eq!(stopped.stdout.trim(), format!("{}:{}", kind.to_uppercase(), file.display()));
        let aside = stopped.stderr.split_once("the earlier file is now ").unwrap().1.trim();
        assert_eq!(fs::read(aside).unwrap(), b"mine");
    }

    let out = f.home().path.join("page.txt");
    fs::write(&out, "mine").unwrap();
    let saved = f.try_cli(&["snapshot", "--json", "--out", out.to_str().unwrap()]).json();
    assert!(text_of(&saved["movedAside"]) == "mine" && fs::read_to_string(out).unwrap().contains("Export"));
    assert!(f.cli(&["snapshot", "--out", "/dev/stdout"]).contains("Export"));
}

#[test]
fn recordings_outlast_every_end_of_their_browser() {
    let (mut daemon, site) = (Daemon::start(Home::new(json!({}))), Site::start());
    type End = fn(&mut Daemon);
    let endings: [(&str, End); 4] = [
        ("stopped", |daemon| assert_eq!(daemon.api.post("/stop", json!({}))["saved"].as_array().unwrap().len(), 2)),
        ("crashed", |daemon| {
            let pid = daemon.api.get("/", json!({}))["pid"].as_i64().unwrap();
            // SAFETY: takes only numbers.
            unsafe { libc::kill(pid as i32, libc::SIGKILL) };
            eventually("it is missed", || daemon.api.get("/", json!({}))["running"] == false);
        }),
        ("stopped", Daemon::restart),
        ("config", |daemon| {
            daemon.home.configure(json!({ "browser": { "ssrfPolicy": { "blockedHostnames": ["a.example"] } } }));
        }),
    ];
    for (round, (cause, end)) in endings.into_iter().enumerate() {
        daemon.api.post("/har/start", json!({}));
        daemon.api.post("/trace/start", json!({ "screenshots": false }));
        let url = site.page_at(&format!("/round-{round}"), "<p>Seen");
        daemon.api.open(&url);
        end(&mut daemon);
        for kind in ["har", "trace"] {
            let saved = daemon.api.post(&format!("/{kind}/stop"), json!({ "path": format!("{round}.{kind}") }));
            assert_eq!(path_in(&saved["path"]), daemon.home.temp_root().join(format!("{round}.{kind}")));
            assert!(
                text_of(&saved["path"]).contains(&url) && saved["note"].as_str().unwrap().contains(cause),
                "{saved}"
            );
            daemon.api.request("POST", &format!("/{kind}/stop"), json!({})).error(409);
        }
    }
}

#[test]
fn the_next_daemon_saves_what_a_killed_one_had_recorded_and_no_secret_was_on_the_disk() {
    let (mut daemon, site) = (Daemon::start(Home::new(json!({}))), Site::start());
    daemon.api.post("/har/start", json!({ "bodies": true, "session": "shop" }));
    daemon.api.post("/trace/start", json!({ "screenshots": false, "session": "shop" }));
    site.route("/enter", |_| Response::new(200, "Welcome in").header("Set-Cookie", "id=c00kie-value"));
    let url = site.page("<form action=/enter><input type=password name=p aria-label=Word></form>");
    let tab = daemon.api.open(&url);
    tab.act("type", json!({ "ref": tab.ref_of("Word"), "text": "hunter2-x", "submit": true }));
    let unfinished = daemon.home.path.join("unfinished");
    let is_on_disk =
        |text: &str| Command::new("grep").args(["-rqF", text]).arg(&unfinished).status().unwrap().success();
    eventually("the body is written", || is_on_disk("\"text\":\"Welcome in\""));
    daemon.end_with(libc::SIGKILL);
    assert!(!is_on_disk("hunter2-x") && !is_on_disk("c00kie-value"));

    daemon.restart();
    let [har, trace] = ["/har/stop", "/trace/stop"].map(|route| daemon.api.post(route, json!({ "session": "shop" })));
    assert!([&har, &trace].iter().all(|saved| saved["note"].as_str().unwrap().contains("killed")));
    let log = serde_json::from_str::<Value>(&text_of(&har["path"])).unwrap()["log"].take();
    let is_entering = |entry: &&Value| entry["request"]["url"].as_str().unwrap().contains("/enter");
    let entered: Vec<_> = log["entries"].as_array().unwrap().iter().filter(is_entering).collect();
    assert_eq!((entered.len(), &entered[0]["response"]["cookies"][0]["name"]), (1, &json!("id")));
    let zipped = text_of(&trace["path"]);
    assert!(zipped.contains("\"kind\":\"type\"") && zipped.contains("<form"), "{zipped}");
    assert_eq!(fs::read_dir(unfinished).unwrap().count(), 0);
}

#[test]
fn by_default_files_are_saved_in_the_home_and_a_shutdown_names_its_recording() {
    let (home, site) = (Home::new(json!({})).with_env("TABHAND_TEMP_ROOT", ""), Site::start());
    home.cli(&["har", "start"]);
    home.cli(&["open", &page_with_export(&site)]);
    let link = ref_in(&home.cli(&["snapshot"]), "Export");
    home.cli(&["download", &link, "a.csv"]);
    assert_eq!(fs::read(home.path.join("downloads/a.csv")).unwrap(), b"export 1");
    // SAFETY: takes nothing.
    let in_temp =
        format!("/tmp/tabhand-{}/downloads/{}", unsafe { libc::geteuid() }, home.path.file_name().unwrap().display());
    home.cli(&["download", &link, &in_temp]);
    assert_eq!((fs::read(&in_temp).unwrap(), fs::remove_file(&in_temp).is_ok()), (b"export 2".into(), true));

    let saved = home.try_cli(&["shutdown", "--json"]).json()["saved"][0].take();
    assert_eq!(path_in(&saved).parent(), Some(&*home.path.join("recordings")));
    assert!(text_of(&saved).contains("/export"));
    assert!(home.try_cli(&["har", "start"]).stderr.contains(saved.as_str().unwrap()));
}

#[test]
fn an_old_pdf_stays_and_an_old_screenshot_goes_as_its_reply_said() {
    let mut daemon = Daemon::start(Home::new(json!({})));
    let [pdf, picture] = ["/pdf", "/screenshot"].map(|route| daemon.api.post(route, json!({})));
    assert!(pdf.get("expires").is_none() && picture["expires"].as_str().unwrap().contains("7 days"));
    let files = [path_in(&pdf["path"]), path_in(&picture["path"])];
    let last_month = SystemTime::now() - Duration::from_secs(30 * 86_400);
    files.iter().for_each(|file| fs::File::open(file).unwrap().set_modified(last_month).unwrap());
    daemon.restart();
    daemon.api.post("/screenshot", json!({}));
    assert_eq!(files.each_ref().map(|file| Path::exists(file)), [true, false]);
}
