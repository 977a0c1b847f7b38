//! The rows of the forms in the menus and the lobby.

use egui::{ComboBox, Response, RichText, TextEdit, Ui, vec2};
use phalanx_netplay::MAX_NAME_CHARS;

use crate::look::{self, widgets, words};

/// Shows a form row with a drop-down list of names. Returns the chosen name if it changed.
pub(crate) fn choice(ui: &mut Ui, label: &str, own: &str, names: &[String]) -> Option<String> {
    let list =
        ComboBox::from_id_salt(label).width(230.0).truncate().selected_text(words::title(own));
    let (label, mut picked) = (ui.colored_label(look::FAINT, label), own);
    let list = list.show_ui(ui, |ui| {
        for name in names {
            ui.selectable_value(&mut picked, name, words::title(name));
        }
    });
    list.response.labelled_by(label.id);
    ui.end_row();
    (picked != own).then(|| picked.to_owned())
}

pub(super) fn name_row(ui: &mut Ui, name: &mut String) {
    widgets::field(ui, tr!("Your name"), TextEdit::singleline(name).char_limit(MAX_NAME_CHARS));
}

pub(super) fn password_row(ui: &mut Ui, password: &mut String) {
    widgets::field(
        ui,
        tr!("Password"),
        TextEdit::singleline(password).password(true).hint_text(tr!("None")),
    );
}

pub(super) fn checkbox_row(ui: &mut Ui, is_on: &mut bool, text: &str) {
    ui.label("");
    ui.checkbox(is_on, RichText::new(text).color(look::FAINT));
    ui.end_row();
}

pub(super) fn error_row(ui: &mut Ui, why: impl ToString) {
    ui.label("");
    ui.vertical(|ui| widgets::error_text(ui, &why.to_string()));
    ui.end_row();
}

/// Shows the form row for the seed. Returns the text field's response, and whether a new random
/// seed was generated.
pub(crate) fn seed_row(ui: &mut Ui, seed: &mut String) -> (Response, bool) {
    let label = ui.colored_label(look::FAINT, tr!("Seed"));
    let row = ui.horizontal(|ui| {
        let edit = TextEdit::singleline(seed).id(widgets::text_field_id("Seed")).char_limit(19);
        let line = ui.add_sized([136.0, 26.0], edit.margin(vec2(6.0, 4.0)));
        (line.labelled_by(label.id), ui.button(tr!("New map")).clicked())
    });
    ui.end_row();
    seed.retain(|character| character.is_ascii_digit());
    if row.inner.1 {
        *seed = (std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ()) % 1_000_000)
            .to_string();
    }
    row.inner
}
