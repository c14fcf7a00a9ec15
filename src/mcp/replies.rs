//! Turns the daemon's reply into the tool's result.

use std::path::Path;

use serde_json::json;

use super::fence::CONTENT_BUDGET;
use super::request::ToolRequest;
use super::result::{BrowserTab, ToolResult};
use super::wording::logs;
use super::{advice, tables, wording};
use crate::api::reply::{Common, decode};
use crate::api::{
    ActReply, Annotation, AnswerDialogReply, Change, ConsoleReply, Done, Effects, ErrorsReply, GetHistoryReply,
    ListAnnotationsReply, Look, LookReply, Machine, OnPage, OnTab, OpenTabReply, Operation, PdfReply, ReadTextReply,
    RequestsReply, Result, RunFlowReply, Scope, ScreenshotReply, Snapshot, SnapshotReply, UploadReply,
};
use crate::client::Client;
use crate::commands::action_text::Report;
use crate::commands::logs::request_in_detail;
use crate::commands::{flow, mocks};

const LOG_ENTRIES: usize = 50;
const VIEW_CHARS: u64 = 3000;
const MOST_PICTURES: usize = 3;

pub async fn result_of(
    request: &ToolRequest,
    json: &str,
    common: Common,
    client: &Client,
    scope: &Scope,
) -> Result<ToolResult> {
    let (mut result, kind) = (ToolResult::default(), request.action.as_str());
    let node = if let Machine::Node(name) = &scope.machine { name.clone() } else { None };
    result.details.browser_tab =
        common.target_id.clone().map(|target_id| BrowserTab { target_id, profile: scope.profile.clone(), node });
    (result.details.target_id, result.details.url) = (common.target_id.clone(), common.url.clone());
    let limit = request.limit.unwrap_or(LOG_ENTRIES);
    match request.operation {
        Operation::RunFlow => tell_flow(kind, &decode(json)?, &mut result),
        Operation::GetHistory => result.quote(kind, &decode::<GetHistoryReply>(json)?.script),
        _ if request.has_effects() => {
            let scope = Scope { tab: common.target_id.or(scope.tab.clone()), ..scope.clone() };
            let outcome = Outcome::read(request.operation, json)?;
            tell_effects(request, &outcome, common.url, (client, &scope), &mut result).await;
            result.note_shortfall(outcome.report());
        }
        Operation::Snapshot => tell_snapshot(kind, decode(json)?, &mut result),
        Operation::Look | Operation::Ask => {
            let reply = decode::<OnPage<LookReply>>(json)?;
            result.details.truncated = reply.truncated.then_some(true);
            result.quote(kind, &format!("{}\n{}", wording::place(&reply.url), reply.view));
        }
        Operation::ReadText => {
            let reply = decode::<OnPage<ReadTextReply>>(json)?.rest;
            result.details.truncated = Some(reply.truncated);
            result.quote(kind, &wording::text(&reply));
            reply.note.inspect(|note| result.say(note));
        }
        Operation::ReadTable | Operation::CollectTable => {
            let has_turned_pages = request.calls.iter().any(|call| call.body.contains_key("next"));
            tables::tell(&decode::<OnPage<_>>(json)?.rest, request.offset, has_turned_pages, &mut result)
        }
        Operation::Screenshot => tell_screenshot(kind, decode::<OnPage<_>>(json)?.rest, &mut result),
        Operation::Pdf => {
            let PdfReply { path, note, moved_aside, .. } = decode::<OnPage<_>>(json)?.rest;
            result.say(&format!("FILE:{}", path.display()));
            moved_aside.inspect(|earlier| result.say(&format!("the earlier file is now {}", earlier.display())));
            note.inspect(|note| result.say(note));
            result.details.path = Some(path);
        }
        Operation::Download | Operation::WaitForDownload => match decode::<OnTab<Effects>>(json)?.rest {
            effects if effects.is_held_up() => tell_hold_up(kind, &effects, &mut result),
            _ => result.quote(kind, &wording::essentials(json)?),
        },
        Operation::ReadClipboard => {
            let reply = decode::<OnTab<crate::api::ReadClipboardReply>>(json)?.rest;
            if !reply.text.is_empty() || reply.note.is_none() {
                result.quote(kind, &reply.text);
            }
            reply.note.inspect(|note| result.say(note));
        }
        Operation::ListPageTools => {
            let reply = decode::<OnPage<crate::api::ListPageToolsReply>>(json)?.rest;
            result.quote(kind, &crate::commands::page_tools::lines(&reply.tools));
            reply.note.inspect(|note| result.say(note));
        }
        Operation::ListTabs => result.quote(kind, &wording::tabs(&decode(json)?, scope.session.as_deref())),
        Operation::Console | Operation::Errors | Operation::Requests => {
            result.quote(kind, &log(request.operation, json, common.url.as_deref().unwrap_or_default(), limit)?)
        }
        Operation::ReadRequest => result.quote(kind, &request_in_detail(&decode::<OnPage<_>>(json)?.rest)),
        Operation::AddRoute | Operation::ListRoutes | Operation::RemoveRoutes => {
            result.quote(kind, &mocks::routes(&decode::<Done<_>>(json)?.rest))
        }
        Operation::ListAnnotations => {
            tell_annotations(kind, &decode::<Done<ListAnnotationsReply>>(json)?.annotations, &mut result)
        }
        _ if !request.emulated.is_empty() => {
            result.say(&json!({ "ok": true, "applied": request.emulated }).to_string())
        }
        _ if request.is_about_the_daemon() => result.say(&wording::essentials(json)?),
        // A page may have a say in any other reply, so it is fenced.
        _ => result.quote(kind, &wording::essentials(json)?),
    }
    Ok(result)
}

