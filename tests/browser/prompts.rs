//! The browser's own prompts do not take a tab's input, and the reply says what was asked for.

use crate::support::*;

const OTHER_BUTTON: &str = "<p><button onclick='report(1)'>Other</button>";

/// A prompt opens some time after its cause, so the tab is tried until the browser has had that time many times over.
#[track_caller]
fn still_takes_clicks(fixture: &Fixture, tab: &Tab) {
    let before = fixture.site.reports().len();
    for _ in 0..4 {
        tab.act("click", json!({ "ref": tab.ref_of("Other"), "observe": true }));
    }
    assert_eq!(fixture.site.reports().len(), before + 4);
}

fn challenge(fixture: &Fixture) -> String {
    fixture.site.route("/vault", |request| match request.headers.get("authorization") {
        Some(_) => Response::page("<p>Open"),
        None => Response::new(401, "Sign in").header("WWW-Authenticate", "Basic realm=\"Vault\""),
    })
}

fn under_a_policy() -> Fixture {
    let policy = json!({ "dangerouslyAllowPrivateNetwork": null, "allowedHostnames": ["127.0.0.1"] });
    Fixture::with_config(json!({ "browser": { "ssrfPolicy": policy } }))
}

#[test]
fn a_link_to_an_app_is_named_and_not_followed() {
    let fixture = Fixture::shared();
    let tab = fixture.open(&format!("<a href=tel:+15550100>Call</a>{OTHER_BUTTON}"));
    assert_eq!(tab.click("Call")["appLink"], "tel:+15550100");
    still_takes_clicks(&fixture, &tab);
}

#[test]
#[cfg(target_os = "linux")]
fn no_other_way_to_an_app_takes_the_input_either() {
    let fixture = Fixture::with_config(json!({}));
    let redirect = fixture.site.route("/join", |_| Response::new(302, "").header("Location", "talk://room"));
    for script in [
        "location = '/join'",
        "setTimeout(() => location = 'talk://room', 100)",
        "document.body.append(Object.assign(document.createElement('iframe'), { src: 'talk://room', hidden: true }))",
    ] {
        let tab = fixture.open(&format!("<button onclick=\"{script}\">Join</button>{OTHER_BUTTON}"));
        assert_eq!(tab.act("click", json!({ "ref": tab.ref_of("Join"), "observe": true }))["appLink"], "talk://room");
        still_takes_clicks(&fixture, &tab);
    }
    let refusal = fixture.open("").request("POST", "/navigate", json!({ "url": redirect }));
    assert!(refusal.error(500).contains("leads to an app"));
}

#[test]
fn a_passkey_request_leaves_the_page_usable_and_makes_no_passkey() {
    let fixture = Fixture::with_config(json!({}));
    let options = "{ publicKey: { challenge: new Uint8Array(8), rp: { name: 'Shop' }, pubKeyCredParams: [],
        user: { id: new Uint8Array(8), name: 'ada', displayName: 'Ada' } } }";
    for call in ["get", "create"] {
        let html = format!(
            "<button onclick=\"navigator.credentials.{call}({options}).then(report)\">Key</button>{OTHER_BUTTON}"
        );
        let tab = fixture.api.open(&fixture.site.cross_site(&fixture.site.page(&html)));
        tab.click("Key");
        still_takes_clicks(&fixture, &tab);
    }
}

#[test]
fn a_page_that_wants_a_password_is_named_and_opens_with_credentials() {
    for fixture in [Fixture::with_config(json!({})), under_a_policy()] {
        let vault = challenge(&fixture);
        let tab = fixture.open("<a href=/vault>Vault</a>");
        for reply in [tab.click("Vault"), tab.post("/navigate", json!({ "url": vault }))] {
            assert_eq!((&reply["httpStatus"], &reply["authChallenge"]), (&json!(401), &json!("Basic realm=\"Vault\"")));
        }
        assert!(
            fixture.cli(&["open", &vault]).contains("HTTP 401: an authentication challenge (Basic realm=\"Vault\")")
        );
        tab.post("/set/credentials", json!({ "username": "ada", "password": "open" }));
        assert_eq!(tab.post("/navigate", json!({ "url": vault })).get("httpStatus"), None);
    }
}

#[test]
fn a_request_of_the_page_that_meets_a_challenge_fails_and_leaves_the_page_usable() {
    let fixture = under_a_policy();
    challenge(&fixture);
    let tab = fixture.open(&format!("<button onclick=\"fetch('/vault')\">Load</button>{OTHER_BUTTON}"));
    let reply = tab.act("click", json!({ "ref": tab.ref_of("Load"), "observe": true }));
    assert_eq!(reply["changes"], "request failed: GET /vault 401");
    still_takes_clicks(&fixture, &tab);
}

#[test]
fn without_a_policy_a_password_prompt_is_closed_once_it_has_taken_a_click() {
    let fixture = Fixture::with_config(json!({}));
    challenge(&fixture);
    let tab =
        fixture.open(&format!("<button onclick=\"fetch('/vault').catch(() => {{}})\">Load</button>{OTHER_BUTTON}"));
    // This waits for the request for as long as it ever does, by when the prompt is open.
    tab.act("click", json!({ "ref": tab.ref_of("Load"), "observe": true }));
    let refusal = tab.try_act("click", json!({ "ref": tab.ref_of("Other") }));
    assert!(refusal.error(500).contains("asking for a password"));
    let reply = tab.act("click", json!({ "ref": tab.ref_of("Load"), "observe": true }));
    assert_eq!(reply["changes"], "request failed: GET /vault 401");
    still_takes_clicks(&fixture, &tab);
}
