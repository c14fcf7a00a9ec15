//! Runs a call of the tool against the daemon, and puts its result together.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::sync::{Mutex, OwnedMutexGuard};

use super::actions::{Request, Shape};
use super::fence::NOTICE;
use super::result::ToolResult;
use super::{advice, schema, wording};
use crate::api::fields;
use crate::client::{Client, Socket};
use crate::config::Config;
use crate::error::Error;
use crate::host::config_file::ConfigFile;
use crate::host::home::Home;
use crate::host::random;
use crate::ops::snapshot::{Mode, Snapshot};
use crate::ops::{Call, Fields, sessions};
use crate::wire::Failure;
use crate::wire::reply::{falls_short, items};

const LOG_ENTRIES: usize = 50;
const VIEW_CHARS: u64 = 3000;
const MOST_SESSIONS: usize = 1024;
const MOST_ANNOTATIONS: usize = 3;
/// Hosts kill a server that takes much longer to exit.
const TIME_TO_END: Duration = Duration::from_secs(2);

/// What the user chose on the command line.
pub struct Settings {
    /// Without one the server makes its own, and ends it on exit.
    pub session: Option<String>,
    pub isolated: bool,
    pub profile: Option<String>,
    pub host: bool,
    pub node: Option<String>,
}

/// Where a call goes.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Place {
    session: String,
    target: Option<String>,
    node: Option<String>,
    profile: Option<String>,
    tab: Option<String>,
}

pub struct Tool {
    home: Home,
    config: ConfigFile,
    settings: Settings,
    session: String,
    /// The sessions to end on exit, each on its machine.
    made: RefCell<HashSet<Place>>,
    turns: RefCell<HashMap<Place, Weak<Mutex<()>>>>,
    /// What the daemon has said of each session, which it says only once, until a result has passed it on.
    notices: RefCell<HashMap<String, String>>,
}

impl Tool {
    pub fn new(home: Home, settings: Settings) -> Self {
        let session = settings.session.clone().unwrap_or_else(|| format!("mcp-{}", random::hex(4)));
        let (made, turns, notices) = Default::default();
        Self { config: ConfigFile::new(&home), home, settings, session, made, turns, notices }
    }

    pub fn definition(&self) -> Value {
        schema::definition(!self.config_says(|config| !config.evaluate_enabled))
    }

    pub async fn call(&self, arguments: Fields) -> Value {
        let request = match Request::read(arguments, self.config_says(|config| config.efficient_snapshots)) {
            Ok(request) => request,
            Err(error) => return advice::refusal(&error.into()).into_json(),
        };
        let place = self.place(&request);
        let _turn = self.turn(&request, &place).await;
        let mut result = match self.run(&request, &place).await {
            Ok(result) => result,
            Err(failure) if advice::calls_for_a_snapshot(&failure) => {
                advice::failure(&failure, self.view(&place).await.ok().as_deref())
            }
            Err(failure) => advice::failure(&failure, None),
        };
        self.notices.borrow_mut().remove(&place.session).inspect(|notice| result.say(&advice::in_tool_words(notice)));
        result.into_json()
    }

    pub async fn end_sessions(&self) {
        if !matches!(Socket::connect(&self.home), Ok(Some(_))) {
            return;
        }
        let made = self.made.take();
        let endings =
            made.iter().map(|place| self.send(Call::of(&sessions::End { name: place.session.clone() }), place));
        // One that cannot be ended now expires later.
        let _ = tokio::time::timeout(TIME_TO_END, join_all(endings)).await;
    }

    /// A config that cannot be read is the daemon's to report.
    fn config_says(&self, setting: fn(&Config) -> bool) -> bool {
        self.config.current().is_ok_and(|config| setting(&config))
    }

    fn place(&self, request: &Request) -> Place {
        let stays_on_host = self.settings.host && request.text("node").is_none();
        let target = request.text("target").or(stays_on_host.then(|| "host".to_owned()));
        let place = Place {
            session: request.text("session").map_or(self.session.clone(), |name| format!("{}.{name}", self.session)),
            node: request.text("node").or(self.settings.node.clone().filter(|_| target.as_deref() != Some("host"))),
            target,
            profile: request.text("profile").or(self.settings.profile.clone()),
            tab: request.tab.clone(),
        };
        if self.settings.session.is_none() && self.made.borrow().len() < MOST_SESSIONS {
            self.made.borrow_mut().insert(Place { profile: None, tab: None, ..place.clone() });
        }
        place
    }

    /// A model that sends several calls at once means them in order.
    async fn turn(&self, request: &Request, place: &Place) -> Option<OwnedMutexGuard<()>> {
        if matches!(request.shape, Shape::Own | Shape::Tabs) {
            return None;
        }
        let queue = {
            let mut turns = self.turns.borrow_mut();
            turns.retain(|_, queue| queue.strong_count() > 0);
            let queue: Arc<Mutex<()>> = turns.get(place).and_then(Weak::upgrade).unwrap_or_default();
            turns.insert(place.clone(), Arc::downgrade(&queue));
            queue
        };
        Some(queue.lock_owned().await).filter(|_| request.holds_its_turn())
    }

