//! The page that lists the installed mods and their ship types.

use egui::{Align2, Rect, ScrollArea, Ui, Vec2, vec2};
use phalanx_app::{App, Error};
use phalanx_mods::{LoadError, Loader, Pack};
use phalanx_sim::Rules;
use phalanx_space_war::{SpaceWarApp, mods, scenario_folder};

use crate::app::Next;
use crate::art::Icons;
use crate::look::widgets::shadowed_text;
use crate::look::{self, Palette, widgets, words};

pub(crate) struct Mods {
    /// The base game is first.
    entries: Vec<Entry>,
    picked: usize,
    shown: Option<Shown>,
}

struct Entry {
    title: String,
    about: String,
    pack: Option<Result<Pack, LoadError>>,
}

/// The content of the selected entry.
struct Shown {
    rules: Result<(Rules, Icons), Error>,
    /// The indices of the ship types that the mod adds or changes.
    types: Vec<usize>,
    picked: usize,
}

impl Mods {
    pub(super) fn new() -> Self {
        let about = format!(
            "Put each mod's folder in {}, and choose it under New game or in the lobby. Scenario files go in {}.",
            mods::folder().display(),
            scenario_folder().display(),
        );
        let base = Entry { title: "The base game".into(), about, pack: None };
        let entry = |pack: Result<Pack, LoadError>, note: &str| {
            let (title, about) =
                pack.as_ref().map_or(("A broken mod".into(), String::new()), |it| {
                    let folder = it.folder().unwrap_or("".as_ref()).display();
                    let title = format!("{} {}{note}", words::capital(it.name()), it.version());
                    (
                        title,
                        [it.description(), &it.credits(), &folder.to_string()]
                            .join("\n")
                            .replace("\n\n", "\n"),
                    )
                });
            Entry { title, about, pack: Some(pack) }
        };
        let installed = mods::installed().into_iter().map(|pack| entry(pack, ""));
        let received = mods::received().into_iter().map(|pack| entry(Ok(pack), ", from a host"));
        let entries = [base].into_iter().chain(installed).chain(received).collect();
        Self { entries, picked: 0, shown: None }
    }

    pub(super) fn ui(&mut self, ui: &mut Ui, app: &SpaceWarApp) -> Option<Next> {
        widgets::page(ui, "Mods", vec2(1180.0, 640.0), |ui| {
            let next = widgets::footer(ui, super::back);
            ui.horizontal_top(|ui| {
                ui.allocate_ui(vec2(220.0, ui.available_height()), |ui| {
                    ui.vertical(|ui| self.list(ui))
                });
                ui.vertical(|ui| {
                    let entry = &self.entries[self.picked];
                    widgets::message(ui, entry.about.trim(), look::FAINT);
                    self.shown.get_or_insert_with(|| Shown::of(ui, app, entry)).ui(ui);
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

fn rules_with(app: &SpaceWarApp, pack: Option<Result<Pack, LoadError>>) -> Result<Rules, Error> {
    let packs = app.with_dependencies(Vec::from_iter(pack.transpose()?))?;
    Ok(Loader::new(&app.game()).packs(&packs).built_in("skirmish")?.setup.rules)
}

impl Shown {
    fn of(ui: &Ui, app: &SpaceWarApp, entry: &Entry) -> Self {
        let rules = rules_with(app, entry.pack.clone());
        let base = entry.pack.as_ref().and_then(|_| rules_with(app, None).ok()).unwrap_or_default();
        let types = rules.iter().flat_map(|rules| rules.ship_types.iter().enumerate());
        let types =
            Vec::from_iter(types.filter(|it| !base.ship_types.contains(it.1)).map(|it| it.0));
        let painted = |rules| {
            let icons = Icons::new(ui, &rules);
            (rules, icons)
        };
        Self {
            rules: rules.map(painted),
            picked: types.first().copied().unwrap_or(usize::MAX),
            types,
        }
    }

    fn ui(&mut self, ui: &mut Ui) {
        let ((rules, icons), colour) = match &mut self.rules {
            Ok(loaded) => (loaded, Palette::friend(0)),
            Err(fault) => return widgets::error_text(ui, &fault.to_string()),
        };
        icons.follow(ui, rules);
        widgets::caption(ui, &format!("Ship types: {}", self.types.len()));
        ui.horizontal_top(|ui| {
            let tiles = |ui: &mut Ui| {
                for &place in &self.types {
                    let (kind, is_picked) = (&rules.ship_types[place], place == self.picked);
                    let name = crate::assets::title(ui, &kind.name);
                    let tile = widgets::tile(ui, &name, vec2(80.0, 84.0), is_picked);
                    let (painter, centre) = (ui.painter(), tile.rect.center() - vec2(0.0, 8.0));
                    let icon = Rect::from_center_size(centre, Vec2::splat(56.0));
                    icons.paint(painter, &kind.name, icon, colour);
                    let foot = tile.rect.center_bottom() - vec2(0.0, 3.0);
                    shadowed_text(painter, foot, Align2::CENTER_BOTTOM, &name, 13.0, look::TEXT);
                    self.picked = if tile.clicked() { place } else { self.picked };
                }
            };
            ui.allocate_ui(ui.available_size() - vec2(320.0, 0.0), |ui| {
                let scroll = ScrollArea::vertical().auto_shrink(false);
                ui.vertical(|ui| scroll.show(ui, |ui| ui.horizontal_wrapped(tiles)))
            });
            let Some(kind) = rules.ship_types.get(self.picked) else { return };
            ui.vertical(|ui| {
                let (rect, _) = ui.allocate_exact_size(Vec2::splat(130.0), egui::Sense::hover());
                icons.paint(ui.painter(), &kind.name, rect, colour);
                crate::play::describe(ui, rules, kind, None);
            });
        });
    }
}
