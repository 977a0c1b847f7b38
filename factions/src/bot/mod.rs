//! The computer player.

mod abilities;
mod army;
mod build_list;
mod economy;
mod gifts;
mod hacking;
mod raids;
mod scouts;
mod site;
mod strategy;
mod style;

use army::Army;
use hacking::Hacking;
use phalanx_engine::{Cadence, Frame, Memory, PlanCtx, Planner};
use phalanx_sim::{
    Action, Choice, Command, FactionKey, FactionView, PlanetKey, PlanetView, ShipSet, SpaceWar,
    Standing, Victory, World,
};
use raids::Raid;
use serde::{Deserialize, Serialize};
pub use style::Style;

use crate::besiegers::Besiegers;
use crate::dominion::Dominion;
use crate::landmarks::{self, Landmark};
use crate::minor::is_dominion;

/// Ticks from one cycle to the next.
const PAUSE_TICKS: u64 = 10;

/// Plays one seat, through the same commands as a person and under the same fog.
///
/// The bot knows no ship type by name, so it can also play with a mod's ships. It keeps its fleets
/// together as one army, which takes the planets that its [`Style`] chooses, and turns back to defend.
/// It builds on the planets that it takes, buys upgrades, hacks, and raids with cloaked ships.
#[derive(Clone, Copy, Debug)]
pub struct Bot {
    seat: u16,
    style: Style,
}

impl Bot {
    /// The bot for this seat.
    pub fn new(seat: u16) -> Self {
        Self { seat, style: Style::default() }
    }

    /// The same bot, with another way of choosing what to attack.
    #[must_use]
    pub fn with_style(self, style: Style) -> Self {
        Self { style, ..self }
    }
}

#[derive(Default, Serialize, Deserialize)]
struct BotMemory {
    next_cycle: u64,
    army: Army,
    #[serde(default)]
    hacking: Hacking,
    #[serde(default)]
    raid: Raid,
}

/// One cycle: what the bot sees, and what it has decided so far.
struct Cycle<'a> {
    world: &'a World,
    step: u64,
    tick: u64,
    me: FactionView<'a>,
    style: Style,
    landmarks: Vec<Landmark>,
    /// The planet and the strength of each attack that has been announced against its team.
    waves: Vec<(PlanetKey, u64)>,
    /// The ships that are on a raid, and so are not part of the army.
    raiders: ShipSet,
    /// The planet where the army must stay, to defend a hack.
    hack_base: Option<PlanetKey>,
    actions: Vec<Action>,
    choices: Vec<Choice>,
}

impl Planner<SpaceWar> for Bot {
    fn name(&self) -> String {
        format!("bot {}", self.seat)
    }

    fn cadence(&self) -> Cadence {
        Cadence::Intermittent
    }

    fn plan(&self, cx: &mut PlanCtx<SpaceWar>, memory: &mut Memory) {
        let snapshot = cx.snapshot();
        let (world, tick) = (snapshot.world(), snapshot.tick());
        let me = world.seats().nth(self.seat.into());
        let Some(me) = me.filter(|me| !me.has_resigned()) else { return };
        let cycle = memory.with(|memory: &mut BotMemory| {
            (tick >= memory.next_cycle).then(|| {
                let mut cycle = Cycle::new(&snapshot, me, self.style);
                memory.run(&mut cycle);
                cycle
            })
        });
        let (Some(Cycle { choices, actions, .. }), faction) = (cycle, me.key()) else { return };
        for choice in choices {
            cx.issue(&Command::Choose { faction, choice });
        }
        for action in actions {
            cx.issue(&Command::Act { faction, action });
        }
    }
}

impl BotMemory {
    fn run(&mut self, cycle: &mut Cycle<'_>) {
        self.next_cycle = cycle.tick + PAUSE_TICKS;
        self.raid.lead(cycle);
        economy::manage(cycle);
        if let Some(status) = strategy::ArmyStatus::of(cycle) {
            self.hacking.run(cycle, &status, self.army);
            self.army.lead(cycle, &status);
        }
        abilities::fire(cycle);
        scouts::explore(cycle);
        gifts::send(cycle);
        // The bot cannot read a mod's question, so it gives the answer that the mod has chosen for a
        // player who is away. It leaves a shared question to people.
        let asked =
            cycle.world.widgets_for(Some(cycle.faction())).filter(|it| it.audience.is_some());
        cycle.choices.extend(asked.filter_map(Choice::default_for));
    }
}

