//! Finds words in a page, and gives each match's own line: its row, or its label with its value.

use std::collections::{BTreeMap, HashMap};

use super::part::{self, Detail, Joint, Part, apart};
use super::shape::is_hidden;
use super::{Line, Sort, View, layout};
use crate::runtime::order::Order;
use crate::snapshot::line;
use crate::snapshot::{Node, Options, Outline};
use crate::text::quote::{abridged, quoted};

/// A longer text is cut down to the part around the match.
const MAX_EXCERPT_CHARS: usize = 200;
const MAX_CONTEXT_CHARS: usize = 80;
const MAX_COLUMNS_CHARS: usize = 200;
/// A text this short beside a match is its label or its value.
const LABEL_CHARS: usize = 80;
/// How far into an element its match is looked for.
const MOST_INNER: usize = 1000;

/// The lines that show the matches, and how many matches there are. A `|` separates alternatives.
pub fn matches(outline: &Outline, options: &Options, query: &str) -> (Vec<line::Line>, usize) {
    let query = query.to_lowercase();
    let mut alternatives: Vec<Vec<&str>> = query.split('|').map(|part| part.split_whitespace().collect()).collect();
    alternatives.retain(|words| !words.is_empty());
    if alternatives.is_empty() {
        alternatives.push(query.split_whitespace().collect());
    }
    let detail = Detail::Match { urls: options.urls };
    let view = layout::lay_out(outline, detail);
    let search = Search::new(&view, detail, options.interactive, alternatives.concat());
    let mut found: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (line, node) in alternatives.iter().flat_map(|words| search.find(words)) {
        found.entry(line).or_default().push(node);
    }
    for nodes in found.values_mut() {
        nodes.order();
        nodes.dedup();
    }
    let count = found.values().map(Vec::len).sum();
    let (mut last_table, mut last_place) = (None, None);
    let written = found.into_iter().flat_map(|(line, nodes)| search.split(line, nodes)).map(|(line, nodes)| {
        let parts = search.parts_for(line, &nodes);
        let table = view.lines[line].parent.filter(|_| view.lines[line].sort == Sort::Row).unwrap_or(line);
        let columns = (last_table.replace(table) != Some(table) && table != line).then(|| search.columns(table));
        let place = Some(search.place(line)).filter(|place| !place.is_empty() && search.has_twin(line, &nodes));
        let is_as_above = std::mem::replace(&mut last_place, place.clone()) == place;
        let place = place.map(|place| if is_as_above { "as above".to_owned() } else { place });
        let remark = place.into_iter().chain(columns.flatten()).reduce(|one, other| format!("{one}; {other}"));
        let remark = remark.map(|it| format!(" ({it})")).unwrap_or_default();
        line::Line::Written(view.written(view.write_parts(&parts) + &remark, &parts))
    });
    (written.collect(), count)
}

struct Search<'a> {
    view: &'a View<'a>,
    detail: Detail,
    only_controls: bool,
    words: Vec<&'a str>,
    /// For each line, the last heading before it.
    headings: Vec<Option<usize>>,
    /// How many lines of no record have a part with this text, and how many records read so.
    counts: HashMap<String, usize>,
}

impl<'a> Search<'a> {
    fn new(view: &'a View<'a>, detail: Detail, only_controls: bool, words: Vec<&'a str>) -> Self {
        let mut heading = None;
        let before = |line: &Line| {
            let own = line.nodes.clone().rfind(|&at| view.node(at).is("heading") && !line.is_record());
            let last = heading;
            heading = own.or(last);
            last
        };
        let mut counts: HashMap<String, usize> = HashMap::new();
        for (index, line) in view.lines.iter().enumerate() {
            let texts = line.parts.iter().map(|part| part.text.clone());
            texts
                .chain((line.parts.len() > 1).then(|| view.wording(index)))
                .for_each(|text| *counts.entry(text).or_default() += 1);
        }
        Self { view, detail, only_controls, words, headings: view.lines.iter().map(before).collect(), counts }
    }

