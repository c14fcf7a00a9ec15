//! Commands that list, open and focus tabs.

use std::num::NonZeroU32;

use argh::{ArgsInfo, FromArgs};
use serde_json::json;

use super::action_text::Report;
use super::{Command, Context, Next, Output, Reach, Simple, listing, subcommands};
use crate::api::{
    Done, FocusTab, ListTabs, ListTabsReply, Nothing, OpenTab, OpenTabReply, Result, Stage, TabAction, TabInfo, TabVerb,
};
use crate::text::quote::{one_line, quoted};

impl Command for OpenTab {
    fn reach(&self) -> Reach {
        Reach::NewTab
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        // The next command is most likely a snapshot, which needs a document.
        let open = Self { wait_until: self.wait_until.or(Some(Stage::DomContentLoaded)), ..self };
        let url = open.url.clone();
        Ok(cx.send(open, |_, reply| opened(&reply))?.naming_host(url, cx))
    }
}

fn opened(OpenTabReply { tab, effects, .. }: &OpenTabReply) -> Output {
    let lines = [
        ("opened", Some(&tab.url)),
        ("tab", Some(&tab.tab_id)),
        ("label", tab.label.as_ref()),
        ("id", Some(&tab.target_id)),
    ];
    let lines = lines.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}", one_line(value?))));
    let success = lines.collect::<Vec<_>>().join("\n");
    let mut output = Report::from(effects).output(&success);
    // The tab is open in spite of a dialog, and its handles are needed.
    if effects.blocked_by_dialog {
        output.text = format!("{success}\n{}", output.text);
    }
    output
}

impl Simple for ListTabs {
    const REACH: Reach = Reach::Profile;

    fn output(&self, reply: Self::Reply) -> Output {
        tab_list(&reply)
    }
}

fn tab_list(ListTabsReply { tabs, failure, .. }: &ListTabsReply) -> Output {
    let mut number = 0;
    let text = listing(tabs, "No tabs are open; `tabhand open URL` opens one.", |tab| {
        number += 1;
        let [title, url, handle, tab_id, raw_id] =
            [&tab.title, &tab.url, &tab.suggested_target_id, &tab.tab_id, &tab.target_id].map(|it| one_line(it));
        let title = listed_title(title);
        let url = tab.url_unavailable_reason.as_ref().map_or(url, |reason| format!("({})", one_line(reason)));
        let label = tab.label.as_ref().map(|label| format!(" label:{}", one_line(label))).unwrap_or_default();
        format!("{number}. {title} [use: {handle} tab: {tab_id}{label}]\n   {url}\n   id: {raw_id}")
    });
    Output::new(text).with_json(&json!({ "tabs": tabs })).warning(failure.as_ref().map(|it| it.explanation.to_string()))
}

/// Scripts look for the markers that follow a title. So a title that holds one is printed as JSON, with that colon
/// escaped.
fn listed_title(title: String) -> String {
    const MARKERS: [&str; 3] = ["use:", "tab:", "label:"];
    if !MARKERS.iter().any(|marker| title.contains(marker)) {
        return if title.is_empty() { "(untitled)".to_owned() } else { title };
    }
    MARKERS.iter().fold(quoted(&title), |title, marker| title.replace(marker, &marker.replace(':', "\\u003a")))
}

impl Simple for FocusTab {
    const REACH: Reach = Reach::Profile;

    fn output(&self, _: Self::Reply) -> Output {
        Output::new(format!("focused tab {}", self.target_id)).with_json(&Done::with(Nothing {}))
    }
}

/// List the tabs, or work on one by its position.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "tab", example = "tabhand tab new --label notes\ntabhand tab select 2")]
pub struct TabCommand {
    #[argh(subcommand)]
    command: Option<OfTab>,
}

impl Command for TabCommand {
    fn reach(&self) -> Reach {
        Reach::Profile
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        match self.command {
            Some(command) => command.start(cx),
            None => cx.send(TabAction::default(), |_, reply| tab_list(&reply.rest.listing.unwrap_or_default())),
        }
    }
}

subcommands! { OfTab: NewTab, LabelTab, SelectTab, CloseTabAt }

/// Open a blank tab.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "new", example = "tabhand tab new --label notes")]
struct NewTab {
    /// a name to call it by
    #[argh(option)]
    label: Option<String>,
}

impl Command for NewTab {
    fn reach(&self) -> Reach {
        Reach::Profile
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        cx.send(TabAction { action: TabVerb::New, label: self.label, index: None }, |_, reply| {
            let TabInfo { tab_id, label, .. } = reply.rest.tab.unwrap_or_default();
            let label = label.map(|label| format!(" ({label})")).unwrap_or_default();
            Output::new(one_line(&format!("opened new tab {tab_id}{label}")))
        })
    }
}

/// Give a tab a name.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "label", example = "tabhand tab label t3 docs")]
struct LabelTab {
    /// its label, tN id or target id
    #[argh(positional)]
    tab: String,
    /// up to 64 letters, digits and _ . : -
    #[argh(positional)]
    label: String,
}

impl Command for LabelTab {
    fn reach(&self) -> Reach {
        Reach::Profile
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        let request = TabAction { action: TabVerb::Label, label: Some(self.label), index: None };
        cx.with_scope(|scope| scope.tab = Some(self.tab)).send(request, |_, reply| {
            let TabInfo { tab_id, label, .. } = reply.rest.tab.unwrap_or_default();
            Output::new(one_line(&format!("labeled tab {tab_id} as {}", label.unwrap_or_default())))
        })
    }
}

/// Focus the tab at a position.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "select", example = "tabhand tab select 2")]
struct SelectTab {
    /// from 1, as `tabhand tabs` counts
    #[argh(positional)]
    position: NonZeroU32,
}

impl Command for SelectTab {
    fn reach(&self) -> Reach {
        Reach::Profile
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        let request = TabAction { action: TabVerb::Select, label: None, index: Some(self.position.get() - 1) };
        cx.send(request, move |_, _| Output::new(format!("selected tab {}", self.position)))
    }
}

/// Close the tab at a position.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "close", example = "tabhand tab close 2")]
struct CloseTabAt {
    /// from 1, as `tabhand tabs` counts (default: your first tab)
    #[argh(positional)]
    position: Option<NonZeroU32>,
}

impl Command for CloseTabAt {
    fn reach(&self) -> Reach {
        Reach::Profile
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        let index = self.position.map(|position| position.get() - 1);
        cx.send(TabAction { action: TabVerb::Close, label: None, index }, |_, _| Output::new("closed tab"))
    }
}
