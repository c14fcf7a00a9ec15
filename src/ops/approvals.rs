//! Listing and answering held writes, and waiting for the answer.

use super::observe::{Observer, Since};
use super::{Context, Handler, Service, on_tab, promptly};
use crate::api::{
    AnswerApproval, Approval, Done, Effects, Failure, FailureKind, HeldWrite, ListApprovals, ListApprovalsReply,
    Result, WaitForApproval, Writes,
};
use crate::browser::bounds::Outcome;
use crate::runtime::order::Order;

/// Oldest first.
pub fn list(service: &Service) -> Vec<Approval> {
    let sessions = service.sessions.bounded();
    let mut all: Vec<_> = sessions.iter().flat_map(|(name, bounds)| bounds.ledger.approvals(name)).collect();
    all.order_by_key(|(since, _)| *since);
    all.into_iter().map(|(_, approval)| approval).collect()
}

pub async fn answer(service: &Service, AnswerApproval { id, decision }: &AnswerApproval) -> Result<HeldWrite> {
    for (_, bounds) in service.sessions.bounded() {
        if let Some(answered) = promptly(async { Ok(bounds.ledger.answer(id, *decision).await) }).await? {
            return answered;
        }
    }
    Err(Failure::not_found(format!("no write {id:.20} is held: it was answered, ran out of time or was given up"))
        .advice("`tabhand approvals` lists those that are"))
}

impl Handler for ListApprovals {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        Ok(ListApprovalsReply { approvals: list(&cx.service) })
    }
}

impl Handler for AnswerApproval {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        answer(&cx.service, &self).await.map(Done::with)
    }
}

impl Handler for WaitForApproval {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let bounds = cx.bounds().filter(|bounds| bounds.rules().writes == Some(Writes::Ask));
        let ledger = &bounds.ok_or_else(|| Failure::conflict("only a session with writes ask holds writes"))?.ledger;
        let (tab, deadline) = (cx.open_tab().await?, cx.deadline());
        tab.writes_judged().await;
        let (ids, tabs): (Vec<_>, Vec<_>) = ledger.awaitable(self.id.as_deref()).into_iter().unzip();
        if ids.is_empty() {
            // A flow has this line also for a write that was approved for the whole session.
            return match self.id {
                Some(id) => Err(Failure::not_found(format!("this session has held no write {id:.20}"))),
                None => Ok(on_tab(&tab, Effects { note: Some("no write is held".into()), ..Effects::default() })),
            };
        }
        // An answer that came before this call may have led to a page that the caller has not seen.
        let since = if tab.last_look().is_some() { Since::LastLook } else { Since::Never };
        let observer = Observer::begin(cx, &tab, Some(since)).await;
        let watch = tab.watch();
        let outcomes = deadline.within(ledger.outcomes(&ids)).await.ok_or_else(|| {
            deadline.expired("the user's answer").advice("the write is still held; tell them so, and wait again")
        })?;
        let told = outcomes.iter().map(|(_, words)| words.as_str()).collect::<Vec<_>>().join("; ");
        let has = |wanted| outcomes.iter().any(|(outcome, _)| *outcome == wanted);
        if !has(Outcome::Approved) || has(Outcome::Denied) || has(Outcome::Expired) {
            return Err(Failure::new(FailureKind::WriteRefused, told));
        }
        if tabs.iter().any(|sender| sender.as_ref().is_none_or(|id| *id == tab.target_id)) {
            // The write has been sent, so nothing that the page does now makes this call fail.
            let deadline = cx.deadline();
            let _ = deadline.within(tab.approved_writes_answered()).await;
            let _ = watch.follow(deadline).await;
        }
        Ok(on_tab(&tab, observer.finish(cx, Effects { note: Some(told), ..Effects::default() }).await))
    }
}
