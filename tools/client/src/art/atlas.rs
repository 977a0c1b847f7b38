//! The texture atlas, which holds an image of every ship type.

use egui::{ColorImage, Vec2};
use phalanx_sim::ShipType;

use super::shape::Shape;
use super::{hash_to_unit, seed_of};

const MAX_SIDE: usize = 2048;
const MAX_CELL: usize = 128;
/// The distance from a cell's centre to its edge, in shape units. The margin beyond 1 leaves room
/// for the outline.
const CELL_REACH: f32 = 1.25;
/// Tells the shader that a cell holds an image. A painted cell's first pixel has no outline.
const IMAGE_MARK: [u8; 4] = [0, 0, 1, 0];

/// A square grid with one cell per ship type, in the order of the rules. A pixel's four channels
/// are shade, team colour, outline and coverage. A cell that holds a mod's image has its
/// premultiplied colours instead, and starts with [`IMAGE_MARK`].
#[derive(Clone)]
pub(crate) struct Atlas {
    pub(crate) across: usize,
    cell: usize,
    pub(crate) pixels: Vec<[u8; 4]>,
}

impl Atlas {
    /// Paints each type from its silhouette.
    pub(crate) fn of(types: &[ShipType]) -> Self {
        let across = (types.len().saturating_sub(1).isqrt() + 1).next_power_of_two();
        let cell = MAX_CELL.min(MAX_SIDE / across);
        let side = across * cell;
        let mut pixels = vec![[0; 4]; side * side];
        for (place, ship) in types.iter().enumerate() {
            let (shape, corner) =
                (Shape::of(ship), (place / across * side + place % across) * cell);
            let unit = |pixel: usize| ((pixel as f32 + 0.5) / cell as f32 * 2.0 - 1.0) * CELL_REACH;
            // Every shape is symmetric, so paint half the rows and mirror them.
            for (y, x) in (0..cell / 2).flat_map(|y| (0..cell).map(move |x| (y, x))) {
                let pixel = paint(ship, &shape, Vec2::new(unit(x), unit(y)), cell as f32);
                pixels[corner + y * side + x] = pixel;
                pixels[corner + (cell - 1 - y) * side + x] = pixel;
            }
        }
        Self { across, cell, pixels }
    }

    /// The most pixels that an image in a cell has along either side.
    pub(super) fn image_side(&self) -> usize {
        (self.cell as f32 / CELL_REACH) as usize
    }

    /// Replaces the cell of one type by an image that [fits](Self::image_side).
    pub(super) fn set_image(&mut self, place: usize, image: &ColorImage) {
        let (side, cell) = (self.side(), self.cell);
        let corner = (place / self.across * side + place % self.across) * cell;
        (0..cell).for_each(|y| self.pixels[corner + y * side..][..cell].fill([0; 4]));
        let [left, top] = image.resolution().map(|length| (cell - length) / 2);
        for (y, row) in image.pixels().chunks(image.width()).enumerate() {
            let target = &mut self.pixels[corner + (top + y) * side + left..];
            target.iter_mut().zip(row).for_each(|(pixel, colour)| *pixel = colour.to_array());
        }
        self.pixels[corner] = IMAGE_MARK;
    }

    /// Whether the pixel at this index is in a cell that holds an image.
    pub(super) fn is_in_image(&self, at: usize) -> bool {
        let [x, y] = [at % self.side(), at / self.side()].map(|it| it - it % self.cell);
        self.pixels[y * self.side() + x] == IMAGE_MARK
    }

    pub(crate) fn side(&self) -> usize {
        self.across * self.cell
    }

    #[cfg(test)]
    fn coverage(&self, place: usize) -> Vec<bool> {
        let corner = (place / self.across * self.side() + place % self.across) * self.cell;
        let pixel = |at: usize| self.pixels[corner + at / self.cell * self.side() + at % self.cell];
        (0..self.cell * self.cell).map(|at| pixel(at)[3] > 127).collect()
    }
}

/// Computes one pixel of a ship: a bevelled hull with plates, stripes of team colour, and a lit
/// cockpit or core.
fn paint(ship: &ShipType, shape: &Shape, at: Vec2, cell: f32) -> [u8; 4] {
    let deepest = shape.folds(at).map(|fold| (shape.depth(fold), fold));
    let (depth, fold) = deepest.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((-1.0, at));
    let edge = |by: f32| (0.5 + by * cell / (2.0 * CELL_REACH)).clamp(0.0, 1.0);
    let slope = (shape.depth(fold + Vec2::new(-0.02, -0.008)) - depth) / 0.02;
    let plate = (fold * 4.0 + Vec2::new(fold.y * 2.0 + 8.0, 0.35)).floor();
    let wear = hash_to_unit(seed_of(&ship.name) ^ (plate.x * 16.0 + plate.y) as u32);
    let bevel = edge(0.09 - depth);
    let mut shade = 0.5 + 0.16 * wear + 0.2 * depth.min(0.5) + bevel * (0.06 + 0.26 * slope);
    shade *= 1.0 - 0.4 * edge(0.012 - (depth - 0.1).abs());
    let mut team = bevel.max(edge(0.06 - (fold.y - 0.24).abs())).max(f32::from(wear > 0.8));

    let lamp = if shape.spokes > 1 {
        at.length()
    } else {
        ((at - Vec2::new(0.2, 0.0)) * Vec2::new(0.8, 2.0)).length()
    };
    shade *= 1.0 - 0.65 * edge(0.22 - lamp);
    shade += edge(0.16 - lamp) * (1.0 - 2.0 * lamp - shade);
    team = team.max(edge(0.22 - lamp));
    [shade, team, (1.0 + depth / 0.16).clamp(0.0, 1.0), edge(depth)]
        .map(|share| (share * 255.0) as u8)
}

#[cfg(test)]
mod tests {
    use phalanx_engine::math::Fx;
    use phalanx_factions::base_game;
    use phalanx_mods::Scenario;

    use super::*;

    #[test]
    fn no_two_types_look_alike_even_if_they_were_given_no_silhouette() {
        let mut rules = Scenario::built_in("clash", &base_game()).unwrap().setup.rules;
        let plain = [("wasp", 90), ("moth", 90), ("hive", 0), ("nest", 0)];
        rules.ship_types.extend(
            plain.map(|(name, speed)| ShipType::new(name, Fx::ONE, Fx::int(speed), Fx::ONE)),
        );
        let atlas = Atlas::of(&rules.ship_types);
        let shapes: Vec<_> = (0..rules.ship_types.len()).map(|it| atlas.coverage(it)).collect();
        for (a, (ship, shape)) in rules.ship_types.iter().zip(&shapes).enumerate() {
            for (other, others) in rules.ship_types.iter().zip(&shapes).take(a) {
                let count = |is: fn(bool, bool) -> bool| {
                    shape.iter().zip(others).filter(|(a, b)| is(**a, **b)).count()
                };
                let (shared, either) = (count(|a, b| a && b), count(|a, b| a || b));
                assert!(shared * 100 < either * 88, "{} and {}", ship.name, other.name);
            }
        }
    }
}
