//! A control is judged by what it shows once the page has had its say.

use crate::support::*;

fn filling(tab: &Tab, values: &[(&str, &str)]) -> Value {
    let snapshot = tab.snapshot();
    let fields = values.iter().map(|(name, value)| json!({ "ref": ref_in(&snapshot, name), "value": value }));
    json!({ "fields": fields.collect::<Vec<_>>() })
}

fn typing(tab: &Tab, text: &str) -> Value {
    json!({ "ref": tab.ref_of("textbox"), "text": text })
}

#[test]
fn a_rewritten_value_passes_only_if_it_says_the_same() {
    let fx = Fixture::shared();
    let tab = fx.open("<input aria-label=Field oninput='value = rewritten'>");
    let same = [
        ("12,50", "12.50 €"),
        ("1234.5", "$1,234.50"),
        ("1.234,5", "1 234,50"),
        ("1234567", "12,34,567"),
        ("-8", "-$8.00"),
        ("7", "007"),
        ("0930", "09.30"),
        ("1230", "12:30"),
        ("1/2/2031", "01/02/2031"),
        ("2031-03-09", "March 9, 2031"),
        ("2031-03-09", "09.03.2031"),
        ("12/31", "12 / 31"),
        ("555-010-0123", "(555) 010-0123"),
        ("5550100", "+1 555 0100"),
        ("4111111111111111", "4111 1111 1111 1111"),
        ("ab12cd", "AB1 2CD"),
    ];
    let other = [
        ("12,50", "1,250"),
        ("12,50", "1250"),
        ("€ 12,50", "€ 1.250"),
        ("1250", "12.50"),
        ("5", "50"),
        ("500", "100"),
        ("-8", "8"),
        ("1/2/2031", "12/20/31__"),
        ("2031-03-09", "20/31/0309"),
        ("2031-03-09", "September 3, 2031"),
        ("1:30", "13:0"),
        ("oak", "oakoak"),
    ];
    for (pairs, status) in [(&same[..], 200), (&other[..], 500)] {
        for (typed, held) in pairs {
            tab.eval(&format!("rewritten = '{held}'"));
            assert_eq!(tab.try_act("type", typing(&tab, typed)).status, status, "{typed} as {held}");
        }
    }
}

#[test]
fn fill_fails_for_a_value_that_is_lost_later_in_it() {
    let fx = Fixture::shared();
    for (first, last, fault) in [
        ("onblur='value = ``'", "", "is empty"),
        ("", "onblur='setTimeout(() => value = `9`)'", "holds \"9\""),
        ("", "oninput='a.value = ``'", "is empty"),
    ] {
        let tab = fx.open(&format!("<input id=a aria-label=First {first}><input aria-label=Last {last}>"));
        tab.refuses("fill", filling(&tab, &[("First", "12"), ("Last", "34")]), fault);
    }
    let tab = fx.open(
        "<select id=s aria-label=Size><option>S<option>L</select><input aria-label=Last onchange='s.value = `S`'>",
    );
    tab.refuses("fill", filling(&tab, &[("Size", "L"), ("Last", "34")]), "holds \"S\"");
    tab.eval("s.options[0].label = s.options[0].text = ''");
    tab.eval("document.querySelector('input').onchange = () => s.selectedIndex = 0");
    tab.refuses("fill", filling(&tab, &[("Size", "L"), ("Last", "56")]), "is empty");
}

#[test]
fn fill_commits_its_last_field_and_keeps_the_focus_and_the_pop_up() {
    let fx = Fixture::shared();
    let tab = fx.open(
        "<form id=pop onsubmit='saved.push(`sent`); return false'><input aria-label=Price
        onchange='saved.push(value); value = (+value).toFixed(2)'><button>Go</button></form><script>saved = [];
        pop.addEventListener('focusout', event => pop.hidden = !pop.contains(event.relatedTarget))</script>",
    );
    let reply = tab.act("fill", filling(&tab, &[("Price", "4")]));
    assert!(reply["note"].as_str().is_some_and(|note| note.contains("\"4.00\"")), "{reply}");
    tab.act("press", json!({ "key": "Enter" }));
    assert_eq!(tab.eval("[saved, pop.hidden]"), json!([["4", "sent"], false]));
}

