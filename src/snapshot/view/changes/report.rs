//! Words each difference between two views. A record is told whole, and any other line by its parts.

use std::collections::{HashMap, HashSet};

use super::pairing::{Edit, Pairing};
use crate::runtime::order::Order;
use crate::snapshot::Node;
use crate::snapshot::line::Written;
use crate::snapshot::naming::is_toggle;
use crate::snapshot::view::fit::Entry;
use crate::snapshot::view::part::{self, Part, apart, shown_states};
use crate::snapshot::view::{Line, Sort, View};
use crate::text::quote::{abridged, quoted};

const MAX_TITLE_CHARS: usize = 60;
/// A line this short is told whole, so that a value comes with its label.
const SHORT_LINE_CHARS: usize = 100;
/// With more moves than this, the new order says more than each move.
const FEW_MOVED: usize = 3;
/// Restyled elements are listed beside other changes only if there are this few.
const FEW_RESTYLED: usize = 2;
/// More controls than this that are only disabled or enabled are counted.
const FEW_DISABLED: usize = 5;

pub struct Report<'a> {
    pub pairing: &'a Pairing<'a>,
    pub alerts: Vec<Written>,
    pub dialog: Vec<Entry>,
    pub changed: Vec<Written>,
    pub moved: Vec<Written>,
    pub removed: Vec<Written>,
    pub restyled: Vec<Written>,
    pub added: Vec<Entry>,
    pub ticking: Vec<Written>,
    /// The later lines that some section tells of.
    is_told: Vec<bool>,
    /// How many controls have each name.
    names: HashMap<&'a str, usize>,
    pub fresh_parts: usize,
    pub lost_parts: usize,
}

impl<'a> Report<'a> {
    pub fn new(pairing: &'a Pairing<'a>) -> Self {
        let (before, after) = (pairing.before, pairing.after);
        let mut report = Self {
            pairing,
            alerts: Vec::new(),
            dialog: Vec::new(),
            changed: Vec::new(),
            moved: Vec::new(),
            removed: Vec::new(),
            restyled: Vec::new(),
            added: Vec::new(),
            ticking: Vec::new(),
            is_told: vec![false; after.lines.len()],
            names: HashMap::new(),
            fresh_parts: 0,
            lost_parts: 0,
        };
        let named = after.outline.nodes.iter().filter(|node| node.is_control() && !node.name.is_empty());
        named.for_each(|node| *report.names.entry(&node.name).or_default() += 1);
        let [was_modal, is_modal] = [before, after].map(|view| view.modal().map(Node::reference));
        let opened = if is_modal.is_some() && is_modal != was_modal { after.lines_under(0) } else { 0 };
        report.dialog = after.entries(0..opened);
        report.is_told[..opened].fill(true);
        let edits: Vec<_> = (opened..after.lines.len())
            .filter(|&line| !pairing.is_same[line])
            .map(|line| (line, pairing.edit(line)))
            .collect();
        let toggled: Vec<_> = edits.iter().flat_map(|(_, edit)| toggled_in(edit)).collect();
        // A dialog disables what is behind it, which is no news.
        let hides_toggles = is_modal != was_modal || toggled.len() > FEW_DISABLED;
        let mut whole = Vec::new();
        for (line, mut edit) in edits {
            if hides_toggles {
                let pairs = toggled_in(&edit);
                edit.fresh.retain(|part| pairs.iter().all(|(_, new)| new.node != part.node));
                edit.lost.retain(|part| pairs.iter().all(|(old, _)| old.node != part.node));
            }
            whole.extend(report.add_edit(line, &edit).then_some(line));
        }
        if hides_toggles && is_modal == was_modal {
            let disabled = toggled.iter().filter(|(_, new)| after.node(new.node).has_state("disabled")).count();
            let counts = [(disabled, "disabled"), (toggled.len() - disabled, "enabled")]
                .into_iter()
                .filter(|(count, _)| *count > 0);
            report
                .changed
                .extend(counts.map(|(count, state)| Written::note(format!("({count} controls are now {state})"))));
        }
        report.added.extend(after.entries(whole));
        report.added.order_by_key(|entry| entry.lines.start);
        report.add_removed_lines();
        report.add_moves(opened);
        report
    }

