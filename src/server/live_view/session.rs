//! The WebSocket of one open view. The page says which tab it shows and which tabs the person controls, and repeats
//! that when it reconnects.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use serde::Deserialize;
use serde_json::json;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::reloads::Reloads;
use crate::api::values::keys::Platform;
use crate::formats::framing::json;
use crate::ops::Service;
use crate::ops::live_view::{self, Command, Controls, Helper, Input, Reply, TargetId};
use crate::runtime::decoding;
use crate::server::daemon::Daemon;
use crate::wire::link::{CloseReason, Link, LinkEvent};

pub const MAX_KEY_BYTES: usize = 1024;
/// The largest message is an annotation's picture.
const MAX_MESSAGE_BYTES: usize = 32 * 1024 * 1024;
const KEY_WAIT_LIMIT: Duration = Duration::from_secs(10);
/// How many pictures may be on their way. More would only queue up in a slow tunnel, and arrive out of date.
const MAX_UNDRAWN: usize = 2;
const MAX_COMMANDS: usize = 16;
const UNKNOWN_KEY: CloseReason = CloseReason(4001, "unknown_key");
const UNREADABLE: CloseReason = CloseReason(1003, "unreadable");

#[derive(Deserialize)]
#[serde(rename = "tagged by type", rename_all = "camelCase")]
enum Message {
    Show {
        tab: Option<TargetId>,
    },
    /// All the tabs that the person controls.
    Hold {
        tabs: Vec<TargetId>,
    },
    Input(Input),
    Reply(Reply),
    Drawn,
    Ask {
        id: u64,
        command: Command,
    },
}

struct Session {
    service: Arc<Service>,
    controls: Controls,
    reloads: Arc<Reloads>,
    /// The view's key, until it has said which tabs it holds.
    newcomer: Option<String>,
    pictures: BoxStream<'static, Vec<u8>>,
    undrawn: usize,
    helper: Helper,
    /// The running commands. Each returns its reply.
    commands: JoinSet<String>,
}

pub async fn serve(daemon: Arc<Daemon>, mut link: Link) {
    let key = match timeout(KEY_WAIT_LIMIT, link.next()).await {
        Ok(LinkEvent::Text(key)) if daemon.view.has_key(&key) => key.to_string(),
        _ => return link.close(UNKNOWN_KEY).await,
    };
    let _viewing = daemon.view.viewers.busy();
    let mut link = link.with_limit_raised(MAX_MESSAGE_BYTES).await;
    link.queue(json!({ "type": "welcome", "isMac": Platform::LOCAL == Platform::Mac }).to_string());
    let mut session = Session {
        service: Arc::clone(&daemon.service),
        controls: Controls::new(Arc::clone(&daemon.service)),
        reloads: Arc::clone(&daemon.view.reloads),
        newcomer: Some(key.clone()),
        pictures: stream::pending().boxed(),
        undrawn: 0,
        helper: Helper::new(Arc::clone(&daemon.service)),
        commands: JoinSet::new(),
    };
    let reason = tokio::select! {
        () = daemon.stopped() => CloseReason::SHUTTING_DOWN,
        reason = session.run(&mut link) => reason,
    };
    daemon.view.reloads.keep(key, session.controls);
    link.close(reason).await;
}

impl Session {
    async fn run(&mut self, link: &mut Link) -> CloseReason {
        let mut overviews = pin!(live_view::overviews(Arc::clone(&self.service)));
        let mut feed = self.service.activity.subscribe();
        feed.mark_changed();
        let mut asking = self.helper.news();
        loop {
            tokio::select! {
                arrival = link.next() => match arrival {
                    LinkEvent::Ended(reason) => return reason,
                    LinkEvent::Drained => {}
                    LinkEvent::Binary => return UNREADABLE,
                    LinkEvent::Text(text) => match json::decode(&text).and_then(|value| decoding::from_value(&value)) {
                        Ok(message) => self.handle(message, link),
                        Err(_) => return UNREADABLE,
                    },
                },
                Some(Ok(reply)) = self.commands.join_next() => link.queue(reply),
                Some(picture) = self.pictures.next(), if self.undrawn < MAX_UNDRAWN => {
                    self.undrawn += 1;
                    link.queue(picture);
                }
                Some(overview) = overviews.next(), if link.is_drained() => link.queue(overview),
                Some(news) = asking.next(), if link.is_drained() => link.queue(news),
                Ok(()) = feed.changed(), if link.is_drained() => {
                    link.queue(json!({ "type": "feed", "feed": *feed.borrow_and_update() }).to_string());
                }
            }
        }
    }

    fn handle(&mut self, message: Message, link: &mut Link) {
        if let Message::Hold { tabs } = &message {
            self.helper.note_held(tabs);
        }
        match message {
            Message::Show { tab } => {
                let pictures = tab.and_then(|id| live_view::pictures(&self.service, &id).ok());
                self.pictures = pictures.map_or_else(|| stream::pending().boxed(), StreamExt::boxed);
            }
            Message::Hold { tabs } => {
                self.controls.hold(&tabs);
                self.newcomer.take().inspect(|key| self.reloads.note_return(key));
            }
            Message::Input(input) => self.controls.pass_on(input),
            Message::Reply(reply) => self.helper.reply(reply),
            Message::Drawn => self.undrawn = self.undrawn.saturating_sub(1),
            Message::Ask { id, .. } if self.commands.len() >= MAX_COMMANDS => {
                link.queue(
                    json!({ "type": "reply", "id": id, "error": "the tab is still busy; wait a moment" }).to_string(),
                );
            }
            Message::Ask { id, command } => {
                let running = self.controls.run(command);
                self.commands.spawn(async move {
                    match running.await {
                        Ok(result) => json!({ "type": "reply", "id": id, "result": result }),
                        Err(error) => json!({ "type": "reply", "id": id, "error": error.to_string() }),
                    }
                    .to_string()
                });
            }
        }
    }
}
