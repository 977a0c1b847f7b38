//! The rows in which players choose a scenario's galaxy options and the settings of mods.

use egui::{Checkbox, ComboBox, Label, Response, RichText, Slider, TextEdit, Ui, vec2};
use phalanx_mods::Allowed;
use phalanx_space_war::OfferedSetting;

use crate::assets;
use crate::look::{self, widgets};

const FIELD_WIDTH: f32 = 128.0;
const NUMBER_WIDTH: f32 = 42.0;
const ROW_HEIGHT: f32 = 24.0;
const MAX_TEXT_CHARS: usize = 64;
/// A wider range has no slider, which could not reach each of its values.
const MAX_SLIDER_STEPS: u64 = 200;

/// Shows one setting in a row of this width. `chosen` holds the choices so far, each written
/// `KIND.KEY=VALUE`.
pub(super) fn row(ui: &mut Ui, width: f32, setting: &OfferedSetting, chosen: &mut Vec<String>) {
    let own = chosen.iter().rev().find_map(|choice| value_for(setting, choice));
    let colour = if own.is_some() { look::ACCENT } else { look::FAINT };
    let old = own.unwrap_or(&setting.value).to_owned();
    let mut new = old.clone();
    let name = assets::translate(ui, &setting.label);
    let label_size = vec2(width - FIELD_WIDTH - ui.spacing().item_spacing.x, ROW_HEIGHT);
    let label = ui.allocate_ui(label_size, |ui| {
        ui.set_min_size(label_size);
        ui.add(Label::new(RichText::new(&name).color(colour)).truncate())
    });
    let field = match &setting.allowed {
        Allowed::Flag => {
            let mut is_on = old == "true";
            let tick = ui.add(Checkbox::without_text(&mut is_on));
            new = is_on.to_string();
            tick
        }
        Allowed::Numbers(all) | Allowed::Texts(all) => {
            let list = ComboBox::from_id_salt(&setting.id).width(FIELD_WIDTH).truncate();
            let list = list.selected_text(assets::title(ui, &old));
            let show = |ui: &mut Ui| {
                for value in all {
                    ui.selectable_value(&mut new, value.clone(), assets::title(ui, value));
                }
            };
            ui.allocate_ui(vec2(FIELD_WIDTH, ROW_HEIGHT), |ui| list.show_ui(ui, show).response)
                .inner
        }
        &Allowed::Range(least, most) if most.abs_diff(least) <= MAX_SLIDER_STEPS => {
            let dragged = slider(ui, setting, least..=most, &mut new).labelled_by(label.inner.id);
            let mut shown =
                ui.data(|it| it.get_temp(dragged.id)).map_or(new.clone(), |it: i64| it.to_string());
            let field = text_field(ui, NUMBER_WIDTH, setting, &mut shown);
            if field.changed() {
                new = shown;
            }
            field
        }
        Allowed::Range(..) | Allowed::Text => text_field(ui, FIELD_WIDTH, setting, &mut new),
    };
    let about = format!("{} {}", assets::translate(ui, &setting.about), limits(&setting.allowed));
    for part in [field.labelled_by(label.inner.id), label.inner] {
        if !about.trim().is_empty() {
            part.on_hover_text(about.trim()).on_disabled_hover_text(about.trim());
        }
    }
    if new != old {
        forget(setting, chosen);
        chosen.push(format!("{}={new}", setting.id));
    }
}

/// Says which numbers can be typed. It is empty for a control that shows its own choices.
fn limits(allowed: &Allowed) -> String {
    match *allowed {
        Allowed::Range(i64::MIN, i64::MAX) => tr!("It is a whole number.").into(),
        Allowed::Range(least, i64::MAX) => tr!("It is a whole number of at least {least}.", least),
        Allowed::Range(i64::MIN, most) => tr!("It is a whole number of at most {most}.", most),
        Allowed::Range(least, most) => {
            tr!("It is a whole number from {least} to {most}.", least, most)
        }
        _ => String::new(),
    }
}

/// Whether the player has chosen a value for this setting.
pub(super) fn is_chosen(setting: &OfferedSetting, chosen: &[String]) -> bool {
    chosen.iter().any(|choice| value_for(setting, choice).is_some())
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

/// Each new value makes the host generate a galaxy, so `value` changes only when a drag ends. Until
/// then the number is kept under the slider's id.
fn slider(
    ui: &mut Ui,
    setting: &OfferedSetting,
    range: std::ops::RangeInclusive<i64>,
    value: &mut String,
) -> Response {
    let row = ui.push_id(&setting.id, |ui| {
        ui.spacing_mut().slider_width = FIELD_WIDTH - NUMBER_WIDTH - ui.spacing().item_spacing.x;
        let mut number = value.parse().unwrap_or(*range.start());
        let slider = ui.add(Slider::new(&mut number, range).show_value(false));
        if slider.is_pointer_button_down_on() {
            ui.data_mut(|data| data.insert_temp(slider.id, number));
        } else if let Some(last) = ui.data_mut(|data| data.remove_temp::<i64>(slider.id)) {
            *value = last.to_string();
        } else if slider.changed() {
            *value = number.to_string();
        }
        slider
    });
    row.inner
}

/// The value follows each key, so that a click on Start cannot lose it. The field keeps the text as
/// it was typed until it loses the focus, and then shows the nearest allowed value.
fn text_field(ui: &mut Ui, width: f32, setting: &OfferedSetting, value: &mut String) -> Response {
    let id = widgets::text_field_id(&setting.id);
    let draft_id = id.with("draft");
    let draft = ui.data_mut(|data| data.remove_temp::<String>(draft_id));
    let mut typed = draft.filter(|_| ui.memory(|it| it.has_focus(id))).unwrap_or(value.clone());
    let colour = (typed.trim() != value).then_some(look::WARNING);
    let edit = TextEdit::singleline(&mut typed).id(id).char_limit(MAX_TEXT_CHARS);
    let field =
        ui.add_sized([width, ROW_HEIGHT], crate::text::TextBox(edit.text_color_opt(colour)));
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
