//! Going to a URL, through history, or to the same page again.

use std::sync::Arc;
use std::time::Duration;

use crate::api::{Failure, Remedy, Result, Step};
use crate::cdp::NetError;
use crate::cdp::protocol::network::LoaderId;
use crate::cdp::protocol::page;
use crate::host::policy_checker::HOW_TO_TRUST;
use crate::page::network::resending;
use crate::page::{LoadState, Ownership, State, Status, Tab, TabEvent, Watch};
use crate::runtime::deadline::Deadline;
use crate::runtime::on_drop::OnDrop;
use crate::runtime::sync::Locked;
use crate::text::quote::quoted;

const ERROR_PAGE_TIME: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
pub enum Destination<'a> {
    /// The caller has already checked it against the policy.
    Url(&'a str),
    /// This many entries forward, or back if negative.
    History(i64),
    /// Refused if it would send a form again.
    Reload,
    /// A reload that may send a form again.
    Resend,
}

#[derive(Debug, PartialEq)]
pub enum Arrival {
    Page,
    /// The URL was a file to save, and the tab stays where it was.
    Download,
}

impl Tab {
    /// Navigates, and waits until the new document has got as far as `until`.
    pub async fn go(self: &Arc<Self>, to: Destination<'_>, until: LoadState, deadline: Deadline) -> Result<Arrival> {
        self.give_up_held_form();
        let freed = deadline.within(self.stop_stuck_script()).await;
        freed.ok_or_else(|| self.timed_out(deadline, "the page to let go"))?;
        let crash = self.update(|state| {
            matches!(state.status, Status::Crashed { .. }).then(|| std::mem::replace(&mut state.status, Status::Open))
        });
        let watch = self.watch();
        // If the navigation is refused, the tab still has no renderer and would never answer. Mark it as crashed again.
        let _restore_crash = crash.map(|crash| {
            let watch = &watch;
            OnDrop::new(move || {
                self.update(|state| {
                    if state.status == Status::Open
                        && !watch.navigated_in(state)
                        && state.frames.main().pending.is_none()
                    {
                        state.status = crash;
                    }
                });
            })
        });
        let stopper = OnDrop::new(|| self.stop_navigation());
        let departure = self.unless_interrupted(async {
            self.attach_running_workers(if let Destination::Url(url) = to { Some(url) } else { None }).await;
            match to {
                Destination::Url(url) => self.go_to_url(url, &watch).await,
                Destination::History(steps) => self.go_through_history(steps, &watch).await,
                Destination::Reload => self.reload(false, &watch).await,
                Destination::Resend => self.reload(true, &watch).await,
            }
        });
        let arrival = deadline.run("the server to answer; the tab stays where it was", departure).await;
        if let Some(denial) = main_frame_denial(&watch) {
            return Err(denial);
        }
        let arrival = arrival?;
        stopper.defuse();
        if arrival == Arrival::Page && watch.navigated() {
            let loading = self.unless_interrupted(async {
                self.reached(until).await;
                Ok(())
            });
            let slow = || deadline.expired("the page to finish loading").with_remedy(Remedy::ReadSoFar);
            deadline.within(loading).await.ok_or_else(slow)??;
        }
        main_frame_denial(&watch).map_or(Ok(arrival), Err)
    }

    /// Whether no call, person or setting depends on this very tab.
    pub fn is_replaceable(&self) -> bool {
        !self.is_held() && self.read(|state| state.watches.is_empty() && state.emulation.is_empty())
    }

    /// A navigation that is left running would block every later call to the page.
    fn stop_navigation(&self) {
        // Leave it alone if a `beforeunload` prompt still waits for an answer, or if it may be a person's.
        let may_stop = |state: &State| state.interruption().is_none() && state.steering.under_way == 0;
        if self.read(|state| state.frames.main().pending.is_some() && may_stop(state)) {
            self.session.post(page::StopLoading {});
        }
    }

    /// Waits until the main frame's document, whichever it is by then, has got this far.
    pub async fn reached(&self, load_state: LoadState) {
        self.until(|state| (state.frames.main().load_state >= load_state).then_some(())).await;
    }

    async fn go_to_url(&self, url: &str, watch: &Watch) -> Result<Arrival> {
        let reply = self.session.send(page::Navigate { url: url.to_owned(), ..Default::default() }).await?;
        if reply.is_download == Some(true) {
            return Ok(Arrival::Download);
        }
        let outcome = self.until(|state| outcome_of(reply.loader_id.as_ref(), watch, state));
        let error_text = reply.error_text.as_deref().filter(|text| !text.is_empty());
        match error_text.map(|text| (NetError::of(text), text)) {
            None | Some((NetError::HttpStatus, _)) => outcome.await.map(|()| Arrival::Page),
            Some((NetError::Aborted, _)) => Err(watch.app_link().map_or_else(cancelled, |link| led_to_app(&link))),
            Some((error, cause)) => {
                // The error page loads after the reply, and would interrupt the caller's next step.
                let _ = tokio::time::timeout(ERROR_PAGE_TIME, outcome).await;
                Err(self.network_failure(error, cause))
            }
        }
    }

