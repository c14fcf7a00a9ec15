//! Handles, which are the short names of tabs: `t3`, labels and id prefixes.

use std::collections::VecDeque;
use std::sync::Arc;

use super::tab_memory::{Absent, TabMemory};
use crate::api::{Failure, Result, Step};
use crate::browser::{AgentSession, extension};
use crate::cdp::protocol::target::TargetId;
use crate::page::Tab;
use crate::runtime::sync::Locked;

const LONGEST_NAME: usize = 64;
const MOST_GONE: usize = 1024;

/// A tab with its handles.
#[derive(Clone)]
pub struct ListedTab {
    pub tab: Arc<Tab>,
    number: u32,
    pub label: Option<String>,
    pub owner: Owner,
}

/// The session that opened a tab. A popup has the owner of its opener.
pub type Owner = Option<Arc<AgentSession>>;

impl ListedTab {
    pub fn tab_id(&self) -> String {
        format!("t{}", self.number)
    }

    /// Each session has its own labels. Every session can use the label of a tab that has no owner.
    fn has_label(&self, label: &str, session: Option<&AgentSession>) -> bool {
        self.label.as_deref() == Some(label) && (self.owner.is_none() || session.is_none_or(|asker| asker.owns(self)))
    }

    fn owner_name(&self) -> Option<&str> {
        self.owner.as_ref().map(|owner| owner.name.as_str())
    }
}

pub struct Handles {
    tab_memory: Arc<TabMemory>,
    /// Tabs that have handles, oldest first. A tab that we did not close stays here until the next `refresh`.
    named: Vec<ListedTab>,
    /// Tabs that appeared since the last `refresh`, and have no handles yet.
    unnamed: Vec<Arc<Tab>>,
    /// The tabs that have gone during this connection, the latest last.
    gone: VecDeque<TargetId>,
    /// Whether a new tab may get the handles of one that vanished. In the user's own browser the two are unrelated.
    follows_replacements: bool,
}

impl Handles {
    pub fn new(tab_memory: Arc<TabMemory>, follows_replacements: bool) -> Self {
        Self { tab_memory, named: Vec::new(), unnamed: Vec::new(), gone: VecDeque::new(), follows_replacements }
    }

    /// `isolated_owner` is the isolated session whose browser context the tab is in.
    pub fn add(&mut self, tab: Arc<Tab>, host: Owner) {
        self.set_aside_absent();
        if let Some(absent) = self.tab_memory.take(&tab.target_id) {
            return self.welcome_back(tab, absent);
        }
        self.unnamed.retain(|tab| !tab.is_closed());
        self.unnamed.push(Arc::clone(&tab));
        let opener = self.named.iter().find(|named| Some(&named.tab.target_id) == tab.opener.as_ref());
        if let Some(owner) = host.or_else(|| opener?.owner.clone()) {
            self.named.retain(|named| named.owner.is_none() || !named.tab.is_closed());
            self.name_fresh(&tab, Some(owner));
        }
    }

    pub fn note_gone(&mut self, tab: &Tab) {
        if self.gone.len() == MOST_GONE {
            self.gone.pop_front();
        }
        self.gone.push_back(tab.target_id.clone());
    }

    /// Whether the tab was open during this connection, and is no longer.
    pub fn has_gone(&self, target: &TargetId) -> bool {
        self.gone.contains(target) && !self.is_open(target)
    }

    pub fn is_open(&self, target: &TargetId) -> bool {
        self.open_tabs().any(|tab| tab.target_id == *target)
    }

    /// Stores the handles of tabs that the extension stopped sharing. They return with the same tab, and never go to
    /// the next tab that is shared.
    pub fn set_aside_absent(&mut self) {
        let is_absent = |named: &mut ListedTab| named.tab.is_closed() && extension::tab_number(&named.tab).is_some();
        for ListedTab { tab, number, label, owner } in self.named.extract_if(.., is_absent) {
            self.tab_memory.keep(Absent {
                target_id: tab.target_id.clone(),
                number,
                label,
                owner,
                legacy: tab.bequeath(),
            });
        }
    }

