//! Calling the hooks that are due at one planet, and queueing those that must wait.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use phalanx_engine::math::Fx;

use super::{AnyBehaviour, Caller, Hook};
use crate::edit::Author;
use crate::faction::Change;
use crate::limits::MAX_WAITING_CALLS;
use crate::world::{Event, PendingHook};
use crate::{PlanetView, Script, ShipKey, ShipView, SpaceWar};

pub(super) struct Calls<'a, 'w> {
    game: &'a SpaceWar,
    planet: PlanetView<'w>,
    /// By the ship type's index and the behaviour spec's.
    callees: BTreeMap<(u16, u8), Callee<'a, 'w>>,
    /// The timers that are waiting. Such a timer is not queued a second time.
    waiting_timers: BTreeSet<(ShipKey, u8)>,
    /// The row of the last ship that was called. Calls come mostly in order of ship.
    last_row: usize,
    result: CallResults<'a>,
}

/// One behaviour spec, ready to be called.
struct Callee<'a, 'w> {
    name: &'a str,
    code: &'a dyn AnyBehaviour,
    caller: Caller<'a>,
    script: Option<&'w Script>,
    source: Arc<str>,
    /// The calls to it that did not fit in the queue.
    dropped: u64,
}

#[derive(Default)]
pub(super) struct CallResults<'a> {
    /// The changes that the hooks made, in consecutive groups that each name their behaviour.
    pub(super) changes: Vec<(&'a str, Vec<Change>)>,
    /// The calls that wait for a later tick, oldest first.
    pub(super) waiting: Vec<PendingHook>,
}

impl<'a, 'w> Calls<'a, 'w> {
    pub(super) fn new(game: &'a SpaceWar, planet: PlanetView<'w>) -> Self {
        let (callees, waiting_timers, last_row, result) = Default::default();
        Self { game, planet, callees, waiting_timers, last_row, result }
    }

    /// Makes the calls that have waited, oldest first, and then the new ones in order of ship.
    pub(super) fn make(
        mut self,
        hook: &mut Hook<'_>,
        mut due: Vec<PendingHook>,
    ) -> CallResults<'a> {
        due.sort_by_key(|call| call.waits_for.is_none().then_some(call.ship));
        for call in due {
            if call.waits_for.is_some() && *hook.fuel() == 0 {
                self.wait(call);
            } else if let Some(ship) = self.ship_of(call) {
                self.call_behaviours(hook, ship, call);
            }
        }
        for callee in self.callees.values().filter(|callee| callee.dropped > 0) {
            let Some(script) = callee.script else { continue };
            self.game.report_dropped(script, hook.step(), self.planet.name(), callee.dropped);
        }
        self.result
    }

    fn ship_of(&mut self, call: PendingHook) -> Option<ShipView<'w>> {
        let row = self.planet.planet.ships.find_after(self.last_row, call.ship);
        self.last_row = row.unwrap_or(self.last_row);
        let wreck = || self.planet.world.ship_or_wreck_at(self.planet.key(), call.ship);
        let ship = row.map(|row| self.planet.row(row)).or_else(wreck)?;
        let is_dead_timer = matches!(call.event, Event::Timer { .. }) && ship.hull() == Fx::ZERO;
        (ship.is_finished() && !is_dead_timer).then_some(ship)
    }

    fn call_behaviours(&mut self, hook: &mut Hook<'_>, ship: ShipView<'w>, call: PendingHook) {
        let only = call.waits_for.or(match call.event {
            Event::Timer { behaviour_spec } | Event::Trigger { behaviour_spec, .. } => {
                Some(behaviour_spec)
            }
            _ => None,
        });
        let places = 0..ship.ship_type().behaviour_specs.len() as u8;
        for place in places.filter(|&place| only.is_none_or(|only| only == place)) {
            let callee = self.callee(ship, place);
            if !callee.code.handles(call.event.kind()) {
                continue;
            }
            hook.is_postponed = callee.script.is_some() && *hook.fuel() == 0;
            if !hook.is_postponed {
                let source = callee.source.clone();
                let author = Author { faction: ship.faction(), ship: Some(call.ship), source };
                hook.call = Some((author, call.event));
                (callee.caller)(hook, ship, call.event);
            }
            let (name, changes) = (callee.name, hook.take_changes());
            match self.result.changes.last_mut() {
                _ if hook.is_postponed => {
                    if self.result.waiting.len() < MAX_WAITING_CALLS as usize {
                        self.wait(PendingHook { waits_for: Some(place), ..call });
                    } else {
                        self.callee(ship, place).dropped += 1;
                    }
                }
                _ if changes.is_empty() => {}
                Some(run) if run.0 == name => run.1.extend(changes),
                _ => self.result.changes.push((name, changes)),
            }
        }
    }

    fn wait(&mut self, call: PendingHook) {
        let is_repeat = matches!(call.event, Event::Timer { behaviour_spec }
            if !self.waiting_timers.insert((call.ship, behaviour_spec)));
        if !is_repeat {
            self.result.waiting.push(call);
        }
    }

    fn callee(&mut self, ship: ShipView<'w>, place: u8) -> &mut Callee<'a, 'w> {
        let (game, world) = (self.game, self.planet.world);
        self.callees.entry((world.variant(ship.kind()).ship_type, place)).or_insert_with(|| {
            let ship_type = ship.ship_type();
            let spec = &ship_type.behaviour_specs[usize::from(place)];
            let (name, code) = game.behaviour(&spec.behaviour).expect("the rules are checked");
            let script = world.rules.mods.of_behaviour(name);
            let source = match script {
                Some(script) => script.pack.as_str().into(),
                None => format!("{}/{place}", ship_type.name).into(),
            };
            Callee { name, code, caller: code.caller(&spec.settings), script, source, dropped: 0 }
        })
    }
}
