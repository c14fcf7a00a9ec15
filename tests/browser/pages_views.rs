//! Views: a line for each record, drawn states, cuts, and what a session has seen.

use crate::support::*;

fn look_with(tab: &Tab, options: Value) -> String {
    tab.get("/look", options)["view"].as_str().unwrap().to_owned()
}

fn without_refs(text: &str) -> String {
    let mut pieces = text.split(" [ref=");
    pieces.next().unwrap().to_owned() + &pieces.map(|piece| piece.split_once(']').unwrap().1).collect::<String>()
}

#[track_caller]
fn reads(html: &str, expected: &str) {
    assert_eq!(without_refs(&look_with(&Fixture::shared().open(html), json!({}))), expected);
}

fn changes_after(tab: &Tab, name: &str) -> String {
    without_refs(tab.act("click", json!({ "ref": name, "observe": true }))["changes"].as_str().unwrap())
}

#[test]
fn menus_forms_and_prose_have_each_word_once() {
    reads(
        "<nav><ul><li><a href=#a aria-current=page>Sales</a><li><a href=#b>Quotes</a></ul></nav>
        <main><h2>Order <a href=#o>No. 7</a> is late</h2><p>Ask <a href=#s>the shop</a> or pay <del>€60</del> €40.</p>
        <fieldset><legend>Delivery</legend><div id=town>Town</div><input aria-labelledby=town value=Oslo><br>
        <label>Size <select><option>S<option selected>M<option>L</select></label></fieldset>
        <dl><dt>Weight<dd>4 kg<dt>Maker<dd><a href=#m>Acme</a></dl></main>",
        r#"- navigation: link "Sales" [current] link "Quotes"
- ## Order link "No. 7" is late
- Ask link "the shop" or pay ~~€60~~ €40.
- group "Delivery"
  - textbox "Town" value="Oslo"
  - combobox "Size" value="M" [others="S, L"]
- Weight · 4 kg
- Maker · link "Acme""#,
    );
}

#[test]
fn empty_and_spanning_cells_keep_their_place() {
    reads(
        "<table><caption>Rooms</caption><tr><th>Room<th>Mon<th>Tue<th>Wed
        <tr><td rowspan=2>Hall<td colspan=2>Open<td>a | b<tr><td><td>Shut<td><input aria-label=Note></table>",
        r#"- table "Rooms", 2 rows: Room | Mon | Tue | Wed
  - Hall | Open | < | "a | b"
  - ^ | | Shut | textbox "Note""#,
    );
    let row =
        |cells: [&str; 3]| format!("<div class=row>{}</div>", cells.map(|it| format!("<div>{it}</div>")).concat());
    let rows = [["Ash", "12", "dry"], ["Beech", "", "wet"], ["", "", "lost"]].map(row).concat();
    reads(
        &format!("<style>.row {{ display: flex }} .row > * {{ flex: 1 }}</style>{rows}"),
        "- Ash | 12 | dry\n- Beech | | wet\n- | | lost",
    );
}

#[test]
fn cards_and_rows_without_wrappers_are_a_line_each() {
    let card = |name| format!("<div class=card><h3>{name}</h3><div><p>In stock</p><button>Buy</button></div></div>");
    reads(
        &format!("<div style='display:flex'>{}{}</div>", card("Kettle"), card("Toaster")),
        "- ### Kettle · In stock · button \"Buy\"\n- ### Toaster · In stock · button \"Buy\"",
    );
    reads(
        "<div style='display:grid;grid-template-columns:1fr 1fr 1fr'><div>Ada</div><div>Editor</div><button>Drop</button>
        <div>Grace</div><div>Owner</div><button>Drop</button></div>Oak <button>Fell</button><br>Pine <button>Fell</button>",
        "- Ada · Editor · button \"Drop\"\n- Grace · Owner · button \"Drop\"\n- Oak button \"Fell\"\n- Pine button \"Fell\"",
    );
}

#[test]
fn what_nobody_sees_is_left_out() {
    reads(
        "<style>.sr { position: absolute; width: 1px; height: 1px; overflow: hidden }</style><h2 class=sr>Content</h2>
        <p>Price <span class=sr>in crowns</span> 12</p><div class=tip style='opacity:0;position:absolute'>Tip</div>
        <div class=sr><input type=checkbox aria-label=Gift></div>
        <div style='height:3000px'></div><div class=late style='opacity:0'>Fades in</div>",
        "- Price 12\n- checkbox \"Gift\"\n- Fades in",
    );
}

