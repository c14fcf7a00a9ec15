//! What a page copied.

use super::{Context, Handler};
use crate::api::{Failure, ReadClipboard, Result};

impl Handler for ReadClipboard {
    async fn run(self, _: &Context) -> Result<Self::Reply> {
        Err(Failure::unsupported("this is not built yet"))
    }
}
