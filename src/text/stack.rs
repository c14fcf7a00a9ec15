//! Reads the lines of a JavaScript stack, as V8 writes them: `    at name (URL:LINE:COLUMN)`.

use crate::api::SourceLocation;

const LEAD: &str = "    at ";

pub struct Call<'a> {
    /// Empty at the top level of a script.
    pub function: &'a str,
    /// The place, as it is written.
    written: &'a str,
    pub place: SourceLocation,
}

impl<'a> Call<'a> {
    fn of(line: &'a str) -> Option<Self> {
        let call = line.strip_prefix(LEAD)?;
        let named = call.strip_suffix(')').and_then(|call| call.split_once(" ("));
        let (function, written) = named.unwrap_or(("", call.trim_start_matches("async ")));
        let (rest, column) = written.rsplit_once(':')?;
        let (url, line) = rest.rsplit_once(':')?;
        let [line_number, column_number] = [line, column].map(|it| Some(i64::from(it.parse::<u32>().ok()?) - 1));
        let place = SourceLocation { url: url.into(), line_number: line_number?, column_number: column_number? };
        Some(Self { function, written, place })
    }
}

pub fn calls(text: &str) -> impl Iterator<Item = Call<'_>> {
    text.lines().filter_map(Call::of)
}

/// The calls in the app's own code, or all if there are none.
pub fn own_calls(text: &str) -> Vec<Call<'_>> {
    let is_own = |call: &Call| !call.place.url.contains("node_modules");
    let has_own = calls(text).any(|call| is_own(&call));
    calls(text).filter(|call| !has_own || is_own(call)).collect()
}

/// What comes before the first call.
pub fn heading(text: &str) -> &str {
    text.split("\n    at ").next().unwrap_or_default()
}

pub fn with_places(text: &str, other: &dyn Fn(&SourceLocation) -> Option<SourceLocation>) -> String {
    let moved = |line: &str| {
        let call = Call::of(line)?;
        Some(line.replacen(call.written, &other(&call.place)?.to_string(), 1))
    };
    text.split('\n').map(|line| moved(line).unwrap_or_else(|| line.into())).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    const STACK: &str = "Error: at a:1:1
    at use (http://a:80/node_modules/x.js:3:4)
    at Array.map (<anonymous>)
    at Page (webpack-internal:///(app)/./page.tsx:10:2)
    at async http://a:80/main.js?t=1:1:9";

    #[test]
    fn the_apps_own_calls_are_found() {
        let own: Vec<_> = own_calls(STACK).iter().map(|call| format!("{} {}", call.function, call.place)).collect();
        assert_eq!(own, ["Page webpack-internal:///(app)/./page.tsx:10:2", " http://a:80/main.js?t=1:1:9"]);
    }

    #[test]
    fn only_places_are_replaced() {
        let other = |place: &SourceLocation| (place.line_number == 0).then(SourceLocation::default);
        assert_eq!(with_places(STACK, &other), STACK.replace("http://a:80/main.js?t=1:1:9", ":1:1"));
    }
}
