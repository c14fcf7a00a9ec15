//! Profiles of each kind, and a config that changes under a running daemon.

use std::fs;
use std::path::Path;

use crate::support::*;

#[test]
fn a_created_profile_has_its_own_data_which_goes_to_the_trash() {
    let fixture = Fixture::with_config(json!({ "agents": { "kept": true } }));
    fixture.cli(&["create-profile", "--name", "work"]);
    let (work, url) = (fixture.api.in_profile("work"), fixture.site.page(""));
    work.open(&url).eval("document.cookie = 'login=1; max-age=3600'");
    assert_eq!(fixture.api.get("/", json!({}))["running"], false);

    let reset = work.post("/reset-profile", json!({}));
    assert!(Path::new(reset["to"].as_str().unwrap()).join("Default/Preferences").exists());
    assert_eq!(work.open(&url).eval("document.cookie"), "");
    assert!(fixture.cli(&["delete-profile", "--name", "work"]).contains("trash"));
    work.request("GET", "/", json!({})).error(404);
    assert!(fs::read_to_string(fixture.home().config_path()).unwrap().contains("kept"));
}

#[test]
fn the_users_own_browser_is_found_by_its_folder_restricted_and_left_running() {
    let fixture = Fixture::with_config(json!({}));
    let mut browser = OutsideBrowser::start(&fixture);
    let configure = |full_access: bool| {
        let user =
            json!({ "driver": "existing-session", "userDataDir": browser.data_folder, "fullAccess": full_access });
        fixture.home().configure(json!({ "browser": { "profiles": { "user": user } } }));
    };
    configure(false);
    let user = fixture.api.in_profile("user");
    let tab = user.open(&fixture.site.page("<a href='data:,saved' download>Save</a>"));
    let save = || tab.request("POST", "/download", json!({ "ref": tab.ref_of("Save"), "path": "a.txt" }));
    assert!(save().error(501).contains("fullAccess"));
    configure(true);
    assert_eq!(fs::read(save().ok()["download"]["path"].as_str().unwrap()).unwrap(), b"saved");

    assert_eq!(user.post("/stop", json!({}))["stopped"], true);
    assert!(browser.is_running());
    assert!(user.tab_ids().contains(&tab.id));
}

#[test]
fn edits_of_the_config_hold_from_the_next_call_and_a_broken_one_loses_nothing() {
    let fixture = Fixture::with_config(json!({}));
    let tab = fixture.open("<button onclick='report()'>Go</button>");
    fixture.home().configure(json!({ "browser": { "evaluateEnabled": false, "headles": true } }));
    assert_eq!(tab.try_act("evaluate", json!({ "fn": "1" })).body["code"], "ACT_EVALUATE_DISABLED");
    assert!(fixture.api.get("/", json!({}))["warnings"][0].as_str().unwrap().contains("did you mean headless?"));

    fs::write(fixture.home().config_path(), "{\n  browser: {\n    headless: yes,\n  },\n}").unwrap();
    assert!(fixture.try_cli(&["tabs"]).stderr.contains("line 3"));
    fixture.home().configure(json!({}));
    tab.click("Go");
    assert_eq!(fixture.site.reports().len(), 1);

    // A browser that was launched without the proxy cannot be held to a stricter policy.
    fixture.home().configure(json!({ "browser": { "ssrfPolicy": null } }));
    assert_eq!(fixture.api.get("/", json!({}))["running"], false);
}

#[test]
fn the_cookie_import_says_that_it_is_unsupported() {
    let fixture = Fixture::with_config(json!({}));
    assert!(fixture.api.request("GET", "/system-profiles", json!({})).error(501).contains("supported"));
    assert!(fixture.try_cli(&["import-profile", "--browser", "chrome"]).stderr.contains("supported"));
}
