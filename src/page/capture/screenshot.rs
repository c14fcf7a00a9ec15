//! Screenshots of the view, the whole page, a region or one element.

use std::sync::Arc;
use std::time::Duration;

use data_encoding::BASE64;
use serde::Deserialize;

use super::full_page::Medium;
use crate::api::{Failure, ImageType, Labels, Origin, Rect, Result};
use crate::cdp::protocol::page;
use crate::page::{Element, Tab};
use crate::snapshot::RefInfo;

const LONGEST_SIDE: f64 = 2000.0;
const LARGEST_IMAGE: usize = 5 << 20;
const JPEG_QUALITY: i64 = 80;
/// A screenshot waits for the next frame, which an idle background tab never draws. After this long we make it draw.
const STALL: Duration = Duration::from_millis(150);
const CUT: &str = "only a part of the element is shown, as a pane, a frame or the page's edge cuts off the rest";
const PAST_EDGE: &str = "the clip reaches past the page's edge, and was cut there";
/// Losing less of an element than this is not worth a note.
const NOTICED_LOSS: f64 = 0.03;

impl ImageType {
    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Jpeg => "jpg",
        }
    }
}

pub enum Area {
    View,
    Page,
    /// In CSS pixels from the view's corner. It may reach past the view.
    Region(Rect),
    /// It must already be scrolled into view: a frame draws nothing else.
    Element(Element),
}

#[derive(Clone, Copy)]
pub enum Encoding {
    /// A picture that is very large becomes a JPEG all the same.
    Preferably(ImageType),
    Exactly(ImageType),
}

pub struct Picture {
    pub bytes: Vec<u8>,
    pub image_type: ImageType,
    /// Pixels of the image for each CSS pixel.
    pub scale: f64,
    /// What it shows, in CSS pixels of the document.
    pub region: Rect,
    /// Where its corner is in the view, if the page still looks as it does in the picture.
    pub origin: Option<Origin>,
    pub labels: Option<Labels>,
    /// What the picture leaves out.
    pub note: Option<String>,
}

impl Rect {
    /// Converts from the coordinates of `view` to those of the document.
    pub(crate) fn out_of(self, view: Self) -> Self {
        Self { x: view.x + self.x, y: view.y + self.y, ..self }
    }

