//! Orchard's window, which shows how a game draws: read the session's latest snapshot on every
//! frame, and turn clicks into commands. It never changes the world itself.

#![allow(clippy::disallowed_types, reason = "drawing is not simulation, so it may use floats")]

use std::time::Duration;

use egui::{Button, Color32, ProgressBar, ScrollArea, Sense, Ui, ViewportCommand, vec2};
use phalanx_app::{Contact, Ended, News, Session, Status, Window};
use phalanx_engine::Game;
use phalanx_netplay::{Control, Stage};
use phalanx_orchard::{Command, GOAL, Orchard, Plot, World};

const FRAME: Duration = Duration::from_millis(30);
const DRY_LEAVES: Color32 = Color32::from_rgb(70, 130, 60);
const WET_LEAVES: Color32 = Color32::from_rgb(40, 150, 120);
const FRUIT: Color32 = Color32::from_rgb(235, 90, 60);

pub(crate) struct OrchardWindow;

impl Window<Orchard> for OrchardWindow {
    fn play(
        &self,
        session: Session<Orchard>,
        close_at_end: bool,
    ) -> Result<Ended<Orchard>, String> {
        let screen = Screen { session: &session, close_at_end, message: String::new() };
        let create: eframe::AppCreator<'_> = Box::new(|_| Ok(Box::new(screen)));
        let shown = eframe::run_native("Orchard", eframe::NativeOptions::default(), create);
        session.stop();
        let ended = session.finish();
        shown.map(|()| ended).map_err(|error| format!("the window cannot be opened: {error}"))
    }
}

struct Screen<'a> {
    session: &'a Session<Orchard>,
    close_at_end: bool,
    /// The latest news, such as who has joined or why a command was refused.
    message: String,
}

impl eframe::App for Screen<'_> {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        ui.request_repaint_after(FRAME);
        let is_running = self.session.is_running();
        if !is_running && (self.close_at_end || phalanx_app::terminal::is_interrupted()) {
            ui.send_viewport_cmd(ViewportCommand::Close);
        }
        for news in self.session.news() {
            match news {
                News::Message(text) | News::Refused(text) | News::Denied(text) => {
                    self.message = text
                }
                News::Chat { name, text, .. } => self.message = format!("<{name}> {text}"),
                _ => {}
            }
        }
        let status = self.session.status();
        egui::CentralPanel::default().show(ui, |ui| {
            ui.heading(headline(&status, is_running));
            ui.weak(&self.message);
            let sent = match &status.latest {
                Some(snapshot) if status.lobby.stage != Stage::Lobby => {
                    plots(ui, snapshot.world(), &status).map(|command| self.session.play(&command))
                }
                _ => lobby(ui, &status).map(|control| self.session.control(control)),
            };
            if let Some(Err(error)) = sent {
                self.message = error.into_message();
            }
        });
    }
}

fn headline(status: &Status<Orchard>, is_running: bool) -> String {
    match status.latest.as_ref().and_then(|snapshot| Orchard.winner(snapshot.world())) {
        Some(winner) => format!("The grower of {winner} has won"),
        None if !is_running => "The match has ended".into(),
        None if status.contact != Contact::Connected => "Looking for the other players".into(),
        None if status.lobby.stage == Stage::Lobby => "Waiting for the match to start".into(),
        None => format!("Click your trees to pick them. The first to pick {GOAL} fruit wins"),
    }
}

fn lobby(ui: &mut Ui, status: &Status<Orchard>) -> Option<Control> {
    for member in &status.lobby.members {
        ui.label(&member.name);
    }
    if status.member().is_some_and(|own| !own.is_ready) {
        return ui.button("Ready").clicked().then_some(Control::Ready(true));
    }
    (status.is_leader() && ui.button("Start").clicked()).then_some(Control::Start)
}

/// Draws every plot, and returns the command that the player has clicked for.
fn plots(ui: &mut Ui, world: &World, status: &Status<Orchard>) -> Option<Command> {
    let mut command = None;
    ScrollArea::vertical().show(ui, |ui| {
        for (seat, plot) in (0..).zip(&world.plots) {
            let is_own = status.seat() == Some(seat);
            let grower = status.lobby.members.iter().find(|member| member.seat == Some(seat));
            let name = if is_own { "you" } else { grower.map_or("nobody", |it| &it.name) };
            ui.separator();
            ui.horizontal(|ui| {
                if ui.add_enabled(is_own, Button::new("Plant a tree")).clicked() {
                    command = Some(Command::Plant(seat));
                }
                let text = format!("Plot {}, {name}: {} fruit", seat + 1, plot.basket);
                ui.add(ProgressBar::new(plot.basket as f32 / GOAL as f32).text(text));
            });
            let picked = ui.horizontal_wrapped(|ui| trees(ui, plot)).inner;
            if let Some(row) = picked.filter(|_| is_own) {
                command = Some(Command::Pick(seat, plot.trees.key[row]));
            }
        }
    });
    command
}

/// Draws a plot's trees, and returns the row of the one that was clicked.
fn trees(ui: &mut Ui, plot: &Plot) -> Option<usize> {
    let (leaves, mut clicked) = (if plot.wet > 0 { WET_LEAVES } else { DRY_LEAVES }, None);
    for (row, &fruit) in plot.trees.fruit.iter().enumerate() {
        let (rect, response) = ui.allocate_exact_size(vec2(36.0, 36.0), Sense::click());
        ui.painter().circle_filled(rect.center(), 17.0, leaves);
        ui.painter().circle_filled(rect.center(), 1.4 * (fruit as f32).sqrt(), FRUIT);
        if response.on_hover_text(format!("{fruit} fruit")).clicked() {
            clicked = Some(row);
        }
    }
    clicked
}
