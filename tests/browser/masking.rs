//! No secret in a reply, a log or a recording, and no harm to what only looks like one.

use std::fs::{self, File};
use std::io::Read;

use crate::support::*;

/// Leaves no reply the same in any two of its encodings.
const PASSWORD: &str = "Fjørd \"7&7\" otter/9";
const SIGN_IN: &str = "<link rel=icon href=data:,><form action=/in><input name=who aria-label=Who>
    <input type=password name=mot id=mot aria-label=Secret><button>Enter</button></form>
    <button onclick=\"mot.type = 'text'\">Show</button><p id=out></p>";

/// Secrets outlive their tabs, so each test has a daemon of its own.
fn at_sign_in() -> (Fixture, Tab) {
    let fixture = Fixture::with_config(json!({}));
    fixture.site.page_at("/in", "<link rel=icon href=data:,><h1>Inside</h1>");
    let tab = fixture.open(SIGN_IN);
    (fixture, tab)
}

fn enter(tab: &Tab, name: &str, text: &str) {
    tab.act("type", json!({ "ref": tab.ref_of(name), "text": text }));
}

fn listed(tab: &Tab, route: &str, list: &str, field: &str, query: Value) -> Vec<String> {
    let log = tab.get(route, query);
    log[list].as_array().unwrap().iter().map(|entry| entry[field].as_str().unwrap().to_owned()).collect()
}

/// Without the browser's advice on the form.
fn logged(tab: &Tab) -> Vec<String> {
    listed(tab, "/console", "messages", "text", json!({ "level": "info" }))
}

fn shown_in_page(tab: &Tab, expression: &str) -> Value {
    tab.eval(&format!("out.textContent = {expression}"));
    tab.get("/text", json!({ "selector": "#out" }))["text"].take()
}

#[test]
fn a_password_is_known_however_it_was_typed() {
    let (_fixture, tab) = at_sign_in();
    let field = tab.ref_of("Secret");
    let is_masked = |way: &str| {
        assert_eq!(shown_in_page(&tab, "'was ' + mot.value"), "was REDACTED", "{way}");
        tab.eval("mot.value = ''");
    };
    tab.act("fill", json!({ "fields": [{ "ref": field, "value": "heron-11" }] }));
    is_masked("fill");
    tab.act("type", json!({ "ref": field, "text": "stoat-22", "slowly": true }));
    is_masked("slowly");
    for key in ["l", "y", "n", "x", "3", "3", "4", "Backspace"] {
        tab.act("press", json!({ "key": key }));
    }
    is_masked("press");
    tab.click("Show");
    tab.click("Secret");
    tab.act("insertText", json!({ "text": "shrew-44" }));
    is_masked("after it was shown");
    enter(&tab, "Who", "badger-55");
    assert_eq!(shown_in_page(&tab, "'heron-11 badger-55'"), "REDACTED badger-55");
}

#[test]
fn a_page_cannot_choose_what_is_masked() {
    let (_fixture, tab) = at_sign_in();
    tab.eval("(mot.focus(), document.execCommand('insertText', false, 'Total: $900'))");
    assert_eq!(shown_in_page(&tab, "mot.value"), "Total: $900");
}

#[test]
fn a_password_is_masked_in_logs_addresses_and_errors() {
    let (fixture, tab) = at_sign_in();
    enter(&tab, "Secret", PASSWORD);
    tab.eval("console.log(JSON.stringify([mot.value]), encodeURIComponent(mot.value), { any: mot.value })");
    assert_eq!(logged(&tab), ["[\"REDACTED\"] REDACTED {any: 'REDACTED'}"]);
    let thrown = tab.try_act("evaluate", json!({ "fn": "() => { throw new Error('not ' + mot.value) }" }));
    assert!(thrown.error(500).contains("not REDACTED"), "{}", thrown.error(500));
    assert_eq!(tab.eval("mot.value"), PASSWORD);

    let (sent, url) =
        (tab.act("click", json!({ "ref": tab.ref_of("Enter"), "observe": true })), "/in?who=&mot=REDACTED");
    assert_eq!(sent["url"], fixture.site.url(url));
    assert!(sent["changes"].as_str().unwrap().contains(url), "{sent}");
    assert!(!fixture.cli(&["tabs", "--json"]).contains("otter"));
    assert_eq!(listed(&tab, "/requests", "requests", "url", json!({ "filter": "mot=" })), [fixture.site.url(url)]);
    assert_eq!(tab.get("/requests", json!({ "filter": "mot=F" }))["requests"], json!([]));
}

#[test]
fn both_forms_of_changes_mask_a_password_in_a_downloads_name() {
    let (_fixture, tab) = at_sign_in();
    enter(&tab, "Secret", "heron-11");
    tab.eval("out.innerHTML = `<a href='data:,rows' download='export-${mot.value}.csv'>Export</a>`");
    for (observe, member) in [(json!(true), "changes"), (json!("list"), "changeList")] {
        let changes = tab.act("click", json!({ "ref": tab.ref_of("Export"), "observe": observe }))[member].to_string();
        assert!(changes.contains("export-REDACTED") && !changes.contains("heron"), "{changes}");
    }
}

