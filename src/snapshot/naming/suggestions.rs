//! Makes names: the shortest that means one element, and those that a failure offers.

use std::cmp::Reverse;
use std::num::NonZeroU32;
use std::sync::atomic::Ordering;

use super::places::{is_container, is_record};
use super::{Finder, Node, Use, can_take, folded};
use crate::api::values::name::{Name, Part, Place, known_role};
use crate::runtime::order::Order;
use crate::text::quote::{abridged, quoted};
use crate::text::spelling::percent_alike;

const MOST_LISTED: usize = 8;
const MOST_NEAREST: usize = 5;
const LEAST_PERCENT_ALIKE: usize = 35;
/// A longer text is named by its start and a star.
const LONGEST_TEXT: usize = 80;
const MOST_PLACES_TRIED: usize = 8;
/// Each name that is tried searches the whole page. After this many nodes in all, a count has to do.
const MOST_NODES_SEARCHED: usize = 600_000;

impl Finder<'_> {
    /// Its role and its words.
    pub fn described(&self, index: usize, usage: Use) -> String {
        let node = &self.nodes[index];
        let label = self.caption_inside(index).or_else(|| self.label_beside(index, usage)).unwrap_or_default();
        // The words of a drawn list are its choice.
        let own = if node.name.is_empty() || usage == Use::Choose { "" } else { node.title() };
        let words = [own, label, node.title(), &node.details().hint].into_iter().find(|words| !words.is_empty());
        let words = words.map(|words| format!(" {}", quoted(&abridged(words, LONGEST_TEXT))));
        format!("{}{}", node.role, words.unwrap_or_default())
    }

    /// A name of a few words that means the node and nothing else. It needs no `in` and no `nth`.
    pub fn simple_name(&self, index: usize, usage: Use) -> Option<Name> {
        let title = Some(self.nodes[index].title()).filter(|title| !title.is_empty())?;
        let roles = [None, known_role(&self.nodes[index].role)];
        roles.into_iter().map(|role| part(role, title).into()).find(|name| self.only(name, usage) == Some(index))
    }

    /// The shortest name that means the node and nothing else. A place is preferred to a count, which is more brittle.
    pub fn unique_name(&self, index: usize, usage: Use) -> Option<Name> {
        let (node, details) = (&self.nodes[index], self.nodes[index].details());
        let role = known_role(&node.role);
        let beside = self.caption_inside(index).or(self.label_beside(index, usage)).unwrap_or_default();
        let texts = [&*details.wording, node.title(), beside, &details.placeholder, &details.hint];
        let texts = texts.into_iter().filter(|text| !text.is_empty());
        let mut parts: Vec<Part> = texts.flat_map(|text| [part(None, text), part(role, text)]).collect();
        parts.extend(role.filter(|_| parts.is_empty()).map(Part::any));
        let is_unique = |name: &Name| self.has_time() && self.only(name, usage) == Some(index);
        let placed = |place: Part| {
            parts.iter().take(2).map(move |own| Name {
                own: own.clone(),
                places: vec![Place::Words(place.clone())],
                nth: None,
            })
        };
        let counted = |own: &Part| {
            let name = Name { own: own.clone(), places: Vec::new(), nth: Some(NonZeroU32::MIN) };
            let at = self.best(self.matches(&name, usage), &name, usage).iter().position(|&at| at == index)?;
            Some(Name { nth: NonZeroU32::new(at as u32 + 1), ..name })
        };
        let plain = parts.iter().cloned().map(Name::from).find(is_unique);
        plain
            .or_else(|| self.places_of(index).into_iter().flat_map(placed).find(is_unique))
            .or_else(|| parts.iter().skip(1).chain(&parts).find_map(counted))
    }

    /// Adds `in dialog` if the page behind has a namesake, which a replay would take while the dialog is yet to open.
    pub fn kept_to_dialog(&self, name: Name, index: usize, usage: Use) -> Name {
        let is_dialog = |&at: &usize| self.nodes[at].is("dialog") || self.nodes[at].is("alertdialog");
        let Some(dialog) = self.line(index).skip(1).find(is_dialog) else { return name };
        let has_namesake = self.matches(&name, usage).iter().any(|each| !self.subtree(dialog).contains(&each.index));
        let mut placed = name.clone();
        placed.places.push(Place::Words(Part::any("dialog")));
        if has_namesake && self.only(&placed, usage) == Some(index) { placed } else { name }
    }

    fn has_time(&self) -> bool {
        self.nodes_searched.load(Ordering::Relaxed) < MOST_NODES_SEARCHED
    }

    /// What might tell the node from its twins: the texts of its record, and the names and headings around it.
    fn places_of(&self, index: usize) -> Vec<Part> {
        let own = folded(self.nodes[index].title());
        let mut places: Vec<Part> = Vec::new();
        for outer in self.line(index).skip(1) {
            let node = &self.nodes[outer];
            let tells = |at: &usize| {
                let other = &self.nodes[*at];
                (!other.has_control_role() || other.is("link") || other.has_value()) && !other.details().folded
            };
            let heading = (outer..index).rev().find(|&at| self.level(at).is_some());
            let inside = self.below(outer).filter(|_| is_record(node) || !is_container(node)).take(40).filter(tells);
            let shown =
                |at: usize| if self.nodes[at].has_value() { &*self.nodes[at].text } else { self.nodes[at].title() };
            let mut texts: Vec<&str> = [&*node.name].into_iter().chain(inside.chain(heading).map(shown)).collect();
            texts.retain(|text| text.contains(char::is_alphanumeric) && folded(text) != own);
            // A number may be a position or a time, which the next run would not share.
            texts.order_by_key(|text| !text.contains(char::is_alphabetic));
            let by_role = known_role(&node.role).filter(|_| is_container(node) && !is_record(node)).map(Part::any);
            for place in texts.into_iter().take(3).map(|text| part(None, text)).chain(by_role) {
                places.extend((!places.contains(&place)).then_some(place));
            }
            if places.len() >= MOST_PLACES_TRIED {
                break;
            }
        }
        places
    }

    /// Why the name means no one element, with names and refs that would work. `best` are its best matches.
    pub fn explain(&self, name: &Name, best: &[usize], usage: Use) -> String {
        let count = best.len();
        if count > 0 {
            let problem = match name.nth {
                Some(_) => format!("{name} has no match: without nth there are {count}"),
                None => format!("{name} matches {count} elements, so nothing was done"),
            };
            return format!("{problem}:{}", self.listing(best, usage));
        }
        let anywhere = Name::from(name.own.clone());
        let elsewhere = self.best(self.matches(&anywhere, usage), &anywhere, usage);
        if !elsewhere.is_empty() {
            let absent = name.places.iter().find(|place| self.anchors(place).is_empty());
            let why = absent.map(|place| format!(", as nothing is {place}")).unwrap_or_default();
            return format!("nothing on the page is {name}{why}. Elsewhere:{}", self.listing(&elsewhere, usage));
        }
        match &self.nearest(&name.own, usage)[..] {
            [] => format!("nothing on the page is {name}, or is named much like it"),
            nearest => format!("nothing on the page is {name}. The nearest:{}", self.listing(nearest, usage)),
        }
    }

    fn listing(&self, indices: &[usize], usage: Use) -> String {
        let mut text: String =
            indices.iter().take(MOST_LISTED).map(|&at| format!("\n- {}", self.offer(at, usage))).collect();
        text.extend(
            indices.len().checked_sub(MOST_LISTED).filter(|more| *more > 0).map(|more| format!("\n({more} more)")),
        );
        text
    }

    /// A name for the node, with its role and its ref.
    pub fn offer(&self, index: usize, usage: Use) -> String {
        self.offer_as(self.unique_name(index, usage), index, usage)
    }

    /// As `offer`, but it says which row the node is in even if no other row has one like it.
    pub fn offer_with_row(&self, index: usize, usage: Use) -> String {
        let name = self.unique_name(index, usage).map(|name| {
            let placed = |place| Name { places: vec![Place::Words(place)], nth: None, ..name.clone() };
            let mut names = self.places_of(index).into_iter().filter(|_| name.places.is_empty()).map(placed);
            names.find(|placed| self.has_time() && self.only(placed, usage) == Some(index)).unwrap_or(name.clone())
        });
        self.offer_as(name, index, usage)
    }

    fn offer_as(&self, name: Option<Name>, index: usize, usage: Use) -> String {
        let node = &self.nodes[index];
        let with_role = |mut name: Name| {
            name.own.role = name.own.role.or(known_role(&node.role));
            name.to_string()
        };
        let name = name.map_or_else(|| self.described(index, usage), with_role);
        let reference = node.reference().map(|reference| format!(" [ref={reference}]")).unwrap_or_default();
        let state = ["disabled", "offscreen", "transparent"].into_iter().find(|state| node.has_state(state));
        format!("{name}{reference}{}", state.map(|state| format!(" [{state}]")).unwrap_or_default())
    }

    /// With no likeness of words, a field of the right sort is still worth offering.
    fn nearest(&self, wanted: &Part, usage: Use) -> Vec<usize> {
        let text = folded(&wanted.stretches.concat());
        let likeness = |words: &str| {
            let words = folded(&abridged(words, LONGEST_TEXT));
            let is_part = words.len() > 1 && (words.contains(&text) || text.contains(&words));
            percent_alike(&text, &words).max(if is_part { 50 } else { 0 })
        };
        let score = |(index, node): (usize, &Node)| {
            let beside = self.label_beside(index, usage).unwrap_or_default();
            let words = [node.title(), beside, &node.details().placeholder, &node.details().hint];
            let alike = words.into_iter().filter(|words| !words.is_empty()).map(likeness).max().unwrap_or(0);
            let is_apt = !matches!(usage, Use::Press | Use::Read) && can_take(node, usage);
            let is_of_role = wanted.role.is_some_and(|role| node.is(role));
            let alike = if node.is(&text) { 50 } else { alike };
            let is_repeat = !node.is_control() && self.is_in_control(index);
            let bonus = 15 * [node.is_control(), is_apt, is_of_role].into_iter().filter(|it| *it).count();
            ((alike >= LEAST_PERCENT_ALIKE || is_apt) && !is_repeat).then_some((Reverse(alike + bonus), index))
        };
        let mut scored: Vec<_> = self.nodes.iter().enumerate().filter_map(score).collect();
        scored.order();
        scored.into_iter().take(MOST_NEAREST).map(|(_, index)| index).collect()
    }
}

fn part(role: Option<&'static str>, text: &str) -> Part {
    let text = Some(text.trim_end_matches([':', '*', ' '])).filter(|bare| !bare.is_empty()).unwrap_or(text);
    match text.char_indices().nth(LONGEST_TEXT) {
        Some((end, _)) => Part { role, stretches: vec![text[..end].trim_end().to_owned(), String::new()] },
        None => Part::literal(role, text),
    }
}
