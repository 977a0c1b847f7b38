//! The input of every query: positions in columns, and the radii of some of their rows.

use std::ops::{Range, RangeInclusive};

use phalanx_engine::math::{Fx, Vec2};

/// How far from the origin a point may be, along either axis. The difference of any two coordinates
/// then fits the kernels' 32-bit arithmetic.
pub const MAX_COORDINATE: Fx = Fx::int(100_000);

/// The most rows that [`Points`] may have.
pub const MAX_POINTS: usize = 1 << 22;

/// The nearest point that is within [`MAX_COORDINATE`].
#[inline]
pub fn clamp_point(point: Vec2) -> Vec2 {
    let limit = MAX_COORDINATE.bits();
    let clamp = |part: Fx| Fx::from_bits(part.bits().clamp(-limit, limit));
    Vec2::new(clamp(point.x), clamp(point.y))
}

/// Positions, as one column for each axis.
#[derive(Clone, Copy, Debug)]
pub struct Points<'a> {
    pub(crate) x: &'a [Fx],
    pub(crate) y: &'a [Fx],
    /// It is empty if no row is an obstacle.
    pub(crate) obstacles: &'a [bool],
}

impl<'a> Points<'a> {
    /// Pairs two columns. The game must keep every coordinate within [`MAX_COORDINATE`], for
    /// example with [`clamp_point`].
    ///
    /// # Panics
    /// If the columns differ in length, or are longer than [`MAX_POINTS`]. With debug assertions,
    /// also if a coordinate is out of range.
    #[inline]
    pub fn new(x: &'a [Fx], y: &'a [Fx]) -> Self {
        assert!(x.len() == y.len(), "the columns of x and y differ in length");
        assert!(x.len() <= MAX_POINTS, "there are more than MAX_POINTS points");
        debug_assert!(is_in_range(x) && is_in_range(y), "a point is past MAX_COORDINATE");
        Self { x, y, obstacles: &[] }
    }

    /// Marks some rows as obstacles, such as those that are standing still. Separation then also
    /// gives each row's [overlap with obstacles](crate::Pushes::obstruction).
    ///
    /// # Panics
    /// If there is not one value for each row.
    #[inline]
    #[must_use]
    pub fn with_obstacles(self, obstacles: &'a [bool]) -> Self {
        assert!(obstacles.len() == self.len(), "the column of obstacles has the wrong length");
        Self { obstacles, ..self }
    }

    /// The number of rows.
    #[inline]
    pub fn len(self) -> usize {
        self.x.len()
    }

    /// Whether there are no rows.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.x.is_empty()
    }

    /// The position in a row.
    ///
    /// # Panics
    /// If there is no such row.
    #[inline]
    pub fn get(self, row: usize) -> Vec2 {
        Vec2::new(self.x[row], self.y[row])
    }
}

fn is_in_range(column: &[Fx]) -> bool {
    column.iter().all(|it| it.bits().unsigned_abs() <= MAX_COORDINATE.bits().unsigned_abs())
}

/// Consecutive rows of some [`Points`] that are the centres of circles with one radius.
#[derive(Clone, Debug)]
pub struct Circles {
    pub(crate) rows: Range<usize>,
    pub(crate) radius: Fx,
    pub(crate) is_fixed: bool,
}

impl Circles {
    /// The allowed radii.
    pub const RADIUS: RangeInclusive<Fx> = Fx::ratio(1, 4)..=Fx::int(4_000);

    /// Circles that push others and are pushed.
    ///
    /// # Panics
    /// If the radius is outside [`RADIUS`](Self::RADIUS).
    #[inline]
    pub fn new(rows: Range<usize>, radius: Fx) -> Self {
        assert!(Self::RADIUS.contains(&radius), "a radius is outside Circles::RADIUS");
        Self { rows, radius, is_fixed: false }
    }

    /// Sets whether the circles are fixed, as buildings are. A fixed circle pushes others, and gets
    /// no push itself.
    #[inline]
    #[must_use]
    pub fn fixed(self, is_fixed: bool) -> Self {
        Self { is_fixed, ..self }
    }
}
