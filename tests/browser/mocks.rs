//! Mocked routes.
