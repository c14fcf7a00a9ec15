//! What real apps do that once cost an agent a call, each on a page of its own.

use crate::support::*;

fn arrive(f: &Fixture, html: &str) -> (Tab, String) {
    let tab = f.open("");
    let reply = tab.post("/navigate", json!({ "url": f.site.page(html), "observe": true }));
    (tab, reply["changes"].as_str().unwrap().to_owned())
}

#[test]
fn a_field_with_a_click_listener_in_a_scripted_frame_takes_text() {
    let f = Fixture::shared();
    let tab = f.open(
        "<iframe id=editor></iframe><script>
         const inner = editor.contentDocument;
         window.field = inner.body.appendChild(inner.createElement('textarea'));
         field.placeholder = 'Body';
         field.addEventListener('click', () => {});
         </script>",
    );
    tab.act("type", json!({ "ref": tab.ref_of("Body"), "text": "typed" }));
    assert_eq!(tab.eval("field.value"), "typed");
}

#[test]
fn a_shared_worker_is_not_waited_for() {
    let f = Fixture::shared();
    let script = "onconnect = (event) => event.ports[0].postMessage('up')";
    let worker =
        f.site.route("/shared.js", move |_| Response::new(200, script).header("Content-Type", "text/javascript"));
    let (tab, view) =
        arrive(&f, &format!("<script>new SharedWorker('{worker}').port.onmessage = () => report(1)</script>"));
    f.site.wait_for_reports(1);
    assert!(!view.contains("still waiting"), "{view}");
    tab.act("wait", json!({ "loadState": "networkidle" }));
}

#[test]
fn a_heat_map_does_not_crowd_out_the_page() {
    let f = Fixture::shared();
    let cells =
        "<div class=day onclick='void 0' style='width:9px;height:9px;float:left;background:red'></div>".repeat(365);
    let (_, view) = arrive(&f, &format!("{cells}{}<a href=/new>New repository</a>", "<button>Buy</button>".repeat(5)));
    assert!(view.contains("New repository") && view.contains("×365"), "{view}");
    assert_eq!(view.matches("\"Buy\"").count(), 5);
}

#[test]
fn an_item_that_is_ticked_by_its_class_alone_is_seen_to_change() {
    let f = Fixture::shared();
    let tab = f.open("<a href=# class=item onclick=\"this.classList.toggle('checked'); return false\">bug</a>");
    let reply = tab.act("click", json!({ "ref": tab.ref_of("bug"), "observe": true }));
    assert!(reply["changes"].as_str().unwrap().contains("[looks checked]"), "{reply}");
}

#[test]
fn one_search_finds_several_things() {
    let f = Fixture::shared();
    let tab = f.open("<h1>Sign in</h1><input aria-label=Email><a href=/help>Email help</a><button>Go</button>");
    let found = tab.snapshot_with(json!({ "query": "button go | textbox email |" }));
    let expected = ["- textbox \"Email\"", "- button \"Go\""];
    assert_eq!(found.lines().map(|line| line.split(" [").next().unwrap()).collect::<Vec<_>>(), expected);
}