    pub(crate) fn intersection(self, other: Self) -> Option<Self> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let width = (self.x + self.width).min(other.x + other.width) - x;
        let height = (self.y + self.height).min(other.y + other.height) - y;
        (width > 0.0 && height > 0.0).then_some(Self { x, y, width, height })
    }

    fn holds(self, inner: Self) -> bool {
        self.intersection(inner) == Some(inner)
    }

    /// Grown to whole pixels, but not by a rounding error.
    fn whole(self) -> Self {
        const SLACK: f64 = 0.01;
        let (x, y) = ((self.x + SLACK).floor(), (self.y + SLACK).floor());
        let (right, bottom) = ((self.x + self.width - SLACK).ceil(), (self.y + self.height - SLACK).ceil());
        Self { x, y, width: (right - x).max(1.0), height: (bottom - y).max(1.0) }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ViewSize {
    width: f64,
    height: f64,
    pixel_ratio: f64,
}

/// What to capture. Rects are in CSS pixels of the document.
pub struct Framing {
    pub view: Rect,
    pub region: Rect,
    /// Pixels of the image for each CSS pixel.
    pub scale: f64,
    is_shrunk: bool,
    /// Why a part of what was asked for is missing.
    cut: Option<&'static str>,
    /// None for the view as it is, which is the quickest to get.
    clip: Option<page::Viewport>,
}

impl Framing {
    fn reaches_past_view(&self) -> bool {
        self.clip.is_some() && !self.view.whole().holds(self.region)
    }
}

impl Tab {
    pub async fn screenshot(
        self: &Arc<Self>,
        area: &Area,
        wanted: ImageType,
        labelled: Option<Vec<RefInfo>>,
    ) -> Result<Picture> {
        self.screenshot_as(area, Encoding::Preferably(wanted), labelled).await
    }

    pub async fn screenshot_as(
        self: &Arc<Self>,
        area: &Area,
        encoding: Encoding,
        labelled: Option<Vec<RefInfo>>,
    ) -> Result<Picture> {
        // One at a time: a clipped screenshot resizes the view, and our labels must not appear in another caller's
        // picture.
        let _lock = self.capture_lock.lock().await;
        let prepared = self.prepare_for_capture(area, Medium::Screen).await?;
        let (mut framing, mut scroll_bars) = (self.framing(area).await?, None);
        if framing.reaches_past_view() {
            scroll_bars = Some(self.hide_scroll_bars().await);
            framing = self.framing(area).await?;
        }
        let (labels, _drawn) = match labelled {
            Some(candidates) => Some(self.draw_labels(candidates, &framing, area).await?).unzip(),
            None => (None, None),
        };
        self.find_secrets().await;
        let mut image_type = match encoding {
            Encoding::Preferably(_) if framing.is_shrunk => ImageType::Jpeg,
            Encoding::Preferably(wanted) | Encoding::Exactly(wanted) => wanted,
        };
        let mut bytes = self.capture_image(&framing, image_type).await?;
        // A starved browser now and then answers with a frame from before the element was unfolded, and gives no sign of
        // it. So the picture has to come twice. If it does not, the page may be animated, and a third one stands.
        if prepared.was_moved
            && matches!(area, Area::Element(_))
            && bytes != self.capture_image(&framing, image_type).await?
        {
            bytes = self.capture_image(&framing, image_type).await?;
        }
        if bytes.len() > LARGEST_IMAGE && image_type == ImageType::Png && matches!(encoding, Encoding::Preferably(_)) {
            image_type = ImageType::Jpeg;
            bytes = self.capture_image(&framing, image_type).await?;
        }
        // A secret that came into the page meanwhile may be in the picture uncovered.
        while self.find_secrets().await {
            bytes = self.capture_image(&framing, image_type).await?;
        }
        let omissions: Vec<_> = prepared.omissions.iter().map(String::as_str).chain(framing.cut).collect();
        let note = (!omissions.is_empty()).then(|| omissions.join("; "));
        drop(prepared);
        let origin = self.origin_of(&framing, area).await;
        drop(scroll_bars);
        Ok(Picture { bytes, image_type, scale: framing.scale, region: framing.region, origin, labels, note })
    }

    /// Turning touch off leaves a headless browser without its mouse, until it next sends the page its preferences. It
    /// does that for a screenshot which may reach past the view.
    pub(crate) async fn restore_mouse(self: &Arc<Self>) -> Result<()> {
        let (_lock, _drawing) = (self.capture_lock.lock().await, self.keep_drawing_any_shape());
        let _scroll_bars = self.hide_scroll_bars().await;
        let clip = Some(page::Viewport { x: 0.0, y: 0.0, width: 16.0, height: 16.0, scale: 1.0 });
        let request = page::CaptureScreenshot { clip, capture_beyond_viewport: Some(true), ..Default::default() };
        self.session.send(request).await.map(drop)
    }

    /// A page that was prepared for the picture has been restored since, so it is measured again.
    async fn origin_of(self: &Arc<Self>, taken: &Framing, area: &Area) -> Option<Origin> {
        let (region, view) = match area {
            Area::View | Area::Region(_) => (taken.region, taken.view),
            Area::Page | Area::Element(_) => self.framing(area).await.map(|now| (now.region, now.view)).ok()?,
        };
        let is_same_size = (region.width, region.height) == (taken.region.width, taken.region.height);
        is_same_size.then_some(Origin { x: region.x - view.x, y: region.y - view.y })
    }

    /// The first element of the main frame that a CSS selector matches.
    pub async fn first_matching(self: &Arc<Self>, selector: &str) -> Result<Element> {
        let world = self.main_world().await?;
        world.find_secrets().await?;
        Ok(Element { key: world.call("capture.firstMatching", (selector,)).await?, world })
    }

    async fn framing(self: &Arc<Self>, area: &Area) -> Result<Framing> {
        let metrics = self.session.send(page::GetLayoutMetrics {});
        let size: ViewSize = self.ask("capture.view", ()).await?;
        let page::GetLayoutMetricsReply { css_visual_viewport: visual, css_content_size: content } = metrics.await?;
        let view = Rect { x: visual.page_x, y: visual.page_y, width: size.width, height: size.height };
        let document = Rect { x: 0.0, y: 0.0, width: content.width, height: content.height }.whole();
        let mut cut = None;
        let (region, magnification) = match area {
            Area::View => (view, visual.scale),
            Area::Page => (document, 1.0),
            Area::Region(wanted) => {
                // The view includes the scroll bars, which the document does not.
                let (width, height) =
                    (document.width.max(view.x + view.width), document.height.max(view.y + view.height));
                let region = wanted.out_of(view).intersection(Rect { width, height, ..document });
                let region = region.ok_or_else(|| outside_page(view, width, height))?;
                cut = (wanted.width - region.width >= 1.0 || wanted.height - region.height >= 1.0).then_some(PAST_EDGE);
                (region.whole(), visual.scale.max(1.0))
            }
            Area::Element(element) => {
                let (whole, parts) = tokio::try_join!(self.box_of(element), self.uncut_parts(element))?;
                let shown = parts.iter().try_fold(whole, |shown, part| shown.intersection(*part)).unwrap_or(whole);
                let region = shown.out_of(view).intersection(document);
                let region = region.ok_or_else(|| Failure::act_failed("the element has no area on the page"))?;
                cut = (region.width * region.height < whole.width * whole.height * (1.0 - NOTICED_LOSS)).then_some(CUT);
                (region.whole(), 1.0)
            }
        };
        let natural = size.pixel_ratio * magnification;
        let scale = natural.min(LONGEST_SIDE / region.width.max(region.height));
        // A clip leaves out the browser's zoom, which the pixel ratio includes.
        let zoom = visual.zoom.unwrap_or(1.0);
        let clip = (scale < natural || !matches!(area, Area::View)).then(|| page::Viewport {
            x: region.x * zoom,
            y: region.y * zoom,
            // The browser never answers for an image of no pixels.
            width: region.width.max(1.0 / scale).ceil() * zoom,
            height: region.height.max(1.0 / scale).ceil() * zoom,
            scale: scale / size.pixel_ratio,
        });
        Ok(Framing { view, region, scale, is_shrunk: scale < natural, cut, clip })
    }

    /// The unclipped parts of the element and of each frame around it, in the page's viewport.
    async fn uncut_parts(self: &Arc<Self>, element: &Element) -> Result<Vec<Rect>> {
        let mut parts = Vec::new();
        for each in [element].into_iter().chain(&self.owners(&element.world).await?) {
            if let Some(part) = each.world.call("capture.unclippedPart", (each.key,)).await? {
                parts.push(self.box_in_viewport(&each.world, part).await?);
            }
        }
        Ok(parts)
    }

    async fn capture_image(self: &Arc<Self>, framing: &Framing, image_type: ImageType) -> Result<Vec<u8>> {
        let is_jpeg = image_type == ImageType::Jpeg;
        let request = page::CaptureScreenshot {
            format: Some(if is_jpeg {
                page::CaptureScreenshotFormat::Jpeg
            } else {
                page::CaptureScreenshotFormat::Png
            }),
            quality: is_jpeg.then_some(JPEG_QUALITY),
            clip: framing.clip.clone(),
            capture_beyond_viewport: Some(framing.reaches_past_view()),
            optimize_for_speed: Some(true),
            ..Default::default()
        };
        let mut shot = self.session.send(request);
        let image = match tokio::time::timeout(STALL, &mut shot).await {
            Ok(reply) => reply?.data,
            Err(_) => {
                let _drawing = self.keep_drawing_any_shape();
                shot.await?.data
            }
        };
        BASE64.decode(image.as_bytes()).map_err(Failure::while_trying("decode the screenshot"))
    }
}

fn outside_page(view: Rect, width: f64, height: f64) -> Failure {
    let [left, top, right, bottom] = [0.0 - view.x, 0.0 - view.y, width - view.x, height - view.y].map(f64::round);
    Failure::invalid(format!("the clip is outside the page, which reaches from {left},{top} to {right},{bottom}"))
        .advice("x and y count from the viewport's corner")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rect_grows_to_whole_pixels_and_ignores_rounding_errors() {
        let whole = |x, width| Rect { x, y: 0.0, width, height: 0.2 }.whole();
        assert_eq!(whole(9.5, 10.0), Rect { x: 9.0, y: 0.0, width: 11.0, height: 1.0 });
        assert_eq!(whole(9.999, 10.002), Rect { x: 10.0, y: 0.0, width: 10.0, height: 1.0 });
    }
}
