//! A match that is saved to disk and reloaded on every step equals one that never stopped.

use phalanx_engine::files::Save;
use phalanx_engine::{Cadence, Game, GameCommand, Issuer, Memory, PlanCtx, Planner, Workers};
use phalanx_factions::host_planners;
use phalanx_sim::SpaceWar;
use phalanx_tests::Subject;

for_both_games!(a_reload_on_every_step_changes_nothing, a_save_without_the_hosts_part_is_caught);

fn a_reload_on_every_step_changes_nothing<G: Game>(subject: Subject<G>) {
    let folder = tempfile::tempdir().unwrap();
    let (path, workers) = (folder.path().join("match.save"), Workers::new(1));
    let mut requests_saved = 0;
    let reloaded = subject.play_with(workers.clone(), |host| {
        host.save().write(&path).unwrap();
        let save = Save::read(&subject.game, &path).unwrap();
        requests_saved += save.frame.requests().1;
        *host = subject.solo(save, workers.clone());
    });
    reloaded.assert_follows(&subject.play(workers), "reloaded");
    assert!(requests_saved > 0, "no save held a request");
}

fn a_save_without_the_hosts_part_is_caught<G: Game>(subject: Subject<G>) {
    let subject = Subject { steps: 30, ..subject };
    let workers = Workers::new(1);
    let reloaded = subject.play_with(workers.clone(), |host| {
        *host = subject.solo(host.save().frame.into(), workers.clone());
    });
    assert!(reloaded.parting_from(&subject.play(workers)).is_some());
}

/// A planner that starts each cycle with no memory.
struct Forgetful(Box<dyn Planner<SpaceWar>>);

impl Planner<SpaceWar> for Forgetful {
    fn name(&self) -> String {
        self.0.name()
    }

    fn cadence(&self) -> Cadence {
        self.0.cadence()
    }

    fn bytes_per_second(&self) -> u32 {
        self.0.bytes_per_second()
    }

    fn plan(&self, cx: &mut PlanCtx<SpaceWar>, _: &mut Memory) {
        self.0.plan(cx, &mut Memory::default());
    }
}

/// Equal checksums say nothing of state that the match never had.
#[test]
fn the_busy_match_has_shots_queued_commands_and_fireteams_to_lose() {
    let subject = Subject::busy();
    let mut host = subject.solo(subject.start(), Workers::new(1));
    let (mut shots, mut planned, mut ordered) = (0, 0, 0);
    for _ in 0..subject.steps {
        let stepped = host.advance().unwrap();
        shots += stepped.snapshot.world().planets().map(|at| at.shots().len()).sum::<usize>();
        // Each of these has waited in the queue for a horizon.
        for stamped in &stepped.turn.commands {
            match (stamped.issuer, &stamped.command) {
                (Issuer::Host, GameCommand::Play(_)) => planned += 1,
                (Issuer::Player(_), _) => ordered += 1,
                _ => {}
            }
        }
    }
    assert!(shots > 0 && planned > 0 && ordered > 0, "{shots}, {planned}, {ordered}");

    let planners = |game: &SpaceWar| {
        let forget = |planner: Box<dyn Planner<SpaceWar>>| -> Box<dyn Planner<SpaceWar>> {
            if planner.name().contains("hunters") { Box::new(Forgetful(planner)) } else { planner }
        };
        host_planners(game).into_iter().map(forget).collect()
    };
    let forgetful = Subject { planners, ..Subject::busy() }.play(Workers::new(1));
    assert!(forgetful.parting_from(&subject.play(Workers::new(1))).is_some());
}
