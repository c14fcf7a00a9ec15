//! A click or hover lands on the element that was named, or on nothing.

use crate::support::*;

/// Keeps the id of whatever gets a click, in a list that can be read with no wait.
const CLICKS: &str =
    "<script>clicks = []; addEventListener('click', e => clicks.push(e.composedPath()[0].id))</script>";

#[track_caller]
fn assert_clicks(html: &str, name: &str, ids: &[&str]) {
    let fx = Fixture::shared();
    let tab = fx.open(&format!("{CLICKS}{html}"));
    tab.click(name);
    assert_eq!(tab.eval("clicks"), json!(ids));
}

#[track_caller]
fn assert_refused(html: &str, name: &str, reason: &str) {
    let fx = Fixture::shared();
    let tab = fx.open(&format!("{CLICKS}{html}"));
    tab.times_out("click", json!({ "ref": tab.ref_of(name) }), reason);
    assert_eq!(tab.eval("clicks"), json!([]));
}

#[test]
fn a_shape_that_leaves_its_middle_empty_is_hit() {
    let corner = "clip-path:polygon(0 0,30% 0,0 30%);width:200px;height:200px";
    assert_clicks(&format!("<button id=b style='{corner}' aria-label=Corner></button>"), "Corner", &["b"]);
    let ring = "<svg width=300 height=300><circle id=c role=button aria-label=Ring cx=150 cy=150 r=120 fill=none
        stroke=red stroke-width=3 /></svg>";
    assert_clicks(ring, "Ring", &["c"]);
}

#[test]
fn a_link_without_a_box_is_hit_through_its_content() {
    assert_clicks("<a href=# style='display:contents'><b id=b>Bare</b></a>", "Bare", &["b"]);
    assert_clicks("<a href=#><b id=b style='float:right'>Afloat</b></a>", "Afloat", &["b"]);
}

#[test]
fn a_tall_element_in_a_small_pane_is_hit() {
    let html = "<div style='height:40px;overflow:auto'><button id=b style='height:4000px'>Tall</button></div>";
    assert_clicks(html, "Tall", &["b"]);
}

#[test]
fn a_bar_over_most_of_the_view_is_scrolled_clear_of() {
    for edge in ["top", "bottom"] {
        let html = format!(
            "<div style='position:fixed;{edge}:0;width:100%;height:80vh'></div>
            <p style='height:200vh'></p><button id=b>Far</button><p style='height:200vh'></p>"
        );
        assert_clicks(&html, "Far", &["b"]);
    }
}

#[test]
fn a_link_inside_a_label_is_left_alone() {
    let html = "<input id=box type=checkbox style='position:absolute;left:-9999px'>
        <label id=label for=box>Yes, <a href=#>I have read all of the terms of sale</a>.</label>";
    assert_clicks(html, "checkbox", &["label", "box"]);
}

#[test]
fn an_icon_with_its_own_listener_in_the_middle_of_a_row_is_left_alone() {
    let html = "<div id=row role=button aria-label=Draft style='width:300px;display:flex;justify-content:center'>
        <svg id=bin width=60 height=30></svg></div>";
    assert_clicks(html, "Draft", &["row"]);
}

#[test]
fn a_menu_item_is_pressed_through_the_link_that_it_wraps() {
    assert_clicks("<li role=menuitem><a id=a href=# style='display:block'>Print</a></li>", "menuitem", &["a"]);
}

#[test]
fn a_row_that_another_control_fills_is_refused() {
    let html = "<div role=link aria-label=Open><button style='display:block;width:100%'>Erase</button></div>";
    assert_refused(html, "Open", "without pressing <button> \"Erase\"");
}

#[test]
fn a_refusal_names_its_cause() {
    let wall = "<button>Buy</button><div id=consent style='position:fixed;inset:0'><p style='height:99%'>Cookies</div>";
    assert_refused(wall, "Buy", "is covered by <div id=\"consent\"> \"Cookies\"");
    assert_refused("<div role=button aria-disabled=true>Buy</div>", "Buy", "is disabled");
    assert_refused("<a href=# style='pointer-events:none'>Buy</a>", "Buy", "no pointer events");
}

#[test]
fn a_cover_that_the_hover_brings_gets_no_click() {
    let html = "<button onpointerover='ad.hidden = false'>Play</button>
        <div id=ad hidden style='position:fixed;inset:0'></div>";
    assert_refused(html, "Play", "is covered by <div id=\"ad\">");
}

#[test]
fn a_button_that_the_blur_of_a_field_pushes_away_gets_one_press_and_one_click() {
    let fx = Fixture::shared();
    let tab = fx.open(&format!(
        "{CLICKS}<input id=mail onblur='hint.hidden = false'><p id=hint hidden style='height:80px'>Required</p>
        <div><button id=send onmousedown='presses++'>Send</button></div><script>presses = 0; mail.focus()</script>"
    ));
    tab.click("Send");
    assert_eq!(tab.eval("[presses, clicks]"), json!([1, ["send"]]));
}

