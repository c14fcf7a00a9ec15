//! Starting and stopping a HAR recording.

use serde::{Deserialize, Serialize};

use super::{Context, Done, Method, Operation, OperationClass, promptly, recordings};
use crate::browser::recording::har::Recording;
use crate::browser::recording::{Kind, Saved};
use crate::error::Result;

#[derive(Default, Serialize, Deserialize)]
pub struct StartHar {
    pub bodies: Option<bool>,
    pub credentials: Option<bool>,
}

#[derive(Serialize)]
pub struct Started {
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

impl Operation for StartHar {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/har/start";
    const NATURE: OperationClass = OperationClass::Management;
    type Reply = Done<Started>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        cx.profile()?.require_full_access("recording requests")?;
        let recording = Recording::new(self.bodies == Some(true), self.credentials == Some(true));
        promptly(cx.browser().await?.start_har(cx.session().cloned(), recording)).await?;
        Ok(Done::with(Started { note: recordings::note_on_earlier(cx, Kind::Har).await }))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct StopHar {
    pub path: Option<String>,
}

impl Operation for StopHar {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/har/stop";
    const NATURE: OperationClass = OperationClass::Management;
    type Reply = Done<Saved>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        recordings::stop(cx, Kind::Har, self.path.as_deref()).await.map(Done::with)
    }
}
