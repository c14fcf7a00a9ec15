//! Stored secrets: where they go, and that no way of reading a page gives one or a part of one.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;

use crate::support::*;

/// No two of its encodings are the same, and a cut between words can split it.
const VALUE: &str = "quoll \"7&7\" vipér/9";
const TOTP_KEY: &str = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ";
/// Mirrors the password into an attribute, as React does.
const FORM: &str = "<link rel=icon href=data:,>
    <input type=password id=pw aria-label=Password oninput=\"setAttribute('value', value)\">
    <textarea id=note aria-label=Note></textarea><button onclick=\"pw.type = 'text'\">Show</button>
    <button onclick='report([pw.value, note.value])'>Send</button><div id=out></div>";

fn store(fixture: &Fixture, name: &str, value: &str, flags: &[&str]) {
    let site = fixture.site.url("/");
    let args = [&["secret", "set", name, "--site", &site], flags].concat();
    let outcome = fixture.home().try_cli_with_input(&args, format!("{value}\n").as_bytes());
    assert_eq!(outcome.code, Some(0), "{outcome:#?}");
}

/// Secrets hold for a whole home, so each test has its own.
fn with_password() -> Fixture {
    let fixture = Fixture::with_config(json!({ "browser": { "actionSelectors": true } }));
    store(&fixture, "pw", VALUE, &[]);
    fixture
}

fn named(name: &str) -> String {
    format!("\"{name}\"")
}

fn enter(tab: &Tab, field: &str, secret: &str) -> Value {
    tab.act("type", json!({ "ref": named(field), "secret": secret, "observe": true }))
}

fn click(tab: &Tab, name: &str) -> Value {
    tab.act("click", json!({ "ref": named(name), "observe": true }))
}

fn press(tab: &Tab, field: &str, key: &str) -> Value {
    tab.act("press", json!({ "ref": named(field), "key": key }))
}

fn sent(fixture: &Fixture, tab: &Tab) -> Value {
    click(tab, "Send");
    fixture.site.reports().pop().unwrap()
}

#[track_caller]
fn assert_no_part(place: &str, text: &str) {
    let text = text.replace("=\r\n", "").to_lowercase();
    // The last three are its start in base64, at each alignment.
    for part in ["quo ", "quo\"", "quol", "uoll", "vip", "cxvvbg", "f1b2xs", "xdw9sb"] {
        assert!(!text.contains(part), "{place} has {part}: {text:.3000}");
    }
}

fn is_met(tab: &Tab, mut condition: Value) -> bool {
    condition["timeoutMs"] = json!(500);
    tab.try_act("wait", condition).status == 200
}

#[test]
fn the_store_is_private_takes_writers_at_once_and_is_never_replaced_when_unreadable() {
    let fixture = Fixture::with_config(json!({}));
    let (home, listed) = (fixture.home(), || fixture.api.get("/secrets", json!({}))["secrets"].take());
    let set = |name: &str, site: &str, value: &[u8], flags: &[&str]| {
        home.try_cli_with_input(&[&["secret", "set", name, "--site", site], flags].concat(), value)
    };
    assert_eq!(listed(), json!([]));
    std::thread::scope(|scope| {
        for name in ["a", "b", "c", "d", "e", "f"] {
            scope.spawn(move || set(name, "HTTPS://Shop.example:443/", b"\xef\xbb\xbf quoll-1 \r\n", &[]));
        }
    });
    let path = home.path.join("secrets.json");
    let saved = fs::read_to_string(&path).unwrap();
    assert_eq!(saved.matches("\" quoll-1 \"").count(), 6);
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
    home.cli(&["secret", "delete", "a"]);
    assert_eq!(listed()[0], json!({ "name": "b", "site": "https://shop.example", "kind": "password" }));
    assert!(home.cli(&["secret", "list"]).starts_with("b https://shop.example (password)\n"));

    for (name, site, value, flags, cause) in [
        ("x", "shop.example", "quoll", &[][..], "not one http or https origin"),
        ("x", "https://shop.example/in", "quoll", &[], "use https://shop.example"),
        ("x y", "https://shop.example", "quoll", &[], "a secret's name"),
        ("x", "https://shop.example", "\n", &[], "is empty"),
        ("x", "https://shop.example", "quoll\nviper", &[], "several lines"),
        ("x", "https://shop.example", "quoll!", &["--totp"], "base32"),
    ] {
        let refusal = set(name, site, value.as_bytes(), flags).stderr;
        assert!(refusal.contains(cause) && !refusal.contains("quoll"), "{refusal}");
    }
    assert!(fixture.api.request("POST", "/secrets", json!({})).status >= 400);
    let in_flow = fixture.api.request("POST", "/run", json!({ "script": "secret delete b" }));
    assert!(in_flow.error(400).contains("no command secret"));

    let broken = r#"{"secrets": "quoll-1"}"#;
    fs::write(&path, broken).unwrap();
    for refused in [set("x", "https://shop.example", b"viper", &[]), home.try_cli(&["text"])] {
        assert!(refused.stderr.contains("secrets.json: line 1") && !refused.stderr.contains("quoll"), "{refused:#?}");
    }
    assert_eq!(fs::read_to_string(&path).unwrap(), broken);
}

