//! What the live view needs to know of a page, beyond its picture.

use std::sync::Arc;

use futures_util::future::select_ok;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Purpose, Request};
use crate::api::values::refs::Ref;
use crate::api::{Failure, Rect, Result, VisibleElement};
use crate::page::Tab;
use crate::runtime::deadline::Deadline;
use crate::runtime::join::join_all;
use crate::runtime::order::Order;
use crate::snapshot::{Node, Subject};
use crate::text::quote::abridged;

const LONGEST_NAME: usize = 120;

impl Tab {
    /// Every element with a ref that can be seen now, in all frames.
    pub async fn survey(self: &Arc<Self>, deadline: Deadline) -> Result<Vec<VisibleElement>> {
        let request = Request { purpose: Purpose::Comparison, ..Request::default() };
        let nodes = self.outline(&Subject::default(), request, deadline).await?.outline.nodes;
        let mut keyed: Vec<_> = nodes.iter().filter_map(|node| Some((node.reference()?, node))).collect();
        keyed.order_by_key(|(_, node)| node.frame);
        let frames = keyed.chunk_by(|(_, a), (_, b)| a.frame == b.frame).map(|nodes| self.survey_frame(nodes));
        // A frame that has gone meanwhile has nothing to show.
        Ok(join_all(frames).await.into_iter().flatten().flatten().collect())
    }

    async fn survey_frame(self: &Arc<Self>, nodes: &[(Ref, &Node)]) -> Result<Vec<VisibleElement>> {
        let world = self.element(&nodes[0].0).await?.world;
        let keys: Vec<_> = nodes.iter().map(|(_, node)| node.key).collect();
        let boxes: Vec<Option<Rect>> = world.call("survey.exposedBoxes", (keys,)).await?;
        let (exposed, boxes): (Vec<_>, _) =
            nodes.iter().zip(boxes).filter_map(|(node, rect)| Some((node, rect?))).unzip();
        let boxes = self.boxes_in_viewport(&world, boxes).await?;
        let elements = exposed.into_iter().zip(boxes).map(|(&(r#ref, node), bounds)| {
            let name = if node.name.is_empty() && !node.has_value() { &node.text } else { &node.name };
            VisibleElement {
                r#ref,
                role: node.role.to_string(),
                name: abridged(name, LONGEST_NAME).to_string(),
                bounds,
            }
        });
        Ok(elements.collect())
    }

    /// Asks every frame at once, and takes the first answer that is not null.
    pub async fn ask_any_frame<T: DeserializeOwned + 'static>(
        self: &Arc<Self>,
        function: &str,
        args: impl Serialize + Sync,
    ) -> Option<T> {
        let frames = self.frames();
        let answers = frames.iter().map(|frame| {
            Box::pin(async {
                self.world(frame).await?.call::<Option<T>>(function, &args).await?.ok_or(Failure::document_gone())
            })
        });
        select_ok(answers).await.ok().map(|(answer, _)| answer)
    }
}
