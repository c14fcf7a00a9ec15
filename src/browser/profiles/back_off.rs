//! Pauses launching after repeated failures, so that a retrying client cannot spawn browsers in a loop.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::api::{Failure, Result, Step};
use crate::config::Config;

const FAILURES_BEFORE_PAUSE: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_secs(30);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

#[derive(Default)]
pub struct BackOff(Option<Streak>);

struct Streak {
    failures: u32,
    at: Instant,
    cause: Failure,
    /// A changed config may have fixed the cause, so it ends the streak.
    config: Arc<Config>,
}

impl BackOff {
    pub fn check(&self, config: &Arc<Config>, now: Instant) -> Result<()> {
        let Some(streak) = self.streak(config) else { return Ok(()) };
        let Some(doublings) = streak.failures.checked_sub(FAILURES_BEFORE_PAUSE) else { return Ok(()) };
        let pause = FIRST_PAUSE.saturating_mul(2u32.saturating_pow(doublings)).min(LONGEST_PAUSE);
        match pause.saturating_sub(now - streak.at).as_secs() {
            0 => Ok(()),
            seconds => Err(Failure::conflict(format!(
                "launching is paused for {seconds} s after {} failures (the last: {})",
                streak.failures, streak.cause
            ))
            .suggest(Step::StopBrowser, "ends the pause")),
        }
    }

    pub fn fail(&mut self, cause: &Failure, config: &Arc<Config>, now: Instant) {
        let failures = self.streak(config).map_or(0, |streak| streak.failures) + 1;
        self.0 = Some(Streak { failures, at: now, cause: cause.clone(), config: config.clone() });
    }

    pub fn clear(&mut self) {
        self.0 = None;
    }

    fn streak(&self, config: &Arc<Config>) -> Option<&Streak> {
        self.0.as_ref().filter(|streak| streak.config == *config)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Document;

    #[test]
    fn the_pause_begins_at_the_third_failure_doubles_to_a_limit_and_ends_with_a_new_config() {
        let config = Arc::new(Config::read(&Document::new(), &|_| None).unwrap());
        let (mut back_off, now) = (BackOff::default(), Instant::now());
        for pause in [0, 0, 30, 60, 120, 240, 300, 300] {
            back_off.fail(&Failure::failed("no"), &config, now);
            let first_allowed = (0..).find(|wait| back_off.check(&config, now + Duration::from_secs(*wait)).is_ok());
            assert_eq!(first_allowed, Some(pause));
        }
        assert!(back_off.check(&Arc::new(Config { no_sandbox: true, ..(*config).clone() }), now).is_ok());
    }
}
