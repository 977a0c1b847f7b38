//! The resources that mods add: how much the viewer has, and prices in them.

use std::collections::BTreeMap;

use egui::{Align2, Image, RichText, Role, Ui, Vec2, WidgetInfo, vec2};
use phalanx_sim::{Resource, World};

use super::MARGIN;
use crate::assets;
use crate::look::{self, widgets, words};
use crate::play::Play;

/// The width of the controls at the right of the top bar.
const CONTROLS_WIDTH: f32 = 500.0;

impl Play {
    /// Shows the resources in the top bar if they all fit. Returns whether they do.
    pub(super) fn resources_in_bar(&self, ui: &mut Ui, world: &World) -> bool {
        let all = self.shown_resources(world);
        let fits = all.iter().map(|it| width_of(ui, it)).sum::<f32>()
            <= (ui.available_width() - CONTROLS_WIDTH).max(0.0);
        all.iter().filter(|_| fits).for_each(|resource| self.resource(ui, world, resource));
        fits
    }

    fn shown_resources<'a>(&self, world: &'a World) -> Vec<&'a Resource> {
        self.viewer.into_iter().flat_map(|own| world.resources_of(own)).collect()
    }

    /// Shows the resources in rows beneath the top bar. Returns the lower edge of the last row.
    pub(super) fn resources_below_bar(&self, ui: &Ui, world: &World, top: f32) -> f32 {
        let room = self.camera.rect.width() - 4.0 * MARGIN;
        let offset = vec2(0.0, top);
        widgets::pinned(ui, "resources", Align2::LEFT_TOP, offset, |ui| {
            let panel = look::panel().inner_margin(vec2(8.0, 2.0)).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                let all = self.shown_resources(world);
                let widest = all.iter().map(|it| width_of(ui, it)).fold(1.0, f32::max);
                for row in all.chunks(((room / widest) as usize).max(1)) {
                    ui.horizontal(|ui| row.iter().for_each(|it| self.resource(ui, world, it)));
                }
            });
            panel.response.rect.bottom()
        })
    }

    fn resource(&self, ui: &mut Ui, world: &World, resource: &Resource) {
        let held = self.viewer.and_then(|own| world.resource(own, &resource.name).ok());
        let Some(held) = held else { return };
        let name = assets::translate(ui, &resource.name);
        let group = ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 5.0;
            if let Some(icon) = resource.image.as_ref().and_then(|it| assets::texture(ui, it)) {
                ui.add(Image::new(&icon).fit_to_exact_size(Vec2::splat(18.0)));
            }
            let caption = RichText::new(name.to_uppercase()).small().extra_letter_spacing(0.8);
            ui.label(caption.color(look::FAINT));
            ui.label(RichText::new(words::count(held)).size(17.0).color(look::TEXT))
                .widget_info(|| WidgetInfo::labeled(Role::Label, true, format!("{held} {name}")));
        });
        let (about, most) =
            (assets::translate(ui, &resource.description), words::count(resource.max));
        ui.add_space(8.0);
        group
            .response
            .on_hover_text(tr!("{about} You can store {most}.", about, most).trim_start());
    }
}

/// Roughly the most width that a resource takes. It ignores the amount held, so that the resources
/// do not move as that changes.
fn width_of(ui: &Ui, resource: &Resource) -> f32 {
    let characters =
        assets::translate(ui, &resource.name).chars().count() + words::count(resource.max).len();
    9.0 * characters as f32 + if resource.image.is_some() { 46.0 } else { 23.0 }
}

/// Writes amounts of resources as a list, such as `200 metal, 5 crystal`.
pub(in crate::play) fn price(ui: &Ui, amounts: &BTreeMap<String, u32>) -> String {
    let each = amounts.iter().map(|(name, &it)| (words::count(it), assets::translate(ui, name)));
    Vec::from_iter(each.map(|(amount, name)| format!("{amount} {name}"))).join(", ")
}
