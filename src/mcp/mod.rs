//! `tabhand mcp`: the Model Context Protocol over stdio, with one tool that calls the daemon.

mod advice;
mod arguments;
mod catalog;
mod elicitation;
mod fence;
mod message;
mod progress;
mod replies;
mod request;
mod result;
mod schema;
mod server;
#[cfg(test)]
mod stored_schema_tests;
mod tables;
mod tool;
mod wording;

use std::io::{self, BufRead, Read, Write};

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use serde_json::Value;
use tokio::sync::mpsc;

use self::server::Server;
use self::tool::Tool;
use crate::api::{Failure, Result, Scope};
use crate::host::home::Home;
use crate::os::Signals;

const MAX_MESSAGE_BYTES: usize = 4 << 20;

/// Serves until stdin closes or a signal comes. Calls that still run are then cancelled.
pub async fn serve(home: Home, scope: Scope) -> Result<()> {
    let mut signals = Signals::new()?;
    let tool = Tool::new(home, scope);
    let outcome = tokio::select! {
        outcome = converse(Server::new(&tool)) => outcome,
        outcome = tool.elicitation.send_questions(write) => outcome,
        () = signals.next() => Ok(()),
    };
    tool.end_sessions().await;
    match outcome {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::while_trying("talk to the client")(error))
        }
        _ => Ok(()),
    }
}

async fn converse(server: Server<'_>) -> io::Result<()> {
    let mut lines = read_lines();
    let mut answers = FuturesUnordered::new();
    loop {
        tokio::select! {
            // Each message is begun before the next is read, so a cancellation finds its request.
            biased;
            Some(answer) = answers.next() => Option::as_ref(&answer).map_or(Ok(()), write)?,
            line = lines.recv() => match line.transpose()? {
                Some(Line::Whole(line)) => answers.push(server.answer(line)),
                Some(Line::TooLong) => write(&message::too_long(MAX_MESSAGE_BYTES))?,
                None => return Ok(()),
            },
        }
    }
}

enum Line {
    Whole(Vec<u8>),
    TooLong,
}

/// On a thread, as stdin may be a file, which cannot be polled.
fn read_lines() -> mpsc::Receiver<io::Result<Line>> {
    let (sender, receiver) = mpsc::channel(1);
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        while read_line(&mut input).transpose().is_some_and(|line| sender.blocking_send(line).is_ok()) {}
    });
    receiver
}

fn read_line(input: &mut impl BufRead) -> io::Result<Option<Line>> {
    let mut line = Vec::new();
    input.by_ref().take(MAX_MESSAGE_BYTES as u64).read_until(b'\n', &mut line)?;
    if line.len() == MAX_MESSAGE_BYTES && !line.ends_with(b"\n") {
        return input.skip_until(b'\n').map(|_| Some(Line::TooLong));
    }
    Ok((!line.is_empty()).then_some(Line::Whole(line)))
}

fn write(message: &Value) -> io::Result<()> {
    io::stdout().write_all(format!("{message}\n").as_bytes())
}
