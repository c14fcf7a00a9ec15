//! Lists the stored secrets.

use super::{Context, Handler};
use crate::api::{Done, ListSecrets, ListSecretsReply, Result};

impl Handler for ListSecrets {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let secrets = cx.service.secrets.current()?.iter().map(|secret| secret.entry()).collect();
        Ok(Done::with(ListSecretsReply { secrets }))
    }
}
