//! `POST /run`. Each line passes the daemon's one entrance, and so is checked as if it stood alone.

mod tabs;

use futures_util::future::BoxFuture;
use serde::Deserialize;

use self::tabs::FlowTabs;
use super::{Context, Handler, act, observe};
use crate::api::actions::Action;
use crate::api::reply::{Common, decode};
use crate::api::{
    ActReply, Call, Change, Done, Effects, Failure, FailureData, FlowStop, Landing, LineOutput, Observe, OnPage, OnTab,
    Operation, OperationClass, PdfReply, Result, RunFlow, RunFlowReply, ScreenshotReply, Step, StopVideoReply,
};
use crate::commands::action_text::Report;
use crate::commands::flow::plan::{self, Confinement, Planned};
use crate::commands::{Next, Output};
use crate::text::quote::quoted;

/// What all lines together may print.
const MOST_OUTPUT_BYTES: usize = 1 << 20;

/// What came of one line.
#[derive(Default)]
struct Outcome {
    output: LineOutput,
    failure: Option<Failure>,
    /// It was done, whatever came of it.
    performed: bool,
}

impl Handler for RunFlow {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let around = Confinement { efficient_snapshots: cx.config().efficient_snapshots };
        let (plan, lines) = plan::read(&self, &cx.scope, &around)?;
        let is_allowed = |call: &Call| call.action()?.map_or(Ok(()), |action| act::check_allowed(&action, cx));
        let started: Vec<_> =
            plan.iter().zip(lines).map(|(planned, line)| planned.start(line, &is_allowed)).collect::<Result<_>>()?;
        // A line names its tab, and so could not start the browser anew by itself.
        if let Some(Next::Send(first, _)) = started.first().filter(|_| matches!(&*plan[0].command, "open" | "navigate"))
        {
            let url = first.body.get("url").and_then(|url| url.as_str());
            Box::pin(super::certificates::renew(cx, url.unwrap_or_default())).await?;
        }
        let mut tabs = FlowTabs::new(cx).await?;
        let is_observed = cx.scope.observe != Observe::Off;
        let before = match tabs.current().filter(|_| is_observed && !matches!(&*plan[0].command, "open" | "navigate")) {
            Some(tab) => observe::look(&tab).await.ok().map(|look| (tab, look)),
            None => None,
        };
        let (mut reply, mut printed) = (RunFlowReply::default(), 0);
        for (at, next) in started.into_iter().enumerate() {
            let (planned, following) = (&plan[at], plan.get(at + 1));
            let is_answered = following.is_some_and(|next| next.command == "dialog");
            let outcome = Box::pin(run_line(cx, &mut tabs, planned, next, is_answered)).await;
            let Outcome { output, mut failure, performed } =
                outcome.unwrap_or_else(|failure| Outcome { failure: Some(failure), ..Outcome::default() });
            printed += output.text.iter().chain(&output.notes).map(String::len).sum::<usize>();
            if printed > MOST_OUTPUT_BYTES && following.is_some() {
                failure.get_or_insert(Failure::failed("a flow prints at most 1 MiB").advice("run the rest by itself"));
            }
            reply
                .output
                .extend((output != LineOutput::default()).then_some(LineOutput { line: planned.line, ..output }));
            reply.done.extend(performed.then_some(planned.line));
            if let Some(failure) = failure {
                let next = if performed { following.map(|next| next.line) } else { Some(planned.line) };
                let failure = FailureData::from(&failure);
                let (line, command, error) =
                    (planned.line, planned.command.clone(), failure.explanation.worded(Step::in_http_words));
                reply.stopped = Some(FlowStop { line, command, performed, next, error, failure });
                break;
            }
        }
        reply.ok = reply.stopped.is_none();
        let Some(tab) = tabs.current() else { return Ok(reply) };
        reply.target_id = Some(tab.target_id.0.clone());
        // A last line that shows the page spares another view.
        let has_shown_page =
            plan.last().is_some_and(|last| last.observes || matches!(&*last.command, "snapshot" | "look"));
        if !reply.ok || (is_observed && !has_shown_page) {
            let before = before.filter(|(first, _)| first.target_id == tab.target_id).map(|(_, look)| look);
            match (observe::page_since(cx, &tab, before.as_ref(), !reply.ok).await, cx.scope.observe) {
                (None, _) => {}
                (Some(changes), Observe::List | Observe::Aside) => reply.change_list = Some(changes),
                (Some(changes), _) => reply.changes = Some(Change::text_of(&changes)),
            }
        }
        Ok(reply)
    }
}

