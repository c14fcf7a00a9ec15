//! Finds out which user holds the other end of a loopback TCP connection.

use std::io;
use std::net::SocketAddr;
use std::process::Stdio;

use tokio::process::Command;
use tokio::sync::Semaphore;

use super::user_id;

/// Limits how many `lsof` processes run at once, since a page opens dozens of connections together.
static LSOF_SLOTS: Semaphore = Semaphore::const_new(4);

/// Whether `is_own_connection` works here. It finds out by asking the kernel about `listener`, which must be ours.
pub fn has_fast_owner_lookup(listener: SocketAddr) -> bool {
    let nowhere = SocketAddr::from(([0; 4], 0));
    kernel::describe(listener, nowhere).is_ok_and(|socket| socket.owner == user_id())
}

/// Whether our user holds the socket that is connected `from` one address `to` another.
pub fn is_own_connection(from: SocketAddr, to: SocketAddr) -> io::Result<bool> {
    // The kernel reports a closed socket as root's, so the state is checked too.
    kernel::describe(from, to).map(|socket| socket.is_connected && socket.owner == user_id())
}

/// As `is_own_connection`, for systems with no fast lookup. It runs `lsof`, which takes tens of milliseconds.
pub async fn is_own_connection_slow(from: SocketAddr, to: SocketAddr) -> io::Result<bool> {
    let _slot = LSOF_SLOTS.acquire().await;
    let mut lsof = Command::new(if cfg!(target_os = "macos") { "/usr/sbin/lsof" } else { "lsof" });
    lsof.args(["-nP", "-Fn", "-a", &format!("-u{}", user_id()), &format!("-iTCP@{from}")]);
    let listing = lsof.stdin(Stdio::null()).kill_on_drop(true).output().await?.stdout;
    Ok(String::from_utf8_lossy(&listing).lines().any(|line| line == format!("n{from}->{to}")))
}

struct Description {
    owner: u32,
    is_connected: bool,
}

/// One exchange of sock_diag(7), which finds a socket by its two ends in constant time.
#[cfg(target_os = "linux")]
mod kernel {
    use std::fs::File;
    use std::io::{self, Read, Write};
    use std::net::SocketAddr;
    use std::os::fd::FromRawFd;

    use super::Description;

    const BY_FAMILY: u16 = 20;
    const ESTABLISHED: u8 = 1;
    const REQUEST_BYTES: u32 = 72;
    /// Offsets in the reply: a `nlmsghdr`, then an `inet_diag_msg`.
    const KIND_AT: usize = 4;
    const STATE_AT: usize = 17;
    const OWNER_AT: usize = 80;

    pub fn describe(from: SocketAddr, to: SocketAddr) -> io::Result<Description> {
        let (SocketAddr::V4(from), SocketAddr::V4(to)) = (from, to) else {
            return Err(io::ErrorKind::Unsupported.into());
        };
        let request: [&[u8]; 14] = [
            // `nlmsghdr`, with no sequence number or sender.
            &REQUEST_BYTES.to_ne_bytes(),
            &BY_FAMILY.to_ne_bytes(),
            &(libc::NLM_F_REQUEST as u16).to_ne_bytes(),
            &[0; 8],
            // `inet_diag_req_v2`, for every state.
            &[libc::AF_INET as u8, libc::IPPROTO_TCP as u8, 0, 0],
            &[0xff; 4],
            // `inet_diag_sockid`, for any interface and with no cookie.
            &from.port().to_be_bytes(),
            &to.port().to_be_bytes(),
            &from.ip().octets(),
            &[0; 12],
            &to.ip().octets(),
            &[0; 12],
            &[0; 4],
            &[0xff; 8],
        ];
        let mut netlink = open()?;
        netlink.write_all(&request.concat())?;
        let mut reply = [0; 512];
        let length = netlink.read(&mut reply)?;
        match reply[..length].get(OWNER_AT..).and_then(<[u8]>::first_chunk) {
            Some(owner) if reply[KIND_AT..].starts_with(&BY_FAMILY.to_ne_bytes()) => {
                Ok(Description { owner: u32::from_ne_bytes(*owner), is_connected: reply[STATE_AT] == ESTABLISHED })
            }
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn open() -> io::Result<File> {
        let kind = libc::SOCK_DGRAM | libc::SOCK_CLOEXEC | libc::SOCK_NONBLOCK;
        // SAFETY: takes only numbers, and nothing else owns the new descriptor.
        unsafe {
            match libc::socket(libc::AF_NETLINK, kind, libc::NETLINK_SOCK_DIAG) {
                ..0 => Err(io::Error::last_os_error()),
                descriptor => Ok(File::from_raw_fd(descriptor)),
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod kernel {
    use std::io;
    use std::net::SocketAddr;

    pub fn describe(_: SocketAddr, _: SocketAddr) -> io::Result<super::Description> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[cfg(test)]
mod tests {
    use std::net::{TcpListener, TcpStream};

    use super::*;

    #[tokio::test]
    async fn a_socket_is_ours_only_while_we_hold_it() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let to = listener.local_addr().unwrap();
        let client = TcpStream::connect(to).unwrap();
        let (_accepted, from) = listener.accept().unwrap();
        let verdicts =
            async || [is_own_connection(from, to).unwrap_or(false), is_own_connection_slow(from, to).await.unwrap()];
        assert_eq!(verdicts().await, [has_fast_owner_lookup(to), true]);
        drop(client);
        assert_eq!(verdicts().await, [false, false]);
    }
}
