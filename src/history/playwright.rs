//! Writes steps as a test for `@playwright/test`.

use super::pages::Move;
use super::{Sort, Typed};
use crate::text::quote::backslashed;

/// A JavaScript string.
pub fn string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

pub fn value(typed: &Typed) -> String {
    match typed {
        Typed::Plain(text) => string(text),
        Typed::Variable(name) => format!("process.env.{}", name.to_uppercase()),
    }
}

/// `{ name: value, ... }` of those that are given, or nothing.
pub fn options<const N: usize>(options: [(&str, Option<String>); N]) -> String {
    let given: Vec<_> = options.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}", value?))).collect();
    if given.is_empty() { String::new() } else { format!("{{ {} }}", given.join(", ")) }
}

pub fn test(dropped: usize, moves: &[Move<'_>]) -> String {
    let mut body = Vec::from_iter((dropped > 0).then(|| format!("// {dropped} earlier steps are no longer kept")));
    let mut last_input = body.len();
    for (at, each) in moves.iter().enumerate() {
        match each {
            Move::Open { url, label } => {
                let is_first = !moves[..at].iter().any(|earlier| matches!(earlier, Move::Open { .. }));
                body.extend((!is_first).then(|| "page = await context.newPage();".to_owned()));
                body.extend(label.iter().map(|label| format!("const {label} = page;")));
                body.push(format!("await page.goto({});", string(url)));
            }
            Move::Focus(label) => body.push(format!("page = {label};")),
            Move::Step { step, popups } => {
                let opening = popups.last().map(|label| format!("const {label}Opens = page.waitForEvent('popup');"));
                // Playwright has to be told how to answer before the dialog opens.
                if step.sort == Sort::Answer {
                    body.splice(last_input..last_input, opening.into_iter().chain(step.statements.iter().cloned()));
                } else {
                    last_input = body.len();
                    body.extend(opening.into_iter().chain(step.statements.iter().cloned()));
                }
                body.extend(popups.last().map(|label| format!("const {label} = (page = await {label}Opens);")));
            }
            Move::Arrive(address) => {
                let pattern = address.pattern(|part| backslashed(part, "\\^$.*+?()[]{}|"), "\\/", "[^/]*", ".*");
                body.push(format!("await page.waitForURL(/^{pattern}$/);"));
            }
        }
    }
    let body: String = body.iter().map(|statement| format!("  {statement}\n")).collect();
    format!(
        "import {{ expect, test }} from '@playwright/test';\n\ntest('recorded steps', async ({{ context, page }}) => {{\n{body}}});"
    )
}
