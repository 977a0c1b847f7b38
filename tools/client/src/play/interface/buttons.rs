//! The buttons of panels and dialogs, and the commands that they issue.

use egui::{RichText, Ui, vec2};
use phalanx_sim::{Button, Choice, Content, Panel, Target, TargetKind, Widget, World};

use crate::look::{self, widgets, words};
use crate::play::Play;
use crate::play::hud::price;
use crate::play::orders::Aim;
use crate::play::pending::Intent;

impl Play {
    pub(super) fn button(&mut self, ui: &mut Ui, world: &World, widget: &Widget, button: &Button) {
        let (label, choice) =
            (self.text_of(ui, widget, &button.label), Choice::new(widget, button, None));
        let verdict = match self.viewer.filter(|_| self.seat.is_some() && !self.is_replay) {
            Some(own) => world.check_button(own, button).map_err(|why| why.to_string()),
            None => Err(tr!("you are only watching").into()),
        };
        let is_aimed = matches!(&self.aim, Some(Aim::Choice(aimed, _)) if **aimed == choice);
        let is_awaited = self.pending.choices().any(|it| is_in(it, widget) && it.button == *button);
        let mut face = egui::Button::new(&label)
            .wrap()
            .selected(is_aimed || is_awaited)
            .min_size(vec2(ui.available_width(), 28.0));
        if !button.cost.is_empty() {
            let can_pay = |own| world.require_resources(own, &button.cost, 1).is_ok();
            let colour = if self.viewer.is_none_or(can_pay) { look::ORDER } else { look::DANGER };
            face = face.right_text(RichText::new(price(ui, &button.cost)).small().color(colour));
        }
        let mut response = ui.add_enabled(verdict.is_ok(), face).accessible_name(&label);
        let description = self.text_of(ui, widget, &button.description);
        if let Err(why) = verdict {
            response = response.on_disabled_hover_ui(|ui| {
                if !description.is_empty() {
                    ui.label(description);
                }
                widgets::error_text(ui, &why);
            });
        } else if !description.is_empty() {
            response = response.on_hover_text(description);
        }
        if !response.clicked() {
            return;
        }
        match button.target {
            Some(kind) => {
                self.galaxy.is_open = kind == TargetKind::Planet;
                self.aim = Some(Aim::Choice(Box::new(choice), words::capital(label)));
            }
            None => self.make_choice(world, &choice, None),
        }
    }

    /// Issues the command for a press of a button, with the target that the player has picked.
    pub(in crate::play) fn make_choice(
        &mut self,
        world: &World,
        choice: &Choice,
        target: Option<Target>,
    ) {
        if let Some((widget, _)) = self.offer(world, choice).filter(|it| it.1.is_dialog) {
            let is_answered = self.pending.choices().any(|it| is_in(it, widget));
            if is_answered || !self.interface.dialogs.takes_answers(self.now) {
                return;
            }
            self.interface.dialogs.pause(self.now);
        }
        let mut choice = choice.clone();
        choice.target = target;
        self.give(Intent::Choose(Box::new(choice)), Vec::new());
    }

    /// Stops aiming a button that is no longer on offer.
    pub(super) fn drop_stale_aim(&mut self, world: &World) {
        if matches!(&self.aim, Some(Aim::Choice(choice, _)) if self.offer(world, choice).is_none())
        {
            self.aim = None;
        }
    }

    /// The panel that offers this choice to the viewer.
    fn offer<'a>(&self, world: &'a World, choice: &Choice) -> Option<(&'a Widget, &'a Panel)> {
        world.widgets_for(self.viewer).find_map(|widget| {
            let Content::Panel(panel) = &widget.content else { return None };
            let has_it = is_in(choice, widget) && panel.buttons().any(|it| *it == choice.button);
            has_it.then_some((widget, panel))
        })
    }
}

fn is_in(choice: &Choice, widget: &Widget) -> bool {
    choice.owner == widget.owner && choice.panel == widget.id
}
