//! Waves: announced attacks on the players' borders.

use phalanx_engine::math::Fx;
use phalanx_engine::{Refusal, SimRng, State};
use phalanx_sim::{
    Block, Execution, FactionKey, Notification, Notifier, Order, PlanetKey, Selection, Stage, World,
};

use super::installations::{self, Role};
use super::{Dominion, DominionData, Settings, adaptation, foes, ticks};
use crate::garrison::is_owned_by_foe;
use crate::roster::{Force, percent_of};
use crate::squad;

/// How far the blocks of a wave are scattered as they appear.
const SPREAD: Fx = Fx::int(250);

/// An attack that has been announced.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Wave {
    /// The planet that it is aimed at.
    pub target: PlanetKey,
    /// The tick on which the wave launches, from the dominion's planet nearest to the target.
    pub due: u64,
    /// The wave's total strength.
    pub strength: u64,
    /// Why it is sent.
    pub cause: Cause,
}

/// Why a [`Wave`] is sent.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// Its time has come.
    Schedule,
    /// The dominion has just lost the planet.
    Counterattack,
    /// The dominion wants the planet back.
    Retake,
    /// It is one part of an assault, which is gathering at this planet.
    Assault(PlanetKey),
}

/// The command that creates a wave, and sends it off.
#[derive(State, Clone, Debug, PartialEq, Eq)]
pub struct LaunchWave {
    source: PlanetKey,
    target: PlanetKey,
    blocks: Vec<Block>,
    /// Whether the ships wait, as part of an assault.
    gathers: bool,
}

/// Announces the next round of waves when its warning is due, and launches the waves that are due.
pub(super) fn schedule(cx: &mut Stage<'_, Dominion>, settings: &Settings, data: &mut DominionData) {
    let (world, faction, waves) = (cx.world(), cx.faction(), &settings.waves);
    let due = ticks(waves.first) + u64::from(data.rounds) * ticks(waves.seconds);
    if cx.tick() + ticks(waves.warning) >= due {
        // Each player who has a border gets a wave, and they share the strength.
        let targets: Vec<_> = foes(world, faction)
            .filter_map(|foe| border(world, faction, foe.key(), cx.rng()))
            .collect();
        let open = installations::percent_standing(data, Role::WaveGate);
        let strength = percent_of(settings.wave_strength(world, faction, data), open);
        let (strength, cause) = (strength / targets.len().max(1) as u64, Cause::Schedule);
        let waves = targets.into_iter().map(|target| Wave { target, due, strength, cause });
        data.waves.extend(waves.filter(|_| open > 0));
        data.rounds = data.rounds.saturating_add(1);
    }
    let now = cx.tick();
    for wave in Vec::from_iter(data.waves.extract_if(.., |wave| wave.due <= now)) {
        launch(cx, settings, data, wave.target, wave.strength);
    }
}

/// Sends a force to `target` now, from the dominion's nearest planet.
pub(super) fn launch(
    cx: &mut Stage<'_, Dominion>,
    settings: &Settings,
    data: &DominionData,
    target: PlanetKey,
    strength: u64,
) {
    let faction = cx.faction();
    if let Some(source) = squad::nearest(cx.world(), target, |it| it.owner() == Some(faction)) {
        let launch = LaunchWave::new(cx, settings, data, [source.key(), target], strength);
        cx.request_own(&launch);
    }
}

/// Picks one of `foe`'s planets at random, from those that the dominion can reach by passing
/// through the fewest player-owned planets.
pub(super) fn border(
    world: &World,
    faction: FactionKey,
    foe: FactionKey,
    rng: &mut SimRng,
) -> Option<PlanetKey> {
    let home = world.faction(faction)?.home()?;
    let routes =
        world.routes_avoiding(home, |planet| is_owned_by_foe(world, faction, planet).into());
    let owned = world.planets().filter(|planet| planet.owner() == Some(foe));
    let mut owned: Vec<_> =
        owned.filter_map(|it| Some((routes.danger(it.key())?, it.key()))).collect();
    let least = owned.iter().min()?.0;
    owned.retain(|it| it.0 == least);
    rng.pick(&owned).map(|it| it.1)
}

impl LaunchWave {
    /// A force that appears at `source`, before the wormhole toward `target`.
    pub(super) fn new(
        cx: &mut Stage<'_, Dominion>,
        settings: &Settings,
        data: &DominionData,
        [source, target]: [PlanetKey; 2],
        strength: u64,
    ) -> Self {
        let at = squad::staging_point(cx.world(), source, target);
        let force = Force::new(strength, data.alert, at, SPREAD);
        Self {
            source,
            target,
            blocks: adaptation::attackers(cx, settings, data, force),
            gathers: false,
        }
    }

    /// The same force, asleep until its assault sets out.
    pub(super) fn gathering(self) -> Self {
        Self { blocks: self.blocks.into_iter().map(Block::asleep).collect(), gathers: true, ..self }
    }

    pub(super) fn keys_needed(&self, world: &World) -> u32 {
        Block::keys_needed(world.rules(), &self.blocks)
    }

    pub(super) fn execute(
        self,
        cx: &mut Execution<'_, Dominion>,
        data: &mut DominionData,
    ) -> Result<(), Refusal> {
        let ships = cx.spawn(self.source, &self.blocks)?;
        if ships.is_empty() {
            return Ok(());
        }
        let ships = ships.into_iter().collect();
        if self.gathers {
            return data.assaults.enlist(self.source, ships);
        }
        cx.order(Selection::Ships(self.source, ships), [Order::Travel(self.target), Order::Sweep])
    }
}

/// Tells a player of the attacks that are aimed at their team.
pub(super) fn warn(cx: &mut Notifier<'_, Dominion>, data: &DominionData) {
    let world = cx.world();
    let sender = world.faction(cx.faction()).map_or("", |faction| faction.name());
    for Wave { target, due, strength, cause } in data.announced() {
        let target = world.planet(target).filter(|&it| {
            squad::is_friendly(world, it, cx.reader()) || it.team_strength(cx.reader()) > 0
        });
        let Some(target) = target else { continue };
        let (name, subject) = (target.name(), format!("{sender} {} {due}", target.key()));
        let (text, subject) = match cause {
            Cause::Schedule => {
                (format!("{sender} sends a wave of strength {strength} to {name}"), subject)
            }
            Cause::Counterattack => (
                format!("{sender} counter-attacks {name} with strength {strength}"),
                subject + " counter",
            ),
            Cause::Retake => (
                format!("{sender} comes to retake {name} with strength {strength}"),
                subject + " retake",
            ),
            Cause::Assault(source) => {
                let from = world.planet(source).map_or("", |it| it.name());
                (
                    format!(
                        "{sender} gathers an assault of strength {strength} at {from}, against {name}"
                    ),
                    format!("{subject} {source}"),
                )
            }
        };
        cx.tell(Notification::new("wave due", subject, text).at(target.key()).due(due));
    }
}
