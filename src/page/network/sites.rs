//! Values, such as headers and passwords, that may be sent only to certain sites.

use std::fmt;

use url::{Origin, Url};

use crate::api::{Failure, Result};

/// Each site adds a URL pattern that the browser tests every request against.
const MOST_SITES: usize = 64;

/// An origin. An HTTP origin includes its HTTPS form, but an HTTPS origin never includes its HTTP form.
#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    origin: Origin,
    upgraded: Option<Origin>,
}

impl Site {
    /// `None` unless `url` has an HTTP or HTTPS origin.
    pub fn of(url: &str) -> Option<Self> {
        let mut url = Url::parse(url.strip_prefix("blob:").unwrap_or(url)).ok()?;
        let origin = matches!(url.scheme(), "http" | "https").then(|| url.origin())?;
        let upgraded = (url.scheme() == "http" && url.set_scheme("https").is_ok()).then(|| url.origin());
        Some(Self { origin, upgraded })
    }

    /// Parses a caller's name for a site: a URL, or a bare host, which stands for both schemes.
    pub fn named(name: &str) -> Result<Self> {
        let url = if name.contains("://") { name.to_owned() } else { format!("http://{name}") };
        let is_plain = |url: Url| url.username().is_empty() && !url.host_str().unwrap_or_default().contains(['*', ',']);
        Self::of(&url).filter(|_| Url::parse(&url).is_ok_and(is_plain)).ok_or_else(|| {
            Failure::invalid(format!("{name:?} is not a site"))
                .advice("name each by itself, with no wildcard, as in https://example.com or localhost:3000")
        })
    }

    pub fn includes(&self, url: &str) -> bool {
        Url::parse(url).is_ok_and(|url| self.origins().any(|origin| *origin == url.origin()))
    }

    pub fn origins(&self) -> impl Iterator<Item = &Origin> {
        std::iter::once(&self.origin).chain(&self.upgraded)
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.origin.ascii_serialization())
    }
}

/// The session that made a setting, which then applies only to its tabs. `None` applies to all tabs.
#[derive(Clone, Default, PartialEq)]
pub struct Setter(pub Option<String>);

impl Setter {
    /// Whether its settings apply in a tab of these sessions.
    pub fn holds_for(&self, sessions: &[String]) -> bool {
        self.0.as_ref().is_none_or(|session| sessions.contains(session))
    }

    /// Whether its settings replace those of `other`.
    pub fn overrules(&self, other: &Self) -> bool {
        self.0.is_none() || self == other
    }
}

/// A value, and the sites that get it.
pub struct SiteValue<T> {
    pub value: T,
    /// Empty while the value waits for the next site that is opened.
    sites: Vec<Site>,
    home: Home,
    setter: Setter,
}

/// The site that the caller was working on. Its pages may send the value to the other sites too, as an app does to its
/// API.
pub enum Home {
    At(Site),
    /// The next site that this session opens. Without a session, the next that anyone opens.
    Next {
        session: Option<String>,
    },
}

impl<T> SiteValue<T> {
    /// Whether a request that the page at `url` makes may carry the value.
    pub fn trusts(&self, url: &str) -> bool {
        self.is_for(url) || matches!(&self.home, Home::At(site) if site.includes(url))
    }

    fn is_for(&self, url: &str) -> bool {
        self.sites.iter().any(|site| site.includes(url))
    }
}

/// Oldest first.
pub struct BySite<T>(Vec<SiteValue<T>>);

impl<T> Default for BySite<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> BySite<T> {
    /// Sets `value` for the named sites, or for `home` if none is named, and replaces their old value. Returns those
    /// sites.
    pub fn set(&mut self, value: T, named: Vec<Site>, home: Home, setter: Setter) -> Result<Vec<Site>> {
        let sites = match &home {
            Home::At(site) if named.is_empty() => vec![site.clone()],
            _ => named,
        };
        if self.sites().filter(|site| !sites.contains(site)).count() + sites.len() > MOST_SITES {
            let cause = format!("at most {MOST_SITES} sites can have these");
            return Err(Failure::conflict(cause).advice("clear some first"));
        }
        self.remove(&sites, &setter);
        if let Home::Next { session } = &home
            && sites.is_empty()
        {
            self.0.retain(|it| {
                !it.sites.is_empty() || !matches!(&it.home, Home::Next { session: its } if its == session)
            });
        }
        self.0.push(SiteValue { value, sites: sites.clone(), home, setter });
        Ok(sites)
    }

