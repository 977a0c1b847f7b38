//! The texture that holds the shapes of badges.

use std::f32::consts::TAU;

use egui::{Color32, ColorImage, Context, Rect, TextureHandle, TextureOptions, Vec2, pos2, vec2};
use phalanx_sim::BadgeShape;

const CELL: usize = 32;
const SHAPES: usize = BadgeShape::NAMES.len();
/// The distance from a cell's centre to its edge, in shape units. The margin holds the outline.
const REACH: f32 = 1.3;

/// Each shape in white with a dark outline, side by side.
#[derive(Clone)]
pub(crate) struct BadgeShapes(TextureHandle);

impl BadgeShapes {
    pub(crate) fn new(ctx: &Context) -> Self {
        let unit = |pixel: usize| (((pixel % CELL) as f32 + 0.5) / CELL as f32 * 2.0 - 1.0) * REACH;
        let pixels = (0..SHAPES * CELL * CELL).map(|at| {
            let (x, y) = (at % (SHAPES * CELL), at / (SHAPES * CELL));
            let depth = depth(BadgeShape::NAMES[x / CELL].1, vec2(unit(x), unit(y)));
            let cover = |depth: f32| ((0.5 + depth * 8.0).clamp(0.0, 1.0) * 255.0) as u8;
            let white = cover(depth);
            Color32::from_rgba_premultiplied(white, white, white, cover(depth + 0.2))
        });
        let image = ColorImage::new([SHAPES * CELL, CELL], pixels.collect());
        let options = TextureOptions::LINEAR.with_mipmap_mode(Some(egui::TextureFilter::Linear));
        Self(ctx.load_texture("badges", image, options))
    }

    /// The texture, and the part of it that holds `shape`.
    pub(crate) fn of(&self, shape: BadgeShape) -> (egui::TextureId, Rect) {
        let place = BadgeShape::NAMES.iter().position(|it| it.1 == shape).unwrap_or(0);
        let width = 1.0 / SHAPES as f32;
        (self.0.id(), Rect::from_min_size(pos2(place as f32 * width, 0.0), vec2(width, 1.0)))
    }
}

/// Roughly how far a point is inside a shape. It is negative outside.
fn depth(shape: BadgeShape, at: Vec2) -> f32 {
    let (x, y) = (at.x.abs(), at.y.abs());
    match shape {
        BadgeShape::Dot => 0.75 - at.length(),
        BadgeShape::Chevron => (0.24 - (at.y + 0.38 - 0.75 * x).abs() * 0.8).min(1.0 - x),
        BadgeShape::Diamond => (1.0 - x - y) * 0.7,
        BadgeShape::Cross => (0.3 - x.min(y)).min(0.92 - x.max(y)),
        BadgeShape::Star => {
            // Fold the point onto one side of the upper ray, and measure it against that edge.
            let (fifth, angle) = (TAU / 5.0, at.x.atan2(-at.y));
            let turn = ((angle + fifth / 2.0).rem_euclid(fifth) - fifth / 2.0).abs();
            let folded = Vec2::angled(turn) * at.length();
            (1.1 - folded.x) * 0.37 - folded.y * 0.93
        }
    }
}
