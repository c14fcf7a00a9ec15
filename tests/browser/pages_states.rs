//! A state that a person sees is in the snapshot, and among the changes.

use crate::support::*;

const SIZED: &str = "<meta charset=utf-8><style>i, svg { display: inline-block; width: 16px; height: 16px }</style>";

fn click(tab: &Tab, name: &str) -> String {
    changes(&tab.act("click", json!({ "ref": tab.ref_of(name), "observe": true })))
}

fn changes(reply: &Value) -> String {
    without_refs(reply["changes"].as_str().unwrap())
}

fn without_refs(text: &str) -> String {
    let mut parts = text.split(" [ref=");
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |whole, part| whole + part.split_once(']').unwrap().1)
}

#[track_caller]
fn assert_shows(tab: &Tab, lines: &[&str]) {
    let text = without_refs(&tab.snapshot());
    for line in lines {
        assert!(text.lines().any(|shown| shown.trim_start().strip_prefix("- ") == Some(line)), "no {line} in:\n{text}");
    }
}

#[test]
fn stated_and_drawn_states_are_marked() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<span aria-current=step>Pay</span><button aria-expanded=false>Filters</button>
        <ul><li class='item active'><button>Inbox</button><li class=is-disabled><button>Spam</button>
        <li class=not-active><button class='inactive disabled:dim text-current'>Sent</button></ul>
        <table><tr><th aria-sort=descending>Due<th>Sum<tr class=rowSelected><td colspan=2 rowspan=2>None</table>",
    );
    assert_shows(&tab, &["generic [current]: Pay", "button \"Filters\" [collapsed]", "button \"Inbox\" [current]"]);
    assert_shows(&tab, &["button \"Spam\" [disabled]", "button \"Sent\"", "columnheader [sorted=descending]: Due"]);
    assert_shows(&tab, &["row [selected]:", "cell [colspan=2] [rowspan=2]: None"]);
}

#[test]
fn what_styles_say_of_text_is_read() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<meta charset=utf-8><style>.old { text-decoration: line-through } .new::before { content: 'New: ' } .dot::after { content: '·' }
        .due::after { content: 'Late' } .tip::after { content: 'Unseen'; opacity: 0 }</style>
        <table><td><span class=due></span></table><p>£7<span style='vertical-align:super;font-size:60%'>50</span></p><p><b class=old>£9</b> £8</p>
        <a href=#>Mug <span class=old>£5</span> £4</a><ul><li class=old>Sweep<li class=new>Dust<li class='dot tip'>Mop</ul>",
    );
    assert_shows(&tab, &["paragraph: £7^50", "deletion: £9", "deletion: £5", "listitem [struck]: Sweep"]);
    assert_shows(&tab, &["listitem: \"New: Dust\"", "listitem: Mop", "cell: Late"]);
}

#[test]
fn the_browsers_own_lists_are_read() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<input aria-label=Port list=ports><datalist id=ports><option>Leith<option value=ABD label=Aberdeen></datalist>
        <select aria-label=Size><option>Any<optgroup label=Men><option>M</optgroup><optgroup label=Women><option>M</select>",
    );
    assert_shows(&tab, &["combobox \"Port\" [suggests=\"Leith | ABD (Aberdeen)\"]", "group \"Women\":"]);
    let found = tab.snapshot_with(json!({ "interactive": true, "query": "women | aberdeen" }));
    assert!(found.contains("combobox \"Port\"") && found.contains("option \"M\""), "{found}");
}

#[test]
fn cells_with_only_an_icon_read_differently() {
    let fixture = Fixture::shared();
    let drawing = |path: &str| format!("<td><svg><path d='{path}'/></svg>");
    let tab = fixture.open(&format!(
        "{SIZED}<table><tr><td><i class='fas fa-star'></i><td><i class='far fa-star'></i>
        <td><i class='light red' style=background:red></i>{}{}{}</table>",
        drawing("M0 0h9"),
        drawing("M0 0v9"),
        drawing("M0 0h9"),
    ));
    let text = tab.snapshot();
    let hints: Vec<_> = text.lines().filter_map(|line| line.split('"').nth(1)).collect();
    assert_eq!(hints[..3], ["star filled", "star", "red"], "{text}");
    assert!(hints[3] != hints[4] && hints[3] == hints[5], "{text}");
}

#[test]
fn what_is_faded_or_parked_is_left_out_or_marked() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<button onclick=\"ask.style = ''\">Ask</button><button onclick='done.style.opacity = 1'>Save</button>
        <div id=ask role=dialog aria-label=Sure style='opacity:0;pointer-events:none'><button>Yes</button></div>
        <div style='position:fixed;scale:0'><button>Yes, really</button></div><p id=done style=opacity:0>Saved</p><p>Row <button style=opacity:0>Revealed</button></p>
        <nav style='position:fixed;left:0;width:200px;translate:-100%'><button>Drawer</button></nav>",
    );
    assert!(!tab.snapshot().contains("Yes"));
    assert_shows(&tab, &["paragraph [transparent]: Saved", "button \"Revealed\"", "button \"Drawer\" [offscreen]"]);
    assert_eq!(click(&tab, "Save"), "added:\n- Saved");
    assert!(click(&tab, "Ask").starts_with("dialog opened:\n- dialog \"Sure\""));
}