    async fn send(&self, call: Call, place: &Place) -> Result<Value, Failure> {
        let Place { session, target, node, profile, tab } = place.clone();
        let mut call = call.on_tab(tab).in_profile(profile).in_session(Some(session), self.settings.isolated);
        let machine = [("target", target), ("node", node)];
        call.query.extend(machine.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?.into()))));
        let reply = Client::new(self.home.clone()).send_async(call).await?;
        let mut reply: Value = serde_json::from_str(&reply).map_err(Error::while_trying("read the reply as JSON"))?;
        if let Some(Value::String(notice)) = reply.as_object_mut().and_then(|it| it.shift_remove("sessionNotice")) {
            self.notices.borrow_mut().insert(place.session.clone(), notice);
        }
        Ok(reply)
    }

    async fn run(&self, request: &Request, place: &Place) -> Result<ToolResult, Failure> {
        let mut reply = Value::Null;
        for call in &request.calls {
            reply = self.send(call.clone(), place).await?;
        }
        let mut result = ToolResult::default();
        result.details = details(&reply, place);
        let kind = request.action.as_str();
        match request.shape {
            Shape::Foreign | Shape::Snapshot if falls_short(&reply) => {
                result.quote(kind, "", &wording::effect(&reply).join("\n"))
            }
            Shape::Own => result.say(&wording::essentials(&reply)),
            Shape::Foreign => result.quote(kind, "", &wording::essentials(&reply)),
            Shape::Tabs => result.quote(kind, "", &wording::tabs(&reply, &place.session)),
            Shape::Effect | Shape::Arrival => self.tell_effect(request, place, &reply, &mut result).await,
            Shape::Snapshot if kind == "find" || reply.get("nodes").is_some() => {
                result.quote(kind, NOTICE, &wording::snapshot(&reply))
            }
            Shape::Snapshot => {
                result.quote(kind, NOTICE, &format!("{}\n{}", wording::place(&reply), wording::snapshot(&reply)));
                reply["imagePath"].as_str().inspect(|path| result.show(path));
            }
            Shape::Text => result.quote(kind, NOTICE, &wording::text(&reply)),
            Shape::Log(field) => {
                result.quote(kind, "", &wording::log(&reply, field, request.limit.unwrap_or(LOG_ENTRIES)));
            }
            Shape::Image => {
                result.show(reply["path"].as_str().unwrap_or_default());
                reply["expires"].as_str().inspect(|when| result.say(&format!("the file is deleted {when}")));
                reply.get("scale").inspect(|scale| result.say(&format!("divide image pixels by {scale} for x and y")));
            }
            Shape::Annotations => {
                let newest: Vec<_> = items(&reply["annotations"]).iter().take(MOST_ANNOTATIONS).collect();
                result.quote(kind, "", &json!(newest).to_string());
                if let older @ 1.. = items(&reply["annotations"]).len() - newest.len() {
                    result.say(&format!("{older} older ones were left out"));
                }
                newest.iter().filter_map(|drawing| drawing["path"].as_str()).for_each(|path| result.show(path));
            }
            Shape::File => result.say(&format!("FILE:{}", reply["path"].as_str().unwrap_or_default())),
            Shape::Emulated => result.say(&json!({ "ok": true, "applied": request.emulated() }).to_string()),
        }
        if matches!(request.shape, Shape::Text | Shape::Image | Shape::File) {
            reply["note"].as_str().inspect(|note| result.say(&advice::in_tool_words(note)));
        }
        if falls_short(&reply) {
            result.is_error = true;
            result.say(advice::after_shortfall(&reply));
        }
        Ok(result)
    }

    /// The action has happened, so a page that cannot be read afterwards makes no error of it.
    async fn tell_effect(&self, request: &Request, place: &Place, reply: &Value, result: &mut ToolResult) {
        let place = &Place { tab: fields::trimmed(&reply["targetId"]).or(place.tab.clone()), ..place.clone() };
        let mut lines = wording::effect(reply);
        let matches = match request.query.clone() {
            Some(query) => {
                let found = self.send(Call::of(&Snapshot { query: Some(query), ..Snapshot::default() }), place).await;
                found.inspect_err(|failure| lines.push(format!("no search was made: {}", failure.message()))).ok()
            }
            None => None,
        };
        let has_matches = matches.as_ref().is_some_and(|found| found["matchCount"].as_u64() > Some(0));
        match reply["changes"].as_str() {
            Some(changes) if has_matches => lines.push(wording::in_short(changes, reply["navigated"] == true)),
            Some(changes) => lines.push(changes.to_owned()),
            None if request.shape != Shape::Arrival => {}
            None if request.observes && !has_matches => lines.extend(self.view(place).await.ok()),
            None => lines.extend(reply.get("url").map(|_| wording::place(reply))),
        }
        lines.extend(matches.map(|found| format!("matches:\n{}", wording::snapshot(&found))));
        if request.action == "dialog" && reply.get("answered").is_none() {
            result.say("No dialog is open; the next one gets this answer.");
        } else if lines.is_empty() {
            result.say("ok");
        } else {
            result.quote(&request.action, "", &lines.join("\n"));
        }
    }

    async fn view(&self, place: &Place) -> Result<String, Failure> {
        let max_chars = fields::Count(Some(VIEW_CHARS));
        let efficient = Snapshot { mode: Some(Mode::Efficient), max_chars, ..Snapshot::default() };
        let reply = self.send(Call::of(&efficient), place).await?;
        Ok(format!("{}\n{}", wording::place(&reply), wording::snapshot(&reply)))
    }
}

fn details(reply: &Value, place: &Place) -> Fields {
    let names = ["targetId", "url", "format", "stats", "truncated", "newElements", "matchCount", "path"];
    let mut details: Fields = names.iter().filter_map(|&name| Some((name.into(), reply.get(name)?.clone()))).collect();
    if let Some(target_id) = reply.get("targetId") {
        let mut tab = json!({ "targetId": target_id, "profile": place.profile, "node": place.node });
        tab.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
        details.insert("browserTab".into(), tab);
    }
    details
}
