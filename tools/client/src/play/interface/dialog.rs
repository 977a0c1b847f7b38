//! Dialogs, which are shown one at a time beneath the top bar. Play goes on behind them.

use egui::{Align2, Color32, RichText, ScrollArea, Ui, vec2};
use phalanx_sim::{Choice, Content, Widget, World};

use super::dock::collapsible;
use super::{Identity, identity, memory_id, text_of};
use crate::look::{self, widgets, words};
use crate::play::Play;
use crate::play::hud::{BOTTOM_PANEL_HEIGHT, COLUMN_WIDTH, MARGIN};
use crate::play::orders::Aim;

const WIDTH: f32 = 420.0;
/// The width that is left to the fleets and the hints.
const LEFT_COLUMN: f32 = 250.0;
/// A dialog takes no answer for this long after it appears, or after an answer. Such a click was
/// meant for what was there before, or is the second half of a double click.
const SETTLING_SECONDS: f64 = 0.5;

#[derive(Default)]
pub(super) struct Dialogs {
    /// The dialog in front. It stays there when others arrive.
    shown: Option<Identity>,
    /// The time from which it takes answers.
    ready_at: f64,
}

impl Dialogs {
    pub(super) fn takes_answers(&self, now: f64) -> bool {
        now >= self.ready_at
    }

    pub(super) fn pause(&mut self, now: f64) {
        self.ready_at = now + SETTLING_SECONDS;
    }
}

impl Play {
    /// Shows the dialog in front, with its upper edge at `top`.
    pub(in crate::play) fn dialog(&mut self, ui: &Ui, world: &World, top: f32) {
        // It would cover what the player is about to pick.
        if matches!(self.aim, Some(Aim::Choice(..))) {
            return;
        }
        let all = world.widgets_for(self.viewer).filter_map(|widget| match &widget.content {
            Content::Panel(panel) if panel.is_dialog => Some((widget, panel)),
            _ => None,
        });
        let (all, shown) = (Vec::from_iter(all), self.interface.dialogs.shown.take());
        let place = all.iter().position(|it| Some(identity(it.0)) == shown).unwrap_or(0);
        let Some(&(widget, panel)) = all.get(place) else { return };
        let dialogs = &mut self.interface.dialogs;
        dialogs.shown = Some(identity(widget));
        if dialogs.shown != shown {
            dialogs.pause(self.now);
        }

        // The notifications may be beside the dock, so both columns are kept clear. The dialog then
        // never moves under the pointer.
        let screen = self.camera.rect;
        let right = screen.width() - 2.0 * (COLUMN_WIDTH + MARGIN) - MARGIN;
        let width = (right - LEFT_COLUMN).clamp(240.0, WIDTH);
        let left = ((screen.width() - width) / 2.0).min(right - width);
        let room = (screen.height() - top - BOTTOM_PANEL_HEIGHT - 110.0).max(80.0);
        let title = words::capital(text_of(ui, widget, &panel.title));
        let title = RichText::new(title).size(18.0).color(Color32::WHITE);
        let countdown = words::countdown(widget.expires_at, self.snapshot.tick());
        widgets::pinned(ui, "dialog", Align2::LEFT_TOP, vec2(left, top), |ui| {
            look::panel().stroke((1.5, look::WARNING)).inner_margin(12).show(ui, |ui| {
                ui.set_width(width - 27.0);
                collapsible(ui, memory_id(widget), title, countdown, |ui| {
                    let list = ScrollArea::vertical().max_height(room).min_scrolled_height(room);
                    list.auto_shrink([false, true]).show(ui, |ui| {
                        self.rows(ui, world, widget, panel);
                        default_answer(ui, widget);
                    });
                });
                let text = format!("Next question ({} of {})", place + 1, all.len());
                if all.len() > 1 && ui.small_button(text).clicked() {
                    self.interface.dialogs.shown = Some(identity(all[(place + 1) % all.len()].0));
                }
            });
        });
    }
}

/// Says which answer is given if the dialog expires.
fn default_answer(ui: &mut Ui, widget: &Widget) {
    if let Some(choice) = widget.expires_at.and_then(|_| Choice::default_for(widget)) {
        let label = text_of(ui, widget, &choice.button.label);
        ui.label(RichText::new(format!("If time runs out: {label}")).small().weak());
    }
}
