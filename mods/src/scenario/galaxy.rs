//! `[galaxy]`.

use std::ops::RangeInclusive;

use phalanx_sim::limits::{MAX_RICHNESS, PLANET_RADIUS};
use phalanx_sim::{Galaxy, Layout};
use phalanx_text::Source;

use crate::LoadError;
use crate::file::optional;
use crate::names::ReadNames;
use crate::number::{Pair, ReadNumbers};
use crate::tables::GalaxyTable;

const DEFAULT_DRIFT_SECONDS: u16 = 180;
const DEFAULT_RICHNESS: RangeInclusive<u16> = 100..=100;

impl GalaxyTable {
    pub(super) fn load(&self, source: &Source, names: Vec<String>) -> Result<Galaxy, LoadError> {
        let planets = source.whole("planets", &self.planets, Galaxy::PLANETS)?;
        let layout =
            source.choose("layout", &self.layout, Layout::ALL.iter().map(|&it| (it.name(), it)))?;
        let mut galaxy = Galaxy::new(planets, layout);
        galaxy.nomads = source.whole_or("nomads", &self.nomads, 0..=planets, 0)?;
        galaxy.drift_seconds =
            source.whole_or("drift", &self.drift, 1..=u16::MAX, DEFAULT_DRIFT_SECONDS)?;
        galaxy.richness =
            optional(&self.richness, |pair| richness(source, pair))?.unwrap_or(DEFAULT_RICHNESS);
        let radius = optional(&self.radius, |it| source.fixed("radius", it, PLANET_RADIUS))?;
        galaxy.radius = radius.unwrap_or(galaxy.radius);
        galaxy.names = names;
        Ok(galaxy)
    }
}

fn richness(source: &Source, pair: &Pair) -> Result<RangeInclusive<u16>, LoadError> {
    let [least, most] = source.two("richness", pair, "[least, most]")?;
    let least = source.whole("richness", least, 0..=MAX_RICHNESS)?;
    Ok(least..=source.whole("richness", most, least..=MAX_RICHNESS)?)
}
