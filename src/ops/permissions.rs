//! Granting an origin what it would otherwise have to ask for.

use serde::{Deserialize, Serialize};
use url::Url;

use super::{Context, Done, Method, Operation, OperationClass, promptly};
use crate::cdp::protocol::browser::PermissionType;
use crate::error::{Error, Result};

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Grant {
    pub origin: String,
    pub permissions: Vec<String>,
    #[serde(default)]
    pub optional_permissions: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Granted {
    origin: String,
    granted_permissions: Vec<String>,
    unsupported_permissions: Vec<String>,
    grant_method: &'static str,
}

impl Operation for Grant {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/permissions/grant";
    const NATURE: OperationClass = OperationClass::Setting;
    type Reply = Done<Granted>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let origin = required_origin(&self.origin)?;
        if self.permissions.is_empty() {
            return Err(Error::Invalid("permissions must list at least one, such as geolocation".into()));
        }
        let required = self.permissions.iter().map(|name| permission(name)).collect::<Result<Vec<_>>>()?;
        let (browser, tab) = (cx.browser().await?, cx.tab_anywhere().await?);
        let (mut granted_permissions, mut unsupported_permissions) = (self.permissions, Vec::new());
        promptly(async {
            browser.grant(&tab, &origin, &required).await?;
            for name in self.optional_permissions {
                match async { browser.grant(&tab, &origin, &[permission(&name)?]).await }.await {
                    Ok(()) => granted_permissions.push(name),
                    Err(Error::Invalid(_) | Error::Protocol { .. }) => unsupported_permissions.push(name),
                    Err(error) => return Err(error),
                }
            }
            Ok(())
        })
        .await?;
        Ok(Done::with(Granted { origin, granted_permissions, unsupported_permissions, grant_method: "cdp" }))
    }
}

fn permission(name: &str) -> Result<PermissionType> {
    match PermissionType::named(name) {
        PermissionType::Unlisted => Err(Error::Invalid(format!(
            "{name:?} is not a permission; the names are those of the DevTools protocol, such as geolocation, \
             notifications, clipboardReadWrite, audioCapture and videoCapture"
        ))),
        known => Ok(known),
    }
}

pub(super) fn web_origin(url: &str) -> Option<String> {
    let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    Some(url.origin().ascii_serialization())
}

pub(super) fn required_origin(url: &str) -> Result<String> {
    web_origin(url).ok_or_else(|| Error::Invalid("origin must be an http or https URL".into()))
}
