//! Giving the things in a world the names that new rules have for them, before a reload.

use std::collections::BTreeMap;
use std::sync::Arc;

use phalanx_engine::Refusal;

use super::marks;
use crate::{Renames, Rules, World};

impl World {
    /// Returns this world with the names that `new` declares as changed, also in its own rules.
    /// A name stays if the world already uses the new one, so a second reload renames nothing. The
    /// result is only fit for [`change_rules`](Self::change_rules).
    pub(crate) fn renamed_for(&self, new: &Rules) -> Result<Self, Refusal> {
        let (mut world, renames, old) = (self.clone(), &new.mods.renames, &self.rules);
        if *renames == Renames::default() {
            return Ok(world);
        }
        let ships = due(&renames.ship_types, [old, new], |rules, it| rules.ship_type(it).is_some());
        let upgrades = due(&renames.upgrades, [old, new], |rules, it| rules.upgrade(it).is_ok());
        let kinds = due(&renames.kinds, [old, new], |rules, it| rules.mods.of_kind(it).is_some());

        let rules = Arc::make_mut(&mut world.rules);
        rules.ship_types.iter_mut().for_each(|it| rename(&mut it.name, &ships));
        for script in rules.mods.scripts.iter_mut().filter(|it| !it.is_behaviour) {
            rename(&mut Arc::make_mut(script).name, &kinds);
        }
        for (by_kind, store) in [(&mut rules.settings, "settings"), (&mut world.shared, "shared")] {
            for (mut kind, record) in std::mem::take(by_kind) {
                rename(&mut kind, &kinds);
                let record = renames.apply_to(&kind, store, &record)?;
                by_kind.insert(kind, record);
            }
        }
        for (_, faction) in world.factions.iter_mut() {
            rename(&mut faction.kind, &kinds);
            faction.settings = renames.apply_to(&faction.kind, "settings", &faction.settings)?;
            faction.data = renames.apply_to(&faction.kind, "data", &faction.data)?;
            faction.reserve.iter_mut().for_each(|block| rename(&mut block.ship, &ships));
            for (from, to) in &upgrades {
                if faction.upgrades.remove(*from) {
                    faction.upgrades.insert((*to).into());
                }
            }
        }
        for (_, fleet) in world.fleets.iter_mut() {
            fleet.complement.iter_mut().for_each(|quota| rename(&mut quota.ship, &ships));
        }
        world.rename_ship_fields(&renames.ship_fields);
        Ok(world)
    }

    fn rename_ship_fields(&mut self, names: &BTreeMap<String, String>) {
        let allowed =
            names.iter().filter(|it| !marks::is_reserved(it.0) && !marks::is_reserved(it.1));
        for (from, to) in allowed {
            let at_planets = self.planets.iter_mut().map(|(_, planet)| &mut planet.ships);
            for ships in at_planets.chain(self.cargo.values_mut()) {
                let cells = ships.extra_column(from).to_vec();
                for (row, &cell) in cells.iter().enumerate().filter(|(_, cell)| **cell != 0) {
                    ships.set_extra(to, row, cell);
                    ships.set_extra(from, row, 0);
                }
                if !cells.is_empty() {
                    ships.drop_blank_extras();
                }
            }
        }
    }
}

/// Returns the renames whose old name only the old rules have, and whose new name only the new
/// rules have.
fn due<'a>(
    names: &'a BTreeMap<String, String>,
    [old, new]: [&Rules; 2],
    has: impl Fn(&Rules, &str) -> bool,
) -> BTreeMap<&'a str, &'a str> {
    let names = names.iter().map(|(from, to)| (from.as_str(), to.as_str()));
    names
        .filter(|(from, to)| has(old, from) && !has(new, from) && has(new, to) && !has(old, to))
        .collect()
}

fn rename(name: &mut String, names: &BTreeMap<&str, &str>) {
    if let Some(&new) = names.get(name.as_str()) {
        *name = new.into();
    }
}
