//! The page that lists the installed mods and what each adds or changes.

use egui::{ScrollArea, Ui, vec2};
use phalanx_app::Error;
use phalanx_mods::{LoadError, Pack};
use phalanx_space_war::{SpaceWarApp, mods, scenario_folder};

use super::encyclopedia::Browser;
use crate::app::Next;
use crate::look::{self, widgets, words};

pub(crate) struct Mods {
    /// The base game is first.
    entries: Vec<Entry>,
    picked: usize,
    shown: Option<Result<Browser, Error>>,
}

struct Entry {
    title: String,
    about: String,
    pack: Option<Result<Pack, LoadError>>,
}

impl Mods {
    pub(super) fn new() -> Self {
        let about = tr!(
            "Put each mod's folder in {mods}, and choose it under New game or in the lobby. Scenario files go in {scenarios}.",
            mods = mods::folder().display(),
            scenarios = scenario_folder().display(),
        );
        let base = Entry { title: tr!("The base game").into(), about, pack: None };
        let entry = |pack: Result<Pack, LoadError>, is_received: bool| {
            let (title, about) =
                pack.as_ref().map_or((tr!("A broken mod").into(), String::new()), |it| {
                    let folder = it.folder().unwrap_or("".as_ref()).display();
                    let title = format!("{} {}", words::capital(it.name()), it.version());
                    let title =
                        if is_received { tr!("{title}, from a host", title) } else { title };
                    (
                        title,
                        [it.description(), &it.credits(), &folder.to_string()]
                            .join("\n")
                            .replace("\n\n", "\n"),
                    )
                });
            Entry { title, about, pack: Some(pack) }
        };
        let installed = mods::installed().into_iter().map(|pack| entry(pack, false));
        let received = mods::received().into_iter().map(|pack| entry(Ok(pack), true));
        let entries = [base].into_iter().chain(installed).chain(received).collect();
        Self { entries, picked: 0, shown: None }
    }

    pub(super) fn ui(&mut self, ui: &mut Ui, app: &SpaceWarApp) -> Option<Next> {
        widgets::page(ui, tr!("Mods"), vec2(1180.0, 640.0), |ui| {
            let next = widgets::footer(ui, super::back);
            ui.horizontal_top(|ui| {
                ui.allocate_ui(vec2(220.0, ui.available_height()), |ui| {
                    ui.vertical(|ui| self.list(ui))
                });
                ui.vertical(|ui| {
                    let entry = &self.entries[self.picked];
                    widgets::message(ui, entry.about.trim(), look::FAINT);
                    let load = || Browser::new(ui, app, entry.pack.clone().transpose()?);
                    match self.shown.get_or_insert_with(load) {
                        Ok(browser) => browser.ui(ui),
                        Err(fault) => widgets::error_text(ui, &fault.to_string()),
                    }
                });
            });
            next
        })
    }

    fn list(&mut self, ui: &mut Ui) {
        ScrollArea::vertical().id_salt("packs").auto_shrink(false).show(ui, |ui| {
            for (place, entry) in self.entries.iter().enumerate() {
                if widgets::list_entry(ui, &entry.title, "", place == self.picked).clicked() {
                    (self.picked, self.shown) = (place, None);
                }
            }
        });
    }
}
