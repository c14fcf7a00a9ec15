//! What the bounds of a session let through: which hosts, and which requests.

use std::fmt;

use url::{Position, Url};

use super::{Host, Pattern};
use crate::api::{Bounds, Failure, Result, Writes};
use crate::runtime::order::Order;
use crate::text::glob::Glob;

const MOST_ENTRIES: usize = 256;
const LONGEST_ENTRY: usize = 1000;
const READING_METHODS: [&str; 3] = ["GET", "HEAD", "OPTIONS"];
/// Many servers take the method from one of these, if it is there.
const METHOD_HEADERS: [&str; 3] = ["x-http-method-override", "x-http-method", "x-method-override"];

/// Bounds that have been checked.
#[derive(Debug)]
pub struct BoundRules {
    /// None means any.
    pub sites: Vec<Pattern>,
    pub writes: Option<Writes>,
    allowed: Vec<AllowedWrite>,
}

#[derive(Debug)]
struct AllowedWrite {
    /// `*` is any.
    method: String,
    address: String,
    /// Path and query are matched apart, or `**/graphql` would match `/delete?x=/graphql`.
    place: Glob,
    query: Option<Glob>,
}

impl BoundRules {
    pub fn of(bounds: &Bounds) -> Result<Self> {
        let entries = || bounds.sites.iter().chain(&bounds.allow_write);
        if entries().count() > MOST_ENTRIES || entries().any(|entry| entry.len() > LONGEST_ENTRY) {
            return Err(Failure::invalid(format!(
                "bounds have at most {MOST_ENTRIES} entries of {LONGEST_ENTRY} bytes"
            )));
        }
        if bounds.writes.is_none() && !bounds.allow_write.is_empty() {
            return Err(Failure::invalid("a write to allow is an exception, so it needs writes deny or ask"));
        }
        Ok(Self {
            sites: bounds.sites.iter().map(|site| parse_site(site)).collect::<Result<_>>()?,
            writes: bounds.writes,
            allowed: bounds.allow_write.iter().map(|rule| AllowedWrite::parse(rule)).collect::<Result<_>>()?,
        })
    }

    /// In one spelling and order, so that two can be compared.
    pub fn bounds(&self) -> Bounds {
        let sorted = |mut entries: Vec<String>| {
            entries.order();
            entries.dedup();
            entries
        };
        Bounds {
            sites: sorted(self.sites.iter().map(ToString::to_string).collect()),
            writes: self.writes,
            allow_write: sorted(self.allowed.iter().map(ToString::to_string).collect()),
        }
    }

    pub fn reaches(&self, host: &Host, port: u16) -> bool {
        self.sites.is_empty() || self.sites.iter().any(|site| site.covers(host, port))
    }

    /// `methods` is as `write_method` gives it, and each needs a rule.
    pub fn allows_write(&self, methods: &str, url: &Url) -> bool {
        // A server may route such a path elsewhere than it seems to lead.
        let path = url.path().to_ascii_lowercase();
        let is_plain = [";", "..%2f", "%2e%2e", "%5c"].iter().all(|odd| !path.contains(odd));
        is_plain && methods.split('/').all(|method| self.allowed.iter().any(|rule| rule.matches(method, url)))
    }
}

/// A path is refused, since the user would think that the session is kept to it.
fn parse_site(text: &str) -> Result<Pattern> {
    let rest = text.split_once("://").map_or(text, |(_, rest)| rest);
    Pattern::parse(text).filter(|_| !rest.trim_end_matches('/').contains(['/', '?', '#', '@'])).ok_or_else(|| {
        Failure::invalid(format!("{text:?} is not a site"))
            .advice("give a host with no path, such as mail.example, localhost:3000 or *.example.com")
    })
}

impl AllowedWrite {
    fn parse(text: &str) -> Result<Self> {
        let is_method = |word: &str| word == "*" || word.bytes().all(|byte| byte.is_ascii_alphabetic());
        let is_address = |word: &str| word.starts_with(['/', '{']) || word.starts_with("**") || word.contains("://");
        let words: Vec<_> = text.split_whitespace().collect();
        let (method, address) = match words[..] {
            [method, address] if is_method(method) && is_address(address) => (method, address),
            _ => {
                return Err(Failure::invalid(format!("{text:?} is not a write to allow"))
                    .advice("give a method and a glob of whole URLs, such as 'POST **/graphql'"));
            }
        };
        let (place, query) = address.split_once('?').map_or((address, None), |(place, query)| (place, Some(query)));
        let any_origin = if place.starts_with('/') { "*://*" } else { "" };
        Ok(Self {
            method: method.to_ascii_uppercase(),
            address: address.to_owned(),
            place: Glob::new(&format!("{any_origin}{place}")),
            query: query.map(Glob::new),
        })
    }

