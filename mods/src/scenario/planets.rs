//! `[[planet]]`, its copies and its links.

use std::collections::BTreeSet;
use std::ops::Range;

use phalanx_sim::limits::{MAX_PLANETS, MAX_RICHNESS, MAX_WORMHOLES, PLANET_RADIUS};
use phalanx_sim::{PlanetSetup, Setup};
use phalanx_text::{Source, quote};

use crate::LoadError;
use crate::content::ShipTotals;
use crate::file::optional;
use crate::names::Names;
use crate::number::ReadNumbers;
use crate::tables::PlanetTable;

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
            let (faction, blocks) = fleet.load_owned(source, &setup.rules, factions)?;
            for block in blocks {
                totals.add(source, fleet.count.span(), &setup.rules, &block, places.len())?;
                fleets.push((faction, block));
            }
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
            planet.name = name.get_ref().clone();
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
