//! Header fields, in the order sent.

use super::ParseError;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Headers(Vec<(String, String)>);

impl Headers {
    pub(super) fn from_parsed(fields: &[httparse::Header<'_>]) -> Self {
        Self(fields.iter().map(|field| (field.name.to_owned(), decode(field.value.trim_ascii()))).collect())
    }

    pub fn with(mut self, name: &str, value: impl Into<String>) -> Self {
        self.0.push((name.to_owned(), value.into()));
        self
    }

    /// The first value under this name, in any case.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// Whether a comma-separated field, such as `Connection`, lists this token.
    pub fn lists(&self, name: &str, token: &str) -> bool {
        self.all(name).flat_map(|value| value.split(',')).any(|item| item.trim().eq_ignore_ascii_case(token))
    }

    /// The value of a field that would be ambiguous if it were repeated.
    pub(super) fn single(&self, name: &str, fault: &'static str) -> Result<Option<&str>, ParseError> {
        let mut values = self.all(name);
        let first = values.next();
        if values.next().is_some() { Err(ParseError::Malformed(fault)) } else { Ok(first) }
    }

    /// Control characters become spaces, so that no value can start another field.
    pub(super) fn write(&self, head: &mut String) {
        for (name, value) in &self.0 {
            head.push_str(name);
            head.push_str(": ");
            head.extend(value.chars().map(|c| if c.is_ascii_control() { ' ' } else { c }));
            head.push_str("\r\n");
        }
    }
}

/// curl sends a non-ASCII password as UTF-8; Python and Node send Latin-1.
fn decode(value: &[u8]) -> String {
    str::from_utf8(value).map_or_else(|_| value.iter().copied().map(char::from).collect(), str::to_owned)
}
