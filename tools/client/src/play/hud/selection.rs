//! The bottom panel, which shows the selected ships and the orders that they can be given.

use egui::{Align2, Button, Rect, RichText, ScrollArea, Ui, Vec2, vec2};
use phalanx_sim::{ShipView, TICKS_PER_SECOND};

use super::{BOTTOM_PANEL_HEIGHT, MARGIN, shop, tooltip};
use crate::assets;
use crate::look::widgets::shadowed_text;
use crate::look::{self, widgets, words};
use crate::play::choice::Choice;
use crate::play::orders::Aim;
use crate::play::stances::{FIRE_STANCES, MOVE_STANCES, describe};
use crate::play::{Cx, Play};
use crate::settings::Hotkey;
use crate::units::length;

const ORDERS: [(Hotkey, &str); 13] = [
    (Hotkey::AttackMove, "Go to a point, and fight on the way. Drag to form a line."),
    (Hotkey::March, "Attack-move at the speed of the slowest."),
    (Hotkey::Patrol, "Attack-move there and back, for ever."),
    (Hotkey::AttackArea, "Drag a circle, and attack every enemy in it."),
    (Hotkey::Guard, "Stay with a ship, also through wormholes, and fight what comes near."),
    (
        Hotkey::Gather,
        "Wait at a wormhole for all your ships with this order, and go through together.",
    ),
    (Hotkey::Board, "Board a transport. A right-click on it does the same."),
    (Hotkey::Unload, "Put out the passengers. They take the orders that are queued after this."),
    (Hotkey::Sweep, "Seek out every enemy at the planet."),
    (Hotkey::Stop, "Drop all orders."),
    (Hotkey::Hold, "Stay exactly here."),
    (Hotkey::Rally, "Go to the fleet's rally point, or its flagship."),
    (Hotkey::Scrap, "Get back part of their cost. Ask twice."),
];

impl Play {
    pub(super) fn selection_panel(&mut self, ui: &Ui, cx: &Cx<'_>) {
        if self.chosen.is_empty() {
            return;
        }
        let room = self.camera.rect.width() - BOTTOM_PANEL_HEIGHT - shop::WIDTH - 3.0 * MARGIN;
        let offset = vec2(BOTTOM_PANEL_HEIGHT + MARGIN, -MARGIN);
        widgets::pinned(ui, "selection", Align2::LEFT_BOTTOM, offset, |ui| {
            look::panel().show(ui, |ui| {
                ui.set_width((room - 18.0).clamp(150.0, 640.0));
                ui.set_height(BOTTOM_PANEL_HEIGHT - MARGIN - 18.0);
                ui.spacing_mut().item_spacing = Vec2::splat(5.0);
                ui.scope(|ui| {
                    ui.spacing_mut().interact_size.y = 18.0;
                    ui.horizontal(|ui| {
                        ui.add(
                            egui::Label::new(RichText::new(self.headline(ui, cx)).size(16.0))
                                .truncate(),
                        );
                        ui.spacing_mut().item_spacing.x = 10.0;
                        let list = ScrollArea::horizontal().id_salt("modifiers");
                        list.show(ui, |ui| self.selected_modifiers(ui, cx.world));
                    });
                });
                ui.spacing_mut().interact_size.y = 21.0;
                ui.spacing_mut().button_padding = vec2(6.0, 1.0);
                ui.spacing_mut().item_spacing.y = 4.0;
                ui.horizontal(|ui| self.types_and_queue(ui, cx));
                ui.horizontal_wrapped(|ui| self.order_buttons(ui, cx));
            });
        });
    }

    fn headline(&self, ui: &Ui, cx: &Cx<'_>) -> String {
        let places = match &self.chosen.parts[..] {
            [part] => cx.world.planet(part.planet).map_or("", |it| it.name()).to_owned(),
            parts => format!("{} planets", parts.len()),
        };
        let ships = match (self.chosen.len(), &self.chosen.types[..]) {
            (1, [only]) => assets::title(ui, &only.name),
            (count, _) => format!("{} ships", words::count(count)),
        };
        match *self.chosen.choice.fleets() {
            [key] if let Some(fleet) = cx.world.fleet(key) => {
                format!("{}: {ships} at {places}", words::capital(fleet.name()))
            }
            _ => format!("{ships} at {places}"),
        }
    }

    fn types_and_queue(&mut self, ui: &mut Ui, cx: &Cx<'_>) {
        let orders = self.shown_queue(cx.world);
        let width = ui.available_width() * if orders.is_empty() { 1.0 } else { 0.6 };
        let tiles = ScrollArea::horizontal().max_width(width);
        tiles.show(ui, |ui| ui.horizontal(|ui| self.type_tiles(ui, cx)));
        if !orders.is_empty() {
            ui.vertical(|ui| self.queue_list(ui, cx, &orders));
        }
    }

