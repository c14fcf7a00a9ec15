//! Finds the element that a name means in an outline, and a name for an element. `docs/names.md` has the rules.

mod labels;
mod options;
mod places;
mod suggestions;
mod wording;

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use self::wording::{Fit, Pattern, folded};
use super::{Node, Outline};
use crate::api::values::name::{Name, Part};
use crate::api::values::refs::Ref;
use crate::runtime::sync::Locked;
pub use options::reads_as;
pub use places::is_record;

/// What the caller will do with the element. Of several matches, one that can take it wins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Use {
    Press,
    Type,
    Toggle,
    Choose,
    /// Type, toggle or choose.
    Fill,
    /// Compare its value, or the choice that it shows.
    Compare,
    Read,
}

/// Where a match's words come from. The better is the smaller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    Name,
    OwnText,
    /// A placeholder, the label beside it or a hint.
    Label,
    /// The first of its lines, a span of its text, or the choice that a list shows.
    Part,
    /// Something in a row, a dialog or the like.
    Content,
}

/// A node that a name fits.
#[derive(Clone, Copy, Debug)]
pub struct Match {
    pub index: usize,
    source: Source,
    fit: Fit,
    is_of_kindred_role: bool,
    /// It is hidden, or behind a modal.
    is_out_of_reach: bool,
}

/// An outline with what a search needs to know of its shape.
pub struct Finder<'a> {
    pub nodes: &'a [Node],
    parents: Vec<Option<usize>>,
    /// The index after each node's last descendant.
    ends: Vec<usize>,
    /// Each node's previous sibling.
    previous: Vec<Option<usize>>,
    /// The nodes that the page says are behind a modal. Only a hit test can tell, so it is asked just about ties.
    pub behind_modal: HashSet<usize>,
    tied: Mutex<BTreeSet<usize>>,
    nodes_searched: AtomicUsize,
}

impl<'a> Finder<'a> {
    pub fn new(outline: &'a Outline) -> Self {
        let (nodes, parents) = (&outline.nodes[..], outline.parents());
        let mut ends: Vec<usize> = (1..=nodes.len()).collect();
        for (index, parent) in parents.iter().enumerate().rev() {
            parent.inspect(|&parent| ends[parent] = ends[parent].max(ends[index]));
        }
        let mut previous = vec![None; nodes.len()];
        for (index, &next) in ends.iter().enumerate() {
            if next < nodes.len() && parents[next] == parents[index] {
                previous[next] = Some(index);
            }
        }
        Self {
            nodes,
            parents,
            ends,
            previous,
            behind_modal: HashSet::new(),
            tied: Mutex::default(),
            nodes_searched: AtomicUsize::new(0),
        }
    }

    /// The nodes that have so far shared a name with another. The work then starts afresh.
    pub fn take_tied(&self) -> BTreeSet<usize> {
        self.nodes_searched.store(0, Ordering::Relaxed);
        std::mem::take(&mut self.tied.locked())
    }

    pub fn index_of(&self, reference: Ref) -> Option<usize> {
        self.nodes.iter().position(|node| node.reference() == Some(reference))
    }

    /// The node itself if it has a ref, and else the nearest one around it that has.
    pub fn keyed(&self, index: usize) -> Option<Ref> {
        self.line(index).find_map(|at| self.nodes[at].reference())
    }

    /// Everything that the name fits, in document order. `nth` is not yet applied.
    pub fn matches(&self, name: &Name, usage: Use) -> Vec<Match> {
        let mut found = self.matching(&name.own, usage);
        if !name.places.is_empty() {
            let inside = self.within(found.iter().map(|each| each.index).collect(), &name.places);
            found.retain(|each| inside.binary_search(&each.index).is_ok());
        }
        if found.len() > 1 {
            self.tied.locked().extend(found.iter().map(|each| each.index));
        }
        found
    }

