//! `config.json` on disk: read again whenever it changes, and edited without losing anything.

mod rewrite;
mod sources;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::watch;

use self::rewrite::rewrite;
use self::sources::Sources;
use super::folders::{make_private, write_atomically};
use super::home::Home;
use super::safe_paths::AllowedFolders;
use super::{certificates, env, log, random};
use crate::api::{Failure, Result};
use crate::config::{Allowed, Auth, Change, Config, Credential, Document, Edit};
use crate::formats::certificate::Anchor;
use crate::os;
use crate::policy::Pattern;
use crate::runtime::sync::Locked;

const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// Not `.bak`, which people use for copies of their own.
const BACKUP_ENDING: &str = "json.before-edit";

pub struct ConfigFile {
    home: Home,
    path: PathBuf,
    cache: Mutex<Option<Cached>>,
    last_good: watch::Sender<Arc<Config>>,
}

struct Cached {
    sources: Sources,
    /// Whether the files were old enough that any later change gives them a new version.
    is_settled: bool,
    config: Result<Arc<Config>>,
}

/// An edit that has been checked, and not yet written.
struct CheckedEdit {
    before: Vec<u8>,
    after: Vec<u8>,
    adds_secret: bool,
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

    pub fn home(&self) -> &Home {
        &self.home
    }

    /// The config and the files that it includes, as of the last reading.
    pub fn files(&self) -> Vec<PathBuf> {
        self.cache.locked().as_ref().map(|cached| cached.sources.paths()).unwrap_or_default()
    }

    /// The config as it is now. Costs one `stat` for each of its files while those are unchanged.
    pub fn current(&self) -> Result<Arc<Config>> {
        let mut cache = self.cache.locked();
        if let Some(cached) = cache.as_ref().filter(|cached| cached.is_settled && cached.sources.are_unchanged()) {
            return cached.config.clone();
        }
        let mut sources = Sources::default();
        let read = sources.text(&self.path).and_then(|text| sources.parse(&self.path, text.body()));
        // An editor is saving the file. Its being empty for a moment must not change the policy.
        if let Some(cached) = cache.as_ref().filter(|_| sources.are_being_written()) {
            return cached.config.clone();
        }
        let config = read.map(|(_, config)| Arc::new(config)).map_err(|cause| self.unusable(&cause));
        if let Ok(config) = &config {
            if cache.as_ref().is_none_or(|cached| cached.config.as_ref() != Ok(config)) {
                config.warnings.iter().for_each(|warning| log::warn(format_args!("config: {warning}")));
            }
            self.publish(config);
        }
        *cache = Some(Cached { is_settled: sources.are_settled(), sources, config: config.clone() });
        config
    }

    /// As `current`, for callers that cannot report a failure. While the file is broken or has an unreadable rule, it
    /// returns the last good config.
    pub fn in_force(&self) -> Arc<Config> {
        let valid = self.current().ok().filter(|config| config.faults.is_empty());
        valid.unwrap_or_else(|| self.last_good.borrow().clone())
    }

    /// Wakes when any reader finds that the config has changed.
    pub fn changes(&self) -> watch::Receiver<Arc<Config>> {
        self.last_good.subscribe()
    }

    /// Waits until the config in force meets `condition`. It also polls the file, since no request may come to reread
    /// it.
    pub async fn until(&self, condition: &(dyn Fn(&Config) -> bool + Sync)) {
        let mut changes = self.changes();
        while !condition(&self.in_force()) {
            let _ = tokio::time::timeout(POLL_INTERVAL, changes.changed()).await;
        }
    }

    fn publish(&self, config: &Arc<Config>) {
        if config.faults.is_empty() && *self.last_good.borrow() != *config {
            self.last_good.send_replace(config.clone());
        }
    }

    fn unusable(&self, cause: &Failure) -> Failure {
        Failure::config(format!("cannot use the config {}: {cause}", self.path.display()))
    }

    /// Makes the edit that `choose` gives, if any, under a lock that other processes respect. Returns whether it did.
    pub fn edit(&self, choose: impl FnOnce(&Config) -> Result<Option<Edit>>) -> Result<bool> {
        make_private(self.home.root())?;
        let _lock = os::lock_folder(self.home.root()).map_err(Failure::while_trying("lock the config"))?;
        let Some(CheckedEdit { before, after, adds_secret }) = self.check_edit(choose)? else { return Ok(false) };
        if !before.is_empty() {
            write_atomically(&self.path.with_extension(BACKUP_ENDING), &before)?;
        }
        rewrite(&self.path, &after, adds_secret)?;
        self.current().map(|_| true)
    }

    /// Fails if the edit would, and writes nothing.
    pub fn validate_edit(&self, edit: Edit) -> Result<()> {
        self.check_edit(|_| Ok(Some(edit))).map(drop)
    }

