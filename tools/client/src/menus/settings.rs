//! The settings page, which the title screen and the in-match menu share.

use egui::{Button, Event, Grid, Key, ScrollArea, Slider, Ui, vec2};

use super::cosmetics::Cosmetics;
use crate::app::Shell;
use crate::look::{self, widgets};
use crate::settings::{FRAME_CAP, Hotkey, Keys, UI_SCALE};
use crate::sound::Cue;

#[derive(Default)]
pub(crate) struct SettingsPage {
    /// The hotkey that the next key press will be bound to.
    binding: Option<Hotkey>,
    refusal: Option<String>,
    cosmetics: Option<Cosmetics>,
}

impl SettingsPage {
    /// Whether the page is waiting for a key. If so, Escape cancels the binding and must not close
    /// the page.
    pub(crate) fn is_binding(&self) -> bool {
        self.binding.is_some()
    }

    pub(crate) fn ui(&mut self, ui: &mut Ui, shell: &mut Shell) {
        ui.columns(2, |columns| {
            general(&mut columns[0], shell);
            let cosmetics = self.cosmetics.get_or_insert_with(|| Cosmetics::read(&columns[0]));
            cosmetics.ui(&mut columns[0], &mut shell.settings);
            self.keys(&mut columns[1], &mut shell.settings.keys);
        });
    }

    /// Shows the page with its heading, in a dialog over a match or a replay.
    pub(crate) fn in_dialog(&mut self, ui: &mut Ui, shell: &mut Shell) {
        ui.set_width(900.0);
        ui.heading(tr!("Settings"));
        ui.allocate_ui(vec2(900.0, 430.0), |ui| self.ui(ui, shell));
    }

    fn keys(&mut self, ui: &mut Ui, keys: &mut Keys) {
        let pressed = |event: &Event| match event {
            Event::Key { key, pressed: true, repeat: false, .. } => Some(*key),
            _ => None,
        };
        let bound = self.binding.zip(ui.input(|input| input.events.iter().find_map(pressed)));
        if let Some((hotkey, key)) = bound {
            self.refusal = Some(key)
                .filter(|&key| key != Key::Escape)
                .and_then(|key| keys.bind(hotkey, key).err());
            self.binding = None;
            ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        }
        ui.horizontal(|ui| {
            widgets::caption(ui, tr!("Keys"));
            if ui.small_button(tr!("Reset the keys")).clicked() {
                *keys = Keys::default();
            }
        });
        self.refusal.iter().for_each(|why| widgets::error_text(ui, why));
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            Grid::new("keys").striped(true).min_col_width(190.0).show(ui, |ui| {
                for &hotkey in Hotkey::ALL {
                    let is_binding = self.binding == Some(hotkey);
                    ui.label(hotkey.label());
                    let text = if is_binding { tr!("Press a key") } else { keys.name(hotkey) };
                    let button = Button::new(text).selected(is_binding).min_size(vec2(150.0, 0.0));
                    let name = tr!("Key for {action}", action = hotkey.label());
                    // Binding Enter or Space also clicks the button that has the focus.
                    if ui.add(button).accessible_name(name).clicked() && bound.is_none() {
                        self.binding = Some(hotkey);
                    }
                    ui.end_row();
                }
            });
        });
    }
}

fn general(ui: &mut Ui, shell: &mut Shell) {
    let (settings, mut is_heard) = (&mut shell.settings, false);
    widgets::caption(ui, tr!("General"));
    Grid::new("general").spacing([12.0, 12.0]).show(ui, |ui| {
        let mut row = |label: &str, slider: Slider<'_>| {
            let label = ui.colored_label(look::FAINT, label);
            let response = ui.add(slider).labelled_by(label.id);
            ui.end_row();
            response
        };
        let scale = Slider::new(&mut settings.ui_scale, UI_SCALE);
        row(tr!("Interface scale"), scale.step_by(0.05).suffix("×"));
        row(tr!("Frame cap"), Slider::new(&mut settings.frame_cap, FRAME_CAP).logarithmic(true));
        is_heard = row(tr!("Volume"), Slider::new(&mut settings.volume, 0..=100).suffix("%"))
            .drag_stopped();
        row(tr!("Music"), Slider::new(&mut settings.music_volume, 0..=100).suffix("%"));
    });
    ui.add_space(8.0);
    ui.checkbox(&mut settings.fullscreen, tr!("Full screen"));
    ui.checkbox(&mut settings.vsync, tr!("Vertical sync, from the next start"));
    ui.checkbox(&mut settings.edge_pan, tr!("Pan at the edge of the window"));
    ui.checkbox(&mut settings.advice, tr!("Advise me what to do next"));
    shell.play(is_heard.then_some((Cue::Order, 1.0)));
    if let Some(why) = shell.speaker.trouble() {
        ui.weak(tr!("There is no sound: {why}.", why));
    }
}
