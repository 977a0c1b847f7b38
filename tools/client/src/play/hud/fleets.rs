//! The fleet list at the top left, and the editor for a fleet's complement.

use egui::{Align2, Button, Grid, Label, Rect, Sense, Ui, Vec2, vec2};
use phalanx_sim::{Action, FactionView, FleetChange, FleetView, Quota, ShipType};

use super::{Region, tooltip};
use crate::look::widgets::shadowed_text;
use crate::look::{self, widgets, words};
use crate::play::choice::Choice;
use crate::play::orders::Aim;
use crate::play::{Cx, Play};

/// How many ships one click adds to or removes from a complement.
const STEP: u32 = 5;
const TILE: Vec2 = vec2(180.0, 46.0);

impl Play {
    pub(super) fn fleet_list(&mut self, ui: &Ui, cx: &Cx<'_>) {
        let fleets = self.own_fleets(cx.world);
        if fleets.is_empty() {
            return;
        }
        self.panel(ui, Region::Left, "fleets", |play, ui| {
            fleets.iter().for_each(|&fleet| play.fleet_tile(ui, cx, fleet));
        });
    }

    fn fleet_tile(&mut self, ui: &mut Ui, cx: &Cx<'_>, fleet: FleetView<'_>) {
        let (name, choice) = (words::capital(fleet.name()), Choice::fleet(fleet.key()));
        let tile = widgets::tile(ui, &name, TILE, self.chosen.choice == choice);
        let (painter, rect) = (&ui.painter().with_clip_rect(tile.rect), tile.rect);
        let icon = Rect::from_center_size(rect.left_center() + vec2(21.0, 0.0), Vec2::splat(32.0));
        self.icons.paint(painter, &fleet.flagship_type().name, icon, self.palette.of(self.viewer));
        let corner = rect.left_top() + vec2(42.0, 3.0);
        shadowed_text(painter, corner, Align2::LEFT_TOP, &name, 14.0, look::TEXT);
        let ships = fleet.ships().count();
        let place = cx.world.planet(fleet.flagship_place().planet).map_or("", |it| it.name());
        let (below, text) = (corner + vec2(0.0, 17.0), format!("{ships} at {place}"));
        shadowed_text(painter, below, Align2::LEFT_TOP, &text, 12.0, look::FAINT);
        let wanted = 1 + fleet.complement().iter().map(|it| it.count).sum::<u32>();
        let gauge = Rect::from_min_max(corner + vec2(0.0, 35.0), rect.max - vec2(8.0, 5.0));
        widgets::gauge(painter, gauge, ships as f32 / wanted as f32, look::ACCENT);
        if tile.on_hover_text("Click to select it, and again to look at it.").clicked() {
            self.choose_or_visit(cx.world, choice);
        }
    }

