//! Dragging, scrolling and the raw mouse.

use crate::support::*;

const CARD_AND_BIN: &str = "<style>p { width:100px; height:60px; margin:0 }</style>
    <p role=button draggable=true ondragstart='event.dataTransfer.setData(`text`, `card`)'>Card</p>";
const BIN: &str =
    "<p role=button ondragover='return false' ondrop='report(event.dataTransfer.getData(`text`))'>Bin</p>";

fn from_to(tab: &Tab, start: &str, end: &str) -> Value {
    let snapshot = tab.snapshot();
    json!({ "startRef": ref_in(&snapshot, start), "endRef": ref_in(&snapshot, end) })
}

#[test]
fn an_html_drag_reaches_a_target_far_down_or_in_a_frame() {
    let fx = Fixture::shared();
    for rest in
        [format!("<div style='height:300vh'></div>{BIN}"), format!("<iframe src='{}'></iframe>", fx.site.page(BIN))]
    {
        let tab = fx.open(&format!("{CARD_AND_BIN}{rest}"));
        tab.act("drag", from_to(&tab, "Card", "Bin"));
    }
    assert_eq!(fx.site.wait_for_reports(2), ["card"; 2]);
}

#[test]
fn a_drop_that_nothing_takes_or_a_covered_target_is_a_failure() {
    let fx = Fixture::shared();
    let tab = fx.open(&format!("{CARD_AND_BIN}<p role=button>Wall</p>"));
    tab.refuses("drag", from_to(&tab, "Card", "Wall"), "did not take the drop");
    let tab = fx.open(&format!("{CARD_AND_BIN}{BIN}<i style='position:fixed;inset:65px 0 0'></i>"));
    tab.times_out("drag", from_to(&tab, "Card", "Bin"), "is covered by <i>");
}

#[test]
fn a_drag_that_times_out_as_it_starts_is_given_up_and_the_browser_lives() {
    let fx = Fixture::shared();
    for event in ["dragstart", "dragenter"] {
        let tab = fx.open(&format!(
            "{CARD_AND_BIN}{BIN}<script>addEventListener('{event}', () => {{
                for (const end = Date.now() + 2500; Date.now() < end; );
            }}, {{ once: true }})</script>"
        ));
        let mut fields = from_to(&tab, "Card", "Bin");
        fields["timeoutMs"] = json!(2000);
        assert!(tab.try_act("drag", fields.clone()).error(500).contains("timed out"));
        fields["timeoutMs"] = json!(60_000);
        tab.act("drag", fields);
    }
    assert_eq!(fx.site.wait_for_reports(2), ["card"; 2]);
}

#[test]
fn a_drag_goes_before_or_after_along_either_axis() {
    let fx = Fixture::shared();
    for (flow, along) in [("column", "event.offsetY < 30"), ("row", "event.offsetX < 30")] {
        let tab = fx.open(&format!(
            "<style>p {{ width:60px; height:60px; margin:0 }}</style>
            <div id=list style='display:flex;flex-flow:{flow};user-select:none' onpointerdown='held = event.target'
              onpointerup='event.target[{along} ? `before` : `after`](held)'><p role=button>A<p role=button>B<p role=button>C</div>"
        ));
        for (position, order) in [("before", "BAC"), ("after", "BCA")] {
            let mut fields = from_to(&tab, "A", "C");
            fields["position"] = json!(position);
            tab.act("drag", fields);
            assert_eq!(tab.eval("list.textContent"), order);
        }
    }
}

#[test]
fn a_drag_by_an_offset_moves_that_far() {
    let fx = Fixture::shared();
    let tab = fx.open(
        "<button style='margin:99px'>Grip</button><script>onmousedown = down =>
        onmouseup = up => moved = [up.x - down.x, up.y - down.y]</script>",
    );
    tab.act("drag", json!({ "startRef": tab.ref_of("Grip"), "offsetX": 120, "offsetY": -30 }));
    assert_eq!(tab.eval("moved"), json!([120, -30]));
}

