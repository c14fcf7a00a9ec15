//! Serves one client of the relay: its handshake, its messages, and the clean-up after it leaves.

use std::sync::Arc;
use std::time::Duration;

use futures_util::{Sink, SinkExt, Stream, StreamExt};
use tokio::net::TcpStream;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{interval, timeout};
use tokio_tungstenite::accept_hdr_async_with_config;
use tokio_tungstenite::tungstenite::handshake::server::{Callback, ErrorResponse, Request, Response};
use tokio_tungstenite::tungstenite::{self, Message, http};

use super::Audience;
use super::rules::{self, Admission, Ruling};
use crate::browser::Browser;
use crate::browser::separation::Claim;
use crate::cdp::protocol::browser::{self, BrowserContextId};
use crate::cdp::{ClientCall, QueuedMessage, RelayClient};
use crate::host::{log, net};
use crate::runtime::task::spawn;

const HANDSHAKE_TIME: Duration = Duration::from_secs(5);
/// Chromium drops the whole connection, ours included, over a message of 100 MiB.
const LARGEST_CALL: usize = 96 << 20;
const PING_INTERVAL: Duration = Duration::from_millis(500);
const CHECK_INTERVAL: Duration = Duration::from_millis(250);

struct HandshakeCheck<'a> {
    secret_path: &'a str,
    browser: &'a Browser,
    audience: &'a Audience,
    admission: &'a mut Option<Admission>,
    claim: &'a mut Option<Claim>,
}

impl Callback for HandshakeCheck<'_> {
    fn on_request(self, request: &Request, response: Response) -> Result<Response, ErrorResponse> {
        let origin = request.headers().get(http::header::ORIGIN).map(http::HeaderValue::as_bytes);
        *self.admission = rules::admit(request.uri().path(), origin, self.secret_path);
        let (status, why) = match (&self.admission, self.audience) {
            (None, _) => (http::StatusCode::FORBIDDEN, "use the address that `tabhand cdp-url` prints".to_owned()),
            // The sidecar runs only our own code.
            (Some(_), Audience::Sidecar(_)) => return Ok(response),
            (Some(_), audience) => match self.browser.admit_client(audience.context().cloned()) {
                Ok(claim) => {
                    *self.claim = Some(claim);
                    return Ok(response);
                }
                Err(failure) => (http::StatusCode::CONFLICT, failure.to_string()),
            },
        };
        let mut refusal = ErrorResponse::new(Some(format!("{why}\n")));
        *refusal.status_mut() = status;
        Err(refusal)
    }
}

pub(super) async fn serve(
    stream: TcpStream,
    browser: Arc<Browser>,
    secret_path: Arc<str>,
    audience: Arc<Audience>,
) -> Option<()> {
    stream.set_nodelay(true).ok()?;
    let limits = net::websocket_limits(LARGEST_CALL);
    let (mut admission, mut claim) = (None, None);
    let check = HandshakeCheck {
        secret_path: &secret_path,
        browser: &browser,
        audience: &audience,
        admission: &mut admission,
        claim: &mut claim,
    };
    let socket = timeout(HANDSHAKE_TIME, accept_hdr_async_with_config(stream, check, Some(limits))).await.ok()?.ok()?;
    let _restore = RestoreOverrides(Arc::clone(&browser), claim);
    let page = admission?.page;
    // A page's session already belongs to its browser context, and rejects a context id.
    let context = audience.context().filter(|_| page.is_none());
    let (client, outgoing) = RelayClient::admit(browser.session(), page, audience.sight(&browser)).await.ok()?;
    let (sink, stream) = socket.split();
    tokio::select! {
        () = read(stream, &client, &browser, &audience, context) => {}
        _ = write(sink, outgoing) => {}
        fault = wait_for_fault(&client) => log::warn(format_args!("a CDP client was disconnected: {fault}")),
    }
    None
}

async fn read(
    mut stream: impl Stream<Item = tungstenite::Result<Message>> + Unpin,
    client: &RelayClient,
    browser: &Browser,
    audience: &Audience,
    context: Option<&BrowserContextId>,
) {
    while let Some(Ok(message)) = stream.next().await {
        client.heard();
        if !message.is_text() && !message.is_binary() {
            continue;
        }
        let Ok(mut call) = serde_json::from_slice::<ClientCall>(&message.into_data()) else {
            return log::warn("a CDP client was disconnected: it sent something other than a call");
        };
        let params = call.params.as_ref().map_or("{}", |params| params.get());
        match rules::judge(&call.method, params, browser.environment.policy_checker.is_open()) {
            // Puppeteer sends this when it is done, but other sessions may still be using the browser.
            _ if call.method == "Browser.close" && !matches!(audience, Audience::User) => client.answer(&call, Ok(())),
            Ruling::Forward => {
                let context = context.filter(|_| call.session_id.is_none());
                call.params = context.and_then(|it| rules::in_context(&call.method, params, it)).or(call.params);
                client.forward(call).await;
            }
            Ruling::Ignore => client.answer(&call, Ok(())),
            Ruling::Refuse(why) => client.answer(&call, Err(why)),
        }
    }
}

/// Also sends pings, so that we can tell a stalled client from an idle one.
async fn write<S: Sink<Message> + Unpin>(
    mut sink: S,
    mut outgoing: UnboundedReceiver<QueuedMessage>,
) -> Result<(), S::Error> {
    let mut pings = interval(PING_INTERVAL);
    loop {
        tokio::select! {
            Some((text, _permit)) = outgoing.recv() => sink.feed(Message::text(text)).await?,
            _ = pings.tick() => sink.feed(Message::Ping(Default::default())).await?,
        }
        if outgoing.is_empty() {
            sink.flush().await?;
        }
    }
}

async fn wait_for_fault(client: &RelayClient) -> &'static str {
    let mut checks = interval(CHECK_INTERVAL);
    loop {
        checks.tick().await;
        if let Some(fault) = client.check_health() {
            return fault;
        }
    }
}

/// Reapplies our overrides when a client leaves. Chromium clears some of them when any session detaches from a page.
/// The client's claim ends only then too, as its scripts for new documents run until it has detached.
struct RestoreOverrides(Arc<Browser>, Option<Claim>);

impl Drop for RestoreOverrides {
    fn drop(&mut self) {
        let (browser, client_has_left) = (Arc::clone(&self.0), self.0.session().send(browser::GetVersion {}));
        let claim = self.1.take();
        spawn(async move {
            let _claim = claim;
            if client_has_left.await.is_ok() {
                browser.tabs().iter().for_each(|tab| tab.restore_overrides());
            }
        });
    }
}
