//! A dialog answer or an upload that a caller arms in advance. It applies to the next action only, in the same
//! document.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use crate::api::Explanation;
use crate::cdp::protocol::page::FrameId;
use crate::page::network::sites::Site;
use crate::page::tab::dialogs::Answer;
use crate::page::{State, Tab, TabEvent};

/// How long an armed value outlasts its action, because a page may ask its server before it opens a dialog. The browser
/// lets a click open a file chooser for the same time.
const AFTERMATH: Duration = Duration::from_secs(5);

const EXPIRED: &str = "its time ran out";
const ACTION_ENDED: &str = "the action that it was for had ended";
const OTHER_SITE: &str = "another site's frame asked";
pub const PAGE_LEFT: &str = "the tab went to another page";

/// What is known of where an action's input goes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aim {
    /// A caller's script. It counts as an action only if it clicks or presses something, since it may just be polling.
    Scripted,
    /// To the main frame, or to the frame of the element that it names.
    Known,
    /// To a point or to the focus, and so to any frame.
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Waiting,
    Acting(Aim),
    Aftermath,
}

struct Readied<T> {
    what: T,
    expiry: Instant,
    stage: Stage,
    /// The site of the frame that the action was aimed at. Set when the action ends.
    aimed_site: Option<Site>,
}

pub struct Slot<T> {
    readied: Option<Readied<T>>,
    /// Why the last value lapsed. Kept until a dialog or a chooser would have used it.
    lapse: Option<&'static str>,
}

#[derive(Default)]
pub struct Armed {
    pub answer: Slot<Answer>,
    /// The files themselves are held by the task that waits for the chooser.
    pub files: Slot<()>,
    /// How many of a caller's scripts are running.
    scripts: usize,
}

impl<T> Default for Slot<T> {
    fn default() -> Self {
        Self { readied: None, lapse: None }
    }
}

impl<T> Slot<T> {
    pub fn arm(&mut self, what: T, time: Duration) {
        let readied = Readied { what, expiry: Instant::now() + time, stage: Stage::Waiting, aimed_site: None };
        *self = Self { readied: Some(readied), lapse: None };
    }

    pub fn is_armed(&self) -> bool {
        self.readied.as_ref().is_some_and(|readied| Instant::now() < readied.expiry)
    }

    /// Why the last value lapsed, if it was not used.
    pub fn lapse(&self) -> Option<&'static str> {
        let overdue = self.readied.as_ref().filter(|_| !self.is_armed());
        overdue.map(|readied| if readied.stage == Stage::Aftermath { ACTION_ENDED } else { EXPIRED }).or(self.lapse)
    }

    fn end(&mut self, why: &'static str) {
        if self.readied.is_some() {
            *self = Self { readied: None, lapse: self.lapse().or(Some(why)) };
        }
    }

    fn begin_action(&mut self, aim: Aim) {
        match &mut self.readied {
            Some(readied) if readied.stage == Stage::Waiting => readied.stage = Stage::Acting(aim),
            _ => self.end(ACTION_ENDED),
        }
    }

    fn note_scripted_press(&mut self) {
        if !self.readied.as_ref().is_some_and(|readied| matches!(readied.stage, Stage::Acting(_))) {
            self.begin_action(Aim::Scripted);
        }
    }

    fn end_action(&mut self, aim: Aim, aimed_site: Option<Site>) {
        let is_armed = self.is_armed();
        if let Some(readied) = self.readied.as_mut().filter(|it| is_armed && it.stage == Stage::Acting(aim)) {
            readied.expiry = readied.expiry.min(Instant::now() + AFTERMATH);
            (readied.stage, readied.aimed_site) = (Stage::Aftermath, aimed_site);
        }
    }

    /// Empties the slot. Returns its value if `opener` may use it, and else the reason why not, if there was a value.
    fn take(&mut self, asker: &Asker) -> Result<T, Option<&'static str>> {
        let lapse = self.lapse();
        let readied = std::mem::take(self).readied.filter(|_| lapse.is_none()).ok_or(lapse)?;
        let was_aimed_at = match readied.stage {
            Stage::Acting(Aim::Unknown) => true,
            Stage::Aftermath => asker.site.is_some() && readied.aimed_site == asker.site,
            Stage::Waiting => asker.is_aimed_at && asker.interrupts_script,
            Stage::Acting(Aim::Known | Aim::Scripted) => asker.is_aimed_at,
        };
        if asker.is_of_page || was_aimed_at { Ok(readied.what) } else { Err(Some(OTHER_SITE)) }
    }
}

