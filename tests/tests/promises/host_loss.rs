//! When the host dies, its players go on with one state, and no key or request is used twice.

use std::collections::BTreeSet;
use std::time::Duration;

use phalanx_engine::{Game, Issuer};
use phalanx_netplay::HostOptions;
use phalanx_netplay::fake::HOST;
use phalanx_tests::{Crew, Lockstep, Subject, lossy};

for_both_games!(on_any_step);

#[test]
fn with_hacks_prizes_and_minor_factions() {
    on_any_step(Subject::decisions());
}

fn on_any_step<G: Game>(subject: Subject<G>) {
    let subject = Subject { steps: 250, ..subject };
    // Requests are pending on some of these steps, in both games.
    for death in [30, 99, 101, 103] {
        let mut game = Lockstep::host(&subject, HostOptions::new().player("host").wait(2));
        let heirs = ["Ada", "Bram"].map(|name| game.join(Crew::of(&subject).heir(name), lossy()));
        game.run_to(HOST, death);
        game.net.kill(HOST);
        game.net.run_for(Duration::from_secs(5));
        assert!(heirs.iter().all(|&heir| game.net.step(heir) > death), "after step {death}");
        game.net.finish();

        let [ada, bram] = heirs.map(|heir| game.net.log(heir));
        assert_eq!(ada.checksums, bram.checksums);
        assert_eq!(ada.checksums.len() as u64, subject.steps);
        for stats in heirs.map(|heir| game.net.stats(heir)) {
            assert_eq!((stats.migrations, stats.desyncs, stats.repairs), (1, 0, 0));
        }
        let (mut keys, mut requests) = (BTreeSet::new(), BTreeSet::new());
        for stamped in ada.turns.iter().flat_map(|turn| &turn.commands) {
            let first = stamped.keys.first;
            assert!((first..first + stamped.keys.count).all(|key| keys.insert(key)));
            assert!(stamped.issuer != Issuer::Request || requests.insert(stamped.seq));
        }
        assert!(!keys.is_empty() && !requests.is_empty());
    }
}
