//! Puts every text that is drawn, and every text that is typed, in reading order.

use std::sync::Arc;

use egui::epaint::FontsView;
use egui::layers::ShapeIdx;
use egui::text::{CCursor, CCursorRange, LayoutJob};
use egui::{
    Color32, Context, Event, Galley, Id, Key, LayerId, Plugin, RawInput, Response, Shape,
    TextBuffer, TextEdit, TextStyle, Ui, Widget,
};
use unicode_bidi::{BidiClass, bidi_class};

use super::bidi::{BidiText, has_rtl, starts_rtl};

/// The overflow character of a text box's galley, which marks it as being in order already.
const ORDERED: Option<char> = Some('\u{200f}');

/// Replaces the right-to-left texts that a pass has painted, so that no widget has to.
#[derive(Default)]
pub(super) struct ReadingOrder {
    /// Whether the text that is being typed runs from right to left.
    is_typing_rtl: bool,
}

impl Plugin for ReadingOrder {
    fn debug_name(&self) -> &'static str {
        "reading order"
    }

    fn on_end_pass(&mut self, ui: &mut Ui) {
        self.is_typing_rtl = ui.data_mut(|data| data.remove_temp(typing_id())).unwrap_or(false);
        let mut layers = ui.memory(|memory| Vec::from_iter(memory.layer_ids()));
        layers.extend(Some(LayerId::background()).filter(|it| !layers.contains(it)));
        for layer in layers {
            // The context is locked while its shapes are read, so they are laid out afterwards.
            let found = ui.graphics(|graphics| {
                let shapes = graphics.get(layer).into_iter().flat_map(|it| it.all_entries());
                let found = shapes.enumerate().filter(|(_, it)| needs_order(&it.shape));
                Vec::from_iter(found.map(|(place, it)| (ShapeIdx(place), it.clone())))
            });
            for (place, mut painted) in found {
                ui.fonts_mut(|fonts| put_in_order(fonts, &mut painted.shape));
                ui.graphics_mut(|it| it.entry(layer).set(place, painted.clip_rect, painted.shape));
            }
        }
    }

    /// egui moves the caret backwards for the left arrow, which is to the right in such a text.
    fn input_hook(&mut self, _: &Context, input: &mut RawInput) {
        for event in input.events.iter_mut().filter(|_| self.is_typing_rtl) {
            match event {
                Event::Key { key: key @ Key::ArrowLeft, .. } => *key = Key::ArrowRight,
                Event::Key { key: key @ Key::ArrowRight, .. } => *key = Key::ArrowLeft,
                _ => {}
            }
        }
    }
}

fn typing_id() -> Id {
    Id::unique("typing right to left")
}

fn needs_order(shape: &Shape) -> bool {
    match shape {
        Shape::Text(it) => has_rtl(&it.galley) && it.galley.job.wrap.overflow_character != ORDERED,
        Shape::Vec(shapes) => shapes.iter().any(needs_order),
        _ => false,
    }
}

fn put_in_order(fonts: &mut FontsView<'_>, shape: &mut Shape) {
    match shape {
        _ if !needs_order(shape) => {}
        Shape::Text(shape) => {
            // An English sentence that starts with an Arabic name still runs from left to right.
            let text = shape.galley.text();
            let has_ltr = text.chars().any(|c| bidi_class(c) == BidiClass::L);
            let is_rtl = super::is_interface_rtl() || starts_rtl(text) && !has_ltr;
            let ordered = BidiText::new(fonts, &shape.galley.job, is_rtl);
            shape.galley = ordered.lay_out(fonts, &shape.galley).into();
        }
        Shape::Vec(shapes) => shapes.iter_mut().for_each(|shape| put_in_order(fonts, shape)),
        _ => {}
    }
}

/// A text field of one line, whose caret also follows text that runs from right to left.
pub(crate) struct TextBox<'a>(pub(crate) TextEdit<'a>);

impl Widget for TextBox<'_> {
    fn ui(self, ui: &mut Ui) -> Response {
        // The layouter is used only once such text has been shown, and so never for a password.
        let id = ui.next_auto_id().with("has right-to-left text");
        let had_rtl = ui.data_mut(|data| data.remove_temp(id)).unwrap_or(false);
        // A function has no size, so nothing is leaked.
        let edit =
            if had_rtl { self.0.layouter(Box::leak(Box::new(lay_out_line))) } else { self.0 };
        let mut output = edit.show(ui);
        let (response, galley) = (output.response.response, output.galley);
        if !has_rtl(&galley) {
            return response;
        }
        ui.data_mut(|data| data.insert_temp(id, true));
        if response.has_focus() && starts_rtl(&galley) {
            ui.data_mut(|data| data.insert_temp(typing_id(), true));
        }
        // egui finds the character under the pointer as if they all ran from left to right.
        let is_multiple_click = response.double_clicked() || response.triple_clicked();
        let pointer = response.interact_pointer_pos().filter(|_| had_rtl && !is_multiple_click);
        if let Some((pointer, range)) = pointer.zip(output.state.cursor.char_range()) {
            let distance = |at: &CCursor| {
                (output.galley_pos.x + galley.pos_from_cursor(*at).left() - pointer.x).abs()
            };
            let all = (0..=galley.chars().count()).map(CCursor::new);
            let primary =
                all.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or_default();
            let is_new = ui.input(|it| it.pointer.any_pressed() && !it.modifiers.shift);
            let anchor = if is_new { primary } else { range.secondary };
            output.state.cursor.set_char_range(Some(CCursorRange::two(anchor, primary)));
            output.state.store(ui, response.id);
        }
        response
    }
}

/// Lays out a line in reading order. Its glyphs stay one for each character, in the order of the
/// text and each where its caret is, since egui edits the text and reads it aloud through them.
fn lay_out_line(ui: &Ui, text: &dyn TextBuffer, _: f32) -> Arc<Galley> {
    let (text, font) = (text.as_str(), TextStyle::Body.resolve(ui.style()));
    let mut job = LayoutJob::simple_singleline(text.into(), font, Color32::PLACEHOLDER);
    job.wrap.overflow_character = ORDERED;
    ui.fonts_mut(|fonts| {
        let plain = fonts.layout_job(job);
        let first = plain.rows.first().and_then(|row| row.glyphs.first());
        let Some(&model) = first.filter(|_| has_rtl(text)) else { return plain };
        let ordered = BidiText::new(fonts, &plain.job, starts_rtl(text));
        let (mut galley, carets) = (ordered.lay_out(fonts, &plain), ordered.carets());
        galley.job = plain.job.clone();
        let row = Arc::make_mut(&mut galley.rows[0].row);
        let first_vertex = row.visuals.glyph_vertex_range.end as u32;
        row.glyphs = Vec::from_iter(text.chars().zip(carets.windows(2)).map(|(chr, ends)| {
            let mut glyph = model;
            (glyph.chr, glyph.first_vertex) = (chr, first_vertex);
            (glyph.pos.x, glyph.advance_width) = (ends[0], (ends[1] - ends[0]).abs());
            glyph
        }));
        // egui draws the caret after the last character at the end of the row.
        row.size.x = carets[row.glyphs.len()];
        galley.into()
    })
}
