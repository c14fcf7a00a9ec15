//! Our own kind of trace: a zip of the operations, the page after each, and Chrome's performance trace.

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use serde_json::{Map, Value};

use super::sidecar::trace::PlaywrightTrace;
use super::{Browser, masked_trace};
use crate::cdp::Stream;
use crate::cdp::protocol::{Event, tracing};
use crate::error::{Error, Result};
use crate::framing::zip::ZipWriter;
use crate::host::folders::{LEFTOVER_QUOTA, create_private, make_private, prune};
use crate::host::guarded::Destination;
use crate::host::random;
use crate::mask::{self, Place};
use crate::sync::Locked;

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
    /// Where the zip grows until it is saved.
    draft: PathBuf,
    content: Mutex<Content>,
}

struct Content {
    zip: ZipWriter<File>,
    steps: Vec<String>,
    truncated: bool,
}

/// A picture of the page after a step.
pub struct Attachment {
    /// Its key in the step, and with an `s` its folder.
    pub kind: &'static str,
    pub extension: &'static str,
    pub bytes: Vec<u8>,
}

impl Trace {
    pub async fn start(browser: &Browser, screenshots: bool, snapshots: bool, with_chrome: bool) -> Result<Self> {
        let home = &browser.environment.home;
        home.prepare_temp_root()?;
        prune(&home.partial_traces_dir(), &LEFTOVER_QUOTA);
        make_private(&home.partial_traces_dir())?;
        let draft = home.partial_traces_dir().join(random::uuid());
        let zip = ZipWriter::new(create_private(&draft).map_err(Error::while_trying("create the trace"))?);
        let content = Mutex::new(Content { zip, steps: Vec::new(), truncated: false });
        let trace = Self { screenshots, snapshots, draft, content };
        if !with_chrome {
            return Ok(trace);
        }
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
        browser.session().send(request).await.map(|_| trace)
    }

    pub fn record(&self, mut step: Map<String, Value>, attachments: impl IntoIterator<Item = Attachment>) {
        let mut content = self.content.locked();
        let number = content.steps.len() + 1;
        if number > MOST_STEPS {
            content.truncated = true;
            return;
        }
        for Attachment { kind, extension, bytes } in attachments {
            let name = format!("{kind}s/{number:05}.{extension}");
            let bytes = match extension {
                "mhtml" => mask::markup::mhtml(&String::from_utf8_lossy(&bytes)).into_bytes(),
                _ => bytes,
            };
            if content.zip.size() + bytes.len() <= MOST_BYTES && content.zip.add(&name, &bytes).is_ok() {
                step.insert(kind.into(), name.into());
            } else {
                content.truncated = true;
            }
        }
        content.steps.push(format!("{}\n", Value::Object(step)));
    }

    /// Adds Chrome's part, and ends it there.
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
        self.content.locked().zip.add("chrome-trace.json.gz", &bytes).map_err(Error::while_trying("write the trace"))
    }

    /// Returns whether anything was left out.
    pub fn save(&self, destination: &Destination) -> Result<bool> {
        let Content { zip, steps, truncated } = &mut *self.content.locked();
        let place_of = |key: &str| matches!(key, "element" | "selector" | "url").then_some(Place::Recording);
        let actions: String = steps.iter().map(|step| mask::json::strings(step, place_of)).collect();
        let finished = zip.add("actions.jsonl", actions.as_bytes()).and_then(|()| zip.finish());
        finished.map_err(Error::while_trying("write the trace"))?;
        destination.receive(&self.draft).map(|_| *truncated)
    }
}

impl Drop for Trace {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.draft);
    }
}
