//! Limiting how fast a password can be guessed.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::time::Duration;

use crate::connection::RateLimiter;

/// The wrong passwords that one address may try: a rate for each second, and a burst.
const TRIES_OF_ONE: (f64, u32) = (0.1, 5);
/// The same for all addresses together. It also bounds how many addresses are remembered.
const TRIES_OF_ALL: (f64, u32) = (1.0, 60);

pub(super) struct PasswordLimiter {
    /// All callers whose address is hidden by a relay count as one.
    each: BTreeMap<Option<IpAddr>, RateLimiter>,
    all: RateLimiter,
}

impl Default for PasswordLimiter {
    fn default() -> Self {
        Self { each: BTreeMap::new(), all: RateLimiter::new(TRIES_OF_ALL) }
    }
}

impl PasswordLimiter {
    /// Checks a password attempt. An attempt that comes too soon is refused in the same way whether
    /// it is right or wrong.
    pub(super) fn try_password(
        &mut self,
        now: Duration,
        from: Option<IpAddr>,
        is_right: Option<bool>,
    ) -> Result<(), String> {
        let is_right = is_right.ok_or("the match has a password, and none was given")?;
        self.each.retain(|_, tries| !tries.is_full(now));
        let own = self.each.get(&from).map_or(Duration::ZERO, |tries| tries.wait(now));
        let wait = own.max(self.all.wait(now));
        if !wait.is_zero() {
            let seconds = wait.as_secs() + 1;
            return Err(format!("too many wrong passwords were tried; try again in {seconds} s"));
        }
        if is_right {
            return Ok(());
        }
        self.each.entry(from).or_insert(RateLimiter::new(TRIES_OF_ONE)).spend(now, 1);
        self.all.spend(now, 1);
        Err("the password is wrong".into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn guesses_are_limited_for_each_address_and_for_all_together() {
        let mut limiter = PasswordLimiter::default();
        let mut try_from = |second: u64, host: u8, is_right: bool| {
            let from = Some(IpAddr::from([10, 0, 0, host]));
            limiter.try_password(Duration::from_secs(second), from, Some(is_right)).err()
        };
        let is_checked = |said: Option<String>| said.is_none_or(|said| !said.contains("too many"));
        assert_eq!((0..50).filter(|_| is_checked(try_from(0, 1, false))).count(), 5);
        assert!(try_from(1, 1, true).unwrap().contains("try again in"));
        assert_eq!((try_from(1, 2, true), try_from(11, 1, true)), (None, None));
        assert_eq!((0..250).filter(|&host| is_checked(try_from(100, host, false))).count(), 60);
    }
}
