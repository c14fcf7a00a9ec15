//! Reads typed values out of one object of the config. Every failure gives the key's full name.

use std::cell::RefCell;

use serde_json::{Map, Value};

use super::Warnings;
use crate::api::{Explanation, Failure, Remedy, Result};
use crate::text::spelling::nearest;

pub struct Section<'a> {
    path: String,
    entries: Option<&'a Map<String, Value>>,
    keys_read: RefCell<Vec<&'a str>>,
}

impl<'a> Section<'a> {
    pub fn root(entries: &'a Map<String, Value>) -> Self {
        Self { path: String::new(), entries: Some(entries), keys_read: RefCell::default() }
    }

    /// An absent section reads as an empty one.
    pub fn section(&self, key: &'a str) -> Result<Self> {
        let entries = self.typed(key, "an object, { ... }", Value::as_object)?;
        Ok(Self { path: format!("{}{key}.", self.path), entries, keys_read: RefCell::default() })
    }

    pub fn keys(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.entries.into_iter().flat_map(Map::keys).map(String::as_str)
    }

    pub fn value(&self, key: &'a str) -> Option<&'a Value> {
        self.keys_read.borrow_mut().push(key);
        self.entries?.get(key).filter(|value| !value.is_null())
    }

    pub fn flag(&self, key: &'a str) -> Result<Option<bool>> {
        self.typed(key, "true or false, without quotes", Value::as_bool)
    }

    /// Trimmed; blank counts as absent.
    pub fn text(&self, key: &'a str) -> Result<Option<&'a str>> {
        Ok(self.typed(key, "a string", Value::as_str)?.map(str::trim).filter(|text| !text.is_empty()))
    }

    pub fn texts(&self, key: &'a str) -> Result<Vec<&'a str>> {
        let read = |value: &'a Value| value.as_array()?.iter().map(Value::as_str).collect::<Option<Vec<_>>>();
        let texts = self.typed(key, "a list of strings, [\"...\"]", read)?.unwrap_or_default();
        Ok(texts.into_iter().map(str::trim).filter(|text| !text.is_empty()).collect())
    }

    pub fn port(&self, key: &'a str) -> Result<Option<u16>> {
        let read = |value: &Value| u16::try_from(value.as_u64()?).ok().filter(|port| *port > 0);
        self.typed(key, "a number from 1 to 65535, without quotes", read)
    }

    pub fn typed<T>(&self, key: &'a str, wanted: &str, read: impl FnOnce(&'a Value) -> Option<T>) -> Result<Option<T>> {
        self.value(key).map(|value| read(value).ok_or_else(|| self.must_be(key, wanted))).transpose()
    }

    pub fn must_be(&self, key: &str, wanted: &str) -> Failure {
        Failure::config(format!("{} must be {wanted}", self.name(key)))
    }

    pub fn name(&self, key: &str) -> String {
        format!("{}{key}", self.path)
    }

    /// Warns of each key that was never asked for and is not in `ignored`. Call it after reading the section.
    pub fn warn_of_unknown_keys(&self, ignored: &[&str], warnings: &mut Warnings) {
        let keys_read = self.keys_read.borrow();
        for key in self.keys().filter(|key| !keys_read.contains(key) && !ignored.contains(key)) {
            let name = self.name(key);
            let guess =
                nearest(key, &keys_read).map(|known| Remedy::AskUser { text: format!("did you mean {known}?") });
            let warning = Explanation::new(format!("{name} is not a known key and has no effect"));
            warnings.push_for_key(&name, warning.with_remedy(guess));
        }
    }
}
