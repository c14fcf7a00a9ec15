//! Compares a screenshot with an earlier picture.

use std::sync::Arc;
use std::time::Duration;

use data_encoding::BASE64;
use serde::Deserialize;
use tokio::time::{Instant, sleep};

use super::screenshot::{Area, Encoding, Picture};
use crate::api::{Failure, ImageType, Rect, Result};
use crate::formats::jpeg;
use crate::page::Tab;
use crate::page::input::Point;

/// The tab's own process decodes the picture, and must not run out of memory.
const LONGEST_SIDE: u32 = 8192;
const MOST_PIXELS: u32 = 4096 * 4096;
/// A caret is shown for half a second, and hidden for as long. No event tells when.
const BLINK_TIME: Duration = Duration::from_millis(1200);
const BLINK_PAUSE: Duration = Duration::from_millis(100);

/// A picture that is fit to be compared with.
pub struct Earlier {
    bytes: Vec<u8>,
    pub image_type: ImageType,
    pub size: (u32, u32),
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Difference {
    pub pixels: u64,
    /// Of both pictures, laid over each other.
    pub area: u64,
    /// The largest few.
    pub regions: Vec<Region>,
    pub region_count: usize,
    /// A PNG in base64, unless nothing differs.
    pub picture: String,
}

/// In pixels of the image.
#[derive(Deserialize)]
pub struct Region {
    pub r#box: Rect,
    pub pixels: u64,
    /// A changed pixel near its middle.
    pub spot: Point,
}

impl Earlier {
    pub fn new(bytes: Vec<u8>) -> Result<Self> {
        let (image_type, size @ (width, height)) = type_and_size(&bytes).ok_or_else(no_picture)?;
        if width.max(height) > LONGEST_SIDE || width * height > MOST_PIXELS {
            return Err(Failure::invalid(format!("the picture to compare with is too large, at {width}x{height}"))
                .advice("compare with one of tabhand's screenshots"));
        }
        Ok(Self { bytes, image_type, size })
    }
}

pub fn type_and_size(picture: &[u8]) -> Option<(ImageType, (u32, u32))> {
    if picture.starts_with(b"\xff\xd8") {
        return jpeg::size(picture).map(|(width, height)| (ImageType::Jpeg, (width.into(), height.into())));
    }
    let header = picture.strip_prefix(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")?;
    let number_at = |at: usize| Some(u32::from_be_bytes(*header.get(at..)?.first_chunk()?));
    Some((ImageType::Png, (number_at(0)?, number_at(4)?)))
}

fn no_picture() -> Failure {
    Failure::invalid("the file to compare with is not a whole PNG or JPEG picture")
}

impl Tab {
    /// The screenshot has the earlier picture's type, so that a JPEG loses the same detail again.
    pub async fn compare(self: &Arc<Self>, area: &Area, earlier: &Earlier) -> Result<(Picture, Difference)> {
        let take = || Box::pin(self.screenshot_as(area, Encoding::Exactly(earlier.image_type), None));
        let first = take().await?;
        let difference = self.difference(earlier, &first).await?;
        if difference.pixels > 0 && self.ask("pictures/compare.mayHaveCaret", ()).await? {
            // The earlier picture may have caught the caret in its other phase.
            let end = Instant::now() + BLINK_TIME;
            while Instant::now() < end {
                sleep(BLINK_PAUSE).await;
                let other = take().await?;
                if other.bytes != first.bytes {
                    let its = self.difference(earlier, &other).await?;
                    return Ok(if its.pixels < difference.pixels { (other, its) } else { (first, difference) });
                }
            }
        }
        Ok((first, difference))
    }

    async fn difference(self: &Arc<Self>, earlier: &Earlier, present: &Picture) -> Result<Difference> {
        if earlier.bytes == present.bytes {
            return Ok(Difference::default());
        }
        let pictures = (BASE64.encode(&earlier.bytes), BASE64.encode(&present.bytes));
        self.ask::<Option<Difference>>("pictures/compare.compare", pictures).await?.ok_or_else(no_picture)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_or_a_huge_header_is_refused() {
        let png =
            |side: u32| [&b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"[..], &side.to_be_bytes(), &side.to_be_bytes()].concat();
        assert_eq!(Earlier::new(png(300)).map(|earlier| earlier.size), Ok((300, 300)));
        assert!((0..24).all(|end| Earlier::new(png(300)[..end].into()).is_err()));
        assert!([4097, u32::MAX].into_iter().all(|side| Earlier::new(png(side)).is_err()));
    }
}
