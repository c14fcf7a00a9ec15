use data_encoding::BASE64;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use url::form_urlencoded;

use super::Place::{Address, Log, Page, Recording};
use super::known::KnownSecrets;
use super::*;

fn report(edit: &str, text: &str) -> String {
    json!({ "edit": edit, "name": "mot", "text": text }).to_string()
}

fn after_typing(password: &str) -> KnownSecrets {
    let mut known = KnownSecrets::new();
    known.add_typed(&report("1", password));
    known
}

fn shown(known: &mut KnownSecrets, place: Place, text: &str) -> String {
    let found = spans(place, text.as_bytes(), known.matcher().as_deref(), true);
    replaced(text.as_bytes(), found).map_or(text.into(), |masked| String::from_utf8(masked).unwrap())
}

#[test]
fn a_name_tells_a_secret_in_any_spelling() {
    for name in ["Set-Cookie", "X-API-Key", "user[password]", "accessToken", "PHPSESSID", "X-Auth", "otp1", "apiKey"] {
        assert!(names::is_secret(name), "{name}");
    }
    for name in [":authority", "author", "keyword", "Content-Encoding", "passenger", "shipping", "design"] {
        assert!(!names::is_secret(name), "{name}");
    }
}

#[test]
fn each_place_masks_more_than_the_one_before() {
    // Each text, what is masked in it, and the first place in which that is so.
    let cases = [
        ("/in?password=abc&a=1", "abc", Address),
        ("/back#access_token=Zq81LmP0aa77&state=1", "Zq81LmP0aa77", Address),
        ("https://ada:open@a.test/", "open", Address),
        ("/r/eyJhbGciOiJub25lIn0.eyJhIjoxfQ.c2ln/next", "eyJhbGciOiJub25lIn0.eyJhIjoxfQ.c2ln", Address),
        ("sent Bearer abc.123.def.", "abc.123.def", Address),
        ("/swap?token=ETH", "ETH", Log),
        ("/back?code=Zq81LmP0aa77", "Zq81LmP0aa77", Log),
        ("/in?next=%2Fback%3Fotp%3D9081&flag", "9081", Log),
        (r#"sent {"apiKey": "a\"b c", "n": 1}"#, r#"a\"b c"#, Log),
        (r#"sent "{\"secret\":\"abc\"}""#, "abc", Log),
        ("Cookie: a=1; b=2\nAccept: */*", "a=1; b=2", Log),
        ("token Zq81LmP0aa77Zq81LmP0 expired", "Zq81LmP0aa77Zq81LmP0", Log),
        ("to 'https://a.test/?token=abc' failed", "abc", Log),
        ("X-Api-Key: qwHZrtLMnbVCxsPOiuyT", "qwHZrtLMnbVCxsPOiuyT", Log),
        ("<a:Token>7d1e</a:Token> <password></password>", "7d1e", Log),
        ("/wiki?do=logout&sectok=6e4ce5fd78a2978a", "6e4ce5fd78a2978a", Log),
        ("/browse?key=ABC-1", "ABC-1", Recording),
    ];
    for (given, secret, from) in cases {
        for place in [Page, Address, Log, Recording] {
            let expected = if place >= from { given.replace(secret, MASK) } else { given.into() };
            assert_eq!(shown(&mut KnownSecrets::new(), place, given), expected, "{place:?}");
        }
    }
}

#[test]
fn ordinary_words_about_secrets_stay() {
    for given in [
        "SyntaxError: Unexpected token '<'",
        "password: required",
        "{code: 'ERR_HTTP2_PROTOCOL_ERROR', key: 'useShoppingCartItems'}",
        "Failed assertion: 'size > 0' in <code>a1b2c3d4e5f6a7b8c9d0</code>",
        "{code: 'ERR_BAD_REQUEST', token: null, key: 'shopping-cart-items'}",
        "Bearer authentication failed; see Basic settings",
        "at http://auth:8080/static/session.js:120:33",
        "/news/sk-telecom-results-for-2031",
    ] {
        assert_eq!(shown(&mut KnownSecrets::new(), Recording, given), given);
    }
}

#[test]
fn a_weak_password_is_masked_only_under_its_name() {
    for password in ["admin", "test", "password", "1234", "e1"] {
        let known = &mut after_typing(password);
        let others = format!("Your {password}: /{password}/list?user={password}");
        assert_eq!(shown(known, Recording, &others), others);
        assert_eq!(shown(known, Address, &format!("{others}&mot={password}")), format!("{others}&mot={MASK}"));
        assert_eq!(shown(known, Log, &format!("password: {password}")), format!("password: {MASK}"));
    }
}

#[test]
fn a_long_word_is_masked_in_logs_and_not_in_pages() {
    let known = &mut after_typing("marigold");
    assert_eq!(shown(known, Page, "a marigold"), "a marigold");
    assert_eq!(shown(known, Log, "marigold, marigolds"), "REDACTED, marigolds");
}

#[test]
fn a_password_is_found_in_the_encoding_of_an_old_page() {
    assert_eq!(shown(&mut after_typing("grün-żuk-7"), Page, "?a=gr%FCn-%26%23380%3Buk-7&b"), "?a=REDACTED&b");
}

#[test]
fn the_drafts_of_an_edit_give_way_to_its_last() {
    let mut known = KnownSecrets::new();
    ["plum-7", "plum-77", "plum-77x", "plum-77", "plum-778"].iter().for_each(|it| known.add_typed(&report("1", it)));
    assert_eq!(shown(&mut known, Page, "plum-77x plum-77 plum-778"), "plum-77x plum-77 REDACTED");
    assert_eq!(shown(&mut known, Log, "plum plum-77"), "plum REDACTED");
}

#[test]
fn only_a_header_that_is_surely_secret_is_masked_in_pages() {
    let mut known = KnownSecrets::new();
    known.add_header("Accept-Language", "de-DE,de;q=0.9");
    known.add_header("X-Build", "nightly-0412");
    known.add_header("X-Gate", "Bearer fern-0921");
    assert_eq!(
        shown(&mut known, Page, "de-DE,de;q=0.9 nightly-0412 fern-0921"),
        "de-DE,de;q=0.9 nightly-0412 REDACTED"
    );
    assert_eq!(shown(&mut known, Log, "de-DE,de;q=0.9 nightly-0412"), "de-DE,de;q=0.9 REDACTED");
}

#[test]
fn memory_is_bounded_and_headers_push_out_no_password() {
    let mut known = after_typing("plum-778");
    (0..300).for_each(|number| known.add_header("X-Token", &format!("fern-{number:04}")));
    assert_eq!(shown(&mut known, Page, "plum-778 fern-0000 fern-0299"), "REDACTED fern-0000 REDACTED");
}

#[test]
fn a_cut_leaves_no_part_of_a_secret() {
    assert_eq!(start("see ?code=Zq81LmP0aa77 now", 19), "see ?code=REDACTED");
    assert_eq!(start("żółw idzie", 4), "żółw");
}

#[test]
fn a_recorded_url_loses_its_secrets_and_nothing_else() {
    assert_eq!(
        http::url("https://a:b@c.test/d@e?q=a%20b&to%6Ben=1#id_token=2"),
        "https://c.test/d@e?q=a%20b&to%6Ben=REDACTED#id_token=REDACTED"
    );
    assert_eq!(http::url("/in?next=%2Fback%3Fpage%3D1"), "/in?next=%2Fback%3Fpage%3D1");
}

#[test]
fn a_body_is_masked_or_left_out() {
    let json = r#"{"users":[{"name":"a","password":"b"}],"to":"https://a.test/?sig=c"}"#;
    assert_eq!(
        http::structured_body("text/plain", json).unwrap(),
        r#"{"users":[{"name":"a","password":"REDACTED"}],"to":"https://a.test/?sig=REDACTED"}"#
    );
    let empty = r#"{"token": null, "hideCode": false, "password": ""}"#;
    assert_eq!(http::structured_body("", empty).unwrap(), empty);
    let form = http::structured_body("application/x-www-form-urlencoded; charset=UTF-8", "a=1&pwd=2");
    assert_eq!(form.unwrap(), "a=1&pwd=REDACTED");
    assert_eq!(http::structured_body("multipart/form-data", "password"), None);
}

#[test]
fn a_field_is_masked_by_its_attributes() {
    let page = "<input value='a>b' TYPE=password><input name=city value=Oslo><meta name=\"csrf-token\" content=\"c\">";
    let expected = page.replace("a>b", MASK).replace("\"c\"", "\"REDACTED\"");
    assert_eq!(markup::html(page.as_bytes()).unwrap(), expected.as_bytes());
}

#[test]
fn a_member_can_be_left_as_it_is() {
    let given = r#"{"kept":{"url":"?pw=1"},"url":["\"?pw=1\\"],"?pw=1":2}"#;
    let masked = json::strings(given, |key| (key != "kept").then_some(Address));
    assert_eq!(masked, r#"{"kept":{"url":"?pw=1"},"url":["\"?pw=REDACTED\\"],"?pw=1":2}"#);
}

#[test]
fn a_copy_of_a_page_is_masked_however_deep_it_is() {
    for depth in [1, 300] {
        let field = r#"["INPUT",{"type":"password","__playwright_value_":"a\"b","data-to":"/?token=c"}]"#;
        let page = |field: &str| format!("{}{field}{}", r#"["DIV",{},"#.repeat(depth), "]".repeat(depth));
        let event = |field: &str| format!(r#"{{"type":"frame-snapshot","snapshot":{{"html":{}}}}}"#, page(field));
        let masked = playwright::line(&event(field), &mut playwright::TraceResources::default()).unwrap();
        assert_eq!(masked, event(&field.replace("a\\\"b", MASK).replace("=c", "=REDACTED")));
    }
}

fn escaped(text: &str, way: u8) -> String {
    match way {
        0 => utf8_percent_encode(text, NON_ALPHANUMERIC).to_string(),
        1 => form_urlencoded::byte_serialize(text.as_bytes()).collect(),
        2 => text.replace('\\', "\\\\").replace('"', "\\\""),
        // As the JSON writers do that keep to ASCII and are safe in HTML.
        3 => {
            let is_plain = |unit: &u8| unit.is_ascii() && !b"<&'+".contains(unit);
            let written = |unit: u16| match u8::try_from(unit).ok().filter(is_plain) {
                Some(byte) => char::from(byte).to_string(),
                None => format!("\\u{unit:04x}"),
            };
            escaped(text, 2).encode_utf16().map(written).collect()
        }
        _ => text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;").replace('\'', "&#39;"),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_password_is_found_under_any_escapes(
        middle in "[a-c0-2 %&+=\"'<\\\\;#é😀]{4,12}",
        ways in prop::collection::vec(0..5_u8, 0..3),
    ) {
        let password = format!("Z{middle}-Z9");
        let sent = ways.iter().fold(password.clone(), |text, way| escaped(&text, *way));
        prop_assert_eq!(shown(&mut after_typing(&password), Page, &format!("({sent})")), "(REDACTED)");
    }

    #[test]
    fn a_password_is_found_anywhere_in_base64(before in "[a-z:]{0,5}", after in "[a-z]{0,5}") {
        let sent = BASE64.encode(format!("{before}plum>>778?{after}").as_bytes());
        let masked = shown(&mut after_typing("plum>>778?"), Page, &sent);
        prop_assert!(masked.contains(MASK) && masked.len() - MASK.len() <= sent.len() - 13, "{}", masked);
    }

    #[test]
    fn a_token_is_masked_whatever_stands_before_it(before in "[a-c/@:?&=%#é]{0,16}") {
        let shown = http::url(&format!("https://a.test/?{before}&token=XYZ"));
        prop_assert!(!shown.contains("XYZ"), "{}", shown);
    }

    #[test]
    fn any_text_can_be_masked_and_json_stays_json(
        given in "(pw|token|<input |value|type=password|Bearer |://|%2|&#|\\\\u00|[=:?&\"'\\\\ @;>é41]){0,24}",
    ) {
        markup::html(given.as_bytes());
        start(&given, 5);
        let masked = json::strings(&json!({ "a": given }).to_string(), |_| Some(Recording)).into_owned();
        prop_assert_eq!(serde_json::from_str::<Value>(&masked).unwrap(), json!({ "a": text(Recording, &given) }));
    }
}