#[test]
fn a_tab_behind_another_takes_input_that_goes_frame_by_frame() {
    let fx = Fixture::shared();
    let front = fx.open("<p>In front");
    let tab = fx.open(
        "<button style='margin:99px'>Grip</button><input id=note aria-label=Note><p id=clock></p><script>
        (function tick(now) { clock.textContent = now; requestAnimationFrame(tick) })();
        onmousedown = down => onmouseup = up => moved = up.x - down.x</script>",
    );
    fx.api.post("/tabs/focus", json!({ "targetId": front.id }));
    let text = "more keys than its timeout has seconds";
    tab.act("type", json!({ "ref": tab.ref_of("Note"), "text": text, "slowly": true, "timeoutMs": 30_000 }));
    tab.act("drag", json!({ "startRef": tab.ref_of("Grip"), "offsetX": 120, "timeoutMs": 15_000 }));
    assert_eq!(tab.eval("[note.value, moved]"), json!([text, 120]));
}

#[test]
fn the_raw_mouse_keeps_its_place_and_buttons_between_calls() {
    let fx = Fixture::shared();
    let tab = fx.open(
        "<script>seen = []; onmousedown = onmousemove = onmouseup = onwheel =
        e => { e.type == 'mousemove' && !e.buttons || seen.push([e.type, e.x, e.y, e.buttons, e.deltaY].join()) }</script>",
    );
    tab.act("mouse", json!({ "event": "down", "x": 10, "y": 20 }));
    tab.act("mouse", json!({ "event": "move", "x": 50, "y": 60 }));
    tab.act("mouse", json!({ "event": "up" }));
    tab.act("mouse", json!({ "event": "wheel", "deltaY": 40 }));
    let seen = ["mousedown,10,20,1,", "mousemove,50,60,1,", "mouseup,50,60,0,", "wheel,50,60,0,40"];
    assert_eq!(tab.eval("[...new Set(seen)]"), json!(seen));
}

#[test]
fn the_raw_mouse_carries_an_html_drag() {
    let fx = Fixture::shared();
    let tab = fx.open(&format!("{CARD_AND_BIN}{BIN}"));
    for (event, y) in [("down", 30), ("move", 50), ("move", 100), ("up", 100)] {
        tab.act("mouse", json!({ "event": event, "x": 50, "y": y }));
    }
    assert_eq!(fx.site.wait_for_reports(1), ["card"]);
}

#[test]
fn scroll_moves_the_page_and_says_when_it_is_at_the_end() {
    let fx = Fixture::shared();
    let tab = fx.open("<html style='scroll-behavior:smooth'><p style='height:5000px'>");
    assert_eq!(tab.act("scroll", json!({ "direction": "down", "amount": 300 }))["scroll"]["y"], 300);
    let end = tab.act("scroll", json!({ "direction": "bottom" }));
    assert_eq!((&end["scroll"]["y"], end.get("note")), (&tab.eval("scrollY"), None));
    assert!(tab.act("scroll", json!({ "direction": "down" }))["note"].as_str().unwrap().contains("no further"));
}

#[test]
fn scroll_finds_the_main_pane_or_the_one_around_a_ref() {
    let fx = Fixture::shared();
    let tab = fx.open(
        "<style>body { display:flex; height:100vh; margin:0 } div { overflow:auto } p { height:5000px }</style>
        <div id=side><p><a href=#>Inbox</a></div><div id=main style='flex:1'><p></div>",
    );
    tab.act("scroll", json!({ "direction": "down", "amount": 100 }));
    tab.act("scroll", json!({ "direction": "down", "amount": 7, "ref": tab.ref_of("Inbox") }));
    assert_eq!(tab.eval("[main.scrollTop, side.scrollTop]"), json!([100, 7]));
}

#[test]
fn an_item_is_picked_up_by_its_grip() {
    let fx = Fixture::shared();
    let tab = fx.open(
        "<p role=button onpointerdown='held = event.target.id'><b id=dots style='cursor:grab'>⠿</b> Long chore</p>",
    );
    tab.act("drag", json!({ "startRef": tab.ref_of("Long chore"), "offsetY": 50 }));
    assert_eq!(tab.eval("held"), "dots");
}

#[test]
fn a_row_has_more_signs_of_a_grip_than_a_box() {
    let fx = Fixture::shared();
    let rows = [
        ("<b id=part>☰</b>", "part"),
        ("<b id=part title=Reorder>=</b>", "part"),
        ("<b class=resize-handle>=</b>", "row"),
    ];
    for (part, held) in rows {
        let tab =
            fx.open(&format!("<ul><li id=row role=option onpointerdown='held = event.target.id'>{part} Chore</ul>"));
        tab.act("drag", json!({ "startRef": tab.ref_of("Chore"), "offsetY": 50 }));
        assert_eq!(tab.eval("held"), held, "{part}");
    }
}
