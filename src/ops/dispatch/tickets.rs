//! Secrets that are good for one use and a short time, for clients that can carry a secret only in a URL.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use tokio::time::Instant;

use crate::host::random;
use crate::runtime::sync::Locked;

const TOKEN_BYTES: usize = 24;
/// With more unused tickets than this, the oldest expires early.
const MOST_UNUSED: usize = 1024;

/// Each token stands for a `T`.
pub struct Tickets<T> {
    lifetime: Duration,
    unused: Mutex<HashMap<String, (Instant, T)>>,
}

impl<T> Tickets<T> {
    pub fn lasting(lifetime: Duration) -> Self {
        Self { lifetime, unused: Mutex::default() }
    }

    pub fn issue(&self, grant: T) -> String {
        let (token, now, mut unused) = (random::hex(TOKEN_BYTES), Instant::now(), self.unused.locked());
        let oldest = unused.values().map(|(expiry, _)| *expiry).min().filter(|_| unused.len() >= MOST_UNUSED);
        unused.retain(|_, (expiry, _)| *expiry > oldest.unwrap_or(now));
        unused.insert(token.clone(), (now + self.lifetime, grant));
        token
    }

    pub fn amend(&self, token: &str, change: impl FnOnce(&mut T)) {
        if let Some((_, grant)) = self.unused.locked().get_mut(token) {
            change(grant);
        }
    }

    pub fn redeem(&self, token: &str) -> Option<T> {
        self.unused.locked().remove(token).filter(|(expiry, _)| Instant::now() < *expiry).map(|(_, grant)| grant)
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::advance;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_ticket_works_once_and_only_in_time() {
        let tickets = Tickets::lasting(Duration::from_secs(60));
        let (early, late) = (tickets.issue("early"), tickets.issue("late"));
        advance(Duration::from_secs(59)).await;
        assert_eq!([tickets.redeem(&early), tickets.redeem(&early), tickets.redeem("")], [Some("early"), None, None]);
        advance(Duration::from_secs(1)).await;
        assert_eq!(tickets.redeem(&late), None);
    }

    #[tokio::test(start_paused = true)]
    async fn a_flood_of_tickets_ends_the_oldest() {
        let (tickets, mut tokens) = (Tickets::lasting(Duration::from_secs(60)), Vec::new());
        for number in 0..=MOST_UNUSED {
            tokens.push(tickets.issue(number));
            advance(Duration::from_millis(1)).await;
        }
        assert_eq!([tickets.redeem(&tokens[0]), tickets.redeem(&tokens[1])], [None, Some(1)]);
    }
}
