//! A name prints as itself, and text that is put into one never changes its shape.

use crate::api::Locator;

pub const EXAMPLES: &[&[u8]] = &[
    b"Save\nx",
    b"button \"Cancel\" in row \"Grace * Desk\" in dialog nth 2\n\" in \"x",
    b"link \"a\\\"b\\*c\\\\d\\u003de\\q\"\n*\\",
    b"Edit in \"Ada\" nth 12\n[ref=e1]",
    b"checkbox in \"\\n\"\n12",
    b"C:\\new\\* #go\n\xe2\x80\xae",
    b"input[name=q]\n",
];

pub fn check(input: &[u8]) {
    let (text, value) = super::two_texts(input);
    let Ok(locator) = text.parse::<Locator>() else { return };
    let printed = locator.to_string();
    assert_eq!(printed.parse(), Ok(locator.clone()));
    assert_eq!(serde_json::from_value::<Locator>(printed.as_str().into()).unwrap(), locator);
    assert!(!printed.contains(char::is_control) && !printed.contains("[ref="), "{printed:?} could mislead");
    let Locator::Name(name) = locator else { return };
    let Ok(filled) = name.clone().map_text(|stretch| format!("{stretch}{value}")) else { return };
    assert_eq!(filled.to_string().parse(), Ok(Locator::Name(filled.clone())));
    assert_eq!(
        (filled.places.len(), filled.nth, filled.own.stretches.len()),
        (name.places.len(), name.nth, name.own.stretches.len())
    );
}
