//! A user name and password for HTTP authentication, and the sites that may have them.

use std::collections::VecDeque;

use url::{Origin, Url};

use super::logs::push_bounded;

const MOST_SITES: usize = 64;

#[derive(Clone)]
pub struct Credentials {
    pub username: String,
    pub password: String,
    /// Only a caller adds to these: a redirect or a script can take a tab anywhere.
    sites: VecDeque<Origin>,
}

impl Credentials {
    pub fn new(username: String, password: String) -> Self {
        Self { username, password, sites: VecDeque::new() }
    }

    /// Lets the origin of `url` have them, and the HTTPS site that a plain one may redirect to.
    pub fn entrust_to(&mut self, url: &str) {
        let Ok(mut url) = Url::parse(url) else { return };
        let given = url.origin();
        let upgraded = (url.scheme() == "http" && url.set_scheme("https").is_ok()).then(|| url.origin());
        for origin in upgraded.into_iter().chain([given]).filter(Origin::is_tuple) {
            self.sites.retain(|site| *site != origin);
            push_bounded(&mut self.sites, origin, MOST_SITES);
        }
    }

    pub(super) fn are_for(&self, url: &str) -> bool {
        Url::parse(url).is_ok_and(|url| self.sites.contains(&url.origin()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn they_are_for_a_named_origin_and_its_https_form_only() {
        let mut credentials = Credentials::new("ada".into(), "secret".into());
        ["http://a.example/in", "https://b.example/", "about:blank"].iter().for_each(|url| credentials.entrust_to(url));
        for url in ["http://a.example/other", "https://a.example/", "https://b.example:443/"] {
            assert!(credentials.are_for(url), "{url}");
        }
        for url in ["http://b.example/", "http://a.example:81/", "http://www.a.example/", "about:blank"] {
            assert!(!credentials.are_for(url), "{url}");
        }
    }
}
