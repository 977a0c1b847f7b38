//! Planners keep to their budget and their cadence, and none can hold up a step.

use std::sync::mpsc::channel;

use phalanx_engine::{Authority, Cadence, GameCommand, Memory, Pace, PlanCtx, Planner, Speed};

use crate::hive::{Command, HIVE, Hive, host, host_of, note, notes, now, run};

const BYTES_PER_SECOND: u32 = 500;

struct Scripted<F>(&'static str, Cadence, F);

impl<F: Fn(&mut PlanCtx<Hive>, &mut Memory) + Send + 'static> Planner<Hive> for Scripted<F> {
    fn name(&self) -> String {
        self.0.into()
    }

    fn cadence(&self) -> Cadence {
        self.1
    }

    fn bytes_per_second(&self) -> u32 {
        BYTES_PER_SECOND
    }

    fn plan(&self, cx: &mut PlanCtx<Hive>, memory: &mut Memory) {
        self.2(cx, memory);
    }
}

fn add(
    host: &mut Authority<Hive>,
    name: &'static str,
    cadence: Cadence,
    plan: impl Fn(&mut PlanCtx<Hive>, &mut Memory) + Send + 'static,
) {
    host.add_planner(Box::new(Scripted(name, cadence, plan)));
}

#[test]
fn a_greedy_planner_gets_its_budget_and_no_more() {
    let mut host = host(&[]);
    add(&mut host, "greedy", Cadence::Continuous, |cx, _| while cx.issue(&Command::Note(0)) {});
    run(&mut host, 200);
    let sent = notes(&host).len() * note(0).size();
    // Twenty seconds of budget, plus the one second of budget that the planner starts with.
    assert!((10_000..=10_500).contains(&sent), "{sent}");
}

#[test]
fn a_debt_is_paid_back_even_when_a_step_earns_less_than_a_byte() {
    let mut host = host(&[]);
    host.issue_at_once(GameCommand::Speed(Speed::from_percent(10_000).unwrap())).unwrap();
    run(&mut host, 1);
    add(&mut host, "bulky", Cadence::Continuous, |cx, _| {
        cx.issue(&Command::Bulk(vec![0; 800]));
    });
    run(&mut host, 1000);
    assert_eq!(notes(&host).len(), 1);
    run(&mut host, 100);
    assert_eq!(notes(&host).len(), 2);
}

#[test]
fn a_planner_waits_until_its_orders_have_run() {
    for cadence in [Cadence::Continuous, Cadence::Intermittent] {
        let mut host = host(&[]);
        add(&mut host, "counter", cadence, |cx, _| {
            cx.issue(&Command::Note(cx.frame().world().notes.len() as u32));
        });
        run(&mut host, 16);
        assert_eq!(notes(&host), [0, 1, 2, 3]);
    }
}

#[test]
fn only_continuous_planners_run_while_paused() {
    let mut host = host(&[]);
    host.issue_at_once(GameCommand::Pause).unwrap();
    run(&mut host, 1);
    let (seen, cycles) = channel();
    for (name, cadence) in [("always", Cadence::Continuous), ("resting", Cadence::Intermittent)] {
        let seen = seen.clone();
        add(&mut host, name, cadence, move |cx, _| seen.send((name, cx.frame().step())).unwrap());
    }
    run(&mut host, 3);
    assert_eq!(Vec::from_iter(cycles.try_iter()), [("always", 1), ("always", 2), ("always", 3)]);
}

#[test]
fn a_cycle_that_panics_leaves_no_commands_and_no_memory() {
    let mut host = host(&[]);
    add(&mut host, "flaky", Cadence::Intermittent, |cx, memory| {
        let cycles = memory.with(|cycles: &mut u32| {
            *cycles += 1;
            *cycles
        });
        cx.issue(&Command::Note(cycles));
        assert_ne!(cx.frame().step(), 4, "a planted panic");
    });
    run(&mut host, 60);
    assert_eq!(notes(&host), [1, 2, 3]);
}

#[test]
fn stuck_and_panicking_planners_hold_up_no_step_and_no_other_planner() {
    let mut host = host_of(HIVE, &[], Pace::Threads);
    let (_never_released, gate) = channel::<()>();
    let (started, starts) = channel();
    let also_started = started.clone();
    add(&mut host, "stuck", Cadence::Continuous, move |_, _| {
        started.send(()).unwrap();
        gate.recv().unwrap_err();
    });
    add(&mut host, "broken", Cadence::Continuous, move |cx, _| {
        if cx.frame().step() == 0 {
            also_started.send(()).unwrap();
            panic!("a planted panic");
        }
    });
    add(&mut host, "sound", Cadence::Continuous, |cx, _| {
        cx.issue(&Command::Note(1));
    });
    run(&mut host, 1);
    assert_eq!(starts.iter().take(2).count(), 2);
    run(&mut host, 200);
    assert_eq!(now(&host).step(), 201);
    while notes(&host).is_empty() {
        run(&mut host, 1);
    }
    assert_eq!(host.save().frame.step(), now(&host).step());
    assert!(starts.try_recv().is_err(), "the stuck planner is still in its first cycle");
}
