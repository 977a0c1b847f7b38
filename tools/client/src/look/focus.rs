//! Shows which control has the keyboard's focus, and scrolls to it.

use egui::accesskit::{Action, ActionRequest, TreeId};
use egui::{Context, Event, Id, Plugin, RawInput, StrokeKind, Ui};

#[derive(Default)]
pub(super) struct FocusRing {
    focused: Option<Id>,
    /// A control that has just got the focus while a scroll area hides some of it.
    hidden: Option<Id>,
}

impl Plugin for FocusRing {
    fn debug_name(&self) -> &'static str {
        "focus ring"
    }

    fn on_end_pass(&mut self, ui: &mut Ui) {
        let focused = ui.memory(|memory| memory.focused());
        let is_new = std::mem::replace(&mut self.focused, focused) != focused;
        let Some(control) = focused.and_then(|id| ui.read_response(id)) else { return };
        if is_new && !control.interact_rect.contains_rect(control.rect) {
            self.hidden = focused;
        }
        // A text field draws a frame and a caret of its own.
        if !ui.text_edit_focused() && control.interact_rect.is_positive() {
            let painter = ui.layer_painter(control.layer_id);
            painter.rect_stroke(
                control.interact_rect,
                3,
                (2.0, super::WARNING),
                StrokeKind::Inside,
            );
        }
    }

    /// Asks as a screen reader does, since only a widget's own code can call `scroll_to_me`.
    fn input_hook(&mut self, _: &Context, input: &mut RawInput) {
        input.events.extend(self.hidden.take().map(|id| {
            Event::AccessKitActionRequest(ActionRequest {
                action: Action::ScrollIntoView,
                target_tree: TreeId::ROOT,
                target_node: id.accesskit_id(),
                data: None,
            })
        }));
    }
}
