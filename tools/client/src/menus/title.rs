//! The title screen.

use egui::{Align2, Button, Color32, RichText, Ui, ViewportCommand, vec2};

use super::benchmarks::Benchmarks;
use super::files::{Files, Kind};
use super::new_match::NewMatch;
use super::{Menu, join, latest_save, mods, tutorials};
use crate::app::{Next, Shell};
use crate::look::{self, widgets};

const WIDTH: f32 = 340.0;

/// A button's label, and the function that opens its page.
type Entry = (&'static str, fn(&Shell) -> Menu);

/// The large buttons, which lead to a match. Each inner list is one row.
const PLAY: &[&[Entry]] = &[
    &[(tr_noop!("New game"), |shell| Menu::NewMatch(Box::new(NewMatch::new(&shell.app, false))))],
    &[
        (tr_noop!("Tutorials"), tutorials::open),
        (tr_noop!("Load"), |_| Menu::Files(Box::new(Files::of(Kind::Saves)))),
    ],
    &[
        (tr_noop!("Host"), |shell| Menu::NewMatch(Box::new(NewMatch::new(&shell.app, true)))),
        (tr_noop!("Join"), |_| Menu::Join(join::Join::default())),
    ],
];

/// The small buttons, which are shown two to a row, before Quit.
const MORE: &[Entry] = &[
    (tr_noop!("Encyclopedia"), |_| Menu::Encyclopedia(Box::default())),
    (tr_noop!("Replays"), |_| Menu::replays()),
    (tr_noop!("Mods"), |_| Menu::Mods(Box::new(mods::Mods::new()))),
    (tr_noop!("Benchmarks"), |shell| Menu::Benchmarks(Benchmarks::new(&shell.app))),
    (tr_noop!("Settings"), |_| Menu::Settings(Default::default())),
];

pub(super) fn ui(ui: &mut Ui, shell: &mut Shell) -> Option<Next> {
    let corner = ui.max_rect().right_bottom() - vec2(12.0, 8.0);
    let version = env!("CARGO_PKG_VERSION");
    widgets::shadowed_text(ui.painter(), corner, Align2::RIGHT_BOTTOM, version, 12.0, look::FAINT);
    widgets::pinned(ui, "title", Align2::LEFT_CENTER, vec2(90.0, 0.0), |ui| {
        for (text, size, colour, spacing) in [
            ("PHALANX", 72.0, Color32::WHITE, 14.0),
            (tr!("A war of a million ships"), 18.0, look::ACCENT, 3.0),
        ] {
            let text = RichText::new(text).size(size).color(colour).extra_letter_spacing(spacing);
            ui.add(egui::Label::new(text).extend());
        }
        ui.add_space(20.0);
        ui.set_max_width(WIDTH);
        let continued = latest_save::ui(ui, WIDTH, shell);
        let invited = tutorials::invitation(ui, WIDTH, shell);
        entries(ui).map(|open| Next::Menu(open(shell))).or(continued).or(invited)
    })
}

/// Shows the buttons. Returns the function of the one that was clicked.
fn entries(ui: &mut Ui) -> Option<fn(&Shell) -> Menu> {
    let mut picked = None;
    for row in PLAY {
        ui.horizontal(|ui| {
            for &(label, open) in *row {
                picked = button(ui, tr!(label), 19.0, row.len()).then_some(open).or(picked);
            }
        });
    }
    ui.add_space(10.0);
    ui.horizontal_wrapped(|ui| {
        for &(label, open) in MORE {
            picked = button(ui, tr!(label), 15.0, 2).then_some(open).or(picked);
        }
        if button(ui, tr!("Quit"), 15.0, 2) {
            ui.send_viewport_cmd(ViewportCommand::Close);
        }
    });
    picked
}

/// Shows one of `abreast` equal buttons that fill a row. Returns whether it was clicked.
fn button(ui: &mut Ui, label: &str, text_size: f32, abreast: usize) -> bool {
    let gap = ui.spacing().item_spacing.x;
    let size = vec2((WIDTH + gap) / abreast as f32 - gap - 0.5, text_size * 2.1);
    ui.add_sized(size, Button::new(RichText::new(label).size(text_size)).truncate()).clicked()
}
