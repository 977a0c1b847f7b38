//! Tutorial hints for the first game. Each hint stays until the player does what it says.

use egui::{Align2, Ui, vec2};

use crate::Settings;
use crate::look::{self, widgets};
use crate::settings::{Hotkey, Keys};

/// The actions that the hints ask for, in order.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum HintAction {
    Select,
    Order,
    Build,
    Galaxy,
    Travel,
    Claim,
    Research,
}

const HINT_ORDER: [HintAction; 7] = {
    use HintAction::*;
    [Select, Order, Build, Galaxy, Travel, Claim, Research]
};

/// Records which hinted actions the player has done in this match, even before the hint appeared.
#[derive(Default)]
pub(super) struct Hints([bool; HINT_ORDER.len()]);

impl Hints {
    pub(super) fn note(&mut self, action: HintAction) {
        self.0[action as usize] = true;
    }

    pub(super) fn ui(&self, ui: &Ui, settings: &mut Settings) {
        while self.0.get(settings.hints_done) == Some(&true) {
            settings.hints_done += 1;
        }
        let Some(&action) = HINT_ORDER.get(settings.hints_done) else { return };
        widgets::pinned(ui, "hint", Align2::LEFT_CENTER, vec2(6.0, -120.0), |ui| {
            look::panel().stroke((1.0, look::ACCENT)).show(ui, |ui| {
                ui.set_width(220.0);
                let title = format!("Hint {} of {}", settings.hints_done + 1, HINT_ORDER.len());
                widgets::caption(ui, &title);
                ui.label(text(action, &settings.keys));
                ui.horizontal(|ui| {
                    if ui.small_button("Next").clicked() {
                        settings.hints_done += 1;
                    }
                    if ui.small_button("No more hints").clicked() {
                        settings.hints_done = HINT_ORDER.len();
                    }
                });
            });
        });
    }
}

fn text(action: HintAction, keys: &Keys) -> String {
    let [galaxy, attack] = [Hotkey::Galaxy, Hotkey::AttackMove].map(|hotkey| keys.name(hotkey));
    match action {
        HintAction::Select => "The blue ships are yours. Drag a box round them, or click their fleet at the top left.".into(),
        HintAction::Order => "Right-click to move them. The wheel zooms, and the middle button or the window's edge pans.".into(),
        HintAction::Build => "Metal buys everything. Pick the refinery at the bottom right, and click an empty spot to build it.".into(),
        HintAction::Galaxy => format!("Press {galaxy} for the galaxy map. You win by destroying the enemy's home, which has a star."),
        HintAction::Travel => format!(
            "Select your fleet, press {attack}, and click a weak planet next to yours. It will go through the wormhole and attack."
        ),
        HintAction::Claim => "Click that planet to watch. Once its station is destroyed, build an outpost there to take it.".into(),
        HintAction::Research => "Science builds up by itself. Spend it under Research, at the bottom right.".into(),
    }
}
