//! `run` and `history`. The daemon runs a flow, and reads it with `plan`.

pub mod line;
pub mod plan;

use argh::{ArgsInfo, FromArgs};

use super::{Command, Context, Next, Output, Reach, Simple, path_line};
use crate::api::failure::remedy::Vocabulary;
use crate::api::{FlowStop, GetHistory, LineOutput, Result, RunFlow, RunFlowReply, Step, Verbatim};

/// Run a file of commands across pages, tabs and dialogs, and stop at the first that fails.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "run", example = "tabhand run invoices.flow --var user=ada\ntabhand run - --observe")]
#[argh(note = "Each line is a command without the program's name. Quoting is the shell's, and # starts a comment.")]
pub struct RunCommand {
    /// the flow, or - for stdin
    #[argh(positional)]
    file: String,
    /// what a variable of that name stands for
    #[argh(option, arg_name = "name=value", from_str_fn(assignment))]
    var: Vec<(String, Verbatim)>,
    /// start at this line
    #[argh(option, arg_name = "line")]
    from: Option<usize>,
}

fn assignment(text: &str) -> Result<(String, Verbatim), String> {
    let (name, value) = text.split_once('=').ok_or("must be NAME=VALUE")?;
    Ok((name.to_owned(), value.into()))
}

impl Command for RunCommand {
    fn reach(&self) -> Reach {
        Reach::Action
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        let script = cx.surroundings.read(&self.file)?.body().into();
        cx.send(RunFlow { script, vars: self.var.into_iter().collect(), from: self.from }, |_, reply| {
            let failure = reply.stopped.as_ref().map(|stop| {
                let way_on = stop
                    .next
                    .filter(|_| !reply.done.is_empty())
                    .map(|next| format!("; --from {next} goes on"))
                    .unwrap_or_default();
                format!("{}\n{}{way_on}", why_stopped(stop, Step::in_cli_words), progress(&reply))
            });
            let lines: Vec<_> = told(&reply).chain(reply.changes.clone()).collect();
            Output { failure, ..Output::new(lines.join("\n")) }
        })
    }
}

/// What the lines read, as they would print it, and their notes, each with its line's number.
pub fn told(reply: &RunFlowReply) -> impl Iterator<Item = String> {
    reply.output.iter().flat_map(|LineOutput { line, text, path, node_path, notes }| {
        let left_behind = node_path.as_deref().map(|path| format!("{} (on the node)", path_line(path)));
        text.iter()
            .cloned()
            .chain(path.as_deref().map(path_line))
            .chain(left_behind)
            .chain(notes.iter().map(move |note| format!("line {line}: {note}")))
    })
}

pub fn why_stopped(FlowStop { line, command, performed, failure, .. }: &FlowStop, words: Vocabulary) -> String {
    let outcome = if *performed { "was done, but the flow stopped" } else { "failed" };
    format!("line {line} ({command}) {outcome}: {}", failure.explanation.worded(words))
}

pub fn progress(reply: &RunFlowReply) -> String {
    match reply.done[..] {
        [] => "no line was done".to_owned(),
        [only] => format!("line {only} was done"),
        [first, .., last] => format!("lines {first} to {last} were done"),
    }
}

impl Simple for GetHistory {
    const REACH: Reach = Reach::Profile;

    fn output(&self, reply: Self::Reply) -> Output {
        let is_empty =
            (reply.steps == 0).then_some("no step has been recorded; each --session has a history of its own");
        Output { is_data: true, ..Output::new(reply.script).warning(is_empty) }
    }
}
