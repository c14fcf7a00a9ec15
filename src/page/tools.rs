//! The tools that a tab's documents offer through WebMCP, and running one.

use serde_json::{Map, Value};
use tokio::sync::mpsc::Receiver;

use super::tab::frames::Frames;
use super::{Frame, Tab};
use crate::api::{Failure, Result};
use crate::cdp::Session;
use crate::cdp::protocol::{Event, web_mcp};
use crate::mask;

pub const MOST_TOOLS: usize = 128;
/// In bytes, of each tool's schema.
pub const LARGEST_SCHEMA: usize = 32 << 10;
const LONGEST_DESCRIPTION: usize = 2000;

#[derive(Clone)]
pub struct Tool {
    /// Without its schema, which takes less memory as text.
    pub declared: web_mcp::Tool,
    /// `None` if it is too large.
    pub schema: Option<String>,
    document: u64,
}

/// Followed from the start, as the browser would later tell only of those in a process's topmost frame.
#[derive(Default)]
pub struct Tools(Vec<Tool>);

impl Tools {
    pub fn follow(&mut self, event: &Event, frames: &Frames) {
        match event {
            Event::WebMcpToolsAdded(added) => {
                self.0.retain(|tool| tool.is_alive(frames));
                added.tools.iter().for_each(|tool| self.add(tool.clone(), frames));
            }
            Event::WebMcpToolsRemoved(removed) => self.0.retain(|Tool { declared, .. }| {
                !removed.tools.iter().any(|gone| gone.name == declared.name && gone.frame_id == declared.frame_id)
            }),
            _ => {}
        }
    }

    fn add(&mut self, mut declared: web_mcp::Tool, frames: &Frames) {
        let Some(frame) = frames.get(&declared.frame_id) else { return };
        let schema = Value::Object(declared.input_schema.take().unwrap_or_default()).to_string();
        declared.description = mask::start(&declared.description, LONGEST_DESCRIPTION);
        let is_same =
            |Tool { declared: old, .. }: &Tool| old.name == declared.name && old.frame_id == declared.frame_id;
        let place = self.0.iter().position(is_same);
        let tool =
            Tool { declared, schema: (schema.len() <= LARGEST_SCHEMA).then_some(schema), document: frame.document };
        // A frame must not crowd out the page's own tools.
        if place.is_none() && self.0.len() == MOST_TOOLS && frame.parent.is_none() {
            self.0.iter().rposition(|other| other.document != frame.document).map(|at| self.0.remove(at));
        }
        match place {
            Some(place) => self.0[place] = tool,
            None if self.0.len() < MOST_TOOLS => self.0.push(tool),
            None => {}
        }
    }
}

impl Tool {
    fn is_alive(&self, frames: &Frames) -> bool {
        frames.get(&self.declared.frame_id).is_some_and(|frame| frame.document == self.document)
    }
}

/// A tool that is running. Dropping this cancels it.
pub struct Invocation {
    session: Session,
    /// `None` once there is nothing to cancel.
    id: Option<String>,
    responses: Receiver<web_mcp::ToolResponded>,
}

impl Tab {
    /// Each with its frame, those of the main frame first.
    pub fn tools(&self) -> Vec<(Tool, Frame)> {
        self.read(|state| {
            let mut found = Vec::new();
            for frame in if state.tools.0.is_empty() { Vec::new() } else { state.frames.in_order() } {
                let own = state.tools.0.iter().filter(|tool| tool.declared.frame_id == frame.id);
                found.extend(own.filter(|tool| tool.is_alive(&state.frames)).map(|tool| (tool.clone(), frame.clone())));
            }
            found
        })
    }

    pub async fn invoke(&self, tool: &Tool, frame: &Frame, input: Map<String, Value>) -> Result<Invocation> {
        let responses = self.listeners.subscribe(|_, event| match event {
            Event::WebMcpToolResponded(response) => Some(response.clone()),
            _ => None,
        });
        let web_mcp::Tool { tool_id, name, frame_id, .. } = tool.declared.clone();
        // Newer browsers go by an id, which older ones do not give.
        let tool_id = Some(tool_id).filter(|id| !id.0.is_empty());
        let tool_name = tool_id.is_none().then_some(name);
        let started = frame.session.send(web_mcp::InvokeTool { frame_id, tool_id, tool_name, input }).await?;
        Ok(Invocation { session: frame.session.clone(), id: Some(started.invocation_id), responses })
    }
}

impl Invocation {
    pub async fn response(&mut self) -> Result<web_mcp::ToolResponded> {
        while let Some(response) = self.responses.recv().await {
            if self.id.take_if(|id| *id == response.invocation_id).is_some() {
                return Ok(response);
            }
        }
        Err(Failure::document_gone())
    }

    /// For a tool that waits for someone's answer, and should go on after it.
    pub fn leave_running(&mut self) {
        self.id = None;
    }
}

impl Drop for Invocation {
    fn drop(&mut self) {
        if let Some(invocation_id) = self.id.take() {
            self.session.post(web_mcp::CancelInvocation { invocation_id });
        }
    }
}
