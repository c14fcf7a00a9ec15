//! A home folder of each released format opens whole.
//!
//! `tests/fixtures/home-1` has the files that version 1 read and wrote. A profile's databases are Chromium's format, and
//! their cookies expire, so the installed Chromium writes them, in the place and with the key store that version 1 chose.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::support::*;

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/home-1");
const SECRET: &str = "ad0b5cba777853858978c04ce7ccbbb06e808390a5f8325f";
const LOG_IN: &str = "<script>document.cookie = 'login=ada; max-age=3600'; localStorage.cart = 'tea'</script>";

fn version_1() -> Home {
    let home = Home::new(json!({})).with_env("BROWSER_TOKEN", "t0ken");
    assert!(Command::new("cp").args(["-R", &format!("{FIXTURE}/.")]).arg(&home.path).status().unwrap().success());
    home
}

fn log_in_as_version_1_did(home: &Home, program: &str, url: &str) {
    let mut browser = Command::new(program);
    browser.args(["--headless=new", "--no-sandbox", "--no-first-run", "--no-proxy-server", "--disable-gpu"]);
    browser.args(["--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage"]);
    browser.args(["--password-store=basic", "--use-mock-keychain", "--dump-dom", url]);
    browser.arg(format!("--user-data-dir={}", home.path.join("browser/work/user-data").display()));
    assert!(browser.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap().success());
}

#[test]
fn a_home_of_version_1_opens_whole() {
    let (daemon, site) = (Daemon::start(version_1()), Site::start());
    let (home, api) = (&daemon.home, Api { token: SECRET.into(), ..daemon.api.clone() });
    daemon.api.request("GET", "/", json!({})).error(401);

    let status = api.get("/", json!({}));
    assert_eq!(status["profile"], "work");
    let warned: Vec<_> = status["warnings"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect();
    let keys: Vec<_> = warned.iter().filter_map(|warning| warning.split(' ').next()).collect();
    assert_eq!(keys, ["browser.ssrfPolicy._comment", "browser.owner"], "{warned:?}");
    let profiles = api.get("/profiles", json!({}))["profiles"].clone();
    for (name, key, value) in [
        ("ported", "cdpPort", json!(18811)),
        ("attached", "cdpUrl", json!("http://127.0.0.1:18812")),
        ("cloud", "isRemote", json!(true)),
        ("grid", "gridUrl", json!("http://127.0.0.1:18813")),
        ("mine", "userDataDir", json!("/srv/mine")),
        ("chrome", "driver", json!("extension")),
    ] {
        assert_eq!(profiles.as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()[key], value, "{name}");
    }

    log_in_as_version_1_did(home, status["detectedExecutablePath"].as_str().unwrap(), &site.page(LOG_IN));
    let url = site.page("<input type=file aria-label=Attach>");
    let tab = api.open(&url);
    assert_eq!(
        tab.eval("[document.cookie, localStorage.cart, navigator.userAgent]"),
        json!(["login=ada", "tea", "Version one"])
    );
    tab.post("/hooks/file-chooser", json!({ "inputRef": tab.ref_of("Attach"), "paths": ["media://inbound/note.txt"] }));
    assert_eq!(tab.eval("document.querySelector('input').files[0].text()"), "An attachment.\n");
    tab.act("hover", json!({ "selector": "input" }));
    api.open(&site.cross_site(&url));
    for blocked in ["ads.localhost", "tracker.localhost"] {
        let reply = api.request("POST", "/tabs/open", json!({ "url": url.replace("127.0.0.1", blocked) }));
        assert!(reply.error(400).contains("blockedHostnames"), "{blocked}");
    }

    let pairing = fs::read_to_string(Path::new(FIXTURE).join("browser/chrome/pairing")).unwrap();
    let user = UserBrowser::with_extension(home);
    api.in_profile("chrome").get("/extension", json!({}));
    user.pair(&pairing);
    user.settings().until_it_says("Connected to tabhand.");

    home.cli(&["create-profile", "--name", "later"]);
    home.cli(&["delete-profile", "--name", "later"]);
    let trashed = "trash/old-2026-12-29T174731Z-0454/Local State";
    for file in ["config.json", "config.json.bak", "config.json5.bak", "browser/chrome/pairing", trashed] {
        let read = |folder: &Path| fs::read_to_string(folder.join(file)).unwrap();
        assert_eq!(read(&home.path), read(Path::new(FIXTURE)), "{file}");
    }
    let log = fs::read_to_string(Path::new(FIXTURE).join("tabhand.log")).unwrap();
    assert!(fs::read_to_string(home.path.join("tabhand.log")).unwrap().starts_with(&log));
}
