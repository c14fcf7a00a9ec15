//! What takes clicks has a ref and a telling name, and nothing else passes for it.

use crate::support::*;

const SIZED: &str =
    "<meta charset=utf-8><style>i, svg { display: inline-block; width: 16px; height: 16px; background: teal }</style>";
const HEARD: &str = "<script>onclick = ({ target }) => report(target.closest('[data-says]')?.dataset.says)</script>";

/// The interactive snapshot's lines, without their refs.
fn controls(tab: &Tab) -> Vec<String> {
    let without_ref = |line: &str| {
        line.split(' ')
            .filter(|word| !word.starts_with("[ref=") && !word.starts_with("[nth="))
            .collect::<Vec<_>>()
            .join(" ")
    };
    tab.snapshot_with(json!({ "interactive": true })).lines().map(without_ref).collect()
}

#[test]
fn icons_with_no_sign_of_their_own_can_be_clicked() {
    let fixture = Fixture::shared();
    let tab = fixture.open(&format!(
        "{SIZED}<ul><li style=cursor:pointer>Lease <i class='fa fa-copy' data-says=copy></i><i class='bi bi-flag' data-says=flag></i>
        <li><i class=glyphicon-remove data-says=remove></i> Deed
        <li>Will <svg aria-hidden=true class='lucide lucide-download' data-says=download></svg>
        <li>Bond <span class=material-icons data-says=share>share</span></ul>
        <div>Blue <span class=chip-x data-says=close>×</span></div>
        <div role=tab>Draft <i class=icon-dismiss data-says=dismiss></i></div>{HEARD}"
    ));
    let text = tab.snapshot_with(json!({ "interactive": true }));
    let hints = ["copy", "flag", "remove", "download", "share", "close", "dismiss"];
    for hint in hints {
        tab.act("click", json!({ "ref": ref_in(&text, &format!("hint=\"{hint}\"")) }));
    }
    assert_eq!(fixture.site.reports(), hints);
}

#[test]
fn icons_that_only_adorn_get_no_line() {
    let fixture = Fixture::shared();
    let tab = fixture.open(&format!(
        "{SIZED}<h2><i class=fa-gear></i> Options</h2><p><i class=fa-calendar></i> Friday, 3 <span class=op>×</span> 4</p>
        <button><i class=fa-trash></i> Delete</button><ul><li style=cursor:pointer><i class=fa-pen></i> Edit title</ul>
        <div style=cursor:pointer>Sort <i class=fa-caret-down></i></div><div onclick=0><i class=fa-plus></i></div>"
    ));
    assert!(!tab.snapshot().contains("img"), "{}", tab.snapshot());
    assert_eq!(controls(&tab).last().unwrap(), "- generic [onclick] [hint=\"plus\"]");
}

#[test]
fn an_icon_is_refused_once_its_row_shows_another_record() {
    let fixture = Fixture::shared();
    let tab =
        fixture.open(&format!("{SIZED}<table><tr><td id=who>Ada<td><i class=icon-trash></i><tr><td>Bo<td></table>"));
    let bin = tab.ref_of("trash");
    tab.eval("who.textContent = 'Cy'");
    tab.refuses("click", json!({ "ref": bin }), "another record");
}

#[test]
fn a_grip_is_draggable() {
    let fixture = Fixture::shared();
    let tab = fixture.open(&format!("{SIZED}<ul><li><i class=drag-handle></i>Oak<li><span class=x>⠿</span></ul>"));
    assert_eq!(controls(&tab), ["- img [draggable] [hint=\"drag handle\"]", "- img [draggable] [hint=\"grip\"]"]);
}

#[test]
fn words_that_are_marked_or_drawn_as_links_are_controls() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<p>You may <span data-toggle=terms>read on</span> or <span style='color:navy;text-decoration:underline'>skip</span>,
        but <u>not both</u>. <span data-action='keyup->find#run'>Keys</span> <span data-toggle=tooltip>Tip</span>",
    );
    assert_eq!(controls(&tab), ["- generic \"read on\" [onclick]", "- generic \"skip\" [link-like]"]);
}

#[test]
fn controls_that_would_read_alike_are_told_apart() {
    let fixture = Fixture::shared();
    let tab = fixture.open(&format!(
        "{SIZED}<button id=earlier><i class=fa-arrow></i></button><button id=later><i class=fa-arrow></i></button>
        <button><i class=fa-caret></i></button><button><i class=fa-caret style='transform:rotate(90deg)'></i></button>
        <button title='Open May'>Open</button><button title='Open June'>Open</button><button title='Save all'>Save</button>
        <img role=button alt=Marker title=Harbour><div role=listbox><div role=option title=Elm>Elm</div></div>"
    ));
    let expected = [
        "- button [hint=\"arrow earlier\"]",
        "- button [hint=\"arrow later\"]",
        "- button [hint=\"caret\"]",
        "- button [hint=\"caret turned 90°\"]",
        "- button \"Open\" [hint=\"Open May\"]",
        "- button \"Open\" [hint=\"Open June\"]",
        "- button \"Save\"",
        "- button \"Marker\" [hint=\"Harbour\"]",
        "- listbox",
        "- option \"Elm\"",
    ];
    assert_eq!(controls(&tab), expected);
}

