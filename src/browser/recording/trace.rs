//! Our own kind of trace: a zip of the operations, the page after each, and Chrome's performance trace.

use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex};

use serde_json::{Map, Value};

use super::{Draft, masked_trace};
use crate::api::{Failure, Result};
use crate::browser::Browser;
use crate::browser::playwright::trace::PlaywrightTrace;
use crate::cdp::Stream;
use crate::cdp::protocol::{Event, tracing};
use crate::formats::framing::zip::ZipWriter;
use crate::mask::{self, Place};
use crate::os::create_private;
use crate::runtime::sync::Locked;

const STEPS_FILE: &str = "actions.jsonl";
const CHROME_FILE: &str = "chrome-trace.json.gz";
const MOST_STEPS: usize = 10_000;
const MOST_BYTES: usize = 512 << 20;
const CHROME_BUFFER_KB: f64 = 32.0 * 1024.0;
/// What the Performance panel of DevTools draws.
const CATEGORIES: [&str; 7] = [
    "devtools.timeline",
    "disabled-by-default-devtools.timeline",
    "disabled-by-default-devtools.timeline.frame",
    "blink.user_timing",
    "latencyInfo",
    "loading",
    "v8.execute",
];

/// A running trace of either kind.
#[derive(Clone)]
pub enum Recorder {
    Own(Arc<Trace>),
    Playwright(Arc<PlaywrightTrace>),
}

pub struct Trace {
    pub screenshots: bool,
    pub snapshots: bool,
    draft: Draft,
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    steps: usize,
    bytes: usize,
    truncated: bool,
}

/// A screenshot or a snapshot of the page after a step.
pub struct Attachment {
    /// The key in the step's JSON. Its plural is the folder in the zip.
    pub kind: &'static str,
    pub extension: &'static str,
    pub bytes: Vec<u8>,
}

impl Trace {
    pub fn new(draft: Draft, screenshots: bool, snapshots: bool) -> Self {
        Self { screenshots, snapshots, draft, tally: Mutex::default() }
    }

    pub async fn start_chrome_part(browser: &Browser) -> Result<()> {
        let trace_config = tracing::TraceConfig {
            record_mode: Some(tracing::TraceConfigRecordMode::RecordContinuously),
            trace_buffer_size_in_kb: Some(CHROME_BUFFER_KB),
            included_categories: Some(CATEGORIES.map(String::from).into()),
            excluded_categories: Some(vec!["*".into()]),
        };
        let request = tracing::Start {
            transfer_mode: Some(tracing::StartTransferMode::ReturnAsStream),
            stream_compression: Some(tracing::StreamCompression::Gzip),
            trace_config: Some(trace_config),
            ..Default::default()
        };
        browser.session().send(request).await.map(drop)
    }

    pub fn record(&self, mut step: Map<String, Value>, attachments: impl IntoIterator<Item = Attachment>) {
        let mut tally = self.tally.locked();
        tally.steps += 1;
        let number = tally.steps;
        if number > MOST_STEPS {
            tally.truncated = true;
            return;
        }
        for Attachment { kind, extension, bytes } in attachments {
            let name = format!("{kind}s/{number:05}.{extension}");
            let bytes = match extension {
                "mhtml" => mask::markup::mhtml(&String::from_utf8_lossy(&bytes)).into_bytes(),
                _ => bytes,
            };
            if tally.bytes + bytes.len() <= MOST_BYTES && self.draft.append(&name, &bytes).is_ok() {
                tally.bytes += bytes.len();
                step.insert(kind.into(), name.into());
            } else {
                tally.truncated = true;
            }
        }
        let line = masked_step(&Value::Object(step).to_string());
        tally.truncated |= self.draft.append(STEPS_FILE, line.as_bytes()).is_err();
    }

    /// Stops Chrome's performance trace, and adds it to the draft.
    pub async fn collect(&self, browser: &Browser) -> Result<()> {
        let mut completions = browser.listeners.subscribe(|_, event| match event {
            Event::TracingTracingComplete(complete) => Some(complete.stream.clone()),
            _ => None,
        });
        browser.session().send(tracing::End {}).await?;
        let handle = completions.recv().await.flatten().ok_or_else(crate::cdp::disconnected)?;
        let mut bytes = Vec::new();
        Stream { session: browser.session().clone(), handle }.copy_to(&mut bytes).await?;
        let bytes = masked_trace::of_chrome(bytes).await?;
        self.draft.append(CHROME_FILE, &bytes).map_err(Failure::while_trying("write the trace"))
    }

    pub fn is_truncated(&self) -> bool {
        self.tally.locked().truncated
    }
}

/// Makes the zip of what a trace has recorded.
pub fn pack(draft: &Draft, path: &Path) -> io::Result<()> {
    let (mut zip, steps) = (ZipWriter::new(create_private(path)?), draft.read_lines(STEPS_FILE)?);
    let parsed = steps.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let attached = parsed.flat_map(|step| ["screenshot", "snapshot"].map(|kind| step[kind].as_str().map(String::from)));
    for name in attached.flatten().chain([CHROME_FILE.into()]) {
        match draft.read(&name) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
            bytes => zip.add(&name, &bytes?)?,
        }
    }
    // Mask again, because more secrets may be known by now.
    zip.add(STEPS_FILE, steps.lines().map(masked_step).collect::<String>().as_bytes())?;
    zip.finish()
}

fn masked_step(json: &str) -> String {
    let place_of = |key: &str| matches!(key, "element" | "selector" | "url").then_some(Place::Recording);
    format!("{}\n", mask::json::strings(json, place_of))
}
