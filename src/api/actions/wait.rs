//! Waiting for a page to reach a state.

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Kind, LONGEST_PAUSE_MS, UnderPlaywright, aside, check_at_most};
use crate::api::request::require;
use crate::api::values::choice::choice;
use crate::api::{ActReply, Locator, LocatorOrSelector, Result, Verbatim};

/// Wait until every given condition holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[serde(rename_all = "camelCase")]
#[argh(subcommand, name = "wait")]
#[argh(
    example = "tabhand wait --text \"Saved\"\ntabhand wait --ref Save --state enabled\ntabhand wait \"#main\" --url \"**/dashboard\" --load networkidle"
)]
pub struct Wait {
    /// a CSS selector, any match of which is visible
    #[argh(positional, arg_name = "css", from_str_fn(not_a_number))]
    pub selector: Option<String>,
    /// this many milliseconds have passed
    #[argh(option, long = "time", arg_name = "ms")]
    #[schemars(extend("x-mcp" = "offIsMeant"))]
    pub time_ms: Option<u64>,
    /// this text is visible
    #[argh(option)]
    pub text: Option<String>,
    /// this text is not
    #[argh(option, arg_name = "text")]
    pub text_gone: Option<String>,
    /// this element shows, or is as --state and --value say
    #[argh(option, long = "ref", arg_name = "target")]
    #[serde(rename = "ref")]
    pub element: Option<Locator>,
    /// visible (default), gone, enabled, disabled, checked or unchecked
    #[argh(option, from_str_fn(choice))]
    pub state: Option<ElementState>,
    /// the element holds this value or text
    #[argh(option)]
    #[serde(default, deserialize_with = "Verbatim::some")]
    pub value: Option<Verbatim>,
    /// the whole URL matches; * stops at a slash, and ** does not
    #[argh(option, arg_name = "glob")]
    pub url: Option<String>,
    /// load, domcontentloaded or networkidle
    #[argh(option, long = "load", arg_name = "state", from_str_fn(choice))]
    pub load_state: Option<LoadState>,
    /// this JavaScript gives a truthy value
    #[argh(option, long = "fn", arg_name = "js")]
    #[serde(rename = "fn")]
    pub script: Option<String>,
}

/// What an element is awaited to be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ElementState {
    #[default]
    Visible,
    Gone,
    Enabled,
    Disabled,
    Checked,
    Unchecked,
}

/// How far a page has loaded.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LoadState {
    DomContentLoaded,
    Load,
    NetworkIdle,
}

fn not_a_number(word: &str) -> Result<String, String> {
    match word.parse::<u64>() {
        Ok(_) => Err(format!("{word} is not a CSS selector; to pause, give --time {word}")),
        Err(_) => Ok(word.to_owned()),
    }
}

impl Kind for Wait {
    fn success_line(&self, reply: &ActReply) -> String {
        format!("wait complete{}", aside(reply))
    }

    fn elements(&self) -> Vec<LocatorOrSelector> {
        self.element.iter().cloned().map(Into::into).collect()
    }

    fn check(&self) -> Result<()> {
        // A caller that fills in every field leaves a blank value.
        let has_value = self.value.as_ref().is_some_and(|value| !value.0.is_empty());
        require(self.element.is_some() || (self.state.is_none() && !has_value), "state and value need a ref")?;
        require(self.state != Some(ElementState::Gone) || !has_value, "what is gone has no value")?;
        require(
            Self { value: None, ..self.clone() } != Self::default(),
            "wait needs one of timeMs, text, textGone, ref, selector, url, fn, or loadState (domcontentloaded, load or \
             networkidle)",
        )?;
        check_at_most("timeMs", self.time_ms, LONGEST_PAUSE_MS)
    }

    fn runs_script(&self) -> bool {
        self.script.is_some()
    }

    fn under_playwright(&self) -> UnderPlaywright {
        UnderPlaywright::Unchanged
    }
}
