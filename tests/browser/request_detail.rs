//! One request's detail, after the fact.

use crate::support::*;

fn json_reply(status: u16, body: &'static str) -> impl Fn(&Request) -> Response + Send + Sync {
    move |_| Response::new(status, body).header("Content-Type", "application/json")
}

/// The id of the newest request that holds `filter`, once it has been answered or has failed.
fn id_of(tab: &Tab, filter: &str) -> String {
    eventually_some(filter, || {
        let listed = tab.get("/requests", json!({ "filter": filter }));
        let newest = listed["requests"].as_array()?.last().filter(|it| it["ok"].is_boolean())?;
        Some(newest["id"].as_str()?.to_owned())
    })
}

fn detail(tab: &Tab, filter: &str) -> Value {
    tab.get("/request", json!({ "id": id_of(tab, filter) }))
}

#[test]
fn a_refused_request_shows_what_was_sent_and_said_and_no_secret() {
    let fixture = Fixture::with_config(json!({}));
    let reply = r#"{"code":"TOO_YOUNG","input":"marigold","errors":{"password":["Too short"]},"token":"aster"}"#;
    fixture.site.route("/join", move |it| json_reply(422, reply)(it).header("Set-Cookie", "next=poppy; SameSite=Lax"));
    let tab = fixture.open("<script>document.cookie = 'sid=violet'</script>");
    tab.post("/set/headers", json!({ "headers": { "X-Team": "lupin-7" } }));
    tab.eval(
        "fetch('/join?code=daisy&page=2', { method: 'POST', headers: { Authorization: 'Bearer tulip' },
            body: JSON.stringify({ zipCode: 'LS1 4AP', password: 'marigold', bio: 'é'.repeat(3000) }) }).then(it => it.text())",
    );
    let id = id_of(&tab, "/join");
    let text = eventually_some("the raw headers", || {
        Some(fixture.cli(&["request", &id])).filter(|text| text.contains("set-cookie") && text.contains("sid="))
    });
    for shown in [
        "POST",
        "422",
        "answered after",
        "?code=REDACTED&page=2",
        r#"{"zipCode":"LS1 4AP","password":"REDACTED","bio":"éé"#,
        r#"{"code":"TOO_YOUNG","input":"REDACTED","errors":{"password":["Too short"]},"token":"REDACTED"}"#,
        "  cookie: sid=REDACTED",
        "  set-cookie: next=REDACTED; SameSite=Lax",
        "  x-team: REDACTED",
    ] {
        assert!(text.contains(shown), "{shown} is not in {text}");
    }
    let all = text + &detail(&tab, "/join").to_string();
    for secret in ["marigold", "aster", "poppy", "violet", "lupin", "daisy", "tulip"] {
        assert!(!all.contains(secret), "{secret} is in {all}");
    }
    assert!(fixture.cli(&["requests"]).contains(&format!(" [{id}]")));
    let cut = tab.get("/request", json!({ "id": id, "maxChars": 10 }));
    assert_eq!(cut["body"], r#"{"code":"T"#);
    assert!(cut["notes"].to_string().contains("cut at maxChars"), "{cut}");
    assert!(tab.request("GET", "/request", json!({ "id": "r999" })).error(404).contains("not one of this tab's"));
    assert_eq!(fixture.site.requests("/join").len(), 1);
}

#[test]
fn each_hop_each_kind_of_payload_and_a_body_that_the_page_ignored_are_told() {
    let fixture = Fixture::shared();
    let site = &fixture.site;
    site.route("/unread", |it| json_reply(409, r#"{"why":"taken"}"#)(it).header("Cache-Control", "no-store"));
    site.route("/foreign", json_reply(418, "{}"));
    site.route("/picture", |_| Response::new(200, [0x89, 0xff, 0]).header("Content-Type", "image/png"));
    let done = site.page_at("/done", "Done");
    site.route("/form", move |_| Response::redirect(&done));
    let tab = fixture.open("<form method=post action=/form><input name=town value=Léon><button>Send</button></form>");
    tab.eval(&format!(
        "(async () => {{
            const form = new FormData();
            form.set('age', '7');
            form.set('photo', new File(['x'], 'me.png'));
            await fetch('/unread', {{ method: 'PUT', body: form }});
            await (await fetch('/picture')).arrayBuffer();
            await fetch('{}').catch(() => 0);
        }})()",
        site.cross_site(&site.url("/foreign"))
    ));
    let unread = detail(&tab, "/unread");
    assert_eq!(unread["payload"], "age=7\nphoto=(the file \"me.png\")");
    assert_eq!(unread["body"], r#"{"why":"taken"}"#, "{unread}");
    assert_eq!(detail(&tab, "/picture")["notes"], json!(["the body is not text, and has 3 bytes"]));
    let foreign =
        eventually_some("its status", || Some(detail(&tab, "/foreign")).filter(|it| it["request"]["status"] == 418));
    assert!(foreign["notes"][0].as_str().unwrap().contains("CORS: MissingAllowOriginHeader"), "{foreign}");

    tab.click("Send");
    let (form, done) = (detail(&tab, "/form"), detail(&tab, "/done"));
    assert_eq!((&form["payload"], &form["body"]), (&json!("town=L%C3%A9on"), &Value::Null), "{form}");
    assert!(form["responseHeaders"]["location"].is_string() && done["responseHeaders"]["location"].is_null());
    assert!(done["body"].as_str().unwrap().ends_with("Done") && done["payload"].is_null(), "{done}");
}

