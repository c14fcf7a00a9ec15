//! A public page cannot reach an allowed private host. One site is private as `localhost`, and public as `news.test`.

use std::io::Read;
use std::net::TcpListener;
use std::sync::mpsc;

use crate::support::*;

/// Each way ends in a promise, so when `reachAll` is done, every request has been made or refused.
const WAYS: &str = r#"<meta name=referrer content=no-referrer><body><script>
    const settled = (target, ...events) => new Promise((done) => events.forEach((name) => target.addEventListener(name, done)));
    const add = (tag, fields) => document.body.appendChild(Object.assign(document.createElement(tag), fields));
    const inFrame = (url, fields) => new Promise((done) => {
      addEventListener('message', (event) => event.data === url && done());
      add('iframe', fields(`<img src="${url}" onerror="parent.postMessage('${url}', '*')" referrerpolicy=no-referrer>`));
    });
    const ways = {
      post: (url) => fetch(url, { method: 'POST', mode: 'no-cors' }),
      preflight: (url) => fetch(url, { method: 'PUT' }),
      redirect: (url) => fetch(`/hop?${url}`, { mode: 'no-cors' }),
      image: (src) => settled(add('img', { src }), 'error'),
      dotted: (url) => settled(add('img', { src: url.replace('localhost', 'localhost.') }), 'error'),
      blank: (url) => add('iframe', {}).contentWindow.fetch(url, { mode: 'no-cors' }),
      sandboxed: (url) => inFrame(url, (srcdoc) => ({ sandbox: 'allow-scripts', srcdoc })),
      data: (url) => inFrame(url, (html) => ({ src: `data:text/html,${encodeURIComponent(html)}` })),
      socket: (url) => settled(new WebSocket(url.replace('http', 'ws')), 'close'),
      worker: (url) => settled(new Worker(`/worker.js?${url}`), 'message'),
      shared: (url) => new Promise((done) => (new SharedWorker(`/worker.js?${url}`).port.onmessage = done)),
      service: (url) => new Promise((done) => {
        new BroadcastChannel(url).onmessage = done;
        navigator.serviceWorker.register(`/worker.js?${url}`, { scope: `/${Math.random()}/` });
      }),
    };
    const reachAll = (base) => Promise.allSettled(Object.entries(ways).map(([name, way]) => way(`${base}/${name}`)))
      .then(() => Object.keys(ways));
  </script>"#;
const WAY_COUNT: usize = 12;

const WORKER: &str = "const url = location.search.slice(1);
    const tried = fetch(url, { mode: 'no-cors', referrerPolicy: 'no-referrer' }).catch(() => {});
    onconnect = (event) => tried.then(() => event.ports[0].postMessage(0));
    tried.then(() => { self.postMessage?.(0); new BroadcastChannel(url).postMessage(0); });";

struct Scene {
    fixture: Fixture,
    proxy: OfficeProxy,
}

impl Scene {
    fn new() -> Scene {
        let scene = Scene { fixture: Fixture::with_config(json!({})), proxy: OfficeProxy::start(None) };
        scene.set_policy(json!({ "allowedHostnames": ["localhost"] }));
        let site = &scene.fixture.site;
        site.route("/hop", |request| Response::redirect(&request.query));
        site.route("/worker.js", |_| Response::new(200, WORKER).header("Content-Type", "text/javascript"));
        scene
    }

    fn set_policy(&self, mut policy: Value) {
        policy["dangerouslyAllowPrivateNetwork"] = Value::Null;
        let flags = [format!("--unsafely-treat-insecure-origin-as-secure={}", self.public(""))];
        let browser = json!({ "ssrfPolicy": policy, "proxy": self.proxy.address, "extraArgs": flags });
        self.fixture.home().configure(json!({ "browser": browser }));
    }

    fn public(&self, path: &str) -> String {
        format!("http://news.test:{}{path}", self.fixture.site.port)
    }

    fn private(&self, path: &str) -> String {
        format!("http://localhost:{}{path}", self.fixture.site.port)
    }

    /// Serves a page that hides its address from the sites that it calls, and gives its path.
    fn serve<'a>(&self, path: &'a str, html: &str) -> &'a str {
        self.fixture.site.page_at(path, &format!("<meta name=referrer content=no-referrer>{html}"));
        path
    }

    fn hits(&self, path: &str) -> Vec<String> {
        self.fixture.site.requests(path).into_iter().map(|request| request.method).collect()
    }

    fn reached(&self, tab: &Tab, path: &str) -> Vec<String> {
        let script = format!("reachAll('{}')", self.private(path));
        let ways = tab.act("evaluate", json!({ "fn": script, "timeoutMs": 90_000 }))["result"].take();
        let ways = ways.as_array().unwrap().iter().map(|way| way.as_str().unwrap().to_owned());
        ways.filter(|way| !self.hits(&format!("{path}/{way}")).is_empty()).collect()
    }
}

