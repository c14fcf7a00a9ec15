//! The file of the user's secrets. Only the command line writes it, and the daemon reads it again when it has changed.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
use url::Url;

use super::folders::{failed_to, write_atomically};
use super::home::Home;
use super::user_file;
use crate::api::{Failure, Result, SecretEntry, SecretKind};
use crate::formats::totp::Totp;
use crate::mask;
use crate::os::{self, FileVersion};
use crate::runtime::sync::Locked;

const MOST_SECRETS: usize = 256;
const LONGEST_NAME: usize = 64;
const LARGEST_FILE: u64 = 8 << 20;

/// It has no `Debug`, so that no log can print it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Secret {
    pub name: String,
    pub site: String,
    pub kind: SecretKind,
    pub value: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Content {
    secrets: Vec<Secret>,
}

pub struct SecretStore {
    home: Home,
    path: PathBuf,
    /// What the file held at this version. There is no version while there is no file.
    last_read: Mutex<(Option<FileVersion>, Arc<[Secret]>)>,
}

impl Secret {
    pub fn entry(&self) -> SecretEntry {
        SecretEntry { name: self.name.clone(), site: self.site.clone(), kind: self.kind }
    }

    pub fn totp(&self) -> Result<Option<Totp>> {
        let totp = (self.kind == SecretKind::Totp).then(|| Totp::parse(&self.value)).transpose();
        totp.map_err(|cause| Failure::invalid(format!("the value gives no one-time codes: {cause}")))
    }

    fn check(&self) -> Result<()> {
        check_name(&self.name)?;
        let cause = match self.value.as_str() {
            _ if origin_of(&self.site)? != self.site => "the site is not written as an origin".to_owned(),
            value if value.trim().is_empty() => "the value is empty".to_owned(),
            value if value.len() > mask::MAX_SECRET_BYTES => {
                format!("the value is longer than {} bytes", mask::MAX_SECRET_BYTES)
            }
            value if self.kind == SecretKind::Password && value.contains(['\r', '\n']) => {
                "the value has several lines, and a password field takes one".to_owned()
            }
            _ => return self.totp().map(drop),
        };
        Err(Failure::invalid(cause))
    }

    /// The value, and for one-time codes the key in it.
    fn texts(&self) -> Vec<String> {
        let keys = self.totp().ok().flatten().map(|it| [it.plain_key().to_lowercase(), it.plain_key(), it.written_key]);
        keys.into_iter().flatten().chain([self.value.clone()]).collect()
    }
}

pub fn check_name(name: &str) -> Result<()> {
    let is_fit = name.len() <= LONGEST_NAME
        && name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-".contains(letter));
    let rule = format!("a secret's name has 1 to {LONGEST_NAME} of a-z, A-Z, 0-9, `.`, `_` and `-`, and no sign first");
    if is_fit { Ok(()) } else { Err(Failure::invalid(rule)) }
}

/// As a page's `origin` gives it. A path is refused, as the secret would not be kept to it.
pub fn origin_of(site: &str) -> Result<String> {
    let is_web = |url: &Url| {
        matches!(url.scheme(), "http" | "https") && url.host_str().is_some_and(|it| !it.contains(['*', ',']))
    };
    let url = Url::parse(site.trim()).ok().filter(is_web).ok_or_else(|| {
        Failure::invalid("the site is not one http or https origin").advice("write it like https://billing.example")
    })?;
    let origin = url.origin().ascii_serialization();
    if url.as_str().strip_suffix('/') == Some(&origin) {
        return Ok(origin);
    }
    Err(Failure::invalid("the site is more than an origin, and a secret holds for all of one's pages")
        .advice(format!("use {origin}")))
}

impl SecretStore {
    pub fn new(home: &Home) -> Self {
        Self { home: home.clone(), path: home.root().join("secrets.json"), last_read: Mutex::default() }
    }

    /// The secrets as the file has them now. From here on this process masks them.
    pub fn current(&self) -> Result<Arc<[Secret]>> {
        let (version, mut last_read) = (FileVersion::of(&self.path), self.last_read.locked());
        if version != last_read.0 {
            let secrets = read(&self.path)?;
            mask::set_stored(secrets.iter().flat_map(Secret::texts).collect());
            *last_read = (version, secrets.into());
        }
        Ok(Arc::clone(&last_read.1))
    }

    pub fn get(&self, name: &str) -> Result<Secret> {
        let secrets = self.current()?;
        secrets.iter().find(|secret| secret.name == name).cloned().ok_or_else(|| unknown(name, &secrets))
    }

    /// Returns whether it took the place of one with the same name.
    pub fn set(&self, secret: Secret) -> Result<bool> {
        secret.check()?;
        let (_lock, mut secrets) = self.lock_and_read()?;
        let replaced = secrets.extract_if(.., |other| other.name == secret.name).count() > 0;
        if secrets.len() >= MOST_SECRETS {
            return Err(Failure::invalid(format!("the store holds {MOST_SECRETS} secrets")).advice("delete one first"));
        }
        secrets.insert(secrets.partition_point(|other| other.name < secret.name), secret);
        self.write(secrets).map(|()| replaced)
    }

    pub fn delete(&self, name: &str) -> Result<()> {
        let (_lock, mut secrets) = self.lock_and_read()?;
        secrets.remove(secrets.iter().position(|secret| secret.name == name).ok_or_else(|| unknown(name, &secrets))?);
        self.write(secrets)
    }

    fn lock_and_read(&self) -> Result<(std::fs::File, Vec<Secret>)> {
        self.home.prepare()?;
        let lock = os::lock_folder(self.home.root()).map_err(failed_to("lock", self.home.root()))?;
        Ok((lock, read(&self.path)?))
    }

    fn write(&self, secrets: Vec<Secret>) -> Result<()> {
        let json =
            serde_json::to_string_pretty(&Content { secrets }).map_err(Failure::while_trying("encode the secrets"))?;
        // A link to the file stays a link.
        write_atomically(self.path.canonicalize().as_ref().unwrap_or(&self.path), (json + "\n").as_bytes())
    }
}

fn read(path: &Path) -> Result<Vec<Secret>> {
    let unreadable = |cause: String| {
        Failure::config(format!("cannot read the secrets in {}: {cause}", path.display()))
            .ask_user("mend the file, or move it away")
    };
    let text = match user_file::read(path, LARGEST_FILE) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        read => read.map_err(|cause| unreadable(cause.to_string()))?,
    };
    // The parser's own message may quote a value.
    let Content { secrets } = serde_json::from_str(text.body())
        .map_err(|cause| unreadable(format!("line {} is not as `tabhand secret set` writes it", cause.line())))?;
    for (number, secret) in (1..).zip(&secrets) {
        secret.check().map_err(|failure| unreadable(format!("in secret {number}, {}", failure.cause())))?;
    }
    Ok(secrets)
}

fn unknown(name: &str, secrets: &[Secret]) -> Failure {
    let failure = Failure::invalid(format!("there is no secret named {name:?}"));
    match secrets.iter().map(|secret| secret.name.as_str()).collect::<Vec<_>>().join(", ") {
        names if names.is_empty() => failure.ask_user("`tabhand secret set NAME --site ORIGIN` stores one"),
        names => failure.advice(format!("the names are {names}")),
    }
}
