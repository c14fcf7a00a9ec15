//! Screenshots, PDFs and highlights.

use std::path::{Path, PathBuf};

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::request::{require, require_or};
use crate::api::values::clip::Clip;
use crate::api::{Found, Locator, OnPage, OperationClass, Rect, Ref, Request, Result};

/// Save a picture of the viewport, the page, a region or one element.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Screenshot {
    pub full_page: bool,
    /// Only this element.
    #[serde(rename = "ref")]
    pub element: Option<Locator>,
    /// Only the first element that this CSS selector matches.
    #[serde(rename = "element")]
    pub selector: Option<String>,
    /// Only this region, in CSS pixels from the viewport's corner.
    pub clip: Option<Clip>,
    /// Draws each ref on the picture.
    pub labels: bool,
    #[serde(rename = "type")]
    pub image_type: Option<ImageType>,
    /// Where to save it, in an allowed folder. The ending gives the type.
    pub path: Option<String>,
    /// An earlier picture to compare it with: one that tabhand took, or one in an allowed folder.
    pub compare: Option<String>,
    /// In place of `compare`, the earlier picture itself.
    #[schemars(extend("x-mcp" = "refused"))]
    pub compare_base64: Option<String>,
    /// How many percent of the pixels may differ. By default, none.
    #[schemars(extend("x-mcp" = "unlisted"))]
    pub threshold: Option<f64>,
    /// Also gives the file in the reply.
    #[schemars(extend("x-mcp" = "refused"))]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub inline: bool,
}

/// The format of a picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ImageType {
    #[default]
    Png,
    #[serde(alias = "jpg")]
    Jpeg,
}

/// A saved picture.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ScreenshotReply {
    pub path: PathBuf,
    /// When the file is deleted, in words: `never` if it is where the caller asked.
    pub expires: String,
    /// Pixels of the image for each CSS pixel.
    #[serde(default = "unscaled")]
    pub scale: f64,
    /// Where the image's top left corner is in the viewport. Absent if the page had to be unfolded for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    /// What the picture lacks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(flatten)]
    pub labels: Option<Labels>,
    #[serde(flatten)]
    pub found: Found,
    /// Where the file went that had this name before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_aside: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
    /// A picture of what differs from the earlier one, if anything does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff_path: Option<PathBuf>,
    /// With `inline`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_base64: Option<String>,
}

/// How a picture differs from an earlier one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    /// They have the same size, and `percent` is not above `threshold`.
    pub matches: bool,
    /// How many differ.
    pub pixels: u64,
    pub percent: f64,
    pub threshold: f64,
    /// Width and height.
    pub size: [u32; 2],
    /// Only if it is another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earlier_size: Option<[u32; 2]>,
    /// The five largest.
    pub regions: Vec<ChangedRegion>,
    pub region_count: usize,
}

/// Changes that lie close together, and the element that is there now.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ChangedRegion {
    /// In pixels of the image.
    pub r#box: Rect,
    pub pixels: u64,
    #[serde(flatten)]
    pub found: Found,
}

impl Comparison {
    /// One line, with nothing of the page's in it.
    pub(crate) fn verdict(&self) -> String {
        let Self { pixels, threshold, size: [width, height], .. } = self;
        let share = if self.percent < 0.01 { "under 0.01".to_owned() } else { format!("{:.2}", self.percent) };
        let amount = format!("{share}% of the pixels differ ({pixels})");
        match self.earlier_size {
            Some([was_wide, was_high]) => {
                format!("the look changed: the picture was {was_wide}x{was_high} and is {width}x{height}, and {amount}")
            }
            None if *pixels == 0 => "the look is the same: no pixel differs".to_owned(),
            None if self.matches => format!("the look is within the threshold of {threshold}%: {amount}"),
            None => format!("the look changed: {amount}, above the threshold of {threshold}%"),
        }
    }

    /// A line for each region. They name the page's elements.
    pub(crate) fn places(&self) -> Vec<String> {
        let lines = self.regions.iter().map(|ChangedRegion { r#box: Rect { x, y, width, height }, found, .. }| {
            let element = found.line().map(|element| format!(": {element}")).unwrap_or_default();
            format!("differs at {x},{y}, {width}x{height}{element}")
        });
        let more = self.region_count.saturating_sub(self.regions.len());
        lines.chain((more > 0).then(|| format!("and in {more} smaller regions"))).collect()
    }
}

/// A node of an earlier version leaves out a scale of 1.
fn unscaled() -> f64 {
    1.0
}

/// A point, in CSS pixels from the viewport's corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Origin {
    pub x: f64,
    pub y: f64,
}

impl ScreenshotReply {
    pub(crate) const KEPT: &str = "never";

    pub(crate) fn scale_line_of_view(scale: f64) -> String {
        Self { scale, origin: Some(Origin::default()), ..Self::default() }.scale_line()
    }

