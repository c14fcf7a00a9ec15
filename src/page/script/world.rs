//! Calls into our scripts, in a world that the page can neither see nor change.

use std::sync::{Arc, Mutex, MutexGuard};

use futures_util::future::BoxFuture;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::modules::Sent;
use super::refusal::Refusal;
use crate::api::{Failure, FailureKind, Result};
use crate::cdp::Session;
use crate::cdp::protocol::page::{self, FrameId};
use crate::cdp::protocol::runtime::{self, CallArgument, CallFunctionOn, RemoteObject, RemoteObjectId};
use crate::formats::framing::json;
use crate::host::random;
use crate::page::read::Memory;
use crate::page::tab::frames::{Context, ContextKind, Frame, WORLD_NAME};
use crate::page::{State, Tab};
use crate::runtime::decoding;
use crate::runtime::sync::Locked;

const CALL: &str = include_str!(concat!(env!("OUT_DIR"), "/call.js"));

/// Our isolated world in one document.
#[derive(Clone)]
pub struct World(Arc<Installed>);

struct Installed {
    tab: std::sync::Weak<Tab>,
    context: Context,
    frame: FrameId,
    frame_number: Option<u32>,
    first_number: u32,
    memory: Mutex<Memory>,
    /// Tells our scripts from those that an earlier connection left in the same world.
    owner: String,
    scripts: Mutex<Sent>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Outcome<T> {
    /// The next ref number that the world would give, and the result.
    Answer(u32, T),
    Refusal(Refusal),
}

/// An object in the page, which is released when this is dropped.
pub struct Handle {
    pub session: Session,
    pub id: RemoteObjectId,
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.session.post(runtime::ReleaseObject { object_id: std::mem::take(&mut self.id) });
    }
}

impl Tab {
    /// Our world in the frame's current document. It costs a round trip only if the browser has not created it yet.
    pub async fn world(self: &Arc<Self>, frame: &Frame) -> Result<World> {
        if let Some(world) = self.update(|state| self.install(state, &frame.id)) {
            return Ok(world);
        }
        let session = self.frame(&frame.id).ok_or(Failure::document_gone())?.session;
        let world_name = Some(WORLD_NAME.to_owned());
        session
            .send(page::CreateIsolatedWorld { frame_id: frame.id.clone(), world_name, ..Default::default() })
            .await?;
        self.update(|state| self.install(state, &frame.id)).ok_or(Failure::document_gone())
    }

    pub async fn main_world(self: &Arc<Self>) -> Result<World> {
        self.world(&self.main_frame()).await
    }

    /// Calls a script in the main frame, and again if the document is replaced meanwhile. So never use it for input or
    /// for a caller's script.
    pub async fn ask<T: DeserializeOwned + 'static>(
        self: &Arc<Self>,
        function: &str,
        args: impl Serialize + Sync,
    ) -> Result<T> {
        loop {
            let frame = self.main_frame();
            match async { self.world(&frame).await?.call(function, &args).await }.await {
                Err(Failure { kind: FailureKind::DocumentGone, .. }) => {
                    self.until(|state| (state.frames.main().document != frame.document).then_some(())).await
                }
                result => return result,
            }
        }
    }

    fn install(self: &Arc<Self>, state: &mut State, id: &FrameId) -> Option<World> {
        let frame = state.frames.get(id)?;
        if frame.world.is_some() {
            return frame.world.clone();
        }
        let context = state.frames.context(frame, ContextKind::Isolated)?.clone();
        let (frame_number, first_number) = match frame.parent {
            Some(_) => (Some(state.refs.next_frame()), 1),
            None => (None, state.refs.next_element),
        };
        let world = World(Arc::new(Installed {
            tab: Arc::downgrade(self),
            context,
            frame: id.clone(),
            frame_number,
            first_number,
            memory: Mutex::default(),
            owner: random::hex(8),
            scripts: Mutex::default(),
        }));
        state.frames.get_mut(id)?.world = Some(world.clone());
        Some(world)
    }
}

impl World {
    pub fn session(&self) -> &Session {
        &self.0.context.session
    }

    pub fn context(&self) -> &Context {
        &self.0.context
    }

    pub fn frame_id(&self) -> &FrameId {
        &self.0.frame
    }

    /// The 3 in `f3e12`. `None` in the main frame.
    pub fn frame_number(&self) -> Option<u32> {
        self.0.frame_number
    }

    /// Lower ref numbers belong to earlier documents.
    pub fn first_number(&self) -> u32 {
        self.0.first_number
    }