/// `is_answered` says that the next line answers a dialog.
async fn run_line(
    cx: &Context,
    tabs: &mut FlowTabs<'_>,
    planned: &Planned<'_>,
    next: Next<'_>,
    is_answered: bool,
) -> Result<Outcome> {
    let Next::Send(mut call, then) = next else { return Ok(Outcome::default()) };
    let late_popup = tabs.await_popup(&call).await;
    let watch = tabs.aim(&mut call)?;
    let (operation, action) = (call.route()?.operation, call.action()?);
    let json = dispatch(cx, call).await?;
    let Common { target_id, session_notice, .. } = decode(&json)?;
    let Next::Print(printed) = then(Ok(json.clone()))? else {
        return Err(Failure::failed("that takes more than one call"));
    };
    let mut outcome = match operation.route().spec.observes {
        true => of_action(&json, printed, planned, action.as_ref(), is_answered)?,
        false => of_reading(operation, &json, printed)?,
    };
    outcome.output.notes.extend(session_notice);
    if let Some(popup) = tabs.follow(target_id, watch).await.or(late_popup) {
        outcome.output.notes.push(format!("the flow goes on in the new tab, labelled {}", popup.label));
        outcome.failure = outcome.failure.or(popup.failure);
    }
    Ok(outcome)
}

/// Boxed, as a flow is itself a call.
fn dispatch(cx: &Context, call: Call) -> BoxFuture<'_, Result<String>> {
    Box::pin(cx.service.dispatch(call))
}

fn of_reading(operation: Operation, json: &str, mut printed: Output) -> Result<Outcome> {
    let is_silent = matches!(operation, Operation::FocusTab | Operation::CloseTab | Operation::StartVideo)
        || operation.route().spec.class == OperationClass::Setting;
    let path = match operation {
        Operation::Screenshot => {
            let ScreenshotReply { path, comparison, diff_path, .. } = decode::<OnPage<_>>(json)?.rest;
            if let Some(comparison) = comparison {
                printed.warnings.extend(comparison.matches.then(|| comparison.verdict()));
                printed.warnings.extend(comparison.places());
            }
            // A flow that stops here shows why.
            Some(diff_path.filter(|_| printed.failure.is_some()).unwrap_or(path))
        }
        Operation::StopVideo => Some(decode::<Done<StopVideoReply>>(json)?.rest.saved.path),
        Operation::Pdf => Some(decode::<OnPage<PdfReply>>(json)?.rest.path),
        Operation::Download | Operation::WaitForDownload => {
            let effects = decode::<OnTab<Effects>>(json)?.rest;
            printed.warnings.extend(Report::from(&effects).remarks(Step::in_cli_words));
            effects.download.and_then(|file| file.path)
        }
        _ => None,
    };
    let text = Some(printed.text).filter(|_| !is_silent && path.is_none() && printed.failure.is_none());
    let output = LineOutput { text, path, notes: printed.warnings, ..LineOutput::default() };
    Ok(Outcome { output, performed: printed.failure.is_none(), failure: printed.failure.map(Failure::act_failed) })
}

fn of_action(
    json: &str,
    printed: Output,
    planned: &Planned<'_>,
    action: Option<&Action>,
    is_answered: bool,
) -> Result<Outcome> {
    /// The reply of every route that observes has an action's fields, or fewer.
    #[derive(Deserialize)]
    struct Reply {
        #[serde(flatten)]
        action: ActReply,
        answered: Option<String>,
    }
    let Reply { action: reply, answered } = decode(json)?;
    let (effects, report) = (&reply.effects, Report::from(&reply));
    let changes = effects.change_list.as_deref().unwrap_or_default();
    let mut notes = report.remarks(Step::in_cli_words);
    notes.extend(
        (planned.command == "dialog" && answered.is_none())
            .then(|| "no dialog is open; the next step's gets this answer".to_owned()),
    );
    let text = match action {
        _ if planned.observes => Some(Change::text_of(changes)),
        Some(evaluate @ Action::Evaluate(_)) if printed.failure.is_none() => Some(evaluate.kind().success_line(&reply)),
        None if reply.result.is_some() => printed.text.lines().next().map(str::to_owned),
        _ => None,
    };
    if let Some(Action::ClickCoords(_)) = action {
        notes.extend(effects.found.line().map(|element| format!("hit {element}")));
    }
    notes.extend(changes.iter().filter(|_| !planned.observes).flat_map(Change::news));
    notes.dedup();
    // Leaving a page goes on once its question is answered.
    let is_leaving = is_answered && effects.pending_dialogs().iter().any(|dialog| dialog.r#type == "beforeunload");
    let undone = reply.failure().filter(|_| !is_leaving);
    let performed = undone.is_none();
    let failure =
        undone.or_else(|| landing_failure(&effects.landing)).or_else(|| open_dialog(effects).filter(|_| !is_answered));
    Ok(Outcome { output: LineOutput { text, notes, ..LineOutput::default() }, failure, performed })
}

fn landing_failure(landing: &Landing) -> Option<Failure> {
    let status = landing.http_status.map(|status| format!("the server answered with HTTP {status}"));
    status
        .or(landing.load_error.as_ref().map(|cause| format!("the page could not be loaded: {}", quoted(cause))))
        .map(Failure::act_failed)
}

/// A dialog may open while the page settles, after the action itself has ended.
fn open_dialog(effects: &Effects) -> Option<Failure> {
    let is_waiting = |change: &Change| matches!(change, Change::Dialog { is_open: true, .. });
    (effects.blocked_by_dialog || effects.change_list.iter().flatten().any(is_waiting)).then(Failure::dialog_open)
}
