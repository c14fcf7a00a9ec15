//! Company proxies, busy pages and browser policies.
