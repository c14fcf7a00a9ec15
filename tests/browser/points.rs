//! What a click at a point says that it hit.

use std::time::{Duration, Instant};

use crate::mcp::call_tool;
use crate::support::*;

const AT_CORNER: &str = "position: absolute; left: 0; top: 0; width: 100px; height: 40px";
/// A click waits this long to learn what is in a frame. On a busy machine it then names only the frame.
const TIME_FOR_FRAME: Duration = Duration::from_millis(1250);

fn click_at(tab: &Tab, x: u32, y: u32) -> (Value, Value) {
    let mut reply = tab.act("clickCoords", json!({ "x": x, "y": y }));
    (reply["element"].take(), reply["ref"].take())
}

#[test]
fn a_click_names_the_control_around_the_point_as_it_was_before_the_click() {
    let fixture = Fixture::shared();
    let tab = fixture.open(&format!(
        "<button style='{AT_CORNER}' onclick='this.remove()'><b style='display: block; height: 100%'>Dismiss</b></button>"
    ));
    let reference = tab.ref_of("Dismiss");
    assert_eq!(click_at(&tab, 50, 20), (json!("button \"Dismiss\""), json!(reference)));
    assert_eq!(click_at(&tab, 50, 20), (Value::Null, Value::Null));
}

#[test]
fn a_click_names_what_is_in_a_closed_shadow_root_of_a_scaled_cross_site_frame() {
    let fixture = Fixture::shared();
    let inner = fixture.site.cross_site(&fixture.site.page(&format!(
        "<x-pair><template shadowrootmode=closed><button style='{AT_CORNER}'>Left</button>
        <button style='{AT_CORNER}; left: 100px'>Right</button></template></x-pair>"
    )));
    let tab = fixture.open(&format!(
        "<iframe src={inner} style='position: absolute; left: 200px; top: 100px; border: 0; scale: 0.5; transform-origin: 0 0'></iframe>"
    ));
    for (x, name) in [(245, "Left"), (255, "Right")] {
        let hit = eventually_some("a click that had time to read the frame", || {
            let began = Instant::now();
            Some(click_at(&tab, x, 110)).filter(|_| began.elapsed() < TIME_FOR_FRAME)
        });
        assert_eq!(hit, (json!(format!("button \"{name}\"")), json!(tab.ref_of(name))));
    }
}

#[test]
fn every_door_says_what_was_hit() {
    let fixture = Fixture::with_config(json!({}));
    let tab = fixture.open(&format!("<button style='{AT_CORNER}'>Send</button>"));
    let flow = fixture.home().try_cli_with_input(&["run", "-"], b"click-coords 9 9");
    for said in [
        fixture.cli(&["click-coords", "9", "9"]),
        flow.stdout + &flow.stderr,
        call_tool(fixture.home(), json!({ "action": "clickCoords", "x": 9, "y": 9, "targetId": tab.id })).unwrap(),
    ] {
        assert!(said.contains("button \"Send\" [ref=e1]"), "{said}");
    }
}

#[test]
fn a_click_names_the_control_that_its_hover_brings_up() {
    let fixture = Fixture::shared();
    let tab = fixture.open(&format!(
        "<style>.late {{ display: none }} div:hover .late {{ display: block }}</style>
        <div><button style='{AT_CORNER}'>Open</button><button class=late style='{AT_CORNER}'>Delete</button></div>"
    ));
    assert_eq!(click_at(&tab, 50, 20).0, "button \"Delete\"");
}
