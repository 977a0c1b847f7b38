//! The screens outside a match.

mod chart;
mod files;
mod join;
mod mod_picker;
mod mods;
mod new_match;
mod settings;
#[cfg(test)]
pub(crate) mod tests;
mod title;

pub(crate) use chart::chart;
use egui::{ComboBox, Key, ProgressBar, Response, TextEdit, Ui, vec2};
pub(crate) use mod_picker::ModChoice;
pub(crate) use settings::SettingsPage;
pub(crate) use title::backdrop;

use crate::app::{Next, Shell};
use crate::look::{self, widgets, words};

pub(crate) enum Menu {
    Title,
    NewMatch(Box<new_match::NewMatch>),
    Files(files::Files),
    Join(join::Join),
    Mods(Box<mods::Mods>),
    Settings(SettingsPage),
}

impl Menu {
    pub(crate) fn replays() -> Self {
        Self::Files(files::Files::of(files::Kind::Replays))
    }

    pub(crate) fn ui(&mut self, ui: &mut Ui, shell: &mut Shell) -> Option<Next> {
        backdrop(ui);
        match self {
            Self::Title => title::ui(ui, &shell.app),
            Self::NewMatch(page) => page.ui(ui, shell),
            Self::Files(page) => page.ui(ui, shell),
            Self::Join(page) => page.ui(ui, shell),
            Self::Mods(page) => page.ui(ui, &shell.app),
            Self::Settings(page) => widgets::page(ui, "Settings", vec2(960.0, 600.0), |ui| {
                let is_binding = page.is_binding();
                let next = widgets::footer(ui, back).filter(|_| !is_binding);
                page.ui(ui, shell);
                next
            }),
        }
    }
}

/// Shows the "Back" button. Clicking it or pressing Escape returns to the title screen.
fn back(ui: &mut Ui) -> Option<Next> {
    let is_covered = ui.memory(|memory| memory.top_modal_layer().is_some()) || ui.any_popup_open();
    let is_escaped = !is_covered && ui.input(|input| input.key_pressed(Key::Escape));
    (widgets::button(ui, "Back").clicked() || is_escaped).then_some(Next::Menu(Menu::Title))
}

/// Shows a waiting screen, with a progress bar if `share` is given.
pub(crate) fn waiting<R>(
    ui: &mut Ui,
    title: &str,
    share: Option<f32>,
    add: impl FnOnce(&mut Ui) -> R,
) -> R {
    backdrop(ui);
    widgets::pinned(ui, "waiting", egui::Align2::CENTER_CENTER, egui::Vec2::ZERO, |ui| {
        let panel = look::panel().inner_margin(20).show(ui, |ui| {
            ui.set_width(420.0);
            ui.horizontal(|ui| {
                (
                    ui.spinner(),
                    ui.add(egui::Label::new(egui::RichText::new(title).size(20.0)).truncate()),
                )
            });
            share
                .into_iter()
                .for_each(|share| drop(ui.add(ProgressBar::new(share).show_percentage())));
            add(ui)
        });
        panel.inner
    })
}

/// Shows a form row with a drop-down list of names. Returns the chosen name if it changed.
pub(crate) fn choice(ui: &mut Ui, label: &str, own: &str, names: &[String]) -> Option<String> {
    let list =
        ComboBox::from_id_salt(label).width(230.0).truncate().selected_text(words::sentence(own));
    let (label, mut picked) = (ui.colored_label(look::FAINT, label), own);
    let list = list.show_ui(ui, |ui| {
        names
            .iter()
            .for_each(|name| drop(ui.selectable_value(&mut picked, name, words::sentence(name))))
    });
    list.response.labelled_by(label.id);
    ui.end_row();
    (picked != own).then(|| picked.to_owned())
}

/// Shows the form row for the seed. Returns the text field's response, and whether a new random
/// seed was generated.
pub(crate) fn seed_row(ui: &mut Ui, seed: &mut String) -> (Response, bool) {
    let label = ui.colored_label(look::FAINT, "Seed");
    let row = ui.horizontal(|ui| {
        let edit = TextEdit::singleline(seed).id(widgets::text_field_id("Seed")).char_limit(19);
        let line = ui.add_sized([130.0, 26.0], edit.margin(vec2(6.0, 4.0)));
        (line.labelled_by(label.id), ui.button("New map").clicked())
    });
    ui.end_row();
    seed.retain(|character| character.is_ascii_digit());
    if row.inner.1 {
        *seed = (std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ()) % 1_000_000)
            .to_string();
    }
    row.inner
}
