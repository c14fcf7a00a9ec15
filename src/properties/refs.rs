//! A ref has one meaning however it is spelt, and only digits make its numbers.

use crate::api::values::refs::Ref;

pub const EXAMPLES: &[&[u8]] = &[b"e12", b"007", b"@f3e12", b"ref=ax7", b" [ref=e4294967295] ", b"e+1", b"#go"];

pub fn check(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let Ok(parsed) = text.parse::<Ref>() else { return };
    let plain = parsed.to_string();
    for spelling in [plain.clone(), format!("@{plain}"), format!("ref={plain}"), format!("[ref={plain}]")] {
        assert_eq!(spelling.parse(), Ok(parsed));
    }
    assert_eq!(serde_json::from_value::<Ref>(serde_json::json!(parsed)).unwrap(), parsed);
    assert_eq!(numbers_in(&text), numbers_in(&plain), "{text:?} was read as {plain}");
    assert!(!text.contains(['+', '-', '.']), "{text:?} is no ref");
}

fn numbers_in(text: &str) -> Vec<&str> {
    let runs = text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty());
    runs.map(|run| run.trim_start_matches('0')).collect()
}
