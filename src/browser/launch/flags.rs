//! The browser's command line.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::browser::proxy::{CONTEXT_PROXY_HOST, Ports};
use crate::config::{PROXY_FLAGS, split_flag};

const WHEN_WE_LAUNCH: &[&str] = &[
    "--remote-debugging-pipe",
    // The first tab is then the one that was asked for.
    "--no-startup-window",
    KEEP_SESSION_COOKIES,
];

/// Keeps cookies that have no expiry, which many sign-ins use. With no startup window, no old tab is reopened.
const KEEP_SESSION_COOKIES: &str = "--restore-last-session";

/// A person's window gets none of the user's flags that start with these.
const AUTOMATION_FLAGS: [&str; 4] = ["remote-debugging-", "enable-automation", "headless", "no-startup-window"];

const ALWAYS: &[&str] = &[
    // No first-run pages, prompts or keyrings.
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-search-engine-choice-screen",
    "--disable-session-crashed-bubble",
    "--hide-crash-restore-bubble",
    "--password-store=basic",
    "--use-mock-keychain",
    // As little traffic of the browser's own as flags allow.
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-client-side-phishing-detection",
    "--disable-component-extensions-with-background-pages",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-domain-reliability",
    "--disable-field-trial-config",
    "--disable-sync",
    "--metrics-recording-only",
    "--no-pings",
    // Containers give /dev/shm too little room.
    "--disable-dev-shm-usage",
    "--window-size=1280,900",
];

const WHEN_DRIVEN: &[&str] = &[
    "--disable-hang-monitor",
    // Background tabs are driven too, so they must not be slowed down.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
    // A page restored from this cache fires no load event.
    "--disable-back-forward-cache",
];

const DISABLED_FEATURES: &[&str] = &[
    // Browser UI that starts renderers of its own, and slows a cold start.
    "WebUIOmniboxPopup",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxFullPopup",
    "PreloadTopChromeWebUI",
    // Services that call out.
    "AutofillServerCommunication",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "Translate",
    // Closing the last tab would unload the profile.
    "DestroyProfileOnBrowserClose",
    // After a navigation, input is dropped for as long as the old page's paint is held.
    "PaintHolding",
    // The browser would fetch a payment method's URL for the page, in a request that we can neither see nor hold.
    "WebPayments",
    // The same goes for the reports that it would POST to a URL from a site's headers.
    "NetworkErrorLogging",
    "Reporting",
    // An `http:` URL is loaded as asked, with no try at `https:` and no warning page.
    "HttpsFirstBalancedMode",
    "HttpsFirstBalancedModeAutoEnable",
    "HttpsFirstModeIncognito",
    "HttpsFirstModeV2ForEngagedSites",
    "HttpsFirstModeV2ForTypicallySecureUsers",
    "HttpsUpgrades",
];

/// Gives pages `document.modelContext`, through which they offer tools.
const ENABLED_FEATURES: &[&str] = &["WebMCP"];

/// Without our proxy's flags, only a script keeps WebRTC from a bounded session. A sandboxed `srcdoc` frame in a process
/// of its own can start before that script reaches it.
const DISABLED_WITHOUT_PROXY: &[&str] = &["IsolateSandboxedIframes"];

/// The middle button would paste what anyone last selected, and a page can get ahead of our script that prevents it.
const PAGE_SETTINGS: &[&str] = &["middleClickPasteAllowed=false"];

/// A headless browser finds no mouse, so styles under `@media (hover: hover)` would never apply.
const WITH_A_MOUSE: &[&str] =
    &["primaryHoverType=2", "availableHoverTypes=2", "primaryPointerType=4", "availablePointerTypes=4"];

const DISABLED_PAGE_FEATURES: &[&str] = &[
    // CDP cannot answer `showOpenFilePicker` and similar calls. Without them, pages use a file input or a download.
    "FileSystemAccessLocal",
    // With these the browser fetches a URL of the page's choice, in a request that we can neither see nor hold.
    "BackgroundFetch",
    "FedCm",
];

/// Screen sharing opens a picker that takes the tab's input, and there is no screen to share.
const DISABLED_WITHOUT_WINDOW: &[&str] = &["GetDisplayMedia"];

