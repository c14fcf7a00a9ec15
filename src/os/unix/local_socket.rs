//! The connection between the daemon and its clients on this machine. Only the user can open it.

use std::fs::{self, Permissions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::UnixListener;

use super::PRIVATE_FILE;
use super::folders::user_temp_dir;

/// `sun_path` holds 104 bytes on macOS and 108 on Linux.
const LONGEST_PATH: usize = 100;

/// Where the daemon of a home folder listens: in that folder, or in `user_temp_dir` if the path would be too long.
pub fn local_socket_path(home: &Path) -> PathBuf {
    let socket = home.join("daemon.sock");
    if socket.as_os_str().len() <= LONGEST_PATH {
        return socket;
    }
    let mut hasher = DefaultHasher::new();
    home.hash(&mut hasher);
    user_temp_dir().join(format!("{:016x}.sock", hasher.finish()))
}

/// The daemon's end.
pub struct LocalListener(UnixListener);

impl LocalListener {
    /// Replaces whatever is at `path`, so the caller must know that no other daemon listens there.
    pub fn bind(path: &Path) -> io::Result<(Self, SocketFile)> {
        fs::remove_file(path).ok();
        let listener = UnixListener::bind(path)?;
        fs::set_permissions(path, Permissions::from_mode(PRIVATE_FILE))?;
        Ok((Self(listener), SocketFile { path: path.to_owned(), inode: fs::metadata(path)?.ino() }))
    }

    /// Safe to cancel.
    pub async fn accept(&self) -> io::Result<impl AsyncRead + AsyncWrite + Send + Unpin + use<>> {
        Ok(self.0.accept().await?.0)
    }
}

/// The name by which clients find a listener. Dropping it removes the name, and leaves the listener open.
pub struct SocketFile {
    path: PathBuf,
    inode: u64,
}

impl SocketFile {
    /// False once the file has been deleted, even if a later daemon has made a new one at the same path.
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

/// A client's end. It blocks, so a client needs no async runtime.
pub struct LocalStream(UnixStream);

impl LocalStream {
    /// `None` if nothing listens at `path`, even if a daemon left its socket file there.
    pub fn connect(path: &Path) -> io::Result<Option<Self>> {
        match UnixStream::connect(path) {
            Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused) => Ok(None),
            connected => connected.map(|stream| Some(Self(stream))),
        }
    }

    #[cfg(test)]
    pub fn pair() -> io::Result<(Self, Self)> {
        UnixStream::pair().map(|(one, other)| (Self(one), Self(other)))
    }

    pub fn set_read_timeout(&self, limit: Option<Duration>) -> io::Result<()> {
        self.0.set_read_timeout(limit)
    }

    pub fn set_write_timeout(&self, limit: Option<Duration>) -> io::Result<()> {
        self.0.set_write_timeout(limit)
    }

    /// A second handle to the same connection.
    pub fn try_clone(&self) -> io::Result<Self> {
        self.0.try_clone().map(Self)
    }

    /// Closes the connection for all its handles, which wakes a thread that is blocked on one.
    pub fn shut_down(&self) -> io::Result<()> {
        self.0.shutdown(std::net::Shutdown::Both)
    }
}

impl Read for LocalStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Write for LocalStream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
