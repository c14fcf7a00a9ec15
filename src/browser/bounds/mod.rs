//! What keeps a session within its bounds. Its browser context has a proxy of its own, which admits only its sites, and
//! `gate` stops or holds its writes.

mod gate;
mod ledger;
mod payload;
mod senders;

use std::sync::Arc;
use std::time::Duration;

pub(super) use self::gate::WriteGate;
pub use self::ledger::{Ledger, Outcome};
use super::Browser;
use super::proxy::Proxy;
use crate::api::{Bounds, Failure, Result};
use crate::cdp::protocol::browser::BrowserContextId;
use crate::cdp::protocol::target::CreateBrowserContext;
use crate::host::policy_checker::{PolicyChecker, SiteLimit};
use crate::host::session_names::Confinement;
use crate::page::Ownership;
use crate::policy::BoundRules;
use crate::runtime::deadline::Deadline;
use crate::runtime::sync::Locked;

const TIME_TO_COPY: Duration = Duration::from_secs(15);

/// A session's bounds, and what has run into them.
pub struct SessionBounds {
    pub confinement: Confinement,
    pub sites: Arc<SiteLimit>,
    pub ledger: Ledger,
}

/// What enforces the bounds in one browser context.
pub(super) struct Enclosure {
    proxy: Proxy,
    _gate: Option<Arc<WriteGate>>,
}

impl SessionBounds {
    pub fn new(confinement: Confinement) -> Result<Arc<Self>> {
        let sites = SiteLimit::new(BoundRules::of(&confinement.bounds)?);
        Ok(Arc::new(Self { confinement, sites, ledger: Ledger::default() }))
    }

    pub fn bounds(&self) -> &Bounds {
        &self.confinement.bounds
    }

    pub fn rules(&self) -> &BoundRules {
        &self.sites.rules
    }

    /// What the session has run into since it was last told, in words. A page has a say in them.
    pub fn take_news(&self) -> Vec<String> {
        let (mut news, hosts) = (self.ledger.take_news(), self.sites.take_refused());
        if !hosts.is_empty() {
            news.push(format!("refused, as not among this session's sites: {}", hosts.join(", ")));
        }
        news
    }
}

impl Browser {
    /// Call it before the context is made: a gate sees only the requests of documents that load after it has opened.
    pub(super) async fn enclose(
        self: &Arc<Self>,
        bounds: &Arc<SessionBounds>,
        policy_checker: &PolicyChecker,
    ) -> Result<Enclosure> {
        if self.environment.ownership != Ownership::Managed {
            return Err(needs_own_browser(&self.profile));
        }
        let proxy = Proxy::start_for_context(policy_checker.clone(), self.private_host_guard.get(), bounds).await?;
        let gate = match bounds.rules().writes {
            Some(_) => Some(self.write_gate(bounds.rules()).await?),
            None => None,
        };
        Ok(Enclosure { proxy, _gate: gate })
    }

    /// Gives a new context the profile's logins for the session's sites. Nothing is ever copied back.
    pub(super) async fn copy_logins(&self, bounds: &SessionBounds, context: &BrowserContextId) -> Result<()> {
        let copying = async {
            let mut logins = self.read_logins(None, &bounds.rules().sites).await?;
            self.write_logins(Some(context), &mut logins).await
        };
        let deadline = Deadline::after(TIME_TO_COPY);
        let slow = || deadline.expired("the profile's logins to be copied").ask_user("with --sites, fewer are copied");
        deadline.within(copying).await.ok_or_else(slow)?
    }

    /// Call it before the browser closes. As it does, it lets paused requests go, and its pages send their last ones.
    pub(super) fn cut_off_bounded_contexts(&self) {
        self.isolated.locked().values().for_each(|isolated| isolated.cut_off());
    }
}

impl Enclosure {
    pub fn cut_off(&self) {
        self.proxy.close();
    }

    pub fn context_request(&self, browser: &Browser) -> CreateBrowserContext {
        let proxy_server = Some(self.proxy.ports.for_context(browser.private_host_guard.get().is_some()));
        CreateBrowserContext { proxy_server, proxy_bypass_list: Some("<-loopback>".into()), ..Default::default() }
    }
}

pub fn needs_own_browser(profile: &str) -> Failure {
    Failure::unsupported(format!(
        "a bounded session needs a browser that tabhand launched, and that of profile \"{profile}\" is not one"
    ))
    .ask_user("use a managed profile; `tabhand login` or `tabhand state load` signs it in")
}
