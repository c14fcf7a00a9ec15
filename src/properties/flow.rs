//! A flow's commands keep their lines, a variable is one argument whatever it holds, and a history reads back as it was.

use argh::ArgsInfo;

use crate::api::actions::{Action, InsertText};
use crate::commands::flow::line::{Line, Variables};
use crate::formats::flow::{Statement, filled, statements, variables};
use crate::history::{Deed, History, Record};

pub const EXAMPLES: &[&[u8]] = &[
    b"# sign in\r\nopen https://a.example/#x\ntype Email ${v} --submit # now\n",
    b"click 'button \"Cancel\" in \"${v}\"'\nwait --ref ${v} --state gone",
    b"type Body \"one\n\ntwo \\\"2\\\"\" \\${v} '$''{v}'\n-- --submit",
    b"fill --fields '[{\"ref\": \"${v}\", \"value\": \"${v}\"}]'\nevaluate --fn '`${a}`'",
    b"tabhand type Name O'Brien\nallow x\nset media dark",
];

pub fn check(input: &[u8]) {
    let script = String::from_utf8_lossy(input);
    reads_back_from_history(&script);
    let Ok(all) = statements(&script) else { return };
    assert!(all.is_sorted_by(|one, next| one.line < next.line));
    assert!(all.last().is_none_or(|last| last.line <= script.split(['\n', '\r']).count()));
    let values = Variables::from_iter([("v".to_owned(), (*script).into())]);
    for statement in all.iter().take(4) {
        assert!(
            statement
                .words
                .iter()
                .flat_map(|word| variables(word))
                .all(|name| script.contains(&format!("${{{name}}}")))
        );
        drop(Line::read(&Line::get_args_info(), statement, &values));
    }
}

fn reads_back_from_history(text: &str) {
    let (action, mut history) = (Action::from(InsertText { text: text.into() }), History::default());
    history.record(&Record {
        deed: Deed::Act(&action),
        targets: Vec::new(),
        is_secret: false,
        tab: "",
        before: Default::default(),
        now: Default::default(),
    });
    // Some characters are no text, and a text may have too many lines with quotes.
    let Ok([Statement { words, .. }]) =
        statements(&history.as_flow()).unwrap_or_default().try_into() as Result<[_; 1], _>
    else {
        return;
    };
    let read = filled(words.last().unwrap(), |_| "\0".to_owned());
    // Another test may have typed a password that the text holds.
    assert!(read == "\0" || read == text.replace("\r\n", "\n").replace('\r', "\n"), "{text:?} came back as {read:?}");
}
