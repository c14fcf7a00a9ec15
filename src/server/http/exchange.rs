//! Reads a connection's requests in order, checks that each is allowed, and passes it to its handler.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use tokio::sync::Notify;

use super::auth;
use super::connection::{Connection, ConnectionError, MAX_BODY_BYTES};
use super::listener::ListenerKind;
use crate::api::{Call, Failure, FailureKind, LoadState, Operation, Result, Screenshot};
use crate::formats::http1::{Framing, RequestHead, Response};
use crate::ops::screencast::SOCKET_PATH;
use crate::server::daemon::Daemon;
use crate::server::{control, gateway, live_view, screencast};
use crate::wire;
use crate::wire::control::{VERSION, VERSION_HEADER};
use crate::wire::http::{FOLDERS_HEADER, decode_call, decode_folders};

/// A handler's result.
pub enum Answer {
    Reply(Response),
    /// After the response, the connection stops serving HTTP and is given to this function.
    Handover(Response, Box<dyn FnOnce(Connection) -> BoxFuture<'static, ()> + Send>),
}

impl Answer {
    pub fn handover<F>(response: Response, take: impl FnOnce(Connection) -> F + Send + 'static) -> Self
    where
        F: Future<Output = ()> + Send + 'static,
    {
        Self::Handover(response, Box::new(move |connection| Box::pin(take(connection))))
    }
}

impl From<Failure> for Answer {
    fn from(failure: Failure) -> Self {
        Self::Reply(failure.into())
    }
}

/// `make_room` closes the connection to free its slot, but never while one of its requests is being answered.
pub async fn serve(daemon: Arc<Daemon>, listener: ListenerKind, connection: Connection, make_room: Arc<Notify>) {
    let Some(connection) = serve_requests(&daemon, &listener, connection, &make_room).await else { return };
    tokio::select! {
        () = connection.close_gently() => {}
        () = make_room.notified() => {}
    }
}

/// Gives the connection back if the client may not yet have read the last response.
async fn serve_requests(
    daemon: &Arc<Daemon>,
    listener: &ListenerKind,
    mut connection: Connection,
    make_room: &Notify,
) -> Option<Connection> {
    loop {
        let head = tokio::select! {
            biased;
            () = make_room.notified() => return None,
            head = connection.read_head() => head,
        };
        let _busy = daemon.busy();
        let head = match head {
            Ok(head) => head,
            Err(error) => return report_and_stop(connection, error).await,
        };
        match answer(daemon, listener, &head, &mut connection).await {
            Ok(Answer::Reply(response)) => connection.write(&encode(response, &head)).await.ok()?,
            Ok(Answer::Handover(response, take)) => {
                connection.write(&response.encode()).await.ok()?;
                take(connection).await;
                return None;
            }
            Err(error) => return report_and_stop(connection, error).await,
        }
        if !head.keeps_alive() {
            return Some(connection);
        }
    }
}

async fn report_and_stop(mut connection: Connection, error: ConnectionError) -> Option<Connection> {
    let ConnectionError::Refused(failure) = error else { return None };
    connection.write(&Response::from(failure).with_header("Connection", "close").encode()).await.ok()?;
    Some(connection)
}

fn encode(response: Response, head: &RequestHead) -> Vec<u8> {
    let response = response.with_header("Connection", if head.keeps_alive() { "keep-alive" } else { "close" });
    if head.method == "HEAD" { response.encode_head() } else { response.encode() }
}

async fn answer(
    daemon: &Arc<Daemon>,
    listener: &ListenerKind,
    head: &RequestHead,
    connection: &mut Connection,
) -> Result<Answer, ConnectionError> {
    if *listener == ListenerKind::View {
        return live_view::answer(daemon, head).map_err(ConnectionError::Refused);
    }
    if head.wants_websocket()
        && head.framing == Framing::Length(0)
        && let Some(upgraded) = upgrade(daemon, listener, head)
    {
        return Ok(upgraded.unwrap_or_else(Answer::from));
    }
    if let Err(refusal) = check_access(daemon, listener, head) {
        // The body of an unauthorized request is not read. If there is one, the connection must close, because the next
        // request starts somewhere behind it.
        return if head.framing == Framing::Length(0) {
            Ok(refusal.into())
        } else {
            Err(ConnectionError::Refused(refusal))
        };
    }
    let is_state = *listener == ListenerKind::Socket && head.path() == Operation::LoadState.route().path;
    // A file may double in length as a JSON string.
    let max_bytes = MAX_BODY_BYTES + if is_state { 2 * LoadState::MAX_FILE_BYTES } else { 0 };
    // A screenshot may bring the picture to compare with, in base64.
    let is_screenshot = head.path() == Operation::Screenshot.route().path;
    let max_bytes = max_bytes + if is_screenshot { Screenshot::MAX_EARLIER_BYTES as usize / 3 * 4 } else { 0 };
    let body = connection.read_body(head, max_bytes).await?;
    if *listener == ListenerKind::Socket && head.path() == wire::control::PATH {
        return Ok(control::answer(daemon, &body).await.unwrap_or_else(Answer::from));
    }
    if daemon.is_stopping() {
        return Err(ConnectionError::Refused(Failure::new(FailureKind::ShuttingDown, "the daemon is shutting down")));
    }
    let call = async {
        let call = check_version(head).and_then(|()| decode_call(head, &body))?;
        if *listener == ListenerKind::Socket {
            daemon.dispatch(Call { folders: decode_folders(head)?, ..call }).await
        } else if head.headers.get(FOLDERS_HEADER).is_some() {
            Err(Failure::new(FailureKind::Forbidden, "only the user's own command line may allow a folder"))
        } else {
            daemon.dispatch_from_port(call).await
        }
    };
    tokio::select! {
        biased;
        outcome = call => Ok(outcome.map_or_else(Answer::from, |json| Answer::Reply(Response::json(200, json)))),
        () = connection.hung_up() => Err(ConnectionError::Closed),
    }
}

/// These paths skip `check_access` and authenticate the client themselves, because a page cannot add a header to a
/// WebSocket.
fn upgrade(daemon: &Arc<Daemon>, listener: &ListenerKind, head: &RequestHead) -> Option<Result<Answer>> {
    match head.path() {
        "/" => Some(gateway::upgrade(daemon, listener, head)),
        SOCKET_PATH => Some(screencast::upgrade(daemon, head)),
        _ => None,
    }
}

fn check_access(daemon: &Daemon, listener: &ListenerKind, head: &RequestHead) -> Result<()> {
    let Some(secret) = listener.secret(daemon)? else { return Ok(()) };
    auth::check_host(&head.headers)?;
    auth::check_site(head)?;
    auth::check_secret(&head.headers, &secret)
}

fn check_version(head: &RequestHead) -> Result<()> {
    match head.headers.get(VERSION_HEADER) {
        Some(theirs) if theirs != VERSION => {
            let cause = format!("this is tabhand {theirs}, but the daemon that runs is {VERSION}");
            Err(Failure::new(FailureKind::VersionMismatch, cause)
                .ask_user("run `tabhand shutdown`, which closes its browsers, and try again"))
        }
        _ => Ok(()),
    }
}
