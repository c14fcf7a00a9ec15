//! Finds an option in a list that a script draws, and sees whether the page shows it as chosen.

use std::collections::HashSet;

use super::wording::Pattern;
use super::{Finder, Node, Source, Use};
use crate::api::values::name::{Name, Part};
use crate::api::values::refs::Ref;

fn has_option_role(node: &Node) -> bool {
    matches!(&*node.role, "option" | "menuitem" | "menuitemradio" | "menuitemcheckbox" | "treeitem" | "radio")
}

impl Finder<'_> {
    /// The elements that a person can see now.
    pub fn seen(&self) -> HashSet<Ref> {
        self.nodes.iter().filter(|node| !node.is_unseen()).filter_map(Node::reference).collect()
    }

    /// What a list offers, and which of that has the label. Its options are those in `owned`, which are the control
    /// and what the page says are its lists, or else among what came since `before`. Without roles, any new line may be an option.
    pub fn offered(
        &self,
        (owned, in_panes): &(Vec<Ref>, Vec<Ref>),
        before: &HashSet<Ref>,
        label: &str,
    ) -> (Vec<usize>, Vec<usize>) {
        let lists: Vec<_> = owned.iter().filter_map(|list| self.index_of(*list)).map(|at| self.below(at)).collect();
        let is_shown = |&at: &usize| {
            let node = &self.nodes[at];
            let is_native = || self.line(at).take(3).any(|up| self.nodes[up].details().kind.starts_with("select."));
            !node.is_unseen() && !is_native() && !node.has_value() && !node.title().is_empty()
        };
        let shown = (0..self.nodes.len()).filter(is_shown);
        let listed = shown.clone().filter(|at| lists.iter().any(|list| list.contains(at)));
        let new = shown.clone().filter(|&at| self.keyed(at).is_some_and(|reference| !before.contains(&reference)));
        let with_role = |at: &usize| has_option_role(&self.nodes[*at]);
        // The widget's own words pass for new if it is redrawn, and a pane of options has all of theirs.
        let control = owned.first().and_then(|control| self.index_of(*control));
        let is_around = |at: usize| control.is_some_and(|control| self.below(at).contains(&control));
        let is_line = |&at: &usize| {
            let (node, details) = (&self.nodes[at], self.nodes[at].details());
            let is_own =
                details.is_in_list || is_around(at) || (node.key == 0 && self.parents[at].is_some_and(is_around));
            let is_pane = self.below(at).filter(|&it| self.parents[it] == Some(at)).nth(2).is_some();
            !details.notice && !is_own && !is_pane
        };
        let is_in_listbox =
            |&at: &usize| self.line(at).skip(1).any(|up| self.nodes[up].is("listbox") || self.nodes[up].is("menu"));
        let in_panes: HashSet<_> = in_panes.iter().collect();
        let in_panes = shown.filter(|&at| self.keyed(at).is_some_and(|it| in_panes.contains(&it))).filter(is_line);
        let choices: [Vec<usize>; 5] = [
            listed.clone().filter(with_role).collect(),
            new.clone().filter(with_role).collect(),
            new.filter(is_line).collect(),
            in_panes.collect(),
            listed.filter(is_in_listbox).filter(is_line).collect(),
        ];
        let mut offers = choices.into_iter().filter(|options| !options.is_empty());
        let first = offers.next().unwrap_or_default();
        // A widget may keep a few options with roles for screen readers, and draw the real ones without.
        let mut named = [first.clone()].into_iter().chain(offers).map(|options| self.options_named(&options, label));
        let wanted = named.find(|wanted| !wanted.is_empty());
        (first, wanted.unwrap_or_default())
    }

    fn options_named(&self, offered: &[usize], label: &str) -> Vec<usize> {
        let name = Name::from(Part::literal(None, label));
        let mut matches = self.matches(&name, Use::Press);
        // A span of an option is often just the letters that were typed.
        let is_span =
            |index: usize, source| source == Source::Part && self.nodes[index].details().first_line.is_empty();
        matches.retain(|each| offered.binary_search(&each.index).is_ok() && !is_span(each.index, each.source));
        matches.retain(|each| Pattern::of(&name.own).allows(each.fit));
        let mut best = self.best(matches, &name, Use::Press);
        if best.iter().any(|&at| self.nodes[at].title() == label) {
            best.retain(|&at| self.nodes[at].title() == label);
        }
        best
    }

    /// How often the page shows the label outside a list of options.
    pub fn times_shown(&self, label: &str) -> usize {
        let pattern = Pattern::of(&Part::literal(None, label));
        let is_offer = |at: usize| self.line(at).any(|up| has_option_role(&self.nodes[up]));
        (0..self.nodes.len()).filter(|&at| self.hold(at, &pattern).is_some() && !is_offer(at)).count()
    }
}

/// Whether `text` has the words of `label`.
pub fn reads_as(label: &str, text: &str) -> bool {
    Pattern::of(&Part::literal(None, label)).fit_keeping_count(text).is_some()
}
