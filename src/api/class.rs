//! What an operation is about, which decides how the daemon treats a call of it.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OperationClass {
    /// Says how things stand, even that browser control is turned off.
    Diagnosis,
    /// Asks about the daemon or a profile, and tells an agent nothing of a page.
    Enquiry,
    /// Lists or ends sessions.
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
    pub fn needs_control_enabled(self) -> bool {
        self != Self::Diagnosis
    }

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
