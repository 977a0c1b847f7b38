//! The hunters' planner. A fireteam exists only here; the simulation sees its orders.

use ahash::AHashMap;
use phalanx_sim::{Order, PlanetKey, Planning, ShipKey, ShipView};
use serde::{Deserialize, Serialize};
use slotmap::SlotMap;

use super::Hunters;
use crate::squad;

slotmap::new_key_type! {
    struct TeamId;
}

/// One hunter faction's fireteams.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Fireteams {
    teams: SlotMap<TeamId, Fireteam>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Fireteam {
    ships: Vec<ShipKey>,
    /// Where it gathers, or what it strikes.
    planet: PlanetKey,
    striking: bool,
}

/// The faction's mobile ships, by key. It is looked up and never iterated.
type Roll<'a> = AHashMap<ShipKey, ShipView<'a>>;

impl Fireteams {
    pub(super) fn lead(&mut self, cx: &mut Planning<'_, Hunters>) {
        let (world, faction) = (cx.world(), cx.faction());
        let ships: Vec<_> =
            world.planets().flat_map(|planet| squad::mobile_ships(planet, faction)).collect();
        let roll: Roll<'_> = ships.iter().map(|&ship| (ship.key(), ship)).collect();
        self.teams.retain(|_, team| {
            team.ships.retain(|ship| roll.contains_key(ship));
            !team.ships.is_empty()
        });
        self.end_strikes(cx, &roll);
        self.enlist(&ships, roll.clone());
        self.launch_strikes(cx, &roll);
        self.teams.values().for_each(|team| team.give_orders(cx, &roll));
    }

    /// A team that has won gathers where it is, and one that is outmatched falls back.
    fn end_strikes(&mut self, cx: &Planning<'_, Hunters>, roll: &Roll<'_>) {
        let (world, faction) = (cx.world(), cx.faction());
        let striking: Vec<TeamId> =
            self.teams.keys().filter(|&id| self.teams[id].striking).collect();
        for id in striking {
            let team = &self.teams[id];
            let threat = world.planet(team.planet).map_or(0, |planet| planet.threat_to(faction));
            let rally = if threat == 0 {
                Some(team.planet)
            } else if threat / 2 > squad::strength(&team.views(roll)) {
                squad::refuge(world, faction, team.planet)
            } else {
                None
            };
            if let Some(rally) = rally {
                let ships = self.teams.remove(id).into_iter().flat_map(|team| team.ships);
                self.gathering_at(rally).ships.extend(ships);
            }
        }
    }

    /// Puts each ship that has no team into the one that gathers at its planet.
    fn enlist(&mut self, ships: &[ShipView<'_>], mut unassigned: Roll<'_>) {
        for ship in self.teams.values().flat_map(|team| &team.ships) {
            unassigned.remove(ship);
        }
        let recruits: Vec<_> =
            ships.iter().filter(|ship| unassigned.contains_key(&ship.key())).collect();
        for group in recruits.chunk_by(|a, b| a.planet().key() == b.planet().key()) {
            self.gathering_at(group[0].planet().key())
                .ships
                .extend(group.iter().map(|ship| ship.key()));
        }
    }

    /// A gathering team waits until it has half as much again as some planet's defenders. It
    /// then sends up to three times their strength, and the rest go on gathering.
    fn launch_strikes(&mut self, cx: &Planning<'_, Hunters>, roll: &Roll<'_>) {
        let (world, faction) = (cx.world(), cx.faction());
        let gathering: Vec<TeamId> =
            self.teams.keys().filter(|&id| !self.teams[id].striking).collect();
        for id in gathering {
            let rally = self.teams[id].planet;
            if world.planet(rally).is_none_or(|p| p.threat_to(faction) > 0 || p.gates().is_empty())
            {
                continue;
            }
            let (mut ready, late): (Vec<_>, Vec<_>) = self.teams[id]
                .views(roll)
                .into_iter()
                .partition(|ship| ship.planet().key() == rally);
            let strength = squad::strength(&ready);
            let is_taken =
                |planet| self.teams.values().any(|team| team.striking && team.planet == planet);
            let mut prey = squad::prey(world, faction, rally).into_iter();
            let Some((planet, threat)) =
                prey.find(|&(planet, threat)| threat <= strength * 2 / 3 && !is_taken(planet))
            else {
                continue;
            };
            let (mut ships, mut sent) = (Vec::new(), 0);
            while let Some(ship) = ready.pop_if(|_| sent < 3 * threat) {
                sent += squad::strength(&[ship]);
                ships.push(ship.key());
            }
            self.teams[id].ships = ready.iter().chain(&late).map(|ship| ship.key()).collect();
            self.teams.insert(Fireteam { ships, planet, striking: true });
        }
    }

    fn gathering_at(&mut self, planet: PlanetKey) -> &mut Fireteam {
        let found = self
            .teams
            .keys()
            .find(|&id| !self.teams[id].striking && self.teams[id].planet == planet);
        let id = found.unwrap_or_else(|| {
            self.teams.insert(Fireteam { ships: Vec::new(), planet, striking: false })
        });
        &mut self.teams[id]
    }
}

impl Fireteam {
    fn views<'a>(&self, roll: &Roll<'a>) -> Vec<ShipView<'a>> {
        self.ships.iter().map(|ship| roll[ship]).collect()
    }

    /// Orders only the ships that are not yet doing what they should, so an order that the
    /// budget drops is given again by the next cycle.
    fn give_orders(&self, cx: &mut Planning<'_, Hunters>, roll: &Roll<'_>) {
        let mut ships = self.views(roll);
        ships.sort_by_key(|ship| ship.planet().key());
        for group in ships.chunk_by(|a, b| a.planet().key() == b.planet().key()) {
            let here = group[0].planet().key();
            let travel = Order::Travel(self.planet);
            let order = if here == self.planet {
                squad::engage(cx.world(), group)
            } else {
                Some((
                    squad::keys(group.iter().filter(|ship| ship.order() != Some(travel))),
                    travel,
                ))
            };
            if let Some((ships, order)) = order.filter(|(ships, _)| !ships.is_empty()) {
                cx.order(phalanx_sim::Selection::Ships(here, ships), [order]);
            }
        }
    }
}
