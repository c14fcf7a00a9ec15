//! What all tabs of one browser have in common.

use std::sync::Mutex;

use super::emulation::SharedEmulation;
use crate::host::home::Home;
use crate::host::policy_checker::PolicyChecker;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ownership {
    /// We launched the browser, and all that happens in it is ours.
    Managed,
    /// Someone else may be using it, so tabs are left alone until they are asked for.
    Attached,
}

pub struct Environment {
    pub ownership: Ownership,
    /// We launched it without a window, so nobody can answer the browser's own prompts.
    pub is_headless: bool,
    pub policy_checker: PolicyChecker,
    pub home: Home,
    pub emulation: Mutex<SharedEmulation>,
}
