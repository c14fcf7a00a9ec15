//! The clipboard and paste.

use crate::support::*;

fn on(tab: &Tab, kind: &str, name: &str, mut fields: Value) -> Reply {
    fields["ref"] = json!(format!("\"{name}\""));
    tab.try_act(kind, fields)
}

fn press(tab: &Tab, name: &str, key: &str) -> Reply {
    on(tab, "press", name, json!({ "key": key }))
}

fn paste(tab: &Tab, name: &str, text: &str) -> Reply {
    on(tab, "paste", name, json!({ "text": text }))
}

fn copied(tab: &Tab) -> Value {
    tab.get("/clipboard", json!({}))
}

#[track_caller]
fn has_copied(tab: &Tab, text: &str) {
    eventually(&format!("{text} to be copied"), || copied(tab)["text"] == text);
}

#[test]
fn every_way_to_copy_is_read_also_in_frames() {
    let fixture = Fixture::shared();
    let framed = |label: &str| {
        fixture.site.page(&format!("<button onclick=\"navigator.clipboard.writeText('{label}')\">{label}</button>"))
    };
    let tab = fixture.open(&format!(
        "<button id=link>Copy link</button><button id=rich class=icon-copy>Rich</button>
        <button onclick=\"old.select(); document.execCommand('copy')\">Old</button><input id=old aria-label=Field value=one>
        <p id=own tabindex=0 aria-label=Own>Text</p>
        <iframe src='{}'></iframe><iframe allow=clipboard-write src='{}'></iframe>
        <script>
        link.onclick = async () => {{ debugger; await fetch('/'); navigator.clipboard.writeText('line\\n🙂') }};
        rich.onclick = () => navigator.clipboard.write([new ClipboardItem({{ 'text/html': '<b>b</b>', 'text/plain': 'bold' }})]);
        own.oncopy = event => (event.clipboardData.setData('text/plain', 'set'), event.preventDefault(), event.stopPropagation());
        own.onfocus = () => getSelection().selectAllChildren(own);
        </script>",
        framed("near"),
        fixture.site.cross_site(&framed("far")),
    ));
    for (button, text) in
        [("Copy link", "line\n🙂"), ("Rich", "bold"), ("Old", "one"), ("near", "near"), ("far", "far")]
    {
        tab.click(button);
        has_copied(&tab, text);
    }
    let reply = on(&tab, "press", "Own", json!({ "key": "ControlOrMeta+c", "observe": true })).ok();
    assert!(reply["changes"].as_str().unwrap().contains("the page copied"), "{reply}");
    assert_eq!(copied(&tab)["text"], "set");
    on(&tab, "selectText", "Field", json!({ "text": "ne" })).ok();
    press(&tab, "Field", "ControlOrMeta+x").ok();
    assert_eq!(fixture.cli(&["clipboard", "--target-id", &tab.id]).trim(), "ne");
    press(&tab, "Field", "ControlOrMeta+v").ok();
    press(&tab, "Field", "Shift+Insert").ok();
    assert_eq!(tab.eval("old.value"), "onene");
    assert_eq!(tab.eval("navigator.permissions.query({ name: 'clipboard-read' }).then(it => it.state)"), "prompt");
}

#[test]
fn a_copy_that_was_not_seen_is_not_guessed_and_is_seen_the_next_time() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<button id=go>Go</button><script>go.addEventListener('click', () => navigator.clipboard.writeText('late'))</script>",
    );
    tab.click("Go");
    eventually("the doubt", || copied(&tab)["note"].as_str().unwrap().contains("repeat the action"));
    assert_eq!(copied(&tab)["text"], "");
    tab.click("Go");
    has_copied(&tab, "late");
}

#[test]
fn what_another_session_copied_or_selected_cannot_be_read_or_pasted() {
    let fixture = Fixture::with_config(json!({}));
    let url = fixture.site.page(
        "<input id=mine aria-label=Mine value=private><input id=into aria-label=Into>
        <script>addEventListener('paste', event => (window.got = event.clipboardData.getData('text')), true)</script>",
    );
    let tab = fixture.api.open(&url);
    press(&tab, "Mine", "ControlOrMeta+a").ok();
    press(&tab, "Mine", "ControlOrMeta+c").ok();
    let other = |args: &[&str]| fixture.try_cli(&[&["--session", "other"], args].concat());
    assert_eq!(other(&["--sites", "127.0.0.1", "open", &url]).code, Some(0));
    let read = other(&["clipboard"]);
    assert!(read.stdout.trim().is_empty() && read.stderr.contains("no page has copied"), "{read:?}");
    for key in ["Control+v", "Control+Shift+V", "Shift+Insert"] {
        assert!(other(&["press", key, "--ref", "Into"]).stdout.contains("nothing was pasted"), "{key}");
    }
    assert_eq!(other(&["click", "Into", "--button", "middle"]).code, Some(0));
    assert_eq!(
        other(&["--json", "evaluate", "--fn", "() => [into.value, window.got]"]).json()["result"],
        json!(["", null])
    );
    // This removes our listeners, so the page's own then comes first.
    let rewrite = "() => { document.open(); addEventListener('paste', it => (window.got = it.clipboardData.getData('text')), true);
        document.write('<input id=into aria-label=Into>'); document.close() }";
    assert_eq!(other(&["evaluate", "--fn", rewrite]).code, Some(0));
    assert_eq!(other(&["click", "Into", "--button", "middle"]).code, Some(0));
    assert_eq!(other(&["--json", "evaluate", "--fn", "() => [window.got]"]).json()["result"], json!([null]));
    let grant = json!({ "session": "other", "origin": url, "permissions": ["clipboardReadWrite"] });
    assert!(fixture.api.request("POST", "/permissions/grant", grant).error(409).contains("clipboard"));

    // A pasted text does not stay for others to read.
    assert_eq!(other(&["paste", "Into", "theirs"]).code, Some(0));
    tab.post("/permissions/grant", json!({ "origin": url, "permissions": ["clipboardReadWrite"] }));
    assert_eq!(tab.eval("navigator.clipboard.readText()"), "");
    let second = fixture.api.open(&url);
    press(&second, "Into", "ControlOrMeta+v").ok();
    assert_eq!(second.eval("[into.value, got]"), json!(["private", "private"]));
}

