//! `table`: what it reads, and that a part never passes for the whole. tests/interop has real grids.

use crate::mcp::call_tool;
use crate::support::*;

const TREES: &str = "<table><caption>Trees</caption><tr><th>Tree<th>Height<tr><td>Oak<td>30<tr><td>Yew<td>10</table>";

/// The columns and each row, with bars between the cells.
fn lines(table: &Value) -> Vec<String> {
    let line =
        |row: &Value| row.as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect::<Vec<_>>().join("|");
    [&table["columns"]].into_iter().chain(table["rows"].as_array().unwrap()).map(line).collect()
}

#[track_caller]
fn whole(table: Value) -> Vec<String> {
    assert_eq!(table["complete"], true, "{table}");
    lines(&table)
}

#[track_caller]
fn assert_reads(html: &str, expected: &[&str]) {
    assert_eq!(whole(Fixture::shared().open(html).get("/table", json!({}))), expected);
}

#[track_caller]
fn assert_fails(tab: &Tab, fields: Value, reason: &str) {
    let reply = tab.request("POST", "/table", fields);
    assert!(reply.status != 200 && reply.body["error"].as_str().unwrap().contains(reason), "{}", reply.body);
}

fn next() -> Value {
    json!({ "next": "\"Next\"" })
}

/// A pane that draws `count` rows by `row(n)`, a few at a time, in elements that it recycles.
fn virtual_list(attributes: &str, count: usize, row: &str) -> String {
    format!(
        "<div id=pane {attributes} style='height:200px;overflow:auto'><div id=room style='height:{count}0px;position:relative'></div></div>
        <script>const row = {row};
        const pool = Array.from({{ length: 22 }}, () => room.appendChild(document.createElement('div')));
        (window.draw = pane.onscroll = () => {{
          const first = Math.min(Math.floor(pane.scrollTop / 10), {count} - pool.length);
          for (let n = first; n < first + pool.length; n++) {{
            const element = pool[n % pool.length];
            element.style.cssText = `position:absolute;display:flex;gap:9px;font-size:8px;height:10px;top:${{n * 10}}px`;
            if (pane.role) element.role = 'row';
            element.innerHTML = row(n).map((text) => `<span ${{pane.role ? 'role=gridcell' : ''}}>${{text}}</span>`).join('');
          }}
        }})()</script>"
    )
}

/// A table that `turn` redraws by `show(rows)` when Next is pressed.
fn pager(turn: &str) -> String {
    format!(
        "<table><thead><tr><th id=title>Id<tbody id=rows></table><span id=place></span><button id=more>Next</button>
        <script>let page = 1; const show = (ids) => rows.innerHTML = ids.map((id) => `<tr><td>${{id}}`).join('');
        show(['a', 'b']); more.onclick = async () => {{ page++; {turn} }}</script>"
    )
}

#[test]
fn headers_of_several_rows_spans_and_totals_keep_their_columns() {
    assert_reads(
        "<table><thead><tr><th rowspan=2>Shop<th colspan=2>Sales ▲<tr><th>Q1<th>Q2 <input value=filter></thead>
        <tfoot><tr><th>Total<td>4<td>6</tfoot>
        <tbody><tr><th rowspan=9>East<td colspan=2>1<tr><td>3<td>5<tbody><tr><th>West<td><td>0</table>",
        &["Shop|Sales / Q1|Sales / Q2", "East|1|1", "East|3|5", "West||0", "Total|4|6"],
    );
    assert_reads(
        "<table><tr><th>Born<td>1815<tr><th>Died<td>1852</table>",
        &["Column 1|Column 2", "Born|1815", "Died|1852"],
    );
}

#[test]
fn only_what_can_be_seen_is_read() {
    assert_reads(
        "<table hidden><tr><th>Old<tr><td>x</table>
        <table><col><col style='visibility:collapse'><tr><th>A<th>B<th hidden>C<th>D
        <tr><td>1<span hidden>no</span><td>2<td hidden>3<td>4<i style='position:absolute;width:1px;height:1px;overflow:hidden'>no</i>
        <tr hidden><td>5<td>6<td>7<tr><td style='visibility:hidden'>8<td>9<td>one<br>two</table>",
        &["A|D", "1|4", "|one\ntwo"],
    );
}

