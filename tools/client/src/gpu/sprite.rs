//! The instance data that is sent to the GPU for each object.

use bytemuck::{Pod, Zeroable};
use egui::{Color32, Pos2, Vec2};

/// One drawn instance. The GPU interpolates its position and facing between two steps, so it is
/// written only once per step.
///
/// A shot [stretches](Self::stretch) from its gun to its target. Its `shape` is its weapon's look,
/// and its `health` and `shield` are how much of the way it has flown at each end of the step.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Sprite {
    pub(crate) from: [f32; 2],
    pub(crate) to: [f32; 2],
    /// The facing at the start and at the end of the step, as unit vectors times 127.
    pub(crate) facing: [[i8; 2]; 2],
    pub(crate) radius: f32,
    pub(crate) colour: [u8; 3],
    /// The fraction of the ship's shield that remains, out of 255.
    pub(crate) shield: u8,
    /// A cell of the atlas with a [`GRAIN`](Self::GRAIN) and a [`STYLE`](Self::STYLE), or a [`Glow`].
    pub(crate) shape: u16,
    /// The fraction of the ship's hull, or of a glow's lifetime, that remains, out of 255.
    pub(crate) health: u8,
    pub(crate) flags: u8,
}

/// A kind of light effect. `glows.frag` numbers the kinds in the same order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Glow {
    /// A tractor beam [stretches](Sprite::stretch) from `from` to `to` instead of moving.
    Tractor,
    Forcefield,
    Wormhole,
    Explosion,
    Warp,
    /// The burst of a shell or a missile.
    Blast,
    /// The light of many shots, from far away. Its `health` is its brightness.
    Glare,
}

impl Sprite {
    pub(crate) const SELECTED: u8 = 1;
    pub(crate) const THRUSTING: u8 = 2;
    pub(crate) const UNFINISHED: u8 = 4;
    pub(crate) const HIT: u8 = 8;
    pub(crate) const CLOAKED: u8 = 16;
    pub(crate) const SHIELD_HIT: u8 = 32;
    /// The ship's gun has a target.
    pub(crate) const ENGAGED: u8 = 64;
    pub(crate) const WRECK: u8 = 128;

    /// The unit in `shape` of a random number from 0 to 3. It varies how bright a distant ship is,
    /// so that a crowd does not merge into one flat colour.
    pub(crate) const GRAIN: u16 = 1 << 10;
    /// The unit in `shape` of the hull's style.
    pub(crate) const STYLE: u16 = 1 << 12;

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

    /// Makes this a line that ends at one ship and starts at another, or else where it does now.
    /// `facing` then holds how far each end moves in the step, so that the line stays attached.
    pub(crate) fn stretch(&mut self, start: Option<&Self>, end: &Self) {
        let motion = |ship: &Self| [0, 1].map(|axis| (ship.to[axis] - ship.from[axis]) as i8);
        (self.from, self.to) = (start.map_or(self.from, |it| it.to), end.to);
        self.facing = [start.map_or([0; 2], motion), motion(end)];
    }

    /// The position at which the sprite is drawn when the fraction `phase` of a step has elapsed.
    #[inline]
    pub(crate) fn at(&self, phase: f32) -> Pos2 {
        let ([x, y], [to_x, to_y]) = (self.from, self.to);
        Pos2::new(x + (to_x - x) * phase, y + (to_y - y) * phase)
    }

    #[inline]
    pub(crate) fn pack_facing(unit: Vec2) -> [i8; 2] {
        [(unit.x * 127.0) as i8, (unit.y * 127.0) as i8]
    }

    #[inline]
    pub(crate) fn first_facing(&self) -> Vec2 {
        Vec2::new(self.facing[0][0].into(), self.facing[0][1].into()) * (1.0 / 127.0)
    }

    /// Half the drawn width of a hull, in points. `hulls.vert` uses the same formula.
    pub(crate) fn drawn_size(&self, zoom: f32) -> f32 {
        let shrunk = if self.radius < 30.0 { (zoom * 3.0).clamp(0.62, 1.0) } else { 1.0 };
        (self.radius * zoom * 1.3).max(0.6 + 1.15 * self.radius.sqrt().min(12.0) * shrunk)
    }
}

const _: () = assert!(phalanx_sim::limits::MAX_SHIP_TYPES <= Sprite::GRAIN as u32);
