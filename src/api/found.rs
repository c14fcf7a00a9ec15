//! Which elements the names of a request meant.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Ref;

/// The element that a name meant, or that a click at a point hit. It is left out where the request gave a ref.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Found {
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    pub reference: Option<Ref>,
    /// Its role and name, such as `button "Save"`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub element: Option<String>,
    /// Each of them in order, if the request had several names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub elements: Vec<FoundElement>,
}

/// One of several elements that were named.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FoundElement {
    #[serde(rename = "ref")]
    pub reference: Ref,
    /// Its role and name.
    pub element: String,
}

impl Found {
    pub(crate) fn of(mut elements: Vec<FoundElement>) -> Self {
        let (reference, element) = elements.first().map(|first| (first.reference, first.element.clone())).unzip();
        if elements.len() == 1 {
            elements.clear();
        }
        Self { reference, element, elements }
    }

    /// As a snapshot would show them, with commas between.
    pub(crate) fn line(&self) -> Option<String> {
        let shown = |element: &str, reference: Ref| format!("{element} [ref={reference}]");
        let all = self.elements.iter().map(|each| shown(&each.element, each.reference));
        all.reduce(|line, next| format!("{line}, {next}")).or(Some(shown(self.element.as_ref()?, self.reference?)))
    }
}
