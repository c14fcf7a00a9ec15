//! Keeps the paths that a client names inside the allowed folders.
//!
//! A path is walked one open folder at a time and never through a link, and what was opened is what gets used. So
//! swapping a file or folder after the check gains nothing.

mod allowed;
mod destination;
mod folder;
mod kind;
mod upload;

use std::ffi::OsString;
use std::path::{Component, Path};

pub use allowed::AllowedFolders;
pub use destination::Destination;
pub use folder::{Folder, StagedFolder};
pub use kind::SavedKind;
pub use upload::{Source, Upload};

const LONGEST_NAME: usize = 255;

/// The components of `path` below `root`, or `None` if it is not strictly inside.
fn steps_inside(root: &Path, path: &Path) -> Option<Vec<OsString>> {
    let relative = match path.is_absolute() {
        true => path.strip_prefix(root).ok().or_else(|| path.strip_prefix(root.canonicalize().ok()?).ok())?,
        false => path,
    };
    let mut steps = Vec::new();
    for component in relative.components() {
        match component {
            Component::Normal(name) if name.len() <= LONGEST_NAME && !name.as_encoded_bytes().contains(&0) => {
                steps.push(name.to_owned());
            }
            Component::CurDir => {}
            _ => return None,
        }
    }
    (!steps.is_empty()).then_some(steps)
}

