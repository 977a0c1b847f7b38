//! Divides the match screen into regions, and stacks panels in them so that no two overlap.

use egui::{Align2, Area, Id, Rect, ScrollArea, Ui, Vec2, pos2, vec2};

use super::{BOTTOM_PANEL_HEIGHT, COLUMN_WIDTH, MARGIN, TOP_BAR_HEIGHT};
use crate::play::Play;

/// The width of the column at the left.
pub(in crate::play) const LEFT_COLUMN_WIDTH: f32 = 224.0;
/// The widest that a panel between the columns gets.
const MAX_CENTRE_WIDTH: f32 = 440.0;
/// The space between two panels of one region.
const GAP: f32 = 4.0;
/// A panel that would get less height than this is left out.
const MIN_HEIGHT: f32 = 12.0;

/// A part of the screen in which panels are stacked, in the order in which they are shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::play) enum Region {
    /// The left column, downwards from the top bar.
    Left,
    /// The right column, downwards from the top bar.
    Right,
    /// Between the columns, downwards from the top bar.
    Top,
    /// Between the columns, upwards from the bottom panels.
    Bottom,
}

impl Region {
    /// The number of the column whose height this region's panels share.
    fn column(self) -> usize {
        match self {
            Self::Left => 0,
            Self::Top | Self::Bottom => 1,
            Self::Right => 2,
        }
    }
}

/// The space that is left on the screen in this frame.
pub(in crate::play) struct Regions {
    /// Everything between the top bar and the bottom panels.
    body: Rect,
    /// What is left of each column.
    unused: [Rect; 3],
    /// The most height that one panel gets in each column.
    limits: [f32; 3],
    /// The heights that this frame's panels would take if there were room, by column.
    wanted: [Vec<f32>; 3],
    /// What was left of the middle column at the end of the last frame.
    free: Rect,
    /// What the panels that stay for long leave of the middle column.
    map: Rect,
}

impl Default for Regions {
    fn default() -> Self {
        Self {
            body: Rect::NOTHING,
            unused: [Rect::NOTHING; 3],
            limits: [f32::INFINITY; 3],
            wanted: Default::default(),
            free: Rect::NOTHING,
            map: Rect::NOTHING,
        }
    }
}

impl Regions {
    /// Starts a frame. `top` is the lower edge of the top bar.
    pub(super) fn begin(&mut self, screen: Rect, top: f32) {
        self.free = self.unused[Region::Top.column()];
        self.body = body(screen, top);
        self.unused = columns(self.body);
        for (limit, wanted) in self.limits.iter_mut().zip(&mut self.wanted) {
            *limit = fair_limit(std::mem::take(wanted), self.body.height());
        }
    }

    /// The rectangle between the columns and the bars, whatever panels are in it.
    pub(in crate::play) fn middle(&self, screen: Rect) -> Rect {
        let top = (self.body.top() - MARGIN).clamp(TOP_BAR_HEIGHT, 3.0 * TOP_BAR_HEIGHT);
        let top = if self.body.is_finite() { top } else { TOP_BAR_HEIGHT };
        columns(body(screen, top))[Region::Top.column()]
    }

    /// The part of the [middle](Self::middle) that no panel covered in the last frame.
    pub(in crate::play) fn free(&self, screen: Rect) -> Rect {
        let middle = self.middle(screen);
        Some(middle.intersect(self.free)).filter(Rect::is_positive).unwrap_or(middle)
    }

    /// Gives the galaxy map what is left of the middle. Later panels are brief, and may cover it.
    pub(super) fn reserve_for_map(&mut self) {
        self.map = self.unused[Region::Top.column()];
    }

    /// The part of the middle that the galaxy map fits in. It is at least half as high.
    pub(in crate::play) fn map(&self, screen: Rect) -> Rect {
        let middle = self.middle(screen);
        let left = middle.with_min_y(self.map.top().min(middle.center().y).max(middle.top()));
        if self.map.is_finite() { left } else { middle }
    }

    /// The most space that the next panel of a region may take.
    fn room(&self, region: Region) -> Rect {
        let unused = self.unused[region.column()];
        let height = unused.height().min(self.limits[region.column()]);
        let size = vec2(unused.width().min(MAX_CENTRE_WIDTH), height);
        anchor(region).align_size_within_rect(size, unused)
    }

    fn take(&mut self, region: Region, height: f32, wanted: f32) {
        let unused = &mut self.unused[region.column()];
        match region {
            Region::Bottom => unused.max.y -= height + GAP,
            _ => unused.min.y += height + GAP,
        }
        self.wanted[region.column()].push(wanted);
    }
}

fn body(screen: Rect, top: f32) -> Rect {
    Rect::from_min_max(
        pos2(screen.left(), top) + Vec2::splat(MARGIN),
        screen.max - vec2(MARGIN, BOTTOM_PANEL_HEIGHT + MARGIN),
    )
}

fn columns(body: Rect) -> [Rect; 3] {
    let (left, right) = (body.left() + LEFT_COLUMN_WIDTH, body.right() - COLUMN_WIDTH);
    let middle = body.with_min_x(left + MARGIN).with_max_x(right - MARGIN);
    [body.with_max_x(left), middle, body.with_min_x(right)]
}

fn anchor(region: Region) -> Align2 {
    match region {
        Region::Left => Align2::LEFT_TOP,
        Region::Right => Align2::RIGHT_TOP,
        Region::Top => Align2::CENTER_TOP,
        Region::Bottom => Align2::CENTER_BOTTOM,
    }
}

/// The height to which the tallest panels must be cut for all of them to fit in `room`.
fn fair_limit(mut wanted: Vec<f32>, room: f32) -> f32 {
    wanted.sort_by(f32::total_cmp);
    let mut left = room - GAP * wanted.len().saturating_sub(1) as f32;
    for (place, &height) in wanted.iter().enumerate() {
        let share = left / (wanted.len() - place) as f32;
        if height > share {
            return share.floor();
        }
        left -= height;
    }
    f32::INFINITY
}

impl Play {
    /// Shows a panel after those that `region` already has in this frame. `add` draws its own
    /// frame, and may use `ui.available_width()`. If a column's panels do not all fit, the tallest
    /// are cut to equal heights and scroll. Returns `None` if there is no room at all.
    pub(in crate::play) fn panel<R>(
        &mut self,
        ui: &Ui,
        region: Region,
        name: &str,
        add: impl FnOnce(&mut Self, &mut Ui) -> R,
    ) -> Option<R> {
        let room = self.hud.regions.room(region);
        if room.height() < MIN_HEIGHT || room.width() <= 0.0 {
            // Ask for some room, so that the others make way in the next frame.
            self.hud.regions.wanted[region.column()].push(3.0 * MIN_HEIGHT);
            return None;
        }
        let area =
            Area::new(Id::unique(name)).fade_in(false).accessible_name(crate::text::term(name));
        let shown = area.anchor(anchor(region), Vec2::ZERO).constrain_to(room).show(ui, |ui| {
            ui.set_max_width(room.width());
            ui.spacing_mut().item_spacing.y = GAP;
            let list = ScrollArea::vertical().max_height(room.height());
            list.min_scrolled_height(room.height()).show(ui, |ui| add(self, ui))
        });
        let (height, list) = (shown.response.rect.height(), shown.inner);
        self.hud.regions.take(region, height, list.content_size.y);
        Some(list.inner)
    }
}
