//! The response that a route gives.

use data_encoding::BASE64;
use serde::de::IgnoredAny;

use crate::api::AddRoute;
use crate::cdp::header;
use crate::cdp::protocol::fetch::{FulfillRequest, HeaderEntry, RequestPaused};
use crate::cdp::protocol::network::ResourceType;
use crate::page::network::mocks::announced_method;

pub fn content_type(route: &AddRoute, kind: ResourceType) -> &str {
    let is_json = || serde_json::from_str::<IgnoredAny>(route.text()).is_ok();
    route.content_type.as_deref().unwrap_or_else(|| match kind {
        ResourceType::Script | ResourceType::Other if !is_json() => "text/javascript",
        ResourceType::Document if !is_json() => "text/html",
        ResourceType::Stylesheet => "text/css",
        ResourceType::EventSource => "text/event-stream",
        ResourceType::Image if route.text().contains("<svg") => "image/svg+xml",
        _ if route.text().trim_start().starts_with(['{', '[']) && is_json() => "application/json",
        _ => "text/plain",
    })
}

/// Without `may_run`, no browser takes it for a script or runs it as a page, even when a service worker hands it on.
pub fn of_route(route: &AddRoute, paused: &RequestPaused, may_run: bool) -> FulfillRequest {
    let kind = content_type(route, paused.resource_type);
    let has_charset = kind.to_ascii_lowercase().contains("charset=") || !kind.starts_with("text/");
    let kind = if has_charset { kind.to_owned() } else { format!("{kind}; charset=utf-8") };
    let mut headers = vec![("content-type", &*kind), ("x-content-type-options", "nosniff")];
    headers.extend((!may_run).then_some(("content-security-policy", "sandbox; default-src 'none'")));
    let body = if paused.request.method == "HEAD" { "" } else { route.text() };
    fulfilment(paused, route.status.unwrap_or(200), headers, body)
}

/// The server may not be there to allow a request that it will never get.
pub fn of_preflight(paused: &RequestPaused) -> FulfillRequest {
    let headers = vec![
        ("access-control-allow-methods", announced_method(&paused.request).unwrap_or_default()),
        (
            "access-control-allow-headers",
            header(&paused.request.headers, "access-control-request-headers").unwrap_or_default(),
        ),
        ("access-control-max-age", "0"),
    ];
    fulfilment(paused, 204, headers, "")
}

fn fulfilment<'a>(
    paused: &'a RequestPaused,
    status: u64,
    mut headers: Vec<(&str, &'a str)>,
    body: &str,
) -> FulfillRequest {
    // A cached copy would outlast the route.
    headers.push(("cache-control", "no-store"));
    if let Some(origin) = header(&paused.request.headers, "origin") {
        headers.extend([("access-control-allow-origin", origin), ("access-control-allow-credentials", "true")]);
    }
    let entry = |(name, value): (&str, &str)| HeaderEntry { name: name.into(), value: value.into() };
    FulfillRequest {
        request_id: paused.request_id.clone(),
        response_code: status as i64,
        // The browser refuses a status for which it has no phrase of its own.
        response_phrase: Some("Mocked".into()),
        response_headers: Some(headers.into_iter().map(entry).collect()),
        body: Some(BASE64.encode(body.as_bytes())),
        ..Default::default()
    }
}
