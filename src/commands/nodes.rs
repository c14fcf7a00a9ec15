//! `nodes`.

use super::{Output, Reach, Simple, listing};
use crate::api::{ListNodes, NodeInfo};
use crate::text::quote::one_line;

impl Simple for ListNodes {
    const REACH: Reach = Reach::Profile;

    fn output(&self, reply: Self::Reply) -> Output {
        Output::new(listing(
            &reply.nodes,
            "No nodes are connected.",
            |NodeInfo { name, has_browser, platform, version }| {
                one_line(&format!(
                    "{name}: {platform}, tabhand {version}{}",
                    if *has_browser { "" } else { " [no browser]" }
                ))
            },
        ))
    }
}