#[test]
fn a_failed_body_outlasts_its_page_and_what_is_gone_is_said_to_be() {
    let fixture = Fixture::with_config(json!({}));
    // Only a browser that tabhand launched keeps bodies by itself.
    let outside = OutsideBrowser::start(&fixture);
    fixture.api.post("/profiles/create", json!({ "name": "outside", "cdpUrl": outside.url }));
    let (site, api) = (&fixture.site, fixture.api.in_profile("outside"));
    site.route("/bad", json_reply(500, r#"{"why":"disk"}"#));
    site.route("/good", json_reply(200, "[1]"));
    site.route("/bulk", |_| Response::new(400, "x ".repeat(32_000)).header("Content-Type", "text/plain"));
    let tab = api.open(&site.page("One"));
    tab.eval("Promise.all(['/bad', '/good'].map(path => fetch(path).then(it => it.text())))");
    eventually("both have ended", || detail(&tab, "/bad")["timing"]["totalMs"].is_number());
    tab.post("/navigate", json!({ "url": site.cross_site(&site.page("Two")) }));
    let bad = id_of(&tab, "/bad");
    assert_eq!(tab.get("/request", json!({ "id": bad }))["body"], r#"{"why":"disk"}"#);
    assert!(detail(&tab, "/good")["notes"].to_string().contains("the body is gone"));

    tab.eval("(async () => { for (let n = 0; n < 80; n++) await (await fetch('/bulk?' + n)).text() })()");
    let crowded_out = tab.get("/request", json!({ "id": bad }));
    assert!(crowded_out["notes"].to_string().contains("needed the room"), "{crowded_out}");
    assert_eq!((&crowded_out["request"]["status"], &crowded_out["body"]), (&json!(500), &Value::Null));
    tab.get("/requests", json!({ "clear": true }));
    assert!(tab.request("GET", "/request", json!({ "id": bad })).error(404).contains("gone from the log"));
}

#[test]
fn a_stored_secret_is_in_no_part_of_a_request_wherever_it_is_cut() {
    let fixture = Fixture::with_config(json!({}));
    let args = ["secret", "set", "pw", "--site", &fixture.site.url("/")];
    assert_eq!(fixture.home().try_cli_with_input(&args, "quoll & vipér/9".as_bytes()).code, Some(0));
    fixture.site.route("/echo", |it| Response::new(400, it.body.clone()).header("X-Echo", &it.query));
    let tab = fixture.open(
        "<input type=password id=pw aria-label=Password><script>
        const send = async (body) => (await fetch('/echo?a=' + encodeURIComponent(pw.value), { method: 'POST', body,
            headers: { 'X-Note': btoa(unescape(encodeURIComponent(pw.value))) } })).text();
        async function sendAll() {
            const form = new FormData();
            form.set('a', pw.value);
            for (const body of [pw.value, JSON.stringify({ [pw.value]: pw.value }), new URLSearchParams(form), form]) await send(body);
            report('sent');
        }</script><button onclick=sendAll()>Send</button>",
    );
    tab.act("type", json!({ "ref": "\"Password\"", "secret": "pw" }));
    tab.click("Send");
    fixture.site.wait_for_reports(1);
    let listed = tab.get("/requests", json!({ "filter": "/echo" }))["requests"].take();
    assert_eq!(listed.as_array().unwrap().len(), 4);
    for (request, most) in listed.as_array().unwrap().iter().flat_map(|it| [(it, 6), (it, 4000)]) {
        let shown = tab.get("/request", json!({ "id": request["id"], "maxChars": most }));
        assert!(shown["payload"].is_string() && shown["body"].is_string(), "{shown}");
        assert!(!["quo", "vip", "cXVvbG"].iter().any(|part| shown.to_string().contains(part)), "{shown}");
    }
}

#[test]
fn a_form_with_a_file_is_still_told_after_its_redirect() {
    let policy = json!({ "dangerouslyAllowPrivateNetwork": null, "allowedHostnames": ["127.0.0.1"] });
    let fixture = Fixture::with_config(json!({ "browser": { "ssrfPolicy": policy } }));
    let done = fixture.site.page("Done");
    fixture.site.route("/add", move |_| Response::redirect(&done));
    let uploads = fixture.home().temp_root().join("uploads");
    std::fs::create_dir_all(&uploads).unwrap();
    std::fs::write(uploads.join("report.txt"), "x".repeat(200_000)).unwrap();
    let tab = fixture.open(
        "<form method=post action=/add enctype=multipart/form-data><input type=file name=file aria-label=File>
        <input name=title value=March><button>Save</button></form>",
    );
    tab.post("/hooks/file-chooser", json!({ "paths": ["report.txt"], "inputRef": tab.ref_of("File") }));
    tab.click("Save");
    let sent = detail(&tab, "/add");
    assert_eq!(sent["payload"], "file=(the file \"report.txt\")\ntitle=March", "{sent}");
    assert!(sent["timing"]["waitedMs"].as_u64().unwrap() <= sent["timing"]["totalMs"].as_u64().unwrap());
    assert!(fixture.cli(&["requests", "--filter", "/add"]).contains("POST 302 redirect "));
}
