//! Pictures of a tab: screenshots and their comparison, PDFs, the screencast and the frames of a video.

pub mod camera;
pub mod comparison;
mod full_page;
mod labels;
mod pdf;
pub mod screencast;
pub mod screenshot;
mod scroll_bars;
