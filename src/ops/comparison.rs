//! What `compare` adds to a screenshot: reading the earlier picture, and telling what differs.

use std::io::Read;
use std::sync::Arc;

use data_encoding::BASE64;

use super::Context;
use super::pictures::save;
use crate::api::request::require_or;
use crate::api::values::choice::word_for;
use crate::api::{ChangedRegion, Comparison, Failure, Found, FoundElement, Result, Screenshot};
use crate::page::Tab;
use crate::page::capture::comparison::{Difference, Earlier, Region, type_and_size};
use crate::page::capture::screenshot::Picture;
use crate::page::input::Point;
use crate::runtime::deadline::Deadline;
use crate::snapshot::naming::{Finder, Use};

pub fn earlier_picture(request: &Screenshot, cx: &Context) -> Result<Option<Earlier>> {
    let mut bytes = Vec::new();
    match (&request.compare, &request.compare_base64) {
        (Some(path), _) => {
            let file = cx.open_allowed(path)?;
            let read = file.content().and_then(|it| it.take(Screenshot::MAX_EARLIER_BYTES + 1).read_to_end(&mut bytes));
            read.map_err(Failure::while_trying(format!("read {path}")))?;
        }
        (None, Some(text)) => {
            bytes = BASE64.decode(text.as_bytes()).map_err(|_| Failure::invalid("compareBase64 is not base64"))?;
        }
        (None, None) => return Ok(None),
    }
    let is_small = bytes.len() as u64 <= Screenshot::MAX_EARLIER_BYTES;
    require_or(is_small, "the picture to compare with is over 16 MiB", "compare with one of tabhand's screenshots")?;
    let earlier = Earlier::new(bytes)?;
    require_or(
        request.wanted_type().is_none_or(|wanted| wanted == earlier.image_type),
        format!("the picture to compare with is a {}, and the new one has to be too", word_for(&earlier.image_type)),
        "ask for that type, or for none",
    )?;
    Ok(Some(earlier))
}

pub async fn report(
    tab: &Arc<Tab>,
    (earlier, present): (&Earlier, &Picture),
    difference: Difference,
    threshold: f64,
    deadline: Deadline,
) -> Result<(Comparison, Option<std::path::PathBuf>)> {
    let Difference { pixels, area, region_count, .. } = difference;
    let (width, height) = type_and_size(&present.bytes).map(|(_, size)| size).unwrap_or_default();
    let earlier_size = (earlier.size != (width, height)).then(|| earlier.size.into());
    let percent = pixels as f64 * 100.0 / area.max(1) as f64;
    let mut regions = Vec::new();
    for region in &difference.regions {
        let found = element_in(tab, region, present, deadline).await.unwrap_or_default();
        regions.push(ChangedRegion { r#box: region.r#box, pixels: region.pixels, found });
    }
    let picture = BASE64.decode(difference.picture.as_bytes()).map_err(Failure::while_trying("decode the picture"))?;
    let path = if picture.is_empty() { None } else { Some(save(tab, "png", &picture).await?) };
    let (matches, size) = (earlier_size.is_none() && percent <= threshold, [width, height]);
    Ok((Comparison { matches, pixels, percent, threshold, size, earlier_size, regions, region_count }, path))
}

/// Only what is in the view can be found, without scrolling the page.
async fn element_in(tab: &Arc<Tab>, region: &Region, present: &Picture, deadline: Deadline) -> Option<Found> {
    let (origin, Point { x, y }) = (present.origin?, region.spot);
    let point = Point { x: origin.x + (x + 0.5) / present.scale, y: origin.y + (y + 0.5) / present.scale };
    let located = tab.run(deadline, "the page", Box::pin(tab.element_at(point, deadline))).await.ok()??;
    let element = Finder::new(&located.outline).described(located.index, Use::Read);
    Some(Found::of(vec![FoundElement { reference: located.reference, element }]))
}
