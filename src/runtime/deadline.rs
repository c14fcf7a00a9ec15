//! The one time limit of an operation.

use std::ops::RangeInclusive;
use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use crate::api::{Failure, Result};

/// An operation's default for `timeoutMs`, and the range that a requested value is clamped to.
#[derive(Clone, Copy, Debug)]
pub struct TimeoutRange {
    pub default_ms: u64,
    pub min_ms: u64,
    pub max_ms: u64,
}

impl TimeoutRange {
    pub const fn new(default_ms: u64, range_ms: RangeInclusive<u64>) -> Self {
        Self { default_ms, min_ms: *range_ms.start(), max_ms: *range_ms.end() }
    }

    pub fn limit(&self, requested_ms: Option<u64>) -> Duration {
        Duration::from_millis(requested_ms.unwrap_or(self.default_ms).clamp(self.min_ms, self.max_ms))
    }

    pub fn start(&self, requested_ms: Option<u64>) -> Deadline {
        Deadline::after(self.limit(requested_ms))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Deadline {
    at: Instant,
    limit: Duration,
}

impl Deadline {
    pub fn after(limit: Duration) -> Self {
        Self { at: Instant::now() + limit, limit }
    }

    /// The same limit, from now.
    pub fn restarted(&self) -> Self {
        Self::after(self.limit)
    }

    pub fn remaining(&self) -> Duration {
        self.at.saturating_duration_since(Instant::now())
    }

    /// Runs `work`, and moves the deadline back by the time that it took.
    pub async fn excluding<T>(&mut self, work: impl Future<Output = T>) -> T {
        let began = Instant::now();
        let outcome = work.await;
        self.at += began.elapsed();
        outcome
    }

    /// Runs `work`, and drops it when the time is up.
    pub async fn within<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        timeout_at(self.at, work).await.ok()
    }

    /// As `within`, failing with "timed out after N ms waiting for AWAITED".
    pub async fn run<T>(&self, awaited: &str, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.within(work).await.unwrap_or_else(|| Err(self.expired(awaited)))
    }

    pub fn expired(&self, awaited: &str) -> Failure {
        Failure::timeout(format!("timed out after {} ms waiting for {awaited}", self.limit.as_millis()))
    }
}
