//! Keeps other sites, DNS rebinding and callers without the secret away from the TCP port.

use url::{Host, Url};

use crate::api::{Failure, FailureKind, Result};
use crate::config::Credential;
use crate::formats::http1::{Headers, RequestHead};
pub use crate::host::random::matches_secret;

/// Stops DNS rebinding: a page whose host name was pointed at loopback still sends that name.
pub fn check_host(headers: &Headers) -> Result<()> {
    match headers.get("host") {
        Some(host) if host.contains(['@', '/', '\\', '?', '#']) || !is_loopback_url(&format!("http://{host}")) => {
            Err(Failure::new(FailureKind::Forbidden, "Forbidden: the Host header must be 127.0.0.1 or localhost"))
        }
        _ => Ok(()),
    }
}

/// Refuses writes and WebSockets from other sites. Reads are harmless: we send no CORS header, so a page cannot see
/// the reply.
pub fn check_site(head: &RequestHead) -> Result<()> {
    if matches!(head.method.as_str(), "GET" | "HEAD" | "OPTIONS") && !head.wants_websocket() {
        return Ok(());
    }
    let source = head.headers.get("origin").or_else(|| head.headers.get("referer"));
    if head.headers.lists("sec-fetch-site", "cross-site") || source.is_some_and(|url| !is_loopback_url(url)) {
        return Err(Failure::new(FailureKind::Forbidden, "Forbidden: the request comes from another site"));
    }
    Ok(())
}

pub fn check_secret(headers: &Headers, secret: &Credential) -> Result<()> {
    let (is_correct, remedy) = match secret {
        Credential::Token(token) => (
            credentials(headers, "bearer").is_some_and(|given| matches_secret(given.as_bytes(), token)),
            "send `Authorization: Bearer TOKEN`, with gateway.auth.token from the config",
        ),
        Credential::Password(password) => (
            headers.get("x-openclaw-password").is_some_and(|given| matches_secret(given.as_bytes(), password))
                || basic_password(headers).is_some_and(|given| matches_secret(&given, password)),
            "send gateway.auth.password from the config as `x-openclaw-password`, or by Basic auth",
        ),
    };
    if is_correct { Ok(()) } else { Err(Failure::new(FailureKind::Unauthorized, format!("Unauthorized: {remedy}"))) }
}

fn credentials<'a>(headers: &'a Headers, scheme: &str) -> Option<&'a str> {
    let (given, credentials) = headers.get("authorization")?.split_once(' ')?;
    given.eq_ignore_ascii_case(scheme).then_some(credentials.trim())
}

fn basic_password(headers: &Headers) -> Option<Vec<u8>> {
    let pair = data_encoding::BASE64.decode(credentials(headers, "basic")?.as_bytes()).ok()?;
    pair.splitn(2, |&byte| byte == b':').nth(1).map(Vec::from)
}

fn is_loopback_url(text: &str) -> bool {
    Url::parse(text).is_ok_and(|url| match url.host() {
        Some(Host::Domain(name)) => name.strip_suffix('.').unwrap_or(name) == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        None => false,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_names_pass_as_the_host() {
        let passes = |host| check_host(&Headers::default().with("Host", host)).is_ok();
        assert!(["127.0.0.1:1", "LOCALHOST", "localhost.:80", "[::1]:9"].into_iter().all(passes));
        let foreign = ["", "a.example", "localhost.a.example", "127.0.0.1.a.example", "a.example@localhost", "0.0.0.0"];
        assert!(!foreign.into_iter().any(passes));
    }

    #[test]
    fn a_secret_matches_only_itself() {
        assert!(matches_secret(b"abab", "abab"));
        assert!(!["", "ab", "ababab", "abaB"].iter().any(|given| matches_secret(given.as_bytes(), "abab")));
        assert!(!matches_secret(b"", ""));
    }
}
