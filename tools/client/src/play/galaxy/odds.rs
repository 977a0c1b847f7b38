//! The odds of sending the selected ships to a planet, from what the viewer knows.

use egui::{Color32, Rect, RichText, Sense, Ui, vec2};
use phalanx_sim::{Order, PlanetKey, PlanetView, TICKS_PER_SECOND};

use super::knowledge::{Knowledge, Sight};
use crate::look::{DANGER, FAINT, ORDER, Palette, WARNING, words};
use crate::play::{Play, trails};
use crate::units::{float, length};

/// The most planets on the way that are named.
const MAX_DANGERS: usize = 4;
/// The most selected ships at a planet whose journeys are timed.
const TIMED_SAMPLE: usize = 32;

#[derive(Debug, PartialEq)]
pub(in crate::play) struct Odds {
    /// The strength of the selected ships that can get there, and of the side's others there.
    pub(in crate::play) friendly: u64,
    pub(in crate::play) target: Knowledge,
    /// The planets on the way that are unexplored, or had enemies when they were last seen.
    pub(in crate::play) dangers: Vec<(PlanetKey, Knowledge)>,
    /// The longest journey in wormholes, and in seconds.
    pub(in crate::play) hops: u32,
    pub(in crate::play) seconds: f32,
    /// The ships aboard the selected transports. The world does not tell their strength.
    passengers: usize,
    /// Whether some of the selected ships have no route.
    pub(super) is_cut_off: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::play) enum Verdict {
    Unknown,
    /// The selected ships are not enough by themselves, but they have passengers.
    DependsOnPassengers,
    Unopposed,
    Overwhelming,
    Favourable,
    Even,
    Poor,
    Hopeless,
}

impl Odds {
    pub(in crate::play) fn verdict(&self) -> Verdict {
        match self.friendly.saturating_mul(100).checked_div(self.target.hostile) {
            _ if self.target.sight == Sight::Unexplored => Verdict::Unknown,
            None => Verdict::Unopposed,
            Some(250..) => Verdict::Overwhelming,
            Some(130..) => Verdict::Favourable,
            Some(_) if self.passengers > 0 => Verdict::DependsOnPassengers,
            Some(77..) => Verdict::Even,
            Some(40..) => Verdict::Poor,
            Some(_) => Verdict::Hopeless,
        }
    }
}

impl Verdict {
    fn describe(self) -> (&'static str, Color32) {
        match self {
            Self::Unknown => (tr!("Unknown odds: send a scout first"), WARNING),
            Self::DependsOnPassengers => (tr!("The odds depend on the passengers"), WARNING),
            Self::Unopposed => (tr!("No known enemies"), ORDER),
            Self::Overwhelming => (tr!("Overwhelming odds in your favour"), ORDER),
            Self::Favourable => (tr!("Good odds"), ORDER),
            Self::Even => (tr!("Even odds"), WARNING),
            Self::Poor => (tr!("Poor odds"), DANGER),
            Self::Hopeless => (tr!("Hopeless odds"), DANGER),
        }
    }
}

impl Play {
    /// The odds at `target` for the selected ships, if they get there by the order `travel`. It is
    /// `None` if none of them can move.
    pub(in crate::play) fn odds(&self, target: PlanetView<'_>, travel: Order) -> Option<Odds> {
        let world = target.world();
        let slowest = self.chosen.slowest_speed(world).map(length)?;
        let (routes, known) = (trails::routes(world, self.viewer, travel)?, self.knowledge(target));
        let has_transports = self.chosen.kinds(world).any(|it| it.cargo > 0);
        let transports = self.chosen.ships(world).take_while(|_| has_transports);
        let mut odds = Odds {
            friendly: known.friendly,
            target: known,
            dangers: Vec::new(),
            hops: 0,
            seconds: 0.0,
            passengers: transports.map(|it| it.passengers()).sum(),
            is_cut_off: false,
        };
        for part in self.chosen.parts.iter().filter(|it| it.planet != target.key()) {
            let strength = self.chosen.mobile_strength_at(world, part.planet);
            let Some(first) = routes.next_gate(part.planet).filter(|_| strength > 0) else {
                odds.is_cut_off |= strength > 0;
                continue;
            };
            odds.friendly += strength;
            let mobile =
                part.sample(world, TIMED_SAMPLE).filter(|it| it.ship_type().speed.bits() > 0);
            let to_gate = mobile.map(|it| float(it.position()).distance(float(first.at)));
            let (mut distance, mut gate) = (to_gate.fold(0.0, f32::max), first);
            while let Some((planet, next)) = world.planet(gate.to).zip(routes.next_gate(gate.to)) {
                let entrance = planet.gates().iter().find(|it| it.wormhole == gate.wormhole);
                distance += entrance.map_or(0.0, |it| float(it.at).distance(float(next.at)));
                let known = self.knowledge(planet);
                let is_danger = known.hostile > 0 || known.sight == Sight::Unexplored;
                if is_danger && odds.dangers.iter().all(|it| it.0 != planet.key()) {
                    odds.dangers.push((planet.key(), known));
                }
                gate = next;
            }
            odds.hops = odds.hops.max(routes.hops(part.planet).unwrap_or(0));
            odds.seconds = odds.seconds.max(distance / slowest);
        }
        odds.dangers.sort_by_key(|it| std::cmp::Reverse(it.1.hostile));
        Some(odds)
    }

