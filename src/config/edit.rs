//! Changes one entry in the config's text, and leaves the rest as it was written.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstObjectProp, CstRootNode};
use serde_json::Value;

use super::document::{Document, parse_document, section_mut, visible};
use super::include::INCLUDE;
use crate::api::{Failure, Result};

/// Rare Unicode spaces. During an edit they stand in for the tabs and blank lines that `jsonc_parser` would refuse or
/// drop.
const PLACEHOLDERS: std::ops::RangeInclusive<char> = '\u{2000}'..='\u{200a}';

pub struct Edit {
    pub section: [&'static str; 2],
    pub key: String,
    pub change: Change,
}

pub enum Change {
    Set(Value),
    /// As `Set`, for a value that other users must not read.
    SetSecret(Value),
    /// Adds an item to a list.
    Append(Value),
    Remove,
}

impl Edit {
    fn name(&self) -> String {
        format!("{}.{}", self.section.join("."), self.key)
    }

    fn find<'a>(&self, document: &'a Document) -> Option<&'a Value> {
        document.get(self.section[0])?.get(self.section[1])?.get(&self.key)
    }

    /// The text with the change made. The result is checked with the config's own parser, because the editor uses
    /// another.
    pub fn applied_to(&self, text: &str) -> Result<String> {
        let before = parse_document(text)?;
        if matches!(self.change, Change::Append(_)) && self.find(&before).is_some_and(Value::is_object) {
            return Err(self.refusal(&format!("it comes from the file that its {INCLUDE} names")));
        }
        let edited = self.change_text(text)?;
        if parse_document(&edited).is_ok_and(|after| self.leads(&before, &after)) {
            Ok(edited)
        } else {
            Err(self.refusal("other entries would change too"))
        }
    }

    /// Whether this change is the only difference between the two documents.
    pub fn leads(&self, before: &Document, after: &Document) -> bool {
        let mut wanted = visible(before);
        self.change_values(&mut wanted);
        wanted == visible(after)
    }

    pub fn refusal(&self, cause: &str) -> Failure {
        Failure::conflict(format!("{} was not changed, since {cause}", self.name())).advice("change it by hand")
    }

    fn change_values(&self, document: &mut Document) {
        let section = section_mut(document, &self.section);
        match &self.change {
            Change::Set(value) | Change::SetSecret(value) => drop(section.insert(self.key.clone(), value.clone())),
            Change::Append(item) => {
                let items = section.get(&self.key).and_then(Value::as_array).into_iter().flatten();
                section.insert(self.key.clone(), items.chain([item]).cloned().collect());
            }
            Change::Remove => drop(section.shift_remove(&self.key)),
        }
    }

    fn change_text(&self, text: &str) -> Result<String> {
        let mut unused = PLACEHOLDERS.filter(|space| !text.contains(*space)).map(String::from);
        let (tab, space) =
            unused.next().zip(unused.next()).ok_or_else(|| self.refusal("the file has too many kinds of space"))?;
        // The editor refuses a tab inside a string, which JSON5 allows, and drops the blank lines next to a bracket.
        let blank = format!("//{space}");
        let guard = |line: &str| match line.find(['\r', '\n']) {
            Some(end) if line.trim().is_empty() => [&line[..end], &blank, &line[end..]].concat(),
            _ => line.to_owned(),
        };
        let guarded: String = text.split_inclusive('\n').map(guard).collect();
        let root = CstRootNode::parse(&guarded.replace('\t', &tab), &ParseOptions::default())
            .map_err(|cause| self.refusal(&format!("the file has JSON5 that cannot be edited in place ({cause})")))?;
        // Of a repeated key, the last one counts.
        let entry = |object: &CstObject, key: &str| {
            entries(object, key).pop().unwrap_or_else(|| object.append(key, CstInputValue::Null))
        };
        let section =
            self.section.iter().fold(root.object_value_or_set(), |outer, key| entry(&outer, key).object_value_or_set());
        match &self.change {
            Change::Set(value) | Change::SetSecret(value) => entry(&section, &self.key).set_value(to_cst(value)),
            Change::Append(item) => drop(entry(&section, &self.key).array_value_or_set().append(to_cst(item))),
            Change::Remove => entries(&section, &self.key).into_iter().for_each(CstObjectProp::remove),
        }
        Ok(root.to_string().replace(&tab, "\t").replace(&blank, ""))
    }
}