#[test]
fn rows_are_read_in_the_order_that_they_are_drawn() {
    let fixture = Fixture::shared();
    let list = |container: &str, styles: [&str; 3]| {
        let rows: String = ["c", "a", "b"]
            .iter()
            .zip(styles)
            .map(|(name, style)| format!("<p style='margin:0;height:20px;{style}'>{name}"))
            .collect();
        format!("<div style='position:relative;height:60px;{container}'>{rows}</div>")
    };
    let lists = [
        list("", ["position:absolute;top:40px", "position:absolute;top:0", "position:absolute;top:20px"]),
        list("", ["translate:0 40px", "translate:0 -20px", "translate:0 -20px"]),
        list("display:flex", ["order:3", "", ""]),
    ];
    assert_eq!(
        without_refs(&fixture.open(&lists.concat()).snapshot()).replace("- paragraph: ", "").replace('\n', ""),
        "abcabcabc"
    );
}

#[test]
fn a_change_of_looks_alone_is_told() {
    let fixture = Fixture::shared();
    let tab = fixture.open(&format!(
        r#"{SIZED}<style>.lit, [data-mode=night] {{ color: red }}</style>
        <button onclick="this.classList.add('lit')">Class</button><button onclick="this.style.color = 'red'">Style</button>
        <button aria-label=Shape onclick="this.innerHTML = '<svg><path d=M1,1h5 /></svg>'"><svg><path d=M1,1v5 /></svg></button>
        <button onclick="this.append(document.createElementNS('http://www.w3.org/2000/svg', 'svg'))">Tick</button>
        <button onclick="list.innerHTML = '<li>One<li class=lit>Two'">Redraw</button><ul id=list><li>One<li>Two</ul>
        <button onclick="box.dataset.mode = 'night'">Wrapper</button><div id=box><h2>Title</h2><p>Body</div>"#
    ));
    for (name, line) in [
        ("Class", "button \"Class\" (\"+lit\")"),
        ("Style", "button \"Style\" (\"color: red\")"),
        ("Shape", "button \"Shape\" (\"another picture\")"),
        ("Tick", "button \"Tick\" (\"icon added\")"),
        ("Redraw", "Two (\"+lit\")"),
        ("Wrapper", "## Title (\"around it: data-mode=night\")"),
    ] {
        assert_eq!(click(&tab, name), format!("restyled:\n- {line}"));
    }
}

#[test]
fn changes_to_the_markup_that_no_one_sees_are_not_told() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        r#"<style>.has-focus, .lit, button:hover { color: red }</style><p id=away hidden>Away</p>
        <button onclick="this.classList.add('has-focus', 'unstyled'); this.dataset.count = 1; away.className = 'lit';
        this.classList.add('lit'); this.classList.remove('lit'); this.style.cursor = 'wait'">Idle</button>"#,
    );
    assert_eq!(click(&tab, "Idle"), "nothing changed");
}

#[test]
fn the_entry_that_the_keys_reach_is_told() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<input aria-label=Town onkeydown=\"this.setAttribute('aria-activedescendant', 'ayr')\"><p id=ayr role=option>Ayr</p>
        <div role=menu><p role=menuitem tabindex=0 onkeydown=nextElementSibling.focus()>Cut<p role=menuitem tabindex=-1>Paste</div>",
    );
    for (start, reached) in [("Town", "option \"Ayr\" [highlighted]"), ("Cut", "menuitem \"Paste\" [highlighted]")] {
        tab.click(start);
        let told = changes(&tab.act("press", json!({ "key": "ArrowDown", "observe": true })));
        assert_eq!(told, format!("changed:\n- {reached}"));
    }
}

#[test]
fn what_appears_moves_no_look_alike_further_down() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<button onclick='extra.hidden = false'>Show</button><ol id=extra hidden><li>Zero<li>Half</ol>
        <ol><li>One<li>Two</ol><ol><li>Three<li>Four</ol>",
    );
    assert_eq!(click(&tab, "Show"), "added:\n- Zero\n- Half");
}

#[test]
fn a_card_that_comes_and_goes_is_told_once_and_by_name() {
    let fixture = Fixture::shared();
    let tab = fixture.open(&format!(
        "{SIZED}<button onclick='card.hidden = false'>Show</button><button onclick='this.remove()'><i class=fa-bell></i></button>
        <div id=card hidden onclick=0><p>Kettle</p><i class=fa-star></i></div>"
    ));
    assert_eq!(click(&tab, "Show").matches("Kettle").count(), 1);
    assert_eq!(click(&tab, "bell"), "removed:\n- button [hint=\"bell\"]");
}

