//! Finds a Chromium-based browser on this machine, without starting any program.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::api::{Failure, Result};
use crate::config::{Env, expand_home};
use crate::host::folders::children;

#[derive(Clone, Debug, PartialEq)]
pub struct Executable {
    /// `chrome`, `brave`, `edge`, `chromium`, `canary`, `headless-shell` or `custom`.
    pub kind: &'static str,
    pub path: PathBuf,
}

struct Brand {
    kind: &'static str,
    /// Looked for in `/usr/bin`, then on `PATH`.
    commands: &'static [&'static str],
    paths: &'static [&'static str],
    mac_app: &'static str,
}

const BRANDS: [Brand; 5] = [
    Brand {
        kind: "chrome",
        commands: &["google-chrome", "google-chrome-stable", "chrome"],
        paths: &["/opt/google/chrome/chrome"],
        mac_app: "Google Chrome",
    },
    Brand {
        kind: "brave",
        commands: &["brave-browser", "brave-browser-stable", "brave"],
        paths: &["/opt/brave.com/brave/brave-browser", "/snap/bin/brave"],
        mac_app: "Brave Browser",
    },
    Brand {
        kind: "edge",
        commands: &["microsoft-edge", "microsoft-edge-stable"],
        paths: &[],
        mac_app: "Microsoft Edge",
    },
    Brand {
        kind: "chromium",
        commands: &["chromium", "chromium-browser"],
        paths: &["/usr/lib/chromium/chromium", "/usr/lib/chromium-browser/chromium-browser", "/snap/bin/chromium"],
        mac_app: "Chromium",
    },
    Brand { kind: "canary", commands: &["google-chrome-canary"], paths: &[], mac_app: "Google Chrome Canary" },
];

const SHELL_COMMANDS: &[&str] = &["chrome-headless-shell", "chromium-headless-shell", "headless_shell"];

const HOW_TO_INSTALL: &str = "install one (Debian: `sudo apt install chromium`; \
    elsewhere: Google Chrome, or `npx playwright install chromium`), or set browser.executablePath in the config";

/// The configured browser, or else the best one installed.
pub fn find(configured: Option<&Path>, headless: bool, env: Env) -> Result<Executable> {
    if let Some(path) = configured {
        let missing = format!("executablePath {} is not a program", path.display());
        return is_program(path)
            .then(|| Executable { kind: "custom", path: path.into() })
            .ok_or(Failure::config(missing).ask_user("correct it, or remove it from the config"));
    }
    let mut brands: Vec<&Brand> = BRANDS.iter().collect();
    let default = default_browser(env).unwrap_or_default();
    brands.sort_by_key(|brand| !brand.commands.contains(&default.as_str()));
    let of_kind = |kind| move |path| Executable { kind, path };
    let installed = brands.into_iter().flat_map(|brand| brand.places(env).into_iter().map(of_kind(brand.kind)));
    let mut found = installed.filter(|candidate| is_program(&candidate.path)).peekable();
    let first = found.peek().cloned();
    let first_program = |kind, paths: Vec<PathBuf>| paths.into_iter().find(|path| is_program(path)).map(of_kind(kind));
    let shells =
        || [on_path(SHELL_COMMANDS, env), from_playwright("chromium_headless_shell-", SHELL_COMMANDS, env)].concat();
    // A snap cannot write to hidden folders such as ours, so it comes last.
    found
        .find(|candidate| !is_snap(&candidate.path))
        .or_else(|| first_program("chromium", from_playwright("chromium-", &["chrome"], env)))
        .or_else(|| first_program("headless-shell", headless.then(shells)?))
        .or(first)
        .ok_or_else(|| Failure::failed("no Chromium-based browser was found").ask_user(HOW_TO_INSTALL))
}

impl Brand {
    fn places(&self, env: Env) -> Vec<PathBuf> {
        let app = format!("Applications/{0}.app/Contents/MacOS/{0}", self.mac_app);
        let apps = ["/", "~/"].map(|root| expand_home(&format!("{root}{app}"), env));
        on_path(self.commands, env).into_iter().chain(self.paths.iter().map(PathBuf::from)).chain(apps).collect()
    }
}

fn on_path(commands: &[&str], env: Env) -> Vec<PathBuf> {
    let path = format!("/usr/bin:{}", env("PATH").unwrap_or_default());
    let folders = path.split(':').map(Path::new).filter(|folder| folder.is_absolute());
    folders.flat_map(|folder| commands.iter().map(|command| folder.join(command))).collect()
}

/// Playwright keeps `PREFIX<revision>/<platform>/<command>`. The newest revision comes first.
fn from_playwright(prefix: &str, commands: &[&str], env: Env) -> Vec<PathBuf> {
    let caches = [env("PLAYWRIGHT_BROWSERS_PATH"), Some("~/.cache/ms-playwright".into())];
    let revision = |path: &Path| path.file_name()?.to_str()?.strip_prefix(prefix)?.parse::<u32>().ok();
    let mut builds = Vec::new();
    for cache in caches.into_iter().flatten() {
        let mut here: Vec<_> = children(&expand_home(&cache, env)).filter(|path| revision(path).is_some()).collect();
        here.sort_by_key(|path| std::cmp::Reverse(revision(path)));
        builds.extend(here);
    }
    let platforms = builds.iter().flat_map(|build| children(build));
    platforms.flat_map(|platform| commands.iter().map(move |command| platform.join(command))).collect()
}

/// The desktop's choice for web links, such as `brave-browser`.
fn default_browser(env: Env) -> Option<String> {
    let list = fs::read_to_string(config_folder(env).join("mimeapps.list")).ok()?;
    let defaults = list.split_once("[Default Applications]")?.1;
    let choice = defaults.lines().find_map(|line| line.strip_prefix("x-scheme-handler/https="))?;
    Some(choice.split_once(".desktop")?.0.into())
}

pub fn config_folder(env: Env) -> PathBuf {
    expand_home(&env("XDG_CONFIG_HOME").unwrap_or_else(|| "~/.config".into()), env)
}

fn is_program(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// Ubuntu's `chromium-browser` is a small script that starts the snap.
pub fn is_snap(path: &Path) -> bool {
    let is_small = fs::metadata(path).is_ok_and(|file| file.len() < 16 << 10);
    path.starts_with("/snap") || is_small && fs::read_to_string(path).is_ok_and(|script| script.contains("/snap/bin/"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::home::ScratchHome;

    fn install(path: &Path) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "#!/bin/sh\n").unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    #[test]
    fn the_desktops_default_browser_is_found_on_the_path() {
        let scratch = ScratchHome::new();
        let root = scratch.0.root();
        install(&root.join("google-chrome-canary"));
        let list = "[Default Applications]\nx-scheme-handler/https=google-chrome-canary.desktop;\n";
        fs::write(root.join("mimeapps.list"), list).unwrap();
        assert_eq!(find(None, true, &|_| Some(root.display().to_string())).unwrap().kind, "canary");
    }

    #[test]
    fn playwrights_newest_build_comes_first() {
        let scratch = ScratchHome::new();
        let builds = ["chromium-1200/chrome-linux64/chrome", "chromium-999/chrome-linux/chrome"];
        let builds = builds.map(|build| scratch.0.root().join(build));
        builds.iter().for_each(|build| install(build));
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
