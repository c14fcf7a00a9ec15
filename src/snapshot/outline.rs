//! A page as the reader found it: a tree of nodes, flat and in document order.

use std::ops::Range;

use serde::Deserialize;

use crate::api::values::refs::Ref;
use crate::mask::{self, Place};

#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub nodes: Vec<Node>,
    /// The first node at the URL's fragment, or in a scrolled viewport.
    pub landmark: usize,
    pub title: String,
}

/// The page's script sends a node as an array of these fields, in this order, and leaves off empty ones at the end.
#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
pub struct Node {
    pub depth: usize,
    /// An ARIA role, or `text`.
    pub role: Box<str>,
    /// Its text if that is all it holds, or a field's value.
    pub text: Box<str>,
    /// The number of its ref; 0 if it has none.
    #[serde(default)]
    pub key: u32,
    #[serde(default)]
    pub name: Box<str>,
    #[serde(default)]
    pub url: Box<str>,
    #[serde(default)]
    details: Option<Box<Details>>,
    /// Only a reading for a view has it.
    #[serde(default)]
    pub gap: Gap,
    /// The prefix of refs in its frame.
    #[serde(skip)]
    pub frame: Option<u32>,
}

/// Where a node is drawn, after the one before it.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, PartialOrd, Eq, Ord)]
#[serde(from = "u8")]
pub enum Gap {
    /// In the same run of text.
    Inline,
    /// In a box of its own, at the same height.
    Beside,
    #[default]
    Below,
}

impl From<u8> for Gap {
    fn from(code: u8) -> Self {
        match code {
            1 => Self::Beside,
            2 => Self::Inline,
            _ => Self::Below,
        }
    }
}

/// The fields that few nodes have. They are boxed to keep `Node` small.
#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct Details {
    /// As printed, in the order of the AI style.
    pub states: Vec<String>,
    /// The signs that an element without a control's role takes clicks.
    pub clues: Vec<String>,
    /// The first text inside an element that has `clues`.
    pub label: String,
    /// A guess at what an unnamed control is for.
    pub hint: String,
    pub placeholder: String,
    /// What a field's `datalist` offers.
    pub suggestions: String,
    /// How the last observed action changed its looks.
    pub restyled: String,
    /// Why a field is invalid.
    pub error: String,
    /// The key by which a frame's owner element is known.
    pub owner: Option<i64>,
    /// Text of an alert, a status or an error message.
    pub notice: bool,
    pub modal: bool,
    /// An option of a closed `select`.
    pub folded: bool,
    /// The part of its title that changes again and again by itself.
    pub ticking: String,
    /// Those of `states` that only its looks or its classes suggest.
    pub inferred: Vec<String>,
    // Only a reading for a view has the next six.
    /// Nobody sees it, though it is laid out. Most often it is for screen readers.
    pub is_undrawn: bool,
    /// A wrapper with a background, a border or a shadow, after another of its kind.
    pub is_boxed: bool,
    /// An empty place in a grid that has no rows.
    pub is_empty_cell: bool,
    /// How many rows of data a grid says that it has, drawn or not.
    pub row_count: usize,
    /// A row that has no role, and whose children are columns.
    pub has_cells: bool,
    /// An editor's text, with marks for bold and the like.
    pub formatted: String,
    /// The tag and the first class of a wrapper or a field, as in `div.card`. Snapshots have none.
    pub kind: String,
    // Only a reading for names has the rest.
    /// The words that a person reads in a control, without icons and a count, if they are not its name.
    pub wording: String,
    pub has_badge: bool,
    /// The page ties a label to it.
    pub is_labelled: bool,
    /// It is drawn inside the list that follows it, as a choice or a placeholder.
    pub is_in_list: bool,
    /// It is out of sight, and a list is drawn right after it.
    pub is_replaced: bool,
    /// The label that the layout gives a field, where the order of the text does not.
    pub placed_label: String,
    /// The words before a control on its line, where its parent has several lines.
    pub own_line: String,
    /// The title of an option or a card, which has a description under it.
    pub first_line: String,
    /// What its text was joined from, and whether each piece is an element's whole text.
    pub pieces: Vec<(String, bool)>,
}

static NO_DETAILS: Details = Details {
    states: Vec::new(),
    clues: Vec::new(),
    label: String::new(),
    hint: String::new(),
    placeholder: String::new(),
    suggestions: String::new(),
    restyled: String::new(),
    error: String::new(),
    owner: None,
    notice: false,
    modal: false,
    folded: false,
    ticking: String::new(),
    inferred: Vec::new(),
    is_undrawn: false,
    is_boxed: false,
    is_empty_cell: false,
    row_count: 0,
    has_cells: false,
    formatted: String::new(),
    kind: String::new(),
    wording: String::new(),
    has_badge: false,
    is_labelled: false,
    is_in_list: false,
    is_replaced: false,
    placed_label: String::new(),
    own_line: String::new(),
    first_line: String::new(),
    pieces: Vec::new(),
};

impl Node {
    pub fn details(&self) -> &Details {
        self.details.as_deref().unwrap_or(&NO_DETAILS)
    }

    pub fn add_state(&mut self, state: &str) {
        self.details.get_or_insert_default().states.push(state.to_owned());
    }

    pub fn reference(&self) -> Option<Ref> {
        (self.key != 0).then_some(Ref::Element { frame: self.frame, number: self.key })
    }

