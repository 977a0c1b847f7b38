//! Handles hotkeys, and the buttons that do the same things.

use egui::{Event, FocusDirection, Key, Modifiers, Ui};
use phalanx_engine::{GameCommand, Speed};
use phalanx_sim::{Ability, Action, Order, Place, ShipView, World};

use super::bookmarks::BOOKMARK_KEYS;
use super::choice::Choice;
use super::filters::Filter;
use super::hud::{BANNER_SECONDS, Tab};
use super::orders::Aim;
use super::queue::Queueing;
use super::{Cx, Play, UiRequest};
use crate::settings::{GROUP_KEYS, Hotkey};

/// The speeds that the keys step through, in percent.
const SPEEDS: [u32; 8] = [25, 50, 100, 150, 200, 300, 500, 1000];
/// How long a requested pause or speed change is assumed to be still pending.
const PACE_SECONDS: f64 = 1.0;

impl Play {
    pub(super) fn handle_keys(&mut self, ui: &Ui, cx: &Cx<'_>) {
        if ui.text_edit_focused() || self.chat.is_open() || ui.any_popup_open() {
            return;
        }
        // Tab and the arrow keys control the game here, so they must not move the focus between
        // buttons.
        ui.memory_mut(|memory| memory.move_focus(FocusDirection::None));
        for event in ui.input(|input| input.events.clone()) {
            let Event::Key { key, physical_key, pressed: true, repeat: false, modifiers } = event
            else {
                continue;
            };
            // Check the physical key too, because on some keyboard layouts the digits need Shift.
            let group = GROUP_KEYS.iter().position(|&it| it == key || Some(it) == physical_key);
            // Shift changes what a punctuation key types, so its place on the keyboard counts then.
            let keys = &cx.settings.keys;
            let unshifted = || physical_key.filter(|_| modifiers.shift);
            match (keys.meaning(key).or_else(|| keys.meaning(unshifted()?)), group) {
                _ if key == Key::Escape => self.escape(),
                (_, Some(group)) => self.press_group(cx.world, group, modifiers),
                (Some(hotkey), _) => self.press(cx.world, hotkey, modifiers),
                _ => {}
            }
        }
    }

    fn escape(&mut self) {
        let was_queueing = std::mem::take(&mut self.queueing) != Queueing::Replace;
        if self.aim.take().is_none()
            && !was_queueing
            && !std::mem::take(&mut self.galaxy.is_open)
            && !self.close_moments()
        {
            self.requests.push(UiRequest::Menu);
        }
    }

    pub(super) fn press(&mut self, world: &World, hotkey: Hotkey, modifiers: Modifiers) {
        let queue = Queueing::of(modifiers);
        match hotkey {
            Hotkey::AttackMove => self.aim_order(Aim::AttackMove),
            Hotkey::March => self.aim_order(Aim::March),
            Hotkey::Patrol => self.aim_order(Aim::Patrol),
            Hotkey::Stop => self.order(world, None, &[Order::Stop], Queueing::Replace),
            Hotkey::Hold => self.order(world, None, &[Order::Hold], queue),
            Hotkey::Sweep => self.order(world, None, &[Order::Sweep], queue),
            Hotkey::Sleep => self.order(world, None, &[Order::Sleep], queue),
            Hotkey::Rally => self.order(world, None, &[Order::Rally], queue),
            Hotkey::AttackArea => self.aim_order(Aim::AttackArea),
            Hotkey::Guard => self.aim_order(Aim::Guard),
            Hotkey::Gather => self.aim_order(Aim::Gather),
            Hotkey::Board => self.aim_order(Aim::Board),
            Hotkey::Unload => self.unload(world, queue),
            Hotkey::Repeat => self.toggle_repeat(world),
            Hotkey::Insert => self.toggle_queueing(Queueing::First),
            Hotkey::RemoveFirst => self.remove_first_order(world),
            Hotkey::RemoveLast => self.remove_last_order(world),
            Hotkey::FireStance => self.next_fire_stance(),
            Hotkey::MoveStance => self.next_move_stance(),
            Hotkey::Scrap => self.scrap(),
            Hotkey::FirstAbility => self.use_ability(world, 0),
            Hotkey::SecondAbility => self.use_ability(world, 1),
            Hotkey::ThirdAbility => self.use_ability(world, 2),
            Hotkey::SelectAll => self.select_warships(world),
            Hotkey::NextFleet => self.next_fleet(world, false),
            Hotkey::NextIdleFleet => self.next_fleet(world, true),
            Hotkey::SelectIdle => self.filter_selection(world, Filter::Idle, modifiers.shift),
            Hotkey::SelectDamaged => self.filter_selection(world, Filter::Damaged, modifiers.shift),
            Hotkey::FirstBookmark
            | Hotkey::SecondBookmark
            | Hotkey::ThirdBookmark
            | Hotkey::FourthBookmark => {
                let number = BOOKMARK_KEYS.iter().take_while(|&&it| it != hotkey).count();
                if modifiers.command {
                    self.set_bookmark(number);
                } else {
                    self.go_to_bookmark(world, number);
                }
            }
            Hotkey::Build => self.hud.tab = Tab::Build,
            Hotkey::Research => self.hud.tab = Tab::Research,
            Hotkey::Galaxy => self.toggle_galaxy(),
            Hotkey::Home => self.go_home(),
            Hotkey::LatestEvent => self.visit_latest(),
            Hotkey::Log => self.toggle_log(),
            Hotkey::Encyclopedia => self.interface.encyclopedia.request(),
            Hotkey::Overlay => self.overlay.is_open ^= true,
            Hotkey::Inspect => self.aim = Some(Aim::Inspect),
            // In a replay the timeline handles these keys. The camera always handles the arrows.
            _ if self.is_replay => {}
            Hotkey::Pause => _ = self.set_paused(!self.pace().0),
            Hotkey::Faster | Hotkey::Slower => self.change_speed(hotkey == Hotkey::Faster),
            Hotkey::Chat => self.chat.open(modifiers.shift),
            Hotkey::Ping => self.aim = Some(Aim::Ping),
            Hotkey::QuickSave => self.requests.push(UiRequest::QuickSave),
            Hotkey::PanLeft | Hotkey::PanRight | Hotkey::PanUp | Hotkey::PanDown => {}
        }
    }

