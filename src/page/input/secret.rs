//! Puts a secret into a field. `js/secrets/entry.js` does the work, with no input event that could go astray.

use serde::Deserialize;
use serde_json::json;

use super::driver::Guards;
use super::{InputDriver, Remark, Subject};
use crate::api::{Result, SecretKind};
use crate::mask;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Entered {
    /// The secret, as the page has formatted it.
    Holds(String),
    Emptied,
}

impl InputDriver<'_> {
    /// The origin of the element's document, which lasts as long as that does. An opaque one is `null`.
    pub async fn origin_of(&self, subject: &Subject) -> Result<String> {
        self.perform(subject.call("secrets/entry.ownOrigin", json!([]))).await
    }

    /// Focuses the field, once it is ready. Refuses one that may not take this kind of secret.
    pub async fn prepare_for_secret(&self, field: &Subject, kind: SecretKind) -> Result<()> {
        let guards = Guards::default();
        guards.add(&field.element.world);
        self.perform(self.when_ready(field, "secrets/entry.prepare", json!([field.key(), kind]))).await
    }

    /// Replaces the prepared field's text. It has the whole timeout, as the wait for a code may have used up the first.
    pub async fn enter_secret(
        &self,
        field: &Subject,
        kind: SecretKind,
        text: &str,
        will_review: bool,
    ) -> Result<Remark> {
        let world = &field.element.world;
        let entered = async {
            if self.unless_leaving(world, world.call::<String>("secrets/entry.ownOrigin", ())).await?.is_none() {
                return Err(field.failure("did not get the secret, as the page is going to another"));
            }
            self.expect_inputs(0);
            let entering = world.call("secrets/entry.enter", (kind, text, will_review));
            self.unless_leaving(world, entering).await.map_err(|failure| failure.about(&field.name))
        };
        let name = &field.name;
        Ok(match self.tab.run(self.deadline.restarted(), "the page to respond", entered).await? {
            Some(Entered::Holds(text)) => {
                mask::remember_entered(&text);
                Remark::default()
            }
            Some(Entered::Emptied) => Remark::noting(format!("the page emptied {name} once it had the code")),
            None => Remark::noting(format!("the page left before {name} could be read back")),
        })
    }
}
