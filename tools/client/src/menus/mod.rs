//! The screens outside a match.

mod backdrop;
mod benchmarks;
mod chart;
mod cosmetics;
mod encyclopedia;
mod file_card;
mod files;
pub(crate) mod form;
mod join;
mod latest_save;
mod mod_picker;
mod mod_settings;
mod mods;
mod new_match;
mod settings;
#[cfg(test)]
pub(crate) mod tests;
mod title;
mod tutorials;

pub(crate) use backdrop::backdrop;
pub(crate) use chart::chart;
pub(crate) use cosmetics::apply_cosmetics;
use egui::{Key, Label, ProgressBar, RichText, Ui, vec2};
pub(crate) use latest_save::LatestSave;
pub(crate) use mod_picker::ModChoice;
pub(crate) use settings::SettingsPage;
pub(crate) use tutorials::Tutorials;

use crate::app::{Next, Shell};
use crate::look::{self, widgets};

/// The space between the columns of a page.
const PANEL_GAP: f32 = 16.0;

pub(crate) enum Menu {
    Title,
    Tutorials(Tutorials),
    Encyclopedia(Box<encyclopedia::EncyclopediaPage>),
    NewMatch(Box<new_match::NewMatch>),
    Files(Box<files::Files>),
    Benchmarks(benchmarks::Benchmarks),
    Join(join::Join),
    Mods(Box<mods::Mods>),
    Settings(SettingsPage),
}

impl Menu {
    pub(crate) fn replays() -> Self {
        Self::Files(Box::new(files::Files::of(files::Kind::Replays)))
    }

    pub(crate) fn ui(&mut self, ui: &mut Ui, shell: &mut Shell) -> Option<Next> {
        backdrop(ui);
        match self {
            Self::Title => title::ui(ui, shell),
            Self::Tutorials(page) => page.ui(ui, shell),
            Self::Encyclopedia(page) => page.ui(ui, &shell.app),
            Self::NewMatch(page) => page.ui(ui, shell),
            Self::Files(page) => page.ui(ui, shell),
            Self::Benchmarks(page) => page.ui(ui, shell),
            Self::Join(page) => page.ui(ui, shell),
            Self::Mods(page) => page.ui(ui, &shell.app),
            Self::Settings(page) => widgets::page(ui, tr!("Settings"), vec2(960.0, 600.0), |ui| {
                let is_binding = page.is_binding();
                let next = widgets::footer(ui, back).filter(|_| !is_binding);
                ui.allocate_ui(ui.available_size(), |ui| page.ui(ui, shell));
                next
            }),
        }
    }
}

/// Shows the tr!("Back") button. Clicking it or pressing Escape returns to the title screen.
fn back(ui: &mut Ui) -> Option<Next> {
    let is_covered = ui.memory(|memory| memory.top_modal_layer().is_some()) || ui.any_popup_open();
    let is_escaped = !is_covered && ui.input(|input| input.key_pressed(Key::Escape));
    (widgets::button(ui, tr!("Back")).clicked() || is_escaped).then_some(Next::Menu(Menu::Title))
}

/// Shows a column at the right of a page. Add it before what fills the rest.
pub(crate) fn side_panel<R>(
    ui: &mut Ui,
    name: &'static str,
    width: f32,
    add: impl FnOnce(&mut Ui) -> R,
) -> R {
    let gap = egui::Margin { left: PANEL_GAP as i8, ..Default::default() };
    let panel = egui::Panel::right(name).frame(egui::Frame::new().inner_margin(gap));
    panel
        .exact_size(width + PANEL_GAP)
        .resizable(false)
        .show_separator_line(false)
        .show(ui, add)
        .inner
}

/// Shows a waiting screen, with a progress bar if `share` is given.
pub(crate) fn waiting<R>(
    ui: &mut Ui,
    title: &str,
    share: Option<f32>,
    add: impl FnOnce(&mut Ui) -> R,
) -> R {
    backdrop(ui);
    widgets::pinned(ui, "waiting", egui::Align2::CENTER_CENTER, egui::Vec2::ZERO, |ui| {
        let panel = look::panel().inner_margin(20).show(ui, |ui| {
            ui.set_width(420.0);
            let title = Label::new(RichText::new(title).size(20.0)).truncate();
            ui.horizontal(|ui| (ui.spinner(), ui.add(title)));
            if let Some(share) = share {
                ui.add(ProgressBar::new(share).show_percentage());
            }
            add(ui)
        });
        panel.inner
    })
}
