//! Selects and toggles, and setting a control of any kind.

use serde::Deserialize;
use serde_json::json;

use super::{Clicking, Hand, Remark, Subject};
use crate::error::Result;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Control {
    Select,
    Toggle,
    Text,
}

impl Hand<'_> {
    /// Replaces the choice of a `<select>` with the options of these values or labels.
    pub async fn select(&self, subject: &Subject, values: &[&str]) -> Result<()> {
        self.perform(async {
            self.when_ready::<()>(subject, "act/choice.select", json!([subject.key(), values])).await?;
            self.check_choice(subject).await
        })
        .await
    }

    pub(super) async fn check_choice(&self, subject: &Subject) -> Result<()> {
        let world = &subject.element.world;
        let undone = world.call::<Option<String>>("act/choice.undoneChoice", (subject.key(),));
        match self.unless_leaving(world, undone).await?.flatten() {
            Some(shown) => Err(subject.failure(format!("was set, but the page then changed it to {shown}"))),
            None => Ok(()),
        }
    }

    /// Gives the control `value`, in whichever way it takes one.
    pub async fn fill(&self, subject: &Subject, value: &str) -> Result<Remark> {
        match self.perform(subject.call("act/choice.kindOf", json!([subject.key()]))).await? {
            Control::Select => self.select(subject, &[value]).await.map(|()| Remark::default()),
            Control::Text => self.replace_text(subject, value).await,
            Control::Toggle if ["true", "1", "false", "0", ""].contains(&value) => self.toggle(subject, value).await,
            Control::Toggle => Err(subject.failure("is a checkbox, radio or switch; give it true or false")),
        }
    }

    /// Checks the toggle if `value` is `true` or `1`, and unchecks it otherwise.
    pub async fn toggle(&self, subject: &Subject, value: &str) -> Result<Remark> {
        let wanted = matches!(value, "true" | "1");
        let (world, args) = (&subject.element.world, json!([subject.key(), wanted]));
        // One that starts out mixed may pass through the other state.
        let clicks: u8 = self.perform(subject.call("act/choice.clicksAllowed", args.clone())).await?;
        for _ in 0..clicks {
            self.click(subject, &Clicking::default()).await?;
            let settled = self.perform(self.unless_leaving(world, world.call("act/choice.settlesAt", &args))).await?;
            if settled != Some(false) {
                return Ok(Remark::default());
            }
        }
        if clicks == 0 {
            return Ok(Remark::default());
        }
        let state = if wanted { "checked" } else { "unchecked" };
        Err(subject.failure(format!("was clicked, but did not become {state}; take a snapshot to see why")))
    }
}
