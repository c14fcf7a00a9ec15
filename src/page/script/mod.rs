//! Runs JavaScript in a page: our own scripts in an isolated world, and a caller's in the page's world.

pub(super) mod element;
pub mod evaluate;
mod modules;
pub(super) mod refusal;
pub(super) mod world;
