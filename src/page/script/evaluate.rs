//! A caller's script, run in the page's own world.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::api::failure::Facts;
use crate::api::{Failure, Result};
use crate::cdp::protocol::runtime::{self, CallArgument, ExceptionDetails, RemoteObject};
use crate::cdp::protocol::{dom, page};
use crate::cdp::{self, Command, Pending, Session};
use crate::page::{ContextKind, Element, Frame, Handle, State, Tab};
use crate::runtime::on_drop::OnDrop;
use crate::runtime::task::spawn;

const RUNNER: &str = include_str!(concat!(env!("OUT_DIR"), "/evaluate.js"));
const LEND: &str = include_str!("../js/standalone/lend.js");
/// If the page does not answer for this long after we gave up on a script, we assume that the script is stuck.
const TIME_TO_YIELD: Duration = Duration::from_secs(1);
/// Most scripts finish within this time, and then need no trailing ping.
const QUICK_SCRIPT_TIME: Duration = Duration::from_millis(2);

/// Asked right before each run of a script, about the frame whose present document it will run in.
pub type Gate<'a> = &'a (dyn Fn(&Frame) -> Result<()> + Sync);

/// A function, an expression, or the body of an async function.
pub struct Script<'a> {
    source: &'a str,
    gate: Gate<'a>,
    /// True until the browser fails to compile it as an expression.
    is_expression: bool,
    wants_truth: bool,
    is_sent: bool,
    /// A ping sent after a slow script. The page answers it when the script ends or first awaits.
    trailing_ping: Option<Pending<page::Enable>>,
}

impl<'a> Script<'a> {
    pub fn for_value(source: &'a str, gate: Gate<'a>) -> Self {
        Self { source, gate, is_expression: true, wants_truth: false, is_sent: false, trailing_ping: None }
    }

    /// The result says whether the script's value was truthy.
    pub fn for_truth(source: &'a str, gate: Gate<'a>) -> Self {
        Self { wants_truth: true, ..Self::for_value(source, gate) }
    }

    /// Call it after a dialog has interrupted the wait. If the script still holds the page's thread, it opened the
    /// dialog.
    pub fn holds_thread(self) -> bool {
        self.is_sent && self.trailing_ping.is_none_or(|ping| ping.now_or_never().is_none())
    }

    async fn send<C: Command>(&mut self, session: &Session, request: C) -> Result<C::Reply> {
        let mut reply = session.send(request);
        (self.is_sent, self.trailing_ping) = (true, None);
        if let Ok(reply) = timeout(QUICK_SCRIPT_TIME, &mut reply).await {
            return reply;
        }
        self.trailing_ping = Some(session.send(cdp::ping()));
        reply.await
    }

    /// The source is compiled as part of the call, since the page may forbid or have replaced `eval`.
    fn function(&self, parameter: &str) -> String {
        let options = json!({ "isExpression": self.is_expression, "wantsTruth": self.wants_truth });
        let body = match self.is_expression {
            true => format!("(\n{}\n)", self.source.trim_end_matches(|last: char| last == ';' || last.is_whitespace())),
            false => format!("{{\n{}\n}}", self.source),
        };
        format!("({parameter}) => ({RUNNER})(async ({parameter}) => {body}, {options}, {parameter})")
    }
}

/// Ends a script that was given up on, if it still holds the page's thread.
async fn stop_if_stuck(tab: Arc<Tab>, session: Session) {
    // On an idle page, termination would hit whichever script came next.
    let is_silent = timeout(TIME_TO_YIELD, session.send(cdp::ping())).await.is_err();
    if is_silent && tab.read(|state| state.interruption().is_none() && state.frames.main().pending.is_none()) {
        session.post(runtime::TerminateExecution {});
    }
}

/// The runner is an async function, so every error at run time arrives as a rejection.
fn is_from_compiler(exception: &ExceptionDetails) -> bool {
    !cdp::is_rejection(exception)
}

