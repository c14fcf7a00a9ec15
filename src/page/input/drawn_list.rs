//! Works a list that a script draws, as a person would: open it, find the option, click it, and see that it took.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::OptionFuture;
use indexmap::IndexSet;
use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;

use super::{ClickOptions, InputDriver, Remark, Subject};
use crate::api::values::keys::{Chord, Platform};
use crate::api::values::name::Part;
use crate::api::{Ref, Result};
use crate::page::Element;
use crate::runtime::deadline::Deadline;
use crate::snapshot::Outline;
use crate::snapshot::naming::{Finder, Use, reads_as};
use crate::text::quote::{abridged, quoted};

/// A list that has shown nothing for this long, on a page that is not loading, has nothing to show.
const TIME_TO_FILL: Duration = Duration::from_millis(1200);
const TIME_TO_SHOW_CHOICE: Duration = Duration::from_millis(1000);
const MOST_LISTED: usize = 12;
const MOST_REMEMBERED: usize = 1000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Opening {
    is_open: bool,
    is_always_open: bool,
}

/// What the closed widget shows.
#[derive(Clone, PartialEq, Deserialize)]
struct Shown {
    texts: Vec<String>,
    /// What its field holds.
    typed: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OptionState {
    is_shown: bool,
    is_chosen: bool,
    /// The list takes several, so a click on a chosen option takes it back.
    is_one_of_many: bool,
}

/// The options that show at one moment.
struct Offer {
    outline: Arc<Outline>,
    options: Vec<usize>,
    /// Those that have the wanted label.
    wanted: Vec<usize>,
}

/// The choosing of one option.
struct Picking<'a> {
    input: &'a InputDriver<'a>,
    control: &'a Subject,
    label: &'a str,
    /// The elements that showed before the list opened.
    before: HashSet<Ref>,
    /// The labels that the list has offered.
    labels: IndexSet<String>,
    /// The field that the label was typed into.
    search: Option<Subject>,
}

impl InputDriver<'_> {
    /// Picks each label in turn. What was chosen before stays chosen, if the list takes several.
    pub(super) async fn select_drawn(&self, subject: &Subject, labels: &[&str]) -> Result<Remark> {
        let key = self.perform(subject.call("act/lists.drawnFor", json!([subject.key()]))).await?;
        let control = Subject { element: Element { key, ..subject.element.clone() }, name: subject.name.clone() };
        let mut remark = Remark::default();
        for (done, label) in labels.iter().enumerate() {
            let input = self.tab.input(self.deadline.restarted());
            let mut picking = Picking {
                input: &input,
                control: &control,
                label,
                before: HashSet::new(),
                labels: IndexSet::new(),
                search: None,
            };
            let picked = input.perform(picking.pick()).await;
            let offered: Vec<_> = picking.labels.iter().take(MOST_LISTED).map(String::as_str).collect();
            self.tab.update(|state| state.notices.forget_list(&offered));
            self.expect_inputs(labels.len() - done - usize::from(input.has_sent_all()));
            drop(control.call::<()>("act/lists.end", json!([subject.key()])));
            remark =
                picked.map_err(
                    |failure| if done > 0 { failure.noting("the options before it were chosen") } else { failure },
                )?;
        }
        Ok(remark)
    }
}

