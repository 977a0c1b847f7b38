//! What cannot work says why, within 15 s.

use std::time::{Duration, Instant};

use crate::internet::{Internet, Nat, RELAY_IP};
use crate::process::Process;
use crate::timed;

/// Starts them all at once. Each must fail in time, with an error that has these parts.
fn fail_in_time<const N: usize>(case: &str, start: impl FnOnce() -> [Process; N], parts: &[&str]) {
    let started = Instant::now();
    timed(case, || start().map(|process| process.finish().assert_error(1, parts)));
    assert!(started.elapsed() < Duration::from_secs(15));
}

#[test]
fn a_code_that_is_mistyped_or_whose_host_has_gone() {
    let internet = Internet::new(&[Nat::Steady, Nat::Steady]);
    let (_, old) = internet.host("");
    let (_host, new) = internet.host("");
    assert_ne!(old, new);
    let slip = new.replacen("invite-", "invite-7", 1);
    let refused = timed("a mistyped code", || internet.join(1, &slip, "").finish());
    refused.assert_error(2, &["a character is wrong, missing or extra"]);
    assert_eq!(internet.bytes(1, "out"), 0);
    fail_in_time(
        "a code that nobody has",
        || [internet.join(1, &old, "")],
        &[RELAY_IP, "nobody answers to this invite code"],
    );
}

#[test]
fn a_relay_that_is_untrusted_stopped_or_out_of_reach() {
    let mut internet = Internet::new(&[Nat::Steady]);
    let (_, code) = internet.host("");
    let lines = [format!("host duel.toml --invite --relay {RELAY_IP}"), format!("join {code}")];
    let relay = &format!("cannot reach the relay https://{RELAY_IP}");
    let untrusting = || lines.each_ref().map(|line| internet.start_untrusting(0, line));
    fail_in_time("an untrusted relay", untrusting, &[relay, "certificate"]);

    internet.stop_relay();
    let start = || lines.each_ref().map(|line| internet.start(0, line));
    fail_in_time("a stopped relay", start, &[relay, "refused"]);
    internet.block(0, Some(""));
    fail_in_time("a silent relay", start, &[relay]);
}

#[test]
fn a_file_that_holds_no_certificate() {
    let internet = Internet::new(&[Nat::Steady]);
    let line = format!("host duel.toml --invite --relay {RELAY_IP} --relay-cert duel.toml");
    let host = internet.start_untrusting(0, &line).finish();
    host.assert_error(2, &["duel.toml: it holds no certificate"]);
}
