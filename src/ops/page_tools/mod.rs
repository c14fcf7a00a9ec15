//! The tools that a page offers through WebMCP.

mod call;
mod input;

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Context, Handler, on_page};
use crate::api::{Failure, FailureKind, ListPageTools, ListPageToolsReply, PageTool, Result};
use crate::cdp::protocol::web_mcp;
use crate::mask::{self, Place};
use crate::page::tools::{LARGEST_SCHEMA, MOST_TOOLS, Tool};
use crate::page::{Frame, Tab};
use crate::runtime::deadline::Deadline;

/// A tool, under the name by which a caller knows it.
struct Offer {
    name: String,
    tool: Tool,
    frame: Frame,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
enum Support {
    Offered,
    Insecure,
    Missing,
}

impl Handler for ListPageTools {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let tab = cx.tab().await?;
        let support = support(&tab, cx.deadline()).await?;
        let offers = offers(&tab).await;
        let note = if offers.len() == MOST_TOOLS {
            Some(format!("at most {MOST_TOOLS} tools are listed"))
        } else if offers.iter().any(|offer| offer.tool.schema.is_none()) {
            Some(format!("a schema of more than {LARGEST_SCHEMA} bytes is given as {{}}"))
        } else {
            (support == Support::Insecure).then(|| "only a page on HTTPS or localhost can offer tools".to_owned())
        };
        let listed = |Offer { name, tool, frame }| PageTool {
            name,
            input_schema: masked(schema_of(&tool)),
            description: tool.declared.description,
            frame: frame.parent.as_ref().and_then(|_| tab.frame_origin(&frame)),
        };
        on_page(&tab, ListPageToolsReply { tools: offers.into_iter().map(listed).collect(), note }).await
    }
}

/// The line for a view, if the page has tools. It holds no word of the page's.
pub async fn mention(tab: &Tab) -> Option<String> {
    let count = offers(tab).await.len();
    (count > 0).then(|| format!("(the page offers {count} WebMCP tool(s): `tools` lists them, and `call` runs one)"))
}

/// Fails in a browser that has no WebMCP. After it, the tab knows of every tool that the page has declared so far.
async fn support(tab: &Arc<Tab>, deadline: Deadline) -> Result<Support> {
    let asked = tab.run(deadline, "the page's tools", async {
        match tab.session.send(web_mcp::Enable {}).await {
            Err(failure) if failure.kind == FailureKind::Protocol => Ok(Support::Missing),
            Err(failure) if failure.kind != FailureKind::DocumentGone => Err(failure),
            _ => tab.ask("tools.support", ()).await,
        }
    });
    match asked.await? {
        Support::Missing => Err(Failure::unsupported("this browser has no WebMCP")
            .ask_user("it takes a recent Chromium, started with --enable-features=WebMCP")),
        support => Ok(support),
    }
}

/// Leaves out the frames whose address the policy denies.
async fn offers(tab: &Tab) -> Vec<Offer> {
    let mut offers: Vec<Offer> = Vec::new();
    for (tool, frame) in tab.tools() {
        if frame.parent.is_some() && frame.url.starts_with("http") && tab.check_shown(&frame.url).await.is_err() {
            continue;
        }
        let own = &tool.declared.name;
        // The browser allows no `@` in a name.
        let name = match offers.iter().filter(|offer| offer.tool.declared.name == *own).count() {
            0 => own.clone(),
            earlier => format!("{own}@{}", earlier + 1),
        };
        offers.push(Offer { name, tool, frame });
    }
    offers
}

fn schema_of(tool: &Tool) -> Value {
    tool.schema.as_ref().and_then(|schema| serde_json::from_str(schema).ok()).unwrap_or(json!({}))
}

/// The step that masks replies skips members with certain names, which a page's data may have.
fn masked(mut data: Value) -> Value {
    mask_strings(&mut data);
    mask::json::stored_in_data(&mut data);
    data
}

fn mask_strings(data: &mut Value) {
    match data {
        Value::String(text) => mask::in_place(Place::Page, text),
        Value::Array(items) => items.iter_mut().for_each(mask_strings),
        Value::Object(members) => members.values_mut().for_each(mask_strings),
        _ => {}
    }
}
