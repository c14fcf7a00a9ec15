//! Agents in different sessions don't collide.

use crate::support::*;

fn call(f: &Fixture, session: &str, method: &str, path: &str, mut fields: Value) -> Reply {
    fields["session"] = session.into();
    f.api.request(method, path, fields)
}

fn open(f: &Fixture, session: &str, mut fields: Value) -> String {
    fields["waitUntil"] = "load".into();
    call(f, session, "POST", "/tabs/open", fields).ok()["targetId"].as_str().unwrap().to_owned()
}

fn eval(f: &Fixture, session: &str, script: &str) -> Value {
    call(f, session, "POST", "/act", json!({ "kind": "evaluate", "fn": script })).ok()
}

fn tabs(f: &Fixture, session: &str) -> Vec<Value> {
    call(f, session, "GET", "/tabs", json!({})).ok()["tabs"].as_array().unwrap().clone()
}

#[test]
fn each_session_has_its_own_current_tab_labels_and_baseline() {
    let f = Fixture::shared();
    let url = f.site.page("<button>Old</button>");
    let [a, b] = ["own-a", "own-b"].map(|session| open(&f, session, json!({ "url": url, "label": "work" })));
    for (session, tab) in [("own-a", &a), ("own-b", &b)] {
        assert_eq!(eval(&f, session, "1")["targetId"], **tab);
        assert_eq!(call(&f, session, "GET", "/text", json!({ "targetId": "work" })).ok()["targetId"], **tab);
    }
    call(&f, "own-c", "GET", "/text", json!({ "targetId": "work" })).error(404);
    let fresh = eval(&f, "own-c", "location.href");
    assert_eq!(fresh["result"], "about:blank");

    let look = |session| call(&f, session, "GET", "/snapshot", json!({ "targetId": a })).ok()["newElements"].clone();
    look("own-a");
    look("own-b");
    eval(&f, "own-a", "void document.body.insertAdjacentHTML('beforeend', '<button>New</button>')");
    assert_eq!([look("own-a"), look("own-a"), look("own-b")], [1, 0, 1]);
    for session in ["own-a", "own-b", "own-c"] {
        f.api.request("DELETE", &format!("/sessions/{session}"), json!({})).ok();
    }
}

#[test]
fn ending_a_session_closes_its_tabs_and_popups_and_no_others() {
    let f = Fixture::shared();
    let theirs = f.open("<p>Theirs");
    let url = f.site.page("<a href='about:blank' target=_blank>Pop</a>");
    let (first, second) = (open(&f, "ends", json!({ "url": url })), open(&f, "ends", json!({ "url": url })));
    f.api.tab(&second).click("Pop");
    eventually("the popup", || tabs(&f, "ends").iter().filter(|tab| tab["session"] == "ends").count() == 3);
    call(&f, "ends", "DELETE", &format!("/tabs/{second}"), json!({})).ok();
    assert_eq!(eval(&f, "ends", "1")["targetId"], first, "the tab used before becomes current");
    call(&f, "ends", "POST", "/tabs/focus", json!({ "targetId": theirs.id })).ok();

    let end = || f.api.request("DELETE", "/sessions/ends", json!({})).ok();
    assert_eq!(end(), json!({ "ok": true, "ended": true, "closedTabs": 2 }));
    assert_eq!(end()["ended"], false);
    assert!(!f.api.tab_ids().contains(&first));
    assert_eq!(theirs.eval("document.body.innerText"), "Theirs");
}

#[test]
fn an_isolated_session_has_its_own_cookies_and_sees_only_its_own_tabs() {
    let f = Fixture::shared();
    let url = f.site.page("<p>Shop");
    let outside = f.api.open(&url);
    outside.eval("document.cookie = localStorage.who = 'isolation=outside'");
    let seen = "[document.cookie.match(/isolation=(\\w+)/)?.[1] ?? null, localStorage.who ?? null]";
    for session in ["jar-a", "jar-b"] {
        open(&f, session, json!({ "url": url, "isolated": true }));
        assert_eq!(eval(&f, session, seen)["result"], json!([null, null]));
        eval(&f, session, "document.cookie = localStorage.who = 'isolation=inside'");
    }
    open(&f, "jar-a", json!({ "url": url }));
    assert_eq!(eval(&f, "jar-a", seen)["result"][0], "inside", "isolation lasts without being asked for again");
    assert_eq!(outside.eval(seen)[0], "outside");
    let cookies = call(&f, "jar-a", "GET", "/cookies", json!({})).ok().to_string();
    assert!(cookies.contains("inside") && !cookies.contains("outside"), "{cookies}");
    call(&f, "jar-a", "POST", "/set/offline", json!({ "offline": true })).ok();
    assert_eq!([&eval(&f, "jar-a", "navigator.onLine")["result"], &outside.eval("navigator.onLine")], [false, true]);
    assert_eq!(tabs(&f, "jar-a").len(), 2);
    call(&f, "jar-a", "GET", "/text", json!({ "targetId": outside.id })).error(404);

    f.api.request("DELETE", "/sessions/jar-a", json!({})).ok();
    open(&f, "jar-a", json!({ "url": url, "isolated": true }));
    assert_eq!(eval(&f, "jar-a", seen)["result"], json!([null, null]));
    for session in ["jar-a", "jar-b"] {
        f.api.request("DELETE", &format!("/sessions/{session}"), json!({})).ok();
    }
}

