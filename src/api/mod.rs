//! Every request, reply and failure as a Rust type. The daemon, the command line, the MCP tool and
//! [`Client`](crate::Client) all use these, and `tabhand openapi` describes them.
//!
//! A request implements [`Request`], which names its reply. Where a call goes is not part of the request: that is its
//! [`Scope`]. The kinds of [`Act`] are in [`actions`].

pub mod actions;
pub(crate) mod bounds;
mod call;
mod changes;
mod effects;
pub(crate) mod failure;
pub(crate) mod fields;
mod found;
pub(crate) mod openapi;
pub(crate) mod openclaw;
pub(crate) mod reply;
pub(crate) mod request;
mod requests;
pub(crate) mod routes;
mod scope;
pub(crate) mod spec;
pub(crate) mod stored_schemas;
pub(crate) mod values;

pub use bounds::{Bounds, Writes};
pub(crate) use call::{Call, Method};
pub use changes::{Change, OverviewLine};
pub use effects::{DownloadedFile, Effects, Landing};
pub use failure::kind::FailureKind;
pub use failure::remedy::{Explanation, Remedy, Step};
pub use failure::{DisplayDetails, Failure, FailureBody, FailureData, Result};
pub use found::{Found, FoundElement};
pub(crate) use openclaw::{DismissImport, ImportProfile, ImportStatus, SystemProfiles};
pub use openclaw::{OpenClawProfile, OpenClawStatus};
pub use reply::{Done, Nothing, OnPage, OnTab};
pub use request::Request;
pub(crate) use request::Shortfall;
pub use requests::*;
pub(crate) use routes::{Operation, Route};
pub use scope::{Machine, Observe, Scope};
pub(crate) use spec::{Door, OperationClass, Spec};
pub use values::locator::{Locator, LocatorOrSelector};
pub use values::name::Name;
pub use values::refs::Ref;
pub use values::verbatim::Verbatim;