    /// Lines and their nodes that hold every word. If there are none, those that hold some words and have the rest in
    /// their line, their group or their heading.
    fn find(&self, words: &[&str]) -> Vec<(usize, usize)> {
        let (mut whole, mut partial) = (Vec::new(), Vec::new());
        for (index, line) in self.view.lines.iter().enumerate() {
            let mut hidden_until = 0;
            for at in line.nodes.clone() {
                let node = self.view.node(at);
                if at >= hidden_until && is_hidden(node) && !node.details().folded {
                    hidden_until = self.view.outline.subtree(at).end;
                }
                if at < hidden_until || (self.only_controls && !node.is_actionable()) {
                    continue;
                }
                let text = searchable(node);
                let missing: Vec<&str> = words
                    .iter()
                    .copied()
                    .filter(|word| !text.contains(word) && !is_role_state_or_ref(word, node))
                    .collect();
                if missing.is_empty() {
                    whole.push((index, at));
                } else if missing.len() < words.len() {
                    partial.push((index, at, missing));
                }
            }
        }
        if !whole.is_empty() {
            return whole;
        }
        let in_line = |line: usize| self.view.wording(line).to_lowercase();
        let around = |line: usize| format!("{} {}", in_line(line), self.place(line).to_lowercase());
        let with = |context: &dyn Fn(usize) -> String| -> Vec<(usize, usize)> {
            let lines = partial.chunk_by(|one, other| one.0 == other.0).map(|nodes| (context(nodes[0].0), nodes));
            let fitting = lines.flat_map(|(context, nodes)| {
                nodes.iter().filter(move |(.., missing)| missing.iter().all(|word| context.contains(word)))
            });
            fitting.map(|&(line, node, _)| (line, node)).collect()
        };
        Some(with(&in_line)).filter(|found| !found.is_empty()).unwrap_or_else(|| with(&around))
    }

    /// Controls that only happen to share a line get one each.
    fn split(&self, line: usize, nodes: Vec<usize>) -> Vec<(usize, Vec<usize>)> {
        if !matches!(self.view.lines[line].sort, Sort::Plain | Sort::Head) {
            return vec![(line, nodes)];
        }
        let is_apart = |at: &usize| self.view.node(*at).is_control() && !self.view.node(*at).details().folded;
        nodes.chunk_by(|one, other| !is_apart(one) && !is_apart(other)).map(|nodes| (line, nodes.to_vec())).collect()
    }

    /// A record whole. Of any other line, the matches and the short texts beside them.
    fn parts_for(&self, index: usize, nodes: &[usize]) -> Vec<Part> {
        let (view, line) = (self.view, &self.view.lines[index]);
        let is_match = |part: &Part| {
            let holds = |outer: usize, inner| {
                outer < inner && view.outline.descendants(outer).take(MOST_INNER).any(|at| at == inner)
            };
            let has_own_part = |node: usize| line.parts.iter().any(|part| part.node == node);
            nodes.iter().any(|&node| {
                node == part.node || holds(node, part.node) || (holds(part.node, node) && !has_own_part(node))
            })
        };
        let is_text = |part: &Part| !view.node(part.node).is_control() && part.text.len() <= LABEL_CHARS;
        let is_whole = line.is_record() || matches!(line.sort, Sort::Table { .. }) || !line.parts.iter().any(is_match);
        let is_kept = |at: usize| {
            let beside = [at.checked_sub(1), Some(at + 1)].into_iter().filter_map(|at| line.parts.get(at?));
            // A label's value may be a control.
            let belongs = |other: &Part| {
                is_match(other) && (is_text(&line.parts[at]) || (is_text(other) && other.node < line.parts[at].node))
            };
            is_whole || is_match(&line.parts[at]) || beside.into_iter().any(belongs)
        };
        let kept: Vec<&Part> = (0..line.parts.len()).filter(|&at| is_kept(at)).map(|at| &line.parts[at]).collect();
        let mut parts = if kept.len() == line.parts.len() { line.parts.clone() } else { apart(&kept) };
        let control = parts.iter().position(|part| view.node(part.node).is_control() && nodes.contains(&part.node));
        for part in parts.iter_mut().filter(|part| part.ref_at.is_none() && nodes.binary_search(&part.node).is_ok()) {
            let node = view.node(part.node);
            if let Some(excerpt) = excerpt(node, &self.words).filter(|_| !line.is_record()) {
                part.text = Part::words(part.node, node, &excerpt).text;
            }
            part.ref_at = (node.key != 0 && !part.text.is_empty() && control.is_none()).then_some(part.text.len());
        }
        // A script takes a line's first ref for that of the match.
        if let Some(at) = control.filter(|&at| parts[..at].iter().any(|part| part.ref_at.is_some())) {
            let place = Part { joint: parts[at].joint, ..Part::sign(parts[at].node, "_") };
            let found = std::mem::replace(&mut parts[at], place);
            parts[0].joint = Joint::Colon;
            parts.insert(0, Part { text: found.text + " in", ..found });
        }
        let options = nodes.iter().filter(|&&at| view.node(at).details().folded);
        parts.extend(options.map(|&at| Part::element(view.outline, at, view.node(at).title(), "", self.detail)));
        parts.extend(self.value_under(index).into_iter().flatten());
        parts
    }

