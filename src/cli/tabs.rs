//! Commands that list, open and close tabs.

use std::num::NonZeroU32;

use argh::{ArgsInfo, FromArgs};
use serde_json::{Value, json};

use super::aftermath::report;
use super::input::choice;
use super::output::{inline, listing};
use super::{Command, Invocation, Output, Printed, Scope, subcommands};
use crate::ops::act;
use crate::ops::navigate::Stage;
use crate::ops::tabs::{self, Action, TabAction};
use crate::text::quote::quoted;

/// Open a URL in a new tab, which becomes the current one.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "open", example = "tabhand open https://example.com --label docs")]
pub struct Open {
    /// an http or https address
    #[argh(positional)]
    url: String,
    /// a name to call the tab by
    #[argh(option)]
    label: Option<String>,
    /// commit, domcontentloaded or load (default: domcontentloaded)
    #[argh(option, arg_name = "stage", from_str_fn(choice))]
    wait_until: Option<Stage>,
}

impl Command for Open {
    const SCOPE: Scope = Scope::NewTab;

    fn run(self, cli: &Invocation) -> Printed {
        let Self { url, label, wait_until } = self;
        // The next command is most likely a snapshot, which wants a document.
        let wait_until = wait_until.or(Some(Stage::DomContentLoaded));
        let open = tabs::Open { url, label, wait_until, ..Default::default() };
        let tab = cli.send(&open).map_err(|failure| cli.naming_host(&open.url, failure))?;
        let lines = [("opened", "url"), ("tab", "tabId"), ("label", "label"), ("id", "targetId")];
        let lines = lines.iter().filter_map(|(name, key)| Some(format!("{name}: {}", inline(tab.get(key)?))));
        let success = lines.collect::<Vec<_>>().join("\n");
        let is_blocked = tab["blockedByDialog"] == true;
        let mut output = report(tab, success.clone());
        // The tab is open in spite of a dialog, and its handles are needed.
        if is_blocked {
            output.text = format!("{success}\n{}", output.text);
        }
        Ok(output)
    }
}

/// List the tabs.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "tabs", example = "tabhand tabs")]
pub struct Tabs {}

impl Command for Tabs {
    const SCOPE: Scope = Scope::Profile;

    fn run(self, cli: &Invocation) -> Printed {
        Ok(tab_list(&cli.send(&tabs::List {})?))
    }
}

fn tab_list(reply: &Value) -> Output {
    let tabs = &reply["tabs"];
    let mut number = 0;
    let text = listing(tabs, "No tabs are open; `tabhand open URL` opens one.", |tab| {
        number += 1;
        let [title, url, handle, tab_id, raw_id] =
            ["title", "url", "suggestedTargetId", "tabId", "targetId"].map(|key| inline(&tab[key]));
        let title = listed_title(title);
        let url = tab.get("urlUnavailableReason").map_or(url, |reason| format!("({})", inline(reason)));
        let label = tab.get("label").map(|label| format!(" label:{}", inline(label))).unwrap_or_default();
        format!("{number}. {title} [use: {handle} tab: {tab_id}{label}]\n   {url}\n   id: {raw_id}")
    });
    Output { warning: reply.get("warning").map(inline), ..Output::new(json!({ "tabs": tabs }), text) }
}

/// Scripts look for the markers that follow it, so a title that holds one is printed as JSON, with that colon escaped.
fn listed_title(title: String) -> String {
    const MARKERS: [&str; 3] = ["use:", "tab:", "label:"];
    if !MARKERS.iter().any(|marker| title.contains(marker)) {
        return if title.is_empty() { "(untitled)".to_owned() } else { title };
    }
    MARKERS.iter().fold(quoted(&title), |title, marker| title.replace(marker, &marker.replace(':', "\\u003a")))
}

/// Bring a tab to the front, and make it the current one.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "focus", example = "tabhand focus t2")]
pub struct Focus {
    /// its label, tN id or target id
    #[argh(positional)]
    tab: String,
}

