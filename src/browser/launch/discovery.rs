//! Finds a Chromium-based browser on this machine, without starting any program.

use std::path::{Path, PathBuf};

use crate::api::{Failure, Result};
use crate::config::{Env, expand_home};
use crate::host::folders::children;
use crate::os::{self, HEADLESS_SHELL_NAMES, PLAYWRIGHT_CHROMIUM_NAMES, is_program};
use crate::runtime::order::Order;

#[derive(Clone, Debug, PartialEq)]
pub struct Executable {
    /// `chrome`, `brave`, `edge`, `chromium`, `canary`, `headless-shell` or `custom`.
    pub kind: &'static str,
    pub path: PathBuf,
}

const HOW_TO_INSTALL: &str = "install one (Debian: `sudo apt install chromium`; elsewhere: Google Chrome, or \
    `npx playwright install chromium`), or set browser.executablePath in the config";

/// The configured browser, or else the best one installed.
pub fn find(configured: Option<&Path>, headless: bool, env: Env) -> Result<Executable> {
    if let Some(path) = configured {
        if !is_program(path) {
            return Err(Failure::config(format!("executablePath {} is not a program", path.display()))
                .ask_user("correct it, or remove it from the config"));
        }
        return Ok(Executable { kind: "custom", path: path.into() });
    }
    let of_kind = |kind| move |path| Executable { kind, path };
    let installed = os::browser_places(env).map(|(kind, path)| Executable { kind, path });
    let mut found = installed.filter(|candidate| is_program(&candidate.path)).peekable();
    let first = found.peek().cloned();
    let first_program = |kind, paths: Vec<PathBuf>| paths.into_iter().find(|path| is_program(path)).map(of_kind(kind));
    let shells = || {
        [
            os::places_on_search_path(HEADLESS_SHELL_NAMES, env),
            from_playwright("chromium_headless_shell-", HEADLESS_SHELL_NAMES, env),
        ]
        .concat()
    };
    // A snap cannot write to hidden folders such as ours, so it comes last.
    found
        .find(|candidate| !os::is_snap(&candidate.path))
        .or_else(|| first_program("chromium", from_playwright("chromium-", PLAYWRIGHT_CHROMIUM_NAMES, env)))
        .or_else(|| first_program("headless-shell", headless.then(shells)?))
        .or(first)
        .ok_or_else(|| Failure::failed("no Chromium-based browser was found").ask_user(HOW_TO_INSTALL))
}

/// Playwright keeps `PREFIX<revision>/<platform>/<command>`. The newest revision comes first.
fn from_playwright(prefix: &str, commands: &[&str], env: Env) -> Vec<PathBuf> {
    let caches = [env("PLAYWRIGHT_BROWSERS_PATH"), Some(os::PLAYWRIGHT_CACHE.into())];
    let revision = |path: &Path| path.file_name()?.to_str()?.strip_prefix(prefix)?.parse::<u32>().ok();
    let mut builds = Vec::new();
    for cache in caches.into_iter().flatten() {
        let mut here: Vec<_> = children(&expand_home(&cache, env)).filter(|path| revision(path).is_some()).collect();
        here.order_by_key(|path| std::cmp::Reverse(revision(path)));
        builds.extend(here);
    }
    let platforms = builds.iter().flat_map(|build| children(build));
    platforms.flat_map(|platform| commands.iter().map(move |command| platform.join(command))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::home::ScratchHome;
    use crate::os::testing::write_program;

    #[test]
    fn the_desktops_default_browser_is_found_on_the_path() {
        let scratch = ScratchHome::new();
        let root = scratch.0.root();
        write_program(&root.join("google-chrome-canary"), "");
        let list = "[Default Applications]\nx-scheme-handler/https=google-chrome-canary.desktop;\n";
        std::fs::write(root.join("mimeapps.list"), list).unwrap();
        assert_eq!(find(None, true, &|_| Some(root.display().to_string())).unwrap().kind, "canary");
    }

    #[test]
    fn playwrights_newest_build_comes_first() {
        let scratch = ScratchHome::new();
        let builds = ["chromium-1200/chrome-linux64/chrome", "chromium-999/chrome-linux/chrome"];
        let builds = builds.map(|build| scratch.0.root().join(build));
        builds.iter().for_each(|build| write_program(build, ""));
        assert_eq!(
            from_playwright("chromium-", &["chrome"], &|_| Some(scratch.0.root().display().to_string())),
            builds
        );
    }

    #[test]
    fn a_missing_configured_browser_is_an_error_not_a_search() {
        let error = find(Some(Path::new("/absent/chrome")), true, &|_| None).unwrap_err();
        assert!(error.to_string().contains("/absent/chrome"));
    }
}
