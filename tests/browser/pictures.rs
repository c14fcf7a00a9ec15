//! Screenshots, labels and PDFs.

use crate::support::*;

const PLAIN: &str = "<style>html { scrollbar-width: none } body { margin: 0 } \
    button { position: absolute; width: 100px; height: 40px; border: 0; background: #f00; color: #f00 }</style>";

struct Image {
    reply: Value,
    url: String,
}

fn shoot(fixture: &Fixture, tab: &Tab, request: Value) -> Image {
    let reply = tab.post("/screenshot", request);
    let bytes = std::fs::read(reply["path"].as_str().unwrap()).unwrap();
    let name = reply["path"].as_str().unwrap().rsplit('/').next().unwrap();
    let url = fixture.site.route(&format!("/{name}"), move |_| Response::new(200, bytes.clone()));
    Image { reply, url }
}

impl Image {
    /// Its width and height, and the colour at a point. The browser does the decoding.
    fn look(&self, tab: &Tab, (x, y): (u32, u32)) -> Value {
        tab.eval(&format!(
            "(async () => {{
                const image = await createImageBitmap(await (await fetch('{}')).blob());
                const canvas = new OffscreenCanvas(image.width, image.height).getContext('2d');
                canvas.drawImage(image, 0, 0);
                return [image.width, image.height, [...canvas.getImageData({x}, {y}, 1, 1).data].slice(0, 3)];
            }})()",
            self.url
        ))
    }

    fn box_of(&self, name: &str) -> Option<[i64; 4]> {
        let note = self.reply["annotations"].as_array().unwrap().iter().find(|note| note["name"] == name)?;
        Some(["x", "y", "width", "height"].map(|side| note["box"][side].as_f64().unwrap().round() as i64))
    }
}

#[test]
fn an_element_far_down_a_cross_site_frame_is_cropped_exactly() {
    let fixture = Fixture::shared();
    let inner = fixture.site.page(&format!("{PLAIN}<button style='top: 900px; left: 30px'>Deep</button>"));
    let inner = fixture.site.cross_site(&inner);
    let tab =
        fixture.open(&format!("{PLAIN}<iframe src={inner} style='margin: 2000px 50px; border: 7px solid'></iframe>"));
    let image = shoot(&fixture, &tab, json!({ "ref": tab.ref_of("Deep") }));
    for corner in [(0, 0), (99, 39)] {
        assert_eq!(image.look(&tab, corner), json!([100, 40, [255, 0, 0]]));
    }
}

#[test]
fn an_element_taller_than_the_viewport_is_whole() {
    let fixture = Fixture::shared();
    let tab =
        fixture.open(&format!("{PLAIN}<div id=tall style='width: 50px; height: 1500px; background: #00f'></div>"));
    tab.act("resize", json!({ "width": 500, "height": 400 }));
    let image = shoot(&fixture, &tab, json!({ "element": "#tall" }));
    assert_eq!(image.look(&tab, (49, 1499)), json!([50, 1500, [0, 0, 255]]));
    assert_eq!(tab.eval("[innerWidth, innerHeight]"), json!([500, 400]));
}

#[test]
fn on_a_phone_boxes_are_in_pixels_of_the_image() {
    let fixture = Fixture::shared();
    for (head, scale) in [("<meta name=viewport content='width=device-width'>", 3.0), ("", 3.0 * 390.0 / 980.0)] {
        let tab = fixture.open(&format!("{head}{PLAIN}<button style='top: 200px; left: 100px'>Go</button>"));
        tab.post("/set/device", json!({ "name": "iPhone 14" }));
        tab.post("/reload", json!({}));
        let image = shoot(&fixture, &tab, json!({ "labels": true }));
        let expected = [100.0, 200.0, 100.0, 40.0].map(|length: f64| (length * scale).round() as i64);
        assert_eq!(image.box_of("Go"), Some(expected));
        let middle = ((150.0 * scale) as u32, (220.0 * scale) as u32);
        assert_eq!(image.look(&tab, middle), json!([1170, 1992, [255, 0, 0]]));
    }
}

