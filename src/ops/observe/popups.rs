//! Follows the tabs that a page opens during an action.

use std::time::Duration;

use tokio::time::timeout;

use crate::api::Failure;
use crate::browser::ListedTab;
use crate::cdp::protocol::target::TargetId;
use crate::ops::Context;
use crate::page::{State, TabEvent, Watch};
use crate::runtime::join::join_all;

/// How long a new tab may take to get its address.
const TIME_TO_ARRIVE: Duration = Duration::from_secs(2);

/// Waits until the new tab has its page, or is known to get none. `None` if the tab is gone.
pub async fn arrived(cx: &Context, id: &TargetId) -> Option<ListedTab> {
    let listed = cx.profile().ok()?.connect_only().await.ok()?.listed_tab(id).ok()?;
    let has_arrived = |state: &State| {
        let is_stopped = state.denials.latest.is_some() || state.fatal_failure().is_some() || state.is_form_held();
        (is_stopped || state.frames.main().url != "about:blank").then_some(())
    };
    let _ = timeout(TIME_TO_ARRIVE, listed.tab.until(has_arrived)).await;
    Some(listed)
}

/// Why the policy kept a new tab from its page. A redirect or a form is judged only once it is under way.
pub async fn denial(cx: &Context, watch: &Watch) -> Option<Failure> {
    let seen = watch.seen();
    // A window that is opened blank has nothing to wait for.
    seen.iter().find(|it| matches!(it, TabEvent::Requested { url } if url.starts_with("http")))?;
    let popups = seen.iter().filter_map(|event| match event {
        TabEvent::Popup(id) => Some(arrived(cx, id)),
        _ => None,
    });
    join_all(popups)
        .await
        .into_iter()
        .flatten()
        .find_map(|listed| listed.tab.read(|state| state.denials.latest.clone()))
}
