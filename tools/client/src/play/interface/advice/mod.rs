//! The panel that advises the player what to do next, and why.

mod tips;

use std::collections::BTreeMap;

use egui::{CursorIcon, Id, Label, RichText, Sense, Ui};
use phalanx_sim::World;
use tips::{Adviser, Shortcut, Tip, Topic};

use super::dock::section;
use super::guide::is_guide;
use crate::look;
use crate::play::Play;
use crate::play::hud::{Region, Tab};
use crate::play::orders::Aim;

const MAX_SHOWN: usize = 2;
const REFRESH_SECONDS: f64 = 1.0;
/// How long a dismissed topic stays hidden.
const QUIET_SECONDS: f64 = 180.0;

#[derive(Default)]
pub(super) struct Advice {
    /// The most urgent is first.
    tips: Vec<Tip>,
    refresh_at: f64,
    hidden_until: BTreeMap<Topic, f64>,
}

impl Play {
    pub(in crate::play) fn advice(&mut self, ui: &Ui, world: &World) {
        let is_playing = self.seat.is_some() && !self.is_replay && world.winner().is_none();
        if !is_playing
            || !self.interface.wants_advice
            || world.widgets_for(self.viewer).any(is_guide)
        {
            return;
        }
        if self.now >= self.interface.advice.refresh_at {
            self.interface.advice.tips =
                Adviser::new(self, ui, world).map(Adviser::tips).unwrap_or_default();
            self.interface.advice.refresh_at = self.now + REFRESH_SECONDS;
        }
        let Advice { tips, hidden_until, .. } = &self.interface.advice;
        let is_wanted = |tip: &&Tip| hidden_until.get(&tip.topic).is_none_or(|&it| self.now >= it);
        let shown = Vec::from_iter(tips.iter().filter(is_wanted).take(MAX_SHOWN).cloned());
        if !shown.is_empty() {
            self.panel(ui, Region::Left, "advice", |play, ui| {
                section(ui, Id::unique("advice section"), tr!("What next"), None, |ui| {
                    shown.into_iter().for_each(|tip| play.tip(ui, world, tip));
                });
            });
        }
    }

    fn tip(&mut self, ui: &mut Ui, world: &World, tip: Tip) {
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.add_space(5.0);
        let what = RichText::new(tip.what).size(14.0).color(look::WARNING);
        let why = RichText::new(tip.why).size(12.5).color(look::FAINT);
        let [what, why] =
            [what, why].map(|text| ui.add(Label::new(text).wrap().sense(Sense::click())));
        let response = (what | why).on_hover_cursor(CursorIcon::PointingHand);
        let response = response.on_hover_text(tr!("Click to begin. Right-click to dismiss."));
        if response.secondary_clicked() {
            self.interface.advice.hidden_until.insert(tip.topic, self.now + QUIET_SECONDS);
        } else if response.clicked() {
            self.take_shortcut(world, tip.shortcut);
        }
    }

    /// Prepares what a tip advises. The player always gives the command.
    fn take_shortcut(&mut self, world: &World, shortcut: Shortcut) {
        match shortcut {
            Shortcut::Look(planet) => self.look_at(planet, None),
            Shortcut::Build(planet, ship) => {
                self.look_at(planet, None);
                (self.hud.tab, self.aim) = (Tab::Build, Some(Aim::Build(ship)));
            }
            Shortcut::Research => self.hud.tab = Tab::Research,
            Shortcut::Select(choice) => {
                self.choose(world, choice);
                self.look_at_chosen(world);
            }
            Shortcut::Send(choice, aim) => {
                self.choose(world, choice);
                (self.galaxy.is_open, self.aim) = (true, aim);
            }
        }
    }
}
