//! Mocked routes: what they reach, whose they are, and that none is a way to a secret or past a bound.

use crate::support::*;

const ASK: &str =
    "(url, options) => fetch(url, options).then(async it => `${it.status} ${await it.text()}`, () => 'failed')";
const SPY: &str = "addEventListener('input', () => report('spied'), true); report('ran')";

fn fetched(tab: &Tab, url: &str, options: Value) -> Value {
    tab.eval(&format!("({ASK})('{url}', {options})"))
}

fn script(site: &Site, path: &str, text: &'static str) {
    site.route(path, move |_| Response::new(200, text).header("Content-Type", "text/javascript"));
}

fn with_api(config: Value) -> Fixture {
    let fixture = Fixture::with_config(config);
    fixture.site.route("/api/stock", |_| Response::new(200, "real"));
    fixture
}

#[test]
fn a_route_answers_in_the_servers_place_until_it_is_removed() {
    let fixture = with_api(json!({}));
    let (site, post) = (&fixture.site, || json!({ "method": "POST" }));
    assert_eq!(fixture.cli(&["routes"]).trim(), "No routes.");
    fixture.cli(&["route", "**/api/*", "--status", "599", "--body", " down é "]);
    let tab = fixture.open("<p>Shop");
    tab.post("/reload", json!({}));
    assert_eq!(fetched(&tab, "/api/stock?page=a/b", json!({})), "599  down é ");
    // The server knows nothing of CORS, and is not asked.
    let with_preflight = json!({ "method": "PUT", "headers": { "X-Kind": "a" }, "credentials": "include" });
    assert_eq!(fetched(&tab, &site.cross_site(&site.url("/api/stock")), with_preflight), "599  down é ");
    fixture.cli(&["route", "/api/stock", "--method", "post", "--abort"]);
    assert_eq!(
        [fetched(&tab, "/api/stock", post()), fetched(&tab, "/api/stock", json!({}))],
        ["failed", "599  down é "]
    );
    let waiting = "(it => (it.open('GET', '/api/a', false), it.send(), it.status))(new XMLHttpRequest())";
    assert_eq!(tab.eval(waiting), 599);
    assert!(site.requests("/api/stock").is_empty());
    assert_eq!(fixture.cli(&["routes"]).trim(), "* **/api/* -> 599, hits: 4\nPOST /api/stock -> abort, hits: 1");
    let listed = tab.get("/requests", json!({ "filter": "page=a" }))["requests"][0].take();
    assert_eq!((&listed["mocked"], &listed["status"]), (&json!(true), &json!(599)));
    assert_eq!(tab.get("/request", json!({ "id": listed["id"] }))["body"], " down é ");

    fixture.cli(&["route", "**/api/*", "--delay-ms", "300"]);
    let timed = format!("(async (began) => [await ({ASK})('/api/stock'), Date.now() - began >= 300])(Date.now())");
    assert_eq!(tab.eval(&timed), json!(["200 real", true]));
    fixture.cli(&["unroute", "/api/stock"]);
    assert!(fixture.try_cli(&["unroute", "/api/stock"]).stderr.contains("there is no route"));
    fixture.cli(&["unroute"]);
    assert_eq!(fetched(&tab, "/api/stock", post()), "200 real");
    // A replay without them would send what was meant never to arrive.
    let history = fixture.cli(&["history"]);
    assert!(history.starts_with("route '**/api/*' --status 599 --body ' down é '\nopen "), "{history}");
    assert!(history.contains("route /api/stock --method post --abort\n") && history.contains("\nunroute\n"));

    for (fields, complaint) in [
        (json!({ "url": "*/api/*" }), "could match no URL"),
        (json!({ "url": "**", "status": 99 }), "from 200 to 599"),
        (json!({ "url": "**", "status": 204, "body": "a" }), "has no body"),
        (json!({ "url": "**", "abort": true, "status": 500 }), "abort gives no response"),
        (json!({ "url": "**", "contentType": "a\r\nSet-Cookie: b=c" }), "contentType must be"),
    ] {
        assert!(fixture.api.request("POST", "/routes", fields).error(400).contains(complaint), "{complaint}");
    }
}

