//! `POST /ask`: lends a tab to a person, and keeps the requests that the live view shows.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures_util::future::BoxFuture;
use serde::Serialize;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::{Context, Handler};
use crate::api::{Ask, Failure, FailureKind, Look, Result};
use crate::cdp;
use crate::cdp::protocol::target::TargetId;
use crate::host::{self, epoch_ms, log, random};
use crate::os;
use crate::page::Tab;
use crate::runtime::deadline::Deadline;
use crate::runtime::join::join_all;
use crate::runtime::on_drop::OnDrop;

/// For the desktop's browser to start and show the view.
const TIME_TO_OPEN: Duration = Duration::from_secs(20);
/// For the view to give up the tab after the person's answer.
const TIME_TO_RELEASE: Duration = Duration::from_secs(2);

type LinkMaker = Box<dyn Fn() -> BoxFuture<'static, Result<String>> + Send + Sync>;

#[derive(Default)]
pub struct Requests {
    /// Each view that is open has a receiver.
    open: watch::Sender<Vec<OpenRequest>>,
    /// Gives a link to the view. The server sets it, as it owns the view's port.
    pub link_maker: OnceLock<LinkMaker>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct OpenRequest {
    pub id: String,
    pub target_id: TargetId,
    text: String,
    session: Option<String>,
    ends_at_ms: u128,
    #[serde(skip)]
    answer: watch::Sender<Option<Answer>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Answer {
    Done,
    Declined,
}

impl Requests {
    pub fn subscribe(&self) -> watch::Receiver<Vec<OpenRequest>> {
        self.open.subscribe()
    }

    /// A request's first answer counts.
    pub fn answer(&self, answer: Answer, is_meant: &dyn Fn(&OpenRequest) -> bool) {
        for request in self.open.borrow().iter().filter(|request| is_meant(request)) {
            request.answer.send_modify(|given| *given = given.or(Some(answer)));
        }
    }

    fn has_view(&self) -> bool {
        self.open.receiver_count() > 0
    }

    fn is_open_for(&self, tab: &Tab) -> bool {
        self.open.borrow().iter().any(|request| request.target_id == tab.target_id)
    }

    /// The link goes to the desktop and nowhere else.
    async fn open_view(&self) -> Result<()> {
        let link = self.link_maker.get().ok_or_else(no_view)?().await?;
        os::open_on_desktop(&link).map_err(Failure::while_trying("open the live view"))
    }

    /// Returns only if the caller needs a view and none comes.
    async fn show(&self, needs_view: bool) -> Failure {
        if !self.has_view() && os::has_desktop(&host::env) {
            match self.open_view().await {
                Ok(()) => sleep(TIME_TO_OPEN).await,
                Err(failure) => log::warn(failure),
            }
        }
        if needs_view && !self.has_view() { no_view() } else { std::future::pending().await }
    }
}

impl Handler for Ask {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let (requests, tab, deadline) = (&cx.service.requests, cx.tab().await?, cx.deadline());
        if self.needs_view && !requests.has_view() && !os::has_desktop(&host::env) {
            return Err(no_view());
        }
        let browser = cx.browser().await?;
        let turn = tab.lock_for_navigation(deadline).await?;
        if requests.is_open_for(&tab) {
            return Err(Failure::conflict("a person has already been asked for a hand in this tab")
                .advice("wait for that call to end"));
        }
        let _no_scripts = browser.admit_person(&tab)?;
        // A person who has the tab already would lose what they have entered. The view warns them instead.
        let (is_taken, hold) = (tab.is_held(), tab.hold());
        if !is_taken {
            browser.freshen(&tab, false).await.map_err(|failure| {
                failure.about("the person was not asked, as a page that ran a script could not be loaded afresh")
            })?;
        }
        let answer = self.wait_for_person(cx, &tab, deadline);
        drop(turn);
        let answer = answer.await?;
        // The page may not yet have reported the last of a password.
        let pings = tab.frame_sessions().into_iter().map(|session| session.send(cdp::ping()));
        let _ = timeout(TIME_TO_RELEASE, join_all(pings)).await;
        drop(hold);
        let _ = timeout(TIME_TO_RELEASE, tab.until(|state| (state.holds == 0).then_some(()))).await;
        if answer == Answer::Declined {
            return Err(
                Failure::new(FailureKind::Declined, "the person declined").advice("don't ask for the same again")
            );
        }
        tab.wait_briefly_for_load().await;
        Look::default().show(cx, &tab).await.map_err(|failure| failure.about("the person handed the tab back"))
    }
}

impl Ask {
    /// Posts the request at once. Dropping the future withdraws it.
    fn wait_for_person<'a>(
        self,
        cx: &'a Context,
        tab: &'a Arc<Tab>,
        deadline: Deadline,
    ) -> impl Future<Output = Result<Answer>> + 'a {
        let (requests, id) = (&cx.service.requests, random::hex(8));
        let (answer, mut answered) = watch::channel(None);
        let (target_id, session) = (tab.target_id.clone(), cx.scope.session.clone());
        let ends_at_ms = epoch_ms() + deadline.remaining().as_millis();
        let request = OpenRequest { id: id.clone(), target_id, text: self.text, session, ends_at_ms, answer };
        requests.open.send_modify(|open| open.push(request));
        let withdrawal = OnDrop::new(move || requests.open.send_modify(|open| open.retain(|other| other.id != id)));
        async move {
            let _withdrawal = withdrawal;
            let outcome = async {
                tokio::select! {
                    biased;
                    () = tab.closed() => Err(Failure::tab_gone("the tab was closed before the person handed it back")),
                    Ok(answer) = answered.wait_for(Option::is_some) => Ok(answer.unwrap_or(Answer::Done)),
                    failure = requests.show(self.needs_view) => Err(failure),
                }
            };
            deadline.within(outcome).await.unwrap_or_else(|| {
                let expired = deadline.expired("a person to hand the tab back");
                Err(match tab.read(|state| state.holds > 1) {
                    true => expired.advice("they still have control, so ask again to wait on"),
                    false if requests.has_view() => expired.advice("tell them that the live view has a request"),
                    false => expired.ask_user("no live view is open; `tabhand view` opens one"),
                })
            })
        }
    }
}

fn no_view() -> Failure {
    Failure::new(FailureKind::NoView, "no live view is open, and none could be opened, so nobody was asked")
        .ask_user("the user can open one with `tabhand view`; then ask again")
}
