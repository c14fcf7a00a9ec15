//! The styles of snapshot, and the ways to read less than all of a page.

use crate::support::*;

const SHOP: &str = r#"<title>Shop</title><nav aria-label=Top><a href=/cart>Cart</a> <a href=/help>Help: me</a></nav>
    <main><h1>Shop</h1><p>Two <b>items</b> left.</p>
    <label>Name <input value=Ada placeholder="Your name"></label><label><input type=checkbox checked> Gift</label>
    <select aria-label=Size><option>S<option selected>M</select><button>Buy</button><button>Buy</button>
    <div style="cursor:pointer">Card</div></main><iframe srcdoc="<button>Inner</button>"></iframe>"#;

const ORDERS: &str = r#"<h2>Open orders</h2><table>
    <tr><td>Ada<td>Lamp<td><button onclick="report('Ada')">Cancel</button>
    <tr><td>Grace<td>Desk<td><button onclick="report('Grace')">Cancel</button></table>"#;

fn buttons(count: usize) -> String {
    (0..count).map(|number| format!("<p id=p{number}><button>Button {number}</button>")).collect()
}

#[test]
fn the_default_style_is_yaml_without_repeats() {
    let fixture = Fixture::shared();
    let expected = r#"- navigation "Top" [ref=e1]:
  - link "Cart" [ref=e2]:
    - /url: /cart
  - 'link "Help: me" [ref=e3]':
    - /url: /help
- main [ref=e4]:
  - heading "Shop" [level=1] [ref=e5]
  - paragraph [ref=e6]: Two items left.
  - textbox "Name" [ref=e7]:
    - /placeholder: Your name
    - text: Ada
  - checkbox "Gift" [checked] [ref=e8]
  - combobox "Size" [ref=e9]:
    - option "S"
    - option "M" [selected]
  - button "Buy" [ref=e12]
  - button "Buy" [ref=e13]
  - generic [ref=e14] [cursor=pointer]: Card
- iframe [ref=e15]:
  - button "Inner" [ref=f1e1]"#;
    assert_eq!(fixture.open(SHOP).snapshot(), expected);
}

#[test]
fn the_role_style_has_one_line_an_element_and_the_same_refs() {
    let fixture = Fixture::shared();
    let tab = fixture.open(SHOP);
    tab.snapshot();
    let expected = r#"- textbox "Name" [ref=e7] value="Ada"
- checkbox "Gift" [ref=e8] [checked]
- combobox "Size" [ref=e9] value="M"
- option "S" [ref=e10]
- option "M" [ref=e11] [selected]
- button "Buy" [ref=e12]
- button "Buy" [ref=e13] [nth=1]
- generic "Card" [ref=e14] [cursor:pointer]"#;
    assert_eq!(tab.snapshot_with(json!({ "selector": "main", "interactive": true })), expected);
    let part = tab.snapshot_with(json!({ "ref": "e1" }));
    assert!(part.starts_with("- navigation \"Top\" [ref=e1]:") && !part.contains("Shop"), "{part}");
}

#[test]
fn options_that_contradict_each_other_are_refused() {
    let fixture = Fixture::shared();
    let tab = fixture.open(SHOP);
    for (query, status, complaint) in [
        (json!({ "format": "aria", "query": "Buy" }), 400, "format=ai"),
        (json!({ "ref": "e1", "selector": "main" }), 400, "one of them"),
        (json!({ "ref": "#main" }), 400, "such as e12"),
        (json!({ "selector": "button" }), 500, "matches 2 elements"),
        (json!({ "selector": "a[" }), 500, "not a valid CSS selector"),
        (json!({ "frame": "main" }), 500, "not a frame"),
        (json!({ "ref": "e999" }), 500, "take a new snapshot"),
    ] {
        let reply = tab.request("GET", "/snapshot", query);
        assert!(reply.error(status).contains(complaint), "{}", reply.error(status));
    }
}

