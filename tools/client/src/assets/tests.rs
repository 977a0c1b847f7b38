//! Assets, from a mod's files to what the window shows and plays.

use std::time::Duration;

use egui::Color32;
use phalanx_mods::{Loader, Pack};
use phalanx_space_war::mods;

use super::*;
use crate::art::Icons;
use crate::sound::RATE;

const RED: &[u8] = include_bytes!("../../../../tests/assets/red.png");
const GREY: &[u8] = include_bytes!("../../../../tests/assets/grey.png");
const WAV: &[u8] = include_bytes!("../../../../tests/assets/tone.wav");
const OGG: &[u8] = include_bytes!("../../../../tests/assets/tone.ogg");

#[derive(Default)]
struct Rig {
    ctx: Context,
    settings: Settings,
    speaker: Speaker,
}

impl Rig {
    /// A window in a match whose mod has these files.
    fn with(files: &[(&str, &[u8])]) -> (Self, Rules) {
        phalanx_app::home::folder_or(crate::menus::tests::empty_home);
        let manifest = [("mod.toml", &b"name = 'm'\nversion = '1'"[..])];
        let packs = [Pack::from_files("m", files.iter().copied().chain(manifest)).unwrap()];
        mods::assets::offer(&packs);
        let scenario = Loader::new(&phalanx_mods::game()).packs(&packs).built_in("clash");
        let (rig, rules) = (Self::default(), scenario.unwrap().setup.rules);
        follow(&rig.ctx, &rules);
        (rig, rules)
    }

    /// Runs frames until the decoders have done their work, and `look` finds something.
    #[track_caller]
    fn until<T>(&self, mut look: impl FnMut(&Context) -> Option<T>) -> T {
        let frame = |_| {
            keep_music_on(&self.ctx);
            end_frame(&self.ctx, &self.settings, &self.speaker);
            std::thread::sleep(Duration::from_millis(2));
            look(&self.ctx)
        };
        (0..30_000).find_map(frame).expect("it never comes")
    }
}

#[test]
fn both_kinds_of_sound_decode_to_the_same_tone_at_the_speakers_rate() {
    for (name, bytes, tenths) in [("a.wav", WAV, 1), ("a.ogg", OGG, 5)] {
        let clip = audio::decode(name, bytes).unwrap();
        assert_eq!(clip.len(), RATE as usize * tenths / 10, "{name}");
        let tone =
            |at: usize| 16_384.0 * (std::f32::consts::TAU * 440.0 * at as f32 / RATE as f32).sin();
        assert!((1000..4000).all(|at| (f32::from(clip[at]) - tone(at)).abs() < 1000.0), "{name}");
    }
}

#[test]
fn a_ships_image_replaces_its_cell_and_a_cosmetic_mod_replaces_that() {
    let text = b"[[patch.ship_type]]\nname = 'dart'\nimage = 'a.png'";
    let (rig, rules) = Rig::with(&[("a.toml", text), ("a.png", RED)]);
    assert_eq!(rig.until(|ctx| texture(ctx, "m/a.png")).resolution(), [4, 2]);
    assert!(texture(&rig.ctx, "m/other.png").is_none());
    let count_of = |colour: Color32| {
        let mut icons = Icons::new(&rig.ctx, &rules);
        rig.until(|ctx| {
            icons.follow(ctx, &rules);
            let pixels = icons.atlas.pixels.iter();
            Some(pixels.filter(|it| **it == colour.to_array()).count()).filter(|&it| it > 1000)
        })
    };
    assert_eq!(count_of(Color32::RED), 102 * 51);

    let manifest = b"name = 'paint'\nversion = '1'\ncosmetic = true";
    let files = [("mod.toml", &manifest[..]), ("a.toml", text), ("a.png", GREY)];
    let paint = mods::load_cosmetic(&Pack::from_files("paint", files).unwrap()).unwrap();
    set_cosmetic(&rig.ctx, vec![paint]);
    assert_eq!(count_of(Color32::from_gray(128)), 102 * 102);
}

#[test]
fn a_regions_translation_overrides_its_languages_and_other_languages_are_not_used() {
    let (mut rig, _) = Rig::with(&[
        ("locale/pt.toml", b"dart = 'dardo'\nscout = 'batedor'"),
        ("locale/pt_BR.toml", b"scout = 'explorador'"),
        ("locale/de.toml", b"lancer = 'Lanze'"),
    ]);
    for (language, expected) in
        [("pt-BR", ["Dardo", "Explorador", "Lancer"]), ("pt-PT", ["Dardo", "Batedor", "Lancer"])]
    {
        rig.settings.language = language.into();
        rig.until(|ctx| {
            (["dart", "scout", "lancer"].map(|it| title(ctx, it)) == expected).then_some(())
        });
    }
}

#[test]
fn a_sound_plays_once_and_a_mods_music_replaces_the_games_own_until_the_match_is_left() {
    let (mut rig, _) =
        Rig::with(&[("a.toml", b"music = ['a.ogg']"), ("a.ogg", OGG), ("a.wav", WAV)]);
    let is_heard = |rig: &Rig| rig.speaker.peak_of_next(RATE as usize) > 0.02;
    for _ in 0..2 {
        rig.until(|_| is_heard(&rig).then_some(()));
    }
    // The mod's track is shorter than a second, and nothing plays after it.
    assert!(!is_heard(&rig));
    end_frame(&rig.ctx, &rig.settings, &rig.speaker);
    assert!(rig.speaker.peak_of_next(RATE as usize) > 0.0 && is_heard(&rig));

    rig.settings.music_volume = 0;
    rig.until(|_| (rig.speaker.peak_of_next(RATE as usize / 10) == 0.0).then_some(()));
    play_sound(&rig.ctx, "m/a.wav", 1.0);
    rig.until(|_| is_heard(&rig).then_some(()));
    assert!(!rig.until(|_| Some(is_heard(&rig))));
}
