//! A tab's requests: following them, holding them, and their cookies, bodies and downloads.

pub mod blocked_requests;
pub mod body;
pub mod cookies;
pub mod download;
pub mod in_flight;
pub mod interception;
pub mod resending;
pub mod responses;
pub mod service_workers;
pub mod site_secrets;
pub mod sites;
