//! Cuts a view to size by whole lines, the longest list first, and says in place what is left out.

use std::collections::HashMap;
use std::ops::Range;

use super::shape::is_surround;
use super::{MAX_INDENT, Sort, View};
use crate::runtime::order::Order;
use crate::snapshot::utf16_len;

/// A list's first rows are shown as readily as anything else.
const FIRST_ROWS: usize = 3;
/// From this row on, a list waits for all the rest of the page.
const LATE_ROW: usize = 19;
const LATE: usize = usize::MAX / 2;
/// The least that a row weighs, in characters of the rest of the page.
const ROW_WEIGHT: usize = 100;
/// A manual has hundreds of short lists, whose first rows would be scattered all over it.
const MOST_LISTS_AHEAD: usize = 6;
const MOST_ALERTS_AHEAD: usize = 10;
/// How much longer a note may get when its first line is shown after all.
const NOTE_GROWTH: usize = 2 * MAX_INDENT + 2;
/// A text this short before a field is its label, its hint or its error.
const REMARK_CHARS: usize = 100;
const MOST_WEIGHT: usize = 3;
const MOST_MENU_LINES: usize = 60;
const FOOTER_WEIGHT: usize = 5;

/// What is written for some lines of a view. A note on what is left out has no lines.
pub struct Entry {
    pub lines: Range<usize>,
    pub text: String,
}

/// Lines that share the room fairly with those of other shares.
#[derive(PartialEq, Eq, Hash)]
enum Share {
    /// A navigation or the like, by its head.
    Surround(usize),
    Fields,
    /// Links that are in no navigation by its role.
    Links,
    Reading,
}

