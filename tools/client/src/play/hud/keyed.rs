//! Buttons that do what a hotkey does, and name its key.

use egui::{Button, Response, RichText, Ui};

use crate::look;
use crate::play::{Cx, Play};
use crate::settings::Hotkey;

/// Gives a button a tooltip that ends with the key of `hotkey`, and tells screen readers that key.
pub(super) fn with_key(response: Response, cx: &Cx<'_>, hotkey: Hotkey, tip: &str) -> Response {
    let key = cx.settings.keys.name(hotkey);
    response.ctx.accesskit_node_builder(response.id, |node| node.set_keyboard_shortcut(key));
    let text = format!("{tip}\n{}", tr!("Key: {key}", key));
    response.on_hover_text(text.trim_start()).on_disabled_hover_text(text.trim_start())
}

/// A button that shows the key of `hotkey` after its text.
pub(super) fn button<'a>(cx: &Cx<'_>, text: &str, hotkey: Hotkey) -> Button<'a> {
    let key = cx.settings.keys.name(hotkey);
    Button::new(text.to_owned()).shortcut_text(RichText::new(key).size(11.0).color(look::FAINT))
}

impl Play {
    /// Shows the button of a hotkey, and presses the hotkey if it is clicked.
    pub(super) fn hotkey_button(
        &mut self,
        ui: &mut Ui,
        cx: &Cx<'_>,
        hotkey: Hotkey,
        is_on: bool,
        tip: &str,
    ) {
        let response = ui.add(button(cx, hotkey.label(), hotkey).selected(is_on));
        if with_key(response.accessible_name(hotkey.label()), cx, hotkey, tip).clicked() {
            self.press(cx.world, hotkey, ui.input(|input| input.modifiers));
        }
    }
}
