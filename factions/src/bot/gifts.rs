//! The bot's gifts to a freehold.

use phalanx_sim::{Choice, Content, Faction, Resource};

use super::Cycle;
use crate::freehold::{Freehold, GIFT};

/// The bot gives only when it has this many times the gift's price in store.
const SPARE_TIMES: u32 = 4;

/// Sends a gift with metal that the bot has had no other use for.
pub(super) fn send(cycle: &mut Cycle<'_>) {
    let metal = cycle.me.treasury().metal;
    let gift = cycle.world.widgets_for(Some(cycle.faction())).find_map(|widget| {
        let Content::Panel(panel) = &widget.content else { return None };
        let button = panel.buttons().find(|button| button.command == GIFT)?;
        let is_freehold = cycle.world.faction(widget.owner)?.kind() == Freehold::KIND;
        let is_spare = *button.cost.get(Resource::METAL)? <= metal / SPARE_TIMES;
        (is_freehold && is_spare).then(|| Choice::new(widget, button, None))
    });
    cycle.choices.extend(gift);
}