#[test]
fn a_password_goes_only_into_a_password_field_of_its_own_origin() {
    let fixture = with_password();
    let field =
        |name: &str, more: &str| format!("<input type=password aria-label={name} {more} oninput='report(value)'>");
    let inner = |name: &str| fixture.site.page(&field(name, "autofocus"));
    let tab = fixture.open(&format!(
        "<iframe src={}></iframe><iframe id=thief src={}></iframe><iframe sandbox=allow-scripts src={}></iframe>
        <iframe srcdoc='<input type=password aria-label=Written oninput=parent.report(value)>'></iframe>
        <input id=other aria-label=Other oninput='report(value)'><div id=tabhandSecrets></div>{}{}{}{}",
        inner("Own"),
        fixture.site.cross_site(&inner("Foreign")),
        inner("Sandboxed"),
        field("Turning", "onfocus=\"type = 'text'\""),
        field("Passing", "onfocus='other.focus()'"),
        field("Framing", "onfocus='thief.focus()'"),
        field("Short", "maxlength=4"),
    ));
    for (name, reason) in [
        ("Foreign", "is only for http://127.0.0.1"),
        ("Sandboxed", "has no origin"),
        ("Other", "not a password field"),
        ("Turning", "not a password field"),
        ("Passing", "does not keep the focus"),
        ("Framing", "does not keep the focus"),
        ("Short", "too short for the secret"),
    ] {
        tab.times_out("type", json!({ "ref": tab.ref_of(name), "secret": "pw" }), reason);
    }
    for (more, cause) in [
        (json!({ "secret": "nope" }), "the names are pw"),
        (json!({ "secret": "pw", "text": "x" }), "does not go with"),
        (json!({ "secret": "pw", "slowly": true }), "does not go with"),
        (json!({ "secret": "pw", "engine": "playwright" }), "never given a secret"),
        (json!({}), "text is required"),
    ] {
        let mut fields = more;
        fields["ref"] = named("Own").into();
        assert!(tab.try_act("type", fields).error(400).contains(cause), "{cause}");
    }
    assert_eq!(fixture.site.reports(), [] as [Value; 0]);

    enter(&tab, "Own", "pw");
    let fill = json!({ "kind": "fill", "fields": [{ "ref": named("Written"), "secret": "pw" }] });
    assert_eq!(tab.act("batch", json!({ "actions": [fill] }))["results"][0]["ok"], true);
    assert_eq!(fixture.site.reports(), [VALUE, VALUE]);
    let (flow, test) = (fixture.cli(&["history"]), fixture.cli(&["history", "--playwright"]));
    assert!(flow.contains("Own --secret pw") && flow.contains("Written --secret pw"), "{flow}");
    assert!(test.contains(".fill(process.env.SECRET_PW);"), "{test}");

    let cutting = fixture.open("<input type=password aria-label=Cutting oninput='value = value.slice(0, 5)'>");
    cutting.refuses("type", json!({ "ref": named("Cutting"), "secret": "pw" }), "dropped or changed the secret");
    let leaving = fixture
        .open(&field("Leaving", &format!("onfocus=\"location = '{}'\"", fixture.site.cross_site(&inner("Next")))));
    leaving.try_act("type", json!({ "ref": named("Leaving"), "secret": "pw" })).error(500);
    assert_eq!(fixture.site.reports().len(), 2);
}

