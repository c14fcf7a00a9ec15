//! Finds out whether a new browser really uses our proxy. A policy of the browser's own beats its command line.

use std::time::Duration;

use futures_util::FutureExt;
use tokio::time::timeout;

use crate::api::{Failure, Result};
use crate::browser::Browser;
use crate::browser::proxy::Proxy;
use crate::cdp;
use crate::cdp::protocol::{fetch, page, target};
use crate::host::log;
use crate::runtime::deadline::Deadline;

const LONGEST_WAIT: Duration = Duration::from_secs(2);
const TRIAL_TIME: Duration = Duration::from_secs(30);

/// Chromium calls its maker's hosts as it starts. That is proof enough, and saves the renderer of a trial. It is awaited
/// for as long again as the browser took to answer, which tells how slow the machine is.
pub async fn require_use(proxy: &Proxy, browser: &Browser, start_time: Duration) -> Result<()> {
    if timeout(start_time.min(LONGEST_WAIT), proxy.used()).await.is_err() {
        log::debug("the browser has asked the proxy for nothing, so it is sent there");
        Deadline::after(TRIAL_TIME).run("the browser to use tabhand's proxy", try_out(proxy, browser)).await?;
    }
    proxy.used().now_or_never().ok_or_else(|| {
        Failure::conflict(
            "the browser ignores tabhand's proxy, so the navigation policy would not hold: a browser policy \
             (ProxySettings, ProxyMode or ProxyServer, in chrome://policy) or a wrapper script overrides it; set \
             browser.executablePath to a browser that is not so managed",
        )
    })
}

/// Sends a tab to the proxy's own port, so that nothing leaves this machine if the browser goes there directly.
async fn try_out(proxy: &Proxy, browser: &Browser) -> Result<()> {
    let blank = target::CreateTarget { url: "about:blank".into(), background: Some(true), ..Default::default() };
    let created = browser.session().send(blank).await?.target_id;
    let tab = browser.attached(|tab| tab.target_id == created).await?;
    let visit = page::Navigate { url: format!("http://127.0.0.1:{}/", proxy.ports.requests), ..Default::default() };
    // Our own check of documents would stop the visit before it got to the network.
    tab.session.post(fetch::Disable {});
    tab.session.send(cdp::ping()).await?;
    tab.session.send(visit).await?;
    browser.close_tab(&tab).await
}
