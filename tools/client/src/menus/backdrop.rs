//! The backdrop of every menu.

use std::sync::{Arc, OnceLock};

use egui::{Pos2, Ui, Vec2, vec2};
use phalanx_mods::Scenario;

use crate::art::{Atlas, hash_to_unit};
use crate::gpu::{Picture, Sprite};
use crate::look::Palette;
use crate::units::length;

/// The ship type of each row of the backdrop's fleet, from front to back.
const RANKS: [&str; 8] =
    ["paragon", "herald", "bulwark", "lancer", "cutter", "cutter", "raider", "dart"];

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
