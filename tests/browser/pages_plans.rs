//! The moves that a plan needs: drawn lists, toggles, keys for one element, selections and assertions.

use crate::support::*;

/// `options(text)` gives the labels to draw, and `chosen(label)` is called for a click on one.
fn drawn_list(control: &str, script: &str) -> String {
    format!(
        "<ul role=listbox aria-label=Other><li role=option onclick=\"report('other')\">Niger</ul>
        <div><span>Country</span> {control}</div><div id=list hidden style='max-height: 100px; overflow: auto'></div>
        <script>let options = () => ['Nigeria', 'Niger', 'Norway'], chosen = (label) => box.textContent = label;
        const draw = () => list.innerHTML = options(box.value).map((label) => `<div style='height: 20px'>${{label}}</div>`).join('');
        box.onclick = box.oninput = () => {{ list.hidden = false; draw() }};
        onkeydown = ({{ key }}) => {{ if (key === 'Escape') list.hidden = true }};
        list.onclick = ({{ target }}) => {{ report(target.textContent); list.hidden = true; chosen(target.textContent) }};
        {script}</script>"
    )
}

const BOX: &str = "<span id=box class=dropdown style='cursor: pointer'>Choose</span>";

fn choose(label: &str) -> Value {
    json!({ "ref": "\"Country\"", "values": [label], "timeoutMs": 30_000 })
}

