//! A session's writes that wait for a person, what became of earlier ones, and what the caller has yet to be told.

use std::collections::VecDeque;
use std::fmt;
use std::time::{Duration, SystemTime};

use tokio::sync::{oneshot, watch};
use url::Url;

use super::payload::Payload;
use crate::api::{Approval, Decision, Failure, HeldWrite, Result};
use crate::cdp::protocol::target::TargetId;
use crate::host::random;
use crate::mask::{self, Place};
use crate::policy::place_of;
use crate::runtime::bounded::push_bounded;
use crate::text::quote::abridged;

pub const TIME_TO_ANSWER: Duration = Duration::from_secs(300);
const MOST_HELD: usize = 32;
const ENDED_KEPT: usize = 64;
const MOST_NEWS: usize = 8;
/// A person must be able to read all of where a write goes.
const LONGEST_URL: usize = 8000;
const LONGEST_URL_IN_NEWS: usize = 160;

#[derive(Clone)]
pub struct Write {
    pub method: String,
    pub url: Url,
    pub tab: Option<TargetId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Approved,
    Denied,
    Expired,
    /// The page gave it up, or has gone.
    Withdrawn,
}

/// A person's answer, on its way to the paused request.
pub struct Answer {
    pub approves: bool,
    pub outcome: oneshot::Sender<Outcome>,
}

#[derive(Default)]
pub struct Ledger(watch::Sender<Entries>);

#[derive(Default)]
struct Entries {
    held: Vec<Held>,
    ended: VecDeque<Ended>,
    /// The methods and places that a person approved for the whole session.
    approved: Vec<(String, String)>,
    news: Vec<String>,
    news_left_out: usize,
    told_once: VecDeque<String>,
}

struct Held {
    id: String,
    write: Write,
    payload: Payload,
    since: SystemTime,
    /// `None` once it has been answered.
    answer: Option<oneshot::Sender<Answer>>,
    is_told: bool,
}

struct Ended {
    id: String,
    write: Write,
    outcome: Outcome,
    is_awaited: bool,
}

impl fmt::Display for Write {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.method, abridged(&mask::address(self.url.as_str()), LONGEST_URL_IN_NEWS))
    }
}

impl Write {
    fn key(&self) -> (String, String) {
        (self.method.clone(), place_of(&self.url))
    }
}

impl Held {
    fn summary(&self) -> HeldWrite {
        HeldWrite {
            id: self.id.clone(),
            method: self.write.method.clone(),
            url: mask::address(self.write.url.as_str()),
        }
    }
}

impl Ended {
    fn words(&self) -> String {
        let what_happened = match self.outcome {
            Outcome::Approved => "was approved, and sent",
            Outcome::Denied => "was denied by the user, and not sent",
            Outcome::Expired => "got no answer in five minutes, and was not sent",
            Outcome::Withdrawn => "was given up by its page or its browser, and not sent",
        };
        format!("{} {what_happened}", self.write)
    }
}

impl Entries {
    fn tell(&mut self, words: String) {
        match (self.news.contains(&words), self.news.len() < MOST_NEWS) {
            (true, _) => {}
            (false, true) => self.news.push(words),
            (false, false) => self.news_left_out += 1,
        }
    }
}

impl Ledger {
    fn change<T>(&self, change: impl FnOnce(&mut Entries) -> T) -> T {
        let mut result = None;
        self.0.send_modify(|entries| result = Some(change(entries)));
        result.expect("send_modify calls its closure")
    }

    pub fn tell(&self, words: String) {
        self.change(|entries| entries.tell(words));
    }

    /// Drops the news that a failure has given already.
    pub fn forget_news_in(&self, cause: &str) {
        self.change(|entries| entries.news.retain(|words| !cause.contains(words)));
    }

    /// For what a page tries again and again.
    pub fn tell_once(&self, words: String) {
        self.change(|entries| {
            if !entries.told_once.contains(&words) {
                push_bounded(&mut entries.told_once, words.clone(), ENDED_KEPT);
                entries.tell(words);
            }
        });
    }

    pub(super) fn has_approved(&self, write: &Write) -> bool {
        self.0.borrow().approved.contains(&write.key())
    }