impl Picking<'_> {
    async fn pick(&mut self) -> Result<Remark> {
        let (input, control) = (self.input, self.control);
        let Opening { is_open, is_always_open } = control.call("act/lists.begin", json!([control.key()])).await?;
        let at_first = self.shown().await?;
        // A second click on a chosen option may take it back.
        if !is_always_open && at_first.as_ref().is_some_and(|shown| shown.texts.iter().any(|text| text == self.label)) {
            return Ok(Remark::default());
        }
        let times_shown = self.note_page().await?;
        if !is_open {
            self.click_control().await?;
        } else if !is_always_open && self.offer().await?.options.is_empty() {
            // The page does not say where the options are. They show themselves when the list opens again.
            self.settled(self.click_control()).await?;
            self.note_page().await?;
            self.click_control().await?;
        }
        let option = match self.find_option().await? {
            Ok(option) => option,
            Err(failure) => return self.leave(is_always_open).await.and(Err(failure)),
        };
        let state = self.state_of(&option.element).await?;
        if state.is_chosen && (is_always_open || state.is_one_of_many) {
            return self.leave(is_always_open).await.map(|()| Remark::default());
        }
        input.expect_inputs(1);
        input.click(&option, &ClickOptions::default()).await?;
        let checked = self.check(&option, at_first, times_shown, is_always_open);
        Ok(input.unless_leaving(&control.element.world, checked).await?.unwrap_or_default())
    }

    /// Notes what shows while the list is closed. Gives how often the label does.
    async fn note_page(&mut self) -> Result<usize> {
        let page = self.input.tab.read_for_names(self.input.deadline).await?;
        let finder = Finder::new(&page);
        self.before = finder.seen();
        Ok(finder.times_shown(self.label))
    }

    async fn click_control(&self) -> Result<()> {
        self.input.expect_inputs(2);
        self.input.click(self.control, &ClickOptions::default()).await.map(drop)
    }

    /// The inner error says why the open list has no such option.
    async fn find_option(&mut self) -> Result<Result<Subject>> {
        let mut offer = self.until_offer(|offer| !offer.options.is_empty()).await?;
        // "ada" may be further down a list that starts with "Ada".
        let is_exact = offer.wanted.iter().any(|&at| offer.outline.nodes[at].title().contains(self.label));
        if !is_exact && let Some(key) = self.control.call("act/lists.searchField", json!([])).await? {
            let name = format!("the search field of {}", self.control.name);
            let field = self.search.insert(Subject { element: Element { key, ..self.control.element.clone() }, name });
            let (input, label, began) = (self.input, self.label, Instant::now());
            input.replace_text(field, label, false).await?;
            input.expect_inputs(1);
            if !offer.wanted.is_empty() {
                input.tab.note_action(began, None);
                input.tab.settle_last_action().await;
            }
            offer = self.until_offer(|offer| !offer.wanted.is_empty()).await?;
        }
        if offer.wanted.is_empty() {
            offer = self.scroll_through(offer).await?;
        }
        let (wanted, nodes) = (quoted(self.label), &offer.outline.nodes);
        Ok(match offer.wanted[..] {
            [index] if nodes[index].has_state("disabled") => {
                Err(self.control.failure(format!("has the option {wanted} disabled")))
            }
            [index] => {
                let name = Part::literal(None, self.label).into();
                let reference = self.input.tab.reference_of(&offer.outline, index, &name, Use::Press).await?;
                Ok(Subject { element: self.input.tab.element(&reference).await?, name: format!("the option {wanted}") })
            }
            [] if self.labels.is_empty() && self.search.is_some() => {
                Err(self.control.failure(format!("finds no option {wanted}")))
            }
            [] if self.labels.is_empty() => Err(self
                .control
                .failure("was clicked, but showed no options")
                .advice("take a snapshot to see what it did")),
            [] => {
                let more = if self.labels.len() > MOST_LISTED { " and more" } else { "" };
                let labels: Vec<_> =
                    self.labels.iter().take(MOST_LISTED).map(|label| quoted(&abridged(label, 40))).collect();
                Err(self.control.failure(format!("has no option {wanted}; it offers {}{more}", labels.join(", "))))
            }
            ref several => Err(self
                .control
                .failure(format!("has {} options {wanted}, so none was chosen", several.len()))
                .advice("click it, and then the one that you mean")),
        })
    }

    /// A virtual list draws only the options that are in view.
    async fn scroll_through(&mut self, mut offer: Offer) -> Result<Offer> {
        let mut to_top = true;
        while offer.wanted.is_empty() {
            let Some(option) = self.last_option(&offer).await? else { break };
            let has_moved: bool = option.world.call("act/lists.scrollOptions", (option.key, to_top)).await?;
            // At its end, a list may load more.
            if !has_moved && !std::mem::take(&mut to_top) && !self.input.tab.is_still_loading() {
                break;
            }
            to_top = false;
            offer = self.offer().await?;
        }
        Ok(offer)
    }

    /// Reads the list until `is_enough`, or until it has had its time. A list that still loads is never enough without
    /// the option.
    async fn until_offer(&mut self, is_enough: fn(&Offer) -> bool) -> Result<Offer> {
        let (tab, mut patience) = (self.input.tab, Deadline::after(TIME_TO_FILL));
        let latest = Deadline::after(self.input.deadline.remaining() / 2);
        loop {
            let (asked, offer) = (Instant::now(), self.offer().await?);
            let is_loading = tab.is_still_loading() && !latest.remaining().is_zero();
            if is_loading {
                patience = patience.restarted();
            }
            if !offer.wanted.is_empty() || (is_enough(&offer) && !is_loading) || patience.remaining().is_zero() {
                return Ok(offer);
            }
            tab.pause_after_reading(asked).await?;
        }
    }

    async fn offer(&mut self) -> Result<Offer> {
        let outline = self.input.tab.read_for_names(self.input.deadline).await?;
        let frame = self.control.element.world.frame_number();
        let keys: [Vec<u32>; 2] = self.control.call("act/lists.owned", json!([])).await?;
        let owned = keys.map(|keys| keys.into_iter().map(|number| Ref::Element { frame, number }).collect()).into();
        let finder = Finder::new(&outline);
        let (options, wanted) = finder.offered(&owned, &self.before, self.label);
        let room = MOST_REMEMBERED.saturating_sub(self.labels.len());
        self.labels.extend(options.iter().take(room).map(|&at| outline.nodes[at].title().to_owned()));
        Ok(Offer { outline, options, wanted })
    }

    /// Leaves the widget as it was found.
    async fn leave(&mut self, is_always_open: bool) -> Result<()> {
        if let Some(field) = &self.search {
            drop(self.input.replace_text(field, "", false).await);
        }
        let offer = self.offer().await?;
        match self.last_option(&offer).await?.filter(|_| !is_always_open) {
            Some(option) => self.close(&option).await,
            None => Ok(()),
        }
    }

    async fn last_option(&self, offer: &Offer) -> Result<Option<Element>> {
        let keyed = offer.options.last().and_then(|&last| Finder::new(&offer.outline).keyed(last));
        OptionFuture::from(keyed.map(async |reference| self.input.tab.element(&reference).await)).await.transpose()
    }

    /// Call it only while `option` shows, or the key would close the dialog that the list is in.
    async fn close(&self, option: &Element) -> Result<()> {
        let escape = Chord::parse("Escape", Platform::LOCAL)?;
        self.settled(async { self.input.press(&escape, Duration::ZERO, None).await.map(drop) }).await?;
        if !self.state_of(option).await?.is_shown {
            return Ok(());
        }
        self.settled(self.control.call("act/lists.blur", json!([]))).await?;
        if !self.state_of(option).await?.is_shown {
            return Ok(());
        }
        // Many lists take no keys once an option has been clicked. One that cannot be closed is still set.
        let input = self.input.tab.input(Deadline::after(TIME_TO_SHOW_CHOICE));
        drop(self.settled(async { input.click(self.control, &ClickOptions::default()).await.map(drop) }).await);
        Ok(())
    }

    /// A list that is still fading out would pass for open.
    async fn settled(&self, input: impl Future<Output = Result<()>>) -> Result<()> {
        let began = Instant::now();
        input.await?;
        self.input.tab.note_action(began, None);
        self.input.tab.settle_last_action().await;
        Ok(())
    }

    /// Waits until the page shows the choice, and closes a list that stays open.
    async fn check(
        &self,
        option: &Subject,
        at_first: Option<Shown>,
        times_shown: usize,
        is_always_open: bool,
    ) -> Result<Remark> {
        let (tab, mut patience) = (self.input.tab, Deadline::after(TIME_TO_SHOW_CHOICE));
        let mut may_close = !is_always_open;
        let mut was_ticked = false;
        loop {
            let asked = Instant::now();
            let (state, shown) = (self.state_of(&option.element).await?, self.shown().await?);
            was_ticked |= state.is_chosen && state.is_shown;
            let Some(shown) = shown else { return Ok(Remark::default()) };
            // What we typed proves nothing while the list is still open.
            let is_in_field = reads_as(self.label, &shown.typed) && !state.is_shown;
            let has_taken = self.is_among(&shown.texts) || is_in_field || (is_always_open && state.is_chosen);
            let has_waited = patience.remaining() < TIME_TO_SHOW_CHOICE / 2;
            if state.is_shown && may_close && has_waited {
                self.close(&option.element).await?;
                (may_close, patience) = (false, patience.restarted());
                continue;
            }
            if has_taken && !(state.is_shown && may_close) {
                return Ok(Remark::default());
            }
            if !has_taken && (has_waited || !may_close) {
                // Some widgets list what is chosen beside themselves.
                let page = tab.read_for_names(self.input.deadline).await?;
                if Finder::new(&page).times_shown(self.label) > times_shown {
                    return Ok(Remark::default());
                }
            }
            if patience.remaining().is_zero()
                && (!tab.is_still_loading() || self.input.deadline.remaining() < TIME_TO_FILL)
            {
                return self.judge(shown, at_first, was_ticked && !may_close);
            }
            tab.pause_after_reading(asked).await?;
        }
    }

    /// The widget does not show the label. It may show a short form of it, or a count.
    fn judge(&self, shown: Shown, at_first: Option<Shown>, was_ticked: bool) -> Result<Remark> {
        let has_changed = at_first.as_ref() != Some(&shown);
        let texts: Vec<_> = shown.texts.into_iter().chain([shown.typed]).filter(|text| !text.is_empty()).collect();
        let is_other_option = self.labels.iter().any(|label| texts.iter().any(|text| reads_as(label, text)));
        let (text, label) = (texts.join(" "), quoted(self.label));
        if has_changed && !is_other_option && !text.is_empty() {
            return Ok(Remark { value: Some(text), ..Remark::default() });
        }
        if was_ticked && !is_other_option {
            return Ok(Remark::noting(format!("{label} is ticked in the list, which does not show it when closed")));
        }
        let shows = if text.is_empty() { "nothing".to_owned() } else { quoted(&abridged(&text, 100)) };
        Err(self.control.failure(format!("shows {shows}, although its option {label} was clicked")))
    }

    fn is_among(&self, texts: &[String]) -> bool {
        // "Paris, Texas" is one option, where "Niger, Norway" is two.
        let is_list = |text: &str| text.split(", ").all(|part| self.labels.iter().any(|label| reads_as(label, part)));
        let lists =
            texts.iter().filter(|text| !self.labels.is_empty() && is_list(text)).flat_map(|text| text.split(", "));
        let mut parts = texts.iter().map(String::as_str).chain(lists);
        parts.any(|text| reads_as(self.label, text)) || reads_as(self.label, &texts.join(" "))
    }

    async fn shown(&self) -> Result<Option<Shown>> {
        self.control.element.world.call("act/lists.shown", ()).await
    }

    async fn state_of(&self, option: &Element) -> Result<OptionState> {
        option.world.call("act/lists.stateOfOption", (option.key,)).await
    }
}
