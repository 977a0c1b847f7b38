//! Dialogs, which are shown one at a time beneath the top bar. Play goes on behind them.

use egui::{Color32, RichText, Ui};
use phalanx_sim::{Choice, Content, Widget, World};

use super::dock::collapsible;
use super::{Identity, identity, memory_id};
use crate::look::{self, words};
use crate::play::Play;
use crate::play::hud::Region;
use crate::play::orders::Aim;

/// A dialog takes no answer for this long after it appears, or after an answer. Such a click was
/// meant for what was there before, or is the second half of a double click.
pub(super) const SETTLING_SECONDS: f64 = 0.5;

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
    /// Shows the dialog in front.
    pub(in crate::play) fn dialog(&mut self, ui: &Ui, world: &World) {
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

        let title = words::capital(self.text_of(ui, widget, &panel.title));
        let title = RichText::new(title).size(18.0).color(Color32::WHITE);
        let countdown = words::countdown(widget.expires_at, self.snapshot.tick());
        self.panel(ui, Region::Top, "dialog", |play, ui| {
            look::panel().stroke((1.5, look::WARNING)).inner_margin(12).show(ui, |ui| {
                ui.set_width(ui.available_width());
                collapsible(ui, memory_id(widget), title, countdown, |ui| {
                    play.rows(ui, world, widget, panel);
                    play.default_answer(ui, widget);
                });
                let text = tr!(
                    "Next question ({number} of {count})",
                    number = place + 1,
                    count = all.len()
                );
                if all.len() > 1 && ui.small_button(text).clicked() {
                    play.interface.dialogs.shown = Some(identity(all[(place + 1) % all.len()].0));
                }
            });
        });
    }

    /// Says which answer is given if the dialog expires.
    fn default_answer(&self, ui: &mut Ui, widget: &Widget) {
        if let Some(choice) = widget.expires_at.and_then(|_| Choice::default_for(widget)) {
            let answer = self.text_of(ui, widget, &choice.button.label);
            ui.label(RichText::new(tr!("If time runs out: {answer}", answer)).small().weak());
        }
    }
}
