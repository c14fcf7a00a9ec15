//! Commands that show the page as a person sees it.

use argh::{ArgsInfo, FromArgs};

use super::input::choice;
use super::output::inline;
use super::{Command, Invocation, Output, Printed, Scope};
use crate::api::fields::Timeout;
use crate::api::values::refs::Ref;
use crate::ops::screenshot::{self, ImageType};

/// Save a picture of the viewport, the page or one element, and print its path.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "screenshot", example = "tabhand screenshot --labels\ntabhand screenshot --ref e12")]
#[argh(note = "The file is deleted after 7 days, or sooner among thousands. Copy one that you want to keep.")]
pub struct Screenshot {
    /// the tab, not a file to write (default: the current tab)
    #[argh(positional)]
    tab: Option<String>,
    /// capture the whole page
    #[argh(switch)]
    full_page: bool,
    /// capture this element
    #[argh(option, long = "ref")]
    reference: Option<Ref>,
    /// capture the first match of this selector
    #[argh(option, arg_name = "css")]
    element: Option<String>,
    /// draw each ref on the picture
    #[argh(switch)]
    labels: bool,
    /// png or jpeg (default: png)
    #[argh(option, long = "type", from_str_fn(choice))]
    image_type: Option<ImageType>,
}

impl Command for Screenshot {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        let Self { tab, full_page, reference, element, labels, image_type } = self;
        // OpenClaw has no --timeout-ms here, and passes --timeout on.
        let timeout_ms = Timeout(cli.flags.timeout);
        let request = screenshot::Screenshot { full_page, reference, element, labels, image_type, timeout_ms };
        let reply = cli.send_call(cli.timed_call(&request)?.on_tab(cli.one_tab(tab)?))?;
        let path = inline(&reply["path"]);
        Ok(Output { warning: reply.get("note").map(inline), ..Output::new(reply, path) })
    }
}

/// Print the page to a PDF file.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "pdf", example = "tabhand pdf")]
pub struct Pdf {}

impl Command for Pdf {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        let reply = cli.send(&screenshot::Pdf::default())?;
        let text = format!("PDF: {}", inline(&reply["path"]));
        Ok(Output { warning: reply.get("note").map(inline), ..Output::new(reply, text) })
    }
}

/// Outline an element for three seconds.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "highlight", example = "tabhand highlight e12")]
pub struct Highlight {
    /// the element
    #[argh(positional, arg_name = "ref")]
    reference: Ref,
}

impl Command for Highlight {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        let reply = cli.send(&screenshot::Highlight { reference: Some(self.reference), ..Default::default() })?;
        Ok(Output::new(reply, format!("highlighted {}", self.reference)))
    }
}
