//! JSON from JavaScript, whose strings may hold half a surrogate pair.

use std::borrow::Cow;

/// Replaces each `\uXXXX` escape that is half a surrogate pair with U+FFFD, as strict parsers refuse those.
pub fn mend_surrogates(json: &str) -> Cow<'_, str> {
    let unit_at = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut mended = Cow::Borrowed(json);
    let mut from = 0;
    while let Some(at) = json.get(from..).and_then(|rest| rest.find('\\')).map(|offset| from + offset) {
        from = match (unit_at(at), unit_at(at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => at + 12,
            (Some(0xD800..=0xDFFF), _) => {
                mended.to_mut().replace_range(at + 2..at + 6, "fffd");
                at + 6
            }
            _ => at + 2,
        };
    }
    mended
}

/// Decodes `json`, and once more with its surrogates mended if that fails.
pub fn decode_with<T>(json: &str, decode: impl Fn(&str) -> serde_json::Result<T>) -> serde_json::Result<T> {
    decode(json).or_else(|error| match mend_surrogates(json) {
        Cow::Owned(mended) => decode(&mended),
        Cow::Borrowed(_) => Err(error),
    })
}

pub fn decode<T: serde::de::DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    decode_with(json, |json| serde_json::from_str(json))
}

pub fn decode_bytes(json: &[u8]) -> serde_json::Result<serde_json::Value> {
    // Invalid UTF-8 still goes to the parser, because its error says where the bad byte is.
    std::str::from_utf8(json).map_or_else(|_| serde_json::from_slice(json), decode)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn an_escaped_backslash_starts_no_escape() {
        assert_eq!(decode::<String>(r#""\\ud83d \ud83d""#).unwrap(), "\\ud83d \u{fffd}");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_utf16_decodes_as_it_would_lossily(
            utf16_len in prop::collection::vec(prop_oneof![0xD7F0..0xE010_u16, 0..0x80_u16], 0..8)
        ) {
            let escaped: String = utf16_len.iter().map(|unit| format!("\\u{unit:04x}")).collect();
            prop_assert_eq!(decode::<String>(&format!("\"{escaped}\"")).unwrap(), String::from_utf16_lossy(&utf16_len));
        }
    }
}
