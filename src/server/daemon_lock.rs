//! Ensures that a home folder has only one daemon.
//!
//! The daemon holds a file lock, which the system releases when the process ends. So the holder knows that any socket
//! file it finds is stale, and only the holder removes one.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::api::{Failure, Result};
use crate::client::Socket;
use crate::host::home::Home;
use crate::os::{self, LocalListener, SocketFile};

/// How long to wait for a holder that is not listening. That is normal while it starts, and while it stops its
/// browsers.
const WAIT_LIMIT: Duration = Duration::from_secs(60);
/// We poll, because no event tells us that another process has started listening.
const RECHECK_EVERY: Duration = Duration::from_millis(10);

pub enum LockResult {
    Acquired(DaemonLock),
    /// A connection to the daemon that runs already.
    AlreadyRunning(Socket),
}

pub struct DaemonLock {
    _lock: File,
    socket: PathBuf,
}

impl DaemonLock {
    /// Takes the lock, or connects to the daemon that holds it.
    pub fn acquire(home: &Home) -> Result<LockResult> {
        Self::acquire_within(home, WAIT_LIMIT)
    }

    /// Connects to the home's daemon, if it has one. One that is starting or stopping is waited for.
    pub fn find_daemon(home: &Home, patience: Option<Duration>) -> Result<Option<Socket>> {
        let listening = Socket::connect(home)?;
        if listening.is_some() || !lock_file(home).exists() {
            return Ok(listening);
        }
        Ok(match Self::acquire_within(home, patience.unwrap_or(WAIT_LIMIT))? {
            LockResult::Acquired(_) => None,
            LockResult::AlreadyRunning(socket) => Some(socket),
        })
    }

    fn acquire_within(home: &Home, limit: Duration) -> Result<LockResult> {
        home.prepare()?;
        let path = lock_file(home);
        let failed = |cause| Failure::while_trying(format!("lock {}", path.display()))(cause);
        let mut lock = os::append_private(&path).map_err(failed)?;
        let began = Instant::now();
        while began.elapsed() < limit {
            if os::try_lock(&lock).map_err(failed)? {
                lock.set_len(0).and_then(|()| writeln!(lock, "{}", std::process::id())).map_err(failed)?;
                return Ok(LockResult::Acquired(Self { _lock: lock, socket: home.socket() }));
            }
            if let Some(socket) = Socket::connect(home)? {
                return Ok(LockResult::AlreadyRunning(socket));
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

    pub fn bind(&self) -> Result<(LocalListener, SocketFile)> {
        LocalListener::bind(&self.socket).map_err(Failure::while_trying(format!("listen at {}", self.socket.display())))
    }
}

fn lock_file(home: &Home) -> PathBuf {
    home.root().join("daemon.lock")
}
