//! Conversions between the simulation's fixed-point numbers and the screen's floats.

use egui::{Pos2, pos2};
use phalanx_engine::math::{Fx, Vec2};
use phalanx_sim::limits::MAX_COORDINATE;

#[inline]
pub(crate) fn length(exact: Fx) -> f32 {
    exact.bits() as f32 * (1.0 / Fx::ONE.bits() as f32)
}

#[inline]
pub(crate) fn float(exact: Vec2) -> Pos2 {
    pos2(length(exact.x), length(exact.y))
}

/// Rounds a point to the nearest integer coordinates that a command may use.
pub(crate) fn exact(point: Pos2) -> Vec2 {
    let most = MAX_COORDINATE.trunc();
    let whole = |value: f32| (value.round() as i32).clamp(-most, most);
    Vec2::int(whole(point.x), whole(point.y))
}