/// A sideways swipe in the live view would go back in the history, and lose a half-filled form.
const DISABLED_GESTURES: &[&str] = &["OverscrollHistoryNavigation"];

/// Flags whose value is a list, to which we and the user both add.
const LIST_FLAGS: [&str; 4] = ["disable-features", "enable-features", "disable-blink-features", "blink-settings"];

/// Stops the traffic that would bypass a SOCKS proxy: loopback, QUIC and WebRTC's UDP.
const NO_PROXY_BYPASS: &[&str] = &[
    "--proxy-bypass-list=<-loopback>",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
];

#[derive(Clone, Copy)]
pub enum ProxyMode {
    OurProxy(Ports),
    /// The proxy flags in `extra` are passed on unchanged.
    FromUserFlags,
    Direct,
}

pub struct Flags<'a> {
    pub user_data_dir: PathBuf,
    pub headless: bool,
    pub sandbox: bool,
    pub proxy_mode: ProxyMode,
    pub debugging_port: Option<u16>,
    pub extra: &'a [String],
}

fn default_flags(headless: bool, sandbox: bool) -> Vec<String> {
    let mut flags = [ALWAYS, WHEN_DRIVEN].concat();
    if headless {
        flags.extend(["--headless=new", "--disable-gpu", "--mute-audio"]);
    }
    flags.extend((!sandbox).then_some("--no-sandbox"));
    flags.into_iter().map(String::from).collect()
}

/// For a browser that a WebDriver server launches on our behalf.
pub fn driver_flags(headless: bool, sandbox: bool) -> Vec<String> {
    let mut flags = default_flags(headless, sandbox);
    flags.extend(merged_lists(headless, &[], &[]));
    flags
}

impl Flags<'_> {
    /// When a flag is repeated, the last one wins. So the user's flags come after our defaults, and before the flags
    /// that we rely on.
    pub fn arguments(&self) -> Vec<OsString> {
        let mut flags: Vec<String> = WHEN_WE_LAUNCH.iter().map(ToString::to_string).collect();
        flags.extend(default_flags(self.headless, self.sandbox));
        flags.extend(self.extra_without(|name| LIST_FLAGS.contains(&name)));
        let also_disabled =
            if matches!(self.proxy_mode, ProxyMode::OurProxy(_)) { &[] } else { DISABLED_WITHOUT_PROXY };
        flags.extend(merged_lists(self.headless, also_disabled, self.extra));
        flags.extend(self.debugging_port.map(|port| format!("--remote-debugging-port={port}")));
        self.with_proxy_and_folder(flags)
    }

    /// For a window at `url` that nothing drives. It changes nothing of how pages behave.
    pub fn arguments_for_person(&self, url: &str) -> Vec<OsString> {
        let ours = ALWAYS.iter().copied().chain([KEEP_SESSION_COOKIES, "--disable-background-mode"]);
        let mut flags: Vec<_> = ours.chain((!self.sandbox).then_some("--no-sandbox")).map(String::from).collect();
        flags.extend(self.extra_without(|name| AUTOMATION_FLAGS.iter().any(|start| name.starts_with(start))));
        let mut arguments = self.with_proxy_and_folder(flags);
        arguments.push(url.into());
        arguments
    }

    fn extra_without(&self, is_unwanted: fn(&str) -> bool) -> Vec<String> {
        // Proxy flags may hold a password, and any user of the machine can read a command line.
        let hides_proxy = !matches!(self.proxy_mode, ProxyMode::FromUserFlags);
        let is_left_out = |name: &str| {
            is_unwanted(name) || matches!(name, "no-proxy-server" | "") || hides_proxy && PROXY_FLAGS.contains(&name)
        };
        self.extra.iter().filter(|flag| !is_left_out(split_flag(flag).0)).cloned().collect()
    }

    fn with_proxy_and_folder(&self, mut flags: Vec<String>) -> Vec<OsString> {
        match self.proxy_mode {
            ProxyMode::OurProxy(ports @ Ports { requests, websockets }) => {
                let [web, sockets] = [requests, websockets].map(|port| format!("127.0.0.1:{port}"));
                flags.push(format!("--proxy-server={}", ports.rules("127.0.0.1")));
                // No other host resolves, so a request fails if an extension or a browser policy makes it bypass the
                // proxy.
                let proxies = format!("MAP {web} {web}, MAP {sockets} {sockets}, MAP {CONTEXT_PROXY_HOST} 127.0.0.1");
                flags.push(format!("--host-resolver-rules={proxies}, MAP * ~NOTFOUND"));
                flags.extend(NO_PROXY_BYPASS.iter().map(ToString::to_string));
            }
            ProxyMode::FromUserFlags => {}
            ProxyMode::Direct => flags.push("--no-proxy-server".into()),
        }
        let mut data = OsString::from("--user-data-dir=");
        data.push(&self.user_data_dir);
        flags.into_iter().map(OsString::from).chain([data]).collect()
    }
}

