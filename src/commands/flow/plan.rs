//! Reads and checks a whole flow before its first line runs.

use std::path::{Path, PathBuf};

use argh::ArgsInfo;

use super::line::Line;
use crate::api::{Call, Failure, Observe, Operation, Result, RunFlow, Scope, routes};
use crate::commands::{Command, Context, Next, Reach, Surroundings, blank_tab, inapplicable};
use crate::formats::flow;
use crate::formats::framing::text::Text;

/// A line that has been read. Its command borrows from `context`, so starting it is a second step.
pub struct Planned<'a> {
    pub line: usize,
    pub command: String,
    /// The line has `--observe` of its own.
    pub observes: bool,
    /// The flow's `timeoutMs`.
    default_timeout_ms: Option<u64>,
    context: Context<'a>,
}

/// A flow has no files of its own to read or write.
#[derive(Default)]
pub struct Confinement {
    pub efficient_snapshots: bool,
}

impl Surroundings for Confinement {
    fn read(&self, _: &str) -> Result<Text> {
        Err(Failure::invalid("a flow reads no file").advice("give the content in the line"))
    }

    fn check_saving(&self) -> Result<()> {
        Err(Failure::invalid("a flow writes no file outside tabhand's folders").advice("leave --out out"))
    }

    fn save(&self, _: &Path, _: &[u8]) -> Result<Option<PathBuf>> {
        self.check_saving().map(|()| None)
    }

    fn absolute(&self, _: &str) -> Result<PathBuf> {
        self.check_saving().map(|()| PathBuf::new())
    }

    fn prefers_efficient_snapshots(&self) -> Result<bool> {
        Ok(self.efficient_snapshots)
    }

    fn denies(&self, _: &str) -> bool {
        false
    }
}

/// `scope` is the flow's own.
pub fn read<'a>(request: &RunFlow, scope: &Scope, around: &'a Confinement) -> Result<(Vec<Planned<'a>>, Vec<Line>)> {
    let text = Text::decode(request.script.0.as_bytes()).map_err(Failure::invalid)?;
    let mut statements = flow::statements(text.body()).map_err(Failure::invalid)?;
    statements.retain(|statement| Some(statement.line) >= request.from);
    if statements.is_empty() {
        let place = request.from.map(|from| format!(" from line {from} on")).unwrap_or_default();
        return Err(Failure::invalid(format!("the flow has no command{place}")));
    }
    let grammar = Line::get_args_info();
    let lines = statements.iter().map(|statement| {
        let line =
            Line::read(&grammar, statement, &request.vars).map_err(|failure| at_line(statement.line, failure))?;
        let Scope { profile, session, isolated, bounds, folders, timeout_ms: default_timeout_ms, .. } = scope.clone();
        let scope = Scope {
            profile,
            session,
            isolated,
            bounds,
            folders,
            tab: line.target_id.clone(),
            timeout_ms: line.timeout_ms,
            ..Scope::default()
        };
        let context = Context { scope, patience_ms: None, surroundings: around };
        let command = statement.words[0].clone();
        Ok((Planned { line: statement.line, command, observes: line.observe, default_timeout_ms, context }, line))
    });
    lines.collect()
}

/// Holds each call that a flow would make to a further rule. Any other call passes.
pub fn check_lines(call: &Call, rule: impl Fn(&Call) -> Result<()>) -> Result<()> {
    if call.route()?.operation != Operation::RunFlow {
        return Ok(());
    }
    let around = Confinement::default();
    let (plan, lines) = read(&routes::read(call.clone().into_fields()?.1)?, &Scope::default(), &around)?;
    plan.iter().zip(lines).try_for_each(|(planned, line)| planned.start(line, &rule).map(drop))
}

fn at_line(line: usize, failure: Failure) -> Failure {
    failure.about(format!("line {line}")).noting("nothing was run")
}

impl Planned<'_> {
    /// Gives the line's call, which has passed a flow's rules and `rule`.
    pub fn start(&self, line: Line, rule: &dyn Fn(&Call) -> Result<()>) -> Result<Next<'_>> {
        self.checked(line, rule).map_err(|failure| at_line(self.line, failure))
    }

    fn checked(&self, line: Line, rule: &dyn Fn(&Call) -> Result<()>) -> Result<Next<'_>> {
        let command = line.into_command();
        match (&self.context.scope.tab, command.reach()) {
            (Some(tab), _) if tab.trim().is_empty() => return Err(blank_tab()),
            (Some(_), reach) if reach < Reach::Tab => return Err(inapplicable("--target-id")),
            (_, Reach::Profile | Reach::Tab) if self.observes => return Err(inapplicable("--observe")),
            _ => {}
        }
        let mut next = command.start(&self.context)?;
        if let Next::Send(call, _) = &mut next {
            check_call(call).and_then(|()| rule(call))?;
            self.add_defaults(call)?;
        }
        Ok(next)
    }

    /// Each step is observed, so that it settles and tells its alerts.
    fn add_defaults(&self, call: &mut Call) -> Result<()> {
        let route = call.route()?;
        let has_timeout = route.spec_for(&call.body).timeout.is_some();
        let fields = call.own_fields();
        if route.spec.observes {
            fields.insert("observe".into(), if self.observes { Observe::List } else { Observe::Aside }.value());
        }
        if let Some(timeout_ms) = self.default_timeout_ms.filter(|_| has_timeout) {
            fields.entry("timeoutMs").or_insert(timeout_ms.into());
        }
        Ok(())
    }
}

/// Reads and checks the call as the daemon will. A flow can do only what the MCP tool can.
fn check_call(call: &Call) -> Result<()> {
    let (route, fields) = call.clone().into_fields()?;
    (route.rewrite)(fields, &Scope::default())?;
    let action = call.action()?;
    let mut specs = action.iter().flat_map(|action| action.with_steps().map(|step| step.spec())).chain([&route.spec]);
    // The tool closes a tab by an action, and records a video by a flow.
    let is_exempt = matches!(route.operation, Operation::CloseTab | Operation::StartVideo | Operation::StopVideo);
    match is_exempt || specs.all(|spec| spec.mcp_names().next().is_some()) {
        true => Ok(()),
        false => Err(Failure::invalid("a flow may not do that").ask_user("it is a command of its own")),
    }
}
