//! The rows of panels and dialogs.

use egui::{Align2, Image, Label, Rect, Role, Sense, Ui, WidgetInfo, vec2};
use phalanx_sim::{Meter, Panel, PanelRow, Widget, World};

use crate::assets;
use crate::look::widgets::shadowed_text;
use crate::look::{self, widgets, words};
use crate::play::Play;

const MAX_IMAGE_HEIGHT: f32 = 110.0;

impl Play {
    pub(super) fn rows(&mut self, ui: &mut Ui, world: &World, widget: &Widget, panel: &Panel) {
        panel.rows.iter().for_each(|row| self.row(ui, world, widget, row));
    }

    pub(super) fn row(&mut self, ui: &mut Ui, world: &World, widget: &Widget, row: &PanelRow) {
        match row {
            PanelRow::Text(text) => drop(ui.add(Label::new(self.text_of(ui, widget, text)).wrap())),
            PanelRow::Image(name) => {
                // An image that has not arrived from the host yet takes no room.
                let Some(texture) = assets::texture(ui, name) else { return };
                let most = vec2(ui.available_width(), MAX_IMAGE_HEIGHT);
                let image = Image::new(&texture).max_size(most).corner_radius(3);
                ui.vertical_centered(|ui| ui.add(image));
            }
            PanelRow::Meter(meter) => self.meter(ui, widget, meter),
            PanelRow::Button(button) => self.button(ui, world, widget, button),
        }
    }

    pub(super) fn meter(&self, ui: &mut Ui, widget: &Widget, meter: &Meter) {
        let (label, amount) = (
            words::capital(self.text_of(ui, widget, &meter.label)),
            words::out_of(meter.value, meter.max),
        );
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), 26.0), Sense::hover());
        response.widget_info(|| {
            WidgetInfo::labeled(Role::ProgressIndicator, true, format!("{label}: {amount}"))
        });
        let font = egui::FontId::proportional(13.0);
        let amount =
            ui.painter().text(rect.right_top(), Align2::RIGHT_TOP, amount, font, look::FAINT);
        let painter = ui.painter_at(rect.with_max_x(amount.left() - 6.0));
        shadowed_text(&painter, rect.left_top(), Align2::LEFT_TOP, &label, 13.0, look::TEXT);
        let bar = Rect::from_min_max(rect.left_bottom() - vec2(0.0, 8.0), rect.right_bottom());
        ui.painter().rect_filled(bar.expand(1.0), 2, look::LINE);
        widgets::gauge(ui.painter(), bar, share(meter.value, meter.max), self.colour(meter.colour));
        response.on_hover_text(label);
    }
}

/// How full a bar is. One whose `max` is not positive is empty.
pub(super) fn share(value: i64, max: i64) -> f32 {
    if max > 0 { value as f32 / max as f32 } else { 0.0 }
}
