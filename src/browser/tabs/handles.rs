//! Handles, which are the short names of tabs: `t3`, labels and id prefixes.

use std::collections::VecDeque;
use std::sync::Arc;

use super::tab_memory::{AbsentTab, TabMemory};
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
    listed: Vec<ListedTab>,
    /// Tabs that appeared since the last `refresh`, and have no handles yet.
    unlisted: Vec<Arc<Tab>>,
    /// The tabs that have gone during this connection, the latest last.
    gone: VecDeque<TargetId>,
    /// Whether a new tab may get the handles of one that vanished. In the user's own browser the two are unrelated.
    follows_replacements: bool,
}

impl Handles {
    pub fn new(tab_memory: Arc<TabMemory>, follows_replacements: bool) -> Self {
        Self { tab_memory, listed: Vec::new(), unlisted: Vec::new(), gone: VecDeque::new(), follows_replacements }
    }

    /// `isolated_owner` is the isolated session whose browser context the tab is in.
    pub fn add(&mut self, tab: Arc<Tab>, isolated_owner: Owner) {
        self.set_aside_absent();
        if let Some(absent) = self.tab_memory.take(&tab.target_id) {
            return self.restore(tab, absent);
        }
        self.unlisted.retain(|tab| !tab.is_closed());
        self.unlisted.push(Arc::clone(&tab));
        let opener = self.listed.iter().find(|listed| Some(&listed.tab.target_id) == tab.opener.as_ref());
        if let Some(owner) = isolated_owner.or_else(|| opener?.owner.clone()) {
            self.listed.retain(|listed| listed.owner.is_none() || !listed.tab.is_closed());
            self.list_as_new(&tab, Some(owner));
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
        let is_absent = |listed: &mut ListedTab| listed.tab.is_closed() && extension::tab_number(&listed.tab).is_some();
        for ListedTab { tab, number, label, owner } in self.listed.extract_if(.., is_absent) {
            self.tab_memory.keep(AbsentTab {
                target_id: tab.target_id.clone(),
                number,
                label,
                owner,
                saved_state: tab.save_state(),
            });
        }
    }

    fn restore(&mut self, tab: Arc<Tab>, AbsentTab { number, label, owner, saved_state, .. }: AbsentTab) {
        tab.restore_state(saved_state);
        let place = self.listed.partition_point(|listed| listed.number < number);
        self.listed.insert(place, ListedTab { tab, number, label, owner });
    }

    /// Every open tab. Assigns no handles.
    pub fn open_tabs(&self) -> impl Iterator<Item = &Arc<Tab>> {
        self.listed.iter().map(|listed| &listed.tab).chain(&self.unlisted).filter(|tab| !tab.is_closed())
    }

    /// Gives the tab a new number, not that of a vanished tab. If it has a number already, only sets its owner.
    pub fn list_as_new(&mut self, tab: &Arc<Tab>, owner: Owner) {
        if let Some(index) = self.unlisted.iter().position(|other| Arc::ptr_eq(other, tab)) {
            let number = self.tab_memory.next_number();
            self.listed.push(ListedTab { tab: self.unlisted.remove(index), number, label: None, owner });
        } else if let Some(listed) = self.listed.iter_mut().find(|listed| Arc::ptr_eq(&listed.tab, tab)) {
            listed.owner = owner;
        }
    }

    /// Forgets a tab that we are closing, so that no other tab gets its handles.
    pub fn retire(&mut self, tab: &Tab) {
        self.listed.retain(|listed| listed.tab.target_id != tab.target_id);
        self.unlisted.retain(|other| other.target_id != tab.target_id);
        self.tab_memory.current.locked().take_if(|current| *current == tab.target_id);
    }

    /// Gives handles to new tabs, and drops closed ones. A tab that clearly replaces a vanished one gets its handles.
    pub fn refresh(&mut self) -> &[ListedTab] {
        self.set_aside_absent();
        self.unlisted.retain(|tab| !tab.is_closed());
        // A session must not inherit a tab that someone else opened.
        self.listed.retain(|listed| (self.follows_replacements && listed.owner.is_none()) || !listed.tab.is_closed());
        let vanished: Vec<usize> = (0..self.listed.len()).filter(|index| self.listed[*index].tab.is_closed()).collect();
        let old_urls: Vec<_> = vanished.iter().map(|index| self.listed[*index].tab.url()).collect();
        let appeared = self.unlisted.clone();
        let new_urls: Vec<_> = appeared.iter().map(|tab| tab.url()).collect();
        for (position, tab) in appeared.iter().enumerate() {
            let Some(old) = predecessor(position, &new_urls, &old_urls) else {
                self.list_as_new(tab, None);
                continue;
            };
            let replaced = std::mem::replace(&mut self.listed[vanished[old]].tab, Arc::clone(tab));
            if self.is_current(&replaced) {
                self.make_current(tab);
            }
        }
        self.unlisted.clear();
        self.listed.retain(|listed| !listed.tab.is_closed());
        &self.listed
    }

    pub fn resolve(&mut self, handle: &str, session: Option<&AgentSession>) -> Result<ListedTab> {
        let tabs = self.refresh().iter().filter(|listed| session.is_none_or(|session| session.sees(listed)));
        let is_exact = |listed: &&ListedTab| {
            listed.tab.target_id.0 == handle || listed.tab_id() == handle || listed.has_label(handle, session)
        };
        let has_prefix = |listed: &&ListedTab| {
            listed.tab.target_id.0.get(..handle.len()).is_some_and(|start| start.eq_ignore_ascii_case(handle))
        };
        let mut found: Vec<_> = tabs.clone().filter(is_exact).collect();
        if found.is_empty() {
            found = tabs.filter(has_prefix).collect();
        } else {
            let is_own = |listed: &&ListedTab| listed.owner_name() == session.map(|session| session.name.as_str());
            if found.iter().any(is_own) {
                found.retain(is_own);
            }
        }
        match found[..] {
            [listed] => Ok(listed.clone()),
            [] => Err(not_found(handle)),
            _ => {
                let ids: Vec<_> = found.iter().map(|listed| listed.tab_id()).collect();
                Err(Failure::conflict(format!("\"{handle}\" fits several tabs ({})", ids.join(", ")))
                    .advice("use a full target id"))
            }
        }
    }

    pub fn find(&mut self, target: &TargetId) -> Option<ListedTab> {
        self.refresh().iter().find(|listed| listed.tab.target_id == *target).cloned()
    }

    /// The tab that a request last opened, focused or named. If that has gone, the first tab that no session owns.
    pub fn current(&mut self) -> Option<ListedTab> {
        self.refresh();
        let current = self.listed.iter().find(|listed| self.is_current(&listed.tab));
        let is_free = |listed: &&ListedTab| listed.owner.is_none() && !is_internal(&listed.tab.url());
        current.or_else(|| self.listed.iter().find(is_free)).cloned()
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
        for listed in self.listed.iter_mut().filter(|listed| listed.owner_name() == labelled.owner_name()) {
            listed.label.take_if(|old| old == label);
            if listed.tab.target_id == tab.target_id {
                listed.label = Some(label.to_owned());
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
