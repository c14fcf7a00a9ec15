//! The extension's files, which are embedded in the binary and unpacked into the home folder.

use std::fs;
use std::path::PathBuf;

use crate::api::Result;
use crate::formats::packed::{Packed, packed_file};
use crate::host::folders::{make_private, write_atomically};
use crate::host::home::Home;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

macro_rules! embedded {
    ($($name:literal)+) => { &[$(($name, packed_file!("src/browser/extension/web", $name))),+] };
}

const FILES: &[(&str, Packed)] = embedded!(
    "commands.js" "consent.js" "cover.js" "debuggees.js" "group.js" "link.js" "manifest.json" "pairing.js" "popup.html"
    "popup.js" "rules.js" "settings.html" "settings.js" "style.css" "ui.js" "worker.js"
);

/// The browser identifies an unpacked extension by its path, so the path must not change between versions.
pub fn folder(home: &Home) -> PathBuf {
    home.root().join("extension")
}

pub fn is_unpacked(home: &Home) -> bool {
    folder(home).join("manifest.json").exists()
}

/// Writes the files that are missing or differ.
pub fn unpack(home: &Home) -> Result<PathBuf> {
    let folder = folder(home);
    make_private(&folder)?;
    for (name, file) in FILES {
        let (path, text) =
            (folder.join(name), file.text().replace(r#""version": "0""#, &format!(r#""version": "{VERSION}""#)));
        if fs::read_to_string(&path).ok().as_ref() != Some(&text) {
            write_atomically(&path, text.as_bytes())?;
        }
    }
    Ok(folder)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::home::ScratchHome;

    #[test]
    fn every_source_file_is_unpacked_and_a_damaged_one_is_mended() {
        let home = ScratchHome::new();
        let manifest = unpack(&home.0).unwrap().join("manifest.json");
        fs::write(&manifest, "damaged").unwrap();
        let names = |folder: PathBuf| {
            let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name());
            entries.collect::<std::collections::BTreeSet<_>>()
        };
        let sources = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("src/browser/extension/web");
        assert_eq!(names(unpack(&home.0).unwrap()), names(sources));
        let manifest: serde_json::Value = serde_json::from_slice(&fs::read(manifest).unwrap()).unwrap();
        assert_eq!(manifest["version"], VERSION);
    }
}