    fn type_tiles(&mut self, ui: &mut Ui, cx: &Cx<'_>) {
        let mut picked = None;
        for of_type in &self.chosen.types {
            let Some(ship) = of_type.example(cx.world) else { continue };
            let tile =
                widgets::tile(ui, &format!("Selected {}", of_type.name), vec2(58.0, 60.0), false);
            let (painter, rect) = (ui.painter(), tile.rect);
            let icon = Rect::from_center_size(rect.center() - vec2(0.0, 8.0), Vec2::splat(38.0));
            self.icons.paint(painter, &of_type.name, icon, self.palette.of(self.viewer));
            let foot = |height| rect.center_bottom() - vec2(0.0, height);
            if of_type.count == 1 {
                let gauge = Rect::from_center_size(foot(9.0), vec2(44.0, 4.0));
                let health = length(ship.hull()) / length(ship.stats().hull);
                widgets::gauge(painter, gauge, health, look::ORDER);
            } else {
                let count = words::short(of_type.count.into());
                shadowed_text(painter, foot(2.0), Align2::CENTER_BOTTOM, &count, 13.0, look::TEXT);
            }
            picked = picked.or(tile.clicked().then(|| of_type.name.clone()));
            tile.on_hover_ui(|ui| {
                tooltip::describe(ui, cx.world.rules(), ship.ship_type(), Some(ship.stats()));
                if of_type.count == 1 {
                    tooltip::passengers(ui, ship);
                    self.list_modifiers(ui, ship);
                }
                ui.weak("Click to keep only these. Shift-click to leave them out.");
            });
        }
        if let Some(name) = picked {
            let leaves_out = ui.input(|input| input.modifiers.shift);
            let ships = self.chosen.ships(cx.world);
            let kept = ships.filter(|it| (it.ship_type().name == name) != leaves_out);
            self.choose(cx.world, Choice::Ships(kept.map(ShipView::key).collect()));
        }
    }

    fn order_buttons(&mut self, ui: &mut Ui, cx: &Cx<'_>) {
        let keys = &cx.settings.keys;
        let keyed = |text: &str, hotkey: Option<Hotkey>| {
            Button::new(text)
                .shortcut_text(RichText::new(hotkey.map_or("", |it| keys.name(it))).small())
        };
        let mut ships = self.chosen.types.iter().filter_map(|it| it.example(cx.world));
        let can_move = ships.any(|ship| ship.ship_type().speed.bits() > 0);
        let has_transports = cx.world.rules().ship_types.iter().any(|it| it.cargo > 0);
        let can_board = has_transports && self.chosen.kinds(cx.world).any(|it| it.can_be_carried());
        let can_unload = self.chosen.kinds(cx.world).any(|it| it.cargo > 0);
        let applies = |hotkey| match hotkey {
            Hotkey::Stop | Hotkey::Scrap => true,
            Hotkey::Board => can_board,
            Hotkey::Unload => can_unload,
            _ => can_move,
        };
        for (hotkey, tip) in ORDERS.into_iter().filter(|it| applies(it.0)) {
            let is_aimed = matches!(
                (hotkey, &self.aim),
                (Hotkey::AttackMove, Some(Aim::AttackMove))
                    | (Hotkey::March, Some(Aim::March))
                    | (Hotkey::Patrol, Some(Aim::Patrol))
                    | (Hotkey::AttackArea, Some(Aim::AttackArea))
                    | (Hotkey::Guard, Some(Aim::Guard))
                    | (Hotkey::Gather, Some(Aim::Gather))
                    | (Hotkey::Board, Some(Aim::Board))
            );
            let button = keyed(hotkey.label(), Some(hotkey)).selected(is_aimed);
            if ui.add(button).accessible_name(hotkey.label()).on_hover_text(tip).clicked() {
                self.press(cx.world, hotkey, ui.input(|input| input.modifiers));
            }
        }
        if let Some(now) = self.stances() {
            let fire = (Hotkey::FireStance, describe(now.fire, FIRE_STANCES, "Mixed fire"));
            let moves = (Hotkey::MoveStance, describe(now.movement, MOVE_STANCES, "Mixed moves"));
            for (hotkey, (label, tip)) in [fire].into_iter().chain(can_move.then_some(moves)) {
                let button = ui.add(keyed(label, Some(hotkey)));
                if button.accessible_name(label).on_hover_text(tip).clicked() {
                    self.press(cx.world, hotkey, ui.input(|input| input.modifiers));
                }
            }
        }
        for (place, (ship, ability)) in self.abilities(cx.world).into_iter().enumerate() {
            let ticks =
                ship.ready_at(&ability.name).unwrap_or(0).saturating_sub(self.snapshot.tick());
            let (name, wait) =
                (assets::title(ui, &ability.name), ticks.div_ceil(TICKS_PER_SECOND.into()));
            let text = if wait > 0 { format!("{name} in {wait}") } else { name.clone() };
            let hotkeys = [Hotkey::FirstAbility, Hotkey::SecondAbility, Hotkey::ThirdAbility];
            let button = keyed(&text, hotkeys.get(place).copied())
                .stroke((1.0, if wait > 0 { look::LINE } else { look::WARNING }));
            let price = match ability.metal {
                0 => String::new(),
                metal => format!(", and costs {metal} metal"),
            };
            let seconds = u32::from(ability.cooldown_ticks) / TICKS_PER_SECOND;
            let what = match ability.description.as_str() {
                "" => format!("An ability of the {}.", ship.ship_type().name),
                written => assets::translate(ui, written),
            };
            let tip = format!("{what} It takes {seconds} s to recharge{price}.");
            if ui.add(button).accessible_name(name).on_hover_text(tip).clicked() {
                self.use_ability(cx.world, place);
            }
        }
    }
}
