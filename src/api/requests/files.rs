//! Uploads and downloads.

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::fields::required;
use crate::api::request::require;
use crate::api::{Effects, Locator, OnTab, Request, Result, Shortfall};

/// Each file is held open until the page has it.
const MOST_FILES: usize = 100;

/// Give files to a page. Without an element, they wait for the tab's next file chooser.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[serde(rename_all = "camelCase")]
#[argh(subcommand, name = "upload", example = "tabhand upload report.pdf --ref e12")]
pub struct Upload {
    /// files, or one folder, in an allowed folder or in the uploads folder, which `tabhand doctor` names
    #[argh(positional, arg_name = "path")]
    pub paths: Vec<String>,
    /// a file input, a drop zone, or whatever opens a chooser when it is clicked
    #[argh(option, long = "ref", arg_name = "target")]
    #[serde(rename = "ref")]
    pub trigger: Option<Locator>,
    /// a file input, which is set without a click
    #[argh(option, arg_name = "target")]
    pub input_ref: Option<Locator>,
    /// a file input by CSS selector, even a hidden one
    #[argh(option, long = "element", arg_name = "css")]
    #[serde(rename = "element")]
    pub selector: Option<String>,
}

/// What became of the files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UploadReply {
    /// They wait for the chooser of the tab's next action.
    pub armed: bool,
    /// If a folder was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files_in_folder: Option<usize>,
    #[serde(flatten)]
    pub effects: Effects,
}

impl Upload {
    pub(crate) fn elements_named(&self) -> usize {
        self.trigger.iter().count() + self.input_ref.iter().count() + self.selector.iter().count()
    }
}

impl Request for Upload {
    type Reply = OnTab<UploadReply>;

    fn check(&self) -> Result<()> {
        require(self.elements_named() <= 1, "give only one of ref, inputRef and element")?;
        require((1..=MOST_FILES).contains(&self.paths.len()), format!("paths must name 1 to {MOST_FILES} files"))
    }

    fn shortfall(reply: &Self::Reply) -> Option<Shortfall> {
        reply.effects.shortfall()
    }
}

/// Click an element and save the download that it starts, or save the document that the tab shows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Download {
    /// The link or button.
    #[serde(rename = "ref")]
    pub element: Option<Locator>,
    /// Where to put the file, inside the downloads folder or an allowed folder's downloads. Required with `ref`.
    pub path: Option<String>,
    /// Saves what the tab shows, if it is at `expectedUrl`. There, `*` stands for any address.
    #[schemars(extend("x-mcp" = "refused"))]
    pub current_document: bool,
    #[schemars(extend("x-mcp" = "refused"))]
    pub expected_url: Option<String>,
}

impl Download {
    pub(crate) const ANY_URL: &str = "*";

    /// Saves the document that the tab shows, wherever that is.
    pub fn of_document(path: Option<String>) -> Self {
        Self { element: None, path, current_document: true, expected_url: Some(Self::ANY_URL.to_owned()) }
    }
}

impl Request for Download {
    type Reply = OnTab<Effects>;

    fn check(&self) -> Result<()> {
        if self.current_document {
            require(self.element.is_none(), "give either ref or currentDocument")?;
            return required(self.expected_url.as_ref(), "expectedUrl").map(drop);
        }
        require(self.expected_url.is_none(), "expectedUrl goes only with currentDocument")?;
        required(self.path.as_ref(), "path")?;
        required(self.element.as_ref(), "ref").map(drop)
    }

    fn shortfall(reply: &Self::Reply) -> Option<Shortfall> {
        reply.shortfall()
    }
}

/// Wait for the tab's next download, and save it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "waitfordownload", example = "tabhand waitfordownload export.csv")]
pub struct WaitForDownload {
    /// where to put it, inside the downloads folder or an allowed folder's downloads (default: a fresh name)
    #[argh(positional)]
    pub path: Option<String>,
}

impl Request for WaitForDownload {
    type Reply = OnTab<Effects>;

    fn shortfall(reply: &Self::Reply) -> Option<Shortfall> {
        reply.shortfall()
    }
}