#[test]
fn fields_give_their_values_and_passwords_stay_masked() {
    assert_reads(
        "<table><tr><th>Count<th>Size<th>Gift<th>Paid<th>Key
        <tr><td><input value=3> kg<td><select><option>S<option selected>M</select><td><input type=checkbox checked>
        <td><svg class=icon-check width=9 height=9></svg><td><input type=password value=hunter2></table>",
        &["Count|Size|Gift|Paid|Key", "3 kg|M|true|✓|••••••••"],
    );
}

#[test]
fn a_known_secret_is_masked_in_a_cell() {
    let fixture = Fixture::with_config(json!({}));
    let tab = fixture.open(
        "<input type=password aria-label=Key oninput='echo.textContent = value'><table><tr><th>Shown<tr><td id=echo></table>",
    );
    tab.act("type", json!({ "ref": "\"Key\"", "text": "quince-Harbour-91" }));
    let cell = whole(tab.get("/table", json!({}))).remove(1);
    assert!(!cell.is_empty() && !cell.contains("quince"), "{cell}");
}

#[test]
fn layout_tables_nested_tables_and_split_headers_leave_one_table() {
    assert_reads(&format!("<table><tr><td>Menu<td>{TREES}</table>"), &["Tree|Height", "Oak|30", "Yew|10"]);
    assert_reads("<table><tr><th>A<th>B<tr><td>1<td><table><tr><td>x<td>y</table></table>", &["A|B", "1|x y"]);
    assert_reads(
        "<div><table><tr><th>A<th>B</table></div><div style='height:30px;overflow:auto'><table><tr><td>1<td>2<tr><td>3<td>4</table></div>",
        &["A|B", "1|2", "3|4"],
    );
}

#[test]
fn pinned_columns_join_their_rows() {
    let row = |index: u8, column: u8, text: &str| {
        let role = if index == 1 { "columnheader" } else { "gridcell" };
        format!("<div role=row aria-rowindex={index}><div role={role} aria-colindex={column}>{text}</div></div>")
    };
    let (right, left) =
        ([row(1, 2, "B"), row(3, 2, "4"), row(2, 2, "2")], [row(1, 1, "A"), row(2, 1, "1"), row(3, 1, "3")]);
    let html =
        format!("<div role=grid style=display:flex><div>{}</div><div>{}</div></div>", right.concat(), left.concat());
    assert_reads(&html, &["A|B", "1|2", "3|4"]);
}

#[test]
fn a_field_that_a_card_lacks_leaves_an_empty_cell() {
    assert_reads(
        "<nav><a href=#>Home</a><a href=#>Shop</a><a href=#>Help</a></nav><div>
        <div class=card><h3>Lamp</h3><span class=price>$5</span><dl><dt>Colour<dd>Red<dt>Size<dd>S</dl></div>
        <div class='card new'><h3>Desk</h3><span class=badge>Sale</span> <span class=price>$9</span><dl><dt>Size<dd>L</dl></div>
        <div class=card><h3>Rug</h3><dl><dt>Colour<dd>Blue</dl></div></div>",
        &["Column 1|badge|price|Colour|Size", "Lamp||$5|Red|S", "Desk|Sale|$9||L", "Rug|||Blue|"],
    );
    assert_reads(
        "<style>.row { display: flex } .row > * { width: 90px }</style><div class='row head'><div>Name</div><div>Town</div><div>Age</div></div>
        <div><div class=row><div>Ada</div><div></div><div>36</div></div><div class=row><div>Bo</div><div>Oslo</div><div>4</div></div>
        <div class=row><div>Cy</div><div>Rome</div><div></div></div></div>",
        &["Name|Town|Age", "Ada||36", "Bo|Oslo|4", "Cy|Rome|"],
    );
}

#[test]
fn classes_that_give_a_state_share_a_column_and_those_that_name_a_field_do_not() {
    assert_reads(
        "<aside><ul><li><b>Red</b> <i>3</i><li><b>Blue</b> <i>4</i><li><b>Grey</b> <i>1</i></ul></aside><ul>
        <li><b class=id>1</b> <span class=paid>Paid</span> <i class=note>Fragile</i>
        <li><b class=id>2</b> <span class=late>3 days late</span> <i class=town>Oslo</i>
        <li><b class=id>3</b> <span class=paid>Paid</span></ul>",
        &["id|Column 2|town|note", "1|Paid||Fragile", "2|3 days late|Oslo|", "3|Paid||"],
    );
}

