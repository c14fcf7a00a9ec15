//! Judges the pages of a table as they come: whether each is a new one, and whether together they are the whole. No I/O.

use super::{MOST_CHARS, MOST_ROWS, Page, Pager};
use crate::api::{Failure, Result};
use crate::mask;
use crate::text::quote::quoted;

const MOST_PAGES: usize = 2000;
/// A server may answer every page number past the end with the last page.
const MOST_EQUAL_PAGES: usize = 3;
const LONGEST_QUOTE: usize = 120;
const TROUBLE: [&str; 6] = ["error", "fail", "wrong", "unable", "could not", "try again"];

/// The pages that have been read.
pub struct Pages {
    /// Each with its address. There is always one.
    read: Vec<(Page, String)>,
    /// The rows of all but the last, as the page's script gave them.
    pub earlier_rows: Vec<String>,
    /// How many rows the last press brought.
    last_gain: usize,
    /// Requests that failed while a full page came all the same.
    harmless: Vec<String>,
    /// The pager's numbers have said at some time that a page follows.
    was_promised: bool,
}

/// What a press of the pager's control led to.
pub struct Turn {
    pub page: Page,
    pub url: String,
    /// The rows of the page before it.
    pub left_rows: String,
    pub is_redrawn: bool,
    /// The control is gone or disabled now.
    pub is_last: bool,
    pub failed_requests: Vec<String>,
}

impl Page {
    pub(super) fn is_as_stated(&self) -> bool {
        self.states(self.rows)
    }

    fn states(&self, rows: usize) -> bool {
        self.count().is_some_and(|count| (rows..=rows + self.other_rows).contains(&count))
    }

    fn count(&self) -> Option<usize> {
        self.stated?.try_into().ok()
    }
}

impl Pager {
    /// How to name its control. A bare number would be read as a ref.
    fn target(&self) -> Option<String> {
        let name = short(&self.next);
        let target = if self.number_role.is_empty() { name } else { format!("'{} {name}'", self.number_role) };
        (!self.next.is_empty()).then_some(target)
    }
}

impl Pages {
    pub fn starting_with(page: Page, url: String) -> Self {
        Self {
            was_promised: page.pager.has_later,
            last_gain: page.rows,
            read: vec![(page, url)],
            earlier_rows: Vec::new(),
            harmless: Vec::new(),
        }
    }

    pub fn rows(&self) -> usize {
        self.read.iter().map(|(page, _)| page.rows).sum()
    }

    fn last(&self) -> &Page {
        &self.read[self.read.len() - 1].0
    }

    /// Whether its numbers say that a page follows.
    pub fn promises_more(&self) -> bool {
        self.last().pager.has_later
            || self.last().count().is_some_and(|count| count > self.rows() + self.last().other_rows)
    }

    /// Whether the pager's numbers have counted up to their end. A total that only keeps step with the pages is no end.
    pub fn has_reached_last(&self) -> bool {
        self.was_promised && self.last().pager.is_last && !self.promises_more()
    }

    /// Fails if the turn may have lost rows, or brought the same ones again.
    pub fn add(&mut self, turn: Turn) -> Result<()> {
        let Turn { page, url, left_rows, is_redrawn, is_last, failed_requests } = turn;
        let (before, before_url) = &self.read[self.read.len() - 1];
        let is_equal = page.hash == before.hash;
        let has_moved = url != *before_url || page.pager.mark != before.pager.mark;
        let has_grown = page.rows > before.rows && (before.rows == 0 || !is_redrawn || page.start_hash == before.hash);
        let gain = if is_equal { 0 } else { page.rows - if has_grown { before.rows } else { 0 } };
        let failed = failed_requests.iter().find(|request| gain == 0 || !self.harmless.contains(request));
        let is_known = |(earlier, at): &(Page, String)| {
            earlier.hash == page.hash && earlier.pager.mark == page.pager.mark && *at == url
        };
        let equal_pages = self.read.iter().rev().take_while(|(earlier, _)| earlier.hash == page.hash).count();
        // "Load more" may find that there is no more.
        let has_ended = is_equal && is_last && !is_redrawn;
        let complaint = match failed {
            Some(request) if gain < self.last_gain.max(1) => format!("a request failed: {request}"),
            _ if TROUBLE.iter().any(|word| page.notice.to_lowercase().contains(word)) => {
                format!("the table says {}", short(&page.notice))
            }
            _ if page.rows == 0 && !is_last => "it has no rows, yet it is not the last".into(),
            _ if page.rows > 0 && page.names != before.names => {
                format!("the columns changed from {} to {}", short(&before.names), short(&page.names))
            }
            _ if is_equal && !has_ended && !(is_redrawn && has_moved) => "the press did not change the rows".into(),
            _ if equal_pages >= MOST_EQUAL_PAGES => "the same rows keep coming".into(),
            _ if !is_equal && self.read.iter().any(is_known) => "the pager came back to an earlier page".into(),
            _ => String::new(),
        };
        if !complaint.is_empty() {
            return Err(Failure::act_failed(complaint));
        }
        if has_grown || has_ended {
            self.read.pop();
        } else {
            self.earlier_rows.push(left_rows);
        }
        self.harmless.extend(failed.cloned());
        self.last_gain = gain;
        self.read.push((page, url));
        self.check_size()
    }

    fn check_size(&self) -> Result<()> {
        let chars: usize = self.read.iter().map(|(page, _)| page.chars).sum();
        let sizes = [
            (self.read.len(), MOST_PAGES, "pages"),
            (self.rows(), MOST_ROWS, "rows"),
            (chars, MOST_CHARS, "characters"),
        ];
        match sizes.iter().find(|(size, most, _)| size > most) {
            Some((_, most, unit)) => Err(Failure::act_failed(format!("the table has more than {most} {unit}"))
                .advice("filter it on the page, or ask for fewer rows")),
            None => Ok(()),
        }
    }

