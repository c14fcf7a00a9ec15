//! Pictures of a tab: screenshots, PDFs and the screencast.

pub mod full_page;
pub mod labels;
pub mod pdf;
pub mod screencast;
pub mod screenshot;