    /// Returns whether the line is added as a whole.
    fn add_edit(&mut self, index: usize, edit: &Edit<'a>) -> bool {
        let Pairing { before, after, origins, .. } = self.pairing;
        let line = &after.lines[index];
        let whole = |remark: Option<String>| after.written(after.write(index, 0) + &bracketed(remark), &line.parts);
        if edit.fresh.is_empty() && edit.lost.is_empty() {
            let is_reordered = |origin: usize| {
                before.lines[origin].parts.len() == line.parts.len() && self.is_reordered(origin, index)
            };
            if edit.has_ticked {
                self.ticking.push(whole(None));
            } else if origins[index].is_some_and(is_reordered) {
                self.moved.push(whole(Some("in this order now".to_owned())));
            }
            return false;
        }
        self.is_told[index] = true;
        self.fresh_parts += edit.fresh.len();
        self.lost_parts += edit.lost.len();
        let is_alert = edit.fresh.iter().any(|part| after.alerts(line, part));
        let is_new = origins[index].is_none()
            && (line.is_record() || (edit.fresh.len() == line.parts.len() && edit.lost.is_empty()));
        // A field with a name of its own needs no help text around it to say which it is.
        let is_own_field = |part: &&Part| {
            let node = after.node(part.node);
            (node.has_value() || is_toggle(node)) && self.names.get(&*node.name) == Some(&1)
        };
        let is_field_edit = line.sort == Sort::Record
            && line.list.is_none()
            && edit.fresh.len() == edit.lost.len()
            && edit.fresh.iter().all(is_own_field);
        let is_text = |view: &View, part: &&Part| !view.node(part.node).is_actionable();
        let is_new_value = edit.lost.iter().all(|part| is_text(before, part))
            && edit.fresh.iter().all(|part| is_text(after, part))
            && !edit.lost.is_empty()
            && !edit.fresh.is_empty();
        if is_new && !is_alert {
            return true;
        }
        if is_new
            || (line.is_record() && !is_field_edit)
            || matches!(line.sort, Sort::Table { .. })
            || (is_new_value && after.wording(index).len() <= SHORT_LINE_CHARS)
        {
            let written = whole(self.remark(&edit.lost, &edit.fresh));
            if is_alert { &mut self.alerts } else { &mut self.changed }.push(written);
        } else {
            self.add_parts(index, edit);
        }
        false
    }

    fn is_reordered(&self, origin: usize, line: usize) -> bool {
        let [old, new] = [&self.pairing.before.lines[origin], &self.pairing.after.lines[line]]
            .map(|line| line.parts.iter().map(|part| &part.text).collect::<Vec<_>>());
        old != new && old.iter().collect::<HashSet<_>>() == new.iter().collect()
    }

    fn add_parts(&mut self, index: usize, edit: &Edit<'a>) {
        let Pairing { before, after, .. } = self.pairing;
        let (mut lost, mut added) = (edit.lost.clone(), Vec::new());
        for &part in &edit.fresh {
            let earlier = self.earlier_self(part, &lost).map(|at| lost.remove(at));
            let remark = earlier.and_then(|earlier| self.remark(&[earlier], &[part]));
            let written = after.written(after.write_parts(std::slice::from_ref(part)) + &bracketed(remark), [part]);
            match earlier {
                _ if after.alerts(&after.lines[index], part) => self.alerts.push(written),
                Some(_) => self.changed.push(written),
                None => added.push(part),
            }
        }
        self.added.extend(
            (!added.is_empty()).then(|| Entry { lines: index..index + 1, text: after.write_parts(&apart(&added)) }),
        );
        self.removed.extend(removal(before, &lost));
    }

