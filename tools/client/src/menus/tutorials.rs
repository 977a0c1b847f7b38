//! The page that lists the tutorials, and the record of which ones the player has finished.

use std::sync::LazyLock;

use egui::{Align2, Color32, FontId, RichText, ScrollArea, Ui, vec2};
use phalanx_app::PlayArgs;
use phalanx_sim::{Standing, World};
use phalanx_space_war::mods::bundled::TUTORIALS;
use phalanx_space_war::options::DIFFICULTY;
use serde::Deserialize;

use super::Menu;
use crate::app::{Next, Shell};
use crate::look::{self, widgets};
use crate::{Settings, assets};

/// The match that is offered after the last tutorial, and its difficulty.
const FIRST_MATCH: (&str, &str) = ("skirmish", "gentle");

/// The top of a tutorial's scenario file.
#[derive(Deserialize)]
struct Tutorial {
    #[serde(skip)]
    scenario: &'static str,
    name: String,
    description: String,
}

static ALL: LazyLock<Vec<Tutorial>> = LazyLock::new(|| {
    let read = |(scenario, bytes)| {
        let top = toml::from_slice(bytes).expect("a bundled scenario has a name and a description");
        Tutorial { scenario, ..top }
    };
    TUTORIALS.scenarios().map(read).collect()
});

pub(crate) struct Tutorials {
    /// The place of the tutorial that has just been finished.
    finished: Option<usize>,
    /// The place of the chosen tutorial. The one after the last is the first real match.
    picked: usize,
}

pub(super) fn open(shell: &Shell) -> Menu {
    let next = ALL.iter().position(|it| !shell.settings.tutorials_done.contains(it.scenario));
    Menu::Tutorials(Tutorials { finished: None, picked: next.unwrap_or(ALL.len()) })
}

/// Points a new player to the tutorials. One who followed an earlier release's hints is not new.
pub(super) fn invitation(ui: &mut Ui, width: f32, shell: &Shell) -> Option<Next> {
    if !shell.settings.tutorials_done.is_empty() || shell.settings.hints_done > 0 {
        return None;
    }
    let text = RichText::new(tr!("New here? Learn to play")).size(19.0).color(look::WARNING);
    let button = egui::Button::new(text).stroke((1.5, look::WARNING)).truncate();
    ui.add_sized([width, 40.0], button).clicked().then(|| Next::Menu(open(shell)))
}

impl Tutorials {
    /// If this world is a tutorial that has been won, records that, and returns the page that offers
    /// the next one.
    pub(crate) fn after(world: &World, settings: &mut Settings) -> Option<Self> {
        let has_won = world.seats().next()?.standing() == Standing::Victor;
        let is_tutorial = world.rules().mods.packs.iter().any(|it| it.name == TUTORIALS.name);
        let place = ALL.iter().position(|it| has_won && is_tutorial && it.name == world.name())?;
        settings.tutorials_done.insert(ALL[place].scenario.into());
        Some(Self { finished: Some(place), picked: place + 1 })
    }

    pub(super) fn ui(&mut self, ui: &mut Ui, shell: &Shell) -> Option<Next> {
        let title = if self.finished.is_some() { tr!("Victory") } else { tr!("Tutorials") };
        widgets::page(ui, title, vec2(760.0, 600.0), |ui| {
            let (back, mut starts) = widgets::footer(ui, |ui| {
                let label = tr!("Start: {name}", name = texts(ui, self.picked).0);
                (super::back(ui), widgets::main_button(ui, &label, true).clicked())
            });
            match self.finished {
                Some(place) => ui.label(
                    RichText::new(tr!(
                        "You have finished the tutorial: {name}.",
                        name = texts(ui, place).0
                    ))
                    .color(look::ORDER),
                ),
                None => ui.weak(tr!(
                    "Each takes a few minutes, and you cannot lose. They are best played in order."
                )),
            };
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                for place in 0..=ALL.len() {
                    let is_done = ALL
                        .get(place)
                        .is_some_and(|it| shell.settings.tutorials_done.contains(it.scenario));
                    let row = row(ui, place, is_done, place == self.picked);
                    self.picked = if row.clicked() { place } else { self.picked };
                    starts |= row.double_clicked();
                }
            });
            back.or_else(|| starts.then(|| start(self.picked, shell)))
        })
    }
}

/// The title and the description of a row.
fn texts(ui: &Ui, place: usize) -> (String, String) {
    match ALL.get(place) {
        Some(it) => (assets::translate(ui, &it.name), assets::translate(ui, &it.description)),
        None => (
            tr!("Your first skirmish").into(),
            tr!("A real match against a gentle dominion, with advice at each turn.").into(),
        ),
    }
}

fn row(ui: &mut Ui, place: usize, is_done: bool, is_picked: bool) -> egui::Response {
    let (title, about) = texts(ui, place);
    let name = if is_done { tr!("{text} (done)", text = title) } else { title.clone() };
    let response = widgets::tile(ui, &name, vec2(ui.available_width(), 54.0), is_picked);
    let (painter, rect) = (ui.painter_at(response.rect), response.rect);
    let centre = rect.left_center() + vec2(28.0, 0.0);
    painter.circle_stroke(centre, 15.0, (1.5, if is_done { look::ORDER } else { look::FAINT }));
    if is_done {
        let tick = [vec2(-7.0, 0.0), vec2(-2.0, 6.0), vec2(7.0, -6.0)].map(|it| centre + it);
        painter.line(tick.into(), (2.5, look::ORDER));
    } else {
        painter.text(
            centre,
            Align2::CENTER_CENTER,
            place + 1,
            FontId::proportional(16.0),
            look::TEXT,
        );
    }
    let corner = rect.left_top() + vec2(56.0, 7.0);
    widgets::shadowed_text(&painter, corner, Align2::LEFT_TOP, &title, 17.0, Color32::WHITE);
    widgets::shadowed_text(
        &painter,
        corner + vec2(0.0, 23.0),
        Align2::LEFT_TOP,
        &about,
        13.5,
        look::TEXT,
    );
    response
}

fn start(place: usize, shell: &Shell) -> Next {
    let mut plan = PlayArgs::new(ALL.get(place).map_or(FIRST_MATCH.0, |it| it.scenario));
    plan.name = Some(shell.settings.name.clone());
    if place == ALL.len() {
        plan.choices.options.insert(DIFFICULTY.into(), vec![FIRST_MATCH.1.into()]);
    }
    let app = shell.app.clone();
    Next::play(move || app.solo(&plan))
}
