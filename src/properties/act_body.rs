//! An `/act` body is either refused as the caller's mistake, or means the same after it is serialized and parsed again.

use serde_json::json;

use crate::api::{Act, routes};

pub const EXAMPLES: &[&[u8]] = &[
    br#"{"kind":"click","ref":"@e1","doubleClick":"yes","button":"right","modifiers":["Alt"],"delayMs":"50"}"#,
    br#"{"kind":"clickCoords","x":1.5,"y":"2e1"}"#,
    br#"{"kind":"type","ref":12,"text":" a ","submit":1,"slowly":null,"timeoutMs":9000}"#,
    br#"{"kind":"press","key":"Control+a"}"#,
    br##"{"kind":"drag","startRef":"f1e2","endSelector":" #bin "}"##,
    br#"{"kind":"select","selector":"select","values":["",1]}"#,
    br#"{"kind":"fill","fields":[{"ref":"e1","type":"checkbox","value":true},{"ref":"e2","value":7}]}"#,
    br#"{"kind":"resize","width":800,"height":8192}"#,
    br#"{"kind":"scroll","direction":"down"}"#,
    br#"{"kind":"mouse","event":"move","x":1,"y":1}"#,
    br#"{"kind":"wait","timeMs":1,"text":"a","textGone":"b","url":"**","loadState":"load","fn":"1"}"#,
    br#"{"kind":"batch","stopOnError":"no","actions":[{"kind":"evaluate","fn":"1","targetId":"t1"},
        {"kind":"batch","actions":[{"kind":"insertText","text":""},{"kind":"hover","ref":"ax1"},{"kind":"close"}]}]}"#,
];

pub fn check(input: &[u8]) {
    let Ok(fields) = serde_json::from_slice(input) else { return };
    match routes::read::<Act>(fields) {
        Err(error) => assert_eq!(error.status(), 400, "{error}"),
        Ok(act) => {
            assert!(act.action.steps().len() <= 100);
            let written = json!(act);
            let read_again = routes::read::<Act>(written.as_object().cloned().unwrap_or_default());
            assert_eq!(read_again.as_ref().ok(), Some(&act), "{written} gave {read_again:?}");
        }
    }
}
