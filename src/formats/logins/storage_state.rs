//! Playwright's `storageState`, and the bare list of cookies that `tabhand cookies` prints.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use url::Url;

use super::{Logins, SavedCookie, SavedOrigin, web_origin};
use crate::api::SameSite;
use crate::api::fields::is_unused;
use crate::formats::framing::json;

/// The rest are those of `tabhand cookies --json`.
const STATE_MEMBERS: [&str; 5] = ["cookies", "origins", "ok", "targetId", "sessionNotice"];

/// The items of each origin, as they were written.
#[derive(Deserialize)]
struct RawState<'a> {
    #[serde(borrow)]
    origins: Vec<RawOrigin<'a>>,
}

#[derive(Deserialize)]
struct RawOrigin<'a> {
    #[serde(borrow, rename = "localStorage")]
    items: Option<&'a RawValue>,
}

/// Each cookie and each origin has a line.
pub fn write(logins: &Logins) -> String {
    let list = |lines: Vec<String>| match lines.is_empty() {
        true => "[]".to_owned(),
        false => format!("[\n    {}\n  ]", lines.join(",\n    ")),
    };
    let origin =
        |saved: &SavedOrigin| format!(r#"{{"origin":{},"localStorage":{}}}"#, json!(saved.origin), saved.items);
    let cookies = list(logins.cookies.iter().map(cookie_json).collect());
    let origins = list(logins.origins.iter().map(origin).collect());
    format!("{{\n  \"cookies\": {cookies},\n  \"origins\": {origins}\n}}")
}

fn cookie_json(cookie: &SavedCookie) -> String {
    let mut entry = json!({
        "name": cookie.name,
        "value": cookie.value,
        "domain": cookie.domain,
        "path": cookie.path,
        "expires": cookie.expires.map_or(json!(-1), Value::from),
        "httpOnly": cookie.http_only,
        "secure": cookie.secure,
        "sameSite": cookie.same_site.unwrap_or(SameSite::Lax),
    });
    if let Some((site, has_cross_site_ancestor)) = &cookie.partition_key {
        entry["partitionKey"] = site.as_str().into();
        entry["_crHasCrossSiteAncestor"] = (*has_cross_site_ancestor).into();
    }
    entry.to_string()
}

pub(super) fn read(text: &str) -> Result<Logins, String> {
    let state: Value = json::decode(text).map_err(|cause| format!("it is not valid JSON: {cause}"))?;
    let list = |name: &str| match &state[name] {
        Value::Null => Ok(None),
        Value::Array(entries) => Ok(Some(&entries[..])),
        _ => Err(format!("its \"{name}\" is not a list")),
    };
    let (cookies, origins) = (state.as_array().map(Vec::as_slice).or(list("cookies")?), list("origins")?);
    if cookies.is_none() && origins.is_none() {
        return Err("it is JSON, but has neither \"cookies\" nor \"origins\"".into());
    }
    let mut logins = Logins::default();
    for (index, entry) in cookies.unwrap_or_default().iter().enumerate() {
        match cookie(entry) {
            Ok(cookie) => logins.cookies.push(cookie),
            Err(why) => logins.skipped.push(format!("cookie {} of the list: {why}", index + 1)),
        }
    }
    if let Some(origins) = origins {
        let raw = serde_json::from_str::<RawState>(text).ok().filter(|_| origins.iter().all(Value::is_object));
        let raw = raw.ok_or("each of its \"origins\" must be an object")?;
        origins.iter().zip(raw.origins).for_each(|(entry, raw)| add_origin(&mut logins, entry, raw.items));
    }
    skip_others(&mut logins, &state, &STATE_MEMBERS, "the file");
    Ok(logins)
}

fn cookie(entry: &Value) -> Result<SavedCookie, &'static str> {
    let text = |name: &str| entry[name].as_str().map(String::from);
    let flag = |name: &str| match entry[name] {
        Value::Null => Ok(false),
        Value::Bool(flag) => Ok(flag),
        _ => Err("its httpOnly and secure must be true or false"),
    };
    let (name, value) = text("name").zip(text("value")).ok_or("it needs a name and a value, both as text")?;
    let url = text("url").and_then(|url| Url::parse(&url).ok());
    let domain = text("domain").or_else(|| Some(url.as_ref()?.host_str()?.into())).ok_or("it has no domain")?;
    let folder = url.as_ref().and_then(|url| url.join(".").ok());
    let expires = match entry.get("expires").or(entry.get("expirationDate")) {
        None | Some(Value::Null) => None,
        Some(time) => Some(time.as_f64().ok_or("its expires is not a number of seconds")?),
    };
    let same_site = match text("sameSite").unwrap_or_default().to_ascii_lowercase().as_str() {
        "strict" => Some(SameSite::Strict),
        "lax" => Some(SameSite::Lax),
        "none" | "no_restriction" => Some(SameSite::None),
        "" | "unspecified" => None,
        _ => return Err("its sameSite is not Strict, Lax or None"),
    };
    let partition_key = match &entry["partitionKey"] {
        key if is_unused(key) => None,
        Value::String(site) => Some((site.clone(), entry["_crHasCrossSiteAncestor"] != false)),
        key => {
            let site = key["topLevelSite"].as_str().ok_or("its partitionKey names no site")?;
            Some((site.to_owned(), key["hasCrossSiteAncestor"] != false))
        }
    };
    Ok(SavedCookie {
        name,
        value,
        domain,
        path: text("path").unwrap_or_else(|| folder.as_ref().map_or("/", Url::path).into()),
        expires: expires.filter(|time| *time > 0.0),
        http_only: flag("httpOnly")?,
        secure: flag("secure")? || url.is_some_and(|url| url.scheme() == "https"),
        same_site,
        partition_key,
    })
}

fn add_origin(logins: &mut Logins, entry: &Value, items: Option<&RawValue>) {
    let written = entry["origin"].as_str().unwrap_or_default();
    let Some(origin) = web_origin(written) else {
        return logins.skipped.push(format!("the storage of {written:?}: that is not an http(s) origin"));
    };
    skip_others(logins, entry, &["origin", "localStorage"], &origin);
    let Some(items) = items.filter(|_| !is_unused(&entry["localStorage"])) else { return };
    let saved = SavedOrigin { origin, items: items.get().into() };
    let is_item = |item: &Value| item["name"].is_string() && item["value"].is_string();
    match entry["localStorage"].as_array().is_some_and(|items| items.iter().all(is_item)) {
        true => logins.origins.push(saved),
        false => logins.skipped.push(saved.skipped("it must be a list of names and values, all as text")),
    }
}

/// Such as `indexedDB`.
fn skip_others(logins: &mut Logins, object: &Value, known: &[&str], owner: &str) {
    for (name, value) in object.as_object().into_iter().flatten() {
        if !known.contains(&name.as_str()) && !is_unused(value) {
            logins.skipped.push(format!("the {name:?} of {owner}: only cookies and local storage are loaded"));
        }
    }
}