#[test]
fn fill_does_not_close_the_suggestions_of_a_search() {
    let fx = Fixture::shared();
    let tab = fx.open("<input id=q role=combobox aria-label=Town oninput='ariaExpanded = true' onblur='value = ``'>");
    tab.act("fill", filling(&tab, &[("Town", "Ay")]));
    assert_eq!(tab.eval("q.value"), "Ay");
}

#[test]
fn controls_that_wait_for_a_field_to_be_left_are_reached() {
    let fx = Fixture::shared();
    let tab = fx.open(
        "<input aria-label=Code onchange='street.disabled = false'><input id=street aria-label=Street disabled>
        <input aria-label=Name onchange='go.disabled = false'><button id=go disabled onclick='went = true'>Go</button>",
    );
    tab.act("fill", filling(&tab, &[("Code", "N1"), ("Street", "High")]));
    tab.act("type", json!({ "ref": tab.ref_of("Name"), "text": "Kim" }));
    tab.click("Go");
    assert_eq!(tab.eval("[street.value, went]"), json!(["High", true]));
}

#[test]
fn tags_are_a_success_and_a_complaint_that_quotes_the_text_is_not() {
    let fx = Fixture::shared();
    let tab = fx.open(
        "<p id=tags><input aria-label=Field oninput='for (; /;/.test(value); value = value.replace(/.*?;/, ``))
        this.insertAdjacentHTML(`beforebegin`, `<b>${value.split(`;`)[0]}<i>×</i></b>`)'>",
    );
    assert!(tab.act("type", typing(&tab, "dark red;blue;gr"))["note"].as_str().unwrap().contains("holds \"gr\""));
    assert_eq!(tab.eval("tags.textContent"), "dark red×blue×");
    let tab = fx.open("<p><input aria-label=Field oninput='this.after(value + ` is not allowed`); value = ``'>");
    tab.refuses("type", typing(&tab, "red"), "shows beside it");
}

#[test]
fn a_drawn_slider_is_moved_by_its_keys_whichever_way_it_runs() {
    let fx = Fixture::shared();
    for forward in ["ArrowRight", "ArrowLeft"] {
        let tab = fx.open(&format!(
            "<p id=s role=slider tabindex=0 aria-label=Heat aria-valuenow=4 aria-valuemax=30 style='height:20px'
            onkeydown='ariaValueNow = +ariaValueNow + (event.key == `{forward}` ? 2 : -2)'></p>"
        ));
        tab.act("fill", filling(&tab, &[("Heat", "18")]));
        assert_eq!(tab.eval("s.ariaValueNow"), "18");
        tab.refuses("fill", filling(&tab, &[("Heat", "7")]), "as near to 7");
        tab.refuses("fill", filling(&tab, &[("Heat", "31")]), "ends at 30");
    }
    let tab = fx.open("<p role=slider tabindex=0 aria-label=Heat aria-valuenow=4 style='height:20px'></p>");
    tab.refuses("fill", filling(&tab, &[("Heat", "18")]), "drag it");
}

#[test]
fn an_unseen_select_counts_only_if_the_drawn_one_follows() {
    let fx = Fixture::shared();
    let (speck, ghost) = ("width:1px;height:1px;border:0", "opacity:0;pointer-events:none");
    for (follows, style) in [(true, speck), (false, speck), (false, ghost)] {
        let tab = fx.open(&format!(
            "<select id=s aria-label=Size style='{style};position:absolute'
            onchange='if ({follows}) face.textContent = value'><option>Small<option>Large</select><p id=face>Small</p>"
        ));
        let reply = tab.try_act("select", json!({ "ref": tab.ref_of("Size"), "values": ["Large"] }));
        assert_eq!(reply.status == 200, follows);
        assert_eq!(tab.eval("s.value == face.textContent"), true);
    }
}

#[test]
fn text_that_stays_in_an_unseen_field_is_a_failure() {
    let fx = Fixture::shared();
    for field in ["<input style='width:1px;opacity:0'>", "<textarea style='position:absolute;left:-9999px'></textarea>"]
    {
        let tab = fx.open(&format!("<div><p>Last time: go on</p>{field}</div>"));
        for _ in 0..2 {
            tab.refuses("type", typing(&tab, "go"), "drew nothing");
        }
    }
}

