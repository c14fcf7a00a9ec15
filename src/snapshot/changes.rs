//! Words the differences between two outlines of a page.

use super::brief::{self, shortened};
use super::cut::RenderedLines;
use super::difference::Difference;
use super::line::{Entry, Line, Listing, flat_states};
use super::select::Nesting;
use super::surroundings::{MAX_ROW_NODES, Surroundings};
use super::{Node, Outline, Style, View};
use crate::api::{Change, OverviewLine};
use crate::text::quote::{abridged, quoted};

const MAX_TITLE_CHARS: usize = 60;
const FEW_NODES: usize = 12;
/// Restyled elements are listed beside other changes only if there are this few.
const FEW_RESTYLED: usize = 2;
const MAX_RESTYLED: usize = 6;

/// How much each kind of change may say.
struct SectionLimits {
    /// Lines of each kind but `added`, which takes what room is left.
    lines: usize,
    /// Characters of one text.
    text: usize,
}

/// Every change, for `diff`.
pub fn all(before: &Outline, after: &Outline, view: &View) -> Vec<Line> {
    // Restyles are left out: they are relative to the last action, not to the earlier snapshot.
    let mut difference = Difference { restyled: Vec::new(), ..Difference::between(before, after) };
    let Difference { added, changed, moved, removed, ticked, .. } = &mut difference;
    if view.interactive {
        let is_kept = |node: &Node| node.is_actionable() || (view.efficient && node.details().notice);
        [added, moved, ticked].into_iter().for_each(|kind| kind.retain(|&index| is_kept(&after.nodes[index])));
        changed.retain(|&(_, index)| is_kept(&after.nodes[index]));
        removed.retain(|&index| is_kept(&before.nodes[index]));
    }
    let mut report = Report::new(before, after, SectionLimits { lines: usize::MAX, text: usize::MAX });
    report.add_sections(&difference);
    report.section("ticking:", difference.ticked.iter().map(|&index| Line::Element(Entry::new(index, 0))).collect());
    report.lines
}

/// What an action changed, in short. Clocks that tick do not count.
pub fn changes(before: &Outline, after: &Outline, max_chars: usize) -> Vec<Change> {
    summarize(before, after, &Difference::between(before, after), max_chars)
}

/// As `changes`, but `None` if nothing changed, or if so much did that this is in effect another page.
pub fn few_changes(before: &Outline, after: &Outline, max_chars: usize) -> Option<Vec<Change>> {
    let difference = Difference { restyled: Vec::new(), ..Difference::between(before, after) };
    let is_few = difference.added.len().min(difference.removed.len()) <= FEW_NODES;
    is_few.then(|| summarize(before, after, &difference, max_chars)).filter(|changes| !changes.is_empty())
}

fn summarize(before: &Outline, after: &Outline, difference: &Difference, max_chars: usize) -> Vec<Change> {
    let mut report = Report::new(before, after, SectionLimits { lines: 12, text: 200 });
    report.add_sections(difference);
    let mut lines = fit(after, report.lines, max_chars);
    // The cut may have come before the heading, or taken its place.
    let added = report.added_heading.filter(|at| at + 1 < lines.len()).map(|at| lines.drain(at..).skip(1).collect());
    let alerts =
        (report.alert_lines > 0 && lines.len() > 1).then(|| lines.drain(..report.alert_lines.min(lines.len())));
    let alerts = alerts.map(|lines| Change::Alerts { lines: lines.skip(1).collect() });
    let differences = (!lines.is_empty()).then_some(Change::Differences { lines });
    alerts.into_iter().chain(differences).chain(added.map(|lines| Change::Added { lines })).collect()
}

/// A short view of a page that was just reached.
pub fn overview(outline: &Outline, max_chars: usize) -> Change {
    let lines = brief::overview(outline, &View::default());
    let is_alert = |line: &Line| {
        let Line::Element(Entry { node, .. }) = line else { return false };
        let node = &outline.nodes[*node];
        node.details().notice || node.is("alertdialog") || is_invalid(node)
    };
    let alerts: Vec<_> = lines.iter().map(is_alert).collect();
    let texts = if lines.is_empty() { vec!["(empty page)".to_owned()] } else { fit(outline, lines, max_chars) };
    let marked =
        texts.into_iter().enumerate().map(|(at, text)| OverviewLine { text, is_alert: alerts.get(at) == Some(&true) });
    Change::Overview { lines: marked.collect() }
}

/// Writes as many lines as fit, and then says how many did not.
fn fit(outline: &Outline, lines: Vec<Line>, limit: usize) -> Vec<String> {
    let listing = Listing { outline, style: Style::Brief, urls: false, lines };
    let mut rendered = RenderedLines::up_to(&listing, 0, limit);
    rendered.shrink_to(limit);
    let left = listing.lines.len() - rendered.count();
    let rest = (left > 0).then(|| format!("({left} more lines: use find, or take a snapshot)"));
    rendered.lines().map(str::to_owned).chain(rest).collect()
}

