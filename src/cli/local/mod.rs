//! Commands that work on this machine itself: its daemon, its config, its files and its programs.

pub mod agents;
pub mod ask;
pub mod completions;
pub mod daemon;
pub mod doctor;
pub mod extension;
pub mod login;
pub mod node;
pub mod playwright;
pub mod secret;
pub mod state;
pub mod view;

use super::Invocation;
use crate::api::Result;
use crate::commands::{Output, Reach};

pub trait Local: Sized {
    /// Which of the shared flags it takes.
    const REACH: Reach;
    /// Those that it takes beyond its reach.
    const ALSO_TAKES: &[&str] = &[];

    fn run(self, cli: &Invocation) -> Result<Output>;

    fn execute(self, cli: &Invocation) -> Result<Output> {
        cli.check_flags(Self::REACH, Self::ALSO_TAKES)?;
        self.run(cli)
    }
}
