//! The menus at the bottom right: what to build and to research, fleets and layouts.

use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align2, Button, Color32, FontId, Painter, Pos2, Rect, RichText, ScrollArea, Ui, Vec2, vec2,
};
use phalanx_sim::{Action, FactionView, Rules, ShipType};

use super::{BOTTOM_PANEL_HEIGHT, MARGIN, Tab, keyed, price, tooltip};
use crate::assets;
use crate::look::widgets::shadowed_text;
use crate::look::{self, widgets, words};
use crate::play::orders::Aim;
use crate::play::{Cx, Play};
use crate::settings::Hotkey;

pub(super) const WIDTH: f32 = 418.0;
const TILE: Vec2 = vec2(62.0, 60.0);

impl Play {
    pub(super) fn shop(&mut self, ui: &Ui, cx: &Cx<'_>) {
        let Some(own) = self.own_economy(cx.world) else { return };
        widgets::pinned(ui, "menus", Align2::RIGHT_BOTTOM, Vec2::splat(-MARGIN), |ui| {
            look::panel().show(ui, |ui| {
                ui.set_width(WIDTH - 18.0);
                ui.spacing_mut().item_spacing = Vec2::splat(4.0);
                ui.horizontal(|ui| {
                    let build = ui.selectable_value(&mut self.hud.tab, Tab::Build, tr!("Build"));
                    keyed::with_key(build, cx, Hotkey::Build, "");
                    let research =
                        ui.selectable_value(&mut self.hud.tab, Tab::Research, tr!("Research"));
                    keyed::with_key(research, cx, Hotkey::Research, "");
                    ui.selectable_value(&mut self.hud.tab, Tab::Fleet, tr!("Fleet"));
                    ui.selectable_value(&mut self.hud.tab, Tab::Layouts, tr!("Layouts"));
                });
                let height = BOTTOM_PANEL_HEIGHT - MARGIN - 47.0;
                let list = ScrollArea::vertical().id_salt(self.hud.tab as u8).auto_shrink(false);
                let list = list.max_height(height).min_scrolled_height(height);
                list.show(ui, |ui| match self.hud.tab {
                    Tab::Build => drop(ui.horizontal_wrapped(|ui| self.blueprints(ui, cx, own))),
                    Tab::Research => drop(ui.horizontal_wrapped(|ui| self.upgrades(ui, cx, own))),
                    Tab::Fleet => self.fleet_editor(ui, cx, own),
                    Tab::Layouts => self.layout_menu(ui, cx),
                });
            });
        });
    }

    fn blueprints(&mut self, ui: &mut Ui, cx: &Cx<'_>, own: FactionView<'_>) {
        let rules = cx.world.rules();
        let is_offered = |kind: &&ShipType| {
            kind.blueprint.as_ref().is_some_and(|it| !needs_prize(rules, own, it.needs.as_deref()))
        };
        let mut types: Vec<_> = rules.ship_types.iter().filter(is_offered).collect();
        // Factories make the ordinary warships, so those come last.
        let rank = |it: &ShipType| {
            let is_mobile = it.speed.bits() > 0;
            let is_industry = it.factory > 0 || it.produces != Default::default();
            let is_warship = is_mobile && it.weapon.is_some() && it.flagship.is_none();
            (own.require_blueprint(it).is_err(), is_warship, is_mobile, !is_industry)
        };
        types.sort_by_key(|it| rank(it));
        for kind in types {
            let (lock, aim) = (own.require_blueprint(kind), Some(Aim::Build(kind.name.clone())));
            let has_resources = cx.world.require_resources(own.key(), &kind.resource_cost, 1);
            let can_pay = own.treasury().require_for(kind, 1);
            let tile = widgets::tile(
                ui,
                &tr!("Build {name}", name = crate::text::term(&kind.name)),
                TILE,
                self.aim == aim,
            );
            let (painter, rect) = (ui.painter().with_clip_rect(tile.rect), tile.rect);
            let dim = |colour: Color32| colour.gamma_multiply(if lock.is_ok() { 1.0 } else { 0.3 });
            let icon = Rect::from_center_size(rect.center() - vec2(0.0, 1.0), Vec2::splat(32.0));
            self.icons.paint(&painter, &kind.name, icon, dim(self.palette.of(self.viewer)));
            let (head, name) = (rect.center_top() + vec2(0.0, 1.0), assets::title(ui, &kind.name));
            shadowed_text(&painter, head, Align2::CENTER_TOP, &name, 11.5, dim(look::TEXT));
            let (foot, metal) = (rect.center_bottom() - vec2(0.0, 1.0), words::count(kind.cost));
            let colour = if can_pay.is_ok() { look::FAINT } else { look::DANGER };
            shadowed_text(&painter, foot, Align2::CENTER_BOTTOM, &metal, 11.5, dim(colour));
            if !kind.resource_cost.is_empty() {
                let colour = if has_resources.is_ok() { look::WARNING } else { look::DANGER };
                let text = price(ui, &kind.resource_cost);
                second_price(&painter, foot - vec2(0.0, 12.0), text, dim(colour));
            }
            let verdict = lock.and(can_pay).and(has_resources);
            match &verdict {
                Ok(()) if tile.clicked() => (self.aim, self.galaxy.is_open) = (aim, false),
                Err(why) if tile.clicked() => self.refuse(why.to_string()),
                _ => {}
            }
            tile.on_hover_ui(|ui| {
                tooltip::describe(ui, rules, kind, None);
                verdict.err().into_iter().for_each(|why| widgets::error_text(ui, &why.to_string()));
            });
        }
    }

