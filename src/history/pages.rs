//! Adds to the steps what a replay needs between them: the moves from tab to tab, and a wait for each new page.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use url::{Position, Url};

use super::{Sort, Step};
use crate::mask::MASK;

/// A flow follows a tab that opens so soon after its step. It has to be told to wait for a later one.
const SURELY_FOLLOWED: Duration = Duration::from_millis(100);

/// A page's address, without what may differ from run to run.
#[derive(PartialEq)]
pub struct Address {
    /// `None` stands for a segment that looks like an id.
    pub parts: Vec<Option<String>>,
    /// Whether a query or a fragment may follow.
    pub is_open_ended: bool,
}

pub enum Move<'a> {
    /// Opens a tab at this address. It has a label if the replay comes back to it.
    Open {
        url: &'a str,
        label: Option<String>,
    },
    Focus(String),
    /// The labels are those that a flow gives to the tabs that the step opens.
    Step {
        step: &'a Step,
        popups: Vec<String>,
    },
    Arrive(Address),
}

pub fn route(steps: &VecDeque<Step>) -> Vec<Move<'_>> {
    let mut moves = Vec::new();
    // Each tab's label, and the move that opened it.
    let mut tabs: HashMap<&str, (String, Option<usize>)> = HashMap::new();
    let (mut current, mut opened, mut popups) = (None, 0, 0);
    for step in steps {
        let Some(tab) = step.tab.as_deref() else {
            moves.push(Move::Step { step, popups: Vec::new() });
            continue;
        };
        let is_new = !tabs.contains_key(tab);
        match tabs.get(tab) {
            None if step.sort == Sort::Close => continue,
            None => {
                opened += 1;
                tabs.insert(tab, (format!("tab{opened}"), Some(moves.len())));
                moves.push(Move::Open { url: &step.from, label: None });
            }
            Some((name, opening)) if current != Some(tab) => {
                if let Some(Move::Open { label, .. }) = opening.and_then(|at| moves.get_mut(at)) {
                    *label = Some(name.clone());
                }
                moves.push(Move::Focus(name.clone()));
            }
            Some(_) => {}
        }
        let mut labels = Vec::new();
        for popup in &step.popups {
            popups += 1;
            labels.push(format!("popup{popups}"));
            tabs.insert(&popup.id, (format!("popup{popups}"), None));
        }
        let is_late = step.popups.last().is_some_and(|popup| popup.opened > step.ended + SURELY_FOLLOWED);
        let awaited = labels.last().filter(|_| is_late).cloned();
        if !(is_new && matches!(step.sort, Sort::Open | Sort::Navigation)) {
            moves.push(Move::Step { step, popups: labels });
        }
        moves.extend(awaited.map(Move::Focus));
        current = step.popups.last().map(|popup| popup.id.as_str()).or((step.sort != Sort::Close).then_some(tab));
        let has_moved = step.reached_another_page() && current == Some(tab) && step.sort != Sort::Aside;
        moves.extend(Address::of(&step.led_to).filter(|_| has_moved).map(Move::Arrive));
    }
    // A dialog has to be answered by the very next line, and a page comes only after that. The caller's own wait
    // for the address needs no second one.
    let displaces_wait = |next: Option<&Move>| match next {
        Some(Move::Step { step, .. }) => step.sort == Sort::Answer || step.waits_for_url,
        _ => false,
    };
    let is_dropped: Vec<_> =
        (0..moves.len()).map(|at| matches!(moves[at], Move::Arrive(_)) && displaces_wait(moves.get(at + 1))).collect();
    moves.into_iter().zip(is_dropped).filter_map(|(each, is_dropped)| (!is_dropped).then_some(each)).collect()
}

impl Step {
    /// An address that a page only rewrites, as on an autosave, may not come at the same step again.
    fn reached_another_page(&self) -> bool {
        self.pages_visited.0 != self.pages_visited.1 && page_of(&self.led_to) != page_of(&self.from)
    }
}

/// A fragment counts only where an app routes by it.
fn page_of(url: &str) -> Option<String> {
    let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    let route = url.fragment().filter(|fragment| fragment.starts_with(['/', '!']) && url.query().is_none());
    let route = route.map(|route| format!("#{}", route.split('?').next().unwrap_or(route)));
    Some(format!(
        "{}{}{}",
        url.origin().ascii_serialization(),
        &url[Position::BeforePath..Position::AfterPath],
        route.unwrap_or_default()
    ))
}

impl Address {
    fn of(url: &str) -> Option<Self> {
        let page = page_of(url)?;
        let is_id = |segment: &str| segment.contains(|c: char| c.is_ascii_digit()) || segment.contains(MASK);
        // The first three are the scheme, nothing, and the host.
        let parts = page.split('/').enumerate().map(|(at, part)| (at < 3 || !is_id(part)).then(|| part.to_owned()));
        Some(Self { parts: parts.collect(), is_open_ended: page != url })
    }

    /// `literal` escapes a part, and `id` and `rest` stand for an id and for whatever follows.
    pub fn pattern(&self, literal: impl Fn(&str) -> String, slash: &str, id: &str, rest: &str) -> String {
        let parts: Vec<_> = self.parts.iter().map(|part| part.as_deref().map_or(id.to_owned(), &literal)).collect();
        parts.join(slash) + if self.is_open_ended { rest } else { "" }
    }
}
