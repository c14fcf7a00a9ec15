//! Runs JavaScript in a page: our own scripts in an isolated world, and a caller's in the page's world.

pub mod element;
pub mod evaluate;
pub mod modules;
pub mod refusal;
pub mod world;
