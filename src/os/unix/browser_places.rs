//! Where browsers are installed, and where they keep their data.

use std::fs;
use std::path::{Path, PathBuf};

use crate::config::{Env, expand_home};
use crate::runtime::order::Order;

/// Where Playwright installs its browsers by default.
pub const PLAYWRIGHT_CACHE: &str = "~/.cache/ms-playwright";
pub const PLAYWRIGHT_CHROMIUM_NAMES: &[&str] = &["chrome"];
pub const HEADLESS_SHELL_NAMES: &[&str] = &["chrome-headless-shell", "chromium-headless-shell", "headless_shell"];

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

/// Every path at which a browser may be installed, with the browser's kind. The user's default browser comes first.
pub fn browser_places(env: Env) -> impl Iterator<Item = (&'static str, PathBuf)> {
    let mut brands: Vec<&Brand> = BRANDS.iter().collect();
    let default = default_browser(env).unwrap_or_default();
    brands.order_by_key(|brand| !brand.commands.contains(&default.as_str()));
    brands.into_iter().flat_map(move |brand| brand.places(env).into_iter().map(|path| (brand.kind, path)))
}

impl Brand {
    fn places(&self, env: Env) -> Vec<PathBuf> {
        let app = format!("Applications/{0}.app/Contents/MacOS/{0}", self.mac_app);
        let apps = ["/", "~/"].map(|root| expand_home(&format!("{root}{app}"), env));
        let on_search_path = places_on_search_path(self.commands, env);
        on_search_path.into_iter().chain(self.paths.iter().map(PathBuf::from)).chain(apps).collect()
    }
}

/// Every path at which one of `commands` may be installed, best first.
pub fn places_on_search_path(commands: &[&str], env: Env) -> Vec<PathBuf> {
    let path = format!("/usr/bin:{}", env("PATH").unwrap_or_default());
    let folders = path.split(':').map(Path::new).filter(|folder| folder.is_absolute());
    folders.flat_map(|folder| commands.iter().map(|command| folder.join(command))).collect()
}

/// The command with which the desktop opens web links, such as `brave-browser`.
fn default_browser(env: Env) -> Option<String> {
    let list = fs::read_to_string(config_folder(env).join("mimeapps.list")).ok()?;
    let defaults = list.split_once("[Default Applications]")?.1;
    let choice = defaults.lines().find_map(|line| line.strip_prefix("x-scheme-handler/https="))?;
    Some(choice.split_once(".desktop")?.0.into())
}

/// The data folders of the user's everyday Chrome or Chromium. There is always at least one.
pub fn default_data_folders(env: Env) -> Vec<PathBuf> {
    if cfg!(target_os = "macos") {
        return vec![expand_home("~/Library/Application Support/Google/Chrome", env)];
    }
    ["google-chrome", "chromium"].map(|name| config_folder(env).join(name)).into()
}

fn config_folder(env: Env) -> PathBuf {
    expand_home(&env("XDG_CONFIG_HOME").unwrap_or_else(|| "~/.config".into()), env)
}

/// Whether the program is a snap, or a small script that starts one, as Ubuntu's `chromium-browser` is.
pub fn is_snap(path: &Path) -> bool {
    let is_small = fs::metadata(path).is_ok_and(|file| file.len() < 16 << 10);
    path.starts_with("/snap") || is_small && fs::read_to_string(path).is_ok_and(|script| script.contains("/snap/bin/"))
}
