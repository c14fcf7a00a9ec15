//! The user's own proxy: where the config or the environment names it, and which hosts bypass it.

#[cfg(test)]
mod tests;

use std::fmt;

use percent_encoding::percent_decode_str;
use url::Url;

use super::bypass::Bypass;
use super::section::Section;
use super::{Env, Warnings, substitute};
use crate::api::{Explanation, Result};
use crate::policy::Host;

const KEY: &str = "browser.proxy";
const FLAG: &str = "--proxy-server in browser.extraArgs";
/// The browser's flags that choose a proxy.
pub const PROXY_FLAGS: [&str; 5] =
    ["proxy-server", "proxy-bypass-list", "proxy-pac-url", "proxy-auto-detect", "no-proxy-server"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Network {
    plain: Option<ProxySetting>,
    secure: Option<ProxySetting>,
    bypass: Bypass,
    /// Whether `extraArgs` names the proxy, with no password in it, so that the flags can be passed to the browser.
    pub is_in_passable_flags: bool,
    /// The variables that `browser.proxy` refers to, which may hold its password.
    pub variables: Vec<String>,
}

/// A proxy, or why the one that was named cannot be used. Its traffic then fails, and is never sent directly.
pub type ProxySetting = Result<Upstream, Explanation>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Traffic {
    /// `http:` and `ws:`.
    Plain,
    Secure,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Upstream {
    pub protocol: Protocol,
    pub host: Host,
    pub port: u16,
    pub login: Option<Login>,
    /// The key, flag or variable that names it.
    pub source: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Protocol {
    Http,
    Https,
    Socks5,
}

#[derive(Clone, PartialEq)]
pub struct Login {
    pub user: Vec<u8>,
    pub password: Vec<u8>,
}

impl Network {
    /// `browser.proxy` overrides `extraArgs`, which overrides the environment.
    pub(super) fn read(browser: &Section, env: Env, warnings: &mut Warnings) -> Result<Self> {
        let key = browser.typed("proxy", "a URL such as \"http://proxy.example.com:3128\", or false", |value| {
            value.as_str().map(|text| Some(text.trim())).or((value == false).then_some(None))
        })?;
        let flags = browser.texts("extraArgs")?;
        let flag = |name| flags.iter().map(|flag| split_flag(flag)).rfind(|flag| flag.0 == name).map(|flag| flag.1);
        let mut network = match key.filter(|key| *key != Some("")) {
            Some(key) => {
                if ["proxy-server", "proxy-pac-url", "proxy-auto-detect"].into_iter().any(|name| flag(name).is_some()) {
                    let cause = format!("the proxy in browser.extraArgs has no effect beside {KEY}");
                    warnings.push(Explanation::new(cause).ask_user("remove one"));
                }
                key.map(|text| Self::from_key(text, env)).unwrap_or_default()
            }
            None if flag("proxy-pac-url").or(flag("proxy-auto-detect")).is_some() => {
                let script =
                    Explanation::new("browser.extraArgs names a proxy script (PAC), which tabhand does not run")
                        .ask_user(format!("set {KEY} to the proxy that the script gives"));
                let has_login = flag("proxy-server").is_some_and(|rules| rules.contains('@'));
                Self { is_in_passable_flags: !has_login, ..Self::for_all(Some(Err(script))) }
            }
            None => match flag("proxy-server") {
                Some(rules) => Self::from_flag(rules),
                None if flag("no-proxy-server").is_some() => Self::default(),
                None => Self::from_environment(env),
            },
        };
        network.bypass.add_flag(flag("proxy-bypass-list").unwrap_or_default());
        for entry in browser.texts("proxyBypass")? {
            if !network.bypass.add_list(entry) {
                let cause = format!("{}: {entry:?} matches nothing", browser.name("proxyBypass"));
                warnings.push(Explanation::new(cause).ask_user("write a domain, an address or a range"));
            }
        }
        Ok(network)
    }

    fn for_all(choice: Option<ProxySetting>) -> Self {
        Self { plain: choice.clone(), secure: choice, ..Self::default() }
    }

    fn from_key(text: &str, env: Env) -> Self {
        let choice = substitute(text, env)
            .map_err(|name| {
                Explanation::new(format!("{KEY} needs the variable {name}"))
                    .ask_user("set it, and run `tabhand shutdown`")
            })
            .and_then(|text| Upstream::parse(&text, KEY));
        let variables = text.split("${").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0.to_owned()));
        Self { variables: variables.collect(), ..Self::for_all(Some(choice)) }
    }

    /// One proxy, or one for each scheme, as in `http=a:1;https=b:2;socks=c:3`.
    fn from_flag(rules: &str) -> Self {
        let parse = |text: &str| (!matches!(text, "" | "direct://")).then(|| Upstream::parse(text, FLAG));
        let rule = |scheme| rules.split(';').find_map(|rule| rule.trim().strip_prefix(scheme));
        let network = match (rule("http="), rule("https="), rule("socks=")) {
            (None, None, None) => Self::for_all(parse(rules)),
            (plain, secure, socks) => {
                // After `socks=`, the browser takes an address without a scheme for SOCKS4.
                let socks =
                    socks.map(|text| if text.contains("://") { text.into() } else { format!("socks4://{text}") });
                let [plain, secure] = [plain, secure].map(|own| own.or(socks.as_deref()).and_then(parse));
                Self { plain, secure, ..Self::default() }
            }
        };
        Self { is_in_passable_flags: !rules.contains('@'), ..network }
    }

    /// The lower-case variable wins, as in curl.
    fn from_environment(env: Env) -> Self {
        let choose = |own: [&'static str; 2]| {
            let mut names = own.into_iter().chain(["all_proxy", "ALL_PROXY"]);
            names.find_map(|name| Some(Upstream::parse(&env(name)?, name)))
        };
        let (plain, secure) = (choose(["http_proxy", "HTTP_PROXY"]), choose(["https_proxy", "HTTPS_PROXY"]));
        let mut bypass = Bypass::default();
        bypass.add_list(&env("no_proxy").or_else(|| env("NO_PROXY")).unwrap_or_default());
        Self { plain, secure, bypass, ..Self::default() }
    }

    /// The proxies that are named, each once.
    pub fn choices(&self) -> impl Iterator<Item = &ProxySetting> {
        self.plain.iter().chain(self.secure.iter().filter(|_| self.secure != self.plain))
    }

    /// The proxy that carries this traffic. `None` means that the host is dialled directly.
    pub fn proxy_for(&self, host: &Host, port: u16, traffic: Traffic) -> Option<&ProxySetting> {
        let choice = if traffic == Traffic::Plain { &self.plain } else { &self.secure };
        choice.as_ref().filter(|_| !self.bypass.covers(host, port, traffic))
    }

    /// Whether any traffic to this host and port goes through a proxy.
    pub fn may_use_proxy(&self, host: &Host, port: u16) -> bool {
        [Traffic::Plain, Traffic::Secure].into_iter().any(|traffic| self.proxy_for(host, port, traffic).is_some())
    }

    pub fn carries_loopback(&self) -> bool {
        self.bypass.proxies_loopback
    }

    pub fn has_login(&self) -> bool {
        self.choices().flatten().any(|upstream| upstream.login.is_some())
    }
}

impl Traffic {
    pub fn of(url: &Url) -> Self {
        if matches!(url.scheme(), "https" | "wss") { Self::Secure } else { Self::Plain }
    }
}

impl Upstream {
    /// `Url` is not used, as it misreads a password with a bare `#` or `/`. The error never repeats the text, which may
    /// hold that password.
    fn parse(text: &str, source: &'static str) -> ProxySetting {
        let text = text.trim();
        let (scheme, rest) = text.split_once("://").unwrap_or(("http", text));
        let (protocol, usual_port) = match scheme.to_ascii_lowercase().as_str() {
            "http" => (Protocol::Http, 80),
            "https" => (Protocol::Https, 443),
            "socks" | "socks5" | "socks5h" => (Protocol::Socks5, 1080),
            _ => {
                let cause = format!("{source} names a kind of proxy that tabhand does not support");
                return Err(Explanation::new(cause).ask_user("give an http://, https:// or socks5:// one"));
            }
        };
        let (login, address) = rest.rsplit_once('@').unwrap_or(("", rest));
        let (host, port) = Host::with_port(address.trim_end_matches('/')).ok_or_else(|| {
            Explanation::new(format!("{source} is not the address of one proxy")).ask_user(
                "write it as http://HOST:PORT, with USER:PASSWORD@ before the host if need be, since tabhand takes no \
                 list and runs no proxy script (PAC)",
            )
        })?;
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        let [user, password] = [user, password].map(|part| percent_decode_str(part).collect());
        let login = (!login.is_empty()).then_some(Login { user, password });
        Ok(Self { protocol, host, port: port.unwrap_or(usual_port), login, source })
    }
}

impl Login {
    /// The value of `Proxy-Authorization`.
    pub fn basic(&self) -> String {
        format!("Basic {}", data_encoding::BASE64.encode(&[&self.user[..], &self.password].join(&b':')))
    }
}

impl fmt::Debug for Login {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("***")
    }
}

impl fmt::Display for Upstream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the proxy at {} (from {})", self.host.authority(self.port), self.source)
    }
}

/// A flag's name and value. Chromium takes one leading dash as well as two.
pub fn split_flag(flag: &str) -> (&str, &str) {
    let flag = flag.trim_start_matches('-');
    flag.split_once('=').unwrap_or((flag, ""))
}
