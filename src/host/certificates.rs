//! The certificates that the user trusts: reads their files, and keeps a copy that holds no key.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use data_encoding::BASE64;
use sha2::{Digest, Sha256};

use super::folders::{make_private, write_atomically};
use super::home::Home;
use super::safe_paths::safe_file_name;
use crate::api::{Failure, Result};
use crate::config::Config;
use crate::formats::certificate::{Anchor, in_pem};
use crate::formats::framing::text::Text;

const LARGEST_FILE: u64 = 1 << 20;

/// Those of the file's certificates that can be trusted. Fails if there is none.
pub fn read(path: &Path) -> Result<Vec<Anchor>> {
    let refused = |why: &str| Failure::invalid(format!("cannot trust {path:?}: {why}"));
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes));
    if read.map_err(|cause| refused(&cause.to_string()))? as u64 > LARGEST_FILE {
        return Err(refused("it is larger than 1 MiB"));
    }
    let mut found = match Text::decode(&bytes) {
        Ok(text) => in_pem(text.body()),
        Err(_) => in_pem(&String::from_utf8_lossy(&bytes)),
    };
    if found.is_empty() {
        found.push(bytes);
    }
    let (mut anchors, mut why) = (Vec::new(), "");
    for der in found {
        match Anchor::of(&der) {
            Ok(anchor) => anchors.push(anchor),
            Err(reason) => why = reason,
        }
    }
    if anchors.is_empty() { Err(refused(why)) } else { Ok(anchors) }
}

/// Copies the certificates into our folder, so that no later change of their file is trusted unseen.
pub fn keep(home: &Home, anchors: &[Anchor]) -> Result<PathBuf> {
    let pem: String = anchors.iter().map(|anchor| anchor.pem.as_str()).collect();
    let name = anchors.first().map_or("", |anchor| &anchor.name);
    let name = format!("{}-{name:.40}.pem", hex::encode(&Sha256::digest(&pem)[..8]));
    let path = home.certificates_dir().join(safe_file_name(&name.replace(['/', '\\', ' '], "-")));
    make_private(&home.certificates_dir())?;
    write_atomically(&path, pem.as_bytes()).map(|()| path)
}

/// The anchors of the config in base64. A file that cannot be used trusts nothing, and `doctor` names it.
pub fn trusted(config: &Config) -> Vec<String> {
    let anchors = config.allowed.certificates.iter().flat_map(|path| read(path).unwrap_or_default());
    anchors.map(|anchor| BASE64.encode(&anchor.der)).collect()
}
