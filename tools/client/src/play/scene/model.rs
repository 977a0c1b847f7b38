//! The sprite data that all ships of the same model share.

use egui::{Pos2, Vec2};
use phalanx_engine::math::Fx;
use phalanx_sim::{Badge, ShipRenderData, ShipView, TICKS_PER_SECOND};

use crate::gpu::Sprite;
use crate::units::{float, length};

/// A cache of the models that have been seen in one step.
#[derive(Default)]
pub(super) struct Models {
    all: Vec<Option<Model>>,
    /// The badges of each model that has any, with their stacks.
    pub(super) badges: Vec<Vec<(Badge, u8)>>,
}

#[derive(Clone, Copy)]
pub(super) struct Model {
    /// How far the ship can move in one tick.
    pub(super) stride: f32,
    pub(super) forcefield: f32,
    /// Whether the ship turns to face its target.
    pub(super) turns: bool,
    pub(super) is_cloaked: bool,
    /// The index of its badges in [`Models::badges`], if it has any.
    pub(super) badges: Option<usize>,
    /// The index of its type in the rules.
    pub(super) shape: u16,
    radius: f32,
    flags: u8,
    hull: Gauge,
    shield: Gauge,
}

/// Converts an amount to a fraction of its maximum, out of 255. If the maximum is zero, the result
/// is always 255.
#[derive(Clone, Copy)]
struct Gauge {
    scale: u64,
    floor: u8,
}

impl Models {
    #[inline]
    pub(super) fn of(&mut self, seen: &ShipRenderData<'_>) -> &Model {
        if self.all.len() <= seen.model {
            self.all.resize(seen.model + 1, None);
        }
        self.all[seen.model].get_or_insert_with(|| Model::of(seen.ship, &mut self.badges))
    }
}

impl Model {
    #[cold]
    fn of(ship: ShipView<'_>, all_badges: &mut Vec<Vec<(Badge, u8)>>) -> Self {
        let badges = ship.modifiers().filter_map(|(it, stacks)| Some((it.badge.clone()?, stacks)));
        let badges = Some(Vec::from_iter(badges)).filter(|it| !it.is_empty()).map(|badges| {
            all_badges.push(badges);
            all_badges.len() - 1
        });
        let (kind, stats) = (ship.ship_type(), ship.stats());
        let mut types = ship.planet().world().rules().ship_types.iter();
        Self {
            stride: length(stats.speed) / TICKS_PER_SECOND as f32,
            forcefield: if ship.is_finished() { length(kind.forcefield) } else { 0.0 },
            turns: kind.speed.bits() > 0 || kind.weapon.is_some() && !kind.station,
            is_cloaked: ship.is_cloaked(),
            badges,
            shape: types.position(|it| it.name == kind.name).unwrap_or(0) as u16,
            radius: length(kind.radius),
            flags: (Sprite::UNFINISHED * u8::from(!ship.is_finished()))
                | (Sprite::CLOAKED * u8::from(ship.is_cloaked())),
            hull: Gauge::of(stats.hull),
            shield: Gauge::of(stats.shield),
        }
    }

    /// Builds a stationary sprite for the ship. The caller sets its facing.
    #[inline]
    pub(super) fn sprite(
        &self,
        seen: &ShipRenderData<'_>,
        (colour, style): ([u8; 3], u8),
    ) -> Sprite {
        let at = float(seen.position).into();
        let (health, shield) = (self.hull.read(seen.hull), self.shield.read(seen.shield));
        let Self { radius, shape, flags, .. } = *self;
        let grain = (seen.key.number().wrapping_mul(0x9e37_79b1).wrapping_pow(2) >> 30) as u16;
        let shape = shape | (Sprite::GRAIN * grain) | (Sprite::STYLE * u16::from(style));
        let facing = [[0; 2]; 2];
        Sprite { from: at, to: at, facing, radius, colour, shield, shape, health, flags }
    }

    /// Ships start out facing the planet's centre, and fixed guns away from it.
    pub(super) fn first_facing(&self, at: Pos2) -> Vec2 {
        let outward =
            if self.turns && at != Pos2::ZERO { at.to_vec2().normalized() } else { Vec2::UP };
        if self.stride > 0.0 { -outward } else { outward }
    }
}

impl Gauge {
    fn of(whole: Fx) -> Self {
        let scale = (256_u64 << 32).checked_div(whole.wide().unsigned_abs());
        Self { scale: scale.unwrap_or(0), floor: if scale.is_some() { 0 } else { u8::MAX } }
    }

    #[inline]
    fn read(self, left: Fx) -> u8 {
        // `min` would be a call here, because the crate is optimised for size.
        let share = (left.wide() as u64).wrapping_mul(self.scale) >> 32;
        (if share > 255 { u8::MAX } else { share as u8 }) | self.floor
    }
}
