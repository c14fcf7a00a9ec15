//! Reads `browser.allowed`: what the user has opened to the browser besides hosts.

use std::path::PathBuf;

use super::section::Section;
use super::{Env, Warnings, expand_home};
use crate::api::{Explanation, Result};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Allowed {
    pub folders: Vec<PathBuf>,
    pub certificates: Vec<PathBuf>,
}

impl Allowed {
    pub(super) fn read(section: &Section, env: Env, warnings: &mut Warnings) -> Result<Self> {
        let mut paths = |key| -> Result<Vec<_>> {
            let mut paths: Vec<_> = section.texts(key)?.into_iter().map(|text| expand_home(text, env)).collect();
            // The daemon's working folder is not the user's, so a relative path would mean nothing.
            for path in paths.extract_if(.., |path| path.is_relative()) {
                let warning = Explanation::new(format!("{}: {path:?} has no effect", section.name(key)));
                warnings.push(warning.ask_user("write a path that starts with / or ~/"));
            }
            Ok(paths)
        };
        let allowed = Self { folders: paths("folders")?, certificates: paths("certificates")? };
        section.warn_of_unknown_keys(&[], warnings);
        Ok(allowed)
    }
}
