//! `annotations`.

use super::{Output, Reach, Simple, listing, path_line};
use crate::api::{Annotation, ListAnnotations};
use crate::text::quote::{one_line, quoted};

impl Simple for ListAnnotations {
    const REACH: Reach = Reach::Profile;

    fn output(&self, reply: Self::Reply) -> Output {
        Output::new(listing(&reply.annotations, "No annotations. A person saves them in `tabhand view`.", describe))
    }
}

fn describe(Annotation { path, node_path, created_at, markup }: &Annotation) -> String {
    let on_node = node_path.as_deref().map(|path| format!("{} (on the node)", path.display()));
    let mut lines = vec![
        path.as_deref().map(path_line).or(on_node).unwrap_or_default(),
        format!("{}, tab {}, {created_at}", markup.url, markup.target_id),
    ];
    lines.extend((!markup.note.is_empty()).then(|| format!("note: {}", markup.note)));
    lines.extend(markup.refs.iter().map(|it| format!("- {} {} [ref={}]", it.role, quoted(&it.name), it.r#ref)));
    lines.iter().map(|line| one_line(line)).collect::<Vec<_>>().join("\n  ")
}
