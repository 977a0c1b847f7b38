//! The light of massed fire. From far away single shots are too small to see, and this shows where
//! the fronts are, and whose fire is heavier along them.

use egui::{Color32, Pos2, Rect, Vec2};

use crate::gpu::{Glow, Sprite};

/// The least width of a cell on the screen, in points. A cell is less than twice as wide.
const CELL_POINTS: f32 = 11.0;
/// The most cells along either side of the area.
const MAX_CELLS: f32 = 400.0;
/// The glare fades in from this zoom downwards.
const MAX_ZOOM: f32 = 0.45;

/// Sums shots on a grid, which is fixed in the world so that it does not shimmer as the view pans.
pub(super) struct Glare {
    corner: Pos2,
    cell: f32,
    across: usize,
    zoom: f32,
    /// For each cell of the grid, its index in `lit` plus one, or zero if it has no shot.
    places: Vec<u32>,
    lit: Vec<Cell>,
}

/// The sums over the shots in one cell.
#[derive(Clone, Copy, Default)]
struct Cell {
    shots: u32,
    offset: Vec2,
    colour: [u32; 3],
}

impl Glare {
    pub(super) fn new(area: Rect, zoom: f32) -> Self {
        let cell =
            (CELL_POINTS / zoom).max(area.size().max_elem() / MAX_CELLS).log2().ceil().exp2();
        let corner = (area.min / cell).floor() * cell;
        let [across, down] = <[f32; 2]>::from((area.max - corner) / cell).map(|it| it as usize + 1);
        Self { corner, cell, across, zoom, places: vec![0; across * down], lit: Vec::new() }
    }

    #[inline]
    pub(super) fn add(&mut self, at: Pos2, colour: Color32) {
        let offset = at - self.corner;
        let (column, row) = ((offset.x / self.cell) as usize, (offset.y / self.cell) as usize);
        let Some(place) = self.places.get_mut(row * self.across + column) else { return };
        if *place == 0 {
            self.lit.push(Cell::default());
            *place = self.lit.len() as u32;
        }
        let cell = &mut self.lit[*place as usize - 1];
        (cell.shots, cell.offset) = (cell.shots + 1, cell.offset + offset);
        cell.colour.iter_mut().zip(colour.to_array()).for_each(|(sum, it)| *sum += u32::from(it));
    }

    pub(super) fn lit_cells(&self) -> usize {
        self.lit.len()
    }

    pub(super) fn shots(&self) -> u32 {
        self.lit.iter().map(|it| it.shots).sum()
    }

    pub(super) fn sprites(&self) -> Vec<Sprite> {
        let fade = (2.0 - 2.0 * self.zoom / MAX_ZOOM).min(1.0);
        let lit = self.lit.iter().filter(|_| fade > 0.0).map(|cell| {
            let (shots, [r, g, b]) =
                (cell.shots as f32, cell.colour.map(|it| (it / cell.shots) as u8));
            let (at, colour) = (self.corner + cell.offset / shots, Color32::from_rgb(r, g, b));
            let health = (255.0 * fade * shots / (shots + 10.0)) as u8;
            Sprite { health, ..Sprite::glow(Glow::Glare, at, at, 2.2 * self.cell, colour) }
        });
        lit.collect()
    }
}