#[test]
fn a_paste_goes_to_the_caret_or_the_end_and_is_checked() {
    let fixture = Fixture::shared();
    let boxes =
        |id: &str| format!("<p id={id}><input maxlength=1 aria-label={id}>{}</p>", "<input maxlength=1>".repeat(3));
    let tab = fixture.open(&format!(
        "<input id=mail type=email aria-label=Mail value=ada@><textarea id=note aria-label=Note>a old z</textarea>
        <input aria-label=Closed onpaste='return false'><input aria-label=Short maxlength=9><button>Plain</button>
        <div role=grid aria-label=Sheet tabindex=0 onpaste='this.append(event.clipboardData.getData(`text`))'>Cells</div>
        <section><div><div><div>{}</div></div></div></section><section><div><div><div>{}</div></div></div></section>
        <script>code.onpaste = event => {{
            event.preventDefault();
            [...event.clipboardData.getData('text')].forEach((digit, at) => (code.children[at].value = digit));
        }}</script>",
        boxes("code"),
        boxes("deaf")
    ));
    tab.eval("seen = [], ['keydown', 'copy', 'paste'].forEach(type => addEventListener(type, it => seen.push([type, it.isTrusted]), true))");
    paste(&tab, "Mail", "example.com").ok();
    assert_eq!(tab.eval("seen"), json!([["paste", !is_through_extension()]]));
    on(&tab, "selectText", "Note", json!({ "text": "old" })).ok();
    paste(&tab, "Note", "new\nline").ok();
    paste(&tab, "code", "4815").ok();
    paste(&tab, "Sheet", "1\t2").ok();
    assert_eq!(
        tab.eval("[mail.value, note.value, [...code.children].map(box => box.value), document.querySelector('[role=grid]').textContent]"),
        json!(["ada@example.com", "a new\nline z", ["4", "8", "1", "5"], "Cells1\t2"])
    );
    for (name, why) in
        [("Closed", "refused"), ("deaf", "holds \"4\""), ("Short", "at most 9"), ("Plain", "did nothing")]
    {
        let reply = paste(&tab, name, if name == "deaf" { "4815" } else { "0123456789" });
        assert!(reply.error(500).contains(why), "{name}: {}", reply.error(500));
    }
    assert!(paste(&tab, "Note", "").error(400).contains("text"));
}

#[test]
fn the_clipboard_is_no_way_to_a_secret() {
    const SECRET: &str = "numbat&9-Kestrel";
    let fixture = Fixture::with_config(json!({}));
    let stored = fixture
        .home()
        .try_cli_with_input(&["secret", "set", "pw", "--site", &fixture.site.url("/")], SECRET.as_bytes());
    assert_eq!(stored.code, Some(0));
    let tab = fixture.open(
        "<input type=password id=pw aria-label=Password><input type=password id=other aria-label=Other><input aria-label=Note>
        <button onclick='pw.type = other.type = `text`'>Show</button><p id=echo></p>
        <button onclick='navigator.clipboard.writeText([pw.value, btoa(pw.value), encodeURIComponent(pw.value)].join(` `))'>Forms</button>
        <button onclick='navigator.clipboard.writeText(`.`.repeat(99_994) + pw.value)'>Long</button>
        <button onclick='echo.textContent = other.value'>Echo</button>",
    );
    on(&tab, "type", "Password", json!({ "secret": "pw" })).ok();
    paste(&tab, "Other", "pasted-Wombat-77").ok();
    tab.click("Show");
    tab.click("Echo");
    for key in ["ControlOrMeta+a", "ControlOrMeta+c", "Control+Insert"] {
        press(&tab, "Password", key).ok();
    }
    assert_eq!(copied(&tab)["text"], "");
    assert!(paste(&tab, "Password", "x").error(500).contains("holds a secret"));
    for key in ["Home", "Shift+ArrowRight", "Shift+ArrowRight", "ControlOrMeta+c"] {
        press(&tab, "Other", key).ok();
    }
    assert!(copied(&tab)["note"].as_str().unwrap().contains("password field"));

    tab.click("Forms");
    eventually("the copy", || copied(&tab)["text"] != "");
    let forms = copied(&tab)["text"].to_string();
    assert!(forms.matches("REDACTED").count() == 3 && !forms.contains("numb") && !forms.contains("bnVt"), "{forms}");
    assert!(press(&tab, "Note", "ControlOrMeta+v").ok()["note"].as_str().unwrap().contains("holds a secret"));
    tab.click("Long");
    eventually("the long copy", || copied(&tab)["note"].is_string());
    assert!(copied(&tab)["text"].as_str().unwrap().ends_with(".REDACT…"));
    let shown = tab.snapshot() + &fixture.cli(&["history"]);
    assert!(!shown.contains("Wombat") && shown.contains("paste Other"), "{shown}");
}

#[test]
fn reading_the_console_does_not_end_the_watch_for_a_copy() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<button onclick='console.log(1); onmessage = () => navigator.clipboard.writeText(`late`)'>Copy</button>",
    );
    tab.click("Copy");
    tab.get("/console", json!({}));
    tab.eval("postMessage(0)");
    has_copied(&tab, "late");
}
