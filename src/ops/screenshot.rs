//! Screenshots, PDFs and highlights.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::snapshot::role_refs;
use super::{Context, Method, Nothing, OnPage, Operation, OperationClass};
use crate::api::fields::{self, Timeout};
use crate::api::values::refs::Ref;
use crate::error::{Error, Result};
use crate::host::folders::{PICTURES_EXPIRE, create_media, save_media};
pub use crate::page::capture::screenshot::ImageType;
use crate::page::capture::screenshot::{Area, Picture};
use crate::page::input::Subject;
use crate::page::{Labels, Tab};
use crate::runtime::deadline::{Deadline, TimeoutRange};
use crate::runtime::on_drop::OnDrop;
use crate::snapshot::RefInfo;

const CAPTURE_TIME: TimeoutRange = TimeoutRange::new(20_000, 500..=120_000);
const PRINT_TIME: TimeoutRange = TimeoutRange::new(40_000, 500..=120_000);
const HIGHLIGHT_TIME: TimeoutRange = TimeoutRange::new(8000, 500..=60_000);

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Screenshot {
    pub full_page: bool,
    #[serde(rename = "ref")]
    pub reference: Option<Ref>,
    /// A CSS selector.
    pub element: Option<String>,
    pub labels: bool,
    #[serde(rename = "type")]
    pub image_type: Option<ImageType>,
    pub timeout_ms: Timeout,
}

#[derive(Serialize)]
pub struct Saved {
    path: PathBuf,
    #[serde(skip_serializing_if = "Option::is_none")]
    expires: Option<&'static str>,
    /// Pixels of the image for each CSS pixel, unless that is 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    scale: Option<f64>,
    /// What the picture lacks.
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    #[serde(flatten)]
    labels: Option<Labels>,
}

impl Operation for Screenshot {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/screenshot";
    const NATURE: OperationClass = OperationClass::Reading;
    type Reply = OnPage<Saved>;

    /// An element is scrolled into view.
    fn nature(&self) -> OperationClass {
        if self.reference.is_some() || self.element.is_some() { OperationClass::Acting } else { Self::NATURE }
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        if self.full_page && (self.reference.is_some() || self.element.is_some()) {
            return Err(Error::Invalid("fullPage is not supported for element screenshots".into()));
        }
        let tab = cx.tab().await?;
        let deadline = CAPTURE_TIME.start(self.timeout_ms.0);
        // An action must not aim at a page that is being scrolled through.
        let _turn = if self.is_of_view() { None } else { Some(tab.turn(deadline).await?) };
        let area = self.bring_into_view(&tab, deadline).await?;
        let picture = tab.run(deadline, "the screenshot", async {
            let refs = if self.labels { Some(role_refs(&tab, self.reference, deadline).await?) } else { None };
            tab.screenshot(&area, self.image_type.unwrap_or_default(), refs).await
        });
        let Picture { bytes, image_type, scale, labels, note, .. } = picture.await?;
        let path = save(&tab, image_type.extension(), &bytes).await?;
        OnPage::with(
            &tab,
            Saved { path, expires: Some(PICTURES_EXPIRE), scale: (scale != 1.0).then_some(scale), note, labels },
        )
        .await
    }
}

impl Screenshot {
    fn is_of_view(&self) -> bool {
        !self.full_page && self.reference.is_none() && self.element.is_none()
    }

    async fn bring_into_view(&self, tab: &Arc<Tab>, deadline: Deadline) -> Result<Area> {
        let input = tab.input(deadline);
        let subject = match (&self.reference, &self.element) {
            (Some(reference), _) => input.subject(reference).await?,
            (None, Some(selector)) => Subject {
                element: tab.run(deadline, "the element", tab.first_matching(selector)).await?,
                name: format!("{selector:?}"),
            },
            (None, None) => return Ok(if self.full_page { Area::Page } else { Area::View }),
        };
        input.reveal(&subject).await?;
        Ok(Area::Element(subject.element))
    }
}

/// The picture that goes with a snapshot.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LabelledView {
    image_path: PathBuf,
    image_type: ImageType,
    #[serde(flatten)]
    labels: Option<Labels>,
}

impl LabelledView {
    pub async fn of(tab: &Arc<Tab>, refs: Vec<RefInfo>) -> Result<Self> {
        let picture = tab.screenshot(&Area::View, ImageType::Png, Some(refs));
        let Picture { bytes, image_type, labels, .. } =
            tab.run(CAPTURE_TIME.start(None), "the screenshot", picture).await?;
        Ok(Self { image_path: save(tab, image_type.extension(), &bytes).await?, image_type, labels })
    }
}

/// Nothing reaches the disk if the tab has meanwhile gone to a denied page.
async fn save(tab: &Tab, extension: &str, content: &[u8]) -> Result<PathBuf> {
    tab.check_url().await?;
    save_media(&tab.environment.home, extension, content)
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Pdf {
    pub timeout_ms: Timeout,
}

impl Operation for Pdf {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/pdf";
    const NATURE: OperationClass = OperationClass::Reading;
    type Reply = OnPage<Saved>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        cx.profile()?.require_full_access("printing to PDF")?;
        let tab = cx.tab().await?;
        let deadline = PRINT_TIME.start(self.timeout_ms.0);
        let _turn = tab.turn(deadline).await?;
        let printed = tab.run(deadline, "the PDF", async {
            let (pdf, note) = tab.pdf().await?;
            tab.check_url().await?;
            let (path, mut file) = create_media(&tab.environment.home, "pdf")?;
            let unfinished = OnDrop::new(|| drop(std::fs::remove_file(&path)));
            pdf.copy_to(&mut file).await?;
            unfinished.defuse();
            Ok((path, note))
        });
        let (path, note) = printed.await?;
        OnPage::with(&tab, Saved { path, expires: None, scale: None, note, labels: None }).await
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Highlight {
    #[serde(rename = "ref")]
    pub reference: Option<Ref>,
    pub timeout_ms: Timeout,
}

impl Operation for Highlight {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/highlight";
    const NATURE: OperationClass = OperationClass::Acting;
    type Reply = OnPage<Nothing>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let reference = fields::required(self.reference, "ref")?;
        let (tab, deadline) = (cx.tab().await?, HIGHLIGHT_TIME.start(self.timeout_ms.0));
        let input = tab.input(deadline);
        let subject = input.subject(&reference).await?;
        input.reveal(&subject).await?;
        let element = subject.element;
        tab.run(deadline, "the highlight", element.world.call::<()>("capture.highlight", (element.key, reference)))
            .await?;
        OnPage::with(&tab, Nothing {}).await
    }
}
