//! Widgets that several screens share.

use egui::{
    Align2, Area, Atom, Button, Color32, Context, Event, FontId, Id, Key, Modal, ModalResponse,
    Painter, PopupAnchor, Pos2, Response, RichText, Role, Sense, Tooltip, Ui, Vec2, WidgetInfo,
    vec2,
};

use super::{ACCENT, DANGER, FAINT, INSET_BACKGROUND, words};
use crate::text::TextBox;

/// Shows content anchored to a corner, an edge or the centre of the window.
pub(crate) fn pinned<R>(
    ctx: &Context,
    name: &str,
    place: Align2,
    offset: Vec2,
    add: impl FnOnce(&mut Ui) -> R,
) -> R {
    let area = Area::new(Id::unique(name)).anchor(place, offset).fade_in(false);
    area.accessible_name(crate::text::term(name)).show(ctx, add).inner
}

/// Creates a dialog that covers the rest of the window.
pub(crate) fn modal(name: &str) -> Modal {
    Modal::new(Id::unique(name)).frame(super::panel().inner_margin(20))
}

/// Shows a tooltip beside the pointer, for something that is painted and so has no widget.
pub(crate) fn pointer_tooltip(ui: &Ui, name: &str, add: impl FnOnce(&mut Ui)) {
    let (ctx, id) = (ui.ctx().clone(), ui.scope_id().with(name));
    Tooltip::always_open(ctx, ui.layer_id(), id, PopupAnchor::Pointer).gap(20.0).show(add);
}

/// Shows a menu page: a centred panel of the given size, or smaller if the window is too small.
pub(crate) fn page<R>(ui: &mut Ui, title: &str, size: Vec2, add: impl FnOnce(&mut Ui) -> R) -> R {
    let room = ui.max_rect().shrink(14.0);
    let rect = Align2::CENTER_CENTER.align_size_within_rect(size.min(room.size()), room);
    ui.painter().add(super::panel().inner_margin(0).paint(rect));
    let mut inside =
        ui.new_child(egui::UiBuilder::new().id_salt(title).max_rect(rect.shrink(20.0)));
    inside.label(RichText::new(title).heading().color(Color32::WHITE).extra_letter_spacing(1.0));
    inside.separator();
    add(&mut inside)
}

/// Shows the row of buttons at the bottom of a page. Add it first, so that the rest of the page
/// fills the remaining space.
pub(crate) fn footer<R>(ui: &mut Ui, add: impl FnOnce(&mut Ui) -> R) -> R {
    let frame = egui::Frame::new().inner_margin(egui::Margin { top: 10, ..Default::default() });
    let panel = egui::Panel::bottom("footer").frame(frame).resizable(false);
    panel.show_separator_line(false).show(ui, |ui| ui.horizontal(add).inner).inner
}

pub(crate) fn button(ui: &mut Ui, text: &str) -> Response {
    ui.add(Button::new((Atom::grow(), text, Atom::grow())).min_size(vec2(110.0, 34.0)))
}

/// Whether the player dismissed a modal by pressing Escape or clicking outside it. Key repeats do
/// not count, because the held key may be the one that opened the modal.
pub(crate) fn is_dismissed<R>(ui: &Ui, modal: &ModalResponse<R>) -> bool {
    let is_escape = |event: &Event| {
        matches!(event, Event::Key { key: Key::Escape, pressed: true, repeat: false, .. })
    };
    modal.backdrop_response.clicked()
        || modal.is_top_modal
            && !modal.any_popup_open
            && ui.input(|it| it.events.iter().any(is_escape))
}

/// Shows a page's primary button, at the right of its footer.
pub(crate) fn main_button(ui: &mut Ui, text: &str, is_enabled: bool) -> Response {
    let button = Button::new(RichText::new(text).size(17.0).color(Color32::WHITE));
    let button = button.fill(ui.visuals().selection.bg_fill).min_size(vec2(150.0, 34.0));
    rightmost(ui, |ui| ui.add_enabled(is_enabled, button))
}

/// Lays things out from the right end of a row.
pub(crate) fn rightmost<R>(ui: &mut Ui, add: impl FnOnce(&mut Ui) -> R) -> R {
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), add).inner
}

pub(crate) fn caption(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text.to_uppercase()).small().color(ACCENT).extra_letter_spacing(1.2));
}

