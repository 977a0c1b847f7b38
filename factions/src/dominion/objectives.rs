//! What the dominion's enemies are told to do next, and why.

use phalanx_sim::{Content, FactionKey, ObjectiveStatus, Panel, PanelRow, Stage, Standing};

use super::installations::Role;
use super::{Dominion, DominionData, Settings, adaptation, foes};
use crate::{landmarks, widgets};

/// The roles of the installations that are always worth destroying, each with its objective.
const RAIDS: [(Role, &str, &str); 2] = [
    (Role::Relay, "relay", "Raid the {name} at {planet}, to lower the alert"),
    (
        Role::Shield,
        "shield",
        "Raid the {name} at {planet}, before you attack the throne that it shields",
    ),
];

pub(super) fn show(cx: &mut Stage<'_, Dominion>, settings: &Settings, data: &DominionData) {
    for player in foes(cx.world(), cx.faction()).filter(|_| settings.objectives).map(|it| it.key())
    {
        show_throne(cx, player);
        show_scouting(cx, player);
        RAIDS.into_iter().for_each(|raid| show_raid(cx, data, player, raid));
        show_personality(cx, settings, data, player);
    }
}

fn show_throne(cx: &mut Stage<'_, Dominion>, player: FactionKey) {
    let own = cx.world().faction(cx.faction());
    let Some((own, home)) = own.and_then(|it| Some((it, cx.world().planet(it.home()?)?))) else {
        return;
    };
    let text = "Destroy the throne at {planet}. Each planet that you take raises the alert";
    let mut objective = widgets::objective(text, Some(home.key()));
    if own.standing() == Standing::Defeated {
        objective.status = ObjectiveStatus::Done;
    }
    let values = [("planet", home.name().into())];
    widgets::show(cx, widgets::widget("throne", player, Content::Objective(objective), values));
}

fn show_scouting(cx: &mut Stage<'_, Dominion>, player: FactionKey) {
    let (id, planets) = ("scouting", cx.world().planets());
    let mut objective =
        widgets::objective("Scout, to find the planets that are worth taking", None);
    objective.goal = planets.len() as i64;
    objective.progress = planets.filter(|planet| planet.intel(player).is_some()).count() as i64;
    match objective.progress < objective.goal {
        true => widgets::show(cx, widgets::widget(id, player, Content::Objective(objective), [])),
        false => widgets::hide(cx, id, player),
    }
}

fn show_raid(
    cx: &mut Stage<'_, Dominion>,
    data: &DominionData,
    player: FactionKey,
    (role, id, text): (Role, &str, &str),
) {
    let mut standing = data.installations.iter().filter(|it| it.role == role && it.is_standing);
    let known = standing.find(|it| landmarks::is_known(cx, it.ship, player));
    let Some(ship) = known.and_then(|it| cx.world().planet(it.planet)?.ship(it.ship)) else {
        return widgets::hide(cx, id, player);
    };
    let content = Content::Objective(widgets::objective(text, Some(ship.planet().key())));
    let values = [("name", ship.ship_type().name.clone()), ("planet", ship.planet().name().into())];
    widgets::show(cx, widgets::widget(id, player, content, values));
}

fn show_personality(
    cx: &mut Stage<'_, Dominion>,
    settings: &Settings,
    data: &DominionData,
    player: FactionKey,
) {
    if data.personality.is_empty() {
        return;
    }
    let mut panel = Panel::default();
    panel.title = "The enemy is {personality}".into();
    panel.rows.push(PanelRow::Text(settings.personality(data).description.clone()));
    let feared =
        adaptation::countered(settings, data).first().map(|it| (it.0.clone(), it.1.clone()));
    panel.rows.extend(
        feared
            .iter()
            .map(|_| PanelRow::Text("It answers your {feared} with the {counter}.".into())),
    );
    let (feared, counter) = feared.unwrap_or_default();
    let values =
        [("personality", data.personality.clone()), ("feared", feared), ("counter", counter)];
    widgets::show(cx, widgets::widget("personality", player, Content::Panel(panel), values));
}