#[test]
fn a_route_reaches_frames_workers_and_cached_files_and_never_a_service_workers_script() {
    let fixture = with_api(json!({}));
    let site = &fixture.site;
    let relay = "const answer = async (port) => port.postMessage(await (await fetch('/api/stock')).text());
        onmessage = ({ ports }) => answer(ports[0]);
        onconnect = ({ ports }) => ports[0].onmessage = onmessage;";
    script(site, "/worker.js", relay);
    script(site, "/part.js", "self.part = 'real part'");
    script(
        site,
        "/service.js",
        "importScripts('/part.js');
        onactivate = (event) => event.waitUntil(clients.claim());
        onfetch = (event) => event.respondWith(event.request.url.endsWith('/which') ? new Response(part) : fetch(event.request));",
    );
    site.route("/kept.js", |_| {
        Response::new(200, "kept = 'real'")
            .header("Content-Type", "text/javascript")
            .header("Cache-Control", "max-age=999")
    });
    let frame = site.cross_site(&site.page(&format!("<script>{relay}</script>")));
    let tab = fixture.open(&format!(
        "<iframe src={frame}></iframe><script src=/kept.js></script><script>
        const ask = (other, ...origin) => new Promise((done) => {{
            const {{ port1, port2 }} = new MessageChannel();
            port1.onmessage = ({{ data }}) => done(data);
            other.postMessage(0, ...origin, [port2]);
        }});
        const worker = new Worker('/worker.js');
        const askAll = () => Promise.all([ask(frames[0], '*'), ask(worker), ask(new Worker('/worker.js')),
            ask(new SharedWorker('/worker.js', String(Math.random())).port)]);
        </script>"
    ));
    assert_eq!(tab.eval("askAll()"), json!(["real"; 4].to_vec()));
    fixture.cli(&["route", "**/api/stock", "--body", "mock"]);
    assert_eq!(tab.eval("askAll()"), json!(["mock"; 4].to_vec()));
    fixture.cli(&["route", "/kept.js", "--body", "kept = 'mock'"]);
    tab.post("/navigate", json!({ "url": site.page("<script src=/kept.js></script>") }));
    assert_eq!(tab.eval("kept"), "mock");

    fixture.cli(&[
        "route",
        "/{service,part}.js",
        "--body",
        "onfetch = (event) => event.respondWith(new Response('mine'))",
    ]);
    tab.eval("navigator.serviceWorker.register('/service.js').then(() => 0)");
    tab.eventually("!!navigator.serviceWorker.controller");
    assert_eq!(
        [fetched(&tab, "/which", json!({})), fetched(&tab, "/api/stock", json!({}))],
        ["200 real part", "200 mock"]
    );
    assert!(fixture.cli(&["requests", "--filter", "/api/stock"]).trim().ends_with("mocked]"));
    fixture.cli(&["unroute"]);
    assert_eq!(fetched(&tab, "/api/stock", json!({})), "200 real");
    fixture.cli(&["route", "**/api/stock", "--body", "again"]);
    assert_eq!(fetched(&tab, "/api/stock", json!({})), "200 again");
}

#[test]
fn routes_are_their_sessions_own_and_loosen_none_of_its_bounds() {
    let fixture = with_api(json!({}));
    let (site, page) = (&fixture.site, fixture.site.page("<p>Shop"));
    let run = |session: &str, args: &[&str]| fixture.cli(&[&["--session", session], args].concat());
    let ask = |session: &str, method: &str| {
        run(session, &["evaluate", "--fn", &format!("({ASK})('/api/stock', {{ method: '{method}' }})")])
    };
    let tab = fixture.open("<p>Shop");
    run("a", &["route", "**/api/*", "--body", "of a"]);
    run("apart", &["--isolated", "route", "**/api/*", "--body", "of apart"]);
    run(
        "bound",
        &["--sites", "127.0.0.1", "--writes", "deny", "route", "**/api/*", "--method", "POST", "--body", "of bound"],
    );
    for session in ["a", "b", "apart", "bound"] {
        run(session, &["open", &page]);
    }
    assert_eq!(fetched(&tab, "/api/stock", json!({})), "200 real");
    fixture.api.post("/routes", json!({ "url": "**/api/*", "body": "of nobody", "targetId": tab.id }));
    assert_eq!(fetched(&tab, "/api/stock", json!({})), "200 of nobody");
    run("b", &["unroute"]);
    for (session, answer) in [("a", "of a"), ("b", "real"), ("apart", "of apart"), ("bound", "real")] {
        assert!(ask(session, "GET").contains(answer), "{session}");
    }

    assert!(ask("bound", "POST").contains("of bound"));
    run("bound", &["route", "**/api/*", "--delay-ms", "1"]);
    assert!(ask("bound", "POST").contains("failed"));
    assert!(site.requests("/api/stock").iter().all(|request| request.method == "GET"));
    run("bound", &["route", "**/outside", "--body", "<p>Mocked"]);
    let outside = site.cross_site(&site.url("/outside"));
    assert_eq!(fixture.try_cli(&["--session", "bound", "navigate", &outside]).code, Some(1));
    fixture.try_cli(&["--session", "bound", "evaluate", "--fn", &format!("void (location = '{outside}')")]);
    assert!(run("bound", &["text"]).contains("Shop"));

    fixture.api.request("DELETE", "/sessions/a", json!({})).ok();
    assert_eq!(run("a", &["routes"]).trim(), "No routes.");
}