    fn matches(&self, method: &str, url: &Url) -> bool {
        (self.method == "*" || self.method == method)
            && self.place.matches(&place_of(url))
            && self.query.as_ref().is_none_or(|query| query.matches(url.query().unwrap_or_default()))
    }
}

impl fmt::Display for AllowedWrite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.method, self.address)
    }
}

/// A URL's origin and path.
pub fn place_of(url: &Url) -> String {
    format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterPath])
}

/// Each method that a server may take a request for and that writes, with `/` between them. `None` if it only reads.
pub fn write_method<'a>(method: &'a str, headers: impl Iterator<Item = (&'a str, &'a str)>) -> Option<String> {
    let overrides = headers.filter(|(name, _)| METHOD_HEADERS.iter().any(|known| name.eq_ignore_ascii_case(known)));
    let methods = [method].into_iter().chain(overrides.map(|(_, value)| value.trim())).map(str::to_ascii_uppercase);
    let shown =
        |method: String| method.chars().map(|it| if it.is_ascii_uppercase() { it } else { '?' }).take(20).collect();
    let mut writes: Vec<String> =
        methods.filter(|method| !READING_METHODS.contains(&method.as_str())).map(shown).collect();
    writes.dedup();
    (!writes.is_empty()).then(|| writes.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rules(sites: &[&str], allowed: &[&str]) -> Result<BoundRules> {
        let [sites, allow_write] = [sites, allowed].map(|list| list.iter().map(ToString::to_string).collect());
        BoundRules::of(&Bounds { sites, writes: Some(Writes::Deny), allow_write })
    }

    #[test]
    fn only_the_listed_hosts_are_reached() {
        let rules = rules(&["Mail.Example.", "*.cdn.example", "https://shop.example/", "localhost:3000"], &[]).unwrap();
        let reaches = |url: &&str| Host::and_port_of_str(url).is_some_and(|(host, port)| rules.reaches(&host, port));
        let inside = ["https://mail.example.:8443", "https://a.b.cdn.example", "http://localhost:3000/a"];
        assert!(inside.iter().all(reaches));
        let outside = [
            "https://a.mail.example",
            "https://cdn.example",
            "https://evilcdn.example",
            "https://mail.example.evil.test",
            "https://mail.example@evil.test",
            "http://localhost:3001",
        ];
        assert_eq!(outside.into_iter().find(reaches), None);
    }

    #[test]
    fn an_entry_that_would_mislead_is_refused() {
        for site in ["*", "mail.example/inbox", "https://a.example?x", "a b", "me@mail.example", "10.0.0.0/8"] {
            assert!(rules(&[site], &[]).is_err(), "{site}");
        }
        for rule in ["**/graphql", "POST", "POST shop.example/graphql", "POST */graphql", "POST /a /b"] {
            assert!(rules(&[], &[rule]).is_err(), "{rule}");
        }
    }

    #[test]
    fn an_allowed_write_is_matched_by_its_path_and_not_by_its_query() {
        let rules = rules(&[], &["post **/graphql", "* /search", "POST https://a.example/api?action=read*"]).unwrap();
        let allows = |request: &&str| {
            let (method, url) = request.split_once(' ').unwrap();
            rules.allows_write(method, &Url::parse(&format!("https://a.example{url}")).unwrap())
        };
        assert!(["POST /v1/graphql?op=a", "PUT /search", "POST /api?action=readAll"].iter().all(allows));
        let others = [
            "PUT /graphql",
            "DELETE/POST /graphql",
            "POST /delete?x=/graphql",
            "POST /delete#/graphql",
            "POST /delete;/graphql",
            "POST /graphql/../delete",
            "POST /a/search",
            "POST /api?action=write",
        ];
        assert_eq!(others.into_iter().find(allows), None);
    }

    #[test]
    fn a_header_can_make_a_write_of_a_read_but_not_the_other_way() {
        let method = |method, header| write_method(method, [("X-HTTP-Method-Override", header)].into_iter());
        assert_eq!(method("GET", "delete").as_deref(), Some("DELETE"));
        assert_eq!(method("POST", "GET").as_deref(), Some("POST"));
        assert_eq!(method("DELETE", "POST").as_deref(), Some("DELETE/POST"));
        assert_eq!(method("DELETE", "G ET").as_deref(), Some("DELETE/G?ET"));
        assert_eq!(method("HEAD", "GET"), None);
    }
}