impl Tab {
    /// The script's result as JSON; `None` for `undefined`. An expression without an element takes one round trip.
    pub async fn evaluate(self: &Arc<Self>, script: &mut Script<'_>, on: Option<&Element>) -> Result<Option<Value>> {
        let object = match on {
            Some(element) => Some(in_own_world(element).await?),
            None => None,
        };
        let session = object.as_ref().map_or(&self.session, |object| &object.session);
        let stopper = OnDrop::new(|| drop(spawn(stop_if_stuck(Arc::clone(self), session.clone()))));
        let on = on.zip(object.as_ref());
        let mut reply = self.run_past_gate(script, on).await;
        if script.is_expression
            && reply.as_ref().is_ok_and(|(_, refusal)| refusal.as_ref().is_some_and(is_from_compiler))
        {
            script.is_expression = false;
            reply = self.run_past_gate(script, on).await;
        }
        stopper.defuse();
        let (result, refusal) = reply?;
        if let Some(refusal) = refusal {
            let description = refusal.exception.and_then(|exception| exception.description).unwrap_or(refusal.text);
            return Err(Failure::failed(format!(
                "the script failed: {}",
                description.lines().next().unwrap_or_default()
            )));
        }
        let mut outcome = result.value.unwrap_or_default();
        match outcome.get("thrown") {
            Some(Value::String(thrown)) => Err(Failure::failed(format!("the script threw {thrown}"))),
            Some(thrown) => Err(Failure::failed(format!("the script threw {thrown}"))),
            None => Ok(outcome.get_mut("value").map(Value::take)),
        }
    }

    /// The call names the document that the gate was asked about. Otherwise the browser would hold it back during a
    /// navigation, and run it in the next one.
    async fn run_past_gate(&self, script: &mut Script<'_>, on: Option<(&Element, &Handle)>) -> Result<Outcome> {
        if let Some((element, object)) = on {
            (script.gate)(&self.frame(element.world.frame_id()).ok_or(Failure::document_gone())?)?;
            return run_on(script, object).await;
        }
        let mut gone = None;
        loop {
            let present = |state: &State| {
                let context = state.frames.context(state.frames.main(), ContextKind::Main);
                let context = context.filter(|_| !state.frames.is_between_pages);
                context.map(|context| context.unique_id.clone()).filter(|id| Some(id) != gone.as_ref())
            };
            if self.read(present).is_none() {
                // A document that runs no script of its own may get its context only now.
                self.session.post(runtime::Evaluate { expression: "0".into(), ..Default::default() });
            }
            let context = self.until(present).await;
            (script.gate)(&self.main_frame())?;
            match run_in(script, &self.session, context.clone()).await {
                Err(failure) if failure.facts() == Some(&Facts::NeverRan) => {
                    (gone, script.is_sent) = (Some(context), false)
                }
                outcome => return outcome,
            }
        }
    }
}

impl Element {
    /// Stores the element in a property of its window, where another client of the browser can get it. Returns the
    /// property's name.
    pub async fn lend(&self) -> Result<String> {
        let (object, name) = (in_own_world(self).await?, format!("_{}", crate::host::random::hex(12)));
        let request = runtime::CallFunctionOn {
            function_declaration: LEND.to_owned(),
            object_id: Some(object.id.clone()),
            arguments: Some(vec![CallArgument { value: Some(name.as_str().into()), ..Default::default() }]),
            ..Default::default()
        };
        object.session.send(request).await.map(|_| name)
    }
}

async fn in_own_world(element: &Element) -> Result<Handle> {
    let request = dom::ResolveNode { backend_node_id: Some(element.backend_node().await?), ..Default::default() };
    let session = element.world.session().clone();
    let id = session.send(request).await?.object.object_id.ok_or(Failure::document_gone())?;
    Ok(Handle { session, id })
}

type Outcome = (RemoteObject, Option<ExceptionDetails>);

async fn run_in(script: &mut Script<'_>, session: &Session, context: String) -> Result<Outcome> {
    let yes = Some(true);
    let request = runtime::Evaluate {
        expression: format!("({})()", script.function("")),
        unique_context_id: Some(context),
        await_promise: yes,
        return_by_value: yes,
        user_gesture: yes,
        ..Default::default()
    };
    script.send(session, request).await.map(|reply| (reply.result, reply.exception_details))
}

async fn run_on(script: &mut Script<'_>, object: &Handle) -> Result<Outcome> {
    let yes = Some(true);
    let request = runtime::CallFunctionOn {
        function_declaration: script.function("el"),
        object_id: Some(object.id.clone()),
        arguments: Some(vec![CallArgument { object_id: Some(object.id.clone()), ..Default::default() }]),
        await_promise: yes,
        return_by_value: yes,
        user_gesture: yes,
        ..Default::default()
    };
    script.send(&object.session, request).await.map(|reply| (reply.result, reply.exception_details))
}