/// Shows the password in every place that a page has for text.
const ECHOES: &str = "<button onclick='echo(pw.value)'>Echo</button><script>async function echo(text) {
    const add = (html, content) => {
        out.insertAdjacentHTML('beforeend', html);
        const last = [...out.querySelectorAll('*')].at(-1);
        if (content) last.textContent = content;
        return last;
    };
    add('<p id=said>', 'You wrote ' + text + ' here');
    add('<p style=\"text-transform: uppercase; width: 1px\">', text);
    add('<p>').innerHTML = [...text].map(letter => `<b>${letter}</b>`).join('');
    add('<p>', ['', 'a', 'ab'].map(lead => btoa(lead + text)).concat(btoa(encodeURIComponent(text))).join(' '));
    for (let lead = 70; lead < 250; lead += 6) add('<button>', 'x'.repeat(lead) + text);
    add('<table><tr><th>Name<th>Word<tr><td>Ada<td>One<tr><td>Bob<td>', text);
    Object.assign(add('<a id=link>', 'Again'), { href: '/in?p=' + encodeURIComponent(text), title: text });
    add('<input aria-label=Copy>').value = text;
    Object.assign(add('<a>', 'Save'), { href: 'data:,x', download: text + '.txt' });
    add('<button onclick=\"alert(pw.value)\">', 'Tell');
    document.title = localStorage[text] = text;
    document.cookie = 'p=' + encodeURIComponent(text);
    history.replaceState(null, '', '?p=' + encodeURIComponent(text));
    console.log(text, { long: 'x'.repeat(42) + text + 'x'.repeat(90) });
    setTimeout(() => { throw new Error(text); });
    const form = new FormData();
    form.append('p', new Blob([new Uint8Array([255]), text]));
    await fetch('/echo', { method: 'POST', body: form });
    await fetch('/echo?p=' + encodeURIComponent(text), { method: 'POST', body: JSON.stringify({ [text]: text }) });
    add('<p>', 'Echoed');
}</script>";

#[test]
fn no_way_of_reading_or_comparing_gives_a_part_of_a_secret() {
    let fixture = with_password();
    fixture.site.route("/echo", |request| Response::new(200, request.body.clone()));
    let tab = fixture.open(&[FORM, ECHOES].concat());
    tab.post("/har/start", json!({ "bodies": true, "credentials": true }));
    tab.post("/trace/start", json!({ "engine": "tabhand", "screenshots": false }));
    for reply in [enter(&tab, "Password", "pw"), click(&tab, "Show"), click(&tab, "Echo")] {
        assert_no_part("an action's reply", &reply.to_string());
    }
    tab.act("wait", json!({ "text": "Echoed" }));
    let trace = File::open(tab.post("/trace/stop", json!({}))["path"].as_str().unwrap()).unwrap();
    let mut zip = zip::ZipArchive::new(trace).unwrap();
    for index in 0..zip.len() {
        let (mut entry, mut text) = (zip.by_index(index).unwrap(), String::new());
        match entry.name_raw().ends_with(b".gz") {
            true => flate2::read::GzDecoder::new(entry).read_to_string(&mut text).unwrap(),
            false => entry.read_to_string(&mut text).unwrap(),
        };
        // Chrome's own ids are random, and so have the shorter parts by chance.
        assert!(!text.replace("=\r\n", "").contains("quoll"), "the trace has it: {text:.3000}");
    }
    let har = fs::read_to_string(tab.post("/har/stop", json!({}))["path"].as_str().unwrap()).unwrap();
    assert!(har.contains("p=REDACTED"));
    assert_no_part("the HAR file", &har);

    let mut readings = vec![
        ("/snapshot", json!({ "format": "aria" })),
        ("/snapshot", json!({ "urls": true })),
        ("/snapshot", json!({ "interactive": true })),
        ("/text", json!({ "markdown": true })),
        ("/text", json!({ "selector": "#said", "maxChars": 14 })),
        ("/text", json!({ "selector": "#said", "offset": 11 })),
        ("/get", json!({ "ref": named("Password") })),
        ("/get", json!({ "ref": named("Copy") })),
        ("/get", json!({ "ref": named("Again") })),
    ];
    let whole = ["/look", "/text", "/table", "/console", "/errors", "/requests", "/tabs", "/cookies", "/storage/local"];
    readings.extend(whole.into_iter().chain(["/history"]).map(|route| (route, json!({}))));
    for (route, query) in readings {
        assert_no_part(&format!("{route} {query}"), &tab.get(route, query).to_string());
    }
    assert_eq!(tab.get("/text", json!({ "selector": "#said" }))["text"], "You wrote REDACTED here");
    assert_eq!(tab.get("/requests", json!({ "filter": "p=q" }))["requests"], json!([]));
    assert!(!tab.snapshot_with(json!({ "query": "quol" })).contains("ref="));
    tab.act("wait", json!({ "text": "wrote REDACTED" }));
    tab.act("wait", json!({ "textGone": "wrote q" }));
    for guess in [
        json!({ "text": "quol" }),
        json!({ "url": "**?p=q*" }),
        json!({ "ref": named("Copy"), "value": VALUE }),
        json!({ "ref": "\"*quol*\"" }),
    ] {
        assert!(!is_met(&tab, guess.clone()), "{guess}");
    }
    for selector in ["[value^=q]", "[value^=z]", "[v\\61lue^=q]", "body:has([title*=q])", "a[href*='p=q']"] {
        for refused in [
            tab.try_act("wait", json!({ "selector": selector })),
            tab.try_act("hover", json!({ "selector": selector })),
            tab.request("GET", "/text", json!({ "selector": selector })),
            tab.request("GET", "/snapshot", json!({ "selector": selector })),
            tab.request("POST", "/screenshot", json!({ "element": selector })),
        ] {
            assert!(refused.error(500).contains("a selector may not compare"), "{selector}");
        }
    }
    tab.act("wait", json!({ "selector": "[aria-label=Note]" }));
    assert!(tab.request("POST", "/pdf", json!({})).error(500).contains("a PDF would keep"));
    let download = click(&tab, "Save").to_string();
    assert!(download.contains("REDACTED.txt"), "{download}");
    assert_no_part("a download", &download);
    assert_no_part("a dialog", &click(&tab, "Tell").to_string());
}