struct Report<'a> {
    before: &'a Outline,
    after: &'a Outline,
    surroundings: Surroundings<'a>,
    limits: SectionLimits,
    lines: Vec<Line>,
    /// The index of the heading of what was added, which is the last section.
    added_heading: Option<usize>,
    /// How many lines the alerts have, which are the first section.
    alert_lines: usize,
}

impl<'a> Report<'a> {
    fn new(before: &'a Outline, after: &'a Outline, limits: SectionLimits) -> Self {
        Self {
            before,
            after,
            surroundings: Surroundings::of(after),
            limits,
            lines: Vec::new(),
            added_heading: None,
            alert_lines: 0,
        }
    }

    /// Alerts and dialogs come first, and what may be long comes last.
    fn add_sections(&mut self, difference: &Difference) {
        let nodes = &self.after.nodes;
        let is_alert = |index: usize| nodes[index].details().notice || is_invalid(&nodes[index]);
        let modal = difference.added.iter().rev().find(|&&index| nodes[index].details().modal);
        let modal = modal.map_or(0..0, |&index| self.after.subtree(index));
        let mut alerts: Vec<usize> = difference.changed.iter().map(|pair| pair.1).collect();
        alerts.extend(difference.added.iter().filter(|index| !modal.contains(index)));
        alerts.retain(|&index| is_alert(index));
        alerts.sort_unstable();

        self.section(Change::ALERTS_HEADING, alerts.iter().map(|&index| Line::Element(self.entry(index, 0))).collect());
        self.alert_lines = self.lines.len();
        let opened = self.tree(modal.clone());
        self.long_section("dialog opened:", opened);
        let changed = difference
            .changed
            .iter()
            .filter(|pair| !is_alert(pair.1) && !self.changed_only_by_additions(**pair, difference));
        self.section("changed:", changed.map(|&(old, new)| self.changed(old, new)).collect());
        self.section("moved:", topmost(self.after, &difference.moved).map(|index| self.moved(index)).collect());
        self.section("removed:", self.removed(&difference.removed));
        let added =
            self.tree(difference.added.iter().copied().filter(|index| !modal.contains(index) && !is_alert(*index)));
        let is_aside = difference.restyled.len() <= FEW_RESTYLED && difference.moved.is_empty();
        if added.is_empty() && (self.lines.is_empty() || is_aside) {
            self.long_section("restyled:", self.restyled(&difference.restyled));
        }
        self.added_heading = (!added.is_empty()).then_some(self.lines.len());
        self.long_section(Change::ADDED_HEADING, added);
    }

    /// Whether a container's title changed only because lines were added inside it. Those are listed anyway.
    fn changed_only_by_additions(&self, (old, new): (usize, usize), difference: &Difference) -> bool {
        let (was, is) = (&self.before.nodes[old], &self.after.nodes[new]);
        let is_added_part = |index: usize| {
            let title = self.after.nodes[index].title();
            !title.is_empty() && is.title().contains(title) && difference.added.binary_search(&index).is_ok()
        };
        is.is("generic")
            && (was.reference(), flat_states(was)) == (is.reference(), flat_states(is))
            && self.after.descendants(new).take(MAX_ROW_NODES).any(is_added_part)
    }

    fn restyled(&self, indices: &[usize]) -> Vec<Line> {
        let line = |&index: &usize| {
            let remark = Some(quoted(&self.after.nodes[index].details().restyled));
            let excerpt = self.own_or_inner_title(index);
            Line::Element(Entry { excerpt, remark, ..Entry::new(index, 0) })
        };
        let mut lines: Vec<Line> = indices.iter().take(MAX_RESTYLED).map(line).collect();
        if indices.len() > MAX_RESTYLED {
            lines.push(Line::Note(format!("({} more)", indices.len() - MAX_RESTYLED)));
        }
        lines
    }

    /// The node's title, or else one from inside it. Text is preferred to a control, as every row may have the same
    /// controls.
    fn own_or_inner_title(&self, index: usize) -> Option<String> {
        let nodes = &self.after.nodes;
        let inner = || self.after.descendants(index).take(MAX_ROW_NODES).map(|at| &nodes[at]);
        let texts = inner().filter(|node| !node.has_control_role() || node.is("link"));
        let mut titles = [&nodes[index]].into_iter().chain(texts).chain(inner()).map(Node::title);
        titles.find(|title| !title.is_empty()).map(|title| abridged(title, MAX_TITLE_CHARS).into_owned())
    }

    fn section(&mut self, heading: &str, mut lines: Vec<Line>) {
        let surplus = lines.len().saturating_sub(self.limits.lines);
        if surplus > 0 {
            lines.truncate(self.limits.lines);
            lines.push(Line::Note(format!("({surplus} more)")));
        }
        self.long_section(heading, lines);
    }

    fn long_section(&mut self, heading: &str, lines: Vec<Line>) {
        if !lines.is_empty() {
            self.lines.push(Line::Note(heading.to_owned()));
            self.lines.extend(lines);
        }
    }

    fn entry(&self, index: usize, indent: usize) -> Entry {
        shortened(&self.after.nodes[index], Entry::new(index, indent), self.limits.text)
    }