#[test]
fn a_state_that_is_only_drawn_is_shown_as_a_guess() {
    let style = "<style>span, li { cursor: pointer; padding: 4px } .k { border-bottom: 2px solid red }
        i { display: inline-block; width: 16px; height: 16px; border: 1px solid; cursor: pointer }
        .w::after { content: ''; display: block; height: 8px; background: black } .z { outline: 2px solid }</style>";
    reads(
        &format!(
            "{style}<p><span>Day</span><span class=k>Week</span><span>Year</span><p><a href=#a class=active>All</a>"
        ),
        "- generic \"Day\" generic \"Week\" [looks marked] generic \"Year\"\n- link \"All\" [looks current]",
    );
    reads(
        &format!("{style}<ul><li><i class='b w'></i> Milk<li><i class=b></i> <s>Eggs</s></ul>"),
        "- listitem \"Milk\" [looks checked]\n- listitem: ~~Eggs~~",
    );
    reads(
        &format!(
            "{style}<p><i style=background:red></i><i class=z style=background:blue></i><i style=background:lime></i>"
        ),
        r##"- generic [hint="#ff0000"] generic [looks marked] [hint="#0000ff"] generic [hint="#00ff00"]"##,
    );
    reads(
        "<div contenteditable aria-label=Body>Bring <b>a <i>short</i> poem</b> along</div>",
        r#"- textbox "Body" formatted="Bring **a** ***short*** **poem** along""#,
    );
}

#[test]
fn the_pointer_stripes_and_a_main_button_mark_nothing() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<style>a:hover, .odd, .btn-primary { background: gold } button { margin: 8px }</style>
        <p><a href=#a class=a>One</a> <a href=#b class=b>Two</a> <a href=#c class=c>Three</a>
        <ul><li>Ash<li class=odd>Beech<li>Cedar</ul><p><button>Back</button><button>Reset</button><button class=btn-primary>Save</button>",
    );
    tab.act("hover", json!({ "ref": "\"Two\"" }));
    let view = look_with(&tab, json!({}));
    assert!(view.contains("Three") && !view.contains("looks"), "{view}");
}

#[test]
fn a_cut_takes_from_the_longest_list_and_says_how_to_read_on() {
    let rows = |word: &str, count| {
        (0..count).map(|n| format!("<tr><td>{word} {n}<td><a href=#{n}>Open</a>")).collect::<String>()
    };
    let fixture = Fixture::shared();
    let tab = fixture.open(&format!(
        "<table><tr><th>Order<th>{}</table><table>{}</table><form><input aria-label=Note><button>Send</button></form>
        <nav><a href=#s>Settings</a></nav>",
        rows("Order", 500),
        rows("Return", 5)
    ));
    let view = look_with(&tab, json!({ "maxChars": 1500 }));
    assert!(
        view.len() <= 1500 && ["Order 9 ", "Return 4 ", "Note", "Settings"].iter().all(|it| view.contains(it)),
        "{view}"
    );
    let (shown, rest) = view.split_once(" more rows: look with offset ").unwrap();
    let next = shown.matches("- Order").count();
    assert!(shown.ends_with(&format!("({}", 500 - next)), "{view}");
    let more = look_with(&tab, json!({ "offset": rest.split(')').next().unwrap() }));
    assert!(
        more.contains("500 rows: Order") && more.lines().nth(1).unwrap().contains(&format!("Order {next} ")),
        "{more}"
    );
    assert!(look_with(&tab, json!({ "maxChars": 0 })).contains("Order 499"));
    assert_eq!(without_refs(&look_with(&tab, json!({ "ref": "navigation \"*\"" }))), "- navigation: link \"Settings\"");
}

