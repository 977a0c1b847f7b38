//! The view of one planet, and what the mouse does in it.

use egui::{PointerButton, Pos2, Rect, Ui};
use phalanx_sim::{Gate, Order, PlanetView, ShipView, World};

use super::choice::Choice;
use super::mouse::{self, Gesture};
use super::orders::Aim;
use super::queue::Queueing;
use super::{Cx, Play};
use crate::units::{exact, float, length};

pub(super) const NEAREST_ZOOM: f32 = 4.0;

impl Play {
    pub(super) fn battle_view(&mut self, ui: &Ui, cx: &Cx<'_>) {
        let pointer = mouse::hover(ui);
        self.camera.steer(ui, pointer, cx.settings, self.scene.bounds(), NEAREST_ZOOM);
        for gesture in self.mouse.gestures(ui, &self.camera) {
            self.handle_gesture(cx.world, gesture);
        }
        if self.scene.is_outrun_by(&self.camera) {
            self.refresh(super::Arrival { is_last: true, ..Default::default() });
        }
        let Some(planet) = cx.world.planet(self.planet) else { return };
        self.scene
            .picture(planet, &self.camera, &self.icons.atlas, self.now)
            .paint(ui, self.camera.rect);
        self.draw_marks(ui, planet, pointer);
    }

    fn handle_gesture(&mut self, world: &World, gesture: Gesture) {
        let Some(planet) = world.planet(self.planet) else { return };
        let Gesture { button, from, at, modifiers, .. } = gesture;
        let queue = Queueing::of(modifiers);
        let clicked = self.ship_at(planet, at);
        let enemy = clicked
            .filter(|it| self.viewer.is_some_and(|own| world.are_hostile(own, it.faction())));
        match (button, self.aim.take(), from, self.gate_at(planet, at)) {
            (PointerButton::Primary, None, ..) => self.select(planet, gesture),
            (PointerButton::Primary, Some(Aim::AttackMove), Some(from), _)
            | (PointerButton::Secondary, None, Some(from), _) => {
                self.order_here(world, Order::Line(exact(from), exact(at)), queue);
            }
            (PointerButton::Primary, Some(Aim::AttackMove), _, Some(gate)) => {
                self.order(world, None, &[Order::Travel(gate.to), Order::Sweep], queue);
            }
            (PointerButton::Primary, Some(aim), Some(from), _) => {
                self.fire_drag(world, aim, [from, at], queue);
            }
            (PointerButton::Primary, Some(aim), ..) => self.fire(world, aim, at, queue),
            (PointerButton::Secondary, None, ..)
                if let Ok(board) = self.boarding(world, clicked) =>
            {
                self.order(world, None, &[board], queue);
            }
            (PointerButton::Secondary, None, _, gate) => match (enemy, gate) {
                (Some(enemy), _) => self.order_here(world, Order::Attack(enemy.key()), queue),
                (None, Some(gate)) => self.order(world, None, &[Order::Travel(gate.to)], queue),
                (None, None) => self.order_here(world, Order::Move(exact(at)), queue),
            },
            // Any other button cancels the aim.
            _ => {}
        }
    }

    fn select(&mut self, planet: PlanetView<'_>, gesture: Gesture) {
        let Gesture { from, at, is_double, modifiers, .. } = gesture;
        let is_own = |ship: &ShipView<'_>| Some(ship.faction()) == self.viewer;
        let own_within = |area| {
            self.scene.within(area, self.now).filter_map(|key| planet.ship(key)).filter(is_own)
        };
        let clicked = self.ship_at(planet, at).filter(is_own);
        let ships: Vec<ShipView<'_>> = match (from, clicked) {
            (Some(from), _) => {
                // If the box contains mobile ships, select only those and not the buildings.
                let all = own_within(Rect::from_two_pos(from, at));
                let (mobile, fixed): (Vec<_>, _) =
                    all.partition(|it| it.ship_type().speed.bits() > 0);
                if mobile.is_empty() { fixed } else { mobile }
            }
            (None, Some(ship)) if is_double || modifiers.command => own_within(self.camera.view())
                .filter(|it| it.ship_type().name == ship.ship_type().name)
                .collect(),
            (None, Some(ship)) => vec![ship],
            (None, None) => match self.gate_at(planet, at) {
                Some(gate) => return self.look_through(planet, gate),
                None => Vec::new(),
            },
        };
        let (world, choice) = (planet.world(), Choice::of([], ships.iter().map(|it| it.key())));
        match (modifiers.shift, &ships[..], from) {
            (false, ..) => self.choose(world, choice),
            (true, [_], None) => self.toggle_choice(world, choice),
            (true, ..) => self.add_choice(world, choice),
        }
    }

    fn look_through(&mut self, planet: PlanetView<'_>, gate: Gate) {
        let beyond = planet.world().planet(gate.to);
        let other_end =
            beyond.and_then(|it| it.gates().iter().find(|it| it.wormhole == gate.wormhole));
        (self.planet, self.camera.centre) =
            (gate.to, other_end.map_or(Pos2::ZERO, |it| float(it.at)));
        self.refresh(Default::default());
        self.frame_fight();
    }

    pub(super) fn ship_at<'a>(&self, planet: PlanetView<'a>, at: Pos2) -> Option<ShipView<'a>> {
        planet.ship(self.scene.pick(at, self.camera.zoom, self.now)?)
    }

    pub(super) fn gate_at(&self, planet: PlanetView<'_>, at: Pos2) -> Option<Gate> {
        let reach = length(Gate::RADIUS).max(14.0 / self.camera.zoom);
        planet.gates().iter().copied().find(|gate| float(gate.at).distance(at) < reach)
    }
}