fn log(operation: Operation, json: &str, page: &str, limit: usize) -> Result<String> {
    let words = logs::Lines::for_page(page);
    Ok(match operation {
        Operation::Console => {
            let ConsoleReply { messages, losses } = decode::<OnPage<_>>(json)?.rest;
            logs::listing(messages.iter().map(|it| words.message(it)).collect(), "messages", &losses, limit)
        }
        Operation::Errors => {
            let ErrorsReply { errors, losses } = decode::<OnPage<_>>(json)?.rest;
            logs::listing(errors.iter().map(|it| words.error(it)).collect(), "errors", &losses, limit)
        }
        _ => {
            let RequestsReply { requests, losses } = decode::<OnPage<_>>(json)?.rest;
            logs::listing(requests.iter().map(|it| words.request(it)).collect(), "requests", &losses, limit)
        }
    })
}

/// What the replies of actions and navigations have to tell.
#[derive(Default)]
struct Outcome {
    /// Holds the effects of any of them.
    reply: ActReply,
    opened_tab: Option<String>,
    files_wait: bool,
    answer_waits: bool,
}

impl Outcome {
    fn read(operation: Operation, json: &str) -> Result<Self> {
        let of = |effects| Self { reply: ActReply { effects, ..ActReply::default() }, ..Self::default() };
        Ok(match operation {
            Operation::Act | Operation::CallPageTool => {
                Self { reply: decode::<OnTab<_>>(json)?.rest, ..Self::default() }
            }
            Operation::OpenTab => {
                let OpenTabReply { tab, effects, .. } = decode(json)?;
                Self { opened_tab: Some(tab.suggested_target_id), ..of(effects) }
            }
            Operation::Upload => {
                let UploadReply { armed, effects, .. } = decode::<OnTab<_>>(json)?.rest;
                Self { files_wait: armed, ..of(effects) }
            }
            Operation::AnswerDialog => {
                let AnswerDialogReply { answered, effects } = decode::<Done<_>>(json)?.rest;
                Self { answer_waits: answered.is_none(), ..of(effects) }
            }
            _ => of(decode::<OnTab<_>>(json)?.rest),
        })
    }

    fn report(&self) -> Report<'_> {
        Report::from(&self.reply)
    }
}

/// The action has happened, so a page that cannot be read afterwards does not make it an error.
async fn tell_effects(
    request: &ToolRequest,
    outcome: &Outcome,
    url: Option<String>,
    (client, scope): (&Client, &Scope),
    result: &mut ToolResult,
) {
    let mut lines: Vec<_> =
        outcome.opened_tab.iter().map(|handle| format!("opened tab {}", wording::line(handle))).collect();
    lines.extend(wording::effects(outcome.report()));
    lines.extend(outcome.files_wait.then(|| "the files wait for the next file chooser".to_owned()));
    let matches = match request.query.clone() {
        Some(query) => {
            let found = client.send_async(scope, &Snapshot { query: Some(query), ..Snapshot::default() }).await;
            found.inspect_err(|failure| lines.push(format!("no search was made: {}", advice::message(failure)))).ok()
        }
        None => None,
    };
    let has_matches = matches.as_ref().is_some_and(|found| found.match_count > Some(0));
    match &outcome.reply.effects.change_list {
        Some(changes) if has_matches => lines.push(Change::text_of(&wording::in_short(changes))),
        Some(changes) => lines.push(Change::text_of(changes)),
        None if !request.arrives() => {}
        None if request.observes && !has_matches => lines.extend(view(client, scope).await.ok()),
        None => lines.extend(url.as_deref().map(wording::place)),
    }
    lines.extend(matches.map(|found| format!("matches:\n{}", wording::snapshot(&found))));
    if outcome.answer_waits {
        result.say("No dialog is open; the next one gets this answer.");
    } else if lines.is_empty() {
        result.say("ok");
    } else {
        result.quote(&request.action, &lines.join("\n"));
    }
}

