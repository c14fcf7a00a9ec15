//! Follows one table while it is scrolled and its pages are turned, and waits for its rows.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use tokio::time::{Instant, timeout};

use super::choice::open_shadow_roots;
use super::pages::short;
use super::{Chosen, Limits, Page, Table};
use crate::api::{Failure, FailureKind, Ref, Result};
use crate::cdp::protocol::network::ResourceType::{Document, Fetch, Script, XHR};
use crate::page::{Element, LoadState, Problem, Tab, World};

/// New rows have to stand this long, as a page may draw them in several goes.
const TIME_TO_STAND: Duration = Duration::from_millis(120);
/// A page with fewer rows than the one before may be half drawn.
const TIME_TO_FILL: Duration = Duration::from_millis(1500);
/// The scripts report new rows up to this long after they came.
const TIME_TO_REPORT: Duration = Duration::from_secs(1);
/// Rows with live figures never stand, and some requests never end.
const LONGEST_UNREST: Duration = Duration::from_secs(4);
/// How long a page that fetches nothing may take to bring rows, without and with a sign that it is at work.
const TIME_TO_TURN: Duration = Duration::from_secs(3);
const TIME_TO_LOAD: Duration = Duration::from_secs(15);
/// A request that starts this long after a wait did, and lasts longer than this too, is a long poll.
const TIME_TO_ASK: Duration = Duration::from_secs(3);
const TIME_FOR_FRAME: Duration = Duration::from_secs(1);

pub struct Collector<'a> {
    tab: &'a Arc<Tab>,
    world: World,
    /// How the scripts find the table again.
    recipe: Value,
    limits: Limits,
    /// How many rows of the current page have been read.
    pub rows_read: usize,
    rows_before: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Progress {
    Moving(usize),
    Waiting(usize),
    Done(Box<Page>),
}

/// How the drawn rows stand.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Glance {
    rows: usize,
    hash: u64,
    is_loading: bool,
    shows_spinner: bool,
    /// The rows are other elements than before the last press.
    pub is_redrawn: bool,
}

impl<'a> Collector<'a> {
    pub async fn begin(tab: &'a Arc<Tab>, Chosen(table): Chosen, wanted: Option<u64>) -> Result<Self> {
        let recipe = table.world.call("table/reader.begin", (table.key,)).await?;
        Ok(Self { tab, world: table.world, recipe, limits: Limits::wanting(wanted), rows_read: 0, rows_before: 0 })
    }

    pub async fn read_page(&mut self, scrolls: bool) -> Result<Page> {
        let (began, mut moved) = (Instant::now(), Instant::now());
        let outcome = loop {
            let arguments = (scrolls, self.limits, self.is_fetching(began, moved), self.rows_before);
            match self.world.call("table/reader.advance", arguments).await {
                Ok(Progress::Moving(rows)) => (self.rows_read, moved) = (rows, Instant::now()),
                Ok(Progress::Waiting(rows)) if rows != self.rows_read => {
                    (self.rows_read, moved) = (rows, Instant::now())
                }
                Ok(Progress::Waiting(_)) => {}
                Ok(Progress::Done(page)) => break Ok(*page),
                Err(failure) => break Err(failure),
            }
        };
        self.rows_before = outcome.as_ref().map_or(0, |page| page.rows);
        // Only the table's own count can show that a failed request has cost no rows.
        let is_proven = |page: &Page| page.is_cut || (page.is_as_stated() && !page.has_blank_rows);
        match self.failed_requests(began).first() {
            Some(request) if !outcome.as_ref().is_ok_and(is_proven) && (scrolls || outcome.is_err()) => {
                Err(Failure::act_failed(format!("a request failed while the rows were read: {request}")))
            }
            _ => outcome.map(|page| {
                let since = moved.checked_sub(TIME_TO_REPORT).map_or(began, |since| since.max(began));
                Page { exception: self.exception(since).filter(|_| scrolls && !is_proven(&page)), ..page }
            }),
        }
    }

    fn exception(&self, since: Instant) -> Option<String> {
        self.tab.read(|state| state.problems.since(since)).into_iter().find_map(|problem| match problem {
            Problem::Exception(text) => Some(text),
            Problem::Request { .. } | Problem::WithheldMock(_) => None,
        })
    }

    /// Whether two controls belong to the table, and seem to do the same.
    pub async fn do_the_same(&self, one: &Element, other: &Element) -> Result<bool> {
        Ok(one.world == self.world
            && other.world == self.world
            && self.world.call("table/reader.doTheSame", (one.key, other.key)).await?)
    }

    /// The pager's control for a page, by its number.
    pub async fn find_page(&self, page: u32) -> Result<Option<Ref>> {
        let number: Option<u32> = self.world.call("table/reader.findPage", (page,)).await?;
        Ok(number.map(|number| Ref::Element { frame: self.world.frame_number(), number }))
    }

