//! A page's text, and the facts of one element. Both work with evaluation turned off.

use serde::{Deserialize, Serialize};

use super::snapshot::READING_TIME;
use super::{Context, Method, OnPage, Operation, OperationClass};
use crate::api::fields::Count;
use crate::api::values::refs::Ref;
use crate::error::{Error, Result};
use crate::page::read::{Excerpt, Facts, TextRequest};

const MAX_CHARS: u64 = 40_000;

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Text {
    pub selector: Option<String>,
    #[serde(rename = "ref")]
    pub reference: Option<Ref>,
    pub markdown: bool,
    /// In characters.
    pub offset: Count,
    pub max_chars: Count,
    pub timeout_ms: Count,
}

#[derive(Serialize)]
pub struct Read {
    #[serde(flatten)]
    excerpt: Excerpt,
    truncated: bool,
}

impl Operation for Text {
    const METHOD: Method = Method::Get;
    const PATH: &'static str = "/text";
    const NATURE: OperationClass = OperationClass::Reading;
    type Reply = OnPage<Read>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        if self.reference.is_some() && self.selector.is_some() {
            return Err(Error::Invalid("ref does not go with selector; give one of them".into()));
        }
        let request = TextRequest {
            selector: self.selector,
            markdown: self.markdown,
            offset: self.offset.0.unwrap_or(0),
            max_chars: self.max_chars.0.filter(|most| *most > 0).unwrap_or(MAX_CHARS).min(MAX_CHARS),
        };
        let tab = cx.tab().await?;
        let deadline = READING_TIME.start(self.timeout_ms.0);
        let excerpt = tab.run(deadline, "the page's text", tab.text(self.reference.as_ref(), &request)).await?;
        OnPage::with(&tab, Read { truncated: excerpt.next_offset.is_some(), excerpt }).await
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Get {
    #[serde(rename = "ref")]
    pub reference: Ref,
    #[serde(default)]
    pub timeout_ms: Count,
}

#[derive(Serialize)]
pub struct Found {
    #[serde(rename = "ref")]
    reference: Ref,
    #[serde(flatten)]
    facts: Facts,
}

impl Operation for Get {
    const METHOD: Method = Method::Get;
    const PATH: &'static str = "/get";
    const NATURE: OperationClass = OperationClass::Reading;
    type Reply = OnPage<Found>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let tab = cx.tab().await?;
        let facts = tab.run(READING_TIME.start(self.timeout_ms.0), "the element", tab.facts(&self.reference)).await?;
        OnPage::with(&tab, Found { reference: self.reference, facts }).await
    }
}
