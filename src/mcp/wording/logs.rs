//! A tab's logs, as a line for each entry.

use crate::api::{ConsoleMessage, LogLosses, PageError, PageRequest, SourceLocation};
use crate::commands::logs::losses;
use crate::mcp::fence::{CONTENT_BUDGET, sanitized};
use crate::snapshot::utf16_len;
use crate::text::quote::{abridged, inert};
use crate::text::stack;

/// So that one huge message cannot push out all the others.
const LONGEST_TEXT: usize = 2000;
const LONGEST_URL: usize = 300;
const CALLS_SHOWN: usize = 3;

/// Words entries for the page at one address, whose origin goes without saying.
pub struct Lines {
    origin: String,
}

impl Lines {
    pub fn for_page(url: &str) -> Self {
        Self { origin: url::Url::parse(url).map(|url| url.origin().ascii_serialization()).unwrap_or_default() }
    }

    pub fn message(&self, ConsoleMessage { r#type, text, location, .. }: &ConsoleMessage) -> String {
        format!("{type}: {}{}", shown(stack::heading(text)), self.places(text, Some(location)))
    }

    pub fn error(&self, PageError { name, message, stack, location, .. }: &PageError) -> String {
        let places = self.places(stack.as_deref().unwrap_or_default(), location.as_ref());
        let name = name.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
        format!("uncaught {}{places}", shown(&format!("{name}{message}")))
    }

    pub fn request(&self, request: &PageRequest) -> String {
        let PageRequest { id, method, status, resource_type, failure_text, .. } = request;
        let unanswered = if failure_text.is_some() { "failed" } else { "pending" };
        let status = status.map_or(unanswered.to_owned(), |status| status.to_string());
        let mut line = format!("{id} {method} {status} {} {resource_type}", self.short(&request.url));
        line.extend(failure_text.as_ref().map(|text| format!(" ({text})")));
        line.extend(request.mocked.then_some(" [mocked]"));
        inert(&line).into()
    }

    /// The first calls of the stack, or else the one place.
    fn places(&self, stack: &str, place: Option<&SourceLocation>) -> String {
        let short = |place: &SourceLocation| {
            let url = self.short(place.url.split('?').next().unwrap_or_default());
            SourceLocation { url, ..*place }.to_string()
        };
        let calls = stack::own_calls(stack);
        let named = |call: &stack::Call| format!("{} {}", abridged(call.function, 60), short(&call.place));
        let mut places: Vec<_> = calls.iter().take(CALLS_SHOWN).map(|call| named(call).trim().to_owned()).collect();
        places.extend(place.filter(|place| calls.is_empty() && !place.url.is_empty()).map(short));
        if places.is_empty() { String::new() } else { format!(" (at {})", inert(&places.join(" < "))) }
    }

    fn short(&self, url: &str) -> String {
        abridged(url.strip_prefix(&self.origin).filter(|path| path.starts_with('/')).unwrap_or(url), LONGEST_URL).into()
    }
}

fn shown(text: &str) -> String {
    inert(&abridged(text, LONGEST_TEXT)).into()
}

/// The newest lines that fit, oldest first. A line that repeats is given once, with its count.
pub fn listing(lines: Vec<String>, name: &str, lost: &LogLosses, limit: usize) -> String {
    let (mut kept, mut used, mut older) = (Vec::new(), 0, lines.len());
    for same in lines.chunk_by(|one, other| one == other).rev().take(limit) {
        let line = if same.len() > 1 { format!("{} (×{})", same[0], same.len()) } else { same[0].clone() };
        used += utf16_len(&sanitized(&line)) + 1;
        // Leaves room for the notes.
        if used > CONTENT_BUDGET - 400 {
            break;
        }
        older -= same.len();
        kept.push(line);
    }
    kept.extend((older > 0).then(|| format!("({older} older ones are left out; see limit)")));
    kept.extend(lines.is_empty().then(|| format!("no {name}")));
    kept.reverse();
    kept.extend((lost.earlier > 0).then(|| format!("({} more from earlier pages; all shows them)", lost.earlier)));
    kept.extend(losses(lost).map(|words| format!("({})", words.replace("--clear", "clear"))));
    kept.join("\n")
}
