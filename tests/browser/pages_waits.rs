//! Waits, scripts, and what an action reports of the navigation that it starts.

use std::thread;

use crate::support::*;

#[test]
fn text_is_seen_across_shadow_roots_and_not_in_a_hidden_frame() {
    let fx = Fixture::shared();
    let tab = fx.open(
        "<p>Order <span><template shadowrootmode=open>num<b>ber</b> <slot></slot></template>7</span></p>
        <iframe style='visibility:hidden' srcdoc=Secret></iframe><details><summary>More</summary>Folded</details>",
    );
    tab.act("wait", json!({ "text": "order number 7" }));
    for text in ["Secret", "Folded"] {
        tab.act("wait", json!({ "textGone": text }));
        tab.times_out("wait", json!({ "text": text }), "timed out");
    }
}

#[test]
fn text_is_seen_in_a_closed_shadow_root() {
    let fx = Fixture::shared();
    let tab = fx.open("<x-toast><template shadowrootmode=closed>Saved</template></x-toast>");
    tab.times_out("wait", json!({ "textGone": "Saved" }), "to go");
    tab.act("wait", json!({ "text": "Saved" }));
}

#[test]
fn text_is_not_gone_while_any_frame_shows_it() {
    let fx = Fixture::shared();
    let inner = fx.site.cross_site(&fx.site.page("<p id=busy>Loading</p>"));
    let tab = fx.open(&format!("<p hidden>Loading</p><iframe id=f src='{inner}'></iframe>"));
    tab.act("wait", json!({ "selector": "#busy" }));
    tab.times_out("wait", json!({ "textGone": "Loading" }), "to go");
    tab.eval("f.remove()");
    tab.act("wait", json!({ "textGone": "Loading" }));
}

#[test]
fn a_wait_lets_other_actions_through_and_outlives_a_navigation() {
    let fx = Fixture::shared();
    let next = fx.site.cross_site(&fx.site.page("<p>Arrived<script>ready = true</script>"));
    let tab = fx.open(&format!("<a href='{next}'>Go</a>"));
    thread::scope(|scope| {
        scope.spawn(|| tab.act("wait", json!({ "text": "Arrived" })));
        scope.spawn(|| tab.act("wait", json!({ "fn": "(window.told ??= [window.report?.(1)], window.ready)" })));
        fx.site.wait_for_reports(1);
        assert_eq!(tab.click("Go")["url"], next);
    });
}