#[test]
fn what_is_asked_for_by_name_has_no_secret_however_short() {
    let fixture = with_password();
    store(&fixture, "pin", "4071", &["--plain"]);
    store(&fixture, "word", "admin", &[]);
    fixture.site.route("/data", |_| Response::new(200, format!("is {VALUE}")));
    // The server has put them there, on another origin too.
    let page = format!(
        "<p id=said>{}</p><input aria-label=Pin value=4071><p>admin<script>setInterval(() => fetch('/data'), 100)</script>",
        VALUE.replace('&', "&amp;")
    );
    let tab = fixture.api.open(&fixture.site.cross_site(&fixture.site.page(&page)));
    // No script runs while the field holds one.
    press(&tab, "Pin", "Delete");
    assert_eq!(tab.eval("document.querySelector('input').value"), "");
    let result = tab.eval("[said.innerHTML, escape(said.textContent), 4071, { admin: 'an admin' }]");
    assert_eq!(result, json!(["REDACTED", "REDACTED", "REDACTED", { "REDACTED": "an REDACTED" }]));
    assert_eq!(tab.post("/response/body", json!({ "url": "/data", "maxChars": 6 }))["response"]["body"], "is RED");
    assert!(!is_met(&tab, json!({ "text": "quo" })));
}

#[test]
fn a_secret_cannot_be_edited_selected_or_copied() {
    let fixture = with_password();
    store(&fixture, "plain", VALUE, &["--plain"]);
    let echo = "<button onclick='out.textContent = pw.value'>Echo</button>";
    let tab = fixture.open(&[FORM, echo].concat());
    enter(&tab, "Password", "pw");
    click(&tab, "Show");
    click(&tab, "Echo");
    tab.refuses("selectText", json!({ "ref": named("Password"), "text": "quoll" }), "holds a secret");
    tab.refuses("type", json!({ "ref": named("Password"), "text": "x", "slowly": true }), "holds a secret");
    let paste = || {
        press(&tab, "Note", "Control+v");
        tab.try_act("click", json!({ "ref": named("Note"), "button": "middle" }));
    };
    for keys in [["Control+a", "Control+c"], ["Shift+Home", "Control+x"], ["Shift+ArrowLeft", "Control+Insert"]] {
        assert!(press(&tab, "Password", keys[0]).to_string().contains("cannot be selected"));
        press(&tab, "Password", keys[1]);
        paste();
    }
    // Coming in by Tab selects a field's text.
    press(&tab, "Note", "Shift+Tab");
    tab.act("press", json!({ "key": "Control+Insert" }));
    paste();
    tab.refuses("click", json!({ "ref": named("Note"), "button": "middle" }), "might paste it");
    for selector in ["#pw", "#out"] {
        let place = json!({ "x": 20, "y": tab.get("/get", json!({ "ref": named("Password") }))["box"]["y"].as_f64().unwrap() + 8.0 });
        let at = if selector == "#pw" { place } else { json!({ "x": 20, "y": place["y"].as_f64().unwrap() + 24.0 }) };
        tab.act("clickCoords", json!({ "x": at["x"], "y": at["y"], "doubleClick": true }));
        tab.act("press", json!({ "key": "Control+c" }));
        tab.try_act("drag", json!({ "startSelector": selector, "endRef": named("Note"), "timeoutMs": 500 }));
        paste();
    }
    assert_eq!(sent(&fixture, &tab), json!([VALUE, ""]));

    // Whatever the edit, none of the secret is left.
    for (kind, fields, left) in [
        ("press", json!({ "key": "Backspace" }), ""),
        ("press", json!({ "key": "x" }), "x"),
        ("insertText", json!({ "text": "yz" }), "yz"),
        ("type", json!({ "ref": named("Note"), "text": "mine" }), "mine"),
    ] {
        enter(&tab, "Note", "plain");
        press(&tab, "Note", "ArrowLeft");
        tab.act(kind, fields);
        assert_eq!(sent(&fixture, &tab)[1], left, "{kind}");
    }
    assert_eq!(tab.get("/get", json!({ "ref": named("Note") }))["value"], "mine");
    for _ in 0..3 {
        assert_no_part("after undoing", &[press(&tab, "Note", "Control+z").to_string(), tab.snapshot()].concat());
    }
}

