//! The minimap of the current planet, at the bottom left.

use egui::{Align2, Color32, Mesh, Rect, Role, Sense, StrokeKind, Ui, Vec2, WidgetInfo, vec2};
use phalanx_sim::Order;

use super::{BOTTOM_PANEL_HEIGHT, MARGIN};
use crate::gpu::Sprite;
use crate::look::{self, widgets};
use crate::play::queue::Queueing;
use crate::play::{Camera, Cx, Play, marks};
use crate::settings::Hotkey;
use crate::units::{exact, float};

const MAX_DOTS: usize = 1500;
const WORMHOLE: Color32 = Color32::from_rgb(170, 140, 255);

impl Play {
    pub(super) fn minimap(&mut self, ui: &Ui, cx: &Cx<'_>) {
        let Some(planet) = cx.world.planet(self.planet) else { return };
        widgets::pinned(ui, "minimap", Align2::LEFT_BOTTOM, vec2(MARGIN, -MARGIN), |ui| {
            let size = Vec2::splat(BOTTOM_PANEL_HEIGHT - MARGIN);
            let (rect, response) = ui.allocate_exact_size(size, Sense::click_and_drag());
            response.widget_info(|| WidgetInfo::labeled(Role::Button, true, tr!("Minimap")));
            let (map, painter) =
                (Camera::fitting(self.scene.bounds(), rect.shrink(6.0)), ui.painter_at(rect));
            painter.add(look::panel().inner_margin(0).paint(rect.shrink(1.0)));
            let radius = self.scene.reach() * map.zoom;
            painter.circle(rect.center(), radius, look::INSET_BACKGROUND, (1.0, look::LINE));
            for gate in planet.gates() {
                painter.circle_stroke(map.on_screen(float(gate.at)), 3.5, (1.5, WORMHOLE));
            }
            self.draw_markers_on_minimap(&painter, cx.world, &map);
            let (sprites, mut dots) = (self.scene.sprites(), Mesh::default());
            for sprite in sprites.iter().step_by(sprites.len() / MAX_DOTS + 1) {
                let [r, g, b] =
                    if sprite.flags & Sprite::SELECTED == 0 { sprite.colour } else { [255; 3] };
                let size = Vec2::splat((2.5 * sprite.radius * map.zoom).max(1.6));
                let dot = Rect::from_center_size(map.on_screen(sprite.to.into()), size);
                dots.add_colored_rect(dot, Color32::from_rgb(r, g, b));
            }
            painter.add(dots);
            let view = self.camera.view();
            let view = Rect::from_min_max(map.on_screen(view.min), map.on_screen(view.max));
            painter.rect_stroke(view, 0, (1.0, look::TEXT.gamma_multiply(0.7)), StrokeKind::Middle);
            for (place, began) in self.pings.iter().filter(|it| it.0.planet == self.planet) {
                marks::ping(&painter, map.on_screen(float(place.at)), self.now - began);
            }

            let pans = [Hotkey::PanLeft, Hotkey::PanRight, Hotkey::PanUp, Hotkey::PanDown];
            let keys = pans.map(|it| cx.settings.keys.name(it)).join(", ");
            let response = response.on_hover_text(tr!("Click or drag to move the camera. Right-click to move the selection.\nKeys: {keys}", keys));
            let Some(pointer) = response.interact_pointer_pos() else { return };
            let at = map.in_world(rect.clamp(pointer));
            let queue = ui.input(|input| Queueing::of(input.modifiers));
            if response.secondary_clicked() {
                self.order_here(cx.world, Order::Move(exact(at)), queue);
            } else if let Some(aim) = self.aim.take_if(|_| response.clicked()) {
                self.fire(cx.world, aim, at, queue);
            } else if self.aim.is_none()
                && (response.clicked() || ui.input(|input| input.pointer.primary_down()))
            {
                self.camera.centre = at;
            }
        });
    }
}
