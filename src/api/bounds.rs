//! The bounds of a session, as a call gives them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::fields::Fields;
use super::{Failure, Result};

/// The names of the bounds among a call's fields.
pub(crate) const FIELDS: [&str; 3] = ["sites", "writes", "allowWrite"];

/// What a session may reach and change. Its first call sets them, and no later one can change them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Bounds {
    /// The only hosts that it reaches, such as `mail.example` or `*.example.com`. None means any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sites: Vec<String>,
    /// What becomes of a request that is not GET, HEAD or OPTIONS. Without this, it is sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub writes: Option<Writes>,
    /// The writes that pass all the same, such as `POST **/graphql`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub allow_write: Vec<String>,
}

/// What a bounded session does with a write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Writes {
    /// It is stopped.
    Deny,
    /// It is held until a person decides.
    Ask,
}

impl Writes {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Deny => "deny",
            Self::Ask => "ask",
        }
    }
}

impl Bounds {
    /// Whether there is no bound at all.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// A blank or null bound is refused, as it is likely a variable that was never set. Taking it for none would leave the
    /// session free.
    pub(crate) fn read(fields: &Fields) -> Result<Self> {
        let writes = match fields.get("writes") {
            None => None,
            Some(mode) if mode == "deny" => Some(Writes::Deny),
            Some(mode) if mode == "ask" => Some(Writes::Ask),
            Some(_) => return Err(Failure::invalid("writes must be deny or ask")),
        };
        let sites = list(fields, "sites", &[',', ' ', '\n'])?;
        if sites.is_empty() && fields.contains_key("sites") {
            return Err(Failure::invalid("sites is empty").advice("list the hosts, or leave it out to reach any"));
        }
        Ok(Self { sites, writes, allow_write: list(fields, "allowWrite", &['\n'])? })
    }

    /// As text, since they travel in a query.
    pub(crate) fn fields(&self) -> impl Iterator<Item = (String, Value)> {
        let values = [
            (!self.sites.is_empty()).then(|| self.sites.join(",")),
            self.writes.map(|writes| writes.as_str().to_owned()),
            (!self.allow_write.is_empty()).then(|| self.allow_write.join("\n")),
        ];
        FIELDS.into_iter().zip(values).filter_map(|(name, value)| Some((name.to_owned(), value?.into())))
    }

    /// As the flags that would set them.
    pub(crate) fn in_words(&self) -> String {
        let sites = (!self.sites.is_empty()).then(|| format!("sites {}", self.sites.join(",")));
        let writes = self.writes.map(|writes| format!("writes {}", writes.as_str()));
        let allowed = self.allow_write.iter().map(|rule| format!("allow-write '{rule}'"));
        sites.into_iter().chain(writes).chain(allowed).collect::<Vec<_>>().join(", ")
    }
}

fn list(fields: &Fields, name: &str, separators: &[char]) -> Result<Vec<String>> {
    let values = match fields.get(name) {
        None | Some(Value::Null) => &[],
        Some(Value::Array(values)) => values.as_slice(),
        Some(value) => std::slice::from_ref(value),
    };
    let texts: Option<Vec<_>> = values.iter().map(Value::as_str).collect();
    let texts = texts.ok_or_else(|| Failure::invalid(format!("{name} must be a string or a list of strings")))?;
    let entries = texts.into_iter().flat_map(|text| text.split(separators)).map(str::trim);
    Ok(entries.filter(|entry| !entry.is_empty()).map(str::to_owned).collect())
}
