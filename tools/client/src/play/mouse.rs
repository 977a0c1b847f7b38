//! Detects clicks and drags on the world. It reads the raw input events, so that no gesture is lost
//! or misread at a low frame rate.

use egui::{Event, Modifiers, PointerButton, Pos2, Ui};

use super::Camera;

/// A press that travels further than this, in points, is a drag.
const DRAG_THRESHOLD: f32 = 7.0;
const DOUBLE_CLICK_SECONDS: f64 = 0.4;

/// A button press and its release. Positions are in world coordinates.
#[derive(Clone, Copy)]
pub(super) struct Gesture {
    pub(super) button: PointerButton,
    /// Where the gesture began, if it is a drag.
    pub(super) from: Option<Pos2>,
    pub(super) at: Pos2,
    pub(super) is_double: bool,
    pub(super) modifiers: Modifiers,
}

#[derive(Default)]
pub(super) struct Mouse {
    press: Option<(PointerButton, Pos2)>,
    last_click: Option<(PointerButton, Pos2, f64)>,
}

/// Where the pointer is on the screen, unless it is over a panel.
pub(super) fn hover(ui: &Ui) -> Option<Pos2> {
    ui.pointer_hover_pos().filter(|&at| is_clear(ui, at))
}

fn is_clear(ui: &Ui, at: Pos2) -> bool {
    ui.ctx().layer_id_at(at).is_none_or(|layer| layer == ui.layer_id())
}

impl Mouse {
    /// The gestures that end in this frame.
    pub(super) fn gestures(&mut self, ui: &Ui, camera: &Camera) -> Vec<Gesture> {
        let (events, now) = ui.input(|input| (input.events.clone(), input.time));
        let mut gestures = Vec::new();
        for event in events {
            let Event::PointerButton { pos, button, pressed, modifiers } = event else { continue };
            let at = camera.in_world(pos);
            if pressed && button != PointerButton::Middle {
                self.press = is_clear(ui, pos).then_some((button, at));
            } else if let Some((_, start)) = self.press.take_if(|(held, _)| *held == button) {
                let from = Some(start)
                    .filter(|&start| camera.on_screen(start).distance(pos) > DRAG_THRESHOLD);
                let is_double = self.last_click.take().is_some_and(|(last, place, time)| {
                    last == button
                        && place.distance(pos) <= DRAG_THRESHOLD
                        && now - time < DOUBLE_CLICK_SECONDS
                });
                self.last_click = (from.is_none() && !is_double).then_some((button, pos, now));
                gestures.push(Gesture { button, from, at, is_double, modifiers });
            }
        }
        gestures
    }

    /// The drag that is under way: its button, and its ends on the screen.
    pub(super) fn drag(&self, ui: &Ui, camera: &Camera) -> Option<(PointerButton, [Pos2; 2])> {
        let ((button, start), end) = self.press.zip(ui.pointer_latest_pos())?;
        let start = camera.on_screen(start);
        (start.distance(end) > DRAG_THRESHOLD).then_some((button, [start, end]))
    }
}
