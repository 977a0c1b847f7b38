//! The article on a ship type.

use egui::Context;
use phalanx_sim::{Resource, Rules, ShipType};

use super::article::{Article, number, seconds};
use super::concepts::CONCEPTS;
use super::topic::ENERGY;
use super::{Topic, abilities, settings};
use crate::assets::translate;
use crate::play::counters;
use crate::units::length;

pub(super) fn article(ctx: &Context, rules: &Rules, kind: &ShipType) -> Article {
    let mut article = Article::default();
    article.say(translate(ctx, &kind.description));
    add_roles(&mut article, ctx, kind);
    add_stats(&mut article, kind);
    add_links(&mut article, rules, kind);
    article
}

/// The name and the amount of each resource that a type yields.
pub(super) fn yields(kind: &ShipType) -> impl Iterator<Item = (&str, u32)> {
    let own = kind.produces;
    let base =
        [(Resource::METAL, own.metal), (ENERGY, own.energy), (Resource::SCIENCE, own.science)];
    let added = kind.resource_income.iter().map(|(name, &amount)| (&**name, amount));
    base.into_iter().chain(added).filter(|it| it.1 > 0)
}

fn add_roles(article: &mut Article, ctx: &Context, kind: &ShipType) {
    let roles = [
        (kind.blueprint.is_none(), tr!("Players cannot build it.")),
        (
            kind.vital,
            tr!("It is vital: under conquest, a side that has no vital ship left is out."),
        ),
        (kind.sensors, tr!("Its sensors show the neighbouring planets.")),
        (kind.builder, tr!("It can start a command station.")),
        (kind.cloak.is_some(), tr!("It is cloaked until it fires or is detected.")),
    ];
    article.say(Vec::from_iter(roles.into_iter().filter(|it| it.0).map(|it| it.1)).join(" "));
    for spec in kind.behaviour_specs.iter().filter(|it| it.ability.is_none()) {
        article.say(abilities::effect(ctx, spec));
    }
    for (name, amount) in &kind.resource_cost {
        article.say(tr!(
            "It also costs {amount} {resource}.",
            amount,
            resource = translate(ctx, name)
        ));
    }
    for (name, amount) in &kind.resource_income {
        article.say(tr!(
            "It yields {amount} {resource} a second.",
            amount,
            resource = translate(ctx, name)
        ));
    }
}

fn add_stats(article: &mut Article, kind: &ShipType) {
    article.number(tr!("Strength"), kind.strength() as f32);
    article.number(tr!("Metal cost"), kind.cost as f32);
    article.number(tr!("Energy used"), kind.energy as f32);
    if let Some(blueprint) = &kind.blueprint {
        article.number(tr!("Seconds to build"), blueprint.seconds.into());
        article.number(tr!("Most at one planet"), blueprint.per_planet.unwrap_or(0).into());
    }
    article.number(tr!("Hull"), length(kind.hull));
    article.number(tr!("Shield"), length(kind.shield));
    article.number(tr!("Recharge a second"), length(kind.recharge));
    article.number(tr!("Armour"), length(kind.armour));
    article.number(tr!("Speed"), length(kind.speed));
    if let Some(weapon) = &kind.weapon {
        article.number(tr!("Damage a shot"), length(weapon.damage));
        article.number(tr!("Seconds to reload"), seconds(weapon.reload_ticks));
        article.number(
            tr!("Damage a second"),
            length(weapon.damage) / seconds(weapon.reload_ticks.max(1)),
        );
        article.number(tr!("Range"), length(weapon.range));
        if let Some(splash) = weapon.splash {
            let text = tr!(
                "{ships} within {radius}",
                ships = splash.ships,
                radius = number(length(splash.radius))
            );
            article.facts.push((tr!("Splash"), text));
        }
    }
    if let Some(tractor) = &kind.tractor {
        article.number(tr!("Tractor beams"), tractor.beams.into());
        article.number(tr!("Tractor range"), length(tractor.range));
    }
    article.number(tr!("Forcefield radius"), length(kind.forcefield));
    article.number(tr!("Detector range"), length(kind.detector));
    article.number(tr!("Seconds to cloak"), kind.cloak.map_or(0.0, |it| seconds(it.reveal_ticks)));
    article.number(tr!("Metal a second"), kind.produces.metal as f32);
    article.number(tr!("Energy supplied"), kind.produces.energy as f32);
    article.number(tr!("Science a second"), kind.produces.science as f32);
    article.number(tr!("Builds metal a second"), kind.factory as f32);
    article.number(tr!("Repairs hull a second"), length(kind.repair));
    article.number(
        tr!("Berths in its fleet"),
        kind.flagship.as_ref().map_or(0, |it| it.berths) as f32,
    );
    article.number(tr!("Berths for passengers"), kind.cargo as f32);
}

fn add_links(article: &mut Article, rules: &Rules, kind: &ShipType) {
    let ship = |name: &str| Topic::Ship(name.into());
    let [best, worst] = counters(rules, kind);
    article.link(tr!("Strong against"), best.into_iter().map(ship));
    article.link(tr!("Weak against"), worst.into_iter().map(ship));
    let abilities = kind.behaviour_specs.iter().filter_map(|it| it.ability.as_ref());
    article.link(tr!("Abilities"), abilities.map(|it| Topic::Ability(it.name.clone())));
    article.link(
        tr!("Unlocked by"),
        kind.blueprint.iter().filter_map(|it| it.needs.clone()).map(Topic::Upgrade),
    );
    let upgrades = rules.upgrades.iter().filter(|it| it.ships.contains(&kind.name));
    article.link(tr!("Its own upgrades"), upgrades.map(|it| Topic::Upgrade(it.name.clone())));
    let complement = kind.flagship.iter().flat_map(|it| &it.complement);
    article.link(tr!("Its usual fleet"), complement.map(|it| ship(&it.ship)));
    let splits = kind.behaviour_specs.iter().filter(|it| it.behaviour == "split");
    article.link(
        tr!("Leaves behind"),
        splits.filter_map(|it| settings::read(&it.settings)["ship"].as_str().map(ship)),
    );
    let prize = settings::prizes(rules).remove(&kind.name).unwrap_or_default();
    let text = |key| prize[key].as_str().filter(|it| !it.is_empty()).map(String::from);
    article.link(
        tr!("Gives"),
        text("flagship").map(Topic::Ship).into_iter().chain(text("upgrade").map(Topic::Upgrade)),
    );
    let resources = yields(kind).map(|it| it.0).chain(kind.resource_cost.keys().map(|it| &**it));
    let resources = std::collections::BTreeSet::from_iter(resources);
    article.link(tr!("Resources"), resources.into_iter().map(|it| Topic::Resource(it.into())));
    article.see(CONCEPTS.iter().filter(|it| (it.concerns)(kind)).map(|it| it.title));
}
