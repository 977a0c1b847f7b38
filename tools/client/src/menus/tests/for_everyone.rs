//! Tests that every screen is translated, has names for a screen reader, and works by keyboard.

use std::collections::BTreeSet;

use egui::accesskit::Action;
use egui::{Key, Role, Shape};
use egui_kittest::Node;
use egui_kittest::kittest::{NodeT, Queryable};
use phalanx_app::home;

use super::Window;
use crate::text::template::TEMPLATE;

/// Replaces each Latin letter that is not in a placeholder with a Cyrillic one.
fn pseudo(text: &str) -> String {
    let mut is_inside = false;
    let letter = |c: char| {
        is_inside = c == '{' || is_inside && c != '}';
        let shift = match c {
            'a'..='z' if !is_inside => 'а' as u32 - 'a' as u32,
            'A'..='Z' if !is_inside => 'А' as u32 - 'A' as u32,
            _ => 0,
        };
        char::from_u32(c as u32 + shift).unwrap()
    };
    text.chars().map(letter).collect()
}

/// The runs of more than one Latin letter in a text, in lower case.
fn latin_words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_ascii_alphabetic());
    words.filter(|word| word.len() > 1).map(str::to_lowercase)
}

fn painted_texts(shape: &Shape, texts: &mut Vec<String>) {
    match shape {
        Shape::Text(text) => texts.push(text.galley.text().into()),
        Shape::Vec(shapes) => shapes.iter().for_each(|shape| painted_texts(shape, texts)),
        _ => {}
    }
}

/// A window in which a cosmetic mod has translated all of the template.
struct Tour {
    window: Window,
    /// The names of the controls whose tooltips have been checked.
    hovered: BTreeSet<Option<String>>,
    faults: BTreeSet<String>,
}

impl Tour {
    fn start(name: &str) -> Self {
        let mut window = Window::open(name);
        let sources = TEMPLATE.parse::<toml::Table>().unwrap().into_iter();
        let table = toml::Table::from_iter(sources.map(|(it, _)| (it.clone(), pseudo(&it).into())));
        let folder = phalanx_space_war::mods::folder().join("pseudo");
        std::fs::create_dir_all(folder.join("locale")).unwrap();
        std::fs::write(folder.join("locale/zz.toml"), table.to_string()).unwrap();
        let manifest = "name = 'pseudo'\nversion = '1'\ncosmetic = true";
        std::fs::write(folder.join("mod.toml"), manifest).unwrap();
        let settings = &mut window.harness.state_mut().shell.settings;
        (settings.cosmetic_mods, settings.language) = (vec!["pseudo".into()], "zz".into());
        window.harness.ctx.all_styles_mut(|style| style.interaction.tooltip_delay = 0.0);
        window.see(&pseudo("New game"));
        Self { window, hovered: BTreeSet::new(), faults: BTreeSet::new() }
    }

    /// Presses each button, and checks the screen that it leads to.
    #[track_caller]
    fn visit(&mut self, buttons: &[&str]) {
        for button in buttons {
            self.window.push(&pseudo(button));
            self.check();
        }
    }

    /// Checks the screen as it is, and then with the tooltip of each of its controls.
    fn check_with_tooltips(&mut self) {
        let nodes = self.window.harness.root().children_recursive();
        let nodes = nodes.filter(|it| it.accesskit_node().data().supports_action(Action::Click));
        let is_new = |it: &Node<'_>| self.hovered.insert(it.accesskit_node().label());
        for centre in Vec::from_iter(nodes.filter(is_new).map(|it| it.rect().center())) {
            self.window.harness.hover_at(centre);
            self.window.harness.run_steps(3);
            self.check();
        }
    }

    fn check(&mut self) {
        let (harness, mut texts) = (&self.window.harness, Vec::new());
        harness.output().shapes.iter().for_each(|it| painted_texts(&it.shape, &mut texts));
        self.faults.extend(harness.unnamed_widgets().iter().map(|it| format!("no name: {it}")));
        for node in harness.root().children_recursive() {
            let node = node.accesskit_node();
            if node.data().supports_action(Action::Click) && node.role() == Role::Unknown {
                self.faults.insert(format!("no role: {:?}", node.raw_bounds()));
            }
            texts.extend(node.label());
        }
        let (names, home) = (self.names(), home::folder().display().to_string());
        texts.retain(|text| {
            let text = text.replace(&home, "\0");
            let parts = text.split(' ').filter(|part| !part.contains('\0'));
            parts.flat_map(latin_words).any(|word| !names.contains(&word))
        });
        self.faults.extend(texts.into_iter().map(|it| format!("not translated: {it:?}")));
    }