    /// Only the config itself is edited. What is added there is merged with the included files.
    fn check_edit(&self, choose: impl FnOnce(&Config) -> Result<Option<Edit>>) -> Result<Option<CheckedEdit>> {
        let mut sources = Sources::default();
        let text = sources.text(&self.path).map_err(|cause| self.unusable(&cause))?;
        let (before, config) = sources.parse(&self.path, text.body()).map_err(|cause| self.unusable(&cause))?;
        let Some(edit) = choose(&config)? else { return Ok(None) };
        let body = edit.applied_to(text.body())?;
        if !edit.leads(&before, &sources.parse(&self.path, &body)?.0) {
            return Err(edit.refusal("a file that $include names has a say in it"));
        }
        let adds_secret = matches!(edit.change, Change::SetSecret(_));
        Ok(Some(CheckedEdit { before: text.with_body(text.body()), after: text.with_body(&body), adds_secret }))
    }

    /// The secret for TCP clients. If there is none, one is generated and saved.
    pub fn ensure_credential(&self) -> Result<Credential> {
        if matches!(self.current()?.auth, Auth::Missing { .. }) {
            self.edit(|config| {
                let Auth::Missing { key } = config.auth else { return Ok(None) };
                let change = Change::SetSecret(random::hex(24).into());
                Ok(Some(Edit { section: ["gateway", "auth"], key: key.into(), change }))
            })?;
        }
        match &self.current()?.auth {
            Auth::Ready(credential) => Ok(credential.clone()),
            Auth::Unavailable(why) => Err(Failure::config(why.clone())),
            Auth::Missing { key } => {
                Err(Failure::config(format!("gateway.auth.{key} is missing")).advice("set it in the config"))
            }
        }
    }

    /// Adds a host, or a URL's host, to the allowed ones. Returns it as listed, and whether it is new.
    pub fn allow(&self, host: &str) -> Result<(String, bool)> {
        let pattern = Pattern::parse(host).ok_or_else(|| {
            Failure::invalid(format!("{host:?} is not a host")).advice("give one such as localhost or 192.168.1.5")
        })?;
        let change = Change::Append(pattern.to_string().into());
        let edit = Edit { section: ["browser", "ssrfPolicy"], key: "allowedHostnames".into(), change };
        let is_new = self.edit(|config| Ok(config.policy.check_new_entry(&pattern)?.then_some(edit)))?;
        Ok((pattern.to_string(), is_new))
    }

    /// Adds a folder to the allowed ones. Returns it as listed, and whether it is new.
    pub fn allow_folder(&self, folder: &Path) -> Result<(PathBuf, bool)> {
        self.list_path("folders", AllowedFolders::check_new(self, folder)?, |allowed| &allowed.folders)
    }

    /// Adds a copy of the certificates to the allowed ones. Returns its path, and whether it is new.
    pub fn allow_certificates(&self, anchors: &[Anchor]) -> Result<(PathBuf, bool)> {
        self.list_path("certificates", certificates::keep(&self.home, anchors)?, |allowed| &allowed.certificates)
    }

    fn list_path(&self, key: &str, path: PathBuf, list: fn(&Allowed) -> &[PathBuf]) -> Result<(PathBuf, bool)> {
        let change = Change::Append(path.to_string_lossy().into());
        let edit = Edit { section: ["browser", "allowed"], key: key.into(), change };
        let is_new = self.edit(|config| Ok((!list(&config.allowed).contains(&path)).then_some(edit)))?;
        Ok((path, is_new))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::host::home::ScratchHome;

    fn file_holding(text: &str) -> (ScratchHome, ConfigFile) {
        let scratch = ScratchHome::new();
        fs::write(scratch.0.config_file(), text).unwrap();
        let file = ConfigFile::new(&scratch.0);
        (scratch, file)
    }

    #[test]
    fn a_host_is_added_once_and_the_version_before_is_kept() {
        let original = "// mine\n{ agents: { n: 1 }, browser: { ssrfPolicy: { allowedHostnames: [] } } }";
        let (_scratch, file) = file_holding(original);
        assert_eq!(file.allow("LocalHost"), Ok(("localhost".into(), true)));
        assert_eq!(file.allow("localhost"), Ok(("localhost".into(), false)));
        assert_eq!(fs::read_to_string(file.path()).unwrap(), original.replace("[]", "[\"localhost\"]"));
        assert_eq!(fs::read_to_string(file.path().with_extension(BACKUP_ENDING)).unwrap(), original);
    }

    #[test]
    fn a_rule_that_cannot_be_read_leaves_the_last_good_policy_in_force() {
        let (_scratch, file) = file_holding("{browser: {ssrfPolicy: {blockedHostnames: ['a.test']}}}");
        let good = file.in_force();
        fs::write(file.path(), "{browser: {ssrfPolicy: {blockedHostname: ['a.test']}}}").unwrap();
        assert!(file.current().unwrap().require_enabled().is_err());
        assert_eq!(file.in_force(), good);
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
