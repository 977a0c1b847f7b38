//! Generates galaxies from a seed: first the map, then the homes, and then each planet's
//! properties.

mod faction_starts;
mod graph;
mod homes;
mod layouts;

use phalanx_engine::{Refusal, SimRng};

use self::faction_starts::FactionStarts;
use self::graph::SiteGraph;
use crate::limits::{MAX_FACTIONS, MAX_RICHNESS, check_count, check_name};
use crate::setup::HOME_RICHNESS;
use crate::{Galaxy, PlanetSetup, Setup, within};

impl Galaxy {
    /// Refuses a galaxy that cannot be generated for the factions of `setup`. A galaxy that passes
    /// can be generated from any seed.
    pub fn check(&self, setup: &Setup) -> Result<(), Refusal> {
        within("planets", self.planets, Self::PLANETS)?;
        within("drift", self.drift_seconds, 1..=u16::MAX)?;
        within("the most richness", *self.richness.end(), 0..=MAX_RICHNESS)?;
        within("the least richness", *self.richness.start(), 0..=*self.richness.end())?;
        self.check_names()?;
        if !setup.planets.is_empty() || !setup.links.is_empty() {
            return Err(Refusal::invalid("a generated galaxy cannot have listed planets as well"));
        }
        check_count("factions", setup.factions.len() as u64, MAX_FACTIONS)?;
        let (homes, nomads, planets) =
            (FactionStarts::of(setup)?.homes(), self.nomads, self.planets);
        if homes as u64 + u64::from(nomads) > u64::from(planets) {
            return Err(Refusal::invalid(format!(
                "{homes} homes and {nomads} nomads do not fit in {planets} planets"
            )));
        }
        Ok(())
    }

    /// Any name may be the one that is reused most often, so each needs room for the highest
    /// number.
    fn check_names(&self) -> Result<(), Refusal> {
        let rounds = (self.planets as usize).div_ceil(self.names.len().max(1));
        let check = |name: &String| check_name(name).and(check_name(&numbered(name, rounds)));
        self.names.iter().try_for_each(check)
    }

    /// Returns `setup` with generated planets and links in place of this galaxy, and with each home
    /// chosen.
    pub(crate) fn generate(&self, setup: &Setup, rng: &mut SimRng) -> Result<Setup, Refusal> {
        self.check(setup)?;
        let faction_starts = FactionStarts::of(setup)?;
        let mut graph = self.layout.generate(self.planets as usize, rng);
        let hops = graph.hops();
        let homes = homes::choose(&graph, &hops, &faction_starts.sides(), rng);
        let is_home = |site| homes.values().any(|&home| home == site);
        let nomads = choose_nomads(&mut graph, self.nomads as usize, is_home, rng);

        let richness = i32::from(*self.richness.start())..=i32::from(*self.richness.end());
        let planets = self.shuffled_names(rng).into_iter().enumerate().map(|(site, name)| {
            let mut planet = PlanetSetup::new(name);
            planet.at = Some(graph.at(site));
            planet.owner = faction_starts.owner(site, &homes, &hops);
            planet.drift_seconds = nomads.contains(&site).then_some(self.drift_seconds);
            planet.radius = Some(self.radius);
            planet.richness =
                if is_home(site) { HOME_RICHNESS } else { rng.between(richness.clone()) as u16 };
            planet
        });
        Ok(Setup {
            planets: planets.collect(),
            links: graph.links().collect(),
            starts: faction_starts.starts(&homes),
            galaxy: None,
            ..setup.clone()
        })
    }

    /// A name for each planet.
    fn shuffled_names(&self, rng: &mut SimRng) -> Vec<String> {
        let mut stems: Vec<&String> = self.names.iter().collect();
        rng.shuffle(&mut stems);
        let name = |place: usize| match stems.len() {
            0 => format!("Planet {}", place + 1),
            count => numbered(stems[place % count], place / count + 1),
        };
        let mut names: Vec<String> = (0..self.planets as usize).map(name).collect();
        rng.shuffle(&mut names);
        names
    }
}

fn numbered(name: &str, round: usize) -> String {
    if round == 1 { name.into() } else { format!("{name} {round}") }
}

/// A nomad needs two wormholes, so that one keeps it connected while the other moves. Where there
/// is a choice, a nomad is not next to a home, because that home's defences would not last.
fn choose_nomads(
    graph: &mut SiteGraph,
    count: usize,
    is_home: impl Fn(usize) -> bool,
    rng: &mut SimRng,
) -> Vec<usize> {
    let mut sites: Vec<usize> = graph.sites().filter(|&site| !is_home(site)).collect();
    rng.shuffle(&mut sites);
    sites.sort_by_cached_key(|&site| {
        (graph.is_dead_end(site), graph.neighbours(site).iter().any(|&next| is_home(next)))
    });
    sites.truncate(count);
    for &site in &sites {
        if graph.is_dead_end(site) {
            graph.join_to_nearest(site);
        }
    }
    sites
}
