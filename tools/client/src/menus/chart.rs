//! A small map of a galaxy, with each faction's home.

use egui::{Align2, FontId, Rect, Sense, Ui, Vec2, pos2, vec2};
use phalanx_space_war::Preview;

use crate::look::{self, Palette, widgets};
use crate::play::Camera;

const LABEL_SIZE: f32 = 12.0;
/// A smaller map is only a thumbnail, and has no names.
const LEAST_LABELLED_HEIGHT: f32 = 100.0;

pub(crate) fn chart(ui: &mut Ui, chart: Option<&Preview>, size: Vec2) {
    let (rect, _) = ui.allocate_exact_size(size, Sense::hover());
    paint(ui, chart, rect);
}

pub(super) fn paint(ui: &Ui, chart: Option<&Preview>, rect: Rect) {
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 4, look::INSET_BACKGROUND);
    let Some(chart) = chart.filter(|chart| !chart.planets.is_empty()) else { return };
    let is_small = rect.height() < LEAST_LABELLED_HEIGHT;
    let planets = Vec::from_iter(chart.planets.iter().map(|&[x, y]| pos2(x as f32, y as f32)));
    let room = rect.shrink2(if is_small { Vec2::splat(5.0) } else { vec2(30.0, 22.0) });
    let camera = Camera::fitting(Rect::from_points(&planets), room);
    let at = |place: u16| planets.get(usize::from(place)).map(|&at| camera.on_screen(at));
    let line = (if is_small { 0.6 } else { 1.2 }, look::ACCENT.gamma_multiply(0.35));
    for link in &chart.links {
        painter.line(link.iter().filter_map(|&end| at(end)).collect(), line);
    }
    let radius = (rect.size().min_elem() / 16.0 / (planets.len() as f32).sqrt()).clamp(0.8, 6.0);
    for &planet in &planets {
        painter.circle_filled(camera.on_screen(planet), radius, look::FAINT);
    }
    let mut labelled = Vec::<Rect>::new();
    for (home, at) in chart.homes.iter().filter_map(|home| Some((home, at(home.planet)?))) {
        let colour = match (home.is_friendly, home.is_neutral) {
            (true, _) => Palette::friend(0),
            (_, true) => Palette::neutral(0),
            _ => Palette::foe(0),
        };
        // The home of a seat that nobody has taken is only a ring, and has no name.
        if home.is_in_reserve {
            if !is_small {
                painter.circle_stroke(at, radius + 2.5, (1.0, colour));
            }
            continue;
        }
        if is_small {
            painter.circle_filled(at, radius + 1.2, colour);
            continue;
        }
        painter.circle_filled(at, radius + 6.0, colour.gamma_multiply(0.2));
        painter.circle_filled(at, radius + 2.0, colour);
        let (name, below) = (look::faction_title(&home.name), at + vec2(0.0, radius + 5.0));
        let text = painter.layout_no_wrap(name.clone(), FontId::proportional(LABEL_SIZE), colour);
        let room = Align2::CENTER_TOP.anchor_size(below, text.size());
        // Allies' homes are close together, so leave out a name that would overlap another.
        if labelled.iter().all(|other| !other.intersects(room)) {
            widgets::shadowed_text(&painter, below, Align2::CENTER_TOP, &name, LABEL_SIZE, colour);
            labelled.push(room);
        }
    }
}
