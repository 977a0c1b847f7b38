//! Watching a recording.

mod game_clock;
mod replay_thread;

use std::ops::RangeInclusive;
use std::path::PathBuf;

use egui::{Align2, Button, Key, Pos2, Role, Sense, Ui, WidgetInfo, pos2, remap_clamp, vec2};
use phalanx_app::{App, Fog, News, PlayArgs, fog};
use phalanx_engine::files::{Note, Replay};
use phalanx_sim::{SpaceWar, TICKS_PER_SECOND};
use phalanx_space_war::{SpaceWarApp, Status};
use replay_thread::{PlaybackState, ReplayThread};

use crate::app::{Next, Shell};
use crate::look::{self, widgets, words};
use crate::menus::{self, Menu, SettingsPage};
use crate::play::UiRequest;
use crate::settings::{Hotkey, SEEK_KEYS};
use crate::{Arrival, Play};

const SPEEDS: RangeInclusive<f32> = 0.25..=64.0;
/// How much game time the skip buttons move by.
const SKIP_TICKS: u64 = 30 * TICKS_PER_SECOND as u64;

pub(crate) struct ReplayScreen {
    replay_thread: ReplayThread,
    play: Option<Play>,
    file: PathBuf,
    /// The one seat whose view may be shown, if the match is still being played on this machine.
    fogged_seat: Option<u16>,
    steps: RangeInclusive<u64>,
    /// The step and the description of each desync and repair, for marking on the timeline.
    marks: Vec<(u64, String)>,
    has_older_rules: bool,
    /// The menu that Escape opens.
    menu: Option<SettingsPage>,
}

impl ReplayScreen {
    pub(crate) fn new(app: &SpaceWarApp, mut replay: Replay<SpaceWar>) -> Self {
        let file = replay.path().to_owned();
        let (fogged_seat, failure) = match fog::on_replay(app, &mut replay) {
            Ok(Some(Fog { seat: None })) => (None, Some(fog::refusal(&file).to_string())),
            Ok(fog) => (fog.and_then(|fog| fog.seat), None),
            Err(error) => (None, Some(error.to_string())),
        };
        let info = replay.info();
        let desyncs = replay.notes().iter().filter_map(|note| match note {
            Note::Desync(desync) => {
                Some((desync.first_step, tr!("{name} desynced", name = desync.client.name)))
            }
            _ => None,
        });
        let marks = desyncs
            .chain(info.repairs.iter().map(|&step| (step, tr!("A desync was repaired").into())))
            .collect();
        let (steps, has_older_rules) = (info.first_step..=info.last_step, replay.has_older_rules());
        let replay_thread = ReplayThread::start(replay);
        replay_thread.with(|state| state.failure = state.failure.take().or(failure));
        Self {
            replay_thread,
            play: None,
            file,
            fogged_seat,
            steps,
            marks,
            has_older_rules,
            menu: None,
        }
    }

    #[cfg(test)]
    pub(crate) fn play(&self) -> Option<&Play> {
        self.play.as_ref()
    }

