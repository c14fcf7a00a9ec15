//! Joins futures boxed, so that the binary holds one copy of the machinery and not one for each place that joins.

use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};

/// Their results, in order. It takes the futures at once, so calls that are sent as they are made go out together.
pub fn join_all<'a, F>(futures: impl IntoIterator<Item = F>) -> BoxFuture<'a, Vec<F::Output>>
where
    F: Future<Output: Send> + Send + 'a,
{
    let futures: Vec<F> = futures.into_iter().collect();
    Box::pin(async move {
        let mut results = Vec::new();
        results.resize_with(futures.len(), || None);
        let mut running = FuturesUnordered::new();
        for (future, result) in futures.into_iter().zip(&mut results) {
            running.push(future.map(|output| *result = Some(output)).boxed());
        }
        finish(&mut running).await;
        drop(running);
        results.into_iter().flatten().collect()
    })
}

async fn finish(running: &mut FuturesUnordered<BoxFuture<'_, ()>>) {
    while running.next().await.is_some() {}
}
