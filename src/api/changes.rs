//! What changed in a page, as data and as the text of `changes`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::quote::{inert, quoted};

/// One part of what an observed call changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum Change {
    /// Something that the page itself does not show, such as a failed request or a new tab.
    Event { text: String },
    /// An alert, a confirm or a prompt came up.
    Dialog {
        text: String,
        /// It waits for an answer.
        is_open: bool,
    },
    /// A file was saved.
    Downloaded {
        path: String,
        /// The file stayed on a node, and the path is the node's.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        on_node: bool,
    },
    /// The tab is at another address.
    Page { title: String, url: String },
    /// Alerts, notices and fields with an error that came or changed.
    Alerts { lines: Vec<String> },
    /// Elements that changed, moved or went, under a heading for each.
    Differences { lines: Vec<String> },
    /// Elements that came.
    Added { lines: Vec<String> },
    /// A short view of a page that was just reached.
    Overview { lines: Vec<OverviewLine> },
}

/// A line of a short view.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OverviewLine {
    pub text: String,
    /// It is an alert, a notice or a field with an error.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_alert: bool,
}

impl Change {
    /// The text that `changes` would have.
    pub fn text_of(changes: &[Self]) -> String {
        let parts: Vec<_> = changes.iter().map(Self::text).filter(|text| !text.is_empty()).collect();
        if parts.is_empty() { "nothing changed".to_owned() } else { parts.join("\n") }
    }

    pub(crate) fn text(&self) -> String {
        match self {
            Self::Event { text } | Self::Dialog { text, .. } => text.clone(),
            Self::Alerts { lines } => format!("{}\n{}", Self::ALERTS_HEADING, lines.join("\n")),
            Self::Downloaded { path, on_node } => {
                format!("downloaded: {}{}", inert(path), if *on_node { " (on the node)" } else { "" })
            }
            Self::Page { title, url } => format!("page {} at {}", quoted(title), inert(url)),
            Self::Differences { lines } => lines.join("\n"),
            Self::Added { lines } => format!("{}\n{}", Self::ADDED_HEADING, lines.join("\n")),
            Self::Overview { lines } => lines.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n"),
        }
    }

    /// What must be told even to a caller who does not ask what changed.
    pub(crate) fn news(&self) -> Vec<String> {
        let alert = |line: &String| {
            let line = line.trim_start().trim_start_matches("- ");
            format!("alert: {}", line.strip_prefix("alert ").unwrap_or(line))
        };
        match self {
            Self::Event { .. } | Self::Dialog { .. } | Self::Downloaded { .. } => vec![self.text()],
            Self::Alerts { lines } => lines.iter().map(alert).collect(),
            Self::Overview { lines } => {
                lines.iter().filter(|line| line.is_alert).map(|line| alert(&line.text)).collect()
            }
            Self::Page { .. } | Self::Differences { .. } | Self::Added { .. } => Vec::new(),
        }
    }

    pub(crate) const ALERTS_HEADING: &str = "alerts:";
    pub(crate) const ADDED_HEADING: &str = "added:";
}
