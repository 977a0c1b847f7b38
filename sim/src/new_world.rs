//! Building the world of step 0 from a [`Setup`].

use std::collections::BTreeSet;

use phalanx_engine::{CommandCtx, Refusal};

use crate::command::{deploy, new_faction};
use crate::limits::strip_direction_controls;
use crate::world::wormholes;
use crate::{
    FactionKey, Home, NewFaction, NewPlanet, PlanetKey, Setup, SpaceWar, World, create, jobs,
    strategic,
};

impl Setup {
    /// Builds the world by the same code as the commands that create things later.
    pub(crate) fn create(&self, game: &SpaceWar, cx: &mut CommandCtx) -> Result<World, Refusal> {
        if let Some(galaxy) = &self.galaxy {
            return galaxy.generate(self, cx.rng())?.create(game, cx);
        }
        game.check_rules(&self.rules)?;
        let mut world = World::empty(strip_direction_controls(&self.name), self.rules.clone());
        let factions =
            self.factions.iter().map(|new| new_faction::create(game, cx, &mut world, new));
        let mut factions = factions.collect::<Result<Vec<_>, _>>()?;
        let planets = self.create_planets(cx, &mut world, &factions)?;
        self.link(cx, &mut world, &planets)?;
        self.settle(cx, &mut world, &factions, &planets)?;
        for script in self.rules.mods.scripts.iter().filter(|script| script.is_game_script) {
            let new = NewFaction { neutral: true, ..NewFaction::new(&script.name, &script.name) };
            let created = new_faction::create(game, cx, &mut world, &new);
            factions
                .push(created.map_err(|it| it.context(format_args!("the mod {:?}", script.pack)))?);
        }
        // A station that a faction starts with has not captured its planet.
        world.events.clear();
        jobs::count_strength_everywhere(&mut world);
        for &faction in &factions {
            if let Some(code) = game.kind(&world.factions[faction].kind)? {
                code.found(game, cx, &mut world, faction).map_err(|cause| {
                    cause.context(format_args!("faction {:?}", world.factions[faction].name))
                })?;
            }
        }
        jobs::count_strength_everywhere(&mut world);
        strategic::initialise(&mut world);
        game.check_world(&world).map(|()| world)
    }

    fn create_planets(
        &self,
        cx: &mut CommandCtx,
        world: &mut World,
        factions: &[FactionKey],
    ) -> Result<Vec<PlanetKey>, Refusal> {
        let (mut planets, mut ships) = (Vec::new(), 0);
        for setup in &self.planets {
            let mut new = NewPlanet::new(setup.name.clone());
            (new.at, new.radius, new.richness) = (setup.at, setup.radius, setup.richness);
            new.drift_seconds = setup.drift_seconds;
            new.owner = setup.owner.map(|owner| listed(factions, owner)).transpose()?;
            for (faction, block) in &setup.fleets {
                new = new.with_ships(listed(factions, *faction)?, block.clone());
            }
            planets.push(create::planet_among(ships, cx, world, &new)?);
            ships += new.ship_count();
        }
        Ok(planets)
    }

    fn link(
        &self,
        cx: &mut CommandCtx,
        world: &mut World,
        planets: &[PlanetKey],
    ) -> Result<(), Refusal> {
        let links: BTreeSet<_> = self.links.iter().map(|&(a, b)| (a.min(b), a.max(b))).collect();
        for (a, b) in links {
            let (a, b) = (listed(planets, a)?, listed(planets, b)?);
            if a == b {
                return Err(Refusal::invalid("a wormhole cannot join a planet to itself"));
            }
            wormholes::open(world, cx.grant().take(), a, b);
        }
        Ok(())
    }

    /// Gives each faction its home, and its kit unless that is in reserve.
    fn settle(
        &self,
        cx: &mut CommandCtx,
        world: &mut World,
        factions: &[FactionKey],
        planets: &[PlanetKey],
    ) -> Result<(), Refusal> {
        for start in &self.starts {
            listed(factions, start.faction)?;
            if let Home::With(other) = start.home {
                listed(factions, other)?;
            }
        }
        let start_of = |faction| self.starts.iter().find(|start| start.faction == faction);
        let own_home = |faction| match start_of(faction).map_or(Home::Own, |start| start.home) {
            Home::Own => self.planets.iter().position(|planet| planet.owner == Some(faction)),
            Home::At(planet) => Some(planet),
            Home::With(_) | Home::Nowhere => None,
        };
        for (place, &faction) in factions.iter().enumerate() {
            let start = start_of(place).cloned().unwrap_or_default();
            let home = own_home(if let Home::With(other) = start.home { other } else { place });
            let state = world.faction_at(faction);
            state.home = home.map(|home| listed(planets, home)).transpose()?;
            state.reserve = start.ships;
            let name = state.name.clone();
            let settled = match start.reserve {
                true => world.check_reserve(faction),
                false => deploy::deploy(cx, world, faction),
            };
            settled.map_err(|cause| cause.context(format_args!("the kit of {name:?}")))?;
        }
        Ok(())
    }
}

fn listed<T: Copy>(list: &[T], place: usize) -> Result<T, Refusal> {
    let missing = || {
        Refusal::invalid(format!(
            "the setup refers to entry {place} of a list that has only {}",
            list.len()
        ))
    };
    list.get(place).copied().ok_or_else(missing)
}