/// Shows an error message.
pub(crate) fn error_text(ui: &mut Ui, text: &str) {
    message(ui, text, DANGER);
}

/// Shows selectable text. A message of several lines uses a monospace font, so that a loader error
/// stays aligned with the source line that it quotes.
pub(crate) fn message(ui: &mut Ui, message: &str, colour: Color32) {
    let text = if message.contains('\n') {
        RichText::new(message).monospace()
    } else {
        words::sentence(message).into()
    };
    ui.add(egui::Label::new(text.color(colour)).wrap().selectable(true));
}

/// Returns a stable id for a text field. By default egui derives the id from the field's position,
/// so the focus would move to another field when a row above is added or removed.
pub(crate) fn text_field_id(name: &str) -> Id {
    Id::unique(("line", name))
}

/// Shows a form row with a label and a text field.
pub(crate) fn field(ui: &mut Ui, label: &str, edit: egui::TextEdit<'_>) -> Response {
    let edit = edit.id(text_field_id(label)).margin(vec2(6.0, 4.0));
    let label = ui.colored_label(FAINT, label);
    let response = ui.add_sized([230.0, 26.0], TextBox(edit)).labelled_by(label.id);
    ui.end_row();
    response
}

/// Whether the player has just pressed Enter in this text field.
pub(crate) fn is_entered(field: &Response) -> bool {
    field.lost_focus() && field.ctx.input(|input| input.key_pressed(Key::Enter))
}

/// Shows an entry of a list, with any `details` at its right end.
pub(crate) fn list_entry(ui: &mut Ui, name: &str, details: &str, is_picked: bool) -> Response {
    let mut entry = Button::selectable(is_picked, name).truncate();
    if !details.is_empty() {
        entry = entry.right_text(RichText::new(details).small());
    }
    ui.add(entry.min_size(vec2(ui.available_width(), 32.0))).accessible_name(name)
}

/// A button with a picture, which its caller paints into the response's rectangle.
pub(crate) fn tile(ui: &mut Ui, name: &str, size: Vec2, is_on: bool) -> Response {
    let (rect, response) = ui.allocate_exact_size(size, Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), name));
    let look = ui.style().interact_selectable(&response, is_on);
    ui.painter().rect(rect, 3, look.bg_fill, look.bg_stroke, egui::StrokeKind::Inside);
    response
}

/// Draws a thin progress bar.
pub(crate) fn gauge(painter: &Painter, rect: egui::Rect, share: f32, colour: Color32) {
    painter.rect_filled(rect, 1, INSET_BACKGROUND);
    let filled = rect.with_max_x(rect.left() + rect.width() * share.clamp(0.0, 1.0));
    painter.rect_filled(filled, 1, colour);
}

/// Draws text with a drop shadow, so that it is readable over any background.
pub(crate) fn shadowed_text(
    painter: &Painter,
    at: Pos2,
    align: Align2,
    text: &str,
    size: f32,
    colour: Color32,
) {
    let galley = painter.layout_no_wrap(text.to_owned(), FontId::proportional(size), colour);
    let corner = align.anchor_size(at, galley.size()).min;
    let shadow = Color32::from_black_alpha(colour.a());
    painter.galley_with_override_text_color(corner + Vec2::splat(1.0), galley.clone(), shadow);
    painter.galley(corner, galley, colour);
}

#[cfg(test)]
mod tests {
    use egui_kittest::Harness;
    use egui_kittest::kittest::Queryable;

    use super::*;

    #[test]
    fn a_field_keeps_the_focus_when_a_row_comes_above_it() {
        let form = |ui: &mut Ui, rows: &mut Vec<(&str, String)>| {
            for (label, text) in rows {
                field(ui, label, egui::TextEdit::singleline(text));
            }
        };
        let mut harness = Harness::new_ui_state(form, vec![("Port", String::new())]);
        harness.get_all_by_label("Port").last().unwrap().focus();
        harness.run_steps(2);
        harness.state_mut().insert(0, ("Seed", String::new()));
        harness.run_steps(2);
        harness.event(Event::Text("7".into()));
        harness.run_steps(2);
        assert_eq!(*harness.state(), [("Seed", String::new()), ("Port", "7".into())]);
    }
}