#[test]
fn offsets_page_through_a_cut_snapshot_without_loss() {
    let fixture = Fixture::shared();
    let tab = fixture.open(&buttons(120));
    let whole = tab.snapshot();
    let (mut pieces, mut offset) = (Vec::new(), json!(0));
    while !offset.is_null() {
        let reply = tab.get("/snapshot", json!({ "maxChars": 900, "offset": offset }));
        let text = reply["snapshot"].as_str().unwrap();
        offset = reply["nextOffset"].clone();
        assert!(text.len() <= 900 && (offset.is_null() || text.contains(&format!("--offset {offset}"))), "{text}");
        pieces.push(text.split("\n\n").next().unwrap().to_owned());
    }
    assert!(pieces.len() > 3);
    assert_eq!(pieces.join("\n"), whole);
}

#[test]
fn find_searches_past_any_cut_and_tells_twins_apart() {
    let fixture = Fixture::shared();
    let tab = fixture.open(&(buttons(2000) + ORDERS));
    let found = tab.snapshot_with(json!({ "query": "cancel" }));
    let lines: Vec<_> = found.lines().collect();
    assert!(lines.len() == 2 && lines[1].starts_with("- Grace | Desk | button \"Cancel\""), "{found}");

    let by_row = fixture.cli(&["find", "cancel", "grace", "--timeout-ms", "60000"]);
    assert_eq!(by_row.trim_end(), lines[1]);
    tab.act("click", json!({ "ref": ref_in(&by_row, "Cancel") }));
    assert_eq!(fixture.site.reports(), ["Grace"]);
    assert_eq!(tab.snapshot_with(json!({ "query": "refund" })), "(no matches)");
}

#[test]
fn a_diff_has_only_what_changed_and_each_session_has_its_own() {
    let fixture = Fixture::shared();
    let tab = fixture.open(ORDERS);
    assert_eq!(tab.get("/snapshot", json!({ "diff": true }))["diff"], false);
    tab.snapshot_with(json!({ "session": "other" }));
    tab.eval(
        "(document.querySelector('tr').remove(), document.body.insertAdjacentHTML('beforeend', '<a href=/>Undo</a>'))",
    );
    let diff = tab.snapshot_with(json!({ "diff": true }));
    assert!(diff.starts_with("removed:\n- Ada | Lamp | button \"Cancel\"\nadded:\n- link \"Undo\" [ref="), "{diff}");
    assert_eq!(tab.snapshot_with(json!({ "diff": true })), "(no changes)");
    assert!(!tab.snapshot().contains("[new]"));
    assert!(tab.snapshot_with(json!({ "session": "other" })).ends_with("1 new element(s) since last snapshot"));
}

#[test]
fn an_efficient_snapshot_starts_where_the_person_is_looking() {
    let fixture = Fixture::shared();
    let url = fixture.site.page(&(buttons(600) + "<dialog id=ask>Discard the draft?<button>Discard</button></dialog>"));
    let tab = fixture.api.open(&format!("{url}#p300"));
    let start = || tab.snapshot_with(json!({ "mode": "efficient" })).lines().take(3).collect::<String>();
    assert!(start().starts_with("- button \"Button 300\""), "{}", start());
    tab.eval("p500.scrollIntoView()");
    assert!(start().starts_with("- button \"Button 500\""), "{}", start());
    tab.eval("ask.showModal()");
    assert!(start().starts_with("- dialog") && start().contains("Discard the draft?"), "{}", start());
}

#[test]
fn an_efficient_snapshot_keeps_alerts_errors_and_group_labels() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<p>Welcome back<fieldset><legend>Billing</legend>
        <input aria-label=Postcode aria-invalid=true aria-describedby=why><span id=why>Too short</span>
        <input aria-label=Town><div class=field-error>Name a town</div></fieldset><div role=alert>Card declined</div>",
    );
    let text = tab.snapshot_with(json!({ "mode": "efficient" }));
    assert!(text.starts_with("- alert \"Card declined\"") && !text.contains("Welcome"), "{text}");
    for kept in ["- group \"Billing\"", "[invalid] [error=\"Too short\"]", "Name a town"] {
        assert!(text.contains(kept), "no {kept} in:\n{text}");
    }
}