    pub fn clear(&mut self, setter: &Setter) {
        self.0.retain(|entry| !setter.overrules(&entry.setter));
    }

    pub fn remove(&mut self, sites: &[Site], setter: &Setter) {
        let is_meant = |held: &Site| sites.iter().any(|site| site.origins().any(|origin| *origin == held.origin));
        self.0.retain_mut(|entry| {
            let is_waiting = entry.sites.is_empty();
            entry.sites.retain(|held| !is_meant(held) || !setter.overrules(&entry.setter));
            is_waiting || !entry.sites.is_empty()
        });
    }

    /// Assigns to `site` the values that were waiting for the next site to be opened. Returns whether there were any.
    pub fn assign_waiting(&mut self, site: &Site, opener: Option<&str>) -> bool {
        let is_due = |entry: &mut SiteValue<T>| match &entry.home {
            Home::Next { session } => session.is_none() || session.as_deref() == opener,
            Home::At(_) => false,
        };
        let due: Vec<_> = self.0.extract_if(.., is_due).collect();
        let any = !due.is_empty();
        for SiteValue { value, mut sites, setter, .. } in due {
            if sites.is_empty() {
                sites.push(site.clone());
                self.remove(&sites, &setter);
            }
            self.0.push(SiteValue { value, sites, home: Home::At(site.clone()), setter });
        }
        any
    }

    /// The value for the site of `url`, in a tab of these sessions.
    pub fn get(&self, url: &str, sessions: &[String]) -> Option<&SiteValue<T>> {
        self.0.iter().rfind(|entry| entry.setter.holds_for(sessions) && entry.is_for(url))
    }

    pub fn trusts(&self, url: &str, sessions: &[String]) -> bool {
        self.0.iter().any(|entry| entry.setter.holds_for(sessions) && entry.trusts(url))
    }

    pub fn sites_for(&self, sessions: &[String]) -> impl Iterator<Item = &Site> {
        self.0.iter().filter(|entry| entry.setter.holds_for(sessions)).flat_map(|entry| &entry.sites)
    }

    pub fn setters(&self) -> impl Iterator<Item = &Setter> {
        self.0.iter().map(|entry| &entry.setter)
    }

    pub fn sites(&self) -> impl Iterator<Item = &Site> {
        self.0.iter().flat_map(|entry| &entry.sites)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn site(name: &str) -> Site {
        Site::named(name).unwrap()
    }

    fn value_at(values: &BySite<u8>, url: &str) -> Option<u8> {
        values.get(url, &[]).map(|entry| entry.value)
    }

    #[test]
    fn a_site_is_an_origin_and_its_https_form() {
        let (plain, secure) = (site("a.example/in"), site("https://b.example"));
        assert!(plain.includes("http://a.example/other") && plain.includes("https://A.example:443/"));
        for url in ["http://a.example:81/", "http://www.a.example/", "http://a.example.b.example/", "about:blank"] {
            assert!(!plain.includes(url), "{url}");
        }
        assert!(secure.includes("https://b.example/") && !secure.includes("http://b.example/"));
        for name in ["", "*.a.example", "a.example,b.example", "ftp://a.example", "ada@a.example", "about:blank"] {
            assert!(Site::named(name).is_err(), "{name}");
        }
    }

    #[test]
    fn a_value_waits_for_the_next_site_that_its_session_opens() {
        let mut values = BySite::default();
        values.set(1, vec![], Home::Next { session: Some("ada".into()) }, Setter(None)).unwrap();
        values.set(2, vec![], Home::Next { session: Some("ada".into()) }, Setter(None)).unwrap();
        assert!(
            !values.assign_waiting(&site("a.example"), Some("bob")) && !values.assign_waiting(&site("a.example"), None)
        );
        assert!(
            values.assign_waiting(&site("b.example"), Some("ada"))
                && !values.assign_waiting(&site("c.example"), Some("ada"))
        );
        let got = ["a", "b", "c"].map(|host| value_at(&values, &format!("https://{host}.example/")));
        assert_eq!(got, [None, Some(2), None]);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_site_that_is_printed_names_itself(name in r"(https?://)?[a-c0-9.:*/@\[\] é]{0,12}") {
            if let Ok(site) = Site::named(&name) {
                prop_assert_eq!(Site::named(&site.to_string()), Ok(site));
            }
        }
    }
}
