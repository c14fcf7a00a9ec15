//! What the tables of routes and of actions say about each entry.

use crate::runtime::deadline::TimeoutRange;

/// The rules of one route, or of one kind of action.
#[derive(Debug)]
pub struct Spec {
    pub class: OperationClass,
    /// Who may ask for it, besides the local socket. The command line and the Rust client use that socket.
    pub doors: &'static [Door],
    /// The default and the range of `timeoutMs`. Without one, `timeoutMs` limits the whole call.
    pub timeout: Option<TimeoutRange>,
    /// It takes `observe`.
    pub observes: bool,
    /// The only fields that may appear in a trace.
    pub logged: &'static [&'static str],
    /// Its failures never quote what was typed or what a script found, so the live view may show them.
    pub shows_failures: bool,
    /// Secrets in its reply are masked.
    pub is_masked: bool,
    /// What it does, if a bounded session may not ask for it.
    pub outside_bounds: Option<&'static str>,
    /// Pairs of a field that takes a locator and the field that takes a CSS selector in its place.
    pub selectors: &'static [(&'static str, &'static str)],
}

/// A way into the daemon that has to be granted to each route and each kind of action.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Door {
    /// The HTTP API and the gateway socket on the loopback port.
    Port,
    /// A gateway may pass the call on to a node.
    Node,
    /// The MCP tool. The first word is the action's name there. For a kind of action, any further words are its usage
    /// in the tool's description.
    Mcp(&'static str),
}

impl Spec {
    /// `doors` has no default, so that nothing is offered by oversight.
    pub const fn new(class: OperationClass, doors: &'static [Door]) -> Self {
        Self {
            class,
            doors,
            timeout: None,
            observes: false,
            logged: &[],
            shows_failures: false,
            is_masked: true,
            outside_bounds: None,
            selectors: &[],
        }
    }

    pub const fn timeout(self, range: TimeoutRange) -> Self {
        Self { timeout: Some(range), ..self }
    }

    pub const fn observes(self) -> Self {
        Self { observes: true, ..self }
    }

    pub const fn logs(self, logged: &'static [&'static str]) -> Self {
        Self { logged, ..self }
    }

    pub const fn shows_failures(self) -> Self {
        Self { shows_failures: true, ..self }
    }

    /// For data that was asked for by name, and for our own addresses and settings.
    pub const fn unmasked(self) -> Self {
        Self { is_masked: false, ..self }
    }

    /// `what` follows "a bounded session may not".
    pub const fn outside_bounds(self, what: &'static str) -> Self {
        Self { outside_bounds: Some(what), ..self }
    }

    pub const fn selectors(self, selectors: &'static [(&'static str, &'static str)]) -> Self {
        Self { selectors, ..self }
    }

    pub fn offers(&self, door: Door) -> bool {
        self.doors.contains(&door)
    }

    /// Each name that it has in the MCP tool, with its usage.
    pub fn mcp_usages(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.doors.iter().filter_map(|door| if let Door::Mcp(usage) = door { Some(*usage) } else { None })
    }

    pub fn mcp_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.mcp_usages().filter_map(|usage| usage.split(' ').next())
    }

    pub fn timeout_range(&self) -> TimeoutRange {
        self.timeout.unwrap_or(timeouts::WHOLE_CALL)
    }
}

/// The defaults and ranges of `timeoutMs`.
pub mod timeouts {
    use crate::runtime::deadline::TimeoutRange;

    pub const READING: TimeoutRange = TimeoutRange::new(5000, 500..=60_000);
    pub const INPUT: TimeoutRange = TimeoutRange::new(8000, 500..=60_000);
    pub const WAITING: TimeoutRange = TimeoutRange::new(20_000, 500..=120_000);
    pub const NAVIGATION: TimeoutRange = TimeoutRange::new(20_000, 1000..=120_000);
    pub const PRINTING: TimeoutRange = TimeoutRange::new(40_000, 500..=120_000);
    /// For moving a file, and for an answer or files that wait for a page to ask.
    pub const LONG: TimeoutRange = TimeoutRange::new(120_000, 500..=120_000);
    /// For a person's answer to a held write, which is a no after five minutes.
    pub const APPROVAL: TimeoutRange = TimeoutRange::new(50_000, 500..=330_000);
    /// For scrolling through a long table, or turning all its pages.
    pub const COLLECTING: TimeoutRange = TimeoutRange::new(120_000, 500..=600_000);
    /// For a person to come, and to do what they were asked.
    pub const ASKING: TimeoutRange = TimeoutRange::new(600_000, 1000..=3_600_000);
    /// For an operation whose steps have limits of their own.
    pub const WHOLE_CALL: TimeoutRange = TimeoutRange::new(120_000, 1000..=120_000);
}

/// What an operation is about. This decides how the daemon treats a call of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OperationClass {
    /// Says how things stand, even that browser control is turned off.
    Diagnosis,
    /// Asks about the daemon or a profile, and tells an agent nothing of a page.
    Enquiry,
    /// Lists or ends sessions, or deals with the writes that they hold.
    Sessions,
    /// Starts, stops or changes a browser, a profile or a recording of requests.
    Management,
    /// Starts or stops a trace.
    Tracing,
    /// Leaves every page that is open as it is.
    Reading,
    /// Changes a tab or its profile, in a way that does not depend on what the tab shows.
    Setting,
    /// Acts on the page that the caller takes the tab to show.
    Acting,
}

impl OperationClass {
    /// Asking about sessions must not begin one.
    pub fn enters_session(self) -> bool {
        self != Self::Sessions
    }

    /// Whether the live view lists it among what agents do.
    pub fn is_in_feed(self) -> bool {
        !matches!(self, Self::Diagnosis | Self::Enquiry | Self::Sessions)
    }

    pub fn is_traced(self) -> bool {
        self != Self::Tracing
    }

    pub fn concerns_page(self) -> bool {
        matches!(self, Self::Reading | Self::Setting | Self::Acting)
    }

    /// Whether it must keep off a tab that a person holds.
    pub fn changes_tab(self) -> bool {
        matches!(self, Self::Setting | Self::Acting)
    }
}
