//! Ships that sleep, and what wakes them.

use phalanx_engine::math::Fx;

use crate::stats::Stats;
use crate::world::{OrderKind, ShipColumns};

/// Wakes each sleeping ship that shares its planet with an enemy that is awake, visible and armed.
/// Returns whether any ship woke.
pub(super) fn wake(stats: &Stats, ships: &mut ShipColumns) -> bool {
    let mut threats = [false; 256];
    for (slot, kind, run) in ships.runs() {
        let (kind, is_threat) = (stats.kind(kind), &mut threats[usize::from(slot)]);
        *is_threat = *is_threat
            || (kind.range > Fx::ZERO || kind.tractor.is_some())
                && !kind.is_cloaked
                && ships.order_kind[run].iter().any(|&order_kind| order_kind != OrderKind::Sleep);
    }
    let threats = || (0..=u8::MAX).zip(&threats[..stats.factions.len()]).filter(|it| *it.1);
    let threatened = |slot: u8| threats().any(|(threat, _)| stats.are_hostile(slot, threat));
    let disturbed = ships.runs().filter(|run| threatened(run.0)).flat_map(|run| run.2);
    let sleepers: Vec<usize> =
        disturbed.filter(|&row| ships.order_kind[row] == OrderKind::Sleep).collect();
    sleepers.iter().for_each(|&row| ships.order_kind.edit()[row] = OrderKind::Idle);
    !sleepers.is_empty()
}

#[cfg(test)]
mod tests {
    use phalanx_engine::math::Vec2;
    use phalanx_engine::{Authority, Frame, Pace, Workers};

    use super::*;
    use crate::{Block, NewFaction, PLAYER, PlanetSetup, Setup, ShipType, SpaceWar, Weapon};

    #[test]
    fn a_dormant_planet_shares_every_column_with_earlier_snapshots() {
        let mut guard = ShipType::new("guard", Fx::int(100), Fx::int(100), Fx::int(8));
        (guard.shield, guard.recharge, guard.repair) = (Fx::int(20), Fx::ONE, Fx::ONE);
        guard.weapon = Some(Weapon::new(Fx::int(200), 5, Fx::int(10), Fx::int(1000)));
        let mut heap = Block::new("guard", 50, Vec2::ZERO).asleep();
        heap.spacing = Some(Fx::ONE);
        let mut setup = Setup::default();
        setup.rules.ship_types.push(guard);
        setup.factions.push(NewFaction::new("garrison", PLAYER));
        setup.planets.push(PlanetSetup { fleets: vec![(0, heap)], ..PlanetSetup::new("keep") });

        let frame = Frame::create(&SpaceWar::new(), &setup, 1).unwrap();
        let ships = |frame: &Frame<SpaceWar>| frame.world().planets.at(0).unwrap().1.ships.clone();
        let old = ships(&frame);
        let mut host = Authority::new(SpaceWar::new(), frame.into(), Workers::new(1), Pace::Inline);
        (0..35).for_each(|_| drop(host.advance().unwrap()));
        let new = ships(host.simulation().snapshot());
        macro_rules! assert_shared {
            ($($column:ident),*) => {
                // The pattern names every column, so that a new one cannot be left out.
                let ShipColumns { $($column),* } = &*new;
                $(assert!($column.shares_cells_with(&old.$column), stringify!($column));)*
            };
        }
        assert_shared!(
            key,
            kind,
            faction,
            x,
            y,
            velocity_x,
            velocity_y,
            hull,
            shield,
            reload,
            target,
            order_kind,
            goal_x,
            goal_y,
            stuck_ticks,
            attack_target,
            destination
        );
    }
}
