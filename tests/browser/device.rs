//! The page meets the device that a person would have, and the browser's own prompts stay out of the way.