    fn aim_order(&mut self, aim: Aim) {
        self.aim = Some(aim).filter(|_| !self.chosen.is_empty());
    }

    fn unload(&mut self, world: &World, queueing: Queueing) {
        if self.chosen.kinds(world).any(|it| it.cargo > 0) {
            self.order(world, None, &[Order::Unload], queueing);
        } else if !self.chosen.is_empty() {
            self.refuse(tr!("none of the selected ships is a transport").into());
        }
    }

    /// Whether the match is paused, and its speed, as they will be once the last request has run.
    fn pace(&self) -> (bool, Speed) {
        let asked = self.requested_pace.filter(|(_, when)| self.now - when < PACE_SECONDS);
        asked.map_or((self.snapshot.is_paused(), self.snapshot.speed()), |(pace, _)| pace)
    }

    /// Requests a pause or a resume if one is needed. Returns whether it made a request.
    pub(crate) fn set_paused(&mut self, pauses: bool) -> bool {
        let (is_paused, speed) = self.pace();
        if is_paused != pauses {
            self.requested_pace = Some(((pauses, speed), self.now));
            let command = if pauses { GameCommand::Pause } else { GameCommand::Resume };
            self.requests.push(UiRequest::Command(command));
        }
        is_paused != pauses
    }

    /// Scraps the selected ships. Scrapping cannot be undone, so the player must ask twice.
    fn scrap(&mut self) {
        let asked = self.hud.asked_to_scrap.take();
        if asked.is_some_and(|(choice, when)| {
            choice == self.chosen.choice && self.now - when < BANNER_SECONDS
        }) {
            self.banner = None;
            for (ships, _) in self.chosen.selections() {
                self.act(Action::Scrap(ships));
            }
        } else if !self.chosen.is_empty() {
            self.hud.asked_to_scrap = Some((self.chosen.choice.clone(), self.now));
            self.refuse(tr!("ask again to scrap the selection: it cannot be undone").into());
        }
    }

    fn change_speed(&mut self, is_faster: bool) {
        let ((is_paused, now), mut speeds) = (self.pace(), SPEEDS.into_iter());
        let next = if is_faster {
            speeds.find(|&it| it > now.percent())
        } else {
            speeds.rfind(|&it| it < now.percent())
        };
        if let Some(speed) = next.and_then(Speed::from_percent) {
            self.requested_pace = Some(((is_paused, speed), self.now));
            self.requests.push(UiRequest::Command(GameCommand::Speed(speed)));
        }
    }

    /// Each ability of the selected ships, with a ship that has it.
    pub(super) fn abilities<'a>(&self, world: &'a World) -> Vec<(ShipView<'a>, &'a Ability)> {
        let mut all: Vec<(ShipView<'a>, &'a Ability)> = Vec::new();
        for ship in self.chosen.types.iter().filter_map(|it| it.example(world)) {
            let specs = &ship.ship_type().behaviour_specs;
            for ability in specs.iter().filter_map(|it| it.ability.as_ref()) {
                if all.iter().all(|it| it.1.name != ability.name) {
                    all.push((ship, ability));
                }
            }
        }
        all
    }

    pub(super) fn use_ability(&mut self, world: &World, place: usize) {
        match self.abilities(world).get(place) {
            Some((_, Ability { name, range: Some(_), .. })) => {
                self.aim = Some(Aim::Ability(name.clone()))
            }
            Some((ship, ability)) => {
                self.trigger(ability, Place { planet: ship.planet().key(), at: ship.position() })
            }
            None => {}
        }
    }

    fn select_warships(&mut self, world: &World) {
        let here = world.planet(self.planet).zip(self.viewer);
        let own = here.into_iter().flat_map(|(at, own)| at.ships_of(own));
        let warships =
            own.filter(|it| it.ship_type().speed.bits() > 0 && it.ship_type().weapon.is_some());
        self.choose(world, Choice::Ships(warships.map(ShipView::key).collect()));
    }
}
