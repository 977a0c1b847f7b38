//! Changes to fleets.

use phalanx_engine::math::Fx;
use phalanx_engine::{Refusal, State};

use crate::limits::{check_point, clean_name};
use crate::world::Group;
use crate::{FactionKey, FleetKey, Place, Quota, Selection, World};

/// A change to a fleet.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FleetChange {
    /// Sets the ships that factories fill the fleet with. Any ships that the fleet has beyond these
    /// stay in it, and keep their berths.
    Complement(Vec<Quota>),
    /// Sets where its new ships go. With none, they go to its flagship.
    Rally(Option<Place>),
    /// Starts or stops its refilling.
    Refill(bool),
    /// Moves ships into it, from other fleets or from none.
    Enlist(Selection),
    /// Renames it.
    Rename(String),
}

impl FleetChange {
    pub(super) fn apply(
        &self,
        world: &mut World,
        faction: FactionKey,
        key: FleetKey,
    ) -> Result<(), Refusal> {
        let mut fleet = world.own_fleet(faction, key)?.clone();
        match self {
            Self::Complement(complement) => {
                let flagship = &world.rules.ship_types[usize::from(fleet.flagship_type)].flagship;
                flagship.iter().try_for_each(|it| it.check_complement(&world.rules, complement))?;
                for quota in complement {
                    world
                        .faction_view(faction)?
                        .require_blueprint(world.rules.require(&quota.ship)?)?;
                }
                fleet.complement.clone_from(complement);
            }
            Self::Rally(rally) => {
                rally
                    .iter()
                    .try_for_each(|it| world.planet_state(it.planet).and(check_point(it.at)))?;
                fleet.rally = *rally;
            }
            Self::Refill(refills) => fleet.refills = *refills,
            Self::Enlist(ships) => return enlist(world, key, &ships.groups(world, faction)?),
            Self::Rename(name) => fleet.name = clean_name(name)?,
        }
        *world.fleets.get_mut(key).expect("it was just read") = fleet;
        Ok(())
    }
}

fn enlist(world: &mut World, key: FleetKey, groups: &[Group]) -> Result<(), Refusal> {
    for ship in groups.iter().flat_map(|group| group.ships(world)) {
        if ship.ship_type().speed == Fx::ZERO || ship.led_fleet().is_some_and(|own| own != key) {
            return Err(Refusal::invalid(format!(
                "a {} cannot join a fleet",
                ship.ship_type().name
            )));
        }
    }
    groups.iter().for_each(|group| world.enlist(group, key));
    Ok(())
}