    pub fn is_cut(&self) -> bool {
        self.last().is_cut
    }

    /// Fails if the table's own numbers say that this is not its end. Its count may be of one page, or of all.
    pub fn check_end(&self, has_paged: bool) -> Result<()> {
        let (last, rows) = (self.last(), self.rows());
        if has_paged && last.pager.has_later {
            return Err(Failure::act_failed(
                "the pager shows that more pages follow, but its control is gone or disabled",
            ));
        }
        let agrees = last.states(rows) || self.read.iter().all(|(page, _)| page.is_as_stated());
        let Some(count) = last.count().filter(|_| !agrees) else { return Ok(()) };
        let advice = match last.pager.target() {
            _ if self.read[0].0.pager.has_earlier => "start from its first page".to_owned(),
            None => "scroll it or turn its pages by hand, and read each part".to_owned(),
            Some(target) => format!("`next` {target} turns its pages"),
        };
        let cause = format!("{rows} rows were read, but the table says that it has {count}, headers included");
        Err(Failure::act_failed(cause).advice(advice))
    }

    /// What the page shows to be missing. `is_drawn_only` says that nothing was scrolled or pressed.
    pub fn gap(&self, is_drawn_only: bool) -> Option<String> {
        let (last, rows) = (self.last(), self.rows());
        let pager = &last.pager;
        let is_short = is_drawn_only
            && (last.stated == Some(-1) || last.count().is_some_and(|count| count > rows + last.other_rows));
        Some(if let Some(target) = pager.target().filter(|_| !self.has_reached_last()) {
            format!("the table has more pages; `next` {target} reads them")
        } else if pager.has_later {
            "the pager shows that more pages follow".into()
        } else if self.read[0].0.pager.has_earlier {
            "the pager shows that earlier pages were not read".into()
        } else if last.is_virtual || is_short {
            "the table draws only a part of itself at a time; `all` scrolls through it".into()
        } else if last.is_loading {
            "some rows are still loading; `all` waits for them".into()
        } else if let Some(exception) = self.read.iter().find_map(|(page, _)| page.exception.as_ref()) {
            format!("the page threw an error where the rows end: {}", short(exception))
        } else {
            return None;
        })
    }

    /// Whether the last page that was read shows that others follow.
    pub fn has_later(&self) -> bool {
        !self.last().pager.next.is_empty() || self.last().pager.has_later
    }

    /// What the table says in place of rows.
    pub fn notice(&self) -> Option<String> {
        let notice = &self.last().notice;
        (self.rows() == 0 && !notice.is_empty()).then(|| format!("the table has no rows, and says {}", short(notice)))
    }
}

pub(super) fn short(text: &str) -> String {
    quoted(&mask::start(text, LONGEST_QUOTE))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each letter is a row, and the page before had two.
    fn page(rows: &str, mark: &str) -> Page {
        let hash = |text: &str| text.bytes().fold(0, |hash, byte| hash * 256 + u64::from(byte));
        let mut page = Page {
            rows: rows.len(),
            hash: hash(rows),
            start_hash: hash(&rows[..rows.len().min(2)]),
            ..Page::default()
        };
        page.pager.mark = mark.into();
        page
    }

    fn turn(page: Page, failed: &[&str]) -> Turn {
        let failed_requests = failed.iter().map(|request| request.to_string()).collect();
        Turn { page, url: String::new(), left_rows: String::new(), is_redrawn: true, is_last: false, failed_requests }
    }

    fn rows_of(pages: &[(&str, &str)]) -> Result<usize, String> {
        let mut read = Pages::starting_with(page(pages[0].0, pages[0].1), String::new());
        let added = pages[1..].iter().try_for_each(|(rows, mark)| read.add(turn(page(rows, mark), &[])));
        added.map(|()| read.rows()).map_err(|failure| failure.to_string())
    }

    #[test]
    fn a_list_that_grows_counts_once() {
        assert_eq!(rows_of(&[("ab", ""), ("abab", "")]), Ok(4));
        assert_eq!(rows_of(&[("ab", ""), ("acd", "")]), Ok(5));
    }

    #[test]
    fn equal_pages_count_only_if_the_pager_has_moved() {
        assert_eq!(rows_of(&[("ab", "1"), ("ab", "2"), ("c", "3")]), Ok(5));
        assert_eq!(rows_of(&[("ab", "1"), ("ab", "1")]), Err("the press did not change the rows".into()));
        let clamped = [("ab", "1"), ("ab", "2"), ("ab", "3"), ("ab", "4")];
        assert_eq!(rows_of(&clamped), Err("the same rows keep coming".into()));
    }

    #[test]
    fn a_pager_that_cycles_fails() {
        let cycle = [("ab", "1"), ("cd", "2"), ("ab", "1")];
        assert_eq!(rows_of(&cycle), Err("the pager came back to an earlier page".into()));
    }

    #[test]
    fn a_failed_request_counts_unless_a_full_page_came_in_spite_of_it() {
        let mut pages = Pages::starting_with(page("ab", ""), String::new());
        assert!(pages.add(turn(page("cd", ""), &["POST /beacon 404"])).is_ok());
        assert!(pages.add(turn(page("e", ""), &["GET /rows 500"])).is_err());
        assert!(pages.add(turn(page("e", ""), &["POST /beacon 404"])).is_ok());
    }
}
