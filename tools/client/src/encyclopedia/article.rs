//! An article's content, and the articles that are short.

use egui::Context;
use phalanx_sim::{Boost, Resource, Rules, ShipType, TICKS_PER_SECOND};

use super::concepts::{self, CONCEPTS};
use super::topic::ENERGY;
use super::{Topic, abilities, settings, ships};
use crate::assets::translate;
use crate::look::words;
use crate::units::length;

#[derive(Default)]
pub(super) struct Article {
    pub(super) paragraphs: Vec<String>,
    /// Labels and their values.
    pub(super) facts: Vec<(&'static str, String)>,
    /// Headings and the topics under them.
    pub(super) links: Vec<(&'static str, Vec<Topic>)>,
}

impl Article {
    /// Returns `None` if the rules have no such thing.
    pub(super) fn of(ctx: &Context, rules: &Rules, topic: &Topic) -> Option<Self> {
        match topic {
            Topic::Concept(title) => concept(rules, title),
            Topic::Ship(name) => Some(ships::article(ctx, rules, rules.ship_type(name)?)),
            Topic::Upgrade(name) => upgrade(ctx, rules, name),
            Topic::Ability(name) => abilities::article(ctx, rules, name),
            Topic::Hack(name) => hack(ctx, rules, name),
            Topic::Resource(name) => resource(ctx, rules, name),
            Topic::Modifier(name) => modifier(ctx, rules, name),
        }
    }

    pub(super) fn say(&mut self, text: impl Into<String>) {
        self.paragraphs.extend(Some(text.into()).filter(|it| !it.is_empty()));
    }

    /// Adds a fact, unless its value is zero.
    pub(super) fn number(&mut self, label: &'static str, value: f32) {
        self.facts.extend((value != 0.0).then(|| (label, number(value))));
    }

    /// Adds a heading, unless it has no topics.
    pub(super) fn link(&mut self, heading: &'static str, topics: impl IntoIterator<Item = Topic>) {
        let topics = Vec::from_iter(topics);
        self.links.extend((!topics.is_empty()).then_some((heading, topics)));
    }

    pub(super) fn link_ships(
        &mut self,
        heading: &'static str,
        rules: &Rules,
        is_wanted: impl Fn(&ShipType) -> bool,
    ) {
        self.link(heading, rules.ship_types.iter().filter(|it| is_wanted(it)).map(Topic::ship));
    }

    pub(super) fn see(&mut self, concepts: impl IntoIterator<Item = &'static str>) {
        self.link(tr!("See also"), concepts.into_iter().map(Topic::Concept));
    }

    fn boost(&mut self, boost: Boost) {
        let Boost { hull, armour, speed, range, damage, .. } = boost;
        let all = [
            (tr!("Hull and shield"), hull),
            (tr!("Armour"), armour),
            (tr!("Speed"), speed),
            (tr!("Range"), range),
            (tr!("Damage"), damage),
        ];
        self.facts.extend(
            all.into_iter().filter(|it| it.1 != 0).map(|(label, it)| (label, format!("{it:+}%"))),
        );
    }
}

/// Writes a number with at most one decimal.
pub(super) fn number(value: f32) -> String {
    if value >= 1000.0 {
        words::count(value.round() as u64)
    } else {
        ((value * 10.0).round() / 10.0).to_string()
    }
}

pub(super) fn seconds(ticks: u16) -> f32 {
    f32::from(ticks) / TICKS_PER_SECOND as f32
}

fn concept(rules: &Rules, title: &str) -> Option<Article> {
    let (concept, mut article) =
        (CONCEPTS.iter().find(|it| it.title == title)?, Article::default());
    concept.paragraphs.iter().for_each(|&text| article.say(tr!(text)));
    article.link_ships(tr!("Ships and structures"), rules, concept.concerns);
    if title == concepts::HACKING {
        article.link(tr!("Hacks"), settings::hacks(rules).into_iter().map(|it| Topic::Hack(it.0)));
    } else if title == concepts::ECONOMY {
        let resources = [Resource::METAL, ENERGY, Resource::SCIENCE];
        article.link(tr!("Resources"), resources.map(|it| Topic::Resource(it.into())));
    }
    article.see(concept.related.iter().copied());
    Some(article)
}

fn upgrade(ctx: &Context, rules: &Rules, name: &str) -> Option<Article> {
    let (upgrade, mut article) = (rules.upgrade(name).ok()?, Article::default());
    article.say(translate(ctx, &upgrade.description));
    if upgrade.is_prize {
        article.say(tr!("It is a prize, which science cannot buy."));
    } else {
        article.number(tr!("Science"), upgrade.science as f32);
    }
    article.boost(upgrade.boost);
    article.link(tr!("Needs"), upgrade.needs.clone().map(Topic::Upgrade));
    let later = rules.upgrades.iter().filter(|it| it.needs.as_deref() == Some(name));
    article.link(tr!("Leads to"), later.map(|it| Topic::Upgrade(it.name.clone())));
    let needs_it =
        |it: &ShipType| it.blueprint.as_ref().is_some_and(|it| it.needs.as_deref() == Some(name));
    article.link_ships(tr!("Unlocks"), rules, needs_it);
    article.link_ships(tr!("Improves only"), rules, |it| upgrade.ships.contains(&it.name));
    let prizes = settings::prizes(rules);
    article.link_ships(tr!("Found in"), rules, |it| {
        prizes.get(&it.name).is_some_and(|it| it["upgrade"] == name)
    });
    article.see([if upgrade.is_prize { concepts::PRIZES } else { concepts::ECONOMY }]);
    Some(article)
}

fn hack(ctx: &Context, rules: &Rules, name: &str) -> Option<Article> {
    let (hack, mut article) = (settings::hacks(rules).remove(name)?, Article::default());
    article.say(translate(ctx, hack["description"].as_str().unwrap_or_default()));
    article.number(tr!("Cost"), settings::number(&hack, "cost"));
    article.number(tr!("Seconds"), settings::number(&hack, "seconds"));
    article.number(tr!("Reach in wormholes"), settings::number(&hack, "reach"));
    article.number(tr!("Response, in percent of the usual"), settings::number(&hack, "response"));
    article.link(tr!("Paid in"), [Topic::Resource(settings::hack_resource(rules))]);
    article.see([concepts::HACKING]);
    Some(article)
}

fn resource(ctx: &Context, rules: &Rules, name: &str) -> Option<Article> {
    let (mut article, economy) = (Article::default(), &rules.economy);
    let (text, start, max) = match name {
        Resource::METAL => (
            tr!("Metal buys ships and structures, and pays for repairs. A rich planet yields more of it.").into(),
            economy.start_metal,
            economy.max_metal,
        ),
        ENERGY => (
            tr!("Each ship uses energy for as long as it lives. You cannot build past your supply, so energy limits the size of your forces.").into(),
            0,
            0,
        ),
        Resource::SCIENCE => (tr!("Science buys upgrades, under Research.").into(), economy.start_science, 0),
        _ => rules.resource(name).map(|it| (translate(ctx, &it.description), it.start, it.max)).ok()?,
    };
    article.say(text);
    article.number(tr!("At the start"), start as f32);
    article.number(tr!("Most in store"), max as f32);
    article.link_ships(tr!("Yielded by"), rules, |it| ships::yields(it).any(|it| it.0 == name));
    article.link_ships(tr!("Needed for"), rules, |it| it.resource_cost.contains_key(name));
    article.see([if name == settings::hack_resource(rules) {
        concepts::HACKING
    } else {
        concepts::ECONOMY
    }]);
    Some(article)
}

fn modifier(ctx: &Context, rules: &Rules, name: &str) -> Option<Article> {
    let ((_, modifier), mut article) = (rules.modifier(name).ok()?, Article::default());
    article.say(translate(ctx, &modifier.description));
    if modifier.max_stacks > 1 {
        article.say(tr!(
            "A ship can have {count} stacks of it. The figures are for each.",
            count = modifier.max_stacks
        ));
    }
    if modifier.cloak.is_some() {
        article.say(tr!("It cloaks the ship."));
    }
    article.boost(modifier.boost);
    article.number(tr!("Detector range"), length(modifier.detector));
    article.see(
        (modifier.cloak.is_some() || modifier.detector.bits() > 0).then_some(concepts::STEALTH),
    );
    Some(article)
}
