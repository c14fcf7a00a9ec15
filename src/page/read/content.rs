//! Reads a page's text, or the details of one element.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::{document, open_closed_roots, pdf};
use crate::api::values::refs::Ref;
use crate::api::{ElementFacts, Result};
use crate::mask::{self, Place};
use crate::page::{Frame, State, Tab, World};
use crate::runtime::deadline::Deadline;
use crate::runtime::join::join_all;

/// How long `text` waits for PDFs that are still loading.
const TIME_FOR_PDFS: Duration = Duration::from_secs(10);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TextRequest {
    pub selector: Option<String>,
    pub markdown: bool,
    /// Both in UTF-16 units.
    pub offset: u64,
    pub max_chars: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Excerpt {
    pub text: String,
    /// The offset that continues a text which was cut.
    pub next_offset: Option<u64>,
    /// What a person can see there that the text leaves out.
    pub note: Option<String>,
}

impl Excerpt {
    fn of(utf16_len: &[u16], &TextRequest { offset, max_chars, .. }: &TextRequest) -> Self {
        let [start, mut end] = [offset, offset.saturating_add(max_chars)].map(|at| utf16_len.len().min(at as usize));
        let splits_pair = utf16_len.get(end).is_some_and(|unit| (0xdc00..0xe000).contains(unit));
        end -= usize::from(splits_pair && end > start + 1);
        let next_offset = (end < utf16_len.len()).then_some(end as u64);
        Self { text: String::from_utf16_lossy(&utf16_len[start..end]), next_offset, note: None }
    }
}

impl Tab {
    /// The text of the page or of an element, and then that of the PDFs in it.
    pub async fn text(
        self: &Arc<Self>,
        root: Option<&Ref>,
        request: &TextRequest,
        deadline: Deadline,
    ) -> Result<Excerpt> {
        let has_pdf = || self.read(|state| state.frames.iter().any(|frame| frame.is_pdf));
        if !has_pdf() {
            let excerpt = self.masked_text(root, request, &[]).await;
            // In a tab that was just attached, the frames become known only now.
            if !has_pdf() {
                return excerpt;
            }
        }
        let (world, key) = match root {
            Some(reference) => self.readable_element(reference).await.map(|it| (it.world, Some(it.key)))?,
            None => (self.main_world().await?, None),
        };
        let (owners, pdfs) = self.pdfs_in(world.clone(), request.selector.as_deref(), key).await?;
        if pdfs.is_empty() {
            return self.masked_text(root, request, &[]).await;
        }
        let (mut texts, mut notes) = (Vec::new(), Vec::new());
        if !self.shows_pdf(&world) {
            let whole =
                TextRequest { selector: request.selector.clone(), offset: 0, max_chars: u32::MAX.into(), ..*request };
            let Excerpt { text, note, .. } = self.masked_text(root, &whole, &owners).await?;
            texts.extend(Some(text).filter(|text| !text.is_empty()));
            notes.extend(note.filter(|_| request.offset == 0));
        }
        let end = pdf::shortly_before(deadline).min(Instant::now() + TIME_FOR_PDFS);
        for outcome in join_all(pdfs.iter().map(|world| self.pdf_extraction(world).outcome_by(end))).await {
            match outcome {
                Ok(text) => texts.push(mask::text(Place::Page, &text).into_owned()),
                Err(lack) => notes.push(lack.note().to_owned()),
            }
        }
        notes.dedup();
        let utf16: Vec<u16> = texts.join("\n\n").encode_utf16().collect();
        Ok(Excerpt { note: (!notes.is_empty()).then(|| notes.join("; ")), ..Excerpt::of(&utf16, request) })
    }

    /// The PDFs that a document is or shows at any depth, and the keys of its own frames that are nothing but a PDF.
    fn pdfs_in<'a>(
        self: &'a Arc<Self>,
        world: World,
        selector: Option<&'a str>,
        key: Option<i64>,
    ) -> BoxFuture<'a, Result<(Vec<i64>, Vec<World>)>> {
        Box::pin(async move {
            let mut frames = if self.shows_pdf(&world) { Vec::new() } else { self.frames_in(&world).await };
            frames.retain(|(_, frame)| self.read(|state| leads_to_pdf(state, frame)));
            let holders: Vec<_> = frames.iter().map(|(owner, _)| *owner).collect();
            let shown: Vec<i64> = world.call("read/text.shownFrames", (selector, key, holders)).await?;
            let (mut owners, mut pdfs) = (Vec::new(), Vec::from_iter(self.shows_pdf(&world).then(|| world.clone())));
            for (owner, frame) in shown.iter().filter_map(|key| frames.iter().find(|(owner, _)| owner == key)) {
                let is_readable = self.check_frame(frame).await.is_ok()
                    && (frame.session == *world.session() || document::responds(&world, frame).await);
                if is_readable
                    && let Ok(inner) = self.world(frame).await
                    && let Ok((_, found)) = self.pdfs_in(inner, None, None).await
                {
                    owners.extend(frame.is_pdf.then_some(*owner));
                    pdfs.extend(found);
                }
            }
            Ok((owners, pdfs))
        })
    }

    /// If there are secrets to mask, we mask first and cut afterwards. Otherwise an offset could expose a part of one.
    async fn masked_text(
        self: &Arc<Self>,
        root: Option<&Ref>,
        request: &TextRequest,
        pdf_owners: &[i64],
    ) -> Result<Excerpt> {
        if !mask::affects_pages() {
            return self.cut_text(root, request, pdf_owners).await;
        }
        let wanted = request.offset.saturating_add(request.max_chars).saturating_add(mask::OVERLAP as u64);
        let mut start = TextRequest { selector: request.selector.clone(), offset: 0, max_chars: wanted, ..*request };
        loop {
            let Excerpt { text, next_offset, note } = self.cut_text(root, &start, pdf_owners).await?;
            let utf16_len: Vec<u16> = mask::text(Place::Page, &text).encode_utf16().collect();
            if next_offset.is_none() || utf16_len.len() as u64 >= wanted {
                return Ok(Excerpt { note: note.filter(|_| request.offset == 0), ..Excerpt::of(&utf16_len, request) });
            }
            start.max_chars = start.max_chars.saturating_mul(2);
        }
    }

    async fn cut_text(
        self: &Arc<Self>,
        root: Option<&Ref>,
        request: &TextRequest,
        pdf_owners: &[i64],
    ) -> Result<Excerpt> {
        let Some(reference) = root else {
            let read = || async {
                Box::pin(self.find_secrets()).await;
                self.ask("read/text.text", (request, (), pdf_owners)).await
            };
            let opened = async {
                let world = self.main_world().await?;
                open_closed_roots(&world, world.call("read/text.findPossibleShadowHosts", ()).await?).await
            };
            let (excerpt, opened) = tokio::join!(read(), opened);
            return if opened.unwrap_or(false) { read().await } else { excerpt };
        };
        let element = self.readable_element(reference).await?;
        element.world.call("read/text.text", (request, element.key, pdf_owners)).await
    }

    pub async fn facts(self: &Arc<Self>, reference: &Ref) -> Result<ElementFacts> {
        let element = self.readable_element(reference).await?;
        let mut facts: ElementFacts = element.world.call("read/inspect.inspect", (element.key,)).await?;
        // The masking of replies skips some keys, and an attribute may have such a name.
        facts.attributes.values_mut().for_each(|value| mask::in_place(Place::Page, value));
        facts.r#box = self.box_in_viewport(&element.world, facts.r#box).await?;
        Ok(facts)
    }
}

/// Whether the frame, or one inside it, shows a PDF.
fn leads_to_pdf(state: &State, outer: &Frame) -> bool {
    let frames = &state.frames;
    frames.iter().filter(|frame| frame.is_pdf).any(|pdf| {
        let lineage = std::iter::successors(Some(pdf), |frame| frames.get(frame.parent.as_ref()?));
        lineage.take(frames.iter().count()).any(|frame| frame.id == outer.id)
    })
}
