//! The tools that a page offers through WebMCP.