    /// Shows the odds as a part of a planet's tooltip.
    pub(super) fn describe_odds(&self, ui: &mut Ui, target: PlanetView<'_>, odds: &Odds) {
        let (verdict, colour) = odds.verdict().describe();
        ui.label(RichText::new(verdict).size(16.0).color(colour));
        let on_the_way =
            odds.dangers.iter().fold(0_u64, |sum, it| sum.saturating_add(it.1.hostile));
        if on_the_way > odds.friendly / 2 {
            ui.label(RichText::new(tr!("The way there is dangerous")).size(16.0).color(DANGER));
        }
        let (own, theirs) = (words::count(odds.friendly), words::count(odds.target.hostile));
        if odds.target.hostile > 0 && odds.passengers > 0 {
            let count = odds.passengers;
            ui.label(tr!(
                "Strength {own} against {theirs}. Passengers not counted: {count}",
                own,
                theirs,
                count
            ));
        } else if odds.target.hostile > 0 {
            balance(ui, odds.friendly, odds.target.hostile);
            ui.label(tr!("Strength {own} against {theirs}", own, theirs));
        }
        if let Sight::Remembered(tick) = odds.target.sight {
            let text = tr!("Last seen {age} ago, so this may be wrong.", age = self.age(tick));
            ui.colored_label(WARNING, text);
        }
        let time = words::clock((odds.seconds * TICKS_PER_SECOND as f32) as u64);
        match odds.hops {
            0 => {}
            1 => _ = ui.weak(tr!("One wormhole away, about {time}", time)),
            hops => _ = ui.weak(tr!("{hops} wormholes away, about {time}", hops, time)),
        }
        if odds.is_cut_off {
            ui.colored_label(DANGER, tr!("Some of the selected ships have no route there."));
        }
        for (key, known) in odds.dangers.iter().take(MAX_DANGERS) {
            let planet = target.world().planet(*key).map_or("", |it| it.name());
            let strength = words::count(known.hostile);
            let text = match known.sight {
                Sight::Seen => tr!("On the way: {strength} at {planet}", strength, planet),
                Sight::Remembered(tick) => {
                    let age = self.age(tick);
                    tr!("On the way: {strength} at {planet}, {age} ago", strength, planet, age)
                }
                Sight::Unexplored => tr!("On the way: {planet}, which is unexplored", planet),
            };
            let is_deadly = known.hostile > odds.friendly / 2;
            ui.colored_label(if is_deadly { DANGER } else { WARNING }, text);
        }
        if let more @ 1.. = odds.dangers.len().saturating_sub(MAX_DANGERS) {
            ui.colored_label(FAINT, tr!("and {more} more", more));
        }
    }

    /// The game time that has passed since `tick`.
    pub(super) fn age(&self, tick: u64) -> String {
        words::clock(self.snapshot.tick().saturating_sub(tick))
    }
}

/// Draws a bar that the two sides share by their strengths.
fn balance(ui: &mut Ui, friendly: u64, hostile: u64) {
    let (bar, _) = ui.allocate_exact_size(vec2(220.0, 7.0), Sense::hover());
    let share = friendly as f32 / (friendly as f32 + hostile as f32);
    let (ours, theirs) = bar.split_left_right_at_fraction(share);
    ui.painter().rect_filled(ours, 1, Palette::friend(0));
    ui.painter().rect_filled(theirs, 1, Palette::foe(0));
    ui.painter().rect_filled(
        Rect::from_center_size(bar.center(), vec2(1.5, 11.0)),
        0,
        Color32::WHITE,
    );
}
