//! What every request has in common.

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::fields::{self, Fields};
use super::routes::Routed;
use super::{Failure, OperationClass, Result};

/// A request to the daemon. Its row in the table of routes gives its method, its path and who may send it.
pub trait Request: Routed + Serialize + DeserializeOwned + JsonSchema + Send + Sync + 'static {
    /// What the daemon answers if the request succeeds.
    type Reply: Serialize + DeserializeOwned + JsonSchema + Send;

    /// Reads the fields as a caller wrote them. The names `beside` belong to the scope.
    #[doc(hidden)]
    fn parse(fields: Fields, beside: &[&str]) -> Result<Self> {
        fields::parse_beside(fields, beside)
    }

    /// Refuses what the types of the fields allow, but no browser could do.
    #[doc(hidden)]
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Overridden where the fields decide between reading and acting.
    #[doc(hidden)]
    fn class(&self) -> OperationClass {
        Self::OPERATION.route().spec.class
    }

    /// A few words for the live view's feed. They must not repeat anything that the caller types into a page.
    #[doc(hidden)]
    fn feed_detail(&self) -> Option<String> {
        None
    }

    /// What a reply with status 200 says was not done.
    #[doc(hidden)]
    fn shortfall(_reply: &Self::Reply) -> Option<Shortfall> {
        None
    }
}

/// Why a successful reply is less than a success.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shortfall {
    DialogOpen,
    /// Counted from 1.
    StepFailed(usize),
}

/// Fails with `complaint` unless the condition holds.
pub fn require(holds: bool, complaint: impl Into<String>) -> Result<()> {
    if holds { Ok(()) } else { Err(Failure::invalid(complaint)) }
}

/// As `require`, with a remedy.
pub fn require_or(holds: bool, complaint: impl Into<String>, advice: &str) -> Result<()> {
    require(holds, complaint).map_err(|failure| failure.advice(advice))
}
