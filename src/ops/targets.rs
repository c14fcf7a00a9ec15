//! From a request's ref or name to its element, and what the reply and the history say of that element.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use super::Context;
use crate::api::values::name::{Part, known_role};
use crate::api::{Failure, FailureKind, Found, FoundElement, Locator, Name, Ref, Remedy, Result};
use crate::history::Target;
use crate::page::Tab;
use crate::page::input::{InputDriver, Subject};
use crate::page::read::Located;
use crate::runtime::deadline::Deadline;
use crate::runtime::sync::Locked;
use crate::snapshot::Outline;
use crate::snapshot::naming::{Finder, Use, is_record};

/// A reading that only serves the history or a message must not hold up the call for longer.
const TIME_TO_NAME: Duration = Duration::from_millis(1500);
const MOST_SUCCESSORS: usize = 3;

/// An element that the call has aimed at.
pub struct Aimed {
    pub reference: Ref,
    /// Its role and name, if the request named it.
    element: Option<String>,
    pub target: Target,
    /// How many edits of passwords the tab had seen by then.
    pub secret_edits: u64,
    tab: Arc<Tab>,
    usage: Use,
    /// The reading before this call, in which a ref of an earlier document is still to be found.
    earlier: Option<Arc<Outline>>,
}

/// What `refs.js` remembers of a dead ref.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Formerly {
    role: String,
    name: String,
    successor: Option<u32>,
    was_in_row: bool,
}

impl Context {
    /// A name is resolved once the page has stopped reacting to the step before.
    pub async fn locate(&self, tab: &Arc<Tab>, locator: &Locator, usage: Use, deadline: Deadline) -> Result<Ref> {
        let earlier = tab.latest_outline();
        let (reference, element, target) = match locator {
            Locator::Ref(reference) => (*reference, None, target_of_ref(tab, *reference, usage, deadline).await),
            Locator::Name(name) => {
                let located = Box::pin(find(tab, name, usage, deadline)).await?;
                let element = Finder::new(&located.outline).described(located.index, usage);
                (located.reference, Some(element), target_of(tab, &located, Some(name), usage).await)
            }
        };
        let secret_edits = tab.read(|state| state.secret_edits);
        self.aimed.locked().push(Aimed {
            reference,
            element,
            target,
            secret_edits,
            tab: Arc::clone(tab),
            usage,
            earlier,
        });
        Ok(reference)
    }

    pub async fn locate_optional(
        &self,
        tab: &Arc<Tab>,
        locator: Option<&Locator>,
        deadline: Deadline,
    ) -> Result<Option<Ref>> {
        match locator {
            Some(locator) => self.locate(tab, locator, Use::Read, deadline).await.map(Some),
            None => Ok(None),
        }
    }

    pub async fn subject(&self, input: &InputDriver<'_>, locator: &Locator, usage: Use) -> Result<Subject> {
        let reference = self.locate(input.tab, locator, usage, input.deadline).await?;
        let element = self.aimed.locked().last().and_then(|aimed| aimed.element.clone());
        input.subject(reference, element.map_or(reference.to_string(), |it| format!("{it} [ref={reference}]"))).await
    }

    /// For an element that was found otherwise than by `locate`.
    pub async fn note_found(&self, tab: &Arc<Tab>, located: &Located, name: &Name) {
        let element = Some(Finder::new(&located.outline).described(located.index, Use::Read));
        let (target, tab) = (target_of(tab, located, Some(name), Use::Read).await, Arc::clone(tab));
        let reference = located.reference;
        self.aimed.locked().push(Aimed {
            reference,
            element,
            target,
            secret_edits: 0,
            tab,
            usage: Use::Read,
            earlier: None,
        });
    }

    /// The elements that the names of the current step meant.
    pub fn found(&self) -> Found {
        let named = |aimed: &Aimed| Some(FoundElement { reference: aimed.reference, element: aimed.element.clone()? });
        Found::of(self.aimed.locked().iter().filter_map(named).collect())
    }

    /// Ends a step that failed. If its ref is dead, the failure offers what stands in its place.
    pub async fn with_successor(&self, failure: Failure) -> Failure {
        let is_stale = failure.kind == FailureKind::ActFailed && failure.remedy() == Some(&Remedy::NEW_SNAPSHOT);
        let aimed = std::mem::take(&mut *self.aimed.locked());
        for aimed in aimed.iter().rev().take(2).filter(|_| is_stale) {
            let deadline = Deadline::after(TIME_TO_NAME);
            if let Ok(Some(offer)) = aimed.tab.run(deadline, "the page", Box::pin(aimed.successors(deadline))).await {
                return failure.noting(format!("in its place: {offer}"));
            }
        }
        failure
    }
}

