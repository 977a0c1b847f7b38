//! The encyclopedia outside a match, for the base game or for one mod.

use egui::{Ui, vec2};
use phalanx_app::{App, Error};
use phalanx_mods::{Loader, Pack};
use phalanx_sim::Rules;
use phalanx_space_war::SpaceWarApp;

use crate::app::Next;
use crate::art::{BadgeShapes, Icons};
use crate::encyclopedia::{Encyclopedia, Source};
use crate::look::{Palette, widgets};

/// The page that the title screen opens.
#[derive(Default)]
pub(crate) struct EncyclopediaPage(Option<Result<Browser, Error>>);

/// An encyclopedia, with the rules that it describes.
pub(super) struct Browser {
    book: Encyclopedia,
    rules: Rules,
    /// The rules without the mod, if it is a mod that is described.
    base: Option<Rules>,
    icons: Icons,
    badges: BadgeShapes,
}

impl EncyclopediaPage {
    pub(super) fn ui(&mut self, ui: &mut Ui, app: &SpaceWarApp) -> Option<Next> {
        widgets::page(ui, tr!("Encyclopedia"), vec2(1080.0, 690.0), |ui| {
            let next = widgets::footer(ui, |ui| {
                let next = super::back(ui);
                ui.weak(tr!("To read about a mod, open it under Mods. In a match, the encyclopedia includes its mods."));
                next
            });
            match self.0.get_or_insert_with(|| Browser::new(ui, app, None)) {
                Ok(browser) => browser.ui(ui),
                Err(fault) => widgets::error_text(ui, &fault.to_string()),
            }
            next
        })
    }
}

impl Browser {
    /// With a `pack`, it lists only what that mod and its dependencies add or change.
    pub(super) fn new(ui: &Ui, app: &SpaceWarApp, pack: Option<Pack>) -> Result<Self, Error> {
        let base = pack.as_ref().map(|_| rules_with(app, None)).transpose()?;
        let rules = rules_with(app, pack)?;
        let (icons, badges) = (Icons::new(ui, &rules), BadgeShapes::new(ui));
        Ok(Self { book: Encyclopedia::default(), rules, base, icons, badges })
    }

    pub(super) fn ui(&mut self, ui: &mut Ui) {
        let Self { book, rules, base, icons, badges } = self;
        icons.follow(ui, rules);
        let (resources, base) = (Vec::from_iter(&rules.resources), base.as_ref());
        book.ui(ui, &Source { rules, resources, base, icons, badges, tint: Palette::friend(0) });
    }
}

fn rules_with(app: &SpaceWarApp, pack: Option<Pack>) -> Result<Rules, Error> {
    let packs = app.with_dependencies(Vec::from_iter(pack))?;
    phalanx_space_war::mods::assets::offer(&packs);
    Ok(Loader::new(&app.game()).packs(&packs).built_in("skirmish")?.setup.rules)
}
