//! Changing ships' fire and move stances.

use phalanx_engine::Refusal;

use crate::world::Group;
use crate::{FactionKey, FireStance, MoveStance, Selection, World};

pub(super) fn set(
    world: &mut World,
    faction: FactionKey,
    selection: &Selection,
    fire: Option<FireStance>,
    movement: Option<MoveStance>,
) -> Result<(), Refusal> {
    let rules = world.rules.clone();
    for Group { planet, rows } in selection.groups(world, faction)? {
        world.change_variant(planet, &rows, |variant| {
            let ship_type = &rules.ship_types[usize::from(variant.ship_type)];
            variant.fire_stance =
                fire.or(variant.fire_stance).filter(|&it| it != ship_type.fire_stance);
            variant.move_stance =
                movement.or(variant.move_stance).filter(|&it| it != ship_type.move_stance);
        });
        let ships = &mut world.planet_at(planet).ships;
        rows.iter().for_each(|&row| ships.disengage(row as usize));
    }
    Ok(())
}