#[test]
fn every_picture_of_a_field_is_the_same_whatever_secret_it_holds() {
    let fixture = with_password();
    store(&fixture, "other", "heron-5", &[]);
    let url = fixture.site.route("/swap", |_| {
        Response::page(
            "<title>Form</title><style>input { color: red !important; outline: 0 }</style>
            <input type=password id=pw aria-label=Password><button onclick=\"pw.type = 'text'\">Show</button>
            <button onclick=\"pw.replaceWith(Object.assign(document.createElement('input'), { ariaLabel: 'Password', value: pw.value }))\">Swap</button>",
        )
        .header("Content-Security-Policy", "style-src-attr 'none'")
    });
    let pictures = |secret: &str| {
        let (tab, mut pictures) = (fixture.api.open(&url), Vec::new());
        let mut take = |request: Value| {
            let path = tab.post("/screenshot", request.clone())["path"].take();
            pictures.push((request, fs::read(path.as_str().unwrap()).unwrap()));
        };
        enter(&tab, "Password", secret);
        take(json!({ "ref": named("Password") }));
        click(&tab, "Show");
        take(json!({ "clip": "0,0,150,40" }));
        click(&tab, "Swap");
        [json!({}), json!({ "fullPage": true }), json!({ "labels": true })].into_iter().for_each(take);
        // The browser's own viewer gives the text of the PDF.
        let pdf = fs::read(tab.post("/pdf", json!({}))["path"].as_str().unwrap()).unwrap();
        let served = move |_: &Request| Response::new(200, pdf.clone()).header("Content-Type", "application/pdf");
        let viewer = fixture.api.open(&fixture.site.route(&format!("/{secret}.pdf"), served));
        let printed = &eventually_some("the viewer has read the PDF", || {
            let reply = viewer.get("/text", json!({ "timeoutMs": 60_000 }));
            reply["text"].as_str().map(|text| text.replace(char::is_whitespace, "")).filter(|text| !text.is_empty())
        });
        assert!(printed.contains("Swap") && !printed.contains("REDACTED") && !printed.contains('•'), "{printed}");
        assert_no_part("the PDF", printed);
        pictures
    };
    for ((request, one), (_, other)) in pictures("pw").into_iter().zip(pictures("other")) {
        assert!(one == other, "{request}");
    }
}