fn entries(object: &CstObject, key: &str) -> Vec<CstObjectProp> {
    object.properties().into_iter().filter(|entry| entry.decoded_name().as_deref() == Some(key)).collect()
}

fn to_cst(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(to_cst).collect()),
        Value::Object(members) => {
            CstInputValue::Object(members.iter().map(|(key, it)| (key.clone(), to_cst(it))).collect())
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    fn allow(text: &str) -> Result<String> {
        let change = Change::Append("b.test".into());
        Edit { section: ["browser", "ssrfPolicy"], key: "allowedHostnames".into(), change }.applied_to(text)
    }

    fn profile(change: Change, text: &str) -> String {
        Edit { section: ["browser", "profiles"], key: "work".into(), change }.applied_to(text).unwrap()
    }

    #[test]
    fn an_entry_is_written_in_the_files_own_style() {
        let before = "{\r\n\tbrowser: {\r\n\t\theadless: true, // no screen\r\n\t},\r\n}\r\n";
        let added = "\t\t\"ssrfPolicy\": {\r\n\t\t\t\"allowedHostnames\": [\"b.test\"],\r\n\t\t},\r\n";
        assert_eq!(allow(before).unwrap(), before.replace("screen\r\n", &format!("screen\r\n{added}")));
        let list = "{browser: {ssrfPolicy: {allowedHostnames: ['a.test']}}}";
        assert_eq!(allow(list).unwrap(), list.replace("'a.test'", "'a.test', \"b.test\""));
    }

    #[test]
    fn blank_lines_stay() {
        let before = "\n{\n\n  browser: { ssrfPolicy: { allowedHostnames: [] } },\n  \n}\n\n";
        assert_eq!(allow(before).unwrap(), before.replace("[]", "[\"b.test\"]"));
        let added = allow("{\r\n\r\n  a: 1\r\n\r\n}").unwrap();
        assert!(added.starts_with("{\r\n\r\n  a: 1,\r\n") && added.ends_with("  }\r\n\r\n}"), "{added:?}");
        for empty in ["", "\n\n", "{\n\n}"] {
            allow(empty).unwrap();
        }
    }

    #[test]
    fn a_removed_entry_takes_no_other_line_with_it() {
        let before =
            "{ browser: { profiles: {\n  a: {}, // Ada's\n  // old: {},\n  work: {},\n  // Bo's\n  b: {},\n} } }";
        assert_eq!(profile(Change::Remove, before), before.replace("  work: {},\n", ""));
    }

    #[test]
    fn of_repeated_keys_the_last_is_added_to_and_all_are_removed() {
        let added = profile(Change::Set(json!({})), "{browser: {headless: true}, browser: {profiles: null}}");
        assert!(added.starts_with("{browser: {headless: true}, browser: {profiles: {"), "{added}");
        assert!(
            !profile(Change::Remove, "{browser: {profiles: {work: {}, 'w\\u006frk': {cdpPort: 1}}}}").contains("rk")
        );
    }

    #[test]
    fn what_the_editor_cannot_read_is_refused() {
        assert!(allow("{ \\u0061: 1 }").unwrap_err().to_string().ends_with("change it by hand"));
    }

    const JSON5: &[&str] = &[
        "a: 0xFF",
        "$b_: +.5e3",
        "åä: 5.",
        "c: [Infinity, -Infinity, NaN,]",
        "'d': 'it\\'s \"so\"'",
        "e: \"\\'\\x41\\v\\0\\q\\ud83d\\ude00\"",
        "f: 'one \\\n two'",
        "g: 'a\ttab'",
        "h: 120363041234567890123456789012345678901234567890",
        "null: true, true: null, NaN: 1, Infinity: 2",
        "i\u{a0}:\u{feff}\u{b}'\u{2028}'",
        "j /* } */ : // ]\n {}",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_json5_beside_the_entry_stays_as_written(
            members in prop::collection::vec(prop::sample::select(JSON5), 1..6),
            gap in prop::sample::select(&[", ", ",\n  ", ",\r\n\t", " // x\n, "][..]),
        ) {
            let edited = allow(&format!("// top\n{{{}}}", members.join(gap))).unwrap();
            for member in members.iter().flat_map(|member| member.split([',', '\n'])) {
                prop_assert!(edited.contains(member), "{member} in {edited}");
            }
        }
    }
}
