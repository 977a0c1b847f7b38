//! Opening the encyclopedia during a match.

use egui::{Context, Id, RichText, Ui, vec2};
use phalanx_sim::Resource;

use crate::encyclopedia::{Encyclopedia, Source, Topic};
use crate::look::{self, Palette, widgets};
use crate::play::{Cx, Play};
use crate::settings::Hotkey;

#[derive(Default)]
pub(in crate::play) struct InMatch {
    /// It keeps its page while it is closed.
    book: Encyclopedia,
    state: State,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Closed,
    Requested,
    /// `has_paused` says whether opening it paused the match.
    Open {
        has_paused: bool,
    },
}

/// What a ship type's tooltip and the encyclopedia tell each other, through egui's memory.
#[derive(Clone, Default)]
struct Lookup {
    key: &'static str,
    /// The type whose tooltip was shown last, and the pass in which it was.
    described: Option<(String, u64)>,
}

fn with_lookup<T>(ctx: &Context, action: impl FnOnce(&mut Lookup) -> T) -> T {
    ctx.data_mut(|data| action(data.get_temp_mut_or_default(Id::NULL)))
}

/// Ends a ship type's tooltip. While it is shown, the encyclopedia opens at that type.
pub(in crate::play) fn offer_lookup(ui: &mut Ui, ship_type: &str) {
    let pass = ui.cumulative_pass_nr();
    let key = with_lookup(ui, |lookup| {
        lookup.described = Some((ship_type.into(), pass));
        lookup.key
    });
    ui.label(
        RichText::new(tr!("{key} opens it in the encyclopedia.", key)).small().color(look::FAINT),
    );
}

impl InMatch {
    pub(in crate::play) fn request(&mut self) {
        self.state = State::Requested;
    }

    pub(super) fn is_open(&self) -> bool {
        self.state != State::Closed
    }
}

impl Play {
    pub(in crate::play) fn encyclopedia(&mut self, ui: &Ui, cx: &Cx<'_>) {
        let key = cx.settings.keys.name(Hotkey::Encyclopedia);
        let described = with_lookup(ui, |lookup| {
            lookup.key = key;
            lookup.described.clone()
        });
        let has_paused = match self.interface.encyclopedia.state {
            State::Closed => return,
            State::Open { has_paused } => has_paused,
            State::Requested => {
                let hovered = described.filter(|(_, pass)| pass + 1 >= ui.cumulative_pass_nr());
                let selected = || self.chosen.types.first().map(|it| it.name.clone());
                if let Some(name) = hovered.map(|it| it.0).or_else(selected) {
                    self.interface.encyclopedia.book.open(Topic::Ship(name));
                }
                let has_paused = cx.status.is_solo && !self.is_replay && self.set_paused(true);
                // It is first drawn in the next frame, so that the key that opened it does not close it.
                self.interface.encyclopedia.state = State::Open { has_paused };
                return;
            }
        };
        let is_shown = |it: &Resource| {
            self.viewer
                .is_none_or(|own| cx.world.resources_of(own).any(|shown| shown.name == it.name))
        };
        let rules = cx.world.rules();
        let resources = Vec::from_iter(rules.resources.iter().filter(|it| is_shown(it)));
        let (icons, badges) = (&self.icons, &self.badge_shapes);
        let source =
            Source { rules, resources, base: None, icons, badges, tint: Palette::friend(0) };
        let size = vec2(1040.0, 620.0).min(self.camera.rect.size() - vec2(70.0, 70.0));
        let is_key = |event: &egui::Event| {
            matches!(event, egui::Event::Key { key, pressed: true, repeat: false, .. }
                if cx.settings.keys.meaning(*key) == Some(Hotkey::Encyclopedia))
        };
        let is_toggled = !ui.text_edit_focused() && ui.input(|it| it.events.iter().any(is_key));
        let modal = widgets::modal("encyclopedia").show(ui, |ui| {
            ui.set_min_size(size);
            ui.set_max_size(size);
            let closes = ui.horizontal(|ui| {
                ui.heading(tr!("Encyclopedia"));
                widgets::rightmost(ui, |ui| ui.button(tr!("Close")).clicked())
            });
            self.interface.encyclopedia.book.ui(ui, &source);
            closes.inner
        });
        if modal.inner || is_toggled || widgets::is_dismissed(ui, &modal) {
            self.interface.encyclopedia.state = State::Closed;
            if has_paused {
                self.set_paused(false);
            }
        }
    }
}
