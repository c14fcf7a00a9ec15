//! Granting an origin what it would otherwise have to ask for.

use url::Url;

use super::{Context, Handler, promptly};
use crate::api::{Done, Failure, FailureKind, GrantPermissions, GrantPermissionsReply, Result};
use crate::cdp::protocol::browser::PermissionType;

impl Handler for GrantPermissions {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let origin = required_origin(&self.origin)?;
        let required = self.permissions.iter().map(|name| permission(name)).collect::<Result<Vec<_>>>()?;
        let mut names = self.permissions.iter().chain(&self.optional_permissions);
        if cx.bounds().is_some() && names.any(|name| PermissionType::named(name) == PermissionType::ClipboardReadWrite)
        {
            return Err(Failure::conflict(
                "a bounded session may not let a page read the clipboard, which all sessions share",
            ));
        }
        let (browser, tab) = (cx.browser().await?, cx.tab_anywhere().await?);
        let (mut granted_permissions, mut unsupported_permissions) = (self.permissions, Vec::new());
        promptly(async {
            browser.grant(&tab, &origin, &required).await?;
            for name in self.optional_permissions {
                match async { browser.grant(&tab, &origin, &[permission(&name)?]).await }.await {
                    Ok(()) => granted_permissions.push(name),
                    Err(Failure { kind: FailureKind::Invalid | FailureKind::Protocol, .. }) => {
                        unsupported_permissions.push(name)
                    }
                    Err(error) => return Err(error),
                }
            }
            Ok(())
        })
        .await?;
        Ok(Done::with(GrantPermissionsReply {
            origin,
            granted_permissions,
            unsupported_permissions,
            grant_method: "cdp".to_owned(),
        }))
    }
}

fn permission(name: &str) -> Result<PermissionType> {
    match PermissionType::named(name) {
        PermissionType::Unlisted => Err(Failure::invalid(format!("{name:?} is not a permission")).advice("the names are those of the DevTools protocol, such as geolocation, notifications, clipboardReadWrite, audioCapture and videoCapture")),
        known => Ok(known),
    }
}

pub(super) fn web_origin(url: &str) -> Option<String> {
    let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    Some(url.origin().ascii_serialization())
}

pub(super) fn required_origin(url: &str) -> Result<String> {
    web_origin(url).ok_or_else(|| Failure::invalid("origin must be an http or https URL"))
}
