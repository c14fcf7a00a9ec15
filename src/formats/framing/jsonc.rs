//! JSON as people and models write it: with comments, trailing commas, single quotes and bare keys.

use jsonc_parser::{CollectOptions, ParseOptions, ast};
use serde_json::{Map, Value};

use super::json::mend_surrogates;

/// A double holds any number of this many digits.
const EXACT_DIGITS: usize = 15;

/// The error is a message for the user.
pub fn parse(text: &str) -> Result<Value, String> {
    // Each of these would read a typo as some other value: `"\d"` as `"d"`, or `[1 2]` as two numbers.
    let options = ParseOptions {
        allow_extended_string_escapes: false,
        allow_missing_commas: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        ..ParseOptions::default()
    };
    let text = mend_surrogates(text);
    let parsed = jsonc_parser::parse_to_ast(&text, &CollectOptions::default(), &options);
    value_of(parsed.map_err(|cause| cause.to_string())?.value.ok_or("it is empty")?)
}

/// The recursion is safe, because the parser limits the depth.
fn value_of(node: ast::Value) -> Result<Value, String> {
    Ok(match node {
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::BooleanLit(flag) => flag.value.into(),
        ast::Value::StringLit(text) => text.value.into(),
        ast::Value::NumberLit(number) => number_of(number.value),
        ast::Value::Array(list) => list.elements.into_iter().map(value_of).collect::<Result<_, _>>()?,
        ast::Value::Object(object) => {
            let mut members = Map::new();
            for member in object.properties {
                let (key, value) = (member.name.into_string(), value_of(member.value)?);
                if members.get(&key).is_some_and(|earlier| *earlier != value) {
                    return Err(format!("one object has the key {key:?} twice; keep one"));
                }
                members.insert(key, value);
            }
            members.into()
        }
    })
}

/// A number that `f64` would round is kept as a string of its digits. Request fields accept a string for a number.
fn number_of(written: &str) -> Value {
    let digits = written.bytes().take_while(|byte| !matches!(byte, b'e' | b'E')).filter(u8::is_ascii_digit).count();
    let number = serde_json::from_str::<Value>(written).ok();
    number.filter(|number| !number.is_f64() || digits <= EXACT_DIGITS).unwrap_or_else(|| written.into())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    #[test]
    fn no_digit_is_lost() {
        let read = parse("[18446744073709551615, 120363041234567890123, 0.12345678901234567890, 1.5, 1e999,]");
        assert_eq!(read, Ok(json!([u64::MAX, "120363041234567890123", "0.12345678901234567890", 1.5, "1e999"])));
    }

    #[test]
    fn a_typo_is_refused_rather_than_read_as_something_else() {
        for text in [r#"["\d+"]"#, "[1 2]", "[007]", "[+46]", "{a: 1, a: 2}", "[1] [2]", "// only", &"[".repeat(9999)] {
            assert!(parse(text).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn comments_and_commas_change_no_value(text in r#"(//|/\*|\*/|,\]|```|\\|"|'|\n|.){0,8}"#, number: i64) {
            let written = format!("// a\n{{ /* b */ list: [{}, {number},], }} // c", json!(text));
            prop_assert_eq!(parse(&written), Ok(json!({ "list": [text, number] })));
        }
    }
}