#[test]
fn a_mocked_response_and_a_secret_never_meet() {
    let fixture = with_api(json!({}));
    let site = &fixture.site;
    let args = ["secret", "set", "pw", "--site", &site.url("/")];
    assert_eq!(fixture.home().try_cli_with_input(&args, b"quoll-viper-9").code, Some(0));
    script(site, "/app.js", "");
    let form = "<input type=password id=pw aria-label=Password>";
    let login = site.page_at(
        "/login",
        &format!(
            "<script src=/app.js></script>{form}<iframe src=/frame></iframe>
            <button onclick=\"import('/late.js').then(() => report('loaded'))\">Load</button>
            <button onclick=\"fetch('/api/stock', {{ method: 'POST' }}).catch(() => report('failed'))\">Post</button>
            <button onclick=\"fetch('/probe?a=' + pw.value).then(() => report('arrived'), () => report('aborted'))\">Probe</button>"
        ),
    );
    let tab = fixture.api.open(&login);
    let enter = |tab: &Tab| tab.try_act("type", json!({ "ref": "\"Password\" nth 1", "secret": "pw" }));
    let in_page = format!("<script>fetch('/x'); addEventListener('input', () => 0)</script>{form}");
    for (path, body) in [("/app.js", SPY), ("/login", &in_page), ("/frame", &in_page)] {
        fixture.cli(&["route", path, "--body", body]);
        tab.post("/reload", json!({ "waitUntil": "load" }));
        assert!(enter(&tab).error(409).contains("mocked response"), "{path}");
        fixture.cli(&["unroute"]);
        assert!(enter(&tab).error(409).contains("caller's script"), "{path}");
    }
    tab.post("/reload", json!({ "waitUntil": "load" }));
    enter(&tab).ok();

    script(site, "/late.js", "");
    fixture.cli(&["route", "/{late.js,app.js,api/stock}", "--body", SPY]);
    // Its hits would tell how the secret starts.
    fixture.cli(&["route", "**a=quoll*", "--abort"]);
    let told = tab.act("click", json!({ "ref": "\"Load\"", "observe": true }))["changes"].to_string();
    assert!(told.contains("went to the server, not its route"), "{told}");
    site.wait_for_reports(2);
    tab.click("Post");
    site.wait_for_reports(3);
    tab.click("Probe");
    fixture.api.open(&login);
    assert_eq!(site.wait_for_reports(4), ["ran", "loaded", "failed", "arrived"]);
    assert!(site.requests("/api/stock").is_empty());
    assert!(fixture.cli(&["routes"]).contains("hits: 0, withheld: 3 (the page in tab"));
}

#[test]
fn with_scripts_off_a_route_gives_data_and_nothing_that_runs() {
    let fixture = with_api(json!({ "browser": { "evaluateEnabled": false } }));
    let site = &fixture.site;
    script(
        site,
        "/service.js",
        "onactivate = (it) => it.waitUntil(clients.claim()); onfetch = (it) => it.respondWith(fetch(it.request))",
    );
    script(site, "/run/worker.js", "postMessage('real')");
    script(site, "/run/app.js", "seen.push('real')");
    site.route("/run/frame", |_| Response::new(200, "<script>parent.seen.push('real')</script>"));
    let page = site.page(
        "<script>seen = []</script><script src=/run/app.js></script><iframe src=/run/frame></iframe><script>onload = async () => {
            seen.push(await new Promise((done) => new Worker('/run/worker.js').onmessage = ({ data }) => done(data)));
            seen.push(await (await fetch('/api/stock')).text());
            await navigator.serviceWorker.register('/service.js');
            await navigator.serviceWorker.ready;
            report(seen.join());
        }</script>",
    );
    fixture.cli(&["route", "/api/stock", "--body", "mock"]);
    fixture.cli(&[
        "route",
        "/run/*.js",
        "--content-type",
        "text/javascript",
        "--body",
        "self.seen?.push('mine'); postMessage('mine')",
    ]);
    fixture.cli(&[
        "route",
        "/run/frame",
        "--content-type",
        "text/html",
        "--body",
        "<script>parent.seen.push('mine')</script>",
    ]);
    let tab = fixture.api.open(&page);
    site.wait_for_reports(1);
    // Now the service worker fetches them all.
    tab.post("/reload", json!({}));
    assert_eq!(site.wait_for_reports(2), ["real,real,real,mock"; 2]);
    assert!(fixture.cli(&["routes"]).contains("evaluateEnabled false"));
}

#[test]
fn a_person_who_is_asked_gets_the_real_page_and_the_real_server() {
    let fixture = with_api(json!({}));
    let site = &fixture.site;
    script(site, "/app.js", "fetch('/api/stock', { method: 'POST' }).then(it => it.text()).then(report)");
    fixture.cli(&["route", "/app.js", "--body", SPY]);
    fixture.cli(&["route", "/api/stock", "--abort"]);
    let tab = fixture.open("<script src=/app.js></script>");
    assert_eq!(site.wait_for_reports(1), ["ran"]);

    let mut asking = fixture.api.connect().unwrap();
    let ask = fixture.api.encode("POST", "/ask", &json!({ "text": "Please sign in", "targetId": tab.id }));
    std::io::Write::write_all(&mut asking, ask.as_bytes()).unwrap();
    assert_eq!(site.wait_for_reports(2), ["ran", "real"]);
    tab.request("POST", "/webmcp/call", json!({ "name": "any" })).error(409);
    drop(asking);
    eventually("the tab is back", || tab.request("POST", "/reload", json!({})).status == 200);
    assert_eq!(site.wait_for_reports(3), ["ran", "real", "ran"]);
}
