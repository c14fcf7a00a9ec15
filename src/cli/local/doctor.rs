//! `tabhand doctor`: the daemon's checks, among those that OpenClaw's scripts look for by name.

use std::fmt;

use serde::Serialize;
use serde_json::json;

use super::Local;
use crate::api::{Check, Doctor, DoctorReply, Grade, ListProfiles, ListTabs, Result};
use crate::cli::Invocation;
use crate::commands::{Output, Reach};
use crate::text::quote::one_line;

impl Local for Doctor {
    const REACH: Reach = Reach::Profile;

    fn run(self, cli: &Invocation) -> Result<Output> {
        let (checks, status) = match cli.ask(&Doctor { deep: false }, &cli.scope()) {
            Ok(report) => (checks(cli, &report, self.deep), Some(report.status)),
            Err(failure) => (vec![CheckLine::new("gateway", Grade::Fail, failure)], None),
        };
        let failed: Vec<_> = checks.iter().filter(|check| !check.ok).map(|check| check.name.as_str()).collect();
        let text = checks.iter().map(CheckLine::to_string).collect::<Vec<_>>().join("\n");
        let failure = (!failed.is_empty()).then(|| format!("checks failed: {}", failed.join(", ")));
        let json = json!({ "ok": failed.is_empty(), "checks": checks, "status": status });
        Ok(Output { failure, ..Output::new(text).with_json(&json) })
    }
}

fn checks(
    cli: &Invocation,
    DoctorReply { status, checks: reported, .. }: &DoctorReply,
    is_deep: bool,
) -> Vec<CheckLine> {
    let scope = cli.scope();
    let mut checks = vec![
        CheckLine::new("gateway", Grade::Pass, "the daemon answers"),
        CheckLine::either("plugin", status.enabled, "enabled", "turned off by browser.enabled"),
        CheckLine::new("profile", Grade::Pass, one_line(&format!("{} ({})", status.profile, status.transport))),
        CheckLine::either("browser", status.running, "running", "not running; `tabhand start` starts it"),
    ];
    checks.extend(reported.iter().map(CheckLine::from));
    checks.push(CheckLine::counted("profiles", cli.ask(&ListProfiles {}, &scope).map(|reply| reply.profiles.len())));
    if status.running {
        checks.push(CheckLine::counted("tabs", cli.ask(&ListTabs {}, &scope).map(|reply| reply.tabs.len())));
    }
    if status.running && is_deep {
        checks.extend(match cli.ask(&Doctor { deep: true }, &scope) {
            Ok(report) => report.checks.iter().find(|check| check.id == Check::LIVE_SNAPSHOT).map(CheckLine::from),
            Err(failure) => Some(CheckLine::new(Check::LIVE_SNAPSHOT, Grade::Fail, failure)),
        });
    }
    checks
}

/// A check in the form that OpenClaw's command line prints.
#[derive(Serialize)]
pub(super) struct CheckLine {
    name: String,
    ok: bool,
    detail: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    warning: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    info: bool,
}

impl CheckLine {
    fn new(name: &str, grade: Grade, detail: impl ToString) -> Self {
        let (ok, warning, info) = (grade != Grade::Fail, grade == Grade::Warn, grade == Grade::Info);
        Self { name: name.to_owned(), ok, detail: detail.to_string(), warning, info }
    }

    fn either(name: &str, passes: bool, if_so: &str, if_not: &str) -> Self {
        if passes { Self::new(name, Grade::Pass, if_so) } else { Self::new(name, Grade::Fail, if_not) }
    }

    fn counted(name: &str, count: Result<usize>) -> Self {
        match count {
            Ok(count) => Self::new(name, Grade::Pass, format!("{count} listed")),
            Err(failure) => Self::new(name, Grade::Fail, failure),
        }
    }
}

impl From<&Check> for CheckLine {
    fn from(check: &Check) -> Self {
        let hint = check.fix_hint.as_ref().map(|hint| format!("; {hint}")).unwrap_or_default();
        Self::new(&one_line(&check.id), check.status, one_line(&format!("{}{hint}", check.summary)))
    }
}

impl fmt::Display for CheckLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let grade = match self {
            Self { ok: false, .. } => "FAIL",
            Self { warning: true, .. } => "WARN",
            Self { info: true, .. } => "INFO",
            _ => "OK",
        };
        write!(f, "{grade} {}: {}", self.name, self.detail)
    }
}
