//! The mods' files and scripts. They are part of the state, so they reach every player who joins,
//! and are in every save and replay.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use phalanx_engine::state::Dynamic;
use phalanx_engine::{Refusal, State};

use super::{Assets, Renames, within};
use crate::limits::{
    MAX_MOD_BYTES, MAX_PACKS, MAX_SCRIPT_KEYS, MAX_SCRIPTS, MAX_SHIP_FIELDS, check_count,
    check_name,
};

/// The mods of a match. It is empty in a match of the base game.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mods {
    /// The packs, in load order.
    pub packs: Vec<Pack>,
    /// Their code.
    pub scripts: Vec<Arc<Script>>,
    /// The names that things had in their earlier versions.
    pub renames: Renames,
    /// The scenario's overrides of the packs, so that a loader can rebuild the rules.
    pub scenario: String,
    /// The names and hashes of their images, sounds and translations.
    pub assets: Arc<Assets>,
}

/// One mod.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pack {
    /// Its name.
    pub name: String,
    /// Its version.
    pub version: String,
    /// Its files of data by path, as they were parsed: without comments or layout.
    pub files: BTreeMap<String, String>,
    /// Its scenarios by path, in the same form. The match does not use them: they complete the copy
    /// of the mod that a joining player gets.
    pub scenarios: BTreeMap<String, String>,
}

/// A kind of faction, or a behaviour, that an [`Interpreter`](crate::Interpreter) runs.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Script {
    /// The name of the kind or the behaviour.
    pub name: String,
    /// Whether it is a behaviour.
    pub is_behaviour: bool,
    /// Whether it is a game script: a kind of which every match has one neutral faction, which
    /// players do not see.
    pub is_game_script: bool,
    /// The name of its pack.
    pub pack: String,
    /// Its path in that pack.
    pub file: String,
    /// Its source.
    pub text: String,
    /// The source of each file that it imports, directly or not, by `PACK/PATH`.
    pub libraries: BTreeMap<String, String>,
    /// Its default settings.
    pub settings: Dynamic,
    /// The synced data that each faction starts with.
    pub data: Dynamic,
    /// The initial value of the data that all factions of this kind share.
    pub shared: Dynamic,
    /// The initial memory of each faction's planner.
    pub memory: Dynamic,
    /// The fields that its pack keeps on ships.
    pub ship_fields: Vec<String>,
    /// The keys that each of its commands is granted.
    pub keys: u32,
}

impl Mods {
    /// The script of a kind of faction, unless its code is built in.
    pub fn of_kind(&self, kind: &str) -> Option<&Script> {
        self.scripts.iter().find(|it| !it.is_behaviour && it.name == kind).map(|it| &**it)
    }

    /// The script of a behaviour, unless its code is built in.
    pub fn of_behaviour(&self, name: &str) -> Option<&Script> {
        self.scripts.iter().find(|it| it.is_behaviour && it.name == name).map(|it| &**it)
    }

    /// Refuses more than a match can hold.
    pub fn check(&self) -> Result<(), Refusal> {
        check_count("mods", self.packs.len() as u64, MAX_PACKS)?;
        check_count("scripts", self.scripts.len() as u64, MAX_SCRIPTS)?;
        check_count("bytes of mods", self.to_bytes().len() as u64, MAX_MOD_BYTES)?;
        self.assets.check()?;
        let mut names = BTreeSet::new();
        for pack in &self.packs {
            check_name(&pack.name).and(check_name(&pack.version))?;
            if !names.insert(&pack.name) {
                return Err(Refusal::invalid(format!("two mods are called {:?}", pack.name)));
            }
        }
        self.scripts.iter().try_for_each(|script| {
            check_name(&script.name)?;
            within("keys", script.keys, 0..=MAX_SCRIPT_KEYS)?;
            check_count("ship fields", script.ship_fields.len() as u64, MAX_SHIP_FIELDS)?;
            script.ship_fields.iter().try_for_each(|field| check_name(field))?;
            let lost = || {
                Refusal::invalid(format!("the script {:?} belongs to no loaded mod", script.name))
            };
            names.contains(&script.pack).then_some(()).ok_or_else(lost)
        })
    }
}
