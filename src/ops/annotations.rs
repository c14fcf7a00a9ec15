//! Pictures that a person marked up in the live view, for an agent to fetch.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::SystemTime;

use super::{Context, Handler};
use crate::api::{Annotation, Done, Failure, ListAnnotations, ListAnnotationsReply, Markup, Result};
use crate::host::folders::write_atomically;
use crate::host::home::Home;
use crate::host::media::keep_media;
use crate::runtime::sync::Locked;

const KEPT: usize = 20;
const MOST_MARKED: usize = 100;
/// It has to fit into a reply of the MCP tool.
const LONGEST_NOTE: usize = 10_000;
const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

/// Like the refs in them, they end with the daemon; the pictures of saved ones stay.
#[derive(Default)]
pub struct Annotations {
    /// Newest first, each with the id that the view gave it.
    saved: Mutex<VecDeque<(String, Annotation)>>,
}

impl Annotations {
    pub fn save(&self, home: &Home, id: String, markup: Markup, png: &[u8]) -> Result<PathBuf> {
        if !png.starts_with(PNG_SIGNATURE) {
            return Err(Failure::invalid("the picture is not a PNG"));
        }
        if markup.refs.len() > MOST_MARKED {
            return Err(Failure::invalid(format!("mark at most {MOST_MARKED} elements")));
        }
        let length = markup.note.chars().count();
        if length > LONGEST_NOTE {
            return Err(Failure::invalid(format!("the note has {length} characters, and may have {LONGEST_NOTE}")));
        }
        let mut saved = self.saved.locked();
        // Two views can each go on with one draft, so a note is replaced only by one that has all of it.
        let earlier = saved.iter().position(|(its, it)| *its == id && markup.note.starts_with(&it.markup.note));
        let path = match earlier.and_then(|at| saved[at].1.path.clone()) {
            Some(path) => write_atomically(&path, png).map(|()| path)?,
            None => keep_media(home, "annotation", "png", png)?,
        };
        earlier.and_then(|at| saved.remove(at));
        let created_at = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        saved.push_front((id, Annotation { path: Some(path.clone()), node_path: None, created_at, markup }));
        saved.truncate(KEPT);
        Ok(path)
    }
}

impl Handler for ListAnnotations {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let saved = cx.service.annotations.saved.locked();
        let annotations = saved
            .iter()
            .map(|(_, annotation)| annotation)
            .filter(|it| cx.sees_tab(&it.markup.target_id))
            .take(self.limit.unwrap_or(KEPT))
            .cloned()
            .collect();
        Ok(Done::with(ListAnnotationsReply { annotations }))
    }
}
