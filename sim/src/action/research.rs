//! Spending science.

use phalanx_engine::Refusal;

use crate::world::Group;
use crate::{FactionKey, GameEvent, World};

impl World {
    /// Returns the reason that `faction` cannot [research](crate::Action::Research) this upgrade
    /// now, if any.
    pub fn check_research(&self, faction: FactionKey, name: &str) -> Result<(), Refusal> {
        let (buyer, upgrade) = (self.faction_view(faction)?, self.rules.upgrade(name)?);
        if buyer.has_upgrade(name) {
            return Err(Refusal::unavailable(format!("you already have {name:?}")));
        }
        if let Some(needs) = upgrade.needs.as_ref().filter(|needs| !buyer.has_upgrade(needs)) {
            return Err(Refusal::unavailable(format!("{name:?} needs {needs:?} first")));
        }
        buyer.treasury().require_science(upgrade.science)
    }
}

pub(super) fn research(world: &mut World, faction: FactionKey, name: &str) -> Result<(), Refusal> {
    world.check_research(faction, name)?;
    let (price, slot) = (world.rules.upgrade(name)?.science, world.slot_of(faction)?);
    let state = world.faction_at(faction);
    state.treasury.science -= price;
    state.upgrades.insert(name.to_owned());
    world.raise(GameEvent::Researched { faction, upgrade: name.to_owned() });
    let owned = world.planets.iter().map(|(planet, state)| {
        let rows = (0..).zip(&*state.ships.faction).filter(|it| *it.1 == slot);
        Group { planet, rows: rows.map(|it| it.0).collect() }
    });
    for Group { planet, rows } in owned.filter(|it| !it.rows.is_empty()).collect::<Vec<_>>() {
        world.upgrade(planet, &rows, faction);
    }
    Ok(())
}
