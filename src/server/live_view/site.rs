//! Serves the live view's files, and refuses requests from other origins.

use std::sync::Arc;

use super::session;
use crate::api::{Failure, FailureKind, Result};
use crate::formats::http1::{Framing, Headers, RequestHead, Response};
use crate::formats::packed::{Packed, packed_file};
use crate::server::daemon::Daemon;
use crate::server::http::exchange::Answer;
use crate::server::http::{auth, websocket};
use crate::wire::http::fields_of_query;

pub const TICKET_FIELD: &str = "ticket";
const SOCKET_PATH: &str = "/socket";
const HTML: &str = "text/html; charset=utf-8";
const PAGE: &str = include_str!("assets/index.html");
const ENTRANCE: &str = include_str!("assets/entrance.html");

macro_rules! assets {
    ($($name:literal),+ $(,)?) => {
        &[$((concat!("/", $name), packed_file!("src/server/live_view/assets", $name))),+]
    };
}

const ASSETS: &[(&str, Packed)] = assets![
    "address.js",
    "approvals.css",
    "approvals.js",
    "asking.css",
    "asking.js",
    "choices.js",
    "connection.js",
    "dom.js",
    "drafts.js",
    "entrance.js",
    "feed.js",
    "intent.js",
    "icon.svg",
    "main.js",
    "markup.js",
    "marks.js",
    "prompts.js",
    "remote.js",
    "screen.js",
    "selection.js",
    "sign-in.js",
    "tabs.js",
    "touch.js",
    "view.css",
];

const SECURITY_HEADERS: [(&str, &str); 6] = [
    (
        "Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; \
         form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
    ),
    ("Cross-Origin-Opener-Policy", "same-origin"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Referrer-Policy", "no-referrer"),
    ("X-Content-Type-Options", "nosniff"),
    ("Cache-Control", "no-store"),
];

pub fn answer(daemon: &Arc<Daemon>, head: &RequestHead) -> Result<Answer> {
    auth::check_host(&head.headers)?;
    if head.method != "GET" || head.framing != Framing::Length(0) {
        return Err(Failure::not_found("this port serves only the live view").ask_user("`tabhand serve` has the API"));
    }
    let query = fields_of_query(head.query());
    let response = match (head.path(), query.get(TICKET_FIELD).and_then(|ticket| ticket.as_str())) {
        // The link may be followed from anywhere, such as a terminal in a web page.
        ("/", Some(ticket)) if is_top_level(&head.headers) => match daemon.view.redeem_ticket(ticket) {
            Some(key) => Response::new(200, HTML, ENTRANCE.replace("{key}", &key)),
            None => Response::new(401, HTML, ENTRANCE.replace("{key}", "")),
        },
        _ if is_cross_origin(&head.headers) => {
            return Err(Failure::new(FailureKind::Forbidden, "Forbidden: the request comes from another site"));
        }
        (SOCKET_PATH, _) => {
            let daemon = Arc::clone(daemon);
            return websocket::accept(head, session::MAX_KEY_BYTES, |link| session::serve(daemon, link));
        }
        ("/", _) => {
            daemon.view.reloads.note_page_served();
            Response::new(200, HTML, PAGE)
        }
        (path, _) => {
            let asset = ASSETS.iter().find(|(name, _)| *name == path);
            Response::new(
                200,
                content_type(path),
                asset.ok_or_else(|| Failure::not_found("the view has no such file"))?.1.text(),
            )
        }
    };
    Ok(Answer::Reply(
        SECURITY_HEADERS.iter().fold(response, |response, (name, value)| response.with_header(name, *value)),
    ))
}

fn is_top_level(headers: &Headers) -> bool {
    headers.get("sec-fetch-dest").is_none_or(|destination| destination == "document")
}

/// Another port of this host is refused too, since it may be the site that the agent is working on.
fn is_cross_origin(headers: &Headers) -> bool {
    headers.get("sec-fetch-site").is_some_and(|site| !matches!(site, "none" | "same-origin"))
        || headers.get("origin").is_some_and(|origin| origin.strip_prefix("http://") != headers.get("host"))
}

fn content_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_views_own_origin_is_accepted() {
        let is_foreign =
            |(name, value)| is_cross_origin(&Headers::default().with("Host", "localhost:9").with(name, value));
        let own = [("Origin", "http://localhost:9"), ("Sec-Fetch-Site", "same-origin"), ("Sec-Fetch-Site", "none")];
        assert!(!own.into_iter().any(is_foreign));
        let foreign = [
            ("Origin", "http://localhost:90"),
            ("Origin", "http://127.0.0.1:9"),
            ("Origin", "null"),
            ("Sec-Fetch-Site", "same-site"),
            ("Sec-Fetch-Site", "cross-site"),
        ];
        assert!(foreign.into_iter().all(is_foreign));
    }
}
