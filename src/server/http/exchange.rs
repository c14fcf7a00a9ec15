//! Takes a connection's requests in order, each through the gates to whatever answers it.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use tokio::sync::Notify;

use super::auth;
use super::connection::{Broken, Connection};
use super::listener::ListenerKind;
use crate::api::{Failure, FailureKind};
use crate::formats::http1::{Framing, RequestHead, Response};
use crate::ops::screencast::SOCKET_PATH;
use crate::server::daemon::Daemon;
use crate::server::{control, gateway, live_view, screencast};
use crate::wire;
use crate::wire::control::{VERSION, VERSION_HEADER};
use crate::wire::http::decode_call;

/// What a request comes to.
pub enum Answer {
    Reply(Response),
    /// The connection carries no more requests after the response, and goes to this function.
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

/// `make_room` ends the connection, but only while no request of its is being answered.
pub async fn serve(daemon: Arc<Daemon>, door: ListenerKind, connection: Connection, make_room: Arc<Notify>) {
    let Some(connection) = converse(&daemon, &door, connection, &make_room).await else { return };
    tokio::select! {
        () = connection.close_gently() => {}
        () = make_room.notified() => {}
    }
}

/// Gives the connection back if the client may not yet have read the last response.
async fn converse(
    daemon: &Arc<Daemon>,
    door: &ListenerKind,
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
            Err(broken) => return give_up(connection, broken).await,
        };
        match answer(daemon, door, &head, &mut connection).await {
            Ok(Answer::Reply(response)) => connection.write(&encode(response, &head)).await.ok()?,
            Ok(Answer::Handover(response, take)) => {
                connection.write(&response.encode()).await.ok()?;
                take(connection).await;
                return None;
            }
            Err(broken) => return give_up(connection, broken).await,
        }
        if !head.keeps_alive() {
            return Some(connection);
        }
    }
}

async fn give_up(mut connection: Connection, broken: Broken) -> Option<Connection> {
    let Broken::Faulty(failure) = broken else { return None };
    connection.write(&Response::from(failure).with_header("Connection", "close").encode()).await.ok()?;
    Some(connection)
}

fn encode(response: Response, head: &RequestHead) -> Vec<u8> {
    let response = response.with_header("Connection", if head.keeps_alive() { "keep-alive" } else { "close" });
    if head.method == "HEAD" { response.encode_head() } else { response.encode() }
}

async fn answer(
    daemon: &Arc<Daemon>,
    door: &ListenerKind,
    head: &RequestHead,
    connection: &mut Connection,
) -> Result<Answer, Broken> {
    if *door == ListenerKind::View {
        return live_view::answer(daemon, head).map_err(Broken::Faulty);
    }
    if head.wants_websocket()
        && head.framing == Framing::Length(0)
        && let Some(upgraded) = upgrade(daemon, door, head)
    {
        return Ok(upgraded.unwrap_or_else(Answer::from));
    }
    if let Err(refusal) = admit(daemon, door, head) {
        // A stranger's body is never stored, so it stands in the way of any further request.
        return if head.framing == Framing::Length(0) { Ok(refusal.into()) } else { Err(Broken::Faulty(refusal)) };
    }
    let body = connection.read_body(head).await?;
    if *door == ListenerKind::Socket && head.path() == wire::control::PATH {
        return Ok(control::answer(daemon, &body).await.unwrap_or_else(Answer::from));
    }
    if daemon.is_stopping() {
        return Err(Broken::Faulty(Failure::new(FailureKind::ShuttingDown, "the daemon is shutting down")));
    }
    let call = async {
        let call = check_version(head).and_then(|()| decode_call(head, &body))?;
        if *door == ListenerKind::Socket { daemon.dispatch(call).await } else { daemon.dispatch_from_port(call).await }
    };
    tokio::select! {
        biased;
        outcome = call => Ok(outcome.map_or_else(Answer::from, |json| Answer::Reply(Response::json(200, json)))),
        () = connection.hung_up() => Err(Broken::Gone),
    }
}

/// A page cannot put a header on a WebSocket, so each of these has a proof of its own in place of the secret's gate.
fn upgrade(daemon: &Arc<Daemon>, door: &ListenerKind, head: &RequestHead) -> Option<Result<Answer, Failure>> {
    match head.path() {
        "/" => Some(gateway::upgrade(daemon, door, head)),
        SOCKET_PATH => Some(screencast::upgrade(daemon, head)),
        _ => None,
    }
}

fn admit(daemon: &Daemon, door: &ListenerKind, head: &RequestHead) -> Result<(), Failure> {
    let Some(secret) = door.secret(daemon)? else { return Ok(()) };
    auth::check_host(&head.headers)?;
    auth::check_site(head)?;
    auth::check_secret(&head.headers, &secret)
}

fn check_version(head: &RequestHead) -> Result<(), Failure> {
    match head.headers.get(VERSION_HEADER) {
        Some(theirs) if theirs != VERSION => {
            let cause = format!("this is tabhand {theirs}, but the daemon that runs is {VERSION}");
            Err(Failure::new(FailureKind::VersionMismatch, cause)
                .ask_user("run `tabhand shutdown`, which closes its browsers, and try again"))
        }
        _ => Ok(()),
    }
}
