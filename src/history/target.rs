//! How a replay finds an element again: by our name for it, and by a Playwright locator.

use super::playwright::string;
use crate::api::Name;
use crate::snapshot::Node;
use crate::snapshot::naming::{Finder, is_record, is_toggle};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Control {
    #[default]
    Other,
    Toggle,
    /// A `<select>`.
    NativeList,
    DrawnList,
}

#[derive(Clone, Default)]
pub struct Target {
    pub(super) name: Option<Name>,
    pub(super) control: Control,
    /// The calls that lead from the page into the element's frame, and from there to the element.
    frames: String,
    locator: Option<String>,
}

impl Target {
    pub fn name(&self) -> Option<&Name> {
        self.name.as_ref()
    }

    pub fn of(finder: &Finder<'_>, index: usize, name: Option<Name>) -> Self {
        let node = &finder.nodes[index];
        let has_own_options = finder.nodes[finder.subtree(index)].iter().any(|below| below.details().folded);
        let control = match &*node.role {
            _ if is_toggle(node) => Control::Toggle,
            "listbox" if node.details().kind.starts_with("select.") => Control::NativeList,
            _ if has_own_options => Control::NativeList,
            "combobox" if node.details().kind.starts_with("input.") => Control::Other,
            "combobox" => Control::DrawnList,
            _ => Control::Other,
        };
        let owners: Vec<_> = finder.line(index).skip(1).filter(|&at| finder.nodes[at].is("iframe")).collect();
        let step_in = |&owner: &usize| {
            let is_peer = |node: &&Node| node.is("iframe") && node.frame == finder.nodes[owner].frame;
            format!(
                ".locator('iframe:visible').nth({}).contentFrame()",
                finder.nodes[..owner].iter().filter(is_peer).count()
            )
        };
        Self { name, control, frames: owners.iter().rev().map(step_in).collect(), locator: locator(finder, index) }
    }

    /// For an element that is not there to be looked at.
    pub(super) fn guessed(name: &Name) -> Self {
        let text = string(&name.own.stretches.concat());
        let locator = match name.own.role.filter(|role| has_locator(role)) {
            Some(role) => format!(".getByRole('{role}', {{ name: {text} }})"),
            None => format!(".getByText({text})"),
        };
        Self { name: Some(name.clone()), locator: Some(locator), ..Self::default() }
    }

    pub fn is_complete(&self) -> bool {
        self.locator.is_some()
    }

    pub fn with_selector(self, selector: Option<String>) -> Self {
        Self { locator: selector.map(|selector| format!(".locator({})", string(&selector))), ..self }
    }

    pub(super) fn frame(&self) -> String {
        format!("page{}", self.frames)
    }

    pub(super) fn locator(&self) -> Option<String> {
        Some(format!("{}{}", self.frame(), self.locator.as_ref()?))
    }
}

fn has_locator(role: &str) -> bool {
    !matches!(role, "text" | "generic" | "paragraph" | "iframe" | "pdf" | "canvas" | "audio" | "video")
}

/// By role and name, within a row if need be. `None` where Playwright would read the element otherwise than we do.
fn locator(finder: &Finder<'_>, index: usize) -> Option<String> {
    let (nodes, node) = (finder.nodes, &finder.nodes[index]);
    let details = node.details();
    // We give a role to an editor and to a date field, and show a hidden box in its label's place.
    let has_other_role = details.states.iter().any(|state| state.starts_with("type=") && state != "type=password")
        || details.clues.iter().any(|clue| clue.starts_with("hidden-"))
        || (node.is("textbox") && !["", "input", "textarea"].contains(&details.kind.split('.').next()?));
    if node.name.is_empty() || !(node.has_control_role() || node.is("heading")) || has_other_role {
        return None;
    }
    // An icon font's glyph is a part of the name for Playwright, so the name is given whole only if it has to be.
    let lower = node.name.to_lowercase();
    let is_kin = |other: &&Node| other.role == node.role && other.frame == node.frame;
    let kin =
        |among: &[Node], is_like: &dyn Fn(&Node) -> bool| among.iter().filter(is_kin).filter(|it| is_like(it)).count();
    let holds_name = |other: &Node| other.name.len() >= node.name.len() && other.name.to_lowercase().contains(&lower);
    let exact = if kin(nodes, &holds_name) > 1 { ", exact: true" } else { "" };
    let own = format!(".getByRole('{}', {{ name: {}{exact} }})", node.role, string(&node.name));
    let is_twin = |other: &Node| other.name == node.name;
    if kin(nodes, &is_twin) == 1 {
        return Some(own);
    }
    // Any of the links to one page will do. A CSS path would break if a feed came in another order.
    let has_whole_address = ["/", "http"].iter().any(|start| node.url.starts_with(start)) && !node.url.contains('…');
    if has_whole_address && kin(nodes, &|other| is_twin(other) && other.url != node.url) == 0 {
        return Some(own + ".first()");
    }
    let row = finder.line(index).skip(1).find(|&at| is_record(&nodes[at]))?;
    let parts = &nodes[finder.subtree(row)];
    let is_only_here =
        |text: &&str| nodes.iter().filter(|other| other.title().contains(*text) && !is_record(other)).count() == 1;
    let text = parts
        .iter()
        .skip(1)
        .take(8)
        .filter(|part| !part.is("button"))
        .map(Node::title)
        .filter(|it| !it.is_empty())
        .find(is_only_here)?;
    (kin(parts, &is_twin) == 1)
        .then(|| format!(".getByRole('{}').filter({{ hasText: {} }}).last(){own}", nodes[row].role, string(text)))
}
