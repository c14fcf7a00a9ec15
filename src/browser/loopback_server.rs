//! Serving the connections of one of our loopback ports.

use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::sleep;

/// After a failed accept, which means that descriptors or memory ran out.
const RESPITE: Duration = Duration::from_millis(100);

type Serve = Box<dyn Fn(TcpStream) -> BoxFuture<'static, ()> + Send>;

/// Serves up to `most` at a time, while further ones wait. Dropping it closes the port and every connection.
pub async fn accept_for_ever(listener: TcpListener, most: usize, serve: Serve) {
    let mut served = JoinSet::new();
    loop {
        tokio::select! {
            Some(_) = served.join_next() => {}
            accepted = listener.accept(), if served.len() < most => match accepted {
                Ok((stream, _)) => drop(served.spawn(serve(stream))),
                Err(_) => sleep(RESPITE).await,
            },
        }
    }
}
