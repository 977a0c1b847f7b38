//! What is written and drawn beside the planets of the galaxy map.
//!
//! Labels are placed in order of importance, and one that finds no room is left out until the
//! player zooms in.

use std::collections::BTreeMap;
use std::sync::Arc;

use egui::text::{LayoutJob, TextFormat, TextWrapping};
use egui::{Color32, FontId, Galley, Painter, Pos2, Rect, Ui, Vec2, vec2};
use phalanx_factions::landmarks;
use phalanx_sim::{FleetKey, PlanetKey, PlanetView, World};

use super::knowledge::{Knowledge, Sight};
use super::placement::{ABOVE_FIRST, BELOW_FIRST, Placed, Placer, Request, Spot};
use super::symbols::Symbol;
use crate::look::{DANGER, FAINT, INSET_BACKGROUND, ORDER, Palette, TEXT, words};
use crate::play::Play;

/// The width and height of a symbol.
const SYMBOL_SIZE: f32 = 15.0;
/// The most symbols in one label. A player's fleets share one symbol if there are more.
const MAX_SYMBOLS: usize = 4;
/// How many rings of places round a planet are tried for a symbol, and for a text as a last resort.
const SYMBOL_RINGS: usize = 5;
const TEXT_RINGS: usize = 3;
/// The most planets whose text is given a place. Each search takes time in proportion to the map.
const MAX_TEXTS: usize = 300;
const MAX_TEXT_WIDTH: f32 = 130.0;
/// Texts are given widths that are multiples of this, so that changing digits seldom move a label.
const WIDTH_STEP: f32 = 4.0;

/// The kinds of label, from the most important.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::play) enum Kind {
    Fleets,
    Countdown,
    Markers,
    /// The name and the strengths.
    Caption,
    /// The strengths alone, where the caption has no room.
    Strengths,
    /// The name of a planet at which no strength is known.
    Name,
}

/// A label that has a place on the screen.
pub(in crate::play) struct Label {
    pub(in crate::play) planet: PlanetKey,
    pub(in crate::play) kind: Kind,
    pub(in crate::play) rect: Rect,
    spot: Spot,
    needs_line: bool,
    content: Content,
}

enum Content {
    Lines(Vec<Arc<Galley>>),
    Badges(Vec<Badge>),
}

/// A symbol, with the number of things that it stands for if there are several.
pub(in crate::play) struct Badge {
    pub(in crate::play) symbol: Symbol,
    colour: Color32,
    count: Option<Arc<Galley>>,
    /// The viewer's fleets that a click on it selects.
    pub(in crate::play) fleets: Vec<FleetKey>,
}

impl Badge {
    fn new(painter: &Painter, symbol: Symbol, colour: Color32, count: usize) -> Self {
        let write =
            || painter.layout_no_wrap(count.to_string(), FontId::proportional(11.0), colour);
        Self { symbol, colour, count: (count > 1).then(write), fleets: Vec::new() }
    }

    fn width(&self) -> f32 {
        SYMBOL_SIZE + self.count.as_ref().map_or(0.0, |it| it.size().x + 1.0)
    }
}

impl Content {
    fn size(&self) -> Vec2 {
        match self {
            Self::Badges(all) => vec2(all.iter().map(Badge::width).sum(), SYMBOL_SIZE),
            Self::Lines(lines) => {
                let width = lines.iter().map(|it| it.size().x).fold(0.0, f32::max);
                let height = lines.iter().map(|it| it.size().y).sum();
                vec2((width / WIDTH_STEP).ceil() * WIDTH_STEP, height)
            }
        }
    }
}

impl Label {
    /// Its symbols, each with the part of the screen that it covers.
    pub(in crate::play) fn badges(&self) -> impl Iterator<Item = (Rect, &Badge)> {
        let all = if let Content::Badges(all) = &self.content { &all[..] } else { &[] };
        all.iter().scan(self.rect.left(), |left, badge| {
            let rect = self.rect.with_min_x(*left).with_max_x(*left + badge.width());
            *left = rect.right();
            Some((rect, badge))
        })
    }
}

