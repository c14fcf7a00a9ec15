//! A video of a tab.

use super::{Context, Handler};
use crate::api::{Failure, Result, StartVideo, StopVideo};

impl Handler for StartVideo {
    async fn run(self, _: &Context) -> Result<Self::Reply> {
        Err(Failure::unsupported("this is not built yet"))
    }
}

impl Handler for StopVideo {
    async fn run(self, _: &Context) -> Result<Self::Reply> {
        Err(Failure::unsupported("this is not built yet"))
    }
}