    pub(crate) fn ui(&mut self, ui: &mut Ui, shell: &mut Shell) -> Option<Next> {
        let mut status = Status::default();
        let (shown, turns, arrival, failure) = self.replay_thread.with(|state| {
            status.phases.clone_from(&state.phases);
            let arrival = Arrival { repaired_step: state.jumped_to.take(), is_last: true };
            (state.shown.clone(), std::mem::take(&mut state.turns), arrival, state.failure.take())
        });
        if let Some(failure) = failure {
            shell.fail(failure);
            return Some(Next::Menu(Menu::replays()));
        }
        if self.play.is_none() {
            self.play = shown
                .clone()
                .and_then(|first| Play::new(ui, shell.app.game(), first, self.fogged_seat))
                .map(Play::into_replay);
        }
        let Some((play, shown)) = self.play.as_mut().zip(shown) else {
            let cancel = |ui: &mut Ui| widgets::button(ui, tr!("Cancel")).clicked();
            return menus::waiting(ui, tr!("Loading"), None, cancel)
                .then(|| Next::Menu(Menu::replays()));
        };
        turns.into_iter().for_each(|turn| play.handle_news(News::Turn(turn), ui.time()));
        play.show(shown.clone(), arrival, ui.time());
        play.ui(ui, &status, &mut shell.settings);
        shell.play(play.take_cues());
        shell.speaker.set_tension(play.tension());
        if menu(&mut self.menu, ui, shell) {
            return Some(Next::Menu(Menu::replays()));
        } else if play.take_requests().contains(&UiRequest::Menu) {
            self.menu = Some(SettingsPage::default());
            self.replay_thread.with(|state| state.is_playing = false);
        }
        let seat =
            shown.world().seats().position(|it| Some(it.key()) == play.viewer()).unwrap_or(0);

        let width = ui.max_rect().width() - 216.0;
        let plays_on =
            widgets::pinned(ui, "timeline", Align2::RIGHT_BOTTOM, vec2(-6.0, -6.0), |ui| {
                let panel = look::panel().show(ui, |ui| {
                    ui.set_width(width);
                    self.replay_thread.with(|state| {
                        self.timeline(ui, state, shown.step());
                        ui.horizontal(|ui| self.transport(ui, state, shown.step(), shell)).inner
                    })
                });
                panel.inner
            });
        let (app, name, file) = (shell.app.clone(), shell.settings.name.clone(), self.file.clone());
        plays_on.then(|| {
            Next::play(move || {
                fog::check_replay(&app, &file)?;
                let mut plan = PlayArgs::new("replay");
                plan.name = Some(name);
                app.solo_from((*shown).clone(), seat as u16, &plan)
            })
        })
    }

