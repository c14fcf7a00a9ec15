//! Actions on the tab as a whole. They send no input.

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Kind, UnderPlaywright};
use crate::api::request::require;
use crate::api::{ActReply, Locator, LocatorOrSelector, Result};

const LARGEST_VIEWPORT: u32 = 8192;

/// Run JavaScript in the page, and give its result as JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "evaluate")]
#[argh(example = "tabhand evaluate --fn document.title\ntabhand evaluate --fn 'el => el.href' --ref e12")]
pub struct Evaluate {
    /// a function, an expression, or statements that end in return
    #[argh(option, long = "fn", arg_name = "js")]
    #[serde(rename = "fn")]
    pub script: String,
    /// an element to pass to it
    #[argh(option, long = "ref", arg_name = "target")]
    #[serde(rename = "ref")]
    pub element: Option<Locator>,
}

impl Kind for Evaluate {
    fn success_line(&self, reply: &ActReply) -> String {
        format!("{:#}", reply.result.as_ref().unwrap_or(&Value::Null))
    }

    fn elements(&self) -> Vec<LocatorOrSelector> {
        self.element.iter().cloned().map(Into::into).collect()
    }

    fn runs_script(&self) -> bool {
        true
    }

    fn under_playwright(&self) -> UnderPlaywright {
        UnderPlaywright::Unchanged
    }
}

/// Set the size of the tab's viewport.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "resize", example = "tabhand resize 1280 720")]
pub struct Resize {
    /// in CSS pixels, from 1 to 8192
    #[argh(positional)]
    pub width: u32,
    /// in CSS pixels, from 1 to 8192
    #[argh(positional)]
    pub height: u32,
}

impl Kind for Resize {
    fn success_line(&self, _: &ActReply) -> String {
        format!("resized to {}x{}", self.width, self.height)
    }

    fn check(&self) -> Result<()> {
        let fits = [self.width, self.height].iter().all(|side| (1..=LARGEST_VIEWPORT).contains(side));
        require(fits, format!("width and height must be from 1 to {LARGEST_VIEWPORT}"))
    }

    fn under_playwright(&self) -> UnderPlaywright {
        UnderPlaywright::Unchanged
    }
}

/// Close the tab.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Close {}

impl Kind for Close {
    fn success_line(&self, _: &ActReply) -> String {
        "closed tab".to_owned()
    }

    fn under_playwright(&self) -> UnderPlaywright {
        UnderPlaywright::Unchanged
    }
}
