//! Counts work in progress, so that the daemon and the live view can tell when they are idle.

use std::time::Duration;

use tokio::sync::watch;
use tokio::time::timeout;

/// Counts the `Busy` values that are alive.
#[derive(Default)]
pub struct Workload(watch::Sender<usize>);

impl Workload {
    pub fn busy(&self) -> Busy {
        self.0.send_modify(|count| *count += 1);
        Busy(self.0.clone())
    }

    pub fn count(&self) -> usize {
        *self.0.borrow()
    }

    /// Returns as soon as there is no work.
    pub async fn finished(&self) {
        self.0.subscribe().wait_for(|&count| count == 0).await.ok();
    }

    /// Returns once there has been no work for `limit`.
    pub async fn idle_for(&self, limit: Duration) {
        let mut count = self.0.subscribe();
        loop {
            count.wait_for(|&count| count == 0).await.ok();
            if timeout(limit, count.changed()).await.is_err() {
                return;
            }
        }
    }
}

/// One piece of work in progress, until it is dropped.
pub struct Busy(watch::Sender<usize>);

impl Drop for Busy {
    fn drop(&mut self) {
        self.0.send_modify(|count| *count -= 1);
    }
}
