//! The overlay for developers and QA: what the step, the planners and the network are doing.

mod inspector;
mod journal;
mod tree;

use std::time::Duration;

use egui::{CollapsingHeader, Grid, RichText, ScrollArea, Ui, Window};
use phalanx_app::fog;
use phalanx_netplay::Stats;
use phalanx_space_war::{Status, script_log};

use super::orders::Aim;
use super::{Cx, Play};
use crate::look::{self, widgets, words};

#[derive(Default)]
pub(super) struct Overlay {
    pub(super) is_open: bool,
    pub(super) journal: journal::Journal,
    subject: Option<inspector::Subject>,
    /// The smoothed frame time, in seconds.
    frame_time: f32,
}

impl Play {
    /// Whether the overlay may show hidden information. It may not in a replay that is limited to
    /// one seat, because that means that the match is still being played.
    fn shows_secrets(&self, cx: &Cx<'_>) -> bool {
        cx.may_show_hidden() && !(self.is_replay && self.seat.is_some())
    }

    pub(super) fn overlay(&mut self, ui: &Ui, cx: &Cx<'_>) {
        self.inspector(ui, cx);
        self.overlay.frame_time +=
            0.1 * (ui.input(|input| input.unstable_dt) - self.overlay.frame_time);
        let mut is_open = self.overlay.is_open;
        let window = Window::new(RichText::new(tr!("Developer overlay")).size(15.0))
            .open(&mut is_open)
            .default_pos([200.0, 60.0]);
        window.default_size([360.0, 430.0]).vscroll(true).show(ui, |ui| {
            make_compact(ui);
            let (step, rate) = (self.snapshot.step(), self.overlay.frame_time.recip().round());
            let time = words::clock(self.snapshot.tick());
            let ships = words::count(cx.world.ship_count());
            ui.label(match self.shows_secrets(cx) {
                true => tr!(
                    "{time}, step {step}, {ships} ships, {rate} frames a second",
                    time,
                    step,
                    ships,
                    rate
                ),
                false => tr!("{time}, step {step}, {rate} frames a second", time, step, rate),
            });
            if ui.button(tr!("Inspect")).clicked() {
                self.aim = Some(Aim::Inspect);
            }
            if !cx.world.rules().mods.packs.is_empty() && !self.is_replay {
                CollapsingHeader::new(tr!("Mods")).default_open(true).show(ui, |ui| mods(ui, cx));
            }
            let mut section = |title, show: &dyn Fn(&mut Ui)| {
                CollapsingHeader::new(title).default_open(true).show(ui, show);
            };
            if !self.is_replay {
                section(tr!("Network"), &|ui| network(ui, cx.status));
            }
            section(tr!("The step"), &|ui| phases(ui, cx.status));
            if !self.is_replay {
                section(tr!("Planners"), &|ui| planners(ui, &self.game, cx.status));
            }
        });
        self.overlay.is_open = is_open;
    }
}

fn make_compact(ui: &mut Ui) {
    (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (2.0, 16.0);
    ui.style_mut().text_styles.values_mut().for_each(|font| font.size = font.size.min(13.0));
}

fn ms(time: Duration) -> String {
    tr!("{time} ms", time = format!("{:.2}", time.as_secs_f64() * 1e3))
}

fn mods(ui: &mut Ui, cx: &Cx<'_>) {
    let packs = cx.world.rules().mods.packs.iter();
    ui.label(
        Vec::from_iter(packs.map(|pack| format!("{} {}", pack.name, pack.version))).join(", "),
    );
    let log = ScrollArea::vertical().id_salt("log").max_height(160.0).stick_to_bottom(true);
    log.show(ui, |ui| {
        // A script may log what the fog hides.
        for line in script_log::recent().iter().filter(|it| it.is_warning || cx.may_show_hidden()) {
            ui.colored_label(if line.is_warning { look::WARNING } else { look::TEXT }, &line.text);
        }
    });
}

fn network(ui: &mut Ui, status: &Status) {
    let Stats { round_trip_ms, buffer_ms, horizon_ms, stalled_ms, .. } = &status.stats;
    ui.label(tr!(
        "Ping {round_trip_ms} ms, buffer {buffer_ms} ms, horizon {horizon_ms} ms",
        round_trip_ms,
        buffer_ms,
        horizon_ms
    ));
    let [received, sent] = status.traffic.map(|bytes| format!("{:.1}", bytes as f64 / 1e3));
    ui.label(tr!(
        "In {received} KB/s, out {sent} KB/s, stalled {stalled_ms} ms",
        received,
        sent,
        stalled_ms
    ));
    let Stats { desyncs, repairs, repair_bytes, .. } = status.stats;
    let text = tr!(
        "Desyncs {desyncs}, repairs {repairs}, for {bytes} bytes",
        desyncs,
        repairs,
        bytes = words::count(repair_bytes)
    );
    ui.colored_label(if desyncs > 0 { look::WARNING } else { look::TEXT }, text);
    Grid::new("members").striped(true).show(ui, |ui| {
        for member in status.lobby.members.iter().filter(|it| !it.is_bot()) {
            ui.label(&member.name);
            let trouble = phalanx_app::narration::condition(member.condition);
            let colour = if trouble.is_some() { look::WARNING } else { look::FAINT };
            ui.colored_label(colour, tr!(trouble.unwrap_or(tr_noop!("in step"))));
            if let Some(link) = status.stats.links.iter().find(|it| it.name == member.name) {
                ui.label(tr!(
                    "ping {ping} ms, {lag} ms behind",
                    ping = link.round_trip_ms,
                    lag = link.behind_ms
                ));
            }
            ui.end_row();
        }
    });
}

/// Shows the time taken by each phase of the step, summed over all threads.
fn phases(ui: &mut Ui, status: &Status) {
    let total: Duration = status.phases.iter().map(|phase| phase.1).sum();
    ui.label(tr!("{time} of work a step", time = ms(total)));
    Grid::new("phases").striped(true).show(ui, |ui| {
        for (name, time) in status.phases.iter().filter(|it| it.1 > total / 200) {
            ui.label(*name);
            ui.label(ms(*time));
            let (rect, _) = ui.allocate_exact_size(egui::vec2(140.0, 7.0), egui::Sense::hover());
            widgets::gauge(ui.painter(), rect, time.div_duration_f32(total), look::ACCENT);
            ui.end_row();
        }
    });
}

fn planners(ui: &mut Ui, game: &phalanx_sim::SpaceWar, status: &Status) {
    if status.planners.is_empty() {
        ui.weak(tr!("They run on the host."));
    }
    // The bot's and the factions' planners remember what they have seen of every side.
    let is_secret = fog::opposed_seat(game, status).is_some();
    for planner in status.planners.iter() {
        let (name, cycles, commands) = (&planner.name, planner.cycles, planner.commands);
        let last = ms(planner.last_cycle);
        let title = tr!(
            "{name}: {cycles} cycles, last {last}, {commands} commands",
            name,
            cycles,
            last,
            commands
        );
        CollapsingHeader::new(title).id_salt(name).show(ui, |ui| match planner.memory.peek() {
            _ if is_secret => {
                drop(ui.weak(tr!("Its memory is not shown in a match against others.")))
            }
            Some(memory) => tree::show(ui, &tree::from_cbor(&memory)),
            None => drop(ui.weak(tr!("It remembers nothing."))),
        });
    }
}
