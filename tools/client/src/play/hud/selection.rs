//! The bottom panel, which shows the selected ships and the orders that they can be given.

use egui::{
    Align2, Button, FontId, Label, Popup, Rect, RichText, ScrollArea, TextStyle, Ui, Vec2, vec2,
};
use phalanx_sim::{ShipView, TICKS_PER_SECOND};

use super::{BOTTOM_PANEL_HEIGHT, MARGIN, keyed, shop, tooltip};
use crate::assets;
use crate::look::widgets::shadowed_text;
use crate::look::{self, widgets, words};
use crate::play::choice::Choice;
use crate::play::orders::Aim;
use crate::play::stances::{FIRE_STANCES, MOVE_STANCES, Stances};
use crate::play::{Cx, Play};
use crate::settings::Hotkey;
use crate::units::length;

const MAX_WIDTH: f32 = 760.0;
const TILE: Vec2 = vec2(44.0, 50.0);
/// The least width of the queue, which is beside the tiles.
const QUEUE_WIDTH: f32 = 230.0;

#[rustfmt::skip]
const ORDERS: [(Hotkey, &str); 14] = [
    (Hotkey::AttackMove, tr_noop!("Go to a point, and fight on the way. Drag to form a line.")),
    (Hotkey::March, tr_noop!("Attack-move at the speed of the slowest.")),
    (Hotkey::Patrol, tr_noop!("Attack-move there and back, for ever.")),
    (Hotkey::AttackArea, tr_noop!("Drag a circle, and attack every enemy in it.")),
    (Hotkey::Guard, tr_noop!("Stay with a ship, also through wormholes, and fight what comes near.")),
    (Hotkey::Gather, tr_noop!("Wait at a wormhole for all your ships with this order, and go through together.")),
    (Hotkey::Board, tr_noop!("Board a transport. A right-click on it does the same.")),
    (Hotkey::Unload, tr_noop!("Put out the passengers. They take the orders that are queued after this.")),
    (Hotkey::Sweep, tr_noop!("Seek out every enemy at the planet.")),
    (Hotkey::Stop, tr_noop!("Drop all orders.")),
    (Hotkey::Hold, tr_noop!("Stay exactly here.")),
    (Hotkey::Sleep, tr_noop!("Do nothing until an armed enemy comes. Other ships pass through them meanwhile.")),
    (Hotkey::Rally, tr_noop!("Go to the fleet's rally point, or its flagship.")),
    (Hotkey::Scrap, tr_noop!("Get back part of their cost. Ask twice.")),
];

impl Play {
    pub(super) fn selection_panel(&mut self, ui: &Ui, cx: &Cx<'_>) {
        if self.chosen.is_empty() {
            return;
        }
        let room = self.camera.rect.width() - BOTTOM_PANEL_HEIGHT - shop::WIDTH - 3.0 * MARGIN;
        let (offset, height) =
            (vec2(BOTTOM_PANEL_HEIGHT + MARGIN, -MARGIN), BOTTOM_PANEL_HEIGHT - MARGIN - 18.0);
        widgets::pinned(ui, "selection", Align2::LEFT_BOTTOM, offset, |ui| {
            look::panel().show(ui, |ui| {
                ui.set_width((room - 18.0).clamp(150.0, MAX_WIDTH));
                let style = ui.style_mut();
                style.text_styles.extend(
                    [TextStyle::Body, TextStyle::Button].map(|it| (it, FontId::proportional(13.5))),
                );
                style.spacing.interact_size.y = 20.0;
                style.spacing.button_padding = vec2(5.0, 1.0);
                style.spacing.item_spacing = vec2(4.0, 3.0);
                // It scrolls only if a small window meets many abilities or a long translation.
                let all = ScrollArea::vertical().max_height(height).min_scrolled_height(height);
                all.auto_shrink(false).show(ui, |ui| {
                    ui.horizontal(|ui| {
                        ui.add(
                            Label::new(RichText::new(self.headline(ui, cx)).size(15.0)).truncate(),
                        );
                        ui.spacing_mut().item_spacing.x = 10.0;
                        let list =
                            ScrollArea::horizontal().id_salt("modifiers").min_scrolled_width(0.0);
                        list.show(ui, |ui| self.selected_modifiers(ui, cx.world));
                    });
                    ui.horizontal(|ui| self.types_and_queue(ui, cx));
                    ui.horizontal_wrapped(|ui| {
                        self.order_buttons(ui, cx);
                        self.stance_buttons(ui, cx);
                        self.ability_buttons(ui, cx);
                    });
                });
            });
        });
    }

    fn headline(&self, ui: &Ui, cx: &Cx<'_>) -> String {
        let places = match &self.chosen.parts[..] {
            [part] => cx.world.planet(part.planet).map_or("", |it| it.name()).to_owned(),
            parts => tr!("{count} planets", count = parts.len()),
        };
        let ships = match (self.chosen.len(), &self.chosen.types[..]) {
            (1, [only]) => assets::title(ui, &only.name),
            (count, _) => tr!("{ships} ships", ships = words::count(count)),
        };
        let fleets = match *self.chosen.choice.fleets() {
            [] => return tr!("{ships} at {places}", ships, places),
            [key] if let Some(fleet) = cx.world.fleet(key) => words::fleet(fleet.name()),
            ref several => tr!("{count} fleets", count = several.len()),
        };
        match self.chosen.others() {
            [] => tr!("{fleets}: {ships} at {places}", fleets, ships, places),
            _ => tr!("{fleets} and others: {ships} at {places}", fleets, ships, places),
        }
    }

