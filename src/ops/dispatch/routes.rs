//! The table of operations.

use futures_util::future::BoxFuture;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::api::fields::{self, Timeout};
use crate::error::{Error, Result};
use crate::ops::{Call, Context, Fields, Method, Operation, OperationClass};
use crate::runtime::deadline::TimeoutRange;

/// For an operation that has no `timeoutMs` of its own, and is given one.
const CALL_TIME: TimeoutRange = TimeoutRange::new(0, 1000..=120_000);

pub const ROUTES: &[Route] = &[
    route::<crate::ops::lifecycle::Status>(),
    route::<crate::ops::lifecycle::Start>(),
    route::<crate::ops::lifecycle::Stop>(),
    route::<crate::ops::lifecycle::ResetProfile>(),
    route::<crate::ops::doctor::Doctor>(),
    route::<crate::ops::relay::CdpUrl>(),
    route::<crate::ops::relay::CloseRelay>(),
    route::<crate::ops::har::StartHar>(),
    route::<crate::ops::har::StopHar>(),
    route::<crate::ops::extension::ExtensionStatus>(),
    route::<crate::ops::profiles::ListProfiles>(),
    route::<crate::ops::profiles::CreateProfile>(),
    route::<crate::ops::profiles::DeleteProfile>(),
    route::<crate::ops::profiles::SystemProfiles>(),
    route::<crate::ops::profiles::ImportStatus>(),
    route::<crate::ops::profiles::DismissImport>(),
    route::<crate::ops::profiles::ImportProfile>(),
    route::<crate::ops::upload::Upload>(),
    route::<crate::ops::download::Download>(),
    route::<crate::ops::download::WaitForDownload>(),
    route::<crate::ops::trace::StartTrace>(),
    route::<crate::ops::trace::StopTrace>(),
    route::<crate::ops::sessions::List>(),
    route::<crate::ops::sessions::End>(),
    route::<crate::ops::tabs::List>(),
    route::<crate::ops::tabs::Open>(),
    route::<crate::ops::tabs::Focus>(),
    route::<crate::ops::tabs::Close>(),
    route::<crate::ops::tabs::TabAction>(),
    route::<crate::ops::navigate::Navigate>(),
    route::<crate::ops::navigate::Back>(),
    route::<crate::ops::navigate::Forward>(),
    route::<crate::ops::navigate::Reload>(),
    route::<crate::ops::snapshot::Snapshot>(),
    route::<crate::ops::reading::Text>(),
    route::<crate::ops::reading::Get>(),
    route::<crate::ops::act::Act>(),
    route::<crate::ops::screenshot::Screenshot>(),
    route::<crate::ops::screenshot::Pdf>(),
    route::<crate::ops::screenshot::Highlight>(),
    route::<crate::ops::logs::Console>(),
    route::<crate::ops::logs::Errors>(),
    route::<crate::ops::logs::Requests>(),
    route::<crate::ops::logs::ResponseBody>(),
    route::<crate::ops::cookies::ListCookies>(),
    route::<crate::ops::cookies::SetCookie>(),
    route::<crate::ops::cookies::SetCookies>(),
    route::<crate::ops::cookies::ClearCookies>(),
    route::<crate::ops::storage::ReadStorage>(),
    route::<crate::ops::storage::WriteStorage>(),
    route::<crate::ops::storage::ClearStorage>(),
    route::<crate::ops::permissions::Grant>(),
    route::<crate::ops::emulation::SetOffline>(),
    route::<crate::ops::site_secrets::SetHeaders>(),
    route::<crate::ops::site_secrets::SetCredentials>(),
    route::<crate::ops::emulation::SetGeolocation>(),
    route::<crate::ops::emulation::SetMedia>(),
    route::<crate::ops::emulation::SetTimezone>(),
    route::<crate::ops::emulation::SetLocale>(),
    route::<crate::ops::emulation::SetDevice>(),
    route::<crate::ops::dialogs::Answer>(),
    route::<crate::ops::dialogs::List>(),
    route::<crate::ops::screencast::Screencast>(),
    route::<crate::ops::annotations::List>(),
];

pub struct Route {
    pub method: Method,
    pub path: &'static str,
    pub nature: OperationClass,
    build: fn(Fields) -> Result<Call>,
    pub run: fn(Fields, &Context) -> BoxFuture<'_, Result<String>>,
}

const fn route<O: Operation>() -> Route {
    Route {
        method: O::METHOD,
        path: O::PATH,
        nature: O::NATURE,
        build: |fields| Ok(Call::of(&O::parse(fields)?)),
        run: run::<O>,
    }
}

