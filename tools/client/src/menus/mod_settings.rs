//! The rows in which players choose a scenario's galaxy options and the settings of mods.

use egui::{Checkbox, ComboBox, Label, Response, TextEdit, Ui, vec2};
use phalanx_mods::Allowed;
use phalanx_space_war::OfferedSetting;

use crate::look::{self, widgets};

const FIELD_WIDTH: f32 = 110.0;
const MAX_TEXT_CHARS: usize = 64;

/// Shows one setting. `chosen` holds the choices so far, each written `KIND.KEY=VALUE`.
pub(super) fn row(ui: &mut Ui, setting: &OfferedSetting, chosen: &mut Vec<String>) {
    let own = chosen.iter().rev().find_map(|choice| value_for(setting, choice));
    let old = own.unwrap_or(&setting.value).to_owned();
    let mut new = old.clone();
    ui.add_space(22.0);
    let field = match &setting.allowed {
        Allowed::Flag => {
            let mut is_on = old == "true";
            let tick = ui.add(Checkbox::without_text(&mut is_on));
            new = is_on.to_string();
            tick
        }
        Allowed::Numbers(all) | Allowed::Texts(all) => {
            let list = ComboBox::from_id_salt(&setting.id).width(FIELD_WIDTH).truncate();
            let show = |ui: &mut Ui| {
                all.iter().for_each(|it| drop(ui.selectable_value(&mut new, it.clone(), it)));
            };
            let size = vec2(FIELD_WIDTH, ui.spacing().interact_size.y);
            ui.allocate_ui(size, |ui| list.selected_text(&old).show_ui(ui, show).response).inner
        }
        Allowed::Range(..) | Allowed::Text => text_field(ui, setting, &mut new),
    };
    let label = ui.add(Label::new(&setting.label).truncate());
    for part in [field.labelled_by(label.id), label] {
        part.on_hover_text(&setting.about).on_disabled_hover_text(&setting.about);
    }
    if new != old {
        forget(setting, chosen);
        chosen.push(format!("{}={new}", setting.id));
    }
}

/// Removes any choice for this setting.
pub(super) fn forget(setting: &OfferedSetting, chosen: &mut Vec<String>) {
    chosen.retain(|choice| value_for(setting, choice).is_none());
}

/// Returns the value in a choice, if it is for this setting.
fn value_for<'a>(setting: &OfferedSetting, choice: &'a str) -> Option<&'a str> {
    let (name, value) = choice.split_once('=')?;
    let is_own = setting.id == name.trim() || setting.aliases.iter().any(|it| it == name.trim());
    is_own.then_some(value.trim())
}

/// The value follows each key, so that a click on Start cannot lose it. The field keeps the text as
/// it was typed until it loses the focus, and then shows the nearest allowed value.
fn text_field(ui: &mut Ui, setting: &OfferedSetting, value: &mut String) -> Response {
    let id = widgets::text_field_id(&setting.id);
    let draft_id = id.with("draft");
    let draft = ui.data_mut(|data| data.remove_temp::<String>(draft_id));
    let mut typed = draft.filter(|_| ui.memory(|it| it.has_focus(id))).unwrap_or(value.clone());
    let colour = (typed.trim() != value).then_some(look::WARNING);
    let edit = TextEdit::singleline(&mut typed).id(id).char_limit(MAX_TEXT_CHARS);
    let field = ui.add_sized([FIELD_WIDTH, 24.0], edit.text_color_opt(colour));
    if field.changed() {
        // The lobby separates its settings with commas.
        typed.retain(|character| character != ',');
        match (&setting.allowed, typed.trim().parse::<i64>()) {
            (Allowed::Range(least, most), Ok(number)) => {
                *value = number.min(*most).max(*least).to_string();
            }
            (Allowed::Range(..), Err(_)) => {}
            _ => *value = typed.trim().into(),
        }
    }
    ui.data_mut(|data| data.insert_temp(draft_id, typed));
    field
}
