use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::text::quote::quoted;

pub fn outline(nodes: Value) -> Outline {
    Outline { nodes: serde_json::from_value(nodes).unwrap(), landmark: 0, title: Default::default() }
}

fn role() -> Options {
    Options { style: Style::Role, ..Options::default() }
}

fn text_of(outline: &Outline, options: &Options) -> String {
    Draft::of(outline, options).finish(Window::default()).text
}

fn shop() -> Outline {
    outline(json!([
        [0, "navigation", "", 1, "Top"],
        [1, "link", "", 2, "Help: me", "/help"],
        [0, "heading", "", 3, "Shop", "", { "states": ["level=1"] }],
        [0, "paragraph", "123", 4],
        [0, "textbox", "Ada", 5, "Name", "", { "placeholder": "Your name", "states": ["active"] }],
        [0, "combobox", "M", 6, "Size"],
        [1, "option", "", 7, "M", "", { "folded": true, "states": ["selected"] }],
        [0, "toolbar", "", 8],
        [1, "button", "", 9, "Buy"],
        [1, "button", "", 10, "Buy"],
        [0, "generic", "Card", 11, "", "", { "clues": ["cursor:pointer", "onclick"], "label": "Card" }],
    ]))
}

#[test]
fn the_ai_style_is_yaml() {
    let expected = r#"- navigation "Top" [ref=e1]:
  - 'link "Help: me" [ref=e2]':
    - /url: /help
- heading "Shop" [level=1] [ref=e3]
- paragraph [ref=e4]: "123"
- textbox "Name" [active] [ref=e5]:
  - /placeholder: Your name
  - text: Ada
- combobox "Size" [ref=e6]:
  - option "M" [selected]
- toolbar [ref=e8]:
  - button "Buy" [ref=e9]
  - button "Buy" [ref=e10]
- generic [ref=e11] [cursor=pointer]: Card"#;
    assert_eq!(text_of(&shop(), &Options::default()), expected);
}

#[test]
fn the_role_style_numbers_duplicates_and_puts_states_after_the_ref() {
    let expected = r#"- link "Help: me" [ref=e2]
- textbox "Name" [ref=e5] value="Ada"
- combobox "Size" [ref=e6] value="M"
- option "M" [ref=e7] [selected]
- button "Buy" [ref=e9]
- button "Buy" [ref=e10] [nth=1]
- generic "Card" [ref=e11] [cursor:pointer, onclick]"#;
    assert_eq!(text_of(&shop(), &Options { interactive: true, ..role() }), expected);
}

#[test]
fn an_efficient_snapshot_starts_with_the_modal_then_alerts_then_the_landmark() {
    let mut page = outline(json!([
        [0, "link", "", 1, "Home", "/"],
        [0, "alert", "Card declined", 2, "", "", { "notice": true }],
        [0, "paragraph", "Prose", 3],
        [0, "group", "", 4, "Billing"],
        [1, "textbox", "", 5, "Street"],
        [0, "dialog", "", 6, "Sure?", "", { "modal": true }],
        [1, "button", "", 7, "Yes"],
    ]));
    page.landmark = 2;
    let expected = r#"- dialog "Sure?"
  - button "Yes" [ref=e7]
- alert "Card declined"
- group "Billing"
  - textbox "Street" [ref=e5]
(from the top of the page)
- link "Home" [ref=e1]"#;
    assert_eq!(text_of(&page, &Options { interactive: true, efficient: true, ..role() }), expected);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn page_text_neither_starts_a_line_nor_passes_for_a_ref(text in r#"(\[ref=e9\]|[\n\r\u{85}\u{2028}"'\\: -]|\PC){1,12}"#) {
        let details = json!({ "hint": text, "error": text, "placeholder": text });
        let page = outline(json!([[0, "link", text, 1, text, text, details], [0, "text", text]]));
        for (options, lines) in [(Options::default(), 5), (Options { urls: true, ..role() }, 2)] {
            let shown = text_of(&page, &options);
            prop_assert_eq!(shown.split(['\n', '\r', '\u{85}', '\u{2028}']).count(), lines);
            prop_assert_eq!(shown.matches("[ref=").count(), 1);
        }
        prop_assert_eq!(serde_json::from_str::<String>(&quoted(&text)).unwrap(), text);
    }

    #[test]
    fn following_the_offsets_gives_every_line_once(count in 1..120_u32, max_chars in 80..900_usize) {
        let page = outline((1..=count).map(|key| json!([0, "button", "", key, format!("Nº {key} 🙂")])).collect());
        let mut refs = Vec::new();
        let mut next = Some(0);
        while let Some(offset) = next {
            let part = Draft::of(&page, &role()).finish(Window { offset, max_chars: Some(max_chars), max_lines: None });
            prop_assert!(part.stats.chars <= max_chars);
            prop_assert_eq!(part.text.matches("[ref=").count(), part.refs.len());
            refs.extend(part.refs.iter().map(|info| info.reference));
            next = part.next_offset;
        }
        prop_assert_eq!(refs, page.nodes.iter().filter_map(Node::reference).collect::<Vec<_>>());
    }
}
