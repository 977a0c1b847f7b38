//! The stores whose fields a script declares: `settings`, `data`, `shared` and `memory`.

use phalanx_engine::state::{Dynamic as Held, Schema};
use phalanx_sim::Script;

use super::hooks::{ANYWHERE, COMMAND, FACTION, PLAN, Phases, STAGE};

/// The variable that holds the faction that a hook runs for.
pub(super) const ME: &str = "me";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Store {
    Settings,
    Data,
    Shared,
    Memory,
}

impl Store {
    pub(super) const ALL: [Self; 4] = [Self::Settings, Self::Data, Self::Shared, Self::Memory];

    pub(super) fn name(self) -> &'static str {
        ["settings", "data", "shared", "memory"][self as usize]
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|store| store.name() == name)
    }

    pub(super) fn read_in(self) -> Phases {
        [ANYWHERE, FACTION, FACTION, PLAN][self as usize]
    }

    pub(super) fn written_in(self) -> Phases {
        [0, STAGE | COMMAND, STAGE | COMMAND, PLAN][self as usize]
    }

    pub(super) fn declared(self, script: &Script) -> &Held {
        [&script.settings, &script.data, &script.shared, &script.memory][self as usize]
    }

    pub(super) fn field_names(self, script: &Script) -> Vec<String> {
        match self.declared(script).value_schema() {
            Ok(Schema::Record(fields)) => fields.into_iter().map(|(name, _)| name).collect(),
            _ => Vec::new(),
        }
    }

    /// Returns the names of the store's fields, including nested fields.
    pub(super) fn nested_names(self, script: &Script) -> Vec<String> {
        let (mut names, mut left) =
            (Vec::new(), Vec::from_iter(self.declared(script).value_schema()));
        while let Some(schema) = left.pop() {
            match schema {
                Schema::List(item) | Schema::Map(_, item) => left.push(*item),
                Schema::Record(fields) => fields.into_iter().for_each(|(name, field)| {
                    names.push(name);
                    left.push(field);
                }),
                _ => {}
            }
        }
        names
    }
}
