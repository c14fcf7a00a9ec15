//! What the console shows of logged values, and the bodies of responses.

use std::fs;

use crate::support::*;

const QUIET: &str = "<link rel=icon href=data:,>";

fn texts(tab: &Tab, route: &str, list: &str, field: &str) -> Vec<String> {
    let log = tab.get(route, json!({}));
    log[list].as_array().unwrap().iter().map(|entry| entry[field].as_str().unwrap().to_owned()).collect()
}

fn console(tab: &Tab) -> Vec<String> {
    texts(tab, "/console", "messages", "text")
}

/// What the console shows for `console.log` with these arguments.
fn shown(tab: &Tab, arguments: &str) -> String {
    tab.eval(&format!("console.log({arguments})"));
    console(tab).pop().unwrap()
}

#[test]
fn the_console_shows_what_values_hold() {
    let fixture = Fixture::shared();
    let tab = fixture.open(QUIET);
    for (arguments, text) in [
        ("'No', { a: { b: [{ c: 'deep' }, null] } }", "No {a: {b: [{c: 'deep'}, null]}}"),
        (
            "{ a: 1, b: 2, c: 3, d: 4, e: 5, f: '6', 'g h': undefined }",
            "{a: 1, b: 2, c: 3, d: 4, e: 5, f: '6', 'g h': undefined}",
        ),
        (
            "new Map([['k', { v: [1] }]]), new Set([1, 2, 3, 4, 5, 6])",
            "Map(1) {'k' => {v: [1]}} Set(6) {1, 2, 3, 4, 5, 6}",
        ),
        ("new (class Cart { lines = [[]] })(), new Uint8Array(2)", "Cart {lines: [[]]} Uint8Array(2) [0, 0]"),
        ("new Proxy({ list: new Proxy([{ id: 7 }], {}) }, {})", "{list: [{id: 7}]}"),
        ("{ why: new RangeError('far', { cause: { km: 9 } }) }", "{why: RangeError: far {cause: {km: 9}}}"),
        ("Promise.resolve({ n: 1 })", "Promise {[[PromiseState]]: 'fulfilled', [[PromiseResult]]: {n: 1}}"),
        (
            "{ at: document.body, rule: /x/g, big: 1n }, NaN, -0, 1.5, null",
            "{at: body, rule: /x/g, big: 1n} NaN -0 1.5 null",
        ),
        ("'%c%s has %d%% of %o, %s', 'color: red', 'Ann', 5.5, { a: [1] }", "Ann has 5% of {a: [1]}, %s"),
        (
            "{ sent: { Authorization: 'Basic x', new_password: 'p', code: 'E1' } }",
            "{sent: {Authorization: REDACTED, new_password: REDACTED, code: 'E1'}}",
        ),
        ("'100%', 'sure'", "100% sure"),
    ] {
        assert_eq!(shown(&tab, arguments), text);
    }
    assert_eq!(shown(&tab, "{ long: 'ab'.repeat(150) }"), format!("{{long: '{}'}}", "ab".repeat(150)));
    let error = shown(&tab, "Object.assign(new Error('Denied'), { reply: { code: 7 } }), 'again'");
    assert!(error.starts_with("Error: Denied {reply: {code: 7}} again\n    at "), "{error}");

    tab.eval("void setTimeout(() => { Promise.reject({ form: { zip: ['short'] } }) })");
    eventually("the rejection", || texts(&tab, "/errors", "errors", "message") == ["{form: {zip: ['short']}}"]);
}

#[test]
fn reading_the_console_runs_none_of_the_pages_code_and_is_bounded() {
    let fixture = Fixture::shared();
    let tab = fixture.open(&format!("{QUIET}<script>var runs = 0; const run = () => ++runs</script>"));
    let traps = "{ get: run, ownKeys: run, getPrototypeOf: run, getOwnPropertyDescriptor: run }";
    let sly = format!("{{ in: {{ get a() {{ run() }}, b: new Proxy({{ c: 1 }}, {traps}) }} }}");
    assert_eq!(shown(&tab, &sly), "{in: {a: (getter), b: {c: 1}}}");
    assert_eq!(tab.eval("runs"), 0);

    // What a reading cannot fetch in its time is left for the next.
    let expanded = |arguments: &str, start: &str| {
        tab.eval(&format!("console.log({arguments})"));
        eventually_some(start, || console(&tab).pop().filter(|text| text.starts_with(start)))
    };
    let rows = "Array.from({ length: 500 }, (_, id) => ({ id, text: 'x'.repeat(50) }))";
    let wide = expanded(&format!("{{ rows: {rows}, last: [1] }}"), "{rows: Array(500) [{id: 0, ");
    assert!(wide.ends_with(", …], last: [1]}"), "{wide}");
    assert_eq!(expanded("{ all: new Array(1e6).fill(0) }", "{all: Array(1000000) [0").matches('0').count(), 106);
    let ring = expanded("(ring => Object.assign(ring, { left: ring, right: ring }))({})", "{left: {left: ");
    assert!(ring.chars().count() <= 2048, "{ring}");
}

