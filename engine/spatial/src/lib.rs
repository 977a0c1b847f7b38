//! Spatial queries for a deterministic game: what is near a point, and how to push crowds apart.
//!
//! | To | Use |
//! |---|---|
//! | Find the nearest points, or the nearest enemy, at any range | [`BoxTree`] |
//! | List the points within one fixed distance | [`Grid`] |
//! | Push overlapping circles apart | [`Separation`] |
//! | Write a SIMD loop of your own | [`lanes`] |
//!
//! The input is always [`Points`]: two columns of coordinates, as a
//! [`Table`](phalanx_engine::table::Table) holds them. A result names a point by its row. No result
//! depends on the processor or on the number of threads.
//!
//! Rebuild each structure on every tick that needs it. Keep it in the game's `Scratch`, so that it
//! reuses its memory.
//!
//! # Example
//!
//! Birds fly toward their nearest neighbours, and separation keeps them from colliding. In a game,
//! pass the tick's [`TickCtx`](phalanx_engine::TickCtx) in place of [`SingleThread`], and draw the
//! seed from its random stream.
//!
//! ```
//! use phalanx_engine::Kernels;
//! use phalanx_engine::math::{Fx, Vec2};
//! use phalanx_spatial::{BoxTree, Circles, Points, Query, QueryBuffer, Separation, SingleThread};
//!
//! const BIRDS: usize = 25;
//! let (radius, speed, sight) = (Fx::int(4), Fx::ratio(1, 2), Fx::int(500));
//! // The birds start in a square, 40 units apart.
//! let mut x: Vec<Fx> = (0..BIRDS as i32).map(|bird| Fx::int(bird % 5 * 40)).collect();
//! let mut y: Vec<Fx> = (0..BIRDS as i32).map(|bird| Fx::int(bird / 5 * 40)).collect();
//!
//! let (mut tree, mut buffer) = (BoxTree::default(), QueryBuffer::default());
//! let mut separation = Separation::default();
//! for tick in 0..300 {
//!     let birds = Points::new(&x, &y);
//!     tree.rebuild(Kernels::default(), birds, [0; BIRDS]);
//!     let flock = [Circles::new(0..BIRDS, radius)];
//!     let pushes = separation.run(&SingleThread::default(), birds, flock, tick);
//!
//!     let moved = (0..BIRDS).map(|bird| {
//!         let at = birds.get(bird);
//!         let is_other = |row: u32| row as usize != bird;
//!         let nearest = tree.nearest(Query::new(at, sight, 6), is_other, &mut buffer);
//!         let centre = Vec2::mean(nearest.map(|row| birds.get(row as usize))).unwrap_or(at);
//!         // A bird that already touches another stops closing in.
//!         let pace = if pushes.crowding[bird] > 0 { Fx::ZERO } else { speed };
//!         at + (centre - at).at_most(pace) + pushes.offset(bird).at_most(radius)
//!     });
//!     (x, y) = moved.map(|at| (at.x, at.y)).unzip();
//! }
//!
//! // Every bird now has a close neighbour, and none is on top of another.
//! let birds = Points::new(&x, &y);
//! for bird in 0..BIRDS {
//!     let others = (0..BIRDS).filter(|&other| other != bird);
//!     let gap = others.map(|other| (birds.get(other) - birds.get(bird)).length()).min().unwrap();
//!     assert!(radius < gap && gap < radius * 3, "{gap}");
//! }
//! ```

#![deny(clippy::float_arithmetic)]

pub mod lanes;

mod executor;
mod grid;
mod hash;
mod points;
mod separation;
mod tree;

pub use executor::{Executor, SingleThread};
pub use grid::Grid;
pub use points::{Circles, MAX_COORDINATE, MAX_POINTS, Points, clamp_point};
pub use separation::{Pushes, Separation};
pub use tree::{BoxTree, Leaf, Nearest, Query, QueryBuffer, Reach, TreePoint};