    /// What the reader keeps for as long as the document lives.
    pub fn memory(&self) -> MutexGuard<'_, Memory> {
        self.0.memory.locked()
    }

    /// Calls an export, such as `act/pointer.locate`, with a tuple of arguments. The call is sent at once.
    pub fn call<T: DeserializeOwned + 'static>(
        &self,
        function: &str,
        args: impl Serialize,
    ) -> BoxFuture<'static, Result<T>> {
        self.call_with(function, &[], args)
    }

    /// As `call`, with objects of this world as the first arguments.
    pub fn call_with<T: DeserializeOwned + 'static>(
        &self,
        function: &str,
        objects: &[&Handle],
        args: impl Serialize,
    ) -> BoxFuture<'static, Result<T>> {
        let answer = self.call_as::<Value>(function, self.request("json", function, objects, args));
        Box::pin(async move { decoding::from_value(&answer.await?).map_err(unreadable) })
    }

    /// As `call`, for an export that needs the rights of a person's click, and says whether it could do its job.
    pub async fn call_as_gesture(&self, function: &str, args: impl Serialize) -> Result<bool> {
        let request = CallFunctionOn { user_gesture: Some(true), ..self.request("json", function, &[], args) };
        Ok(self.call_as::<Value>(function, request).await? == true)
    }

    /// As `call`, for a large answer. It is quicker, but each type that it reads adds a parser to the binary.
    pub fn call_for_bulk<T: DeserializeOwned + 'static>(
        &self,
        function: &str,
        args: impl Serialize,
    ) -> BoxFuture<'static, Result<T>> {
        self.call_as(function, self.request("json", function, &[], args))
    }

    fn call_as<T: DeserializeOwned + 'static>(
        &self,
        function: &str,
        request: CallFunctionOn,
    ) -> BoxFuture<'static, Result<T>> {
        let (world, result) = (self.clone(), self.send(function, request));
        Box::pin(async move { world.decode(&result.await?) })
    }

    /// Calls an export that returns an object, or nothing.
    pub async fn call_for_handle(&self, function: &str, args: impl Serialize) -> Result<Option<Handle>> {
        let result = self.send(function, self.request("object", function, &[], args)).await?;
        if result.value.is_some() {
            self.decode::<Value>(&result)?;
        }
        Ok(result.object_id.map(|id| Handle { session: self.session().clone(), id }))
    }

    /// Calls an export that returns a list of elements, and returns the browser's description of each.
    pub async fn call_for_nodes<T: DeserializeOwned>(&self, function: &str) -> Result<Vec<T>> {
        let options = runtime::SerializationOptions {
            serialization: runtime::SerializationOptionsSerialization::Deep,
            max_depth: None,
            additional_parameters: Some([("includeShadowTree".to_owned(), "all".into())].into_iter().collect()),
        };
        let request =
            CallFunctionOn { serialization_options: Some(options), ..self.request("object", function, &[], ()) };
        let list = self.send(function, request).await?;
        let _released = list.object_id.map(|id| Handle { session: self.session().clone(), id });
        let nodes = list.deep_serialized_value.and_then(|list| list.value).unwrap_or_default();
        decoding::from_value(&nodes).map_err(Failure::while_trying("read the browser's description of elements"))
    }

    fn request(&self, form: &str, function: &str, objects: &[&Handle], args: impl Serialize) -> CallFunctionOn {
        // The arguments go as JSON text, because `chrome.debugger` drops the nulls in an object.
        let values = [form.into(), function.into(), serde_json::to_string(&args).unwrap_or_default().into()];
        let objects =
            objects.iter().map(|handle| CallArgument { object_id: Some(handle.id.clone()), ..Default::default() });
        CallFunctionOn {
            await_promise: Some(true),
            ..self.function(CALL, values.map(argument).into_iter().chain(objects))
        }
    }

    /// Sends the scripts that a module or its function needs. Calls run in order, so none has to wait for that.
    pub fn prepare(&self, function: &str) {
        if let Some(installer) = self.0.scripts.locked().installer(function) {
            self.session().post(self.installation(&installer));
        }
    }

    fn installation(&self, installer: &str) -> CallFunctionOn {
        self.function(installer, [self.0.owner.as_str().into(), self.0.first_number.into()].map(argument))
    }

    fn function(&self, source: &str, arguments: impl IntoIterator<Item = CallArgument>) -> CallFunctionOn {
        CallFunctionOn {
            function_declaration: source.to_owned(),
            arguments: Some(arguments.into_iter().collect()),
            unique_context_id: Some(self.0.context.unique_id.clone()),
            silent: Some(true),
            ..Default::default()
        }
    }

    fn send(&self, function: &str, request: CallFunctionOn) -> impl Future<Output = Result<RemoteObject>> + use<> {
        self.prepare(function);
        let (world, function, reply) = (self.clone(), function.to_owned(), self.session().send(request.clone()));
        async move {
            let result = unless_thrown(reply.await?)?;
            if result.subtype != Some(runtime::RemoteObjectSubtype::Null) {
                return Ok(result);
            }
            // A null result means that the installation was interrupted, for example when a runaway script was
            // terminated.
            let installer = Sent::default().installer(&function).unwrap_or_default();
            unless_thrown(world.session().send(world.installation(&installer)).await?)?;
            unless_thrown(world.session().send(request).await?)
        }
    }

    fn decode<T: DeserializeOwned>(&self, result: &RemoteObject) -> Result<T> {
        let text = result.value.as_ref().and_then(Value::as_str).unwrap_or_default();
        match json::decode(text).map_err(unreadable)? {
            Outcome::Answer(next_number, value) => self.note_numbers(next_number).map(|()| value),
            Outcome::Refusal(refusal) => Err(refusal.into()),
        }
    }

    /// Records the ref numbers that this document has used, so that the next one does not reuse them.
    fn note_numbers(&self, next_number: u32) -> Result<()> {
        let Some(tab) = self.0.tab.upgrade().filter(|_| self.0.frame_number.is_none()) else { return Ok(()) };
        tab.update(|state| {
            let was_replaced = state.frames.main().world.as_ref().is_some_and(|current| current != self);
            if was_replaced && next_number > state.refs.next_element {
                return Err(Failure::document_gone());
            }
            state.refs.next_element = state.refs.next_element.max(next_number);
            Ok(())
        })
    }
}

impl PartialEq for World {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

fn argument(value: Value) -> CallArgument {
    CallArgument { value: Some(value), ..Default::default() }
}

fn unreadable(cause: serde_json::Error) -> Failure {
    Failure::while_trying("read the page script's answer")(cause)
}

fn unless_thrown(reply: runtime::CallFunctionOnReply) -> Result<RemoteObject> {
    let Some(thrown) = reply.exception_details else { return Ok(reply.result) };
    let description = thrown.exception.and_then(|exception| exception.description).unwrap_or(thrown.text);
    Err(Failure::failed(description.lines().take(2).map(str::trim).collect::<Vec<_>>().join(" ")))
}