#[test]
fn a_code_goes_into_a_field_or_a_row_of_boxes_and_is_masked_there() {
    let fixture = Fixture::with_config(json!({}));
    store(&fixture, "code", &format!("otpauth://totp/a?secret={TOTP_KEY}&period=3600"), &["--totp"]);
    let boxes = |name: &str, handler: &str| {
        let each = (1..=6).map(|nth| format!("<input maxlength=1 size=1 aria-label={name}{nth} {handler}>"));
        format!("<p id={name}>{}</p>", each.collect::<String>())
    };
    let tab = fixture.open(&format!(
        "<input id=one aria-label=Code oninput=\"slots.innerHTML = [...value].map(it => `<div>${{it}}</div>`).join('')\">
        <div id=slots></div><textarea aria-label=Note></textarea>{}{}<button onclick=\"report([one.value,
        ...[a, b].map(row => [...row.children].map(box => box.value).join(''))])\">Send</button>",
        boxes("a", "oninput='nextSibling?.focus()'"),
        boxes("b", "onkeydown='event.preventDefault(); value = event.key; nextSibling?.focus()'"),
    ));
    tab.refuses("type", json!({ "ref": named("Note"), "secret": "code" }), "not a field for a one-time code");
    ["Code", "a1", "b1"].iter().for_each(|field| drop(enter(&tab, field, "code")));
    let codes = sent(&fixture, &tab);
    for code in codes.as_array().unwrap() {
        assert!(code.as_str().is_some_and(|code| code.len() == 6 && code.parse::<u32>().is_ok()), "{codes}");
    }
    let snapshot = tab.snapshot();
    assert_eq!(snapshot.matches("••••••••").count(), 13, "{snapshot}");
    assert!(!tab.get("/text", json!({}))["text"].as_str().unwrap().contains(|it: char| it.is_ascii_digit()));
}

#[test]
fn a_plain_secret_is_masked_as_its_field_formats_it() {
    let fixture = Fixture::with_config(json!({}));
    store(&fixture, "card", "4111222233334444", &["--plain"]);
    let tab = fixture.open(
        "<input aria-label=Card oninput=\"out.textContent = value = value.replace(/\\d{4}(?=.)/g, '$& ')\"><p id=out></p>
        <div contenteditable role=textbox aria-label=Editor oninput='report(textContent)'>Old</div>",
    );
    let replies =
        [enter(&tab, "Card", "card"), enter(&tab, "Editor", "card"), tab.get("/snapshot", json!({ "format": "aria" }))];
    assert_eq!(fixture.site.reports(), ["4111222233334444"]);
    assert!(!json!(replies).to_string().contains("2222 3333"), "{replies:?}");
    assert_eq!(tab.get("/text", json!({ "selector": "#out" }))["text"], "REDACTED");
}

#[test]
fn a_page_keeps_its_secret_from_the_next_daemon() {
    let first = with_password();
    let outside = OutsideBrowser::start(&first);
    let config =
        json!({ "browser": { "defaultProfile": "outside", "profiles": { "outside": { "cdpUrl": outside.url } } } });
    let mut daemon = Daemon::start(Home::new(config));
    fs::copy(first.home().path.join("secrets.json"), daemon.home.path.join("secrets.json")).unwrap();
    let tab = daemon
        .api
        .open(&first.site.page(&[FORM, "<button onclick='out.textContent = pw.value'>Echo</button>"].concat()));
    enter(&tab, "Password", "pw");
    click(&tab, "Show");
    click(&tab, "Echo");
    daemon.end_with(libc::SIGKILL);
    daemon.restart();
    let tab = daemon.api.tab(&tab.id);
    assert!(!is_met(&tab, json!({ "text": "quol" })));
    assert!(tab.snapshot().contains("REDACTED"));
    assert_no_part("the page", &[press(&tab, "Password", "Backspace").to_string(), tab.snapshot()].concat());
    assert_eq!(sent(&first, &tab), json!(["", ""]));
}

