//! The space war as the engine sees it.

use std::any::Any;
use std::sync::Arc;

use phalanx_engine::view::{Body, FIELDS, Focus, KeyDecoder, SyncPolicy, Viewer};
use phalanx_engine::{
    Admitted, Checksum, CommandCtx, Frame, Game, Origin, Pool, Refusal, Rewind, TickCtx,
};

use crate::faction::{self, Audience};
use crate::stats::Stats;
use crate::{
    Command, FactionKey, GameEvent, Notification, Rules, Setup, SpaceWar, Standing,
    TICKS_PER_SECOND, World, action, behaviour, command, events, logic, modifiers, orders,
    strategic, view,
};

/// Buffers that [`SpaceWar`] reuses from tick to tick.
#[derive(Default)]
pub struct Scratch {
    /// The game with the scripts of these rules added. The `Arc` is kept, so that no other rules
    /// can be allocated at the same address.
    running: Option<(Arc<Rules>, SpaceWar)>,
    stats: Stats,
    buffers: Pool<Box<logic::Buffers>>,
    /// One for each planet.
    reports: Vec<logic::Report>,
    dead_list: logic::DeadList,
}

impl SpaceWar {
    /// Collects the [notifications](crate::Faction::notify) that all factions have for the player
    /// of `reader` at this step.
    pub fn notifications(&self, frame: &Frame<Self>, reader: FactionKey) -> Vec<Notification> {
        let (world, step, tick) = (frame.world(), frame.step(), frame.tick());
        let (game, mut notifications) = (self.running(world), Vec::new());
        for faction in world.factions() {
            if let Some(code) = game.code_of(faction.kind()) {
                code.notify(
                    Audience { world, step, tick, reader, notifications: &mut notifications },
                    faction.key(),
                );
            }
        }
        notifications
    }
}

impl Game for SpaceWar {
    const NAME: &'static str = "phalanx";
    const RULES_VERSION: u32 = 5;
    const STEPS_PER_SECOND: u32 = TICKS_PER_SECOND;
    const SYNC_POLICIES: [SyncPolicy; FIELDS] = view::SYNC_POLICIES;

    type World = World;
    type Command = Command;
    type Setup = Setup;
    type Scratch = Scratch;

    fn create(&self, cx: &mut CommandCtx, setup: &Setup) -> Result<World, Refusal> {
        setup.create(&*self.with_mods(&setup.rules.mods)?, cx)
    }

    fn validate(&self, world: &World) -> Result<(), Refusal> {
        // The limits are checked first, so that oversized mods are never compiled.
        world.rules.mods.check()?;
        self.with_mods(&world.rules.mods)?.check_world(world)
    }

    fn last_key(&self, world: &World) -> u32 {
        world.last_key()
    }

    fn seats(&self, world: &World) -> Vec<String> {
        world.seats().map(|faction| faction.name().to_owned()).collect()
    }

    fn team(&self, world: &World, seat: u16) -> Option<String> {
        world.seats().nth(seat.into())?.team().map(String::from)
    }

    fn is_defeated(&self, world: &World, seat: u16) -> bool {
        world.seats().nth(seat.into()).is_some_and(|it| it.standing() == Standing::Defeated)
    }

    fn admit(
        &self,
        world: &World,
        origin: Origin,
        command: Command,
    ) -> Result<Admitted<Command>, Refusal> {
        command::check_rights(world, origin, &command)?;
        let keys = command::keys_needed(self, world, &command)?;
        Ok(Admitted::new(command, keys))
    }

    fn remember(&self, world: &World) -> Option<Box<dyn Any + Send + Sync>> {
        Some(Box::new(action::lock::Positions::of(world)?))
    }

    fn compensate(&self, world: &World, past: &Rewind, command: &mut Command) {
        if let Command::Act { faction, action } = command {
            action::lock::compensate(world, past, *faction, action);
        }
    }

    fn execute(
        &self,
        cx: &mut CommandCtx,
        world: &mut World,
        command: Command,
    ) -> Result<(), Refusal> {
        command::check_rights(world, cx.origin(), &command)?;
        command::execute(self, cx, world, command)
    }

    fn seated(&self, world: &mut World, seat: u16) {
        let faction = world.seats().nth(seat.into()).map(|faction| faction.key());
        if let Some(faction) = faction
            && !std::mem::replace(&mut world.faction_at(faction).seated, true)
        {
            world.raise(GameEvent::Joined(faction));
        }
    }

