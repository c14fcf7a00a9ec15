//! Netscape's `cookies.txt`, as curl, wget and browser extensions write it.

use super::{Logins, SavedCookie};

const HTTP_ONLY: &str = "#HttpOnly_";
const FIELDS: &str = "domain, TRUE or FALSE, path, TRUE or FALSE, expiry, name and value, with tabs between them";

pub(super) fn read(text: &str) -> Result<Logins, String> {
    let mut logins = Logins::default();
    for (index, line) in text.lines().map(str::trim_start).enumerate() {
        let marked = line.strip_prefix(HTTP_ONLY);
        if line.is_empty() || line.starts_with('#') && marked.is_none() {
            continue;
        }
        match cookie(marked.unwrap_or(line), marked.is_some()) {
            Some(cookie) => logins.cookies.push(cookie),
            None => logins.skipped.push(format!("line {}: a cookie's line has {FIELDS}", index + 1)),
        }
    }
    if logins.cookies.is_empty() && !(logins.skipped.is_empty() && text.contains("HTTP Cookie File")) {
        return Err(format!("it is not JSON, and no line is that of a cookies.txt ({FIELDS})"));
    }
    Ok(logins)
}

fn cookie(line: &str, http_only: bool) -> Option<SavedCookie> {
    let flag = |text: &str| text.to_ascii_lowercase().parse::<bool>().ok();
    let mut fields = line.splitn(7, '\t');
    let (host, has_subdomains) = (fields.next()?.trim_start_matches('.'), flag(fields.next()?)?);
    let (path, secure) = (fields.next()?.into(), flag(fields.next()?)?);
    let expires: f64 = Some(fields.next()?).filter(|time| !time.is_empty()).unwrap_or("0").parse().ok()?;
    Some(SavedCookie {
        name: fields.next()?.into(),
        // An editor may have trimmed the tab before an empty value.
        value: fields.next().unwrap_or_default().into(),
        domain: format!("{}{host}", if has_subdomains { "." } else { "" }),
        path,
        expires: Some(expires).filter(|time| time.is_finite() && *time > 0.0),
        http_only,
        secure,
        same_site: None,
        partition_key: None,
    })
}
