//! A table as data: what is drawn of it, or all of it by scrolling and by turning its pages.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::history::Before;
use super::{Context, Handler, on_page};
use crate::api::{CollectTable, Failure, FailureKind, Found, Locator, Name, ReadTable, Ref, Result, TableReply};
use crate::history::Deed;
use crate::page::input::ClickOptions;
use crate::page::table::{Collector, Pages, Table, Turn};
use crate::page::{Aim, Tab};
use crate::runtime::deadline::Deadline;
use crate::runtime::sync::Locked;
use crate::snapshot::naming::{Use, pick};
use crate::text::quote::quoted;

/// Finding an element, or pressing one, may take this much of the whole time.
const TIME_FOR_STEP: Duration = Duration::from_secs(10);
/// A pager may be drawn, or enabled again, after its rows.
const TIME_FOR_PAGER: Duration = Duration::from_millis(700);
/// Unless the numbers say so, a control has to stay off for this long to mean the end.
const TIME_FOR_END: Duration = Duration::from_millis(2500);
/// It gets longer if they promise more.
const TIME_FOR_PROMISE: Duration = Duration::from_secs(5);

impl Handler for ReadTable {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let (tab, deadline) = (cx.tab().await?, cx.deadline());
        tab.settle_last_action().await;
        let target = cx.locate_optional(&tab, self.element.as_ref(), step(deadline)).await?;
        let patience = Deadline::after(deadline.remaining() / 2);
        let read = async {
            loop {
                let (asked, is_loading) = (Instant::now(), tab.is_still_loading());
                let (page, table) = tab.choose_table(target).await?.read(self.max_rows).await?;
                if !page.is_unfinished() || !is_loading || patience.remaining().is_zero() {
                    return Ok((Pages::starting_with(page, String::new()), table));
                }
                tab.pause_after_reading(asked).await?;
            }
        };
        let (pages, table) = tab.run(deadline, "the table", Box::pin(read)).await?;
        let deed = CollectTable { element: self.element, max_rows: self.max_rows, ..CollectTable::default() };
        let found = cx.record(&tab, Deed::Table(&deed));
        on_page(&tab, reply(table, &pages, &deed, false, found)).await
    }
}

impl Handler for CollectTable {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let tab = cx.tab().await?;
        tab.settle_last_action().await;
        let deadline = cx.deadline();
        let _lock = tab.lock_for_action(deadline).await?;
        let _armed_action = self.next.as_ref().and_then(|_| tab.begin_armed_action(Aim::Known));
        // While there is a watch, a request that fails again and again is not taken for a routine poll.
        let (before, _watch) = (Before::of(&tab), tab.watch());
        let target = cx.locate_optional(&tab, self.element.as_ref(), step(deadline)).await?;
        let begin = async { Collector::begin(&tab, tab.choose_table(target).await?, self.max_rows).await };
        let collector = tab.run(deadline, "the table", Box::pin(begin)).await?;
        let mut run = Run { cx, tab: &tab, request: &self, deadline, collector, page_number: 1 };
        let outcome = deadline.within(tab.unless_interrupted(Box::pin(run.collect()))).await;
        let (table, pages, has_more) = match outcome.unwrap_or_else(|| Err(run.timed_out())) {
            Err(failure) if run.page_number > 1 => return Err(failure.about(format!("page {}", run.page_number))),
            outcome => outcome?,
        };
        // Only a caller who set a limit has asked for a part.
        if let Some(gap) =
            pages.gap(false).filter(|_| pages.has_later() && self.next.is_none() && self.max_rows.is_none())
        {
            return Err(Failure::act_failed(format!("scrolling does not give all the rows: {gap}"))
                .advice("for this page alone, set a limit on the rows"));
        }
        let found = cx.record_input(&tab, before, Deed::Table(&self));
        on_page(&tab, reply(table, &pages, &self, has_more, found)).await
    }
}

/// `has_more` says that a page was left unread for the sake of `max_rows`.
fn reply(
    Table { columns, mut rows }: Table,
    pages: &Pages,
    asked: &CollectTable,
    has_more: bool,
    found: Found,
) -> TableReply {
    let most = asked.max_rows.map_or(usize::MAX, |most| most as usize);
    let gap = match has_more || pages.is_cut() || rows.len() > most {
        true => Some(format!("only the first {most} rows were asked for")),
        false => pages.gap(!asked.all && asked.next.is_none()),
    };
    rows.truncate(most);
    let note = gap.as_ref().map(|gap| format!("not complete: {gap}")).or(pages.notice());
    TableReply { columns, rows, complete: gap.is_none(), note, found }
}

