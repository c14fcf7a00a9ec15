//! Pictures that a person marked up in the live view, for an agent to fetch.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::SystemTime;

use super::{Context, Handler};
use crate::api::{Annotation, Done, Failure, ListAnnotations, ListAnnotationsReply, Markup, Result};
use crate::host::home::Home;
use crate::host::media::keep_media;
use crate::runtime::sync::Locked;

const KEPT: usize = 20;
const MOST_MARKED: usize = 100;
const LONGEST_NOTE: usize = 2000;
const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

/// Like the refs in them, they end with the daemon; the pictures of saved ones stay.
#[derive(Default)]
pub struct Annotations {
    /// Newest first.
    saved: Mutex<VecDeque<Annotation>>,
}

impl Annotations {
    pub fn save(&self, home: &Home, markup: Markup, png: &[u8]) -> Result<PathBuf> {
        if !png.starts_with(PNG_SIGNATURE) {
            return Err(Failure::invalid("the picture is not a PNG"));
        }
        if markup.refs.len() > MOST_MARKED || markup.note.chars().count() > LONGEST_NOTE {
            return Err(Failure::invalid(format!(
                "mark at most {MOST_MARKED} elements, with a note of {LONGEST_NOTE} characters"
            )));
        }
        let path = keep_media(home, "annotation", "png", png)?;
        let created_at = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let mut saved = self.saved.locked();
        saved.push_front(Annotation { path: Some(path.clone()), node_path: None, created_at, markup });
        saved.truncate(KEPT);
        Ok(path)
    }
}

impl Handler for ListAnnotations {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let saved = cx.service.annotations.saved.locked();
        let annotations = saved
            .iter()
            .filter(|it| cx.sees_tab(&it.markup.target_id))
            .take(self.limit.unwrap_or(KEPT))
            .cloned()
            .collect();
        Ok(Done::with(ListAnnotationsReply { annotations }))
    }
}
