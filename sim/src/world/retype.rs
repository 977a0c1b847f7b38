//! Converting every ship to new rules, for a reload.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use phalanx_engine::Refusal;

use super::variant::rescale;
use super::{Event, ShipColumns, ShipStats, Stack, Variant};
use crate::{BehaviourSpec, Rules, World};

impl World {
    /// Switches the world to `rules`, which must already be checked. After an error the world must
    /// be discarded.
    pub(crate) fn change_rules(&mut self, rules: Arc<Rules>) -> Result<(), Refusal> {
        let old = self.clone();
        (self.rules, self.variants) = (rules.clone(), Arc::default());
        let place_of = |was: u16| {
            let name = &old.rules.ship_types[usize::from(was)].name;
            let gone = |_| {
                Refusal::unavailable(format!(
                    "the new rules remove the ship type {name:?}, which is still in use"
                ))
            };
            rules.place_of(name).map_err(gone)
        };
        for (_, fleet) in self.fleets.iter_mut() {
            fleet.flagship_type = place_of(fleet.flagship_type)?;
        }
        let mut kinds = BTreeMap::new();
        let mut renew = |world: &mut Self, slot: u8, kind: u16| -> Result<u16, Refusal> {
            if let Some(&known) = kinds.get(&(slot, kind)) {
                return Ok(known);
            }
            let ship_type = place_of(old.variant(kind).ship_type)?;
            let upgrades = world.upgrades_of(world.faction_in(slot).key(), ship_type);
            let was = old.variant(kind).into_owned();
            let mut modifiers = Vec::from_iter(was.modifiers.iter().filter_map(|stack| {
                let name = &old.rules.modifiers[usize::from(stack.modifier)].name;
                let (modifier, new) = rules.modifier(name).ok()?;
                Some(Stack { modifier, count: stack.count.min(new.max_stacks) })
            }));
            modifiers.sort_by_key(|stack| stack.modifier);
            let new = world.kind_for(Variant { ship_type, upgrades, modifiers, ..was });
            Ok(*kinds.entry((slot, kind)).or_insert(new))
        };
        for (key, was) in old.planets.iter() {
            for (slot, kind, rows) in was.ships.runs() {
                let new = renew(self, slot, kind)?;
                let (from, to) = (old.stats(kind), self.stats(new));
                self.planet_at(key).edit_ships().retype(rows, new, [from, to]);
            }
            for (row, (&slot, &kind)) in was.shots.faction.iter().zip(&*was.shots.kind).enumerate()
            {
                let new = renew(self, slot, kind)?;
                self.planet_at(key).shots.kind.edit()[row] = new;
            }
        }
        for (key, was) in &old.wrecks {
            for (slot, kind, rows) in was.runs() {
                let new = renew(self, slot, kind)?;
                self.wrecks.get_mut(key).expect("it is a copy").kind.edit()[rows].fill(new);
            }
        }
        for (key, was) in &old.cargo {
            for (slot, kind, rows) in was.runs() {
                let new = renew(self, slot, kind)?;
                let (from, to) = (old.stats(kind), self.stats(new));
                self.cargo.get_mut(key).expect("it is a copy").retype(rows, new, [from, to]);
            }
        }
        self.redirect_pending_hooks(&old);
        Ok(())
    }

    /// A pending call names its behaviour spec by its index, which the new rules may have changed.
    fn redirect_pending_hooks(&mut self, old: &Self) {
        for (key, was) in old.planets.iter().filter(|(_, it)| !it.pending_hooks.is_empty()) {
            let calls = was.pending_hooks.iter().copied().filter_map(|mut call| {
                let [before, after] = [old, &*self].map(|world| {
                    Some(&world.ship_or_wreck_at(key, call.ship)?.ship_type().behaviour_specs)
                });
                let own = match &mut call.event {
                    Event::Timer { behaviour_spec } | Event::Trigger { behaviour_spec, .. } => {
                        Some(behaviour_spec)
                    }
                    _ => None,
                };
                for place in own.into_iter().chain(&mut call.waits_for) {
                    *place = new_place(before?, after?, (*place).into())? as u8;
                }
                Some(call)
            });
            self.planet_at(key).pending_hooks = Vec::from_iter(calls);
        }
    }
}

impl ShipColumns {
    /// Gives some ships another kind. Each keeps the share of its hull and shield that it had.
    fn retype(&mut self, rows: Range<usize>, kind: u16, [from, to]: [ShipStats; 2]) {
        for row in rows {
            self.kind.edit()[row] = kind;
            self.hull.edit()[row] = rescale(self.hull[row], from.hull, to.hull);
            self.shield.edit()[row] = rescale(self.shield[row], from.shield, to.shield);
        }
    }
}

/// Where the spec at `place` in `before` is in `after`, unless it has been removed.
fn new_place(before: &[BehaviourSpec], after: &[BehaviourSpec], place: usize) -> Option<usize> {
    let name = &before.get(place)?.behaviour;
    let earlier = before[..place].iter().filter(|spec| spec.behaviour == *name).count();
    let found = (0..after.len()).filter(|&it| after[it].behaviour == *name).nth(earlier);
    // A new name in the same place is taken for the same behaviour, renamed.
    let is_new = |spec: &BehaviourSpec| before.iter().all(|it| it.behaviour != spec.behaviour);
    found.or(after.get(place).is_some_and(is_new).then_some(place))
}