/// The frame that opens a dialog or a chooser.
struct Asker {
    site: Option<Site>,
    is_of_page: bool,
    is_aimed_at: bool,
    interrupts_script: bool,
}

impl Armed {
    pub fn end(&mut self, why: &'static str) {
        self.answer.end(why);
        self.files.end(why);
    }

    fn is_empty(&self) -> bool {
        self.answer.readied.is_none() && self.files.readied.is_none()
    }
}

impl State {
    /// The armed answer, if it is for a dialog of this frame.
    pub fn take_answer(&mut self, frame: &FrameId) -> Option<Answer> {
        let asker = self.asker(frame);
        self.armed.answer.take(&asker).map_err(|why| self.tell_of_lapse("answer", why)).ok()
    }

    /// Whether the armed files are for a chooser of this frame.
    pub fn take_files(&mut self, frame: &FrameId) -> bool {
        let asker = self.asker(frame);
        self.armed.files.take(&asker).map_err(|why| self.tell_of_lapse("upload", why)).is_ok()
    }

    /// The page got a click, a key or a form submission, which a caller's script may have caused.
    pub fn note_press(&mut self) {
        self.watches.record(TabEvent::Pressed);
        if self.armed.scripts > 0 {
            self.armed.answer.note_scripted_press();
            self.armed.files.note_scripted_press();
        }
    }

    /// Call it when a file chooser opens and no upload waits for it.
    pub fn miss_files(&mut self) {
        let why = std::mem::take(&mut self.armed.files).lapse();
        self.tell_of_lapse("upload", why);
    }

    fn tell_of_lapse(&mut self, what: &str, why: Option<&str>) {
        if let Some(why) = why {
            self.withhold(Explanation::new(format!("the armed {what} was not used, as {why}")));
        }
    }

    /// Reports something that we withheld from the page: to running operations, and in the console for later ones.
    pub fn withhold(&mut self, what: Explanation) {
        self.logs.note_error(&format!("tabhand: {what}"));
        self.watches.record(TabEvent::Withheld(what));
    }

    fn asker(&self, id: &FrameId) -> Asker {
        let site_of = |frame| self.frames.web_address_of(frame).and_then(Site::of);
        let frame = self.frames.get(id);
        let site = frame.and_then(site_of);
        // Browsers that are too old to name the frame give no id.
        let is_of_page = id.0.is_empty() || (frame.is_some() && site == site_of(self.frames.main()));
        let is_aimed_at = site.is_some() && site == self.aimed_site();
        Asker { site, is_of_page, is_aimed_at, interrupts_script: self.armed.scripts > 0 }
    }

    fn aimed_site(&self) -> Option<Site> {
        self.frames.web_address_of(self.problems.aimed_frame.as_ref()?).and_then(Site::of)
    }
}

/// Marks an action as running, until it is dropped. Whatever was armed before it applies to that action.
pub struct Occasion(Arc<Tab>, Aim);

impl Tab {
    /// Call it at the start of an action that could open a dialog or a chooser, such as a click or a navigation.
    pub fn occasion(self: &Arc<Self>, aim: Aim) -> Option<Occasion> {
        if self.read(|state| state.armed.is_empty()) {
            return None;
        }
        self.update(|State { armed, .. }| match aim {
            Aim::Scripted => armed.scripts += 1,
            Aim::Known | Aim::Unknown => {
                armed.answer.begin_action(aim);
                armed.files.begin_action(aim);
            }
        });
        Some(Occasion(Arc::clone(self), aim))
    }

    /// What an agent has armed must not apply to a person's input.
    pub fn disarm_for_person(&self) {
        self.update(|state| state.armed.end("a person used the tab"));
    }

    pub async fn files_lapsed(&self) {
        let expiry = |state: &State| state.armed.files.readied.as_ref().map(|readied| readied.expiry);
        while let Some(known) = self.read(expiry) {
            tokio::select! {
                () = sleep_until(known) => return,
                () = self.until(|state| (expiry(state) != Some(known)).then_some(())) => {}
            }
        }
    }
}

impl Drop for Occasion {
    fn drop(&mut self) {
        self.0.update(|state| {
            let (aim, site) = (self.1, state.aimed_site());
            state.armed.scripts -= usize::from(aim == Aim::Scripted);
            state.armed.answer.end_action(aim, site.clone());
            state.armed.files.end_action(aim, site);
        });
    }
}
