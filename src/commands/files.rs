//! Commands that move files into and out of the browser.

use argh::{ArgsInfo, FromArgs};

use super::action_text::Report;
use super::{Command, Context, Next, Output, Reach, Simple};
use crate::api::{Download, Effects, Failure, Locator, Result, Step, Upload, WaitForDownload};

impl Simple for Upload {
    const REACH: Reach = Reach::Action;

    fn output(&self, reply: Self::Reply) -> Output {
        let verb = if reply.armed { "upload armed for" } else { "uploaded" };
        Report::from(&reply.effects)
            .output(format!("{verb} {} file(s)", reply.files_in_folder.unwrap_or(self.paths.len())))
    }
}

/// Click an element and save the download that it starts, or save the document that the tab shows.
#[derive(FromArgs, ArgsInfo)]
#[argh(
    subcommand,
    name = "download",
    example = "tabhand download e12 invoices/march.pdf\ntabhand download --as bill.pdf"
)]
pub struct DownloadCommand {
    /// the link or button, and then where to put its file, inside the downloads folder or an allowed folder's downloads
    #[argh(positional, arg_name = "target path")]
    words: Vec<String>,
    /// without a target, where to put the tab's document (default: a fresh name)
    #[argh(option, long = "as", arg_name = "path")]
    document_path: Option<String>,
}

impl Command for DownloadCommand {
    fn reach(&self) -> Reach {
        Reach::Tab
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        let request = match (&self.words[..], self.document_path) {
            ([], path) => Download::of_document(path),
            ([target, path], None) => {
                let element = target.parse::<Locator>().map_err(|cause| Failure::invalid(cause.to_string()))?;
                Download { element: Some(element), path: Some(path.clone()), ..Download::default() }
            }
            _ => {
                return Err(Failure::invalid("download takes a target and a path, or neither")
                    .advice("`download TARGET PATH` clicks, and `download --as PATH` saves what the tab shows"));
            }
        };
        cx.send(request, |_, reply| saved(&reply))
    }
}

impl Simple for WaitForDownload {
    const REACH: Reach = Reach::Tab;

    fn output(&self, reply: Self::Reply) -> Output {
        saved(&reply)
    }
}

fn saved(effects: &Effects) -> Output {
    let report = Report::from(effects);
    let lines: Vec<_> = report.downloads().chain(report.remarks(Step::in_cli_words)).collect();
    let aside = effects.download.as_ref().and_then(|file| file.moved_aside.as_ref());
    Output { failure: report.shortfall(), ..Output::new(lines.join("\n")).moved_aside(aside) }
}
