//! `config.json` on disk: read again whenever it changes, and edited without losing anything.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use serde_json::Value;
use tokio::sync::watch;

use super::folders::{make_private, write_atomically};
use super::home::Home;
use super::{env, log, os, random};
use crate::config::{Auth, Config, Credential, Document, parse_document, section_mut};
use crate::error::{Error, Result};
use crate::policy::{Denial, Pattern, Reach};
use crate::sync::Locked;

const LARGEST_FILE: u64 = 4 << 20;
const LOOKING_INTERVAL: Duration = Duration::from_secs(1);
/// File times are coarse, so a file this young may change again without its stamp changing.
const SETTLING_TIME: Duration = Duration::from_millis(20);

pub struct ConfigFile {
    home: Home,
    path: PathBuf,
    cache: Mutex<Option<Reading>>,
    last_good: watch::Sender<Arc<Config>>,
}

struct Reading {
    stamp: Option<Stamp>,
    config: Result<Arc<Config>>,
}

#[derive(PartialEq)]
struct Stamp {
    inode: u64,
    size: u64,
    modified: SystemTime,
    changed: (i64, i64),
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let file = fs::metadata(path).ok()?;
        let changed = (file.ctime(), file.ctime_nsec());
        Some(Self { inode: file.ino(), size: file.len(), modified: file.modified().ok()?, changed })
    }

    fn is_settled(&self) -> bool {
        !self.modified.elapsed().is_ok_and(|age| age < SETTLING_TIME)
    }
}

