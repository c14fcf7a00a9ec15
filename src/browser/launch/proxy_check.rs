//! Checks that a new browser really uses our proxy, since an administrator's browser policy overrides its flags.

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
const TEST_PAGE_TIME: Duration = Duration::from_secs(30);

/// Chromium contacts its vendor's hosts as it starts. If the proxy sees that, we need not open a test tab. We wait for
/// it as long as the browser took to start, so that a slow machine gets more time.
pub async fn require_use(proxy: &Proxy, browser: &Browser, start_time: Duration) -> Result<()> {
    if timeout(start_time.min(LONGEST_WAIT), proxy.used()).await.is_err() {
        log::debug("the browser has asked the proxy for nothing, so it is sent there");
        Deadline::after(TEST_PAGE_TIME)
            .run("the browser to use tabhand's proxy", load_test_page(proxy, browser))
            .await?;
    }
    proxy.used().now_or_never().ok_or_else(|| {
        Failure::conflict(
            "the browser ignores tabhand's proxy, so the navigation policy would not hold: a browser policy \
             (ProxySettings, ProxyMode or ProxyServer, in chrome://policy) or a wrapper script overrides it",
        )
        .ask_user("set browser.executablePath to a browser that is not so managed")
    })
}

/// Sends a tab to the proxy's own port, so that nothing leaves this machine if the browser goes there directly.
async fn load_test_page(proxy: &Proxy, browser: &Browser) -> Result<()> {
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
