//! Converts positions in a frame to positions in the page's viewport.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{InputDriver, Subject};
use crate::api::{Failure, Rect, Result};
use crate::page::{Element, Tab, World};

/// In CSS pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

impl Point {
    pub(super) fn plus(self, offset: Self) -> Self {
        Self { x: self.x + offset.x, y: self.y + offset.y }
    }

    pub(super) fn distance(self, to: Self) -> f64 {
        (to.x - self.x).hypot(to.y - self.y)
    }

    /// The point that is `share` of the way to `to`.
    pub(super) fn towards(self, to: Self, share: f64) -> Self {
        Self { x: self.x + (to.x - self.x) * share, y: self.y + (to.y - self.y) * share }
    }
}

impl InputDriver<'_> {
    /// Scrolls the element into view if needed, through every frame. Returns its box as `Tab::box_of` does.
    pub async fn reveal(&self, subject: &Subject) -> Result<Rect> {
        self.perform(async {
            let is_framed = subject.element.world.frame_number().is_some();
            let own = self.when_ready(subject, "act/scroll.reveal", json!([subject.key(), is_framed])).await?;
            self.tab.box_in_viewport(&subject.element.world, own).await
        })
        .await
    }
}

impl Tab {
    /// The elements that hold the world's frame and each frame around it, innermost first.
    pub async fn owners(self: &Arc<Self>, world: &World) -> Result<Vec<Element>> {
        let mut owners = Vec::new();
        let mut frame = self.frame(world.frame_id()).ok_or(Failure::document_gone())?;
        while let Some(parent) = &frame.parent {
            owners.push(self.frame_owner(&frame).await?);
            frame = self.frame(parent).ok_or(Failure::document_gone())?;
        }
        Ok(owners)
    }

    /// The bounds of what is drawn for the element, in the page's viewport. They may lie outside it.
    pub async fn box_of(self: &Arc<Self>, element: &Element) -> Result<Rect> {
        self.box_in_viewport(&element.world, element.world.call("act/scroll.bounds", (element.key,)).await?).await
    }

    /// Converts boxes from the frame's viewport to the page's, allowing for borders and transforms.
    pub async fn boxes_in_viewport(self: &Arc<Self>, world: &World, mut boxes: Vec<Rect>) -> Result<Vec<Rect>> {
        for owner in self.owners(world).await? {
            boxes = owner.world.call("act/frames.toParent", (owner.key, boxes)).await?;
        }
        Ok(boxes)
    }

    pub async fn box_in_viewport(self: &Arc<Self>, world: &World, own: Rect) -> Result<Rect> {
        self.boxes_in_viewport(world, vec![own]).await?.pop().ok_or(Failure::document_gone())
    }
}
