//! Opens a page, types into its search box, and prints the text of the page that comes.
//!
//! ```sh
//! cargo run --example search -- https://docs.python.org/3/ "Quick search" json
//! ```
//!
//! It needs `tabhand` on `PATH`, to start the daemon if none runs.

use std::error::Error;

use tabhand::Client;
use tabhand::api::actions::Type;
use tabhand::api::{Observe, OpenTab, ReadText, Scope, Snapshot};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [url, field_name, words] = &arguments[..] else { return Err("usage: search URL FIELD_NAME WORDS".into()) };
    println!("{}", search(&Client::local()?, url, field_name, words)?);
    Ok(())
}

pub fn search(client: &Client, url: &str, field_name: &str, words: &str) -> Result<String, Box<dyn Error>> {
    let opened = client.send(&Scope::default(), &OpenTab::new(url))?;
    let tab = Scope { tab: Some(opened.tab.tab_id), ..Scope::default() };

    let page = client.send(&tab, &Snapshot { interactive: Some(true), ..Snapshot::default() })?;
    let field = page.find("textbox", field_name).or(page.find("searchbox", field_name));
    let field = field.ok_or_else(|| format!("the page has no field {field_name:?}"))?;

    // An observed action waits for the page to settle, so the results are there to read.
    let observed = Scope { observe: Observe::Text, ..tab.clone() };
    client.act(&observed, Type { submit: true, ..Type::new(field, words) })?;

    Ok(client.send(&tab, &ReadText::default())?.rest.text)
}
