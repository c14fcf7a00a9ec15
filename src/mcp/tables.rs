//! Words a table for a model: as many whole rows of CSV as fit, and how to get the rest.

use super::fence::{CONTENT_BUDGET, sanitized};
use super::result::ToolResult;
use crate::api::TableReply;
use crate::formats::csv;
use crate::snapshot::utf16_len;

/// Skips `offset` rows.
pub fn tell(table: &TableReply, offset: usize, has_turned_pages: bool, result: &mut ToolResult) {
    let mut text = csv::text(&table.columns, &[]);
    let (mut size, mut end) = (utf16_len(&sanitized(&text)), offset);
    for line in table.rows.iter().skip(offset).map(|row| csv::line(row)) {
        size += utf16_len(&sanitized(&line)) + 1;
        // The fence cuts a first row that is too long, and says so.
        if size > CONTENT_BUDGET && end > offset {
            break;
        }
        text.extend(["\n", &line]);
        end += 1;
    }
    result.quote("table", &text);
    // A note may repeat the page's words.
    table.note.iter().for_each(|note| result.quote("table", note));
    let total = table.rows.len();
    let extent = if table.complete { "" } else { " read; the table has more" };
    result.details.truncated = (end < total).then_some(true).or(result.details.truncated);
    result.say(&if end < total {
        let first = if has_turned_pages { "go back to the first page and " } else { "" };
        let shown = format!("Rows {}-{end} of {total}{extent}", offset + 1);
        format!("{shown}. For the rest, {first}repeat with offset {end}. The command `tabhand table --out FILE` saves any size.")
    } else if offset > 0 {
        format!("The last {} of {total} rows{extent}.", total.saturating_sub(offset))
    } else {
        format!("{total} rows{extent}.")
    });
}
