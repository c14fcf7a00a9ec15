//! Printing a tab.

use super::Tab;
use crate::cdp::Stream;
use crate::cdp::protocol::page;
use crate::error::{Error, Result};

impl Tab {
    pub async fn pdf(&self) -> Result<Stream> {
        let _turn = self.capture_lock.lock().await;
        let request = page::PrintToPDF {
            print_background: Some(true),
            prefer_css_page_size: Some(true),
            transfer_mode: Some(page::PrintToPDFTransferMode::ReturnAsStream),
            ..Default::default()
        };
        let handle = self.session.send(request).await?.stream;
        let handle = handle.ok_or_else(|| Error::Failed("the browser printed nothing".into()))?;
        Ok(Stream { session: self.session.clone(), handle })
    }
}
