//! Chooses the table that a request means, in any frame, or lists those that it could mean.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use tokio::time::{Instant, timeout};

use super::Chosen;
use crate::api::{Failure, FailureKind, Ref, Result};
use crate::mask;
use crate::page::read::open_closed_roots;
use crate::page::{Element, Frame, Tab, World};
use crate::text::quote::quoted;

/// A frame that takes longer may be a frozen advert.
const TIME_FOR_FRAME: Duration = Duration::from_secs(2);
/// A page that has been still for this long is not about to show a table.
const TIME_TO_APPEAR: Duration = Duration::from_millis(1500);
const MOST_LISTED: usize = 12;
const LONGEST_WORDS: usize = 80;

#[derive(Deserialize)]
struct Surveyed {
    key: i64,
    /// The lower, the surer that it is data.
    rank: u8,
}

#[derive(Deserialize)]
struct Introduction {
    number: u32,
    kind: String,
    title: String,
    /// Its headers, or else its first row.
    words: String,
    rows: usize,
}

impl Tab {
    /// Waits for a table while the page is loading.
    pub async fn choose_table(self: &Arc<Self>, target: Option<Ref>) -> Result<Chosen> {
        let began = Instant::now();
        loop {
            let (asked, is_loading) = (Instant::now(), self.is_still_loading());
            let (mut found, mut silent) = (Vec::new(), 0);
            match self.survey_tables(target, &mut found, &mut silent).await {
                Err(Failure { kind: FailureKind::DocumentGone, .. }) => found.clear(),
                surveyed => surveyed?,
            }
            let best = found.iter().map(|(rank, _)| *rank).min();
            found.retain(|(rank, _)| Some(*rank) == best);
            let may_improve = match best {
                None => is_loading || began.elapsed() < TIME_TO_APPEAR,
                Some(rank) => rank > 0 && is_loading && began.elapsed() < TIME_TO_APPEAR,
            };
            match &found[..] {
                _ if may_improve => self.pause_after_reading(asked).await?,
                [] if self.frames().iter().any(|frame| frame.is_pdf) => {
                    return Err(Failure::act_failed(
                        "found no table or list, and those in a PDF cannot be read as data",
                    )
                    .advice("text reads a PDF"));
                }
                [] => return Err(none_found(target, silent)),
                [(_, only)] => return Ok(Chosen(only.clone())),
                several => return Err(list(several).await?),
            }
        }
    }

    /// Counts in `silent` the frames that could not be read.
    async fn survey_tables(
        self: &Arc<Self>,
        target: Option<Ref>,
        found: &mut Vec<(u8, Element)>,
        silent: &mut usize,
    ) -> Result<()> {
        let (world, key) = match &target {
            Some(reference) => self.element(reference).await.map(|element| (element.world, Some(element.key)))?,
            None => (self.main_world().await?, None),
        };
        self.allows_reading(&self.frame(world.frame_id()).ok_or(Failure::document_gone())?).await?;
        if self.is_in_pdf(&world) {
            return Ok(());
        }
        found.extend(survey(&world, key).await?);
        let mut outer = vec![(world, key)];
        while let Some((world, key)) = outer.pop() {
            for frame in
                self.frames().iter().filter(|frame| frame.parent.as_ref() == Some(world.frame_id()) && !frame.is_pdf)
            {
                let shown = async {
                    let owner = self.frame_owner(frame).await?;
                    if !world.call::<bool>("table/reader.showsFrame", (owner.key, key)).await? {
                        return Ok(None);
                    }
                    self.allows_reading(frame).await?;
                    let inner = self.world(frame).await?;
                    inner.call::<()>("table/reader.answer", ()).await.map(|()| Some(inner))
                };
                match timeout(TIME_FOR_FRAME, shown).await {
                    Ok(Ok(None)) => {}
                    Ok(Ok(Some(inner))) => {
                        found.extend(survey(&inner, None).await?);
                        outer.push((inner, None));
                    }
                    _ => *silent += 1,
                }
            }
        }
        Ok(())
    }

    /// All that scripts can see of a PDF is its viewer.
    fn is_in_pdf(&self, world: &World) -> bool {
        let lineage = std::iter::successors(self.frame(world.frame_id()), |frame| self.frame(frame.parent.as_ref()?));
        lineage.take(self.frames().len()).any(|frame| frame.is_pdf)
    }

    /// A browser that we only attach to may show a denied host in a frame.
    pub(super) async fn allows_reading(&self, frame: &Frame) -> Result<()> {
        if frame.url.starts_with("http") { self.policy_denial(&frame.url).await.map_or(Ok(()), Err) } else { Ok(()) }
    }
}

async fn survey(world: &World, key: Option<i64>) -> Result<Vec<(u8, Element)>> {
    open_shadow_roots(world).await?;
    let surveyed: Vec<Surveyed> = world.call("table/reader.survey", (key,)).await?;
    Ok(surveyed.into_iter().map(|Surveyed { key, rank }| (rank, Element { world: world.clone(), key })).collect())
}

pub(super) async fn open_shadow_roots(world: &World) -> Result<bool> {
    open_closed_roots(world, world.call("table/reader.findPossibleShadowHosts", ()).await?).await
}

fn none_found(target: Option<Ref>, silent: usize) -> Failure {
    let failure = match target {
        Some(reference) => Failure::act_failed(format!("there is no table or list in or around {reference}"))
            .advice("name one of its headers or cells"),
        None => Failure::act_failed("the page shows no table or list").advice("text reads any other content"),
    };
    if silent > 0 { failure.noting(format!("{silent} frame(s) could not be read")) } else { failure }
}

async fn list(tables: &[(u8, Element)]) -> Result<Failure> {
    let mut cause = format!("there are {} tables", tables.len());
    for (at, (_, Element { world, key })) in tables.iter().take(MOST_LISTED).enumerate() {
        let Introduction { number, kind, title, words, rows } = world.call("table/reader.introduce", (key,)).await?;
        let [title, words] = [title, words].map(|text| quoted(&mask::start(&text, LONGEST_WORDS)));
        let title = if title == "\"\"" { String::new() } else { format!(" {title}") };
        let (reference, before) =
            (Ref::Element { frame: world.frame_number(), number }, if at == 0 { ':' } else { ';' });
        cause += &format!("{before} {kind}{title} [ref={reference}], {rows} row(s), {words}");
    }
    Ok(Failure::act_failed(cause).advice("give the ref of one, or a text in it"))
}
