//! Tests of the menus, with real sessions and no window.

mod for_everyone;
mod galaxy_options;
mod invites;
mod leaving;
mod saves;
mod tutorials;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use egui::{Key, Modifiers, Role, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use phalanx_app::{App as _, Choices, home};
use phalanx_engine::Frame;
use phalanx_engine::files::{Replay, Save};
use phalanx_factions::base_game;
use phalanx_netplay::transport::lan::Scope;
use phalanx_sim::SpaceWar;
use phalanx_space_war::{Preview, SpaceWarApp, Status};

use crate::app::{App, Screen, Start};
use crate::comparison::ComparisonScreen;
use crate::settings::Hotkey;
use crate::units::float;
use crate::{Play, Settings};

/// A timeout that turns a hang into a failure. No passing test waits this long.
const HUNG_AFTER: Duration = Duration::from_secs(120);

pub(crate) fn empty_home() -> PathBuf {
    let folder = std::env::current_exe().unwrap().with_file_name("client-test-home");
    drop(std::fs::remove_dir_all(&folder));
    folder
}

struct Window {
    harness: Harness<'static, App>,
    settings: PathBuf,
}

impl Window {
    /// Opens a test window. All windows share a data folder inside the build directory, and each
    /// has its own settings file.
    fn open(name: &str) -> Self {
        let folder = home::folder_or(empty_home);
        let settings = folder.join(format!("{name}.toml"));
        let mut app =
            App::new(settings.clone(), Default::default(), Start::Menu, Default::default());
        (app.shell.scope, app.shell.settings.name) = (Scope::Loopback, name.into());
        let builder = Harness::builder().with_size(vec2(1280.0, 720.0)).with_step_dt(0.02);
        Self { harness: builder.build_ui_state(|ui, app: &mut App| app.ui(ui), app), settings }
    }

    #[track_caller]
    fn wait(&mut self, is_done: impl Fn(&Self) -> bool) {
        let began = Instant::now();
        while !is_done(self) {
            assert!(began.elapsed() < HUNG_AFTER, "{:#?}", self.harness);
            self.harness.step();
            std::thread::sleep(Duration::from_millis(10));
        }
        self.harness.run_steps(3);
    }

    #[track_caller]
    fn see(&mut self, text: &str) {
        self.wait(|it| it.harness.query_all_by_label_contains(text).next().is_some());
    }

    #[track_caller]
    fn push(&mut self, button: &str) {
        self.wait(|it| it.harness.query_by_role_and_label(Role::Button, button).is_some());
        self.harness.get_by_role_and_label(Role::Button, button).click();
        self.harness.run_steps(2);
    }

    #[track_caller]
    fn push_all<const N: usize>(&mut self, buttons: [&str; N]) {
        buttons.into_iter().for_each(|button| self.push(button));
    }

    fn type_in(&mut self, field: &str, text: &str) {
        self.see(field);
        self.harness.get_all_by_label(field).last().unwrap().focus();
        self.harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.harness.event(egui::Event::Text(text.into()));
        self.harness.run_steps(2);
    }

    /// Fills in the host form to listen on loopback. It first waits for the game's own rows, after
    /// which the layout no longer moves.
    fn choose_to_host(&mut self, game: &str) {
        self.push_all(["Host", game]);
        self.see("Seed");
        self.type_in("Listen on", "127.0.0.1:0");
        assert_eq!(self.text_in("Listen on"), "127.0.0.1:0");
    }

    fn text_in(&self, field: &str) -> String {
        self.harness.get_all_by_label(field).last().unwrap().value().unwrap_or_default()
    }

    fn status(&self) -> Option<Status> {
        if let Screen::Live(live) = &self.harness.state().screen { live.status() } else { None }
    }

    fn play(&self) -> Option<&Play> {
        match &self.harness.state().screen {
            Screen::Live(live) => live.play(),
            Screen::Watching(watching) => watching.play(),
            _ => None,
        }
    }

    fn shown(&self) -> &Frame<SpaceWar> {
        self.play().unwrap().snapshot()
    }

    fn step(&self) -> Option<u64> {
        self.play().map(|play| play.snapshot().step())
    }

