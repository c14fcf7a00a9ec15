//! A table, a grid or a run of cards as data.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::request::{require, require_or};
use crate::api::{Found, Locator, OnPage, Request, Result};

/// Read the rows that a table, a grid or a run of cards has drawn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReadTable {
    /// The table, or something around it or in it. Without it, the page's only one.
    #[serde(rename = "ref")]
    pub element: Option<Locator>,
    /// The most rows to give.
    #[schemars(extend("x-mcp" = "unlisted"))]
    pub max_rows: Option<u64>,
}

/// Read all the rows of a table, by scrolling it or by turning its pages.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CollectTable {
    /// The table, or something around it or in it. Without it, the page's only one.
    #[serde(rename = "ref")]
    pub element: Option<Locator>,
    /// Scroll a virtual or endless list from its top to its end.
    #[serde(default)]
    pub all: bool,
    /// The control that brings more rows. It is pressed until it is gone or disabled.
    pub next: Option<Locator>,
    /// Stop after this many rows.
    #[schemars(extend("x-mcp" = "unlisted"))]
    pub max_rows: Option<u64>,
}

/// A table's data.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TableReply {
    pub columns: Vec<String>,
    /// Each has a text for each column.
    pub rows: Vec<Vec<String>>,
    /// False if the table is known to have more than this.
    pub complete: bool,
    /// What is missing, or what the table says in place of rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(flatten)]
    pub found: Found,
}

impl Request for ReadTable {
    type Reply = OnPage<TableReply>;

    fn check(&self) -> Result<()> {
        check_max_rows(self.max_rows)
    }
}

impl Request for CollectTable {
    type Reply = OnPage<TableReply>;

    fn check(&self) -> Result<()> {
        require_or(self.all || self.next.is_some(), "all or next is required", "GET /table reads what is drawn")?;
        check_max_rows(self.max_rows)
    }
}

fn check_max_rows(most: Option<u64>) -> Result<()> {
    require(most != Some(0), "the most rows to give must be 1 or more")
}
