//! Camera bookmarks: places that the player can come back to with one key.

use egui::Pos2;
use phalanx_sim::{PlanetKey, World};

use super::Play;
use crate::settings::Hotkey;
use crate::sound::Cue;

/// The hotkey of each bookmark.
pub(super) const BOOKMARK_KEYS: [Hotkey; 4] =
    [Hotkey::FirstBookmark, Hotkey::SecondBookmark, Hotkey::ThirdBookmark, Hotkey::FourthBookmark];

pub(super) type Bookmarks = [Option<Bookmark>; BOOKMARK_KEYS.len()];

/// A position of the camera at a planet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bookmark {
    pub(super) planet: PlanetKey,
    pub(super) centre: Pos2,
    pub(super) zoom: f32,
}

impl Play {
    pub(super) fn set_bookmark(&mut self, number: usize) {
        let (centre, zoom) = (self.camera.centre, self.camera.zoom);
        self.bookmarks[number] = Some(Bookmark { planet: self.planet, centre, zoom });
        self.cues.push((Cue::Select, 1.0));
    }

    pub(super) fn go_to_bookmark(&mut self, world: &World, number: usize) {
        // A replay can go back to a step at which the planet did not exist.
        let Some(bookmark) = self.bookmarks[number].filter(|it| world.planet(it.planet).is_some())
        else {
            return self.refuse(tr!("Hold Ctrl with this key to set its bookmark").into());
        };
        self.look_at(bookmark.planet, Some(bookmark.centre));
        self.camera.zoom = bookmark.zoom;
    }
}