#[test]
fn labels_show_over_a_modal_under_a_strict_policy_and_skip_what_a_pane_hides() {
    let fixture = Fixture::shared();
    let html = "<dialog><div><button>Seen</button><p></p><button>Cut</button></div></dialog><script>
        const [dialog, pane, gap] = document.querySelectorAll('dialog, div, p');
        pane.style.cssText = 'height: 60px; overflow: auto'; gap.style.height = '80px'; dialog.showModal()</script>";
    let policy = "style-src 'none'; require-trusted-types-for 'script'";
    let url =
        fixture.site.route("/strict", move |_| Response::new(200, html).header("Content-Security-Policy", policy));
    let tab = fixture.api.open(&url);
    let markup = tab.eval("document.documentElement.outerHTML");

    let image = shoot(&fixture, &tab, json!({ "labels": true, "fullPage": true }));
    let [x, y, _, height] = image.box_of("Seen").unwrap();
    let colour = &image.look(&tab, (x as u32 + 1, (y + height / 2) as u32))[2];
    assert!(colour[0] != colour[1] || colour[1] != colour[2], "the outline is missing: {colour}");
    assert_eq!(image.box_of("Cut"), None);
    assert_eq!(tab.eval("document.documentElement.outerHTML"), markup);
}

#[test]
fn a_very_long_page_is_scaled_down_and_says_by_how_much() {
    let fixture = Fixture::shared();
    let tab = fixture.open(&format!("{PLAIN}<div style='height: 40000px; background: #000'></div>"));
    tab.act("resize", json!({ "width": 800, "height": 400 }));
    let image = shoot(&fixture, &tab, json!({ "fullPage": true }));
    assert_eq!(image.reply["scale"], 0.05);
    assert_eq!(image.look(&tab, (20, 1990)), json!([40, 2000, [0, 0, 0]]));
}

#[test]
fn a_slender_area_of_a_tab_that_has_long_been_out_of_sight_is_captured() {
    let fixture = Fixture::shared();
    let page = format!(
        "{PLAIN}<nav style='width: 800px; height: 10px; background: #00f'></nav>
        <div style='width: 800px; height: 199990px; background: #000'></div>"
    );
    let [bar, whole] = [(); 2].map(|()| fixture.open(&page));
    // The browser stops drawing a hidden tab some seconds after its last use, and announces nothing.
    fixture.open("<p>In front").act("wait", json!({ "timeMs": 10_000 }));
    let image = shoot(&fixture, &bar, json!({ "element": "nav" }));
    assert_eq!(image.look(&bar, (799, 9)), json!([800, 10, [0, 0, 255]]));
    let seen = shoot(&fixture, &whole, json!({ "fullPage": true })).look(&whole, (2, 1990));
    assert_eq!((&seen[1], &seen[2]), (&json!(2000), &json!([0, 0, 0])));
}

#[test]
fn what_cannot_be_captured_is_refused_with_the_cause() {
    let fixture = Fixture::shared();
    let tab = fixture.open("<p hidden>x</p><button onclick='alert(1)'>Warn</button>");
    let refusal = |request| tab.request("POST", "/screenshot", request);
    assert!(refusal(json!({ "element": "#absent" })).error(500).contains("no element matches"));
    assert!(refusal(json!({ "element": "p", "timeoutMs": 3000 })).error(500).contains("hidden"));
    assert!(refusal(json!({ "type": "gif" })).error(400).contains("png"));
    tab.click("Warn");
    assert!(refusal(json!({})).error(409).contains("dialog"));
}

#[test]
fn a_pdf_is_a_whole_file() {
    let fixture = Fixture::shared();
    let tab = fixture.open(&"<h1 style='break-after: page'>Chapter</h1>".repeat(30));
    let pdf = std::fs::read(tab.post("/pdf", json!({}))["path"].as_str().unwrap()).unwrap();
    assert!(pdf.starts_with(b"%PDF-") && pdf.trim_ascii_end().ends_with(b"%%EOF"));
}

#[test]
fn a_pdf_has_the_paper_that_the_page_asks_for() {
    let fixture = Fixture::shared();
    let tab = fixture.open("<style>@page { size: 4in 2in }</style>Ticket");
    let pdf = std::fs::read(tab.post("/pdf", json!({}))["path"].as_str().unwrap()).unwrap();
    assert!(String::from_utf8_lossy(&pdf).contains("/MediaBox [0 0 288 144]"));
}

/// A tab with a view of 500 by 400 and no scroll bars.
fn small(fixture: &Fixture, html: &str) -> Tab {
    let tab = fixture.open("<p>");
    tab.act("resize", json!({ "width": 500, "height": 400 }));
    let url = fixture.site.page(&format!("{PLAIN}<style>* {{ scrollbar-width: none }}</style>{html}"));
    tab.post("/navigate", json!({ "url": url }));
    tab
}

