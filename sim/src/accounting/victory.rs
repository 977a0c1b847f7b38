//! Who is out, and who has won.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use phalanx_engine::Refusal;

use super::{Census, decide_victory, history};
use crate::{FactionKey, GameEvent, Stance, Standing, Victory, World};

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
    let is_out =
        |it: crate::FactionView<'_>| it.has_resigned() || it.standing() == Standing::Defeated;
    if world.rules.victory.is_none() && !world.factions().any(is_out) {
        return;
    }
    let sides = sides(world, census);
    let winner = winner(world, &sides);
    set_standings(world, |world, alliance| match sides[&alliance].standing() {
        _ if winner == Some(alliance) => Standing::Victor,
        standing => with_allies(world, winner, alliance, standing),
    });
}

/// Ends the match. Every side that takes part, and is not an ally of the winner, is defeated.
pub(crate) fn declare_victory(
    world: &mut World,
    winner: FactionKey,
    tick: u64,
) -> Result<(), Refusal> {
    world.check_resign(winner)?;
    let winner = world.factions[winner].alliance;
    let sides = sides(world, &Census::of(world));
    set_standings(world, |world, alliance| match sides[&alliance].standing() {
        _ if alliance == winner => Standing::Victor,
        standing => match with_allies(world, Some(winner), alliance, standing) {
            Standing::Victor => Standing::Victor,
            _ if world.is_neutral(alliance) => standing,
            _ => Standing::Defeated,
        },
    });
    history::record(world, tick);
    Ok(())
}

pub(crate) fn declare_defeat(
    world: &mut World,
    loser: FactionKey,
    tick: u64,
) -> Result<(), Refusal> {
    world.check_resign(loser)?;
    let loser = world.factions[loser].alliance;
    let side = world.factions.iter().filter(|(_, faction)| faction.alliance == loser);
    for faction in Vec::from_iter(side.map(|(key, _)| key)) {
        set_standing(world, faction, Standing::Defeated);
    }
    decide_victory(world, tick);
    Ok(())
}

/// An ally of the winner wins too, unless it is defeated or only a neutral.
fn with_allies(world: &World, winner: Option<u8>, alliance: u8, standing: Standing) -> Standing {
    let is_ally = winner.is_some_and(|it| world.stance_between(it, alliance) == Stance::Allied);
    match is_ally && standing != Standing::Defeated && !world.is_neutral(alliance) {
        true => Standing::Victor,
        false => standing,
    }
}

fn set_standings(world: &mut World, of_alliance: impl Fn(&World, u8) -> Standing) {
    for key in Vec::from_iter(world.factions.iter().map(|(key, _)| key)) {
        let standing = match &world.factions[key] {
            faction if faction.resigned => Standing::Defeated,
            faction => of_alliance(world, faction.alliance),
        };
        set_standing(world, key, standing);
    }
}

fn set_standing(world: &mut World, faction: FactionKey, standing: Standing) {
    let was = std::mem::replace(&mut world.faction_at(faction).standing, standing);
    if standing == Standing::Defeated && was != standing {
        world.raise(GameEvent::Defeated(faction));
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
        if world.is_neutral(faction.alliance) {
            continue;
        }
        let is_counted = (world.rules.victory)
            .is_some_and(|rule| rule == Victory::Annihilation || entry.ship_type.vital);
        let side = sides.entry(faction.alliance).or_default();
        side.has_counted_ship |= is_counted;
        side.can_play_on |= is_counted && !faction.resigned;
        side.ships += u64::from(entry.ships);
    }
    sides
}

fn winner(world: &World, sides: &BTreeMap<u8, Side>) -> Option<u8> {
    let with = |wanted| sides.iter().filter(move |(_, side)| side.standing() == wanted);
    with(Standing::Defeated).find(|(alliance, _)| !world.is_neutral(**alliance))?;
    if with(Standing::Contender).next().is_some() {
        return all_allied(world, with(Standing::Contender));
    }
    let bystanders = || with(Standing::Bystander).filter(|it| !world.is_neutral(*it.0));
    let mut rivals =
        Vec::from_iter(with(Standing::Defeated).filter(|it| it.1.was == Some(Standing::Contender)));
    match rivals.len() {
        // No side could lose by the rule, so the match ends when all but one have resigned.
        0 => {
            let playing = with(Standing::Bystander).filter(|it| it.1.ships > 0 || it.1.can_play_on);
            return all_allied(world, playing);
        }
        // If only one side is defeated and no contender is left, the winner is one of the
        // bystanders.
        1 if bystanders().next().is_some() => {
            rivals = bystanders().collect();
        }
        _ => {}
    }
    // If the last sides are defeated in the same second, the one with the most ships left wins.
    let rivals = rivals.into_iter().filter(|(_, side)| !side.has_conceded());
    rivals.min_by_key(|(_, side)| Reverse(side.ships)).map(|(&alliance, _)| alliance)
}

/// The alliance of the first of these sides, if all of them are allies of each other.
fn all_allied<'a>(world: &World, sides: impl Iterator<Item = (&'a u8, &'a Side)>) -> Option<u8> {
    let all = Vec::from_iter(sides.map(|(&alliance, _)| alliance));
    let is_ally_of_all =
        |&a: &u8| all.iter().all(|&b| world.stance_between(a, b) == Stance::Allied);
    all.first().copied().filter(|_| all.iter().all(is_ally_of_all))
}
