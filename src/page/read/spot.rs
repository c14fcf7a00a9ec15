//! Finds the element at a point of the viewport, through frames and shadow roots.

use std::sync::Arc;

use serde::Deserialize;

use super::Located;
use crate::api::{Ref, Result};
use crate::page::Tab;
use crate::page::input::Point;
use crate::runtime::deadline::Deadline;

/// What one document has at the point.
#[derive(Deserialize)]
struct Spot {
    /// Innermost first.
    keys: Vec<u32>,
    /// The key of a frame's owner, and the point in that frame.
    frame: Option<(i64, Point)>,
}

impl Tab {
    /// The control at the point, or else the innermost element there that a snapshot shows.
    pub async fn element_at(self: &Arc<Self>, mut point: Point, deadline: Deadline) -> Result<Option<Located>> {
        // The reading gives the refs, and opens closed shadow roots.
        let outline = self.read_for_names(deadline).await?;
        let (mut world, mut found) = (self.main_world().await?, None);
        loop {
            let Spot { keys, frame } = world.call("act/spot.spotAt", (point,)).await?;
            let shown = keys.into_iter().filter_map(|number| {
                let reference = Ref::Element { frame: world.frame_number(), number };
                Some((reference, outline.nodes.iter().position(|node| node.reference() == Some(reference))?))
            });
            let shown: Vec<_> = shown.collect();
            let control = shown.iter().find(|(_, index)| frame.is_none() && outline.nodes[*index].is_control());
            let Some(&(reference, index)) = control.or(shown.first()) else { break };
            found = Some((reference, index));
            // A frame with no content in the outline is blocked, or does not answer.
            let was_read = outline.nodes.get(index + 1).is_some_and(|next| next.depth > outline.nodes[index].depth);
            let Some((owner, inside)) = frame.filter(|_| was_read) else { break };
            let Some((_, inner)) = self.frames_in(&world).await.into_iter().find(|(key, _)| *key == owner) else {
                break;
            };
            (world, point) = (self.world(&inner).await?, inside);
        }
        Ok(found.map(|(reference, index)| Located { reference, outline, index }))
    }
}