#[test]
fn a_bad_selector_fails_without_waiting() {
    let fx = Fixture::shared();
    let tab = fx.open("<p>");
    for (path, mut fields) in
        [("/act", json!({ "kind": "wait", "selector": "p[" })), ("/screenshot", json!({ "element": "p[" }))]
    {
        fields["timeoutMs"] = 120_000.into();
        assert_eq!(tab.request("POST", path, fields).error(500), r#""p[" is not a valid CSS selector"#);
    }
}

#[test]
fn a_script_runs_once_in_any_form() {
    let fx = Fixture::shared();
    let tab = fx.open("<p id=el>page's own</p><script>runs = 0; JSON = Array.prototype.toJSON = null</script>");
    let run = |source: &str| tab.try_act("evaluate", json!({ "fn": source }));
    assert_eq!(run("el.textContent; ").ok()["result"], "page's own");
    assert_eq!(run("await 1 // comment").ok()["result"], 1);
    assert!(run("runs++, new RegExp('(')").error(500).contains("SyntaxError"));
    assert!(run("runs++; if (").error(500).contains("SyntaxError"));
    assert!(run("(runs++, Promise.reject(Object.create(null)))").error(500).contains("threw {}"));
    assert!(run("(runs++, Promise.reject(Symbol()))").error(500).contains("cannot be shown"));
    assert_eq!(tab.eval("runs"), 3);
    let odd = "(a = [NaN, -0, 1n, new Date(0), new Set([1]), document.body, () => {}], a.push(a), a)";
    let plain = json!([null, 0, "1", "1970-01-01T00:00:00.000Z", [1], "ref: <Node>", null, "[Circular]"]);
    assert_eq!(tab.eval(odd), plain);
}

#[test]
fn every_way_of_leaving_is_in_the_reply() {
    let fx = Fixture::shared();
    let next = fx.site.cross_site(&fx.site.page("<p>next"));
    let form = format!(
        "<form method=post action='{next}'><input aria-label=Field><button>Send</button>
        <select aria-label=Jump onchange='location = form.action'><option>a<option>b</select></form>"
    );
    let ways = [
        ("click", "Send", json!({})),
        ("type", "Field", json!({ "text": "x", "submit": true })),
        ("select", "Jump", json!({ "values": ["b"] })),
        ("evaluate", "Send", json!({ "fn": "el.click()" })),
    ];
    for (kind, name, mut fields) in ways {
        let tab = fx.open(&form);
        fields["ref"] = json!(tab.ref_of(name));
        assert_eq!(tab.act(kind, fields)["url"], next, "{kind}");
    }
}

#[test]
fn a_link_that_leads_nowhere_holds_nothing_up() {
    let fx = Fixture::shared();
    let empty = fx.site.route("/empty", |_| Response::new(204, ""));
    let tab = fx.open(&format!("<a href='{empty}'>Empty</a><a href='javascript:void 0'>Script</a>"));
    let url = tab.eval("location.href");
    for name in ["Empty", "Script"] {
        let reply = tab.click(name);
        assert_eq!((&reply["url"], reply.get("note")), (&url, None), "{name}");
    }
}

#[test]
fn a_page_that_breaks_the_built_ins_changes_no_result() {
    let fx = Fixture::shared();
    let tab = fx.open(
        "<script>const broken = () => { throw 'broken' };
        for (const name of ['map', 'push', 'includes', 'toJSON']) Array.prototype[name] = broken;
        Object.keys = Object.create = Array.isArray = Object.prototype.toJSON = JSON.stringify = String = broken</script>",
    );
    assert_eq!(tab.eval("{ list: [1, { two: 2 }], none: undefined }"), json!({ "list": [1, { "two": 2 }] }));
    assert!(tab.try_act("evaluate", json!({ "fn": "throw { code: 7 }" })).error(500).contains(r#"{"code":7}"#));
}

#[test]
fn a_click_is_followed_through_a_short_timer_and_a_redirect_by_script() {
    let fx = Fixture::shared();
    let last = fx.site.page("<p>last");
    let hop = fx.site.cross_site(&fx.site.page(&format!("<script>location.replace('{last}')</script>")));
    let tab = fx.open(&format!("<a href='{hop}' onclick='setTimeout(() => location = href, 60); return false'>Go</a>"));
    assert_eq!(tab.click("Go")["url"], last);
}

#[test]
fn a_click_in_a_frame_is_followed_there_and_in_the_page() {
    let fx = Fixture::shared();
    let next = fx.site.page("<p>Arrived");
    let links = fx.site.page(&format!("<a href='{next}'>Here</a> <a href='{next}' target=_top>Out</a>"));
    for url in [fx.site.cross_site(&links), links] {
        let page = format!("<iframe src='{url}'></iframe>");
        let tab = fx.open(&page);
        tab.click("Here");
        assert!(tab.snapshot().contains("Arrived"), "{url}");
        assert_eq!(fx.open(&page).click("Out")["url"], next);
    }
}

#[test]
fn an_action_and_the_navigation_that_it_starts_share_one_timeout() {
    let fx = Fixture::shared();
    let silent = listen_on_unused_port();
    let (tab, address) = (fx.open("<p>"), silent.local_addr().unwrap());
    let script = format!("await new Promise((done) => setTimeout(done, 2500)); location = 'http://{address}/'");
    let began = std::time::Instant::now();
    let reply = tab.act("evaluate", json!({ "fn": script, "timeoutMs": 4000 }));
    assert!(began.elapsed().as_millis() < 6500 && reply["note"].to_string().contains("on its way"), "{reply}");
}

#[test]
fn a_nested_batch_that_is_cut_short_says_so() {
    let fx = Fixture::shared();
    let tab = fx.open(&format!("<a href='{}'>Next</a>", fx.site.page("<p>Next")));
    let steps = json!([{ "kind": "click", "ref": tab.ref_of("Next") }, { "kind": "press", "key": "a" }]);
    let reply = tab.act("batch", json!({ "actions": [{ "kind": "batch", "actions": steps }] }));
    assert_eq!((&reply["aborted"]["reason"], &reply["aborted"]["skipped"]), (&json!("navigation"), &json!(1)));
}

#[test]
fn text_that_nobody_can_see_does_not_meet_a_wait() {
    let fx = Fixture::shared();
    let styles = [
        "opacity:0",
        "filter:opacity(0)",
        "color:transparent",
        "font-size:0",
        "transform:scale(0)",
        "max-height:0;overflow:hidden",
        "clip-path:inset(0 100% 0 0)",
        "position:fixed;top:0;right:0;translate:100%",
        "position:absolute;left:-9999px",
        "width:90px;overflow:hidden;text-indent:100px;white-space:nowrap",
    ];
    let boxes = styles.iter().enumerate().map(|(n, style)| format!("<div style='{style}'><b>Done {n}</b></div>"));
    let tab = fx.open(&boxes.collect::<String>());
    for n in 0..styles.len() {
        tab.act("wait", json!({ "textGone": format!("Done {n}") }));
    }
    tab.times_out("wait", json!({ "text": "Done 0" }), "it is in the page, but transparent");
    tab.times_out("wait", json!({ "selector": "div:first-of-type b" }), "it is in the page, but transparent");
    tab.eval("document.querySelectorAll('div').forEach(box => box.style = 'transition: opacity .1s')");
    for n in 0..styles.len() {
        tab.act("wait", json!({ "text": format!("Done {n}") }));
    }
}

#[test]
fn text_that_is_drawn_in_an_unusual_way_meets_a_wait() {
    let fx = Fixture::shared();
    let tab = fx.open(
        "<style>.paid::after { content: ' (paid)' }</style><p class=paid>Rent<p style=opacity:0>Twice<p>Twice
        <p style='color:transparent;background:linear-gradient(red,blue);background-clip:text'>Gradient
        <p><span style='position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0,0,0,0)'>Loading</span>
        <div style='height:40px;overflow:auto'><p style=margin-top:5000px>Far down a pane</div>
        <div style='height:0;overflow:hidden'><p style=position:fixed;top:0>Escaped</div>
        <p>$3<sup>20</sup><p style=margin-top:9000px;content-visibility:auto>Footer",
    );
    for text in ["Rent (paid)", "Twice", "Gradient", "Loading", "Far down a pane", "Escaped", "$3^20", "Footer"] {
        tab.act("wait", json!({ "text": text }));
    }
}

#[test]
fn text_that_is_about_to_fade_in_is_not_gone() {
    let fx = Fixture::shared();
    let tab =
        fx.open("<style>@keyframes in { from { opacity: 0 } }</style><p style='animation: in 1s 999s both'>Saving");
    tab.times_out("wait", json!({ "textGone": "Saving" }), "to go");
}