    fn welcome_back(&mut self, tab: Arc<Tab>, Absent { number, label, owner, legacy, .. }: Absent) {
        tab.inherit(legacy);
        let place = self.named.partition_point(|named| named.number < number);
        self.named.insert(place, ListedTab { tab, number, label, owner });
    }

    /// Every open tab. Assigns no handles.
    pub fn open_tabs(&self) -> impl Iterator<Item = &Arc<Tab>> {
        self.named.iter().map(|named| &named.tab).chain(&self.unnamed).filter(|tab| !tab.is_closed())
    }

    /// Gives the tab a new number, not that of a vanished tab. If it has a number already, only sets its owner.
    pub fn name_fresh(&mut self, tab: &Arc<Tab>, owner: Owner) {
        if let Some(index) = self.unnamed.iter().position(|other| Arc::ptr_eq(other, tab)) {
            let number = self.tab_memory.next_number();
            self.named.push(ListedTab { tab: self.unnamed.remove(index), number, label: None, owner });
        } else if let Some(named) = self.named.iter_mut().find(|named| Arc::ptr_eq(&named.tab, tab)) {
            named.owner = owner;
        }
    }

    /// Forgets a tab that we are closing, so that no other tab gets its handles.
    pub fn retire(&mut self, tab: &Tab) {
        self.named.retain(|named| named.tab.target_id != tab.target_id);
        self.unnamed.retain(|other| other.target_id != tab.target_id);
        self.tab_memory.current.locked().take_if(|current| *current == tab.target_id);
    }

    /// Gives handles to new tabs, and drops closed ones. A tab that clearly replaces a vanished one gets its handles.
    pub fn look(&mut self) -> &[ListedTab] {
        self.set_aside_absent();
        self.unnamed.retain(|tab| !tab.is_closed());
        // A session must not inherit a tab that someone else opened.
        self.named.retain(|named| (self.follows_replacements && named.owner.is_none()) || !named.tab.is_closed());
        let vanished: Vec<usize> = (0..self.named.len()).filter(|index| self.named[*index].tab.is_closed()).collect();
        let old_urls: Vec<_> = vanished.iter().map(|index| self.named[*index].tab.url()).collect();
        let appeared = self.unnamed.clone();
        let new_urls: Vec<_> = appeared.iter().map(|tab| tab.url()).collect();
        for (position, tab) in appeared.iter().enumerate() {
            let Some(old) = predecessor(position, &new_urls, &old_urls) else {
                self.name_fresh(tab, None);
                continue;
            };
            let replaced = std::mem::replace(&mut self.named[vanished[old]].tab, Arc::clone(tab));
            if self.is_current(&replaced) {
                self.make_current(tab);
            }
        }
        self.unnamed.clear();
        self.named.retain(|named| !named.tab.is_closed());
        &self.named
    }

    pub fn resolve(&mut self, handle: &str, session: Option<&AgentSession>) -> Result<ListedTab> {
        let tabs = self.look().iter().filter(|named| session.is_none_or(|session| session.sees(named)));
        let is_exact = |named: &&ListedTab| {
            named.tab.target_id.0 == handle || named.tab_id() == handle || named.has_label(handle, session)
        };
        let has_prefix = |named: &&ListedTab| {
            named.tab.target_id.0.get(..handle.len()).is_some_and(|start| start.eq_ignore_ascii_case(handle))
        };
        let mut found: Vec<_> = tabs.clone().filter(is_exact).collect();
        if found.is_empty() {
            found = tabs.filter(has_prefix).collect();
        } else {
            let is_own = |named: &&ListedTab| named.owner_name() == session.map(|session| session.name.as_str());
            if found.iter().any(is_own) {
                found.retain(is_own);
            }
        }
        match found[..] {
            [named] => Ok(named.clone()),
            [] => Err(not_found(handle)),
            _ => {
                let ids: Vec<_> = found.iter().map(|named| named.tab_id()).collect();
                Err(Failure::conflict(format!("\"{handle}\" fits several tabs ({})", ids.join(", ")))
                    .advice("use a full target id"))
            }
        }
    }