#[test]
fn styles_in_a_secret_editor_give_none_of_it_away() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<div contenteditable aria-label=Key style=-webkit-text-security:disc><del>hunter1</del><b id=piece>hunter2</b></div>
        <button onclick=\"piece.style.color = 'red'\">Check</button>",
    );
    let told = click(&tab, "Check") + &tab.snapshot();
    assert!(told.starts_with("restyled:") && !told.contains("hunter"), "{told}");
}

#[test]
fn a_popup_that_is_clipped_to_nothing_is_closed() {
    let shut = [
        "clip-path:inset(0 0 100% 0)",
        "clip-path:circle(0)",
        "clip-path:polygon(0 0,100% 0,0 0)",
        "clip:rect(0,0,0,0)",
        "scale:0",
    ];
    let menus =
        shut.map(|style| format!("<div style='position:absolute;{style}'>Shut <a href=#>Rename</a></div>")).concat();
    let fixture = Fixture::shared();
    let tab = fixture.open(&format!(
        "<div style='position:absolute;top:90px;clip-path:inset(0 0 10% 0)'><a href=#>Trimmed</a></div>{menus}
        <span style='position:absolute;clip:rect(1px,1px,1px,1px)'>For listeners</span>
        <div style='position:fixed;top:100%'>Parked</div>"
    ));
    let snapshot = tab.snapshot();
    assert!(
        snapshot.contains("Trimmed") && snapshot.contains("For listeners") && !snapshot.contains("Rename"),
        "{snapshot}"
    );
    assert_eq!(tab.get("/text", json!({}))["text"], "Trimmed\nFor listeners");
}

#[test]
fn states_in_data_attributes_sort_classes_and_labels_are_marked() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<button data-state=active>Day</button><button data-state=inactive>Week</button><button data-selected=false>Year</button>
        <table><tr><th class='sorting sorting_desc'>Due<th class=desc>Notes</table>
        <label><input type=checkbox><span style='text-decoration:line-through'>Milk</span></label>",
    );
    assert_shows(
        &tab,
        &["button \"Day\" [current]", "button \"Week\"", "button \"Year\"", "checkbox \"Milk\" [struck]"],
    );
    assert_shows(&tab, &["columnheader [sorted=descending]: Due", "columnheader: Notes"]);
}

#[test]
fn rare_styles_are_seen_at_the_end_of_a_long_page() {
    let filler = "<p>Filler".repeat(400);
    for end in [
        "<style>@media screen { .old { text-decoration: line-through } .off { content-visibility: hidden } }</style>
        <p class=old>Was</p><div class=off>Skipped</div>",
        "<p style='text-decoration:line-through'>Was</p><div hidden=until-found>Skipped</div>",
        "<div><template shadowrootmode=open><style>p { text-decoration: line-through }</style><p>Was</template></div>",
    ] {
        let fixture = Fixture::shared();
        let tab = fixture.open(&format!("{filler}</p>{end}"));
        assert_shows(&tab, &["paragraph [struck]: Was"]);
        assert!(!tab.snapshot().contains("Skipped"));
        assert!(tab.get("/text", json!({}))["text"].as_str().unwrap().ends_with("~~Was~~"));
    }
}

#[test]
fn a_change_of_looks_is_told_in_any_shadow_root() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<div><template shadowrootmode=open><style>.lit { color: red }</style>
        <button onclick='this.className = `lit`'>Light</button></template></div>",
    );
    assert_eq!(click(&tab, "Light"), "restyled:\n- button \"Light\" (\"+lit\")");
}

#[test]
fn a_transparent_field_that_follows_the_caret_is_not_restyled() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<p id=screen></p><textarea aria-label=Terminal style='position:absolute;opacity:0;left:0'
        onkeydown='event.preventDefault(); this.style.left = `9px`; this.previousSibling.textContent = `$`'></textarea>",
    );
    tab.eval("document.querySelector('p').textContent = '>', document.querySelector('textarea').focus()");
    tab.snapshot();
    let told = changes(&tab.act("press", json!({ "key": "a", "observe": true })));
    assert!(told.contains('$') && !told.contains("restyled"), "{told}");
}

#[test]
fn get_gives_more_of_a_fields_suggestions() {
    let options: String = (1..=30).map(|number| format!("<option value=Gate{number}>")).collect();
    let fixture = Fixture::shared();
    let tab = fixture.open(&format!("<input aria-label=Exit list=gates><datalist id=gates>{options}</datalist>"));
    let facts = tab.get("/get", json!({ "ref": tab.ref_of("Exit") }));
    assert!(facts["suggestions"].as_str().unwrap().ends_with("Gate29 | Gate30"), "{facts}");
}
