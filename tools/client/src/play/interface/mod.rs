//! The [widgets](Widget) that mods show: panels, dialogs, objectives, meters, markers and sounds.

mod buttons;
mod dialog;
mod dock;
mod encyclopedia;
mod markers;
mod rows;
mod sounds;

use egui::{Color32, Context, Id};
use phalanx_sim::{Colour, FactionKey, Widget, World};
pub(super) use sounds::Sounds;

use super::Play;
use crate::settings::Keys;
use crate::{Settings, assets, look};

#[derive(Default)]
pub(super) struct Interface {
    dialogs: dialog::Dialogs,
    pub(super) encyclopedia: encyclopedia::InMatch,
    pub(super) sounds: Sounds,
    /// The player's key bindings, which texts can name.
    keys: Keys,
    wants_advice: bool,
}

impl Interface {
    pub(super) fn follow(&mut self, settings: &Settings) {
        self.keys.clone_from(&settings.keys);
        self.wants_advice = settings.advice;
    }
}

/// What tells a widget from every other, and from an earlier one with the same name.
type Identity = (FactionKey, String, Option<FactionKey>, u64);

fn identity(widget: &Widget) -> Identity {
    (widget.owner, widget.id.clone(), widget.audience, widget.shown_at)
}

/// The key under which egui remembers whether a widget is collapsed.
fn memory_id(widget: &Widget) -> Id {
    Id::unique(("widget", identity(widget)))
}

/// One of a widget's texts, as the player reads it.
fn text_of(ctx: &Context, widget: &Widget, template: &str) -> String {
    widget.fill(&assets::translate(ctx, template))
}

impl Play {
    pub(super) fn play_widget_sounds(&mut self, ctx: &Context, world: &World) {
        self.interface.sounds.due.drain(..).for_each(|name| assets::play_sound(ctx, &name, 1.0));
        assets::play_music(ctx, Sounds::music(world, self.viewer));
    }

    fn colour(&self, colour: Option<Colour>) -> Color32 {
        match colour {
            Some(Colour::Of(faction)) => self.palette.of(faction),
            Some(Colour::Rgb(rgb)) => look::rgb(rgb),
            None => look::ACCENT,
        }
    }
}