    /// Lines for these nodes, nested as in the page. Empty wrappers are left out.
    fn tree(&self, indices: impl Iterator<Item = usize>) -> Vec<Line> {
        let mut nesting = Nesting::default();
        let mut lines = Vec::new();
        let mut last = None;
        for index in indices {
            if last.replace(index).is_some_and(|last| last + 1 != index) {
                nesting = Nesting::default();
            }
            let node = &self.after.nodes[index];
            let indent = nesting.indent_for(node);
            if indent > 0 && self.after.repeats_label(index) {
                continue;
            }
            if has_content(node) || matches!(&*node.role, "row" | "listitem" | "dialog" | "alertdialog" | "menu") {
                nesting.open(node);
                lines.push(Line::Element(self.entry(index, indent)));
            }
        }
        lines
    }

    fn changed(&self, old: usize, new: usize) -> Line {
        let (was, is) = (&self.before.nodes[old], &self.after.nodes[new]);
        let states = flat_states(is);
        let lost: Vec<&str> =
            flat_states(was).into_iter().filter(|old| !states.iter().any(|new| replaces(new, old))).collect();
        let remark = if was.title() != is.title() && !was.title().is_empty() {
            Some(format!("was {}", quoted(&abridged(was.title(), MAX_TITLE_CHARS))))
        } else if !lost.is_empty() {
            Some(format!("no longer {}", lost.join(", ")))
        } else if is.is("img") && was.details().hint != is.details().hint {
            Some(format!("was {}", quoted(&was.details().hint)))
        } else if is.text.is_empty() && !was.text.is_empty() {
            Some("now empty".to_owned())
        } else {
            (was.reference() != is.reference() && is.is_control()).then(|| "new ref".to_owned())
        };
        let entry = self.entry(new, 0);
        // A row has no name, so give it one. Otherwise nobody could tell which row changed.
        let excerpt =
            if is.title().is_empty() && !is.is_control() { self.own_or_inner_title(new) } else { entry.excerpt };
        Line::Element(Entry { remark, excerpt, ..entry })
    }

    fn moved(&self, index: usize) -> Line {
        let nodes = &self.after.nodes;
        let earlier = || (0..index).rev().take(MAX_ROW_NODES);
        let neighbour = earlier().find(|&at| nodes[at].depth <= nodes[index].depth);
        let sibling =
            neighbour.filter(|&at| nodes[at].depth == nodes[index].depth && nodes[at].role == nodes[index].role);
        let previous = || earlier().find(|&at| !nodes[at].is("button") && !nodes[at].title().is_empty());
        let title = sibling.and_then(|at| self.own_or_inner_title(at)).or_else(|| self.own_or_inner_title(previous()?));
        let place = title.map(|title| format!("now after {}", quoted(&title)));
        let excerpt = self.own_or_inner_title(index);
        Line::Element(Entry {
            excerpt,
            remark: place.or_else(|| self.surroundings.remark(index)),
            ..Entry::new(index, 0)
        })
    }

    /// One line for each removed subtree, without refs: they are of no more use.
    fn removed(&self, removed: &[usize]) -> Vec<Line> {
        let line = |index: usize| {
            let gone = self.before.subtree(index).filter(|at| removed.binary_search(at).is_ok());
            let seen = gone.map(|at| &self.before.nodes[at]).filter(|node| !node.is_unseen());
            let titles = seen.map(title_or_hint).filter(|title| !title.is_empty());
            let text = titles.take(8).collect::<Vec<_>>().join(" ");
            let node = &self.before.nodes[index];
            let text = (!text.is_empty()).then(|| format!(" {}", quoted(&abridged(&text, MAX_TITLE_CHARS))));
            (text.is_some() || ((node.has_control_role() || node.is("iframe")) && !node.is_unseen()))
                .then(|| Line::Note(format!("- {}{}", node.role, text.unwrap_or_default())))
        };
        topmost(self.before, removed).filter_map(line).collect()
    }
}

fn is_invalid(node: &Node) -> bool {
    node.has_state("invalid")
}

/// Whether the state `new` is the same as `old`, or already implies that `old` has ended.
fn replaces(new: &str, old: &str) -> bool {
    let are_opposites = matches!((new, old), ("expanded", "collapsed") | ("collapsed", "expanded"));
    new == old || are_opposites || (new.starts_with("sorted") && old.starts_with("sorted"))
}

fn title_or_hint(node: &Node) -> &str {
    if node.title().is_empty() { &node.details().hint } else { node.title() }
}

fn has_content(node: &Node) -> bool {
    node.is_actionable()
        || !title_or_hint(node).is_empty()
        || !node.details().states.is_empty()
        || node.is("progressbar")
}

/// Those of the sorted `indices` whose parent is not among them.
fn topmost(outline: &Outline, indices: &[usize]) -> impl Iterator<Item = usize> {
    let parents = outline.parents();
    indices
        .iter()
        .copied()
        .filter(move |&index| parents[index].is_none_or(|parent| indices.binary_search(&parent).is_err()))
}
