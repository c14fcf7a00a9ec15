//! Asks the browser which events an element listens for, which no script can see.

use crate::api::Result;
use crate::cdp::protocol::dom_debugger::GetEventListeners;
use crate::page::{ContextKind, Element, Tab};

impl Tab {
    pub(super) async fn listens_for(&self, element: &Element, event: &str) -> Result<bool> {
        let context = self.read(|state| {
            let frame = state.frames.get(element.world.frame_id())?;
            Some(state.frames.context(frame, ContextKind::Main)?.id)
        });
        // No script of the page has run.
        let Some(context) = context else { return Ok(false) };
        // Only a handle in the page's own world shows the page's listeners.
        let handle = element.world.resolve(element.backend_node().await?, context).await?;
        let request = GetEventListeners { object_id: handle.id.clone(), ..Default::default() };
        Ok(handle.session.send(request).await?.listeners.iter().any(|listener| listener.r#type == event))
    }
}