const LONG: &str = "<div style='height: 1000px'></div><div style='height: 100px; background: #00f'></div>";

#[test]
fn the_whole_page_of_an_app_has_the_end_of_its_pane_and_leaves_it_as_it_was() {
    let fixture = Fixture::shared();
    let shells = [
        "<body style='height: 100vh; overflow: hidden; display: flex; flex-direction: column'>
            <nav style='flex: 0 0 50px'></nav><div id=pane style='flex: 1; min-height: 0; overflow: auto'>",
        "<div style='position: fixed; inset: 0; display: grid; grid-template-rows: 50px 1fr'>
            <nav></nav><div id=pane style='overflow: auto'>",
        "<div id=pane style='position: absolute; inset: 50px 0 0; overflow-y: scroll; scroll-behavior: smooth'>",
    ];
    for shell in shells {
        let tab = small(&fixture, &format!("{shell}{LONG}"));
        tab.eval("pane.scrollTo({ top: 120, behavior: 'instant' })");
        let state =
            "[pane.scrollTop, pane.clientHeight, scrollY, document.getAnimations().length, document.body.outerHTML]";
        let before = tab.eval(state);
        let image = shoot(&fixture, &tab, json!({ "fullPage": true }));
        assert_eq!(image.look(&tab, (250, 1140)), json!([500, 1150, [0, 0, 255]]), "{shell}");
        assert_eq!((tab.eval(state), &image.reply["note"]), (before, &Value::Null));
    }
}

#[test]
fn the_whole_page_of_an_app_in_a_frame_is_shown_or_said_to_be_missing() {
    let fixture = Fixture::shared();
    let inner = fixture.site.page(&format!("{PLAIN}{LONG}"));
    let shell = |url: &str| {
        small(
            &fixture,
            &format!("<iframe src={url} style='display: block; border: 0; width: 100%; height: 100vh'></iframe>"),
        )
    };
    let tab = shell(&inner);
    assert_eq!(
        shoot(&fixture, &tab, json!({ "fullPage": true })).look(&tab, (250, 1090)),
        json!([500, 1100, [0, 0, 255]])
    );
    shell(&fixture.site.cross_site(&inner));
    let outcome = fixture.try_cli(&["screenshot", "--full-page"]);
    assert!(outcome.stderr.contains("a frame fills the page") && outcome.stdout.trim().ends_with(".png"));
}

#[test]
fn a_pane_that_cannot_be_unfolded_is_noted() {
    let fixture = Fixture::shared();
    let tab = small(&fixture, &format!("<div style='height: 100vh; min-height: 0 !important; overflow: auto'>{LONG}"));
    assert!(tab.post("/screenshot", json!({ "fullPage": true }))["note"].as_str().unwrap().contains("700 px more"));
}

#[test]
fn an_element_larger_than_its_pane_is_whole() {
    let fixture = Fixture::shared();
    let tab = small(
        &fixture,
        "<div style='height: 200px'><div style='height: 100%; width: 200px; overflow: auto'><div style='height: 300px'></div>
        <div id=chart style='width: 700px; height: 900px; background: #00f'></div><div style='height: 300px'></div></div></div>
        <div style='height: 2000px; background: #f00'></div>",
    );
    let image = shoot(&fixture, &tab, json!({ "element": "#chart" }));
    for corner in [(0, 0), (699, 899)] {
        assert_eq!(image.look(&tab, corner), json!([700, 900, [0, 0, 255]]));
    }
    assert_eq!((tab.eval("chart.parentNode.clientHeight"), &image.reply["note"]), (json!(200), &Value::Null));
}

#[test]
fn an_element_that_is_cut_off_for_good_is_cropped_and_noted() {
    let fixture = Fixture::shared();
    let tall = "<button style='position: static; display: block; height: 300px; background: #00f'>Tall</button>";
    let framed = fixture.site.cross_site(&fixture.site.page(&format!("{PLAIN}{tall}")));
    for html in [
        format!("<div style='height: 100px; overflow: clip'>{tall}</div>"),
        format!("<iframe src={framed} style='height: 100px; border: 0'></iframe>"),
    ] {
        let tab = small(&fixture, &html);
        let image = shoot(&fixture, &tab, json!({ "ref": tab.ref_of("Tall") }));
        assert_eq!(image.look(&tab, (5, 99)), json!([100, 100, [0, 0, 255]]));
        assert!(image.reply["note"].as_str().unwrap().contains("only a part"));
    }
}

