//! Refs drawn on a screenshot, and where each of them is in the image.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::screenshot::{Area, Framing};
use crate::api::values::refs::Ref;
use crate::api::{Label, Labels, Rect, Result};
use crate::page::{Tab, World};
use crate::runtime::join::join_all;
use crate::snapshot::RefInfo;

const MOST_DRAWN: usize = 150;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Place {
    bounds: Rect,
    is_cut_off: bool,
}

#[derive(Serialize)]
struct Mark {
    rect: Rect,
    tag: Ref,
}

/// The labels on the page, which go when this is dropped.
pub struct Drawn(World);

impl Drop for Drawn {
    fn drop(&mut self) {
        drop(self.0.call::<()>("overlay.erase", ()));
    }
}

impl Tab {
    pub async fn draw_labels(
        self: &Arc<Self>,
        candidates: Vec<RefInfo>,
        framing: &Framing,
        area: &Area,
    ) -> Result<(Labels, Drawn)> {
        let Framing { view, region, scale, .. } = *framing;
        let total = candidates.len();
        let (mut marks, mut annotations) = (Vec::new(), Vec::new());
        for (RefInfo { reference, role, name, .. }, place) in self.places(candidates).await {
            let rect = place.bounds.out_of(view);
            let is_shown = !place.is_cut_off && rect.intersection(region).is_some();
            if is_shown && marks.len() < MOST_DRAWN {
                marks.push(Mark { rect, tag: reference });
            } else if is_shown || !matches!(area, Area::View) {
                continue;
            }
            let (Ref::Element { number, .. } | Ref::Ax(number)) = reference;
            let (x, y) = ((rect.x - region.x) * scale, (rect.y - region.y) * scale);
            let r#box = Rect { x, y, width: rect.width * scale, height: rect.height * scale };
            annotations.push(Label { reference, number, role, name, r#box });
        }
        let drawn = Drawn(self.main_world().await?);
        drawn.0.call::<()>("overlay.draw", (region, &marks)).await?;
        Ok((
            Labels { labels: true, labels_count: marks.len(), labels_skipped: total - marks.len(), annotations },
            drawn,
        ))
    }

    /// Where each candidate is in the view. Those that have no box, or have gone, are left out.
    async fn places(self: &Arc<Self>, candidates: Vec<RefInfo>) -> Vec<(RefInfo, Place)> {
        let mut groups: Vec<(World, Vec<i64>, Vec<RefInfo>)> = Vec::new();
        for candidate in candidates {
            let Ok(element) = self.element(&candidate.reference).await else { continue };
            match groups.iter_mut().find(|(world, ..)| *world == element.world) {
                Some((_, keys, members)) => {
                    keys.push(element.key);
                    members.push(candidate);
                }
                None => groups.push((element.world, vec![element.key], vec![candidate])),
            }
        }
        let located = groups.into_iter().map(|(world, keys, members)| async move {
            let places = self.places_in(&world, &keys).await.unwrap_or_default();
            members.into_iter().zip(places).filter_map(|(member, place)| Some((member, place?)))
        });
        join_all(located).await.into_iter().flatten().collect()
    }

    async fn places_in(self: &Arc<Self>, world: &World, keys: &[i64]) -> Result<Vec<Option<Place>>> {
        let mut places: Vec<Option<Place>> = world.call("capture.places", (keys,)).await?;
        let own = places.iter().flatten().map(|place| place.bounds).collect();
        for (place, bounds) in places.iter_mut().flatten().zip(self.boxes_in_viewport(world, own).await?) {
            place.bounds = bounds;
        }
        Ok(places)
    }
}
