//! Who is out, and who has won.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Census;
use crate::{Standing, Victory, World};

/// What one side has.
#[derive(Default)]
struct Side {
    /// Whether it has any ship that the rule counts.
    has_counted_ship: bool,
    ships: u64,
    /// Its standing until now. A side whose factions all resigned earlier has none.
    was: Option<Standing>,
    has_resignation: bool,
    /// Whether a faction that has not resigned has had a player, or has a ship that the rule
    /// counts.
    can_play_on: bool,
}

impl Side {
    fn has_conceded(&self) -> bool {
        self.has_resignation && !self.can_play_on
    }

    fn standing(&self) -> Standing {
        match self.was {
            _ if self.has_conceded() => Standing::Defeated,
            Some(Standing::Defeated) => Standing::Defeated,
            _ if self.has_counted_ship => Standing::Contender,
            Some(Standing::Contender) => Standing::Defeated,
            _ => Standing::Bystander,
        }
    }
}

pub(crate) fn update_standings(world: &mut World, census: &Census) {
    if world.rules.victory.is_none() && !world.factions().any(|it| it.has_resigned()) {
        return;
    }
    let sides = sides(world, census);
    let winner = winner(&sides);
    for (_, faction) in world.factions.iter_mut() {
        faction.standing = match faction.alliance {
            _ if faction.resigned => Standing::Defeated,
            alliance if winner == Some(alliance) => Standing::Victor,
            alliance => sides[&alliance].standing(),
        };
    }
}

/// Each side, by its alliance.
fn sides(world: &World, census: &Census) -> BTreeMap<u8, Side> {
    let mut sides = BTreeMap::<u8, Side>::new();
    for (_, faction) in world.factions.iter() {
        let side = sides.entry(faction.alliance).or_default();
        side.has_resignation |= faction.resigned;
        side.can_play_on |= faction.seated && !faction.resigned;
        // A faction that resigned earlier is defeated, which says nothing about its side.
        if !(faction.resigned && faction.standing == Standing::Defeated) {
            side.was.get_or_insert(faction.standing);
        }
    }
    for entry in census.entries(world) {
        let faction = &world.factions[entry.faction];
        let is_counted = (world.rules.victory)
            .is_some_and(|rule| rule == Victory::Annihilation || entry.ship_type.vital);
        let side = sides.entry(faction.alliance).or_default();
        side.has_counted_ship |= is_counted;
        side.can_play_on |= is_counted && !faction.resigned;
        side.ships += u64::from(entry.ships);
    }
    sides
}

fn winner(sides: &BTreeMap<u8, Side>) -> Option<u8> {
    let with = |wanted| sides.iter().filter(move |(_, side)| side.standing() == wanted);
    with(Standing::Defeated).next()?;
    if with(Standing::Contender).next().is_some() {
        return only(with(Standing::Contender));
    }
    let mut rivals =
        Vec::from_iter(with(Standing::Defeated).filter(|it| it.1.was == Some(Standing::Contender)));
    match rivals.len() {
        // No side could lose by the rule, so the match ends when all but one have resigned.
        0 => {
            return only(with(Standing::Bystander).filter(|it| it.1.ships > 0 || it.1.can_play_on));
        }
        // If only one side is defeated and no contender is left, the winner is one of the
        // bystanders.
        1 if with(Standing::Bystander).next().is_some() => {
            rivals = with(Standing::Bystander).collect();
        }
        _ => {}
    }
    // If the last sides are defeated in the same second, the one with the most ships left wins.
    let rivals = rivals.into_iter().filter(|(_, side)| !side.has_conceded());
    rivals.min_by_key(|(_, side)| Reverse(side.ships)).map(|(&alliance, _)| alliance)
}

/// The alliance of these sides, if there is exactly one.
fn only<'a>(mut sides: impl Iterator<Item = (&'a u8, &'a Side)>) -> Option<u8> {
    let (&first, _) = sides.next()?;
    sides.next().is_none().then_some(first)
}