#[test]
fn no_card_or_heading_of_a_list_is_dropped() {
    let card = |n: u8| format!("<div class=card><h3>P{n}</h3><p>${n}</p></div>");
    let plain = ["Column 1|Column 2", "P1|$1", "P2|$2", "P3|$3"];
    assert_reads(&format!("<div><a href=#>{}</a>{}<a href=#>{}</a></div>", card(1), card(2), card(3)), &plain);
    assert_reads(&format!("<div>{}{}{}</div>", card(1), card(2).replace("div", "article"), card(3)), &plain);
    let grouped = ["Group|Column 1|Column 2", "May|P1|$1", "May|P2|$2", "May|P3|$3", "June|P4|$4"];
    let may = [1, 2, 3].map(card).concat();
    assert_reads(&format!("<div><h4>May</h4>{may}<h4>June</h4>{}</div>", card(4)), &grouped);
    assert_reads(&format!("<h2>May</h2><ul>{may}</ul><h2>June</h2><ul>{}</ul>", card(4)), &grouped);
}

#[test]
fn labels_prices_and_choices_keep_their_columns() {
    assert_reads(
        "<ul><li><h3>A</h3><p><b>Beds:</b> 2<p><b>Area:</b> 50<li><h3>B</h3><p><b>Area:</b> 70
        <li><h3>C</h3><p><b>Beds:</b><p><b>Area:</b> 90</ul>",
        &["Column 1|Beds|Area", "A|2|50", "B||70", "C||90"],
    );
    assert_reads(
        "<ul><li><h3>A</h3><p><b>$</b><b>1</b><sup>99</sup><li><h3>B</h3><p>$2<li><a href=#><h2>C</h2><div>$3</div></a></ul>",
        &["Column 1|Column 2", "A|$1^99", "B|$2", "C|$3"],
    );
    assert_reads(
        "<table><tr><th>Old<th>Comes<tr><td style=opacity:0>8
        <td><label><input type=radio name=a>Yes</label><label><input type=radio name=a checked>No</label></table>",
        &["Old|Comes", "|No"],
    );
}

#[test]
fn a_css_grid_and_a_definition_list_have_rows() {
    assert_reads(
        "<div style='display:grid;grid-template-columns:1fr 1fr'><b>Name</b><b>Town</b><i>Ada</i><i></i><i>Bo</i><i>Oslo</i></div>",
        &["Name|Town", "Ada|", "Bo|Oslo"],
    );
    assert_reads("<dl><dt>Name<dd>Ada<dt>Phones<dd>1<dd>2</dl>", &["Column 1|Column 2", "Name|Ada", "Phones|1\n2"]);
}

#[test]
fn the_viewer_of_a_pdf_is_no_table() {
    let fixture = Fixture::shared();
    let url =
        fixture.site.route("/a.pdf", |_| Response::new(200, "%PDF-1.4").header("Content-Type", "application/pdf"));
    assert_fails(&fixture.api.open(&url), json!({ "all": true }), "text reads a PDF");
}

#[test]
fn a_virtual_list_may_have_rows_taller_than_its_pane() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<div id=pane style='height:200px;overflow:auto'><div id=room style='height:1170px;position:relative'></div></div>
        <script>const y = (n) => n * 30 + (n > 5 ? 270 : 0);
        (pane.onscroll = () => room.innerHTML = [...Array(30).keys()].filter((n) => y(n + 1) > pane.scrollTop && y(n) < pane.scrollTop + 200)
          .map((n) => `<div style='position:absolute;top:${y(n)}px;height:${y(n + 1) - y(n)}px'><b>${n}</b> <i>x</i></div>`).join(''))()</script>",
    );
    let expected: Vec<_> = (0..30).map(|n| format!("{n}|x")).collect();
    assert_eq!(whole(tab.post("/table", json!({ "all": true })))[1..], expected);
}

