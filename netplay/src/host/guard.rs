//! Keeping out those who guess passwords, or have been put out.

use std::collections::{BTreeMap, VecDeque};
use std::net::IpAddr;
use std::time::Duration;

use crate::allowance::Allowance;

/// The wrong passwords that one address may try, a second and at once.
const TRIES_OF_ONE: (f64, u32) = (0.1, 5);
/// The same for all together. It also bounds how many addresses are remembered.
const TRIES_OF_ALL: (u32, u32) = (1, 60);
/// How many of the processes that were put out are remembered.
const MAX_SHUT_OUT: usize = 256;

pub(super) struct Guard {
    /// All whose address a relay hides count as one.
    each: BTreeMap<Option<IpAddr>, Allowance>,
    all: Allowance,
    /// How often the host's user is told of a caller from the internet.
    pub(super) notices: Allowance,
    shut_out: VecDeque<([u8; 8], String)>,
}

impl Default for Guard {
    fn default() -> Self {
        Self {
            each: BTreeMap::new(),
            all: Allowance::new(TRIES_OF_ALL),
            notices: Allowance::slow(0.1, 1),
            shut_out: VecDeque::new(),
        }
    }
}

impl Guard {
    /// A process that never hears why it was put out takes that for a drop, and calls again.
    pub(super) fn shut_out(&mut self, process: [u8; 8], reason: String) {
        self.shut_out.truncate(MAX_SHUT_OUT - 1);
        self.shut_out.push_front((process, reason));
    }

    pub(super) fn check_process(&self, process: [u8; 8]) -> Result<(), String> {
        let known = self.shut_out.iter().find(|(known, _)| *known == process);
        known.map_or(Ok(()), |(_, reason)| Err(reason.clone()))
    }

    /// Judges a try. One that comes too soon is refused alike whether it is right or wrong.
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
        self.each
            .entry(from)
            .or_insert(Allowance::slow(TRIES_OF_ONE.0, TRIES_OF_ONE.1))
            .spend(now, 1);
        self.all.spend(now, 1);
        Err("the password is wrong".into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn guesses_are_limited_for_each_address_and_for_all_together() {
        let mut guard = Guard::default();
        let mut try_from = |second: u64, host: u8, is_right: bool| {
            let from = Some(IpAddr::from([10, 0, 0, host]));
            guard.try_password(Duration::from_secs(second), from, Some(is_right)).err()
        };
        let is_judged = |said: Option<String>| said.is_none_or(|said| !said.contains("too many"));
        assert_eq!((0..50).filter(|_| is_judged(try_from(0, 1, false))).count(), 5);
        assert!(try_from(1, 1, true).unwrap().contains("try again in"));
        assert_eq!((try_from(1, 2, true), try_from(11, 1, true)), (None, None));
        assert_eq!((0..250).filter(|&host| is_judged(try_from(100, host, false))).count(), 60);
    }
}