#[test]
fn an_option_that_the_press_opens_under_the_pointer_is_not_chosen() {
    let fx = Fixture::shared();
    let tab = fx.open(
        "<button onpointerdown='menu.hidden = false'>Sort</button>
        <div id=menu role=option hidden onpointerup='chosen = true' style='position:fixed;inset:0'>Oldest</div>",
    );
    tab.click("Sort");
    assert_eq!(tab.eval("[menu.hidden, 'chosen' in window]"), json!([false, false]));
}

#[test]
fn a_button_that_a_script_keeps_moving_is_hit() {
    let html = "<button id=b style='position:absolute;width:120px'>Drift</button><script>let step = 0;
        (function move() { b.style.left = 200 + 100 * Math.sin(step++ / 20) + 'px'; requestAnimationFrame(move) })()
        </script>";
    assert_clicks(html, "Drift", &["b"]);
}

#[test]
fn a_row_that_scrolling_hands_to_another_record_is_refused() {
    let html = "<p style='height:300vh'></p><button id=row>Remove Ada</button>
        <script>onscroll = () => row.textContent = 'Remove Grace'</script>";
    assert_refused(html, "Remove Ada", "new snapshot");
}

#[test]
fn a_document_that_was_written_over_is_still_guarded() {
    let fx = Fixture::shared();
    let tab = fx.open("<p>old");
    tab.eval("(document.write('<button onclick=\"pressed = true\">New</button>'), document.close())");
    tab.click("New");
    assert_eq!(tab.eval("pressed"), true);
}

#[test]
fn frames_are_reached_through_any_flat_transform_and_a_partial_cover() {
    let fx = Fixture::shared();
    let keys: String =
        (0..12).map(|n| format!("<button style='width:70px' onclick='report({n})'>K{n}</button>")).collect();
    let url = fx.site.cross_site(&fx.site.page(&keys));
    let styles = ["rotate:30deg", "zoom:1.5", "transform:skewX(20deg) scale(-.7,.7)", "margin-top:150vh;height:200vh"];
    for style in styles {
        fx.open(&format!("<div style='margin:90px;scale:.9'><iframe src='{url}' style='{style}'></iframe></div>"))
            .click("K6");
    }
    let wide = fx.site.cross_site(&fx.site.page("<button style='width:100%' onclick='report(6)'>Wide</button>"));
    let cover = "<i style='position:fixed;left:100px;top:0;width:120px;height:100%' onclick='report(`cover`)'></i>";
    fx.open(&format!("<iframe src='{wide}'></iframe>{cover}")).click("Wide");
    assert_eq!(fx.site.wait_for_reports(5), [6; 5]);
}

#[test]
fn a_phone_that_shows_a_wide_page_small_is_aimed_at_correctly() {
    let fx = Fixture::shared();
    let tab = fx.open(&format!(
        "{CLICKS}<p style='height:3000px;width:2500px'></p><button id=b style='margin-left:2200px'>Far</button>"
    ));
    tab.post("/set/device", json!({ "name": "iPhone 14" }));
    tab.click("Far");
    assert_eq!(tab.eval("clicks"), json!(["b"]));
}

#[test]
fn a_dialog_on_the_press_leaves_no_button_or_modifier_held() {
    let fx = Fixture::shared();
    let tab = fx.open(
        "<button onmousedown='alert(1)'>Ask</button><button onclick='seen = [event.buttons, event.shiftKey]'>Next</button>",
    );
    let reply = tab.act("click", json!({ "ref": tab.ref_of("Ask"), "modifiers": ["Shift"] }));
    assert_eq!(reply["blockedByDialog"], true);
    tab.post("/hooks/dialog", json!({ "accept": true }));
    tab.click("Next");
    assert_eq!(tab.eval("seen"), json!([0, false]));
}

#[test]
fn a_refused_click_leaves_no_guard_behind() {
    let fx = Fixture::shared();
    let tab = fx.open(&format!(
        "{CLICKS}<button onpointerover='ad.hidden = false'>Play</button><p id=ad hidden style='position:fixed;inset:0;margin:0'>"
    ));
    tab.times_out("click", json!({ "ref": tab.ref_of("Play") }), "is covered");
    tab.act("clickCoords", json!({ "x": 200, "y": 200 }));
    assert_eq!(tab.eval("clicks"), json!(["ad"]));
}

#[test]
fn a_link_that_only_a_style_or_an_image_map_draws_is_hit() {
    let card = "<style>a::after { content:''; position:absolute; inset:0 }</style><p style='height:200vh'></p>
        <div style='position:relative;height:90px'>A fine kettle<a id=a href=# aria-label=Kettle></a></div>";
    assert_clicks(card, "Kettle", &["a"]);
    let map = "<p style='height:200vh'></p><img usemap=#m width=400 height=300 src='data:image/svg+xml,
        <svg xmlns=\"http://www.w3.org/2000/svg\"/>'><map name=m><area id=isle shape=circle coords=333,41,5 href=#
        alt=Isle><area id=sea shape=default href=# alt=Sea></map>";
    assert_clicks(map, "Isle", &["isle"]);
}

