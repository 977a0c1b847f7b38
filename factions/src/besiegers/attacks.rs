//! The besiegers' attacks. Each wakes some of the ships that sleep at a planet, and sends them to
//! another.

use phalanx_engine::{Refusal, State};
use phalanx_sim::{
    Execution, Notification, Notifier, ObjectiveStatus, Order, PlanetKey, ShipView, Stage,
    TICKS_PER_SECOND,
};

use super::{Besiegers, Settings, SiegeData, planet_named};
use crate::roster::percent_of;
use crate::{squad, widgets};

/// An attack whose way and size the seed has settled.
#[derive(State, Clone, Debug, PartialEq, Eq)]
pub(super) struct Planned {
    from: PlanetKey,
    pub(super) to: PlanetKey,
    /// The tick on which it sets out.
    due: u64,
    ships: u64,
    unless: Option<String>,
    /// Its strength, once it has been announced.
    pub(super) strength: Option<u64>,
}

pub(super) fn plan(
    cx: &mut Execution<'_, Besiegers>,
    settings: &Settings,
) -> Result<Vec<Planned>, Refusal> {
    let (mut planned, variation) = (Vec::new(), i32::from(settings.variation));
    for (phase, seconds) in settings.timetable() {
        for attack in &phase.attacks {
            let named = |name| planet_named(cx.world(), name);
            let ways = attack.ways.iter().map(|way| Ok([named(&way.from)?, named(&way.to)?]));
            let ways = ways.collect::<Result<Vec<_>, Refusal>>()?;
            let Some(&[from, to]) = cx.rng().pick(&ways) else { continue };
            let size = cx.rng().between(100 - variation..=100 + variation).unsigned_abs();
            planned.push(Planned {
                from,
                to,
                due: (seconds.start + u64::from(attack.at)) * u64::from(TICKS_PER_SECOND),
                ships: percent_of(percent_of(attack.ships.into(), settings.might), size),
                unless: attack.unless.clone(),
                strength: None,
            });
        }
    }
    Ok(planned)
}

/// Calls off, announces and launches attacks.
pub(super) fn advance(cx: &mut Stage<'_, Besiegers>, settings: &Settings, data: &mut SiegeData) {
    let SiegeData { attacks, results } = data;
    let is_met = |goal: &String| results.get(goal) == Some(&ObjectiveStatus::Done);
    attacks.retain(|attack| !attack.unless.as_ref().is_some_and(is_met));
    let (now, warning) = (cx.tick(), u64::from(settings.warning) * u64::from(TICKS_PER_SECOND));
    for attack in attacks.iter_mut().filter(|it| it.strength.is_none() && it.due <= now + warning) {
        attack.strength = Some(squad::strength(&attack.muster(cx, settings)));
    }
    // Two attacks in one second could choose the same ships, so the second waits.
    if let Some(place) = attacks.iter().position(|attack| attack.due <= now) {
        let attack = attacks.remove(place);
        if let Some(ships) = squad::select(&attack.muster(cx, settings), |_| true) {
            cx.order(ships, [Order::Travel(attack.to), Order::Sweep]);
        }
    }
}

impl Planned {
    /// The ships that would go now. They are the same share of each type that is at rest.
    fn muster<'a>(&self, cx: &Stage<'a, Besiegers>, settings: &Settings) -> Vec<ShipView<'a>> {
        let others = widgets::players(cx.world()).count().saturating_sub(1) as u64;
        let wanted = percent_of(self.ships, 100 + others * u64::from(settings.per_player));
        let Some(planet) = cx.world().planet(self.from) else { return Vec::new() };
        let mut ships = squad::mobile_at(planet, cx.faction());
        ships.retain(|ship| matches!(ship.order(), None | Some(Order::Sleep)));
        let (all, mut chosen) = (ships.len() as u64, Vec::new());
        for alike in ships.chunk_by(|a, b| a.model() == b.model()) {
            let count = (alike.len() as u64 * wanted.min(all)).div_ceil(all);
            chosen.extend(&alike[..count as usize]);
        }
        chosen
    }
}

pub(super) fn warn(cx: &mut Notifier<'_, Besiegers>) {
    let world = cx.world();
    let name = |key| world.planet(key).map_or("", |planet| planet.name());
    for Planned { from, to, due, strength, .. } in cx.data().attacks {
        let Some(strength) = strength else { continue };
        let text =
            format!("an attack of strength {strength} leaves {} for {}", name(from), name(to));
        cx.tell(Notification::new("wave due", format!("{from} {to} {due}"), text).at(to).due(due));
    }
}