#[test]
fn a_range_with_a_slash_and_an_error_at_the_end_show_that_rows_are_missing() {
    let fixture = Fixture::shared();
    assert_eq!(fixture.open(&format!("1-2/40 <button></button>{TREES}")).get("/table", json!({}))["complete"], false);
    let throwing = |code: &str| {
        fixture.open(&format!("{TREES}<p style=height:200vh><script>onscroll = async () => {code}</script>"))
    };
    assert_fails(&throwing("JSON.parse('<html>')"), json!({ "all": true }), "its answer was not data");
    assert_eq!(throwing("null.rows").post("/table", json!({ "all": true }))["complete"], false);
}

#[test]
fn next_outwaits_a_busy_control_and_a_half_drawn_page_and_ends_with_the_numbers() {
    let turn =
        "if (page == 2) { show(['c', 'd']); place.textContent = ''; more.disabled = true; setTimeout(() => more.disabled = false, 1500) }
        else { show(['e']); place.textContent = 'Page 3 of 3'; setTimeout(() => show(['e', 'f']), 500) }";
    let fixture = Fixture::shared();
    let tab = fixture.open(&pager(turn));
    tab.eval("place.textContent = 'Page 1 of 3'");
    assert_eq!(whole(tab.post("/table", next())), ["Id", "a", "b", "c", "d", "e", "f"]);
}

#[test]
fn next_takes_one_of_two_pagers_and_goes_from_number_to_number() {
    let fixture = Fixture::shared();
    let twins = pager("show(['c', 'd']); document.body.className = 'end'")
        + "<button onclick=more.click()>Next</button><style>.end button { cursor: not-allowed }</style>";
    assert_eq!(whole(fixture.open(&twins).post("/table", next())), ["Id", "a", "b", "c", "d"]);
    let numbers = pager("") + "<script>more.remove(); (window.go = (at) => { show([at + 'a', at + 'b']);
        place.innerHTML = [1, 2, 3].map((n) => `<button aria-current=${n == at} onclick=go(${n})>${n}</button>`).join('') })(1)</script>";
    let tab = fixture.open(&numbers);
    assert_fails(&tab, json!({ "all": true }), "'button \"2\"'");
    assert_fails(&tab, json!({ "next": "button \"3\"" }), "not the next one");
    assert_eq!(
        whole(tab.post("/table", json!({ "next": "button \"2\"" }))),
        ["Id", "1a", "1b", "2a", "2b", "3a", "3b"]
    );
}

#[test]
fn several_tables_are_listed_and_a_target_picks_one_in_any_frame_or_shadow_root() {
    let fixture = Fixture::shared();
    let framed = fixture.site.cross_site(&fixture.site.page("<table><tr><th>Bird<tr><td>Wren</table>"));
    let tab = fixture.open(&format!(
        "{TREES}<h2>Fish</h2><x-list><template shadowrootmode=closed><table><tr><th>Kind<tr><td>Cod</table></template></x-list>
        <iframe src={framed}></iframe>"
    ));
    let reply = tab.request("GET", "/table", json!({}));
    let listing = reply.body["error"].as_str().unwrap();
    assert!(
        listing.contains("3 tables: table \"Trees\" [ref=") && listing.contains("2 row(s), \"Tree | Height\""),
        "{listing}"
    );
    let first_row = |target: &str| whole(tab.get("/table", json!({ "ref": target })))[1].clone();
    let listed = listing.split("[ref=").skip(1).map(|rest| first_row(rest.split(']').next().unwrap()));
    assert_eq!(listed.collect::<Vec<_>>(), ["Oak|30", "Cod", "Wren"]);
    assert_eq!(["\"Height\"", "\"Fish\"", "\"Wren\""].map(first_row), ["Oak|30", "Cod", "Wren"]);
}

#[test]
fn a_virtual_list_is_whole_only_with_all_and_keeps_its_equal_rows() {
    let fixture = Fixture::shared();
    for attributes in ["role=grid", ""] {
        let tab = fixture.open(&virtual_list(attributes, 200, "(n) => ['lot', Math.floor(n / 70)]"));
        tab.eval("pane.scrollTop = 900");
        assert_eq!(tab.get("/table", json!({}))["complete"], false);
        let expected: Vec<_> = (0..200).map(|n| format!("lot|{}", n / 70)).collect();
        assert_eq!(whole(tab.post("/table", json!({ "all": true })))[1..], expected);
        let cut = tab.post("/table", json!({ "all": true, "maxRows": 80 }));
        assert_eq!((&cut["complete"], &lines(&cut)[1..]), (&json!(false), &expected[..80]));
    }
}