impl View<'_> {
    pub(super) fn fit(&self, entries: Vec<Entry>, max_chars: usize) -> Vec<Entry> {
        let sizes: Vec<usize> = entries.iter().map(|entry| utf16_len(&entry.text) + 1).collect();
        if sizes.iter().sum::<usize>() - usize::from(!sizes.is_empty()) <= max_chars {
            return entries;
        }
        let ranks = self.ranks(&entries, &sizes);
        // A line that could never fit must not keep the lines after it out.
        let mut order: Vec<usize> = (0..entries.len()).filter(|&at| sizes[at] <= max_chars).collect();
        order.order_by_key(|&at| ranks[at]);
        let first = |count: usize| {
            let mut is_kept = vec![false; entries.len()];
            order[..count].iter().for_each(|&at| is_kept[at] = true);
            is_kept
        };
        let size_with = |is_kept: &[bool]| size_of(&self.with_notes(&entries, is_kept));
        // The lines alone bound how many can fit, which keeps the search short on a long page.
        let totals = order.iter().scan(0, |total, &at| Some(*total + sizes[at]).inspect(|sum| *total = *sum));
        let counts: Vec<usize> = (0..=totals.take_while(|total| *total <= max_chars).count()).collect();
        let Some(count) = counts.partition_point(|&count| size_with(&first(count)) <= max_chars).checked_sub(1) else {
            return vec![Entry { lines: 0..0, text: "…".to_owned() }];
        };
        // A long line may have left room for shorter ones. Only a line that follows a kept one needs no new note.
        let mut is_kept = first(count);
        let mut spare = max_chars - size_with(&is_kept);
        for &at in &order[count..] {
            if (at == 0 || is_kept[at - 1])
                && sizes[at] + NOTE_GROWTH <= spare
                && self.has_head_in(&entries, &is_kept, at)
            {
                is_kept[at] = true;
                spare -= sizes[at] + NOTE_GROWTH;
            }
        }
        self.with_notes(&entries, &is_kept)
    }

    fn has_head_in(&self, entries: &[Entry], is_kept: &[bool], at: usize) -> bool {
        let head = self.lines[entries[at].lines.start].parent;
        head.and_then(|head| entries.binary_search_by_key(&head, |entry| entry.lines.start).ok())
            .is_none_or(|head| is_kept[head])
    }

    /// The lines from `offset` on, in their order, under their heads.
    pub(super) fn page_from(&self, offset: usize, max_chars: usize) -> Vec<Entry> {
        let is_head = |&line: &usize| matches!(self.lines[line].sort, Sort::Head | Sort::Table { .. });
        let mut heads: Vec<usize> = self.ancestors(offset).filter(is_head).take(1).collect();
        loop {
            let mut entries = self.entries(heads.iter().copied().chain(offset..self.lines.len()));
            if size_of(&entries) <= max_chars {
                return entries;
            }
            let first_size = utf16_len(&entries[heads.len()].text);
            let note = |next: usize| self.note(&(next..self.lines.len()).collect::<Vec<_>>(), 0);
            let mut room =
                max_chars.saturating_sub(utf16_len(&note(offset).text) + self.lines.len().ilog10() as usize + 1);
            let fits =
                |entry: &&Entry| room.checked_sub(utf16_len(&entry.text) + 1).inspect(|left| room = *left).is_some();
            let count = entries.iter().take_while(fits).count();
            if count > heads.len() {
                entries.truncate(count);
                entries.push(note(offset + count - heads.len()));
                return entries;
            }
            if heads.pop().is_none() {
                let text = format!(
                    "(this line has {first_size} characters: ask for more, or look with offset {})",
                    offset + 1
                );
                return vec![Entry { lines: 0..0, text }];
            }
        }
    }

    fn with_notes(&self, entries: &[Entry], is_kept: &[bool]) -> Vec<Entry> {
        let mut shown = Vec::new();
        let mut start = 0;
        for run in is_kept.chunk_by(|one, other| one == other) {
            let run_entries = &entries[start..start + run.len()];
            start += run.len();
            if run[0] {
                shown.extend(
                    run_entries.iter().map(|entry| Entry { lines: entry.lines.clone(), text: entry.text.clone() }),
                );
            } else {
                let indent = run_entries[0].text.find('-').unwrap_or(0) / 2;
                shown.push(
                    self.note(&run_entries.iter().flat_map(|entry| entry.lines.clone()).collect::<Vec<_>>(), indent),
                );
            }
        }
        shown
    }

    fn note(&self, left_out: &[usize], indent: usize) -> Entry {
        let list = self.lines[left_out[0]].list;
        let are_rows = list.is_some() && left_out.iter().all(|&line| self.lines[line].list == list);
        let (count, noun) = (left_out.len(), if are_rows { "row" } else { "line" });
        let way = format!("look with offset {}", left_out[0]);
        let text = format!(
            "{}({count} more {noun}{}: {way})",
            "  ".repeat(indent.min(MAX_INDENT)),
            if count > 1 { "s" } else { "" }
        );
        Entry { lines: 0..0, text }
    }

    /// The lower its rank, the sooner an entry is shown. A rank is about the characters that come before it in its
    /// share, so that each share gets as much room as any other.
    fn ranks(&self, entries: &[Entry], sizes: &[usize]) -> Vec<usize> {
        let mut ranks = vec![0; entries.len()];
        let mut used: HashMap<Share, usize> = HashMap::new();
        // For each list, the rank that its rows have reached and how many rows have been met.
        let mut lists: HashMap<usize, (usize, usize)> = HashMap::new();
        let mut entry_of = vec![None; self.lines.len()];
        let mut alerts = 0;
        // Together they get about as much room as the page's own content.
        let surrounds = self
            .lines
            .iter()
            .filter(|line| line.parent.is_none() && is_surround(self.node(line.origin)))
            .count()
            .max(1);
        for at in self.reading_order(entries) {
            let index = entries[at].lines.start;
            let line = &self.lines[index];
            entry_of[index] = Some(at);
            let heads = || [index].into_iter().chain(self.ancestors(index));
            let is_modal = heads().any(|head| self.node(self.lines[head].origin).is_modal());
            let surround = heads().filter(|&head| is_surround(self.node(self.lines[head].origin))).last();
            let share = surround.map_or_else(|| self.share_of(index), Share::Surround);
            let weight = match surround {
                Some(head) if self.node(self.lines[head].origin).is("contentinfo") => FOOTER_WEIGHT,
                Some(_) => surrounds.min(MOST_WEIGHT),
                None => 1,
            };
            let used = used.entry(share).or_default();
            let row = heads().find(|&head| self.lines[head].list.is_some() && !self.is_in_menu(head));
            let rank = match row.and_then(|row| Some((row, self.lines[row].list?))) {
                Some((row, list)) => {
                    let is_ahead = lists.len() < MOST_LISTS_AHEAD;
                    let (reached, met) = lists.entry(list).or_insert((if is_ahead { *used / 4 } else { *used }, 0));
                    *met += usize::from(row == index);
                    let place = met.saturating_sub(1);
                    *reached += if row == index { sizes[at].max(ROW_WEIGHT) } else { sizes[at] };
                    *used += if place < FIRST_ROWS { sizes[at] * weight } else { 0 };
                    match place {
                        _ if row != index && place < FIRST_ROWS => *used,
                        ..FIRST_ROWS => *reached,
                        FIRST_ROWS..LATE_ROW => (*reached).max(*used),
                        _ => LATE + place,
                    }
                }
                None => {
                    *used += sizes[at] * weight;
                    *used
                }
            };
            let is_alert = self.is_alert(line) && alerts < MOST_ALERTS_AHEAD;
            alerts += usize::from(is_alert);
            ranks[at] = match rank {
                _ if is_alert => 0,
                ..LATE if is_modal => rank / 100,
                _ => rank,
            };
        }
        // A line is no use without its head.
        for at in (0..entries.len()).rev() {
            if let Some(head) = self.lines[entries[at].lines.start].parent.and_then(|parent| entry_of[parent]) {
                ranks[head] = ranks[head].min(ranks[at]);
            }
        }
        ranks
    }

    fn share_of(&self, index: usize) -> Share {
        let nodes = |line: usize| self.lines[line].parts.iter().map(|part| self.node(part.node));
        let is_field = |line: usize| {
            self.lines[line].list.is_none() && nodes(line).any(|node| node.has_value() || node.is("button"))
        };
        let is_remark = nodes(index).map(|node| node.title().len()).sum::<usize>() <= REMARK_CHARS;
        if is_field(index) || (is_remark && index + 1 < self.lines.len() && is_field(index + 1)) {
            Share::Fields
        } else if nodes(index).all(|node| node.is_control())
            && (self.lines[index].list.is_none() || self.is_in_menu(index))
        {
            Share::Links
        } else {
            Share::Reading
        }
    }

    /// Whether a row is one of a short list of bare links.
    fn is_in_menu(&self, row: usize) -> bool {
        let Some(list) = self.lines[row].list else { return false };
        let rows = self.lines[list..].iter().take(MOST_MENU_LINES).filter(|line| line.list == Some(list));
        let is_link = |line: &super::Line| line.parts.len() == 1 && self.node(line.parts[0].node).is_control();
        row < list + MOST_MENU_LINES && rows.clone().all(is_link) && rows.count() <= LATE_ROW
    }

    /// From the part of the page that is in view, or else from its main part, round to the top.
    fn reading_order(&self, entries: &[Entry]) -> impl Iterator<Item = usize> {
        let nodes = &self.outline.nodes;
        let main = || nodes.iter().position(|node| node.is("main")).unwrap_or(0);
        let first = if self.outline.landmark > 0 { self.outline.landmark } else { main() };
        let is_in_order = |entry: &&Entry| {
            !self
                .ancestors(entry.lines.start)
                .chain([entry.lines.start])
                .any(|head| self.node(self.lines[head].origin).is_modal())
        };
        let modal = entries.iter().take_while(|entry| !is_in_order(entry)).count();
        let start =
            (modal..entries.len()).find(|&at| self.lines[entries[at].lines.end - 1].nodes.end > first).unwrap_or(modal);
        (0..modal).chain(start..entries.len()).chain(modal..start)
    }
}

fn size_of(entries: &[Entry]) -> usize {
    entries.iter().map(|entry| utf16_len(&entry.text) + 1).sum::<usize>().saturating_sub(1)
}
