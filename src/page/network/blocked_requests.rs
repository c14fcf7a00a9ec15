//! Tells a tab's logs and its running operation of a request that the policy stopped.

use crate::api::Failure;
use crate::cdp::protocol::fetch::RequestPaused;
use crate::cdp::protocol::network::ResourceType;
use crate::page::tab::state::Denials;
use crate::page::{Tab, TabEvent};

impl Tab {
    pub fn note_refusal(&self, paused: &RequestPaused, error: Failure) {
        self.update(|state| {
            state.logs.explain_failure(paused.network_id.as_ref(), format!("blocked by policy: {error}"));
            if paused.resource_type != ResourceType::Document {
                return;
            }
            let in_main_frame = paused.frame_id == state.frames.main().id;
            if in_main_frame {
                state.denials = Denials { count: state.denials.count + 1, latest: Some(error.clone()) };
            }
            state.watches.record(TabEvent::Denied { error, in_main_frame });
        });
    }
}