#[test]
fn placeholders_are_waited_for_and_a_wrong_count_fails() {
    let late = "(n) => (window.ready ??= 30) > n ? [n, 'x'] : (setTimeout(() => draw(ready = Math.max(ready, n + 20)), 200), ['Loading…', ''])";
    let fixture = Fixture::shared();
    let tab = fixture.open(&virtual_list("role=grid aria-rowcount=90", 90, late));
    assert_eq!(
        whole(tab.post("/table", json!({ "all": true })))[1..],
        (0..90).map(|n| format!("{n}|x")).collect::<Vec<_>>()
    );
    tab.eval("pane.ariaRowCount = 120");
    assert_fails(&tab, json!({ "all": true }), "90 rows were read, but the table says that it has 120");
}

#[test]
fn an_endless_list_is_followed_to_its_end_unless_a_request_fails() {
    let fixture = Fixture::shared();
    fixture.site.route("/batch", |request| Response::new(if request.query == "bad2" { 500 } else { 200 }, ""));
    let endless = |name: &str| {
        fixture.open(&format!(
            "<ul id=list></ul><div id=end style=height:1px></div><script>let batch = 0;
            const add = () => {{ for (let n = 0; n < 20; n++) list.insertAdjacentHTML('beforeend', `<li style=height:60px><b>${{batch * 20 + n}}</b> <i>x</i>`); batch++ }};
            add(); new IntersectionObserver(async (seen) => seen.at(-1).isIntersecting && batch < 4 && (await fetch('/batch?{name}' + batch)).ok && add()).observe(end)</script>"
        ))
    };
    let rows = whole(endless("good").post("/table", json!({ "all": true })));
    assert_eq!(rows[1..], (0..80).map(|n| format!("{n}|x")).collect::<Vec<_>>());
    assert_fails(&endless("bad"), json!({ "all": true }), "GET /batch 500");
}

#[test]
fn next_follows_links_by_name_or_ref_and_fails_with_its_page() {
    let fixture = Fixture::shared();
    fixture.site.route("/list", |request| {
        let (name, number) = request.query.split_once('=').unwrap();
        let number: u8 = number.parse().unwrap();
        let link =
            if number < 3 { format!("<a href=?{name}={}>Next</a>", number + 1) } else { "<span>Next</span>".into() };
        let status = if name == "bad" && number == 3 { 503 } else { 200 };
        Response::new(status, format!("<table><tr><th>Id<tr><td>{}</table>{link}", number.max(2)))
    });
    let open = |query: &str| fixture.api.open(&fixture.site.url(&format!("/list?{query}=1")));
    let tab = open("good");
    assert_eq!(tab.get("/table", json!({}))["complete"], false);
    assert_fails(&tab, json!({ "all": true }), "the table has more pages");
    assert_eq!(whole(tab.post("/table", json!({ "next": tab.ref_of("Next") }))), ["Id", "2", "2", "3"]);
    assert_fails(&open("bad"), next(), "page 3: the server answered with HTTP 503");
    assert_fails(&open("good"), json!({ "next": "\"Onward\"" }), "Onward");
}

#[test]
fn next_waits_for_slow_rows_and_takes_appended_ones_once() {
    let slow = "more.disabled = true; place.textContent = page; await new Promise((go) => setTimeout(go, 900)); show([page, 'b']); more.disabled = page > 2";
    assert_eq!(
        whole(Fixture::shared().open(&pager(slow)).post("/table", next())),
        ["Id", "a", "b", "2", "b", "3", "b"]
    );
    let appending = "rows.insertAdjacentHTML('beforeend', '<tr><td>a<tr><td>b'); if (page > 2) more.remove()";
    assert_eq!(
        whole(Fixture::shared().open(&pager(appending)).post("/table", next())),
        ["Id", "a", "b", "a", "b", "a", "b"]
    );
}

