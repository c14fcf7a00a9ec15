//! Scrolling. Any dialog that opens meanwhile is the action's effect, so neither kind expects any more input.

use super::perform::{Effect, Perform, Performance};
use crate::api::Result;
use crate::api::actions::{Scroll, ScrollIntoView};
use crate::page::input::Remark;
use crate::snapshot::naming::Use;

impl Perform for Scroll {
    async fn perform(&self, on: &Performance<'_>) -> Result<Effect> {
        on.input.expect_inputs(0);
        let near = on.optional_subject(self.pane.clone(), Use::Read).await?;
        let scrolled = on.input.scroll(near.as_ref(), self.direction, self.amount).await?;
        let remark = match (scrolled.moved, &scrolled.position) {
            (true, Some(_)) => Remark::default(),
            (true, None) => Remark::noting("the page moved its content for the wheel, and tells no position"),
            (false, _) => Remark::noting("it scrolls no further that way"),
        };
        Ok(Effect { scroll: scrolled.position, ..remark.into() })
    }
}

impl Perform for ScrollIntoView {
    async fn perform(&self, on: &Performance<'_>) -> Result<Effect> {
        on.input.expect_inputs(0);
        Ok(on.input.scroll_into_view(&on.subject(&self.element, Use::Read).await?).await?.into())
    }
}