impl Play {
    /// Places this frame's labels. `room` is the part of the screen between the panels.
    pub(super) fn place_labels(&mut self, ui: &Ui, world: &World, room: Rect) {
        let (painter, galaxy) = (ui.painter(), &self.galaxy);
        let last =
            BTreeMap::from_iter(galaxy.labels.iter().map(|it| ((it.planet, it.kind), it.spot)));
        let on_screen = |key| galaxy.on_screen(key).filter(|&at| self.camera.rect.contains(at));
        let centres = world.planets().filter_map(|it| galaxy.on_screen(it.key())).collect();
        let (mut placer, mut labels) =
            (Placer::new(centres, galaxy.outer_radius(), room), Vec::new());
        let mut add = |planet: PlanetKey, kind: Kind, content: Content, rings: usize| {
            let request = Request {
                centre: on_screen(planet)?,
                size: content.size(),
                sides: if kind < Kind::Caption { ABOVE_FIRST } else { BELOW_FIRST },
                rings,
                last: last.get(&(planet, kind)).copied(),
            };
            let Placed { rect, spot, needs_line } = placer.place(&request)?;
            labels.push(Label { planet, kind, rect, spot, needs_line, content });
            Some(())
        };
        for (planet, badges) in self.fleet_badges(painter, world) {
            add(planet, Kind::Fleets, Content::Badges(badges), SYMBOL_RINGS);
        }
        for (planet, text) in self.countdowns() {
            let lines = vec![line(painter, &[(text, DANGER)], 12.0)];
            add(planet, Kind::Countdown, Content::Lines(lines), SYMBOL_RINGS);
        }
        for (planet, badges) in self.marker_badges(painter, world) {
            add(planet, Kind::Markers, Content::Badges(badges), SYMBOL_RINGS);
        }
        let size = if galaxy.radius() > 14.0 { 13.5 } else { 11.0 };
        let in_view = self.by_importance(world).filter(|it| on_screen(it.0.key()).is_some());
        let mut waiting = Vec::from_iter(in_view.take(MAX_TEXTS));
        for rings in [1, TEXT_RINGS] {
            waiting.retain(|&(planet, known)| {
                let ink = if known.sight == Sight::Seen { TEXT } else { FAINT };
                let name = line(painter, &[(planet.name().into(), ink)], size);
                let mut add = |kind, lines| add(planet.key(), kind, Content::Lines(lines), rings);
                let placed = match strengths(painter, known, size - 0.5) {
                    Some(numbers) => add(Kind::Caption, vec![name, numbers.clone()])
                        .or_else(|| add(Kind::Strengths, vec![numbers])),
                    None => add(Kind::Name, vec![name]),
                };
                placed.is_none()
            });
        }
        self.galaxy.labels = labels;
    }

