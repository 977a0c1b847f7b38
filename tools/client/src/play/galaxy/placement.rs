//! Finds a place for each label of the galaxy map, where it covers no planet and no other label.

use egui::{Align2, Pos2, Rect, Vec2, vec2};

/// The least space between two labels.
const GAP: f32 = 1.0;
/// The distance between the rings of places that a label may take round its planet.
const RING_STEP: f32 = 13.0;
/// How many rings a label tries if it must be shown. Any other label touches its planet.
const FAR_RINGS: usize = 5;

/// The sides of a planet, in the order in which a label tries them.
pub(super) type Sides = [Align2; 8];

pub(super) const BELOW_FIRST: Sides = [
    Align2::CENTER_BOTTOM,
    Align2::CENTER_TOP,
    Align2::RIGHT_CENTER,
    Align2::LEFT_CENTER,
    Align2::RIGHT_BOTTOM,
    Align2::LEFT_BOTTOM,
    Align2::RIGHT_TOP,
    Align2::LEFT_TOP,
];

pub(super) const ABOVE_FIRST: Sides = [
    Align2::CENTER_TOP,
    Align2::RIGHT_CENTER,
    Align2::LEFT_CENTER,
    Align2::RIGHT_TOP,
    Align2::LEFT_TOP,
    Align2::CENTER_BOTTOM,
    Align2::RIGHT_BOTTOM,
    Align2::LEFT_BOTTOM,
];

/// Where a label is, relative to its planet.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Spot {
    side: Align2,
    ring: usize,
}

impl Spot {
    /// Whether the label is so far from its planet that it needs a line to it.
    pub(super) fn is_far(self) -> bool {
        self.ring > 0
    }

    fn rect(self, centre: Pos2, radius: f32, size: Vec2) -> Rect {
        let way = vec2(self.side.x().to_sign(), self.side.y().to_sign()).normalized();
        let reach = radius + 2.0 * GAP + self.ring as f32 * RING_STEP;
        self.side.flipped().anchor_size(centre + way * reach, size)
    }
}

/// What a label asks for.
pub(super) struct Request {
    pub(super) centre: Pos2,
    pub(super) size: Vec2,
    pub(super) sides: Sides,
    pub(super) may_be_far: bool,
    /// Where it was in the last frame. It stays there if it can, so that labels do not flicker.
    pub(super) last: Option<Spot>,
}

/// Gives out places to labels, first come, first served.
pub(super) struct Placer {
    planets: Vec<Pos2>,
    /// The radius of a planet, with whatever is drawn round it.
    radius: f32,
    /// The part of the screen between the panels. A label of a planet in it stays in it.
    room: Rect,
    taken: Vec<Rect>,
}

impl Placer {
    pub(super) fn new(planets: Vec<Pos2>, radius: f32, room: Rect) -> Self {
        Self { planets, radius, room, taken: Vec::new() }
    }

    pub(super) fn place(&mut self, request: &Request) -> Option<(Rect, Spot)> {
        let &Request { centre, size, sides, may_be_far, last } = request;
        let rings = if may_be_far { FAR_RINGS } else { 1 };
        let reach = 2.0 * self.radius + 4.0 * GAP + rings as f32 * RING_STEP;
        let around = Rect::from_center_size(centre, 2.0 * size).expand(reach);
        let planets = Vec::from_iter(self.planets.iter().filter(|&&it| around.contains(it)));
        let labels = Vec::from_iter(self.taken.iter().filter(|it| it.intersects(around)));
        let is_clear = |rect: Rect| {
            (self.room.contains_rect(rect) || !self.room.contains(centre))
                && planets.iter().all(|&&it| rect.distance_to_pos(it) > self.radius)
                && labels.iter().all(|it| !it.intersects(rect.expand(GAP)))
        };
        let spots = (0..rings).flat_map(|ring| sides.map(|side| Spot { side, ring }));
        let spots = last.filter(|it| !it.is_far()).into_iter().chain(spots);
        let mut places = spots.map(|spot| (spot.rect(centre, self.radius, size), spot));
        let found = places.find(|it| is_clear(it.0))?;
        self.taken.push(found.0);
        Some(found)
    }
}
