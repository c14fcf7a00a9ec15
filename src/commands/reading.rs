//! `look`, `text` and `get`.

use super::{Output, Reach, Simple};
use crate::api::{ElementFacts, GetElement, Look, ReadText, ReadTextReply, Rect};
use crate::text::quote::{inert, one_line, quoted};

impl Simple for Look {
    const REACH: Reach = Reach::Tab;

    fn output(&self, reply: Self::Reply) -> Output {
        Output::new(reply.rest.view)
    }
}

impl Simple for ReadText {
    const REACH: Reach = Reach::Tab;

    fn output(&self, reply: Self::Reply) -> Output {
        let ReadTextReply { text, next_offset, note, .. } = reply.rest;
        let cut = next_offset.map(|next| format!("the text was cut; go on with --offset {next}"));
        Output::new(text).warning(note.into_iter().chain(cut).reduce(|note, cut| format!("{note}; {cut}")))
    }
}

impl Simple for GetElement {
    const REACH: Reach = Reach::Tab;

    fn output(&self, reply: Self::Reply) -> Output {
        let ElementFacts {
            role,
            tag,
            name,
            value,
            text,
            error,
            states,
            visible,
            r#box,
            attributes,
            attributes_left_out,
            ..
        } = reply.rest.facts;
        let mut lines = vec![format!("role: {}", one_line(&role)), format!("tag: {}", one_line(&tag))];
        let unless_empty = |text: String| Some(text).filter(|text| !text.is_empty());
        let texts =
            [("name", Some(name)), ("value", value), ("text", unless_empty(text)), ("error", unless_empty(error))];
        lines.extend(texts.into_iter().filter_map(|(field, text)| Some(format!("{field}: {}", quoted(&text?)))));
        let states = [if visible { "visible" } else { "hidden" }.to_owned()].into_iter().chain(states);
        lines.push(format!("states: {}", one_line(&states.collect::<Vec<_>>().join(", "))));
        let Rect { x, y, width, height } = r#box;
        lines.push(format!("box: x={x:.0} y={y:.0} width={width:.0} height={height:.0}"));
        lines.extend(attributes.iter().map(|(name, value)| format!("@{}: {}", inert(name), quoted(value))));
        lines.extend(attributes_left_out.map(|more| format!("and {more} more attribute(s)")));
        Output::new(lines.join("\n"))
    }
}
