//! The matches that are put to the test.

use phalanx_engine::files::Save;
use phalanx_engine::{Authority, Frame, Game, Pace, Planner, Workers};
use phalanx_factions::{Bot, base_game, host_planners};
use phalanx_mods::Scenario;
use phalanx_orchard::{Grower, Orchard, Weather};
use phalanx_sim::SpaceWar;

use crate::Trace;

/// The text of the `clash` scenario, for tests that vary it.
pub const CLASH: &str = include_str!("../../mods/packs/base/scenarios/clash.toml");

const BUSY: &str = include_str!("../scenarios/busy.toml");
const CALM: &str = include_str!("../scenarios/calm.toml");
const DECISIONS: &str = include_str!("../scenarios/decisions.toml");
const PROPS: &str = include_str!("../scenarios/props.toml");

/// A match of any game, with all that it takes to play it again.
pub struct Subject<G: Game> {
    /// The rules.
    pub game: G,
    /// What step 0 is made from.
    pub setup: G::Setup,
    /// What its random streams derive from.
    pub seed: u64,
    /// The step that it is played to.
    pub steps: u64,
    /// Makes the host's planners.
    pub planners: fn(&G) -> Vec<Box<dyn Planner<G>>>,
    /// Makes the bot for a seat.
    pub bot: fn(u16) -> Box<dyn Planner<G>>,
    /// Something that [`Game::corrupt`] can alter on any step.
    pub fault: &'static str,
}

impl Subject<SpaceWar> {
    /// A small match in which every system is at work.
    pub fn busy() -> Self {
        let mut subject = Self::scenario(base_game(), BUSY, 450);
        // A bot buys whatever the rules offer, so the base pack's content must go.
        let is_own = |table, name: &str| BUSY.contains(&format!("[[{table}]]\nname = {name:?}"));
        subject.setup.rules.ship_types.retain(|it| is_own("ship_type", &it.name));
        subject.setup.rules.upgrades.retain(|it| is_own("upgrade", &it.name));
        subject
    }

    /// Four seats at peace, and two shapers that both first ask for a planet on tick 100.
    pub fn calm(steps: u64) -> Self {
        Self::with_props(base_game(), CALM, steps)
    }

    /// A small match with hacking, prizes, a dominion that answers, and every minor faction.
    pub fn decisions() -> Self {
        Self::scenario(base_game(), DECISIONS, 450)
    }

    /// The `skirmish` scenario. A test of it must hold however the base pack is balanced.
    pub fn skirmish() -> Self {
        let scenario = Scenario::built_in("skirmish", &base_game());
        Self::of(base_game(), scenario.expect("skirmish is built in"), 450)
    }

    /// The scenario that `text` describes.
    pub fn scenario(game: SpaceWar, text: &str, steps: u64) -> Self {
        let scenario = Scenario::parse(text.as_bytes(), "test.toml", &game);
        Self::of(game, scenario.unwrap_or_else(|error| panic!("{error}")), steps)
    }

    /// The same, with a dart, a cutter, a sentry, a buoy and shapers that are the tests' own.
    pub fn with_props(game: SpaceWar, text: &str, steps: u64) -> Self {
        Self::scenario(game, &format!("{text}\n{PROPS}"), steps)
    }

    /// A scenario that has been loaded.
    pub fn of(game: SpaceWar, scenario: Scenario, steps: u64) -> Self {
        Self {
            game,
            setup: scenario.setup,
            seed: scenario.seed,
            steps,
            planners: host_planners,
            bot: |seat| Box::new(Bot::new(seat)),
            fault: "ship",
        }
    }
}

impl Subject<Orchard> {
    /// An orchard of four plots.
    pub fn orchard() -> Self {
        Self {
            game: Orchard,
            setup: 4,
            seed: 7,
            steps: 450,
            planners: |_| vec![Box::new(Weather)],
            bot: |seat| Box::new(Grower(seat)),
            fault: "basket",
        }
    }
}

impl<G: Game> Subject<G> {
    /// Step 0.
    pub fn start(&self) -> Save<G> {
        Frame::create(&self.game, &self.setup, self.seed).expect("the setup is sound").into()
    }

    /// Takes up `save` with the host's planners, and nobody in any seat.
    pub fn host(&self, save: Save<G>, workers: Workers, pace: Pace) -> Authority<G> {
        let mut authority = Authority::new(self.game.clone(), save, workers, pace);
        (self.planners)(&self.game).into_iter().for_each(|planner| authority.add_planner(planner));
        authority
    }

    /// Takes up `save` as a headless run does, with a bot in the first seat.
    pub fn solo(&self, save: Save<G>, workers: Workers) -> Authority<G> {
        let mut authority = self.host(save, workers, Pace::Inline);
        let player = authority.join("bot", Some(0));
        authority.add_bot(player, (self.bot)(0));
        authority
    }

    /// Plays the whole match solo.
    pub fn play(&self, workers: Workers) -> Trace {
        self.play_with(workers, |_| {})
    }

    /// Plays the whole match solo, and hands it to `between` before each step.
    pub fn play_with(&self, workers: Workers, mut between: impl FnMut(&mut Authority<G>)) -> Trace {
        let mut authority = self.solo(self.start(), workers);
        let mut trace = Trace::default();
        trace.note(authority.simulation());
        for _ in 0..self.steps {
            between(&mut authority);
            authority.advance().expect("the step runs");
            trace.note(authority.simulation());
        }
        trace
    }
}
