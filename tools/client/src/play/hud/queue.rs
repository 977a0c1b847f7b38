//! The part of the selection panel that lists the queue of orders.

use egui::{Button, RichText, ScrollArea, Ui};
use phalanx_sim::Order;

use crate::play::orders::destination;
use crate::play::{Cx, Play, trails};
use crate::settings::Hotkey;

const INSERT: &str = "Put the next order before these. Holding Alt with an order does the same.";
const REPEAT: &str = "Start these orders again after the last one, for ever.";

impl Play {
    pub(super) fn queue_list(&mut self, ui: &mut Ui, cx: &Cx<'_>, orders: &[Order]) {
        let (keys, repeats) = (&cx.settings.keys, orders.last() == Some(&Order::Repeat));
        ui.horizontal(|ui| {
            let switches = [
                (Hotkey::Insert, self.queueing == crate::play::queue::Queueing::First, INSERT),
                (Hotkey::Repeat, repeats, REPEAT),
            ];
            for (hotkey, is_on, tip) in switches {
                let key = RichText::new(keys.name(hotkey)).small();
                let button = Button::new(hotkey.label()).shortcut_text(key).selected(is_on);
                if ui.add(button).accessible_name(hotkey.label()).on_hover_text(tip).clicked() {
                    self.press(cx.world, hotkey, Default::default());
                }
            }
        });
        let [first, last] = [Hotkey::RemoveFirst, Hotkey::RemoveLast].map(|it| keys.name(it));
        let tip =
            format!("Click to remove this order. {first} removes the first, and {last} the last.");
        ScrollArea::horizontal().id_salt("queue").show(ui, |ui| {
            ui.horizontal(|ui| {
                for (number, &order) in
                    orders.iter().enumerate().filter(|it| *it.1 != Order::Repeat)
                {
                    let planet = destination(order).and_then(|key| cx.world.planet(key));
                    let to = planet.map_or(String::new(), |it| format!(": {}", it.name()));
                    let text = format!("{}. {}{to}", number + 1, trails::name(order));
                    let button = ui.add(Button::new(RichText::new(&text).small()));
                    if button
                        .accessible_name(format!("Remove {text}"))
                        .on_hover_text(&tip)
                        .clicked()
                    {
                        self.remove_order(cx.world, number, order);
                    }
                }
            });
        });
    }
}