    /// Which of the lost parts is the same element, or text in its place.
    fn earlier_self(&self, part: &Part, lost: &[&Part]) -> Option<usize> {
        let node = self.pairing.after.node(part.node);
        let olds = || lost.iter().map(|old| self.pairing.before.node(old.node));
        let by_ref = olds().position(|old| old.key != 0 && old.reference() == node.reference());
        by_ref.or_else(|| {
            olds().position(|old| old.role == node.role && (lost.len() == 1 || old.title() == node.title()))
        })
    }

    /// What the new parts do not show of how the line was.
    fn remark(&self, lost: &[&Part], fresh: &[&Part]) -> Option<String> {
        let Pairing { before, after, .. } = self.pairing;
        let (mut words, mut remarks) = (Vec::new(), Vec::new());
        for old in lost.iter().map(|part| before.node(part.node)) {
            let is_same = |new: &&Node| new.role == old.role && title_or_hint(new) == title_or_hint(old);
            let Some(new) = fresh.iter().map(|part| after.node(part.node)).find(is_same) else {
                words.extend(Some(title_or_hint(old)).filter(|title| !title.is_empty()));
                continue;
            };
            let ended: Vec<_> =
                shown_states(old).filter(|state| !shown_states(new).any(|now| replaces(now, state))).collect();
            remarks.extend((!ended.is_empty()).then(|| format!("no longer {}", ended.join(", "))));
            remarks.extend((new.text.is_empty() && !old.text.is_empty()).then(|| "now empty".to_owned()));
        }
        remarks.dedup();
        let was =
            (!words.is_empty()).then(|| format!("was {}", quoted(&abridged(&words.join(" · "), MAX_TITLE_CHARS))));
        was.into_iter().chain(remarks).reduce(|one, other| format!("{one}; {other}"))
    }

    fn add_removed_lines(&mut self) {
        let Pairing { before, is_taken, .. } = self.pairing;
        let mut is_gone = vec![false; before.lines.len()];
        for (index, line) in before.lines.iter().enumerate().filter(|(index, _)| !is_taken[*index]) {
            let lost = self.pairing.lost_of(index);
            self.lost_parts += lost.len();
            is_gone[index] = lost.len() == line.parts.len();
            if lost.is_empty() || line.parent.is_some_and(|parent| is_gone[parent]) {
                continue;
            }
            let mut parts: Vec<&Part> = if line.is_record() { line.parts.iter().collect() } else { lost };
            // A head with no name is known by what it held.
            let first_inner = before.lines.get(index + 1).filter(|next| next.parent == Some(index));
            parts.extend(
                first_inner
                    .filter(|_| is_gone[index] && before.node(line.origin).name.is_empty())
                    .into_iter()
                    .flat_map(|next| &next.parts),
            );
            self.removed.extend(removal(before, &parts));
        }
    }

    fn add_moves(&mut self, first: usize) {
        let after = self.pairing.after;
        let mut moved = self.pairing.out_of_order();
        let is_moved: HashSet<usize> = moved.iter().copied().collect();
        moved
            .retain(|&line| line >= first && after.lines[line].parent.is_none_or(|parent| !is_moved.contains(&parent)));
        let written =
            |line: usize, remark| after.written(after.write(line, 0) + &bracketed(remark), &after.lines[line].parts);
        let list = moved.first().and_then(|&line| after.lines[line].list);
        if moved.len() > FEW_MOVED && list.is_some() && moved.iter().all(|&line| after.lines[line].list == list) {
            self.moved.push(Written::note("(the list is in this order now)".to_owned()));
            let rows = (0..after.lines.len()).filter(|&line| after.lines[line].list == list);
            return self.moved.extend(rows.map(|line| written(line, None)));
        }
        for line in moved {
            let place = match line.checked_sub(1) {
                Some(previous) if after.lines[line].parent == Some(previous) => {
                    format!("now first in {}", quoted(&after.title_of(previous)))
                }
                Some(previous) => format!("now after {}", quoted(&after.title_of(previous))),
                None => "now first".to_owned(),
            };
            self.moved.push(written(line, Some(place)));
        }
    }

