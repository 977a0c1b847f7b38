//! Finds a place for each label of the galaxy map, where it covers no planet and no other label.

use egui::{Align2, Pos2, Rect, Vec2, vec2};

/// The least space between two labels.
const GAP: f32 = 1.0;
/// The distance between the rings of places that a label may take round its planet.
const RING_STEP: f32 = 13.0;
/// A label that is this near a second planet could be taken for that planet's.
const DOUBT: f32 = 6.0;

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
    /// How many rings of places it may try. Those of the first ring touch its planet.
    pub(super) rings: usize,
    /// Where it was in the last frame. It stays there if it can, so that labels do not flicker.
    pub(super) last: Option<Spot>,
}

pub(super) struct Placed {
    pub(super) rect: Rect,
    pub(super) spot: Spot,
    /// Whether it takes a line to tell which planet the label belongs to.
    pub(super) needs_line: bool,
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

    pub(super) fn place(&mut self, request: &Request) -> Option<Placed> {
        let &Request { centre, size, sides, rings, last } = request;
        let reach = 2.0 * self.radius + DOUBT + 2.0 * GAP + rings as f32 * RING_STEP;
        let around = Rect::from_center_size(centre, 2.0 * size).expand(reach);
        let planets = Vec::from_iter(self.planets.iter().filter(|&&it| around.contains(it)));
        let labels = Vec::from_iter(self.taken.iter().filter(|it| it.intersects(around)));
        let is_clear = |rect: Rect| {
            (self.room.contains_rect(rect) || !self.room.contains(centre))
                && planets.iter().all(|&&it| rect.distance_to_pos(it) > self.radius)
                && labels.iter().all(|it| !it.intersects(rect.expand(GAP)))
        };
        let is_plain = |rect: Rect| {
            planets
                .iter()
                .all(|&&it| it == centre || rect.distance_to_pos(it) > self.radius + DOUBT)
        };
        let clear_in = |ring| {
            let spots = last.filter(|it| it.ring == ring).into_iter();
            let spots = spots.chain(sides.map(|side| Spot { side, ring }));
            spots
                .map(|spot| (spot.rect(centre, self.radius, size), spot))
                .filter(|it| is_clear(it.0))
        };
        let best_in =
            |ring| clear_in(ring).find(|it| is_plain(it.0)).or_else(|| clear_in(ring).next());
        let (rect, spot) = (0..rings).find_map(best_in)?;
        let needs_line = spot.ring > 0 || !is_plain(rect);
        self.taken.push(rect);
        Some(Placed { rect, spot, needs_line })
    }
}
