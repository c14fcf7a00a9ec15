//! The local storage of many origins. CDP reaches it only through a document of each.

use serde_json::Value;

use super::hidden_page::HiddenPage;
use crate::api::{Failure, FailureKind, Result};
use crate::browser::Browser;
use crate::cdp::protocol::browser::BrowserContextId;
use crate::cdp::protocol::runtime::{self, CallArgument};
use crate::cdp::protocol::storage;
use crate::formats::logins::{Logins, SavedOrigin};
use crate::runtime::join::join_all;

const EXCHANGE: &str = include_str!("../../page/js/standalone/local-storage.js");
/// Each site needs a new process, and several of those start faster side by side.
const MOST_PAGES: usize = 4;
const ORIGINS_FOR_A_PAGE: usize = 3;
/// No site can have these names.
pub const SCRATCH_ORIGIN: &str = "https://scratch.tabhand.invalid";
const UNUSED_ORIGIN: &str = "https://unused.tabhand.invalid";

/// Fills in the items of `logins.origins`, and drops the origins that have none.
pub async fn read(browser: &Browser, context: Option<&BrowserContextId>, logins: &mut Logins) -> Result<()> {
    exchange_all(browser, context, logins).await?;
    logins.origins.retain(|origin| origin.items != "[]");
    Ok(())
}

pub async fn write(browser: &Browser, context: Option<&BrowserContextId>, logins: &mut Logins) -> Result<()> {
    logins.origins.iter().for_each(|saved| browser.visited_origins.add(context, saved.origin.clone()));
    exchange_all(browser, context, logins).await?;
    if context.is_none() && !logins.origins.is_empty() {
        write_to_disk(browser).await?;
    }
    Ok(())
}

/// Chromium writes local storage some seconds late, and does not wait for that when it exits. CDP has no call for it.
async fn write_to_disk(browser: &Browser) -> Result<()> {
    let page = HiddenPage::open(browser, None).await?;
    let items = r#"[{"name": "a", "value": "b"}]"#.into();
    exchange(&page, &mut SavedOrigin { origin: SCRATCH_ORIGIN.into(), items }).await?;
    // Clearing an origin in use starts the writing of every origin. The answer for an unused one waits behind that.
    for origin in [SCRATCH_ORIGIN, UNUSED_ORIGIN] {
        let (storage_key, storage_types) = (format!("{origin}/"), "local_storage".into());
        page.session.send(storage::ClearDataForStorageKey { storage_key, storage_types }).await?;
    }
    Ok(())
}

async fn exchange_all(browser: &Browser, context: Option<&BrowserContextId>, logins: &mut Logins) -> Result<()> {
    let share = logins.origins.len().div_ceil(MOST_PAGES).max(ORIGINS_FOR_A_PAGE);
    let mut shares = Vec::new();
    // One by one, because the first page spares the others a seed.
    for origins in logins.origins.chunks_mut(share) {
        shares.push(exchange_share(HiddenPage::open(browser, context).await?, origins));
    }
    for skipped in join_all(shares).await {
        logins.skipped.extend(skipped?);
    }
    logins.origins.retain(|origin| !origin.items.is_empty());
    Ok(())
}

/// An origin that is refused ends up with no items. Returns why, for each.
async fn exchange_share(page: HiddenPage, origins: &mut [SavedOrigin]) -> Result<Vec<String>> {
    let mut skipped = Vec::new();
    for saved in origins {
        match exchange(&page, saved).await {
            Err(failure) if failure.kind == FailureKind::Invalid => {
                skipped.push(saved.skipped(&failure.to_string()));
                saved.items.clear();
            }
            outcome => outcome?,
        }
    }
    Ok(skipped)
}

/// Writes the origin's items, or reads them if it has none.
async fn exchange(page: &HiddenPage, saved: &mut SavedOrigin) -> Result<()> {
    page.visit(&saved.origin).await?;
    let storage = page.session.send(runtime::Evaluate { expression: "localStorage".into(), ..Default::default() });
    let storage = Some(storage.await?).filter(|reply| reply.exception_details.is_none());
    let object_id = storage.ok_or_else(|| Failure::invalid("the browser lets it store nothing"))?.result.object_id;
    let arguments = vec![
        CallArgument { object_id: object_id.clone(), ..Default::default() },
        CallArgument { value: Some(saved.items.as_str().into()), ..Default::default() },
    ];
    let call = runtime::CallFunctionOn {
        function_declaration: EXCHANGE.into(),
        arguments: Some(arguments),
        object_id,
        ..Default::default()
    };
    match page.session.send(call).await?.result.value {
        Some(Value::String(items)) if saved.items.is_empty() => saved.items = items,
        Some(Value::String(_)) => {}
        _ => return Err(Failure::invalid("not all of it fits in the browser's quota")),
    }
    Ok(())
}
