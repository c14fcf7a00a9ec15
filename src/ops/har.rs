//! Starting and stopping a HAR recording.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Context, Done, Method, Nature, Nothing, Operation};
use crate::browser::har::{Har, Recording};
use crate::deadline::Deadline;
use crate::error::{Error, Result};
use crate::host::folders::create_private;
use crate::host::guarded::Destination;
use crate::host::random;
use crate::sync::Locked;

/// For the browser to begin to keep bodies.
const STARTING_TIME: Duration = Duration::from_secs(2);
/// For the bodies that the browser has yet to hand over.
const FINISHING_TIME: Duration = Duration::from_secs(5);

#[derive(Default, Serialize, Deserialize)]
pub struct StartHar {
    pub bodies: Option<bool>,
    pub credentials: Option<bool>,
}

impl Operation for StartHar {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/har/start";
    const NATURE: Nature = Nature::Management;
    type Reply = Done;

    async fn run(self, cx: &Context) -> Result<Done> {
        cx.profile()?.require_full_access("recording requests")?;
        let browser = cx.browser().await?;
        let covering = match &mut *browser.har.locked() {
            Some(_) => {
                return Err(Error::Conflict(
                    "requests are already being recorded; `tabhand har stop` saves them".into(),
                ));
            }
            none => none
                .insert(Recording::new(self.bodies == Some(true), self.credentials == Some(true)))
                .cover(browser.tabs()),
        };
        Deadline::after(STARTING_TIME).within(covering).await;
        Ok(Done::with(Nothing {}))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct StopHar {
    pub path: Option<String>,
}

#[derive(Serialize)]
pub struct Saved {
    path: PathBuf,
    entries: usize,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
}

impl Operation for StopHar {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/har/stop";
    const NATURE: Nature = Nature::Management;
    type Reply = Done<Saved>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let home = &cx.service.home;
        let path = self.path.unwrap_or_else(|| format!("browser-{}.har", random::uuid()));
        let destination = Destination::for_recording(home, &path)?;
        let none_runs = || Error::Conflict("no requests are being recorded; `tabhand har start` begins".into());
        let browser = cx.profile()?.running().ok_or_else(none_runs)?;
        let deadline = Deadline::after(FINISHING_TIME);
        let version = deadline.within(browser.product()).await.and_then(Result::ok);
        let recording = browser.har.locked().take().ok_or_else(none_runs)?;
        let Har { json, entries, truncated } =
            recording.finish(&version.unwrap_or_default(), &browser.environment.gate, deadline).await;
        let draft = home.temp_root().join(format!(".har-{}", random::hex(6)));
        let save = move || {
            let written = write(&draft, &json).map_err(Error::while_trying("write the HAR file"));
            written.and_then(|()| destination.receive(&draft)).inspect_err(|_| drop(std::fs::remove_file(&draft)))
        };
        let path = tokio::task::spawn_blocking(save).await.map_err(Error::while_trying("write the HAR file"))??;
        Ok(Done::with(Saved { path, entries, truncated }))
    }
}

fn write(path: &Path, har: &Value) -> std::io::Result<()> {
    let mut file = BufWriter::new(create_private(path)?);
    serde_json::to_writer_pretty(&mut file, har)?;
    file.flush()
}
