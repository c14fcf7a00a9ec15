//! What all tabs of one browser have in common.

use std::sync::{Mutex, Weak};

use super::shared_emulation::SharedEmulation;
use crate::host::home::Home;
use crate::host::policy_checker::PolicyChecker;
use crate::page::network::mocks::MockServer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ownership {
    /// We launched the browser, so we control all its tabs.
    Managed,
    /// Someone else may be using the browser, so we leave a tab alone until a caller asks for it.
    Attached,
}

pub struct Environment {
    pub ownership: Ownership,
    /// We launched it without a window, so nobody can answer the browser's own prompts.
    pub is_headless: bool,
    pub policy_checker: PolicyChecker,
    pub home: Home,
    pub emulation: Mutex<SharedEmulation>,
    pub mock_server: Option<Weak<dyn MockServer>>,
}
