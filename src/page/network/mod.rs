//! A tab's requests: tracking, interception, cookies, response bodies and downloads.

pub mod body;
pub mod cookies;
pub mod download;
pub mod in_flight;
mod interception;
mod password_prompt;
mod policy;
pub mod resending;
pub mod responses;
pub mod service_workers;
pub mod site_secrets;
pub mod sites;
