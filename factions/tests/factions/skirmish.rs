//! All the planners together.

use phalanx_factions::{base_game, host_planners};
use phalanx_sim::PLAYER;

use crate::galaxy::Layout;

/// A ring of six planets. The strongest planets of the hunters and of a bot are cut off from it.
#[test]
fn no_planner_goes_on_giving_commands_that_are_refused() {
    let owners = [0, 2, 1, 3, 2, 4, 2, 0].map(Some);
    let ring: Vec<_> = (0..6).map(|planet| (planet, (planet + 1) % 6)).collect();
    let layout = Layout::new(&[PLAYER, PLAYER, "hunters", "shapers", "shapers"], &owners, &ring)
        .ships(0, 0, 90, "cutter")
        .ships(1, 2, 120, "dart")
        .ships(2, 1, 90, "cutter")
        .ships(3, 3, 20, "cutter")
        .ships(4, 2, 150, "cutter")
        .ships(5, 4, 20, "cutter")
        .ships(6, 2, 150, "sentry")
        .ships(7, 0, 150, "sentry");
    let mut galaxy = layout.start(host_planners(&base_game())).with_bot(0).with_bot(1);
    galaxy.run(1500);
    let (commands, destroyed) = (galaxy.commands.len(), galaxy.world().ships_destroyed());
    assert!(commands > 100 && destroyed > 100, "{commands} commands, {destroyed} destroyed");
    // Ships can die or leave during the input delay, which no planner can foresee.
    let is_stale = |reason: &String| reason.contains("none of those ships is at");
    assert!(galaxy.refusals.iter().all(is_stale), "{:?}", galaxy.refusals);
    assert!(galaxy.refusals.len() * 50 <= commands, "{:?} of {commands}", galaxy.refusals);
}
