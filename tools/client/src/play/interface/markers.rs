//! Markers and areas: at their planet, on the minimap, and in the galaxy map's tooltips.

use egui::{Align2, Color32, Painter, Pos2, Rect, Shape, Ui, Vec2, vec2};
use phalanx_sim::{Content, Marker, PlanetKey, Widget, World};

use crate::assets;
use crate::look::widgets::shadowed_text;
use crate::look::words;
use crate::play::{Camera, Play, marks};
use crate::units::{float, length};

const IMAGE_SIZE: f32 = 36.0;
/// The most markers in the tooltip of a planet.
const MAX_LISTED: usize = 4;

impl Play {
    pub(in crate::play) fn markers<'a>(
        &self,
        world: &'a World,
    ) -> impl Iterator<Item = (&'a Widget, &'a Marker)> {
        world.widgets_for(self.viewer).filter_map(|widget| match &widget.content {
            Content::Marker(marker) => Some((widget, marker)),
            _ => None,
        })
    }

    pub(in crate::play) fn draw_markers(&self, ui: &Ui, world: &World) {
        let painter = ui.painter();
        for (widget, marker) in self.markers(world).filter(|it| it.1.place.planet == self.planet) {
            let (centre, radius) = (float(marker.place.at), length(marker.radius));
            let (at, colour) = (self.camera.on_screen(centre), self.colour(marker.colour));
            if radius > 0.0 {
                let edge = marks::circle(at, radius * self.camera.zoom);
                painter.add(Shape::convex_polygon(
                    edge,
                    colour.gamma_multiply(0.07),
                    (1.5, colour),
                ));
            }
            let mut reach = radius * self.camera.zoom;
            if let Some(texture) = marker.image.as_ref().and_then(|name| assets::texture(ui, name))
            {
                let size =
                    texture.resolution_vec2() * IMAGE_SIZE / texture.resolution_vec2().max_elem();
                let whole = Rect::from_min_size(Pos2::ZERO, Vec2::splat(1.0));
                painter.image(
                    texture.id(),
                    Rect::from_center_size(at, size),
                    whole,
                    Color32::WHITE,
                );
                reach = reach.max(size.y / 2.0);
            } else if radius == 0.0 {
                reach = 9.0;
                diamond(painter, at, reach, colour);
            }
            let (above, label) =
                (at - vec2(0.0, reach + 3.0), self.text_of(ui, widget, &marker.label));
            shadowed_text(
                painter,
                above,
                Align2::CENTER_BOTTOM,
                &words::capital(label),
                14.0,
                colour,
            );
        }
    }

    pub(in crate::play) fn draw_markers_on_minimap(
        &self,
        painter: &Painter,
        world: &World,
        map: &Camera,
    ) {
        for (_, marker) in self.markers(world).filter(|it| it.1.place.planet == self.planet) {
            let (at, colour) = (map.on_screen(float(marker.place.at)), self.colour(marker.colour));
            match length(marker.radius) * map.zoom {
                ..4.0 => diamond(painter, at, 4.0, colour),
                radius => {
                    _ = painter.circle(at, radius, colour.gamma_multiply(0.15), (1.0, colour))
                }
            }
        }
    }

    /// Lists a planet's markers in its tooltip.
    pub(in crate::play) fn list_markers(&self, ui: &mut Ui, world: &World, planet: PlanetKey) {
        let here = self.markers(world).filter(|(_, it)| it.place.planet == planet);
        for (widget, marker) in here.filter(|it| !it.1.label.is_empty()).take(MAX_LISTED) {
            let label = words::capital(self.text_of(ui, widget, &marker.label));
            ui.colored_label(self.colour(marker.colour), label);
        }
    }
}

fn diamond(painter: &Painter, at: Pos2, reach: f32, colour: Color32) {
    let corners = [Vec2::UP, Vec2::RIGHT, Vec2::DOWN, Vec2::LEFT].map(|way| at + way * reach);
    painter.add(Shape::convex_polygon(corners.into(), colour.gamma_multiply(0.3), (1.5, colour)));
}
