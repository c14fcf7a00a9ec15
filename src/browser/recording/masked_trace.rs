//! Masks secrets in the traces that Chrome and Playwright write. This is slow, so it runs on a blocking thread.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde_json::Value;
use tokio::task::spawn_blocking;
use zip::ZipArchive;

use crate::api::{Failure, Result};
use crate::formats::framing::zip::ZipWriter;
use crate::mask::playwright::{self, TraceResources};
use crate::mask::{self, Place};
use crate::os::create_private;

/// The input and the result are both gzipped.
pub async fn of_chrome(trace: Vec<u8>) -> Result<Vec<u8>> {
    let masked = spawn_blocking(move || mask_chrome(&trace)).await.map_err(io::Error::from).and_then(|it| it);
    masked.map_err(Failure::while_trying("mask Chrome's trace"))
}

/// Writes a masked copy beside the zip, and deletes the original.
pub async fn of_playwright(raw: &Path) -> Result<PathBuf> {
    let (raw, masked) = (raw.to_owned(), raw.with_extension("masked"));
    let work = move || {
        let _ = fs::remove_file(&masked);
        let copied = mask_playwright(&raw, &masked);
        let _ = fs::remove_file(&raw);
        copied.map(|()| masked)
    };
    let masked = spawn_blocking(work).await.map_err(io::Error::from).and_then(|it| it);
    masked.map_err(Failure::while_trying("mask the trace"))
}

/// Chrome writes one event a line.
fn mask_chrome(trace: &[u8]) -> io::Result<Vec<u8>> {
    let mut output = io::BufWriter::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for line in BufReader::new(GzDecoder::new(trace)).split(b'\n') {
        let line = line?;
        let line = String::from_utf8_lossy(&line);
        // The last event's line also has the brackets that close the list.
        let mut values = serde_json::Deserializer::from_str(&line).into_iter::<Value>();
        let rest = match line.contains("\"headers\"").then(|| values.next()) {
            Some(Some(Ok(mut event))) => {
                mask::json::event(&mut event);
                write!(output, "{event}")?;
                &line[values.byte_offset()..]
            }
            _ => &line,
        };
        let place_of = |key: &str| (!matches!(key, "cat" | "ph")).then_some(Place::Recording);
        writeln!(output, "{}", mask::json::strings(rest, place_of))?;
    }
    output.into_inner()?.finish()
}

/// Reads the event files first, because they say what each of the other entries contains.
fn mask_playwright(raw: &Path, masked: &Path) -> io::Result<()> {
    let mut archive = ZipArchive::new(BufReader::new(File::open(raw)?))?;
    let (mut output, mut bodies) = (ZipWriter::new(create_private(masked)?), TraceResources::default());
    for wants_events in [true, false] {
        for index in 0..archive.len() {
            let mut entry = archive.by_index(index)?;
            let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
            if (name.ends_with(".trace") || name.ends_with(".network")) != wants_events {
                continue;
            }
            let mut content = Vec::new();
            if wants_events {
                for line in BufReader::new(entry).split(b'\n') {
                    if let Some(line) = playwright::line(&String::from_utf8_lossy(&line?), &mut bodies) {
                        writeln!(content, "{line}")?;
                    }
                }
                output.add(&name, &content)?;
            } else {
                entry.read_to_end(&mut content)?;
                for (name, content) in bodies.masked(&name, &content) {
                    output.add(&name, &content)?;
                }
            }
        }
    }
    output.finish()
}