    /// Shows the editor for the selected fleet, or a selected ship's fleet, or else the first
    /// fleet.
    pub(super) fn fleet_editor(&mut self, ui: &mut Ui, cx: &Cx<'_>, own: FactionView<'_>) {
        let of_a_ship = || self.chosen.types.iter().find_map(|it| it.example(cx.world)?.fleet());
        let key = self.chosen.choice.fleets().first().copied().or_else(of_a_ship);
        let fleet = key
            .and_then(|it| cx.world.fleet(it))
            .or_else(|| cx.world.fleets().find(|it| it.faction() == own.key()));
        let Some(fleet) = fleet else {
            return drop(ui.weak("You have no fleet. Each flagship that you build leads one."));
        };
        let (mut complement, mut refills, mut changes) =
            (fleet.complement().to_vec(), fleet.refills(), Vec::new());
        // Apply pending changes first, so that a click adds to earlier clicks that have not run
        // yet.
        for action in self.pending.actions() {
            match action {
                Action::Fleet(key, FleetChange::Complement(next)) if *key == fleet.key() => {
                    complement.clone_from(next)
                }
                Action::Fleet(key, FleetChange::Refill(next)) if *key == fleet.key() => {
                    refills = *next
                }
                _ => {}
            }
        }
        let rules = cx.world.rules();
        let used: u32 = complement
            .iter()
            .filter_map(|it| Some(rules.ship_type(&it.ship)?.berths() * it.count))
            .sum();
        let berths = fleet.flagship_type().flagship.as_ref().map_or(0, |it| it.berths);
        ui.horizontal(|ui| {
            let refill = ui.checkbox(&mut refills, "Refill");
            if refill.on_hover_text("Whether factories keep it full").changed() {
                changes.push(FleetChange::Refill(refills));
            }
            let rally = ui
                .button("Rally point")
                .on_hover_text("Where its new ships go. Right-click to send them to its flagship.");
            if rally.clicked() {
                self.aim = Some(Aim::RallyPoint(fleet.key()));
            }
            changes.extend(rally.secondary_clicked().then_some(FleetChange::Rally(None)));
            let can_enlist = matches!(self.chosen.choice, Choice::Ships(_));
            let enlist = ui.add_enabled(can_enlist, Button::new("Enlist"));
            if enlist.on_hover_text("Add the selected ships to it").clicked() {
                let selections = self.chosen.selections().into_iter();
                changes.extend(selections.map(|(ships, _)| FleetChange::Enlist(ships)));
            }
            ui.add(Label::new(format!("{used}/{berths} berths, {}", fleet.name())).truncate());
        });
        let is_made = |it: &&ShipType| {
            it.speed.bits() > 0 && it.flagship.is_none() && own.require_blueprint(it).is_ok()
        };
        Grid::new("complement").spacing([6.0, 2.0]).show(ui, |ui| {
            for (place, kind) in rules.ship_types.iter().filter(is_made).enumerate() {
                let count =
                    complement.iter().find(|it| it.ship == kind.name).map_or(0, |it| it.count);
                let most = count + berths.saturating_sub(used) / kind.berths();
                let wanted = self.quota_row(ui, cx, kind, count);
                if wanted > most && most == count {
                    self.refuse("its berths are full: take some other ships off first".into());
                }
                let next = wanted.min(most);
                if place % 2 == 1 {
                    ui.end_row();
                }
                if next != count {
                    let others = complement.iter().filter(|it| it.ship != kind.name).cloned();
                    changes.push(FleetChange::Complement(
                        others.chain((next > 0).then(|| Quota::new(&kind.name, next))).collect(),
                    ));
                }
            }
        });
        changes.into_iter().for_each(|change| self.act(Action::Fleet(fleet.key(), change)));
    }

    /// Shows the row for one ship type. Returns the count after any click on its buttons.
    fn quota_row(&self, ui: &mut Ui, cx: &Cx<'_>, kind: &ShipType, count: u32) -> u32 {
        let row = ui.horizontal(|ui| {
            let (rect, label) = ui.allocate_exact_size(vec2(126.0, 24.0), Sense::hover());
            let (painter, icon) = (ui.painter(), Rect::from_min_size(rect.min, Vec2::splat(24.0)));
            self.icons.paint(painter, &kind.name, icon, self.palette.of(self.viewer));
            let write = |at, align, text: String| {
                shadowed_text(painter, at, align, &text, 14.0, look::TEXT)
            };
            write(
                rect.left_center() + vec2(28.0, 0.0),
                Align2::LEFT_CENTER,
                crate::assets::title(ui, &kind.name),
            );
            write(rect.right_center(), Align2::RIGHT_CENTER, count.to_string());
            label.on_hover_ui(|ui| tooltip::describe(ui, cx.world.rules(), kind, None));
            [("−", "Fewer"), ("+", "More")].map(|(sign, word)| {
                ui.button(sign).accessible_name(format!("{word} of {}", kind.name)).clicked()
            })
        });
        let step = if kind.weapon.is_some() { STEP } else { 1 };
        let [fewer, more] = row.inner.map(|is_clicked| step * u32::from(is_clicked));
        (count + more).saturating_sub(fewer)
    }
}
