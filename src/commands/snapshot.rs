//! `snapshot` and `find`.

use std::path::PathBuf;

use argh::{ArgsInfo, FromArgs};
use serde::Serialize;

use super::action_text::Report;
use super::{Command, Context, Next, Output, Reach, listing, path_line};
use crate::api::request::require;
use crate::api::values::choice::choice;
use crate::api::{
    AriaNode, Done, Locator, RefStyle, Result, ScreenshotReply, Snapshot, SnapshotFormat, SnapshotMode, SnapshotReply,
};
use crate::text::quote::{one_line, quoted};

const DEEPEST_ARIA_INDENT: usize = 20;

/// Show the page as text, with refs to act on.
#[derive(FromArgs, ArgsInfo)]
#[argh(
    subcommand,
    name = "snapshot",
    example = "tabhand snapshot --efficient\ntabhand snapshot --ref e12\ntabhand snapshot --diff"
)]
pub struct SnapshotCommand {
    /// only controls and frames
    #[argh(switch)]
    interactive: bool,
    /// controls, alerts and group labels, from an open modal or the viewport on
    #[argh(switch)]
    efficient: bool,
    /// efficient: the same as --efficient
    #[argh(option, from_str_fn(choice))]
    mode: Option<SnapshotMode>,
    /// leave out unnamed structure
    #[argh(switch)]
    compact: bool,
    /// leave out what is nested deeper than this
    #[argh(option, arg_name = "n")]
    depth: Option<u64>,
    /// only this element and what is in it
    #[argh(option, long = "ref", arg_name = "target")]
    element: Option<Locator>,
    /// as --ref, for the one element that matches
    #[argh(option, arg_name = "css")]
    selector: Option<String>,
    /// only the document of the one frame that matches
    #[argh(option, arg_name = "css")]
    frame: Option<String>,
    /// only what changed since the last snapshot
    #[argh(switch)]
    diff: bool,
    /// add the full addresses of links
    #[argh(switch)]
    urls: bool,
    /// also save a screenshot with the refs drawn on it
    #[argh(switch)]
    labels: bool,
    /// the most characters, or 0 for all (default: 40000, or 8000 if efficient)
    #[argh(option, arg_name = "n")]
    max_chars: Option<u64>,
    /// lines to skip, to go on where a snapshot was cut
    #[argh(option, arg_name = "n")]
    offset: Option<u64>,
    /// ai, or aria for the browser's own accessibility tree (default: ai)
    #[argh(option, from_str_fn(choice))]
    format: Option<SnapshotFormat>,
    /// the most lines, or nodes of --format aria (default there: 500)
    #[argh(option, arg_name = "n")]
    limit: Option<u64>,
    /// aria: keep the default style's nesting under --compact and --depth
    #[argh(option, arg_name = "style", from_str_fn(choice))]
    refs: Option<RefStyle>,
    /// write the snapshot to this file, and print its path
    #[argh(option, arg_name = "file")]
    out: Option<PathBuf>,
}

impl Command for SnapshotCommand {
    fn reach(&self) -> Reach {
        Reach::Tab
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        require(self.limit != Some(0), "--limit is a number of lines or nodes, from 1")?;
        self.out.iter().try_for_each(|_| cx.surroundings.check_saving())?;
        let is_efficient = self.efficient
            || self.mode.is_some()
            || (self.format.is_none() && cx.surroundings.prefers_efficient_snapshots()?);
        let request = Snapshot {
            format: self.format,
            mode: is_efficient.then_some(SnapshotMode::Efficient),
            refs: self.refs,
            interactive: self.interactive.then_some(true),
            compact: self.compact.then_some(true),
            depth: self.depth,
            selector: self.selector,
            frame: self.frame,
            element: self.element,
            urls: self.urls,
            labels: self.labels,
            query: None,
            diff: self.diff,
            offset: self.offset,
            max_chars: self.max_chars,
            limit: self.limit,
        };
        cx.with_patience_as_timeout().send_then(request, move |_, reply, json| {
            let media = reply.image_path.as_deref().map(path_line);
            let scale = reply.scale.map(ScreenshotReply::scale_line_of_view);
            let output = match self.out.filter(|_| !reply.blocked_by_dialog) {
                Some(path) => save(cx, reply, path)?,
                None => shown(reply).or_json(json),
            };
            Ok(Next::Print(Output { media, ..output.warning(scale) }))
        })
    }
}

fn shown(reply: SnapshotReply) -> Output {
    if reply.blocked_by_dialog {
        return Output { failure: Report::from(&reply.dialog_effects()).shortfall(), ..Output::default() };
    }
    let is_whole = (reply.diff == Some(false)).then_some("this page has no earlier snapshot, so here is all of it");
    let is_cut =
        (reply.truncated && reply.nodes.is_some()).then_some("the tree has more nodes; --limit takes up to 2000");
    let text = reply.snapshot.unwrap_or_else(|| listing(&reply.nodes.unwrap_or_default(), "(empty page)", aria_line));
    Output::new(text).warning(is_whole.or(is_cut))
}

/// What `--json` prints with `--out`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SavedSnapshot {
    out: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    image_path: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    moved_aside: Option<String>,
}

fn save(cx: &Context, reply: SnapshotReply, path: PathBuf) -> Result<Output> {
    let content = reply.snapshot.clone().unwrap_or_else(|| Output::of_data(&reply).text);
    let aside = cx.surroundings.save(&path, content.as_bytes())?;
    let (out, moved_aside) = (path.display().to_string(), aside.as_ref().map(|aside| aside.display().to_string()));
    let output = Output::new(&out).moved_aside(aside.as_ref());
    Ok(output.with_json(&Done::with(SavedSnapshot { out, image_path: reply.image_path, moved_aside })))
}

fn aria_line(node: &AriaNode) -> String {
    let indent = "  ".repeat(node.depth.min(DEEPEST_ARIA_INDENT));
    let part =
        |before: &str, text: &str| if text.is_empty() { String::new() } else { format!("{before}{}", quoted(text)) };
    format!(
        "{indent}- {}{}{} [ref={}]",
        one_line(&node.role),
        part(" ", &node.name),
        part(" = ", &node.value),
        node.reference
    )
}

/// Search the whole page, and show each match with its ref and surroundings.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "find", example = "tabhand find checkout\ntabhand find delete button Ada")]
pub struct FindCommand {
    /// words of a name, a text or a value, in any case; or a role or a state
    #[argh(positional, arg_name = "word")]
    words: Vec<String>,
    /// only controls and frames
    #[argh(switch)]
    interactive: bool,
    /// search only inside this element
    #[argh(option, long = "ref", arg_name = "target")]
    element: Option<Locator>,
    /// add the addresses of links
    #[argh(switch)]
    urls: bool,
    /// the most characters, or 0 for all (default: 8000)
    #[argh(option, arg_name = "n")]
    max_chars: Option<u64>,
    /// lines to skip, to go on where the matches were cut
    #[argh(option, arg_name = "n")]
    offset: Option<u64>,
}

impl Command for FindCommand {
    fn reach(&self) -> Reach {
        Reach::Tab
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        let query = self.words.join(" ");
        require(!query.trim().is_empty(), "say what to find, as in `tabhand find checkout`")?;
        let request = Snapshot {
            query: Some(query),
            interactive: self.interactive.then_some(true),
            element: self.element,
            urls: self.urls,
            max_chars: self.max_chars,
            offset: self.offset,
            ..Snapshot::default()
        };
        cx.send(request, |_, reply| shown(reply))
    }
}
