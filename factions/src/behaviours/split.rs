//! Ships that break into others.

use std::collections::BTreeSet;

use phalanx_engine::{Refusal, State};
use phalanx_sim::{Behaviour, BehaviourSpec, Block, Hook, Rules, ShipEvent, ShipView, within};

/// A chain of splits must end within this many generations, which rules out cycles.
const MAX_GENERATIONS: usize = 8;

/// When the ship dies, new ones appear in its place and go for whatever it was firing at.
pub(super) struct Split;

#[derive(State, Clone, Default)]
pub(super) struct Settings {
    ship: String,
    count: u16,
}

impl Behaviour for Split {
    const NAME: &'static str = "split";
    type Settings = Settings;

    fn check(&self, rules: &Rules, _: &BehaviourSpec, split: &Settings) -> Result<(), Refusal> {
        super::require("ship", !split.ship.is_empty())?;
        within("count", split.count, 1..=super::MAX_SHIPS)?;
        let child_type = rules.require(&split.ship)?;
        if child_type.station || child_type.vital || child_type.flagship.is_some() {
            return Err(Refusal::invalid(format!("nothing can split into a {}", child_type.name)));
        }
        let mut generation = BTreeSet::from([split.ship.clone()]);
        for _ in 0..MAX_GENERATIONS {
            let types = generation.iter().filter_map(|ship| rules.ship_type(ship));
            let splits =
                types.flat_map(|it| &it.behaviour_specs).filter(|it| it.behaviour == Self::NAME);
            generation =
                splits.filter_map(|it| Some(it.settings.get::<Settings>().ok()?.ship)).collect();
        }
        if !generation.is_empty() {
            let (ship, most) = (&split.ship, MAX_GENERATIONS);
            return Err(Refusal::invalid(format!(
                "ship {ship:?} goes on splitting for over {most} generations"
            )));
        }
        Ok(())
    }

    fn handles(&self, event: ShipEvent) -> bool {
        event == ShipEvent::Death
    }

    fn on_death(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, split: &Settings) {
        let mut block = Block::new(&split.ship, split.count.into(), ship.position());
        let target = ship.target().and_then(|target| ship.planet().ship(target));
        block.advance = target.map(|target| target.position() - ship.position());
        cx.request_spawn(ship.faction(), block);
    }
}
