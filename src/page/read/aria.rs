//! The browser's own accessibility tree of the main frame.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde_json::Value;

use super::document::Described;
use super::documents;
use crate::api::values::refs::Ref;
use crate::api::{AriaNode, Failure, FailureKind, Result};
use crate::cdp::protocol::accessibility::{self, AXNode, AXValue};
use crate::page::Tab;

/// Always the same length, because a password's length is secret too.
const MASK: &str = "••••••••";
/// A shorter value would be found in ordinary words.
const SHORTEST_SECRET: usize = 4;

impl Tab {
    /// The first `limit` nodes, in document order.
    pub async fn aria_nodes(self: &Arc<Self>, limit: usize) -> Result<Vec<AriaNode>> {
        loop {
            let before = self.read(documents);
            match self.read_aria(limit).await {
                Err(Failure { kind: FailureKind::DocumentGone, .. }) => self.documents_changed(&before).await,
                result => return result,
            }
        }
    }

    async fn read_aria(self: &Arc<Self>, limit: usize) -> Result<Vec<AriaNode>> {
        let frame = self.main_frame();
        let world = self.world(&frame).await?;
        world.find_secrets().await?;
        let tree = self.session.send(accessibility::GetFullAXTree::default()).await?.nodes;
        let secrets: Vec<Described> = world.call_for_nodes("read/page.secretFields").await?;
        let secrets: HashSet<_> = secrets.into_iter().map(|field| field.value.backend_node_id).collect();
        let is_secret = |node: &AXNode| node.backend_dom_node_id.is_some_and(|id| secrets.contains(&id));
        // The value of a revealed password field may be part of another element's name.
        let values = tree.iter().filter(|node| is_secret(node)).map(|node| text_of(node.value.as_ref()));
        let values: Vec<_> = values.filter(|value| value.len() >= SHORTEST_SECRET).collect();
        let masked = |text: String| values.iter().fold(text, |text, value| text.replace(value, MASK));
        let shown = in_order(&tree, limit, is_secret);
        let refs = self.ax_refs(frame.document, shown.iter().map(|(node, _)| node.backend_dom_node_id))?;
        let describe = |((node, depth), reference): ((&AXNode, usize), Ref)| {
            let value = text_of(node.value.as_ref());
            AriaNode {
                reference,
                role: text_of(node.role.as_ref()),
                name: masked(text_of(node.name.as_ref())),
                value: if is_secret(node) && !value.is_empty() { MASK.to_owned() } else { value },
                description: masked(text_of(node.description.as_ref())),
                node: node.backend_dom_node_id.map(|id| id.0),
                depth,
            }
        };
        Ok(shown.into_iter().zip(refs).map(describe).collect())
    }
}

/// Each node with its depth. The text inside a secret field is left out.
fn in_order(tree: &[AXNode], limit: usize, is_secret: impl Fn(&AXNode) -> bool) -> Vec<(&AXNode, usize)> {
    let mut unvisited: HashMap<_, _> = tree.iter().skip(1).map(|node| (&node.node_id, node)).collect();
    let mut pending: Vec<_> = tree.first().map(|root| (root, 0)).into_iter().collect();
    let mut ordered = Vec::new();
    while let Some((node, depth)) = pending.pop().filter(|_| ordered.len() < limit) {
        ordered.push((node, depth));
        let children = node.child_ids.iter().flatten().rev().filter(|_| !is_secret(node));
        pending.extend(children.filter_map(|id| Some((unvisited.remove(id)?, depth + 1))));
    }
    ordered
}

fn text_of(value: Option<&AXValue>) -> String {
    match value.and_then(|value| value.value.as_ref()) {
        Some(Value::String(text)) => text.clone(),
        Some(Value::Null) | None => String::new(),
        Some(other) => other.to_string(),
    }
}
