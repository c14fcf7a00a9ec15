//! One call of the tool: which action it names, and the calls to the daemon that its arguments make.

use serde::Deserialize;

use super::arguments;
use super::catalog::CATALOG;
use super::fence::CONTENT_BUDGET;
use crate::api::fields::{self, Fields};
use crate::api::request::require;
use crate::api::{Call, Download, Failure, Observe, Operation, Result, Route, Scope};

/// Each argument of `emulate`, its route, and its name there. They are applied in this order.
const EMULATIONS: [(&str, Operation, &str); 4] = [
    ("device", Operation::SetDevice, "name"),
    ("colorScheme", Operation::SetMedia, "colorScheme"),
    ("timezoneId", Operation::SetTimezone, "timezoneId"),
    ("locale", Operation::SetLocale, "locale"),
];

pub struct ToolRequest {
    /// For `act`, the kind.
    pub action: String,
    pub operation: Operation,
    /// They lack the profile, the session and the machine. Only `emulate` makes more than one.
    pub calls: Vec<Call>,
    /// As the model gave it.
    pub scope: Scope,
    pub observes: bool,
    /// What to look for after an action or a navigation.
    pub query: Option<String>,
    /// The most entries of a log.
    pub limit: Option<usize>,
    /// How many rows of a table to skip.
    pub offset: usize,
    /// The arguments of `emulate` that were given.
    pub emulated: Vec<&'static str>,
}

/// The arguments that the tool obeys itself, for the actions whose routes lack them.
#[derive(Deserialize)]
struct Extras {
    observe: Option<bool>,
    query: Option<String>,
    limit: Option<u64>,
    offset: Option<u64>,
}

impl ToolRequest {
    pub fn read(given: Fields, efficient_snapshots: bool) -> Result<Self> {
        let (named, mut arguments) = arguments::tidied(given)?;
        let Some(entry) = CATALOG.actions.get(named.as_str()) else {
            let names: Vec<_> = CATALOG.actions.keys().copied().collect();
            return Err(Failure::invalid(format!("action must be one of: {}", names.join(", "))));
        };
        if entry.is_kind {
            fields::merge(&mut arguments, "kind", named.as_str().into())
                .map_err(|_| Failure::invalid("action and kind differ").advice("leave kind out"))?;
        }
        let route = if named == "table" { table_route(&mut arguments) } else { entry.route };
        let operation = route.operation;
        let action = if operation == Operation::Act { text(&arguments, "kind").unwrap_or_default() } else { named };
        fields::check_shared(&mut arguments)?;
        check(&action, &arguments)?;

        let can_observe = has_effects(operation) && action != "close";
        if matches!(operation, Operation::Console | Operation::Errors) {
            let wants_all = arguments
                .shift_remove("all")
                .filter(|all| !fields::is_unused(all))
                .map_or(Some(false), |all| fields::boolean(&all));
            let wants_all = wants_all.ok_or_else(|| Failure::invalid("all must be true or false"))?;
            arguments.entry("sinceNavigation").or_insert((!wants_all).into());
        }
        let extra_names: &[&str] = match operation {
            Operation::Console | Operation::Errors | Operation::Requests => &["limit"],
            Operation::RunFlow => &["observe"],
            Operation::ReadTable | Operation::CollectTable => &["offset"],
            _ if can_observe => &["observe", "query"],
            _ => &[],
        };
        let extras = extra_names.iter().filter_map(|name| arguments.shift_remove_entry(*name));
        let Extras { observe, query, limit, offset } = fields::parse(extras.collect())?;
        let observes = can_observe && observe.unwrap_or(true);
        add_defaults(&action, &mut arguments, efficient_snapshots)?;
        route.normalize(&mut arguments)?;

        let scope = Scope::read(&arguments, route)?;
        // Matches take the place of a new page's view.
        let listed = if query.is_some() { Observe::Aside } else { Observe::List };
        let observe = if observes && route.spec.observes { listed } else { scope.observe };
        let of_call = Scope { timeout_ms: scope.timeout_ms, observe, ..Scope::default() };
        let (emulated, calls) = match action.as_str() {
            "emulate" => emulations(arguments, &of_call)?.into_iter().unzip(),
            _ => (Vec::new(), vec![(route.rewrite)(arguments, &of_call)?]),
        };
        calls.iter().try_for_each(check_kinds)?;
        let limit = limit.filter(|most| *most > 0).map(|most| most as usize);
        let offset = offset.unwrap_or(0) as usize;
        Ok(Self { action, operation, calls, scope, observes, query, limit, offset, emulated })
    }

    /// Whether the result tells what it led to on the page.
    pub fn has_effects(&self) -> bool {
        has_effects(self.operation)
    }

    /// Whether it ends on a page that the caller has not seen.
    pub fn arrives(&self) -> bool {
        use Operation::{Back, FocusTab, Forward, Navigate, OpenTab, Reload};
        matches!(self.operation, Navigate | OpenTab | Back | Forward | Reload | FocusTab)
    }

