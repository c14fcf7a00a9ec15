//! Writes a page's texts as CSV that is safe to open in a spreadsheet.

use std::borrow::Cow;

use csv_core::Writer;

const FORMULA_STARTS: &str = "=+-@\t\r＝＋－＠";
const CURRENCIES: &str = "$¢£¤¥₩₪₫€₱₴₹₺₽₿฿";
/// As in "EUR" and "kWh".
const LONGEST_UNIT: usize = 3;

/// One record, without its line break.
pub fn line(cells: &[String]) -> String {
    let cells: Vec<_> = cells.iter().map(|cell| defused(cell)).collect();
    // At worst each byte is a quote, which is doubled, and each field gets two quotes and a separator.
    let mut out = vec![0; cells.iter().map(|cell| cell.len() * 2 + 3).sum::<usize>() + 3];
    let (mut writer, mut length) = (Writer::new(), 0);
    for (at, cell) in cells.iter().enumerate() {
        if at > 0 {
            length += writer.delimiter(&mut out[length..]).1;
        }
        length += writer.field(cell.as_bytes(), &mut out[length..]).2;
    }
    length += writer.terminator(&mut out[length..]).1;
    String::from_utf8_lossy(&out[..length.saturating_sub(1)]).into_owned()
}

/// The lines of a table, without a last line break.
pub fn text(columns: &[String], rows: &[Vec<String>]) -> String {
    let mut text = if columns.is_empty() { String::new() } else { line(columns) };
    for row in rows {
        text.push('\n');
        text.push_str(&line(row));
    }
    text
}

/// A spreadsheet takes a cell that starts with an apostrophe for text.
fn defused(cell: &str) -> Cow<'_, str> {
    let start = cell.trim_start_matches([' ', '\n']);
    let is_formula = start.starts_with(|first| FORMULA_STARTS.contains(first)) && !is_signed_amount(start);
    if is_formula { format!("'{cell}").into() } else { cell.into() }
}

/// A sign alone counts too, as it stands for no value.
fn is_signed_amount(text: &str) -> bool {
    let Some(rest) = text.strip_prefix(['+', '-']) else { return false };
    let Some(first_digit) = rest.find(|c: char| c.is_ascii_digit()) else { return rest.chars().all(|c| c == '-') };
    let (before, number) = rest.split_at(first_digit);
    let after = number.trim_start_matches(|c: char| c.is_ascii_digit() || c.is_whitespace() || ".,'’:".contains(c));
    let is_exponent = after.strip_prefix(['e', 'E']).is_some_and(|power| power.parse::<i16>().is_ok());
    // Letters right before digits would name a cell.
    is_unit(before) && !before.ends_with(char::is_alphabetic) && (is_exponent || is_unit(after))
}

fn is_unit(text: &str) -> bool {
    let mut letters = text.chars().filter(|&c| !c.is_whitespace() && !CURRENCIES.contains(c) && !".%°".contains(c));
    letters.clone().count() <= LONGEST_UNIT && letters.all(char::is_alphabetic)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line_of(cells: &[&str]) -> String {
        line(&cells.iter().map(|cell| cell.to_string()).collect::<Vec<_>>())
    }

    #[test]
    fn quotes_commas_and_line_breaks_keep_to_their_cell() {
        assert_eq!(line_of(&["a,b", "\"\"\"", "", "é\nf"]), "\"a,b\",\"\"\"\"\"\"\"\",,\"é\nf\"");
        assert_eq!(line_of(&[""]), "\"\"");
    }

    #[test]
    fn a_formula_becomes_text() {
        for formula in ["=1+2", " =A1", "@SUM(A1)", "-A1", "+1+1", "-2+3", "-1|x!A0", "+cmd", "＝1", "\t1", "- note"] {
            assert_eq!(defused(formula), format!("'{formula}"));
        }
    }

    #[test]
    fn an_amount_stays_as_it_is() {
        let amounts =
            ["-4.50", "+3", "-$1,200.00", "-1 234,5 €", "-.5", "+12%", "-1.5e-3", "-CHF 9", "-3 °C", "-", "a=b"];
        for amount in amounts {
            assert_eq!(defused(amount), amount);
        }
    }
}