    fn types_and_queue(&mut self, ui: &mut Ui, cx: &Cx<'_>) {
        let orders = self.shown_queue(cx.world);
        let share = if orders.len() > 1 { 0.55 } else { 0.0 };
        let queue_width = QUEUE_WIDTH.max(share * ui.available_width());
        ui.style_mut().always_scroll_the_only_direction = true;
        let tiles = ScrollArea::horizontal().max_width(ui.available_width() - queue_width);
        tiles.show(ui, |ui| ui.horizontal(|ui| self.type_tiles(ui, cx)));
        ui.add_space(4.0);
        ui.vertical(|ui| self.queue_list(ui, cx, &orders));
    }

    fn type_tiles(&mut self, ui: &mut Ui, cx: &Cx<'_>) {
        let mut picked = None;
        for of_type in &self.chosen.types {
            let Some(ship) = of_type.example(cx.world) else { continue };
            let tile = widgets::tile(
                ui,
                &tr!("Selected {ship}", ship = crate::text::term(&of_type.name)),
                TILE,
                false,
            );
            let (painter, rect) = (ui.painter(), tile.rect);
            let icon = Rect::from_center_size(rect.center() - vec2(0.0, 7.0), Vec2::splat(32.0));
            self.icons.paint(painter, &of_type.name, icon, self.palette.of(self.viewer));
            let foot = |height| rect.center_bottom() - vec2(0.0, height);
            if of_type.count == 1 {
                let gauge = Rect::from_center_size(foot(7.0), vec2(34.0, 4.0));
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
                ui.weak(tr!("Click to keep only these. Shift-click to leave them out."));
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
        let can_move = self.chosen.slowest_speed(cx.world).is_some();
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
            self.hotkey_button(ui, cx, hotkey, is_aimed, tr!(tip));
        }
    }

    fn stance_buttons(&mut self, ui: &mut Ui, cx: &Cx<'_>) {
        let Some(now) = self.stances() else { return };
        let fire = stance_menu(
            ui,
            cx,
            Hotkey::FireStance,
            now.fire.ok_or(tr!("Mixed fire")),
            FIRE_STANCES,
        );
        let movement = self.chosen.slowest_speed(cx.world).and_then(|_| {
            stance_menu(
                ui,
                cx,
                Hotkey::MoveStance,
                now.movement.ok_or(tr!("Mixed moves")),
                MOVE_STANCES,
            )
        });
        if fire.is_some() || movement.is_some() {
            self.set_stances(fire, movement);
        }
    }

    fn ability_buttons(&mut self, ui: &mut Ui, cx: &Cx<'_>) {
        for (place, (ship, ability)) in self.abilities(cx.world).into_iter().enumerate() {
            let ticks =
                ship.ready_at(&ability.name).unwrap_or(0).saturating_sub(self.snapshot.tick());
            let (name, wait) =
                (assets::title(ui, &ability.name), ticks.div_ceil(TICKS_PER_SECOND.into()));
            let text = if wait > 0 { tr!("{name} in {wait}", name, wait) } else { name.clone() };
            let hotkey = [Hotkey::FirstAbility, Hotkey::SecondAbility, Hotkey::ThirdAbility]
                .get(place)
                .copied();
            let button = hotkey.map_or(Button::new(&text), |it| keyed::button(cx, &text, it));
            let (seconds, metal) =
                (u32::from(ability.cooldown_ticks) / TICKS_PER_SECOND, ability.metal);
            let cost = match metal {
                0 => tr!("It takes {seconds} s to recharge.", seconds),
                _ => tr!(
                    "It takes {seconds} s to recharge, and costs {metal} metal.",
                    seconds,
                    metal
                ),
            };
            let what = match ability.description.as_str() {
                "" => tr!(
                    "An ability of the {ship}.",
                    ship = assets::translate(ui, &ship.ship_type().name)
                ),
                written => assets::translate(ui, written),
            };
            let button = button.stroke((1.0, if wait > 0 { look::LINE } else { look::WARNING }));
            let (response, tip) = (ui.add(button).accessible_name(name), format!("{what} {cost}"));
            let response = match hotkey {
                Some(hotkey) => keyed::with_key(response, cx, hotkey, &tip),
                None => response.on_hover_text(tip),
            };
            if response.clicked() {
                self.use_ability(cx.world, place);
            }
        }
    }
}

/// Shows the button of a stance, which opens a menu of all three. `now` is the ships' stance, or the
/// label for when they differ. Returns the stance that the player chose.
fn stance_menu<T: Copy + PartialEq>(
    ui: &mut Ui,
    cx: &Cx<'_>,
    hotkey: Hotkey,
    now: Result<T, &'static str>,
    all: Stances<T>,
) -> Option<T> {
    let present = all.iter().find(|it| Ok(it.0) == now);
    let label = present.map_or(now.err().unwrap_or_default(), |it| tr!(it.1));
    let button = keyed::button(cx, label, hotkey).stroke((1.0, look::ACCENT.gamma_multiply(0.6)));
    let help = tr!("Click to choose a stance. The key steps through them.");
    let tip = format!("{}\n{help}", present.map_or("", |it| tr!(it.2)));
    let response = keyed::with_key(ui.add(button).accessible_name(label), cx, hotkey, &tip);
    let menu = Popup::menu(&response).show(|ui| {
        let picked = all.map(|(stance, label, meaning)| {
            let text = tr!("{stance}: {meaning}", stance = tr!(label), meaning = tr!(meaning));
            let entry =
                Button::selectable(Ok(stance) == now, text).wrap_mode(egui::TextWrapMode::Extend);
            ui.add(entry).clicked().then_some(stance)
        });
        picked.into_iter().flatten().next()
    });
    menu?.inner
}
