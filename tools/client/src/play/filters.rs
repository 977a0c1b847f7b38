//! Filters that narrow the selection to the ships of one sort.

use phalanx_engine::math::Fx;
use phalanx_sim::{Order, Rules, ShipView, World};

use super::Play;
use super::choice::Choice;
use crate::settings::Hotkey;

/// A ship counts as damaged when it has less than this percentage of its hull.
const DAMAGED_PERCENT: i64 = 70;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Filter {
    Idle,
    Damaged,
    Armed,
    Unarmed,
    LongRange,
    ShortRange,
    Cloaked,
    Flagships,
    NoFleet,
}

impl Filter {
    pub(super) const ALL: [Self; 9] = [
        Self::Idle,
        Self::Damaged,
        Self::Armed,
        Self::Unarmed,
        Self::LongRange,
        Self::ShortRange,
        Self::Cloaked,
        Self::Flagships,
        Self::NoFleet,
    ];

    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Idle => tr!("Idle"),
            Self::Damaged => tr!("Damaged"),
            Self::Armed => tr!("Armed"),
            Self::Unarmed => tr!("Unarmed"),
            Self::LongRange => tr!("Long range"),
            Self::ShortRange => tr!("Short range"),
            Self::Cloaked => tr!("Cloaked"),
            Self::Flagships => tr!("Flagships"),
            Self::NoFleet => tr!("In no fleet"),
        }
    }

    pub(super) fn meaning(self, rules: &Rules) -> String {
        let range = usual_range(rules).trunc();
        match self {
            Self::Idle => tr!("Ships that have no order and no target.").into(),
            Self::Damaged => {
                tr!("Ships with less than {percent}% of their hull.", percent = DAMAGED_PERCENT)
            }
            Self::Armed => tr!("Ships that have a weapon.").into(),
            Self::Unarmed => tr!("Ships that have no weapon.").into(),
            Self::LongRange => tr!("Ships whose type has a range of more than {range}.", range),
            Self::ShortRange => tr!("Ships whose type has a range of {range} or less.", range),
            Self::Cloaked => tr!("Ships whose cloak is up.").into(),
            Self::Flagships => tr!("Ships that lead a fleet.").into(),
            Self::NoFleet => tr!("Ships that belong to no fleet.").into(),
        }
    }

    pub(super) fn hotkey(self) -> Option<Hotkey> {
        match self {
            Self::Idle => Some(Hotkey::SelectIdle),
            Self::Damaged => Some(Hotkey::SelectDamaged),
            _ => None,
        }
    }
}

/// The median range of the types of warship, which divides the long ranges from the short.
fn usual_range(rules: &Rules) -> Fx {
    let mobile = rules.ship_types.iter().filter(|it| it.speed > Fx::ZERO);
    let mut ranges = Vec::from_iter(mobile.filter_map(|it| Some(it.weapon.as_ref()?.range)));
    ranges.sort();
    ranges.get(ranges.len().saturating_sub(1) / 2).copied().unwrap_or(Fx::ZERO)
}

impl Play {
    /// Keeps the selected ships that pass the filter or, with `leaves_out`, those that do not. If
    /// nothing is selected, it starts from the viewer's mobile ships at the planet in view.
    pub(super) fn filter_selection(&mut self, world: &World, filter: Filter, leaves_out: bool) {
        let usual = usual_range(world.rules());
        let passes = |ship: ShipView<'_>| {
            let range = ship.ship_type().weapon.as_ref().map(|it| it.range);
            match filter {
                Filter::Idle => {
                    let orders = self.pending.orders_of(ship);
                    ship.target().is_none()
                        && matches!(orders[..], [] | [Order::Stop | Order::Sleep])
                }
                Filter::Damaged => {
                    ship.hull().wide() * 100 < ship.stats().hull.wide() * DAMAGED_PERCENT
                }
                Filter::Armed => range.is_some(),
                Filter::Unarmed => range.is_none(),
                Filter::LongRange => range.is_some_and(|it| it > usual),
                Filter::ShortRange => range.is_some_and(|it| it <= usual),
                Filter::Cloaked => ship.is_cloaked(),
                Filter::Flagships => ship.led_fleet().is_some(),
                Filter::NoFleet => ship.fleet().is_none(),
            }
        };
        let here = world.planet(self.planet).zip(self.viewer).filter(|_| self.chosen.is_empty());
        let here = here.into_iter().flat_map(|(planet, own)| planet.ships_of(own));
        let all = self.chosen.ships(world).chain(here.filter(|it| it.ship_type().speed > Fx::ZERO));
        let kept: phalanx_sim::ShipSet =
            all.filter(|&ship| passes(ship) != leaves_out).map(ShipView::key).collect();
        if kept.is_empty() {
            return self.refuse(tr!("That filter would leave no ship selected").into());
        }
        self.choose(world, Choice::Ships(kept));
    }
}