impl ConfigFile {
    pub fn new(home: &Home) -> Self {
        let defaults = Config::read(&Document::new(), &env).expect("an empty config is valid");
        let last_good = watch::Sender::new(Arc::new(defaults));
        Self { home: home.clone(), path: home.config_file(), cache: Mutex::default(), last_good }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The config as it is now. Costs one `stat` while the file is unchanged.
    pub fn current(&self) -> Result<Arc<Config>> {
        let stamp = Stamp::of(&self.path);
        let mut cache = self.cache.locked();
        if let Some(reading) = cache.as_ref().filter(|reading| reading.stamp == stamp) {
            return reading.config.clone();
        }
        // An editor empties the file just before it writes, and that is no change of policy.
        if stamp.as_ref().is_some_and(|stamp| stamp.size == 0 && !stamp.is_settled()) {
            return Ok(self.last_good.borrow().clone());
        }
        let config = self.read().map(|(_, _, config)| Arc::new(config));
        if let Ok(config) = &config {
            self.publish(config);
        }
        *cache = stamp.as_ref().is_none_or(Stamp::is_settled).then(|| Reading { stamp, config: config.clone() });
        config
    }

    /// As `current`, for work that has nobody to report to: while the file is broken, the last good config holds.
    pub fn in_force(&self) -> Arc<Config> {
        self.current().unwrap_or_else(|_| self.last_good.borrow().clone())
    }

    /// Wakes when any reader finds that the config has changed.
    pub fn changes(&self) -> watch::Receiver<Arc<Config>> {
        self.last_good.subscribe()
    }

    /// Waits until the config in force is as `is_awaited` says. It looks at the file itself, as no request may come.
    pub async fn until(&self, is_awaited: &(dyn Fn(&Config) -> bool + Sync)) {
        let mut changes = self.changes();
        while !is_awaited(&self.in_force()) {
            let _ = tokio::time::timeout(LOOKING_INTERVAL, changes.changed()).await;
        }
    }

    fn publish(&self, config: &Arc<Config>) {
        if *self.last_good.borrow() != *config {
            config.warnings.iter().for_each(|warning| log::warn(format_args!("config: {warning}")));
            self.last_good.send_replace(config.clone());
        }
    }

    fn read(&self) -> Result<(Option<String>, Document, Config)> {
        let read = || {
            let text = read_text(&self.path)?;
            let document = parse_document(text.as_deref().unwrap_or_default())?;
            let config = Config::read(&document, &env)?;
            Ok((text, document, config))
        };
        read().map_err(|cause: Error| Error::Config(format!("cannot use the config {}: {cause}", self.path.display())))
    }

    /// Applies `change` to the file, under a lock that other processes respect. If `change` fails, alters nothing or
    /// leaves an invalid config, nothing is written.
    pub fn edit<T>(&self, change: impl FnOnce(&mut Document, &Config) -> Result<T>) -> Result<T> {
        make_private(self.home.root())?;
        let _lock = File::open(self.home.root())
            .and_then(|folder| os::lock(&folder).map(|()| folder))
            .map_err(Error::while_trying("lock the config"))?;
        let (previous, before, config) = self.read()?;
        let mut document = before.clone();
        let outcome = change(&mut document, &config)?;
        if document != before {
            Config::read(&document, &env)?;
            previous.map(|text| self.back_up(&text)).transpose()?;
            // A config that is a link into someone's dotfiles stays one.
            let path = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
            write_atomically(&path, format!("{:#}\n", Value::Object(document)).as_bytes())?;
            self.current()?;
        }
        Ok(outcome)
    }

    /// We write plain JSON, so a file with comments gets a second copy that later edits leave alone.
    fn back_up(&self, text: &str) -> Result<()> {
        if serde_json::from_str::<Value>(text).is_err() {
            write_atomically(&self.path.with_extension("json5.bak"), text.as_bytes())?;
        }
        write_atomically(&self.path.with_extension("json.bak"), text.as_bytes())
    }

    /// The secret for TCP clients. If there is none, one is generated and saved.
    pub fn ensure_credential(&self) -> Result<Credential> {
        if matches!(self.current()?.auth, Auth::Missing { .. }) {
            self.edit(|document, config| {
                if let Auth::Missing { key } = config.auth {
                    section_mut(document, &["gateway", "auth"]).insert(key.into(), random::hex(24).into());
                }
                Ok(())
            })?;
        }
        match &self.current()?.auth {
            Auth::Ready(credential) => Ok(credential.clone()),
            Auth::Unavailable(why) => Err(Error::Config(why.clone())),
            Auth::Missing { key } => Err(Error::Config(format!("gateway.auth.{key} is missing; set it in the config"))),
        }
    }

    /// Adds a host, or a URL's host, to the allowed ones. Returns it as listed, and whether it is new.
    pub fn allow(&self, host: &str) -> Result<(String, bool)> {
        let pattern = Pattern::parse(host).ok_or_else(|| {
            Error::Invalid(format!("{host:?} is not a host; give one such as localhost or 192.168.1.5"))
        })?;
        self.edit(|document, config| {
            if let Pattern::Exact(host) = &pattern
                && let Err(denial @ (Denial::Blocked | Denial::Reserved)) = config.policy.judge_host(host)
            {
                return Err(Error::Invalid(format!("allowing {host} would have no effect: {denial}")));
            }
            if !matches!(pattern, Pattern::Exact(_)) && config.policy.reach != Reach::Listed {
                return Err(Error::Invalid(format!(
                    "allowing {pattern} would have no effect: a wildcard opens no private host, and public ones need \
                     listing only if browser.ssrfPolicy.dangerouslyAllowPrivateNetwork is false; allow each host by name"
                )));
            }
            let is_new = !config.policy.allowed.contains(&pattern);
            if is_new {
                let policy = section_mut(document, &["browser", "ssrfPolicy"]);
                let mut hosts = policy.get("allowedHostnames").and_then(Value::as_array).cloned().unwrap_or_default();
                hosts.push(pattern.to_string().into());
                policy.insert("allowedHostnames".into(), hosts.into());
            }
            Ok((pattern.to_string(), is_new))
        })
    }
}

fn read_text(path: &Path) -> Result<Option<String>> {
    let mut bytes = Vec::new();
    match File::open(path).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes)) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::Config(cause.to_string())),
        Ok(size) if size as u64 > LARGEST_FILE => Err(Error::Config("it is larger than 4 MiB".into())),
        Ok(_) => String::from_utf8(bytes).map(Some).map_err(|cause| {
            let line = cause.as_bytes()[..cause.utf8_error().valid_up_to()].split(|byte| *byte == b'\n').count();
            Error::Config(format!("line {line} is not UTF-8; save the file as UTF-8"))
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::home::ScratchHome;

    fn file_holding(text: &str) -> (ScratchHome, ConfigFile) {
        let scratch = ScratchHome::new();
        fs::write(scratch.0.config_file(), text).unwrap();
        let file = ConfigFile::new(&scratch.0);
        (scratch, file)
    }

    #[test]
    fn edits_keep_unknown_keys_the_previous_file_and_the_comments() {
        let original = "// mine\n{ agents: { n: 1 }, browser: { future: true } }";
        let (_scratch, file) = file_holding(original);
        assert_eq!(file.allow("http://LocalHost:3000/app"), Ok(("localhost".into(), true)));
        let first = fs::read_to_string(file.path()).unwrap();
        assert_eq!(file.allow("localhost"), Ok(("localhost".into(), false)));
        file.allow("10.0.0.5").unwrap();
        let want = serde_json::json!({
            "agents": { "n": 1 },
            "browser": { "future": true, "ssrfPolicy": { "allowedHostnames": ["localhost", "10.0.0.5"] } },
        });
        assert_eq!(serde_json::from_slice::<Value>(&fs::read(file.path()).unwrap()).unwrap(), want);
        assert_eq!(fs::read_to_string(file.path().with_extension("json.bak")).unwrap(), first);
        assert_eq!(fs::read_to_string(file.path().with_extension("json5.bak")).unwrap(), original);
    }

    #[test]
    fn a_wildcard_is_taken_only_where_it_counts() {
        let (_scratch, file) = file_holding("{}");
        assert!(file.allow("*.a.test").unwrap_err().to_string().contains("no effect"));
        let (_scratch, file) = file_holding("{browser: {ssrfPolicy: {dangerouslyAllowPrivateNetwork: false}}}");
        assert_eq!(file.allow("*.a.test"), Ok(("*.a.test".into(), true)));
    }

    #[test]
    fn a_broken_file_is_reported_and_kept_while_the_last_good_one_stays_in_force() {
        let (_scratch, file) = file_holding("{browser: {evaluateEnabled: false}}");
        assert!(!file.current().unwrap().evaluate_enabled);
        fs::write(file.path(), "{\nbrowser: }").unwrap();
        assert!(file.allow("localhost").unwrap_err().to_string().contains("line 2"));
        assert_eq!(fs::read_to_string(file.path()).unwrap(), "{\nbrowser: }");
        assert!(file.current().is_err() && !file.in_force().evaluate_enabled);
    }

    #[test]
    fn an_edit_of_the_same_length_in_the_same_instant_is_seen() {
        let (_scratch, file) = file_holding("{}");
        for port in 1000..1050 {
            fs::write(file.path(), format!("{{browser: {{cdpUrl: 'http://localhost:{port}'}}}}")).unwrap();
            assert_eq!(file.current().unwrap().profiles[0].endpoint.as_ref().unwrap().port(), port);
        }
    }

    #[test]
    fn racing_editors_lose_nothing_and_agree_on_one_secret() {
        let (scratch, file) = file_holding("{}");
        let edit = |n| {
            let own = ConfigFile::new(&scratch.0);
            own.allow(&format!("host{n}")).and_then(|_| own.ensure_credential()).unwrap()
        };
        let secrets =
            std::thread::scope(|scope| [1, 2, 3, 4].map(|n| scope.spawn(move || edit(n))).map(|it| it.join().unwrap()));
        assert!(secrets.iter().all(|secret| *secret == secrets[0]));
        assert_eq!(file.current().unwrap().policy.allowed.len(), 4);
    }
}