/// A name that a site suggested, made safe to be part of a file name.
pub fn safe_file_name(suggested: &str) -> String {
    let is_bidi_control = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_unsafe = |c: char| c.is_control() || is_bidi_control(c) || "<>:\"|?*$`".contains(c);
    let name = suggested.rsplit(['/', '\\']).next().unwrap_or_default().replace(is_unsafe, "_");
    let mut name = name.trim_matches(['.', ' ']);
    // Shorten from the front, which keeps the extension.
    while name.len() > 200 {
        name = &name[name.chars().next().map_or(0, char::len_utf8)..];
    }
    if name.is_empty() { "download".into() } else { name.into() }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::api::{Failure, FailureKind};
    use crate::host::config_file::ConfigFile;
    use crate::host::home::ScratchHome;
    use crate::os::testing::symlink;

    fn no_folders(scratch: &ScratchHome) -> AllowedFolders {
        AllowedFolders::new(&ConfigFile::new(&scratch.0), &[], true)
    }

    #[test]
    fn an_upload_swapped_after_the_check_still_sends_what_was_checked() {
        let scratch = ScratchHome::new();
        let (public, private) = (scratch.0.uploads_dir().join("a.txt"), scratch.0.root().join("private"));
        fs::write(&public, "public").unwrap();
        fs::write(&private, "private").unwrap();
        let upload = Upload::open(&no_folders(&scratch), "a.txt").unwrap();
        fs::remove_file(&public).unwrap();
        symlink(&private, &public).unwrap();
        assert_eq!(fs::read(upload.stage(&scratch.0).unwrap()).unwrap(), b"public");
    }

    #[test]
    fn a_refused_upload_names_the_allowed_folders() {
        let scratch = ScratchHome::new();
        let uploads = scratch.0.uploads_dir();
        fs::write(scratch.0.root().join("private"), "private").unwrap();
        symlink(scratch.0.root(), uploads.join("link")).unwrap();
        fs::create_dir_all(scratch.0.inbound_dir().join("folder")).unwrap();
        for path in [
            "link",
            "link/private",
            "../../private",
            "media://inbound/folder",
            "absent",
            "a\0b",
            "media://inbound/..",
            ".",
        ] {
            let Err(failure) = Source::open(&no_folders(&scratch), path) else { panic!("{path} was not refused") };
            let text = failure.to_string();
            assert_eq!(failure.status(), 400);
            assert!(text.contains(uploads.to_str().unwrap()), "{text}");
        }
    }

    #[test]
    fn a_folder_with_a_link_anywhere_in_it_is_refused_and_leaves_no_copy() {
        let scratch = ScratchHome::new();
        let (inner, private) = (scratch.0.uploads_dir().join("album/inner"), scratch.0.root().join("private"));
        fs::create_dir_all(&inner).unwrap();
        fs::write(&private, "private").unwrap();
        let stage = || match Source::open(&no_folders(&scratch), "album") {
            Ok(Source::Folder(folder)) => folder.stage(&scratch.0),
            _ => panic!("the folder was refused"),
        };
        let is_refused =
            |why: &str| matches!(stage(), Err(failure) if failure.status() == 400 && failure.to_string().contains(why));
        assert!(is_refused("no files"));
        fs::write(inner.join("a.txt"), "public").unwrap();
        symlink(scratch.0.root(), inner.join("link")).unwrap();
        assert!(is_refused("symbolic link"));
        fs::remove_file(inner.join("link")).unwrap();
        fs::hard_link(&private, inner.join("link")).unwrap();
        assert!(is_refused("hard link"));
        assert_eq!(fs::read_dir(scratch.0.staging_dir()).unwrap().count(), 0);
        fs::remove_file(inner.join("link")).unwrap();
        assert_eq!(fs::read(stage().unwrap().path.join("inner/a.txt")).unwrap(), b"public");
    }

    #[test]
    fn a_destination_follows_no_link_made_before_or_after_the_check() {
        let scratch = ScratchHome::new();
        let (downloads, outside) = (scratch.0.downloads_dir(), scratch.0.uploads_dir());
        let destination = Destination::inside(&downloads, "reports/a.txt").unwrap();
        fs::rename(downloads.join("reports"), downloads.join("moved")).unwrap();
        symlink(&outside, downloads.join("reports")).unwrap();
        fs::write(downloads.join("finished"), "x").unwrap();
        destination.receive(&downloads.join("finished")).unwrap();
        assert!(downloads.join("moved/a.txt").exists() && !outside.join("a.txt").exists());
        for path in ["reports/b.txt", "reports", "moved", "../a", "new/", outside.join("a").to_str().unwrap()] {
            assert!(
                matches!(Destination::inside(&downloads, path), Err(Failure { kind: FailureKind::Invalid, .. })),
                "{path}"
            );
        }
    }

    #[test]
    fn a_picture_takes_the_place_only_of_its_own_kind_even_if_that_changes_meanwhile() {
        let (scratch, other) = (ScratchHome::new(), ScratchHome::new());
        let (project, finished) = (other.0.uploads_dir(), scratch.0.root().join("finished"));
        let folders = AllowedFolders::new(&ConfigFile::new(&scratch.0), std::slice::from_ref(&project), true);
        let png = |path: &str| Destination::for_picture(&folders, path, SavedKind::Png);
        fs::write(project.join("old.png"), b"\x89PNG\r\n\x1a\nold").unwrap();
        fs::write(project.join("code.png"), "let code").unwrap();
        for path in ["code.png", "main.js", "shot.jpg", ".git/a.png", "../a.png", "a.png/"] {
            assert!(png(path).is_err_and(|failure| failure.status() == 400), "{path}");
        }
        let (over_old, late) = (png("old.png").unwrap(), png("shots/late.png").unwrap());
        fs::write(&finished, "new").unwrap();
        over_old.receive(&finished).unwrap();
        assert!(fs::read(over_old.moved_aside().unwrap()).unwrap().ends_with(b"old"));
        assert_eq!(Upload::open_picture(&folders, "old.png").unwrap().size, 3);
        assert!(Upload::open_picture(&folders, scratch.0.config_file().to_str().unwrap()).is_err());

        let download = Destination::for_named_download(&folders, "downloads/late.csv").unwrap();
        for destination in [late, download] {
            fs::write(destination.path(), "mine").unwrap();
            fs::write(&finished, "new").unwrap();
            assert_eq!(destination.receive(&finished).unwrap_err().status(), 409);
            assert_eq!(fs::read(destination.path()).unwrap(), b"mine");
            assert_eq!(fs::read_dir(destination.path().parent().unwrap()).unwrap().count(), 2);
        }
    }

    #[test]
    fn a_suggested_name_becomes_one_harmless_component() {
        assert_eq!(safe_file_name("..\\../résumé\n$(x).pdf"), "résumé__(x).pdf");
        assert_eq!(safe_file_name(".."), "download");
        assert_eq!(safe_file_name(&format!("{}.csv", "报".repeat(99))), format!("{}.csv", "报".repeat(65)));
    }
}
