//! `wait` for one element: that it shows, goes, is enabled or checked, or holds a value.

use std::sync::Arc;

use tokio::time::Instant;

use super::perform::Performance;
use crate::api::actions::ElementState;
use crate::api::values::choice::word_for;
use crate::api::{ElementFacts, Failure, FailureKind, Locator, Name, Ref, Result};
use crate::mask::{self, Place};
use crate::page::read::{Located, Search};
use crate::runtime::deadline::Deadline;
use crate::snapshot::naming::{Finder, Use, is_toggle, pick};
use crate::text::quote::{abridged, quoted};

const LONGEST_VALUE: usize = 200;

pub struct Condition<'a> {
    pub state: ElementState,
    pub value: Option<&'a str>,
}

/// Why the condition did not hold at the last look.
enum Miss {
    Fact(String),
    NoOne(Search),
}

impl Condition<'_> {
    pub async fn wait(&self, on: &Performance<'_>, locator: &Locator) -> Result<()> {
        let (tab, deadline, mut last) = (on.tab, on.restart_time(), None);
        if let Locator::Ref(_) = locator {
            on.cx.locate(tab, locator, Use::Read, deadline).await?;
        }
        let holds = async {
            loop {
                let asked = Instant::now();
                last = match locator {
                    Locator::Ref(reference) => self.miss_of(on, *reference).await?,
                    Locator::Name(name) => self.miss_by_name(on, name, deadline).await?,
                };
                if last.is_none() {
                    return Ok(());
                }
                tab.pause_after_reading(asked).await?;
            }
        };
        if let Some(outcome) = deadline.within(tab.unless_interrupted(holds)).await {
            return outcome;
        }
        let wanted =
            self.value.map_or(format!("be {}", word_for(&self.state)), |value| format!("hold {}", quoted(value)));
        let awaited = format!("{locator} to {wanted}");
        Err(match (last, locator) {
            (Some(Miss::Fact(fact)), _) => deadline.expired(&format!("{awaited}; it {fact}")),
            (Some(Miss::NoOne(search)), Locator::Name(name)) => {
                deadline.expired(&format!("{awaited}; {}", tab.explain(&search, name, self.usage()).await.cause()))
            }
            _ => tab.timed_out(deadline, &awaited),
        })
    }

    fn usage(&self) -> Use {
        match (self.state, self.value) {
            (ElementState::Checked | ElementState::Unchecked, _) => Use::Toggle,
            (_, Some(_)) => Use::Compare,
            _ => Use::Read,
        }
    }

    /// That something shows or has gone can be said of several. Anything else needs the one element.
    async fn miss_by_name(&self, on: &Performance<'_>, name: &Name, deadline: Deadline) -> Result<Option<Miss>> {
        let mut search = on.tab.search(name, self.usage(), deadline).await?;
        // `Cart (3)` may be pressed while it reads `Cart (2)`, but a wait for it is about that count.
        let miscounted = search.best.iter().map(|&at| &search.outline.nodes[at]);
        let miscounted = miscounted.filter(|node| Finder::has_other_count(node, name)).map(|node| node.title());
        let other_count = miscounted.map(|title| format!("reads {}", quoted(&abridged(title, LONGEST_VALUE)))).next();
        search.best.retain(|&at| !Finder::has_other_count(&search.outline.nodes[at], name));
        let is_about_presence =
            matches!(self.state, ElementState::Visible | ElementState::Gone) && self.value.is_none();
        let any = search.best.first().copied().filter(|_| is_about_presence && name.nth.is_none());
        let index = pick(&search.best, name).or(any).filter(|&index| {
            let node = &search.outline.nodes[index];
            !is_about_presence || !(node.is_unseen() || node.details().folded)
        });
        let index = match (index, self.state) {
            (None, ElementState::Gone) => return Ok(None),
            (Some(_), ElementState::Gone) => return Ok(Some(Miss::Fact("still shows".to_owned()))),
            (None, _) => return Ok(Some(other_count.map_or(Miss::NoOne(search), Miss::Fact))),
            (Some(index), _) => index,
        };
        let node = &search.outline.nodes[index];
        if self.usage() == Use::Toggle && !is_toggle(node) && !node.is_control() {
            return Ok(Some(Miss::Fact(format!("is a {}, and no checkbox", node.role))));
        }
        let judged = async {
            let reference = on.tab.reference_of(&search.outline, index, name, Use::Read).await?;
            Ok((reference, if is_about_presence { None } else { self.miss_of(on, reference).await? }))
        };
        match judged.await {
            Ok((reference, None)) => {
                on.cx
                    .note_found(on.tab, &Located { reference, outline: Arc::clone(&search.outline), index }, name)
                    .await;
                Ok(None)
            }
            Ok((_, miss)) => Ok(miss),
            Err(Failure { kind: FailureKind::ActFailed | FailureKind::DocumentGone, .. }) => {
                Ok(Some(Miss::Fact("was being redrawn".to_owned())))
            }
            Err(failure) => Err(failure),
        }
    }

    async fn miss_of(&self, on: &Performance<'_>, reference: Ref) -> Result<Option<Miss>> {
        match on.tab.facts(&reference).await {
            Ok(mut facts) => {
                if self.value.is_some() && (facts.role == "combobox" || facts.value.is_none()) {
                    self.read_choice(on, reference, &mut facts).await?;
                }
                Ok(self.unmet(&facts)?.map(Miss::Fact))
            }
            Err(Failure { kind: FailureKind::ActFailed | FailureKind::DocumentGone, .. })
                if self.state == ElementState::Gone && on.tab.has_given(reference) =>
            {
                Ok(None)
            }
            Err(failure) => Err(failure),
        }
    }

    /// A drawn list shows its choices beside its field, and may hold its options too.
    async fn read_choice(&self, on: &Performance<'_>, reference: Ref, facts: &mut ElementFacts) -> Result<()> {
        let element = on.tab.element(&reference).await?;
        let is_list =
            facts.role == "combobox" || facts.attributes.get("class").is_some_and(|it| it.contains("dropdown"));
        if is_list && facts.tag != "select" && facts.value.as_ref().is_none_or(String::is_empty) {
            let shown: Vec<String> = element.world.call("act/lists.choiceOf", (element.key,)).await?;
            facts.value = shown.iter().find(|text| Some(&***text) == self.value).cloned().or(Some(shown.join(", ")));
        }
        Ok(())
    }

    /// Completes "it ...".
    fn unmet(&self, facts: &ElementFacts) -> Result<Option<String>> {
        let has = |state: &str| facts.states.iter().any(|each| each == state);
        let (is_on, is_mixed) = (has("checked") || has("pressed"), has("checked=mixed"));
        let is_toggle = matches!(&*facts.role, "checkbox" | "radio" | "switch" | "menuitemcheckbox" | "menuitemradio")
            || facts.attributes.contains_key("aria-pressed");
        let fact = match self.state {
            ElementState::Gone if facts.visible => Some("still shows"),
            ElementState::Visible if !facts.visible => Some("is hidden"),
            ElementState::Enabled if has("disabled") => Some("is disabled"),
            ElementState::Disabled if !has("disabled") => Some("is enabled"),
            ElementState::Checked | ElementState::Unchecked if is_mixed => Some("is partly checked"),
            ElementState::Checked | ElementState::Unchecked if !is_on && !is_toggle => {
                Some("is no checkbox, radio or switch")
            }
            ElementState::Checked if !is_on => Some("is not checked"),
            ElementState::Unchecked if is_on => Some("is checked"),
            _ => None,
        };
        let Some(wanted) = self.value.filter(|_| fact.is_none()) else { return Ok(fact.map(str::to_owned)) };
        if has("type=password") {
            return Err(Failure::invalid("a password field's value is never compared")
                .advice("wait for what the page does with it"));
        }
        // What is compared is what a reply would show, so that a guess at a secret is never confirmed.
        let held = mask::text(Place::Page, facts.value.as_deref().unwrap_or(&facts.text));
        let is_same = held.split_whitespace().eq(wanted.split_whitespace());
        Ok((!is_same).then(|| format!("holds {}", quoted(&abridged(&held, LONGEST_VALUE)))))
    }
}