    pub fn find(&mut self, target: &TargetId) -> Option<ListedTab> {
        self.look().iter().find(|named| named.tab.target_id == *target).cloned()
    }

    /// The tab that a request last opened, focused or named. If that has gone, the first tab that no session owns.
    pub fn current(&mut self) -> Option<ListedTab> {
        self.look();
        let current = self.named.iter().find(|named| self.is_current(&named.tab));
        let is_free = |named: &&ListedTab| named.owner.is_none() && !is_internal(&named.tab.url());
        current.or_else(|| self.named.iter().find(is_free)).cloned()
    }

    /// Whether the current tab has gone, and it was not we who closed it.
    pub fn has_lost_current(&self) -> bool {
        self.tab_memory.current.locked().as_ref().is_some_and(|current| self.has_gone(current))
    }

    fn is_current(&self, tab: &Tab) -> bool {
        self.tab_memory.current.locked().as_ref() == Some(&tab.target_id)
    }

    pub fn make_current(&mut self, tab: &Tab) {
        *self.tab_memory.current.locked() = Some(tab.target_id.clone());
    }

    /// Labels the tab, and removes that label from the owner's other tabs.
    pub fn label(&mut self, tab: &Tab, label: &str) {
        let Some(labelled) = self.find(&tab.target_id) else { return };
        self.tab_memory.free_label(label, labelled.owner_name());
        for named in self.named.iter_mut().filter(|named| named.owner_name() == labelled.owner_name()) {
            named.label.take_if(|old| old == label);
            if named.tab.target_id == tab.target_id {
                named.label = Some(label.to_owned());
            }
        }
    }
}

/// Which of the vanished tabs the new one at `position` replaces: the only one, or the only one with its URL.
fn predecessor(position: usize, new_urls: &[String], old_urls: &[String]) -> Option<usize> {
    if new_urls.len() == 1 && old_urls.len() == 1 {
        return Some(0);
    }
    let url = &new_urls[position];
    let is_alone_in = |urls: &[String]| urls.iter().filter(|other| *other == url).count() == 1;
    old_urls.iter().position(|old| old == url).filter(|_| is_alone_in(new_urls) && is_alone_in(old_urls))
}

/// Whether this is one of the browser's own pages, which we neither list nor pick as the current tab.
pub fn is_internal(url: &str) -> bool {
    ["chrome://", "chrome-untrusted://", "devtools://", "edge://", "brave://"]
        .iter()
        .any(|scheme| url.starts_with(scheme))
}

/// Checks a label or a session's name.
pub fn check_name(what: &str, name: &str) -> Result<()> {
    let is_valid = name.len() <= LONGEST_NAME && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.:-".contains(c));
    is_valid.then_some(()).ok_or_else(|| {
        Failure::invalid(format!("{what} is 1 to {LONGEST_NAME} letters, digits and the characters _ . : -"))
    })
}

pub fn not_found(handle: &str) -> Failure {
    Failure::not_found(format!("tab \"{handle}\" was not found")).suggest(Step::ListTabs, "lists the open ones")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn predecessors(new: &[&str], old: &[&str]) -> Vec<Option<usize>> {
        let owned = |urls: &[&str]| urls.iter().map(|url| (*url).to_owned()).collect::<Vec<_>>();
        (0..new.len()).map(|position| predecessor(position, &owned(new), &owned(old))).collect()
    }

    #[test]
    fn handles_pass_on_only_where_the_replacement_is_certain() {
        assert_eq!(predecessors(&["b"], &["a"]), [Some(0)]);
        assert_eq!(predecessors(&["c", "b"], &["a", "b"]), [None, Some(1)]);
        assert_eq!(predecessors(&["a", "a"], &["a"]), [None, None]);
        assert_eq!(predecessors(&["a"], &["a", "a"]), [None]);
    }
}
