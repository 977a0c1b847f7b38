//! Checks the factions' starts for a generated galaxy, and assigns their homes and territory.

use phalanx_engine::Refusal;

use super::graph::Hops;
use super::homes::{HomeRequest, Homes};
use crate::{Home, PLAYER, Setup, Start};

pub(super) struct FactionStarts<'a> {
    setup: &'a Setup,
    /// One for each faction, in the factions' order.
    starts: Vec<Start>,
}

impl<'a> FactionStarts<'a> {
    /// Refuses a home that a generated galaxy cannot provide.
    pub(super) fn of(setup: &'a Setup) -> Result<Self, Refusal> {
        let count = setup.factions.len();
        if let Some(Start { faction, .. }) = setup.starts.iter().find(|it| it.faction >= count) {
            return Err(Refusal::invalid(format!(
                "a start refers to faction {faction}, but there are only {count}"
            )));
        }
        let start_of = |faction| {
            let listed = setup.starts.iter().find(|start| start.faction == faction);
            listed.cloned().unwrap_or_else(|| Start::new(faction))
        };
        let faction_starts = Self { setup, starts: (0..count).map(start_of).collect() };
        faction_starts.starts.iter().try_for_each(|start| faction_starts.check(start))?;
        Ok(faction_starts)
    }

    fn check(&self, start: &Start) -> Result<(), Refusal> {
        let name = |faction: usize| &self.setup.factions[faction].name;
        let problem = match start.home {
            Home::Own | Home::Nowhere => return Ok(()),
            Home::At(_) => "cannot be a given planet, because the galaxy is generated".into(),
            Home::With(host) => match self.starts.get(host).map(|it| it.home) {
                Some(Home::Own) => return Ok(()),
                Some(_) => format!("is that of {:?}, which has none of its own", name(host)),
                None => {
                    format!("is that of faction {host}, but there are only {}", self.starts.len())
                }
            },
        };
        Err(Refusal::invalid(format!("the home of {:?} {problem}", name(start.faction))))
    }

    /// How many planets are homes.
    pub(super) fn homes(&self) -> usize {
        self.with_own_homes().count()
    }

    fn with_own_homes(&self) -> impl Iterator<Item = &Start> {
        self.starts.iter().filter(|start| start.home == Home::Own)
    }

    /// The factions that need a home, grouped by team. Each side's leader comes first: its first
    /// seat, or failing that its first faction with territory.
    pub(super) fn sides(&self) -> Vec<Vec<HomeRequest>> {
        let team = |request: &HomeRequest| self.setup.factions[request.faction].team.as_ref();
        let mut sides: Vec<Vec<HomeRequest>> = Vec::new();
        for &Start { faction, .. } in self.with_own_homes() {
            let request =
                HomeRequest { faction, is_seat: self.setup.factions[faction].kind == PLAYER };
            let is_allied =
                |other: &HomeRequest| team(other).is_some() && team(other) == team(&request);
            match sides.iter_mut().find(|side| is_allied(&side[0])) {
                Some(side) => side.push(request),
                None => sides.push(vec![request]),
            }
        }
        for side in &mut sides {
            side.sort_by_key(|it| (!it.is_seat, !it.is_seat && !self.starts[it.faction].territory));
        }
        sides
    }

    /// The faction that owns a site when the match begins.
    pub(super) fn owner(&self, site: usize, homes: &Homes, hops: &Hops) -> Option<usize> {
        if let Some((&faction, _)) = homes.iter().find(|&(_, &home)| home == site) {
            return (!self.starts[faction].reserve).then_some(faction);
        }
        let distance = |start: &&Start| home_of(start, homes).map_or(u32::MAX, |it| hops[it][site]);
        let rulers = self.starts.iter().filter(|start| start.territory);
        rulers.min_by_key(distance).map(|start| start.faction)
    }

    /// Every faction's start, with its home as a planet.
    pub(super) fn starts(&self, homes: &Homes) -> Vec<Start> {
        let settle = |start: &Start| Start {
            home: home_of(start, homes).map_or(Home::Nowhere, Home::At),
            ..start.clone()
        };
        self.starts.iter().map(settle).collect()
    }
}

fn home_of(start: &Start, homes: &Homes) -> Option<usize> {
    homes.get(&if let Home::With(host) = start.home { host } else { start.faction }).copied()
}
