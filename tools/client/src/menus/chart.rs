//! A small map of a galaxy, with each faction's home.

use egui::{Align2, FontId, Rect, Sense, Ui, Vec2, pos2, vec2};
use phalanx_space_war::Preview;

use crate::look::{self, Palette, widgets, words};
use crate::play::Camera;

const LABEL_SIZE: f32 = 12.0;

pub(crate) fn chart(ui: &mut Ui, chart: Option<&Preview>, size: Vec2) {
    let (response, painter) = ui.allocate_painter(size, Sense::hover());
    painter.rect_filled(response.rect, 4, look::INSET_BACKGROUND);
    let Some(chart) = chart.filter(|chart| !chart.planets.is_empty()) else { return };
    let planets = Vec::from_iter(chart.planets.iter().map(|&[x, y]| pos2(x as f32, y as f32)));
    let room = response.rect.shrink2(vec2(36.0, 28.0));
    let camera = Camera::fitting(Rect::from_points(&planets), room);
    let at = |place: u16| planets.get(usize::from(place)).map(|&at| camera.on_screen(at));
    for link in &chart.links {
        painter.line(link.iter().filter_map(|&end| at(end)).collect(), (1.0, look::LINE));
    }
    let radius = (16.0 / (chart.planets.len() as f32).sqrt()).clamp(1.5, 6.0);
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
        painter.circle_filled(at, radius + 2.5, colour);
        let (name, below) = (words::capital(&home.name), at + vec2(0.0, radius + 4.0));
        let text = painter.layout_no_wrap(name.clone(), FontId::proportional(LABEL_SIZE), colour);
        let room = Align2::CENTER_TOP.anchor_size(below, text.size());
        // Allies' homes are close together, so leave out a name that would overlap another.
        if labelled.iter().all(|other| !other.intersects(room)) {
            widgets::shadowed_text(&painter, below, Align2::CENTER_TOP, &name, LABEL_SIZE, colour);
            labelled.push(room);
        }
    }
}
