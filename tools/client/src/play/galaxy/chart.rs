//! Where the planets are on the galaxy map, in the map's own coordinates.

use egui::{Pos2, Rect, Vec2, vec2};
use phalanx_sim::{PlanetKey, World};
use phalanx_space_war::Preview;

use crate::play::Camera;
use crate::units::float;

/// The most that the map is stretched along one axis to fill the screen.
const MAX_STRETCH: f32 = 1.8;
/// The space that is kept round the outermost planets for their labels, in points.
const PADDING: Vec2 = vec2(34.0, 24.0);
/// The most points between neighbours when the whole map is shown, and when it is zoomed in.
const MAX_FITTED_SPACING: f32 = 200.0;
const MAX_SPACING: f32 = 300.0;

#[derive(Default)]
pub(super) struct Chart {
    /// Each planet's place, in key order.
    places: Vec<(PlanetKey, Pos2)>,
    /// The size of the screen area that the places were stretched to suit.
    shape: Vec2,
    /// The median distance from a planet to the nearest other.
    spacing: f32,
}

impl Chart {
    /// Planets never move, so this does nothing unless their number or the `shape` has changed.
    pub(super) fn update(&mut self, world: &World, shape: Vec2) {
        if self.places.len() == world.planets().len() && self.shape == shape {
            return;
        }
        let mut places = Vec::from_iter(Preview::places(world).into_iter().map(float));
        let size = Rect::from_points(&places).size().max(Vec2::splat(1.0));
        let room = (shape - 2.0 * PADDING).max(Vec2::splat(1.0));
        let stretch = (room.x / room.y * size.y / size.x).clamp(1.0 / MAX_STRETCH, MAX_STRETCH);
        places.iter_mut().for_each(|at| at.x *= stretch);
        let nearest = |at: &Pos2| {
            places.iter().map(|it| it.distance(*at)).filter(|&it| it > 0.0).reduce(f32::min)
        };
        let sample = places.iter().step_by(places.len() / 512 + 1);
        let mut gaps = Vec::from_iter(sample.filter_map(nearest));
        gaps.sort_by(f32::total_cmp);
        let spacing = gaps.get(gaps.len() / 2).copied().unwrap_or(100.0);
        let places = world.planets().map(|it| it.key()).zip(places).collect();
        *self = Self { places, shape, spacing };
    }

    pub(super) fn places(&self) -> &[(PlanetKey, Pos2)] {
        &self.places
    }

    pub(super) fn place_of(&self, planet: PlanetKey) -> Option<Pos2> {
        let found = self.places.binary_search_by_key(&planet, |it| it.0).ok()?;
        Some(self.places[found].1)
    }

    pub(super) fn spacing(&self) -> f32 {
        self.spacing
    }

    pub(super) fn nearest_zoom(&self) -> f32 {
        MAX_SPACING / self.spacing
    }

    pub(super) fn bounds(&self) -> Rect {
        self.places.iter().fold(Rect::NOTHING, |bounds, it| bounds.union(Rect::from_pos(it.1)))
    }

    /// A camera for the whole `screen` that shows every planet within `room`.
    pub(super) fn fit(&self, room: Rect, screen: Rect) -> Camera {
        let mut fit = Camera::fitting(self.bounds(), room.shrink2(PADDING));
        fit.zoom = fit.zoom.min(MAX_FITTED_SPACING / self.spacing);
        Camera { centre: fit.in_world(screen.center()), rect: screen, ..fit }
    }
}