impl<'a> Cycle<'a> {
    fn new(frame: &'a Frame<SpaceWar>, me: FactionView<'a>, style: Style) -> Self {
        let (world, mut waves) = (frame.world(), Vec::new());
        for faction in world.factions() {
            let (dominion, siege) = (faction.data::<Dominion>(), faction.data::<Besiegers>());
            waves.extend(
                dominion.iter().flat_map(|it| it.announced()).map(|it| (it.target, it.strength)),
            );
            waves.extend(siege.iter().flat_map(|it| it.announced()));
        }
        waves.retain(|wave| {
            world.planet(wave.0).is_some_and(|it| crate::squad::is_friendly(world, it, me.key()))
        });
        Self {
            world,
            step: frame.step(),
            tick: frame.tick(),
            me,
            style,
            landmarks: landmarks::known(world, me.key()),
            waves,
            raiders: ShipSet::from_iter([]),
            hack_base: None,
            actions: Vec::new(),
            choices: Vec::new(),
        }
    }

    fn faction(&self) -> FactionKey {
        self.me.key()
    }

    /// The hostile strength at a planet, as far as its team knows. `None` if it is unexplored.
    /// Scouts count only where all ships must be destroyed.
    fn threat(&self, planet: PlanetView<'_>) -> Option<u64> {
        let faction = self.faction();
        if !planet.is_visible_to(faction) && planet.team_strength(faction) == 0 {
            planet.intel(faction).map(|intel| intel.threat)
        } else if self.world.rules().victory == Some(Victory::Annihilation) {
            Some(planet.threat_to(faction))
        } else {
            Some(planet.armed_threat_to(faction))
        }
    }

    fn threat_at(&self, planet: PlanetKey) -> Option<u64> {
        self.threat(self.world.planet(planet)?)
    }

    /// Whether its team owns a planet.
    fn holds(&self, planet: PlanetView<'_>) -> bool {
        crate::squad::is_friendly(self.world, planet, self.faction())
    }

    fn holds_key(&self, planet: PlanetKey) -> bool {
        self.world.planet(planet).is_some_and(|planet| self.holds(planet))
    }

    fn is_home(&self, planet: PlanetView<'_>) -> bool {
        self.holds(planet) && self.me.home() == Some(planet.key())
    }

    fn are_joined(&self, a: PlanetKey, b: PlanetKey) -> bool {
        self.world.planet(a).is_some_and(|a| a.gates().iter().any(|gate| gate.to == b))
    }

    /// The strength of the attacks that have been announced against one of its team's planets.
    fn waves_at(&self, planet: PlanetKey) -> u64 {
        self.waves
            .iter()
            .filter(|wave| wave.0 == planet)
            .fold(0, |sum, it| sum.saturating_add(it.1))
    }

    /// The homes of the dominions that it is at war with.
    fn thrones(&self) -> impl Iterator<Item = PlanetKey> + use<'a> {
        let (world, faction) = (self.world, self.faction());
        let foes = world.factions().filter(move |&it| {
            is_dominion(it)
                && world.are_hostile(faction, it.key())
                && it.standing() == Standing::Contender
        });
        foes.filter_map(FactionView::home)
    }

    /// Whether a dominion owns a planet, as far as its team knows.
    fn is_dominion_planet(&self, planet: PlanetView<'_>) -> bool {
        let owner = planet.intel(self.faction()).and_then(|intel| self.world.faction(intel.owner?));
        owner.is_some_and(is_dominion)
    }

    /// The alert level that the top bar shows.
    fn alert(&self) -> u32 {
        let dominions = self.world.factions().filter_map(|faction| faction.data::<Dominion>());
        dominions.map(|data| data.alert).max().unwrap_or(0)
    }
}