#[test]
fn an_entry_keeps_what_was_known_when_its_object_changes_or_goes() {
    let fixture = Fixture::shared();
    let tab = fixture.open(&format!("{QUIET}<button onclick=\"console.log({{ c: [3] }}); alert()\">Stop</button>"));
    tab.eval("(it => { console.log(it); it.step = 2; it.added = 1 })({ step: 1, a: [1] })");
    assert_eq!(console(&tab), ["{step: 1, a: [1]}"]);
    tab.eval("console.log({ step: 3, b: [2] })");
    tab.post("/navigate", json!({ "url": tab.eval("location.href") }));
    tab.click("Stop");
    assert_eq!(console(&tab), ["{step: 1, a: [1]}", "{step: 3, b: Array(1) […]}", "{c: Array(1) […]}"]);
    tab.post("/hooks/dialog", json!({ "accept": true }));
    assert_eq!(console(&tab)[2], "{c: [3]}");
}

/// Nothing tells when the wait has begun, so `script` runs until a response is caught.
fn caught(tab: &Tab, path: &str, script: &str) -> Reply {
    std::thread::scope(|scope| {
        let caught = scope.spawn(|| tab.request("POST", "/response/body", json!({ "url": path })));
        eventually("a response", || {
            tab.eval(script);
            caught.is_finished()
        });
        caught.join().unwrap()
    })
}

/// As `caught`, but a request that set out before the wait may be refused, and then counts for nothing.
fn response(tab: &Tab, path: &str, script: &str) -> Value {
    let mut reply = Value::Null;
    eventually("a body", || {
        reply = caught(tab, path, script).body;
        !reply["error"].to_string().contains("did not keep")
    });
    reply["response"].take()
}

fn fetching(path: &str, how: &str) -> String {
    format!("fetch('{path}').then(reply => reply.{how}()).then(() => 0)")
}

fn serve(site: &Site, path: &str, kind: &'static str, body: &'static [u8]) -> String {
    site.route(path, move |_| Response::new(200, body).header("Content-Type", kind))
}

#[test]
fn a_body_is_what_was_sent_however_the_page_reads_it() {
    let fixture = Fixture::shared();
    let (site, tab) = (&fixture.site, fixture.open(QUIET));
    for (path, kind, bytes, how, text) in [
        ("/unnamed", "text/csv", "żółw,5 €".as_bytes(), "text", "żółw,5 €"),
        ("/blob", "application/json", b"[1]", "blob", "[1]"),
        ("/named", "text/plain; charset=shift_jis", b"\x82\xa0", "blob", "あ"),
        ("/empty", "text/plain", b"", "blob", ""),
    ] {
        serve(site, path, kind, bytes);
        let response = response(&tab, path, &fetching(path, how));
        assert_eq!((&response["body"], response.get("base64")), (&json!(text), None), "{path}");
    }
    serve(site, "/bytes", "image/png", b"\x89\xff\0");
    assert_eq!(response(&tab, "/bytes", &fetching("/bytes", "arrayBuffer"))["base64"], "if8A");
    site.route("/done", |_| Response::new(204, ""));
    assert_eq!(response(&tab, "/done", &fetching("/done", "text"))["body"], "");

    let asking = site.page("<script>onmessage = () => fetch('/blob').then(reply => reply.blob())</script>");
    let tab = fixture.open(&format!("<iframe src='{}'></iframe>", site.cross_site(&asking)));
    assert_eq!(response(&tab, "/blob", "frames[0].postMessage(0, '*')")["body"], "[1]");
}

