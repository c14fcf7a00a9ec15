//! Finds the element that a name means, on a page that may still be changing.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout};

use super::{Purpose, Request};
use crate::api::{Failure, FailureKind, Name, Ref, Result};
use crate::page::Tab;
use crate::runtime::deadline::Deadline;
use crate::runtime::join::join_all;
use crate::snapshot::naming::{Finder, Use, pick};
use crate::snapshot::{Outline, Subject};

/// A page that has been still for this long is not about to show the element.
const TIME_TO_APPEAR: Duration = Duration::from_millis(1500);
/// How long a page that is loading gets to come up with a control, where plain text already has the name.
const TIME_FOR_BETTER: Duration = Duration::from_secs(2);
const TIME_TO_HIT_TEST: Duration = Duration::from_secs(3);
const SHORTEST_PAUSE: Duration = Duration::from_millis(50);
/// Of more matches than twice this, only the first and the last are hit-tested.
const MOST_TESTED: usize = 150;

/// One search of the page.
pub struct Search {
    pub outline: Arc<Outline>,
    /// The matches that no other beats.
    pub best: Vec<usize>,
}

/// The element that a name means.
pub struct Located {
    pub reference: Ref,
    pub outline: Arc<Outline>,
    pub index: usize,
}

impl Tab {
    pub async fn read_for_names(self: &Arc<Self>, deadline: Deadline) -> Result<Arc<Outline>> {
        let request = Request { purpose: Purpose::Comparison, is_for_names: true, ..Request::default() };
        let outline = Arc::new(self.outline(&Subject::default(), request, deadline).await?.outline);
        self.keep_outline(&outline);
        Ok(outline)
    }

    /// Keeps a reading of the whole page. It gives most refs a name without another reading.
    pub fn keep_outline(&self, outline: &Arc<Outline>) {
        self.update(|state| state.latest_outline = Some((Arc::clone(outline), Instant::now())));
    }

    pub fn latest_outline(&self) -> Option<Arc<Outline>> {
        self.read(|state| state.latest_outline.as_ref().map(|(outline, _)| Arc::clone(outline)))
    }

    /// Whether an action since `latest_outline` may have brought up another element with these words.
    pub async fn may_have_new_twin(self: &Arc<Self>, reference: Ref, words: &str) -> Result<bool> {
        let read_at = self.read(|state| state.latest_outline.as_ref().map(|(_, at)| *at));
        if read_at.is_some_and(|at| !self.has_acted_since(at)) {
            return Ok(false);
        }
        let element = self.element(&reference).await?;
        element.world.call("read/naming.isReadingStale", (element.key, words)).await
    }

    pub async fn search(self: &Arc<Self>, name: &Name, usage: Use, deadline: Deadline) -> Result<Search> {
        let outline = self.read_for_names(deadline).await?;
        let best = self.judge(&outline, |finder| finder.best(finder.matches(name, usage), name, usage)).await;
        Ok(Search { outline, best })
    }

    /// Waits for the element while the page is busy. Fails if there is none, or more than one.
    pub async fn find_named(self: &Arc<Self>, name: &Name, usage: Use, deadline: Deadline) -> Result<Located> {
        let mut last = None;
        let found = deadline.within(self.unless_interrupted(self.look_until_found(name, usage, deadline, &mut last)));
        let is_late = match found.await {
            Some(Ok(Some(located))) => return Ok(located),
            Some(Err(failure)) => return Err(failure),
            outcome => outcome.is_none(),
        };
        let search = last.ok_or_else(|| self.timed_out(deadline, "the page to be read"))?;
        let failure = self.explain(&search, name, usage).await;
        Err(if is_late { failure.about(deadline.expired("a page that is still at work")) } else { failure })
    }

    async fn look_until_found(
        self: &Arc<Self>,
        name: &Name,
        usage: Use,
        deadline: Deadline,
        last: &mut Option<Search>,
    ) -> Result<Option<Located>> {
        let (began, mut busy_at) = (Instant::now(), Instant::now());
        loop {
            let asked = Instant::now();
            let Search { outline, best } = last.insert(self.search(name, usage, deadline).await?);
            let is_loading = self.is_still_loading();
            let may_improve = is_loading && began.elapsed() < TIME_FOR_BETTER;
            match pick(best, name) {
                Some(index) if may_improve && Finder::is_makeshift(&outline.nodes[index], usage) => {}
                Some(index) => match self.reference_of(outline, index, name, usage).await {
                    Ok(reference) => return Ok(Some(Located { reference, outline: Arc::clone(outline), index })),
                    // The page has changed since it was read.
                    Err(Failure { kind: FailureKind::ActFailed | FailureKind::DocumentGone, .. }) => {}
                    Err(failure) => return Err(failure),
                },
                None if best.len() > 1 && name.nth.is_none() && !may_improve => return Ok(None),
                None => {
                    let still_for = if is_loading { Duration::ZERO } else { self.still_for().await };
                    busy_at = busy_at.max(Instant::now().checked_sub(still_for).unwrap_or(busy_at));
                    if busy_at.elapsed() >= TIME_TO_APPEAR {
                        return Ok(None);
                    }
                }
            }
            self.pause_after_reading(asked).await?;
        }
    }