#[test]
fn unnamed_controls_get_hints() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        r##"<button><i class="fa fa-trash-can"></i></button><button><svg><use href="#icon-share"/></svg></button>
        <button data-tooltip=Archive></button><a href=/settings/profile><svg></svg></a>
        <button class="btn closeButton"></button><button title=Print></button>"##,
    );
    let text = tab.snapshot_with(json!({ "interactive": true }));
    let hints: Vec<_> = text.lines().filter_map(|line| line.split_once("[hint=")?.1.strip_suffix(']')).collect();
    assert_eq!(hints, ["\"trash can\"", "\"share\"", "\"Archive\"", "\"/settings/profile\"", "\"close\""]);
    assert!(text.contains("- button \"Print\""), "{text}");
}

#[test]
fn generated_text_is_part_of_names_however_many_there_are() {
    let fixture = Fixture::shared();
    let style =
        "<style>@media screen { .new::before { content: 'New ' } } button { & b::after { content: '!' } }</style>";
    let tab =
        fixture.open(&format!("{style}{}<button class=new>lamp</button><button><b>Sale</b></button>", buttons(400)));
    let text = tab.snapshot_with(json!({ "interactive": true }));
    assert!(text.contains("\"New lamp\"") && text.contains("\"Sale!\""), "{}", &text[text.len() - 200..]);
}

#[test]
fn text_gives_the_article_plain_or_as_markdown() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<nav>Menu</nav><article><h1>Tea</h1><p>Use <b>fresh</b> <a href=/water>water</a>, 2*3 cups.<p hidden>Draft
        <ol><li>Boil<ul><li>gently</ul><li>Pour</ol><pre>if hot:\n  wait()</pre>
        <table><tr><th>Kind<th>Heat<tr><td>Green | white<td>80</table></article>",
    );
    let expected = format!(
        "# Tea\n\nUse **fresh** [water]({}), 2\\*3 cups.\n\n1. Boil\n   - gently\n2. Pour\n\n```\nif hot:\n  wait()\n```\n\n\
         | Kind | Heat |\n| --- | --- |\n| Green \\| white | 80 |\n",
        fixture.site.url("/water")
    );
    assert_eq!(fixture.cli(&["text", "--markdown"]), expected);
    let start = tab.get("/text", json!({ "maxChars": 8 }));
    assert_eq!((&start["text"], &start["truncated"]), (&json!("Tea\n\nUse"), &json!(true)));
    assert_eq!(tab.get("/text", json!({ "offset": start["nextOffset"], "maxChars": 6 }))["text"], " fresh");
}

#[test]
fn get_describes_an_element_in_a_frame_with_evaluation_turned_off() {
    let fixture = Fixture::with_config(json!({ "browser": { "evaluateEnabled": false } }));
    let field = "<input aria-label=Town value=Oslo required data-id=7
        style='position:absolute;left:5px;top:6px;width:80px;height:20px;box-sizing:border-box'>";
    let inner = fixture.site.cross_site(&fixture.site.page(field));
    let tab =
        fixture.open(&format!("<iframe src={inner} style='position:absolute;left:100px;top:50px;border:3px solid'>"));
    let town = tab.ref_of("Town");
    let facts = tab.get("/get", json!({ "ref": town }));
    assert_eq!((&facts["value"], &facts["states"]), (&json!("Oslo"), &json!(["required"])));
    assert_eq!(facts["box"], json!({ "x": 108.0, "y": 59.0, "width": 80.0, "height": 20.0 }));
    assert!(fixture.cli(&["get", &town]).contains("\n@data-id: \"7\"\n"));
}

#[test]
fn the_manual_loses_no_word_and_no_link() {
    let fixture = Fixture::shared();
    fixture.site.serve_folder(python_manual());
    let tab = fixture.api.open(&fixture.site.url("/library/json.html"));
    let text = tab.snapshot_with(json!({ "maxChars": 0 }));
    let words = tab.eval(r"[...new Set(document.body.innerText.match(/\p{L}+/gu))]");
    let missing: Vec<_> =
        words.as_array().unwrap().iter().filter(|word| !text.contains(word.as_str().unwrap())).collect();
    assert!(missing.is_empty(), "{missing:?}");
    let links = tab.eval("[...document.links].filter((a) => a.checkVisibility({ visibilityProperty: true })).length");
    assert_eq!(links, text.matches("- link ").count() + text.matches("- 'link ").count());
}