#[test]
fn a_control_that_comes_out_when_its_row_is_hovered_is_hit() {
    let html = "<style>li:not(:hover) button { opacity:0; pointer-events:none }</style>
        <li>Milk <button id=b>Remove</button>";
    assert_clicks(html, "Remove", &["b"]);
}

#[test]
fn a_frame_that_the_hover_brings_gets_no_click() {
    let fx = Fixture::shared();
    let tab = fx.open(&format!(
        "<button onmousemove='ad.hidden = false'>Play</button>
        <iframe id=ad hidden style='position:fixed;inset:0' src='{}'></iframe>",
        fx.site.page("<script>onpointerdown = () => report()</script>")
    ));
    tab.times_out("click", json!({ "ref": tab.ref_of("Play") }), "is covered by <iframe");
    assert_eq!(fx.site.reports(), [] as [Value; 0]);
}

#[test]
fn a_frame_that_may_run_no_scripts_is_usable() {
    let fx = Fixture::shared();
    let done = fx.site.page("<p>Thanks");
    let form = fx.site.page(&format!(
        "<form action='{done}'><input name=q aria-label=Field><p style='height:900px'></p><button>Send</button></form>"
    ));
    for sandbox in ["allow-forms", "allow-forms allow-same-origin"] {
        let tab = fx.open(&format!("<iframe sandbox='{sandbox}' src='{form}'></iframe>"));
        tab.act("type", json!({ "ref": tab.ref_of("Field"), "text": "hello" }));
        tab.act("type", json!({ "ref": tab.ref_of("Field"), "text": "!", "slowly": true }));
        tab.click("Send");
        tab.act("wait", json!({ "text": "Thanks" }));
    }
}

#[test]
fn a_part_that_has_only_a_listener_is_left_alone() {
    for (tag, attributes) in [("div", "role=button"), ("a", "href=#")] {
        let html = format!(
            "<{tag} {attributes} id=row aria-label=Draft style='display:flex;justify-content:center'><span id=bin>erase
            </span></{tag}><script>bin.addEventListener('click', () => {{}})</script>"
        );
        assert_clicks(&html, "Draft", &["row"]);
    }
}

#[test]
fn a_narrow_gap_between_covers_is_found() {
    let html = "<style>body > * { position:fixed; top:0; left:0; height:50px }</style>
        <button id=b style='width:400px'>Pay</button><i style='width:130px'></i><i style='left:150px;width:300px'></i>";
    assert_clicks(html, "Pay", &["b"]);
}

#[test]
fn a_short_animation_that_always_starts_again_is_not_waited_out() {
    let html = "<button id=b>Nudge</button>
        <script>(function go() { b.animate({ translate: '3px' }, 1500).onfinish = go })()</script>";
    assert_clicks(html, "Nudge", &["b"]);
}

#[test]
fn a_press_that_no_click_follows_is_noted() {
    let fx = Fixture::shared();
    let tab = fx.open(
        "<button onmousedown='disabled = true'>Once</button><button onmousedown='this.remove()'>Gone</button>
        <p onpointerdown='setPointerCapture(event.pointerId)'><button>Slide</button>",
    );
    for (name, cause) in [("Once", "disabled it"), ("Gone", "removed it"), ("Slide", "capture the pointer")] {
        let reply = tab.click(name);
        assert!(reply["note"].as_str().is_some_and(|note| note.contains(cause)), "{reply}");
    }
}

#[test]
fn a_placeholder_that_a_widget_lays_over_its_field_is_no_cover() {
    let html = "<div style='position:relative;cursor:pointer'><input aria-label=Fruit>
        <span id=hint style='position:absolute;inset:0'>Choose one</span></div>";
    assert_clicks(html, "Fruit", &["hint"]);
    assert_refused(&html.replace("inset:0", "inset:0;cursor:wait"), "Fruit", "is covered");
}

#[test]
fn a_caption_that_lets_the_pointer_through_is_pressed_where_it_is_drawn() {
    let (shape, caption) = (
        "<rect id=shape width=200 height=60 fill=teal />",
        "<text x=20 y=30 role=img aria-label=Timer pointer-events=none>Timer</text>",
    );
    assert_clicks(&format!("<svg><g>{shape}{caption}</g></svg>"), "Timer", &["shape"]);
    assert_refused(&format!("<svg><g>{caption}{shape}</g></svg>"), "Timer", "is covered");
    let faded =
        "<div style='cursor:pointer'><p role=img aria-label=Buy style='pointer-events:none;opacity:.4'>Buy</div>";
    assert_refused(faded, "Buy", "no pointer events");
}
