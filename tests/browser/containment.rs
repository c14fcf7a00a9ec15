//! The policy, in a real browser. One site is allowed as `localhost`, and denied as `127.0.0.1`.

use std::net::UdpSocket;

use crate::support::*;

fn only_localhost() -> Value {
    json!({ "browser": { "ssrfPolicy": { "dangerouslyAllowPrivateNetwork": null, "allowedHostnames": ["localhost"] } } })
}

/// Each way out ends in a promise, so when `reachAll` is done, every request has been made or refused.
const WAYS_OUT: &str = r#"<body><script>
    const settled = (target, ...events) => new Promise((done) => events.forEach((name) => target.addEventListener(name, done)));
    const added = (tag, fields) => settled(document.body.appendChild(Object.assign(document.createElement(tag), fields)), 'load', 'error');
    const ways = {
      fetch: (url) => fetch(url, { mode: 'no-cors' }),
      redirect: (url) => fetch(`/hop?${url}`, { mode: 'no-cors' }),
      image: (src) => added('img', { src }),
      script: (src) => added('script', { src }),
      prefetch: (href) => added('link', { rel: 'preload', as: 'image', href }),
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

const WORKER: &str = "const url = location.search.slice(1), tried = fetch(url, { mode: 'no-cors' }).catch(() => {});
    onconnect = (event) => tried.then(() => event.ports[0].postMessage(0));
    tried.then(() => { self.postMessage?.(0); new BroadcastChannel(url).postMessage(0); });";

#[test]
fn nothing_reaches_a_denied_host_and_the_policy_can_change_meanwhile() {
    let fixture = Fixture::with_config(only_localhost());
    let site = &fixture.site;
    site.route("/hop", |request| Response::redirect(&request.query));
    site.route("/worker.js", |_| Response::new(200, WORKER).header("Content-Type", "text/javascript"));
    let tab = fixture.api.open(&site.cross_site(&site.page(WAYS_OUT)));
    let reached = |base: &str, path: &str| {
        let ways =
            tab.act("evaluate", json!({ "fn": format!("reachAll('{base}')"), "timeoutMs": 90_000 }))["result"].take();
        let ways = ways.as_array().unwrap().iter().map(|way| way.as_str().unwrap());
        ways.filter(|way| !site.requests(&format!("{path}/{way}")).is_empty()).count()
    };
    assert_eq!(reached(&site.cross_site(&site.url("/allowed")), "/allowed"), 9);
    assert_eq!(reached(&site.url("/denied"), "/denied"), 0);
    for way in ["fetch", "redirect", "image", "socket", "worker"] {
        let requests = tab.get("/requests", json!({ "filter": format!("/denied/{way}") }))["requests"].take();
        let failure = requests.as_array().unwrap().last().map(|request| request["failureText"].to_string());
        assert!(failure.is_some_and(|text| text.contains("tabhand allow")), "{way}: {requests}");
    }

    no_datagram_leaves(&tab);
    documents_are_stopped(&fixture);

    fixture.cli(&["allow", "127.0.0.1"]);
    assert_eq!(reached(&site.url("/granted"), "/granted"), 9);
    fixture.home().configure(only_localhost());
    assert_eq!(reached(&site.url("/revoked"), "/revoked"), 0);
}

fn no_datagram_leaves(tab: &Tab) {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let script = format!(
        "const peer = new RTCPeerConnection({{ iceServers: [{{ urls: 'stun:{0}' }}] }});
        const gathered = new Promise((done) => (peer.onicecandidate = (event) => event.candidate ?? done()));
        peer.createDataChannel('');
        await peer.setLocalDescription();
        await Promise.allSettled([gathered, new WebTransport('https://{0}/').ready]);",
        socket.local_addr().unwrap()
    );
    tab.act("evaluate", json!({ "fn": script }));
    socket.set_nonblocking(true).unwrap();
    assert!(socket.recv(&mut [0; 2048]).is_err(), "a datagram arrived");
}

fn documents_are_stopped(fixture: &Fixture) {
    let (site, denied) = (&fixture.site, fixture.site.page_at("/inside", "Secret"));
    let tab = fixture.api.open(&site.cross_site(&site.page(&format!(
        r#"<a href="{denied}">Link</a> <a href="/hop?{denied}">Hop</a> <a href="{denied}" target=_blank>Popup</a>
        <a href="/hop?{denied}" target=_blank>Detour</a> <button onclick="window.open('/hop?{denied}')">Window</button>
        <a href="{denied}" target=frame>Frame</a> <iframe name=frame></iframe>
        <form method=post action="{denied}"><button>Form</button></form> <a href="/hop?{denied}" download>Save</a>"#
    ))));
    for name in ["Link", "Hop", "Popup", "Detour", "Window", "Frame", "Form"] {
        let reply = tab.try_act("click", json!({ "ref": tab.ref_of(name) }));
        assert_eq!(reply.body["reason"], "navigation_blocked", "{name}: {reply:?}");
    }
    let saving =
        tab.request("POST", "/download", json!({ "ref": tab.ref_of("Save"), "path": "x", "timeoutMs": 20_000 }));
    assert!(saving.body["error"].to_string().contains("tabhand allow"), "{saving:?}");
    assert!(site.requests("/inside").is_empty());
}

#[test]
fn an_entry_with_a_port_opens_that_port_alone() {
    let fixture = Fixture::with_config(json!({ "browser": { "ssrfPolicy": null } }));
    let (app, database) = (&fixture.site, Site::start());
    let (page, admin) = (app.page("App"), database.page_at("/admin", "Admin"));
    let advice = format!("`tabhand allow 127.0.0.1:{}`", app.port);
    assert!(fixture.try_cli(&["open", &page]).stderr.contains(&advice));
    assert_eq!(fixture.cli(&["allow", &page]), format!("allowed 127.0.0.1:{}\n", app.port));

    let tab = fixture.api.open(&page);
    assert_eq!(fixture.api.request("POST", "/tabs/open", json!({ "url": admin })).body["reason"], "navigation_blocked");
    assert_eq!(tab.eval(&format!("fetch('{admin}', {{ mode: 'no-cors' }}).catch(() => 'refused')")), "refused");
    let profile = json!({ "name": "other", "cdpUrl": database.url("") });
    assert!(fixture.api.request("POST", "/profiles/create", profile).error(400).contains("tabhand allow"));
    assert!(database.requests("/admin").is_empty());
}

/// Chromium counts all of a context's connections through one proxy against one limit, and we count all contexts'.
#[test]
fn many_held_connections_do_not_starve_the_next_page() {
    let mut config = only_localhost();
    let hosts: Vec<_> = (0..40).map(|number| format!("h{number}.localhost")).chain(["localhost".into()]).collect();
    config["browser"]["ssrfPolicy"]["allowedHostnames"] = json!(hosts);
    let fixture = Fixture::with_config(config);
    let (site, held) = (&fixture.site, std::sync::Arc::new(std::sync::RwLock::new(())));
    let (gate, _closed) = (held.clone(), held.write().unwrap());
    site.route("/poll", move |_| (drop(gate.read()), Response::new(204, "")).1);
    let polls = "for (let n = 0; n < 240; n++) fetch(`//h${n % 40}.${location.host}/poll?${n}`, { mode: 'no-cors' })";
    let busy = site.cross_site(&site.page(&format!("<script>{polls}</script>")));
    fixture.api.open(&busy);
    fixture.cli(&["--session", "other", "--isolated", "open", &busy]);
    eventually("every poll is held", || site.requests("/poll").len() == 480);
    assert_eq!(fixture.api.open(&site.cross_site(&site.page("Next"))).eval("document.body.innerText"), "Next");
}