#[test]
fn isolation_is_never_silently_left_out() {
    let f = Fixture::shared();
    assert!(f.api.request("GET", "/tabs", json!({ "isolated": true })).error(400).contains("the field session"));
    call(&f, "late", "GET", "/tabs", json!({ "isolated": "ture" })).error(400);
    call(&f, "a b", "GET", "/tabs", json!({})).error(400);
    tabs(&f, "late");
    assert!(call(&f, "late", "GET", "/tabs", json!({ "isolated": true })).error(409).contains("DELETE /sessions/late"));
}

#[test]
fn the_command_line_names_a_session_which_keeps_to_the_policy_and_expires() {
    let policy = json!({ "dangerouslyAllowPrivateNetwork": null, "allowedHostnames": ["127.0.0.1"] });
    let f =
        Fixture::in_home(Home::new(json!({ "browser": { "ssrfPolicy": policy } })).with_env("TABHAND_SESSION", "env"));
    let denied = f.site.cross_site(&f.site.page_at("/denied", "secret"));
    f.cli(&["open", &f.site.page("<p>Mine"), "--isolated"]);
    let fetch = format!("fetch('{denied}', {{ mode: 'no-cors' }}).then(() => 'reached', () => 'refused')");
    assert!(f.cli(&["evaluate", "--fn", &fetch]).contains("refused"));
    assert!(f.site.requests("/denied").is_empty());
    f.cli(&["open", &f.site.page("<p>Other"), "--session", "flag"]);
    let listed = f.cli(&["sessions"]);
    assert!(listed.contains("env [isolated]: idle") && listed.contains("flag: idle"), "{listed}");
    assert_eq!(f.cli(&["end-session"]).trim(), "ended session env; closed 1 tab(s)");

    let unowned = f.api.post("/act", json!({ "kind": "evaluate", "fn": "location.href" }));
    assert_eq!(unowned["result"], "about:blank", "a request without a session takes no session's tab");
    f.home().configure(json!({ "browser": { "ssrfPolicy": policy, "tabCleanup": { "sessionIdleMinutes": 0.002 } } }));
    let outlasts_the_spell = json!({ "kind": "wait", "timeMs": 400 });
    call(&f, "flag", "POST", "/act", outlasts_the_spell).ok();
    eventually("the session's end", || f.api.tab_ids() == [unowned["targetId"].as_str().unwrap()]);
    assert_eq!(f.api.get("/sessions", json!({}))["sessions"], json!([]));
}

#[test]
fn a_tab_without_an_opener_belongs_to_the_isolated_session_that_it_is_in() {
    let f = Fixture::shared();
    let url = f.site.page(&format!("<a href='{}'>More</a>", f.site.page("<p>More")));
    let tab = f.api.tab(&open(&f, "apart", json!({ "url": url, "isolated": true })));
    tab.act("click", json!({ "ref": tab.ref_of("More"), "button": "middle" }));
    eventually("it has both tabs", || tabs(&f, "apart").len() == 2);
    assert_eq!(f.api.request("DELETE", "/sessions/apart", json!({})).ok()["closedTabs"], 2);
}

#[test]
fn a_session_ends_the_browser_only_when_it_has_it_to_itself() {
    let f = Fixture::with_config(json!({}));
    let url = f.site.page("<p>Work");
    let stop = |session| call(&f, session, "POST", "/stop", json!({})).ok();
    let (theirs, _) = (open(&f, "a", json!({ "url": url })), open(&f, "b", json!({ "url": url })));
    assert!(call(&f, "b", "POST", "/reset-profile", json!({})).error(409).contains("session \"a\""));
    let shutdown = f.home().command(&["shutdown"]).env("TABHAND_SESSION", "b").output().unwrap();
    assert_eq!(shutdown.status.code(), Some(1));
    let stopped = stop("b");
    assert_eq!(
        (&stopped["stopped"], &stopped["closedTabs"], f.api.tab_ids()),
        (&json!(false), &json!(1), vec![theirs])
    );

    let unowned = f.api.open(&url);
    assert_eq!((stop("a")["stopped"].take(), f.api.tab_ids()), (json!(false), vec![unowned.id.clone()]));
    unowned.act("close", json!({}));
    open(&f, "a", json!({ "url": url }));
    assert_eq!(stop("a")["stopped"], true);
    open(&f, "a", json!({ "url": url }));
    assert_eq!(f.api.post("/stop", json!({}))["stopped"], true, "the user's own stop ends it for all");
}

