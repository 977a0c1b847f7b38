//! What a hack does when it succeeds.

use phalanx_engine::{Refusal, State};
use phalanx_sim::{Block, Command, Edit, Effect, FactionKey, PlanetView, Resource, Stage};

use super::{Dominion, DominionData, Hack, Settings};
use crate::roster::percent_of;
use crate::{landmarks, squad};

/// What a hack does when it succeeds.
#[derive(
    State, Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize,
)]
#[non_exhaustive]
pub enum HackEffect {
    /// Gives the player science.
    #[default]
    StealScience,
    /// Gives the player's team the ship line of the planet's archive.
    StealLine,
    /// Destroys part of the planet's garrison, and lowers its quota by as much.
    WeakenGarrison,
    /// Leaves a cloaked ship of the player's at the planet.
    Watch,
    /// Lowers the alert level.
    LowerAlert,
}

impl HackEffect {
    /// Refuses a planet where it could do nothing. The refusal reveals nothing that is under fog.
    pub(super) fn check(
        self,
        dominion: FactionKey,
        data: &DominionData,
        player: FactionKey,
        target: PlanetView<'_>,
    ) -> Result<(), Refusal> {
        let name = target.name();
        let problem = if self != Self::Watch && !target.is_visible_to(player) {
            format!("you cannot see {name}")
        } else if self.is_possible(dominion, data, target) {
            return Ok(());
        } else if target.owner() == Some(dominion) {
            format!("{name} has no archive with a ship line")
        } else {
            format!("the enemy does not own {name}")
        };
        Err(Refusal::unavailable(problem))
    }

    pub(super) fn is_possible(
        self,
        dominion: FactionKey,
        data: &DominionData,
        target: PlanetView<'_>,
    ) -> bool {
        let mut here = data.installations.iter().filter(|it| it.planet == target.key());
        match self {
            Self::Watch => true,
            Self::StealLine => here.any(|it| it.is_standing && it.line.is_some()),
            _ => target.owner() == Some(dominion),
        }
    }
}

pub(super) fn apply(
    cx: &mut Stage<'_, Dominion>,
    settings: &Settings,
    data: &mut DominionData,
    hack: &Hack,
    player: FactionKey,
    target: PlanetView<'_>,
) {
    match hack.effect {
        HackEffect::StealScience => {
            let (resource, amount) = (Resource::SCIENCE.into(), hack.amount.into());
            cx.edit(Edit::AddResource { faction: player, resource, amount });
        }
        HackEffect::StealLine => steal_line(cx, data, player, target),
        HackEffect::WeakenGarrison => weaken(cx, data, target, hack.amount),
        HackEffect::Watch => {
            let at = landmarks::free_spot(target, cx.rng());
            let blocks = vec![Block::new(&settings.hacks.watcher, 1, at).asleep()];
            cx.request(Command::Spawn { faction: player, planet: target.key(), blocks });
        }
        HackEffect::LowerAlert => data.shift_alert(-i64::from(hack.amount)),
    }
}

fn steal_line(
    cx: &mut Stage<'_, Dominion>,
    data: &mut DominionData,
    player: FactionKey,
    target: PlanetView<'_>,
) {
    let here =
        data.installations.iter_mut().filter(|it| it.planet == target.key() && it.is_standing);
    let Some((ship, line)) = here.into_iter().find_map(|it| Some((it.ship, it.line.take()?)))
    else {
        return;
    };
    cx.edit(landmarks::unmark(ship));
    for seat in cx.world().seats().filter(|seat| target.world().are_allied(player, seat.key())) {
        cx.edit(Edit::GrantUpgrade(seat.key(), line.clone()));
    }
}

/// Destroys `percent` of the garrison's ships that can move, spread evenly over its types.
fn weaken(
    cx: &mut Stage<'_, Dominion>,
    data: &mut DominionData,
    target: PlanetView<'_>,
    percent: u32,
) {
    for (before, ship) in (0..).zip(squad::mobile_at(target, cx.faction())) {
        if percent_of(before + 1, percent) > percent_of(before, percent) {
            cx.affect(ship, Effect::Destroy);
        }
    }
    data.quotas
        .entry(target.key())
        .and_modify(|it| *it -= percent_of((*it).into(), percent) as u32);
}
