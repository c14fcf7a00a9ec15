//! The tools that a page offers through WebMCP.

use super::{Output, Reach, Simple};
use crate::api::{CallPageTool, ListPageTools};

impl Simple for ListPageTools {
    const REACH: Reach = Reach::Tab;

    fn output(&self, _: Self::Reply) -> Output {
        Output::new("")
    }
}

impl Simple for CallPageTool {
    const REACH: Reach = Reach::Tab;

    fn output(&self, _: Self::Reply) -> Output {
        Output::new("")
    }
}

pub type CallCommand = CallPageTool;
