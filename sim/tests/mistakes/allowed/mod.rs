//! What to write in place of each mistake. It uses the same names, so a case cannot go on
//! failing merely because the API has moved.

use std::collections::BTreeMap;

use phalanx_engine::math::Fx;
use phalanx_engine::{CommandCtx, HostRng, Refusal, SimRng, Snapshot, State, TickCtx};
use phalanx_sim::{
    Block, Command, Effect, Execution, Faction, Hook, PlanetKey, Planning, ShipKey, ShipView,
    SpaceWar, Stage,
};

fn planner_issues_a_command<F: Faction>(cx: &mut Planning<'_, F>, command: Command) {
    if cx.world().ship_count() > 0 {
        cx.issue(&command);
    }
}

fn ui_reads_the_world(snapshot: Snapshot<SpaceWar>) -> u64 {
    snapshot.world().ship_count()
}

fn each_draws_from_its_own_stream<F: Faction>(
    plan: &mut Planning<'_, F>,
    stage: &mut Stage<'_, F>,
) {
    let _: &mut HostRng = plan.host_rng();
    let _: &mut SimRng = stage.rng();
}

fn stage_requests_a_command<F: Faction>(cx: &mut Stage<'_, F>, command: Command) {
    cx.request(command);
}

fn sim_branches_on_game_time<F: Faction>(
    stage: &Stage<'_, F>,
    execution: &Execution<'_, F>,
    tick: &TickCtx<'_, SpaceWar>,
) -> [bool; 3] {
    [stage.tick() > 10, execution.tick() > 10, tick.tick() > 10]
}

fn key_comes_from_the_context_that_the_engine_built(cx: &mut CommandCtx) -> ShipKey {
    cx.grant().take()
}

fn command_creates_ships<F: Faction>(
    cx: &mut Execution<'_, F>,
    planet: PlanetKey,
    blocks: &[Block],
) -> Result<Vec<ShipKey>, Refusal> {
    cx.spawn(planet, blocks)
}

fn hook_requests_ships(cx: &mut Hook<'_>, ship: ShipView<'_>, block: Block) {
    cx.request_spawn(ship.faction(), block);
}

fn hook_reads_the_world_and_leaves_an_effect(cx: &mut Hook<'_>, ship: ShipView<'_>) {
    if cx.world().ship_count() > 1 {
        cx.affect(ship, Effect::Destroy);
    }
}

fn job_reads_the_last_result(cx: &TickCtx<'_, SpaceWar>, mut first: u32, mut second: u32) {
    let last = first;
    cx.jobs(&last)
        .job("first", &mut first, |_, _, out| *out = 1)
        .job("second", &mut second, |_, last, out| *out = *last)
        .run();
}

#[derive(State, Clone)]
struct Data {
    for_a_float: Fx,
    for_a_usize: u32,
    for_a_hash_map: BTreeMap<u32, u32>,
    for_a_cell_or_a_skipped_cache: u32,
}
