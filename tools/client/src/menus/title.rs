//! The title screen, and the backdrop of every menu.

use std::sync::{Arc, OnceLock};

use egui::{Align2, Button, Color32, Pos2, RichText, Ui, Vec2, ViewportCommand, vec2};
use phalanx_mods::Scenario;
use phalanx_space_war::SpaceWarApp;

use super::files::{Files, Kind};
use super::new_match::NewMatch;
use super::{Menu, join, mods};
use crate::app::Next;
use crate::art::{Atlas, hash_to_unit};
use crate::gpu::{Picture, Sprite};
use crate::look::{self, Palette, widgets};
use crate::units::length;

/// The ship type of each row of the backdrop's fleet, from front to back.
const RANKS: [&str; 8] =
    ["paragon", "herald", "bulwark", "lancer", "cutter", "cutter", "raider", "dart"];

pub(super) fn ui(ui: &mut Ui, app: &SpaceWarApp) -> Option<Next> {
    let entries: [(_, fn(&SpaceWarApp) -> _); 7] = [
        ("New game", |app| Menu::NewMatch(Box::new(NewMatch::new(app, false)))),
        ("Load", |_| Menu::Files(Files::of(Kind::Saves))),
        ("Host", |app| Menu::NewMatch(Box::new(NewMatch::new(app, true)))),
        ("Join", |_| Menu::Join(join::Join::default())),
        ("Replays", |_| Menu::replays()),
        ("Mods", |_| Menu::Mods(Box::new(mods::Mods::new()))),
        ("Settings", |_| Menu::Settings(Default::default())),
    ];
    let corner = ui.max_rect().right_bottom() - vec2(12.0, 8.0);
    let version = env!("CARGO_PKG_VERSION");
    widgets::shadowed_text(ui.painter(), corner, Align2::RIGHT_BOTTOM, version, 12.0, look::FAINT);
    widgets::pinned(ui, "title", Align2::LEFT_CENTER, vec2(90.0, 0.0), |ui| {
        for (text, size, colour, spacing) in [
            ("PHALANX", 72.0, Color32::WHITE, 14.0),
            ("A war of a million ships", 18.0, look::ACCENT, 3.0),
        ] {
            let text = RichText::new(text).size(size).color(colour).extra_letter_spacing(spacing);
            ui.add(egui::Label::new(text).extend());
        }
        ui.add_space(30.0);
        ui.spacing_mut().button_padding.x = 18.0;
        let mut entry = |text: &str| {
            ui.add(Button::new(RichText::new(text).size(19.0)).min_size(vec2(250.0, 40.0)))
                .clicked()
        };
        let picked = entries
            .into_iter()
            .fold(None, |picked, (text, open)| if entry(text) { Some(open) } else { picked });
        if entry("Quit") {
            ui.send_viewport_cmd(ViewportCommand::Close);
        }
        picked.map(|open| Next::Menu(open(app)))
    })
}

/// Draws the menu backdrop: a fleet in wedge formation, passing a planet.
pub(crate) fn backdrop(ui: &Ui) {
    static FLEET: OnceLock<(Option<Arc<Atlas>>, Vec<Sprite>)> = OnceLock::new();
    let (atlas, ships) = FLEET.get_or_init(|| {
        let Ok(scenario) = Scenario::built_in("skirmish", &phalanx_factions::base_game()) else {
            return (None, Vec::new());
        };
        let types = &scenario.setup.rules.ship_types;
        let ranks = (0_u16..)
            .zip(RANKS)
            .filter_map(|(rank, name)| Some((rank, types.iter().position(|it| it.name == name)?)));
        let ships =
            ranks.flat_map(|(rank, shape)| wedge(rank, shape as u16, length(types[shape].radius)));
        (Some(Arc::new(Atlas::of(types))), ships.collect())
    });
    let (rect, time) = (ui.max_rect(), ui.time() as f32);
    let sway = |(place, ship): (u32, &Sprite)| {
        let at = ship.at(0.0)
            + Vec2::angled(time * 0.3 + 6.3 * hash_to_unit(place)) * 3.0
            + HEADING * time * 60.0;
        Sprite { from: at.into(), to: at.into(), ..*ship }
    };
    let picture = Picture {
        centre: (HEADING * time * 60.0).to_pos2(),
        zoom: rect.height() / 800.0,
        seed: 11,
        planet: Some((rect.size() * vec2(0.3, 0.42), rect.height() * 0.62)),
        atlas: atlas.clone(),
        hulls: Arc::new((0..).zip(ships).map(sway).collect()),
        version: !ui.cumulative_pass_nr(),
        ..Picture::default()
    };
    picture.paint(ui, rect);
}

const HEADING: Vec2 = vec2(-0.94, -0.342);

fn wedge(rank: u16, shape: u16, radius: f32) -> impl Iterator<Item = Sprite> {
    let (abreast, colour) = (if rank < 2 { rank + 1 } else { 2 * rank }, Palette::friend(0));
    (0..abreast).map(move |file| {
        let across = (f32::from(file) - f32::from(abreast - 1) / 2.0)
            * if rank < 2 { 230.0 } else { 16.0 + 2.6 * radius };
        let behind = [0.0, 150.0, 200.0][usize::from(rank.min(2))]
            + 52.0 * f32::from(rank)
            + across.abs() * 0.35;
        let at = Pos2::new(90.0, -110.0) - HEADING * behind + HEADING.rot90() * across;
        Sprite {
            from: at.into(),
            to: at.into(),
            facing: [Sprite::pack_facing(HEADING); 2],
            radius,
            colour: [colour.r(), colour.g(), colour.b()],
            shield: u8::MAX,
            shape,
            health: u8::MAX,
            flags: Sprite::THRUSTING,
        }
    })
}