/// Each flag of `LIST_FLAGS`, with our entries and then the user's. What the user turns on, we do not turn off.
fn merged_lists(headless: bool, also_disabled: &[&'static str], extra: &[String]) -> impl Iterator<Item = String> {
    let theirs = |wanted: &'static str| {
        let values = extra.iter().map(|flag| split_flag(flag)).filter(move |(name, _)| *name == wanted);
        values.flat_map(|(_, value)| value.split(','))
    };
    LIST_FLAGS.into_iter().filter_map(move |name| {
        let (always, if_headless, opposite): (&[&str], &[&str], _) = match name {
            "disable-features" => (DISABLED_FEATURES, DISABLED_GESTURES, "enable-features"),
            "enable-features" => (ENABLED_FEATURES, &[], "disable-features"),
            "disable-blink-features" => (DISABLED_PAGE_FEATURES, DISABLED_WITHOUT_WINDOW, "enable-blink-features"),
            "blink-settings" => (PAGE_SETTINGS, WITH_A_MOUSE, name),
            _ => (&[], &[], name),
        };
        let more = also_disabled.iter().filter(|_| name == "disable-features");
        let ours = always.iter().chain(if_headless.iter().filter(|_| headless)).chain(more).copied();
        let kept = ours.filter(|entry| !theirs(opposite).any(|other| other == *entry));
        let list: Vec<_> = kept.chain(theirs(name)).collect();
        (!list.is_empty()).then(|| format!("--{name}={}", list.join(",")))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arguments(proxy_mode: ProxyMode, extra: &[&str]) -> Vec<String> {
        let extra: Vec<_> = extra.iter().map(ToString::to_string).collect();
        let user_data_dir = PathBuf::from("/data");
        let flags =
            Flags { user_data_dir, headless: true, sandbox: true, proxy_mode, debugging_port: None, extra: &extra };
        flags.arguments().into_iter().map(|flag| flag.into_string().unwrap()).collect()
    }

    fn last<'a>(flags: &'a [String], wanted: &str) -> Option<&'a str> {
        flags.iter().map(|flag| split_flag(flag)).rfind(|(name, _)| *name == wanted).map(|(_, value)| value)
    }

    #[test]
    fn the_users_feature_lists_are_merged_with_ours() {
        let flags = arguments(
            ProxyMode::Direct,
            &["--disable-features=A", "--enable-features=Translate", "--disable-features=B"],
        );
        let disabled = last(&flags, "disable-features").unwrap();
        assert!(disabled.contains("MediaRouter") && disabled.ends_with(",A,B") && !disabled.contains("Translate"));
        assert!(last(&flags, "enable-features").unwrap().ends_with(",Translate"));
    }

    #[test]
    fn the_users_engine_settings_do_not_take_the_mouse_away() {
        let flags = arguments(ProxyMode::Direct, &["--blink-settings=imagesEnabled=false"]);
        let settings = last(&flags, "blink-settings").unwrap();
        assert!(settings.starts_with("middleClickPasteAllowed=false,primaryHoverType=2,"));
        assert!(settings.ends_with(",imagesEnabled=false"));
    }

    #[test]
    fn no_extra_flag_turns_our_proxy_off() {
        let flags = arguments(
            ProxyMode::OurProxy(Ports { requests: 8, websockets: 9 }),
            &["-no-proxy-server", "--proxy-bypass-list=*", "--"],
        );
        assert_eq!((last(&flags, "no-proxy-server"), last(&flags, "")), (None, None));
        assert_eq!(last(&flags, "proxy-bypass-list"), Some("<-loopback>"));
    }
}
