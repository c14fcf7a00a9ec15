//! Which files a caller may name, and which a page may load.

use std::path::PathBuf;

use url::Url;

use super::PolicyChecker;
use crate::api::{Failure, FailureKind, Result};
use crate::host::safe_paths::AllowedFolders;

pub fn is_file_url(url: &str) -> bool {
    Url::parse(url).is_ok_and(|url| url.scheme() == "file")
}

impl PolicyChecker {
    /// The allowed folders of a caller who brings these of its own. The config's are not among a session's sites.
    pub fn folders(&self, brought: &[PathBuf]) -> AllowedFolders {
        let has_configured = self.sites.as_ref().is_none_or(|limit| limit.rules.sites.is_empty());
        AllowedFolders::new(&self.shared.config, brought, has_configured)
    }

    /// Whether a page may load this `file:` URL.
    pub fn check_file(&self, url: &str, brought: &[PathBuf]) -> Result<()> {
        let path = Url::parse(url).ok().and_then(|url| url.to_file_path().ok());
        let malformed = || Failure::invalid("a file: URL has no host").advice("write file:///PATH, with a whole path");
        let verdict = path.ok_or_else(malformed).and_then(|path| self.folders(brought).check_page(&path));
        verdict.map_err(|failure| failure.with_kind(FailureKind::NavigationBlocked).about("navigation blocked"))
    }
}
