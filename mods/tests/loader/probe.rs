//! A behaviour and a kind of faction that do nothing, and have settings of every shape.

use std::collections::BTreeMap;

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::{Refusal, State};
use phalanx_sim::{Behaviour, Faction, Rules, SpaceWar, within};

/// The base game, with `probe` as a behaviour and as a kind.
pub(crate) fn game() -> SpaceWar {
    phalanx_factions::base_game().with_behaviour(Probe).with_faction(Probe)
}

struct Probe;

#[derive(State, Clone, Debug, PartialEq)]
pub(crate) struct Settings {
    pub(crate) small: u8,
    pub(crate) signed: i16,
    pub(crate) large: u64,
    pub(crate) length: Fx,
    pub(crate) flag: bool,
    pub(crate) at: Vec2,
    pub(crate) mood: Mood,
    pub(crate) limit: Option<u32>,
    pub(crate) needs: Option<String>,
    pub(crate) leader: Member,
    pub(crate) members: Vec<Member>,
    pub(crate) by_name: BTreeMap<String, u8>,
    pub(crate) by_number: BTreeMap<u16, u8>,
}

#[derive(State, Clone, Debug, PartialEq)]
pub(crate) enum Mood {
    Calm,
    VeryCross,
    Counting(u8),
}

#[derive(State, Clone, Debug, PartialEq)]
pub(crate) struct Member {
    pub(crate) ship: String,
    pub(crate) small: u8,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            small: 1,
            signed: 1,
            large: 1,
            length: Fx::ONE,
            flag: false,
            at: Vec2::int(1, 1),
            mood: Mood::Calm,
            limit: Some(1),
            needs: None,
            leader: Member::new("dart", 1),
            members: vec![Member::new("dart", 1)],
            by_name: BTreeMap::from([("m".to_owned(), 1)]),
            by_number: BTreeMap::new(),
        }
    }
}

impl Settings {
    fn check(&self, rules: &Rules) -> Result<(), Refusal> {
        within("small", self.small, 1..=100)?;
        within("leader.small", self.leader.small, 1..=100)?;
        self.needs.iter().try_for_each(|name| rules.upgrade(name).map(drop))?;
        self.members.iter().try_for_each(|member| rules.require(&member.ship).map(drop))
    }
}

impl Member {
    pub(crate) fn new(ship: &str, small: u8) -> Self {
        Self { ship: ship.to_owned(), small }
    }
}

impl Behaviour for Probe {
    const NAME: &'static str = "probe";

    type Settings = Settings;

    fn check(
        &self,
        rules: &Rules,
        _: &phalanx_sim::BehaviourSpec,
        settings: &Settings,
    ) -> Result<(), Refusal> {
        settings.check(rules)
    }
}

impl Faction for Probe {
    const KIND: &'static str = "probe";

    type Settings = Settings;
    type Data = ();
    type Shared = ();
    type Command = ();
    type Memory = ();

    fn check(&self, rules: &Rules, settings: &Settings) -> Result<(), Refusal> {
        settings.check(rules)
    }
}