    /// Whether its reply holds no text from a page.
    pub fn is_about_the_daemon(&self) -> bool {
        use Operation::{Doctor, ListProfiles, Start, Status, Stop};
        matches!(self.operation, Status | Start | Stop | Doctor | ListProfiles)
    }

    pub fn waits_its_turn(&self) -> bool {
        !self.is_about_the_daemon() && self.operation != Operation::ListTabs
    }

    /// Whether later calls must wait for it. A wait does not hold them up, as it may be waiting for one of them.
    pub fn holds_its_turn(&self) -> bool {
        !matches!(&*self.action, "wait" | "waitfordownload" | "waitforapproval")
    }
}

/// Only scrolling and paging count as acting.
fn table_route(arguments: &mut Fields) -> &'static Route {
    arguments.retain(|name, value| !matches!(name.as_str(), "all" | "next" | "maxRows") || !arguments::is_off(value));
    let acts = arguments.contains_key("all") || arguments.contains_key("next");
    if acts { Operation::CollectTable.route() } else { Operation::ReadTable.route() }
}

fn has_effects(operation: Operation) -> bool {
    operation.route().spec.observes || operation == Operation::FocusTab
}

/// `act` and `batch` can name any kind, but the tool takes only those that the table offers to it.
fn check_kinds(call: &Call) -> Result<()> {
    let Some(action) = call.action()? else { return Ok(()) };
    match action.with_steps().find(|action| action.spec().mcp_names().next().is_none()) {
        Some(withheld) => Err(Failure::invalid(format!("this tool does not offer {}", withheld.entry().name))),
        None => Ok(()),
    }
}

fn text(arguments: &Fields, name: &str) -> Option<String> {
    arguments.get(name).and_then(fields::trimmed)
}

/// Refuses arguments that the route would accept with another meaning, or would refuse with a less helpful message.
fn check(action: &str, arguments: &Fields) -> Result<()> {
    let is_given = |name| arguments.get(name).is_some_and(|value| !fields::is_unused(value));
    let complaint = match action {
        "open" if is_given("targetId") => "open makes a new tab and takes no targetId; navigate uses that one",
        "stop" if is_given("targetId") => "stop ends the browser and takes no targetId; close ends one tab",
        "find" if !is_given("query") => "query is required: the words to look for",
        "dialog" if is_given("promptText") && !is_given("accept") => "promptText needs accept: true",
        _ => return Ok(()),
    };
    Err(Failure::invalid(complaint))
}

fn add_defaults(action: &str, arguments: &mut Fields, efficient_snapshots: bool) -> Result<()> {
    let default = match action {
        "snapshot" if efficient_snapshots && text(arguments, "format").is_none() => Some(("mode", "efficient".into())),
        "open" => Some(("waitUntil", "load".into())),
        // The person may not see that a call is waiting, so the model has to tell them.
        "ask" => Some(("needsView", true.into())),
        "dialog" => Some(("accept", false.into())),
        _ => None,
    };
    if let Some((name, value)) = default.filter(|(name, _)| arguments.get(*name).is_none_or(fields::is_unused)) {
        arguments.insert(name.into(), value);
    }
    if action == "download" && text(arguments, "ref").is_none() {
        arguments.extend([("currentDocument".into(), true.into()), ("expectedUrl".into(), Download::ANY_URL.into())]);
    }
    if matches!(action, "find" | "look" | "snapshot" | "text") && text(arguments, "format").as_deref() != Some("aria") {
        keep_within_budget(action, arguments)?;
    }
    Ok(())
}

/// Lets the route do the cutting, because it cuts between lines and says how to go on.
fn keep_within_budget(action: &str, arguments: &mut Fields) -> Result<()> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Asked {
        max_chars: Option<usize>,
    }
    let Asked { max_chars } = fields::parse(arguments.shift_remove_entry("maxChars").into_iter().collect())?;
    let is_short = action == "look" || text(arguments, "mode").or(text(arguments, "query")).is_some();
    let most = match max_chars {
        Some(asked @ 1..=CONTENT_BUDGET) => Some(asked),
        None if is_short => None,
        _ => Some(CONTENT_BUDGET),
    };
    arguments.insert("maxChars".into(), most.into());
    Ok(())
}

fn emulations(mut arguments: Fields, scope: &Scope) -> Result<Vec<(&'static str, Call)>> {
    let settings =
        EMULATIONS.map(|(argument, ..)| arguments.shift_remove(argument).filter(|it| !fields::is_unused(it)));
    fields::check_names(&arguments, &EMULATIONS.map(|(argument, ..)| argument), fields::SHARED)?;
    let calls = EMULATIONS.into_iter().zip(settings).filter_map(|((argument, operation, field), value)| {
        let fields = Fields::from_iter([(field.to_owned(), value?)]);
        Some((operation.route().rewrite)(fields, scope).map(|call| (argument, call)))
    });
    let calls = calls.collect::<Result<Vec<_>>>()?;
    require(!calls.is_empty(), "emulate needs one of device, colorScheme, timezoneId and locale").map(|()| calls)
}

#[cfg(test)]
mod tests;
