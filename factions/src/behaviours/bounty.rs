//! A reward for destroying a ship.

use std::collections::BTreeMap;

use phalanx_engine::{Refusal, State};
use phalanx_sim::{Behaviour, BehaviourSpec, Edit, Hook, Rules, ShipEvent, ShipView};

/// When the ship is destroyed, pays the faction that destroyed it.
pub(super) struct Bounty;

#[derive(State, Clone, Default)]
pub(super) struct Settings {
    /// The amount of each resource.
    pays: BTreeMap<String, u32>,
}

impl Behaviour for Bounty {
    const NAME: &'static str = "bounty";
    type Settings = Settings;

    fn check(&self, rules: &Rules, _: &BehaviourSpec, bounty: &Settings) -> Result<(), Refusal> {
        super::require("pays", !bounty.pays.is_empty())?;
        match bounty.pays.keys().find(|&name| rules.resource_names().all(|it| it != name)) {
            Some(name) => Err(Refusal::not_found(format!("no resource is called {name:?}"))),
            None => Ok(()),
        }
    }

    fn handles(&self, event: ShipEvent) -> bool {
        event == ShipEvent::Death
    }

    fn on_death(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, bounty: &Settings) {
        let killer = cx.blow().map(|blow| blow.by);
        let Some(faction) = killer.filter(|&it| cx.world().are_hostile(it, ship.faction())) else {
            return;
        };
        for (resource, &amount) in &bounty.pays {
            cx.edit(Edit::AddResource {
                faction,
                resource: resource.clone(),
                amount: amount.into(),
            });
        }
    }
}
