//! The lines of `changes` that a comparison of the page cannot give: failures, and notices that have already gone.

use crate::mask::{self, Place};
use crate::page::Problem;
use crate::text::quote::{abridged, inert, quoted};

const MOST_OF_A_KIND: usize = 4;
const LONGEST_PLACE: usize = 120;
const LONGEST_TEXT: usize = 200;

pub fn lines(problems: &[Problem], notices: &[String]) -> Vec<String> {
    let (mut requests, mut exceptions, mut withheld) = (Vec::new(), Vec::new(), Vec::new());
    for problem in problems {
        match problem {
            Problem::Request { method, place, outcome } => {
                let (place, outcome) = (mask::text(Place::Log, place), mask::text(Place::Log, outcome));
                let request =
                    format!("{method} {} {}", abridged(&place, LONGEST_PLACE), abridged(&outcome, LONGEST_TEXT));
                requests.push(inert(&request).into_owned());
            }
            Problem::WithheldMock(text) => withheld.push(inert(&mask::text(Place::Log, text)).into_owned()),
            Problem::Exception(text) => exceptions.push(short(&mask::text(Place::Log, text))),
        }
    }
    let notices = notices.iter().map(|text| short(text)).collect();
    let kinds = [
        ("request failed", requests),
        ("route withheld", withheld),
        ("exception", exceptions),
        ("shown briefly", notices),
    ];
    kinds.into_iter().flat_map(|(kind, entries)| first_few(kind, entries)).collect()
}

fn first_few(kind: &str, entries: Vec<String>) -> Vec<String> {
    let rest = entries.len().checked_sub(MOST_OF_A_KIND).filter(|rest| *rest > 0).map(|rest| format!("{rest} more"));
    entries.into_iter().take(MOST_OF_A_KIND).chain(rest).map(|entry| format!("{kind}: {entry}")).collect()
}

fn short(text: &str) -> String {
    quoted(&abridged(text, LONGEST_TEXT))
}
