//! The daemon's log file. Callers pass names, ids and statuses: never a request's fields, a URL or a page's text.

use std::fmt::Display;
use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::SystemTime;

use super::home::Home;
use crate::os;

const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_LINE_CHARS: usize = 1000;

static LOG: OnceLock<Log> = OnceLock::new();

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Level {
    Error,
    Warn,
    Info,
    Debug,
}

struct Log {
    path: PathBuf,
    level: Level,
}

/// Starts logging, at the level that `TABHAND_LOG` names. Until then messages are dropped.
pub fn init(home: &Home) {
    let level = match super::env("TABHAND_LOG").map(|name| name.to_ascii_lowercase()).as_deref() {
        Some("error") => Level::Error,
        Some("warn") => Level::Warn,
        Some("debug") => Level::Debug,
        _ => Level::Info,
    };
    LOG.get_or_init(|| Log { path: home.log_file(), level });
}

pub fn error(message: impl Display) {
    record(Level::Error, &message);
}

pub fn warn(message: impl Display) {
    record(Level::Warn, &message);
}

pub fn info(message: impl Display) {
    record(Level::Info, &message);
}

pub fn debug(message: impl Display) {
    record(Level::Debug, &message);
}

fn record(level: Level, message: &dyn Display) {
    if let Some(log) = LOG.get().filter(|log| level <= log.level) {
        // A full disk must not fail the work that is being logged.
        let _ = log.append(level, message);
    }
}

impl Log {
    /// Opens the file anew each time, so that it may be deleted or rotated at any moment.
    fn append(&self, level: Level, message: &dyn Display) -> io::Result<()> {
        let text: String = message.to_string().replace(char::is_control, " ").chars().take(MAX_LINE_CHARS).collect();
        let line = format!("{} {level:?} {text}\n", humantime::format_rfc3339_millis(SystemTime::now()));
        let mut file = os::append_private(&self.path)?;
        file.write_all(line.as_bytes())?;
        if file.metadata()?.len() >= MAX_FILE_BYTES {
            fs::rename(&self.path, self.path.with_extension("old.log"))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::folders::children;
    use crate::host::home::ScratchHome;

    #[test]
    fn the_log_keeps_two_bounded_files_of_single_lines() {
        let scratch = ScratchHome::new();
        let log = Log { path: scratch.0.log_file(), level: Level::Info };
        for _ in 0..3500 {
            log.append(Level::Warn, &"forged\nline ".repeat(100)).unwrap();
        }
        let texts: Vec<_> = children(scratch.0.root()).filter_map(|path| fs::read_to_string(path).ok()).collect();
        assert_eq!(texts.len(), 2);
        for text in texts {
            assert!(text.len() < MAX_FILE_BYTES as usize + 2 * MAX_LINE_CHARS);
            assert!(text.lines().all(|line| line.contains("Z Warn forged")));
        }
    }
}
