//! A session's successful steps, to print as a flow or as a Playwright test. No I/O.

mod commands;
mod flow;
mod pages;
mod playwright;
mod target;

use std::collections::{HashSet, VecDeque};
use std::hash::{BuildHasher, RandomState};

use tokio::time::Instant;

use crate::api::actions::Action;
use crate::api::{AddRoute, AnswerDialog, CallPageTool, CollectTable, ReadText, Screenshot, Upload};
use crate::mask::{self, Place};
pub use target::Target;

/// With a `wait` and a `focus` for each, the steps stay within the limits of a flow.
const MOST_STEPS: usize = 600;
const MOST_BYTES: usize = 256 << 10;
const MOST_TABS: usize = 4096;

/// What was done.
#[derive(Clone, Copy)]
pub enum Deed<'a> {
    Open(&'a str),
    Navigate(&'a str),
    Back,
    Forward,
    Reload {
        resend: bool,
    },
    Close,
    Act(&'a Action),
    Dialog {
        answer: &'a AnswerDialog,
        was_open: bool,
    },
    Upload(&'a Upload),
    /// With a target it clicks that, and else it only waits.
    Download(Option<&'a str>),
    SaveDocument(Option<&'a str>),
    Text(&'a ReadText),
    Get,
    /// Without `all` or `next` it only reads.
    Table(&'a CollectTable),
    Screenshot(&'a Screenshot),
    /// With the path that it was saved at, if the daemon was given one.
    Pdf(Option<&'a str>),
    CallTool(&'a CallPageTool),
    /// `set SETTING VALUE`.
    Emulate(&'static str, &'a str),
    Route(&'a AddRoute),
    /// With the glob, unless all were removed.
    Unroute(Option<&'a str>),
    /// Something that a flow may not do, in words that hold no value.
    Other(&'a str),
}

/// A step as it is recorded.
pub struct Record<'a> {
    pub deed: Deed<'a>,
    /// The elements that it aimed at, in order, each with whether text then went into a password field.
    pub targets: Vec<(Target, bool)>,
    /// Whether any of its text went into a password field.
    pub is_secret: bool,
    pub tab: &'a str,
    pub before: Location,
    pub now: Location,
}

/// Where a tab is.
#[derive(Clone, Default)]
pub struct Location {
    pub url: String,
    /// It stays the same if a page only rewrites its address.
    pub pages_visited: u64,
}

/// What a step typed.
enum Typed {
    Plain(String),
    /// The name of the variable that stands for a password.
    Variable(String),
}

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Open,
    Navigation,
    Input,
    /// A key that went into a password field. A run of them is one password.
    SecretKey,
    /// The answer to a dialog that the step before opened.
    Answer,
    Close,
    /// It changes no page.
    Aside,
}

struct Step {
    sort: Sort,
    /// `None` for a step that concerns no tab.
    tab: Option<String>,
    lines: Vec<String>,
    statements: Vec<String>,
    /// The address that it went to, or else the one that it started from. Both are masked.
    from: String,
    led_to: String,
    /// The tab's count before the step, and at `led_to`.
    pages_visited: (u64, u64),
    waits_for_url: bool,
    /// The tabs that its page opened.
    popups: Vec<Popup>,
    ended: Instant,
}

/// A tab that a page opened.
pub struct Popup {
    pub id: String,
    pub opened: Instant,
}

#[derive(Default)]
pub struct History {
    steps: VecDeque<Step>,
    bytes: usize,
    dropped: usize,
    /// Salted hashes, so that a password that is typed twice is one variable. The passwords themselves are not kept.
    passwords: Vec<u64>,
    salt: RandomState,
    known_tabs: HashSet<String>,
}

impl History {
    pub fn record(&mut self, record: &Record<'_>) {
        let is_key =
            matches!(record.deed, Deed::Act(Action::Press(press)) if !press.types_nothing()) && record.is_secret;
        let sort = match record.deed {
            Deed::Open(_) => Sort::Open,
            Deed::Navigate(_) => Sort::Navigation,
            Deed::Close => Sort::Close,
            Deed::Dialog { was_open: true, .. } => Sort::Answer,
            Deed::Act(Action::Wait(_)) => Sort::Aside,
            Deed::Act(_) if is_key => Sort::SecretKey,
            Deed::Act(_) | Deed::Back | Deed::Forward | Deed::Reload { .. } | Deed::Upload(_) => Sort::Input,
            Deed::CallTool(_) => Sort::Input,
            Deed::Table(table) if table.all || table.next.is_some() => Sort::Input,
            _ => Sort::Aside,
        };
        if is_key && self.steps.back().is_some_and(|last| last.sort == Sort::SecretKey) {
            return;
        }
        let mut typed = |text: &str, is_secret: bool| self.typed(text, is_secret, is_key);
        let (lines, statements) = commands::written(record, &mut typed);
        let from = if let Deed::Open(url) | Deed::Navigate(url) = record.deed { url } else { &record.before.url };
        let (from, led_to) = (masked_url(from), masked_url(&record.now.url));
        let tab = Some(record.tab.to_owned()).filter(|tab| !tab.is_empty());
        let pages_visited = (record.before.pages_visited, record.now.pages_visited);
        let waits_for_url = matches!(record.deed, Deed::Act(Action::Wait(wait)) if wait.url.is_some());
        self.push(Step {
            sort,
            tab,
            lines,
            statements,
            from,
            led_to,
            pages_visited,
            waits_for_url,
            popups: Vec::new(),
            ended: Instant::now(),
        });
    }

    /// A page often moves on, or opens a tab, only after its step has ended. So this is asked before the next.
    pub fn last_tab(&self) -> Option<&str> {
        self.steps.iter().rev().find(|step| step.sort != Sort::Aside)?.tab.as_deref()
    }

    /// Says where the tab of `last_tab` is now, and which tabs it has opened so far.
    pub fn catch_up(&mut self, now: Option<Location>, popups: Vec<Popup>) {
        let new: Vec<_> = popups.into_iter().filter(|popup| self.know(&popup.id)).collect();
        let Some(last) = self.steps.iter_mut().rev().find(|step| step.sort != Sort::Aside) else { return };
        last.popups.extend(new);
        if let Some(now) = now {
            (last.led_to, last.pages_visited.1) = (masked_url(&now.url), now.pages_visited);
        }
    }

    /// Whether the tab is new to this history.
    pub fn know(&mut self, tab: &str) -> bool {
        self.known_tabs.len() < MOST_TABS && !self.known_tabs.contains(tab) && self.known_tabs.insert(tab.to_owned())
    }

    pub fn len(&self) -> usize {
        self.steps.len()
    }

    pub fn as_flow(&self) -> String {
        flow::text(self.dropped, &pages::route(&self.steps))
    }

    pub fn as_playwright_test(&self) -> String {
        playwright::test(self.dropped, &pages::route(&self.steps))
    }

    fn push(&mut self, step: Step) {
        self.bytes += step.size();
        self.steps.push_back(step);
        while self.steps.len() > MOST_STEPS || self.bytes > MOST_BYTES {
            self.bytes -= self.steps.pop_front().map_or(0, |oldest| oldest.size());
            self.dropped += 1;
        }
    }

    /// A password that is known from another field is no less a secret here.
    fn typed(&mut self, text: &str, is_secret: bool, is_key: bool) -> Typed {
        let is_masked = mask::text(Place::Page, text) != text;
        if text.is_empty() || (!is_secret && !is_masked) {
            return Typed::Plain(text.to_owned());
        }
        // The first key says nothing of which password it starts.
        let hash = self.salt.hash_one((text, is_key.then_some(self.steps.len() + self.dropped)));
        let known = self.passwords.iter().position(|known| *known == hash);
        self.passwords.extend((known.is_none() && self.passwords.len() < MOST_STEPS).then_some(hash));
        let variable = Typed::Variable(match known.map_or(self.passwords.len(), |at| at + 1) {
            1 => "password".to_owned(),
            number => format!("password{number}"),
        });
        if is_masked && known.is_none() {
            self.replace_earlier(text, &variable);
        }
        variable
    }

    /// The text may have gone into another field before it was known as a password. Left there, it would be masked,
    /// and a replay would type the mask.
    fn replace_earlier(&mut self, text: &str, variable: &Typed) {
        let plain = Typed::Plain(text.to_owned());
        let argument = |typed: &Typed| format!("({})", playwright::value(typed));
        for step in &mut self.steps {
            step.lines.iter_mut().for_each(|line| flow::retype(line, &plain, variable));
            step.statements.iter_mut().for_each(|it| *it = it.replace(&argument(&plain), &argument(variable)));
        }
        self.bytes = self.steps.iter().map(Step::size).sum();
    }
}

impl Step {
    /// `led_to` is left out, as it changes later. `masked_url` bounds it.
    fn size(&self) -> usize {
        self.lines.iter().chain(&self.statements).map(String::len).sum::<usize>() + self.from.len()
    }
}

fn masked_url(url: &str) -> String {
    const LONGEST: usize = 2000;
    mask::text(Place::Log, &mask::start(url, LONGEST)).into_owned()
}
