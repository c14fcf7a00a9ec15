//! Commands that read a page.

use std::path::PathBuf;

use argh::{ArgsInfo, FromArgs};
use serde_json::{Value, json};

use super::input::choice;
use super::output::{inline, listing};
use super::{Command, Invocation, Output, Printed, Scope};
use crate::api::fields::Count;
use crate::api::values::refs::Ref;
use crate::error::Error;
use crate::host::config_file::ConfigFile;
use crate::host::saving::save_as;
use crate::ops::reading;
use crate::ops::snapshot::{self, Format, Mode, Refs};
use crate::text::quote::{inert, quoted};
use crate::wire::reply::{is_held_up, items};

const DEEPEST_ARIA_INDENT: u64 = 20;

/// Show the page as text, with refs to act on.
#[derive(FromArgs, ArgsInfo)]
#[argh(
    subcommand,
    name = "snapshot",
    example = "tabhand snapshot --efficient\ntabhand snapshot --ref e12\ntabhand snapshot --diff"
)]
pub struct Snapshot {
    /// only controls and frames
    #[argh(switch)]
    interactive: bool,
    /// controls, alerts and group labels, from an open modal or the viewport on
    #[argh(switch)]
    efficient: bool,
    /// efficient: the same as --efficient
    #[argh(option, from_str_fn(choice))]
    mode: Option<Mode>,
    /// leave out unnamed structure
    #[argh(switch)]
    compact: bool,
    /// leave out what is nested deeper than this
    #[argh(option, arg_name = "n")]
    depth: Option<u64>,
    /// only this element and what is in it
    #[argh(option, long = "ref", arg_name = "ref")]
    reference: Option<Ref>,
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
    format: Option<Format>,
    /// the most lines, or nodes of --format aria (default there: 500)
    #[argh(option, arg_name = "n")]
    limit: Option<u64>,
    /// aria: keep the default style's nesting under --compact and --depth
    #[argh(option, arg_name = "style", from_str_fn(choice))]
    refs: Option<Refs>,
    /// write the snapshot to this file, and print its path
    #[argh(option, arg_name = "file")]
    out: Option<PathBuf>,
}

impl Command for Snapshot {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        if self.limit == Some(0) {
            return Err(Error::Invalid("--limit is a number of lines or nodes, from 1".to_owned()).into());
        }
        let is_efficient = self.efficient
            || self.mode.is_some()
            || (self.format.is_none() && ConfigFile::new(&cli.home).current()?.efficient_snapshots);
        let reply = cli.send(&snapshot::Snapshot {
            format: self.format,
            mode: is_efficient.then_some(Mode::Efficient),
            refs: self.refs,
            interactive: self.interactive.then_some(true),
            compact: self.compact.then_some(true),
            depth: Count(self.depth),
            selector: self.selector,
            frame: self.frame,
            reference: self.reference,
            urls: self.urls,
            labels: self.labels,
            diff: self.diff,
            offset: Count(self.offset),
            max_chars: Count(self.max_chars),
            limit: Count(self.limit),
            // OpenClaw has no --timeout-ms here, and passes --timeout on.
            timeout_ms: Count(cli.flags.timeout),
            ..Default::default()
        })?;
        let media = reply.get("imagePath").map(inline);
        let output = match self.out.filter(|_| !is_held_up(&reply)) {
            Some(path) => save(&reply, path)?,
            None => shown(reply),
        };
        Ok(Output { media, ..output })
    }
}

fn shown(reply: Value) -> Output {
    let text = match reply["snapshot"].as_str() {
        _ if is_held_up(&reply) => String::new(),
        Some(text) => text.to_owned(),
        None => listing(&reply["nodes"], "(empty page)", aria_line),
    };
    let warning =
        (reply["diff"] == false).then(|| "this page has no earlier snapshot, so here is all of it".to_owned());
    let is_cut_tree = reply["truncated"] == true && reply.get("nodes").is_some();
    let warning = warning.or(is_cut_tree.then(|| "the tree has more nodes; --limit takes up to 2000".to_owned()));
    Output { warning, ..Output::new(reply, text) }
}

fn save(reply: &Value, path: PathBuf) -> Result<Output, Error> {
    let content = reply["snapshot"].as_str().map_or_else(|| format!("{reply:#}"), str::to_owned);
    let name = path.display().to_string();
    let aside = save_as(&path, content.as_bytes())?.map(|aside| aside.display().to_string());
    let mut saved = json!({ "ok": true, "out": name });
    if let Some(image) = reply.get("imagePath") {
        saved["imagePath"] = image.clone();
    }
    if let Some(aside) = &aside {
        saved["movedAside"] = json!(aside);
    }
    Ok(Output { warning: aside.map(|aside| format!("the earlier file is now {aside}")), ..Output::new(saved, name) })
}

