//! The dominion, which is the main enemy. It holds the galaxy with garrisons that sleep until they
//! are disturbed. Each planet that it loses raises its alert level, which makes its waves larger.
//! Its personality decides how else it answers.
//!
//! All of its logic runs in stages, so it uses no bandwidth except for the commands that create its
//! ships.

mod adaptation;
mod assaults;
mod garrisons;
pub mod hacks;
mod installations;
mod last_stand;
mod objectives;
mod personality;
mod settings;
mod territory;
mod waves;

use std::collections::BTreeMap;

use phalanx_engine::{Refusal, State};
use phalanx_sim::{
    Choice, Execution, Faction, FactionKey, FactionView, GameEvent, Notifier, PlanetKey, Rules,
    Stage, Standing, TICKS_PER_SECOND, World,
};
pub use settings::Settings;
pub use waves::{Cause, LaunchWave, Wave};

use crate::{garrison, relics};

/// The [event](phalanx_sim::Edit::Emit) that changes the alert level of every dominion. Its argument
/// is the amount to add, which may be negative.
pub const ALERT_EVENT: &str = "dominion.alert";

/// The `dominion` kind of faction.
#[derive(Clone, Copy, Debug)]
pub struct Dominion;

/// A dominion's synced data.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DominionData {
    /// How many times it has sent waves.
    pub rounds: u32,
    /// How many planets the players have taken from it.
    pub planets_lost: u32,
    /// The alert level, which rises with time and with the number of planets lost.
    pub alert: u32,
    /// The waves that it has announced.
    pub waves: Vec<Wave>,
    /// The base garrison strength of each planet that it holds, before scaling by alert level and
    /// `might`.
    quotas: BTreeMap<PlanetKey, u32>,
    /// The name of its personality, or nothing if it has none.
    pub personality: String,
    /// What hacks, installations and events have added to the alert level.
    alert_shift: i64,
    /// Each planet that it has ever lost, with the quota that it had.
    lost: BTreeMap<PlanetKey, u32>,
    installations: Vec<installations::Installed>,
    assaults: assaults::Assaults,
    /// For each type of ship, how much of it has lately been outmatching the dominion's.
    grudges: BTreeMap<String, u64>,
    /// Whether it has called its garrisons to the throne.
    pub makes_last_stand: bool,
    hacks: hacks::Hacks,
}

impl DominionData {
    /// Every attack that it has announced: its waves, and each part of an assault.
    pub fn announced(&self) -> impl Iterator<Item = Wave> {
        self.waves.iter().copied().chain(self.assaults.waves())
    }

    /// Adds to the alert level. What would take it below zero is lost.
    fn shift_alert(&mut self, amount: i64) {
        let (was, most) = (i64::from(self.alert), i64::from(settings::MAX_ALERT));
        let now = was.saturating_add(amount).clamp(0, most);
        (self.alert, self.alert_shift) = (now as u32, self.alert_shift.saturating_add(now - was));
    }
}

impl Faction for Dominion {
    const KIND: &'static str = "dominion";
    type Settings = Settings;
    type Data = DominionData;
    type Shared = ();
    type Command = LaunchWave;
    type Memory = ();

    fn check(&self, rules: &Rules, settings: &Settings) -> Result<(), Refusal> {
        settings.check(rules)
    }

    fn found(&self, cx: &mut Execution<'_, Self>, data: &mut DominionData) -> Result<(), Refusal> {
        let settings = cx.settings();
        data.personality = settings.pick_personality(cx.rng());
        installations::found(cx, &settings, data)?;
        garrisons::found(cx, &settings, data)?;
        hacks::found(cx, &settings)
    }

    fn stage1(&self, cx: &mut Stage<'_, Self>, data: &mut DominionData) {
        let (world, faction, settings) = (cx.world(), cx.faction(), &cx.settings());
        territory::count_losses(cx, settings, data);
        data.alert = settings.alert(data, second(cx));
        if world.faction(faction).is_some_and(|own| own.standing() == Standing::Defeated) {
            (data.waves, data.assaults) = Default::default();
            hacks::close(cx, data);
            objectives::show(cx, settings, data);
            return garrison::command(cx, &[]);
        }
        let retaken = territory::retake(cx, settings, data);
        garrison::command(cx, &retaken);
        installations::watch(cx, settings, data);
        hacks::advance(cx, settings, data);
        adaptation::remember(cx, settings, data);
        garrisons::reinforce(cx, settings, data);
        waves::schedule(cx, settings, data);
        assaults::advance(cx, settings, data);
        last_stand::make_if_due(cx, settings, data);
        objectives::show(cx, settings, data);
    }

    fn listens_to(&self, event: &GameEvent) -> bool {
        matches!(event, GameEvent::Custom { .. })
    }

    fn on_event(&self, cx: &mut Stage<'_, Self>, data: &mut DominionData, event: &GameEvent) {
        let GameEvent::Custom { name, argument } = event else { return };
        match name.as_str() {
            ALERT_EVENT => data.shift_alert(argument.get().unwrap_or(0)),
            relics::CLAIM_EVENT => {
                let amount = cx.settings().personality(data).relic_alert;
                data.shift_alert(amount.into());
            }
            _ => {}
        }
    }

    fn keys_needed(&self, world: &World, _: FactionKey, launch: &LaunchWave) -> u32 {
        launch.keys_needed(world)
    }

    fn execute(
        &self,
        cx: &mut Execution<'_, Self>,
        data: &mut DominionData,
        launch: LaunchWave,
    ) -> Result<(), Refusal> {
        launch.execute(cx, data)
    }

    fn choose(
        &self,
        cx: &mut Execution<'_, Self>,
        data: &mut DominionData,
        player: FactionKey,
        choice: &Choice,
    ) -> Result<(), Refusal> {
        hacks::begin(cx, data, player, choice)
    }

    fn notify(&self, cx: &mut Notifier<'_, Self>) {
        let data = cx.data();
        waves::warn(cx, &data);
        last_stand::warn(cx, &data);
    }
}

/// Game time, in seconds.
fn second(cx: &Stage<'_, Dominion>) -> u64 {
    cx.tick() / u64::from(TICKS_PER_SECOND)
}

fn ticks(seconds: u16) -> u64 {
    u64::from(seconds) * u64::from(TICKS_PER_SECOND)
}

/// The players who are at war with a faction, but for seats that nobody has taken.
fn foes(world: &World, faction: FactionKey) -> impl Iterator<Item = FactionView<'_>> {
    world
        .seats()
        .filter(move |seat| world.are_hostile(faction, seat.key()) && !seat.is_in_reserve())
}

/// The force scale, as a percentage, and the alert level of the dominion on `faction`'s team. Its
/// allies scale their own forces by the same percentage. If there is no such dominion, the result
/// is 100 and 0.
pub fn scale_and_alert(world: &World, faction: FactionKey) -> (u64, u32) {
    let mut allies = world.factions().filter(|other| world.are_allied(faction, other.key()));
    let found =
        allies.find_map(|it| Some((it.key(), it.settings::<Dominion>()?, it.data::<Dominion>()?)));
    found.map_or((100, 0), |(key, settings, data)| {
        (settings.garrison_scale(world, key, &data), data.alert)
    })
}