#[test]
fn the_whole_page_has_what_is_drawn_only_once_it_is_seen() {
    let fixture = Fixture::shared();
    let svg =
        "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'><rect width='9' height='9' fill='#00f'/></svg>";
    let image =
        fixture.site.route("/late.svg", move |_| Response::new(200, svg).header("Content-Type", "image/svg+xml"));
    let tab = small(
        &fixture,
        &format!(
            "<style>.part {{ display: block; width: 100%; height: 100px }} .blue {{ background: #00f }}
            #fades {{ opacity: 0; transition: opacity 60s }} #fades.seen {{ opacity: 1 }}</style>
            <div style='height: 1000px'></div><div id=fades class='part blue'>.</div><div id=fills class=part></div>
            <img id=late class=part data-src={image}><div class=part style='content-visibility: auto'><div class='part blue'></div></div>
            <div style='height: 600px'></div><script>
            const watch = (part, react) => new IntersectionObserver(([entry]) => react(entry.isIntersecting)).observe(part);
            watch(fades, seen => fades.classList.toggle('seen', seen));
            watch(fills, seen => seen && fills.classList.add('blue'));
            watch(late, seen => seen && (late.src = late.dataset.src))</script>"
        ),
    );
    tab.eval("scrollTo(0, 30)");
    let image = shoot(&fixture, &tab, json!({ "fullPage": true }));
    for y in [1050, 1150, 1250, 1350] {
        assert_eq!(image.look(&tab, (250, y)), json!([500, 2000, [0, 0, 255]]), "at {y}");
    }
    assert_eq!((tab.eval("scrollY"), &image.reply["note"]), (json!(30), &Value::Null));
}

#[test]
fn a_section_that_stays_blank_is_noted() {
    let fixture = Fixture::shared();
    let tab = small(&fixture, &format!("{LONG}<section style='height: 300px; opacity: 0'>Never</section>"));
    assert!(tab.post("/screenshot", json!({ "fullPage": true }))["note"].as_str().unwrap().contains("stayed blank"));
}

#[test]
fn a_pdf_of_an_app_has_all_the_pages_of_its_pane() {
    let fixture = Fixture::shared();
    let rows = "<p style='height: 1in; margin: 0'>Row".repeat(12);
    for shell in ["height: 100vh", "position: fixed; inset: 0"] {
        let tab = small(
            &fixture,
            &format!(
                "<style>@page {{ size: 4in 4in; margin: 0 }}</style><div id=pane style='{shell}; overflow: auto'>{rows}"
            ),
        );
        tab.eval("pane.scrollTop = 90");
        let pdf = std::fs::read(tab.post("/pdf", json!({}))["path"].as_str().unwrap()).unwrap();
        assert_eq!(String::from_utf8_lossy(&pdf).matches("/MediaBox").count(), 3, "{shell}");
        assert_eq!(tab.eval("pane.scrollTop"), 90);
    }
}

#[test]
fn the_content_of_a_dialog_in_the_middle_of_the_view_is_whole() {
    let fixture = Fixture::shared();
    let tab = small(
        &fixture,
        &format!(
            "<div style='position: fixed; top: 50%; translate: 0 -50%; width: 300px; max-height: 200px; overflow: auto'><div id=terms>{LONG}"
        ),
    );
    assert_eq!(
        shoot(&fixture, &tab, json!({ "element": "#terms" })).look(&tab, (5, 1099)),
        json!([300, 1100, [0, 0, 255]])
    );
}

#[test]
fn a_page_that_may_run_no_script_is_unfolded_too() {
    let fixture = Fixture::shared();
    let html = format!("<!doctype html>{PLAIN}<div style='height: 100vh; overflow: auto'>{LONG}");
    let url = fixture
        .site
        .route("/inert", move |_| Response::new(200, html.clone()).header("Content-Security-Policy", "sandbox"));
    let image = shoot(&fixture, &fixture.api.open(&url), json!({ "fullPage": true }));
    assert_eq!(image.look(&fixture.open("<p>"), (250, 1090))[2], json!([0, 0, 255]));
}

#[test]
fn a_section_that_a_style_sheet_fades_in_on_scrolling_is_shown() {
    let fixture = Fixture::shared();
    let tab = small(
        &fixture,
        "<style>@keyframes rise { from { opacity: 0 } }</style><div style='height: 900px'></div>
        <div style='height: 200px; background: #00f; animation: rise both; animation-timeline: view()'></div>",
    );
    assert_eq!(shoot(&fixture, &tab, json!({ "fullPage": true })).look(&tab, (5, 1000))[2], json!([0, 0, 255]));
}

