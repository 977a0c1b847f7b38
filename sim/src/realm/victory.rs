//! Who is out, and who has won.

use std::collections::BTreeMap;

use super::Census;
use crate::{Standing, Victory, World};

/// What one side has.
#[derive(Default)]
struct Side {
    /// Whether it has anything that the rule counts.
    stands: bool,
    ships: u64,
    was: Option<Standing>,
}

pub(super) fn judge(world: &mut World, census: &Census) {
    let Some(rule) = world.rules.victory else { return };
    let alliances = world.alliances();
    let mut sides = BTreeMap::<u8, Side>::new();
    for (_, faction) in world.factions.iter() {
        sides.entry(faction.alliance).or_default().was.get_or_insert(faction.standing);
    }
    for entry in census.entries(world) {
        let side = sides.entry(alliances[usize::from(entry.slot)]).or_default();
        side.stands |= rule == Victory::Annihilation || entry.ship_type.vital;
        side.ships += u64::from(entry.ships);
    }

    let now = |side: &Side| match side.was {
        Some(Standing::Defeated) => Standing::Defeated,
        _ if side.stands => Standing::Contender,
        Some(Standing::Contender) => Standing::Defeated,
        _ => Standing::Bystander,
    };
    let mut standings: BTreeMap<u8, Standing> =
        sides.iter().map(|(&it, side)| (it, now(side))).collect();
    let with = |wanted| standings.iter().filter(move |it| *it.1 == wanted).map(|it| *it.0);
    let winner = match with(Standing::Contender).collect::<Vec<_>>()[..] {
        [last] => with(Standing::Defeated).next().map(|_| last),
        // Of sides that fall in one second, the one with the most ships left wins. A side that
        // falls alone has lost to the bystanders.
        [] if with(Standing::Defeated).next().is_some() => {
            let fallen = |it: &u8| sides[it].was == Some(Standing::Contender);
            let mut rivals: Vec<u8> = with(Standing::Defeated).filter(fallen).collect();
            if rivals.len() == 1 && with(Standing::Bystander).next().is_some() {
                rivals = with(Standing::Bystander).collect();
            }
            rivals.into_iter().min_by_key(|alliance| std::cmp::Reverse(sides[alliance].ships))
        }
        _ => None,
    };
    standings.extend(winner.map(|alliance| (alliance, Standing::Victor)));
    for (_, faction) in world.factions.iter_mut() {
        faction.standing = standings[&faction.alliance];
    }
}