/// Pressing one element again while its last press is unanswered would send that step twice.
async fn find(tab: &Arc<Tab>, name: &Name, usage: Use, mut deadline: Deadline) -> Result<Located> {
    deadline.excluding(tab.settle_last_action()).await;
    let located = tab.find_named(name, usage, deadline).await?;
    if usage != Use::Press || !tab.awaits_answer_to(located.reference) {
        return Ok(located);
    }
    let awaited =
        format!("the server to answer the last press of {name}; its ref {} presses it anyway", located.reference);
    deadline.run(&awaited, tab.unless_interrupted(tab.until_answered())).await?;
    tab.find_named(name, usage, deadline).await
}

/// Most refs get their name from the reading that gave them. Only a twin or a nameless element costs another.
async fn target_of_ref(tab: &Arc<Tab>, reference: Ref, usage: Use, deadline: Deadline) -> Target {
    if !tab.knows(reference) {
        return Target::default();
    }
    let simple = tab.latest_outline().and_then(|outline| {
        let finder = Finder::new(&outline);
        let index = finder.index_of(reference)?;
        let name = finder.simple_name(index, usage)?;
        Some((name.own.stretches[0].clone(), Target::of(&finder, index, Some(name))))
    });
    let deadline = Deadline::after(TIME_TO_NAME.min(deadline.remaining() / 3));
    let named = async {
        if let Some((words, target)) = simple.filter(|(_, target)| target.is_complete())
            && !tab.may_have_new_twin(reference, &words).await?
        {
            return Ok(target);
        }
        let outline = tab.read_for_names(deadline).await?;
        let index = outline.nodes.iter().position(|node| node.reference() == Some(reference));
        let index = index.ok_or(Failure::document_gone())?;
        Ok(target_of(tab, &Located { reference, outline, index }, None, usage).await)
    };
    tab.run(deadline, "the page", Box::pin(named)).await.unwrap_or_default()
}

async fn target_of(tab: &Arc<Tab>, located: &Located, given: Option<&Name>, usage: Use) -> Target {
    let name = match given.filter(|name| !name.has_ref()) {
        Some(name) => Some(name.clone()),
        None => tab.judge(&located.outline, |finder| finder.unique_name(located.index, usage)).await,
    };
    let finder = Finder::new(&located.outline);
    let name = name.map(|name| finder.kept_to_dialog(name, located.index, usage));
    let target = Target::of(&finder, located.index, name);
    if target.is_complete() {
        return target;
    }
    let selector = async {
        let element = tab.element(&located.reference).await?;
        element.world.call::<String>("read/naming.selectorOf", (element.key,)).await
    };
    let selector = tab.run(Deadline::after(TIME_TO_NAME), "the page", selector).await;
    target.with_selector(selector.ok())
}

impl Aimed {
    async fn successors(&self, deadline: Deadline) -> Result<Option<String>> {
        let (tab, usage) = (&self.tab, self.usage);
        let outline = tab.read_for_names(deadline).await?;
        let (formerly, frame) = match tab.element(&self.reference).await {
            Ok(element) => (element.world.call("refs.formerly", (element.key,)).await?, element.world.frame_number()),
            Err(_) => (self.in_earlier_document(), None),
        };
        let Some(Formerly { role, name, successor, was_in_row }) = formerly else { return Ok(None) };
        let name = Name::from(match known_role(&role) {
            Some(role) if name.is_empty() => Part::any(role),
            role => Part::literal(role, &name),
        });
        let offers = |finder: &Finder| {
            let same_element = successor.and_then(|number| finder.index_of(Ref::Element { frame, number }));
            let mut found =
                same_element.map_or_else(|| finder.best(finder.matches(&name, usage), &name, usage), |it| vec![it]);
            found.retain(|&at| outline.nodes[at].reference() != Some(self.reference));
            // Of many namesakes, none is more in its place than another.
            let few = found.iter().filter(|_| found.len() <= MOST_SUCCESSORS);
            // The last row that has such a button may be another row than the caller meant.
            let offer =
                |&at: &usize| if was_in_row { finder.offer_with_row(at, usage) } else { finder.offer(at, usage) };
            few.map(offer).reduce(|all, next| format!("{all}, or {next}"))
        };
        Ok(tab.judge(&outline, offers).await)
    }

    fn in_earlier_document(&self) -> Option<Formerly> {
        let finder = Finder::new(self.earlier.as_ref()?);
        let index = finder.index_of(self.reference)?;
        let (node, was_in_row) = (&finder.nodes[index], finder.line(index).any(|at| is_record(&finder.nodes[at])));
        Some(Formerly { role: node.role.to_string(), name: node.title().to_owned(), successor: None, was_in_row })
    }
}