#[test]
fn a_bar_over_an_element_is_told_of() {
    let fixture = Fixture::shared();
    let tab = small(
        &fixture,
        "<nav style='position: fixed; top: 0; width: 100%; height: 40px; background: #00f'></nav>
        <p id=under style='margin: 0; height: 80px'>Under<p id=clear>Clear",
    );
    let note_on = |element| shoot(&fixture, &tab, json!({ "element": element })).reply["note"].clone();
    assert_eq!(note_on("#under"), "something that is fixed to the view covers a part of the element");
    assert_eq!(note_on("#clear"), Value::Null);
}

#[test]
fn a_clip_shows_what_a_click_at_its_pixels_hits() {
    let fixture = Fixture::shared();
    let fitted = "<meta name=viewport content='width=device-width'>";
    for (device, head) in [(None, ""), (Some("iPhone 13"), fitted), (Some("iPhone 13"), "")] {
        let tab = fixture.open("<p>");
        device.inspect(|name| drop(tab.post("/set/device", json!({ "name": name }))));
        let html = format!(
            "{head}{PLAIN}<div style='height: 9000px'></div><button style='top: 3100px; left: 60px'>Red</button>"
        );
        tab.post("/navigate", json!({ "url": fixture.site.page(&html) }));
        tab.eval("scrollTo(0, 3000)");
        let image = shoot(&fixture, &tab, json!({ "clip": "50,90,120,60" }));
        let scale = if device.is_some() { 3 } else { 1 };
        assert_eq!(image.reply["scale"], f64::from(scale));
        assert_eq!(image.reply["origin"], json!({ "x": 50.0, "y": 90.0 }));
        for (inset, colour) in [(9, [255, 255, 255]), (11, [255, 0, 0])] {
            assert_eq!(
                image.look(&tab, (inset * scale, inset * scale)),
                json!([120 * scale, 60 * scale, colour]),
                "{html}"
            );
        }
        assert_eq!(tab.act("clickCoords", json!({ "x": 70, "y": 110 }))["element"], "button \"Red\"");
    }
}

#[test]
fn a_clip_may_be_a_box_out_of_view_but_not_out_of_the_page() {
    let fixture = Fixture::shared();
    let tab = small(&fixture, &format!("<button style='top: 20px'>Red</button>{LONG}"));
    tab.eval("scrollTo(0, 500)");
    let place = tab.get("/get", json!({ "ref": tab.ref_of("Red") }))["box"].take();
    assert_eq!(shoot(&fixture, &tab, json!({ "clip": place })).look(&tab, (0, 0)), json!([100, 40, [255, 0, 0]]));
    let cut = shoot(&fixture, &tab, json!({ "clip": "-10,550,60,500" }));
    assert_eq!(cut.look(&tab, (0, 49)), json!([50, 50, [0, 0, 255]]));
    assert!(cut.reply["note"].to_string().contains("edge") && cut.reply["origin"]["x"] == 0.0, "{}", cut.reply);
    assert_eq!(shoot(&fixture, &tab, json!({ "fullPage": true })).reply["origin"], json!({ "x": 0.0, "y": -500.0 }));
    for (request, cause) in [
        (json!({ "clip": "0,700,9,9" }), "outside the page"),
        (json!({ "clip": "0,0,9" }), "four numbers"),
        (json!({ "clip": "0,0,9,9", "fullPage": true }), "clip goes with none"),
    ] {
        assert!(tab.request("POST", "/screenshot", request).error(400).contains(cause), "{cause}");
    }
}

#[test]
fn every_door_takes_a_clip_and_says_how_its_pixels_become_points() {
    let fixture = Fixture::with_config(json!({}));
    let tab = fixture.open("<p>");
    tab.post("/set/device", json!({ "name": "iPhone 13" }));
    let flow = fixture.home().try_cli_with_input(&["run", "-"], b"screenshot --clip 10,20,30,40");
    let call = json!({ "action": "screenshot", "clip": "10,20,30,40", "targetId": tab.id });
    for said in [
        fixture.try_cli(&["screenshot", "--clip", "10,20,30,40"]).stderr,
        flow.stdout + &flow.stderr,
        crate::mcp::call_tool(fixture.home(), call).unwrap(),
    ] {
        assert!(said.contains("divide image pixels by 3, then add 10,20"), "{said}");
    }
    assert!(fixture.cli(&["history"]).contains("screenshot --clip '10,20,30,40'"));
}