fn step(deadline: Deadline) -> Deadline {
    Deadline::after(TIME_FOR_STEP.min(deadline.remaining()))
}

fn patience_after(pages: &Pages) -> Duration {
    if pages.promises_more() { TIME_FOR_PROMISE } else { TIME_FOR_END }
}

/// "Show 20 more" may become "Show 7 more".
fn with_any_count(name: &Name) -> Option<Name> {
    let written = name.to_string();
    let [role, text, rest] = written.splitn(3, '"').collect::<Vec<_>>()[..] else { return None };
    let words: Vec<_> = text.split(|c: char| c.is_ascii_digit()).filter(|words| !words.is_empty()).collect();
    let ends = [text.chars().next(), text.chars().last()]
        .map(|end| if end.is_some_and(|c| c.is_ascii_digit()) { "*" } else { "" });
    let wider = format!("{}{}{}", ends[0], words.join("*"), ends[1]);
    let is_worded = wider != text && text.contains(char::is_alphabetic);
    Name::parse(&format!("{role}\"{wider}\"{rest}")).ok().filter(|_| is_worded)
}

/// One collection, while it is under way.
struct Run<'a> {
    cx: &'a Context,
    tab: &'a Arc<Tab>,
    request: &'a CollectTable,
    deadline: Deadline,
    collector: Collector<'a>,
    page_number: usize,
}

/// The control that brings more rows.
struct Next {
    /// A ref dies with its page, so it is found again by a name if it has one.
    name: Option<Name>,
    reference: Ref,
    /// If so, plain text with its name is the pager's way to disable it.
    is_control: bool,
    /// The page that comes next, if the pager is turned by its numbers.
    number: Option<u32>,
}

