//! The `fleet` of a planet or of a kit: blocks of ships.

use phalanx_sim::limits::{MAX_FLEETS, MAX_SHIPS};
use phalanx_sim::{Block, Rules, ShipType};
use phalanx_text::{Source, Span};

use crate::LoadError;
use crate::file::optional;
use crate::names::{Names, ReadNames};
use crate::number::ReadNumbers;
use crate::tables::FleetTable;

const SQUAD_SHIPS: u32 = 10;

/// Running totals of the ships and flagships in a scenario's blocks.
#[derive(Default)]
pub(crate) struct ShipTotals {
    ships: u64,
    flagships: u64,
}

impl FleetTable {
    /// Loads a planet's block, as one block for each squad if it is mixed. Returns the index of its
    /// faction too.
    pub(crate) fn load_owned(
        &self,
        source: &Source,
        rules: &Rules,
        factions: &Names<usize>,
    ) -> Result<(usize, Vec<Block>), LoadError> {
        let faction = self.faction.as_ref().ok_or_else(|| {
            let advice = "Add `faction` to this table.";
            source.error(self.ship.span(), "the key `faction` is missing", advice)
        })?;
        let (faction, block) = (*factions.find(source, faction)?, self.load(source, rules)?);
        if self.mixed_with.is_empty() {
            return Ok((faction, vec![block]));
        }
        let squad = source.whole_or("squad", &self.squad, 1..=MAX_SHIPS, SQUAD_SHIPS)?;
        Ok((faction, block.in_squads(&self.ship_types(source, rules)?, squad)))
    }

    /// Loads a kit's block, which must not name a faction.
    pub(super) fn load_unowned(&self, source: &Source, rules: &Rules) -> Result<Block, LoadError> {
        if let Some(faction) = &self.faction {
            let cause = "a kit's ships belong to the faction that takes it";
            return Err(source.error(faction.span(), cause, "Remove `faction`."));
        }
        if let Some(other) = self.mixed_with.first() {
            let advice = "Give each type a block of its own.";
            return Err(source.error(other.span(), "a kit's block cannot be mixed", advice));
        }
        self.load(source, rules)
    }

    fn ship_types<'a>(
        &self,
        source: &Source,
        rules: &'a Rules,
    ) -> Result<Vec<&'a ShipType>, LoadError> {
        let known = || rules.ship_types.iter().map(|known| &*known.name);
        let names = std::iter::once(&self.ship).chain(&self.mixed_with);
        names
            .map(|it| {
                rules.ship_type(it.get_ref()).ok_or_else(|| source.unknown("ship", it, known()))
            })
            .collect()
    }

    fn load(&self, source: &Source, rules: &Rules) -> Result<Block, LoadError> {
        if let (Some(squad), []) = (&self.squad, &self.mixed_with[..]) {
            let advice = "Add `mixed_with`, or remove `squad`.";
            return Err(source.error(squad.span(), "only a mixed block has squads", advice));
        }
        // The widest type sets the default spacing, and so the size of the block.
        let types = self.ship_types(source, rules)?;
        let ship_type = types.into_iter().max_by_key(|it| it.radius).expect("`ship` is one");
        let count = source.whole("count", &self.count, 1..=MAX_SHIPS)?;
        let mut block = Block::new(&ship_type.name, count, source.point("at", &self.at)?);
        block.abreast = optional(&self.abreast, |it| source.whole("abreast", it, 1..=MAX_SHIPS))?;
        block.spacing =
            optional(&self.spacing, |it| source.fixed("spacing", it, ShipType::DISTANCE))?;
        block.asleep = self.asleep;
        // Checked before and after its advance, so that the error points at the key to change.
        block.check(ship_type).map_err(|refusal| {
            let advice = "Move the block inward, or change its `count`, `abreast` or `spacing`.";
            source.error(self.at.span(), format!("the block does not fit: {refusal}"), advice)
        })?;
        if let Some(advance) = &self.advance {
            block.advance = Some(source.offset("advance", advance)?);
            block.check(ship_type).map_err(|refusal| {
                let cause = format!("the block advances too far: {refusal}");
                source.error(advance.span(), cause, "Shorten its `advance`.")
            })?;
        }
        Ok(block)
    }
}

impl ShipTotals {
    /// Adds `copies` of a block to the totals. Returns an error at `span` if a total exceeds its
    /// limit.
    pub(crate) fn add(
        &mut self,
        source: &Source,
        span: Span,
        rules: &Rules,
        block: &Block,
        copies: usize,
    ) -> Result<(), LoadError> {
        let ships = u64::from(block.count) * copies as u64;
        self.ships += ships;
        if rules.ship_type(&block.ship).is_some_and(|it| it.flagship.is_some()) {
            self.flagships += ships;
        }
        source.check_total(span.clone(), "ships", self.ships, MAX_SHIPS)?;
        source.check_total(span, "flagships", self.flagships, MAX_FLEETS)
    }
}
