//! What a player sees of hacking: a panel of buttons, and the progress of their hack. The bot reads the
//! same widgets.

use phalanx_engine::State;
use phalanx_engine::state::Dynamic;
use phalanx_sim::{
    Button, Choice, Content, FactionKey, ObjectiveStatus, Panel, PanelRow, PlanetKey, Stage,
    TargetKind, World,
};

use super::{Dominion, HackEffect, HackSettings, Operation, ticks};
use crate::widgets;

const PANEL: &str = "hacking";
const PROGRESS: &str = "hack";
/// The result of a hack is shown for this long.
const RESULT_SECONDS: u16 = 20;

/// What a hack's button offers.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Offer {
    /// What the hack does.
    pub effect: HackEffect,
    /// The size of that effect.
    pub amount: u32,
    /// The most wormholes between the hacker and the planet.
    pub reach: u8,
}

/// The hacks that a player is offered. Each comes with the choice that starts it, which still needs a
/// planet as its target.
pub fn offers(world: &World, player: FactionKey) -> Vec<(Offer, Choice)> {
    let panels = world.widgets_for(Some(player)).filter(|widget| widget.id == PANEL);
    let offers = panels.filter_map(|widget| {
        let Content::Panel(panel) = &widget.content else { return None };
        let offer =
            |it: &Button| Some((it.value.as_ref()?.get().ok()?, Choice::new(widget, it, None)));
        Some(Vec::from_iter(panel.buttons().filter_map(offer)))
    });
    offers.flatten().collect()
}

/// The planet where a player's hacker must stay, if they are running a hack.
pub fn base_of(world: &World, player: FactionKey) -> Option<PlanetKey> {
    world.widgets_for(Some(player)).find_map(|widget| match &widget.content {
        Content::Objective(it) if widget.id == PROGRESS && it.status == ObjectiveStatus::Active => {
            it.planet
        }
        _ => None,
    })
}

pub(super) fn show_offers(
    cx: &mut Stage<'_, Dominion>,
    settings: &HackSettings,
    player: FactionKey,
    is_busy: bool,
) {
    // The offers change only with a reload, which can wait for a few seconds.
    let shown = widgets::find(cx, PANEL, Some(player)).and_then(|widget| match &widget.content {
        Content::Panel(panel) => panel.buttons().next().map(|button| button.is_disabled),
        _ => None,
    });
    if shown == Some(is_busy) && !cx.tick().is_multiple_of(ticks(10)) {
        return;
    }
    let buttons = settings.offered.iter().map(|(name, hack)| {
        let mut button = Button::new(name, name);
        button.description.clone_from(&hack.description);
        button.cost.insert(settings.resource.clone(), hack.cost);
        button.value = Some(Dynamic::of(&Offer {
            effect: hack.effect,
            amount: hack.amount,
            reach: hack.reach,
        }));
        (button.target, button.is_disabled) = (Some(TargetKind::Planet), is_busy);
        PanelRow::Button(button)
    });
    let mut panel = Panel::default();
    (panel.title, panel.rows) = ("Hacking".into(), buttons.collect());
    widgets::show(cx, widgets::widget(PANEL, player, Content::Panel(panel), []));
}

pub(super) fn show_progress(
    cx: &mut Stage<'_, Dominion>,
    operation: &Operation,
    status: ObjectiveStatus,
) {
    let text = match status {
        ObjectiveStatus::Active => "{hack} at {target}: keep your hacker alive at {base}",
        _ => "{hack} at {target}",
    };
    let mut objective = widgets::objective(text, Some(operation.base));
    (objective.status, objective.due) = (status, Some(operation.due));
    let name = |key| cx.world().planet(key).map_or("", |it| it.name()).to_owned();
    let values = [
        ("hack", operation.name.clone()),
        ("target", name(operation.target)),
        ("base", name(operation.base)),
    ];
    let mut widget =
        widgets::widget(PROGRESS, operation.player, Content::Objective(objective), values);
    widget.expires_at =
        (status != ObjectiveStatus::Active).then(|| cx.tick() + ticks(RESULT_SECONDS));
    widgets::show(cx, widget);
}

pub(super) fn hide(cx: &mut Stage<'_, Dominion>, player: FactionKey) {
    [PANEL, PROGRESS].into_iter().for_each(|id| widgets::hide(cx, id, player));
}