    /// The matches that no other beats, among which `nth` counts.
    pub fn best(&self, mut matches: Vec<Match>, name: &Name, usage: Use) -> Vec<usize> {
        let rank = |each: &Match| {
            let node = &self.nodes[each.index];
            let is_plain = (!node.is_control(), !self.is_in_control(each.index));
            // A person who counts counts the disabled ones too.
            let is_disabled = usage != Use::Read && name.nth.is_none() && node.has_state("disabled");
            let closeness = (each.is_of_kindred_role, each.source, each.fit);
            (each.is_out_of_reach, !can_take(node, usage), is_plain, closeness, is_disabled)
        };
        let top = matches.iter().map(rank).min();
        matches.retain(|each| Some(rank(each)) == top);
        // An open list has the name of the control that it drops from.
        if matches.iter().any(|each| self.nodes[each.index].is("combobox")) {
            matches.retain(|each| !self.nodes[each.index].is("listbox"));
        }
        // A hidden field and the list that is drawn for it are one thing.
        let has_drawn_twin = |at: usize| {
            let (Some(next), Some(twin)) = (self.next(matches[at].index), matches.get(at + 1)) else { return false };
            self.nodes[matches[at].index].details().is_replaced && self.subtree(next).contains(&twin.index)
        };
        self.one_of_each_nest((0..matches.len()).filter(|&at| !has_drawn_twin(at)).map(|at| matches[at].index), usage)
    }

    /// The one element that the name means, if the outline alone can tell.
    pub fn only(&self, name: &Name, usage: Use) -> Option<usize> {
        pick(&self.best(self.matches(name, usage), name, usage), name)
    }

    /// Whether the name gives a count, and the node shows another.
    pub fn has_other_count(node: &Node, name: &Name) -> bool {
        let pattern = Pattern::of(&name.own);
        match pattern.fit(node.title()) {
            Some(fit) => !pattern.allows(fit),
            None => {
                let wording = &node.details().wording;
                node.details().has_badge
                    && pattern.fit(wording).is_none()
                    && pattern.fit_beside_badge(wording).is_some()
            }
        }
    }

    /// Whether a better match may be yet to come on a page that is loading.
    pub fn is_makeshift(node: &Node, usage: Use) -> bool {
        usage != Use::Read && (!node.is_control() || !can_take(node, usage))
    }

    /// If the match is text that may have an element of its own inside the nearest ref: that text, and how often it
    /// comes before in there.
    pub fn loose_text(&self, index: usize, name: &Name, usage: Use) -> Option<(&'a str, usize)> {
        let (node, pattern) = (&self.nodes[index], Pattern::of(&name.own));
        let fits = |text: &&str| !text.is_empty() && pattern.fit(text).is_some();
        let whole = Some(&*node.text).filter(fits);
        let is_its_own = node.key != 0 && whole.is_some() && (usage == Use::Read || name.own.role.is_some());
        let spans = node.details().pieces.iter().filter(|(_, is_span)| *is_span).map(|(text, _)| text.as_str());
        let text = whole.into_iter().chain(spans).find(fits).filter(|_| !node.is_control() && !is_its_own)?;
        let around = self.line(index).find(|&at| self.nodes[at].key != 0)?;
        Some((text, (around..index).filter(|&at| *self.nodes[at].text == *text).count()))
    }

    /// An element and its descendant are one match: the outer one to read, and the inner one to act on.
    fn one_of_each_nest(&self, indices: impl Iterator<Item = usize>, usage: Use) -> Vec<usize> {
        let mut kept: Vec<usize> = Vec::new();
        for index in indices {
            // A folder and the folder of the same name in it are two things.
            let is_around = |outer: usize| index < self.ends[outer] && !self.nodes[index].is("treeitem");
            match kept.last_mut().filter(|last| is_around(**last)) {
                Some(_) if usage == Use::Read => {}
                Some(last) => *last = index,
                None => kept.push(index),
            }
        }
        kept
    }

    fn matching(&self, part: &Part, usage: Use) -> Vec<Match> {
        self.nodes_searched.fetch_add(self.nodes.len(), Ordering::Relaxed);
        let pattern = Pattern::of(part);
        // A role says that the field is meant, and not the text beside it.
        let usage = if part.role.is_some() && matches!(usage, Use::Press | Use::Read) { Use::Fill } else { usage };
        let judge = |(index, node): (usize, &Node)| {
            let is_of_kindred_role = part.role.map_or(Some(false), |role| role_fit(role, node))?;
            let (source, fit) = match part.role {
                Some(_) if part.is_any_text() => (Source::Name, Fit::Words),
                role => {
                    self.words_fit(index, &pattern, usage).or_else(|| role.and(self.content_fit(index, &pattern)))?
                }
            };
            let is_out_of_reach = node.is_unseen() || node.details().folded || self.behind_modal.contains(&index);
            Some(Match { index, source, fit, is_of_kindred_role, is_out_of_reach })
        };
        self.nodes.iter().enumerate().filter_map(judge).collect()
    }

