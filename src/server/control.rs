//! Answers requests about the daemon itself.

use std::sync::Arc;

use serde_json::{Value, json};

use super::daemon::{Daemon, Origin};
use super::http::exchange::Answer;
use super::http::listener::{Listener, ListenerKind};
use super::live_view;
use crate::api::{Failure, Result};
use crate::formats::http1::Response;
use crate::ops::dispatch::sharing;
use crate::wire::control::{Control, Listening, ViewLink};
use crate::wire::gateway::Secrets;

pub async fn answer(daemon: &Arc<Daemon>, body: &[u8]) -> Result<Answer> {
    let control = serde_json::from_slice(body).map_err(|cause| Failure::invalid(cause.to_string()))?;
    match (control, daemon.origin) {
        (Control::Retire, _) if !daemon.is_safe_to_stop() => Err(Failure::conflict("the daemon is in use")),
        (Control::Shutdown | Control::Retire, _) => Ok(shut_down(daemon)),
        (Control::MayShutDown { session }, _) => {
            sharing::check_shutdown(&daemon.service, &session)?;
            Ok(Answer::Reply(ok(json!({ "ok": true }))))
        }
        (Control::View { port }, _) => {
            Ok(Answer::Reply(ok(json!(ViewLink { url: live_view::new_link(daemon, port).await? }))))
        }
        (Control::Listen { port, secrets }, Origin::Automatic) => {
            open_port_for_client(Arc::clone(daemon), port, secrets).await
        }
        (Control::Listen { .. }, Origin::Serving { port }) => Err(Failure::conflict(format!(
            "process {} already serves this home folder, on port {port}",
            std::process::id()
        ))
        .ask_user("use that, or end it with `tabhand shutdown`")),
    }
}

fn shut_down(daemon: &Daemon) -> Answer {
    daemon.stop();
    // The connection stays open until the process exits, which is how the client learns of the exit.
    let reply = ok(json!({ "ok": true }));
    Answer::handover(reply, |connection| async { connection.leave_open() })
}

/// The port closes when the client hangs up.
async fn open_port_for_client(daemon: Arc<Daemon>, port: u16, secrets: Secrets) -> Result<Answer> {
    let (listener, port) = Listener::on_port(port, ListenerKind::Port(secrets.into_credential())).await?;
    let reply = ok(json!(Listening { port }));
    Ok(Answer::handover(reply, |mut connection| async move {
        tokio::select! {
            () = listener.serve(daemon) => {}
            () = connection.hung_up() => {}
        }
    }))
}

fn ok(body: Value) -> Response {
    Response::json(200, body.to_string())
}
