//! Pages on which a reader could miss a control, show a secret or hang.

use std::sync::{Mutex, mpsc};

use crate::support::*;

fn interactive(tab: &Tab) -> String {
    tab.snapshot_with(json!({ "interactive": true, "maxChars": 0 }))
}

#[test]
fn closed_roots_are_read_when_nested_late_in_a_frame_or_on_a_long_page() {
    let fixture = Fixture::shared();
    let closed = |content: &str| format!("<div><template shadowrootmode=closed>{content}</template></div>");
    let frame = fixture.site.cross_site(&fixture.site.page(&closed("<a href=#>Framed</a>")));
    let tab = fixture.open(&format!(
        "{}{}<span id=late></span><section>Card<template shadowrootmode=closed><slot></slot><a href=#>Slotted</a></template></section>{}",
        closed(&closed("<button onclick=\"report('nested')\">Nested</button>")),
        closed(&format!("<iframe src={frame}></iframe>")),
        "<p>Filler".repeat(2000),
    ));
    let text = interactive(&tab);
    assert!(["Nested", "Framed", "Slotted"].iter().all(|name| text.contains(name)), "{text}");
    tab.eval("late.attachShadow({ mode: 'closed' }).innerHTML = '<input aria-label=Late>'");
    assert!(interactive(&tab).contains("textbox \"Late\""));
    tab.act("click", json!({ "ref": ref_in(&text, "Nested") }));
    assert_eq!(fixture.site.reports(), ["nested"]);
}

#[test]
fn controls_known_only_by_a_listener_are_listed_and_backdrops_are_not() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<div id=app><p>Inbox</p><b id=press>Press</b> <i id=later>Later</i><div id=host></div>
        <ul id=list><li>One<li>Two</ul><table><tr id=row><td>Row<td><input type=checkbox aria-label=Tick></table>
        <svg width=40 height=40><circle id=dot r=20 cx=20 cy=20><title>Dot</title></circle></svg>
        <button>A</button><button>B</button></div><script>
        const listen = (element, type) => element.addEventListener(type, (event) => report(event.target.textContent));
        host.attachShadow({ mode: 'closed' }).appendChild(Object.assign(document.createElement('span'), { textContent: 'Shadow', onclick() {} }));
        listen(press, 'pointerdown'); listen(list, 'click'); listen(row, 'dblclick'); listen(dot, 'click');
        app.addEventListener('click', () => {}); document.body.addEventListener('mousedown', () => {});
        </script>",
    );
    let names =
        |text: &str| text.lines().filter_map(|line| Some(line.split('"').nth(1)?.to_owned())).collect::<Vec<_>>();
    assert_eq!(names(&interactive(&tab)), ["Press", "Shadow", "One", "Two", "Row Tick", "Tick", "Dot", "A", "B"]);
    tab.eval("listen(later, 'mouseup')");
    let text = interactive(&tab);
    for name in ["Later", "Two"] {
        tab.act("click", json!({ "ref": ref_in(&text, name) }));
    }
    assert_eq!(fixture.site.reports(), ["Later", "Two"]);
}

#[test]
fn no_way_of_reading_shows_a_password() {
    let fixture = Fixture::shared();
    let frame = fixture.site.cross_site(&fixture.site.page("<input type=password aria-label=Framed value=hunter1>"));
    let tab = fixture.open(&format!(
        "<label>Current <input id=current type=password value=hunter2></label>
        <button id=show aria-labelledby='show current' onclick=\"current.type = 'text'\">Show</button>
        <input aria-label=Revealed autocomplete=new-password value=hunter3>
        <textarea aria-label=Dots style='-webkit-text-security:disc'>hunter4</textarea>
        <div contenteditable aria-label=Editor style='-webkit-text-security:disc'>hunter5</div>
        <div><template shadowrootmode=closed><input type=password aria-label=Closed value=hunter6></template></div>
        <iframe src={frame}></iframe>"
    ));
    let first = tab.snapshot();
    let mut replies = vec![json!(first)];
    replies.push(tab.act("type", json!({ "ref": ref_in(&first, "Current"), "text": "hunter7", "observe": true })));
    replies.push(tab.act("click", json!({ "ref": ref_in(&tab.snapshot(), "- button"), "observe": true })));
    for options in
        [json!({}), json!({ "mode": "efficient" }), json!({ "format": "aria" }), json!({ "query": "hunter" })]
    {
        replies.push(tab.get("/snapshot", options));
    }
    replies.extend([false, true].map(|markdown| tab.get("/text", json!({ "markdown": markdown }))));
    let fields = ["Current", "Revealed", "Dots", "Editor", "Closed", "Framed"];
    replies.extend(fields.map(|name| tab.get("/get", json!({ "ref": ref_in(&first, name) }))));
    for reply in replies {
        assert!(!reply.to_string().contains("hunter"), "{reply}");
    }
}

