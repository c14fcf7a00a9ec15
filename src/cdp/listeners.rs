//! Lets an operation hear chosen events for as long as it runs.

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
    /// Receives what `pick` makes of each event, until the receiver is dropped.
    /// A receiver that falls a whole queue behind is ended, so that it never misses an event unawares.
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