#[test]
fn what_a_session_sets_holds_in_its_own_tabs_and_ends_with_it() {
    let f = Fixture::with_config(json!({}));
    f.site.route("/who", |request| {
        Response::new(200, request.headers.get("x-who").map_or("nobody", String::as_str).to_owned())
    });
    let url = f.site.page("<a href=/who target=_blank>Pop</a>");
    let ask = "fetch('/who', { cache: 'no-store' }).then((reply) => reply.text(), () => 'offline')";
    let users = f.api.open(&url);
    let [a, b] = ["a", "b"].map(|session| f.api.tab(&open(&f, session, json!({ "url": url }))));
    for session in ["a", "b"] {
        call(&f, session, "POST", "/set/headers", json!({ "headers": { "X-Who": session } })).ok();
    }
    assert_eq!([a.eval(ask), b.eval(ask), users.eval(ask)], ["a", "b", "nobody"]);
    let before = f.site.requests("/who").len();
    a.click("Pop");
    eventually("the popup loads", || f.site.requests("/who").len() > before);
    assert_eq!(f.site.requests("/who")[before].headers["x-who"], "a");
    let known = f.api.tab_ids();
    a.act("click", json!({ "ref": a.ref_of("Pop"), "button": "middle" }));
    let new = || tabs(&f, "a").into_iter().find(|tab| !known.iter().any(|id| tab["targetId"] == *id));
    eventually("the new tab loads", || new().is_some_and(|tab| tab["url"].as_str().unwrap().ends_with("/who")));
    assert_eq!(f.api.tab(new().unwrap()["targetId"].as_str().unwrap()).eval(ask), "a", "it has no opener");
    let later = f.api.tab(&open(&f, "a", json!({ "url": url })));
    call(&f, "b", "POST", "/set/headers", json!({ "headers": {} })).ok();
    assert_eq!([later.eval(ask), b.eval(ask)], ["a", "nobody"]);

    call(&f, "a", "POST", "/set/offline", json!({ "offline": true })).ok();
    call(&f, "a", "GET", "/snapshot", json!({ "targetId": users.id })).ok();
    assert_eq!([a.eval(ask), b.eval(ask), users.eval(ask)], ["offline", "nobody", "nobody"]);
    assert_eq!(eval(&f, "a", ask)["result"], "offline", "in a tab that it borrows");
    f.api.request("DELETE", "/sessions/a", json!({})).ok();
    assert_eq!(users.eval(ask), "nobody");

    f.api.post("/set/headers", json!({ "headers": { "X-Who": "all" }, "targetId": users.id }));
    assert_eq!(b.eval(ask), "all");
    let latitude = "new Promise((done) => navigator.geolocation.getCurrentPosition((at) => done(at.coords.latitude)))";
    let c = f.api.tab(&open(&f, "c", json!({ "url": url })));
    for (session, latitude) in [("b", 10), ("c", 20)] {
        call(&f, session, "POST", "/set/geolocation", json!({ "latitude": latitude, "longitude": 0 })).ok();
    }
    assert_eq!([b.eval(latitude), c.eval(latitude), users.eval(latitude)], [10, 20, 10]);
}

#[test]
fn a_session_clears_nothing_that_another_is_using() {
    let f = Fixture::with_config(json!({}));
    let url = f.site.page("<p>Shop");
    let theirs = f.api.open(&url);
    theirs.eval("document.cookie = localStorage.who = 'who=owner'");
    open(&f, "a", json!({ "url": url }));
    open(&f, "apart", json!({ "url": url, "isolated": true }));
    let clearings = [
        ("/cookies/clear", json!({})),
        ("/storage/local/clear", json!({})),
        ("/set/geolocation", json!({ "clear": true })),
    ];
    for (route, fields) in clearings.clone() {
        assert!(call(&f, "a", "POST", route, fields.clone()).error(409).contains("isolated: true"), "{route}");
        call(&f, "apart", "POST", route, fields).ok();
    }
    open(&f, "b", json!({ "url": f.site.cross_site(&url) }));
    call(&f, "b", "POST", "/storage/local/clear", json!({})).ok();
    let kept = "[document.cookie, localStorage.who ?? '']";
    assert_eq!(theirs.eval(kept), json!(["who=owner", "who=owner"]));

    theirs.act("close", json!({}));
    f.api.request("DELETE", "/sessions/b", json!({})).ok();
    clearings.into_iter().for_each(|(route, fields)| drop(call(&f, "a", "POST", route, fields).ok()));
    assert_eq!(eval(&f, "a", kept)["result"], json!(["", ""]));
}