    /// The next line, if this one is a bare label and that is its value.
    fn value_under(&self, index: usize) -> Option<Vec<Part>> {
        let (view, line, next) = (self.view, &self.view.lines[index], self.view.lines.get(index + 1)?);
        let ([label], [value]) = (&line.parts[..], &next.parts[..]) else { return None };
        let has_digit = |part: &Part| view.node(part.node).title().contains(|letter: char| letter.is_ascii_digit());
        let is_figure = has_digit(value) && !has_digit(label) && !view.node(value.node).is("heading");
        let are_short = label.text.len().max(value.text.len()) <= LABEL_CHARS;
        let are_texts = [label, value].iter().all(|part| !view.node(part.node).is_control());
        (line.parent == next.parent && is_figure && are_short && are_texts)
            .then(|| vec![Part { joint: Joint::Dot, ..value.clone() }])
    }

    fn has_twin(&self, index: usize, nodes: &[usize]) -> bool {
        let line = &self.view.lines[index];
        let is_repeated = |text: &String| self.counts.get(text).is_some_and(|count| *count > 1);
        let mut matched = line.parts.iter().filter(|part| nodes.contains(&part.node));
        if line.is_record() {
            is_repeated(&self.view.wording(index))
        } else {
            matched.any(|part| is_repeated(&part.text))
        }
    }

    /// The group that a line is in, and the heading that it is under.
    fn place(&self, index: usize) -> String {
        let view = self.view;
        let heads = [index]
            .into_iter()
            .chain(view.ancestors(index))
            .filter(|&head| view.lines[head].sort != Sort::Plain && !view.lines[head].is_record());
        let group = heads
            .map(|head| view.node(view.lines[head].origin))
            .find(|node| !node.name.is_empty() || super::shape::is_region(node));
        let heading = self.headings[index]
            .map(|at| view.node(at).title())
            .filter(|title| group.is_none_or(|group| *group.name != **title));
        let short = |text: &str| quoted(&abridged(text, MAX_CONTEXT_CHARS));
        let group = group.map(|node| {
            if node.name.is_empty() {
                format!("in {}", node.role)
            } else {
                format!("in {} {}", node.role, short(&node.name))
            }
        });
        group.into_iter().chain(heading.map(|title| format!("under {}", short(title)))).collect::<Vec<_>>().join(", ")
    }

    fn columns(&self, table: usize) -> Option<String> {
        let head = &self.view.lines[table];
        let title = |part: &Part| Part {
            joint: part.joint,
            ..Part::words(
                part.node,
                self.view.node(part.node),
                if part.text.len() > 1 { self.view.node(part.node).title() } else { &part.text },
            )
        };
        let mut text = String::new();
        part::write(&mut text, self.view.outline, &head.content().iter().map(title).collect::<Vec<_>>(), false);
        (matches!(head.sort, Sort::Table { .. }) && head.parts.len() > 1)
            .then(|| format!("columns: {}", abridged(&text, MAX_COLUMNS_CHARS)))
    }
}

/// Roles, states and refs must match exactly, or "tab" would find every table.
fn is_role_state_or_ref(word: &str, node: &Node) -> bool {
    (node.is(word) && word != "text")
        || node.has_state(word)
        || (word.starts_with(['e', 'f']) && word.parse().ok().is_some_and(|named| node.reference() == Some(named)))
}

fn searchable(node: &Node) -> String {
    let details = node.details();
    [&*node.name, &node.text, &details.hint, &details.placeholder, &details.error, &details.label]
        .into_iter()
        .chain([details.suggestions.as_str()])
        .collect::<Vec<_>>()
        .join("\n")
        .to_lowercase()
}

/// The part of a long text around the first word that it holds.
fn excerpt(node: &Node, words: &[&str]) -> Option<String> {
    if node.text.len() <= MAX_EXCERPT_CHARS || node.has_value() {
        return None;
    }
    let lower = node.text.to_lowercase();
    let at = lower.find(&words.join(" ")).or_else(|| words.iter().find_map(|word| lower.find(word)))?;
    let skipped = lower[..at].chars().count().saturating_sub(MAX_EXCERPT_CHARS / 3);
    let rest: String = node.text.chars().skip(skipped).collect();
    Some(format!("{}{}", if skipped > 0 { "…" } else { "" }, abridged(&rest, MAX_EXCERPT_CHARS)))
}