    fn tick(&self, cx: &mut TickCtx<'_, Self>, world: &mut World, scratch: &mut Scratch) {
        let Scratch { running, stats, buffers, reports, dead_list } = scratch;
        running.take_if(|(rules, _)| !Arc::ptr_eq(rules, &world.rules));
        let (_, game) = running.get_or_insert_with(|| {
            let game = self.running(world).into_owned();
            stats.read_behaviours(&game, &world.rules);
            (world.rules.clone(), game)
        });
        stats.reports_deaths = events::listens_for_deaths(game, world);
        let is_whole_second = cx.tick().is_multiple_of(TICKS_PER_SECOND.into());
        cx.phase("figures", || stats.read(world));
        reports.resize_with(world.planets.len(), logic::Report::default);
        // A planet's jobs read only that planet, so its logic follows at once, on a warm cache.
        cx.fork(world.planets.iter_mut().zip(&mut *reports), |((key, planet), report)| {
            report.clear();
            let is_awake = !logic::tick_if_asleep(cx, stats, key, planet);
            if is_awake {
                buffers.with(|buffers| logic::run(cx, stats, key, planet, buffers, report));
            }
            if report.has_cloaks || (!is_awake && is_whole_second) {
                let toggled = &mut report.toggled_cloaks;
                cx.write_part("cloaks", key, planet, |it| {
                    logic::cloaks::update(cx, stats, it, toggled)
                });
            }
        });
        world.shots_fired += reports.iter().map(|report| report.shots_fired).sum::<u64>();
        if reports.iter().any(|report| !report.kills.is_empty()) {
            let kills = reports.iter().flat_map(|report| report.kills.iter().copied());
            cx.write("shots in flight", world, |world| world.killing_blows.extend(kills));
        }
        if reports.iter().any(|report| !report.toggled_cloaks.is_empty()) {
            cx.write("cloaks", world, |world| logic::cloaks::toggle(world, reports));
        }
        cx.write("travel", world, |world| cx.phase("travel", || logic::travel(cx, world, reports)));
        cx.write("queued orders", world, |world| {
            cx.phase("orders", || orders::follow_plans(world, cx.tick()))
        });
        cx.write("the end of a boost", world, modifiers::wear_off);
        behaviour::run_hooks(game, cx, world);
        if is_whole_second {
            faction::run_stages(game, cx, world);
            strategic::run(cx, world);
        }
        logic::remove_the_dead(game, cx, stats, world, dead_list);
    }

    fn winner(&self, world: &World) -> Option<String> {
        world.winner().map(String::from)
    }

    fn mods(&self, world: &World) -> Vec<String> {
        let packs =
            world.rules.mods.packs.iter().map(|it| format!("mod {} {}", it.name, it.version));
        packs.chain(self.shapes().into_iter().map(|(name, _)| name)).collect()
    }

    fn content(&self) -> Vec<(String, Checksum)> {
        self.shapes()
    }

    fn backdrop(&self, world: &World, viewer: &Viewer) -> World {
        view::backdrop(world, viewer)
    }

    fn validate_backdrop(&self, backdrop: &World) -> Result<(), Refusal> {
        backdrop.rules.check().and_then(|()| backdrop.validate_data())
    }

    fn bodies(&self, world: &World, tick: u64, viewer: &Viewer, out: &mut Vec<Body>) -> Focus {
        view::bodies(world, tick, viewer, out)
    }

    fn embody(&self, backdrop: &World, tick: u64, bodies: &[Body], keys: &KeyDecoder) -> World {
        view::embody(backdrop, tick, bodies, keys)
    }

    fn retain_units(&self, world: &mut World, keep: &mut dyn FnMut() -> bool) {
        for planet in Vec::from_iter(world.planets.iter().map(|(key, _)| key)) {
            let rows = (0..world.planets[planet].ships.len() as u32).filter(|_| !keep());
            let rows = Vec::from_iter(rows);
            world.release(planet, &rows);
            world.planet_at(planet).ships.remove(&rows);
        }
    }

    fn corrupt(&self, world: &mut World, what: &str) -> Result<(), Refusal> {
        world.corrupt(what)
    }
}
