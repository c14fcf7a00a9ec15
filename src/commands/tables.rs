//! `table`.

use std::path::{Path, PathBuf};

use argh::{ArgsInfo, FromArgs};
use serde::Serialize;

use super::{Command, Context, Next, Output, Reach, path_line};
use crate::api::{CollectTable, Done, Locator, OnPage, ReadTable, Result, TableReply};
use crate::formats::csv;

/// Print a table, a grid or a run of cards as CSV.
#[derive(FromArgs, ArgsInfo)]
#[argh(
    subcommand,
    name = "table",
    example = "tabhand table\ntabhand table Invoices --next Next --out invoices.csv\ntabhand table e12 --all --json"
)]
pub struct TableCommand {
    /// the table, or something around it or in it (default: the only one)
    #[argh(positional, arg_name = "target")]
    element: Option<Locator>,
    /// scroll a virtual or endless list from its top to its end
    #[argh(switch)]
    all: bool,
    /// press this for more rows, until it is gone or disabled
    #[argh(option, arg_name = "target")]
    next: Option<Locator>,
    /// stop after this many rows
    #[argh(option, arg_name = "n")]
    max_rows: Option<u64>,
    /// write the CSV to this file, and print its path
    #[argh(option, arg_name = "file")]
    out: Option<PathBuf>,
}

impl Command for TableCommand {
    fn reach(&self) -> Reach {
        Reach::Tab
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        let Self { element, all, next, max_rows, out } = self;
        out.iter().try_for_each(|_| cx.surroundings.check_saving())?;
        let print = move |reply: OnPage<TableReply>, json| {
            let table = reply.rest;
            let text = csv::text(&table.columns, &table.rows);
            let output = match out {
                Some(path) => save(cx, &table, &text, &path)?,
                None => Output::new(text).or_json(json),
            };
            let note = table.note.map(|note| note.replace("`all`", "--all").replace("`next`", "--next"));
            Ok(Next::Print(output.warning(note)))
        };
        if all || next.is_some() {
            cx.send_then(CollectTable { element, all, next, max_rows }, |_, reply, json| print(reply, json))
        } else {
            cx.send_then(ReadTable { element, max_rows }, |_, reply, json| print(reply, json))
        }
    }
}

/// What `--json` prints with `--out`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SavedTable {
    out: String,
    row_count: usize,
    complete: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    moved_aside: Option<String>,
}

fn save(cx: &Context, table: &TableReply, text: &str, path: &Path) -> Result<Output> {
    // Excel reads a file as UTF-8 only if it starts with a byte order mark.
    let mark = if text.is_ascii() { "" } else { "\u{feff}" };
    let aside = cx.surroundings.save(path, format!("{mark}{text}\n").as_bytes())?;
    let (out, moved_aside) = (path.display().to_string(), aside.as_ref().map(|aside| aside.display().to_string()));
    let summary = Done::with(SavedTable { out, row_count: table.rows.len(), complete: table.complete, moved_aside });
    Ok(Output::new(path_line(path)).moved_aside(aside.as_ref()).with_json(&summary))
}
