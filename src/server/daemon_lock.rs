//! Being the one daemon of a home folder.
//!
//! The kernel's lock on a file decides, and it ends with its process. So whoever holds it knows that a socket file
//! is stale, and nobody else removes one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use tokio::net::UnixListener;

use crate::api::{Failure, Result};
use crate::client::Socket;
use crate::host::home::Home;
use crate::host::os;

/// How long the holder may go without a socket, which it does while it starts and while it stops its browsers.
const PATIENCE: Duration = Duration::from_secs(60);
/// Nothing signals that another process has bound a socket.
const RECHECK_EVERY: Duration = Duration::from_millis(10);

pub enum LockResult {
    Won(DaemonLock),
    /// A connection to the daemon that runs already.
    Lost(Socket),
}

pub struct DaemonLock {
    _lock: File,
    socket: PathBuf,
}

impl DaemonLock {
    pub fn contest(home: &Home) -> Result<LockResult> {
        home.prepare()?;
        let path = home.root().join("daemon.lock");
        let failed = |cause| Failure::while_trying(format!("lock {}", path.display()))(cause);
        let mut lock = File::options().append(true).create(true).mode(0o600).open(&path).map_err(failed)?;
        let began = Instant::now();
        while began.elapsed() < PATIENCE {
            if os::try_lock(&lock).map_err(failed)? {
                lock.set_len(0).and_then(|()| writeln!(lock, "{}", std::process::id())).map_err(failed)?;
                return Ok(LockResult::Won(Self { _lock: lock, socket: home.socket() }));
            }
            if let Some(socket) = Socket::connect(home)? {
                return Ok(LockResult::Lost(socket));
            }
            std::thread::sleep(RECHECK_EVERY);
        }
        let holder = fs::read_to_string(&path).unwrap_or_default();
        Err(Failure::conflict(format!(
            "a daemon holds {} but does not listen at {}",
            path.display(),
            home.socket().display()
        ))
        .advice(format!("end it with `kill {}`", holder.trim())))
    }

    pub fn bind(&self) -> Result<(UnixListener, SocketFile)> {
        let bind = || -> io::Result<_> {
            fs::remove_file(&self.socket).ok();
            let listener = UnixListener::bind(&self.socket)?;
            fs::set_permissions(&self.socket, fs::Permissions::from_mode(0o600))?;
            Ok((listener, SocketFile { path: self.socket.clone(), inode: fs::metadata(&self.socket)?.ino() }))
        };
        bind().map_err(Failure::while_trying(format!("listen at {}", self.socket.display())))
    }
}

/// Removes the socket's file when dropped.
pub struct SocketFile {
    path: PathBuf,
    inode: u64,
}

impl SocketFile {
    /// If the home folder was deleted, the path is nobody's or a later daemon's.
    pub fn is_in_place(&self) -> bool {
        fs::metadata(&self.path).is_ok_and(|found| found.ino() == self.inode)
    }
}

impl Drop for SocketFile {
    fn drop(&mut self) {
        if self.is_in_place() {
            fs::remove_file(&self.path).ok();
        }
    }
}
