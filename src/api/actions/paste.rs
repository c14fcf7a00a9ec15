//! Pasting.

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Kind;
use crate::api::request::require;
use crate::api::values::keys::{Key, Modifiers};
use crate::api::{ActReply, LocatorOrSelector, Result, Verbatim};
use crate::mask::HIDDEN;

/// Paste text into a field or an editor, without the clipboard.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "paste", example = "tabhand paste Code 481516")]
pub struct Paste {
    /// a ref or a name
    #[argh(positional, arg_name = "target")]
    #[serde(rename = "ref")]
    pub element: LocatorOrSelector,
    /// it goes to the caret if the target has the focus, and else to the end
    #[argh(positional)]
    pub text: Verbatim,
}

impl Kind for Paste {
    fn success_line(&self, reply: &ActReply) -> String {
        format!("pasted into {}", self.element.described(&reply.effects.found))
    }

    fn check(&self) -> Result<()> {
        require(!self.text.0.is_empty(), "text must hold something to paste")
    }

    fn elements(&self) -> Vec<LocatorOrSelector> {
        vec![self.element.clone()]
    }

    fn feed_detail(&self) -> Option<String> {
        Some(HIDDEN.to_owned())
    }
}

/// Whether a browser on any system may paste for this key.
pub(crate) fn is_paste_key(key: &Key, held: Modifiers) -> bool {
    const V: u8 = b'V';
    const INSERT: u8 = 45;
    let holds = |modifiers: Modifiers| held.without(modifiers) != held;
    match key.virtual_code {
        V => holds(Modifiers::CONTROL.with(Modifiers::META)),
        INSERT => holds(Modifiers::SHIFT),
        _ => false,
    }
}