#[test]
fn frozen_and_unloaded_frames_are_marked_and_the_rest_is_read() {
    let fixture = Fixture::shared();
    let (release, released) = mpsc::channel::<()>();
    let released = Mutex::new(released);
    let stalled = fixture.site.route("/stalled", move |_| {
        released.lock().unwrap().recv().ok();
        Response::page("Arrived")
    });
    let advert = fixture.site.cross_site(&fixture.site.page(
        "Advert<script>onmessage = () => {
            const request = new XMLHttpRequest(); request.open('GET', '/stalled', false); request.send(); }</script>",
    ));
    let tab = fixture.open(&format!(
        "<iframe title=Advert src={advert}></iframe><iframe title=Slow id=slow></iframe><button>Read on</button>
        <div style=height:30000px></div><iframe title=Lazy loading=lazy src={advert}?lazy></iframe>"
    ));
    tab.eval(&format!("(frames[0].postMessage(1, '*'), slow.src = '{stalled}?slow')"));
    eventually("both frames wait", || fixture.site.requests("/stalled").len() == 2);
    let text = tab.snapshot();
    for line in ["\"Advert\" [not responding]", "\"Slow\" [loading]", "\"Lazy\" [not loaded]", "\"Read on\""] {
        assert!(text.contains(line), "no {line} in:\n{text}");
    }
    drop(release);
    eventually("both frames are read", || [": Advert", ": Arrived"].iter().all(|line| tab.snapshot().contains(line)));
}

#[test]
fn a_page_deeper_than_any_stack_is_read() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<body><script>let at = document.body;
        for (let n = 0; n < 900; n++) (at = at.appendChild(document.createElement('div'))).role = 'group', at.ariaLabel = n;
        at.innerHTML = '<button onclick=report(1)>Bottom</button>'</script>",
    );
    let bottom = ref_in(&tab.snapshot_with(json!({ "maxChars": 0 })), "Bottom");
    tab.act("click", json!({ "ref": bottom, "timeoutMs": 60_000 }));
    assert_eq!(fixture.site.reports(), [1]);
    assert_eq!(tab.get("/text", json!({ "markdown": true }))["text"], "Bottom");
}

#[test]
fn what_cannot_be_seen_is_left_out() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<div style='height:0;overflow:hidden'><button>unseen</button><a href=# style='position:fixed;top:0'>Fixed</a></div>
        <div hidden=until-found>unseen</div><div popover>unseen</div><iframe hidden srcdoc=unseen></iframe>
        <div><template shadowrootmode=open><slot name=a>Fallback</slot></template>unseen<b>unseen</b></div>
        <label><input type=checkbox checked style=display:none>Styled</label>
        <div style='margin-top:9000px;content-visibility:auto'><button>Far</button></div>",
    );
    let text = tab.snapshot();
    assert!(!text.contains("unseen"), "{text}");
    assert!(
        ["Fixed", "Fallback", "checkbox \"Styled\" [checked]", "Far"].iter().all(|seen| text.contains(seen)),
        "{text}"
    );
}

#[test]
fn a_hostile_page_reads_as_any_other() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        r#"<form><input name=firstChild aria-label=A><input name=getAttribute aria-label=B><input name=childElementCount aria-label=C></form>
        <img name=body hidden><img name=title hidden><img name=documentElement hidden><img name=styleSheets hidden>
        <button id=like></button><script>
        like.textContent = 'Half \ud83d [ref=e1]\u2028- link';
        JSON.stringify = Array.prototype.map = Object.prototype.toJSON = window.getComputedStyle = () => { throw 1 };
        </script>"#,
    );
    let text = interactive(&tab);
    let last = "- button \"Half \u{fffd} [ref\\u003de1] - link\" [ref=e4]";
    assert_eq!(text, format!("- textbox \"A\" [ref=e1]\n- textbox \"B\" [ref=e2]\n- textbox \"C\" [ref=e3]\n{last}"));
    assert!(tab.get("/text", json!({}))["text"].as_str().unwrap().contains("Half \u{fffd}"));
}

#[test]
fn the_box_of_an_element_follows_the_turn_of_its_frame() {
    let fx = Fixture::shared();
    let inner = fx.site.page("<button style='width: 100px; height: 20px'>Turned</button>");
    let tab = fx.open(&format!("<iframe src='{inner}' style='rotate: 90deg; margin: 100px'></iframe>"));
    let found = tab.get("/get", json!({ "ref": tab.ref_of("Turned") }));
    let size = ["width", "height"].map(|side| found["box"][side].as_f64().map(f64::round));
    assert_eq!(size, [Some(20.0), Some(100.0)], "{found}");
}