    pub fn is(&self, role: &str) -> bool {
        &*self.role == role
    }

    pub fn has_control_role(&self) -> bool {
        is_control_role(&self.role)
    }

    pub fn is_control(&self) -> bool {
        self.has_control_role() || !self.details().clues.is_empty()
    }

    pub fn has_state(&self, state: &str) -> bool {
        self.details().states.iter().any(|each| each == state)
    }

    /// Whether it is laid out, but transparent or off the screen.
    pub fn is_unseen(&self) -> bool {
        self.has_state("transparent") || self.has_state("offscreen")
    }

    /// By its role, or in a reading for a view by its looks.
    pub fn is_modal(&self) -> bool {
        self.details().modal || self.has_state("modal")
    }

    /// Whether `interactive` keeps it. A PDF is kept, so that its page does not look empty.
    pub fn is_actionable(&self) -> bool {
        self.is_control() || self.is("iframe") || self.is("pdf")
    }

    /// Whether `text` is a field's value rather than a caption.
    pub fn has_value(&self) -> bool {
        matches!(&*self.role, "textbox" | "searchbox" | "combobox" | "listbox" | "slider" | "spinbutton")
    }

    /// Its name, or else its label, or else its text.
    pub fn title(&self) -> &str {
        let text = if self.has_value() { "" } else { &self.text };
        [&*self.name, &self.details().label, text].into_iter().find(|each| !each.is_empty()).unwrap_or_default()
    }

    /// Its text, unless that is its title.
    pub fn remainder(&self) -> &str {
        if !self.has_value() && self.title() == &*self.text { "" } else { &self.text }
    }
}

pub fn is_control_role(role: &str) -> bool {
    matches!(role, "button" | "checkbox" | "combobox" | "link" | "listbox" | "option" | "radio" | "searchbox")
        || matches!(role, "menuitem" | "menuitemcheckbox" | "menuitemradio" | "slider" | "spinbutton" | "switch")
        || matches!(role, "tab" | "textbox" | "treeitem")
}

impl Outline {
    /// Call this first. A secret that has been cut cannot be found, and a search must not match one.
    pub fn masked(mut self) -> Self {
        if !mask::affects_pages() {
            return self;
        }
        mask::in_place(Place::Page, &mut self.title);
        for Node { text, name, url, details, .. } in &mut self.nodes {
            [&mut *text, &mut *name, url].into_iter().for_each(|text| mask::in_place(Place::Page, text));
            if let Some(details) = details.as_deref_mut() {
                // A secret may span several pieces, none of which would be masked.
                if text.contains(mask::MASK) || name.contains(mask::MASK) {
                    (details.pieces, details.wording, details.first_line, details.formatted) = Default::default();
                }
                let Details { label, hint, placeholder, suggestions, restyled, error, ticking, wording, .. } = details;
                let texts = [label, hint, placeholder, suggestions, restyled, error, ticking, wording];
                texts
                    .into_iter()
                    .chain([&mut details.first_line, &mut details.placed_label, &mut details.own_line])
                    .for_each(|text| mask::in_place(Place::Page, text));
            }
        }
        self
    }

    /// Puts the outline of each frame under the node at its index. `frames` is in document order.
    pub fn with_frames(self, frames: Vec<(usize, Outline)>) -> Self {
        if frames.is_empty() {
            return self;
        }
        let mut frames = frames.into_iter().peekable();
        let mut whole = Self { title: self.title, ..Self::default() };
        for (index, node) in self.nodes.into_iter().enumerate() {
            if index == self.landmark {
                whole.landmark = whole.nodes.len();
            }
            let below = node.depth + 1;
            whole.nodes.push(node);
            if let Some((_, frame)) = frames.next_if(|(owner, _)| *owner == index) {
                whole.nodes.extend(frame.nodes.into_iter().map(|node| Node { depth: node.depth + below, ..node }));
            }
        }
        whole
    }

    /// The nodes that are kept, side by side at their indices. The others are blank.
    pub(super) fn with_only(&self, is_kept: impl Fn(&Node) -> bool) -> Self {
        let keep = |node: &Node| match is_kept(node) {
            true => Node { depth: usize::from(node.details().folded), ..node.clone() },
            false => Node::default(),
        };
        Self { nodes: self.nodes.iter().map(keep).collect(), ..Self::default() }
    }

    pub(super) fn parents(&self) -> Vec<Option<usize>> {
        let mut open: Vec<usize> = Vec::new();
        let parent_of = |(index, node): (usize, &Node)| {
            while open.pop_if(|last| self.nodes[*last].depth >= node.depth).is_some() {}
            let parent = open.last().copied();
            open.push(index);
            parent
        };
        self.nodes.iter().enumerate().map(parent_of).collect()
    }

    /// Whether a node's text only repeats the label of the clickable element that holds it.
    pub(super) fn repeats_label(&self, index: usize) -> bool {
        let (node, above) = (&self.nodes[index], &self.nodes[index.saturating_sub(1)]);
        above.depth < node.depth && !node.is_control() && !node.text.is_empty() && above.details().label == *node.text
    }

    pub(super) fn descendants(&self, index: usize) -> impl Iterator<Item = usize> {
        let depth = self.nodes[index].depth;
        (index + 1..self.nodes.len()).take_while(move |&below| self.nodes[below].depth > depth)
    }

    pub(super) fn subtree(&self, index: usize) -> Range<usize> {
        index..index + 1 + self.descendants(index).count()
    }
}
