//! Asks the host's user about held writes. The question and the answer go round the model.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::convert::Infallible;
use std::io;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use crate::api::fields::Fields;
use crate::api::{AnswerApproval, Approval, Decision, ListApprovals, Operation, Scope};
use crate::client::Client;
use crate::commands::approvals::described;

const METHOD: &str = "elicitation/create";
/// How often an open question is checked, since the user may answer elsewhere.
const CHECK_INTERVAL: Duration = Duration::from_secs(1);
/// A host's dialog is small.
const MOST_PAYLOAD_CHARS: usize = 2000;

pub struct Elicitation {
    client: Client,
    /// The server's session. Those that the model names lie within it.
    session: String,
    /// The client said at its handshake that it takes questions.
    pub may_send: Cell<bool>,
    /// The held writes that the user has been asked about. A question has the id of its write.
    asked: RefCell<HashSet<String>>,
    response: RefCell<Option<(String, Value)>>,
    woken: Notify,
}

/// Whether a client with these capabilities can show a form. An empty `elicitation` means that too.
pub fn is_offered(capabilities: &Value) -> bool {
    let modes = capabilities.get("elicitation").and_then(Value::as_object);
    modes.is_some_and(|modes| modes.is_empty() || modes.contains_key("form"))
}

/// What the host says that its user did.
#[derive(Deserialize)]
struct Response {
    action: String,
    content: Option<Form>,
}

#[derive(Default, Deserialize)]
struct Form {
    approve: Option<bool>,
    always: Option<bool>,
}

impl Elicitation {
    pub fn new(client: Client, session: String) -> Self {
        let (may_send, asked, response, woken) = Default::default();
        Self { client, session, may_send, asked, response, woken }
    }

    /// Call it when a write may be held.
    pub fn wake(&self) {
        if self.may_send.get() {
            self.woken.notify_one();
        }
    }

    /// Runs beside a call. One that waits for an answer needs the question to be asked before it ends.
    pub async fn watch(&self, operation: Operation) -> Infallible {
        if operation == Operation::WaitForApproval {
            self.wake();
        }
        while self.may_send.get() && operation == Operation::RunFlow {
            sleep(CHECK_INTERVAL).await;
            self.wake();
        }
        std::future::pending().await
    }

    pub fn take_response(&self, id: &Value, result: Value) {
        if let Some(id) = id.as_str().filter(|id| self.asked.borrow().contains(*id)) {
            self.response.replace(Some((id.to_owned(), result)));
            self.wake();
        }
    }

    /// For a client with a handshake. It gets one question at a time, while the tool's calls go on.
    pub async fn send_questions(&self, send: fn(&Value) -> io::Result<()>) -> io::Result<()> {
        let mut open: Option<String> = None;
        loop {
            match open {
                Some(_) => drop(timeout(CHECK_INTERVAL, self.woken.notified()).await),
                None => self.woken.notified().await,
            }
            if let Some((id, result)) = self.response.take().filter(|(id, _)| open.as_ref() == Some(id)) {
                self.pass_on(&id, &result).await;
                open = None;
            }
            let held = self.held().await;
            if let Some(id) = open.take_if(|id| held.iter().all(|approval| approval.write.id != *id)) {
                let params = json!({ "requestId": id, "reason": "the write is no longer held" });
                send(&json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": params }))?;
            }
            if let Some(next) = held.iter().find(|approval| open.is_none() && self.note_asked(approval)) {
                send(&json!({ "jsonrpc": "2.0", "id": next.write.id, "method": METHOD, "params": question(next) }))?;
                open = Some(next.write.id.clone());
            }
        }
    }

    /// For a client with no handshake, which takes questions only as a result, and calls again with the answers.
    pub async fn exchange(&self, responses: Option<&Value>) -> Option<Value> {
        for (id, result) in responses.and_then(Value::as_object).into_iter().flatten() {
            if self.asked.borrow().contains(id) {
                self.pass_on(id, result).await;
            }
        }
        let held = self.held().await;
        // A new call asks again about what the user left open. The call that brings their answers does not.
        let unasked = held.iter().filter(|approval| self.note_asked(approval) || responses.is_none());
        let questions: Fields = unasked
            .map(|approval| (approval.write.id.clone(), json!({ "method": METHOD, "params": question(approval) })))
            .collect();
        (!questions.is_empty()).then(|| json!({ "resultType": "input_required", "inputRequests": questions }))
    }

    /// Returns whether the question is new.
    fn note_asked(&self, approval: &Approval) -> bool {
        self.asked.borrow_mut().insert(approval.write.id.clone())
    }

    async fn held(&self) -> Vec<Approval> {
        let reply = self.client.send_async(&Scope::on_host(), &ListApprovals {}).await;
        let mut held = reply.map(|reply| reply.approvals).unwrap_or_default();
        held.retain(|it| {
            it.session.strip_prefix(&self.session).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        });
        self.asked.borrow_mut().retain(|id| held.iter().any(|approval| approval.write.id == *id));
        held
    }

    /// Anything but a plain yes or no leaves the write held. Some hosts accept a form by themselves, with nothing in it.
    async fn pass_on(&self, id: &str, result: &Value) {
        let Ok(Response { action, content }) = Response::deserialize(result) else { return };
        let Form { approve, always } = content.unwrap_or_default();
        let decision = match (action.as_str(), approve) {
            ("accept", Some(true)) if always == Some(true) => Decision::Always,
            ("accept", Some(true)) => Decision::Once,
            ("accept", Some(false)) | ("decline", _) => Decision::Deny,
            _ => return,
        };
        // The session's next reply tells what became of the write.
        let _ = self.client.send_async(&Scope::on_host(), &AnswerApproval { id: id.to_owned(), decision }).await;
    }
}

fn question(approval: &Approval) -> Value {
    let (whole, mut shown) = (approval.payload.join("\n"), approval.clone());
    if let Some((cut, _)) = whole.char_indices().nth(MOST_PAYLOAD_CHARS) {
        shown.payload = whole[..cut].lines().map(str::to_owned).collect();
        shown.left_out = Some("the rest of what it sends; `tabhand approvals` shows more".to_owned());
    }
    let properties = json!({
        "approve": { "type": "boolean", "title": "Send it" },
        "always": { "type": "boolean", "title": "Also send later ones with this method and path", "default": false },
    });
    json!({
        "message": format!("The agent's browser wants to send this. It is held until you answer.\n\n{}", described(&shown)),
        "requestedSchema": { "type": "object", "properties": properties, "required": ["approve"] },
    })
}
