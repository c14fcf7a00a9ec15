//! Printing a tab.

use std::sync::Arc;

use super::full_page::Medium;
use super::screenshot::Area;
use crate::api::{Failure, Result};
use crate::cdp::Stream;
use crate::cdp::protocol::page;
use crate::page::Tab;

impl Tab {
    /// Returns the file, and a note on what it leaves out.
    pub async fn pdf(self: &Arc<Self>) -> Result<(Stream, Option<String>)> {
        let _lock = self.capture_lock.lock().await;
        let prepared = self.prepare_for_capture(&Area::Page, Medium::Paper).await?;
        if crate::mask::has_stored() {
            self.find_secrets().await;
            self.ask::<()>("secrets/places.checkPrintable", ()).await?;
        }
        let request = page::PrintToPDF {
            print_background: Some(true),
            prefer_css_page_size: Some(true),
            transfer_mode: Some(page::PrintToPDFTransferMode::ReturnAsStream),
            ..Default::default()
        };
        let handle = self.session.send(request).await?.stream;
        let handle = handle.ok_or_else(|| Failure::failed("the browser printed nothing"))?;
        let note = (!prepared.omissions.is_empty()).then(|| prepared.omissions.join("; "));
        Ok((Stream { session: self.session.clone(), handle }, note))
    }
}