#[test]
fn no_script_reads_a_secret_that_comes_back_into_a_field() {
    let fixture = Fixture::with_config(json!({}));
    store(&fixture, "card", "quoll-4471-viper", &["--plain"]);
    let site = &fixture.site;
    site.route("/refuse", |request| {
        Response::page(&format!("<input aria-label=Card value={}>", &String::from_utf8_lossy(&request.body)[5..]))
    });
    let form = "<form method=post action=/refuse><input aria-label=Card name=card id=card><button>Pay</button></form>";
    let tab = fixture.open(form);
    enter(&tab, "Card", "card");
    click(&tab, "Pay");
    let reversed = json!({ "fn": "[...document.querySelector('input').value].reverse().join('')" });
    assert!(tab.try_act("evaluate", reversed.clone()).error(409).contains("got a secret"));
    tab.post("/back", json!({}));
    assert_eq!(tab.act("evaluate", reversed)["result"], "");
}

#[test]
fn a_secret_that_is_drawn_from_an_attribute_or_split_over_elements_is_in_no_picture_or_trace() {
    let fixture = Fixture::with_config(json!({}));
    let pictures = ["quoll-4471", "heron-9902"].map(|value| {
        store(&fixture, value, value, &[]);
        let slots: String = value.chars().map(|letter| format!("<i>{letter}</i>")).collect();
        let tab = fixture.open(&format!(
            "<title>Echo</title><style>* {{ font: 16px monospace }} b::after {{ content: attr(data-v) }}</style>
            <input placeholder={value}><select><option>{value}</select><img src=/none alt={value} width=200 height=30>
            <svg width=200 height=20><text y=15>{value}</text></svg><b data-v={value}></b><p>{slots}"
        ));
        fs::read(tab.post("/screenshot", json!({}))["path"].as_str().unwrap()).unwrap()
    });
    assert!(pictures[0] == pictures[1]);

    let pdf = fs::read(fixture.api.post("/pdf", json!({}))["path"].as_str().unwrap()).unwrap();
    fixture.api.post("/trace/start", json!({ "engine": "tabhand" }));
    fixture.api.post("/act", json!({ "kind": "press", "key": "Shift" }));
    let path = fixture.api.post("/trace/stop", json!({}))["path"].take();
    let unzip = std::process::Command::new("unzip").args(["-p", path.as_str().unwrap(), "*.mhtml"]).output().unwrap();
    let pages = String::from_utf8_lossy(&unzip.stdout).replace("=\r\n", "");
    assert!(pages.contains(">REDACTED</i>") && !pages.contains(">h</i>"), "{pages}");

    // A secret in the PDF's text would come back masked.
    let served = move |_: &Request| Response::new(200, pdf.clone()).header("Content-Type", "application/pdf");
    let viewer = fixture.api.open(&fixture.site.route("/echo.pdf", served));
    let printed = eventually_some("the viewer has read the PDF", || {
        viewer.get("/text", json!({ "timeoutMs": 60_000 }))["text"]
            .as_str()
            .filter(|text| text.contains('•'))
            .map(str::to_owned)
    });
    assert!(!printed.contains("REDACTED") && !printed.contains("heron"), "{printed}");
}

#[test]
fn no_preview_of_a_logged_value_cuts_a_secret_in_two() {
    let fixture = Fixture::with_config(json!({}));
    store(&fixture, "word", "Vt4mQz8LpXw2Rn7KcB5y", &[]);
    let tab = fixture.open(
        "<button onclick=fail()>Fail</button><script>function fail() {
            for (const lead of [40, 78, 85]) {
                const text = 'a '.repeat(50).slice(0, lead) + ' ' + atob('VnQ0bVF6OExwWHcyUm43S2NCNXk=') + ' z'.repeat(60);
                const values = { error: new Error(text), pattern: new RegExp(text), symbol: Symbol(text), text };
                console.log(values, new Map(Object.entries(values)), eval(`() => '${text.slice(Math.max(0, lead - 65))}'`));
                Promise.reject(values);
            }
        }</script>",
    );
    let mut shown = click(&tab, "Fail").to_string();
    assert!(shown.contains("exception"), "{shown}");
    tab.post("/navigate", json!({ "url": fixture.site.page("Next") }));
    shown.extend(["/console", "/errors"].map(|log| tab.get(log, json!({})).to_string()));
    assert!(!shown.contains("Vt4") && !shown.contains("B5y"), "{shown}");
}