#[test]
fn a_terminal_gets_each_line_and_other_drawn_text_must_keep_its_lines_apart() {
    let fx = Fixture::shared();
    let page = |class: &str| {
        format!(
            "<div class={class}><pre id=line>></pre><textarea style='width:2px;padding:0;border:0'
            oninput='line.append(event.data ?? ``); value = ``' onkeydown='if (event.key == `Enter`) {{
            ran.push(line.textContent); line.textContent = `>`; return false }}'></textarea></div><script>ran = []</script>"
        )
    };
    let submitting = |tab: &Tab| json!({ "ref": tab.ref_of("textbox"), "text": "cd é\npwd", "submit": true });
    let tab = fx.open(&page("terminal"));
    tab.act("type", submitting(&tab));
    assert_eq!(tab.eval("ran"), json!([">cd é", ">pwd"]));
    let tab = fx.open(&page("box"));
    tab.refuses("type", submitting(&tab), "run together");
    assert_eq!(tab.eval("ran"), json!([]));
}

#[test]
fn a_mask_that_puts_its_old_text_back_gets_keys_and_that_text_is_no_success() {
    let fx = Fixture::shared();
    let tab = fx.open("<input aria-label=Field value=AB-123 oninput='value = `AB-123`'>");
    tab.refuses("type", typing(&tab, "ab"), "refused the text");
    let tab = fx.open(
        "<input id=f aria-label=Field value=old oninput='inserts++; value = `old`'
        onkeydown='setRangeText(event.key, selectionStart, selectionEnd, `end`)'><script>inserts = 0</script>",
    );
    tab.act("type", typing(&tab, "new"));
    assert_eq!(tab.eval("[f.value, inserts]"), json!(["new", 1]));
}

#[test]
fn an_amount_reaches_a_field_that_counts_only_keys() {
    let fx = Fixture::shared();
    let tab = fx.open(
        "<input id=f aria-label=Price value=7><script>counted = '';
        f.addEventListener('keypress', event => counted += event.key); f.onblur = () => f.value = counted</script>",
    );
    tab.act("type", typing(&tab, "-40.5"));
    assert_eq!(tab.eval("(f.blur(), f.value)"), "-40.5");
    let tab = fx.open(
        "<input aria-label=Area maxlength=3 onkeypress=';' oninput='value[2] && rest.focus()'>
        <input id=rest aria-label=Rest maxlength=3>",
    );
    tab.act("fill", filling(&tab, &[("Area", "030"), ("Rest", "114")]));
}

#[test]
fn a_filter_that_waits_for_a_key_to_come_up_sees_the_text_once() {
    let fx = Fixture::shared();
    let tab = fx.open("<input aria-label=Filter onkeyup='seen.push(value)'><script>seen = []</script>");
    tab.act("type", typing(&tab, "walnut"));
    assert_eq!(tab.eval("seen"), json!(["walnut"]));
}

#[test]
fn an_editor_that_copies_its_text_when_a_key_comes_up_has_it_all() {
    let fx = Fixture::shared();
    let tab = fx.open(
        "<pre contenteditable aria-label=Query onkeyup='sent.value = innerText'>old</pre><textarea id=sent hidden></textarea>",
    );
    tab.act("type", typing(&tab, "select 1"));
    assert_eq!(tab.eval("sent.value"), "select 1");
    tab.act("fill", filling(&tab, &[("Query", "select 2")]));
    assert_eq!(tab.eval("sent.value"), "select 2");
}

#[test]
fn fill_looks_again_at_toggles_and_tells_of_open_suggestions() {
    let fx = Fixture::shared();
    let tab = fx.open(
        "<input id=gift type=checkbox aria-label=Gift><input aria-label=Voucher oninput='gift.checked = false'>
        <input role=combobox aria-label=City aria-expanded=false oninput='ariaExpanded = true'>",
    );
    tab.refuses("fill", filling(&tab, &[("Gift", "true"), ("Voucher", "K2")]), "holds false");
    let reply = tab.act("fill", filling(&tab, &[("Gift", "true"), ("City", "Ly")]));
    assert!(reply["note"].as_str().is_some_and(|note| note.contains("suggestions open")), "{reply}");
}

#[test]
fn fill_outwaits_the_timer_of_a_list_of_suggestions() {
    let fx = Fixture::shared();
    let tab = fx.open("<input aria-label=City onblur='setTimeout(() => value = ``, 200)'><input aria-label=Code>");
    tab.refuses("fill", filling(&tab, &[("City", "Ly"), ("Code", "K2")]), "is empty");
    tab.refuses("fill", filling(&tab, &[("Code", "K3"), ("City", "Li")]), "is empty");
}