    fn leave(&mut self) {
        self.push_all(["Menu", "Leave the match", "Leave", "Main menu"]);
    }
}

#[test]
fn a_comparison_marks_the_ship_that_only_one_state_has_and_shows_it_in_both_panes() {
    let app = SpaceWarApp::default();
    let scenario = app.scenario("skirmish", &Choices::default()).unwrap();
    let whole = Frame::create(&app.game(), &scenario.setup, 1).unwrap();
    let ships = Vec::from_iter(whole.world().planets().flat_map(|planet| planet.ships()));
    let (last, position) = (ships.len() - 1, float(ships[ships.len() - 1].position()));
    let less = whole.with_units(&app.game(), |unit| unit != last).unwrap();
    let sides = [("less".into(), less.into()), ("whole".into(), whole.clone().into())];
    let mut window = Window::open("Compare");
    window.harness.state_mut().screen = Screen::Comparing(Box::new(ComparisonScreen::new(sides)));
    window.see("Ships marked: 1.");
    let Screen::Comparing(screen) = &window.harness.state().screen else { unreachable!() };
    let [left, right] = screen.cameras().unwrap();
    assert_eq!([left.centre, right.centre], [position; 2]);
    assert!(left.rect.right() < right.rect.left());
}

#[test]
fn a_skirmish_is_started_saved_loaded_replayed_and_resumed_from_the_replay() {
    let mut window = Window::open("Ada");
    window.push("New game");
    window.type_in("Seed", "77");
    window.push("Start");
    window.wait(|it| it.step() > Some(8));
    assert_eq!((window.shown().seed(), window.shown().world().name()), (77, "Skirmish"));

    window.push("Menu");
    window.wait(|it| it.shown().is_paused() && it.status().unwrap().recording.is_some());
    let (tick, recording) = (window.shown().tick(), window.status().unwrap().recording.unwrap());
    window.push_all(["Write a bug report", "OK", "Save"]);
    assert!(home::recordings().iter().any(|it| it.extension().unwrap() == "report"));
    window.type_in("Name of the save", "../out");
    window.see("cannot hold '/'");
    window.type_in("Name of the save", "Première");
    window.push("Save");
    window.wait(|it| it.shown().tick() > tick + 5);
    window.leave();

    window.push("Load");
    window.type_in("Search", "premiè");
    window.push_all(["Première", "Load"]);
    window.wait(|it| it.play().is_some());
    assert!(window.shown().seed() == 77 && window.shown().tick() >= tick);
    assert_eq!(window.status().unwrap().member().unwrap().seat, Some(0));
    window.leave();

    window.push("Replays");
    window.type_in("Path", &format!("\"{}\"", recording.display()));
    window.push_all(["Watch", "Skip on"]);
    let last = Replay::open(base_game(), &recording).unwrap().info().last_step;
    for (button, step) in
        [("Skip on", last), ("One step back", last - 1), ("Skip back", 0), ("One step on", 1)]
    {
        window.push(button);
        window.wait(|it| it.step() == Some(step));
    }
    window.push("Play from here");
    window.wait(|it| it.status().is_some() && it.step() > Some(1));
    let status = window.status().unwrap();
    assert_eq!((status.name.as_deref(), status.seat()), (Some("Ada"), Some(0)));
    window.leave();
}

#[test]
fn a_quick_save_replaces_only_that_of_its_own_match() {
    let mut window = Window::open("Quincy");
    for seed in ["11", "12"] {
        window.push("New game");
        window.type_in("Seed", seed);
        window.push("Start");
        window.wait(|it| it.step() > Some(1));
        for saves in 1..=2 {
            window.harness.key_press(Key::F5);
            window.wait(|it| it.status().unwrap().saves == saves);
        }
        window.leave();
    }
    let seeds = ["Quick save", "Quick save 2", "Quick save 3"].map(|name| {
        let save = Save::read(&base_game(), &home::save_path(name).unwrap());
        save.ok().map(|save| save.frame.seed())
    });
    assert_eq!(seeds, [Some(11), Some(12), None]);
}

#[test]
fn a_player_resigns_from_the_menu_after_confirming_it() {
    let mut window = Window::open("Rhea");
    window.push_all(["New game", "Start"]);
    window.wait(|it| it.step() > Some(1));
    window.push_all(["Menu", "Resign"]);
    window.see("will be defeated");
    window.push("Back");
    let step = window.step();
    window.wait(|it| it.step() > step.map(|step| step + 3));
    assert!(window.shown().world().seats().all(|it| !it.has_resigned()));
    window.push_all(["Resign", "Yes, resign"]);
    window.see("Defeat");
    window.push("Main menu");
}

#[test]
fn one_window_hosts_and_another_joins_gets_ready_and_plays() {
    let [mut host, mut guest] = ["Hilde", "Gus"].map(Window::open);
    host.choose_to_host("Rivals");
    host.push_all(["Open the lobby", "Add bot: Condor"]);

    guest.push_all(["Join", "Hilde: rivals", "Join", "Sit: Vigil"]);
    host.see("Waiting for Gus");
    let preview = Preview::read(&guest.status().unwrap().lobby.preview).unwrap();
    assert_eq!(preview.planets.len(), 16);
    guest.type_in("Chat", "good luck");
    guest.harness.key_press(Key::Enter);
    guest.push("Ready");
    host.see("Gus: good luck");
    host.wait(|it| it.status().unwrap().lobby.member("Gus").unwrap().is_ready);
    host.push("Start");

    guest.push("Pause");
    host.wait(|it| it.play().is_some_and(|play| play.snapshot().is_paused()));
    let players = host.shown().players().values().map(|it| (it.name.clone(), it.seat.unwrap()));
    assert_eq!(
        players.collect::<Vec<_>>(),
        [("Hilde".into(), 0), ("bot 3".into(), 2), ("Gus".into(), 3)]
    );
    watch_a_live_match_from_its_seat(&mut guest);
    host.push_all(["Menu", "Players", "End the match for all", "End it"]);
    for window in [&mut guest, &mut host] {
        window.push("Back to the lobby");
        window.see("Lobby");
        assert_eq!(window.status().unwrap().stats.desyncs, 0);
    }
    let address = host.status().unwrap().listening.unwrap().to_string();
    assert_eq!(Settings::load(&guest.settings).unwrap().recent, [address]);
}

/// Checks that a running match's recording opens with the player's own view, and that "Play from
/// here" is refused.
fn watch_a_live_match_from_its_seat(player: &mut Window) {
    player.wait(|it| it.status().unwrap().recording.is_some() && it.step() > Some(10));
    let mut window = Window::open("Peeker");
    window.push("Replays");
    window.type_in("Path", &player.status().unwrap().recording.unwrap().display().to_string());
    window.push("Watch");
    window.wait(|it| it.play().is_some());
    assert!(window.play().unwrap().viewer().is_some());
    assert_eq!(window.play().unwrap().viewer(), player.play().unwrap().viewer());
    assert!(window.harness.query_by_label_contains("View: ").is_none());
    window.push("Play from here");
    window.see("still being played");
}

#[test]
fn an_error_is_shown_in_the_window_and_the_form_keeps_what_was_typed() {
    let mut window = Window::open("Eve");
    window.push("Load");
    window.type_in("Path", "nowhere.save");
    window.push("Load");
    window.see("nowhere.save: ");
    window.push("OK");
    assert_eq!(window.harness.get_by_label("Path").value().unwrap(), "nowhere.save");
}

#[test]
fn a_key_is_bound_by_pressing_it_and_is_kept() {
    let mut window = Window::open("Kim");
    window.push_all(["Mods", "Ships", "Herald", "Back", "Settings", "Key for Stop"]);
    window.harness.key_press(Key::X);
    window.push("Back");
    assert_eq!(Settings::load(&window.settings).unwrap().keys.of(Hotkey::Stop), Key::X);
}

#[test]
fn a_mods_faction_and_setting_are_chosen_in_the_lobby() {
    let mut host = Window::open("Mona");
    let (_, files) = phalanx_mods::scaffold(&base_game(), "imps");
    for (path, text) in files {
        let path = phalanx_space_war::mods::folder().join("imps").join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let hill = "[[faction_kind]]\nname = 'hill'\nscript = 'hill.rhai'\n\
                settings.points = { default = 300, label = 'Points to win', min = 10, max = 5000 }";
    for (name, text) in [("hill.toml", hill), ("hill.rhai", "fn stage1() {}")] {
        std::fs::write(phalanx_space_war::mods::folder().join("imps").join(name), text).unwrap();
    }
    host.choose_to_host("Skirmish");
    host.push("Open the lobby");
    host.see("Lobby");
    host.see("Imps");
    host.harness.get_by_role_and_label(Role::CheckBox, "Imps").click();
    for added in ["imps", "imps,imps"] {
        host.push("Add imps");
        host.wait(|it| {
            it.status().unwrap().lobby.settings.options.get("add").is_some_and(|it| it == added)
        });
    }
    host.harness.get_by_role_and_label(Role::TextInput, "Points to win").focus();
    host.harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
    host.harness.event(egui::Event::Text("99999".into()));
    host.wait(|it| it.status().unwrap().lobby.settings.options.contains_key("settings"));
    host.push("Start");
    host.wait(|it| it.play().is_some());
    let settings = host.shown().world().rules().settings["hill"].value().unwrap();
    assert_eq!(settings.to_string(), "{points: 5000}");
    let factions = host.shown().world().factions();
    let names = Vec::from_iter(factions.filter(|it| it.kind() == "imps").map(|it| it.name()));
    assert_eq!(names, ["imps", "imps 2"]);
}
