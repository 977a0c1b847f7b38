//! Installations: the dominion's structures that are worth a raid. Each has a role, which ends when it
//! is destroyed.

use phalanx_engine::{Refusal, State};
use phalanx_sim::{Block, Edit, Execution, PlanetKey, Rules, ShipKey, StackChange, Stage, within};

use super::{Dominion, DominionData, Settings};
use crate::landmarks::{self, Kind};
use crate::roster::percent_of;

/// The most installations of one dominion. Each takes one of its widgets for each player.
const MAX_INSTALLATIONS: usize = 24;

/// The settings of one type of installation.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Installation {
    role: Role,
    /// How many the seed places.
    count: u8,
    /// They lie between these two percentages of the way from the players to the furthest planet.
    nearest: u8,
    furthest: u8,
    /// What destroying one adds to the alert level.
    alert: i16,
}

/// What an installation does. Several of one role each do their share.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Role {
    /// It does nothing, so only its `alert` matters.
    #[default]
    Relay,
    /// The scheduled waves depend on it.
    WaveGate,
    /// It gives the throne stacks of `throne_shield`.
    Shield,
    /// The garrisons' reinforcements depend on it.
    Muster,
    /// It holds a ship line, which a hack can steal.
    Archive,
}

/// One installation in the match.
#[derive(State, Clone, Debug, PartialEq, Eq)]
pub(super) struct Installed {
    pub(super) planet: PlanetKey,
    pub(super) ship: ShipKey,
    pub(super) role: Role,
    alert: i16,
    /// The upgrade that an archive still holds.
    pub(super) line: Option<String>,
    pub(super) is_standing: bool,
}

pub(super) fn check(settings: &Settings, rules: &Rules) -> Result<(), Refusal> {
    let count = settings.installations.values().map(|it| usize::from(it.count)).sum();
    within("the count of installations", count, 0..=MAX_INSTALLATIONS)?;
    for (ship, installation) in settings.installations.iter().filter(|it| it.1.count > 0) {
        let ship_type = rules.require(ship)?;
        if ship_type.station || ship_type.vital || ship_type.speed.bits() > 0 {
            return Err(Refusal::invalid(format!("a {ship} cannot be an installation")));
        }
        within("furthest", installation.furthest, 0..=100)?;
        within("nearest", installation.nearest, 0..=installation.furthest)?;
        match installation.role {
            Role::Shield => _ = rules.modifier(&settings.throne_shield)?,
            Role::Archive => {
                settings.ship_lines.iter().try_for_each(|it| rules.upgrade(it).map(drop))?
            }
            _ => {}
        }
    }
    Ok(())
}

/// Places the installations, and adopts any that the scenario has placed itself.
pub(super) fn found(
    cx: &mut Execution<'_, Dominion>,
    settings: &Settings,
    data: &mut DominionData,
) -> Result<(), Refusal> {
    let faction = cx.faction();
    for (ship, installation) in &settings.installations {
        for _ in 0..installation.count {
            let (world, depth) = (cx.world().clone(), installation.nearest..=installation.furthest);
            let place =
                landmarks::pick_place(&world, cx.rng(), depth, |it| it.owner() == Some(faction));
            let Some(place) = place else { break };
            cx.spawn(place.planet, &[Block::new(ship, 1, place.at).asleep()])?;
        }
    }
    let mut lines = settings.ship_lines.clone();
    lines.retain(|line| cx.world().rules().upgrade(line).is_ok());
    cx.rng().shuffle(&mut lines);
    let ships = cx.world().planets().flat_map(|planet| planet.ships_of(faction));
    let installed = ships.filter_map(|ship| {
        let &Installation { role, alert, .. } =
            settings.installations.get(&ship.ship_type().name)?;
        let (planet, line) = (ship.planet().key(), lines.pop_if(|_| role == Role::Archive));
        Some(Installed { planet, ship: ship.key(), role, alert, line, is_standing: true })
    });
    data.installations = installed.take(MAX_INSTALLATIONS).collect();
    Ok(())
}

/// Marks the installations that the players have found, and answers for those that have fallen.
pub(super) fn watch(cx: &mut Stage<'_, Dominion>, settings: &Settings, data: &mut DominionData) {
    let (world, faction, mut alert) = (cx.world(), cx.faction(), 0);
    for it in data.installations.iter_mut().filter(|it| it.is_standing) {
        let ship = world.planet(it.planet).and_then(|planet| planet.ship(it.ship));
        match (ship.filter(|ship| ship.faction() == faction), &it.line) {
            (Some(_), None) if it.role == Role::Archive => {}
            (Some(ship), line) => {
                let detail = || line.clone().unwrap_or_else(|| format!("{:+}", it.alert));
                landmarks::mark_if_explored(cx, ship, it.role.landmark(), detail);
            }
            (None, _) => {
                (it.is_standing, alert) = (false, alert + i64::from(it.alert));
                cx.edit(landmarks::unmark(it.ship));
            }
        }
    }
    data.shift_alert(alert);
    if data.installations.iter().any(|it| it.role == Role::Shield) {
        shield_throne(cx, &settings.throne_shield, percent_standing(data, Role::Shield));
    }
}

/// Gives the throne this percentage of the modifier's stacks.
fn shield_throne(cx: &mut Stage<'_, Dominion>, name: &str, percent: u64) {
    let world = cx.world();
    let throne = world.faction(cx.faction()).and_then(|own| world.planet(own.home()?)?.station());
    let (Some(throne), Ok((_, modifier))) = (throne, world.rules().modifier(name)) else { return };
    let wanted = percent_of(modifier.max_stacks.into(), percent) as u8;
    if throne.modifiers().find(|it| it.0.name == name).map_or(0, |it| it.1) != wanted {
        let (planet, ships) = (throne.planet().key(), vec![throne.key()]);
        cx.edit(Edit::Modify {
            planet,
            ships,
            modifier: name.into(),
            change: StackChange::Set(wanted),
        });
    }
}

/// The percentage of its installations of this role that are standing. It is 100 if it never had any.
pub(super) fn percent_standing(data: &DominionData, role: Role) -> u64 {
    let all = data.installations.iter().filter(|it| it.role == role);
    let standing = all.clone().filter(|it| it.is_standing).count() as u64;
    (standing * 100).checked_div(all.count() as u64).unwrap_or(100)
}

impl Role {
    fn landmark(self) -> Kind {
        match self {
            Self::Relay => Kind::Relay,
            Self::WaveGate => Kind::WaveGate,
            Self::Shield => Kind::Shield,
            Self::Muster => Kind::Muster,
            Self::Archive => Kind::Archive,
        }
    }
}
