//! Lets an operation subscribe to events while it runs.

use std::sync::Mutex;

use tokio::sync::mpsc::{Receiver, channel};

use super::Session;
use super::protocol::Event;
use crate::runtime::sync::Locked;

const QUEUE: usize = 4096;

/// Returns whether it still listens.
type Listener = Box<dyn FnMut(&Session, &Event) -> bool + Send>;

#[derive(Default)]
pub struct Listeners(Mutex<Vec<Listener>>);

impl Listeners {
    /// The receiver gets what `pick` returns for each event, until it is dropped. If its queue fills up it is closed,
    /// so that it never misses an event without knowing.
    pub fn subscribe<T: Send + 'static>(
        &self,
        mut pick: impl FnMut(&Session, &Event) -> Option<T> + Send + 'static,
    ) -> Receiver<T> {
        let (sender, receiver) = channel(QUEUE);
        self.0.locked().push(Box::new(move |session, event| {
            !sender.is_closed() && pick(session, event).is_none_or(|item| sender.try_send(item).is_ok())
        }));
        receiver
    }

    pub fn notify(&self, session: &Session, event: &Event) {
        self.0.locked().retain_mut(|listener| listener(session, event));
    }

    pub fn end(&self) {
        self.0.locked().clear();
    }
}
