//! Commands that show the page as a person sees it.

use argh::{ArgsInfo, FromArgs};
use data_encoding::BASE64;

use super::out_file::OutFile;
use super::{Command, Context, Next, Output, Reach, Simple, path_line};
use crate::api::request::require;
use crate::api::values::choice::choice;
use crate::api::values::clip::Clip;
use crate::api::{Highlight, ImageType, Locator, Pdf, Request, Result, Screenshot, ScreenshotReply};

/// Save a picture of the viewport, the page, a region or one element, and print its path.
#[derive(FromArgs, ArgsInfo)]
#[argh(
    subcommand,
    name = "screenshot",
    example = "tabhand screenshot --labels\ntabhand screenshot --ref e12\ntabhand screenshot --clip 0,0,400,300\n\
               tabhand screenshot --out before.png\ntabhand screenshot --compare before.png"
)]
#[argh(note = "Without --out, the file is deleted after 7 days, or sooner among thousands.")]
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
    /// png or jpeg (default: as the name of --out ends, or png)
    #[argh(option, long = "type", from_str_fn(choice))]
    image_type: Option<ImageType>,
    /// where to save it
    #[argh(option, arg_name = "file")]
    out: Option<String>,
    /// say where it differs from this earlier picture, and fail if it does
    #[argh(option, arg_name = "file")]
    compare: Option<String>,
    /// how many percent of the pixels may differ (default: 0)
    #[argh(option, arg_name = "percent")]
    threshold: Option<f64>,
}

impl Command for ScreenshotCommand {
    fn reach(&self) -> Reach {
        Reach::Tab
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        let Self { tab, full_page, element, selector, clip, labels, image_type, out, compare, threshold } = self;
        require(compare.as_ref().is_none_or(|name| !name.trim().is_empty()), "the name after --compare is empty")?;
        require(threshold.is_none() || compare.is_some(), "--threshold goes only with --compare")?;
        let mut request =
            Screenshot { full_page, element, selector, clip, labels, image_type, ..Screenshot::default() };
        (request.path, request.compare, request.threshold) = (out.clone(), compare, threshold);
        request.check()?;
        let out = OutFile::new(cx, out)?;
        (request.image_type, request.path, request.inline) = (request.wanted_type(), out.for_daemon(), out.is_ours());
        if let Some(files) = cx.surroundings.own_files()
            && let Some(name) = request.compare.take()
        {
            let earlier = files.read_bytes(name.as_ref(), files.max_picture_bytes())?;
            // The daemon would take an empty text for no picture, and compare nothing.
            require(!earlier.is_empty(), format!("cannot compare with {name}: it is empty"))?;
            request.compare_base64 = Some(BASE64.encode(&earlier));
        }
        cx.with_tab(tab)?.with_patience_as_timeout().send_then(request, move |_, mut reply, json| {
            let shot = &mut reply.rest;
            out.receive(&mut shot.path, &mut shot.moved_aside, shot.file_base64.take())?;
            if !out.is_ours() {
                return Ok(Next::Print(shown(shot).or_json(json)));
            }
            shot.expires = ScreenshotReply::KEPT.into();
            Ok(Next::Print(shown(shot).with_json(&reply)))
        })
    }
}

fn shown(shot: &ScreenshotReply) -> Output {
    let mut output = Output::new(path_line(&shot.path));
    match &shot.comparison {
        Some(comparison) => {
            let mut lines = vec![output.text];
            lines.extend(comparison.matches.then(|| comparison.verdict()));
            lines.extend(comparison.places());
            lines.extend(shot.diff_path.as_deref().map(|path| format!("DIFF:{}", path_line(path))));
            (output.text, output.failure) = (lines.join("\n"), (!comparison.matches).then(|| comparison.verdict()));
        }
        None => output = output.warning([shot.scale_line()]),
    }
    output.warning(&shot.note).moved_aside(shot.moved_aside.as_ref())
}

/// Print the page to a PDF file.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "pdf", example = "tabhand pdf\ntabhand pdf --out invoice.pdf")]
pub struct PdfCommand {
    /// where to save it (default: the media folder)
    #[argh(option, arg_name = "file")]
    out: Option<String>,
}

impl Command for PdfCommand {
    fn reach(&self) -> Reach {
        Reach::Tab
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        Pdf { path: self.out.clone(), inline: false }.check()?;
        let out = OutFile::new(cx, self.out)?;
        cx.send_then(Pdf { path: out.for_daemon(), inline: out.is_far() }, move |_, mut reply, json| {
            let pdf = &mut reply.rest;
            out.receive(&mut pdf.path, &mut pdf.moved_aside, pdf.file_base64.take())?;
            let output = Output::new(format!("PDF: {}", path_line(&pdf.path)));
            let output = output.warning(&pdf.note).moved_aside(pdf.moved_aside.as_ref());
            Ok(Next::Print(if out.is_ours() { output.with_json(&reply) } else { output.or_json(json) }))
        })
    }
}

impl Simple for Highlight {
    const REACH: Reach = Reach::Tab;

    fn output(&self, reply: Self::Reply) -> Output {
        Output::new(format!("highlighted {}", reply.line().unwrap_or_else(|| self.element.to_string())))
    }
}
