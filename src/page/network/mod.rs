//! A tab's requests: tracking, interception, cookies, response bodies and downloads.

pub mod body;
mod cookies;
pub(super) mod download;
pub(super) mod in_flight;
mod interception;
pub mod mocks;
mod password_prompt;
mod policy;
pub(super) mod resending;
mod responses;
pub(super) mod service_workers;
pub mod sign_in;
pub(super) mod site_secrets;
pub mod sites;
pub mod writes;
