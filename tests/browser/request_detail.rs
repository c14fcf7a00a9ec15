//! One request's detail.
