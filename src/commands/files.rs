//! Commands that move files into and out of the browser.

use argh::{ArgsInfo, FromArgs};

use super::action_text::Report;
use super::{Command, Context, Next, Output, Reach, Simple};
use crate::api::{Download, Effects, Locator, Result, Step, Upload, WaitForDownload};

impl Simple for Upload {
    const REACH: Reach = Reach::Action;

    fn output(&self, reply: Self::Reply) -> Output {
        let verb = if reply.armed { "upload armed for" } else { "uploaded" };
        Report::from(&reply.effects)
            .output(format!("{verb} {} file(s)", reply.files_in_folder.unwrap_or(self.paths.len())))
    }
}

/// Click an element, and save the download that it starts.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "download", example = "tabhand download e12 invoices/march.pdf")]
pub struct DownloadCommand {
    /// the link or button
    #[argh(positional, arg_name = "target")]
    element: Locator,
    /// where to put it, inside the downloads folder
    #[argh(positional)]
    path: String,
}

impl Command for DownloadCommand {
    fn reach(&self) -> Reach {
        Reach::Tab
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        let request = Download { element: Some(self.element), path: Some(self.path), ..Download::default() };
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
