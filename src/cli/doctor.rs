//! `tabhand doctor`: the daemon's checks, among those that OpenClaw's scripts look for by name.

use argh::{ArgsInfo, FromArgs};
use serde_json::{Value, json};

use super::output::inline;
use super::{Command, Invocation, Output, Printed, Scope};
use crate::ops::{Operation, doctor, profiles, tabs};
use crate::wire::reply::items;

/// Check the set-up, and say how to fix what is wrong.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "doctor", example = "tabhand start && tabhand doctor --deep")]
pub struct Doctor {
    /// also take a snapshot of the current tab
    #[argh(switch)]
    deep: bool,
}

impl Command for Doctor {
    const SCOPE: Scope = Scope::Profile;

    fn run(self, cli: &Invocation) -> Printed {
        let (checks, status) = match cli.send(&doctor::Doctor::default()) {
            Ok(report) => (self.checks(cli, &report), report["status"].clone()),
            Err(failure) => (vec![Check::new("gateway", Grade::Fail, failure)], Value::Null),
        };
        let failed: Vec<_> =
            checks.iter().filter(|check| check.grade == Grade::Fail).map(|check| check.name.as_str()).collect();
        let json = json!({ "ok": failed.is_empty(), "checks": checks.iter().map(Check::json).collect::<Value>(), "status": status });
        let text = checks.iter().map(Check::line).collect::<Vec<_>>().join("\n");
        let failure = (!failed.is_empty()).then(|| format!("checks failed: {}", failed.join(", ")));
        Ok(Output { failure, ..Output::new(json, text) })
    }
}

impl Doctor {
    fn checks(&self, cli: &Invocation, report: &Value) -> Vec<Check> {
        let status = &report["status"];
        let is_running = status["running"] == true;
        let mut checks = vec![
            Check::new("gateway", Grade::Ok, "the daemon answers"),
            Check::either("plugin", status["enabled"] == true, "enabled", "turned off by browser.enabled"),
            Check::new(
                "profile",
                Grade::Ok,
                format!("{} ({})", inline(&status["profile"]), inline(&status["transport"])),
            ),
            Check::either("browser", is_running, "running", "not running; `tabhand start` starts it"),
        ];
        checks.extend(items(&report["checks"]).iter().map(Check::reported));
        checks.push(Check::counting(cli, "profiles", &profiles::ListProfiles {}));
        if is_running {
            checks.push(Check::counting(cli, "tabs", &tabs::List {}));
        }
        if is_running && self.deep {
            checks.extend(live_snapshot(cli));
        }
        checks
    }
}

fn live_snapshot(cli: &Invocation) -> Option<Check> {
    const NAME: &str = "live-snapshot";
    match cli.send(&doctor::Doctor { deep: Some(true), live: None }) {
        Ok(report) => items(&report["checks"]).iter().find(|check| check["id"] == NAME).map(Check::reported),
        Err(failure) => Some(Check::new(NAME, Grade::Fail, failure)),
    }
}

pub(super) struct Check {
    name: String,
    grade: Grade,
    detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Grade {
    Ok,
    Info,
    Warn,
    Fail,
}

impl Check {
    fn new(name: &str, grade: Grade, detail: impl ToString) -> Self {
        Self { name: name.to_owned(), grade, detail: detail.to_string() }
    }

    fn either(name: &str, passes: bool, praise: &str, complaint: &str) -> Self {
        if passes { Self::new(name, Grade::Ok, praise) } else { Self::new(name, Grade::Fail, complaint) }
    }

    pub(super) fn reported(check: &Value) -> Self {
        let grade = match check["status"].as_str() {
            Some("pass") => Grade::Ok,
            Some("info") => Grade::Info,
            Some("warn") => Grade::Warn,
            _ => Grade::Fail,
        };
        let remedy = check.get("fixHint").map(|hint| format!("; {}", inline(hint))).unwrap_or_default();
        Self::new(&inline(&check["id"]), grade, inline(&check["summary"]) + &remedy)
    }

    /// Passes if the list of this name can be had.
    fn counting(cli: &Invocation, name: &str, request: &impl Operation) -> Self {
        match cli.send(request) {
            Ok(reply) => Self::new(name, Grade::Ok, format!("{} listed", items(&reply[name]).len())),
            Err(failure) => Self::new(name, Grade::Fail, failure),
        }
    }

    pub(super) fn line(&self) -> String {
        format!("{} {}: {}", format!("{:?}", self.grade).to_uppercase(), self.name, self.detail)
    }

    fn json(&self) -> Value {
        let mut json = json!({ "name": self.name, "ok": self.grade != Grade::Fail, "detail": self.detail });
        match self.grade {
            Grade::Warn => json["warning"] = true.into(),
            Grade::Info => json["info"] = true.into(),
            Grade::Ok | Grade::Fail => {}
        }
        json
    }
}
