//! Every operation, once: its typed request, its reply, its checks and its deadline. Knows nothing of front doors.

pub mod act;
pub mod activity;
pub mod annotations;
mod call;
mod context;
pub mod cookies;
pub mod dialogs;
pub mod doctor;
pub mod download;
pub mod emulation;
mod engine;
pub mod extension;
pub mod fields;
pub mod har;
pub mod lifecycle;
pub mod logs;
mod nature;
pub mod navigate;
pub mod observe;
pub mod outgoing;
pub mod permissions;
mod popups;
mod pressing;
pub mod profiles;
pub mod reading;
mod recordings;
pub mod relay;
mod reply;
mod routes;
pub mod screencast;
pub mod screenshot;
mod service;
pub mod sessions;
pub mod sharing;
pub mod site_secrets;
pub mod snapshot;
pub mod storage;
pub mod tabs;
pub mod tickets;
pub mod trace;
mod trace_steps;
mod trouble;
pub mod upload;
pub mod view;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use call::{Call, Method};
pub use context::{Context, promptly};
pub use engine::Engine;
pub use fields::Fields;
pub use nature::Nature;
pub use reply::{Done, Nothing, OnPage, OnTab};
#[cfg(test)]
pub use routes::ROUTES;
pub use routes::{route_of, runs_script, typed_call};
pub use service::Service;

use crate::error::Result;

/// A request that every front door builds the same way. `profile`, `session` and `targetId` belong to the `Context`.
pub trait Operation: Serialize + DeserializeOwned + Send + 'static {
    const METHOD: Method;
    /// A `:name` segment is the field of that name.
    const PATH: &'static str;
    const NATURE: Nature;
    type Reply: Serialize;

    fn parse(fields: Fields) -> Result<Self> {
        fields::parse(fields)
    }

    /// For an operation whose fields decide between reading and acting.
    fn nature(&self) -> Nature {
        Self::NATURE
    }

    fn run(self, cx: &Context) -> impl Future<Output = Result<Self::Reply>> + Send;
}
