//! A video of a tab.

use super::{Output, Reach, Simple};
use crate::api::{StartVideo, StopVideo};

impl Simple for StartVideo {
    const REACH: Reach = Reach::Tab;

    fn output(&self, _: Self::Reply) -> Output {
        Output::new("")
    }
}

impl Simple for StopVideo {
    const REACH: Reach = Reach::Tab;

    fn output(&self, _: Self::Reply) -> Output {
        Output::new("")
    }
}

pub type VideoCommand = StartVideo;
