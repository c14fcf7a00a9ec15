//! Screenshots, PDFs and highlights.

use std::path::PathBuf;

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::request::require;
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
pub struct ScreenshotReply {
    pub path: PathBuf,
    /// When the file is deleted, in words.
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
    pub(crate) fn is_of_element(&self) -> bool {
        self.element.is_some() || self.selector.is_some()
    }
}

impl Request for Screenshot {
    type Reply = OnPage<ScreenshotReply>;

    fn check(&self) -> Result<()> {
        let has_other_area = self.full_page || self.is_of_element();
        require(self.clip.is_none() || !has_other_area, "clip goes with none of fullPage, ref and element")?;
        require(!(self.full_page && self.is_of_element()), "fullPage is not supported for element screenshots")
    }

    /// An element is scrolled into view, which changes the page.
    fn class(&self) -> OperationClass {
        if self.is_of_element() { OperationClass::Acting } else { OperationClass::Reading }
    }
}

/// Print the page to a PDF file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "pdf", example = "tabhand pdf")]
pub struct Pdf {}

/// A saved PDF.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PdfReply {
    pub path: PathBuf,
    /// What the PDF lacks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Request for Pdf {
    type Reply = OnPage<PdfReply>;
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
