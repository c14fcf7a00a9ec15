//! Commands about held writes.

use argh::{ArgsInfo, FromArgs};

use super::action_text::Report;
use super::{Command, Context, Next, Output, Reach, Simple, listing};
use crate::api::{AnswerApproval, Approval, Decision, ListApprovals, Result, Scope, WaitForApproval};

impl Simple for WaitForApproval {
    const REACH: Reach = Reach::Action;

    fn output(&self, mut reply: Self::Reply) -> Output {
        let outcomes = reply.rest.note.take().unwrap_or_default();
        Report::from(&reply.rest).output(outcomes)
    }
}

/// What a person needs to decide: where the write goes, and what it says.
pub fn described(Approval { write, session, payload, left_out, .. }: &Approval) -> String {
    let heading = [format!("{} {}", write.method, write.url), format!("  session: {session}")];
    let body = payload.iter().map(|line| format!("  | {line}"));
    let rest = left_out.iter().map(|what| format!("  NOT SHOWN: {what}"));
    heading.into_iter().chain(body).chain(rest).collect::<Vec<_>>().join("\n")
}

/// These are the user's own, so they leave out the session that a variable may name.
fn as_user<'a>(cx: &Context<'a>) -> Context<'a> {
    cx.with_scope(|scope| *scope = Scope::on_host())
}

impl Command for ListApprovals {
    fn reach(&self) -> Reach {
        Reach::Machine
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        as_user(cx).send(self, |_, reply| {
            Output::new(listing(&reply.approvals, "No write waits for approval.", |approval| {
                let id = &approval.write.id;
                format!("{id}: {}\n  answer: `tabhand approve {id}` or `tabhand deny {id}`", described(approval))
            }))
        })
    }
}

/// Let a held write go.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "approve", example = "tabhand approve 5f1c09ab\ntabhand approve 5f1c09ab --always")]
pub struct ApproveCommand {
    /// the write, as `tabhand approvals` lists it
    #[argh(positional)]
    id: String,
    /// also let the session's later writes go that have this method and path
    #[argh(switch)]
    always: bool,
}

/// Stop a held write.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "deny", example = "tabhand deny 5f1c09ab")]
pub struct DenyCommand {
    /// the write, as `tabhand approvals` lists it
    #[argh(positional)]
    id: String,
}

impl Command for ApproveCommand {
    fn reach(&self) -> Reach {
        Reach::Machine
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        answer(cx, self.id, if self.always { Decision::Always } else { Decision::Once })
    }
}

impl Command for DenyCommand {
    fn reach(&self) -> Reach {
        Reach::Machine
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        answer(cx, self.id, Decision::Deny)
    }
}

fn answer<'a>(cx: &'a Context, id: String, decision: Decision) -> Result<Next<'a>> {
    as_user(cx).send(AnswerApproval { id, decision }, |request, write| {
        let done = match request.decision {
            Decision::Deny => "denied",
            Decision::Once => "approved",
            Decision::Always => "approved for the rest of its session",
        };
        Output::new(format!("{done}: {} {}", write.method, write.url))
    })
}