fn form(action: &str, more: &str) -> String {
    format!("<form method=post action='{action}' {more}><button>Send</button></form>")
}

#[track_caller]
fn assert_refused(reply: Reply) {
    assert!(reply.error(400).contains("a public page may not reach"), "{reply:?}");
}

#[test]
fn only_private_and_trusted_pages_reach_an_allowed_host() {
    let scene = Scene::new();
    scene.set_policy(json!({}));
    let (api, page) = (&scene.fixture.api, scene.serve("/ways", WAYS));
    let public = api.open(&scene.public(page));
    scene.fixture.cli(&["allow", "localhost"]);
    let private = api.open(&scene.private(page));
    assert_eq!(scene.reached(&private, "/own").len(), WAY_COUNT);
    assert_eq!(scene.reached(&public, "/foreign"), [""; 0]);
    let listed = public.get("/requests", json!({ "filter": "/foreign/post" })).to_string();
    assert!(listed.contains("add news.test to browser.ssrfPolicy.trustedHostnames"), "{listed}");

    scene.set_policy(json!({ "allowedHostnames": ["localhost", "news.test"] }));
    assert_eq!(scene.reached(&public, "/listed"), [""; 0]);
    scene.set_policy(json!({ "allowedHostnames": ["localhost"], "trustedHostnames": ["news.test"] }));
    assert_eq!(scene.reached(&public, "/trusted").len(), WAY_COUNT);
}

#[test]
fn a_tab_is_judged_by_the_page_that_it_shows_from_its_first_request() {
    let scene = Scene::new();
    let tab = scene.fixture.api.open(&scene.private(scene.serve("/start", "")));
    for round in 0..3 {
        for (kind, expected) in [("public", 0), ("private", 1)] {
            let (path, pixel) = (format!("/{kind}{round}"), format!("/{kind}{round}.png"));
            scene.serve(&path, &format!("<img src='{}'>", scene.private(&pixel)));
            tab.post(
                "/navigate",
                json!({ "url": if expected == 0 { scene.public(&path) } else { scene.private(&path) } }),
            );
            tab.eventually("document.images[0].complete");
            assert_eq!(scene.hits(&pixel).len(), expected, "{pixel}");
        }
    }
}

#[test]
fn a_click_whose_form_is_refused_in_a_new_tab_fails() {
    let scene = Scene::new();
    let html = form(&scene.private("/admin"), "target=_blank");
    let tab = scene.fixture.api.open(&scene.public(scene.serve("/news", &html)));
    for _ in 0..6 {
        assert_refused(tab.try_act("click", json!({ "ref": tab.ref_of("Send") })));
    }
    assert_eq!(scene.hits("/admin"), [""; 0]);
}

#[test]
fn a_public_page_leads_to_a_private_one_only_by_a_link_that_is_clicked() {
    let scene = Scene::new();
    let (api, target) = (&scene.fixture.api, scene.private(scene.serve("/admin", "Admin")));
    let html = format!("{}<a href='/hop?{target}'>Link</a> <iframe name=inner></iframe>", form(&target, ""));
    let tab = api.open(&scene.public(scene.serve("/news", &html)));
    assert_refused(tab.try_act("click", json!({ "ref": tab.ref_of("Send") })));
    assert_refused(tab.request("POST", "/navigate", json!({ "url": scene.public(&format!("/hop?{target}")) })));

    let unprompted = [
        format!("<script>location = '{target}'</script>"),
        format!("<meta http-equiv=refresh content='0;url={target}'>"),
        format!("<iframe src='{target}'></iframe>"),
        format!("<a download href='/hop?{target}'></a><script>document.links[0].click()</script>"),
        format!("{}<script>document.forms[0].submit()</script>", form(&target, "")),
    ];
    for (number, html) in unprompted.iter().enumerate() {
        let other = api.open("about:blank");
        other.request(
            "POST",
            "/navigate",
            json!({ "url": scene.public(scene.serve(&format!("/trick{number}"), html)) }),
        );
        eventually(html, || other.get("/requests", json!({ "filter": "/admin" })).to_string().contains("public page"));
    }
    assert_eq!(scene.hits("/admin"), [""; 0]);

    tab.click("Link");
    assert_eq!(tab.eval("location.href"), json!(target));
    for (route, fields) in [("/back", json!({})), ("/forward", json!({})), ("/reload", json!({}))] {
        tab.post(route, fields);
    }
    tab.post("/navigate", json!({ "url": scene.public("/news") }));
    assert_eq!(tab.post("/navigate", json!({ "url": target }))["url"], json!(target));
}

