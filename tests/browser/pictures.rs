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
