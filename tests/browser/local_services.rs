//! A public page cannot reach an allowed private host.
