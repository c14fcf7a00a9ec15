//! The tools that a page offers through WebMCP.

use super::{Context, Handler};
use crate::api::{CallPageTool, Failure, ListPageTools, Result};

impl Handler for ListPageTools {
    async fn run(self, _: &Context) -> Result<Self::Reply> {
        Err(Failure::unsupported("this is not built yet"))
    }
}

impl Handler for CallPageTool {
    async fn run(self, _: &Context) -> Result<Self::Reply> {
        Err(Failure::unsupported("this is not built yet"))
    }
}