    fn by_importance<'a>(
        &self,
        world: &'a World,
    ) -> impl Iterator<Item = (PlanetView<'a>, Knowledge)> + use<'a> {
        let mut all = Vec::from_iter(world.planets().map(|it| (it, self.knowledge(it))));
        let homes = self.homes(world);
        all.sort_by_cached_key(|(planet, known)| {
            let has_fleet = self.hud.fleets.reports().iter().any(|it| it.planet == planet.key());
            let is_landmark =
                has_fleet || planet.key() == self.planet || homes.contains_key(&planet.key());
            let is_contested = known.friendly > 0 && known.hostile > 0;
            let is_frontier = known.sight == Sight::Seen && known.hostile > 0;
            (!is_contested, !is_landmark, !is_frontier, known.sight == Sight::Unexplored)
        });
        all.into_iter()
    }

    /// The symbols of the visible fleets, by planet. The viewer's come first.
    fn fleet_badges(&self, painter: &Painter, world: &World) -> BTreeMap<PlanetKey, Vec<Badge>> {
        let mut own = BTreeMap::<PlanetKey, Vec<FleetKey>>::new();
        for report in self.hud.fleets.reports().iter().filter(|it| it.ships > 0) {
            own.entry(report.planet).or_default().push(report.fleet);
        }
        let mut badges = BTreeMap::<PlanetKey, Vec<Badge>>::new();
        for (planet, fleets) in own {
            let sharing = if fleets.len() < MAX_SYMBOLS { 1 } else { fleets.len() };
            badges.entry(planet).or_default().extend(fleets.chunks(sharing).map(|fleets| {
                let badge =
                    Badge::new(painter, Symbol::Fleet, self.palette.of(self.viewer), fleets.len());
                Badge { fleets: fleets.into(), ..badge }
            }));
        }
        let mut others = BTreeMap::<_, usize>::new();
        let foreign = world.fleets().filter(|it| Some(it.faction()) != self.viewer);
        for ship in foreign.filter_map(|it| it.flagship()).filter(|&it| self.sees_ship(it)) {
            *others.entry((ship.planet().key(), ship.faction())).or_default() += 1;
        }
        for ((planet, faction), count) in others {
            let row = badges.entry(planet).or_default();
            row.push(Badge::new(painter, Symbol::Fleet, self.palette.of(faction), count));
            row.truncate(MAX_SYMBOLS + 2);
        }
        badges
    }

    /// The symbols of the markers, by planet. Markers that look the same share one.
    fn marker_badges(&self, painter: &Painter, world: &World) -> BTreeMap<PlanetKey, Vec<Badge>> {
        let mut counts = BTreeMap::<_, usize>::new();
        let known = self.viewer.map(|own| landmarks::known(world, own)).unwrap_or_default();
        for (_, marker) in self.markers(world) {
            let landmark = known.iter().find(|it| it.place == marker.place);
            let symbol = landmark.map_or(Symbol::Flag, |it| Symbol::of(it.kind));
            let colour =
                if landmark.is_some() { symbol.colour() } else { self.colour(marker.colour) };
            let colour = colour.to_array();
            *counts.entry((marker.place.planet, symbol, colour)).or_default() += 1;
        }
        let mut badges = BTreeMap::<PlanetKey, Vec<Badge>>::new();
        for ((planet, symbol, [r, g, b, _]), count) in counts {
            let row = badges.entry(planet).or_default();
            if row.len() < MAX_SYMBOLS {
                row.push(Badge::new(painter, symbol, Color32::from_rgb(r, g, b), count));
            }
        }
        badges
    }

    /// For each planet at which something is announced, the text for the earliest.
    pub(super) fn countdowns(&self) -> BTreeMap<PlanetKey, String> {
        let mut all = Vec::from_iter(self.hud.notices.all());
        all.sort_by_key(|notice| std::cmp::Reverse(notice.due));
        let text = |notice: &phalanx_sim::Notification| {
            let left = words::countdown(notice.due, self.snapshot.tick())?;
            let topic = words::title(&notice.topic);
            Some((notice.planet?, tr!("{topic} in {left}", topic, left)))
        };
        all.into_iter().filter_map(text).collect()
    }

    pub(super) fn draw_labels(&self, painter: &Painter) {
        for label in &self.galaxy.labels {
            if let Some(at) = self.galaxy.on_screen(label.planet).filter(|_| label.needs_line) {
                let end = label.rect.clamp(at);
                let start = at + (end - at).normalized() * self.galaxy.radius();
                painter.line_segment([start, end], (1.2, TEXT.gamma_multiply(0.8)));
            }
        }
        for label in &self.galaxy.labels {
            // The backing hides the wormholes that pass behind the label.
            painter.rect_filled(label.rect, 3, INSET_BACKGROUND.gamma_multiply(0.6));
            if let Content::Lines(lines) = &label.content {
                let mut top = label.rect.top();
                for line in lines {
                    let corner = Pos2::new(label.rect.center().x - line.size().x / 2.0, top);
                    painter.galley(corner, line.clone(), TEXT);
                    top += line.size().y;
                }
            }
            label.badges().for_each(|(rect, badge)| self.draw_badge(painter, rect, badge));
        }
    }

    fn draw_badge(&self, painter: &Painter, rect: Rect, badge: &Badge) {
        let is_chosen = badge.fleets.iter().any(|it| self.chosen.choice.fleets().contains(it));
        if is_chosen {
            let fill = ORDER.gamma_multiply(0.2);
            painter.rect(rect, 3, fill, (1.0, ORDER), egui::StrokeKind::Inside);
        }
        let colour = if is_chosen { Color32::WHITE } else { badge.colour };
        let centre = rect.left_center() + vec2(SYMBOL_SIZE / 2.0, 0.0);
        badge.symbol.paint(painter, centre, SYMBOL_SIZE / 2.0 - 1.2, colour);
        if let Some(count) = &badge.count {
            let corner = centre + vec2(SYMBOL_SIZE / 2.0 - 1.0, -count.size().y / 2.0);
            painter.galley(corner, count.clone(), colour);
        }
    }
}

/// The strengths of the viewer's side and of its enemies, if either is known to have any.
fn strengths(painter: &Painter, known: Knowledge, size: f32) -> Option<Arc<Galley>> {
    let doubt = if known.sight == Sight::Seen { "" } else { "?" };
    let friendly = (words::short(known.friendly), Palette::friend(0));
    let hostile = (words::short(known.hostile) + doubt, Palette::foe(0));
    match (known.friendly, known.hostile) {
        (0, 0) => None,
        (_, 0) => Some(line(painter, &[friendly], size)),
        (0, _) => Some(line(painter, &[hostile], size)),
        _ => Some(line(painter, &[friendly, (" : ".into(), FAINT), hostile], size)),
    }
}

fn line(painter: &Painter, pieces: &[(String, Color32)], size: f32) -> Arc<Galley> {
    let wrap = TextWrapping::truncate_at_width(MAX_TEXT_WIDTH);
    let mut job = LayoutJob { wrap, ..LayoutJob::default() };
    for (text, colour) in pieces {
        job.append(text, 0.0, TextFormat::simple(FontId::proportional(size), *colour));
    }
    painter.layout_job(job)
}
