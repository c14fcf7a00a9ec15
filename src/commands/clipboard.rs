//! What a page copied.

use super::{Output, Reach, Simple};
use crate::api::ReadClipboard;

impl Simple for ReadClipboard {
    const REACH: Reach = Reach::Tab;

    fn output(&self, reply: Self::Reply) -> Output {
        Output::new(reply.rest.text).warning(reply.rest.note)
    }
}
