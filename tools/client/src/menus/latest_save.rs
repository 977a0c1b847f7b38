//! The title screen's Continue button, which shows the latest save.

use egui::{Ui, vec2};
use phalanx_app::{App, home};
use phalanx_space_war::SpaceWarApp;

use super::new_match::NewMatch;
use super::{Menu, file_card, files};
use crate::app::{Next, Shell};
use crate::saves::{Details, Index, StoredFile};

/// How many of the latest saves are tried, if the first ones cannot be opened.
const MAX_TRIES: usize = 4;

#[derive(Default)]
pub(crate) struct LatestSave {
    /// The latest saves, newest first.
    files: Vec<StoredFile>,
    index: Index,
    /// The frame on which the button was last shown. After a gap, there may be newer saves.
    shown_on: Option<u64>,
}

impl LatestSave {
    /// Shows the button, if there is a save. If it is clicked, returns the save, and whether several
    /// people have seats in it.
    fn button(&mut self, ui: &mut Ui, width: f32, app: &SpaceWarApp) -> Option<(StoredFile, bool)> {
        let frame = ui.cumulative_frame_nr();
        if self.shown_on.replace(frame).is_none_or(|last| last + 1 < frame) {
            self.files = home::saves().into_iter().take(MAX_TRIES).map(StoredFile::at).collect();
        }
        let is_readable =
            |file: &&StoredFile| !matches!(self.index.get(file), Details::Unreadable(_));
        let file = self.files.iter().find(is_readable).or(self.files.first())?;
        let details = self.index.get(file);
        let is_shared = file_card::label(details).is_some_and(|it| it.players.len() > 1);
        let heading = Some(tr!("Continue"));
        let mut card = file_card::card(ui, vec2(width, 78.0), heading, (file, details), true);
        if is_shared {
            card = card.on_hover_text(tr!("Hosts it again. To go on alone, use Load."));
        }
        self.index.end_frame(ui, || app.game());
        card.clicked().then(|| (file.clone(), is_shared))
    }
}

pub(super) fn ui(ui: &mut Ui, width: f32, shell: &mut Shell) -> Option<Next> {
    let (file, is_shared) = shell.latest_save.button(ui, width, &shell.app)?;
    Some(match is_shared {
        true => Next::Menu(Menu::NewMatch(Box::new(NewMatch::of_save(&shell.app, file.path)))),
        false => files::load(file.path, shell),
    })
}
