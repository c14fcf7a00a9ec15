//! A request as it crosses a front door: a route and its untyped fields.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::fields::{self, Fields};
use crate::ops::Operation;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Method {
    Get,
    Post,
    Delete,
}

impl Method {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Get, Self::Post, Self::Delete].into_iter().find(|method| method.as_str() == name)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Get => "GET",
            Self::Post => "POST",
            Self::Delete => "DELETE",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub method: Method,
    /// Still percent-encoded.
    pub path: String,
    pub query: Fields,
    pub body: Fields,
}

impl Call {
    pub fn of<O: Operation>(request: &O) -> Self {
        Self::with_fields(O::METHOD, O::PATH, serde_json::to_value(request).unwrap_or_default())
    }

    /// Apart from `of`, so that it is compiled once and not for each operation.
    fn with_fields(method: Method, pattern: &str, request: Value) -> Self {
        let mut fields = if let Value::Object(fields) = request { fields } else { Fields::new() };
        fields.retain(|_, value| !value.is_null());
        let segments = pattern.split('/').map(|segment| match segment.strip_prefix(':') {
            Some(name) => {
                let value = fields.shift_remove(name).as_ref().and_then(fields::trimmed).unwrap_or_default();
                percent_encoding::utf8_percent_encode(&value, percent_encoding::NON_ALPHANUMERIC).to_string()
            }
            None => segment.to_owned(),
        });
        let path = segments.collect::<Vec<_>>().join("/");
        let mut call = Self { method, path, query: Fields::new(), body: Fields::new() };
        *call.own_fields() = fields;
        call
    }

    pub fn on_tab(mut self, handle: Option<impl Into<String>>) -> Self {
        self.own_fields().extend(handle.map(|handle| ("targetId".to_owned(), Value::String(handle.into()))));
        self
    }

    pub fn in_profile(mut self, name: Option<impl Into<String>>) -> Self {
        self.query.extend(name.map(|name| ("profile".to_owned(), Value::String(name.into()))));
        self
    }

    pub fn in_session(mut self, name: Option<impl Into<String>>, isolated: bool) -> Self {
        self.query.extend(name.map(|name| ("session".to_owned(), Value::String(name.into()))));
        self.query.extend(isolated.then(|| ("isolated".to_owned(), Value::Bool(true))));
        self
    }

    /// Keeps it from being passed on to a node.
    pub fn on_host(mut self) -> Self {
        self.query.insert("target".to_owned(), "host".into());
        self
    }

    pub fn own_fields(&mut self) -> &mut Fields {
        if self.method == Method::Post { &mut self.body } else { &mut self.query }
    }
}
