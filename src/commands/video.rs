//! `video start` and `video stop`.

use argh::{ArgsInfo, FromArgs};

use super::out_file::OutFile;
use super::{Command, Context, Next, Output, Reach, Simple, path_line, subcommands};
use crate::api::{Request, Result, StartVideo, StopVideo};

/// Record a video of the tab.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "video", example = "tabhand video start\ntabhand video stop --out checkout.mp4")]
pub struct VideoCommand {
    #[argh(subcommand)]
    command: OfVideo,
}

impl Command for VideoCommand {
    fn reach(&self) -> Reach {
        self.command.reach()
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        self.command.start(cx)
    }
}

subcommands! { OfVideo: StartVideo, StopVideoCommand }

impl Simple for StartVideo {
    const REACH: Reach = Reach::Tab;

    fn output(&self, reply: Self::Reply) -> Output {
        Output::new("video started").warning(&reply.note)
    }
}

/// End the video, and save it as an MP4 file.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "stop", example = "tabhand video stop --out checkout.mp4")]
struct StopVideoCommand {
    /// where to save it (default: the recordings folder)
    #[argh(option, arg_name = "file")]
    out: Option<String>,
}

impl Command for StopVideoCommand {
    fn reach(&self) -> Reach {
        Reach::Tab
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        StopVideo { path: self.out.clone(), inline: false }.check()?;
        let out = OutFile::new(cx, self.out)?;
        cx.send_then(StopVideo { path: out.for_daemon(), inline: out.is_far() }, move |_, mut reply, json| {
            let video = &mut reply.rest;
            out.receive(&mut video.saved.path, &mut video.saved.moved_aside, video.file_base64.take())?;
            let output = Output::new(format!("VIDEO:{}", path_line(&reply.saved.path)))
                .warning(&reply.saved.note)
                .moved_aside(reply.saved.moved_aside.as_ref());
            Ok(Next::Print(if out.is_ours() { output.with_json(&reply) } else { output.or_json(json) }))
        })
    }
}
