//! `POST /act`.

mod kinds;
mod request;

pub use kinds::*;
pub use request::{Act, Action, Batch, Step};

use super::{Fields, Method, Operation};
use crate::error::Result;

impl Operation for Act {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/act";
    type Reply = serde_json::Value;

    fn parse(fields: Fields) -> Result<Self> {
        Self::from_fields(fields)
    }

    async fn run(self, cx: &super::Context) -> Result<Self::Reply> {
        cx.tab().await?;
        Err(crate::error::Error::Unsupported("actions are not wired to the page yet".into()))
    }
}
