//! What differs between two views of a page, in sections that are cut to size.

mod pairing;
mod report;

use self::pairing::Pairing;
use self::report::Report;
use super::View;
use super::fit::Entry;
use crate::api::Change;
use crate::snapshot::line::{Line, Written};
use crate::snapshot::{Outline, utf16_len};

/// With more parts than this both new and gone, it is in effect another page.
const FEW_PARTS: usize = 12;
const MOST_CHANGED: usize = 12;
const MOST_REMOVED: usize = 5;
const MOST_RESTYLED: usize = 6;

/// What an action changed, in short. Clocks that tick do not count.
pub fn changes(before: &Outline, after: &Outline, max_chars: usize) -> Vec<Change> {
    let (before, after) = (View::of(before), View::of(after));
    Report::new(&Pairing::new(&before, &after)).with_restyles().in_short(max_chars)
}

/// As `changes`, but `None` if nothing changed, or if so much did that this is in effect another page.
pub fn few_changes(before: &Outline, after: &Outline, max_chars: usize) -> Option<Vec<Change>> {
    let (before, after) = (View::of(before), View::of(after));
    let pairing = Pairing::new(&before, &after);
    let report = Report::new(&pairing);
    let is_few = report.fresh_parts.min(report.lost_parts) <= FEW_PARTS;
    is_few.then(|| report.in_short(max_chars)).filter(|changes| !changes.is_empty())
}

/// Every change, for `diff`. Restyles are left out: they are relative to the last action, not to the earlier snapshot.
pub fn every_change(before: &Outline, after: &Outline) -> Vec<Line> {
    let (before, after) = (View::whole(before), View::whole(after));
    let pairing = Pairing::new(&before, &after);
    let Report { alerts, dialog, changed, moved, removed, added, ticking, .. } = Report::new(&pairing);
    let written = |entries: Vec<Entry>| {
        entries
            .into_iter()
            .map(|entry| after.written(entry.text, entry.lines.flat_map(|line| &after.lines[line].parts)))
            .collect()
    };
    let sections = [
        (Change::ALERTS_HEADING, alerts),
        ("dialog opened:", written(dialog)),
        ("changed:", changed),
        ("moved:", moved),
        ("removed:", removed),
        (Change::ADDED_HEADING, written(added)),
        ("ticking:", ticking),
    ];
    let lines = |(heading, lines): (&str, Vec<Written>)| {
        [Line::Note(heading.to_owned())].into_iter().chain(lines.into_iter().map(Line::Written))
    };
    sections.into_iter().filter(|(_, lines)| !lines.is_empty()).flat_map(lines).collect()
}

impl Report<'_> {
    /// Alerts and dialogs come first, and what may be long comes last.
    fn in_short(self, max_chars: usize) -> Vec<Change> {
        let after = self.pairing.after;
        let mut room = max_chars;
        let alerts = first_of(self.alerts, MOST_CHANGED, &mut room);
        let dialog = fitted(after, self.dialog, &mut room);
        // What was added is most often what the caller wants.
        let kept_back = if self.added.is_empty() { 0 } else { room / 2 };
        room -= kept_back;
        let sections = [
            ("dialog opened:", dialog),
            ("changed:", first_of(self.changed, MOST_CHANGED, &mut room)),
            ("moved:", first_of(self.moved, MOST_CHANGED, &mut room)),
            ("removed:", first_of(self.removed, MOST_REMOVED, &mut room)),
            ("restyled:", first_of(self.restyled, MOST_RESTYLED, &mut room)),
        ];
        let added = fitted(after, self.added, &mut (room + kept_back));
        let sections = sections.into_iter().filter(|(_, lines)| !lines.is_empty());
        let lines: Vec<_> =
            sections.flat_map(|(heading, lines)| [heading.to_owned()].into_iter().chain(lines)).collect();
        let changes = [
            (!alerts.is_empty()).then_some(Change::Alerts { lines: alerts }),
            (!lines.is_empty()).then_some(Change::Differences { lines }),
            (!added.is_empty()).then_some(Change::Added { lines: added }),
        ];
        changes.into_iter().flatten().collect()
    }
}

/// As many lines as fit, and then how many did not.
fn first_of(lines: Vec<Written>, most: usize, room: &mut usize) -> Vec<String> {
    let all = lines.len();
    let fits = |text: &String| room.checked_sub(utf16_len(text) + 1).inspect(|left| *room = *left).is_some();
    let mut kept: Vec<_> = lines.into_iter().take(most).map(|line| line.text).take_while(fits).collect();
    kept.extend((kept.len() < all).then(|| format!("({} more)", all - kept.len())));
    kept
}

fn fitted(view: &View, entries: Vec<Entry>, room: &mut usize) -> Vec<String> {
    let lines: Vec<_> = view.fit(entries, *room).into_iter().map(|entry| entry.text).collect();
    *room = room.saturating_sub(lines.iter().map(|text| utf16_len(text) + 1).sum());
    lines
}
