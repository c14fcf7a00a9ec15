//! Answers requests about the daemon itself.

use std::sync::Arc;

use serde_json::json;

use super::daemon::{Daemon, Origin};
use super::http::exchange::Answer;
use super::http::listener::{Listener, ListenerKind};
use super::live_view;
use crate::api::Failure;
use crate::formats::http1::Response;
use crate::ops::dispatch::sharing;
use crate::wire::control::{Control, Listening, ViewLink};
use crate::wire::gateway::Secrets;

pub async fn answer(daemon: &Arc<Daemon>, body: &[u8]) -> Result<Answer, Failure> {
    let control = serde_json::from_slice(body).map_err(|cause| Failure::invalid(cause.to_string()))?;
    match (control, daemon.origin) {
        (Control::Retire, _) if !daemon.is_dispensable() => Err(Failure::conflict("the daemon is in use")),
        (Control::Shutdown | Control::Retire, _) => Ok(shut_down(daemon)),
        (Control::MayShutDown { session }, _) => {
            sharing::check_shutdown(&daemon.service, &session)?;
            Ok(Answer::Reply(Response::json(200, json!({ "ok": true }).to_string())))
        }
        (Control::View { port }, _) => Ok(Answer::Reply(Response::json(
            200,
            json!(ViewLink { url: live_view::invite(daemon, port).await? }).to_string(),
        ))),
        (Control::Listen { port, secrets }, Origin::Automatic) => lend_port(Arc::clone(daemon), port, secrets).await,
        (Control::Listen { .. }, Origin::Serving { port }) => Err(Failure::conflict(format!(
            "process {} already serves this home folder, on port {port}",
            std::process::id()
        ))
        .ask_user("use that, or end it with `tabhand shutdown`")),
    }
}

fn shut_down(daemon: &Daemon) -> Answer {
    daemon.stop();
    // Left for the kernel to close, which tells the client that the process has gone.
    let reply = Response::json(200, json!({ "ok": true }).to_string());
    Answer::handover(reply, |connection| async { connection.leave_open() })
}

async fn lend_port(daemon: Arc<Daemon>, port: u16, secrets: Secrets) -> Result<Answer, Failure> {
    let (listener, port) = Listener::on_port(port, ListenerKind::Port(secrets.into_credential())).await?;
    let reply = Response::json(200, json!(Listening { port }).to_string());
    Ok(Answer::handover(reply, |mut connection| async move {
        tokio::select! {
            () = listener.serve(daemon) => {}
            () = connection.hung_up() => {}
        }
    }))
}
