//! The forms in which a stored secret is masked. It is masked in every place, however ordinary it is.

use data_encoding::BASE64_NOPAD;
use encoding_rs::WINDOWS_1252;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::escapes::Unescaped;
use super::matcher::{Extent, base64_cores};

/// Anything shorter is masked only where it is a whole word.
const SHORTEST_INSIDE_WORD: usize = 4;
/// What `encodeURIComponent` escapes.
const URI_COMPONENT: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'!')
    .remove(b'~')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');

/// Each is the whole secret. One for a part of it would let a caller guess it part by part.
pub fn patterns(value: &str) -> Vec<(Vec<u8>, Extent)> {
    let (text, json) = (value.trim(), serde_json::Value::from(value.trim()).to_string());
    // As it is, as a page without an encoding sends and shows it, and as our reader tidies it.
    let mut forms: Vec<Vec<u8>> = vec![
        text.into(),
        WINDOWS_1252.encode(text).0.into(),
        WINDOWS_1252.decode_without_bom_handling(text.as_bytes()).0.as_bytes().into(),
        text.split_whitespace().collect::<Vec<_>>().join(" ").into(),
        text.replace('\n', "\r\n").into(),
        // As the browser makes a file's name of it.
        text.replace(|letter| "\"*/:<>?\\|~".contains(letter), "_").into(),
    ];
    if text.len() >= 6 && text.bytes().all(|byte| byte.is_ascii_digit()) {
        let (first, second) = text.split_at(text.len() / 2);
        forms.extend([" ", "-"].map(|gap| [first, gap, second].concat().into()));
    }
    forms.extend(groupings(text).into_iter().map(Vec::from));
    // Escapes are undone before a search, but not those inside base64.
    forms.extend([
        utf8_percent_encode(text, URI_COMPONENT).to_string().into(),
        url::form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>().into(),
        json[1..json.len() - 1].into(),
    ]);
    let mut patterns = Vec::new();
    let mut add = |pattern: Vec<u8>, extent| {
        let extent = if pattern.len() < SHORTEST_INSIDE_WORD { Extent::WholeWord } else { extent };
        if !pattern.is_empty() && !patterns.iter().any(|(known, _)| *known == pattern) {
            patterns.push((pattern, extent));
        }
    };
    for form in forms {
        if let Some(plain) = Unescaped::of(&form) {
            // A final backslash would escape whatever follows it in a text, so it is left out.
            add(plain.bytes.strip_suffix(b"\\").unwrap_or(&plain.bytes).into(), Extent::Anywhere);
        }
        for core in base64_cores(&form).into_iter().filter(|core| core.len() >= SHORTEST_INSIDE_WORD) {
            // Undoing a form's escapes turns `+` into a space.
            add(core.replace('+', " ").into(), Extent::Base64);
            add(core.into(), Extent::Base64);
        }
        add(BASE64_NOPAD.encode(&form).into(), Extent::Base64);
        add(form, Extent::Anywhere);
    }
    patterns
}

/// How sites write the number of a card or of an account, whichever way it was stored.
fn groupings(text: &str) -> Vec<String> {
    let bare = text.replace([' ', '-'], "");
    let is_number = bare.bytes().all(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase());
    if !is_number || !(12..=34).contains(&bare.len()) {
        return Vec::new();
    }
    let fours = (0..bare.len()).step_by(4).map(|at| &bare[at..bare.len().min(at + 4)]).collect();
    let ways: [Vec<&str>; 2] = [fours, vec![&bare[..4], &bare[4..10], &bare[10..]]];
    ways.iter().flat_map(|groups| ["", " ", "-", "\u{a0}"].map(|gap| groups.join(gap))).collect()
}

#[cfg(test)]
mod tests {
    use data_encoding::{BASE64, BASE64URL};

    use crate::mask::known::KnownSecrets;
    use crate::mask::{Place, replaced, spans};

    fn masked(known: &mut KnownSecrets, place: Place, text: &str) -> String {
        let found = spans(place, text.as_bytes(), known.matcher().as_deref(), false);
        replaced(text.as_bytes(), found).map_or(text.into(), |masked| String::from_utf8(masked).unwrap())
    }

    #[test]
    fn a_stored_secret_is_masked_in_each_form_however_ordinary() {
        let (mut known, value) = (KnownSecrets::new(), "ö?>~ \"a&b\"");
        known.set_stored([value, "admin", "407"].map(String::from).into());
        let escaped = ["%C3%B6%3F%3E%7E+%22a%26b%22", r#"\u00f6?>~ \"a&b\""#, "&#246;?&gt;~ &quot;a&amp;b&quot;"];
        for form in escaped.into_iter().chain(["Ã¶?>~ \"a&b\"", "admin", "YWRtaW4=", "407", "NDA3"]) {
            assert_eq!(masked(&mut known, Place::Data, &format!("({form})")), "(REDACTED)", "{form}");
        }
        for (lead, base64) in ["", "a", "ab"].into_iter().flat_map(|lead| [(lead, BASE64), (lead, BASE64URL)]) {
            let shown = masked(&mut known, Place::Data, &base64.encode(format!("{lead}{value}z").as_bytes()));
            assert!(shown.replace("REDACTED", "").len() <= 6, "{shown}");
        }
        assert_eq!(masked(&mut known, Place::Data, "14070"), "14070");
    }

    #[test]
    fn a_card_is_masked_however_it_is_grouped() {
        let mut known = KnownSecrets::new();
        known.set_stored(vec!["4111 2222 3333 4444".into(), "371122223333444".into()]);
        for form in ["4111222233334444", "4111-2222-3333-4444", "3711 222233 33444"] {
            assert_eq!(masked(&mut known, Place::Page, form), "REDACTED");
        }
    }

    #[test]
    fn no_part_of_a_stored_secret_is_masked_alone() {
        let mut known = KnownSecrets::new();
        known.set_stored(vec!["marten-3071".into()]);
        (0..2).for_each(|_| known.add_typed(r#"{"edit": "1", "name": "pw", "text": "marten-3071"}"#));
        assert_eq!(masked(&mut known, Place::Recording, "marten-30 arten-3071"), "marten-30 arten-3071");
    }
}
