//! What a call says besides its request.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::fields::{self, Fields};
use super::{Bounds, Call, Failure, FailureKind, Operation, Result, Route};

/// Where a call goes, how long it may take and how much its reply tells.
///
/// The default is the current tab of the default profile, with no session.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Scope {
    /// A profile, in place of the default one.
    pub profile: Option<String>,
    /// A session has its own current tab, so that callers can work side by side.
    pub session: Option<String>,
    /// Gives a new session its own cookies and storage.
    pub isolated: bool,
    /// Confines a new session.
    pub bounds: Bounds,
    /// Folders that are allowed for this call, as by `tabhand mcp --folder`. Only the local socket takes them.
    pub folders: Vec<PathBuf>,
    /// A tab's label, its `tN` id, its target id or a unique prefix of that.
    pub tab: Option<String>,
    /// Whose browser to use.
    pub machine: Machine,
    /// How long to wait for the page, in place of the operation's default.
    pub timeout_ms: Option<u64>,
    /// Only for actions, navigations, uploads and answers to dialogs. Any other request refuses it.
    pub observe: Observe,
}

/// Whose browser a call is for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Machine {
    /// The one that the daemon's config chooses.
    #[default]
    Configured,
    /// The daemon's own.
    Host,
    /// The node of this name. Without a name, the config's node or the only one that is connected.
    Node(Option<String>),
}

/// Whether a reply tells what changed in the page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Observe {
    /// It does not, and it comes sooner.
    #[default]
    Off,
    /// In `changes`, as text.
    Text,
    /// In `changeList`, as data.
    List,
    /// As `List`, for a caller that may not pass a new page's view on. So the next view leaves out nothing of it.
    Aside,
}

impl Scope {
    /// Takes the fields as `Route::normalize` leaves them.
    pub(crate) fn read(fields: &Fields, route: &Route) -> Result<Self> {
        let mut scope = Self::read_place(fields)?;
        scope.read_options(fields, route)?;
        Ok(scope)
    }

    /// Reads where the call runs: all but `timeoutMs` and `observe`.
    pub(crate) fn read_place(fields: &Fields) -> Result<Self> {
        let text = |name| fields.get(name).and_then(fields::trimmed);
        let isolated = fields.get("isolated").map_or(Some(false), fields::boolean);
        Ok(Self {
            profile: text("profile"),
            session: text("session"),
            isolated: isolated.ok_or_else(|| Failure::invalid("isolated must be true or false"))?,
            bounds: Bounds::read(fields)?,
            tab: text("targetId"),
            machine: Machine::read(fields)?,
            ..Self::default()
        })
    }

    pub(crate) fn read_options(&mut self, fields: &Fields, route: &Route) -> Result<()> {
        let kind = if route.operation == Operation::Act { FailureKind::ActInvalid } else { FailureKind::Invalid };
        let observe = fields.get("observe").filter(|_| route.spec.observes);
        self.timeout_ms = fields::timeout_ms(fields).map_err(|failure| failure.with_kind(kind))?;
        self.observe = Observe::read(observe).map_err(|failure| failure.with_kind(kind))?;
        Ok(())
    }

    pub(crate) fn write_to(&self, call: &mut Call) {
        let given = |(name, value): (&str, Value)| (!value.is_null()).then(|| (name.to_owned(), value));
        let own =
            [("targetId", json!(self.tab)), ("timeoutMs", json!(self.timeout_ms)), ("observe", self.observe.value())];
        call.own_fields().extend(own.into_iter().filter_map(given));
        call.folders.clone_from(&self.folders);
        let (target, node) = match &self.machine {
            Machine::Configured => (None, None),
            Machine::Host => (Some("host"), None),
            Machine::Node(name) => (Some("node"), name.as_ref()),
        };
        let query = [
            ("profile", json!(self.profile)),
            ("session", json!(self.session)),
            ("isolated", json!(self.isolated.then_some(true))),
            ("target", json!(target)),
            ("node", json!(node)),
        ];
        call.query.extend(query.into_iter().filter_map(given).chain(self.bounds.fields()));
    }

    pub(crate) fn on_host() -> Self {
        Self { machine: Machine::Host, ..Self::default() }
    }
}

impl Machine {
    /// Reads `target` and `node`.
    pub(crate) fn read(fields: &Fields) -> Result<Self> {
        let [target, node] = ["target", "node"].map(|name| fields.get(name).and_then(fields::trimmed));
        match (target.as_deref(), node) {
            (None, None) => Ok(Self::Configured),
            (Some("host"), None) => Ok(Self::Host),
            (Some("host"), Some(_)) => Err(Failure::invalid("node needs target \"node\"")),
            (Some("node") | None, node) => Ok(Self::Node(node)),
            (Some(_), _) => Err(Failure::invalid("target must be host or node; there is no sandbox")),
        }
    }
}

impl Observe {
    pub(crate) fn read(value: Option<&Value>) -> Result<Self> {
        let Some(value) = value.filter(|value| !fields::is_unused(value)) else { return Ok(Self::Off) };
        match fields::boolean(value) {
            Some(true) => Ok(Self::Text),
            Some(false) => Ok(Self::Off),
            None if *value == Self::List.value() => Ok(Self::List),
            None if *value == Self::Aside.value() => Ok(Self::Aside),
            None => Err(Failure::invalid("observe must be true or false, or \"list\"")),
        }
    }

    pub(crate) fn value(self) -> Value {
        match self {
            Self::Off => Value::Null,
            Self::Aside => "aside".into(),
            Self::Text => true.into(),
            Self::List => "list".into(),
        }
    }
}
