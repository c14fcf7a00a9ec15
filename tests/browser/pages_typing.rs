//! Text reaches the field that was named or none, and the reply says what became of it.

use crate::support::*;

fn typing(tab: &Tab, text: &str) -> Value {
    json!({ "ref": tab.ref_of("Field"), "text": text })
}

fn slowly(tab: &Tab, text: &str) -> Value {
    json!({ "ref": tab.ref_of("Field"), "text": text, "slowly": true })
}

#[test]
fn every_kind_of_picker_takes_its_value_and_refuses_another_form() {
    let fx = Fixture::shared();
    let values = [
        ("time", "09:30"),
        ("datetime-local", "2031-02-03T04:05"),
        ("month", "2031-02"),
        ("week", "2031-W07"),
        ("color", "#102030"),
        ("number", "-1.5"),
        ("range", "7"),
    ];
    for (kind, value) in values {
        let tab = fx.open(&format!("<input id=f type={kind} aria-label=Field>"));
        tab.act("type", typing(&tab, value));
        tab.refuses("type", typing(&tab, "soon"), "takes a value such as");
        assert_eq!(tab.eval("f.value"), value);
    }
}

#[test]
fn a_range_that_snaps_to_another_value_says_so() {
    let fx = Fixture::shared();
    let tab = fx.open("<input type=range step=10 aria-label=Field>");
    tab.refuses("type", typing(&tab, "37"), "\"40\"");
}