    fn words_fit(&self, index: usize, pattern: &Pattern, usage: Use) -> Option<(Source, Fit)> {
        let (node, details) = (&self.nodes[index], self.nodes[index].details());
        let from =
            |source, text: &str| (!text.is_empty()).then(|| pattern.fit(text)).flatten().map(|fit| (source, fit));
        // A word of a control's caption is no name, or `Delete` would mean `Delete all`.
        let spans = details.pieces.iter().filter(|(_, is_span)| *is_span);
        let span =
            || spans.clone().find_map(|(text, _)| from(Source::Part, text)).filter(|_| !self.is_in_control(index));
        from(Source::Name, node.title())
            .or_else(|| from(Source::OwnText, if node.has_value() { "" } else { &node.text }))
            .or_else(|| from(Source::OwnText, &details.wording))
            .or_else(|| from(Source::OwnText, self.caption_inside(index)?))
            .or_else(|| {
                Some((Source::OwnText, details.has_badge.then(|| pattern.fit_beside_badge(&details.wording))??))
            })
            .or_else(|| from(Source::Label, &details.placeholder))
            .or_else(|| from(Source::Label, self.label_beside(index, usage)?))
            .or_else(|| from(Source::Label, &details.hint).filter(|_| !self.leaves_row_text(index, usage)))
            .or_else(|| from(Source::Part, &details.first_line))
            .or_else(|| from(Source::Part, if node.is("combobox") && usage != Use::Type { &node.text } else { "" }))
            .or_else(|| from(Source::Part, self.shown_in_list(index)?))
            .or_else(span)
    }

    /// `dialog "Summary"` is also a dialog whose heading says so, and `row "Ada"` the row with that cell.
    fn content_fit(&self, index: usize, pattern: &Pattern) -> Option<(Source, Fit)> {
        let holds_it = || self.below(index).any(|below| self.hold(below, pattern).is_some());
        (places::is_container(&self.nodes[index]) && holds_it()).then_some((Source::Content, Fit::Words))
    }

    fn is_in_control(&self, index: usize) -> bool {
        self.line(index).any(|at| self.nodes[at].is_control())
    }

    /// The node and its ancestors.
    pub fn line(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |&at| self.parents[at])
    }

    fn below(&self, index: usize) -> Range<usize> {
        index + 1..self.ends[index]
    }

    pub fn subtree(&self, index: usize) -> Range<usize> {
        index..self.ends[index]
    }

    fn next(&self, index: usize) -> Option<usize> {
        Some(self.ends[index]).filter(|&next| self.previous.get(next) == Some(&Some(index)))
    }
}

/// The one of the best matches that the name means.
pub fn pick(best: &[usize], name: &Name) -> Option<usize> {
    match (name.nth, best) {
        (Some(nth), _) => best.get(nth.get() as usize - 1).copied(),
        (None, [only]) => Some(*only),
        (None, _) => None,
    }
}

/// `Some(true)` for a role that people don't tell from the one that was asked for.
fn role_fit(wanted: &str, node: &Node) -> Option<bool> {
    const KINDRED: [&[&str]; 5] = [
        &["textbox", "searchbox", "spinbutton", "combobox"],
        &["text", "generic", "paragraph"],
        &["dialog", "alertdialog"],
        &["cell", "gridcell"],
        &["checkbox", "switch"],
    ];
    let is_kindred = || KINDRED.iter().any(|kin| kin.contains(&wanted) && kin.contains(&&*node.role));
    if node.is(wanted) { Some(false) } else { is_kindred().then_some(true) }
}

pub fn is_toggle(node: &Node) -> bool {
    matches!(&*node.role, "checkbox" | "radio" | "switch" | "menuitemcheckbox" | "menuitemradio")
}

fn can_take(node: &Node, usage: Use) -> bool {
    match usage {
        Use::Press | Use::Read => true,
        Use::Type => node.has_value() && !node.is("listbox") && !node.details().kind.starts_with("select."),
        Use::Toggle => is_toggle(node),
        Use::Choose => matches!(&*node.role, "combobox" | "listbox" | "radiogroup"),
        Use::Fill | Use::Compare => node.has_value() || is_toggle(node),
    }
}
