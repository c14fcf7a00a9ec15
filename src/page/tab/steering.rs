//! A person's navigations. As in a browser, the latest one wins, and a slow one is never stopped for being slow.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::time::timeout;
use url::Url;

use super::navigation::Destination;
use crate::api::spec::timeouts;
use crate::api::{Failure, FailureKind, Remedy, Result};
use crate::cdp::protocol::page;
use crate::page::{LoadState, State, Tab, TabEvent};
use crate::policy::with_host_to_allow;
use crate::runtime::on_drop::OnDrop;

const TIME_TO_STOP: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Steering {
    latest: u64,
    /// While there are any, a call that fails leaves the tab's navigation alone, since that may be the person's.
    pub(super) under_way: usize,
}

impl Steering {
    fn begin(&mut self) -> u64 {
        self.under_way += 1;
        self.latest += 1;
        self.latest
    }
}

impl State {
    /// Why the policy last refused a navigation, in words for a person.
    pub fn denial_for_person(&self) -> Option<Failure> {
        Some(naming_host(self.denials.latest.clone()?, &self.denials.url))
    }
}

impl Tab {
    /// Navigates once `check` has passed. Being overtaken by a later navigation is no failure.
    pub async fn steer(self: &Arc<Self>, to: Destination<'_>, check: BoxFuture<'_, Result<()>>) -> Result<()> {
        self.disarm_for_person();
        let turn = self.update(|state| state.steering.begin());
        let _ended = OnDrop::new(|| self.update(|state| state.steering.under_way -= 1));
        tokio::select! {
            biased;
            () = self.until(|state| (state.steering.latest != turn).then_some(())) => Ok(()),
            outcome = async {
                let _ = timeout(TIME_TO_STOP, self.stop_earlier()).await;
                check.await?;
                self.go_for_person(to).await
            } => outcome,
        }
    }

    /// Otherwise the end of the earlier navigation would be taken for the end of the next.
    async fn stop_earlier(&self) {
        let is_loading = |state: &State| state.frames.main().pending.is_some() || state.steering.under_way > 1;
        if self.read(|state| is_loading(state) && state.interruption().is_none()) {
            let _ = self.session.send(page::StopLoading {}).await;
            self.until(|state| (!is_loading(state)).then_some(())).await;
        }
    }

    async fn go_for_person(self: &Arc<Self>, to: Destination<'_>) -> Result<()> {
        let (watch, denials) = (self.watch(), self.read(|state| state.denials.count));
        let Err(error) = self.go(to, LoadState::Committed, timeouts::NAVIGATION.start(None)).await else {
            return Ok(());
        };
        if let Some(denial) = self.read(|state| state.denial_for_person().filter(|_| state.denials.count != denials)) {
            return Err(denial);
        }
        let followed_link = !watch.navigated()
            && watch.app_link().is_none()
            && watch.seen().iter().any(|event| matches!(event, TabEvent::Requested { .. }));
        match (error.kind, to) {
            // The view shows the dialog, or that the page is still loading.
            (FailureKind::DialogOpen, _) => Ok(()),
            (FailureKind::Timeout, _) if self.main_frame().pending.is_some() => Ok(()),
            (FailureKind::NavigationBlocked, Destination::History(steps)) => {
                let history = self.session.send(page::GetNavigationHistory {}).await?;
                let entry = usize::try_from(history.current_index + steps).ok().and_then(|at| history.entries.get(at));
                Err(naming_host(error, entry.map_or("", |entry| &entry.url)))
            }
            (FailureKind::Failed, _) if followed_link => Ok(()),
            _ => Err(error),
        }
    }

    /// As `check_url`, in words for a person.
    pub async fn check_url_for_person(&self) -> Result<()> {
        self.check_url().await.map_err(|error| naming_host(error, &self.url()))
    }
}

/// Puts the host of `url` into the advice to allow it. A page may have chosen the host, and the advice is pasted into
/// a shell, so a name with any other characters is left out.
pub fn naming_host(failure: Failure, url: &str) -> Failure {
    let is_plain = |host: &str| host.chars().all(|it| it.is_ascii_alphanumeric() || ".-_:[]".contains(it));
    match Url::parse(url.strip_prefix("blob:").unwrap_or(url)) {
        Ok(url) if url.host_str().is_some_and(is_plain) => match (failure.kind, failure.remedy()) {
            (FailureKind::NavigationUnchecked, Some(Remedy::AskUser { text })) => {
                let text = text.replace("HOST", url.host_str().unwrap_or_default());
                failure.ask_user(text)
            }
            _ => with_host_to_allow(failure, &url),
        },
        _ => failure,
    }
}
