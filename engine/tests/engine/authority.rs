//! Each command and request runs once, on time, with keys of its own, also across a save.

use phalanx_engine::files::Save;
use phalanx_engine::{
    Authority, Cadence, GameCommand, Issuer, MAX_COMMAND_BYTES, Memory, Pace, PlanCtx, Planner,
    Simulation, StepError, Turn, Workers,
};

use crate::hive::{Command, HIVE, Hive, host, note, notes, now, run};

fn reload(host: &Authority<Hive>) -> Authority<Hive> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hive.save");
    host.save().write(&path).unwrap();
    Authority::new(HIVE, Save::read(&HIVE, &path).unwrap(), Workers::new(1), Pace::Inline)
}

#[test]
fn a_command_runs_after_the_input_delay() {
    let mut host = host(&[]);
    host.issue(Issuer::Host, note(1)).unwrap();
    run(&mut host, 3);
    assert!(notes(&host).is_empty());
    run(&mut host, 1);
    assert_eq!(notes(&host), [1]);
}

#[test]
fn a_late_command_goes_in_the_next_turn_and_none_overtakes() {
    let mut host = host(&[]);
    let ann = host.join("ann", Some(0));
    run(&mut host, 10);
    host.submit(ann, 1, 2, note(1)).unwrap();
    host.submit(ann, 2, u64::MAX, note(2)).unwrap();
    host.submit(ann, 3, 0, note(3)).unwrap();
    run(&mut host, 1);
    assert_eq!(notes(&host), [1]);
    // A command cannot be scheduled more than three input delays ahead.
    run(&mut host, 10);
    assert_eq!(notes(&host), [1]);
    run(&mut host, 1);
    assert_eq!(notes(&host), [1, 2, 3]);
}

#[test]
fn duplicates_do_nothing_in_the_queue_or_in_a_turn() {
    let mut host = host(&[Command::Note(3)]);
    let ann = host.join("ann", Some(0));
    run(&mut host, 3);
    let mut peer = Simulation::new(HIVE, now(&host).clone(), Workers::new(1));
    host.submit(ann, 1, 0, note(1)).unwrap();
    host.submit(ann, 1, 0, note(1)).unwrap();
    host.issue_at_once(note(2)).unwrap();
    let first = host.advance().unwrap();
    host.submit(ann, 1, 0, note(1)).unwrap();
    let second = host.advance().unwrap();
    assert_eq!(notes(&host), [3, 1, 2]);

    let commands = [first.turn.commands.clone(), first.turn.commands.clone()].concat();
    let doubled = Turn { commands, ..first.turn };
    assert_eq!(peer.step(doubled.clone()).unwrap().checksum, first.checksum);
    assert!(matches!(peer.step(doubled.clone()), Err(StepError::OutOfOrder { expected: 5, .. })));
    assert_eq!(peer.step(Turn { step: 5, ..doubled }).unwrap().checksum, second.checksum);
}

#[test]
fn grants_never_overlap_and_are_never_reused() {
    let mut host = host(&[Command::Hatch(2), Command::Stale, Command::Hatch(1)]);
    let mut free = 4;
    for _ in 0..12 {
        host.issue_at_once(GameCommand::play(&Command::Hatch(5))).unwrap();
        host.issue_at_once(GameCommand::play(&Command::Stale)).unwrap();
        for stamped in host.advance().unwrap().turn.commands {
            assert_eq!(stamped.keys.first, free);
            free += stamped.keys.count;
        }
        host = reload(&host);
    }
    let bees = &now(&host).world().bees;
    assert!(bees.is_in_key_order());
    assert_eq!(bees.len(), 3 + 12 * 5 + 3 * 3);

    host.issue_at_once(GameCommand::play(&Command::Hatch(u32::MAX))).unwrap();
    assert!(host.seal().rejected[0].reason.to_string().contains("run out of entity keys"));
}

#[test]
fn a_peer_refuses_keys_that_were_granted_before() {
    let mut host = host(&[]);
    host.issue_at_once(GameCommand::play(&Command::Hatch(1))).unwrap();
    let mut turn = host.seal().turn;
    turn.commands[0].keys.first = 3;
    let stepped = host.step(turn).unwrap();
    assert_eq!((stepped.rejected.len(), stepped.snapshot.world().bees.len()), (1, 3));
}

#[test]
fn each_request_runs_once_also_across_a_save() {
    let mut host = host(&[Command::Note(1), Command::Note(2)]);
    run(&mut host, 3);
    assert_eq!(now(&host).requests(), (2, 2));
    for _ in 0..5 {
        host = reload(&host);
        run(&mut host, 1);
    }
    assert_eq!((notes(&host), now(&host).requests()), (&[1, 2, 1, 2][..], (4, 0)));
}

#[test]
fn a_refused_request_is_settled_and_reported_once() {
    let mut host = host(&[Command::Forbidden]);
    run(&mut host, 3);
    let rejected = host.advance().unwrap().rejected;
    assert_eq!(
        rejected.iter().map(|r| r.reason.to_string()).collect::<Vec<_>>(),
        ["it is forbidden"]
    );
    assert_eq!((now(&host).requests(), now(&host).commands_run()), ((1, 0), 0));
}

#[test]
fn pause_stops_ticks_and_not_steps() {
    let mut host = host(&[]);
    host.issue_at_once(GameCommand::Pause).unwrap();
    host.issue(Issuer::Host, note(1)).unwrap();
    run(&mut host, 6);
    assert_eq!((now(&host).step(), now(&host).tick(), notes(&host)), (6, 0, &[1][..]));
    host.issue_at_once(GameCommand::Resume).unwrap();
    run(&mut host, 2);
    assert_eq!((now(&host).step(), now(&host).tick()), (8, 2));
}

