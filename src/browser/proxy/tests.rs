//! Tests of the proxy, with a fake resolver and a server on loopback.

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures_util::FutureExt;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::tunnel_slots::Side;
use super::*;
use crate::formats::socks::Reply;
use crate::host::config_file::ConfigFile;
use crate::host::home::ScratchHome;
use crate::host::policy_checker::ConnectError;
use crate::policy::Denial;

struct Fixture {
    scratch: ScratchHome,
    policy_checker: PolicyChecker,
    proxy: Proxy,
    server: TcpListener,
    lookups: Arc<AtomicUsize>,
}

impl Fixture {
    /// The nth lookup gives `answers[n]`, and any later one fails.
    async fn new(policy: &str, answers: &'static [&'static [&'static str]]) -> Self {
        let (scratch, lookups) = (ScratchHome::new(), Arc::new(AtomicUsize::new(0)));
        let count = lookups.clone();
        let resolver = Box::new(move |_| {
            let answer = answers.get(count.fetch_add(1, Ordering::SeqCst)).copied().unwrap_or_default();
            async move { Ok(answer.iter().map(|address| address.parse::<IpAddr>().unwrap()).collect()) }.boxed()
        });
        let policy_checker = PolicyChecker::with_resolver(Arc::new(ConfigFile::new(&scratch.0)), resolver);
        let (proxy, server) = (Proxy::start(policy_checker.clone()).await, TcpListener::bind("127.0.0.1:0").await);
        let fixture = Self { scratch, policy_checker, proxy: proxy.unwrap(), server: server.unwrap(), lookups };
        fixture.set_policy(policy);
        fixture
    }

    fn set_policy(&self, policy: &str) {
        std::fs::write(self.scratch.0.config_file(), format!("{{browser: {{ssrfPolicy: {{{policy}}}}}}}")).unwrap();
        self.policy_checker.config().current().unwrap();
    }

    fn failure_of(&self, name: &str) -> Option<String> {
        self.policy_checker.failure_at(&format!("http://{name}:{}/", self.server.local_addr().unwrap().port()))
    }

    /// Asks for the fixture's own server under `name`.
    async fn ask(&self, name: &str) -> (u8, TcpStream) {
        let mut client = TcpStream::connect(("127.0.0.1", self.proxy.ports.requests)).await.unwrap();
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
    let fixture = Fixture::new("", &[&["127.0.0.1"]]).await;
    assert_eq!(fixture.ask("rebound.test").await.0, Reply::NotAllowed as u8);
    assert_eq!(fixture.failure_of("rebound.test"), Some(ConnectError::Denied(Denial::Private).to_string()));
    assert!(fixture.server.accept().now_or_never().is_none());
}

#[tokio::test]
async fn a_name_that_rebinds_after_its_check_is_reached_at_the_checked_address() {
    let policy = "allowPrivateNetwork: true, blockedHostnames: ['127.0.0.2']";
    let fixture = Fixture::new(policy, &[&["127.0.0.1"], &["127.0.0.2"]]).await;
    fixture.policy_checker.check("http://rebound.test/").await.unwrap();
    assert_eq!(fixture.ask("rebound.test").await.0, Reply::Connected as u8);
    let mut received = [0; 5];
    fixture.server.accept().await.unwrap().0.read_exact(&mut received).await.unwrap();
    assert_eq!((&received, fixture.lookups.load(Ordering::SeqCst)), (b"early", 1));
}

#[tokio::test]
async fn one_denied_address_among_good_ones_refuses_the_name() {
    let policy = "allowPrivateNetwork: true, blockedHostnames: ['127.0.0.2']";
    let fixture = Fixture::new(policy, &[&["127.0.0.1", "127.0.0.2"]]).await;
    assert_eq!(fixture.ask("mixed.test").await.0, Reply::NotAllowed as u8);
    assert_eq!(fixture.ask("unknown.test").await.0, Reply::Unreachable as u8);
    assert_eq!(fixture.failure_of("unknown.test"), Some(ConnectError::Unresolved.to_string()));
}

#[tokio::test]
async fn a_change_of_policy_opens_new_tunnels_and_cuts_old_ones() {
    let fixture = Fixture::new("", &[]).await;
    assert_eq!(fixture.ask("localhost").await.0, Reply::NotAllowed as u8);
    fixture.policy_checker.config().allow("localhost").unwrap();
    let (reply, mut client) = fixture.ask("localhost").await;
    assert_eq!((reply, fixture.failure_of("localhost")), (Reply::Connected as u8, None));
    let _held = fixture.server.accept().await.unwrap();
    fixture.set_policy("");
    assert_eq!(client.read(&mut [0]).await.unwrap_or(0), 0);
}

#[tokio::test]
async fn a_listed_name_opens_this_machine_but_not_what_dns_blocks() {
    let fixture = Fixture::new("allowedHostnames: ['shop.test', 'ads.test']", &[&["127.0.0.1"], &["0.0.0.0"]]).await;
    assert_eq!(fixture.ask("shop.test").await.0, Reply::Connected as u8);
    assert_eq!(fixture.ask("ads.test").await.0, Reply::NotAllowed as u8);
    assert!(fixture.failure_of("ads.test").unwrap().contains("blocked by your DNS"));
}

#[tokio::test]
async fn a_listed_name_need_not_resolve_here() {
    let fixture = Fixture::new("allowedHostnames: ['web:8080']", &[]).await;
    fixture.policy_checker.check("http://web:8080/").await.unwrap();
    assert!(fixture.policy_checker.check("http://web/").await.unwrap_err().to_string().contains("tabhand allow"));
}

#[tokio::test]
async fn a_tunnel_ends_with_the_browsers_half_though_the_server_holds_its_own() {
    let fixture = Fixture::new("allowedHostnames: ['localhost']", &[]).await;
    let (_, mut client) = fixture.ask("localhost").await;
    let _held = fixture.server.accept().await.unwrap();
    client.shutdown().await.unwrap();
    assert_eq!(client.read(&mut [0]).await.unwrap(), 0);
}

#[test]
fn a_new_tunnel_evicts_the_idlest_one_that_awaits_no_answer() {
    let slots = TunnelSlots::new(3);
    let [polling, idlest, idle] = [(); 3].map(|()| slots.take());
    [(&polling, Side::Browser), (&idlest, Side::Server), (&idle, Side::Server)]
        .iter()
        .for_each(|(slot, side)| slot.note_data(*side));
    let new = slots.take();
    let evicted = [&polling, &idlest, &idle, &new].map(|slot| slot.evicted().now_or_never().is_some());
    assert_eq!(evicted, [false, true, false, false]);
}
