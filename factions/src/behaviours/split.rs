//! Ships that break into others.

use phalanx_engine::{Refusal, State};
use phalanx_sim::{Behaviour, Block, Hook, Rules, ShipView, within};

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

    fn check(&self, rules: &Rules, split: &Settings) -> Result<(), Refusal> {
        rules.require(&split.ship)?;
        within("count", split.count, 1..=super::MAX_SHIPS)
    }

    fn on_death(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, split: &Settings) {
        let mut block = Block::new(&split.ship, split.count.into(), ship.position());
        let target = ship.target().and_then(|target| ship.planet().ship(target));
        block.advance = target.map(|target| target.position() - ship.position());
        cx.request_spawn(ship.faction(), block);
    }
}
