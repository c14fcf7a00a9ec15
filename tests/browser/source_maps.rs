//! Positions that go through source maps, and what is left out from before a navigation.

use crate::support::*;

/// Its second line comes from line 41 of the source, and its third from line 51.
const SCRIPT: &str = "function fail() {\nthrow new TypeError('no cart') }\nconsole.warn('built'); setTimeout(fail)\n";
const MAP: &str = r#"{"version":3,"sources":["../src/cart.ts"],"names":[],"mappings":";AAwCI;AAUA"}"#;

fn serve_script(site: &Site, path: &str, map: &str) -> String {
    let script = format!("{SCRIPT}//# sourceMappingURL={map}");
    site.route(path, move |_| Response::new(200, script.clone()).header("Content-Type", "text/javascript"))
}

fn inline_map() -> String {
    format!("data:application/json;base64,{}", data_encoding::BASE64.encode(MAP.as_bytes()))
}

fn errors(tab: &Tab, count: usize) -> Vec<Value> {
    eventually_some("the errors", || {
        tab.get("/errors", json!({}))["errors"].as_array().filter(|errors| errors.len() == count).cloned()
    })
}

#[test]
fn a_place_is_that_of_the_source_wherever_its_map_is() {
    let fixture = Fixture::shared();
    let site = &fixture.site;
    site.route("/out/a.map", |_| Response::new(200, MAP));
    serve_script(site, "/out/a.js", "a.map");
    serve_script(site, "/out/b.js", &inline_map());
    let in_eval = json!(format!("{SCRIPT}//# sourceURL={}\n//# sourceMappingURL={}", site.url("/x/c"), inline_map()));
    let source = site.url("/src/cart.ts");
    for html in [
        "<script src=/out/a.js></script>".to_owned(),
        "<script type=module src=/out/b.js></script>".to_owned(),
        "<script>new Worker('/out/a.js')</script>".to_owned(),
        format!("<script>eval({in_eval})</script>"),
        format!("\n\n<p><script>{SCRIPT}//# sourceMappingURL={}</script>", inline_map()),
    ] {
        let tab = fixture.open(&html);
        let error = eventually_some("an error", || tab.get("/errors", json!({}))["errors"].get(0).cloned());
        assert_eq!(error["location"], json!({ "url": source, "lineNumber": 40, "columnNumber": 4 }), "{html}");
        assert!(error["stack"].as_str().unwrap().contains(&format!("at fail ({source}:41:5)")), "{error}");
        let messages = tab.get("/console", json!({ "level": "warn" }));
        assert_eq!(messages["messages"][0]["location"]["lineNumber"], 50, "{html}: {messages}");
    }
    assert!(fixture.cli(&["errors"]).contains(&format!("TypeError: no cart (at {source}:41:5)")));
    assert_eq!(site.requests("/out/b.js").len(), 1);
}

#[test]
fn a_place_stays_as_it_is_when_its_map_is_missing_elsewhere_or_of_a_later_page() {
    let fixture = Fixture::shared();
    let site = &fixture.site;
    let foreign = site.cross_site(&site.route("/foreign.map", |_| Response::new(200, MAP)));
    let scripts = [("/a.js", "gone.map"), ("/b.js", &foreign), ("/c.js", "data:,nonsense")];
    let tags = scripts.map(|(path, map)| format!("<script src={}></script>", serve_script(site, path, map)));
    let tab = fixture.open(&(tags.concat() + "<script>setInterval(() => { debugger }, 1)</script>"));
    for error in errors(&tab, 3) {
        assert!(error["location"]["url"].as_str().unwrap().ends_with(".js") && error["location"]["lineNumber"] == 1);
    }
    assert!(site.requests("/foreign.map").is_empty());
    assert_eq!(tab.eval("new Promise(done => setTimeout(done, 10, 'runs'))"), "runs");

    serve_script(site, "/d.js", &inline_map());
    let tab = fixture.open("<script>onerror = () => report('thrown')</script><script src=/d.js></script>");
    site.wait_for_reports(1);
    tab.post("/reload", json!({}));
    let lines: Vec<_> = errors(&tab, 2).iter().map(|error| error["location"]["lineNumber"].clone()).collect();
    assert_eq!(lines, [1, 40]);
    let recent = tab.get("/errors", json!({ "sinceNavigation": true }));
    assert_eq!((recent["errors"].as_array().unwrap().len(), &recent["earlier"]), (1, &json!(1)));
}
