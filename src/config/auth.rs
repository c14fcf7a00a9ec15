//! `gateway.auth`: the secret that TCP clients must send.

use std::fmt;

use serde_json::Value;

use super::section::Section;
use super::{Env, substitute};
use crate::api::Result;

#[derive(Clone, PartialEq)]
pub enum Credential {
    /// Sent as `Authorization: Bearer`.
    Token(String),
    /// Sent as `x-openclaw-password`, or by Basic auth.
    Password(String),
}

impl fmt::Debug for Credential {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if matches!(self, Self::Token(_)) { "Token(..)" } else { "Password(..)" })
    }
}

/// A missing secret is not an error until a TCP port is opened.
#[derive(Clone, Debug, PartialEq)]
pub enum Auth {
    Ready(Credential),
    /// There is none yet. We may generate one, and save it under this key of `gateway.auth`.
    Missing {
        key: &'static str,
    },
    /// The user has to supply it; the text says how.
    Unavailable(String),
}

impl Auth {
    pub(super) fn read(section: &Section, env: Env) -> Result<Self> {
        let token = secret(section, "token", "OPENCLAW_GATEWAY_TOKEN", env);
        let password = secret(section, "password", "OPENCLAW_GATEWAY_PASSWORD", env);
        let mode = section.text("mode")?.unwrap_or(if password == Ok(None) { "token" } else { "password" });
        let (key, found) = match mode {
            "token" | "none" => ("token", token.map(|token| token.map(Credential::Token))),
            "password" | "trusted-proxy" => ("password", password.map(|password| password.map(Credential::Password))),
            _ => return Err(section.must_be("mode", "token, password, none or trusted-proxy")),
        };
        Ok(match found {
            Ok(Some(credential)) => Self::Ready(credential),
            Ok(None) if mode == "password" => Self::Unavailable(
                "gateway.auth.mode is password, but there is none; set gateway.auth.password or OPENCLAW_GATEWAY_PASSWORD"
                    .into(),
            ),
            Ok(None) => Self::Missing { key },
            Err(why) => Self::Unavailable(why),
        })
    }

    pub fn credential(&self) -> Option<&Credential> {
        if let Self::Ready(credential) = self { Some(credential) } else { None }
    }
}

/// A reference such as `${TOKEN}` that cannot be resolved is an error. Its text must never become the secret, as anyone
/// could guess that.
fn secret(section: &Section, key: &'static str, variable: &str, env: Env) -> Result<Option<String>, String> {
    let present = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
    let from_env = env(variable).as_deref().and_then(present);
    let name = section.name(key);
    let unset = |wanted: String| format!("{name} refers to the variable {wanted}, which is not set");
    let written = match section.value(key) {
        None => return Ok(from_env),
        Some(Value::String(text)) => substitute(text, env).map_err(unset),
        Some(reference) => match (reference["source"].as_str(), reference["id"].as_str()) {
            (Some("env"), Some(id)) => env(id).ok_or_else(|| unset(id.into())),
            _ => Err(format!("{name} is not a string; put the secret there in quotes, or set {variable}")),
        },
    };
    match written {
        Ok(text) => Ok(present(&text).or(from_env)),
        Err(why) => from_env.map(Some).ok_or(why),
    }
}
