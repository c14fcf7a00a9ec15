//! Places in a frame, as the page's own viewport has them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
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

impl Tab {
    /// The elements that hold the world's frame and each frame around it, innermost first.
    pub async fn owners(self: &Arc<Self>, world: &World) -> Result<Vec<Element>> {
        let mut owners = Vec::new();
        let mut frame = self.frame(world.frame_id()).ok_or(Error::DocumentGone)?;
        while let Some(parent) = &frame.parent {
            owners.push(self.frame_owner(&frame).await?);
            frame = self.frame(parent).ok_or(Error::DocumentGone)?;
        }
        Ok(owners)
    }

    /// Carries points of the world's viewport out to the page's, through borders and transforms.
    pub async fn to_viewport(self: &Arc<Self>, world: &World, mut points: Vec<Point>) -> Result<Vec<Point>> {
        for owner in self.owners(world).await? {
            points = owner.world.call("act/frames.toParent", (owner.key, points)).await?;
        }
        Ok(points)
    }
}
