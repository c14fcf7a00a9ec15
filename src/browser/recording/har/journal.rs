//! Keeps a copy of a HAR recording's entries on disk, in case the daemon is killed.
//!
//! Each line has an entry's number and the entry. It replaces any earlier line with that number.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};

use super::format::Writer;
use super::request_log::RequestLog;
use super::{BlockedSites, Har};
use crate::browser::recording::Draft;
use crate::host::log;
use crate::host::policy_checker::PolicyChecker;
use crate::runtime::sync::Locked;

const FILE: &str = "entries.jsonl";
/// Lets a burst of events be written at once.
const PAUSE: Duration = Duration::from_millis(50);

pub(super) async fn keep(shared: Arc<Mutex<RequestLog>>, writer: Writer, draft: Draft, policy_checker: PolicyChecker) {
    let on_change = Arc::clone(&shared.locked().on_change);
    loop {
        on_change.notified().await;
        let changed = std::mem::take(&mut shared.locked().changed);
        let sites = changed.iter().map(|index| shared.locked().exchanges[*index].site()).collect();
        let blocked = BlockedSites::of(sites, &policy_checker).await;
        let lines: String =
            changed.into_iter().filter_map(|it| line(&mut shared.locked(), it, &writer, &blocked)).collect();
        if let Err(cause) = draft.append(FILE, lines.as_bytes()) {
            return log::warn(format_args!("a recording goes on in memory alone: {cause}"));
        }
        tokio::time::sleep(PAUSE).await;
    }
}

fn line(log: &mut RequestLog, index: usize, writer: &Writer, blocked: &BlockedSites) -> Option<String> {
    if let Some(chain) = log.chains.get_mut(&log.exchanges[index].sent.request_id) {
        chain.assign_raw_headers(&mut log.exchanges, |hop| hop.response.is_some());
    }
    let mut entry = writer.entry(Some(&log.exchanges[index]).filter(|exchange| blocked.allow(exchange))?);
    entry.as_object_mut()?.remove("pageref");
    Some(format!("{}\n", json!([index, entry])))
}

/// Builds a HAR from the journal. It has no `pages`, as the journal stores only entries.
pub fn recover(draft: &Draft) -> io::Result<Har> {
    let entries: BTreeMap<usize, Value> =
        draft.read_lines(FILE)?.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let (mut json, count) = (Writer { with_credentials: false }.log(&[], &[], ""), entries.len());
    json["log"]["entries"] = entries.into_values().collect();
    Ok(Har { json, entries: count, truncated: false })
}
