//! The UI's end of the sim thread never waits for a step.

use std::sync::mpsc::channel;
use std::time::Duration;

use phalanx_engine::{SimLink, SimThread, StepClock};

use crate::hive::{Hive, host, note, notes};

#[test]
fn the_ui_sees_the_last_two_steps_and_its_commands_arrive() {
    let ((go, gate), (done, steps)) = (channel(), channel());
    let thread = SimThread::spawn(move |link| {
        let mut host = host(&[]);
        for () in gate {
            link.commands().for_each(|command| host.issue_at_once(command).unwrap());
            link.publish(host.advance().unwrap().snapshot);
            done.send(()).unwrap();
        }
        (notes(&host).to_vec(), link.should_stop())
    });
    assert!(thread.published().is_none());
    let accepted = (0..1000).take_while(|&number| thread.issue(note(number)).is_ok()).count();
    assert_eq!(accepted, 256);
    for expected in [[1, 1], [1, 2], [2, 3]] {
        go.send(()).unwrap();
        steps.recv().unwrap();
        assert_eq!(thread.published().unwrap().map(|frame| frame.step()), expected);
    }
    assert!(!thread.is_finished());
    thread.stop();
    drop(go);
    assert_eq!(thread.join(), ((0..256).collect(), true));
}

#[test]
fn dropping_the_handle_asks_the_match_to_end() {
    let ((go, gate), (answer, answers)) = (channel(), channel());
    drop(SimThread::spawn(move |link: &SimLink<Hive>| {
        gate.recv().unwrap();
        answer.send(link.should_stop()).unwrap();
    }));
    go.send(()).unwrap();
    assert_eq!(answers.recv(), Ok(true));
}

#[test]
#[should_panic = "a planted panic"]
fn a_panic_reaches_whoever_joins() {
    SimThread::<Hive, ()>::spawn(|_| panic!("a planted panic")).join();
}

#[test]
fn the_clock_catches_up_a_short_delay_and_skips_a_long_one() {
    let ms = Duration::from_millis;
    let mut clock = StepClock::starting_at(ms(0));
    let dues = [30, 190, 5000, 5001].map(|now| {
        clock.advance(ms(now), ms(100));
        clock.due()
    });
    assert_eq!(dues, [100, 200, 5000, 5100].map(ms));
}
