//! A value that a page logged or threw.
//!
//! Its event has a preview of a few members, as they were then. We fetch the rest when the log is read. The browser
//! does that without running the page's code: no getter, no proxy trap and no `toString`.

use std::sync::atomic::{AtomicUsize, Ordering};

use futures_util::future::BoxFuture;

use super::clipped;
use crate::cdp::Session;
use crate::cdp::protocol::runtime::{
    GetProperties, GetPropertiesReply, ObjectPreview, PropertyPreview, RemoteObject, RemoteObjectId,
};
use crate::mask;
use crate::runtime::join::join_all;

pub const MOST_MEMBERS: usize = 100;
pub const MOST_LEVELS: usize = 6;
/// The browser gives all of an object's members or none, so longer lists stay as their event showed them.
const LONGEST_LIST_READ: usize = 5000;
/// A preview cuts a string to this many characters, with an ellipsis in the middle.
const PREVIEWED_CHARS: usize = 100;

#[derive(Clone)]
pub enum Value {
    String(String),
    /// A value that a short text describes in full: a number, a date, an element.
    Plain(String),
    Object(Box<Object>),
}

#[derive(Clone)]
pub struct Object {
    pub kind: Kind,
    /// Such as `Object`, `Array(3)` or `Invoice`. An error's is its stack.
    pub description: String,
    pub members: Vec<(String, Value)>,
    pub has_more: bool,
    /// `None` once the object has been read.
    id: Option<RemoteObjectId>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Record,
    List,
    Error,
    /// A map or a set, whose members are entries.
    Collection,
    /// Has a `value`, and in a map a `key`.
    Entry,
    Proxy,
}

impl Value {
    pub fn of(remote: &RemoteObject) -> Self {
        let text = match &remote.value {
            Some(serde_json::Value::String(text)) => clipped(text),
            Some(value) => remote.description.clone().unwrap_or_else(|| value.to_string()),
            None => clipped(remote.description.as_deref().unwrap_or_default()),
        };
        let subtype = remote.subtype.map(|it| it.as_str());
        let mut value = Self::new(remote.r#type.as_str(), subtype, &text);
        if let Self::Object(object) = &mut value {
            object.id = remote.object_id.clone();
            remote.preview.iter().for_each(|preview| object.take_preview(preview));
        }
        value
    }

    fn of_property(property: &PropertyPreview) -> Self {
        let subtype = property.subtype.map(|it| it.as_str());
        Self::previewed(property.r#type.as_str(), subtype, property.value.as_deref().unwrap_or_default())
    }

    fn of_preview(preview: &ObjectPreview) -> Self {
        let subtype = preview.subtype.map(|it| it.as_str());
        let mut value =
            Self::previewed(preview.r#type.as_str(), subtype, preview.description.as_deref().unwrap_or_default());
        if let Self::Object(object) = &mut value {
            object.take_preview(preview);
        }
        value
    }

    /// A string stays as the preview cut it, by which we later know that there is more to fetch.
    fn previewed(r#type: &str, subtype: Option<&str>, text: &str) -> Self {
        let uncut = without_cut_words(text).filter(|_| r#type != "string");
        Self::new(r#type, subtype, uncut.as_deref().unwrap_or(text))
    }

    fn new(r#type: &str, subtype: Option<&str>, text: &str) -> Self {
        let kind = match (r#type, subtype) {
            ("string", _) => return Self::String(clipped(text)),
            ("undefined", _) => return Self::Plain("undefined".into()),
            ("accessor", _) => return Self::Plain("(getter)".into()),
            ("function", _) => return Self::Plain(signature(text)),
            ("object", Some("null")) => return Self::Plain("null".into()),
            ("object", Some("array" | "typedarray")) => Kind::List,
            ("object", Some("map" | "set")) => Kind::Collection,
            ("object", Some("error")) => Kind::Error,
            ("object", Some("proxy")) => Kind::Proxy,
            // A window is not expanded, because it refers to everything in the page. A map's entries have the subtype
            // "other".
            ("object", None | Some("promise" | "other")) if text != "Window" => Kind::Record,
            _ => return Self::Plain(clipped(text)),
        };
        let object = Object { kind, description: clipped(text), members: Vec::new(), has_more: true, id: None };
        Self::Object(Box::new(object))
    }

    /// About how many bytes it takes.
    pub fn size(&self) -> usize {
        let own = size_of::<Self>();
        match self {
            Self::String(text) | Self::Plain(text) => own + text.len(),
            Self::Object(object) => {
                let members = object.members.iter().map(|(name, member)| name.len() + member.size());
                own + object.description.len() + members.sum::<usize>()
            }
        }
    }

    /// Whether we could fetch more of it from the page.
    pub fn can_be_read(&self) -> bool {
        matches!(self, Self::Object(object) if object.id.is_some() && object.is_partial())
    }

    fn is_partial(&self) -> bool {
        match self {
            Self::String(text) => text.contains('…') && text.encode_utf16().count() == PREVIEWED_CHARS,
            Self::Plain(_) => false,
            Self::Object(object) => object.is_partial(),
        }
    }

    /// Fills it in from the page, reading at most `calls` objects.
    pub fn read<'a>(&'a mut self, session: &'a Session, calls: &'a AtomicUsize, levels: usize) -> BoxFuture<'a, ()> {
        Box::pin(async move {
            let (true, Self::Object(object)) = (levels > 0, self) else { return };
            let has_call =
                || calls.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)).is_ok();
            if let Some(id) = object.id.clone().filter(|_| object.is_partial() && !object.is_too_long() && has_call()) {
                object.read_members(session, id).await;
            }
            object.id = None;
            // A map's or a set's entry is not shown as a level of nesting.
            let levels = levels - usize::from(object.kind != Kind::Entry);
            join_all(object.members.iter_mut().map(|(_, member)| member.read(session, calls, levels))).await;
        })
    }
}

impl Object {
    fn is_partial(&self) -> bool {
        self.has_more || self.kind == Kind::Proxy || self.members.iter().any(|(_, member)| member.is_partial())
    }

