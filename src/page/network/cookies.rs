//! The cookies of a tab's profile, or of its isolated session.

use crate::api::{Cookie, Failure, FailureKind, Result, SameSite};
use crate::cdp::protocol::network::{self, CookieSameSite};
use crate::page::Tab;

impl From<SameSite> for CookieSameSite {
    fn from(same_site: SameSite) -> Self {
        match same_site {
            SameSite::Strict => Self::Strict,
            SameSite::Lax => Self::Lax,
            SameSite::None => Self::None,
        }
    }
}

impl From<network::Cookie> for Cookie {
    fn from(cookie: network::Cookie) -> Self {
        let network::Cookie { name, value, domain, path, http_only, secure, .. } = cookie;
        let same_site = match cookie.same_site {
            Some(CookieSameSite::Strict) => SameSite::Strict,
            Some(CookieSameSite::None) => SameSite::None,
            _ => SameSite::Lax,
        };
        let expires = if cookie.session { -1 } else { cookie.expires as i64 };
        Self { name, value, domain, path, expires, http_only, secure, same_site }
    }
}

// These calls go to the tab's session only because that selects the browser context.
impl Tab {
    pub async fn cookies(&self) -> Result<Vec<Cookie>> {
        Ok(self.session.send(network::GetAllCookies {}).await?.cookies.into_iter().map(Cookie::from).collect())
    }

    pub async fn set_cookie(&self, cookie: network::SetCookie) -> Result<()> {
        let name = cookie.name.clone();
        let cause = match self.session.send(cookie).await {
            Ok(reply) if reply.success => return Ok(()),
            Ok(_) => "its attributes do not go together".to_owned(),
            Err(failure) if failure.kind == FailureKind::Protocol => failure.browser_message().to_owned(),
            Err(error) => return Err(error),
        };
        let advice = "it needs an http(s) url or a domain, no \";\" or control character, at most 4096 bytes, and \
                      secure if it has sameSite None or a __Secure- or __Host- name";
        Err(Failure::invalid(format!("the browser refused the cookie {name:?} ({cause})")).advice(advice))
    }

    pub async fn clear_cookies(&self) -> Result<()> {
        self.session.send(network::ClearBrowserCookies {}).await.map(drop)
    }
}
