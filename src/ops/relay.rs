//! Opening and closing the CDP relay.

use serde::{Deserialize, Serialize};

use super::{Context, Done, Method, Operation, OperationClass, promptly};
use crate::cdp::protocol::target::TargetId;
use crate::error::{Error, Result};

#[derive(Default, Serialize, Deserialize)]
pub struct CdpUrl {
    /// Also name the request's tab, and give the address of that page alone.
    pub tab: Option<bool>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Address {
    url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    target_id: Option<TargetId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tab_url: Option<String>,
}

impl Operation for CdpUrl {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/cdp-url";
    const NATURE: OperationClass = OperationClass::Setting;
    type Reply = Done<Address>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        if !cx.config().evaluate_enabled {
            return Err(Error::ActEvaluateDisabled);
        }
        cx.profile()?.require_full_access("the CDP relay")?;
        let browser = cx.browser().await?;
        let target_id = match self.tab == Some(true) || cx.handle.is_some() {
            true => Some(cx.tab().await?.target_id.clone()),
            false => None,
        };
        let url = promptly(browser.relay_url(cx.session())).await?;
        let tab_url = target_id.as_ref().map(|id| crate::browser::relay::page_url(&url, id));
        Ok(Done::with(Address { url, target_id, tab_url }))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct CloseRelay {}

#[derive(Serialize)]
pub struct Closed {
    closed: bool,
}

impl Operation for CloseRelay {
    const METHOD: Method = Method::Delete;
    const PATH: &'static str = "/cdp-url";
    const NATURE: OperationClass = OperationClass::Management;
    type Reply = Done<Closed>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let closed =
            cx.profile()?.running().is_some_and(|browser| browser.close_relay(cx.session().map(AsRef::as_ref)));
        Ok(Done::with(Closed { closed }))
    }
}
