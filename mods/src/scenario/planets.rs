//! `[[planet]]`, its copies and its links.

use std::collections::BTreeSet;
use std::ops::Range;

use phalanx_sim::limits::{MAX_PLANETS, MAX_RICHNESS, MAX_WORMHOLES, PLANET_RADIUS};
use phalanx_sim::{PlanetSetup, Setup};
use phalanx_text::{Source, quote};
use serde::Deserialize;
use toml::Spanned;

use crate::LoadError;
use crate::content::{FleetTable, ShipTotals};
use crate::file::optional;
use crate::names::Names;
use crate::number::{Number, Pair, ReadNumbers};

/// A planet, or several alike.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[planet]] table")]
pub(crate) struct PlanetTable {
    /// What links call it.
    pub(crate) name: Spanned<String>,
    /// The faction that owns it. By default none does.
    owner: Option<Spanned<String>>,
    /// The planets that it has a wormhole to. The name of one with copies stands for them all.
    #[serde(default)]
    links: Vec<Spanned<String>>,
    /// Makes it that many times, as `NAME-1`, `NAME-2` and so on, each with its links and fleets.
    copies: Option<Spanned<Number>>,
    /// Its place on the galaxy's map, as `[x, y]`. By default planets lie on a spiral.
    at: Option<Pair>,
    /// The percentage of their usual metal that ships yield here. By default 100.
    richness: Option<Spanned<Number>>,
    /// How far from its centre ships can be sent. By default, as far as any coordinate.
    radius: Option<Spanned<Number>>,
    /// Makes it a nomad: the whole seconds from one move of a wormhole to the next.
    drift: Option<Spanned<Number>>,
    /// Its ships.
    #[serde(default)]
    fleet: Vec<FleetTable>,
}

/// A range of indices into the setup's planets: one planet, or all the copies of one.
pub(super) type Places = Range<usize>;

/// Adds the planets and their wormholes to `setup`, and returns the indices for each planet name.
pub(super) fn add(
    source: &Source,
    tables: &[PlanetTable],
    factions: &Names<usize>,
    totals: &mut ShipTotals,
    setup: &mut Setup,
) -> Result<Names<Places>, LoadError> {
    if tables.is_empty() {
        let advice = "Add a [[planet]] table, with a `name`, or a [galaxy].";
        return Err(source.file_error("the scenario has no planets", advice));
    }
    let mut names = Names::new("planet");
    let mut groups = Vec::new();
    for table in tables {
        let places = table.name_copies(source, &mut names, &mut setup.planets)?;
        let owner = optional(&table.owner, |owner| factions.find(source, owner))?;
        let mut fleets = Vec::new();
        for fleet in &table.fleet {
            let (faction, block) = fleet.load_owned(source, &setup.rules, factions)?;
            totals.add(source, fleet.count.span(), &setup.rules, &block, places.len())?;
            fleets.push((faction, block));
        }
        groups.push((places, owner.copied(), fleets));
    }
    let mut wormholes = BTreeSet::new();
    for (table, (places, ..)) in tables.iter().zip(&groups) {
        table.link(source, places, &names, &mut wormholes)?;
    }
    setup.links.extend(wormholes);
    // Copying the fleets is the only step that can use much memory, so it comes after all
    // validation.
    for (places, owner, fleets) in groups {
        for planet in &mut setup.planets[places] {
            planet.owner = owner;
            planet.fleets.clone_from(&fleets);
        }
    }
    Ok(names)
}

impl PlanetTable {
    /// Loads the planet without its owner and its ships.
    fn load(&self, source: &Source) -> Result<PlanetSetup, LoadError> {
        let mut planet = PlanetSetup::new(self.name.get_ref());
        planet.at = optional(&self.at, |at| source.point("at", at))?;
        planet.radius = optional(&self.radius, |it| source.fixed("radius", it, PLANET_RADIUS))?;
        planet.richness =
            source.whole_or("richness", &self.richness, 0..=MAX_RICHNESS, planet.richness)?;
        planet.drift_seconds = optional(&self.drift, |it| source.whole("drift", it, 1..=u16::MAX))?;
        if let (Some(at), Some(_)) = (&self.at, &self.copies) {
            let cause = "copies cannot share one place on the map";
            return Err(source.error(at.span(), cause, "Remove `at`, or `copies`."));
        }
        Ok(planet)
    }

    /// Adds an empty planet for each copy, and returns their indices.
    fn name_copies(
        &self,
        source: &Source,
        names: &mut Names<Places>,
        planets: &mut Vec<PlanetSetup>,
    ) -> Result<Places, LoadError> {
        let (count, span) = match &self.copies {
            Some(copies) => (source.whole("copies", copies, 1..=MAX_PLANETS)?, copies.span()),
            None => (1, self.name.span()),
        };
        let places = planets.len()..planets.len() + count as usize;
        source.check_total(span, "planets", places.end as u64, MAX_PLANETS)?;
        names.define(source, &self.name, places.clone())?;
        let mut planet = self.load(source)?;
        for (place, number) in places.clone().zip(1..) {
            let mut name = self.name.clone();
            if self.copies.is_some() {
                name.get_mut().push_str(&format!("-{number}"));
                names.define(source, &name, place..place + 1)?;
            }
            planet.name = name.into_inner();
            planets.push(planet.clone());
        }
        Ok(places)
    }

    /// Adds the wormholes of the planets at `places`, each as (lower index, higher index).
    fn link(
        &self,
        source: &Source,
        places: &Places,
        names: &Names<Places>,
        wormholes: &mut BTreeSet<(usize, usize)>,
    ) -> Result<(), LoadError> {
        // Skipping repeated links bounds the work by the number of wormholes.
        let mut seen = BTreeSet::new();
        for link in self.links.iter().filter(|link| seen.insert(link.get_ref())) {
            let ends = names.find(source, link)?;
            if places.contains(&ends.start) {
                let cause =
                    format!("the link to {} joins a planet to itself", quote(link.get_ref()));
                return Err(source.error(link.span(), cause, "Remove it, or name another planet."));
            }
            for from in places.clone() {
                wormholes.extend(ends.clone().map(|to| (from.min(to), from.max(to))));
                source.check_total(
                    link.span(),
                    "wormholes",
                    wormholes.len() as u64,
                    MAX_WORMHOLES,
                )?;
            }
        }
        Ok(())
    }
}