    /// Says how a pixel of the image becomes a point to click.
    pub(crate) fn scale_line(&self) -> String {
        let rounded = |number: f64| (number * 1e4).round() / 1e4 + 0.0;
        let scale = rounded(self.scale);
        let Some(Origin { x, y }) = self.origin else { return format!("scale {scale}") };
        let steps = [
            (scale != 1.0).then(|| format!("divide image pixels by {scale}")),
            ((x, y) != (0.0, 0.0)).then(|| format!("add {},{}", rounded(x), rounded(y))),
        ];
        match steps.into_iter().flatten().reduce(|first, second| format!("{first}, then {second}")) {
            Some(steps) => format!("scale {scale}: for x and y, {steps}"),
            None => "scale 1: image pixels are x and y".to_owned(),
        }
    }
}

/// The refs that are drawn on a picture.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Labels {
    /// Always true.
    pub labels: bool,
    pub labels_count: usize,
    pub labels_skipped: usize,
    pub annotations: Vec<Label>,
}

/// One ref on a picture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Label {
    #[serde(rename = "ref")]
    pub reference: Ref,
    pub number: u32,
    pub role: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// In pixels of the image.
    pub r#box: Rect,
}

impl Screenshot {
    pub(crate) const MAX_EARLIER_BYTES: u64 = 16 << 20;

    /// The type that was asked for, by name or by the ending of `path`.
    pub(crate) fn wanted_type(&self) -> Option<ImageType> {
        self.image_type.or_else(|| match ending_of(self.path.as_deref()?)?.as_str() {
            "png" => Some(ImageType::Png),
            "jpg" | "jpeg" => Some(ImageType::Jpeg),
            _ => None,
        })
    }

    pub(crate) fn compares(&self) -> bool {
        self.compare.is_some() || self.compare_base64.is_some()
    }

    pub(crate) fn is_of_element(&self) -> bool {
        self.element.is_some() || self.selector.is_some()
    }
}

impl Request for Screenshot {
    type Reply = OnPage<ScreenshotReply>;

    fn check(&self) -> Result<()> {
        let has_other_area = self.full_page || self.is_of_element();
        require(self.clip.is_none() || !has_other_area, "clip goes with none of fullPage, ref and element")?;
        require(!(self.full_page && self.is_of_element()), "fullPage is not supported for element screenshots")?;
        require(self.compare.is_none() || self.compare_base64.is_none(), "give either compare or compareBase64")?;
        require(!(self.labels && self.compares()), "labels do not go with compare, as they would hide changes")?;
        // A threshold of 0 is what a model writes for "not set".
        let threshold = self.threshold.unwrap_or_default();
        require(threshold == 0.0 || self.compares(), "threshold goes only with compare")?;
        require((0.0..=100.0).contains(&threshold), "threshold is a percentage of the pixels, from 0 to 100")?;
        let endings: &[&str] = match self.image_type {
            Some(ImageType::Png) => &["png"],
            Some(ImageType::Jpeg) => &["jpg", "jpeg"],
            None => &["png", "jpg", "jpeg"],
        };
        check_ending(self.path.as_deref(), endings)
    }

    /// An element is scrolled into view, which changes the page.
    fn class(&self) -> OperationClass {
        if self.is_of_element() { OperationClass::Acting } else { OperationClass::Reading }
    }
}

fn ending_of(path: &str) -> Option<String> {
    Some(Path::new(path).extension()?.to_str()?.to_ascii_lowercase())
}

/// Refuses a name that promises another format than the file will have.
pub(super) fn check_ending(path: Option<&str>, fitting: &[&str]) -> Result<()> {
    const FORMATS: &str = "avi avif bmp gif jpeg jpg mkv mov mp4 pdf png svg tif tiff webm webp";
    let Some(ending) = path.and_then(ending_of) else { return Ok(()) };
    require_or(
        fitting.contains(&&*ending) || !FORMATS.split(' ').any(|format| format == ending),
        format!("the file's name ends in .{ending}, which is not its format"),
        &format!("end it in .{}", fitting.join(" or .")),
    )
}

/// Print the page to a PDF file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Pdf {
    /// Where to save it, in an allowed folder.
    pub path: Option<String>,
    /// Also gives the file in the reply.
    #[schemars(extend("x-mcp" = "refused"))]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub inline: bool,
}

/// A saved PDF.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PdfReply {
    pub path: PathBuf,
    /// What the PDF lacks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Where the file went that had this name before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_aside: Option<PathBuf>,
    /// With `inline`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_base64: Option<String>,
}

impl Request for Pdf {
    type Reply = OnPage<PdfReply>;

    fn check(&self) -> Result<()> {
        check_ending(self.path.as_deref(), &["pdf"])
    }
}

/// Outline an element for three seconds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "highlight", example = "tabhand highlight e12")]
pub struct Highlight {
    /// the element
    #[argh(positional, arg_name = "target")]
    #[serde(rename = "ref")]
    pub element: Locator,
}

impl Request for Highlight {
    type Reply = OnPage<Found>;
}
