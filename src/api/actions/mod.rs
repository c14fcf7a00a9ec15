//! The kinds of action that [`Act`](super::Act) takes, and the table that lists them.

mod batch;
mod forms;
mod keyboard;
mod paste;
mod pointer;
mod reader;
mod scrolling;
mod tab;
mod wait;

pub use batch::*;
pub use forms::*;
pub use keyboard::*;
pub use paste::*;
pub use pointer::*;
pub(crate) use reader::{kind_in, read_action};
pub use scrolling::*;
pub use tab::*;
pub use wait::*;

use schemars::JsonSchema;
use serde_json::{Value, json};

use super::fields::Fields;
use super::request::require;
use super::spec::Door::{Mcp, Node, Port};
use super::spec::OperationClass::Acting;
use super::spec::timeouts::{INPUT, WAITING};
use super::stored_schemas::{Derivation, unless_stored};
use super::{ActReply, LocatorOrSelector, Result, Spec};

const REF_OR_SELECTOR: &[(&str, &str)] = &[("ref", "selector")];

/// Hands the table to the macro `$then`. Each row has the kind's type, its name on the wire, its command and its `Spec`.
///
/// The command is the kind's own type wherever that derives `FromArgs`. The order is that of `tabhand --help`.
macro_rules! with_actions {
    ($then:ident) => {
        $then! {
            Click "click" [Click] => Spec::new(Acting, &[Port, Node, Mcp("click ref")])
                .timeout(INPUT).selectors(REF_OR_SELECTOR).logs(&["ref", "selector"]).shows_failures(),
            Type "type" [Type] => Spec::new(Acting, &[Port, Node, Mcp("type ref text submit? (replaces the text)")])
                .timeout(INPUT).selectors(REF_OR_SELECTOR).logs(&["ref", "selector"]),
            InsertText "insertText" [InsertText] => Spec::new(Acting, &[Port, Node, Mcp("insertText")]).timeout(WAITING),
            Paste "paste" [Paste] => Spec::new(Acting, &[Port, Node, Mcp("paste ref text")])
                .timeout(INPUT).selectors(REF_OR_SELECTOR).logs(&["ref", "selector"]),
            SelectText "selectText" [SelectText] => Spec::new(Acting, &[Port, Node, Mcp("selectText ref text")])
                .timeout(INPUT).selectors(REF_OR_SELECTOR).logs(&["ref", "selector"]),
            Press "press" [Press] => Spec::new(Acting, &[Port, Node, Mcp("press key ref?")]).timeout(INPUT).logs(&["ref"]),
            Select "select" [Select] => Spec::new(Acting, &[Port, Node, Mcp("select ref values")])
                .timeout(INPUT).selectors(REF_OR_SELECTOR).logs(&["ref", "selector"]),
            Check "check" [Check] => Spec::new(Acting, &[Port, Node, Mcp("check ref")])
                .timeout(INPUT).selectors(REF_OR_SELECTOR).logs(&["ref", "selector"]).shows_failures(),
            Uncheck "uncheck" [Uncheck] => Spec::new(Acting, &[Port, Node, Mcp("uncheck ref")])
                .timeout(INPUT).selectors(REF_OR_SELECTOR).logs(&["ref", "selector"]).shows_failures(),
            Fill "fill" [FillCommand] => Spec::new(Acting, &[Port, Node, Mcp("fill fields (checkbox: value \"true\")")])
                .timeout(INPUT),
            Hover "hover" [Hover] => Spec::new(Acting, &[Port, Node, Mcp("hover ref")])
                .timeout(INPUT).selectors(REF_OR_SELECTOR).logs(&["ref", "selector"]).shows_failures(),
            Drag "drag" [Drag] => Spec::new(Acting, &[Port, Node, Mcp("drag startRef endRef position? or offsetX/Y")])
                .timeout(INPUT).selectors(&[("startRef", "startSelector"), ("endRef", "endSelector")])
                .logs(&["startRef", "endRef"]).shows_failures(),
            Scroll "scroll" [Scroll] => Spec::new(Acting, &[Port, Node, Mcp("scroll direction amount? ref?")])
                .timeout(INPUT).logs(&["ref"]).shows_failures(),
            ScrollIntoView "scrollIntoView" [ScrollIntoView] => Spec::new(Acting, &[Port, Node, Mcp("scrollIntoView")])
                .timeout(WAITING).selectors(REF_OR_SELECTOR).logs(&["ref", "selector"]).shows_failures(),
            ClickCoords "clickCoords" [ClickCoords] => Spec::new(Acting, &[Port, Node, Mcp("clickCoords x y")])
                .timeout(INPUT).logs(&["x", "y"]).shows_failures(),
            Mouse "mouse" [MouseCommand] => Spec::new(Acting, &[Port, Node, Mcp("mouse event x y")])
                .timeout(WAITING).logs(&["x", "y"]),
            Wait "wait" [Wait] => Spec::new(Acting, &[Port, Node, Mcp("wait text/textGone/url/timeMs or ref state? value?")])
                .timeout(WAITING).logs(&["ref", "selector", "url"]),
            Evaluate "evaluate" [Evaluate] => Spec::new(Acting, &[Port, Node, Mcp("evaluate")])
                .timeout(WAITING).logs(&["ref"]),
            Batch "batch" [BatchCommand] => Spec::new(Acting, &[Port, Node, Mcp("batch")]).timeout(WAITING),
            Resize "resize" [Resize] => Spec::new(Acting, &[Port, Node, Mcp("resize width height")]).timeout(WAITING),
            Close "close" [CloseCommand] => Spec::new(Acting, &[Port, Node, Mcp("close")]).shows_failures(),
        }
    };
}
pub(crate) use with_actions;