#[test]
fn a_sidebar_that_the_session_has_just_seen_is_one_line() {
    let fixture = Fixture::shared();
    let page = |current: usize| {
        let link =
            |n| format!("<div><a href=#{n} class={}>Section {n}</a></div>", if n == current { "active" } else { "x" });
        fixture
            .site
            .page(&format!("<div class=side>{}</div><h1>Page {current}</h1>", (0..9).map(link).collect::<String>()))
    };
    let tab = fixture.open("");
    // A flow shows only its last page, so the one before does not count as seen.
    let script = format!("navigate {}\nnavigate {}", page(1), page(2));
    assert!(
        tab.post("/run", json!({ "script": script, "observe": true }))["changes"].to_string().contains("Section 7")
    );
    let looked = tab.post("/run", json!({ "script": "look", "observe": true }));
    assert!(looked["output"].to_string().contains("Section 7") && looked.get("changes").is_none(), "{looked}");
    let second = tab.post("/navigate", json!({ "url": page(3), "observe": true }));
    let second = without_refs(second["changes"].as_str().unwrap());
    let expected = "- link \"Section 0\" … (8 controls, as before) link \"Section 3\" [looks current]\n- # Page 3";
    assert_eq!(second.split_once('\n').unwrap().1, expected);
    assert!(look_with(&tab, json!({})).contains("Section 7"));
    let other = fixture.api.post("/tabs/open", json!({ "url": page(4), "observe": true }));
    assert!(other["changes"].to_string().contains("Section 7"));
}

#[test]
fn a_dialog_is_its_content_and_not_what_it_disables() {
    let buttons: String = (0..30).map(|n| format!("<p><button>Row {n}</button>")).collect();
    let fixture = Fixture::shared();
    let tab = fixture.open(&format!(
        "<main id=page><button onclick='page.inert = true; ask.hidden = false'>Delete</button>{buttons}</main>
        <div id=ask role=dialog aria-labelledby=title hidden><h2 id=title>Sure?</h2><p>It cannot be undone.</p>
        <button onclick='page.inert = false; ask.hidden = true'>No</button> <button>Yes</button></div>"
    ));
    let opened = "dialog opened:\n- dialog \"Sure?\"\n  - It cannot be undone.\n  - button \"No\" button \"Yes\"";
    assert_eq!(changes_after(&tab, "\"Delete\""), opened);
    assert_eq!(changes_after(&tab, "\"No\""), "removed:\n- dialog \"Sure?\"");
}

#[test]
fn a_changed_cell_is_told_with_its_row() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        r#"<table id=list></table><script>const paid = new Set(); (window.draw = () => list.innerHTML = ['Ash', 'Beech', 'Cedar'].map(name =>
        `<tr><td>${name}<td>${paid.has(name) ? 'Paid' : 'Due'}<td><button onclick="paid.add('${name}'); draw()">Pay</button>`).join(''))()</script>"#,
    );
    assert_eq!(
        changes_after(&tab, "button \"Pay\" in \"Beech\""),
        "changed:\n- Beech | Paid | button \"Pay\" (was \"Due\")"
    );
}

#[test]
fn find_gives_the_line_of_the_match_and_no_neighbour() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<nav><a href=#a>Sales</a> <a href=#b>Quotes</a></nav><h3>Total</h3><p>12,704</p><h3>Count</h3><p>31</p>
        <p>Owner: <a href=#o>Ada</a></p><ul><li>Ash<li>Beech</ul><select aria-label=Land><option>Chile<option>Norway</select>",
    );
    let find = |query| without_refs(&tab.snapshot_with(json!({ "query": query })));
    assert_eq!(find("quotes"), "- link \"Quotes\"");
    assert_eq!(find("total"), "- ### Total · 12,704");
    assert_eq!(find("owner"), "- Owner: link \"Ada\"");
    assert_eq!(find("ash"), "- Ash");
    assert!(find("norway").ends_with("option \"Norway\""), "{}", find("norway"));
}

#[test]
fn groups_of_rows_keep_a_line_for_each_row() {
    let month = |name| {
        format!(
            "<h2>{name}</h2><div>{}</div>",
            "<div style=display:flex><div>Rent</div><div>50</div><div>due</div></div>".repeat(2)
        )
    };
    let rows = "\n- Rent · 50 · due".repeat(2);
    reads(&(month("May") + &month("June")), &format!("- ## May{rows}\n- ## June{rows}"));
    reads(
        "<ul><li>Docs<ul><li>a.txt<li>Old<ul><li>b.txt</ul></ul><li>Mail</ul>",
        "- Docs\n  - a.txt\n  - Old\n    - b.txt\n- Mail",
    );
    reads("<dl><dt>Tel<dd>111<dd>222<dt>City<dd>Rome</dl>", "- Tel · 111 · 222\n- City · Rome");
    let days: String = (1..7).map(|day| format!("<button>{day}</button>")).collect();
    reads(
        &format!("<div style='display:grid;grid-template-columns:repeat(4, 1fr)'><div></div><div></div>{days}</div>"),
        "- (empty) · (empty) · button \"1\" button \"2\"\n- button \"3\" button \"4\" button \"5\" button \"6\"",
    );
}

