//! Black-box tests: the real binary, a real browser and pages on loopback. One file per topic.

pub mod support;

mod app_habits;
mod cli;
mod containment;
mod daemon;
mod device;
mod extension;
mod files;
mod http;
mod logs;
mod manual;
mod mcp;
mod observe;
mod outcomes;
mod pages_controls;
mod pages_documents;
mod pages_moves;
mod pages_names;
mod pages_once;
mod pages_pointer;
mod pages_reading;
mod pages_refs;
mod pages_scrolling;
mod pages_states;
mod pages_text;
mod pages_typing;
mod pages_values;
mod pages_waits;
mod pictures;
mod profiles;
mod prompts;
mod recovery;
mod sessions;
mod snapshots;
mod state;
mod tabs;
