//! Input that has reached the page is never sent again.
