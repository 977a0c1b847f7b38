//! The promises that Phalanx makes, one in each file. They share a binary so that it links once.

/// Makes a test for each game from a function that is generic over the game.
macro_rules! for_both_games {
    ($($promise:ident),+) => {$(
        mod $promise {
            use phalanx_tests::Subject;

            #[test]
            fn space_war() {
                super::$promise(Subject::busy());
            }

            #[test]
            fn orchard() {
                super::$promise(Subject::orchard());
            }
        }
    )+};
}

#[expect(dead_code, reason = "the engine's tests use the rest")]
#[path = "../../../engine/tests/engine/allocations.rs"]
mod allocations;
mod any_field;
mod archive;
mod battle;
mod busy;
mod desyncs;
mod forged_files;
mod host_loss;
mod huge_order;
mod hunts;
mod keys;
mod late_joiner;
mod lockstep;
mod misbehaviour;
mod mods;
mod no_repair;
mod planners;
mod queries;
mod reconnects;
mod releases;
mod repair_cost;
mod replays;
mod saves;
mod seeds;
mod stale_order;
mod steady_step;
mod streaming;
mod strikes;
mod threads;
mod tutorial;
