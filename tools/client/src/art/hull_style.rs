//! The styles that make one faction's ships differ from another's in more than colour.

use phalanx_sim::World;

/// How many styles there are for seats, and how many more for the other factions. `hulls.frag`
/// draws them.
const STYLES: usize = 4;

/// The hull style of each faction, in the world's order. It is the same for every viewer. Each
/// seat has a style of its own, and the other factions have one for each side.
pub(crate) fn hull_styles(world: &World) -> Vec<u8> {
    let (seats, mut sides) = (Vec::from_iter(world.seats().map(|it| it.key())), Vec::new());
    let styles = world.factions().map(|faction| {
        if let Some(seat) = seats.iter().position(|&it| it == faction.key()) {
            return seat % STYLES;
        }
        let place = sides.iter().position(|&it| it == faction.side()).unwrap_or(sides.len());
        if place == sides.len() && !faction.is_hidden() {
            sides.push(faction.side());
        }
        // The first side is usually the main enemy, so no other gets its style.
        STYLES + place.checked_sub(1).map_or(0, |it| 1 + it % (STYLES - 1))
    });
    styles.map(|it| it as u8).collect()
}
