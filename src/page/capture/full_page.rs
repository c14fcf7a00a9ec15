//! Prepares a page for a picture that is larger than the viewport: expands scrolling panes and loads lazy content.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, timeout};

use super::screenshot::Area;
use crate::api::{Failure, FailureKind, Result};
use crate::cdp::protocol::network::ResourceType;
use crate::page::{Drawing, State, Tab, World};

/// For the images and data that the page asks for as it is scrolled through.
const LOADING_TIME: Duration = Duration::from_secs(3);
const NOT_SCROLLED: &str =
    "a person has control of the tab, so it was not scrolled; panes and parts that load late may be missing";

#[derive(Clone, Copy, PartialEq)]
pub enum Medium {
    Screen,
    Paper,
}

/// Dropping this restores the page.
#[derive(Default)]
pub struct PreparedPage {
    /// What the picture will lack.
    pub omissions: Vec<String>,
    /// Whether panes were expanded, or the page was scrolled through.
    pub was_moved: bool,
    changed: Option<(World, Drawing)>,
}

impl Drop for PreparedPage {
    fn drop(&mut self) {
        if let Some((world, _)) = &self.changed {
            drop(world.call::<()>("stage/stage.restore", ()));
        }
    }
}

impl Tab {
    pub async fn prepare_for_capture(self: &Arc<Self>, area: &Area, medium: Medium) -> Result<PreparedPage> {
        match self.try_prepare(area, medium).await {
            // The picture then shows the new page.
            Err(Failure { kind: FailureKind::DocumentGone, .. }) if matches!(area, Area::Page) => {
                Ok(PreparedPage::default())
            }
            outcome => outcome,
        }
    }

    async fn try_prepare(self: &Arc<Self>, area: &Area, medium: Medium) -> Result<PreparedPage> {
        let (world, key) = match area {
            Area::View | Area::Region(_) => return Ok(PreparedPage::default()),
            Area::Page if self.is_held() => {
                return Ok(PreparedPage { omissions: vec![NOT_SCROLLED.to_owned()], was_moved: false, changed: None });
            }
            Area::Page => (self.main_world().await?, None),
            Area::Element(element) => (element.world.clone(), Some(element.key)),
        };
        let mut prepared = PreparedPage {
            omissions: Vec::new(),
            was_moved: false,
            changed: Some((world.clone(), self.keep_drawing())),
        };
        let began = Instant::now();
        prepared.was_moved = world.call("stage/stage.prepare", (key, medium == Medium::Paper)).await?;
        if prepared.was_moved {
            let ended = Instant::now();
            let _ = timeout(LOADING_TIME, self.until(|state| (!is_loading(state, began, ended)).then_some(()))).await;
        }
        prepared.omissions = world.call("stage/stage.finish", ()).await?;
        Ok(prepared)
    }
}

/// Any recent image counts; anything else only if the scrolling may have caused it.
fn is_loading(state: &State, from: Instant, to: Instant) -> bool {
    use ResourceType::{Document, Fetch, Font, Image, Script, Stylesheet, XHR};
    state.traffic.in_flight().any(|request| match request.kind {
        Image => request.began + LOADING_TIME >= from,
        Document | Fetch | Font | Script | Stylesheet | XHR => (from..=to).contains(&request.began),
        _ => false,
    })
}
