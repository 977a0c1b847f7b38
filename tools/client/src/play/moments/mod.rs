//! Tells the player of the match's main events, with a sound, a banner and an entry in a log.
//!
//! The events are found by comparing snapshots, so the same code serves players, streaming players,
//! spectators and replays.

mod banner;
mod changes;
mod history;
mod log;
mod report;
mod tension;

use std::sync::Arc;

use banner::Banners;
pub(crate) use banner::draw as draw_banner;
use changes::{Change, Remnants};
use egui::{Color32, Context, Pos2, Ui};
pub(crate) use history::History;
use log::Log;
use phalanx_engine::Snapshot;
use phalanx_sim::{FactionKey, PlanetKey, SpaceWar};

use super::hud::Region;
use super::tally::{Outcome, Report};
use super::{Cx, Play};
use crate::look;
use crate::settings::Hotkey;
use crate::sound::{Cue, Tension};

/// A battle in which fewer ships are lost gets no entry of its own.
const MIN_LOSSES: u32 = 5;
/// A second press of the key within this time goes to the entry before.
const STEP_BACK_SECONDS: f64 = 3.0;

#[derive(Default)]
pub(super) struct Moments {
    log: Log,
    banners: Banners,
    /// The snapshot that was last examined, and for whom.
    last: Option<(Snapshot<SpaceWar>, Option<FactionKey>)>,
    /// The last [`Arrival::repaired_step`](super::Arrival), and whether it is new since `last`.
    repaired_step: Option<u64>,
    has_jumped: bool,
    remnants: Remnants,
    tension: Tension,
    is_log_open: bool,
    /// The number of the entry that the player last went to, and when.
    visited: Option<(u64, f64)>,
}

/// One event.
pub(super) struct Moment {
    kind: Kind,
    text: String,
    planet: Option<PlanetKey>,
    /// Where at the planet it happened, if that is known.
    at: Option<Pos2>,
    /// Whether it is only logged, with no banner and no sound.
    is_quiet: bool,
    /// The battle that it was part of, once that is over.
    report: Option<Arc<Report>>,
}

/// In rising order of importance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// Something that is neither good nor bad for the viewer.
    News,
    Success,
    Setback,
    Hack,
    Capture,
    Wave,
    FleetLost,
    PlanetLost,
    Victory,
    Defeat,
}

impl Kind {
    fn cue(self) -> Cue {
        match self {
            Self::News => Cue::Message,
            Self::Success => Cue::Success,
            Self::Setback => Cue::Setback,
            Self::Hack => Cue::Hack,
            Self::Capture => Cue::Capture,
            Self::Wave => Cue::Wave,
            Self::FleetLost => Cue::FleetLost,
            Self::PlanetLost => Cue::PlanetLost,
            Self::Victory => Cue::Victory,
            Self::Defeat => Cue::Defeat,
        }
    }

    fn colour(self) -> Color32 {
        match self {
            Self::News => look::FAINT,
            Self::Wave => look::WARNING,
            Self::Success | Self::Hack | Self::Capture | Self::Victory => look::ACCENT,
            Self::Setback | Self::FleetLost | Self::PlanetLost | Self::Defeat => look::DANGER,
        }
    }
}

impl Moment {
    pub(super) fn new(kind: Kind, text: impl Into<String>, planet: Option<PlanetKey>) -> Self {
        Self { kind, text: text.into(), planet, at: None, is_quiet: false, report: None }
    }

    pub(super) fn quiet_if(self, is_quiet: bool) -> Self {
        Self { is_quiet, ..self }
    }
}

impl Moments {
    /// Notes whether a new snapshot came from a repair or a seek.
    pub(super) fn note_arrival(&mut self, repaired_step: Option<u64>) {
        let before = std::mem::replace(&mut self.repaired_step, repaired_step);
        self.has_jumped |= repaired_step.is_some() && repaired_step != before;
    }

    #[cfg(test)]
    pub(super) fn logged(&self) -> Vec<&str> {
        self.log.entries().map(|entry| entry.moment.text.as_str()).collect()
    }
}

impl Play {
    /// Finds the events since the last call.
    pub(super) fn follow_moments(&mut self, ctx: &Context) {
        let (now, viewer) = (self.snapshot.clone(), self.viewer);
        let last = self.moments.last.replace((now.clone(), viewer));
        if last.as_ref().is_none_or(|last| !Arc::ptr_eq(&last.0, &now) || last.1 != viewer) {
            last.into_iter().for_each(|(before, earlier)| self.compare(ctx, &before, earlier));
            self.moments.tension = self.judge_tension();
        }
    }

