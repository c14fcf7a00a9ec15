//! Finds Node and playwright-core, installs the pinned release, and builds the command that runs our scripts.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::json;

use crate::api::{Failure, Result};
use crate::config::expand_home;
use crate::host::folders::{make_private, write_atomically};
use crate::host::home::Home;
use crate::host::{env, random};

pub const VERSION: &str = "1.66.1";
const INTEGRITY: &str =
    "sha512-lP5efAl+gYWinAxY57w9Nmrx84KG5xTxwNkMp+wygEFVXHLLjSIoVqRqW0DgJlLcTdr4qOKjyiyMb3tLHxJBAg==";
const PACKAGE: &str = "node_modules/playwright-core";
const GET_NODE: &str = "install Node.js 20 or later, as from https://nodejs.org";

const SCRIPTS: [(&str, &str); 8] = [
    ("actions.mjs", include_str!("scripts/actions.mjs")),
    ("attach.mjs", include_str!("scripts/attach.mjs")),
    ("lifeline.mjs", include_str!("scripts/lifeline.mjs")),
    ("run.mjs", include_str!("scripts/run.mjs")),
    ("sidecar.mjs", include_str!("scripts/sidecar.mjs")),
    ("source.mjs", include_str!("scripts/source.mjs")),
    ("trace.mjs", include_str!("scripts/trace.mjs")),
    ("words.mjs", include_str!("scripts/words.mjs")),
];

/// A playwright-core folder, and a Node to run it.
pub struct Playwright {
    node: PathBuf,
    package: PathBuf,
    scripts: PathBuf,
}

impl Playwright {
    /// Whether the user has installed Playwright or set `TABHAND_PLAYWRIGHT`. It may still not work.
    pub fn is_set_up(home: &Home) -> bool {
        env("TABHAND_PLAYWRIGHT").is_some() || folder(home).join(PACKAGE).exists()
    }

    pub fn find(home: &Home) -> Result<Self> {
        let configured = env("TABHAND_PLAYWRIGHT").map(|folder| expand_home(&folder, &env));
        let package = configured.clone().unwrap_or_else(|| folder(home).join(PACKAGE));
        let node = on_path("node").ok_or_else(|| {
            Failure::unsupported("this needs Playwright, and there is no `node` on PATH")
                .ask_user(format!("{GET_NODE}, then run `tabhand playwright install`"))
        })?;
        match package.canonicalize().ok().filter(|package| package.join("package.json").is_file()) {
            Some(package) => Ok(Self { node, package, scripts: folder(home).join("scripts") }),
            None if configured.is_some() => Err(Failure::unsupported(format!(
                "TABHAND_PLAYWRIGHT names {}, which is not a playwright-core folder",
                package.display()
            ))
            .ask_user("correct it, or unset it and run `tabhand playwright install`")),
            None => Err(Failure::unsupported("this needs Playwright").ask_user("run `tabhand playwright install`")),
        }
    }

    /// The command that runs one of our scripts, with the playwright-core folder as its first argument.
    pub fn command(&self, script: &str) -> Result<Command> {
        make_private(&self.scripts)?;
        for (name, source) in SCRIPTS {
            let path = self.scripts.join(name);
            if !fs::read(&path).is_ok_and(|written| written == source.as_bytes()) {
                write_atomically(&path, source.as_bytes())?;
            }
        }
        let mut command = Command::new(&self.node);
        command.arg(self.scripts.join(script)).arg(&self.package);
        Ok(command)
    }
}

/// Has npm fetch the pinned release, which it checks against our checksum. No script of the package is run.
pub fn install(home: &Home) -> Result<PathBuf> {
    let (folder, wanted) = (folder(home), json!({ "dependencies": { "playwright-core": VERSION } }));
    let package = folder.join(PACKAGE);
    if installed_version(&package).as_deref() == Some(VERSION) {
        return Ok(package);
    }
    // A failed or interrupted download must leave an earlier release as it was.
    let draft = folder.join(format!("draft-{}", random::hex(4)));
    home.prepare().and_then(|()| make_private(&draft))?;
    let pinned = json!({ "version": VERSION, "integrity": INTEGRITY });
    let lock = json!({ "lockfileVersion": 3, "packages": { "": wanted, PACKAGE: pinned } });
    let outcome = write_atomically(&draft.join("package.json"), wanted.to_string().as_bytes())
        .and_then(|()| write_atomically(&draft.join("package-lock.json"), lock.to_string().as_bytes()))
        .and_then(|()| fetch(&draft))
        .and_then(|()| replace(&draft.join(PACKAGE), &package).map_err(Failure::while_trying("install Playwright")));
    let _ = fs::remove_dir_all(draft);
    outcome.map(|()| package)
}

fn fetch(project: &Path) -> Result<()> {
    let mut npm = Command::new("npm");
    npm.args(["ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]).current_dir(project);
    match npm.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::inherit()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(_) => Err(Failure::failed(format!("npm could not fetch playwright-core {VERSION}"))
            .ask_user("check the network, or set TABHAND_PLAYWRIGHT to a copy of it")),
        Err(cause) if cause.kind() == ErrorKind::NotFound => {
            Err(Failure::unsupported("there is no `npm` on PATH").ask_user(GET_NODE))
        }
        Err(cause) => Err(Failure::while_trying("run npm")(cause)),
    }
}

fn replace(fetched: &Path, package: &Path) -> io::Result<()> {
    fs::create_dir_all(package)?;
    fs::remove_dir_all(package)?;
    fs::rename(fetched, package)
}

fn installed_version(package: &Path) -> Option<String> {
    let manifest: serde_json::Value = serde_json::from_slice(&fs::read(package.join("package.json")).ok()?).ok()?;
    manifest["version"].as_str().map(str::to_owned)
}

fn folder(home: &Home) -> PathBuf {
    home.root().join("playwright")
}

fn on_path(program: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH")?;
    std::env::split_paths(&folders).map(|folder| folder.join(program)).find(|path| path.is_absolute() && path.is_file())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_release_that_users_get_is_the_one_that_is_tested() {
        let lock: serde_json::Value = serde_json::from_str(include_str!("../../../package-lock.json")).unwrap();
        let tested = &lock["packages"][PACKAGE];
        assert_eq!([&tested["version"], &tested["integrity"]], [VERSION, INTEGRITY]);
    }
}
