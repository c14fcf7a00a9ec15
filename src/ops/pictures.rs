//! Screenshots, PDFs and highlights.

use std::path::PathBuf;
use std::sync::Arc;

use super::snapshot::role_refs;
use super::{Context, Handler, on_page};
use crate::api::{Highlight, Pdf, PdfReply, Ref, Result, Screenshot, ScreenshotReply};
use crate::history::Deed;
use crate::host::media::{PICTURES_EXPIRE, create_media, save_media};
use crate::page::Tab;
use crate::page::capture::screenshot::{Area, Picture};
use crate::page::input::Subject;
use crate::runtime::deadline::Deadline;
use crate::runtime::on_drop::OnDrop;
use crate::snapshot::naming::Use;

impl Handler for Screenshot {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let tab = cx.tab().await?;
        let deadline = cx.deadline();
        // An action must not aim at a page that is being scrolled through, or that a clip has moved.
        let _lock = if self.is_of_view() { None } else { Some(tab.lock_for_action(deadline).await?) };
        let root = cx.locate_optional(&tab, self.element.as_ref(), deadline).await?;
        let area = self.bring_into_view(&tab, root, deadline).await?;
        let picture = tab.run(deadline, "the screenshot", async {
            let refs = if self.labels { Some(role_refs(&tab, root, deadline).await?) } else { None };
            tab.screenshot(&area, self.image_type.unwrap_or_default(), refs).await
        });
        let Picture { bytes, image_type, scale, origin, labels, note, .. } = picture.await?;
        let path = save(&tab, image_type.extension(), &bytes).await?;
        on_page(
            &tab,
            ScreenshotReply {
                path,
                expires: PICTURES_EXPIRE.to_owned(),
                scale,
                origin,
                note,
                labels,
                found: cx.record(&tab, Deed::Screenshot(&self)),
            },
        )
        .await
    }
}

impl Screenshot {
    fn is_of_view(&self) -> bool {
        !self.full_page && !self.is_of_element() && self.clip.is_none()
    }

    async fn bring_into_view(&self, tab: &Arc<Tab>, root: Option<Ref>, deadline: Deadline) -> Result<Area> {
        let input = tab.input(deadline);
        let subject = match (root, &self.selector) {
            (Some(root), _) => input.subject(root, root.to_string()).await?,
            (None, Some(selector)) => Subject {
                element: tab.run(deadline, "the element", tab.first_matching(selector)).await?,
                name: format!("{selector:?}"),
            },
            (None, None) if self.full_page => return Ok(Area::Page),
            (None, None) => return Ok(self.clip.map_or(Area::View, |clip| Area::Region(clip.0))),
        };
        input.reveal(&subject).await?;
        Ok(Area::Element(subject.element))
    }
}

/// Nothing reaches the disk if the tab has meanwhile gone to a denied page.
pub(super) async fn save(tab: &Tab, extension: &str, content: &[u8]) -> Result<PathBuf> {
    tab.check_url().await?;
    save_media(&tab.environment.home, extension, content)
}

impl Handler for Pdf {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        cx.profile()?.require_full_access("printing to PDF")?;
        let tab = cx.tab().await?;
        let deadline = cx.deadline();
        let _lock = tab.lock_for_action(deadline).await?;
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
        cx.record(&tab, Deed::Pdf);
        on_page(&tab, PdfReply { path, note }).await
    }
}

impl Handler for Highlight {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let (tab, deadline) = (cx.tab().await?, cx.deadline());
        let input = tab.input(deadline);
        let reference = cx.locate(&tab, &self.element, Use::Read, deadline).await?;
        let subject = input.subject(reference, reference.to_string()).await?;
        input.reveal(&subject).await?;
        let element = subject.element;
        tab.run(deadline, "the highlight", element.world.call::<()>("capture.highlight", (element.key, reference)))
            .await?;
        on_page(&tab, cx.found()).await
    }
}
