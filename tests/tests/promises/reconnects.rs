//! A client that comes back to another history is sent only what differs.

use phalanx_engine::{GameCommand, Pace, Workers};
use phalanx_factions::base_game;
use phalanx_netplay::fake::HOST;
use phalanx_netplay::{ClientOptions, Control, Event, Host, HostOptions, Identity};
use phalanx_tests::{CLASH, Lockstep, Subject, lan};

#[test]
fn after_the_host_restarts_from_an_older_save() {
    let subject =
        Subject { planners: |_| Vec::new(), ..Subject::scenario(base_game(), CLASH, 1000) };
    let options = || HostOptions::new().identity(Identity::from_secret(&[9; 32])).wait(1);
    let mut game = Lockstep::host(&subject, options());
    let ada = game.join(ClientOptions::new("Ada"), lan());
    game.run_to(HOST, 60);
    // Every ship moves on every tick, and a patch can only spare what stays the same.
    game.net.issue(HOST, GameCommand::Pause);
    game.run_to(HOST, 70);
    game.net.control(HOST, Control::Save);
    let Some(Event::Saved(save)) = game.net.log(HOST).events.last() else { panic!("no save") };
    let (save, whole) = ((**save).clone(), save.frame.pack().len() as u64);
    game.run_to(ada, 90);

    let before = game.net.stats(ada).bytes_in;
    let authority = subject.host(save, Workers::new(1), Pace::Inline);
    game.net.restart(HOST, Host::new(authority, options().steps(80)).unwrap());
    game.net.finish();
    assert!(game.net.log(ada).events.iter().any(|it| matches!(it, Event::Reloaded { .. })));
    assert_eq!(game.net.log(ada).checksums[&80], game.net.log(HOST).checksums[&80]);
    let stats = game.net.stats(ada);
    assert!(stats.bytes_in - before < whole / 4, "{} of {whole}", stats.bytes_in - before);
    assert_eq!((stats.desyncs, stats.repairs), (0, 0));
}