/// What a kind of action says about itself, beyond its fields and its row in the table.
pub(crate) trait Kind {
    /// The line that the command line prints if the action succeeded.
    fn success_line(&self, reply: &ActReply) -> String;

    /// Refuses what the types of the fields allow, but no page could do.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// The elements that it works on, in order.
    fn elements(&self) -> Vec<LocatorOrSelector> {
        Vec::new()
    }

    /// How long it pauses on purpose. This does not count against its timeout.
    fn pause_ms(&self) -> u64 {
        0
    }

    /// Whether it runs the caller's JavaScript, which the config can forbid.
    fn runs_script(&self) -> bool {
        false
    }

    fn under_playwright(&self) -> UnderPlaywright {
        UnderPlaywright::Refused
    }

    /// A few words for the live view's feed. They must not repeat anything that is typed.
    fn feed_detail(&self) -> Option<String> {
        None
    }
}

/// What becomes of an action with `engine: "playwright"`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum UnderPlaywright {
    /// `browser/playwright/scripts/actions.mjs` sends its input.
    SentByPlaywright,
    /// It sends no input, or input with which Playwright would paste what someone else copied. tabhand does it.
    Unchanged,
    Refused,
}

/// A row of the table.
pub(crate) struct KindEntry {
    pub name: &'static str,
    type_name: &'static str,
    pub spec: Spec,
    /// Reads the kind's fields. The names in the second argument are another reader's.
    read: fn(Fields, &[&str]) -> Result<Action>,
    pub field_names: fn() -> &'static [&'static str],
    pub schema: Derivation,
}

macro_rules! define_actions {
    ($($kind:ident $name:literal [$($_command:ident)?] => $spec:expr,)+) => {
        /// An action of any kind. Each kind converts into this with `into()`.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum Action {
            $($kind($kind),)+
        }

        enum Row {
            $($kind,)+
        }

        pub(crate) static KINDS: &[KindEntry] = &[$(KindEntry {
            name: $name,
            type_name: stringify!($kind),
            spec: $spec,
            read: |fields, beside| super::fields::parse_beside(fields, beside).map(Action::$kind),
            field_names: super::fields::names_of::<$kind>,
            schema: unless_stored(|generator| {
                reader::kind_schema(&KINDS[Row::$kind as usize], $kind::json_schema(generator))
            }),
        },)+];

        $(impl From<$kind> for Action {
            fn from(kind: $kind) -> Self {
                Self::$kind(kind)
            }
        })+

        impl Action {
            pub(crate) fn entry(&self) -> &'static KindEntry {
                match self {
                    $(Self::$kind(_) => &KINDS[Row::$kind as usize],)+
                }
            }

            pub(crate) fn kind(&self) -> &(dyn Kind + Sync) {
                match self {
                    $(Self::$kind(kind) => kind,)+
                }
            }

            fn own_fields(&self) -> Value {
                match self {
                    $(Self::$kind(kind) => json!(kind),)+
                }
            }
        }
    };
}
with_actions!(define_actions);

impl Action {
    pub(crate) fn spec(&self) -> &'static Spec {
        &self.entry().spec
    }

    /// The steps of a batch at every depth. Any other kind has none.
    pub(crate) fn steps(&self) -> Vec<&BatchStep> {
        let Self::Batch(batch) = self else { return Vec::new() };
        batch.actions.iter().flat_map(|step| [step].into_iter().chain(step.action.steps())).collect()
    }

    pub(crate) fn has_names(&self) -> bool {
        self.kind().elements().iter().any(LocatorOrSelector::is_name)
    }

    /// The action itself, and then its steps.
    pub(crate) fn with_steps(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(self.steps().into_iter().map(|step| &step.action))
    }
}

/// Ends a line of success with the elements that names meant, if there were any.
fn aside(reply: &ActReply) -> String {
    reply.effects.found.line().map(|line| format!(": {line}")).unwrap_or_default()
}

const LONGEST_PAUSE_MS: u64 = 30_000;

fn check_at_most(field: &str, value: Option<u64>, most: u64) -> Result<()> {
    require(value.is_none_or(|value| value <= most), format!("{field} must be at most {most}"))
}
