//! Commands about the live view.

use std::process::Stdio;

use argh::{ArgsInfo, FromArgs};
use serde_json::{Value, json};

use super::output::{inline, listing, tell};
use super::{Command, Invocation, Output, Printed, Scope};
use crate::browser::launch::has_display;
use crate::host::env;
use crate::ops::{Call, Fields, Method, annotations};
use crate::wire::Failure;
use crate::wire::control::{self, Control};
use crate::wire::reply::items;

const OPENER: &str = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };

/// Watch the browser live in a web page, and take over for a login or a captcha.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "view", example = "tabhand view\ntabhand view --port 18800 --no-open")]
#[argh(note = "The link works once, within 10 minutes. From another machine: ssh -L 18800:127.0.0.1:18800 HOST")]
pub struct View {
    /// the port on 127.0.0.1 (default: a free one)
    #[argh(option)]
    port: Option<u16>,
    /// only print the link, even if there is a desktop
    #[argh(switch)]
    no_open: bool,
}

impl Command for View {
    const SCOPE: Scope = Scope::Machine;

    fn run(self, cli: &Invocation) -> Printed {
        let reply = self.invitation(cli)?;
        if !self.no_open && !cli.flags.json && has_display(&env) && env("SSH_CONNECTION").is_none() {
            // With a link of its own, so that the printed one stays good.
            open_on_desktop(&inline(&self.invitation(cli)?["url"]));
        }
        let url = inline(&reply["url"]);
        Ok(Output::new(reply, url))
    }
}

impl View {
    fn invitation(&self, cli: &Invocation) -> Result<Value, Failure> {
        let body = json!(Control::View { port: self.port }).as_object().cloned().unwrap_or_default();
        let call = Call { method: Method::Post, path: control::PATH.to_owned(), query: Fields::new(), body };
        cli.send_call(call)
    }
}

fn open_on_desktop(url: &str) {
    let mut opener = std::process::Command::new(OPENER);
    if let Err(cause) = opener.arg(url).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn() {
        tell(&format!("could not run {OPENER} ({cause}); open the link yourself"));
    }
}

/// List the pictures that a person marked up in the live view, newest first.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "annotations", example = "tabhand annotations --limit 1")]
pub struct Annotations {
    /// at most this many
    #[argh(option)]
    limit: Option<usize>,
}

impl Command for Annotations {
    const SCOPE: Scope = Scope::Profile;

    fn run(self, cli: &Invocation) -> Printed {
        let reply = cli.send(&annotations::List { limit: self.limit })?;
        let text = listing(&reply["annotations"], "No annotations. A person saves them in `tabhand view`.", describe);
        Ok(Output::new(reply, text))
    }
}

fn describe(annotation: &Value) -> String {
    let field = |name| inline(&annotation[name]);
    let mut lines = vec![field("path"), format!("{}, tab {}, {}", field("url"), field("targetId"), field("createdAt"))];
    lines.extend((annotation["note"] != "").then(|| format!("note: {}", field("note"))));
    let marked = items(&annotation["refs"]).iter();
    lines.extend(marked.map(|it| format!("- {} {} [ref={}]", inline(&it["role"]), it["name"], inline(&it["ref"]))));
    lines.join("\n  ")
}
