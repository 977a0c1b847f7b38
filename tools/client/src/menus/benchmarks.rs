//! The page on which the benchmarks are watched or measured.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use egui::{Grid, ProgressBar, RichText, ScrollArea, Ui, vec2};
use phalanx_app::{App, Error, Measurement, PlayArgs, run_benchmark};
use phalanx_engine::Snapshot;
use phalanx_mods::Scenario;
use phalanx_sim::{SpaceWar, TICKS_PER_SECOND};
use phalanx_space_war::{BENCHMARK_SCENARIOS, Session, SpaceWarApp};

use crate::app::{Next, Shell};
use crate::job::Job;
use crate::look::{self, widgets, words};

pub(crate) struct Benchmarks {
    /// The scenarios, and then the hard cases.
    entries: Vec<Entry>,
    picked: usize,
    run: Option<Run>,
}

struct Entry {
    name: &'static str,
    /// A scenario's description is loaded when it is first picked.
    about: Option<String>,
    result: Option<Result<Measurement, String>>,
}

/// A measurement in progress. Dropping it ends the measurement after its current step.
struct Run {
    entry: usize,
    job: Job<Measurement>,
    /// The share that is done, as the bits of an `f32`.
    done: Arc<AtomicU32>,
}

impl Benchmarks {
    pub(super) fn new(app: &SpaceWarApp) -> Self {
        let scenarios = BENCHMARK_SCENARIOS.map(|name| (name, None));
        let cases = app.benchmarks().into_iter().map(|it| (it.name, Some(words::title(it.about))));
        let entry = |(name, about)| Entry { name, about, result: None };
        Self {
            entries: scenarios.into_iter().chain(cases).map(entry).collect(),
            picked: 0,
            run: None,
        }
    }

    pub(super) fn ui(&mut self, ui: &mut Ui, shell: &Shell) -> Option<Next> {
        if let Some((entry, result)) =
            self.run.as_ref().and_then(|it| Some((it.entry, it.job.poll()?)))
        {
            (self.entries[entry].result, self.run) = (Some(result), None);
        }
        widgets::page(ui, tr!("Benchmarks"), vec2(860.0, 690.0), |ui| {
            let next = widgets::footer(ui, |ui| {
                let back = super::back(ui);
                back.or(widgets::rightmost(ui, |ui| self.buttons(ui, shell)))
            });
            super::side_panel(ui, "benchmark", 540.0, |ui| self.details(ui, &shell.app));
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.list(ui));
            next
        })
    }

    /// Shows Measure and Watch, from right to left.
    fn buttons(&mut self, ui: &mut Ui, shell: &Shell) -> Option<Next> {
        let (app, name) = (shell.app.clone(), self.entries[self.picked].name);
        let text = if self.run.is_some() { tr!("Stop") } else { tr!("Measure") };
        if widgets::button(ui, text).clicked() && self.run.take().is_none() {
            let done = Arc::new(AtomicU32::new(0));
            let report = Arc::downgrade(&done);
            let goes_on = move |share: f32| {
                report.upgrade().map(|it| it.store(share.to_bits(), Ordering::Relaxed)).is_some()
            };
            let job = Job::start(move || run_benchmark(&app, name, goes_on));
            self.run = Some(Run { entry: self.picked, job, done });
            return None;
        }
        let watches = widgets::button(ui, tr!("Watch")).clicked();
        let mut plan = watches.then(|| PlayArgs::new(name))?;
        // A benchmark is not a match to continue, and its saves would be large.
        (self.run, plan.name, plan.autosave) = (None, Some(shell.settings.name.clone()), 0);
        Some(Next::play(move || watch(&app, name, &plan)))
    }

    fn list(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.y = 1.0;
        for (place, entry) in self.entries.iter().enumerate() {
            if place == 0 {
                widgets::caption(ui, tr!("Battles"));
            } else if place == BENCHMARK_SCENARIOS.len() {
                ui.add_space(10.0);
                widgets::caption(ui, tr!("Hard cases"));
            }
            let result = entry.result.iter().flatten().next();
            let time = result.map(|it| milliseconds(it.mean_ms)).unwrap_or_default();
            let name = words::title(entry.name);
            if widgets::list_entry(ui, &name, &time, place == self.picked).clicked() {
                self.picked = place;
            }
        }
    }

    fn details(&mut self, ui: &mut Ui, app: &SpaceWarApp) {
        let run = self.run.as_ref().map(|run| (self.entries[run.entry].name, &run.done));
        let Entry { name, about, result } = &mut self.entries[self.picked];
        let about = about.get_or_insert_with(|| {
            Scenario::built_in(name, &app.game()).map(|it| it.description).unwrap_or_default()
        });
        ui.label(RichText::new(words::title(name)).size(20.0));
        ui.label(crate::assets::translate(ui, about));
        ui.add_space(8.0);
        ui.weak(tr!(
            "Watch plays it in the window. Measure simulates its first minute as fast as this machine can, and draws none of it."
        ));
        ui.add_space(8.0);
        if let Some((running, done)) = run {
            ui.label(tr!("Measuring {name}", name = words::title(running)));
            ui.add(
                ProgressBar::new(f32::from_bits(done.load(Ordering::Relaxed))).show_percentage(),
            );
        }
        match result {
            Some(Ok(result)) => figures(ui, name, result),
            Some(Err(why)) => widgets::error_text(ui, why),
            None => {}
        }
    }
}

fn watch(app: &SpaceWarApp, name: &str, plan: &PlayArgs) -> Result<Session, Error> {
    let Some(case) = app.benchmarks().into_iter().find(|it| it.name == name) else {
        return app.solo(plan);
    };
    let (frame, commands) = (case.start)()?;
    let session = app.solo_from(frame, 0, plan)?;
    // The case's orders are the player's, and would be refused before the player has a seat.
    let is_seated = |it: Snapshot<SpaceWar>| it.players().values().any(|it| it.seat == Some(0));
    while session.is_running() && !session.status().latest.is_some_and(is_seated) {
        std::thread::sleep(Duration::from_millis(10));
    }
    commands.iter().try_for_each(|command| session.play(command))?;
    Ok(session)
}

fn milliseconds(time: f64) -> String {
    tr!("{time} ms", time = format!("{time:.2}"))
}

fn figures(ui: &mut Ui, name: &str, result: &Measurement) {
    let speed = 1000.0 / f64::from(TICKS_PER_SECOND) / result.mean_ms.max(0.001);
    let colour = if speed >= 1.0 { look::ORDER } else { look::WARNING };
    let speed = if speed < 10.0 { format!("{speed:.1}") } else { words::count(speed as u64) };
    ui.label(RichText::new(tr!("{speed} times real time", speed)).size(26.0).color(colour));
    Grid::new("figures").min_col_width(220.0).striped(true).show(ui, |ui| {
        for (heading, figure) in [
            (tr!("Mean time of a step"), milliseconds(result.mean_ms)),
            (tr!("99% of steps are within"), milliseconds(result.p99_ms)),
            (tr!("Mean number of ships"), words::count(result.units)),
            (tr!("Steps"), words::count(result.steps)),
            (tr!("Threads"), result.threads.to_string()),
        ] {
            ui.colored_label(look::FAINT, heading);
            ui.label(figure);
            ui.end_row();
        }
    });
    ui.add_space(8.0);
    ui.weak(tr!(
        "The window takes some of the machine's time. For exact figures, close it and run: {command}",
        command = format!("phalanx bench {name}")
    ));
}
