//! A name means one element or none, and never a neighbour's.

use std::sync::{Mutex, mpsc};

use crate::support::*;

/// What a click on `name` reported, or why it was refused.
fn clicked(fixture: &Fixture, html: &str, name: &str) -> Result<Value, String> {
    let (tab, earlier) = (fixture.open(html), fixture.site.reports().len());
    let reply = tab.try_act("click", json!({ "ref": name, "timeoutMs": 30_000 }));
    let reported = fixture.site.reports().get(earlier).cloned();
    tab.act("close", json!({}));
    reported.ok_or_else(|| reply.error(500).to_owned())
}

/// `$` in `html` becomes a handler that reports the element's `id`.
fn handled(html: &str) -> String {
    html.replace('$', "onclick='event.stopPropagation(); report(this.id)'")
}

#[test]
fn a_name_is_any_of_the_words_that_a_person_would_use() {
    let fixture = Fixture::shared();
    for (html, name) in [
        ("<h2>Save</h2><button id=it $>💾 SAVE…</button><button $>Save all</button>", r#""save""#),
        ("<button id=it $ aria-label='Dismiss the notice'>Got it</button>", r#""Got it""#),
        ("<a href=# id=it $>Inbox <span style='background: red'>12</span></a>", r#"link "Inbox 7""#),
        ("<button id=it $><span role=img aria-label=search>?</span> Look up</button>", r#"button "Look up""#),
        ("<input id=it $ aria-label=q placeholder='Search the shop'>", r#"searchbox "Search the shop""#),
        ("<button id=it $><i class='fa fa-trash'></i></button>", r#"button "trash""#),
        ("<table><tr><td>Width *<td><input $><tr><td>Height *<td><input id=it $></table>", r#""Height""#),
        ("<p><input type=checkbox $> Milk <input type=checkbox id=it $> Sugar", r#"checkbox "Sugar""#),
        (
            "<div><span>Sort by</span> <span id=it></span></div><script>it.append('date'); onclick = (e) => report(e.target.id)</script>",
            r#""date""#,
        ),
        ("<a href=# id=it $><h3>Viewer</h3><p>Can read all boards</p></a>", r#""Viewer""#),
        (
            "<div style='cursor: pointer' onclick=report(event.target.id)><p id=it>Save as</p><p>Print it</p><p>Delete it</p></div>",
            r#""Save as""#,
        ),
        ("<li role=menuitem><a href=# id=it $>Rename</a></li>", r#""Rename""#),
        ("<button disabled>Send</button><button id=it $>Send</button>", r#""Send""#),
        ("<button disabled>Send</button><button id=it $>Send</button><button $>Send</button>", r#""Send" nth 2"#),
        (
            "<div id=host></div><script>host.attachShadow({ mode: 'closed' }).innerHTML = `<button id=it $>Deep</button>`</script>",
            r#""Deep""#,
        ),
    ] {
        assert_eq!(clicked(&fixture, &handled(html), name), Ok(json!("it")), "{html}");
    }
}

#[test]
fn a_part_of_the_words_is_no_name() {
    let fixture = Fixture::shared();
    for (html, name, offered) in [
        (
            "<button $ style='display: flex'>Delete <b>all files</b></button>",
            r#""Delete""#,
            r#"button "Delete all files" [ref="#,
        ),
        ("<a href=# $>Invoice <b>41</b></a>", r#"link "Invoice""#, "Invoice 41"),
        ("<a href=# $>Save</a>", r#"button "Save""#, r#"link "Save""#),
    ] {
        assert!(clicked(&fixture, &handled(html), name).is_err_and(|error| error.contains(offered)), "{html}");
    }
}

/// Three records, of which the middle one has no button.
fn records(record: &str) -> String {
    let one = |(name, action): (&str, &str)| record.replace("NAME", name).replace("ACTION", action);
    let [oak, ash] = ["Oak", "Ash"].map(|id| handled(&format!("<button id={id} $>Cancel</button>")));
    [("Oak", &*oak), ("Elm", "<em>Shipped</em>"), ("Ash", &ash)].map(one).concat()
}

#[test]
fn in_means_the_record_that_holds_the_text_however_it_is_built() {
    let fixture = Fixture::shared();
    for record in [
        "<ul><li>NAME – 40 kg ACTION</ul>",
        "<div><span>NAME</span> <span>40 kg</span> ACTION</div>",
        "<div class=card><div class=head><h3>NAME</h3><small>today</small></div><div class=foot><p>40 kg</p>ACTION</div></div>",
        "<h2>NAME</h2><p>40 kg</p>ACTION",
        "<dl><dt>NAME<dd>40 kg ACTION</dl>",
        "<div class=row><span>NAME</span> ACTION</div>",
        "<p>NAME ACTION</p>",
        "<div class=css-NAME1><p class=css-NAME2>NAME</p><p>40 kg</p>ACTION</div>",
        "<ul><li><a href=#><div>NAME</div><div>Owner</div></a> ACTION</ul>",
        "<fieldset><legend>NAME</legend>ACTION</fieldset>",
        "<div><input value=NAME aria-label=Tree> ACTION</div>",
    ] {
        let html = format!("<p>Elm</p><div>{}</div>", records(record));
        assert_eq!(clicked(&fixture, &html, r#""Cancel" in "Ash""#), Ok(json!("Ash")), "{record}");
        let refusal = clicked(&fixture, &html, r#""Cancel" in "Elm""#).unwrap_err();
        assert!(refusal.contains(r#"button "Cancel" in "Oak"#), "{record}: {refusal}");
    }
}

#[test]
fn a_grid_needs_no_wrappers_for_its_rows() {
    let rows = ["Oak", "Elm", "Ash"].map(|id| format!("<i>{id}</i><i>40 kg</i><button id={id} $>Cancel</button>"));
    let html = handled(&format!("<div style='display: grid'>{}</div>", rows.concat()));
    for id in ["Oak", "Elm", "Ash"] {
        assert_eq!(clicked(&Fixture::shared(), &html, &format!(r#""Cancel" in "{id}""#)), Ok(json!(id)));
    }
}

#[test]
fn a_lone_control_among_rows_with_no_wrappers_belongs_to_its_line() {
    let fixture = Fixture::shared();
    for html in [
        "<div style='display: grid; grid-template-columns: 1fr 1fr'><i>Order 1</i><i>locked</i><i>Order 12</i>BUTTON</div>",
        "<div>Order 1<br>Order 12 BUTTON</div>",
        "<div><b>Order 1</b> shipped<hr><b>Order 12</b> pending BUTTON</div>",
    ] {
        let html = handled(&html.replace("BUTTON", "<button id=it $>Cancel</button>"));
        assert!(clicked(&fixture, &html, r#""Cancel" in "Order 1""#).is_err(), "{html}");
        assert_eq!(clicked(&fixture, &html, r#""Cancel" in "Order 12""#), Ok(json!("it")), "{html}");
    }
}

#[test]
fn in_takes_no_record_that_only_resembles_or_lies_under_the_named_one() {
    let fixture = Fixture::shared();
    for (html, place) in [
        ("<ul><li>Smith, John <button $>Delete</button><li>Smith <button>Edit</button></ul>", "Smith"),
        ("<ul><li>Paris – Texas <button $>Delete</button><li>Paris <button>Edit</button></ul>", "Paris"),
        ("<ul><li>Report (2) <button $>Delete</button><li>Plan <button>Edit</button></ul>", "Report"),
        ("<ul><li>Report (2) <button $>Delete</button><li>Plan <button>Edit</button></ul>", "Report (3)"),
        ("<ul><li>Ada<p>Hello</p><ul><li>Bob<p>A reply</p><button $>Delete</button></ul></ul>", "Ada"),
        (
            "<div><div class=row><b>Ada</b> owner</div><div class=row><b>Bob</b> guest <button $>Delete</button></div></div>",
            "Ada",
        ),
        ("<div style='display: grid'><button>Edit</button><i>Ada</i><button $>Delete</button><i>Bob</i></div>", "Ada"),
        ("<div><i>Cy</i><button $>Delete</button><i>Ada</i> <i>Bob</i><button $>Delete</button></div>", "Ada"),
        (
            "<div style='display: grid'><i>Ada</i><i></i><i>Bob</i><button $>Delete</button><i>Cy</i><button $>Delete</button></div>",
            "Ada",
        ),
        ("<table><tr><td rowspan=2>Ada<td><button $>Delete</button><tr><td><button $>Delete</button></table>", "Ada"),
    ] {
        assert!(clicked(&fixture, &handled(html), &format!(r#""Delete" in "{place}""#)).is_err(), "{html}");
    }
}

#[test]
fn a_field_never_gets_its_neighbours_label() {
    let fixture = Fixture::shared();
    let grid = "<div style='display: grid; grid-template-columns: 1fr 1fr'>";
    for html in [
        "<div>Red <input type=checkbox> Green <input type=checkbox id=it> Blue <input type=checkbox></div>",
        "<div>Red <input type=checkbox> Green <input type=checkbox id=it> (optional)</div>",
        "<div>Colours: <input type=checkbox> Red <input type=checkbox id=it> Green <input type=checkbox> (other)</div>",
        "<div>Colours: <input type=checkbox> Red <input type=checkbox id=it> Green</div>",
        "<div><input><label>Red</label><input id=it><label>Green</label><input><label>Blue</label></div>",
        "<h2>Mix</h2><div><input id=it><label>Green</label></div><div><input><label>Blue</label></div>",
        "<div>Red <input> px</div><div>Green <span><input id=it> px</span></div>",
        &format!("{grid}<div>Red</div><div>Green</div><input><input id=it></div>"),
        "<table><tr><td>Green<td>Red<tr><td><input id=it><td><input></table>",
        "<table><tr><td><input type=checkbox id=it><td>Green<tr><td><input type=checkbox><td>Red</table>",
        "<label>Green</label><div><div><button>Bold</button><button>Link</button></div><div contenteditable id=it></div></div>",
    ] {
        let tab = fixture.open(html);
        tab.act("fill", json!({ "fields": [{ "ref": "\"Green\"", "value": "1" }] }));
        assert_eq!(
            tab.eval("it.type === 'checkbox' ? it.checked : (it.value ?? it.textContent) === '1'"),
            true,
            "{html}"
        );
    }
}

#[test]
fn a_click_on_a_rows_text_leaves_its_checkbox_alone() {
    let fixture = Fixture::shared();
    for row in [
        "<ul><li><input type=checkbox $><label id=it>Milk</label></ul>",
        "<table><tr><td id=it>Milk<td><input type=checkbox $></table>",
    ] {
        let html = handled(&format!("{row}<script>onclick = (event) => report(event.target.id)</script>"));
        assert_eq!(clicked(&fixture, &html, r#""Milk""#), Ok(json!("it")), "{row}");
    }
}

#[test]
fn places_nest_and_reach_into_frames() {
    let fixture = Fixture::shared();
    let list = |owner: &str| {
        format!("<ul><li>Ann <button id={owner} $>Edit</button><li>Ann Marie <button $>Edit</button></ul>")
    };
    let framed = fixture.site.cross_site(&fixture.site.page(&handled(&list("guest"))));
    let html = handled(&format!("<h2>Staff</h2>{}<h2>Guests</h2><iframe src={framed}></iframe>", list("staff")));
    assert_eq!(clicked(&fixture, &html, r#""Edit" in "Ann" in "Staff""#), Ok(json!("staff")));
    assert_eq!(clicked(&fixture, &html, r#""Edit" in listitem "Ann" in "Guests""#), Ok(json!("guest")));
    assert!(clicked(&fixture, &html, r#""Edit" in "Ann""#).unwrap_err().contains("matches 2 elements"));
}

#[test]
fn only_a_modal_puts_a_twin_out_of_reach() {
    let fixture = Fixture::shared();
    let page =
        "<p style='height: 90vh'>Terms</p><button $>OK</button><p style='height: 200vh'></p><button $>OK</button>";
    let ok = "<button id=it $>OK</button>";
    for modal in [
        format!("<dialog id=box>{ok}</dialog><script>box.showModal()</script>"),
        format!(
            "<div style='position: fixed; inset: 0'></div><div style='position: fixed; top: 40%; left: 40%'>{ok}</div>"
        ),
    ] {
        assert_eq!(clicked(&fixture, &handled(&format!("{page}{modal}")), r#""OK""#), Ok(json!("it")), "{modal}");
    }
    for other in [
        format!("<div style='position: fixed; inset: 80vh 0 0; background: white'>{ok}</div>"),
        format!("<div style='position: fixed; inset: 0; z-index: -1'></div>{ok}"),
    ] {
        let refusal = clicked(&fixture, &handled(&format!("{page}{other}")), r#""OK""#).unwrap_err();
        assert!(refusal.contains("matches 3 elements"), "{other}: {refusal}");
    }
}

#[test]
fn every_name_that_a_refusal_offers_works() {
    let fixture = Fixture::shared();
    let html = handled(
        "<button id=1 $>Add</button><button id=2 $>Add</button><nav aria-label=Side><button id=3 $>Add</button></nav>",
    );
    let refusal = clicked(&fixture, &html, r#""Add""#).unwrap_err();
    let offered = refusal.lines().skip(1).map(|line| line[2..].split_once(" [ref=").unwrap().0);
    assert_eq!(offered.map(|name| clicked(&fixture, &html, name).unwrap()).collect::<Vec<_>>(), ["1", "2", "3"]);
}

#[test]
fn a_name_waits_for_the_step_before_even_if_nobody_observed_it() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<button id=next>Next</button><script>let step = 1;
        next.onclick = async () => { report(step); await fetch('/step'); setTimeout(() => step++, 20); next.title = step }</script>",
    );
    let next = json!({ "kind": "click", "ref": "\"Next\"", "timeoutMs": 30_000 });
    tab.post("/act", next.clone());
    let batch = tab.act("batch", json!({ "actions": [next, next] }));
    assert_eq!(fixture.site.reports(), [1, 2, 3]);
    assert_eq!(batch["results"][1]["element"], "button \"Next\"");
}

#[test]
fn a_button_is_not_pressed_again_while_its_server_has_not_answered() {
    let fixture = Fixture::shared();
    let (release, held) = mpsc::channel::<()>();
    let held = Mutex::new(held);
    fixture.site.route("/pay", move |_| Response::new(200, format!("{:?}", held.lock().unwrap().recv())));
    let tab = fixture.open("<button onclick=\"report(); fetch('/pay')\">Pay</button>");
    tab.act("click", json!({ "ref": "\"Pay\"" }));
    let again = tab.try_act("click", json!({ "ref": "\"Pay\"", "timeoutMs": 2000 }));
    assert!(again.error(500).contains("the server to answer the last press"), "{}", again.error(500));
    drop(release);
    assert_eq!(fixture.site.reports().len(), 1);
}

#[test]
fn names_serve_wherever_refs_do() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<a href=#>Town</a><label>Town <input id=town></label><label><input type=checkbox id=gift> Gift</label>
        <div role=dialog aria-modal=false><h2>Summary</h2><p>Two chairs</p></div><p>Elsewhere</p>",
    );
    let filled = tab.act(
        "fill",
        json!({ "fields": [{ "ref": "\"Town\"", "value": "Oslo" }, { "ref": "\"Gift\"", "value": true }] }),
    );
    assert_eq!(
        (&filled["elements"][1]["element"], tab.eval("[town.value, gift.checked]")),
        (&json!("checkbox \"Gift\""), json!(["Oslo", true]))
    );
    let summary = json!({ "ref": "dialog \"Summary\"" });
    let text = tab.get("/text", summary.clone());
    assert_eq!(text["text"].as_str().unwrap().split_whitespace().collect::<Vec<_>>(), ["Summary", "Two", "chairs"]);
    assert!(!tab.snapshot_with(summary.clone()).contains("Elsewhere"));
    assert_eq!(tab.post("/screenshot", summary)["ref"], text["ref"]);
    assert_eq!(tab.get("/get", json!({ "ref": "textbox \"Town\"" }))["value"], "Oslo");
    assert!(tab.try_act("click", json!({ "ref": "Town" })).error(400).contains("double quotes"));
}

#[test]
fn a_dead_ref_offers_what_stands_in_its_place() {
    let fixture = Fixture::shared();
    let tab = fixture.open("<main><button id=play>Play</button><button id=stop onclick=report()>Stop</button></main>");
    let [play, stop] = ["Play", "Stop"].map(|name| tab.ref_of(name));
    tab.eval("void (play.textContent = 'Delete')");
    tab.refuses("click", json!({ "ref": play }), "in its place: button \"Delete\" [ref=");
    tab.post("/reload", json!({}));
    tab.refuses("click", json!({ "ref": stop }), "in its place: button \"Stop\" [ref=");

    let tab = fixture.open("<ul><li id=bob>Bob <button>Delete</button><li>Cy <button>Delete</button></ul>");
    let of_bob = tab.act("hover", json!({ "ref": r#""Delete" in "Bob""# }))["ref"].take();
    tab.eval("bob.remove()");
    tab.refuses("click", json!({ "ref": of_bob }), r#"in its place: button "Delete" in "Cy" [ref="#);
    assert!(fixture.site.reports().is_empty());
}

#[test]
fn a_name_cannot_probe_a_password_that_the_page_shows() {
    let fixture = Fixture::shared();
    let tab = fixture
        .open("<input type=password aria-label=Key oninput='echo.textContent = value'><button id=echo></button>");
    tab.act("type", json!({ "ref": "\"Key\"", "text": "marmot-quince-71" }));
    let refusal = tab.times_out("click", json!({ "ref": "\"marmot-q*\"" }), "nothing on the page");
    assert!(!refusal.contains("quince"), "{refusal}");
    assert!(tab.try_act("wait", json!({ "ref": "\"Key\"", "value": "x" })).error(400).contains("never compared"));
    tab.refuses("selectText", json!({ "ref": "\"Key\"", "text": "marmot" }), "password");
}
