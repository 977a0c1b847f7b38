//! Widgets as lines of text.

use phalanx_sim::{
    Button, Choice, Content, FactionKey, Meter, Objective, ObjectiveStatus, PanelRow, TargetKind,
    Widget, World,
};

use super::{NamedPanel, panels};
use crate::narration::countdown;

/// The answer to `/panels`.
pub(crate) fn list(world: &World, own: FactionKey, tick: u64) -> String {
    let resources = world.resources_of(own).filter_map(|it| {
        Some(format!("you have {} {}", world.resource(own, &it.name).ok()?, it.name))
    });
    let others = world.widgets_for(Some(own)).filter_map(|widget| match &widget.content {
        Content::Objective(it) => Some(objective(world, widget, it, tick)),
        Content::Meter(it) => Some(meter(widget, it)),
        _ => None,
    });
    let panels = panels(world, own).into_iter().map(|it| panel(world, own, &it, tick));
    match Vec::from_iter(resources.chain(others).chain(panels)) {
        lines if lines.is_empty() => "no mod shows you anything now".into(),
        lines => lines.join("\n"),
    }
}

pub(super) fn panel(world: &World, own: FactionKey, named: &NamedPanel<'_>, tick: u64) -> String {
    let (NamedPanel { name, widget, panel }, mut number) = (named, 0);
    let kind = if panel.is_dialog { "question" } else { "panel" };
    let mut lines = vec![format!("{kind}: {}", widget.fill(&panel.title))];
    lines.extend(panel.rows.iter().filter_map(|row| match row {
        PanelRow::Text(text) => Some(widget.fill(text)),
        PanelRow::Meter(it) => Some(meter(widget, it)),
        PanelRow::Button(it) => {
            number += 1;
            Some(format!("/choose {name} {number}{}", button(world, own, widget, it)))
        }
        PanelRow::Image(_) => None,
    }));
    if let Some(left) = countdown(widget.expires_at, tick) {
        lines.push(match Choice::default_for(widget) {
            Some(it) => format!("in {left}, the answer is: {}", widget.fill(&it.button.label)),
            None => format!("it closes in {left}"),
        });
    }
    // Every line is indented, so that a mod's text cannot pass for a message of the game's.
    lines.join("\n").replace('\n', "\n    ")
}

fn button(world: &World, own: FactionKey, widget: &Widget, button: &Button) -> String {
    let mut text = format!("{}  {}", target_words(button.target), widget.fill(&button.label));
    if !button.cost.is_empty() {
        let each = button.cost.iter().map(|(name, amount)| format!("{amount} {name}"));
        text += &format!(", for {}", Vec::from_iter(each).join(" and "));
    }
    if !button.description.is_empty() {
        text += &format!(": {}", widget.fill(&button.description));
    }
    if let Err(why) = world.check_button(own, button) {
        text += &format!(" ({why})");
    }
    text
}

/// What follows a button's number.
pub(super) fn target_words(kind: Option<TargetKind>) -> &'static str {
    match kind {
        None => "",
        Some(TargetKind::Planet) => " PLANET",
        Some(TargetKind::Point | TargetKind::Ship) => " PLANET X Y",
    }
}

pub(super) fn objective(
    world: &World,
    widget: &Widget,
    objective: &Objective,
    tick: u64,
) -> String {
    let Objective { status, progress, goal, planet, due, .. } = *objective;
    let text = widget.fill(&objective.text).replace('\n', " ");
    match status {
        ObjectiveStatus::Done => return format!("objective done: {text}"),
        ObjectiveStatus::Failed => return format!("objective failed: {text}"),
        ObjectiveStatus::Active => {}
    }
    let details = [
        planet.and_then(|it| world.planet(it)).map(|it| format!("at {}", it.name())),
        (goal != 0).then(|| format!("{progress} of {goal}")),
        countdown(due, tick).map(|left| format!("{left} left")),
    ];
    match Vec::from_iter(details.into_iter().flatten()) {
        details if details.is_empty() => format!("objective: {text}"),
        details => format!("objective: {text} ({})", details.join(", ")),
    }
}

fn meter(widget: &Widget, Meter { label, value, max, .. }: &Meter) -> String {
    format!("{}: {value} of {max}", widget.fill(label).replace('\n', " "))
}
