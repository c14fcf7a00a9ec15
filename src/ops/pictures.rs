//! Screenshots, PDFs and highlights.

use std::path::PathBuf;
use std::sync::Arc;

use data_encoding::BASE64;

use super::snapshot::role_refs;
use super::{Context, Handler, comparison, on_page};
use crate::api::{Failure, FailureKind, Highlight, ImageType, Pdf, PdfReply, Ref, Result, Screenshot, ScreenshotReply};
use crate::history::Deed;
use crate::host::media::{PICTURES_EXPIRE, create_media, save_media};
use crate::host::safe_paths::{Destination, SavedKind};
use crate::page::Tab;
use crate::page::capture::comparison::Difference;
use crate::page::capture::screenshot::{Area, Encoding, Picture};
use crate::page::input::Subject;
use crate::runtime::deadline::Deadline;
use crate::runtime::on_drop::OnDrop;
use crate::snapshot::naming::Use;

const MOST_INLINE_BYTES: u64 = 64 << 20;

impl Handler for Screenshot {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let earlier = comparison::earlier_picture(&self, cx)?;
        let wanted = earlier.as_ref().map(|earlier| earlier.image_type).or(self.wanted_type()).unwrap_or_default();
        let kind = if wanted == ImageType::Png { SavedKind::Png } else { SavedKind::Jpeg };
        let destination = self.path.as_ref().map(|path| cx.picture_destination(path, kind)).transpose()?;
        let tab = cx.tab().await?;
        let deadline = cx.deadline();
        // An action must not aim at a page that is being scrolled through, or that a clip has moved.
        let _lock = if self.is_of_view() { None } else { Some(tab.lock_for_action(deadline).await?) };
        let root = cx.locate_optional(&tab, self.element.as_ref(), deadline).await?;
        let area = self.bring_into_view(&tab, root, deadline).await?;
        // A caller that names the file, or writes it itself, must get the type that the name promises.
        let encoding = if destination.is_some() || self.inline { Encoding::Exactly } else { Encoding::Preferably };
        let taken = tab.run(deadline, "the screenshot", async {
            if let Some(earlier) = &earlier {
                return Box::pin(tab.compare(&area, earlier)).await;
            }
            let refs = if self.labels { Some(role_refs(&tab, root, deadline).await?) } else { None };
            Ok((tab.screenshot_as(&area, encoding(wanted), refs).await?, Difference::default()))
        });
        let (picture, difference) = taken.await?;
        let (comparison, diff_path) = match &earlier {
            Some(earlier) => {
                let threshold = self.threshold.unwrap_or_default();
                let report = comparison::report(&tab, (earlier, &picture), difference, threshold, deadline);
                Box::pin(report).await.map(|(comparison, path)| (Some(comparison), path))?
            }
            None => (None, None),
        };
        let Picture { bytes, image_type, scale, origin, labels, note, .. } = picture;
        let expires = if destination.is_some() { ScreenshotReply::KEPT } else { PICTURES_EXPIRE }.to_owned();
        let saved = save(&tab, image_type.extension(), &bytes).await?;
        let Delivery { path, moved_aside, file_base64 } = deliver(saved, destination, self.inline).await?;
        // A replay would stop at a comparison that has failed.
        let has_failed = comparison.as_ref().is_some_and(|comparison| !comparison.matches);
        let found = if has_failed { cx.found() } else { cx.record(&tab, Deed::Screenshot(&self)) };
        let reply = ScreenshotReply {
            path,
            expires,
            scale,
            origin,
            note,
            labels,
            found,
            moved_aside,
            comparison,
            diff_path,
            file_base64,
        };
        on_page(&tab, reply).await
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

pub(super) struct Delivery {
    pub path: PathBuf,
    pub moved_aside: Option<PathBuf>,
    pub file_base64: Option<String>,
}

/// Takes a finished file of ours to where the caller wants it.
pub(super) async fn deliver(finished: PathBuf, destination: Option<Destination>, is_inline: bool) -> Result<Delivery> {
    let stays = |failure: Failure| failure.noting(format!("the file is at {}", finished.display()));
    let mut delivery = Delivery { path: finished.clone(), moved_aside: None, file_base64: None };
    if is_inline {
        if finished.metadata().is_ok_and(|found| found.len() > MOST_INLINE_BYTES) {
            return Err(stays(Failure::new(FailureKind::TooLarge, "a file in a reply may have at most 64 MiB")));
        }
        let content = std::fs::read(&finished).map_err(Failure::while_trying("read the file")).map_err(stays)?;
        delivery.file_base64 = Some(BASE64.encode(&content));
    }
    if let Some(destination) = destination {
        let destination = destination.receive_async(finished.clone()).await.map_err(stays)?;
        (delivery.path, delivery.moved_aside) = (destination.path().into(), destination.moved_aside());
    }
    Ok(delivery)
}

impl Handler for Pdf {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        cx.profile()?.require_full_access("printing to PDF")?;
        let destination = self.path.as_ref().map(|path| cx.picture_destination(path, SavedKind::Pdf)).transpose()?;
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
        let Delivery { path, moved_aside, file_base64 } = deliver(path, destination, self.inline).await?;
        cx.record(&tab, Deed::Pdf(self.path.as_deref()));
        on_page(&tab, PdfReply { path, note, moved_aside, file_base64 }).await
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
