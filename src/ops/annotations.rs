//! Pictures that a person marked up in the live view, for an agent to fetch.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{Context, Done, Method, Operation, OperationClass};
use crate::error::{Error, Result};
use crate::host::folders::keep_media;
use crate::host::home::Home;
use crate::page::read::survey::Feature;
use crate::runtime::sync::Locked;

const KEPT: usize = 20;
const MOST_MARKED: usize = 100;
const LONGEST_NOTE: usize = 2000;
const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

/// What goes with the picture.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Markup {
    profile: String,
    target_id: String,
    url: String,
    note: String,
    /// The elements that were pointed at or circled.
    refs: Vec<Feature>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Annotation {
    path: PathBuf,
    created_at: String,
    #[serde(flatten)]
    markup: Markup,
}

/// Like the refs in them, they end with the daemon; the pictures of saved ones stay.
#[derive(Default)]
pub struct Annotations {
    /// Newest first.
    saved: Mutex<VecDeque<Annotation>>,
}

impl Annotations {
    pub fn save(&self, home: &Home, markup: Markup, png: &[u8]) -> Result<PathBuf> {
        if !png.starts_with(PNG_SIGNATURE) {
            return Err(Error::Invalid("the picture is not a PNG".into()));
        }
        if markup.refs.len() > MOST_MARKED || markup.note.chars().count() > LONGEST_NOTE {
            return Err(Error::Invalid(format!(
                "mark at most {MOST_MARKED} elements, with a note of {LONGEST_NOTE} characters"
            )));
        }
        let path = keep_media(home, "annotation", "png", png)?;
        let created_at = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let mut saved = self.saved.locked();
        saved.push_front(Annotation { path: path.clone(), created_at, markup });
        saved.truncate(KEPT);
        Ok(path)
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct List {
    pub limit: Option<usize>,
}

#[derive(Serialize)]
pub struct Listing {
    annotations: Vec<Annotation>,
}

impl Operation for List {
    const METHOD: Method = Method::Get;
    const PATH: &'static str = "/annotations";
    const NATURE: OperationClass = OperationClass::Enquiry;
    type Reply = Done<Listing>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let saved = cx.service.annotations.saved.locked();
        let annotations = saved
            .iter()
            .filter(|it| cx.sees_tab(&it.markup.target_id))
            .take(self.limit.unwrap_or(KEPT))
            .cloned()
            .collect();
        Ok(Done::with(Listing { annotations }))
    }
}
