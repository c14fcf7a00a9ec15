//! Pictures of a tab: screenshots, PDFs and the screencast.

mod full_page;
mod labels;
mod pdf;
pub mod screencast;
pub mod screenshot;