#[test]
fn illegal_commands_stay_out_of_the_turn() {
    let mut host = host(&[]);
    let (ann, spectator) = (host.join("ann", Some(0)), host.join("bob", None));
    run(&mut host, 1);
    host.submit(spectator, 1, 0, GameCommand::Pause).unwrap();
    host.submit(ann, 1, 0, GameCommand::Leave(spectator)).unwrap();
    host.submit(ann, 2, 0, GameCommand::Play(vec![99])).unwrap();
    host.submit(ann, 3, 0, GameCommand::Void).unwrap();
    assert!(host.submit(ann, u64::MAX, 0, note(1)).is_err());
    assert!(host.issue(Issuer::Request, note(1)).is_err());
    let sealed = host.seal();
    assert_eq!((sealed.turn.commands.len(), sealed.rejected.len()), (0, 4));
}

#[test]
fn every_queue_is_bounded() {
    let mut host = host(&vec![Command::Note(0); 5000]);
    let (ann, bob) = (host.join("ann", Some(0)), host.join("bob", Some(1)));
    let mut accepted = |issuer, command: GameCommand| {
        (0..600).take_while(|_| host.issue(issuer, command.clone()).is_ok()).count()
    };
    let bulk = |len| GameCommand::play(&Command::Bulk(vec![0; len]));
    assert_eq!(accepted(Issuer::Player(ann), note(1)), 512);
    assert_eq!(accepted(Issuer::Player(bob), bulk(MAX_COMMAND_BYTES)), 0);
    assert_eq!(accepted(Issuer::Player(bob), bulk(200_000)), 5);
    assert_eq!(accepted(Issuer::Host, bulk(200_000)), 20);
    run(&mut host, 3);
    assert_eq!(now(&host).requests(), (4096, 4096));
    for _ in 0..12 {
        let turn = host.advance().unwrap().turn;
        assert!(
            turn.commands.iter().map(|c| c.command.size()).sum::<usize>() < 3 * MAX_COMMAND_BYTES
        );
    }
    assert_eq!(notes(&host).iter().filter(|&&note| note == 200_000).count(), 25);
}

#[test]
fn a_leavers_commands_still_run() {
    let mut host = host(&[]);
    let ann = host.join("ann", Some(0));
    host.issue(Issuer::Player(ann), note(1)).unwrap();
    host.leave(ann);
    assert!(host.issue(Issuer::Player(ann), note(2)).is_err());
    run(&mut host, 4);
    assert_eq!(notes(&host), [1]);
    assert!(now(&host).players().is_empty());
    assert_ne!(host.join("ann", Some(0)), ann);
}

#[test]
fn a_save_keeps_a_player_whose_join_has_not_run() {
    let mut host = host(&[]);
    let ann = host.join("ann", Some(0));
    host.issue(Issuer::Player(ann), note(1)).unwrap();
    let mut host = reload(&host);
    assert_ne!(host.join("bob", Some(1)), ann);
    assert_eq!(host.join("ann", Some(0)), ann);
    host.issue(Issuer::Player(ann), note(2)).unwrap();
    run(&mut host, 4);
    assert_eq!(notes(&host), [1, 2]);
}

/// Counts its cycles in its memory. Each of them ends with a command that the host refuses.
struct Keeper(&'static str, Cadence);

impl Planner<Hive> for Keeper {
    fn name(&self) -> String {
        self.0.into()
    }

    fn cadence(&self) -> Cadence {
        self.1
    }

    fn bytes_per_second(&self) -> u32 {
        130
    }

    fn plan(&self, cx: &mut PlanCtx<Hive>, memory: &mut Memory) {
        memory.with(|cycles: &mut u32| {
            *cycles += 1;
            let count = cx.host_rng().below(4);
            for command in [Command::Note(*cycles), Command::Hatch(count), Command::Forbidden] {
                cx.issue(&command);
            }
        });
    }
}

#[test]
fn a_save_and_reload_at_every_step_equals_the_unbroken_run() {
    let staffed = |mut host: Authority<Hive>| {
        let player = host.join("bot", Some(0));
        host.add_bot(player, Box::new(Keeper("bot", Cadence::Intermittent)));
        host.add_planner(Box::new(Keeper("keeper", Cadence::Continuous)));
        host
    };
    let [mut unbroken, mut broken] = [(); 2].map(|()| staffed(host(&[Command::Hatch(1)])));
    for _ in 0..30 {
        broken = staffed(reload(&broken));
        let (expected, got) = (unbroken.advance().unwrap(), broken.advance().unwrap());
        assert_eq!((got.turn, got.checksum), (expected.turn, expected.checksum));
    }
    assert_eq!(broken.save().host, unbroken.save().host);
    assert!(notes(&broken).contains(&6));
}

#[test]
fn a_key_counter_that_is_corrupted_on_every_step_never_grants_a_key_twice() {
    let mut host = host(&[]);
    host.corrupt("key-counter@1..".parse().unwrap());
    let mut firsts = Vec::new();
    for _ in 0..600 {
        host.issue_at_once(GameCommand::play(&Command::Hatch(1))).unwrap();
        let turn = host.advance().unwrap().turn;
        firsts.extend(turn.commands.iter().filter(|it| it.keys.count > 0).map(|it| it.keys.first));
    }
    assert!(firsts.len() >= 600 && firsts.is_sorted_by(|a, b| a < b));
}
