//! The accept loop that the proxy, the CDP relay and the extension's port share.

use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::sleep;

/// An accept fails when file descriptors or memory have run out, so an immediate retry would fail too.
const RETRY_PAUSE: Duration = Duration::from_millis(100);

type Serve = Box<dyn Fn(TcpStream) -> BoxFuture<'static, ()> + Send>;

/// Serves up to `most` connections at a time; further ones wait. Dropping the future closes the port and all of them.
pub async fn accept_forever(listener: TcpListener, most: usize, serve: Serve) {
    let mut served = JoinSet::new();
    loop {
        tokio::select! {
            Some(_) = served.join_next() => {}
            accepted = listener.accept(), if served.len() < most => match accepted {
                Ok((stream, _)) => drop(served.spawn(serve(stream))),
                Err(_) => sleep(RETRY_PAUSE).await,
            },
        }
    }
}