    /// The error says why it cannot be held. Ids are random, so that an old one never means a new write.
    pub(super) fn hold(
        &self,
        write: &Write,
        payload: Payload,
    ) -> Result<(String, oneshot::Receiver<Answer>), &'static str> {
        if write.url.as_str().len() > LONGEST_URL {
            return Err("its address is too long for a person to check");
        }
        if self.0.borrow().held.len() >= MOST_HELD {
            return Err("too many writes wait for the user already");
        }
        let (id, (sender, receiver)) = (random::hex(4), oneshot::channel());
        let (write, since) = (write.clone(), SystemTime::now());
        let held = Held { id: id.clone(), write, payload, since, answer: Some(sender), is_told: false };
        self.change(|Entries { held: all, ended, news, .. }| {
            // The caller has moved on from what it was told, so the next wait is not about that.
            ended.iter_mut().for_each(|ended| ended.is_awaited |= !news.contains(&ended.words()));
            all.push(held);
        });
        Ok((id, receiver))
    }

    pub(super) fn end(&self, id: &str, outcome: Outcome) {
        self.change(|entries| {
            let Held { id, write, .. } = entries.held.extract_if(.., |held| held.id == id).next()?;
            let ended = Ended { id, write, outcome, is_awaited: false };
            entries.tell(ended.words());
            push_bounded(&mut entries.ended, ended, ENDED_KEPT);
            Some(())
        });
    }

    /// Stops every held write.
    pub fn withdraw_all(&self) {
        self.change(|entries| entries.held.iter_mut().for_each(|held| held.answer = None));
    }

    pub fn held(&self) -> Vec<HeldWrite> {
        self.0.borrow().held.iter().map(Held::summary).collect()
    }

    /// With the time at which each was held.
    pub fn approvals(&self, session: &str) -> Vec<(SystemTime, Approval)> {
        let describe = |held: &Held| Approval {
            write: HeldWrite { url: mask::text(Place::Log, held.write.url.as_str()).into(), ..held.summary() },
            session: session.to_owned(),
            target_id: held.write.tab.clone().map(|tab| tab.0),
            payload: held.payload.lines.clone(),
            left_out: held.payload.left_out.clone(),
            expires_at: humantime::format_rfc3339_seconds(held.since + TIME_TO_ANSWER).to_string(),
        };
        let entries = self.0.borrow();
        entries.held.iter().filter(|held| held.answer.is_some()).map(|held| (held.since, describe(held))).collect()
    }

    /// `None` if this session holds no such write.
    pub async fn answer(&self, id: &str, decision: Decision) -> Option<Result<HeldWrite>> {
        let (summary, outcome) = self.change(|entries| {
            let held = entries.held.iter().find(|held| held.id == id && held.answer.is_some())?;
            let (summary, key, mut own_outcome) = (held.summary(), held.write.key(), None);
            let is_answered =
                |held: &&mut Held| held.id == id || decision == Decision::Always && held.write.key() == key;
            for held in entries.held.iter_mut().filter(is_answered) {
                let (outcome, receiver) = oneshot::channel();
                held.answer.take().map(|answer| answer.send(Answer { approves: decision != Decision::Deny, outcome }));
                own_outcome = own_outcome.or((held.id == id).then_some(receiver));
            }
            entries.approved.extend((decision == Decision::Always).then_some(key));
            Some((summary, own_outcome?))
        })?;
        Some(match outcome.await {
            Ok(Outcome::Approved | Outcome::Denied) => Ok(summary),
            _ => Err(Failure::conflict("the page has given that write up, so it was not sent")),
        })
    }

    /// What a wait is for: the write with this id, or else all that no wait has ended with. Each comes with its tab.
    pub fn awaitable(&self, wanted: Option<&str>) -> Vec<(String, Option<TargetId>)> {
        let entries = self.0.borrow();
        let ended = entries.ended.iter().filter(|ended| wanted.is_some() || !ended.is_awaited);
        let all = ended.map(|it| (&it.id, &it.write)).chain(entries.held.iter().map(|it| (&it.id, &it.write)));
        let chosen = all.filter(|(id, _)| wanted.is_none_or(|wanted| wanted == *id));
        chosen.map(|(id, write)| (id.clone(), write.tab.clone())).collect()
    }

    /// Waits until none of these is held, and gives what became of each, also in words.
    pub async fn outcomes(&self, ids: &[String]) -> Vec<(Outcome, String)> {
        drop(self.0.subscribe().wait_for(|entries| entries.held.iter().all(|held| !ids.contains(&held.id))).await);
        self.change(|Entries { ended, news, .. }| {
            let told = ended.iter_mut().filter(|ended| ids.contains(&ended.id)).map(|ended| {
                let words = ended.words();
                ended.is_awaited = true;
                news.retain(|other| *other != words);
                (ended.outcome, words)
            });
            told.collect()
        })
    }

    pub(super) fn take_news(&self) -> Vec<String> {
        self.change(|entries| {
            let (mut news, left_out) = (std::mem::take(&mut entries.news), std::mem::take(&mut entries.news_left_out));
            news.extend((left_out > 0).then(|| format!("and {left_out} more")));
            let fresh = entries.held.iter_mut().filter_map(|held| {
                (!std::mem::replace(&mut held.is_told, true)).then(|| format!("{} (id {})", held.write, held.id))
            });
            let fresh: Vec<_> = fresh.collect();
            news.extend((!fresh.is_empty()).then(|| {
                format!(
                    "held until the user approves: {}. They answer with `tabhand approvals` or `tabhand view`; \
                     waitforapproval waits for that",
                    fresh.join(", ")
                )
            }));
            news
        })
    }
}