#[test]
fn stops_that_only_hold_the_focus_are_left_out() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<div tabindex=0></div><div tabindex=0 class=swatch style=height:20px></div>
        <span tabindex=0 style='position:fixed;width:1px;height:1px'></span>",
    );
    assert_eq!(controls(&tab), ["- generic [tabindex] [hint=\"swatch\"]"]);
}

#[test]
fn an_unnamed_field_in_a_table_is_hinted_by_its_header() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<table><tr><th colspan=2>Guest<th>Diet<tr><td>1<td><input name=f1>
        <td><select><optgroup label=None title=Other></optgroup></select></table><table><tr><td>Room<td><input name=f2></table>",
    );
    assert_eq!(
        controls(&tab),
        ["- textbox [hint=\"Guest\"]", "- combobox [hint=\"Diet\"]", "- textbox [hint=\"Room\"]"]
    );
}

#[test]
fn a_hint_leaves_out_the_prefix_of_the_apps_classes() {
    let fixture = Fixture::shared();
    let others: String = ('a'..='m').map(|letter| format!("<b class=acme-{letter}></b>")).collect();
    let tab = fixture.open(&format!(
        "{others}<button class=acme-ui-board-lane-card-flip-over></button><button><i class='fa fa-circle-thin'></i></button>"
    ));
    assert_eq!(controls(&tab), ["- button [hint=\"lane card flip over\"]", "- button [hint=\"circle\"]"]);
}

#[test]
fn the_controls_of_a_parked_panel_are_not_offered() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<footer style='position:fixed;bottom:0'><button>Console</button>
        <div style='position:absolute;top:100%;width:200px'><button>Under</button></div></footer>
        <nav style='position:absolute;left:-200px;width:200px;height:300px'><button>Beside</button>
        <button style='position:absolute;left:100%'>Handle</button></nav>
        <div style='position:fixed;right:0;width:90px;height:90px;overflow:auto'>
        <div style='position:absolute;top:5000px'><button>Scrolled</button></div></div>",
    );
    assert_eq!(controls(&tab), ["- button \"Console\"", "- button \"Handle\"", "- button \"Scrolled\""]);
}

#[test]
fn the_field_behind_an_editors_caret_is_listed() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<div><div style='width:3px;height:0;overflow:hidden'><textarea aria-label=Code></textarea></div><pre>1 + 1</pre></div>
        <div style='height:0;overflow:hidden'><textarea aria-label=Folded></textarea></div>",
    );
    assert_eq!(controls(&tab), ["- textbox \"Code\""]);
}

#[test]
fn a_part_of_the_page_that_listens_for_its_content_is_no_control() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<div onclick=0>No routines yet<form><button>Create</button></form></div>
        <svg width=900 height=500><g onclick=0><rect width=900 height=500 fill=white />
        <g><rect class=node onclick=0 width=120 height=30 fill=gold /><text x=20 y=20>Timer</text>
        <g class=port-input><rect class=port onclick=0 y=40 width=9 height=9 /></g>
        <g class=port-output><rect class=port onclick=0 x=110 y=40 width=9 height=9 /></g></g></g></svg>",
    );
    let lines = controls(&tab);
    assert_eq!(lines.len(), 4, "{lines:#?}");
    for (line, words) in lines.iter().zip(["Create", "\"Timer\"", "port input", "port output"]) {
        assert!(line.contains(words), "{lines:#?}");
    }
}

#[test]
fn a_list_of_controls_keeps_tooltips_and_old_prices() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<button aria-label=Seat data-tooltip=A1></button><button aria-label=Seat data-tooltip=A2></button>
        <a href=/mug>Mug <s>$9</s> $5</a><ul><li>Bill <span title=Archive><svg width=16 height=16></svg></span></ul>",
    );
    let lines = controls(&tab).join("\n");
    for hint in ["A1", "A2", "$9 is struck out", "Archive"] {
        assert!(lines.contains(&format!("[hint=\"{hint}\"]")), "no {hint} in:\n{lines}");
    }
}

#[test]
fn the_entries_of_a_listing_take_the_clicks_of_the_panel_around_it() {
    let fixture = Fixture::shared();
    let tab = fixture.open("<div onclick=0><div>Name</div><ul><li class=file>a.txt<li class=file>b.txt</ul></div>");
    let listed = ["- generic \"Name\" [onclick]", "- listitem \"a.txt\" [onclick]", "- listitem \"b.txt\" [onclick]"];
    assert_eq!(controls(&tab), listed);
}

#[test]
fn dividers_and_fields_that_trap_autofill_are_not_offered() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<ul onclick=0><li>Cut<li data-type=separator><div></div><li class=menu-divider></ul>
        <form style='position:relative;overflow:auto'><span style='position:absolute;top:-2000px'><input type=password></span>
        <div style='position:absolute;left:-5000px'><input aria-label=Website></div><input aria-label=Topic></form>",
    );
    assert_eq!(controls(&tab), ["- listitem \"Cut\" [onclick]", "- textbox \"Topic\""]);
}
