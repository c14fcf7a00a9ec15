//! Clicking, hovering, dragging and raw mouse events.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::try_join_all;

use super::perform::{Effect, Perform, Performance, pause};
use crate::api::actions::{Click, ClickCoords, Drag, Hover, Mouse, MouseEvent};
use crate::api::values::choice::word_for;
use crate::api::values::keys::{Key, Modifiers, Platform};
use crate::api::{Found, FoundElement, Result};
use crate::page::input::{ClickOptions, Destination, Point};
use crate::page::{Aim, Tab};
use crate::runtime::deadline::Deadline;
use crate::snapshot::naming::{Finder, Use};

const TIME_TO_FIND_TARGET: Duration = Duration::from_millis(1500);

impl Perform for Click {
    async fn perform(&self, on: &Performance<'_>) -> Result<Effect> {
        let keys = self.modifiers.iter().map(|modifier| Key::parse(&word_for(modifier), Platform::LOCAL));
        let how = ClickOptions {
            modifiers: keys.collect::<Result<_>>()?,
            button: self.button.unwrap_or_default(),
            twice: self.double_click,
            hover: pause(self.delay_ms),
        };
        Ok(on.input.click(&on.subject(&self.element, Use::Press).await?, &how).await?.into())
    }

    fn presses(&self) -> Option<Aim> {
        Some(Aim::Known)
    }
}

impl Perform for ClickCoords {
    async fn perform(&self, on: &Performance<'_>) -> Result<Effect> {
        let (point, button) = (Point { x: self.x, y: self.y }, self.button.unwrap_or_default());
        Ok(on.input.click_at(point, button, self.double_click, pause(self.delay_ms)).await?.into())
    }

    fn presses(&self) -> Option<Aim> {
        Some(Aim::Unknown)
    }
}

impl ClickCoords {
    /// What the click is about to hit. A page that cannot be read in time is clicked all the same.
    pub(super) async fn target(&self, tab: &Arc<Tab>) -> Found {
        let deadline = Deadline::after(TIME_TO_FIND_TARGET);
        let point = Point { x: self.x, y: self.y };
        let search = Box::pin(async {
            // A hover may bring up another control in that place.
            if !tab.has_touch_screen() {
                tab.move_mouse(point, Modifiers::NONE).await?;
            }
            tab.element_at(point, deadline).await
        });
        let Ok(Some(located)) = tab.run(deadline, "the page", search).await else { return Found::default() };
        let element = Finder::new(&located.outline).described(located.index, Use::Read);
        Found::of(vec![FoundElement { reference: located.reference, element }])
    }
}

impl Perform for Hover {
    async fn perform(&self, on: &Performance<'_>) -> Result<Effect> {
        // Any dialog from here on is the hover's effect.
        on.input.expect_inputs(0);
        Ok(on.input.hover(&on.subject(&self.element, Use::Press).await?).await?.into())
    }
}

impl Perform for Mouse {
    async fn perform(&self, on: &Performance<'_>) -> Result<Effect> {
        let (tab, button, held) = (on.tab, self.button.unwrap_or_default(), Modifiers::NONE);
        let events = async {
            let moved = self.x.zip(self.y).map(|(x, y)| tab.move_mouse(Point { x, y }, held));
            let then = match self.event {
                MouseEvent::Move => None,
                MouseEvent::Down => Some(tab.press_mouse(button, 1, held)),
                MouseEvent::Up => Some(tab.release_mouse(button, 1, held)),
                MouseEvent::Wheel => Some(tab.turn_wheel(offset(self.delta_x, self.delta_y), held)),
            };
            try_join_all([moved, then].into_iter().flatten().collect::<Vec<_>>()).await.map(drop)
        };
        Ok(on.input.raw(events).await?.into())
    }

    fn presses(&self) -> Option<Aim> {
        (self.event == MouseEvent::Up).then_some(Aim::Unknown)
    }
}

impl Perform for Drag {
    async fn perform(&self, on: &Performance<'_>) -> Result<Effect> {
        let start = on.subject(&self.from, Use::Press).await?;
        let end = on.optional_subject(self.to.clone(), Use::Press).await?;
        let destination = Destination { end, side: self.position, offset: offset(self.offset_x, self.offset_y) };
        Ok(on.input.drag(&start, &destination).await?.into())
    }

    fn presses(&self) -> Option<Aim> {
        Some(Aim::Known)
    }
}

fn offset(x: Option<f64>, y: Option<f64>) -> Point {
    Point { x: x.unwrap_or(0.0), y: y.unwrap_or(0.0) }
}
