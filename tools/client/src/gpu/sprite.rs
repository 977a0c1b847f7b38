//! What the GPU is told of each thing that it draws.

use bytemuck::{Pod, Zeroable};
use egui::{Color32, Pos2, Vec2};

/// One instance. The GPU moves and turns it between two steps, so it is written once a step.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Sprite {
    pub(crate) from: [f32; 2],
    pub(crate) to: [f32; 2],
    /// Unit vectors times 127: at the start of the step, and at its end.
    pub(crate) facing: [[i8; 2]; 2],
    pub(crate) radius: f32,
    pub(crate) colour: [u8; 3],
    /// The share of its shield that is left, out of 255.
    pub(crate) shield: u8,
    /// A cell of the atlas, or a [`Glow`].
    pub(crate) shape: u16,
    /// The share of its hull that is left, or of a glow's life.
    pub(crate) health: u8,
    pub(crate) flags: u8,
}

/// What is drawn as light, with no hull. `glows.frag` numbers them alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Glow {
    Shot,
    /// It spans from `from` to `to`, and does not move.
    Beam,
    Forcefield,
    Wormhole,
    Explosion,
    Warp,
}

impl Sprite {
    pub(crate) const SELECTED: u8 = 1;
    pub(crate) const THRUSTING: u8 = 2;
    pub(crate) const UNFINISHED: u8 = 4;
    pub(crate) const HIT: u8 = 8;

    pub(crate) fn glow(glow: Glow, from: Pos2, to: Pos2, radius: f32, colour: Color32) -> Self {
        Self {
            from: from.into(),
            to: to.into(),
            radius,
            colour: [colour.r(), colour.g(), colour.b()],
            shape: glow as u16,
            health: u8::MAX,
            ..Self::default()
        }
    }

    /// Where it is drawn when this share of a step has passed.
    #[inline]
    pub(crate) fn at(&self, phase: f32) -> Pos2 {
        Pos2::from(self.from).lerp(self.to.into(), phase)
    }

    #[inline]
    pub(crate) fn pack_facing(unit: Vec2) -> [i8; 2] {
        [(unit.x * 127.0) as i8, (unit.y * 127.0) as i8]
    }

    #[inline]
    pub(crate) fn first_facing(&self) -> Vec2 {
        Vec2::new(self.facing[0][0].into(), self.facing[0][1].into()) * (1.0 / 127.0)
    }

    /// Half the width that a hull is drawn at, in points. `hulls.vert` works it out alike.
    pub(crate) fn drawn_size(&self, zoom: f32) -> f32 {
        (self.radius * zoom * 1.3).max(0.6 + 1.15 * self.radius.sqrt().min(12.0))
    }
}
