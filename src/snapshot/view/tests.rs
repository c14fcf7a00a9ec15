use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::snapshot::tests::outline;
use crate::snapshot::{Draft, Options, Window};

fn look(page: &Outline, max_chars: usize, offset: usize) -> String {
    View::of(page).look(max_chars, (offset > 0).then_some(offset), &mut Seen::default()).text
}

fn told(before: &Outline, after: &Outline) -> String {
    Change::text_of(&changes(before, after, 3000))
}

/// Each row has a number, which its refs are made from, and its cells.
fn people(rows: &[(u32, &str, &str)]) -> Outline {
    let head = [
        json!([0, "heading", "", 1, "People", "", { "states": ["level=1"] }]),
        json!([0, "table", "", 2]),
        json!([1, "row", "", 3]),
        json!([2, "columnheader", "Name", 4]),
        json!([2, "columnheader", "Role", 5]),
    ];
    let row = |&(number, name, role): &(u32, &str, &str)| {
        let key = number * 10;
        [
            json!([1, "row", "", key]),
            json!([2, "cell", name, key + 1]),
            json!([2, "cell", role, key + 2]),
            json!([2, "cell", "", key + 3]),
            json!([3, "button", "", key + 4, "Delete"]),
        ]
    };
    outline(head.into_iter().chain(rows.iter().flat_map(row)).collect())
}

const STAFF: [(u32, &str, &str); 3] = [(1, "Ada", "Editor"), (2, "Grace", ""), (3, "Linus", "Editor")];

#[test]
fn a_table_is_its_columns_and_a_line_for_each_row() {
    let expected = r#"- # People
- table [ref=e2], 3 rows: Name | Role
  - Ada | Editor | button "Delete" [ref=e14]
  - Grace | | button "Delete" [ref=e24]
  - Linus | Editor | button "Delete" [ref=e34]"#;
    assert_eq!(look(&people(&STAFF), usize::MAX, 0), expected);
}

