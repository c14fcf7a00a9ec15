//! Reads and checks a whole flow before its first line runs.

use std::path::{Path, PathBuf};

use argh::ArgsInfo;

use crate::api::{Call, Failure, Observe, Result, RunFlow, Scope};
use crate::commands::flow::line::{Line, check_call};
use crate::commands::{self, Command, Next, Reach, Surroundings, blank_tab, inapplicable};
use crate::config::Config;
use crate::formats::flow::{self, unfilled};
use crate::formats::framing::text::Text;
use crate::ops::Context;

/// A line that has been read. Its command borrows from `context`, so starting it is a second step.
pub struct Planned<'a> {
    pub line: usize,
    pub command: String,
    /// The line has `--observe` of its own.
    pub observes: bool,
    context: commands::Context<'a>,
}

/// A flow has no files of its own to read or write.
pub struct Confinement<'a>(pub &'a Config);

impl Surroundings for Confinement<'_> {
    fn read(&self, _: &str) -> Result<Text> {
        Err(Failure::invalid("a flow reads no file").advice("give the content in the line"))
    }

    fn check_saving(&self) -> Result<()> {
        Err(Failure::invalid("a flow writes no file where it likes").advice("leave --out out"))
    }

    fn save(&self, _: &Path, _: &[u8]) -> Result<Option<PathBuf>> {
        self.check_saving().map(|()| None)
    }

    fn absolute(&self, _: &str) -> Result<PathBuf> {
        self.check_saving().map(|()| PathBuf::new())
    }

    fn prefers_efficient_snapshots(&self) -> Result<bool> {
        Ok(self.0.efficient_snapshots)
    }

    fn denies(&self, _: &str) -> bool {
        false
    }
}

pub fn read<'a>(request: &RunFlow, cx: &Context, around: &'a Confinement<'a>) -> Result<(Vec<Planned<'a>>, Vec<Line>)> {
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
        let Scope { profile, session, isolated, .. } = cx.scope.clone();
        let scope = Scope {
            profile,
            session,
            isolated,
            tab: line.target_id.clone(),
            timeout_ms: line.timeout_ms,
            ..Scope::default()
        };
        let context = commands::Context { scope, patience_ms: None, surroundings: around };
        let command = unfilled(&statement.words[0]);
        Ok((Planned { line: statement.line, command, observes: line.observe, context }, line))
    });
    lines.collect()
}

fn at_line(line: usize, failure: Failure) -> Failure {
    failure.about(format!("line {line}")).noting("nothing was run")
}

impl Planned<'_> {
    pub fn start(&self, line: Line, cx: &Context) -> Result<Next<'_>> {
        self.checked(line, cx).map_err(|failure| at_line(self.line, failure))
    }

    fn checked(&self, line: Line, cx: &Context) -> Result<Next<'_>> {
        let (command, scope) = (line.into_command(), &self.context.scope);
        match (&scope.tab, command.reach()) {
            (Some(tab), _) if tab.trim().is_empty() => return Err(blank_tab()),
            (Some(_), reach) if reach < Reach::Tab => return Err(inapplicable("--target-id")),
            (_, reach) if self.observes && reach != Reach::Action && reach != Reach::NewTab => {
                return Err(inapplicable("--observe"));
            }
            _ => {}
        }
        let mut next = command.start(&self.context)?;
        if let Next::Send(call, _) = &mut next {
            check_call(call)?;
            call.action()?.map_or(Ok(()), |action| crate::ops::act::check_allowed(&action, cx))?;
            add_defaults(call, cx)?;
        }
        Ok(next)
    }
}

/// Each step is observed, so that it settles and tells its alerts.
fn add_defaults(call: &mut Call, cx: &Context) -> Result<()> {
    let route = call.route()?;
    let has_timeout = route.spec_for(&call.body).timeout.is_some();
    let fields = call.own_fields();
    if route.spec.observes {
        fields.insert("observe".into(), Observe::List.value());
    }
    if let Some(timeout_ms) = cx.scope.timeout_ms.filter(|_| has_timeout) {
        fields.entry("timeoutMs").or_insert(timeout_ms.into());
    }
    Ok(())
}
