//! The SOCKS5 proxy that carries every connection of a managed browser, and asks the gate about each.

use std::io;
use std::net::{IpAddr, Ipv4Addr};
use std::time::Duration;

use futures_util::FutureExt;
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional_with_sizes};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::accept::accept_for_ever;
use crate::error::{Error, Result};
use crate::host::gate::{Failure, Gate};
use crate::host::{log, net};
use crate::policy::Host;
use crate::socks::{self, Connect, Parsed, Reply};
use crate::task::spawn;

/// Two descriptors each, which stays under the usual limit of 1024 a process.
const MOST_TUNNELS: usize = 400;
const HANDSHAKE_TIME: Duration = Duration::from_secs(30);
const RELAY_BUFFER: usize = 16 << 10;

/// Dropping it closes the port and every tunnel.
pub struct Proxy {
    pub port: u16,
    task: JoinHandle<()>,
}

impl Proxy {
    pub async fn start(gate: Gate) -> Result<Self> {
        let open = async {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
            let port = listener.local_addr()?.port();
            let serve = Box::new(move |client| tunnel(client, gate.clone()).map(drop).boxed());
            io::Result::Ok(Self { port, task: spawn(accept_for_ever(listener, MOST_TUNNELS, serve)) })
        };
        open.await.map_err(Error::while_trying("start the policy proxy"))
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn tunnel(mut client: TcpStream, gate: Gate) -> io::Result<()> {
    client.set_nodelay(true)?;
    let mut early = Vec::new();
    let Connect { host, port } = timeout(HANDSHAKE_TIME, handshake(&mut client, &mut early)).await??;
    let reached = reach(&gate, &host, port).await;
    gate.record(&host, reached.as_ref().err().cloned());
    let mut server = match reached {
        Ok(server) => server,
        Err(Failure::Denied(denial)) => {
            log::debug(format_args!("the proxy refused a connection: {denial:?}"));
            return client.write_all(&Reply::NotAllowed.encode()).await;
        }
        Err(_) => return client.write_all(&Reply::Unreachable.encode()).await,
    };
    let address = server.peer_addr()?.ip();
    client.write_all(&Reply::Connected.encode()).await?;
    server.write_all(&early).await?;
    tokio::select! {
        biased;
        () = revoked(&gate, &host, address) => Ok(()),
        relayed = copy_bidirectional_with_sizes(&mut client, &mut server, RELAY_BUFFER, RELAY_BUFFER) => relayed.map(drop),
    }
}

async fn reach(gate: &Gate, host: &Host, port: u16) -> Result<TcpStream, Failure> {
    let addresses = gate.admit(host).await?;
    if gate.is_reserved(&addresses, port) {
        return Err(Failure::Unreachable(io::ErrorKind::PermissionDenied));
    }
    net::connect(&addresses, port).await.map_err(|cause| Failure::Unreachable(cause.kind()))
}

/// Ends when a change of policy denies an open tunnel, which the browser would otherwise go on using.
async fn revoked(gate: &Gate, host: &Host, address: IpAddr) {
    let mut changes = gate.config().changes();
    let _ = changes
        .wait_for(|config| config.policy.judge_host(host).and(config.policy.judge_addresses(host, &[address])).is_err())
        .await;
}

async fn handshake(client: &mut TcpStream, input: &mut Vec<u8>) -> io::Result<Connect> {
    read(client, input, socks::parse_greeting).await?;
    client.write_all(&socks::WELCOME).await?;
    read(client, input, socks::parse_connect).await
}

async fn read<T>(client: &mut TcpStream, input: &mut Vec<u8>, parse: fn(&[u8]) -> Parsed<T>) -> io::Result<T> {
    loop {
        if let Some((message, length)) = parse(input).map_err(|_| io::ErrorKind::InvalidData)? {
            input.drain(..length);
            return Ok(message);
        }
        if client.read_buf(input).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use futures_util::FutureExt;

    use super::*;
    use crate::host::config_file::ConfigFile;
    use crate::host::home::ScratchHome;
    use crate::policy::Denial;

    struct Bench {
        scratch: ScratchHome,
        gate: Gate,
        proxy: Proxy,
        server: TcpListener,
        lookups: Arc<AtomicUsize>,
    }

    impl Bench {
        /// The nth lookup gives `answers[n]`, and any later one fails.
        async fn new(policy: &str, answers: &'static [&'static [&'static str]]) -> Self {
            let (scratch, lookups) = (ScratchHome::new(), Arc::new(AtomicUsize::new(0)));
            let count = lookups.clone();
            let resolver = Box::new(move |_| {
                let answer = answers.get(count.fetch_add(1, Ordering::SeqCst)).copied().unwrap_or_default();
                async move { Ok(answer.iter().map(|address| address.parse().unwrap()).collect()) }.boxed()
            });
            let gate = Gate::with_resolver(Arc::new(ConfigFile::new(&scratch.0)), resolver);
            let (proxy, server) = (Proxy::start(gate.clone()).await, TcpListener::bind("127.0.0.1:0").await);
            let bench = Self { scratch, gate, proxy: proxy.unwrap(), server: server.unwrap(), lookups };
            bench.set_policy(policy);
            bench
        }

        fn set_policy(&self, policy: &str) {
            std::fs::write(self.scratch.0.config_file(), format!("{{browser: {{ssrfPolicy: {{{policy}}}}}}}")).unwrap();
            self.gate.config().current().unwrap();
        }

        /// Asks for the bench's own server under `name`.
        async fn ask(&self, name: &str) -> (u8, TcpStream) {
            let mut client = TcpStream::connect(("127.0.0.1", self.proxy.port)).await.unwrap();
            let port = self.server.local_addr().unwrap().port().to_be_bytes();
            let request = [&[5, 1, 0, 5, 1, 0, 3, name.len() as u8], name.as_bytes(), &port, b"early"].concat();
            client.write_all(&request).await.unwrap();
            let mut reply = [0; 12];
            client.read_exact(&mut reply).await.unwrap();
            (reply[3], client)
        }
    }

    #[tokio::test]
    async fn a_public_name_that_resolves_to_this_machine_is_never_connected_to() {
        let bench = Bench::new("allowedHostnames: ['rebound.test']", &[&["127.0.0.1"]]).await;
        assert_eq!(bench.ask("rebound.test").await.0, Reply::NotAllowed as u8);
        assert_eq!(bench.gate.failure_for("rebound.test"), Some(Failure::Denied(Denial::Reserved)));
        assert!(bench.server.accept().now_or_never().is_none());
    }

    #[tokio::test]
    async fn a_name_that_rebinds_after_its_check_is_reached_at_the_checked_address() {
        let policy = "allowPrivateNetwork: true, blockedHostnames: ['127.0.0.2']";
        let bench = Bench::new(policy, &[&["127.0.0.1"], &["127.0.0.2"]]).await;
        bench.gate.check("http://rebound.test/").await.unwrap();
        assert_eq!(bench.ask("rebound.test").await.0, Reply::Connected as u8);
        let mut received = [0; 5];
        bench.server.accept().await.unwrap().0.read_exact(&mut received).await.unwrap();
        assert_eq!((&received, bench.lookups.load(Ordering::SeqCst)), (b"early", 1));
    }

    #[tokio::test]
    async fn one_denied_address_among_good_ones_refuses_the_name() {
        let policy = "allowPrivateNetwork: true, blockedHostnames: ['127.0.0.2']";
        let bench = Bench::new(policy, &[&["127.0.0.1", "127.0.0.2"]]).await;
        assert_eq!(bench.ask("mixed.test").await.0, Reply::NotAllowed as u8);
        assert_eq!(bench.ask("unknown.test").await.0, Reply::Unreachable as u8);
        assert_eq!(bench.gate.failure_for("unknown.test"), Some(Failure::Unresolved));
    }

    #[tokio::test]
    async fn a_change_of_policy_opens_new_tunnels_and_cuts_old_ones() {
        let bench = Bench::new("", &[]).await;
        assert_eq!(bench.ask("localhost").await.0, Reply::NotAllowed as u8);
        bench.gate.config().allow("localhost").unwrap();
        let (reply, mut client) = bench.ask("localhost").await;
        assert_eq!((reply, bench.gate.failure_for("localhost")), (Reply::Connected as u8, None));
        let _held = bench.server.accept().await.unwrap();
        bench.set_policy("");
        assert_eq!(client.read(&mut [0]).await.unwrap_or(0), 0);
    }
}