    /// The page's own requests that have failed, in words.
    pub fn failed_requests(&self, since: Instant) -> Vec<String> {
        let worded = |problem| match problem {
            Problem::Request { method, place, outcome } => Some(format!("{method} {place} {outcome}")),
            // A login page in place of data comes with the status 200.
            Problem::Exception(text) if text.contains("SyntaxError") && text.contains("JSON") => {
                Some(format!("its answer was not data, {}", short(&text)))
            }
            Problem::Exception(_) | Problem::WithheldMock(_) => None,
        };
        self.tab.read(|state| state.problems.since(since)).into_iter().filter_map(worded).collect()
    }

    fn is_fetching(&self, since: Instant, waiting_since: Instant) -> bool {
        self.tab.read(|state| {
            state.traffic.in_flight().any(|request| {
                let age = request.began.elapsed();
                let is_stream = request.is_answered && age > TIME_TO_LOAD;
                let is_poll = age > TIME_TO_ASK
                    && (request.began > waiting_since + TIME_TO_ASK || request.began + TIME_TO_ASK < since);
                matches!(request.kind, Document | Fetch | Script | XHR) && !is_stream && !is_poll
            })
        })
    }

    /// Gives the rows of the current page for `finish`, as a press of `control` may replace the document.
    pub async fn leave_page(&self, control: &Element) -> Result<String> {
        self.world.call("table/reader.leave", ((control.world == self.world).then_some(control.key),)).await
    }

    /// The address of the table's document.
    pub fn url(&self) -> String {
        self.tab.frame(self.world.frame_id()).map(|frame| frame.url).unwrap_or_default()
    }

    /// `None` while the tab has no such table.
    pub async fn glance(&mut self) -> Result<Option<Glance>> {
        let own = self.tab.frame(self.world.frame_id());
        // A new page has new frames.
        let frames = own.map_or_else(|| self.tab.frames().into_iter().skip(1).collect(), |frame| vec![frame]);
        for frame in frames.iter().filter(|frame| frame.pending.is_none() && frame.load_state > LoadState::Committed) {
            let look = async {
                self.tab.allows_reading(frame).await?;
                let world = self.tab.world(frame).await?;
                if world != self.world {
                    open_shadow_roots(&world).await?;
                }
                Ok((world.call::<Option<Glance>>("table/reader.glance", (&self.recipe,)).await?, world))
            };
            let limit = if frames.len() > 1 { TIME_FOR_FRAME } else { TIME_TO_LOAD };
            match timeout(limit, look).await {
                Ok(Ok((Some(glance), world))) => {
                    self.world = world;
                    return Ok(Some(glance));
                }
                Ok(Err(failure @ Failure { kind, .. })) if kind != FailureKind::DocumentGone && frames.len() == 1 => {
                    return Err(failure);
                }
                _ => {}
            }
        }
        Ok(None)
    }

    /// Waits until other rows than those of `before` stand, or until the page has had its time.
    pub async fn await_rows(&mut self, before: Option<Glance>, pressed: Instant) -> Result<Glance> {
        let (mut last, mut stood_since, mut arrived, mut idle) = (None, Instant::now(), None, Duration::ZERO);
        let mut has_fetched = false;
        loop {
            let asked = Instant::now();
            let now = self.glance().await?;
            let is_leaving = self.tab.read(|state| state.frames.main().pending.is_some());
            let is_fetching = is_leaving || self.is_fetching(pressed + TIME_TO_ASK, pressed);
            if now != last {
                (last, stood_since) = (now, Instant::now());
            }
            let had_spinner = before.is_some_and(|before| before.shows_spinner);
            let is_busy = now.is_some_and(|now| now.is_loading || (now.shows_spinner && !had_spinner));
            has_fetched |= is_fetching;
            // A live figure in the old rows is no new page.
            let is_new = |now: &Glance| {
                before.is_none_or(|old| now.hash != old.hash && (now.is_redrawn || has_fetched || now.rows != old.rows))
            };
            let is_shorter = now.zip(before).is_some_and(|(now, old)| now.rows < old.rows);
            let time_to_stand = if is_shorter { TIME_TO_FILL } else { TIME_TO_STAND };
            match now.filter(|now| now.rows > 0 && !is_busy && !is_leaving && is_new(now)) {
                Some(now) if !is_fetching && stood_since.elapsed() >= time_to_stand => return Ok(now),
                Some(now) if arrived.get_or_insert(asked).elapsed() >= LONGEST_UNREST => return Ok(now),
                Some(_) => {}
                None if is_busy && idle >= TIME_TO_LOAD => {
                    return Err(Failure::act_failed("its rows are still loading"));
                }
                None if !is_busy && !is_fetching && idle >= TIME_TO_TURN && stood_since.elapsed() >= TIME_TO_STAND => {
                    return now.ok_or_else(|| Failure::act_failed("it has no such table"));
                }
                None => {}
            }
            self.tab.pause_after_reading(asked).await?;
            idle += if is_fetching { Duration::ZERO } else { asked.elapsed() };
        }
    }

    /// Joins what `leave_page` gave with the current page.
    pub async fn finish(&self, earlier: &[String]) -> Result<Table> {
        self.world.call("table/reader.finish", (earlier,)).await
    }
}

impl Drop for Collector<'_> {
    fn drop(&mut self) {
        drop(self.world.call::<()>("table/reader.end", ()));
    }
}
