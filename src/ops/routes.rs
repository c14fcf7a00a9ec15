//! The table of operations.

use futures_util::future::BoxFuture;
use serde_json::Value;

use super::{Call, Context, Fields, Method, Nature, Operation};
use crate::error::{Error, Result};

pub const ROUTES: &[Route] = &[
    route::<super::lifecycle::Status>(),
    route::<super::lifecycle::Start>(),
    route::<super::lifecycle::Stop>(),
    route::<super::lifecycle::ResetProfile>(),
    route::<super::doctor::Doctor>(),
    route::<super::relay::CdpUrl>(),
    route::<super::relay::CloseRelay>(),
    route::<super::har::StartHar>(),
    route::<super::har::StopHar>(),
    route::<super::extension::ExtensionStatus>(),
    route::<super::profiles::ListProfiles>(),
    route::<super::profiles::CreateProfile>(),
    route::<super::profiles::DeleteProfile>(),
    route::<super::profiles::SystemProfiles>(),
    route::<super::profiles::ImportStatus>(),
    route::<super::profiles::DismissImport>(),
    route::<super::profiles::ImportProfile>(),
    route::<super::upload::Upload>(),
    route::<super::download::Download>(),
    route::<super::download::WaitForDownload>(),
    route::<super::trace::StartTrace>(),
    route::<super::trace::StopTrace>(),
    route::<super::sessions::List>(),
    route::<super::sessions::End>(),
    route::<super::tabs::List>(),
    route::<super::tabs::Open>(),
    route::<super::tabs::Focus>(),
    route::<super::tabs::Close>(),
    route::<super::tabs::TabAction>(),
    route::<super::navigate::Navigate>(),
    route::<super::navigate::Back>(),
    route::<super::navigate::Forward>(),
    route::<super::navigate::Reload>(),
    route::<super::snapshot::Snapshot>(),
    route::<super::reading::Text>(),
    route::<super::reading::Get>(),
    route::<super::act::Act>(),
    route::<super::screenshot::Screenshot>(),
    route::<super::screenshot::Pdf>(),
    route::<super::screenshot::Highlight>(),
    route::<super::logs::Console>(),
    route::<super::logs::Errors>(),
    route::<super::logs::Requests>(),
    route::<super::logs::ResponseBody>(),
    route::<super::cookies::ListCookies>(),
    route::<super::cookies::SetCookie>(),
    route::<super::cookies::SetCookies>(),
    route::<super::cookies::ClearCookies>(),
    route::<super::storage::ReadStorage>(),
    route::<super::storage::WriteStorage>(),
    route::<super::storage::ClearStorage>(),
    route::<super::permissions::Grant>(),
    route::<super::emulation::SetOffline>(),
    route::<super::emulation::SetHeaders>(),
    route::<super::emulation::SetCredentials>(),
    route::<super::emulation::SetGeolocation>(),
    route::<super::emulation::SetMedia>(),
    route::<super::emulation::SetTimezone>(),
    route::<super::emulation::SetLocale>(),
    route::<super::emulation::SetDevice>(),
    route::<super::dialogs::Answer>(),
    route::<super::dialogs::List>(),
    route::<super::screencast::Screencast>(),
    route::<super::annotations::List>(),
];

pub struct Route {
    pub method: Method,
    pub path: &'static str,
    pub(super) nature: Nature,
    build: fn(Fields) -> Result<Call>,
    pub(super) run: fn(Fields, &Context) -> BoxFuture<'_, Result<String>>,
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
        let request = O::parse(fields)?;
        cx.errand.set_nature(request.nature());
        let reply = request.run(cx).await?;
        serde_json::to_string(&reply).map_err(Error::while_trying("encode the reply"))
    })
}

/// Reads `fields` as the route's request, and gives the call that its type makes. Other fields are dropped.
pub fn typed_call(method: Method, path: &str, fields: Fields) -> Result<Call> {
    (matching(method, path)?.0.build)(fields)
}

/// The `PATH` of the operation that the call would run.
pub fn route_of(call: &Call) -> Result<&'static str> {
    Ok(matching(call.method, &call.path)?.0.path)
}

/// Whether the call, or any step of it, would run the caller's JavaScript.
pub fn runs_script(call: &Call) -> Result<bool> {
    if route_of(call)? != super::act::Act::PATH {
        return Ok(false);
    }
    let action = super::act::Act::parse(find(call.clone())?.1)?.action;
    Ok(action.runs_script() || action.steps().iter().any(|step| step.action.runs_script()))
}

/// The call's route, and all its fields: those in the path beat those in the query, which beat those in the body.
pub(super) fn find(call: Call) -> Result<(&'static Route, Fields)> {
    let Call { method, path, query, mut body } = call;
    let (route, from_path) = matching(method, &path)?;
    body.extend(query.into_iter().filter(|(_, value)| value != "" || method != Method::Post).chain(from_path));
    Ok((route, body))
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
