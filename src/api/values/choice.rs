//! The word for a variant of an enum. The command line reads it through serde, so it agrees with the API.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::api::Result;

pub fn choice<T: DeserializeOwned>(word: &str) -> Result<T, String> {
    serde_json::from_value(word.trim().into()).map_err(|error| error.to_string().replace("variant", "choice"))
}

/// The word that `choice` reads.
pub fn word_for(variant: &impl Serialize) -> String {
    json!(variant).as_str().unwrap_or_default().to_owned()
}