#[test]
fn a_sign_in_comes_back_to_the_app_that_began_it() {
    let scene = Scene::new();
    let callback = scene.private(scene.serve("/callback", "Signed in"));
    let posting = scene.public(scene.serve("/idp", &form(&callback, "")));
    let login = scene.private(&format!("/hop?{posting}"));
    let app = scene.private(scene.serve("/app", &format!("<a href='{login}'>Log in</a> <a href='{posting}'>Blog</a>")));
    let tab = scene.fixture.api.open(&app);
    tab.click("Blog");
    assert_refused(tab.try_act("click", json!({ "ref": tab.ref_of("Send") })));

    tab.post("/navigate", json!({ "url": app }));
    tab.click("Log in");
    tab.click("Send");
    assert_eq!(scene.hits("/callback"), ["POST"]);

    let silent = scene.private(&format!("/hop?{}", scene.public(&format!("/hop?{callback}"))));
    assert_eq!(tab.post("/navigate", json!({ "url": silent }))["url"], json!(callback));

    // The way back ends when the caller goes elsewhere.
    tab.post("/navigate", json!({ "url": login }));
    tab.post("/navigate", json!({ "url": posting }));
    assert_refused(tab.try_act("click", json!({ "ref": tab.ref_of("Send") })));
    assert_eq!(scene.hits("/callback"), ["POST", "GET"]);
}

#[test]
fn a_sign_in_in_a_popup_comes_back_too() {
    let scene = Scene::new();
    let callback = scene.private(scene.serve("/callback", "Signed in"));
    let idp = scene.public(scene.serve("/idp", &form(&callback, "")));
    let html = format!(
        r#"<button onclick="window.open('{idp}?back={callback}')">At once</button>
        <button onclick="window.open().location = '{idp}?back={callback}'">By a blank page</button>"#
    );
    let api = &scene.fixture.api;
    let tab = api.open(&scene.private(scene.serve("/app", &html)));
    for (done, button) in ["At once", "By a blank page"].into_iter().enumerate() {
        let known = api.tab_ids();
        tab.click(button);
        let popup = api.tab(&eventually_some("the popup", || api.tab_ids().into_iter().find(|id| !known.contains(id))));
        popup.act("wait", json!({ "text": "Send" }));
        popup.click("Send");
        assert_eq!(scene.hits("/callback").len(), done + 1, "{button}");
    }
}

#[test]
fn a_public_frame_cannot_pose_as_a_sign_in() {
    let scene = Scene::new();
    let landing = scene.public(scene.serve("/landing", &form(&scene.private("/wipe"), "")));
    let advert = scene.public(scene.serve("/advert", &format!("<a target=_top href='{landing}?localhost'>Win</a>")));
    let tab = scene.fixture.api.open(&scene.private(scene.serve("/app", &format!("<iframe src='{advert}'></iframe>"))));
    eventually("the frame has loaded", || tab.snapshot().contains("Win"));
    tab.click("Win");
    assert_refused(tab.try_act("click", json!({ "ref": tab.ref_of("Send") })));
}

#[test]
fn a_page_cannot_have_the_browser_fetch_for_it() {
    let scene = Scene::new();
    let tab = scene.fixture.api.open(&scene.public(scene.serve("/page", "")));
    let ways = "['ServiceWorker', 'BackgroundFetchManager', 'IdentityCredential', 'PaymentRequest']";
    assert_eq!(tab.eval(&format!("{ways}.filter((name) => name in window)")), json!(["ServiceWorker"]));
}

#[test]
fn a_private_page_keeps_its_forms_while_its_public_frame_gets_nowhere() {
    let scene = Scene::new();
    let (save, wipe) = (scene.private(scene.serve("/save", "Saved")), scene.private("/wipe"));
    let advert = scene.public(scene.serve("/advert", &form(&wipe, "target=_top").replace("Send", "Win")));
    let html = format!("{}<iframe src='{advert}'></iframe>", form(&save, ""));
    let tab = scene.fixture.api.open(&scene.private(scene.serve("/app", &html)));
    eventually("the frame has loaded", || tab.snapshot().contains("Win"));
    assert_refused(tab.try_act("click", json!({ "ref": tab.ref_of("Win") })));
    tab.click("Send");
    assert_eq!((scene.hits("/save"), scene.hits("/wipe").len()), (vec!["POST".to_owned()], 0));
}

#[test]
fn a_socket_under_tls_is_told_by_the_page_that_opened_it() {
    let (scene, server) = (Scene::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let (port, (sender, greetings)) = (server.local_addr().unwrap().port(), mpsc::channel());
    std::thread::spawn(move || {
        server.incoming().flatten().try_for_each(|mut client| sender.send(client.read(&mut [0]).ok()))
    });
    let page = scene.serve("/page", "");
    let [public, private] = [scene.public(page), scene.private(page)].map(|url| scene.fixture.api.open(&url));
    let connect = format!("new Promise((done) => (new WebSocket('wss://localhost:{port}').onclose = () => done(0)))");
    public.eval(&connect);
    assert!(greetings.try_recv().is_err());
    private.eval(&connect);
    assert_eq!(greetings.try_recv(), Ok(Some(1)));
}