#[test]
fn select_finds_its_option_by_looking_typing_or_scrolling() {
    let virtual_list =
        "options = () => []; const rows = () => list.innerHTML = `<div style='height: 1000px; position: relative'>${
        [0, 1, 2, 3, 4, 5].map((n) => n + Math.floor(list.scrollTop / 20)).filter((n) => n < 50).map((n) =>
        `<div style='position: absolute; top: ${n * 20}px'>${n === 43 ? 'Niger' : 'Land ' + n}</div>`).join('')}</div>`;
        list.onscroll = rows; box.onclick = () => { list.hidden = false; rows() }";
    let searching =
        "options = (text) => text ? ['<b>Niger</b>ia', '<b>Niger</b>'] : []; chosen = (label) => box.value = label";
    for (control, script) in [(BOX, ""), (BOX, virtual_list), ("<input id=box role=combobox>", searching)] {
        let fixture = Fixture::shared();
        let tab = fixture.open(&drawn_list(control, script));
        tab.act("select", choose("Niger"));
        assert_eq!((fixture.site.reports(), tab.eval("list.hidden")), (vec![json!("Niger")], json!(true)), "{script}");
    }
}

#[test]
fn select_says_what_a_drawn_list_offers_or_shows_instead() {
    let fixture = Fixture::shared();
    let tab = fixture.open(&drawn_list(BOX, ""));
    let refusal = tab.try_act("select", choose("Mali"));
    assert!(refusal.error(500).contains(r#"offers "Nigeria", "Niger", "Norway""#), "{}", refusal.error(500));
    assert_eq!((fixture.site.reports().len(), tab.eval("list.hidden")), (0, json!(true)));
    for (handler, shown) in [("{}", "Choose"), ("box.textContent = 'Nigeria'", "Nigeria")] {
        tab.eval(&format!("void (chosen = () => {handler})"));
        assert!(tab.try_act("select", choose("Niger")).error(500).contains(&format!("shows \"{shown}\"")));
    }
    tab.eval("void (chosen = () => box.textContent = 'NE')");
    assert_eq!(tab.act("select", choose("Niger"))["value"], "NE");
}

#[test]
fn select_turns_to_the_drawn_list_if_it_does_not_follow_its_select() {
    let fixture = Fixture::shared();
    let select = "<select style='position: absolute; opacity: 0; width: 1px'><option>Choose<option>Niger</select>";
    // This one also takes its option on the press, and hides before the click.
    let script = "list.onmousedown = (event) => { list.onclick(event); draw() }";
    let tab = fixture.open(&drawn_list(&format!("{select}{BOX}"), script));
    tab.act("select", choose("Niger"));
    assert_eq!((fixture.site.reports(), tab.eval("box.textContent")), (vec![json!("Niger")], json!("Niger")));
}

#[test]
fn select_tells_apart_labels_that_differ_only_in_case_or_number() {
    let fixture = Fixture::shared();
    let tab = fixture.open(&drawn_list(BOX, "options = () => ['Ada', 'ada', 'Plan (1)', 'Plan (2)']"));
    let labels = ["Ada", "ada", "Plan (1)", "Plan (2)"];
    labels.iter().for_each(|label| drop(tab.act("select", choose(label))));
    tab.act("wait", json!({ "ref": "\"Country\"", "value": "Plan (2)" }));
    assert!(tab.try_act("select", choose("Plan (3)")).error(500).contains("has no option"));
    assert_eq!(fixture.site.reports(), labels);
}

#[test]
fn select_presses_no_ordinary_button() {
    let fixture = Fixture::shared();
    let tab = fixture.open("<div class=dropdown-area><p>Country</p><button onclick=report()>Delete</button></div>");
    tab.refuses("select", json!({ "ref": "\"Delete\"", "values": ["Niger"] }), "nothing marks it as a list");
    assert!(fixture.site.reports().is_empty());
}

#[test]
fn check_and_uncheck_set_a_state_and_see_that_it_holds() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<ul><li><input type=checkbox onchange=report(checked)> <a href=#>Oak</a></ul>
        <label><input type=checkbox onclick='return false'> Locked</label>",
    );
    ["check", "check", "uncheck", "uncheck"].iter().for_each(|kind| drop(tab.act(kind, json!({ "ref": "\"Oak\"" }))));
    assert_eq!(fixture.site.reports(), [true, false]);
    tab.refuses("check", json!({ "ref": "\"Locked\"" }), "did not become checked");
}

#[test]
fn an_observed_check_fails_if_the_page_takes_it_back() {
    let fixture = Fixture::shared();
    fixture.site.route("/late-refusal", |_| {
        std::thread::sleep(std::time::Duration::from_millis(200));
        Response::new(200, "full")
    });
    let tab = fixture.open(
        "<label><input type=checkbox onchange=\"fetch('/late-refusal').then(() => checked = false)\"> Sync</label>",
    );
    let reply = tab.try_act("check", json!({ "ref": "\"Sync\"", "observe": true }));
    assert!(reply.error(500).contains("checkbox \"Sync\""), "{}", reply.error(500));
}

#[test]
fn a_named_list_goes_by_labels_and_a_ref_says_where_its_value_led() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<select id=month aria-label=Month><option value=0>1<option value=1>2<option value=2>3</select>
         <select aria-label=Town><option>-<optgroup label=Texas><option value=us>Paris<optgroup label=France><option value=fr>Paris</select>",
    );
    let reply = tab.act("select", json!({ "ref": "\"Month\"", "values": ["2"] }));
    assert_eq!(tab.eval("month.value"), "1");
    assert_eq!(tab.act("select", json!({ "ref": reply["ref"], "values": ["2"] }))["value"], "3");
    tab.refuses("select", json!({ "ref": "\"Town\"", "values": ["Paris"] }), r#""us" in "Texas", "fr" in "France""#);
    tab.act("select", json!({ "ref": "\"Town\"", "values": ["fr"] }));
}

#[test]
fn a_wait_insists_on_a_count_that_it_is_given() {
    let fixture = Fixture::shared();
    let tab = fixture.open("<button>Cart (2)</button><a href=#>Inbox <span class=badge>7</span></a>");
    for (name, is_met) in [
        ("Cart", true),
        ("Cart (2)", true),
        ("Cart (3)", false),
        ("Inbox", true),
        ("Inbox 7", true),
        ("Inbox 8", false),
    ] {
        tab.act("wait", json!({ "ref": format!("{name:?}"), "state": if is_met { "visible" } else { "gone" } }));
    }
}

#[test]
fn a_hidden_box_is_checked_through_the_label_that_draws_it() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<div onclick='report(box.checked = !box.checked)'>
        <input type=checkbox id=box style='position: absolute; opacity: 0; z-index: -1'><label>Gift wrap</label></div>",
    );
    tab.act("check", json!({ "ref": "\"Gift wrap\"" }));
    assert_eq!(fixture.site.reports(), [true]);
}

#[test]
fn a_key_goes_to_the_element_that_is_named() {
    let fixture = Fixture::shared();
    let tab =
        fixture.open("<input autofocus aria-label=One><input aria-label=Two onkeydown=report(event.key)><p>Words</p>");
    tab.act("press", json!({ "key": "Enter", "ref": "\"Two\"" }));
    tab.refuses("press", json!({ "key": "Enter", "ref": "\"Words\"" }), "does not take the focus");
    assert_eq!(fixture.site.reports(), ["Enter"]);
}

#[test]
fn words_are_selected_once_and_can_be_replaced() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<textarea id=area aria-label=Area>a cat. (Concatenate) a dog</textarea>
        <div id=rich contenteditable aria-label=Rich><p>Due <b>next</b>\n  Monday.</p><p>Bring a cat</p></div>",
    );
    for (name, words) in [("\"Area\"", "cat"), ("\"Rich\"", "next Monday")] {
        assert_eq!(tab.act("selectText", json!({ "ref": name, "text": words }))["selected"], words);
        tab.act("insertText", json!({ "text": "X" }));
    }
    assert_eq!(tab.eval("[area.value, rich.firstChild.textContent]"), json!(["a X. (Concatenate) a dog", "Due X."]));
    tab.refuses("selectText", json!({ "ref": "\"Area\"", "text": "a" }), "2 times");
    tab.refuses("selectText", json!({ "ref": "\"Rich\"", "text": "X.Bring" }), "does not hold");
}

#[test]
fn wait_asserts_on_one_element() {
    let fixture = Fixture::shared();
    let tab = fixture
        .open("<button id=send disabled>Send</button><input id=sum aria-label=Sum value=1><p id=busy>Working</p>");
    let busy = tab.ref_of("Working");
    let conditions = [
        (json!({ "ref": "\"Send\"", "state": "enabled" }), "it is disabled"),
        (json!({ "ref": "\"Sum\"", "value": "12" }), "it holds \"1\""),
        (json!({ "ref": "\"Working\"", "state": "gone" }), "it still shows"),
        (json!({ "ref": busy, "state": "gone" }), "it still shows"),
        (json!({ "ref": "\"Worked\"" }), "The nearest"),
    ];
    let fails = |condition: &Value, why: &str| {
        let mut condition = condition.clone();
        condition["timeoutMs"] = json!(500);
        eventually(why, || tab.try_act("wait", condition.clone()).error(500).contains(why));
    };
    conditions.iter().for_each(|(condition, why)| fails(condition, why));
    fails(&json!({ "ref": "\"Send\"", "state": "unchecked" }), "is no checkbox");
    tab.eval(
        "void setTimeout(() => { send.disabled = false; sum.value = 12; busy.outerHTML = '<h2>Worked</h2>' }, 50)",
    );
    conditions.into_iter().for_each(|(condition, _)| drop(tab.act("wait", condition)));
    assert!(tab.try_act("wait", json!({ "ref": "e9999", "state": "gone" })).error(500).contains("no snapshot"));
}
