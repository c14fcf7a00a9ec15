//! Every operation, once: its typed request, its reply, its checks and its deadline. Knows nothing of front doors.

pub mod act;
pub mod annotations;
pub mod cookies;
pub mod dialogs;
pub mod dispatch;
pub mod doctor;
pub mod download;
pub mod emulation;
mod engine;
pub mod extension;
pub mod har;
pub mod lifecycle;
pub mod live_view;
pub mod logs;
pub mod navigate;
pub mod observe;
pub mod permissions;
mod pressing;
pub mod profiles;
pub mod reading;
mod recordings;
pub mod relay;
mod reply;
pub mod screencast;
pub mod screenshot;
pub mod sessions;
pub mod site_secrets;
pub mod snapshot;
pub mod storage;
pub mod tabs;
pub mod trace;
pub mod upload;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use crate::api::call::{Call, Method};
pub use crate::api::class::OperationClass;
pub use crate::api::fields::Fields;
pub use dispatch::context::{Context, promptly};
#[cfg(test)]
pub use dispatch::routes::ROUTES;
pub use dispatch::routes::{route_of, runs_script, typed_call};
pub use dispatch::service::Service;
pub use engine::Engine;
pub use reply::{Done, Nothing, OnPage, OnTab};

use crate::error::Result;

/// A request that every front door builds the same way. `profile`, `session` and `targetId` belong to the `Context`.
pub trait Operation: Serialize + DeserializeOwned + Send + 'static {
    const METHOD: Method;
    /// A `:name` segment is the field of that name.
    const PATH: &'static str;
    const NATURE: OperationClass;
    type Reply: Serialize;

    fn parse(fields: Fields) -> Result<Self> {
        crate::api::fields::parse(fields)
    }

    /// For an operation whose fields decide between reading and acting.
    fn nature(&self) -> OperationClass {
        Self::NATURE
    }

    fn run(self, cx: &Context) -> impl Future<Output = Result<Self::Reply>> + Send;
}
