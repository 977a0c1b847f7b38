//! A ship type's silhouette, as a signed distance field.

use std::f32::consts::TAU;

use egui::Vec2;
use egui::emath::Rot2;
use phalanx_engine::math::Fx;
use phalanx_sim::{ShipType, Silhouette};

use super::{hash_to_unit, seed_of};
use crate::units::{float, length};

/// A polygon that is mirrored about the x axis and repeated around the centre, once per spoke. Its
/// coordinates are between -1 and 1.
pub(super) struct Shape {
    /// The upper half, from nose to tail, starting and ending on the axis.
    half: Vec<Vec2>,
    pub(super) spokes: u8,
}

impl Shape {
    pub(super) fn of(ship: &ShipType) -> Self {
        let (mut half, spokes) = match &ship.silhouette {
            Some(Silhouette { outline, spokes, .. }) => {
                let scale = |&point| float(point).to_vec2() / length(Silhouette::REACH);
                (outline.iter().map(scale).collect(), *spokes)
            }
            None => generate_silhouette(ship),
        };
        let ends =
            [half.first(), half.last()].map(|end| Vec2::new(end.map_or(0.0, |it| it.x), 0.0));
        half.insert(0, ends[0]);
        half.push(ends[1]);
        half.dedup();
        Self { half, spokes }
    }

    /// Rotates a point into the frame of each spoke in turn, and mirrors it into the upper half.
    pub(super) fn folds(&self, at: Vec2) -> impl Iterator<Item = Vec2> + use<> {
        let turn = Rot2::from_angle(TAU / f32::from(self.spokes));
        let turned = std::iter::successors(Some(at), move |&at| Some(turn * at));
        turned.take(self.spokes.into()).map(|at| Vec2::new(at.x, at.y.abs()))
    }

    /// The signed distance from a mirrored point to the edge of one spoke. It is positive inside
    /// and negative outside.
    pub(super) fn depth(&self, at: Vec2) -> f32 {
        let (mut nearest, mut is_inside) = (f32::MAX, false);
        for edge in self.half.windows(2) {
            let (span, from_start) = (edge[1] - edge[0], at - edge[0]);
            let along = (from_start.dot(span) / span.length_sq()).clamp(0.0, 1.0);
            nearest = nearest.min((from_start - span * along).length_sq());
            let straddles = (edge[0].x > at.x) != (edge[1].x > at.x);
            is_inside ^= straddles && from_start.y < span.y * from_start.x / span.x;
        }
        if is_inside { nearest.sqrt() } else { -nearest.sqrt() }
    }
}

/// Generates a silhouette from the type's name, for a type that does not define one.
fn generate_silhouette(ship: &ShipType) -> (Vec<Vec2>, u8) {
    let seed = seed_of(&ship.name);
    let dice = |number: u32| hash_to_unit(seed ^ (number << 24));
    if ship.speed == Fx::ZERO {
        let (tip, waist) = (0.1 + 0.2 * dice(1), 0.15 + 0.3 * dice(2));
        let arm = [(0.95, tip), (0.7, tip), (0.3 + 0.3 * dice(3), waist), (-0.2, 0.3)];
        return (arm.map(Vec2::from).into(), 3 + (dice(4) * 4.0) as u8);
    }
    let (shoulder, span) = (0.15 + 0.2 * dice(1), 0.6 + 0.35 * dice(2));
    let wing = -0.1 + 0.6 * dice(3);
    let half = [
        (0.7 + 0.3 * dice(4), 0.0),
        (0.2, shoulder),
        (wing, span),
        (wing - 0.4, span),
        (-0.4, 0.25),
        (-0.9, 0.15 + 0.35 * dice(5)),
        (-0.7, 0.0),
    ];
    (half.map(Vec2::from).into(), 1)
}