    fn upgrades(&mut self, ui: &mut Ui, cx: &Cx<'_>, own: FactionView<'_>) {
        let is_next = |needs: &Option<String>| needs.as_ref().is_none_or(|it| own.has_upgrade(it));
        let (had, rest): (Vec<_>, Vec<_>) =
            cx.world.rules().upgrades.iter().partition(|it| own.has_upgrade(&it.name));
        for upgrade in rest.into_iter().filter(|it| !it.is_prize && is_next(&it.needs)) {
            let (name, action) =
                (assets::title(ui, &upgrade.name), Action::Research(upgrade.name.clone()));
            let verdict = cx.world.check_research(own.key(), &upgrade.name);
            let price = RichText::new(words::count(upgrade.science))
                .small()
                .color(if verdict.is_ok() { look::ORDER } else { look::DANGER });
            let is_awaited = self.pending.actions().any(|it| *it == action);
            let button = Button::new(&name)
                .right_text(price)
                .selected(is_awaited)
                .min_size(vec2(194.0, 28.0));
            let response = ui
                .add(button)
                .accessible_name(tr!("Research {name}", name = crate::text::term(&upgrade.name)))
                .on_hover_text(assets::translate(ui, &upgrade.description));
            match verdict {
                _ if !response.clicked() || is_awaited => {}
                Ok(()) => self.act(action),
                Err(why) => self.refuse(why.to_string()),
            }
        }
        for (heading, is_prize) in [(tr!("Researched"), false), (tr!("Won"), true)] {
            let listed = had.iter().filter(|it| it.is_prize == is_prize);
            let names = Vec::from_iter(listed.map(|it| assets::translate(ui, &it.name)));
            if !names.is_empty() {
                ui.end_row();
                ui.weak(format!("{heading}: {}", names.join(", ")));
            }
        }
    }
}

/// Whether the upgrade `name` is a prize that `own` has not won, or is researched after one.
fn needs_prize(rules: &Rules, own: FactionView<'_>, name: Option<&str>) -> bool {
    let missing = |name: Option<&str>| {
        let name = name.filter(|name| !own.has_upgrade(name))?;
        rules.upgrades.iter().find(|it| it.name == name)
    };
    std::iter::successors(missing(name), |it| missing(it.needs.as_deref())).any(|it| it.is_prize)
}

/// Writes a price in mods' resources over the foot of a tile's icon, cut to the tile's width.
fn second_price(painter: &Painter, foot: Pos2, text: String, colour: Color32) {
    let mut job = LayoutJob::simple_singleline(text, FontId::proportional(10.5), colour);
    job.wrap = TextWrapping::truncate_at_width(TILE.x - 4.0);
    let galley = painter.layout_job(job);
    let place = Align2::CENTER_BOTTOM.anchor_size(foot, galley.size());
    painter.rect_filled(place, 2, Color32::from_black_alpha(150));
    painter.galley(place.min, galley, colour);
}
