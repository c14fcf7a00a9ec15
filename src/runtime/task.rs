//! Starts tasks boxed, so that the binary holds one copy of tokio's machinery and not one for each kind of future.

use futures_util::FutureExt;
use tokio::task::JoinHandle;

pub fn spawn<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> JoinHandle<T> {
    tokio::spawn(work.boxed())
}