#[test]
fn stars_switches_and_segments_show_their_state() {
    let style = "<style>.g { color: gold } .k { background: blue } div[id] { width: 44px; height: 22px; border-radius: 11px; cursor: pointer }
        div[id] > div { width: 20px; height: 20px; background: grey }</style>";
    reads(&format!("{style}<p>Rated <span><b class=g>★</b><b class=g>★</b><b>★</b></span>"), "- Rated ★★☆");
    reads(
        &format!("{style}<div id=wifi><div style=margin-left:22px></div></div><hr><div id=radio><div></div></div>"),
        "- generic [looks checked] [hint=\"wifi\"]\n- generic [hint=\"radio\"]",
    );
    reads(
        &format!(
            "{style}<p><button class=k>Monthly</button><button>Yearly</button><p><button>Cancel</button><button class=k>Pay</button>"
        ),
        "- button \"Monthly\" [looks marked] button \"Yearly\"\n- button \"Cancel\" button \"Pay\"",
    );
}

#[test]
fn a_box_above_a_veil_is_a_dialog_though_it_has_no_role() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<p><button onclick='veil.hidden = false'>Leave</button><div id=veil hidden style='position:fixed;inset:0;background:#0008'>
        <div style='background:white;margin:60px'><p>Are you sure?</p><button>Stay</button></div></div>",
    );
    assert_eq!(
        changes_after(&tab, "\"Leave\""),
        "dialog opened:\n- generic [looks modal]: Are you sure? · button \"Stay\""
    );
}

#[test]
fn a_menu_with_no_role_and_a_fields_error_outlast_prose() {
    let links: String = (0..8).map(|n| format!("<li><a href=#{n}>Menu {n}</a>")).collect();
    let prose = format!("<p>{}", "Some words. ".repeat(30)).repeat(30);
    let fixture = Fixture::shared();
    let tab =
        fixture.open(&format!("<ul>{links}</ul><main>{prose}<div>Card declined</div><input aria-label=Card></main>"));
    let view = look_with(&tab, json!({ "maxChars": 2000 }));
    assert!(["Menu 7", "Card declined", "textbox", "more lines"].iter().all(|it| view.contains(it)), "{view}");
    let from_the_top = look_with(&tab, json!({ "maxChars": 2000, "offset": 0 }));
    assert!(from_the_top.starts_with("- link \"Menu 0") && !from_the_top.contains("Card"), "{from_the_top}");
}

#[test]
fn text_that_is_drawn_as_dots_is_read_as_dots() {
    let fixture = Fixture::shared();
    // A long page is searched by its style sheets, and not element by element.
    for filler in [0, 400] {
        let tab = fixture.open(&format!(
            "<style>.key {{ -webkit-text-security: disc }}</style>{}<p>Key <span class=key>hunter1</span>
            <button>Copy <b class=key>hunter2</b></button><pre><span class=key>hunter3</span></pre>
            <div role=img aria-label=Card><p class=key>hunter4 <i>hunter5</i></div><p class=key>hunter6 <i>hunter7</i>",
            "<div class=row>Row</div>".repeat(filler)
        ));
        for read in [look_with(&tab, json!({ "maxChars": 0 })), tab.snapshot()] {
            assert!(read.contains("Key ••••••••") && !read.contains("hunter"), "{read}");
        }
    }
}

#[test]
fn the_plain_text_of_a_view_can_be_named() {
    let fixture = Fixture::shared();
    let tab =
        fixture.open("<dl><dt>Name<dd>Ann<dt>Town<dd>Rome</dl><table><tr><td>Oak<td>12</table><ul><li>Ash<li>Elm</ul>");
    for text in ["Ann", "Town", "Oak", "Elm"] {
        assert_eq!(tab.get("/text", json!({ "ref": format!("\"{text}\"") }))["text"], text);
    }
}
