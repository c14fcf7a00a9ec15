//! What every command has: the shared flags, and the way to a daemon.

use std::time::Duration;

use serde_json::{Value, json};
use url::Url;

use super::aftermath::shortfall;
use super::output::tell;
use super::{Arguments, Command, Printed};
use crate::api::fields;
use crate::client::{Client, Remote};
use crate::error::Error;
use crate::host::config_file::ConfigFile;
use crate::host::env;
use crate::host::home::Home;
use crate::ops::{Call, Operation};
use crate::policy;
use crate::wire::Failure;

/// What a command works on. Each scope takes the shared flags of those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Scope {
    Machine,
    Profile,
    /// It makes its own tab, and waits for a page.
    NewTab,
    Tab,
    /// It changes the page.
    Action,
}

pub struct Invocation {
    pub home: Home,
    pub(super) flags: Arguments,
}

impl Invocation {
    pub(super) fn new(flags: Arguments) -> Result<Self, Error> {
        if flags.timeout == Some(0) || flags.timeout_ms == Some(0) {
            return Err(Error::Invalid("a timeout is a number of milliseconds, from 1".to_owned()));
        }
        if flags.session.as_deref().is_some_and(is_blank) {
            return Err(Error::Invalid("the session's name is empty; give one, or leave --session out".to_owned()));
        }
        // As from a script's variable that was never set. The API would take it for the default.
        for (flag, name) in [("--browser-profile", &flags.browser_profile), ("--node", &flags.node)] {
            if name.as_deref().is_some_and(is_blank) {
                return Err(Error::Invalid(format!("the name is empty; give one, or leave {flag} out")));
            }
        }
        if flags.host && flags.node.is_some() {
            return Err(Error::Invalid("give either --host or --node".to_owned()));
        }
        Ok(Self { home: Home::from_env()?, flags })
    }

    pub(super) fn run<C: Command>(&self, command: C) -> Printed {
        self.check_flags(C::SCOPE, C::ALSO_TAKES)?;
        let mut output = command.run(self)?;
        output.failure = output.failure.or_else(|| shortfall(&output.json));
        Ok(output)
    }

    /// Refuses a shared flag that the command would ignore, since the user meant something by it.
    fn check_flags(&self, reach: Scope, also: &[&str]) -> Result<(), Error> {
        let flags = &self.flags;
        let needs = [
            ("--url", flags.url.is_some(), Scope::Profile),
            ("--token", flags.token.is_some(), Scope::Profile),
            ("--browser-profile", flags.browser_profile.is_some(), Scope::Profile),
            ("--node", flags.node.is_some(), Scope::Profile),
            ("--host", flags.host, Scope::Profile),
            ("--session", flags.session.is_some(), Scope::Profile),
            ("--isolated", flags.isolated, Scope::Profile),
            ("--target-id", flags.target_id.is_some(), Scope::Tab),
            ("--timeout-ms", flags.timeout_ms.is_some(), Scope::NewTab),
            ("--observe", flags.observe && reach != Scope::NewTab, Scope::Action),
        ];
        if flags.target_id.as_deref().is_some_and(is_blank) {
            return Err(blank_tab());
        }
        match needs.into_iter().find(|(flag, is_given, scope)| *is_given && reach < *scope && !also.contains(flag)) {
            Some((flag, ..)) => Err(inapplicable(flag)),
            None if flags.token.is_some() && flags.url.is_none() && reach > Scope::Machine => {
                Err(Error::Invalid("--token needs --url; this machine's daemon asks for no secret".to_owned()))
            }
            None => Ok(()),
        }
    }

    /// For a command that makes no one call which `--timeout` could cancel.
    pub fn refuse_timeout(&self) -> Result<(), Error> {
        self.flags.timeout.map_or(Ok(()), |_| Err(inapplicable("--timeout")))
    }

    pub fn patience(&self) -> Option<Duration> {
        self.flags.timeout.map(Duration::from_millis)
    }

    pub fn send(&self, request: &impl Operation) -> Result<Value, Failure> {
        self.send_call(self.timed_call(request)?)
    }

    /// The API never repeats a denied host. When it is the one that the user has just typed, the remedy can name it.
    pub fn naming_host(&self, url: &str, mut failure: Failure) -> Failure {
        let is_local = self.flags.url.is_none() && self.flags.node.is_none();
        let config = ConfigFile::new(&self.home).current();
        if is_local
            && config.is_ok_and(|config| config.policy.judge_document(url).is_err())
            && let Ok(url) = Url::parse(url)
        {
            failure.body["error"] = policy::naming_site(failure.message(), &url).into();
        }
        failure
    }

    /// For commands that take their tab as a positional.
    pub fn one_tab(&self, positional: Option<String>) -> Result<Option<String>, Error> {
        match (positional, &self.flags.target_id) {
            (Some(_), Some(_)) => {
                Err(Error::Invalid("name the tab once: as an argument, or by --target-id".to_owned()))
            }
            (Some(tab), _) if is_blank(&tab) => Err(blank_tab()),
            (positional, flag) => Ok(positional.or(flag.clone())),
        }
    }

    pub fn remote(&self, url: &str) -> Result<Remote, Error> {
        Remote::new(&self.home, url, self.flags.token.as_deref())
    }

    pub fn session(&self) -> Option<String> {
        self.flags.session.clone().or_else(|| env("TABHAND_SESSION"))
    }

    /// Only a plain "no" in the variable means no: a misspelt "yes" must not hand over the profile's cookies.
    pub fn is_isolated(&self) -> bool {
        self.flags.isolated
            || env("TABHAND_ISOLATED").is_some_and(|value| fields::boolean(&value.into()) != Some(false))
    }

    /// The request with the shared flags that say where it goes and what it tells.
    pub fn call(&self, request: &impl Operation) -> Call {
        let flags = &self.flags;
        let call = Call::of(request).on_tab(flags.target_id.clone()).in_profile(flags.browser_profile.clone());
        let mut call = call.in_session(self.session(), self.is_isolated());
        call.own_fields().extend(flags.observe.then(|| ("observe".to_owned(), true.into())));
        call.query.extend(flags.node.clone().map(|name| ("node".to_owned(), name.into())));
        if flags.host { call.on_host() } else { call }
    }

    /// As `call`, with `--timeout-ms` too, which is refused if the request has no such field.
    pub fn timed_call(&self, request: &impl Operation) -> Result<Call, Error> {
        let mut call = self.call(request);
        if let Some(limit) = self.flags.timeout_ms {
            json!(request).get("timeoutMs").ok_or_else(|| inapplicable("--timeout-ms"))?;
            call.own_fields().insert("timeoutMs".to_owned(), limit.into());
        }
        Ok(call)
    }

    pub fn send_call(&self, call: Call) -> Result<Value, Failure> {
        let patience = self.patience();
        let reply = match &self.flags.url {
            Some(url) => self.remote(url)?.send(&call, patience)?,
            None => Client::new(self.home.clone()).send(&call, patience)?,
        };
        let reply: Value = serde_json::from_str(&reply).map_err(Error::while_trying("read the reply as JSON"))?;
        reply["sessionNotice"].as_str().inspect(|notice| tell(notice));
        Ok(reply)
    }
}

fn inapplicable(flag: &str) -> Error {
    Error::Invalid(format!("{flag} does not apply to this command"))
}

fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}

/// The API takes a blank handle for the current tab, but here it is a script's variable that was never set.
fn blank_tab() -> Error {
    Error::Invalid("the tab's name is empty; leave it out to mean the current tab".to_owned())
}
