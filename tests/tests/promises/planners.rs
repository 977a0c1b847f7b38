//! A planner that is stuck, or that panics, holds up no step.

use std::sync::mpsc::{RecvTimeoutError, TryRecvError, channel};
use std::time::Duration;

use phalanx_engine::{Authority, Cadence, Memory, Pace, PlanCtx, Planner, Workers};
use phalanx_sim::SpaceWar;
use phalanx_tests::Subject;

/// Turns a hang into a failure. No test that passes waits for it.
const HUNG_AFTER: Duration = Duration::from_secs(120);

struct Faulty<F>(F);

impl<F: Fn() + Send + 'static> Planner<SpaceWar> for Faulty<F> {
    fn name(&self) -> String {
        "faulty".into()
    }

    fn cadence(&self) -> Cadence {
        Cadence::Continuous
    }

    fn plan(&self, _: &mut PlanCtx<SpaceWar>, _: &mut Memory) {
        self.0();
    }
}

/// A match whose faulty planner has been handed its first cycle.
fn host_with(cycle: impl Fn() + Send + 'static) -> Authority<SpaceWar> {
    let subject = Subject::calm(0);
    // A planner that ran on the simulation's threads would take the only one.
    let mut host = subject.host(subject.start(), Workers::new(1), Pace::Threads);
    host.add_planner(Box::new(Faulty(cycle)));
    host.advance().unwrap();
    host
}

fn assert_plays_on(host: &mut Authority<SpaceWar>) {
    let planets = |host: &Authority<SpaceWar>| host.simulation().snapshot().world().planets().len();
    let before = planets(host);
    (0..120).for_each(|_| drop(host.advance().unwrap()));
    assert!(planets(host) > before, "the shapers go on making planets");
}

#[test]
fn steps_and_saves_go_on_while_a_planner_is_stuck() {
    let (_release, gate) = channel::<()>();
    let (report, reports) = channel();
    let mut host = host_with(move || {
        let _ = report.send("stuck");
        if gate.recv_timeout(HUNG_AFTER) == Err(RecvTimeoutError::Timeout) {
            let _ = report.send("the match waited for it");
        }
    });
    assert_eq!(reports.recv_timeout(HUNG_AFTER), Ok("stuck"));
    assert_plays_on(&mut host);
    assert_eq!(host.save().frame.step(), 121);
    drop(host);
    assert_eq!(reports.try_recv(), Err(TryRecvError::Empty));
}

#[test]
fn steps_go_on_after_a_planner_panics() {
    let (report, cycles) = channel();
    let mut host = host_with(move || {
        let _ = report.send(());
        panic!("a planted panic");
    });
    assert_eq!(cycles.recv_timeout(HUNG_AFTER), Ok(()));
    assert_plays_on(&mut host);
    // A second cycle shows that the host has heard of the panic, and lived.
    let tried_again = (0..100_000).any(|_| {
        host.advance().unwrap();
        cycles.try_recv().is_ok()
    });
    assert!(tried_again);
}
