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
const GRACE_PERIOD: Duration = Duration::from_secs(5);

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
    GracePeriod,
}

struct ArmedValue<T> {
    what: T,
    expiry: Instant,
    stage: Stage,
    /// The site of the frame that the action was aimed at. Set when the action ends.
    aimed_site: Option<Site>,
}

pub struct Slot<T> {
    armed: Option<ArmedValue<T>>,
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
        Self { armed: None, lapse: None }
    }
}

impl<T> Slot<T> {
    pub fn arm(&mut self, what: T, time: Duration) {
        let armed = ArmedValue { what, expiry: Instant::now() + time, stage: Stage::Waiting, aimed_site: None };
        *self = Self { armed: Some(armed), lapse: None };
    }

    pub fn is_armed(&self) -> bool {
        self.armed.as_ref().is_some_and(|armed| Instant::now() < armed.expiry)
    }

    /// Why the last value lapsed, if it was not used.
    pub fn lapse(&self) -> Option<&'static str> {
        let overdue = self.armed.as_ref().filter(|_| !self.is_armed());
        overdue.map(|armed| if armed.stage == Stage::GracePeriod { ACTION_ENDED } else { EXPIRED }).or(self.lapse)
    }

    fn end(&mut self, why: &'static str) {
        if self.armed.is_some() {
            *self = Self { armed: None, lapse: self.lapse().or(Some(why)) };
        }
    }

    fn begin_action(&mut self, aim: Aim) {
        match &mut self.armed {
            Some(armed) if armed.stage == Stage::Waiting => armed.stage = Stage::Acting(aim),
            _ => self.end(ACTION_ENDED),
        }
    }

    fn note_scripted_press(&mut self) {
        if !self.armed.as_ref().is_some_and(|armed| matches!(armed.stage, Stage::Acting(_))) {
            self.begin_action(Aim::Scripted);
        }
    }

    fn end_action(&mut self, aim: Aim, aimed_site: Option<Site>) {
        let is_armed = self.is_armed();
        if let Some(armed) = self.armed.as_mut().filter(|it| is_armed && it.stage == Stage::Acting(aim)) {
            armed.expiry = armed.expiry.min(Instant::now() + GRACE_PERIOD);
            (armed.stage, armed.aimed_site) = (Stage::GracePeriod, aimed_site);
        }
    }

    /// Empties the slot. Returns its value if `opener` may use it, and else the reason why not, if there was a value.
    fn take(&mut self, opener: &Opener) -> Result<T, Option<&'static str>> {
        let lapse = self.lapse();
        let armed = std::mem::take(self).armed.filter(|_| lapse.is_none()).ok_or(lapse)?;
        let was_aimed_at = match armed.stage {
            Stage::Acting(Aim::Unknown) => true,
            Stage::GracePeriod => opener.site.is_some() && armed.aimed_site == opener.site,
            Stage::Waiting => opener.is_aimed_at && opener.interrupts_script,
            Stage::Acting(Aim::Known | Aim::Scripted) => opener.is_aimed_at,
        };
        if opener.is_of_page || was_aimed_at { Ok(armed.what) } else { Err(Some(OTHER_SITE)) }
    }
}

/// The frame that opens a dialog or a chooser.
struct Opener {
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
        self.answer.armed.is_none() && self.files.armed.is_none()
    }
}

impl State {
    /// The armed answer, if it is for a dialog of this frame.
    pub fn take_answer(&mut self, frame: &FrameId) -> Option<Answer> {
        let opener = self.opener(frame);
        self.armed.answer.take(&opener).map_err(|why| self.report_lapse("answer", why)).ok()
    }

    /// Whether the armed files are for a chooser of this frame.
    pub fn take_files(&mut self, frame: &FrameId) -> bool {
        let opener = self.opener(frame);
        self.armed.files.take(&opener).map_err(|why| self.report_lapse("upload", why)).is_ok()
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
    pub fn note_missed_chooser(&mut self) {
        let why = std::mem::take(&mut self.armed.files).lapse();
        self.report_lapse("upload", why);
    }

    fn report_lapse(&mut self, what: &str, why: Option<&str>) {
        if let Some(why) = why {
            self.report_withheld(Explanation::new(format!("the armed {what} was not used, as {why}")));
        }
    }

    /// Reports something that we withheld from the page: to running operations, and in the console for later ones.
    pub fn report_withheld(&mut self, what: Explanation) {
        self.logs.note_error(&format!("tabhand: {what}"));
        self.watches.record(TabEvent::Withheld(what));
    }

    fn opener(&self, id: &FrameId) -> Opener {
        let site_of = |frame| self.frames.web_address_of(frame).and_then(Site::of);
        let frame = self.frames.get(id);
        let site = frame.and_then(site_of);
        // Browsers that are too old to name the frame give no id.
        let is_of_page = id.0.is_empty() || (frame.is_some() && site == site_of(self.frames.main()));
        let is_aimed_at = site.is_some() && site == self.aimed_site();
        Opener { site, is_of_page, is_aimed_at, interrupts_script: self.armed.scripts > 0 }
    }

    fn aimed_site(&self) -> Option<Site> {
        self.frames.web_address_of(self.problems.aimed_frame.as_ref()?).and_then(Site::of)
    }
}

/// Marks an action as running, until it is dropped. Whatever was armed before it applies to that action.
pub struct ActionGuard(Arc<Tab>, Aim);

impl Tab {
    /// Call it at the start of an action that could open a dialog or a chooser, such as a click or a navigation.
    pub fn begin_armed_action(self: &Arc<Self>, aim: Aim) -> Option<ActionGuard> {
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
        Some(ActionGuard(Arc::clone(self), aim))
    }

    /// What an agent has armed must not apply to a person's input.
    pub fn disarm_for_person(&self) {
        self.update(|state| state.armed.end("a person used the tab"));
    }

    pub async fn files_lapsed(&self) {
        let expiry = |state: &State| state.armed.files.armed.as_ref().map(|armed| armed.expiry);
        while let Some(known) = self.read(expiry) {
            tokio::select! {
                () = sleep_until(known) => return,
                () = self.until(|state| (expiry(state) != Some(known)).then_some(())) => {}
            }
        }
    }
}

impl Drop for ActionGuard {
    fn drop(&mut self) {
        self.0.update(|state| {
            let (aim, site) = (self.1, state.aimed_site());
            state.armed.scripts -= usize::from(aim == Aim::Scripted);
            state.armed.answer.end_action(aim, site.clone());
            state.armed.files.end_action(aim, site);
        });
    }
}