impl Run<'_> {
    async fn collect(&mut self) -> Result<(Table, Pages, bool)> {
        if self.tab.is_still_loading() {
            self.collector.await_rows(None, Instant::now()).await?;
        }
        let page = self.collector.read_page(self.request.all).await?;
        let mut pages = Pages::starting_with(page, self.collector.url());
        let mut has_more = false;
        if let Some(locator) = &self.request.next {
            let mut next = self.locate_next(locator).await?;
            let mut is_usable = self.await_next(&mut next, patience_after(&pages)).await?;
            while is_usable && self.request.max_rows.is_none_or(|most| (pages.rows() as u64) < most) {
                let turn = self.turn(&mut next).await?;
                is_usable = !turn.is_last;
                pages.add(turn)?;
                if pages.has_reached_last() {
                    is_usable = false;
                } else if !is_usable && !pages.is_cut() {
                    is_usable = self.await_next(&mut next, patience_after(&pages)).await?;
                }
            }
            has_more = is_usable;
        }
        if !has_more && !pages.is_cut() {
            pages.check_end(self.request.next.is_some())?;
        }
        Ok((self.collector.finish(&pages.earlier_rows).await?, pages, has_more))
    }

    /// A control that is not there at the start is a mistake, and must not pass for a table of one page.
    async fn locate_next(&self, locator: &Locator) -> Result<Next> {
        let twin = self.first_twin(locator).await.ok().flatten().map(Locator::Name);
        let locator = twin.as_ref().unwrap_or(locator);
        let reference = self.cx.locate(self.tab, locator, Use::Press, step(self.deadline)).await?;
        let name = self.cx.aimed.locked().last().and_then(|aimed| aimed.target.name().cloned());
        let name = match locator {
            Locator::Name(given) if !given.has_ref() => Some(given.clone()),
            _ => name,
        };
        let number = name.as_ref().and_then(|name| name.own.stretches.join("*").parse().ok());
        let mut next = Next { name, reference, is_control: false, number };
        if let Some(number) = number
            && !self.find_next(&mut next).await?
        {
            return Err(Failure::act_failed(format!("the table's pager has no page {number} after the current one")));
        }
        Ok(next)
    }

    /// A pager may stand both above the table and below it.
    async fn first_twin(&self, locator: &Locator) -> Result<Option<Name>> {
        let (tab, Locator::Name(name @ Name { nth: None, .. })) = (self.tab, locator) else { return Ok(None) };
        let search = tab.search(name, Use::Press, self.deadline).await?;
        let [one, other] = search.best[..] else { return Ok(None) };
        let one = tab.element(&tab.reference_of(&search.outline, one, name, Use::Press).await?).await?;
        let other = tab.element(&tab.reference_of(&search.outline, other, name, Use::Press).await?).await?;
        Ok(self.collector.do_the_same(&one, &other).await?.then(|| Name { nth: Some(NonZeroU32::MIN), ..name.clone() }))
    }

    /// Whether the control can be pressed, now or in a moment.
    async fn await_next(&self, next: &mut Next, patience: Duration) -> Result<bool> {
        let patience = Deadline::after(patience);
        loop {
            let asked = Instant::now();
            match self.find_next(next).await {
                Ok(true) => return Ok(true),
                outcome if patience.remaining().is_zero() => return outcome,
                _ => self.tab.pause_after_reading(asked).await?,
            }
        }
    }

    async fn find_next(&self, next: &mut Next) -> Result<bool> {
        let tab = self.tab;
        if let Some(number) = next.number {
            let found = self.collector.find_page(number).await?;
            next.reference = found.unwrap_or(next.reference);
            return Ok(found.is_some());
        }
        if let Some(name) = &next.name {
            let mut search = tab.search(name, Use::Press, self.deadline).await?;
            if let Some(wider) = with_any_count(name).filter(|_| search.best.is_empty()) {
                search = tab.search(&wider, Use::Press, self.deadline).await?;
            }
            let is_control = |at: usize| search.outline.nodes[at].is_control();
            if next.is_control && !search.best.iter().any(|&at| is_control(at)) {
                return Ok(false);
            }
            let Some(index) = pick(&search.best, name) else {
                let is_ambiguous = name.nth.is_none() && search.best.len() > 1;
                return if is_ambiguous { Err(tab.explain(&search, name, Use::Press).await) } else { Ok(false) };
            };
            next.is_control = is_control(index);
            next.reference = tab.reference_of(&search.outline, index, name, Use::Press).await?;
        }
        let element = tab.element(&next.reference).await?;
        element.world.call("table/reader.isUsable", (element.key,)).await
    }

    async fn turn(&mut self, next: &mut Next) -> Result<Turn> {
        let tab = self.tab;
        let input = tab.input(step(self.deadline));
        let label =
            next.name.as_ref().filter(|_| next.number.is_none()).map_or(next.reference.to_string(), Name::to_string);
        let subject = input.subject(next.reference, label).await?;
        let left_rows = self.collector.leave_page(&subject.element).await?;
        let before = self.collector.glance().await?;
        let (watch, pressed) = (tab.watch(), Instant::now());
        input.click(&subject, &ClickOptions::default()).await.map_err(|failure| watch.denial().unwrap_or(failure))?;
        self.page_number += 1;
        next.number = next.number.map(|number| number.saturating_add(1));
        watch.settle(self.deadline).await?;
        let check_landing = || {
            let landing = watch.landing();
            let status = landing.http_status.map(|status| format!("the server answered with HTTP {status}"));
            let cause =
                status.or(landing.load_error.map(|cause| format!("it could not be loaded: {}", quoted(&cause))));
            watch.denial().or(cause.map(Failure::act_failed)).map_or(Ok(()), Err)
        };
        check_landing()?;
        let glance = self.collector.await_rows(before, pressed).await;
        check_landing()?;
        let failed_requests = self.collector.failed_requests(pressed);
        let glance = glance.map_err(|failure| match failed_requests.first() {
            Some(request) if failure.kind == FailureKind::ActFailed => {
                failure.noting(format!("a request failed: {request}"))
            }
            _ => failure,
        })?;
        let page = self.collector.read_page(self.request.all).await?;
        let is_last = !self.await_next(next, TIME_FOR_PAGER).await?;
        Ok(Turn { page, url: self.collector.url(), left_rows, is_redrawn: glance.is_redrawn, is_last, failed_requests })
    }

    fn timed_out(&self) -> Failure {
        let failure = self.deadline.expired("the end of the table");
        let rows = self.collector.rows_read;
        let failure = if rows > 0 { failure.noting(format!("{rows} rows were scrolled through")) } else { failure };
        failure.advice("allow more time, or ask for fewer rows")
    }
}
