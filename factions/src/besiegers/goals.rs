//! Showing the players their goals, and judging them.

use phalanx_sim::{
    Content, Edit, FactionKey, ObjectiveStatus, PlanetKey, Stage, TICKS_PER_SECOND, Widget, World,
};

use super::settings::Goal;
use super::{Besiegers, Settings, SiegeData, planet_named};
use crate::garrison::is_owned_by_foe;
use crate::widgets;

/// The name of the objective that shows the phase. Each goal's objective has the goal's name.
pub(super) const PHASE: &str = "phase";
/// The name of the objective's value that holds the type of ship to destroy.
const DESTROY: &str = "destroy";
/// The name of a value that the objective has if the goal is required.
const REQUIRED: &str = "required";

/// The planets at which a player has an active goal to destroy something, each with whether that is
/// required.
pub fn targets(world: &World, player: FactionKey) -> Vec<(PlanetKey, bool)> {
    let goals = world.widgets_for(Some(player)).filter(|it| it.values.contains_key(DESTROY));
    let planets = goals.filter_map(|widget| match &widget.content {
        Content::Objective(it) if it.status == ObjectiveStatus::Active => {
            Some((it.planet?, widget.values.contains_key(REQUIRED)))
        }
        _ => None,
    });
    planets.collect()
}

pub(super) fn judge(cx: &mut Stage<'_, Besiegers>, settings: &Settings, data: &mut SiegeData) {
    let (second, count) = (cx.tick() / u64::from(TICKS_PER_SECOND), settings.phases.len());
    let mut has_failed = false;
    for (number, (phase, seconds)) in
        (1..).zip(settings.timetable()).filter(|it| it.1.1.start <= second)
    {
        let (due, is_over) = (seconds.end * u64::from(TICKS_PER_SECOND), second >= seconds.end);
        if !is_over {
            let mut objective = widgets::objective(&phase.title, None);
            (objective.progress, objective.goal, objective.due) = (number, count as i64, Some(due));
            widgets::show(cx, Widget::new(PHASE, None, Content::Objective(objective)));
        }
        for goal in &phase.goals {
            if !data.results.contains_key(&goal.name) {
                let status = goal.review(cx, due, is_over);
                data.results.extend(
                    (status != ObjectiveStatus::Active).then(|| (goal.name.clone(), status)),
                );
                has_failed |= goal.required && status == ObjectiveStatus::Failed;
            }
        }
    }
    let (world, faction) = (cx.world(), cx.faction());
    let is_outlasted = settings.timetable().last().is_some_and(|it| second >= it.1.end);
    let foe = widgets::players(world)
        .map(|it| it.key())
        .find(|&it| world.are_hostile(faction, it) && world.check_resign(it).is_ok());
    let winner = if has_failed { Some(faction) } else { foe.filter(|_| is_outlasted) };
    winner.into_iter().for_each(|winner| cx.edit(Edit::DeclareVictory(winner)));
}

impl Goal {
    /// Shows the goal, and returns how it stands.
    fn review(&self, cx: &mut Stage<'_, Besiegers>, due: u64, is_over: bool) -> ObjectiveStatus {
        let (world, faction) = (cx.world(), cx.faction());
        let Some(planet) = planet_named(world, &self.planet).ok().and_then(|it| world.planet(it))
        else {
            return ObjectiveStatus::Active;
        };
        let stands = |name: &String| {
            let mut ships = planet.ship_runs().map(|run| run.first());
            ships.any(|ship| ship.faction() == faction && ship.ship_type().name == *name)
        };
        let status = match &self.destroy {
            Some(name) if !stands(name) => ObjectiveStatus::Done,
            Some(_) if is_over => ObjectiveStatus::Failed,
            None if !is_owned_by_foe(world, faction, planet) => ObjectiveStatus::Failed,
            None if is_over => ObjectiveStatus::Done,
            _ => ObjectiveStatus::Active,
        };
        let mut objective = widgets::objective(&self.text, Some(planet.key()));
        (objective.status, objective.due) = (status, Some(due));
        let mut widget = Widget::new(&self.name, None, Content::Objective(objective));
        widget.values.extend(self.destroy.clone().map(|name| (DESTROY.into(), name)));
        widget.values.extend(self.required.then(|| (REQUIRED.into(), String::new())));
        widget.expires_at = (status != ObjectiveStatus::Active)
            .then(|| cx.tick() + 60 * u64::from(TICKS_PER_SECOND));
        widgets::show(cx, widget);
        status
    }
}
