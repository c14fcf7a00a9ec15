//! A request as it crosses a door: a method, a path and fields that have not been read yet.

use serde_json::Value;

use super::actions::{self, Action};
use super::fields::{self, Fields};
use super::routes::{self, ROUTES};
use super::{Act, Door, Failure, Operation, Request, Result, Route, Scope, Spec};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    /// Those of the `Scope`. They are no field, so that nothing which fills in fields can set them.
    pub folders: Vec<std::path::PathBuf>,
}

impl Call {
    pub fn new<R: Request>(request: &R, scope: &Scope) -> Self {
        Self::with_fields(R::OPERATION.route(), serde_json::to_value(request).unwrap_or_default(), scope)
    }

    /// Separate from `new`, so that it is compiled once and not for each request.
    fn with_fields(route: &Route, request: Value, scope: &Scope) -> Self {
        let mut fields = if let Value::Object(fields) = request { fields } else { Fields::new() };
        fields.retain(|_, value| !value.is_null());
        let segments = route.path.split('/').map(|segment| match segment.strip_prefix(':') {
            Some(name) => {
                let value = fields.shift_remove(name).as_ref().and_then(fields::trimmed).unwrap_or_default();
                percent_encoding::utf8_percent_encode(&value, percent_encoding::NON_ALPHANUMERIC).to_string()
            }
            None => segment.to_owned(),
        });
        let path = segments.collect::<Vec<_>>().join("/");
        let (query, body, folders) = Default::default();
        let mut call = Self { method: route.method, path, query, body, folders };
        *call.own_fields() = fields;
        scope.write_to(&mut call);
        call
    }

    /// The body of a POST, and else the query.
    pub fn own_fields(&mut self) -> &mut Fields {
        if self.method == Method::Post { &mut self.body } else { &mut self.query }
    }

    pub fn route(&self) -> Result<&'static Route> {
        self.matching().map(|(route, _)| route)
    }

    /// The route, and the fields of the path, the query and the body together.
    pub fn into_fields(self) -> Result<(&'static Route, Fields)> {
        let (route, from_path) = self.matching()?;
        let Self { method, query, mut body, .. } = self;
        let is_bound = |name: &str| super::bounds::FIELDS.contains(&name);
        let query = query.into_iter().filter(|(name, value)| value != "" || method != Method::Post || is_bound(name));
        for (name, value) in query.chain(from_path) {
            fields::merge(&mut body, &name, value)?;
        }
        route.normalize(&mut body)?;
        Ok((route, body))
    }

    /// The action, if this is a call of `/act`.
    pub fn action(&self) -> Result<Option<Action>> {
        if self.route()?.operation != Operation::Act {
            return Ok(None);
        }
        routes::read::<Act>(self.clone().into_fields()?.1).map(|act| Some(act.action))
    }

    /// Whether the tables offer the route through this door, and also every kind of action in the call.
    pub fn is_offered(&self, door: Door) -> Result<bool> {
        // An action is read twice only if some kind is withheld.
        let is_any_withheld = actions::KINDS.iter().any(|kind| !kind.spec.offers(door));
        let action = if is_any_withheld { self.action()? } else { None };
        let kinds_are_offered = action.is_none_or(|action| action.with_steps().all(|it| it.spec().offers(door)));
        Ok(self.route()?.spec.offers(door) && kinds_are_offered)
    }

    fn matching(&self) -> Result<(&'static Route, Fields)> {
        let Self { method, path, .. } = self;
        let mut candidates = ROUTES.iter().filter_map(|route| Some((route, fields_in(path, route.path)?))).peekable();
        let other_method = candidates.peek().map(|(route, _)| route.method.as_str());
        candidates.find(|(route, _)| route.method == *method).ok_or_else(|| {
            let advice = other_method.map_or("docs/http-api.md lists them".to_owned(), |other| format!("use {other}"));
            Failure::not_found(format!("there is no route {} {path}", method.as_str())).advice(advice)
        })
    }
}

impl Route {
    /// Gives the shared fields the one name and form under which they are read.
    pub fn normalize(&self, fields: &mut Fields) -> Result<()> {
        if self.spec.class.concerns_page() && self.operation != Operation::OpenTab {
            fields::read_tab_aliases(fields, self.operation == Operation::TabAction)?;
        }
        fields::check_shared(fields)
    }

    /// The rules for a call with these fields. For `/act` they are those of the kind, if there is such a kind.
    pub fn spec_for(&'static self, fields: &Fields) -> &'static Spec {
        self.kind_in(fields).map_or(&self.spec, |kind| &kind.spec)
    }

    pub fn kind_in(&self, fields: &Fields) -> Option<&'static actions::KindEntry> {
        actions::kind_in(fields).filter(|_| self.operation == Operation::Act)
    }
}

fn fields_in(path: &str, pattern: &str) -> Option<Fields> {
    let mut segments = path.trim_end_matches('/').split('/');
    let mut fields = Fields::new();
    for expected in pattern.trim_end_matches('/').split('/') {
        let segment = segments.next()?;
        match expected.strip_prefix(':') {
            Some(name) => {
                let decoded = percent_encoding::percent_decode_str(segment).decode_utf8_lossy();
                fields.insert(name.to_owned(), Value::String(decoded.into_owned()));
            }
            None if expected == segment => {}
            None => return None,
        }
    }
    segments.next().is_none().then_some(fields)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::{Bounds, CloseTab, CreateProfile, ListTabs, Machine, Observe, Reload, Writes};

    #[test]
    fn a_scope_and_a_path_arrive_as_they_were_given() {
        let scope = Scope {
            profile: Some("work".into()),
            session: Some("a".into()),
            isolated: true,
            bounds: Bounds {
                sites: vec!["a.example".into(), "*.b.example".into()],
                writes: Some(Writes::Ask),
                allow_write: vec!["POST **/{a,b}".into(), "PUT /c".into()],
            },
            folders: Vec::new(),
            tab: Some("t2".into()),
            machine: Machine::Node(Some("far".into())),
            timeout_ms: Some(900),
            observe: Observe::List,
        };
        let (route, fields) = Call::new(&Reload::default(), &scope).into_fields().unwrap();
        assert_eq!(Scope::read(&fields, route), Ok(scope));

        let close = CloseTab { target_id: "a/b?c".into(), target_id_mode: None };
        assert_eq!(routes::read(Call::new(&close, &Scope::default()).into_fields().unwrap().1), Ok(close));
    }

    #[test]
    fn a_door_offers_only_what_the_table_grants() {
        let scope = Scope::default();
        assert_eq!(Call::new(&ListTabs {}, &scope).is_offered(Door::Node), Ok(true));
        assert_eq!(Call::new(&CreateProfile::default(), &scope).is_offered(Door::Node), Ok(false));
    }
}
