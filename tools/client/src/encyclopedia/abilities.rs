//! The article on an ability, and what behaviours do in words.

use egui::Context;
use phalanx_sim::{Ability, BehaviourSpec, Rules, ShipType};
use serde_json::Value;

use super::article::{Article, number, seconds};
use super::{Topic, settings};
use crate::assets::{title, translate};
use crate::units::length;

/// Each type that has the ability `name`, with its own version of it.
pub(super) fn users<'a>(
    rules: &'a Rules,
    name: &str,
) -> impl Iterator<Item = (&'a ShipType, &'a BehaviourSpec)> {
    rules.ship_types.iter().filter_map(move |kind| {
        let has_name = |it: &&BehaviourSpec| it.ability.as_ref().is_some_and(|it| it.name == name);
        Some((kind, kind.behaviour_specs.iter().find(has_name)?))
    })
}

pub(super) fn article(ctx: &Context, rules: &Rules, name: &str) -> Option<Article> {
    let mut article = Article::default();
    article.say(translate(ctx, &users(rules, name).next()?.1.ability.as_ref()?.description));
    for (kind, spec) in users(rules, name) {
        let Some(Ability { cooldown_ticks, range, metal, .. }) = spec.ability else { continue };
        let mut sentences = vec![effect(ctx, spec)];
        sentences.extend(
            range.map(|it| tr!("It is aimed, up to {range} away.", range = number(length(it)))),
        );
        sentences.extend((metal > 0).then(|| tr!("Each use costs {metal} metal.", metal)));
        sentences.push(tr!(
            "It is ready again after {seconds} seconds.",
            seconds = number(seconds(cooldown_ticks))
        ));
        article.say(tr!(
            "{ship}: {effect}",
            ship = title(ctx, &kind.name),
            effect = sentences.join(" ")
        ));
    }
    article.link(tr!("Used by"), users(rules, name).map(|it| Topic::ship(it.0)));
    Some(article)
}

/// A mod's behaviour is a script, so only its name and its settings can be given.
pub(super) fn effect(ctx: &Context, spec: &BehaviourSpec) -> String {
    let own = settings::read(&spec.settings);
    let [ships, radius, damage] =
        ["ships", "radius", "damage"].map(|key| number(settings::number(&own, key)));
    let get = |key| number(settings::number(&own, key));
    let period = number(seconds(spec.period_ticks.unwrap_or(0)));
    match &*spec.behaviour {
        "aura" => tr!(
            "Every {period} s it heals up to {ships} allies within {radius} by {heal}.",
            period,
            ships,
            radius,
            heal = get("heal")
        ),
        "barrage" => tr!(
            "It deals {damage} damage to up to {ships} enemies within {radius} of the aim.",
            damage,
            ships,
            radius
        ),
        "boost" => boost(ctx, &own),
        "bounty" => {
            tr!("Whoever destroys it earns {amounts}.", amounts = list(ctx, &own["pays"], ""))
        }
        "decay" => tr!("Every {period} s it loses {damage} hull.", period, damage),
        "jump" => tr!("It moves the ship to the aim at once.").into(),
        "mine" => tr!(
            "When an enemy comes within {trigger}, it deals {damage} damage to up to {ships} enemies within {radius}, and is destroyed.",
            trigger = get("trigger"),
            damage,
            ships,
            radius,
        ),
        "split" => tr!(
            "When it dies, it leaves {count} ships of the type {ship}.",
            count = get("count"),
            ship = translate(ctx, own["ship"].as_str().unwrap_or_default())
        ),
        "strike" => tr!("It deals {damage} damage to one enemy.", damage),
        "subvert" => tr!(
            "It takes over up to {ships} enemies within {radius} of the aim, each with a strength of at most {strength}.",
            ships,
            radius,
            strength = get("max_strength"),
        ),
        other => match (translate(ctx, other), list(ctx, &own, "")) {
            (name, values) if values.is_empty() => tr!("It has the behaviour {name}.", name),
            (name, values) => tr!("It has the behaviour {name}, with {values}.", name, values),
        },
    }
}

fn boost(ctx: &Context, own: &Value) -> String {
    let (changes, seconds) =
        (list(ctx, &own["boost"], "%"), number(settings::number(own, "seconds")));
    let effect = match settings::number(own, "radius") {
        0.0 => tr!("It gains {changes} for {seconds} seconds.", changes, seconds),
        radius => tr!(
            "Allies within {radius} gain {changes} for {seconds} seconds.",
            radius = number(radius),
            changes,
            seconds
        ),
    };
    match own["when"].as_str().unwrap_or_default().to_lowercase().as_str() {
        "arrival" => tr!("After a wormhole: {effect}", effect),
        "death" => tr!("When it dies: {effect}", effect),
        "hit" => tr!("When it is hit: {effect}", effect),
        "spawn" => tr!("When it is new: {effect}", effect),
        "timer" => tr!("At regular times: {effect}", effect),
        _ => effect,
    }
}

/// Lists the numbers of a record that are not zero, each before its name.
fn list(ctx: &Context, record: &Value, unit: &str) -> String {
    let amounts = settings::entries(record).into_iter().filter_map(|(name, value)| {
        let amount = value.as_f64().filter(|&it| it != 0.0)?;
        Some(format!("{}{unit} {}", number(amount as f32), translate(ctx, &name.replace('_', " "))))
    });
    Vec::from_iter(amounts).join(", ")
}
