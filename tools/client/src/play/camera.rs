//! What part of a planet, or of the galaxy, is in view.

use egui::{Pos2, Rect, Ui, Vec2, vec2};

use crate::settings::{Hotkey, Settings};

/// The speed of panning by key or at the window's edge, in points per second.
const PAN_SPEED: f32 = 1100.0;
const EDGE: f32 = 3.0;

#[derive(Clone, Copy)]
pub(crate) struct Camera {
    pub(crate) centre: Pos2,
    /// Screen points per world unit.
    pub(crate) zoom: f32,
    /// The screen area that the camera draws to.
    pub(crate) rect: Rect,
}

impl Camera {
    /// Returns a camera that shows all of `bounds` in `rect`.
    pub(crate) fn fitting(bounds: Rect, rect: Rect) -> Self {
        let zoom = (rect.size() / bounds.size().max(Vec2::splat(1.0))).min_elem().max(1e-4);
        Self { centre: bounds.center(), zoom, rect }
    }

    pub(crate) fn on_screen(&self, world: Pos2) -> Pos2 {
        self.rect.center() + (world - self.centre) * self.zoom
    }

    pub(crate) fn in_world(&self, screen: Pos2) -> Pos2 {
        self.centre + (screen - self.rect.center()) / self.zoom
    }

    /// The visible part of the world.
    pub(crate) fn view(&self) -> Rect {
        Rect::from_center_size(self.centre, self.rect.size() / self.zoom)
    }

    /// Zooms and pans in response to the wheel, the middle button, the keys and the window's edges.
    /// `pointer` is the pointer's position, or `None` if it is over a panel.
    pub(crate) fn steer(
        &mut self,
        ui: &Ui,
        pointer: Option<Pos2>,
        settings: &Settings,
        bounds: Rect,
        nearest: f32,
    ) {
        let is_typing = ui.text_edit_focused();
        ui.input(|input| {
            if let Some(pointer) = pointer {
                let anchor = self.in_world(pointer);
                let factor = (input.smooth_scroll_delta().y * 0.003).exp() * input.zoom_delta();
                let furthest = (Self::fitting(bounds, self.rect).zoom * 0.55).min(self.zoom);
                self.zoom = (self.zoom * factor).min(nearest).max(furthest);
                self.centre += anchor - self.in_world(pointer);
            }
            if input.pointer.middle_down() {
                self.centre -= input.pointer.delta() / self.zoom;
            }
            let held = |hotkey| !is_typing && input.key_down(settings.keys.of(hotkey));
            let at = input.pointer.hover_pos().filter(|_| settings.edge_pan && input.focused);
            let (inner, at) = (self.rect.shrink(EDGE), at.unwrap_or(self.rect.center()));
            let axis = |less: bool, more: bool| f32::from(more) - f32::from(less);
            let left = held(Hotkey::PanLeft) || at.x < inner.left();
            let right = held(Hotkey::PanRight) || at.x > inner.right();
            let up = held(Hotkey::PanUp) || at.y < inner.top();
            let down = held(Hotkey::PanDown) || at.y > inner.bottom();
            let way = vec2(axis(left, right), axis(up, down));
            self.centre += way * PAN_SPEED * input.stable_dt.min(0.1) / self.zoom;
        });
        self.centre = bounds.clamp(self.centre);
    }
}
