//! The site of `scripts/demo`: a glossary with a search form. Prints its address, then serves until it is ended.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

const LAYOUT: &str = include_str!("layout.html");

const ENTRIES: &[(&str, &str)] = &[
    ("CSV", "A table as text: a line for each row, and commas between the cells."),
    ("JSON", "Objects, arrays, strings and numbers as text, written as JavaScript would."),
    ("JSON5", "JSON with comments, trailing commas and unquoted keys."),
    ("TOML", "Keys and values under bracketed headings, meant for configuration."),
];

fn main() -> io::Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    println!("http://{}/", listener.local_addr()?);
    for stream in listener.incoming().flatten() {
        thread::spawn(move || answer(&stream));
    }
    Ok(())
}

fn answer(mut stream: &TcpStream) -> io::Result<()> {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let path = head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or("/");
    let page = LAYOUT.replace("{content}", &content(path));
    write!(stream, "HTTP/1.0 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n{page}")
}

fn content(path: &str) -> String {
    if let Some(query) = path.strip_prefix("/search?q=") {
        let found = ENTRIES.iter().filter(|(name, _)| name.contains(&query.to_uppercase()));
        let items: String = found.map(|(name, _)| format!("<li><a href='/{name}'>{name}</a>")).collect();
        return format!("<h1>Results</h1><ul>{items}</ul>");
    }
    match ENTRIES.iter().find(|(name, _)| path.strip_prefix('/') == Some(name)) {
        Some((name, meaning)) => format!("<h1>{name}</h1><p>{meaning}</p>"),
        None => "<h1>Data formats</h1><p>Search for a format to read what it is.</p>".to_owned(),
    }
}