#[test]
fn a_control_is_unseen_however_it_is_put_away() {
    let fx = Fixture::shared();
    for style in ["clip:rect(0 0 0 0)", "opacity:0;z-index:-1", "clip-path:inset(100%)"] {
        let tab = fx.open(&format!(
            "<div><select aria-label=Size style='position:absolute;{style}'><option>Small<option>Large</select>
            <i></i><small>Choose</small><button aria-haspopup=listbox>Small</button></div>"
        ));
        tab.refuses("select", json!({ "ref": tab.ref_of("combobox"), "values": ["Large"] }), "showed no options");
        assert_eq!(tab.eval("document.querySelector('select').value"), "Small");
    }
    let tab = fx.open("<div><pre>></pre><input aria-label=Line style='opacity:0'></div>");
    tab.refuses("type", typing(&tab, "pwd"), "drew nothing");
    tab.refuses("type", typing(&tab, "cd\npwd"), "takes one line");
}

#[test]
fn a_value_that_ran_out_of_time_does_not_pass_for_drawn() {
    let fx = Fixture::shared();
    let select =
        "<select aria-label=Size style='position:absolute;clip:rect(0 0 0 0)'><option>Small<option>Large</select>
        <i></i><small>Choose</small><button aria-haspopup=listbox>Small</button>";
    let line = "<pre>></pre><input aria-label=Size style='opacity:0'>";
    for (control, kind, mut fields, reason) in [
        (select, "select", json!({ "values": ["Large"] }), "showed no options"),
        (line, "type", json!({ "text": "Large" }), "drew nothing"),
    ] {
        let tab = fx.open(&format!(
            "<div>{control}</div><script>addEventListener('input', () => {{
                for (const end = Date.now() + 2500; Date.now() < end;);
            }}, {{ once: true }})</script>"
        ));
        fields["ref"] = json!(tab.ref_of("Size"));
        for (time, reason) in [(2000, "timed out"), (30_000, reason)] {
            fields["timeoutMs"] = json!(time);
            let reply = tab.try_act(kind, fields.clone());
            assert!(reply.error(500).contains(reason), "{}", reply.error(500));
        }
    }
}

#[test]
fn any_edited_field_is_left_for_a_button_that_waits_for_that() {
    let fx = Fixture::shared();
    let pages = [
        ("<input aria-label=Bio value=old onchange='b.disabled = false'>", "", "disabled"),
        ("<p role=textbox contenteditable onblur='b.disabled = false'>old</p>", "new", "disabled"),
        ("<input aria-label=Bio onchange='b.style = ``'>", "new", "style=pointer-events:none"),
    ];
    for (field, text, off) in pages {
        let tab = fx.open(&format!("{field}<button id=b {off} onclick='stored = true'>Store</button>"));
        tab.act("type", typing(&tab, text));
        tab.click("Store");
        assert_eq!(tab.eval("stored"), true, "{field}");
    }
}

#[test]
fn a_field_in_a_frame_is_left_for_a_button_outside_it() {
    let fx = Fixture::shared();
    let card = fx.site.cross_site(&fx.site.page("<input aria-label=Card onblur='parent.postMessage(value, `*`)'>"));
    let tab = fx.open(&format!(
        "<iframe src='{card}'></iframe><button id=b disabled onclick='paid = true'>Pay</button>
        <script>onmessage = () => b.disabled = false</script>"
    ));
    eventually("the frame has loaded", || tab.snapshot().contains("Card"));
    tab.act("type", typing(&tab, "4000 0000"));
    tab.click("Pay");
    assert_eq!(tab.eval("paid"), true);
}

#[test]
fn a_tag_may_be_closed_by_a_letter() {
    let fx = Fixture::shared();
    let tab = fx.open(
        "<p><input aria-label=Field oninput='this.insertAdjacentHTML(`beforebegin`, `<b>${value.slice(0, -1)} x</b>`); value = ``'>",
    );
    assert!(tab.act("type", typing(&tab, "birch,"))["note"].as_str().unwrap().contains("became items"));
}

#[test]
fn text_in_a_decoy_field_outside_the_page_is_no_success() {
    let fx = Fixture::shared();
    let tab =
        fx.open("<p>Sign in<div style='position:absolute;top:-2000px'><span><input aria-label=Field></span></div>");
    assert_eq!(tab.try_act("type", typing(&tab, "ada")).status, 500);
}
