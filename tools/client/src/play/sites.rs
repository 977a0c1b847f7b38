//! Building several structures at once, in a row or from a saved layout.

use std::collections::BTreeMap;

use egui::Pos2;
use phalanx_engine::Refusal;
use phalanx_sim::limits::MAX_SITES;
use phalanx_sim::{Action, FactionKey, Place, PlanetView, ShipView, Site, World};

use super::Play;
use super::orders::Aim;
use crate::settings::Layout;
use crate::text;
use crate::units::{exact, float, length};

/// The space between neighbours in a row.
const GAP: f32 = 8.0;
/// Checking a site reads every ship at the planet. A preview reads at most this many in a frame.
const PREVIEW_READS: usize = 500_000;

/// The sites that an aim gives for a click at `to`, or a drag there from `from`. A drag makes a row
/// of one type, or turns a layout. It is `None` if the aim builds one ship or none.
pub(super) fn planned(world: &World, aim: &Aim, from: Option<Pos2>, to: Pos2) -> Option<Vec<Site>> {
    match (aim, from) {
        (Aim::Layout(_, layout), None) => Some(layout.sites(to, 0.0)),
        (Aim::Layout(_, layout), Some(from)) => Some(layout.sites(from, (to - from).angle())),
        (Aim::Build(ship), Some(from)) => {
            let kind = world.rules().ship_type(ship).filter(|it| !it.station)?;
            let spacing = 2.0 * length(kind.radius) + GAP;
            let count = ((from.distance(to) / spacing) as u32).min(MAX_SITES - 1) + 1;
            let step = (to - from).normalized() * spacing;
            let site = |place: u32| Site::new(ship, exact(from + step * place as f32));
            (count > 1).then(|| (0..count).map(site).collect())
        }
        _ => None,
    }
}

impl Play {
    /// Builds those of the sites that can be built at the planet in view. Returns whether any can.
    pub(super) fn build_all(&mut self, world: &World, mut sites: Vec<Site>) -> bool {
        let mut verdicts = self.check_sites(world, &sites).into_iter();
        let mut reason = None;
        sites.retain(|_| match verdicts.next() {
            Some(Err(why)) => {
                reason.get_or_insert(why);
                false
            }
            _ => true,
        });
        let (kept, why) = (sites.len(), reason.map(|why| text::refusal(&why.to_string())));
        if kept > 0 {
            self.act(Action::BuildAll(self.planet, sites));
        }
        match why {
            Some(why) if kept > 0 => self.refuse(tr!("some sites were left out: {why}", why)),
            Some(why) => self.refuse(why),
            None => {}
        }
        kept > 0
    }

    /// The verdicts on the first sites, for as many as can be checked in every frame.
    pub(super) fn preview_sites(&self, world: &World, sites: &[Site]) -> Vec<Result<(), Refusal>> {
        let most = 1 + PREVIEW_READS / self.scene.sprites().len().max(1);
        self.check_sites(world, &sites[..sites.len().min(most)])
    }

    /// Whether each site can be built after those before it. It is empty if there is no viewer.
    fn check_sites(&self, world: &World, sites: &[Site]) -> Vec<Result<(), Refusal>> {
        let Some((own, planet)) = self.viewer.zip(world.planet(self.planet)) else {
            return Vec::new();
        };
        let mut tally = Tally::default();
        sites.iter().map(|site| tally.add(planet, own, site)).collect()
    }

    /// The layout of the selected structures at the planet in view. If none is selected, it is the
    /// layout of all the viewer's structures there.
    pub(super) fn layout_in_view(&self, world: &World) -> Result<Layout, String> {
        let (planet, own) =
            world.planet(self.planet).zip(self.viewer).ok_or(tr!("you are only watching"))?;
        let is_structure = |ship: &ShipView<'_>| {
            ship.ship_type().speed.bits() == 0 && ship.ship_type().blueprint.is_some()
        };
        let selected = self.chosen.at(self.planet).iter().filter_map(|&key| planet.ship(key));
        let mut ships = Vec::from_iter(selected.filter(is_structure));
        if ships.is_empty() {
            ships.extend(planet.ships_of(own).filter(is_structure));
        }
        match ships.len() {
            0 => Err(tr!("you have no structure at {planet}", planet = planet.name())),
            count if count > MAX_SITES as usize => Err(tr!(
                "a layout holds at most {most} structures: select some of these {count}",
                most = MAX_SITES,
                count
            )),
            _ => {
                let all = ships.iter().map(|it| (&*it.ship_type().name, float(it.position())));
                Ok(Layout::new(&Vec::from_iter(all)))
            }
        }
    }
}

/// The sites of one action that have been accepted so far.
#[derive(Default)]
struct Tally<'a> {
    counts: BTreeMap<&'a str, u32>,
    metal: u64,
}

impl<'a> Tally<'a> {
    fn add(
        &mut self,
        planet: PlanetView<'_>,
        own: FactionKey,
        site: &'a Site,
    ) -> Result<(), Refusal> {
        let (world, ship) = (planet.world(), site.ship.as_str());
        world.check_build(own, ship, Place { planet: planet.key(), at: site.at })?;
        let Some((kind, builder)) = world.rules().ship_type(ship).zip(world.faction(own)) else {
            return Ok(());
        };
        let (count, treasury) = (self.counts.entry(ship).or_default(), builder.treasury());
        let limit = kind.blueprint.as_ref().and_then(|it| it.per_planet).map(usize::from);
        let standing = || planet.ships_of(own).filter(|it| it.ship_type().name == ship).count();
        if let Some(limit) = limit.filter(|&it| standing() + *count as usize >= it) {
            return Err(Refusal::over_limit(tr!(
                "the limit for the {ship} is {limit}",
                ship = text::term(ship),
                limit
            )));
        }
        treasury.require_for(kind, *count + 1)?;
        world.require_resources(own, &kind.resource_cost, *count + 1)?;
        let metal = self.metal + u64::from(kind.cost);
        if metal > u64::from(treasury.metal) {
            return Err(Refusal::unavailable(tr!("there is not enough metal for all of them")));
        }
        (*count, self.metal) = (*count + 1, metal);
        Ok(())
    }
}
