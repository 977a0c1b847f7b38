//! `[[upgrade]]`.

use phalanx_sim::{Boost, Economy, Rules, Upgrade};
use phalanx_text::{Source, quote};

use super::definitions::Scope;
use super::definitions::{Defined, Definitions};
use crate::LoadError;
use crate::file::optional;
use crate::names::ReadNames;
use crate::number::ReadNumbers;
use crate::tables::{BoostTable, UpgradeTable};

/// Adds every upgrade to `rules`, which must already hold the ship types.
pub(super) fn add(scope: &Scope<'_>, rules: &mut Rules) -> Result<(), LoadError> {
    for place in research_order(&scope.upgrades)? {
        let Defined { table, source, .. } = scope.upgrades.list()[place];
        let upgrade = table.load(source, scope)?;
        upgrade.check(rules).map_err(|refusal| source.refused(&table.name, &refusal))?;
        rules.upgrades.push(upgrade);
    }
    Ok(())
}

/// Returns the upgrades' indices in file order, except that each upgrade comes after the one that
/// it needs, as the rules require.
fn research_order(upgrades: &Definitions<'_, UpgradeTable>) -> Result<Vec<usize>, LoadError> {
    let mut order = Vec::new();
    for first in 0..upgrades.list().len() {
        let (mut chain, mut next) = (Vec::new(), Some(first));
        while let Some(place) = next.filter(|place| !order.contains(place)) {
            chain.push(place);
            let Defined { table, source, .. } = upgrades.list()[place];
            next = optional(&table.needs, |name| upgrades.find(source, name))?;
            if let Some(start) = chain.iter().position(|&link| Some(link) == next) {
                return Err(cycle_error(upgrades, &chain[start..]));
            }
        }
        order.extend(chain.into_iter().rev());
    }
    Ok(order)
}

/// Builds the error for a cycle of `needs`. It points into the last file that contributes to the
/// cycle.
fn cycle_error(upgrades: &Definitions<'_, UpgradeTable>, places: &[usize]) -> LoadError {
    let links = places.iter().map(|&place| &upgrades.list()[place]);
    let Defined { table, source, .. } =
        links.max_by_key(|link| link.file).expect("a cycle has a link");
    let cause = format!(
        "the upgrade {} needs itself, directly or through others",
        quote(table.name.get_ref())
    );
    let span = table.needs.as_ref().unwrap_or(&table.name).span();
    source.error(span, cause, "Remove one `needs` from the cycle.")
}

impl UpgradeTable {
    fn load(&self, source: &Source, scope: &Scope<'_>) -> Result<Upgrade, LoadError> {
        let mut upgrade = Upgrade::default();
        upgrade.name.clone_from(self.name.get_ref());
        upgrade.description = source.description(&self.description)?;
        upgrade.science = source.whole("science", &self.science, Economy::AMOUNT)?;
        upgrade.is_prize = self.prize;
        upgrade.needs = optional(&self.needs, |name| scope.upgrades.refer(source, name))?;
        let ships = self.ships.iter().map(|name| scope.ships.refer(source, name));
        upgrade.ships = ships.collect::<Result<_, _>>()?;
        upgrade.boost = optional(&self.boost, |boost| boost.load(source))?.unwrap_or_default();
        Ok(upgrade)
    }
}

impl BoostTable {
    pub(super) fn load(&self, source: &Source) -> Result<Boost, LoadError> {
        let percent = |key, number| source.whole_or(key, number, Boost::PERCENT, 0);
        let mut boost = Boost::default();
        boost.hull = percent("hull", &self.hull)?;
        boost.armour = percent("armour", &self.armour)?;
        boost.speed = percent("speed", &self.speed)?;
        boost.range = percent("range", &self.range)?;
        boost.damage = percent("damage", &self.damage)?;
        Ok(boost)
    }
}