#[test]
fn no_close_takes_the_tab_of_another_session_by_chance() {
    let f = Fixture::with_config(json!({}));
    let url = f.site.page("<p>Work");
    let theirs = open(&f, "a", json!({ "url": url, "label": "draft" }));
    let unowned = f.api.open(&url).id;
    open(&f, "b", json!({ "url": url }));
    f.cli(&["--session", "b", "tab", "close"]);
    f.cli(&["--session", "b", "focus", "t1"]);
    f.cli(&["focus", "t1"]);
    for command in [
        "--session b tab close",
        "--session b tab close 1",
        "--session b tab close 2",
        "--session b close t1",
        "--session b close",
        "tab close 1",
        "close draft",
        "close",
    ] {
        assert_eq!(f.try_cli(&command.split(' ').collect::<Vec<_>>()).code, Some(1), "{command}");
        assert_eq!(f.api.tab_ids(), [&*theirs, &*unowned], "{command}");
    }
    f.cli(&["tab", "close"]);
    assert_eq!(f.api.tab_ids(), [theirs]);
    f.cli(&["close", "t1"]);
}

#[test]
fn isolation_lasts_until_the_session_is_ended_and_a_loss_is_told_once() {
    let (mut daemon, site) = (Daemon::start(Home::new(json!({}))), Site::start());
    let url = site.page("<p>Account");
    daemon.api.open(&url).eval("document.cookie = 'who=owner; max-age=3600'");
    daemon.api.post("/stop", json!({}));
    let visit = |api: &Api, isolated: bool| {
        let fields = json!({ "url": url, "session": "audit", "isolated": isolated, "waitUntil": "load" });
        let notice = api.post("/tabs/open", fields).get("sessionNotice").is_some();
        let mut read = api.post("/act", json!({ "kind": "evaluate", "fn": "document.cookie", "session": "audit" }));
        assert_eq!(read.get("sessionNotice"), None);
        (read["result"].take(), notice)
    };
    assert_eq!(visit(&daemon.api, true), (json!(""), false));
    daemon.api.post("/stop", json!({}));
    assert_eq!(visit(&daemon.api, false), (json!(""), true));

    daemon.home.configure(json!({ "browser": { "tabCleanup": { "sessionIdleMinutes": 0.002 } } }));
    daemon.api.get("/tabs", json!({ "session": "audit" }));
    eventually("it has expired", || daemon.api.get("/sessions", json!({}))["sessions"] == json!([]));
    daemon.home.configure(json!({}));
    assert_eq!(visit(&daemon.api, false), (json!(""), true));

    daemon.end_with(libc::SIGKILL);
    daemon.restart();
    assert!(daemon.home.try_cli(&["--session", "audit", "tabs"]).stderr.contains("still isolated"));
    assert_eq!(visit(&daemon.api, false), (json!(""), false));
    daemon.restart();
    let click = json!({ "kind": "click", "ref": "e1", "session": "audit", "targetId": "t1" });
    assert!(daemon.api.request("POST", "/act", click).error(409).contains("still isolated"));
    daemon.restart();
    assert_eq!(daemon.api.request("DELETE", "/sessions/audit", json!({})).ok()["ended"], true);
    assert_eq!(visit(&daemon.api, false), (json!("who=owner"), false));
}

#[test]
fn a_recording_is_its_sessions_own_and_keeps_to_its_side_of_an_isolation() {
    let f = Fixture::with_config(json!({}));
    let [outer, inner] = ["/outer-page", "/inner-page"].map(|path| f.site.page_at(path, "<p>Here"));
    for kind in ["har", "trace"] {
        call(&f, "owner", "POST", &format!("/{kind}/start"), json!({})).ok();
        assert!(call(&f, "other", "POST", &format!("/{kind}/stop"), json!({})).error(409).contains("\"owner\""));
    }
    for kind in ["har", "trace"] {
        call(&f, "apart", "POST", &format!("/{kind}/start"), json!({ "isolated": true })).ok();
    }
    open(&f, "other", json!({ "url": outer }));
    f.api.tab(&open(&f, "apart", json!({ "url": inner }))).eval("1");
    let pages_in = |path: &Value| {
        let text = crate::keeping::text_of(path);
        [text.contains(&outer), text.contains(&inner)]
    };
    let ended = f.api.request("DELETE", "/sessions/apart", json!({})).ok();
    assert_eq!([pages_in(&ended["saved"][0]), pages_in(&ended["saved"][1])], [[false, true]; 2]);
    assert_eq!(pages_in(&call(&f, "owner", "POST", "/har/stop", json!({})).ok()["path"]), [true, false]);
    let trace = call(&f, "owner", "POST", "/trace/stop", json!({})).ok();
    assert_eq!(pages_in(&trace["path"]), [true, false]);
    assert!(trace["note"].as_str().unwrap().contains("Chrome's performance trace"));
}
