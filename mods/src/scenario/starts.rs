//! Where each `[[faction]]` begins, and with what.

use phalanx_sim::{Block, Home, PLAYER, Rules, Setup, Start};
use phalanx_text::{Source, quote};

use super::factions::Side;
use super::planets::Places;
use crate::LoadError;
use crate::content::{Kits, ShipTotals};
use crate::file::optional;
use crate::names::{Names, ReadNames};
use crate::number::ReadNumbers;
use crate::spanned::Spanned;
use crate::tables::HomeValue;

/// The names that a faction's start can refer to.
pub(super) struct Starts<'a> {
    pub(super) factions: &'a Names<usize>,
    pub(super) planets: &'a Names<Places>,
    pub(super) kits: &'a Kits<'a>,
}

impl Starts<'_> {
    /// Adds a start for each faction to a setup that has its planets or its galaxy.
    pub(super) fn add(
        &self,
        sides: &[Side<'_>],
        totals: &mut ShipTotals,
        setup: &mut Setup,
    ) -> Result<(), LoadError> {
        for (place, side @ Side { source, table, .. }) in sides.iter().enumerate() {
            self.check_keys(side, setup)?;
            let mut start = Start::new(place);
            start.home = optional(&table.home, |home| self.home(source, home))?.unwrap_or_default();
            start.territory = if_true(&table.territory).is_some();
            start.reserve = if_true(&table.reserve).is_some();
            start.ships = self.kit(side, &setup.rules, totals)?;
            setup.starts.push(start);
        }
        sides
            .iter()
            .zip(&setup.starts)
            .try_for_each(|(it, start)| self.check_home(it, start, setup))
    }

    /// Rejects a key that would have no effect for this faction or scenario.
    fn check_keys(
        &self,
        Side { source, table, .. }: &Side<'_>,
        setup: &Setup,
    ) -> Result<(), LoadError> {
        let (span, cause) = if let Some(reserve) = if_true(&table.reserve)
            && table.kind.get_ref() != PLAYER
        {
            (reserve.span(), "only a player can be in `reserve`")
        } else if let Some(territory) = if_true(&table.territory)
            && setup.galaxy.is_none()
        {
            (territory.span(), "`territory` needs a [galaxy]: a [[planet]] has an `owner`")
        } else if let (Some(offset), None) = (&table.kit_at, &table.kit) {
            (offset.span(), "`kit_at` needs a `kit`")
        } else {
            return Ok(());
        };
        Err(source.error(span, cause, "Remove it."))
    }

    fn home(&self, source: &Source, home: &Spanned<HomeValue>) -> Result<Home, LoadError> {
        let name = match home.get_ref() {
            HomeValue::Own(true) => return Ok(Home::Own),
            HomeValue::Own(false) => return Ok(Home::Nowhere),
            HomeValue::Named(name) => name,
        };
        match (self.planets.get(name), self.factions.get(name)) {
            (Some(places), _) if places.len() == 1 => Ok(Home::At(places.start)),
            (Some(_), _) => {
                let cause = format!("the planet {} has copies, and a home is one", quote(name));
                let advice = format!("Name one of them, such as \"{name}-1\".");
                Err(source.error(home.span(), cause, advice))
            }
            (None, Some(&faction)) => Ok(Home::With(faction)),
            (None, None) => {
                let known = self.factions.names().chain(self.planets.names());
                Err(source.unknown("home", &Spanned::new(home.span(), name.clone()), known))
            }
        }
    }

    fn kit(
        &self,
        Side { source, table, .. }: &Side<'_>,
        rules: &Rules,
        totals: &mut ShipTotals,
    ) -> Result<Vec<Block>, LoadError> {
        let Some(name) = &table.kit else { return Ok(Vec::new()) };
        let mut blocks = self.kits.find(source, name)?.to_vec();
        for block in &mut blocks {
            totals.add(source, name.span(), rules, block, 1)?;
            let Some(offset) = &table.kit_at else { continue };
            block.at = block.at + source.offset("kit_at", offset)?;
            rules.require(&block.ship).and_then(|it| block.check(it)).map_err(|refusal| {
                let cause = format!("the kit does not fit: {refusal}");
                source.error(offset.span(), cause, "Move it inward.")
            })?;
        }
        Ok(blocks)
    }

    /// Rejects sharing the home of a faction that has none, and a kit for a faction with no home
    /// planet.
    fn check_home(
        &self,
        Side { source, table, .. }: &Side<'_>,
        start: &Start,
        setup: &Setup,
    ) -> Result<(), LoadError> {
        let has_own = |faction: usize| match setup.starts[faction].home {
            Home::Own if setup.galaxy.is_none() => {
                setup.planets.iter().any(|planet| planet.owner == Some(faction))
            }
            Home::Own | Home::At(_) => true,
            _ => false,
        };
        match (start.home, &table.home, &table.kit) {
            (Home::With(other), Some(home), _) if !has_own(other) => {
                let cause =
                    format!("{} has no home of its own", quote(&setup.factions[other].name));
                Err(source.error(home.span(), cause, "Name a faction that has."))
            }
            (Home::Own | Home::Nowhere, _, Some(kit)) if !has_own(start.faction) => {
                let cause = "the faction has no home planet to put its kit on";
                Err(source.error(kit.span(), cause, "Give it a `home`, or a planet to own."))
            }
            _ => Ok(()),
        }
    }
}

/// Returns the flag only if it is present and true.
fn if_true(flag: &Option<Spanned<bool>>) -> Option<&Spanned<bool>> {
    flag.as_ref().filter(|flag| *flag.get_ref())
}