#[test]
fn a_live_figure_does_not_pass_for_the_next_page() {
    let fixture = Fixture::shared();
    let turn = "rows.rows[0].cells[0].append('!'); setTimeout(() => show(['c'], more.disabled = true), 800)";
    assert_eq!(whole(fixture.open(&pager(turn)).post("/table", next())), ["Id", "a", "b", "c"]);
}

#[test]
fn next_is_still_found_when_the_count_in_its_name_changes() {
    let fixture = Fixture::shared();
    let tab = fixture.open(&pager("show([page]); more.textContent = `Show ${9 - page} more`; more.hidden = page > 3"));
    tab.eval("more.textContent = 'Show 20 more'");
    assert_eq!(whole(tab.post("/table", json!({ "next": "\"Show 20 more\"" }))), ["Id", "a", "b", "2", "3", "4"]);
}

#[test]
fn a_pager_that_goes_wrong_fails() {
    let fixture = Fixture::shared();
    for (turn, reason) in [
        ("", "did not change the rows"),
        ("show(page % 2 ? ['a', 'b'] : ['c', 'd'])", "came back to an earlier page"),
        ("title.textContent = 'Code'; show(['c'])", "the columns changed"),
        ("await fetch('/missing'); show(['Sorry']); more.disabled = true", "GET /missing 404"),
    ] {
        assert_fails(&fixture.open(&pager(turn)), next(), reason);
    }
    let endless = fixture.open(&pager("show([page, 'x'])"));
    assert_fails(&endless, json!({ "next": "\"Next\"", "timeoutMs": 1000 }), "timed out");
    let cut = endless.post("/table", json!({ "next": "\"Next\"", "maxRows": 5 }));
    assert_eq!((&cut["complete"], lines(&cut).len()), (&json!(false), 6));
}

#[test]
fn the_command_prints_or_saves_csv_and_its_history_replays() {
    let fixture = Fixture::with_config(json!({}));
    let url = fixture.site.page(&pager("show(['=1+2', 'é, -4']); more.disabled = true"));
    fixture.cli(&["open", &url]);
    let part = fixture.try_cli(&["table"]);
    assert!(part.stdout == "Id\na\nb\n" && part.stderr.contains("not complete"), "{part:?}");
    let file = fixture.home().temp_root().with_file_name("ids.csv");
    std::fs::write(&file, "earlier").unwrap();
    let saved = fixture.try_cli(&["table", "Id", "--next", "Next", "--out", file.to_str().unwrap()]);
    assert!(saved.stderr.contains("the earlier file is now"), "{saved:?}");
    let csv = "Id\na\nb\n'=1+2\n\"é, -4\"\n";
    assert_eq!(std::fs::read_to_string(&file).unwrap(), format!("\u{feff}{csv}"));
    let replay = fixture.api.post("/run", json!({ "script": fixture.cli(&["history"]) }));
    assert_eq!(replay["output"].as_array().unwrap().last().unwrap()["text"], csv.trim_end(), "{replay}");
    fixture.api.request("POST", "/run", json!({ "script": "table --out x.csv" })).error(400);
}

#[test]
fn the_tool_cuts_at_whole_rows_and_says_how_to_go_on() {
    let fixture = Fixture::with_config(json!({}));
    let rows: String = (0..400).map(|n| format!("<tr><td>{n}<td>{}.", "x".repeat(50))).collect();
    let tab = fixture.open(&format!("<table><tr><th>Id<th>Text{rows}</table>"));
    let first =
        call_tool(fixture.home(), json!({ "action": "table", "targetId": tab.id, "all": false, "next": "" })).unwrap();
    assert!(first.contains("Id,Text\n0,x") && first.contains("x.\n</untrusted-page"), "{first}");
    let offset: usize = first.split("offset ").nth(1).unwrap().split('.').next().unwrap().parse().unwrap();
    assert!(first.contains(&format!("\n{},x", offset - 1)) && first.contains("of 400"), "{first}");
    let rest =
        call_tool(fixture.home(), json!({ "action": "table", "targetId": tab.id, "all": true, "offset": offset }))
            .unwrap();
    assert!(rest.contains(&format!("Id,Text\n{offset},x")) && rest.contains("\n399,x"), "{rest}");
}
