//! The [widgets](Widget) that mods show: panels, dialogs, objectives, meters, markers and sounds.
//! The help that the window adds is here too: how to win, advice, and the encyclopedia.

mod advice;
mod buttons;
mod dialog;
mod dock;
mod encyclopedia;
mod guide;
mod markers;
mod rows;
mod sounds;
mod victory;

use egui::{Color32, Context, Id};
pub(super) use encyclopedia::offer_lookup;
use phalanx_sim::{Colour, FactionKey, Widget, World};
pub(super) use sounds::Sounds;

use super::Play;
use crate::settings::{Hotkey, Keys};
use crate::{Settings, assets, look};

#[derive(Default)]
pub(super) struct Interface {
    advice: advice::Advice,
    dialogs: dialog::Dialogs,
    guide: guide::Guide,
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

/// Replaces each `{key:BINDING}` with the name of the key that the player has bound. An unknown
/// binding is left as it is written, so that its author sees the mistake.
fn name_keys(text: &str, keys: &Keys) -> String {
    let mut pieces = text.split("{key:");
    let mut named = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let found = piece.split_once('}').and_then(|(binding, rest)| {
            Some((serde_json::from_value::<Hotkey>(binding.into()).ok()?, rest))
        });
        match found {
            Some((hotkey, rest)) => named.extend([keys.name(hotkey), rest]),
            None => named.extend(["{key:", piece]),
        }
    }
    named
}

impl Play {
    /// One of a widget's texts, as the player reads it.
    fn text_of(&self, ctx: &Context, widget: &Widget, template: &str) -> String {
        let mut text = name_keys(&assets::translate(ctx, template), &self.interface.keys);
        for (name, value) in &widget.values {
            let term = crate::text::term(value);
            if term != *value {
                text = text.replace(&format!("{{{name}}}"), &term);
            }
        }
        widget.fill(&text)
    }

    pub(super) fn play_widget_sounds(&mut self, ctx: &Context, world: &World) {
        self.interface.sounds.due.drain(..).for_each(|name| assets::play_sound(ctx, &name, 1.0));
        assets::play_music(ctx, Sounds::music(world, self.viewer));
    }

    pub(super) fn colour(&self, colour: Option<Colour>) -> Color32 {
        match colour {
            Some(Colour::Of(faction)) => self.palette.of(faction),
            Some(Colour::Rgb(rgb)) => look::rgb(rgb),
            None => look::ACCENT,
        }
    }
}
