//! `POST /hooks/file-chooser`: files go into a page, by whatever means the page offers.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::dialogs::Blocked;
use super::observe::{Observed, Observer, Since};
use super::{Context, Method, OnTab, Operation, OperationClass};
use crate::api::fields::Timeout;
use crate::api::values::refs::Ref;
use crate::error::{Error, Result};
use crate::host::{log, safe_paths};
use crate::page::input::Clicking;
use crate::page::input::file_chooser::{ChooserInterceptor, UploadFiles};
use crate::page::{Aim, Element, Tab};
use crate::runtime::deadline::{Deadline, TimeoutRange};
use crate::runtime::task::spawn;

pub const TRANSFER_TIME: TimeoutRange = TimeoutRange::new(120_000, 500..=120_000);
/// Each is held open until the page has it.
const MOST_FILES: usize = 100;
/// How long a click has to open a chooser, before the element is tried as a drop zone.
const TIME_TO_OPEN: Duration = Duration::from_secs(1);

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Upload {
    pub paths: Vec<String>,
    /// A file input, a drop zone, or anything whose click opens a chooser.
    pub r#ref: Option<Ref>,
    pub input_ref: Option<Ref>,
    /// A CSS selector for a file input.
    pub element: Option<String>,
    #[serde(default)]
    pub timeout_ms: Timeout,
    #[serde(default)]
    pub observe: bool,
}

#[derive(Default, Serialize)]
pub struct Uploaded {
    /// The files wait for the chooser of the tab's next action.
    armed: bool,
    #[serde(rename = "filesInFolder", skip_serializing_if = "Option::is_none")]
    files_in_folder: Option<usize>,
    #[serde(flatten)]
    blocked: Option<Blocked>,
    /// The dialog came once the page had the files.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    performed: bool,
    #[serde(flatten)]
    observed: Observed,
}

impl Operation for Upload {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/hooks/file-chooser";
    const NATURE: OperationClass = OperationClass::Acting;
    type Reply = OnTab<Uploaded>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let aims = [self.r#ref.is_some(), self.input_ref.is_some(), self.element.is_some()];
        if aims.into_iter().filter(|is_given| *is_given).count() > 1 {
            return Err(Error::Invalid("give only one of ref, inputRef and element".into()));
        }
        if !(1..=MOST_FILES).contains(&self.paths.len()) {
            return Err(Error::Invalid(format!("paths must name 1 to {MOST_FILES} files")));
        }
        let files = self.paths.iter().map(|path| safe_paths::Source::open(&cx.service.home, path));
        let (files, tab) = (files.collect::<Result<_>>()?, cx.tab().await?);
        let deadline = TRANSFER_TIME.start(self.timeout_ms.0);
        let parcel = deadline.run("the files to be copied", UploadFiles::pack(files, &tab)).await?;
        let files_in_folder = parcel.files_in_folder();
        if !aims.contains(&true) {
            arm(&tab, parcel, deadline).await?;
            return Ok(OnTab::with(&tab, Uploaded { armed: true, files_in_folder, ..Uploaded::default() }));
        }
        let observer = Observer::begin(&tab, self.observe.then_some(Since::Now)).await;
        let blocked = match self.deliver(&tab, &parcel, deadline).await {
            Err(Error::DialogOpen) => Some(Blocked::of(&tab)),
            delivered => delivered.map(|()| None)?,
        };
        let (performed, observed) = (blocked.is_some() && parcel.was_handed_over(), observer.finish(cx).await);
        Ok(OnTab::with(&tab, Uploaded { armed: false, files_in_folder, blocked, performed, observed }))
    }
}

impl Upload {
    async fn deliver(&self, tab: &Arc<Tab>, parcel: &UploadFiles, deadline: Deadline) -> Result<()> {
        let _turn = tab.turn(deadline).await?;
        let (watch, _occasion) = (tab.watch(), tab.occasion(Aim::Known));
        let element = match self.r#ref.or(self.input_ref) {
            Some(reference) => tab.input(deadline).subject(&reference).await?.element,
            None => first_match(tab, self.element.as_deref().unwrap_or_default(), deadline).await?,
        };
        match (tab.run(deadline, "the page", element.file_input(self.r#ref.is_none())).await?, &self.r#ref) {
            (Some(input), _) => tab.run(deadline, "the page to take the files", parcel.put_into(&input)).await?,
            (None, Some(trigger)) => through_trigger(tab, trigger, parcel, deadline).await?,
            (None, None) => {
                let why = "that element is not a file input; give it as ref, and it is clicked to open a chooser";
                return Err(Error::ActFailed(why.into()));
            }
        }
        watch.settle(deadline).await
    }
}

async fn first_match(tab: &Arc<Tab>, selector: &str, deadline: Deadline) -> Result<Element> {
    let search = tab.unless_interrupted(async {
        loop {
            let world = tab.main_world().await?;
            if let Some(key) = world.call("files.firstMatch", (selector,)).await? {
                return Ok(Element { world, key });
            }
            tab.ask::<()>("act/motion.nextChange", ()).await?;
        }
    });
    deadline.run(&format!("an element that matches {selector:?}"), search).await
}

async fn through_trigger(tab: &Arc<Tab>, trigger: &Ref, parcel: &UploadFiles, deadline: Deadline) -> Result<()> {
    let mut trap = tab.run(deadline, "the page", async { Ok(ChooserInterceptor::set(tab).await) }).await?;
    let input = tab.input(deadline);
    let subject = input.subject(trigger).await?;
    input.click(&subject, &Clicking::default()).await?;
    let answered = tab.unless_interrupted(async {
        let chooser = match Deadline::after(TIME_TO_OPEN.min(deadline.remaining() / 2)).within(trap.sprung()).await {
            Some(chooser) => chooser?,
            None if parcel.offer_to(&subject.element).await? => return Ok(()),
            None => trap.sprung().await?,
        };
        trap.answer(&chooser, parcel).await
    });
    let awaited = format!(
        "a file chooser: {trigger} was clicked, but opened none and takes no drops; if it opened a menu, give the ref \
         of the item in it"
    );
    deadline.run(&awaited, answered).await
}

async fn arm(tab: &Arc<Tab>, parcel: UploadFiles, deadline: Deadline) -> Result<()> {
    let mut trap = tab.run(deadline, "the page", async { Ok(ChooserInterceptor::set(tab).await) }).await?;
    trap.arm(deadline.remaining());
    spawn(async move {
        if let Some(chooser) = trap.sprung_in_time().await
            && let Err(error) = TRANSFER_TIME.start(None).run("the page", trap.answer(&chooser, &parcel)).await
        {
            log::warn(format_args!("an armed upload failed with status {}", error.status()));
            trap.report(&error);
        }
    });
    Ok(())
}
