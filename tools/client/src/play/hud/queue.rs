//! The part of the selection panel that lists the queue of orders.

use egui::{Button, RichText, ScrollArea, Sense, Ui, vec2};
use phalanx_sim::{Order, World};

use super::keyed;
use crate::look;
use crate::play::orders::destination;
use crate::play::queue::Queueing;
use crate::play::{Cx, Play, trails};
use crate::settings::Hotkey;

/// The number in the queue of the order that is being dragged.
struct Dragged(usize);

impl Play {
    pub(super) fn queue_list(&mut self, ui: &mut Ui, cx: &Cx<'_>, orders: &[Order]) {
        ui.horizontal(|ui| {
            let append = Button::new(tr!("Queue")).selected(self.queueing == Queueing::Last);
            let tip =
                tr!("While this is on, new orders go after these.\nKey: hold Shift with an order");
            if ui.add(append).on_hover_text(tip).clicked() {
                self.toggle_queueing(Queueing::Last);
            }
            let tip =
                tr!("Put the next order before these. Holding Alt with an order does the same.");
            self.hotkey_button(ui, cx, Hotkey::Insert, self.queueing == Queueing::First, tip);
            let tip = tr!("Start these orders again after the last one, for ever.");
            self.hotkey_button(ui, cx, Hotkey::Repeat, orders.last() == Some(&Order::Repeat), tip);
        });
        let orders = orders.strip_suffix(&[Order::Repeat]).unwrap_or(orders);
        if orders.is_empty() {
            ui.label(RichText::new(tr!("No orders")).small().weak());
            return;
        }
        ScrollArea::horizontal().id_salt("queue").show(ui, |ui| {
            ui.horizontal(|ui| {
                (0..orders.len()).for_each(|it| self.queued_order(ui, cx, orders, it))
            });
        });
    }

    fn queued_order(&mut self, ui: &mut Ui, cx: &Cx<'_>, orders: &[Order], number: usize) {
        let text = format!("{}. {}", number + 1, self.describe_order(cx.world, orders[number]));
        let button = Button::new(RichText::new(&text).small()).sense(Sense::click_and_drag());
        let response = ui.add(button).accessible_name(tr!("Remove {order}", order = text));
        let tip = tr!("Click to remove this order, or drag it onto another to move it there.");
        let response = match number {
            0 => keyed::with_key(response, cx, Hotkey::RemoveFirst, tip),
            _ if number + 1 == orders.len() => {
                keyed::with_key(response, cx, Hotkey::RemoveLast, tip)
            }
            _ => response.on_hover_text(tip),
        };
        response.dnd_set_drag_payload(Dragged(number));
        if let Some(from) = response.dnd_hover_payload::<Dragged>().filter(|it| it.0 != number) {
            let edge = response.rect.expand2(vec2(2.0, 0.0));
            let x = if from.0 < number { edge.right() } else { edge.left() };
            ui.painter().vline(x, edge.y_range(), (2.0, look::ORDER));
        }
        if let Some(from) = response.dnd_release_payload::<Dragged>() {
            self.move_order(cx.world, from.0, number);
        } else if response.clicked() {
            self.remove_order(cx.world, number, orders[number]);
        }
    }

    fn describe_order(&self, world: &World, order: Order) -> String {
        let name = match order {
            Order::Guard(ship) if self.is_boarding(world, ship) => tr!("Pick up"),
            Order::TravelSafely(_) => tr!("Travel safely"),
            _ => trails::name(order),
        };
        let planet = destination(order).and_then(|key| world.planet(key));
        planet.map_or(name.into(), |it| format!("{name}: {}", it.name()))
    }
}
