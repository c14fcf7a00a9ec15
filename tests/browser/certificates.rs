//! A certificate that a user trusts.
