//! Decides which of the mods' sounds and music to play.

use std::collections::BTreeSet;

use phalanx_engine::Snapshot;
use phalanx_sim::{Content, FactionKey, SpaceWar, TICKS_PER_SECOND, Widget, World};

use super::{Identity, identity};

/// A sound that is first seen later than this is not played.
const MAX_DELAY_TICKS: u64 = 3 * TICKS_PER_SECOND as u64;

#[derive(Default)]
pub(in crate::play) struct Sounds {
    /// The sounds and the dialogs of the last snapshot.
    known: BTreeSet<Identity>,
    /// The names of the sounds that are still to be played.
    pub(in crate::play) due: Vec<String>,
}

impl Sounds {
    /// Queues the sounds that are new in this snapshot. Returns whether a dialog is new.
    pub(in crate::play) fn listen(
        &mut self,
        snapshot: &Snapshot<SpaceWar>,
        viewer: Option<FactionKey>,
    ) -> bool {
        let before = std::mem::take(&mut self.known);
        let mut has_dialog = false;
        for widget in audible(snapshot.world(), viewer) {
            let key = identity(widget);
            let is_recent = snapshot.tick().saturating_sub(widget.shown_at) <= MAX_DELAY_TICKS;
            match &widget.content {
                _ if before.contains(&key) || !is_recent => {}
                Content::Sound(name) => self.due.push(name.clone()),
                _ => has_dialog = true,
            }
            self.known.insert(key);
        }
        has_dialog
    }

    /// Treats what is in this world as heard, as after a load, a seek or a change of viewer.
    pub(in crate::play) fn skip(&mut self, world: &World, viewer: Option<FactionKey>) {
        self.known = audible(world, viewer).map(identity).collect();
    }

    /// The name of the music to play, which is the newest that the viewer is shown.
    pub(in crate::play) fn music(world: &World, viewer: Option<FactionKey>) -> Option<&str> {
        let all = world.widgets_for(viewer).filter_map(|widget| match &widget.content {
            Content::Music(name) => Some(name.as_str()),
            _ => None,
        });
        all.last()
    }
}

fn audible(world: &World, viewer: Option<FactionKey>) -> impl Iterator<Item = &Widget> {
    world.widgets_for(viewer).filter(|widget| match &widget.content {
        Content::Panel(panel) => panel.is_dialog,
        content => matches!(content, Content::Sound(_)),
    })
}