    /// The words that are rightly left alone: the names of keys, planets and so on.
    fn names(&self) -> BTreeSet<String> {
        let mut names = Vec::from_iter(Key::ALL.iter().map(|key| key.name().to_owned()));
        names.push("PHALANX pseudo zz bot dart".into());
        names.push(crate::assets::system_language().into());
        if let Some(world) = self.window.play().map(|play| play.snapshot().world()) {
            names.extend(world.planets().map(|it| it.name().into()));
        }
        names.iter().flat_map(|it| latin_words(it)).collect()
    }
}

impl Drop for Tour {
    fn drop(&mut self) {
        self.faults.iter().for_each(|fault| println!("{fault}"));
    }
}

#[test]
fn every_screen_is_translated_and_every_control_has_a_name() {
    // The pages list the data folder, which other tests write to, so this one has its own process.
    let Some(folder) = std::env::var_os("PHALANX_TOUR_HOME") else {
        let (folder, thread) = (tempfile::tempdir().unwrap(), std::thread::current());
        let mut tour = std::process::Command::new(std::env::current_exe().unwrap());
        tour.args(["--exact", thread.name().unwrap()]).env("PHALANX_TOUR_HOME", folder.path());
        let output = tour.output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        return assert!(report.contains("1 passed"), "{report}");
    };
    home::folder_or(|| folder.into());
    // A player who is named after a ship type keeps that name.
    let mut tour = Tour::start("dart");
    tour.check();
    for page in ["Settings", "Tutorials", "Encyclopedia", "Mods", "Benchmarks"] {
        tour.visit(&[page, "Back"]);
    }
    tour.visit(&["Host"]);
    tour.window.see(&pseudo("Seed"));
    tour.check_with_tooltips();
    tour.window.type_in(&pseudo("Listen on"), "127.0.0.1:0");
    tour.visit(&["Open the lobby"]);
    tour.window.see(&pseudo("Lobby"));
    tour.window.type_in(&pseudo("Chat"), "dart");
    tour.window.harness.key_press(Key::Enter);
    tour.window.see("dart: dart");
    tour.visit(&["Start", "Pause"]);
    for key in [Key::Z, Key::T, Key::Tab] {
        tour.window.harness.key_press(key);
        tour.window.harness.run_steps(2);
        tour.check_with_tooltips();
    }
    tour.visit(&["Menu", "Players", "Back", "Save", "Back", "Resign", "Back"]);
    tour.visit(&["Leave the match", "Leave", "Main menu", "Load", "Back", "Replays", "Back"]);
    tour.visit(&["Tutorials"]);
    tour.window.harness.get_by_label_contains(&pseudo("Start: ")).click();
    tour.window.wait(|it| it.step() > Some(12));
    tour.check();
    assert!(tour.faults.is_empty());
}

#[test]
fn the_menus_work_by_keyboard_alone() {
    let mut window = Window::open("Kay");
    let reach = |window: &mut Window, name: &str| {
        window.see(name);
        let is_there = |window: &Window| {
            let mut buttons = window.harness.query_all_by_role_and_label(Role::Button, name);
            buttons.any(|it| it.is_focused())
        };
        let is_reached = (0..300).any(|_| {
            window.harness.key_press(Key::Tab);
            window.harness.step();
            is_there(window)
        });
        assert!(is_reached, "Tab does not reach {name}");
        window.harness.run_steps(3);
        let control = window.harness.ctx.memory(|it| it.focused()).unwrap();
        let control = window.harness.ctx.read_response(control).unwrap();
        assert!(control.interact_rect.is_positive(), "{name} is out of sight");
        window.harness.key_press(Key::Enter);
        window.harness.run_steps(2);
    };
    ["Settings", "Key for Pause"].into_iter().for_each(|name| reach(&mut window, name));
    window.harness.key_press(Key::Enter);
    window.harness.run_steps(2);
    let keys = &window.harness.state().shell.settings.keys;
    assert_eq!(keys.of(crate::settings::Hotkey::Pause), Key::Enter);
    window.harness.key_press(Key::Escape);
    ["New game", "Start"].into_iter().for_each(|name| reach(&mut window, name));
    window.wait(|it| it.step() > Some(1));
    window.harness.key_press(Key::Escape);
    ["Leave the match", "Leave", "Main menu"].into_iter().for_each(|name| reach(&mut window, name));
    window.see("New game");
}
