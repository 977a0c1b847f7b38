//! The menu that edits a fleet: its name, its rally point and its complement.

use egui::{Align2, Button, Grid, Label, Rect, Sense, TextEdit, Ui, Vec2, vec2};
use phalanx_sim::limits::MAX_NAME_CHARS;
use phalanx_sim::{Action, FactionView, FleetChange, FleetKey, FleetView, Quota, ShipType};

use super::tooltip;
use crate::look::widgets::shadowed_text;
use crate::look::{self, widgets};
use crate::play::choice::Part;
use crate::play::orders::Aim;
use crate::play::{Cx, Play};

/// How many ships one click adds to or removes from a complement.
const STEP: u32 = 5;

/// The name that the player is typing for a fleet.
pub(super) struct NameDraft {
    fleet: FleetKey,
    name: String,
}

impl Play {
    /// Shows the editor for the selected fleet, or a selected ship's fleet, or else the first
    /// fleet.
    pub(super) fn fleet_editor(&mut self, ui: &mut Ui, cx: &Cx<'_>, own: FactionView<'_>) {
        let of_a_ship = || self.chosen.types.iter().find_map(|it| it.example(cx.world)?.fleet());
        let key = self.chosen.choice.fleets().first().copied().or_else(of_a_ship);
        let fleet = key
            .and_then(|it| cx.world.fleet(it))
            .or_else(|| cx.world.fleets().find(|it| it.faction() == own.key()));
        let Some(fleet) = fleet else {
            return drop(
                ui.weak(tr!("You have no fleet. Each flagship that you build leads one.")),
            );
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
            let refill = ui.checkbox(&mut refills, tr!("Refill"));
            if refill.on_hover_text(tr!("Whether factories keep it full")).changed() {
                changes.push(FleetChange::Refill(refills));
            }
            if ui
                .button(tr!("Rally point"))
                .on_hover_text(tr!("Set where its new ships go."))
                .clicked()
            {
                self.aim = Some(Aim::RallyPoint(fleet.key()));
            }
            let recruits = self.chosen.others();
            let tip =
                tr!("Add the selected ships to it. Select the ships, and Shift-click the fleet.");
            let enlist = ui.add_enabled(!recruits.is_empty(), Button::new(tr!("Enlist")));
            if enlist.on_hover_text(tip).on_disabled_hover_text(tip).clicked() {
                changes.push(FleetChange::Enlist(Part::joint_selection(recruits)));
            }
            let text = tr!(
                "{used}/{berths} berths, {fleet}",
                used,
                berths,
                fleet = crate::look::words::fleet(fleet.name())
            );
            ui.add(Label::new(text).truncate());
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
                    self.refuse(tr!("Its berths are full: take some other ships off first").into());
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
        ui.horizontal(|ui| {
            changes.extend(self.fleet_name(ui, fleet));
            let clear =
                ui.add_enabled(fleet.rally().is_some(), Button::new(tr!("Follow flagship")));
            let tip = tr!("Remove its rally point, so that its new ships go to its flagship.");
            changes.extend(clear.on_hover_text(tip).clicked().then_some(FleetChange::Rally(None)));
        });
        changes.into_iter().for_each(|change| self.act(Action::Fleet(fleet.key(), change)));
    }

    /// Shows the field for the fleet's name. Returns the change once the player has left the field.
    fn fleet_name(&mut self, ui: &mut Ui, fleet: FleetView<'_>) -> Option<FleetChange> {
        let draft = self.hud.fleet_name.take().filter(|it| it.fleet == fleet.key());
        let mut name = draft.map_or_else(|| fleet.name().to_owned(), |it| it.name);
        let edit = TextEdit::singleline(&mut name)
            .id(widgets::text_field_id("Fleet name").with(fleet.key().number()))
            .char_limit(MAX_NAME_CHARS);
        let field = ui
            .add_sized([240.0, 24.0], crate::text::TextBox(edit))
            .accessible_name(tr!("Fleet name"));
        let is_cancelled = ui.input(|input| input.key_pressed(egui::Key::Escape));
        if field.has_focus() {
            self.hud.fleet_name = Some(NameDraft { fleet: fleet.key(), name });
            return None;
        }
        let is_new = !name.trim().is_empty() && name != fleet.name();
        (field.lost_focus() && is_new && !is_cancelled).then_some(FleetChange::Rename(name))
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
            let ship = &kind.name;
            [("−", tr!("Fewer of {ship}", ship)), ("+", tr!("More of {ship}", ship))]
                .map(|(sign, name)| ui.button(sign).accessible_name(name).clicked())
        });
        let step = if kind.weapon.is_some() { STEP } else { 1 };
        let [fewer, more] = row.inner.map(|is_clicked| step * u32::from(is_clicked));
        (count + more).saturating_sub(fewer)
    }
}
