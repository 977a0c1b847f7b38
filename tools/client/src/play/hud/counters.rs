//! Estimates which ship types beat which. It uses their stats, so that it works for mods' types
//! too.

use phalanx_sim::{Rules, ShipType, TICKS_PER_SECOND};

use crate::units::length;

/// One type counters another if it does better by this factor, for the same cost.
const MIN_ADVANTAGE: f32 = 1.2;
const FIGHT_SECONDS: f32 = 15.0;
const UNANSWERED: f32 = 20.0;
const MAX_LISTED: usize = 3;

/// The types that `ship` does best against, and those that it does worst against.
pub(crate) fn counters<'a>(rules: &'a Rules, ship: &ShipType) -> [Vec<&'a str>; 2] {
    // The stats do not capture the value of a beam, an aura or a timer, so skip types with those.
    let is_plain = |it: &ShipType| {
        it.tractor.is_none()
            && it.behaviour_specs.iter().all(|it| it.behaviour == "boost" || it.ability.is_some())
    };
    // The rivals are the ordinary warships. A prize is left out, since most matches lack it.
    let is_prize = |upgrade: &String| rules.upgrade(upgrade).is_ok_and(|it| it.is_prize);
    let is_rival = |it: &&ShipType| {
        it.blueprint.as_ref().is_some_and(|own| !own.needs.iter().any(is_prize))
            && it.cloak.is_none()
            && it.detector.bits() == 0
            && it.speed.bits() > 0
            && it.flagship.is_none()
            && is_plain(it)
            && is_plain(ship)
    };
    let rivals = rules.ship_types.iter().filter(is_rival);
    let edges = rivals.filter_map(|it| {
        Some((it.name.as_str(), kill_rate(rules, ship, it)? / kill_rate(rules, it, ship)?))
    });
    let mut edges: Vec<_> = edges.collect();
    edges.sort_by(|a, b| b.1.total_cmp(&a.1));
    let best = edges.iter().filter(|it| it.1 > MIN_ADVANTAGE).take(MAX_LISTED);
    let worst = edges.iter().rev().filter(|it| it.1 < 1.0 / MIN_ADVANTAGE).take(MAX_LISTED);
    [best.map(|it| it.0).collect(), worst.map(|it| it.0).collect()]
}

/// The strength of `target` that each unit of `attacker`'s strength destroys in a second.
fn kill_rate(rules: &Rules, attacker: &ShipType, target: &ShipType) -> Option<f32> {
    let weapon = attacker.weapon.as_ref()?;
    let hit = length(rules.damage_through(target.armour, weapon.damage));
    let shots = ((length(target.hull) + length(target.shield)) / hit).ceil();
    // Splash damage hits as many ships as fit in its area when they are in formation.
    let crowd = |radius: f32| (radius / length(target.radius)).powi(2) / 2.0;
    let splashed = weapon.splash.map_or(0.0, |it| crowd(length(it.radius)).min(it.ships.into()));
    let kills = (1.0 + splashed) * TICKS_PER_SECOND as f32 / f32::from(weapon.reload_ticks) / shots;
    // The ship with the longer range fires unopposed while its target closes in.
    let lead = length(weapon.range - target.weapon.as_ref()?.range).max(0.0);
    let reach = match length(target.speed) {
        // A structure can never answer a ship that outranges it.
        0.0 if lead > 0.0 => UNANSWERED,
        speed => 1.0 + (lead / speed.max(1.0) / FIGHT_SECONDS).min(1.0),
    };
    Some(kills * reach * target.strength() as f32 / attacker.strength() as f32)
        .filter(|&it| it > 0.0)
}

#[cfg(test)]
mod tests {
    use phalanx_factions::base_game;
    use phalanx_mods::Scenario;

    use super::*;

    #[test]
    fn the_estimate_finds_the_plain_counters_and_contradicts_no_real_fight() {
        let rules = Scenario::built_in("skirmish", &base_game()).unwrap().setup.rules;
        // `factions/tests/factions/balance.rs` simulates these fights.
        let pairs = [
            ("dart", "lancer"),
            ("cutter", "dart"),
            ("raider", "ballista"),
            ("lancer", "bulwark"),
            ("bulwark", "mortar"),
            ("mortar", "raider"),
            ("ballista", "sentry"),
        ];
        for (winner, loser) in pairs {
            let [beaten, feared] = counters(&rules, rules.ship_type(winner).unwrap());
            let [its_prey, _] = counters(&rules, rules.ship_type(loser).unwrap());
            assert!(!feared.contains(&loser) && !its_prey.contains(&winner), "{winner}, {loser}");
            // The cutter and the raider win for reasons that barely show in their stats, and no
            // list names a structure.
            assert!(
                beaten.contains(&loser)
                    || ["cutter", "raider"].contains(&winner)
                    || loser == "sentry",
                "{winner}: {beaten:?}"
            );
        }
        assert_eq!(counters(&rules, rules.ship_type("scout").unwrap()), [[""; 0]; 2]);
    }
}