#[test]
fn a_service_workers_answer_is_given_or_refused_but_never_empty() {
    let fixture = Fixture::shared();
    let site = Site::start();
    let worker = "onactivate = () => clients.claim(); onfetch = (event) => event.request.url.endsWith('/made') &&
        event.respondWith(new Response('żółw', { headers: { 'Content-Type': 'text/csv' } }))";
    serve(&site, "/worker.js", "text/javascript", worker.as_bytes());
    let tab = fixture.api.open(&site.page("<script>navigator.serviceWorker.register('/worker.js')</script>"));
    tab.eventually("navigator.serviceWorker.controller !== null");
    assert_eq!(caught(&tab, "/made", &fetching("/made", "text")).ok()["response"]["body"], "żółw");
    assert!(caught(&tab, "/made", &fetching("/made", "blob")).error(500).contains("did not keep"));
}

/// Ends the recording.
fn entries(fixture: &Fixture) -> Vec<Value> {
    let saved = fixture.api.post("/har/stop", json!({}));
    let har: Value = serde_json::from_slice(&fs::read(saved["path"].as_str().unwrap()).unwrap()).unwrap();
    har["log"]["entries"].as_array().unwrap().clone()
}

#[test]
fn a_har_file_holds_bodies_as_they_were_sent_and_leaves_emulation_alone() {
    let fixture = Fixture::with_config(json!({}));
    serve(&fixture.site, "/rows", "text/csv", "żółw".as_bytes());
    serve(&fixture.site, "/login", "application/json", b"{\"token\":\"t0p\",\"name\":\"\xe9\"}");
    let tab = fixture.open(QUIET);
    tab.post("/set/device", json!({ "name": "iPhone 14" }));
    tab.post("/set/media", json!({ "colorScheme": "dark" }));
    tab.post("/set/locale", json!({ "locale": "pl-PL" }));
    let emulated =
        "[screen.width, devicePixelRatio, navigator.userAgent, navigator.maxTouchPoints, document.hasFocus(),
        matchMedia('(prefers-color-scheme: dark)').matches, (1.5).toLocaleString()]";
    let before = tab.eval(emulated);
    fixture.api.post("/har/start", json!({ "bodies": true }));
    for (path, how) in [("/rows", "blob"), ("/rows", "text"), ("/login", "text")] {
        tab.eval(&fetching(path, how));
    }
    let bodies: Vec<_> = entries(&fixture).iter().map(|entry| entry["response"]["content"]["text"].clone()).collect();
    assert_eq!(bodies, ["żółw", "żółw", "{\"token\":\"REDACTED\",\"name\":\"\u{fffd}\"}"]);

    fixture.api.post("/har/start", json!({ "credentials": true }));
    tab.eval("fetch('/rows', { method: 'POST', body: new Uint8Array([255, 0]) }).then(() => 0)");
    let sent = &entries(&fixture)[0]["request"]["postData"];
    assert_eq!([&sent["text"], &sent["_encoding"]], ["/wA=", "base64"]);
    assert_eq!(tab.eval(emulated), before);
}

#[test]
fn a_full_console_keeps_its_errors_and_says_what_it_dropped() {
    let fixture = Fixture::shared();
    let tab = fixture.open(QUIET);
    tab.eval("(console.error('declined'), Array(509).fill('poll').forEach(it => console.log(it)))");
    let printed = fixture.try_cli(&["console", "--level", "error", "--target-id", &tab.id]);
    assert!(printed.stdout.contains("declined") && printed.stderr.contains("dropped 10 "), "{printed:?}");
    let cleared = tab.get("/console", json!({ "level": "error", "clear": true }));
    assert_eq!((&cleared["dropped"], &cleared["cleared"]), (&json!(10), &json!(499)));
    assert_eq!(tab.get("/console", json!({})).get("dropped"), None);
}

#[test]
fn a_flood_of_requests_pushes_out_no_post() {
    let fixture = Fixture::shared();
    let tab = fixture.open(QUIET);
    tab.eval("fetch('/pay', { method: 'POST' }).then(it => it.status)");
    tab.eval("Promise.all(Array.from({ length: 505 }, (_, n) => fetch('data:,' + n))).then(() => 0)");
    let printed = fixture.cli(&["requests", "--filter", "/pay", "--target-id", &tab.id]);
    assert!(printed.contains(" POST ") && printed.contains("dropped 7 "), "{printed}");
}