    /// The 3 in `Array(3)`.
    pub fn length(&self) -> Option<usize> {
        self.description.strip_suffix(')')?.rsplit_once('(')?.1.parse().ok()
    }

    fn is_too_long(&self) -> bool {
        self.kind != Kind::Error && self.length().is_some_and(|length| length > LONGEST_LIST_READ)
    }

    fn take_preview(&mut self, preview: &ObjectPreview) {
        self.has_more = preview.overflow;
        self.members = if self.kind == Kind::Collection {
            let entries = preview.entries.iter().flatten().map(|entry| {
                let key = entry.key.iter().map(|key| ("key".to_owned(), Value::of_preview(key)));
                let members = key.chain([("value".to_owned(), Value::of_preview(&entry.value))]).collect();
                let entry = Self { kind: Kind::Entry, description: String::new(), members, has_more: false, id: None };
                (String::new(), Value::Object(Box::new(entry)))
            });
            entries.collect()
        } else {
            let shown = preview.properties.iter().filter(|property| self.shows(&property.name));
            shown.take(MOST_MEMBERS).map(|property| (clipped(&property.name), Value::of_property(property))).collect()
        };
        self.has_more |= self.kind == Kind::List && self.length().is_some_and(|length| length > MOST_MEMBERS);
    }

    fn shows(&self, name: &str) -> bool {
        match self.kind {
            Kind::Error => !matches!(name, "stack" | "message" | "name"),
            Kind::List => name.bytes().all(|byte| byte.is_ascii_digit()),
            _ => true,
        }
    }

    /// Leaves the object as it is if the page has released it or is gone.
    async fn read_members(&mut self, session: &Session, id: RemoteObjectId) -> Option<()> {
        let mut reply = properties(session, id).await?;
        for _ in 0..MOST_LEVELS {
            let Some(Value::Object(target)) = internal(&reply, "[[Target]]").map(Value::of) else { break };
            let id = target.id.clone().filter(|_| !target.is_too_long())?;
            (self.kind, self.description) = (target.kind, target.description);
            reply = properties(session, id).await?;
        }
        match self.kind {
            Kind::Collection => {
                self.take_entries(&properties(session, internal(&reply, "[[Entries]]")?.object_id.clone()?).await?);
            }
            _ => self.take_properties(&reply),
        }
        Some(())
    }