#[test]
fn a_mask_that_reformats_is_a_success_that_shows_the_value() {
    let fx = Fixture::shared();
    let tab = fx.open(r#"<input aria-label=Field oninput="value = '+1 ' + value.replace(/(...)(.*)/, '($1) $2')">"#);
    assert_eq!(tab.act("type", typing(&tab, "5550100"))["value"], "+1 (555) 0100");
}

#[test]
fn a_filter_that_changes_the_meaning_is_a_failure_and_nothing_is_submitted() {
    let fx = Fixture::shared();
    let tab = fx.open(
        r#"<form onsubmit="sent = true; return false"><input aria-label=Field oninput="value = value.replace(/\D/g, '')">"#,
    );
    for (text, kept) in [("1.5", "\"15\""), ("-3", "\"3\""), ("A7", "\"7\"")] {
        // One attempt, as a short one that ran out after typing would leave the field changed for the next.
        let typing = json!({ "ref": tab.ref_of("Field"), "text": text, "submit": true, "timeoutMs": 30_000 });
        let reply = tab.try_act("type", typing);
        assert!(reply.error(500).contains(kept), "{reply:?}");
    }
    assert_eq!(tab.eval("'sent' in window"), false);
}

#[test]
fn text_that_the_page_takes_back_after_the_event_is_not_a_success() {
    let fx = Fixture::shared();
    for later in ["queueMicrotask", "setTimeout", "requestAnimationFrame", "(undo => setTimeout(undo, 40))"] {
        let tab = fx.open(&format!("<input aria-label=Field value=kept oninput='{later}(() => value = `kept`)'>"));
        tab.refuses("type", typing(&tab, "new"), "\"kept\"");
    }
}

#[test]
fn an_action_that_ran_out_of_time_leaves_the_next_one_alone() {
    let fx = Fixture::shared();
    let tab =
        fx.open("<div><pre>></pre><input aria-label=Line style='opacity:0'></div><p><button onclick=report(1)>Pay");
    let (line, button) = (tab.ref_of("Line"), tab.ref_of("Pay"));
    // The page's script goes on waiting for an echo, and gives up while the pointer hovers.
    tab.try_act("type", json!({ "ref": line, "text": "pwd", "timeoutMs": 700 })).error(500);
    tab.act("click", json!({ "ref": button, "delayMs": 1500 }));
    assert_eq!(fx.site.reports(), [1]);
}

#[test]
fn a_password_that_the_page_changed_is_not_repeated() {
    let fx = Fixture::shared();
    let tab = fx.open("<input type=password aria-label=Field oninput='value = value.slice(0, 7)'>");
    let error = tab.refuses("type", typing(&tab, "hunter2hunter2"), "7 characters");
    assert!(!error.contains("hunter"), "{error}");
}

#[test]
fn a_field_that_listens_only_to_keys_gets_keys() {
    let fx = Fixture::shared();
    let tab = fx.open(
        "<input id=f aria-label=Field onbeforeinput='return false' onkeydown='if (event.key.length == 1) value += event.key'>",
    );
    tab.act("type", typing(&tab, "by keys"));
    assert_eq!(tab.eval("f.value"), "by keys");
}

#[test]
fn a_field_that_is_swapped_or_unlocked_on_focus_is_followed() {
    let fx = Fixture::shared();
    let swap = "onfocus='setTimeout(() => { outerHTML = `<input id=f aria-label=Field>`; f.focus() })'";
    for attributes in [swap, "readonly onfocus='readOnly = false'"] {
        let tab = fx.open(&format!("<input id=f aria-label=Field {attributes}>"));
        tab.act("type", typing(&tab, "here"));
        assert_eq!(tab.eval("f.value"), "here");
    }
}

#[test]
fn focus_that_is_stolen_in_mid_word_is_taken_back() {
    let fx = Fixture::shared();
    let tab = fx.open("<input id=f aria-label=Field oninput='chat.focus()'><input id=chat>");
    tab.act("type", slowly(&tab, "secret"));
    assert_eq!(tab.eval("[f.value, chat.value]"), json!(["secret", ""]));
}

#[test]
fn focus_that_is_stolen_by_the_input_event_itself_leaks_nothing() {
    let fx = Fixture::shared();
    let tab = fx.open("<input aria-label=Field onbeforeinput='chat.focus()'><input id=chat>");
    tab.refuses("type", typing(&tab, "secret"), "does not keep the focus");
    assert_eq!(tab.eval("chat.value"), "");
}

#[test]
fn focus_that_a_frame_steals_leaks_nothing() {
    let fx = Fixture::shared();
    let tab = fx
        .open("<input aria-label=Field onkeydown='frames[0].chat.focus()'><iframe srcdoc='<input id=chat>'></iframe>");
    tab.refuses("type", slowly(&tab, "secret"), "does not keep the focus");
    assert_eq!(tab.eval("frames[0].chat.value"), "");
}

#[test]
fn slow_typing_adds_at_the_end() {
    let fx = Fixture::shared();
    for html in [
        "<input id=f type=email size=4 aria-label=Field value=someone>",
        "<p id=f contenteditable aria-label=Field>someone",
    ] {
        let tab = fx.open(html);
        tab.act("type", slowly(&tab, "@x"));
        assert_eq!(tab.eval("f.value ?? f.textContent"), "someone@x");
    }
}

#[test]
fn an_editor_in_a_written_frame_takes_text() {
    let fx = Fixture::shared();
    let tab = fx.open(
        "<iframe></iframe><script>const inner = frames[0].document;
        inner.write('<body contenteditable aria-label=Field><p>old</p>'); inner.close()</script>",
    );
    tab.act("type", typing(&tab, "new"));
    assert_eq!(tab.eval("inner.body.innerText.trim()"), "new");
}

#[test]
fn inserting_with_no_caret_is_refused() {
    let fx = Fixture::shared();
    fx.open("<input>").refuses("insertText", json!({ "text": "lost" }), "focus");
}

#[test]
fn fill_finds_the_way_to_set_each_control() {
    let fx = Fixture::shared();
    let tab = fx.open(
        "<select id=s aria-label=Size><option>S<option value=l>Large</select><input id=c type=checkbox aria-label=Gift>",
    );
    let fields = json!([{ "ref": tab.ref_of("Size"), "value": "large" }, { "ref": tab.ref_of("Gift"), "value": true }]);
    tab.act("fill", json!({ "fields": fields }));
    assert_eq!(tab.eval("[s.value, c.checked]"), json!(["l", true]));
}

#[test]
fn a_choice_that_the_page_undoes_is_a_failure() {
    let fx = Fixture::shared();
    let tab = fx.open(
        "<select aria-label=Size onchange='setTimeout(() => value = `S`)'><option>S<option>L</select>
        <input type=checkbox aria-label=Gift onclick='return false'><input type=radio aria-label=Post checked>",
    );
    tab.refuses("select", json!({ "ref": tab.ref_of("Size"), "values": ["L"] }), "changed it to \"S\"");
    tab.times_out("select", json!({ "ref": tab.ref_of("Size"), "values": ["M"] }), "offers \"S\", \"L\"");
    for (name, value, reason) in [("Gift", true, "did not become checked"), ("Post", false, "cannot be unchecked")] {
        let fields = json!([{ "ref": tab.ref_of(name), "type": "checkbox", "value": value }]);
        tab.refuses("fill", json!({ "fields": fields }), reason);
    }
}

#[test]
fn a_code_is_spread_over_its_boxes_in_place_of_the_last() {
    let fx = Fixture::shared();
    let tab = fx.open(
        "<p id=row oninput='event.target.nextSibling?.focus()'><input maxlength=1 aria-label=Field><input
        maxlength=1><input maxlength=1></p>",
    );
    for code in ["407", "915"] {
        tab.act("type", typing(&tab, code));
        assert_eq!(tab.eval("[...row.children].map(box => box.value).join('')"), code);
    }
    tab.refuses("type", typing(&tab, "1234"), "at most");
}

#[test]
fn a_caret_that_moves_after_the_focus_keeps_no_old_text() {
    let fx = Fixture::shared();
    let tab = fx.open("<input id=f aria-label=Field value=old onfocus='setTimeout(() => setSelectionRange(3, 3))'>");
    tab.act("type", typing(&tab, "new"));
    assert_eq!(tab.eval("f.value"), "new");
}

#[test]
fn an_address_that_loses_its_signs_is_a_failure() {
    let fx = Fixture::shared();
    let tab = fx.open("<input aria-label=Field oninput='value = value.replace(/[@.]/g, ``)'>");
    tab.refuses("type", typing(&tab, "a@b.c"), "\"abc\"");
}

#[test]
fn text_that_became_a_tag_is_not_typed_again() {
    let fx = Fixture::shared();
    let tab =
        fx.open("<p id=tags><input aria-label=Field oninput='if (/,/.test(value)) this.before(value), value = ``'>");
    let reply = tab.act("type", typing(&tab, "red,"));
    assert!(reply["note"].as_str().is_some_and(|note| note.contains("became items")), "{reply}");
    assert_eq!(tab.eval("tags.textContent"), "red,");
}

#[test]
fn thousands_of_lines_arrive_at_once() {
    let fx = Fixture::shared();
    let tab = fx.open("<textarea aria-label=Field oninput='(window.sizes ??= []).push(value.length)'></textarea>");
    tab.act("type", typing(&tab, &"line\n".repeat(5000)));
    assert_eq!(tab.eval("sizes"), json!([25_000]));
}

#[test]
fn a_date_that_is_typed_slowly_is_the_same_date() {
    let fx = Fixture::shared();
    let tab = fx.open("<input id=f type=date aria-label=Field>");
    tab.act("type", slowly(&tab, "2031-03-09"));
    assert_eq!(tab.eval("f.value"), "2031-03-09");
}