fn run<O: Operation>(fields: Fields, cx: &Context) -> BoxFuture<'_, Result<String>> {
    Box::pin(async move {
        let timeout = fields.get("timeoutMs").cloned();
        let request = O::parse(fields)?;
        cx.call.set_nature(request.nature());
        let limit = timeout.filter(|_| json!(request).get("timeoutMs").is_none());
        let work =
            async { serde_json::to_string(&request.run(cx).await?).map_err(Error::while_trying("encode the reply")) };
        within(limit, Box::pin(work)).await
    })
}

async fn within(timeout: Option<Value>, work: BoxFuture<'_, Result<String>>) -> Result<String> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Limit {
        timeout_ms: Timeout,
    }
    let Some(timeout) = timeout else { return work.await };
    let Limit { timeout_ms } = fields::parse(Fields::from_iter([("timeoutMs".to_owned(), timeout)]))?;
    CALL_TIME.start(timeout_ms.0).run("the call to end", work).await
}

/// Reads `fields` as the route's request, and gives the call that its type makes, with their tab and their timeout.
pub fn typed_call(method: Method, path: &str, mut fields: Fields) -> Result<Call> {
    let route = matching(method, path)?.0;
    route.settle(&mut fields)?;
    let shared = ["targetId", "timeoutMs"].map(|name| Some((name.to_owned(), fields.get(name)?.clone())));
    let mut call = (route.build)(fields)?;
    call.own_fields().extend(shared.into_iter().flatten());
    Ok(call)
}

/// The `PATH` of the operation that the call would run.
pub fn route_of(call: &Call) -> Result<&'static str> {
    Ok(matching(call.method, &call.path)?.0.path)
}

/// Whether the call, or any step of it, would run the caller's JavaScript.
pub fn runs_script(call: &Call) -> Result<bool> {
    if route_of(call)? != crate::ops::act::Act::PATH {
        return Ok(false);
    }
    let action = crate::ops::act::Act::parse(find(call.clone())?.1)?.action;
    Ok(action.runs_script() || action.steps().iter().any(|step| step.action.runs_script()))
}

/// The call's route, and all its fields: those of the path, the query and the body.
pub fn find(call: Call) -> Result<(&'static Route, Fields)> {
    let Call { method, path, query, mut body } = call;
    let (route, from_path) = matching(method, &path)?;
    for (name, value) in query.into_iter().filter(|(_, value)| value != "" || method != Method::Post).chain(from_path) {
        fields::merge(&mut body, &name, value)?;
    }
    route.settle(&mut body)?;
    Ok((route, body))
}

impl Route {
    /// Puts the shared fields into the one form in which they are read.
    fn settle(&self, fields: &mut Fields) -> Result<()> {
        if self.nature.concerns_page() && self.path != crate::ops::tabs::Open::PATH {
            fields::take_handles(fields, self.path == crate::ops::tabs::TabAction::PATH)?;
        }
        fields::check_shared(fields)
    }
}

fn matching(method: Method, path: &str) -> Result<(&'static Route, Fields)> {
    let mut candidates = ROUTES.iter().filter_map(|route| Some((route, fields_in(path, route.path)?))).peekable();
    let other_method = candidates.peek().map(|(route, _)| route.method.as_str());
    candidates.find(|(route, _)| route.method == method).ok_or_else(|| {
        let remedy = other_method.map_or("docs/http-api.md lists them".to_owned(), |other| format!("use {other}"));
        Error::NotFound(format!("there is no route {} {path}; {remedy}", method.as_str()))
    })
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

    fn complaint(route: &Route, name: &str, value: Value) -> Option<String> {
        let kind = (route.path == "/act").then(|| ("kind".to_owned(), json!("close")));
        let fields = kind.into_iter().chain([(name.to_owned(), value)]).collect();
        typed_call(route.method, route.path, fields).err().map(|error| error.to_string())
    }

    #[test]
    fn every_route_refuses_a_name_that_it_would_not_read() {
        // The import of cookies is refused whatever its fields.
        for route in ROUTES.iter().filter(|route| !route.path.contains("import") && route.path != "/system-profiles") {
            let complaint = complaint(route, "zzz", json!(1)).unwrap_or_default();
            assert!(complaint.starts_with("zzz is not a known argument"), "{}: {complaint}", route.path);
        }
    }

    #[test]
    fn every_route_takes_the_shared_fields_and_fillers() {
        let given = fields::SHARED.iter().map(|name| (*name, json!("1"))).chain([("zzz", json!(false))]);
        for (name, value) in given {
            for route in ROUTES {
                let complaint = complaint(route, name, value.clone()).unwrap_or_default();
                assert!(!complaint.contains("not a known"), "{}: {complaint}", route.path);
            }
        }
    }
}