    /// How tense the music should be.
    pub(crate) fn tension(&self) -> Tension {
        self.moments.tension
    }

    fn compare(&mut self, ctx: &Context, before: &Snapshot<SpaceWar>, earlier: Option<FactionKey>) {
        let (now, is_streamed) = (self.snapshot.clone(), self.reported.is_some());
        // A stream reports a jump whenever the camera changes planet, but only its ships jump.
        let has_jumped = std::mem::take(&mut self.moments.has_jumped) && !is_streamed;
        let has_sought = self.is_replay && (has_jumped || now.step() < before.step());
        if has_sought {
            self.moments.log.rewind(now.tick());
            self.moments.banners = Banners::default();
            self.hud.notices.follow(&self.game, self.viewer);
            self.battles.forget();
        }
        let is_ally = |(a, b)| now.world().are_allied(a, b);
        if earlier != self.viewer && !earlier.zip(self.viewer).is_some_and(is_ally) {
            self.moments.log.clear();
            self.moments.banners = Banners::default();
        }
        if has_jumped || has_sought || earlier != self.viewer {
            self.moments.remnants = Remnants::default();
            return;
        }
        let mut remnants = std::mem::take(&mut self.moments.remnants);
        let (before, after, sees) =
            (before.world(), now.world(), &|planet: phalanx_sim::PlanetView<'_>| self.sees(planet));
        let change = Change { before, after, viewer: self.viewer, is_streamed, sees };
        let found = change.moments(ctx, &mut remnants);
        self.moments.remnants = remnants;
        found.into_iter().for_each(|moment| self.announce(moment));
        for report in self.battles.take_reports(Some(now.tick())) {
            self.log_battle(report);
        }
    }

    /// Logs an event. Unless it is quiet or comes in a flood, it also gets a banner and a sound.
    pub(super) fn announce(&mut self, moment: Moment) {
        let (kind, is_quiet) = (moment.kind, moment.is_quiet);
        let number = self.moments.log.add(self.snapshot.tick(), moment);
        if !is_quiet && self.moments.banners.offer(number, kind, self.now) {
            self.cues.push((kind.cue(), 1.0));
        }
    }

    /// Announces something that the session, and not the match, has to tell.
    pub(crate) fn announce_news(&mut self, text: String) {
        self.announce(Moment::new(Kind::News, text, None));
    }

    /// Gives a finished battle an entry, and attaches it to the losses that it caused.
    fn log_battle(&mut self, report: Report) {
        let (snapshot, report) = (self.snapshot.clone(), Arc::new(report));
        let Some(planet) = snapshot.world().planet(report.planet).map(|it| it.name()) else {
            return;
        };
        let is_own = self.viewer.is_some_and(|own| report.has_fought(snapshot.world(), own));
        let name = |camp: usize| report.camps[camp].name(snapshot.world());
        let (kind, text) = match (report.outcome, is_own) {
            (Outcome::Won, true) => (Kind::Success, tr!("Battle won at {planet}", planet)),
            (Outcome::Lost, true) => (Kind::Setback, tr!("Battle lost at {planet}", planet)),
            (Outcome::Undecided, _) => (Kind::News, tr!("Undecided battle at {planet}", planet)),
            (outcome, false) => {
                let side = name((outcome == Outcome::Lost).into());
                (Kind::News, tr!("{side} won a battle at {planet}", side, planet))
            }
        };
        let has_bigger_news = self.moments.log.attach(&report);
        let mut moment = Moment::new(kind, text, Some(report.planet))
            .quiet_if(kind == Kind::News || has_bigger_news);
        moment.report = Some(report.clone());
        let is_large = report.camps.iter().map(|it| it.lost()).sum::<u32>() >= MIN_LOSSES;
        // A battle that has resumed after a lull keeps its entry.
        match self.moments.log.battle_entry(&report) {
            Some(entry) => *entry = moment,
            None if is_large => self.announce(moment),
            None => {}
        }
    }

    pub(super) fn toggle_log(&mut self) {
        self.moments.is_log_open ^= true;
    }

    /// Goes to the latest event that had a place. Pressing again soon goes to the one before.
    pub(super) fn visit_latest(&mut self) {
        let Moments { log, banners, visited, .. } = &self.moments;
        let below = visited.filter(|(_, when)| self.now - when < STEP_BACK_SECONDS);
        let placed = || log.entries().rev().filter(|it| it.moment.planet.is_some());
        let loud = placed().filter(|it| !it.moment.is_quiet);
        let entry = match below {
            Some((number, _)) => placed().find(|it| it.number < number),
            None => placed().find(|it| Some(it.number) == banners.shown(self.now).map(|it| it.0)),
        };
        match entry.or_else(|| loud.chain(placed()).next()) {
            Some(entry) => self.visit_entry(entry.number),
            None => self.refuse(tr!("Nothing has happened yet").into()),
        }
    }

    fn visit_entry(&mut self, number: u64) {
        let Some(entry) = self.moments.log.get(number) else { return };
        let (planet, at) = (entry.moment.planet, entry.moment.at);
        self.moments.visited = Some((number, self.now));
        self.moments.banners.dismiss(number);
        if let Some(planet) = planet {
            self.look_at(planet, at);
            self.frame_fight();
        }
    }

    /// Closes the battle report, or else the log. Returns whether either was open.
    pub(super) fn close_moments(&mut self) -> bool {
        let has_report = self.open_report().is_some();
        self.moments.visited = None;
        has_report || std::mem::take(&mut self.moments.is_log_open)
    }

    /// The report of the entry that the player went to, for as long as they stay at its planet.
    fn open_report(&mut self) -> Option<Arc<Report>> {
        let moment = &self.moments.log.get(self.moments.visited?.0)?.moment;
        if moment.planet != Some(self.planet) {
            self.moments.visited = None;
            return None;
        }
        moment.report.clone().filter(|_| !self.galaxy.is_open)
    }

    /// Shows the open battle report. Returns whether there is one.
    pub(super) fn report_panel(&mut self, ui: &Ui, cx: &Cx<'_>) -> bool {
        let Some(report) = self.open_report() else { return false };
        self.panel(ui, Region::Top, "battle report", |play, ui| {
            look::panel().show(ui, |ui| {
                let style = report::Style { palette: &play.palette, icons: &play.icons };
                if report::show(ui, &report, cx.world, play.viewer, style, true) {
                    play.moments.visited = None;
                }
            });
        });
        true
    }

    pub(super) fn banner_panel(&mut self, ui: &Ui, cx: &Cx<'_>) {
        let Some((number, more, opacity)) = self.moments.banners.shown(self.now) else { return };
        let Some(Moment { kind, text, planet, report, .. }) =
            self.moments.log.get(number).map(|it| &it.moment)
        else {
            return;
        };
        let [key, log] = [Hotkey::LatestEvent, Hotkey::Log].map(|it| cx.settings.keys.name(it));
        let note = match (more, planet, report) {
            (1.., ..) => tr!("And {more} more in the log. Key: {log}", more, log),
            (_, _, Some(_)) => tr!("Click or press {key} for the battle report", key),
            (_, Some(_), _) => tr!("Click or press {key} to look", key),
            _ => String::new(),
        };
        let (text, colour) = (text.clone(), kind.colour());
        let is_clicked = self.panel(ui, Region::Top, "banner", |_, ui| {
            ui.multiply_opacity(opacity);
            banner::draw(ui, &text, &note, 20.0, colour).clicked()
        });
        if is_clicked == Some(true) {
            self.visit_entry(number);
        }
    }

    /// Shows the buttons of the log, and the log itself if it is open.
    pub(super) fn log_panel(&mut self, ui: &Ui, cx: &Cx<'_>) {
        self.panel(ui, Region::Right, "log buttons", |play, ui| {
            ui.horizontal(|ui| look::widgets::rightmost(ui, |ui| play.log_buttons(ui, cx)));
        });
        if !self.moments.is_log_open {
            return;
        }
        self.moments.log.mark_read();
        let clicked = self.panel(ui, Region::Right, "log", |play, ui| {
            let Moments { log, visited, .. } = &play.moments;
            look::panel().show(ui, |ui| log.list(ui, visited.map(|it| it.0))).inner
        });
        clicked.flatten().into_iter().for_each(|number| self.visit_entry(number));
    }

    fn log_buttons(&mut self, ui: &mut Ui, cx: &Cx<'_>) {
        let button = |ui: &mut Ui, button: egui::Button<'_>, hotkey: Hotkey| {
            let (name, key) = (hotkey.label(), cx.settings.keys.name(hotkey));
            let tip = tr!("{name}. Key: {key}", name, key);
            ui.add(button).accessible_name(name).on_hover_text(tip).clicked()
        };
        let text = match self.moments.log.unread() {
            0 => tr!("Log").into(),
            unread => tr!("Log: {unread} new", unread),
        };
        if button(ui, egui::Button::new(text).selected(self.moments.is_log_open), Hotkey::Log) {
            self.toggle_log();
        }
        if button(ui, egui::Button::new(tr!("Latest")), Hotkey::LatestEvent) {
            self.visit_latest();
        }
    }
}
