//! Why a page script did not do what it was asked. `js/refusal.js` writes these.

use serde::Deserialize;

use crate::api::{Explanation, Failure, FailureKind, Remedy};

#[derive(Clone, Deserialize)]
#[serde(from = "Written")]
pub struct Refusal {
    explanation: Explanation,
    /// The element is disabled.
    pub is_disabled: bool,
}

#[derive(Deserialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Written {
    Cause(String),
    Whole {
        cause: String,
        remedy: Option<Remedy>,
        #[serde(default)]
        is_disabled: bool,
    },
}

impl From<Written> for Refusal {
    fn from(written: Written) -> Self {
        match written {
            Written::Cause(cause) => Self::new(cause),
            Written::Whole { cause, remedy, is_disabled } => {
                Self { explanation: Explanation::new(cause).with_remedy(remedy), is_disabled }
            }
        }
    }
}

impl Refusal {
    pub fn new(cause: impl Into<String>) -> Self {
        Self { explanation: Explanation::new(cause), is_disabled: false }
    }

    /// For a cause that completes a sentence, as "is hidden" completes "e12".
    pub fn completing(&self, start: &str) -> Failure {
        let cause = format!("{start} {}", self.explanation.cause);
        Failure::explained(FailureKind::ActFailed, Explanation { cause, ..self.explanation.clone() })
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::explained(FailureKind::ActFailed, refusal.explanation)
    }
}