fn aria_line(node: &Value) -> String {
    let indent = "  ".repeat(node["depth"].as_u64().unwrap_or(0).min(DEEPEST_ARIA_INDENT) as usize);
    let part = |field: &str, before: &str| {
        let text = node[field].as_str().filter(|text| !text.is_empty());
        text.map(|text| format!("{before}{}", quoted(text))).unwrap_or_default()
    };
    let (role, reference) = (inline(&node["role"]), inline(&node["ref"]));
    format!("{indent}- {role}{}{} [ref={reference}]", part("name", " "), part("value", " = "))
}

/// Search the whole page, and show each match with its ref and surroundings.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "find", example = "tabhand find checkout\ntabhand find delete button Ada")]
pub struct Find {
    /// words of a name, a text or a value, in any case; or a role or a state
    #[argh(positional, arg_name = "word")]
    words: Vec<String>,
    /// only controls and frames
    #[argh(switch)]
    interactive: bool,
    /// search only inside this element
    #[argh(option, long = "ref", arg_name = "ref")]
    reference: Option<Ref>,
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

impl Command for Find {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        let query = self.words.join(" ");
        if query.trim().is_empty() {
            return Err(Error::Invalid("say what to find, as in `tabhand find checkout`".to_owned()).into());
        }
        let reply = cli.send(&snapshot::Snapshot {
            query: Some(query),
            interactive: self.interactive.then_some(true),
            reference: self.reference,
            urls: self.urls,
            max_chars: Count(self.max_chars),
            offset: Count(self.offset),
            ..Default::default()
        })?;
        Ok(shown(reply))
    }
}

/// Print the page's article, or else its main part or all of it.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "text", example = "tabhand text --markdown\ntabhand text --ref e12")]
pub struct Text {
    /// keep headings, links, lists, tables and code
    #[argh(switch)]
    markdown: bool,
    /// read this element instead
    #[argh(option, long = "ref", arg_name = "ref")]
    reference: Option<Ref>,
    /// read the first element that matches instead
    #[argh(option, arg_name = "css")]
    selector: Option<String>,
    /// the most characters (default and limit: 40000)
    #[argh(option, arg_name = "n")]
    max_chars: Option<u64>,
    /// characters to skip, to go on where the text was cut
    #[argh(option, arg_name = "n")]
    offset: Option<u64>,
}

impl Command for Text {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        let reply = cli.send(&reading::Text {
            selector: self.selector,
            reference: self.reference,
            markdown: self.markdown,
            offset: Count(self.offset),
            max_chars: Count(self.max_chars),
            ..Default::default()
        })?;
        let text = reply["text"].as_str().unwrap_or_default().to_owned();
        let cut = reply.get("nextOffset").map(|next| format!("the text was cut; go on with --offset {next}"));
        let warning = reply.get("note").map(inline).into_iter().chain(cut).reduce(|note, cut| format!("{note}; {cut}"));
        Ok(Output { warning, ..Output::new(reply, text) })
    }
}

/// Show one element's value, states, attributes and box.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "get", example = "tabhand get e12")]
pub struct Get {
    /// a ref from a snapshot
    #[argh(positional, arg_name = "ref")]
    reference: Ref,
}

impl Command for Get {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        let reply = cli.send(&reading::Get { reference: self.reference, timeout_ms: Count(None) })?;
        let string = |value: &Value| quoted(value.as_str().unwrap_or_default());
        let mut lines = vec![format!("role: {}", inline(&reply["role"])), format!("tag: {}", inline(&reply["tag"]))];
        let texts = ["name", "value", "text", "error"].into_iter();
        lines.extend(texts.filter_map(|field| Some(format!("{field}: {}", string(reply.get(field)?)))));
        let mut states: Vec<_> = items(&reply["states"]).iter().map(inline).collect();
        states.insert(0, if reply["visible"] == true { "visible" } else { "hidden" }.to_owned());
        lines.push(format!("states: {}", states.join(", ")));
        let sides = ["x", "y", "width", "height"]
            .map(|side| format!("{side}={:.0}", reply["box"][side].as_f64().unwrap_or(0.0)));
        lines.push(format!("box: {}", sides.join(" ")));
        let attributes = reply["attributes"].as_object().into_iter().flatten();
        lines.extend(attributes.map(|(name, value)| format!("@{}: {}", inert(name), string(value))));
        lines.extend(reply.get("attributesLeftOut").map(|more| format!("and {more} more attribute(s)")));
        Ok(Output::new(reply, lines.join("\n")))
    }
}
