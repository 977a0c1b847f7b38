//! `[[planet.fleet]]`.

use phalanx_sim::limits::MAX_SHIPS;
use phalanx_sim::{Block, Rules, ShipType};
use serde::Deserialize;
use toml::Spanned;

use crate::LoadError;
use crate::names::Names;
use crate::number::{Number, Pair};
use crate::source::Source;

/// A block of ships of one type.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[planet.fleet]] table")]
pub(super) struct FleetTable {
    /// Whose they are.
    faction: Spanned<String>,
    /// The name of their type.
    ship: Spanned<String>,
    /// How many.
    pub(super) count: Spanned<Number>,
    /// The block's centre, as `[x, y]`.
    at: Pair,
    /// Ships in a rank, which runs along y. By default the block is square.
    abreast: Option<Spanned<Number>>,
    /// From one ship to the next. By default two and a half radii.
    spacing: Option<Spanned<Number>>,
    /// Each ship attack-moves by this `[dx, dy]`. By default it stands.
    advance: Option<Pair>,
}

impl FleetTable {
    /// The block, and the place of its faction.
    pub(super) fn load(
        &self,
        source: &Source,
        rules: &Rules,
        factions: &Names<usize>,
    ) -> Result<(usize, Block), LoadError> {
        let faction = *factions.find(source, &self.faction)?;
        let ship_type = rules.ship_type(self.ship.get_ref()).ok_or_else(|| {
            source.unknown("ship", &self.ship, rules.ship_types.iter().map(|known| &*known.name))
        })?;
        let count = source.whole("count", &self.count, 1..=MAX_SHIPS)?;
        let mut block = Block::new(&ship_type.name, count, source.point("at", &self.at)?);
        if let Some(abreast) = &self.abreast {
            block.abreast = Some(source.whole("abreast", abreast, 1..=MAX_SHIPS)?);
        }
        if let Some(spacing) = &self.spacing {
            block.spacing = Some(source.fixed("spacing", spacing, ShipType::DISTANCE)?);
        }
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
        Ok((faction, block))
    }
}