/// What was read has a budget of its own, so that its length cannot push out how the flow ended.
fn tell_flow(kind: &str, reply: &RunFlowReply, result: &mut ToolResult) {
    let page = reply.change_list.as_deref().map(Change::text_of).or(reply.changes.clone());
    let why = reply.stopped.as_ref().map(|stop| flow::why_stopped(stop, advice::in_tool_words));
    let [told, ending] = [flow::told(reply).collect(), Vec::from_iter(why.into_iter().chain(page))]
        .map(|lines: Vec<_>| lines.join("\n"));
    let blocks =
        if told.len() + ending.len() < CONTENT_BUDGET { vec![format!("{told}\n{ending}")] } else { vec![told, ending] };
    blocks.iter().map(|text| text.trim()).filter(|text| !text.is_empty()).for_each(|text| result.quote(kind, text));
    let pictures: Vec<_> =
        reply.output.iter().filter_map(|output| output.path.as_ref()).filter(|path| is_screenshot(path)).collect();
    pictures[pictures.len().saturating_sub(MOST_PICTURES)..].iter().for_each(|path| result.show(path));
    result.is_error = !reply.ok;
    result.say(&if reply.ok {
        "ok".to_owned()
    } else {
        format!("Stopped: {}. Send only what is left.", flow::progress(reply))
    });
}

/// A comparison shows only what differs, which spares the model a picture that it has seen.
fn tell_screenshot(kind: &str, reply: ScreenshotReply, result: &mut ToolResult) {
    if let Some(comparison) = &reply.comparison {
        result.say(&comparison.verdict());
        if let Some(difference) = &reply.diff_path {
            result.quote(kind, &comparison.places().join("\n"));
            result.say("what differs is red in this picture");
            result.show(difference);
        }
        result.say(&format!("the new screenshot is {}", reply.path.display()));
    } else {
        result.show(&reply.path);
        if reply.expires != ScreenshotReply::KEPT {
            result.say(&format!("the file is deleted {}", reply.expires));
        }
        result.say(&reply.scale_line());
    }
    reply.moved_aside.inspect(|earlier| result.say(&format!("the earlier file is now {}", earlier.display())));
    reply.note.inspect(|note| result.say(note));
    result.details.path = Some(reply.path);
}

fn is_screenshot(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "png" || ending == "jpg" || ending == "jpeg")
}

fn tell_snapshot(kind: &str, reply: SnapshotReply, result: &mut ToolResult) {
    let details = &mut result.details;
    (details.format, details.stats, details.truncated) =
        (Some(reply.format), reply.stats.clone(), reply.truncated.then_some(true));
    (details.new_elements, details.match_count) = (reply.new_elements, reply.match_count);
    if reply.blocked_by_dialog {
        tell_hold_up(kind, &reply.dialog_effects(), result);
    } else if kind == "find" || reply.nodes.is_some() {
        result.quote(kind, &wording::snapshot(&reply));
    } else {
        result.quote(kind, &format!("{}\n{}", wording::place(&reply.url), wording::snapshot(&reply)));
        reply.image_path.inspect(|path| result.show(path));
        reply.scale.inspect(|scale| result.say(&ScreenshotReply::scale_line_of_view(*scale)));
    }
}

fn tell_hold_up(kind: &str, effects: &Effects, result: &mut ToolResult) {
    result.quote(kind, &wording::effects(effects.into()).join("\n"));
    result.note_shortfall(effects.into());
}

fn tell_annotations(kind: &str, annotations: &[Annotation], result: &mut ToolResult) {
    let (newest, older) = annotations.split_at(annotations.len().min(MOST_PICTURES));
    // One by one, since each quote has a budget and a long note must not use up that of the next.
    for (index, annotation) in newest.iter().enumerate() {
        let (before, after) = (if index == 0 { "[" } else { "" }, if index + 1 == newest.len() { "]" } else { "," });
        result.quote(kind, &format!("{before}{}{after}", json!(annotation)));
    }
    if newest.is_empty() {
        result.quote(kind, "[]");
    }
    if !older.is_empty() {
        result.say(&format!("{} older ones were left out", older.len()));
    }
    newest.iter().filter_map(|annotation| annotation.path.as_ref()).for_each(|path| result.show(path));
}

/// A short view of the page.
pub async fn view(client: &Client, scope: &Scope) -> Result<String> {
    let reply = client.send_async(scope, &Look { max_chars: Some(VIEW_CHARS), ..Look::default() }).await?;
    Ok(format!("{}\n{}", wording::place(&reply.url), reply.view))
}
