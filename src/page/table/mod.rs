//! Reads tables as data, by the scripts in `js/table/`.

mod choice;
mod collector;
mod pages;

use serde::{Deserialize, Serialize};

pub use collector::Collector;
pub use pages::{Pages, Turn};

use super::Element;
use crate::api::Result;

const MOST_ROWS: usize = 100_000;
const MOST_CHARS: usize = 8_000_000;

/// A table's data.
#[derive(Deserialize)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

/// What is known of one page of a table. Its rows stay in the document.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Page {
    rows: usize,
    /// Headers, totals and the like, which `stated` may include.
    other_rows: usize,
    chars: usize,
    /// How many rows the table says that it has. It is negative if the table says that it does not know.
    stated: Option<i64>,
    is_cut: bool,
    has_blank_rows: bool,
    /// What it says in place of rows.
    notice: String,
    /// Its headers, on one line.
    names: String,
    /// Of all of its rows, and of as many from its start as the page before had.
    hash: u64,
    start_hash: u64,
    pager: Pager,
    /// It has rows or columns that it has not drawn.
    is_virtual: bool,
    is_loading: bool,
    /// What the page threw when the rows stopped coming.
    #[serde(skip)]
    exception: Option<String>,
}

/// `js/table/pagers.js` describes it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Pager {
    mark: String,
    has_earlier: bool,
    has_later: bool,
    is_last: bool,
    next: String,
    number_role: String,
}

/// Reading stops at the rows that are wanted, and fails past the most.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
struct Limits {
    wanted: Option<u64>,
    most_rows: usize,
    most_chars: usize,
}

impl Limits {
    fn wanting(wanted: Option<u64>) -> Self {
        Self { wanted, most_rows: MOST_ROWS, most_chars: MOST_CHARS }
    }
}

/// The table that a request means.
pub struct Chosen(Element);

impl Chosen {
    /// Reads what is drawn, and leaves the page as it is.
    pub async fn read(&self, wanted: Option<u64>) -> Result<(Page, Table)> {
        self.0.world.call("table/reader.read", (self.0.key, Limits::wanting(wanted))).await
    }
}

impl Page {
    /// Whether its rows may be yet to come.
    pub fn is_unfinished(&self) -> bool {
        self.rows == 0 || self.is_loading
    }
}