    /// Waits until it is worth reading again. A large page gets as much time to itself as the reading took.
    pub async fn pause_after_reading(self: &Arc<Self>, asked: Instant) -> Result<()> {
        let rest = sleep(asked.elapsed().clamp(SHORTEST_PAUSE, TIME_TO_APPEAR / 6));
        tokio::join!(self.ask::<()>("act/motion.nextChange", ()), rest).0
    }

    /// Why the search found no one element.
    pub async fn explain(self: &Arc<Self>, search: &Search, name: &Name, usage: Use) -> Failure {
        Failure::act_failed(self.judge(&search.outline, |finder| finder.explain(name, &search.best, usage)).await)
    }

    /// Plain text is pressed where it stands, and not in the middle of the block around it.
    pub async fn reference_of(
        self: &Arc<Self>,
        outline: &Outline,
        index: usize,
        name: &Name,
        usage: Use,
    ) -> Result<Ref> {
        let finder = Finder::new(outline);
        let around = finder.keyed(index).ok_or(Failure::document_gone())?;
        let Some((text, earlier)) = finder.loose_text(index, name, usage) else { return Ok(around) };
        let element = self.element(&around).await?;
        let number = element.world.call("read/naming.holderOf", (element.key, text, earlier)).await?;
        Ok(Ref::Element { frame: element.world.frame_number(), number })
    }

    /// Gives what `work` finds. If names tie on the way, it asks the page what is behind a modal, and works again.
    pub async fn judge<T>(self: &Arc<Self>, outline: &Outline, work: impl Fn(&Finder) -> T) -> T {
        let mut finder = Finder::new(outline);
        let first = work(&finder);
        let tied: Vec<usize> = finder.take_tied().into_iter().collect();
        if tied.is_empty() {
            return first;
        }
        let untested = tied.get(MOST_TESTED..tied.len().saturating_sub(MOST_TESTED)).unwrap_or_default();
        let tested = tied.iter().copied().filter(|index| untested.binary_search(index).is_err());
        // What is in a frame is behind whatever covers the frame.
        let holders = |index: usize| {
            let frames = finder.line(index).skip(1).filter(|&at| outline.nodes[at].is("iframe"));
            [index].into_iter().chain(frames).filter_map(|at| finder.keyed(at)).collect::<Vec<_>>()
        };
        let holders: Vec<_> = tested.map(|index| (index, holders(index))).collect();
        let covered = self.behind_modal(holders.iter().flat_map(|(_, refs)| refs).copied().collect()).await;
        let behind = holders.into_iter().filter(|(_, refs)| refs.iter().any(|it| covered.contains(it)));
        finder.behind_modal = behind.map(|(index, _)| index).collect();
        if finder.behind_modal.is_empty() {
            return first;
        }
        finder.behind_modal.extend(untested);
        work(&finder)
    }

    /// A frame that cannot answer breaks no tie.
    async fn behind_modal(self: &Arc<Self>, refs: BTreeSet<Ref>) -> HashSet<Ref> {
        let mut by_frame: HashMap<Option<u32>, (Vec<Ref>, Vec<u32>)> = HashMap::new();
        for reference in refs {
            let Ref::Element { frame, number } = reference else { continue };
            by_frame.entry(frame).or_default().extend([(reference, number)]);
        }
        let answers = by_frame.into_values().map(|(refs, keys)| async move {
            let world = self.element(refs.first()?).await.ok()?.world;
            let verdicts: Vec<bool> =
                timeout(TIME_TO_HIT_TEST, world.call("act/veil.behindModal", (keys,))).await.ok()?.ok()?;
            Some(refs.into_iter().zip(verdicts).filter_map(|(reference, is_behind)| is_behind.then_some(reference)))
        });
        join_all(answers).await.into_iter().flatten().flatten().collect()
    }
}
