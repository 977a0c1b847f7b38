//! Rate limiting.

use std::time::Duration;

/// A token bucket, which starts full.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RateLimiter {
    per_second: f64,
    burst: f64,
    left: f64,
    at: Duration,
}

impl RateLimiter {
    pub(crate) fn new((per_second, burst): (f64, u32)) -> Self {
        Self { per_second, burst: burst.into(), left: burst.into(), at: Duration::ZERO }
    }

    /// Takes `amount` tokens if there are enough, and returns whether there were.
    pub(crate) fn spend(&mut self, now: Duration, amount: usize) -> bool {
        (self.left, self.at) = (self.left(now), now);
        let is_enough = self.left >= amount as f64;
        self.left -= if is_enough { amount as f64 } else { 0.0 };
        is_enough
    }

    /// How long until there is one token.
    pub(crate) fn wait(&self, now: Duration) -> Duration {
        Duration::from_secs_f64((1.0 - self.left(now)).max(0.0) / self.per_second)
    }

    pub(crate) fn is_full(&self, now: Duration) -> bool {
        self.left(now) >= self.burst
    }

    fn left(&self, now: Duration) -> f64 {
        (self.left + now.saturating_sub(self.at).as_secs_f64() * self.per_second).min(self.burst)
    }
}
