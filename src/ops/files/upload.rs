//! Uploads: files go into a page by whatever means it offers.

use std::sync::Arc;
use std::time::Duration;

use crate::api::spec::timeouts;
use crate::api::{Effects, Failure, FailureKind, Locator, Result, Upload, UploadReply};
use crate::history::Deed;
use crate::host::{log, safe_paths};
use crate::ops::dialogs::blocked;
use crate::ops::history::Before;
use crate::ops::observe::{Observer, Since};
use crate::ops::{Context, Handler, on_tab};
use crate::page::input::file_chooser::{ChooserInterceptor, UploadFiles};
use crate::page::input::{ClickOptions, Subject};
use crate::page::{Aim, Element, Tab};
use crate::runtime::deadline::Deadline;
use crate::runtime::task::spawn;
use crate::snapshot::naming::Use;

/// How long a click has to open a chooser, before the element is tried as a drop zone.
const TIME_TO_OPEN: Duration = Duration::from_secs(1);

impl Handler for Upload {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let folders = cx.folders();
        let sources = self.paths.iter().map(|path| safe_paths::Source::open(&folders, path));
        let (sources, tab) = (sources.collect::<Result<_>>()?, cx.tab().await?);
        let deadline = cx.deadline();
        let files = deadline.run("the files to be copied", UploadFiles::pack(sources, &tab)).await?;
        let files_in_folder = files.files_in_folder();
        if self.elements_named() == 0 {
            arm(&tab, files, deadline).await?;
            cx.record(&tab, Deed::Upload(&self));
            return Ok(on_tab(&tab, UploadReply { armed: true, files_in_folder, effects: Effects::default() }));
        }
        if self.trigger.iter().chain(&self.input_ref).any(Locator::is_name) {
            tab.settle_last_action().await;
        }
        let (observer, before) = (Observer::begin(cx, &tab, Some(Since::Now)).await, Before::of(&tab));
        let mut effects = match self.deliver(cx, &tab, &files, deadline).await {
            Err(failure) if failure.kind == FailureKind::DialogOpen => {
                blocked(&tab, files.was_handed_over().then_some(true))
            }
            delivered => delivered.map(|()| Effects::default())?,
        };
        if !effects.is_held_up() {
            effects.found = cx.record_input(&tab, before, Deed::Upload(&self));
        }
        let effects = observer.finish(cx, effects).await;
        Ok(on_tab(&tab, UploadReply { armed: false, files_in_folder, effects }))
    }
}

impl Upload {
    async fn deliver(&self, cx: &Context, tab: &Arc<Tab>, files: &UploadFiles, deadline: Deadline) -> Result<()> {
        let _lock = tab.lock_for_action(deadline).await?;
        let (watch, _armed_action) = (tab.watch(), tab.begin_armed_action(Aim::Known));
        let subject =
            match (self.trigger.as_ref().or(self.input_ref.as_ref()), self.selector.clone().unwrap_or_default()) {
                (Some(locator), _) => cx.subject(&tab.input(deadline), locator, Use::Press).await?,
                (None, name) => Subject { element: first_match(tab, &name, deadline).await?, name },
            };
        match (tab.run(deadline, "the page", subject.element.file_input(self.trigger.is_none())).await?, &self.trigger)
        {
            (Some(input), _) => tab.run(deadline, "the page to take the files", files.put_into(&input)).await?,
            (None, Some(_)) => through_trigger(tab, &subject, files, deadline).await?,
            (None, None) => {
                let cause = "that element is not a file input";
                return Err(Failure::act_failed(cause).advice("give it as ref, and it is clicked to open a chooser"));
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

async fn through_trigger(tab: &Arc<Tab>, subject: &Subject, files: &UploadFiles, deadline: Deadline) -> Result<()> {
    let mut interceptor = tab.run(deadline, "the page", async { Ok(ChooserInterceptor::set(tab).await) }).await?;
    tab.input(deadline).click(subject, &ClickOptions::default()).await?;
    let answered = tab.unless_interrupted(async {
        let chooser = match Deadline::after(TIME_TO_OPEN.min(deadline.remaining() / 2))
            .within(interceptor.next_chooser())
            .await
        {
            Some(chooser) => chooser?,
            None if files.offer_to(&subject.element).await? => return Ok(()),
            None => interceptor.next_chooser().await?,
        };
        interceptor.answer(&chooser, files).await
    });
    let awaited = format!(
        "a file chooser: {} was clicked, but opened none and takes no drops; if it opened a menu, give the ref \
         of the item in it",
        subject.name
    );
    deadline.run(&awaited, answered).await
}

async fn arm(tab: &Arc<Tab>, files: UploadFiles, deadline: Deadline) -> Result<()> {
    let mut interceptor = tab.run(deadline, "the page", async { Ok(ChooserInterceptor::set(tab).await) }).await?;
    interceptor.arm(deadline.remaining());
    spawn(async move {
        if let Some(chooser) = interceptor.next_armed_chooser().await
            && let Err(error) = timeouts::LONG.start(None).run("the page", interceptor.answer(&chooser, &files)).await
        {
            log::warn(format_args!("an armed upload failed with status {}", error.status()));
            interceptor.report(&error);
        }
    });
    Ok(())
}
