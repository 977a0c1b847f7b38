//! Opening the encyclopedia during a match.

use egui::Ui;

use crate::play::{Cx, Play};

#[derive(Default)]
pub(in crate::play) struct InMatch {
    is_requested: bool,
}

impl InMatch {
    pub(in crate::play) fn request(&mut self) {
        self.is_requested = true;
    }
}

impl Play {
    pub(in crate::play) fn encyclopedia(&mut self, _: &Ui, _: &Cx<'_>) {
        self.interface.encyclopedia.is_requested = false;
    }
}
