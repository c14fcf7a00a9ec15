//! Input that has reached the page is never sent again, and input that has not is no success.

use crate::support::*;

/// Counts the events that get past the guard.
const COUNTS: &str = "<script>counts = {};
    for (const type of ['pointerdown', 'pointerup', 'click', 'contextmenu', 'touchend', 'beforeinput', 'keydown'])
      addEventListener(type, () => counts[type] = (counts[type] ?? 0) + 1, true)</script>";

fn phone(fx: &Fixture, html: &str) -> Tab {
    let tab = fx.open(&format!("{COUNTS}{html}"));
    tab.post("/set/device", json!({ "name": "Pixel 7" }));
    tab
}

#[test]
fn a_right_click_arrives_once_whatever_its_handler_does_to_the_element() {
    let fx = Fixture::shared();
    for effect in ["outerHTML = outerHTML", "style.marginTop = `90px`", "menu.hidden = false", "this.remove()"] {
        let tab = fx.open(&format!(
            "{COUNTS}<button oncontextmenu='event.preventDefault(); {effect}'>Invoice</button>
            <p id=menu role=menuitem hidden onpointerup='chosen = true' style='position:fixed;inset:0;margin:0'>Erase"
        ));
        let reply = tab.act("click", json!({ "ref": tab.ref_of("Invoice"), "button": "right" }));
        assert_eq!(reply.get("note"), None, "{effect}");
        assert_eq!(tab.eval("[counts.pointerdown, counts.contextmenu, 'chosen' in window]"), json!([1, 1, false]));
    }
}

#[test]
fn a_press_that_redraws_its_element_is_followed_by_one_release_and_one_click() {
    let fx = Fixture::shared();
    let tab = fx.open(&format!("{COUNTS}<button onmousedown='outerHTML = outerHTML'>Invoice</button>"));
    tab.act("click", json!({ "ref": tab.ref_of("Invoice"), "modifiers": ["Shift"] }));
    assert_eq!(tab.eval("counts"), json!({ "keydown": 1, "pointerdown": 1, "pointerup": 1, "click": 1 }));
}

#[test]
fn a_double_click_that_is_cut_short_is_not_begun_again() {
    let fx = Fixture::shared();
    let tab = fx.open(&format!("{COUNTS}<button onclick='style.marginTop = `90px`'>Invoice</button>"));
    tab.refuses("click", json!({ "ref": tab.ref_of("Invoice"), "doubleClick": true }), "one click of the two");
    assert_eq!(tab.eval("counts.click"), 1);
}

#[test]
fn a_hover_that_covers_or_moves_its_element_has_arrived() {
    let fx = Fixture::shared();
    for effect in ["tip.hidden = false", "style.marginTop = 90 * hovers + `px`"] {
        let tab = fx.open(&format!(
            "<button onmouseenter='hovers++; {effect}'>Card</button><p id=tip hidden style='position:fixed;inset:0;margin:0'>
            <script>hovers = 0</script>"
        ));
        tab.act("hover", json!({ "ref": tab.ref_of("Card") }));
        assert_eq!(tab.eval("hovers"), 1);
    }
}

#[test]
fn input_that_no_guard_hears_is_an_error_and_is_not_sent_again() {
    let fx = Fixture::shared();
    let tab = fx.open("<p>old");
    tab.eventually("performance.getEntriesByType('paint').length");
    // Writing over the document puts the page's listeners ahead of the guard.
    tab.eval(
        "(document.write('<button>Pay</button><input aria-label=Field>'), document.close(), heard = [],
        ['pointerdown', 'pointerup', 'mousedown', 'mouseup', 'click', 'keydown', 'keyup'].map(type =>
          addEventListener(type, event => { heard.push(type); event.stopImmediatePropagation() }, true)))",
    );
    let actions = [
        ("click", json!({ "ref": tab.ref_of("Pay") })),
        ("clickCoords", json!({ "x": 300, "y": 300 })),
        ("press", json!({ "key": "Escape" })),
    ];
    for (kind, fields) in actions {
        assert!(tab.try_act(kind, fields).error(500).contains("heard none of the input"), "{kind}");
    }
    assert_eq!(tab.eval("heard.filter(type => /pointerdown|keydown/.test(type)).length"), 3);
}

#[test]
fn keys_for_a_frame_or_an_open_drop_down_count_as_heard() {
    let fx = Fixture::shared();
    let inner = fx.site.cross_site(&fx.site.page("<input aria-label=Inner onkeyup='report(value)'>"));
    let tab =
        fx.open(&format!("<select id=s aria-label=Size><option>S<option>L</select><iframe src='{inner}'></iframe>"));
    tab.click("Inner");
    tab.act("press", json!({ "key": "x" }));
    assert_eq!(fx.site.wait_for_reports(1), ["x"]);
    tab.click("Size");
    for key in ["ArrowDown", "Enter"] {
        tab.act("press", json!({ "key": key }));
    }
    tab.eventually("s.value == 'L'");
}

#[test]
fn text_that_the_page_takes_without_a_trace_arrives_once() {
    let fx = Fixture::shared();
    for handler in ["oninput='got += value; value = ``'", "onbeforeinput='got += event.data; return false'"] {
        let tab = fx.open(&format!("<input aria-label=Field {handler}><script>got = ''</script>"));
        let reply = tab.try_act("type", json!({ "ref": tab.ref_of("Field"), "text": "pay" }));
        assert!(reply.error(500).contains("holds \"\""));
        assert_eq!(tab.eval("got"), "pay");
    }
}

#[test]
fn a_click_on_a_phone_is_one_tap() {
    let fx = Fixture::shared();
    for head in ["<meta name=viewport content='width=device-width'>", ""] {
        let tab = phone(&fx, &format!("{head}<button ondblclick='counts.twice = 1'>Add</button>"));
        for taps in 1..=2 {
            tab.click("Add");
            assert_eq!(tab.eval("[counts.touchend, counts.click]"), json!([taps, taps]));
        }
    }
}

#[test]
fn a_tap_that_the_page_answers_at_the_touch_works_nothing_else() {
    let fx = Fixture::shared();
    for handler in ["event.preventDefault()", ""] {
        let tab = phone(
            &fx,
            &format!(
                "<meta name=viewport content='width=device-width'><button id=more>More</button>
                <button id=sheet hidden style='position:fixed;inset:0;width:100%;height:100%'>Erase</button>
                <script>more.addEventListener('touchend', event => {{ sheet.hidden = false; {handler} }})</script>"
            ),
        );
        tab.click("More");
        assert_eq!(tab.eval("[sheet.hidden, counts.touchend, counts.click ?? 0]"), json!([false, 1, 0]));
    }
}

#[test]
fn a_tap_follows_a_link_and_reaches_into_a_frame() {
    let fx = Fixture::shared();
    let inner = fx.site.cross_site(&fx.site.page("<button onclick='report(event.pointerType)'>Inner</button>"));
    let next = fx.site.page(&format!("<iframe src='{inner}'></iframe>"));
    let tab = phone(&fx, &format!("<a href='{next}'>Onward</a>"));
    assert_eq!(tab.click("Onward")["url"], next);
    tab.act("wait", json!({ "text": "Inner" }));
    tab.click("Inner");
    assert_eq!(fx.site.wait_for_reports(1), ["touch"]);
}
