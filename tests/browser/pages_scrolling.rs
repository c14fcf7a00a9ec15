//! `scroll` moves what a person's wheel would.

use crate::support::*;

const TALL: &str = "<p style='height:5000px'><a href=#>Start</a></p>";

fn down(tab: &Tab, near: Option<&str>) -> Value {
    tab.act("scroll", json!({ "direction": "down", "amount": 120, "ref": near.map(|name| tab.ref_of(name)) }))
}

#[test]
fn a_frame_of_another_site_scrolls_by_its_ref_or_as_the_whole_app() {
    let fx = Fixture::shared();
    let url = fx.site.cross_site(&fx.site.page(TALL));
    for (rest, near) in [(TALL, Some("iframe")), ("", None)] {
        let tab = fx.open(&format!("<iframe src='{url}' style='width:90vw;height:90vh'></iframe>{rest}"));
        tab.act("wait", json!({ "loadState": "load" }));
        assert_eq!(down(&tab, near)["scroll"]["y"], 120);
        assert_eq!(tab.eval("scrollY"), 0);
    }
}

#[test]
fn a_frame_with_nothing_to_scroll_passes_it_on_to_the_page() {
    let fx = Fixture::shared();
    let inside = "<div style='height:100px;overflow:hidden'><button>Inside</button></div>";
    let tab = fx.open(&format!("<iframe src='{}' style='margin-top:300px'></iframe>{TALL}", fx.site.page(inside)));
    tab.act("wait", json!({ "text": "Inside" }));
    down(&tab, Some("Inside"));
    down(&tab, Some("iframe"));
    assert_eq!(tab.eval("scrollY"), 240);
}

#[test]
fn the_pane_of_an_app_comes_before_a_page_with_little_to_give_or_a_locked_one() {
    let fx = Fixture::shared();
    for html in [
        format!("<h1>Mail</h1><div id=pane style='height:100vh;overflow:auto'>{TALL}</div>"),
        format!(
            "<body style='overflow:hidden'>{TALL}<div id=pane style='position:fixed;inset:20%;overflow:auto'>{TALL}"
        ),
    ] {
        let tab = fx.open(&html);
        down(&tab, None);
        assert_eq!(tab.eval("[pane.scrollTop, scrollY]"), json!([120, 0]));
    }
}

#[test]
fn a_long_page_comes_before_a_pane_in_its_middle() {
    let fx = Fixture::shared();
    let tab = fx.open(&format!("<div id=pane style='height:60vh;overflow:auto'>{TALL}</div>{TALL}"));
    down(&tab, None);
    assert_eq!(tab.eval("[pane.scrollTop, scrollY]"), json!([0, 120]));
}

#[test]
fn a_box_that_moves_its_own_content_gets_one_turn_of_the_wheel() {
    let fx = Fixture::shared();
    for (rest, near) in [("<p style='height:5000px'>", Some("Start")), ("", None)] {
        let tab = fx.open(&format!(
            "<div id=box style='height:90vh;overflow:hidden'>{TALL}</div>{rest}<script>turns = [];
            box.addEventListener('wheel', event => {{
              event.preventDefault(); turns.push(event.deltaY); box.firstChild.style.translate = '0 -5px' }})</script>"
        ));
        let reply = down(&tab, near);
        assert!(reply["note"].as_str().unwrap().contains("moved its content"), "{reply}");
        assert_eq!(tab.eval("[turns, scrollY]"), json!([[120], 0]));
    }
}

#[test]
fn a_card_that_only_clips_lets_the_page_scroll() {
    let fx = Fixture::shared();
    let tab = fx.open(&format!("<div style='height:300px;overflow:hidden'><button>Card</button></div>{TALL}"));
    let reply = down(&tab, Some("Card"));
    assert_eq!((&reply["scroll"]["y"], reply.get("note")), (&json!(120), None));
}

#[test]
fn a_page_on_which_nothing_scrolls_gets_the_wheel() {
    let fx = Fixture::shared();
    let tab = fx.open("<p id=slide>One</p>");
    assert!(down(&tab, None)["note"].as_str().unwrap().contains("no further"));
    tab.eval("void (onwheel = () => slide.textContent = 'Two')");
    assert!(down(&tab, None)["note"].as_str().unwrap().contains("moved its content"));
}

#[test]
fn a_grid_that_listens_to_the_wheel_passively_gets_it() {
    let fx = Fixture::shared();
    let tab = fx.open(
        "<div id=grid role=grid aria-label=Stock style='height:300px;overflow:hidden'>From row 1</div>
        <script>grid.addEventListener('wheel', () => grid.textContent = 'From row 9', { passive: true })</script>",
    );
    assert!(down(&tab, Some("Stock"))["note"].as_str().unwrap().contains("moved its content"));
    assert_eq!(tab.eval("grid.textContent"), "From row 9");
}
