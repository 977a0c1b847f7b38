//! The objectives that follow from the victory rule, for a match whose enemy sets none.

use phalanx_sim::{Content, Objective, Standing, Victory, World};

use crate::look;
use crate::play::Play;

/// The most enemy homes that get an objective each.
const MAX_LISTED: usize = 3;

impl Play {
    /// It uses only what every player knows: the sides, their homes, and who has been defeated.
    pub(super) fn victory_goals(&self, world: &World) -> Vec<Objective> {
        let (Some(own), Some(rule)) = (self.viewer, world.rules().victory) else {
            return Vec::new();
        };
        let has_goals = world.widgets_for(self.viewer).any(|widget| {
            matches!(widget.content, Content::Objective(_)) && world.are_hostile(own, widget.owner)
        });
        if has_goals || world.winner().is_some() {
            return Vec::new();
        }
        let goal = |text: String, planet| {
            let mut objective = Objective::default();
            (objective.text, objective.planet) = (text, planet);
            objective
        };
        if rule != Victory::Conquest {
            return vec![goal(
                tr!("Destroy every enemy ship, and keep one of yours alive").into(),
                None,
            )];
        }
        let mut goals = Vec::<Objective>::new();
        for enemy in world.factions().filter(|it| world.are_hostile(own, it.key())) {
            let is_in_play = enemy.standing() == Standing::Contender && !enemy.is_in_reserve();
            let home = enemy.home().and_then(|it| world.planet(it)).filter(|_| is_in_play);
            if let Some(home) =
                home.filter(|home| goals.iter().all(|it| it.planet != Some(home.key())))
            {
                let text = tr!(
                    "Destroy the home station of {enemy} at {planet}",
                    enemy = look::faction_title(enemy.name()),
                    planet = home.name(),
                );
                goals.push(goal(text, Some(home.key())));
            }
        }
        if goals.is_empty() || goals.len() > MAX_LISTED {
            goals = vec![goal(tr!("Destroy the home station of every enemy").into(), None)];
        }
        let home = world.faction(own).and_then(|it| it.home());
        goals.push(goal(
            tr!("Protect your own. A side that loses its last one is out").into(),
            home,
        ));
        goals
    }
}
