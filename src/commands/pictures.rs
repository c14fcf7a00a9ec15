//! Commands that show the page as a person sees it.

use argh::{ArgsInfo, FromArgs};

use super::{Command, Context, Next, Output, Reach, Simple, path_line};
use crate::api::values::choice::choice;
use crate::api::values::clip::Clip;
use crate::api::{Highlight, ImageType, Locator, Pdf, Result, Screenshot};

/// Save a picture of the viewport, the page, a region or one element, and print its path.
#[derive(FromArgs, ArgsInfo)]
#[argh(
    subcommand,
    name = "screenshot",
    example = "tabhand screenshot --labels\ntabhand screenshot --ref e12\ntabhand screenshot --clip 0,0,400,300"
)]
#[argh(note = "The file is deleted after 7 days, or sooner among thousands. Copy one that you want to keep.")]
pub struct ScreenshotCommand {
    /// the tab, not a file to write (default: the current tab)
    #[argh(positional)]
    tab: Option<String>,
    /// capture the whole page
    #[argh(switch)]
    full_page: bool,
    /// capture this element
    #[argh(option, long = "ref", arg_name = "target")]
    element: Option<Locator>,
    /// capture the first match of this selector
    #[argh(option, long = "element", arg_name = "css")]
    selector: Option<String>,
    /// capture this region, in the pixels of click-coords
    #[argh(option, arg_name = "x,y,w,h")]
    clip: Option<Clip>,
    /// draw each ref on the picture
    #[argh(switch)]
    labels: bool,
    /// png or jpeg (default: png)
    #[argh(option, long = "type", from_str_fn(choice))]
    image_type: Option<ImageType>,
}

impl Command for ScreenshotCommand {
    fn reach(&self) -> Reach {
        Reach::Tab
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        let Self { tab, full_page, element, selector, clip, labels, image_type } = self;
        let request = Screenshot { full_page, element, selector, clip, labels, image_type };
        cx.with_tab(tab)?.with_patience_as_timeout().send(request, |_, reply| {
            Output::new(path_line(&reply.path)).warning([reply.scale_line()]).warning(&reply.note)
        })
    }
}

impl Simple for Pdf {
    const REACH: Reach = Reach::Tab;

    fn output(&self, reply: Self::Reply) -> Output {
        Output::new(format!("PDF: {}", path_line(&reply.path))).warning(&reply.note)
    }
}

impl Simple for Highlight {
    const REACH: Reach = Reach::Tab;

    fn output(&self, reply: Self::Reply) -> Output {
        Output::new(format!("highlighted {}", reply.line().unwrap_or_else(|| self.element.to_string())))
    }
}

pub type PdfCommand = Pdf;