impl Command for Focus {
    const SCOPE: Scope = Scope::Profile;

    fn run(self, cli: &Invocation) -> Printed {
        let text = format!("focused tab {}", self.tab);
        cli.send(&tabs::Focus { target_id: self.tab })?;
        Ok(Output::new(json!({ "ok": true }), text))
    }
}

/// Close a tab.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "close", example = "tabhand close\ntabhand close docs")]
pub struct Close {
    /// its label, tN id or target id (default: the current tab)
    #[argh(positional)]
    tab: Option<String>,
}

impl Command for Close {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        match cli.one_tab(self.tab)? {
            Some(target_id) => cli.send(&tabs::Close { target_id, target_id_mode: None })?,
            None => cli.perform(act::Action::Close)?,
        };
        Ok(Output::new(json!({ "ok": true }), "closed tab"))
    }
}

/// List the tabs, or work on one by its position.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "tab", example = "tabhand tab new --label notes\ntabhand tab select 2")]
pub struct Tab {
    #[argh(subcommand)]
    command: Option<OfTab>,
}

impl Command for Tab {
    const SCOPE: Scope = Scope::Profile;

    fn run(self, cli: &Invocation) -> Printed {
        match self.command {
            Some(command) => command.run(cli),
            None => Ok(tab_list(&cli.send(&TabAction::default())?)),
        }
    }
}

subcommands! { OfTab: .New, .Label, .Select, .CloseAt }

/// Open a blank tab.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "new", example = "tabhand tab new --label notes")]
struct New {
    /// a name to call it by
    #[argh(option)]
    label: Option<String>,
}

impl Command for New {
    const SCOPE: Scope = Scope::Profile;

    fn run(self, cli: &Invocation) -> Printed {
        let reply = cli.send(&TabAction { action: Action::New, label: self.label, index: None })?;
        let label = reply["tab"].get("label").map(|label| format!(" ({})", inline(label))).unwrap_or_default();
        let text = format!("opened new tab {}{label}", inline(&reply["tab"]["tabId"]));
        Ok(Output::new(reply, text))
    }
}

/// Give a tab a name.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "label", example = "tabhand tab label t3 docs")]
struct Label {
    /// its label, tN id or target id
    #[argh(positional)]
    tab: String,
    /// up to 64 letters, digits and _ . : -
    #[argh(positional)]
    label: String,
}

impl Command for Label {
    const SCOPE: Scope = Scope::Profile;

    fn run(self, cli: &Invocation) -> Printed {
        let request = TabAction { action: Action::Label, label: Some(self.label), index: None };
        let reply = cli.send_call(cli.call(&request).on_tab(Some(self.tab)))?;
        let text = format!("labeled tab {} as {}", inline(&reply["tab"]["tabId"]), inline(&reply["tab"]["label"]));
        Ok(Output::new(reply, text))
    }
}

/// Focus the tab at a position.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "select", example = "tabhand tab select 2")]
struct Select {
    /// from 1, as `tabhand tabs` counts
    #[argh(positional)]
    position: NonZeroU32,
}

impl Command for Select {
    const SCOPE: Scope = Scope::Profile;

    fn run(self, cli: &Invocation) -> Printed {
        let reply =
            cli.send(&TabAction { action: Action::Select, label: None, index: Some(self.position.get() - 1) })?;
        Ok(Output::new(reply, format!("selected tab {}", self.position)))
    }
}

/// Close the tab at a position.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "close", example = "tabhand tab close 2")]
struct CloseAt {
    /// from 1, as `tabhand tabs` counts (default: your first tab)
    #[argh(positional)]
    position: Option<NonZeroU32>,
}

impl Command for CloseAt {
    const SCOPE: Scope = Scope::Profile;

    fn run(self, cli: &Invocation) -> Printed {
        let index = self.position.map(|position| position.get() - 1);
        Ok(Output::new(cli.send(&TabAction { action: Action::Close, label: None, index })?, "closed tab"))
    }
}