    /// Adds the lines that read as before but look different, unless other changes say more.
    pub fn with_restyles(mut self) -> Self {
        let after = self.pairing.after;
        let nodes = after.outline.nodes.iter().enumerate();
        let restyled: Vec<_> = nodes.filter(|(_, node)| !node.details().restyled.is_empty()).collect();
        let is_alone = self.alerts.is_empty() && self.changed.is_empty() && self.removed.is_empty();
        if !self.added.is_empty() || !self.dialog.is_empty() || !self.moved.is_empty() {
            return self;
        }
        for (index, node) in restyled {
            let holds = |line: &Line| {
                line.nodes.contains(&index)
                    || (line.origin > index && after.outline.subtree(index).contains(&line.origin))
            };
            let Some(at) = after.lines.iter().position(holds) else { continue };
            let line = &after.lines[at];
            let own = line.parts.iter().filter(|part| {
                part.node == index
                    && (!line.is_record() || (node.is_control() && line.sort != Sort::Row && index != line.origin))
            });
            let parts: Vec<&Part> = Some(own.collect::<Vec<_>>())
                .filter(|own| !own.is_empty())
                .unwrap_or_else(|| line.parts.iter().collect());
            if !self.is_told[at] {
                let text = after.write_parts(&parts.iter().copied().cloned().collect::<Vec<_>>());
                self.restyled.push(after.written(text + &bracketed(Some(quoted(&node.details().restyled))), parts));
            }
        }
        if !is_alone && self.restyled.len() > FEW_RESTYLED {
            self.restyled.clear();
        }
        self
    }
}

impl View<'_> {
    /// An open modal comes first.
    fn modal(&self) -> Option<&Node> {
        self.lines.first().map(|line| self.node(line.origin)).filter(|node| node.is_modal())
    }

    /// How many lines a head has, with itself.
    fn lines_under(&self, head: usize) -> usize {
        1 + self.lines[head + 1..].iter().take_while(|line| line.parent >= Some(head)).count()
    }

    /// Its first words. Those of a button come last, as every row may have the same.
    fn title_of(&self, line: usize) -> String {
        let nodes =
            || self.lines[line].parts.iter().map(|part| self.node(part.node)).filter(|node| !node.title().is_empty());
        let node = nodes().find(|node| !node.is("button")).or_else(|| nodes().next());
        abridged(node.map_or(&self.node(self.lines[line].origin).role, |node| node.title()), MAX_TITLE_CHARS)
            .into_owned()
    }
}

/// The pairs of parts that differ only in being disabled.
fn toggled_in<'a>(edit: &Edit<'a>) -> Vec<(&'a Part, &'a Part)> {
    let enabled = |part: &Part| part.text.replace(" [disabled]", "");
    let lost: HashMap<_, _> = edit.lost.iter().map(|old| (enabled(old), *old)).collect();
    edit.fresh.iter().filter_map(|new| Some((*lost.get(&enabled(new))?, *new))).collect()
}

/// Without refs: they are of no more use.
fn removal(view: &View, parts: &[&Part]) -> Option<Written> {
    let mut text = String::new();
    part::write(&mut text, view.outline, &parts.iter().copied().cloned().collect::<Vec<_>>(), false);
    (!text.is_empty()).then(|| Written::note(format!("- {}", abridged(&text, MAX_TITLE_CHARS * 3 / 2))))
}

fn bracketed(remark: Option<String>) -> String {
    remark.map(|remark| format!(" ({remark})")).unwrap_or_default()
}

/// Whether the state `new` is the same as `old`, or already implies that `old` has ended.
fn replaces(new: &str, old: &str) -> bool {
    let are_opposites = matches!((new, old), ("expanded", "collapsed") | ("collapsed", "expanded"));
    new == old || are_opposites || (new.starts_with("sorted") && old.starts_with("sorted"))
}

fn title_or_hint(node: &Node) -> &str {
    if node.title().is_empty() { &node.details().hint } else { node.title() }
}