    fn timeline(&self, ui: &mut Ui, state: &mut PlaybackState, at: u64) {
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), 26.0), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, tr!("Timeline")));
        let (track, painter) = (rect.shrink2(vec2(7.0, 10.0)), ui.painter());
        let clock = &state.game_clock;
        let [first, last] = [self.steps.start(), self.steps.end()].map(|&it| clock.tick_at(it));
        let ticks = first as f32..=last.max(first.saturating_add(1)) as f32;
        let x = |step: u64| remap_clamp(clock.tick_at(step) as f32, ticks.clone(), track.x_range());
        let tick_under =
            |at: Pos2| remap_clamp(at.x, track.x_range(), ticks.clone()).round() as u64;
        widgets::gauge(painter, track, (x(at) - track.left()) / track.width(), look::ACCENT);
        if let Some(pointer) = response.interact_pointer_pos() {
            state.goal = Some(clock.step_at(tick_under(pointer)));
        }
        if let Some(pointer) = response.hover_pos() {
            response.clone().on_hover_text_at_pointer(words::clock(tick_under(pointer)));
        }
        let divergence = state
            .divergence
            .map(|step| (step, tr!("It plays otherwise here than it was recorded").to_owned()));
        for (place, (step, what)) in self.marks.iter().chain(&divergence).enumerate() {
            let flag =
                egui::Rect::from_center_size(pos2(x(*step), rect.center().y), vec2(4.0, 24.0));
            let text = tr!(
                "{what}, at {time} (step {step})",
                what,
                time = words::clock(clock.tick_at(*step)),
                step
            );
            painter.rect_filled(flag, 1, look::DANGER);
            let mark = ui.interact(flag.expand(2.0), response.id.with(place), Sense::click());
            mark.widget_info(|| WidgetInfo::labeled(Role::Button, true, &text));
            if mark.on_hover_text(text).clicked() {
                (state.goal, state.is_playing) = (Some(*step), false);
            }
        }
        painter.circle_filled(pos2(x(state.goal.unwrap_or(at)), track.center().y), 7.0, look::TEXT);
    }

    /// Shows the playback controls. Returns whether the player clicked "Play from here".
    fn transport(&self, ui: &mut Ui, state: &mut PlaybackState, at: u64, shell: &Shell) -> bool {
        let keys = &shell.settings.keys;
        let at = state.goal.unwrap_or(at).clamp(*self.steps.start(), *self.steps.end());
        let asked = |ui: &mut Ui, button: Button<'_>, name: &str, key: Key| {
            let tip = tr!("{name}. Key: {key}", name, key = key.name());
            let response = ui.add(button).accessible_name(name).on_hover_text(tip);
            response.clicked() || self.menu.is_none() && ui.input(|input| input.key_pressed(key))
        };
        let play = Button::new(if state.is_playing { tr!("Pause") } else { tr!("Play") })
            .min_size(vec2(64.0, 0.0));
        if asked(ui, play, tr!("Play or pause"), keys.of(Hotkey::Pause)) {
            state.is_playing ^= true;
            state.goal = state.goal.or((at == *self.steps.end()).then_some(*self.steps.start()));
        }
        let clock = &state.game_clock;
        let [tick, end] = [at, *self.steps.end()].map(|step| clock.tick_at(step));
        let [back, on] = [tick.saturating_sub(SKIP_TICKS), tick.saturating_add(SKIP_TICKS)]
            .map(|it| clock.step_at(it));
        for (text, name, key, goal, keeps_playing) in [
            (tr!("−30 s"), tr!("Skip back"), SEEK_KEYS[0], back, true),
            ("−1", tr!("One step back"), SEEK_KEYS[1], at.saturating_sub(1), false),
            ("+1", tr!("One step on"), SEEK_KEYS[2], at + 1, false),
            (tr!("+30 s"), tr!("Skip on"), SEEK_KEYS[3], on, true),
        ] {
            if asked(ui, Button::new(text), name, key) {
                (state.goal, state.is_playing) = (Some(goal), state.is_playing && keeps_playing);
            }
        }
        ui.separator();
        for (text, hotkey, factor) in
            [(tr!("Slower"), Hotkey::Slower, 0.5), (tr!("Faster"), Hotkey::Faster, 2.0)]
        {
            if asked(ui, Button::new(text), text, keys.of(hotkey)) {
                state.speed = (state.speed * factor).clamp(*SPEEDS.start(), *SPEEDS.end());
            }
        }
        ui.label(format!("{}×", state.speed));
        if state.shown.as_ref().is_some_and(|it| it.is_paused()) {
            ui.colored_label(look::WARNING, tr!("The match was paused"));
        }
        let [time, length] = [tick, end].map(words::clock);
        let [step, steps] = [at, *self.steps.end()].map(words::count);
        ui.label(tr!("{time} of {length}", time, length)).on_hover_text(tr!(
            "Step {step} of {steps}",
            step,
            steps
        ));
        if self.has_older_rules {
            ui.weak(tr!("Older rules: it plays only roughly"));
        }
        let tip = tr!(
            "Take over the side in view, or else the first. The bot plays for the other players."
        );
        widgets::rightmost(ui, |ui| ui.button(tr!("Play from here")).on_hover_text(tip).clicked())
    }
}

/// Shows the menu in `slot`, if there is one. Returns whether the viewer leaves.
fn menu(slot: &mut Option<SettingsPage>, ui: &Ui, shell: &mut Shell) -> bool {
    let Some(page) = slot else { return false };
    let is_binding = page.is_binding();
    let modal = widgets::modal("replay menu").show(ui, |ui| {
        page.in_dialog(ui, shell);
        let texts = [tr!("Back"), tr!("Leave the replay")];
        ui.horizontal(|ui| texts.map(|text| widgets::button(ui, text).clicked())).inner
    });
    slot.take_if(|_| modal.inner[0] || !is_binding && widgets::is_dismissed(ui, &modal));
    modal.inner[1]
}