    async fn go_through_history(&self, steps: i64, watch: &Watch) -> Result<Arrival> {
        let history = self.session.send(page::GetNavigationHistory {}).await?;
        let entry = usize::try_from(history.current_index + steps).ok().and_then(|index| history.entries.get(index));
        let direction = if steps < 0 { "back" } else { "forward" };
        let entry = entry.ok_or_else(|| Failure::conflict(format!("this tab has no page to go {direction} to")))?;
        self.check_shown(&entry.url).await?;
        self.session.send(page::NavigateToHistoryEntry { entry_id: entry.id }).await?;
        self.until(|state| {
            // An entry may differ from the present one only in a frame.
            let only_frame = state.frames.main().pending.is_none()
                && watch.seen_in(state).any(|event| *event == TabEvent::FrameNavigated);
            outcome_of(None, watch, state).or(only_frame.then_some(Ok(())))
        })
        .await?;
        self.arrived()
    }

    async fn reload(&self, may_resend: bool, watch: &Watch) -> Result<Arrival> {
        match self.read(|state| state.resending.main_was_posted) {
            Some(true) if !may_resend => return Err(resending::refusal()),
            // We don't know whether the page came from a form, so we have to inspect the reload's request.
            None if !may_resend => {
                self.update(|state| state.resending.is_guarded = true);
                self.refresh_interception();
            }
            _ => {}
        }
        self.update(|state| state.resending.is_resend_requested = may_resend);
        self.session.post(page::Reload::default());
        let ended = |event: &TabEvent| match event {
            TabEvent::Committed { .. } => Some(Ok(())),
            TabEvent::ResendStopped => Some(Err(resending::refusal())),
            TabEvent::Abandoned { .. } => Some(Err(cancelled())),
            _ => None,
        };
        self.until(|state| watch.seen_in(state).find_map(ended)).await?;
        self.arrived()
    }

    /// Fails if the tab shows an error page. For reloads and history, whose replies report no error.
    fn arrived(&self) -> Result<Arrival> {
        let main = self.main_frame();
        let failure = self.read(|state| state.logs.failure_of(&main.loader.0));
        match failure.filter(|(error, _)| main.shows_error_page && *error != NetError::HttpStatus) {
            Some((error, cause)) => Err(self.network_failure(error, &cause)),
            None => Ok(Arrival::Page),
        }
    }

    fn network_failure(&self, error: NetError, cause: &str) -> Failure {
        if error == NetError::UntrustedCertificate {
            let failure = Failure::failed(format!("the page could not be loaded: {cause}"));
            return match self.environment.ownership {
                Ownership::Managed => failure.with_remedy(how_to_trust()),
                Ownership::Attached => failure.ask_user(
                    "the user can trust the certificate in that browser, since `tabhand allow --certificate` is only \
                     for those that tabhand launches",
                ),
            };
        }
        let cause = self.environment.policy_checker.explain(cause, &self.url());
        let failure = |more: &str| Failure::failed(format!("the page could not be loaded: {cause}{more}"));
        match error {
            NetError::CacheMiss if self.read(|state| state.resending.main_was_posted == Some(true)) => {
                failure("; it was the answer to a form, which the browser has not kept")
                    .with_remedy(resending::how_to_resend())
            }
            NetError::Offline if self.environment.emulation.locked().is_offline(self) => {
                failure("; the offline setting is on").suggest(Step::GoOnline, "turns it off")
            }
            _ => failure(""),
        }
    }
}

/// How the navigation with this loader ended, if it has. Without one, any navigation of the main frame counts.
fn outcome_of(wanted: Option<&LoaderId>, watch: &Watch, state: &State) -> Option<Result<()>> {
    let is_wanted = |loader: Option<&LoaderId>| wanted.is_none() || loader == wanted;
    let nothing_pending = state.frames.main().pending.is_none();
    let ending = watch.seen_in(state).filter_map(|event| match event {
        TabEvent::Committed { loader, .. } if is_wanted(Some(loader)) => Some(Ok(())),
        TabEvent::MovedWithinDocument if wanted.is_none() && nothing_pending => Some(Ok(())),
        TabEvent::Abandoned { loader } if is_wanted(loader.as_ref()) && nothing_pending => Some(Err(cancelled())),
        _ => None,
    });
    let interrupted = || Failure::failed("another navigation interrupted this one").advice("check where the tab is");
    ending
        .max_by_key(Result::is_ok)
        .or_else(|| (nothing_pending && watch.navigated_in(state)).then(|| Err(interrupted())))
}

pub fn how_to_trust() -> Remedy {
    Remedy::AskUser { text: HOW_TO_TRUST.into() }
}

fn main_frame_denial(watch: &Watch) -> Option<Failure> {
    watch.seen().into_iter().find_map(|event| match event {
        TabEvent::Denied { error, in_main_frame: true } => Some(error),
        _ => None,
    })
}

fn led_to_app(link: &str) -> Failure {
    Failure::failed(format!(
        "that address leads to an app, not to a page: {}; the tab stays where it was",
        quoted(link)
    ))
}

fn cancelled() -> Failure {
    Failure::failed(
        "the navigation was cancelled, or the server sent no page (net::ERR_ABORTED); the tab stays where it was",
    )
}