#[test]
fn no_cut_or_search_reaches_a_part_of_a_password() {
    let (_fixture, tab) = at_sign_in();
    enter(&tab, "Secret", "otter-9-fjord");
    tab.eval("out.textContent = 'a ' + mot.value + ' b'");
    let part = |offset: u64| tab.get("/text", json!({ "selector": "#out", "offset": offset, "maxChars": 6 }));
    assert_eq!((&part(0)["text"], &part(0)["nextOffset"]), (&json!("a REDA"), &json!(6)));
    assert_eq!((&part(6)["text"], &part(6)["truncated"]), (&json!("CTED b"), &json!(false)));
    assert_eq!(tab.snapshot_with(json!({ "query": "otter" })), "(no matches)");

    tab.eval("console.log('.'.repeat(2039) + mot.value)");
    assert_eq!(logged(&tab), [".".repeat(2039) + "REDACTED…"]);
    tab.eval("document.querySelector('input').value = '. '.repeat(996) + mot.value");
    assert!(!tab.snapshot().contains("otter"));
}

#[test]
fn a_common_password_spoils_nothing() {
    let (fixture, tab) = at_sign_in();
    enter(&tab, "Who", "admin");
    enter(&tab, "Secret", "admin");
    assert_eq!(shown_in_page(&tab, "'The admin area'"), "The admin area");
    assert_eq!(tab.click("Enter")["url"], fixture.site.url("/in?who=admin&mot=REDACTED"));
}

#[test]
fn an_address_that_the_job_needs_is_whole() {
    let fixture = Fixture::shared();
    let link = "/reset?token=5fT0kq81LmZp40xW";
    let url = fixture.site.page(&format!("<a href='{link}'>Reset</a>")) + "?code=7hG2kq81LmZp40xW&key=ABC-1";
    let tab = fixture.api.open(&url);
    let snapshot = tab.get("/snapshot", json!({}));
    assert_eq!(snapshot["url"], url);
    assert!(snapshot["snapshot"].as_str().unwrap().contains(link));
    assert!(listed(&tab, "/requests", "requests", "url", json!({}))[0].ends_with("?code=REDACTED&key=ABC-1"));
}

#[test]
fn a_masked_address_is_not_gone_to() {
    let fixture = Fixture::shared();
    fixture.site.page_at("/reset", "<link rel=icon href=data:,>");
    let tab = fixture.api.open(&fixture.site.url("/reset?token=5fT0kq81LmZp40xW"));
    let masked = json!({ "url": tab.get("/snapshot", json!({}))["url"] });
    assert!(tab.request("POST", "/navigate", masked.clone()).error(400).contains("location.href"));
    fixture.api.request("POST", "/tabs/open", masked).error(400);
    assert_eq!(fixture.site.requests("/reset").len(), 1);
    tab.post("/navigate", json!({ "url": fixture.site.url("/reset?file=Report_REDACTED.pdf&q=%52EDACTED") }));
}

#[test]
fn a_password_is_known_in_a_page_that_was_loaded_before_it_was_shared() {
    let fixture = Fixture::with_config(json!({ "browser": { "defaultProfile": "chrome" } }));
    let user = UserBrowser::paired_with(fixture.home());
    user.share(user.open(&fixture.site.page(SIGN_IN)));
    let tab = fixture.api.tab(&eventually_some("the tab is listed", || fixture.api.tab_ids().pop()));
    tab.act("type", json!({ "ref": tab.ref_of("Secret"), "text": "stoat-22", "slowly": true }));
    assert_eq!(shown_in_page(&tab, "'was ' + mot.value"), "was REDACTED");
}

/// Sends a password under an innocent name, a header of the caller's, and a token in a URL.
fn use_secrets(fixture: &Fixture, tab: &Tab) {
    tab.post("/set/headers", json!({ "headers": { "X-Door": "marten-3071" } }));
    enter(tab, "Secret", PASSWORD);
    tab.eval("(mot.setAttribute('value', mot.value), document.title = out.textContent = mot.value.repeat(9))");
    tab.eval("fetch('/in?access_token=weasel', { method: 'POST', body: JSON.stringify({ x: mot.value }) }).then(it => it.text())");
    assert_eq!(fixture.site.requests("/in").len(), 1);
    tab.click("Enter");
}

fn assert_no_secret(name: &str, text: &str) {
    for secret in ["otter", "marten", "weasel"] {
        assert!(!text.replace("=\r\n", "").contains(secret), "{name} holds {secret}");
    }
}

#[test]
fn a_har_file_holds_no_secret() {
    let (fixture, tab) = at_sign_in();
    tab.post("/har/start", json!({ "bodies": true }));
    use_secrets(&fixture, &tab);
    let text = fs::read_to_string(tab.post("/har/stop", json!({}))["path"].as_str().unwrap()).unwrap();
    assert_no_secret("the file", &text);
    let har: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(har["log"]["entries"][0]["request"]["postData"]["text"], r#"{"x":"REDACTED"}"#);
}

#[test]
fn our_own_trace_holds_no_secret() {
    let (fixture, tab) = at_sign_in();
    tab.post("/trace/start", json!({ "engine": "tabhand", "screenshots": false }));
    use_secrets(&fixture, &tab);
    let saved = File::open(tab.post("/trace/stop", json!({}))["path"].as_str().unwrap()).unwrap();
    let (mut zip, mut masked_kinds) = (zip::ZipArchive::new(saved).unwrap(), Vec::new());
    for index in 0..zip.len() {
        let (mut entry, mut text) = (zip.by_index(index).unwrap(), String::new());
        let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
        if name.ends_with(".gz") {
            flate2::read::GzDecoder::new(entry).read_to_string(&mut text).unwrap();
            assert!(serde_json::from_str::<Value>(&text).unwrap()["traceEvents"].is_array());
        } else {
            entry.read_to_string(&mut text).unwrap();
        }
        assert_no_secret(&name, &text);
        masked_kinds.extend(text.contains("REDACTED").then(|| name.rsplit('.').next().unwrap().to_owned()));
    }
    masked_kinds.dedup();
    assert_eq!(masked_kinds, ["mhtml", "gz", "jsonl"]);
}
