//! Runs a page's tool as an action: under the tab's lock, and with what it led to.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{Offer, input, masked, offers, schema_of, support};
use crate::api::{CallPageTool, Failure, FailureKind, Result};
use crate::cdp::protocol::web_mcp::{InvocationStatus, ToolResponded};
use crate::history::Deed;
use crate::mask::{self, Place};
use crate::ops::act::{Effect, follow_up, reply_of};
use crate::ops::dialogs::blocked;
use crate::ops::history::Before;
use crate::ops::observe::{Observer, Since};
use crate::ops::{Context, Handler, on_tab};
use crate::page::input::Remark;
use crate::page::{Aim, Handle, State, Tab};
use crate::runtime::deadline::Deadline;
use crate::text::quote::{abridged, quoted};

/// In characters of JSON.
const LONGEST_RESULT: usize = 100_000;
const LONGEST_ERROR: usize = 500;
const PAGE_LEFT: &str = "the page left before the tool gave a result";

impl Handler for CallPageTool {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let (tab, mut deadline) = (cx.tab().await?, cx.deadline());
        let _turn = match tab.lock_for_action(deadline).await {
            Err(failure) if failure.kind == FailureKind::DialogOpen => {
                let mut reply = reply_of(Effect::default(), &tab);
                reply.effects = blocked(&tab, Some(false));
                return Ok(on_tab(&tab, reply));
            }
            turn => turn?,
        };
        // The action that held the lock may have led anywhere.
        tab.check_url().await?;
        let offer = self.offer(&tab, deadline).await?;
        let (_armed_action, _copying) = (tab.begin_armed_action(Aim::Unknown), tab.copy_for(cx.scope.session.clone()));
        let observer = deadline.excluding(Observer::begin(cx, &tab, Some(Since::Now))).await;
        let (before, watch) = (Before::of(&tab), tab.watch());
        let mut effect = match Box::pin(self.invoke(cx, &tab, &offer, deadline)).await {
            Err(failure) => return Err(watch.denial().unwrap_or(failure)),
            Ok(effect) => effect,
        };
        if !effect.led_to_dialog {
            let followed = watch.settle(deadline).await;
            // The browser answers so for a tool that a new page of the same origin has cut off.
            if effect.result == Some(json!([])) && tab.read(|state| offer.has_left(state)) {
                effect = Remark::noting(PAGE_LEFT).into();
            }
            effect = follow_up(cx, &watch, effect, followed, deadline).await?;
        }
        cx.record_input(&tab, before, self.deed());
        let mut reply = reply_of(effect, &tab);
        reply.effects = observer.finish(cx, reply.effects).await;
        let url = tab.url();
        reply.url = tab.check_shown(&url).await.is_ok().then_some(url);
        Ok(on_tab(&tab, reply))
    }
}

impl CallPageTool {
    /// A replay of masked input would hand the mask to the tool, so such a call is left out of the history.
    fn deed(&self) -> Deed<'_> {
        let mut shown = json!(self.input);
        mask::json::data(&mut shown);
        if shown == json!(self.input) { Deed::CallTool(self) } else { Deed::Other("a call with a secret written out") }
    }

    /// The tool that is meant, if the input suits it.
    async fn offer(&self, tab: &Arc<Tab>, deadline: Deadline) -> Result<Offer> {
        support(tab, deadline).await?;
        let mut offers = offers(tab).await;
        // Masked first, so that a name cannot be used to probe for a secret.
        offers.iter_mut().for_each(|offer| mask::in_place(Place::Page, &mut offer.name));
        let Some(place) = offers.iter().position(|offer| offer.name == self.name) else {
            let names: Vec<_> = offers.iter().map(|offer| &*offer.name).collect();
            return Err(input::unknown("the page has no tool", &self.name, &names).with_kind(FailureKind::NotFound));
        };
        let offer = offers.swap_remove(place);
        input::check(&self.input, &masked(schema_of(&offer.tool))).map(|()| offer)
    }

    async fn invoke(&self, cx: &Context, tab: &Arc<Tab>, offer: &Offer, deadline: Deadline) -> Result<Effect> {
        let (Offer { tool, frame, .. }, declared) = (offer, &offer.tool.declared);
        let is_form = declared.backend_node_id.is_some();
        let held = || cx.bounds().map(|bounds| bounds.ledger.held()).unwrap_or_default();
        let held_before = held();
        input::remember_passwords(&self.input);
        let started = tab.run(deadline, "the page to start the tool", async {
            if is_form {
                tab.world(frame).await?.call::<()>("tools.notePasswords", (&declared.name, &self.input)).await?;
            }
            tab.invoke(tool, frame, self.input.clone()).await
        });
        let mut invocation = match started.await {
            Err(failure) if failure.kind == FailureKind::DialogOpen => return Ok(Effect::of_dialog()),
            started => started?,
        };
        // Such a form answers only once it is sent.
        let waits_for_click = is_form && declared.annotations.as_ref().is_none_or(|it| it.autosubmit != Some(true));
        let filled = async {
            let _ = frame.session.send(crate::cdp::ping()).await;
        };
        let interruption = |state: &State| {
            let noting = |note: &str| Some(Effect::from(Remark::noting(note)));
            if state.dialogs.is_blocking() {
                Some(Effect::of_dialog())
            } else if held().iter().any(|write| held_before.iter().all(|old| old.id != write.id)) {
                noting("the tool goes on once its write is answered, and its result is not reported")
            } else if state.fatal_failure().is_some() || offer.has_left(state) {
                noting(PAGE_LEFT)
            } else {
                None
            }
        };
        let unanswered = tokio::select! {
            biased;
            Ok(response) = invocation.response() => return effect_of(response, offer),
            effect = tab.until(interruption) => effect,
            () = filled, if waits_for_click => Remark::noting("the form is filled in, and waits for a click on its button").into(),
            () = tokio::time::sleep(deadline.remaining()) => {
                let failure = deadline.expired("the tool").noting("it was cancelled, but may have done part of its work");
                return Err(failure.advice("look at the page before you call it again"));
            }
        };
        invocation.leave_running();
        tab.read(State::fatal_failure).filter(|_| !tab.is_closed()).map_or(Ok(unanswered), Err)
    }
}