#[test]
fn a_match_is_its_row() {
    let find = |query| Draft::matching(&people(&STAFF), &Options::default(), query).finish(Window::default());
    assert_eq!(find("grace").text, r#"- Grace [ref=e21] | | button "Delete" [ref=e24] (columns: Name | Role)"#);
    assert_eq!((find("DELETE").text.lines().count(), find("DELETE").match_count), (3, Some(3)));
    assert_eq!(find("linus button").text.lines().count(), 1);
    assert_eq!(find("delete").refs[0].reference.to_string(), "e14");
    let row = outline(json!([
        [0, "listitem", "", 1],
        [1, "link", "", 2, "Ada"],
        [1, "button", "", 3, "Drop"],
        [1, "text", "2 May"]
    ]));
    let found = Draft::matching(&row, &Options::default(), "drop").finish(Window::default()).text;
    assert_eq!(found, r#"- button "Drop" [ref=e3] in: link "Ada" [ref=e2] _ · 2 May"#);
    assert_eq!(find("tove").text, "(no matches)");
}

#[test]
fn a_row_that_is_drawn_anew_is_told_only_if_it_reads_differently() {
    let redrawn = people(&[(4, "Ada", "Editor"), (5, "Grace", "Owner"), (6, "Tove", "Editor")]);
    let expected = r#"changed:
- Grace | Owner | button "Delete" [ref=e54]
removed:
- Linus | Editor | button "Delete"
added:
- Tove | Editor | button "Delete" [ref=e64]"#;
    assert_eq!(told(&people(&STAFF), &redrawn), expected);
}

#[test]
fn a_row_that_is_filled_with_another_record_is_no_edit() {
    let text = told(&people(&STAFF[..1]), &people(&[(1, "Tove", "Editor")]));
    assert!(text.starts_with("removed:\n- Ada") && text.contains("added:\n- Tove"), "{text}");
}

#[test]
fn a_reordered_row_is_one_move() {
    let text = told(&people(&STAFF), &people(&[STAFF[1], STAFF[2], STAFF[0]]));
    assert_eq!(text, "moved:\n- Ada | Editor | button \"Delete\" [ref=e14] (now after \"Linus\")");
}

#[test]
fn rows_of_links_are_content_and_never_left_out_as_seen() {
    let row = |number: u32| {
        let names = [format!("Order {number}"), "Edit".into(), "Copy".into(), "Drop".into()];
        let links = names
            .into_iter()
            .zip(1..)
            .map(move |(name, at)| json!([1, "link", "", number * 10 + at, name, "", null, 2]));
        [json!([0, "listitem", "", number * 10])].into_iter().chain(links)
    };
    let mut seen = Seen::default();
    let pages =
        [1..6, 6..11].map(|numbers| View::of(&outline(numbers.flat_map(row).collect())).overview(3000, &mut seen));
    assert_eq!(Change::text_of(&pages[1..]).matches("Drop").count(), 5);
}

#[test]
fn a_clock_is_no_change_but_a_count_is() {
    let page = |clock: &str, count: &str| outline(json!([[0, "text", clock], [0, "paragraph", count, 1]]));
    let before = page("Now 10:00:59", "1 item");
    assert_eq!(changes(&before, &page("Now 10:01:00", "1 item"), 3000), []);
    assert_eq!(told(&before, &page("Now 10:01:00", "2 item")), "changed:\n- 2 item (was \"1 item\")");
}

#[test]
fn a_page_that_is_nested_very_deeply_is_read() {
    let level = |depth: usize| [json!([depth, "group", "", depth + 1, "Level"]), json!([depth + 1, "text", "words"])];
    let view = look(&outline((0..20_000).flat_map(level).collect()), usize::MAX, 0);
    assert_eq!(view.matches("words").count(), 20_000);
}

#[test]
fn a_heading_with_thousands_of_links_is_cut_like_any_text() {
    let links = (0..3000).map(|number| json!([1, "link", "", number + 2, format!("w{number}w")]));
    let page = outline([json!([0, "heading", "", 1, "All"])].into_iter().chain(links).collect());
    assert!(look(&page, 3000, 0).contains("w0w"));
    let found = Draft::matching(&page, &Options::default(), "w2999w").finish(Window::default());
    assert!(found.match_count == Some(1) && found.text.contains("[ref=e3001]"), "{}", found.text);
}

/// Any tree of any roles. A node's words are `w` and its index, so that each can be looked for.
fn any_page() -> impl Strategy<Value = Outline> {
    let roles = "generic generic generic text text link button textbox list listitem table row row cell cell columnheader \
                 navigation dialog heading paragraph article group term alert main";
    let node = (0..4_usize, prop::sample::select(roles.split_whitespace().collect::<Vec<_>>()), 0..3_u8, any::<bool>());
    prop::collection::vec(node, 1..60).prop_map(|nodes| {
        let mut deepest = 0_usize;
        let encode = |(index, (rise, role, gap, is_leaf)): (usize, (usize, &str, u8, bool))| {
            let depth = deepest.saturating_sub(rise.saturating_sub(1));
            let is_named = matches!(role, "link" | "button" | "textbox" | "heading");
            let is_leaf = is_leaf || is_named || role == "text";
            deepest = depth + usize::from(!is_leaf);
            let words = if is_leaf { format!("w{index}w") } else { String::new() };
            let (text, name) = if is_named { ("", &*words) } else { (&*words, "") };
            json!([depth, role, text, index + 1, name, "", { "modal": role == "dialog" }, gap])
        };
        outline(nodes.into_iter().enumerate().map(encode).collect::<Value>())
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 256,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn each_word_and_control_stands_once(page in any_page()) {
        let view = View::whole(&page).look(usize::MAX, None, &mut Seen::default()).text;
        for node in page.nodes.iter().filter(|node| !node.title().is_empty()) {
            prop_assert_eq!(view.matches(node.title()).count(), 1, "{} in\n{}", node.title(), view);
            prop_assert!(!node.is_control() || view.contains(&format!("[ref=e{}]", node.key)), "{}", view);
            let found = Draft::matching(&page, &Options::default(), node.title()).finish(Window::default());
            prop_assert!(found.text.contains(node.title()) && found.match_count == Some(1), "{}\n{}", found.text, view);
        }
    }

    #[test]
    fn a_cut_view_has_whole_lines_and_counts_the_others(page in any_page(), max_chars in 60..600_usize) {
        let (whole, cut) = (look(&page, usize::MAX, 0), look(&page, max_chars, 0));
        prop_assert!(cut.chars().count() <= max_chars);
        let count = |line: &str| match line.trim_start().strip_prefix('(').and_then(|note| note.split_once(" more ")) {
            Some((count, _)) => count.parse().unwrap(),
            None => usize::from(whole.lines().any(|each| each == line)),
        };
        prop_assert_eq!(cut.lines().map(count).sum::<usize>(), whole.lines().count(), "{}", cut);
    }

    #[test]
    fn whatever_comes_or_goes_is_told(page in any_page(), kept in 0..60_usize) {
        let part = Outline { nodes: page.nodes[..kept.min(page.nodes.len())].to_vec(), ..Outline::default() };
        prop_assert_eq!(told(&page, &page), "nothing changed");
        let text = Draft::since(&part, &page, &Options::default()).finish(Window::default()).text;
        for node in page.nodes[part.nodes.len()..].iter().filter(|node| !node.title().is_empty()) {
            prop_assert!(text.contains(node.title()), "{} in\n{}", node.title(), text);
            prop_assert_ne!(told(&page, &part), "nothing changed");
        }
    }

    #[test]
    fn following_the_offsets_gives_every_row_once(count in 2..90_u32, max_chars in 150..900_usize) {
        let names: Vec<String> = (1..=count).map(|number| format!("Nº {number} 🙂")).collect();
        let page = people(&names.iter().zip(1..).map(|(name, number)| (number, &**name, "")).collect::<Vec<_>>());
        let (mut all, mut next) = (String::new(), Some(0));
        while let Some(offset) = next {
            let view = look(&page, max_chars, offset);
            prop_assert!(view.encode_utf16().count() <= max_chars);
            next = view.split_once("offset ").map(|(_, rest)| rest.split(')').next().unwrap().parse().unwrap());
            all += &view;
        }
        prop_assert!(names.iter().all(|name| all.matches(name).count() == 1), "{}", all);
    }

    #[test]
    fn page_text_neither_starts_a_line_nor_passes_for_a_ref(
        texts in prop::array::uniform2(r#"(\[ref=e9\]|\[ref|=e9\]|\[|ref=e9\]|[\n\r\u{85}\u{2028}"'\\|: -]|\PC){1,4}"#),
    ) {
        let [one, other] = &texts;
        let details = json!({ "hint": one, "error": other, "placeholder": one, "formatted": other });
        let page = outline(json!([[0, "textbox", "", 1, "", "", details], [0, "text", one, 0, "", "", null, 2], [0, "text", other, 0, "", "", null, 2]]));
        let view = look(&page, usize::MAX, 0);
        prop_assert_eq!(view.split(['\n', '\r', '\u{85}', '\u{2028}']).count(), 1);
        prop_assert_eq!(view.replace(' ', "").matches("[ref=").count(), 1, "{}", view);
    }
}
