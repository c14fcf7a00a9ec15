//! Fetches the rest of the objects that a log entry has only a preview of. This happens once, when the log is read.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::time::Duration;

use tokio::sync::Mutex;

use super::value::{MOST_LEVELS, Value};
use super::{LONGEST_TEXT, wording};
use crate::cdp::Session;
use crate::cdp::protocol::runtime::RemoteObject;
use crate::page::Tab;
use crate::runtime::deadline::Deadline;
use crate::runtime::join::join_all;

/// Short, because logs are often read when the page is stuck. What is not fetched in time is left for the next reading.
const READING_TIME: Duration = Duration::from_secs(2);
const CALLS_PER_ENTRY: usize = 100;
const ENTRIES_AT_ONCE: usize = 16;
/// Leaves room for the styles of `%c`, which are not shown.
const BYTES_PER_ENTRY: usize = 8 * LONGEST_TEXT;

/// The values of one entry.
#[derive(Clone)]
pub struct Logged(Arc<Mutex<Stage>>);

enum Stage {
    Unread { session: Session, values: Vec<Value>, is_format: bool },
    Read(String),
}

impl Logged {
    /// Returns the entry's text so far, and a `Logged` if there is more to fetch.
    pub(super) fn describe(session: &Session, objects: &[RemoteObject], is_format: bool) -> (String, Option<Self>) {
        let mut bytes = 0;
        let has_room = |value: &Value| {
            let fits = bytes < BYTES_PER_ENTRY;
            bytes += value.size();
            fits
        };
        let values: Vec<_> = objects.iter().map(Value::of).take_while(has_room).collect();
        let (text, is_partial) = (wording::line(&values, is_format), values.iter().any(Value::can_be_read));
        let unread = || Self(Arc::new(Mutex::new(Stage::Unread { session: session.clone(), values, is_format })));
        (text, is_partial.then(unread))
    }

    async fn complete(&self, text: &mut String, asks_page: bool) {
        let mut stage = self.0.lock().await;
        if let (true, Stage::Unread { session, values, is_format }) = (asks_page, &*stage) {
            let (mut values, calls) = (values.clone(), AtomicUsize::new(CALLS_PER_ENTRY));
            join_all(values.iter_mut().map(|value| value.read(session, &calls, MOST_LEVELS))).await;
            *stage = Stage::Read(wording::line(&values, *is_format));
        }
        if let Stage::Read(whole) = &*stage {
            text.clone_from(whole);
        }
    }
}

impl Tab {
    /// Expands the objects in each text, the newest entry first.
    pub(super) async fn complete(&self, mut entries: Vec<(&Logged, &mut String)>) {
        let reading = self.unless_interrupted(async {
            for batch in entries.rchunks_mut(ENTRIES_AT_ONCE) {
                join_all(batch.iter_mut().map(|(logged, text)| logged.complete(text, true))).await;
            }
            Ok(())
        });
        if !matches!(Deadline::after(READING_TIME).within(reading).await, Some(Ok(()))) {
            join_all(entries.iter_mut().map(|(logged, text)| logged.complete(text, false))).await;
        }
    }
}