impl Offer {
    fn has_left(&self, state: &State) -> bool {
        state.frames.get(&self.frame.id).is_none_or(|now| now.document != self.frame.document)
    }
}

/// The browser calls it an error when a tool leads to another origin, though the tool has done its work.
fn led_to_another_origin(response: &ToolResponded) -> bool {
    let says_so = |text: &String| text.ends_with("after a cross-origin navigation");
    response.exception.is_none() && response.error_text.as_ref().is_some_and(says_so)
}

fn effect_of(response: ToolResponded, offer: &Offer) -> Result<Effect> {
    if led_to_another_origin(&response) {
        return Ok(Remark::noting(PAGE_LEFT).into());
    }
    let ToolResponded { status, output, error_text, exception, .. } = response;
    if status != InvocationStatus::Completed {
        let thrown = exception.and_then(|thrown| {
            drop(thrown.object_id.map(|id| Handle { session: offer.frame.session.clone(), id }));
            thrown.description.or(thrown.value.map(|value| value.as_str().map_or(value.to_string(), str::to_owned)))
        });
        let why = thrown.or(error_text).filter(|why| !why.is_empty()).unwrap_or("the page cancelled it".to_owned());
        let why = mask::text(Place::Page, &why);
        let message = abridged(crate::text::stack::heading(&why), LONGEST_ERROR);
        return Err(Failure::act_failed(format!("the tool {} failed: {}", offer.name, quoted(&message))));
    }
    // The browser turns a missing result into this word.
    let Some(output) = output.filter(|output| *output != "undefined") else { return Ok(Effect::default()) };
    // It reads JSON for us, but not all of it.
    let parsed =
        output.as_str().filter(|text| text.starts_with(['{', '['])).and_then(|text| serde_json::from_str(text).ok());
    let result = masked(parsed.unwrap_or(output));
    let text = result.as_str().map_or_else(|| result.to_string(), str::to_owned);
    Ok(match text.chars().count() {
        ..=LONGEST_RESULT => Effect { result: Some(result), ..Effect::default() },
        length => Effect {
            result: Some(Value::from(abridged(&text, LONGEST_RESULT))),
            ..Remark::noting(format!("the result has {length} characters; this is its start, as text")).into()
        },
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaving_the_origin_is_no_failure_unless_the_tool_threw() {
        let left = "Cannot return tool results after a cross-origin navigation";
        let thrown = json!({ "type": "string", "value": left });
        for (text, exception, expected) in
            [(left, Value::Null, true), (left, thrown, false), ("Tool execution failed", Value::Null, false)]
        {
            let event = json!({ "invocationId": "1", "status": "Error", "errorText": text, "exception": exception });
            assert_eq!(led_to_another_origin(&serde_json::from_value(event).unwrap()), expected, "{text}");
        }
    }
}
