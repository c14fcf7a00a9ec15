//! What a field holds after typing, and how a reply reports it.

use serde::Deserialize;

use super::{Remark, Subject};
use crate::api::Result;

#[derive(Deserialize)]
pub(super) struct Verdict {
    pub outcome: Outcome,
    /// What the field holds, for a message.
    pub shown: String,
    #[serde(default, rename = "isEmpty")]
    pub is_empty: bool,
    /// The same in full, unless it is secret.
    value: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Outcome {
    Same,
    Reformatted,
    /// The page turned the text into tags.
    Tagged,
    /// The page took the text from an unseen field, and shows it on a canvas or not at all.
    NotEchoed,
    /// The field was not left, as that would close its suggestions.
    Suggesting,
    Different,
    /// The page cancelled or undid the insertion, and changed nothing.
    Declined,
    /// The field is as it was, and the page has moved the focus away.
    LostFocus,
    /// The field is empty, and something else on the page quotes the text.
    Moved,
    /// The text has stayed in an unseen field.
    Undrawn,
    /// The page has dropped the line breaks.
    Joined,
}

/// As `judge`, but with no advice that is only for typing.
pub(super) fn judge_paste(subject: &Subject, verdict: Option<Verdict>) -> Result<Remark> {
    match &verdict {
        Some(Verdict { outcome: Outcome::Different | Outcome::Declined | Outcome::Undrawn, shown, .. }) => Err(subject
            .failure(format!("holds {shown} after the paste: the page refused or changed the text"))
            .advice("look whether it went elsewhere, or use type")),
        _ => judge(subject, verdict),
    }
}

/// `verdict` is `None` if the page navigated away.
pub(super) fn judge(subject: &Subject, verdict: Option<Verdict>) -> Result<Remark> {
    let name = &subject.name;
    let Some(Verdict { outcome, shown, value, .. }) = verdict else {
        return Ok(Remark::noting(format!("the page left before {name} could be read back")));
    };
    let failure = match outcome {
        Outcome::Same => return Ok(Remark::default()),
        Outcome::Reformatted => return Ok(Remark { value, ..Remark::default() }),
        Outcome::Tagged => {
            return Ok(Remark::noting(format!("the text became items beside {name}, which holds {shown}")));
        }
        Outcome::NotEchoed => {
            return Ok(Remark::noting(format!("{name} took the text, but shows none of it that can be read back")));
        }
        Outcome::Suggesting => {
            return Ok(Remark::noting(format!(
                "{name} has suggestions open, and may drop the text unless one is chosen"
            )));
        }
        Outcome::Different => {
            subject.failure(format!("holds {shown} after typing: the page dropped or changed the text"))
        }
        Outcome::Declined => subject
            .failure(format!("holds {shown} after typing: the page refused the text"))
            .advice("if it takes keys one by one, type slowly"),
        Outcome::LostFocus => subject.failure("does not keep the focus long enough to get the text"),
        Outcome::Moved => subject
            .failure("holds \"\" after typing, and the text shows beside it")
            .advice("take a snapshot to see whether the page took it"),
        Outcome::Undrawn => subject
            .failure("is an unseen field, and the page drew nothing for the text")
            .advice("type slowly, or work the drawn control"),
        Outcome::Joined => {
            subject.failure("shows the lines run together").advice("clear it, and type one line at a time with submit")
        }
    };
    Err(failure)
}
