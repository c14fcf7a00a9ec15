//! The tabs that one person has taken over, and the input that they send to them.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::overview::find_tab;
use super::{Command, TargetId};
use crate::api::Result;
use crate::api::values::keys::Modifiers;
use crate::ops::Service;
use crate::page::input::{Delivery, Gesture, PersonControl};

#[derive(Deserialize)]
pub struct Input {
    tab: TargetId,
    gesture: Gesture,
    modifiers: Modifiers,
}

/// Dropping it hands the tabs back.
pub struct Controls {
    service: Arc<Service>,
    holds: Vec<PersonControl>,
    last_input: Option<Delivery>,
}

impl Controls {
    pub fn new(service: Arc<Service>) -> Self {
        Self { service, holds: Vec::new(), last_input: None }
    }

    /// Takes these tabs over, and hands any others back.
    pub fn hold(&mut self, tabs: &[TargetId]) {
        self.holds.retain(|hold| tabs.contains(&hold.tab.target_id));
        for id in tabs {
            if self.holds.iter().all(|hold| hold.tab.target_id != *id) {
                self.holds.extend(find_tab(&self.service, id).map(|found| found.tab.hold()));
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.holds.is_empty()
    }

    /// Releases every key and button, and keeps the tabs.
    pub fn let_go(&mut self) {
        self.holds.iter_mut().for_each(PersonControl::release_all);
    }

    /// Input for a tab that is not held is dropped.
    pub fn pass_on(&mut self, Input { tab, gesture, modifiers }: Input) {
        if let Some(hold) = self.holds.iter_mut().find(|hold| hold.tab.target_id == tab) {
            self.last_input = hold.pass_on(gesture, modifiers);
        }
    }

    /// A command that queries the page first waits until the last input has been delivered.
    pub fn run(&mut self, command: Command) -> impl Future<Output = Result<Value>> + use<> {
        let (service, last_input) = (Arc::clone(&self.service), self.last_input.take());
        async move { command.run(&service, last_input).await }
    }
}