    fn take_entries(&mut self, reply: &GetPropertiesReply) {
        let entries: Vec<_> =
            reply.result.iter().filter(|it| it.enumerable).filter_map(|it| it.value.as_ref()).collect();
        // The collection has changed since it was logged. Entries have no names to match them by, so keep the preview.
        if Some(entries.len()) != self.length() {
            return;
        }
        self.has_more = entries.len() > MOST_MEMBERS;
        let entries = entries.into_iter().take(MOST_MEMBERS).map(|entry| {
            let mut entry = Value::of(entry);
            if let Value::Object(entry) = &mut entry {
                entry.kind = Kind::Entry;
            }
            (String::new(), entry)
        });
        self.members = entries.collect();
    }

    /// Keeps the values from the preview, because the page may have changed the object after it was logged.
    fn take_properties(&mut self, reply: &GetPropertiesReply) {
        let is_of_error = |name: &str| self.kind == Kind::Error && matches!(name, "cause" | "errors");
        let own = reply.result.iter().filter(|it| (it.enumerable || is_of_error(&it.name)) && self.shows(&it.name));
        let result = internal(reply, "[[PromiseResult]]").map(|result| ("[[PromiseResult]]", Some(result)));
        let found: Vec<_> = own.map(|it| (it.name.as_str(), it.value.as_ref())).chain(result).collect();
        // A built-in object's preview includes inherited properties, and we cannot fetch the rest of those.
        let inherits = self.members.iter().any(|(known, _)| found.iter().all(|(name, _)| name != known));
        let takes_more = self.has_more;
        self.has_more &= inherits || found.len() > MOST_MEMBERS;
        for (name, remote) in found.into_iter().take(MOST_MEMBERS) {
            let (name, now) = (clipped(name), remote.map_or_else(|| Value::new("accessor", None, ""), Value::of));
            match self.members.iter_mut().find(|(known, _)| *known == name) {
                Some((_, logged)) if logged.is_partial() && is_alike(logged, &now) => *logged = now,
                None if takes_more => self.members.push((name, now)),
                _ => {}
            }
        }
    }
}

fn is_alike(logged: &Value, now: &Value) -> bool {
    match (logged, now) {
        (Value::Object(logged), Value::Object(now)) => logged.kind == now.kind,
        (Value::String(logged), Value::String(now)) => now.starts_with(logged.split('…').next().unwrap_or_default()),
        _ => false,
    }
}

async fn properties(session: &Session, object_id: RemoteObjectId) -> Option<GetPropertiesReply> {
    let request =
        GetProperties { object_id, own_properties: Some(true), generate_preview: Some(true), ..Default::default() };
    session.send(request).await.ok()
}

fn internal<'a>(reply: &'a GetPropertiesReply, name: &str) -> Option<&'a RemoteObject> {
    reply.internal_properties.iter().flatten().find(|property| property.name == name)?.value.as_ref()
}

/// A preview cuts the middle or the end out of a long text. A cut secret could not be recognised and masked, so drop
/// the cut words.
pub fn without_cut_words(text: &str) -> Option<String> {
    let (head, _) = text.split_once('…').filter(|_| text.encode_utf16().count() == PREVIEWED_CHARS)?;
    let tail = text.rsplit('…').next().unwrap_or_default();
    let is_in_word = |letter: char| !letter.is_whitespace() && !"/?&".contains(letter);
    if mask::has_entered_phrase(is_in_word) {
        return Some("…".into());
    }
    Some(format!("{}…{}", head.trim_end_matches(is_in_word), tail.trim_start_matches(is_in_word)))
}

/// A function's description is its whole source.
fn signature(source: &str) -> String {
    let source = mask::text(mask::Place::Data, source);
    let head = mask::start(source.split(['{', '\n']).next().unwrap_or_default().trim(), 80);
    if head.is_empty() { "function".into() } else { head }
}
