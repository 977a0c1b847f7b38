//! Plays a recording on its own thread, so that seeking never blocks a frame.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use phalanx_app::Stopwatch;
use phalanx_engine::files::{FileError, Replay};
use phalanx_engine::{Game, Snapshot, StepClock, Turn, Workers};
use phalanx_sim::SpaceWar;

use super::game_clock::GameClock;

/// The most turns that are queued for the UI thread.
const MAX_TURNS: usize = 1024;

/// A handle to the playback thread. Dropping it ends the thread.
pub(super) struct ReplayThread(Arc<(Mutex<PlaybackState>, Condvar)>);

/// The playback state that the UI thread and the playback thread share.
#[derive(Default)]
pub(super) struct PlaybackState {
    /// The step to seek to, while a seek is in progress.
    pub(super) goal: Option<u64>,
    pub(super) is_playing: bool,
    /// The playback speed, as a multiple of normal speed.
    pub(super) speed: f32,
    pub(super) shown: Option<Snapshot<SpaceWar>>,
    /// The last step that was reached by seeking instead of by playing the next step.
    pub(super) jumped_to: Option<u64>,
    /// It is set before anything is shown.
    pub(super) game_clock: GameClock,
    pub(super) turns: Vec<Turn>,
    pub(super) phases: Vec<(&'static str, Duration)>,
    /// The first step whose result on this machine differs from the recording.
    pub(super) divergence: Option<u64>,
    pub(super) failure: Option<String>,
    is_dropped: bool,
}

impl ReplayThread {
    pub(super) fn start(mut replay: Replay<SpaceWar>) -> Self {
        let state = PlaybackState {
            goal: Some(replay.info().first_step),
            is_playing: true,
            speed: 1.0,
            ..PlaybackState::default()
        };
        let shared = Arc::new((Mutex::new(state), Condvar::new()));
        let theirs = Self(shared.clone());
        std::thread::spawn(move || {
            theirs
                .run(&mut replay)
                .unwrap_or_else(|error| theirs.lock().failure = Some(error.to_string()))
        });
        Self(shared)
    }

    /// Runs `change` on the shared state, and then wakes the playback thread.
    pub(super) fn with<R>(&self, change: impl FnOnce(&mut PlaybackState) -> R) -> R {
        let result = change(&mut self.lock());
        self.0.1.notify_one();
        result
    }

    fn lock(&self) -> MutexGuard<'_, PlaybackState> {
        self.0.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn run(&self, replay: &mut Replay<SpaceWar>) -> Result<(), FileError> {
        let game_clock = GameClock::read(replay)?;
        self.lock().game_clock = game_clock;
        let (info, workers, began) =
            (replay.info().clone(), Workers::new(0).profiled(), Instant::now());
        let (mut clock, mut stopwatch) =
            (StepClock::starting_at(Duration::ZERO), Stopwatch::new(workers.clone()));
        let mut playback = replay.play_near(info.first_step, workers.clone())?;
        loop {
            let (mut state, at) = (self.lock(), playback.simulation().snapshot().step());
            let period =
                Duration::from_secs(1).div_f32(SpaceWar::STEPS_PER_SECOND as f32 * state.speed);
            state.is_playing &= at < info.last_step || state.goal.is_some();
            match state.goal.map(|goal| goal.clamp(info.first_step, info.last_step)) {
                _ if state.is_dropped => return Ok(()),
                Some(goal) if goal == at => {
                    let is_next = state.shown.as_ref().is_some_and(|shown| shown.step() + 1 == at);
                    state.jumped_to = Some(at).filter(|_| !is_next);
                    (state.goal, state.shown) =
                        (None, Some(playback.simulation().snapshot().clone()));
                    clock = StepClock::starting_at(began.elapsed() + period);
                    continue;
                }
                Some(goal)
                    if goal < at
                        || info.keyframes.iter().any(|key| (at + 2..=goal).contains(key)) =>
                {
                    drop(state);
                    playback = replay.play_near(goal, workers.clone())?;
                    continue;
                }
                Some(_) => drop(state),
                // Skip through the steps during which the recorded match was paused.
                None if state.is_playing && playback.simulation().snapshot().is_paused() => {
                    drop(state)
                }
                None if state.is_playing && began.elapsed() >= clock.due() => {
                    clock.advance(began.elapsed(), period);
                    drop(state);
                }
                None => {
                    let wait = if state.is_playing {
                        clock.due().saturating_sub(began.elapsed())
                    } else {
                        Duration::from_secs(60)
                    };
                    drop(self.0.1.wait_timeout(state, wait));
                    continue;
                }
            }
            playback.advance()?;
            let (mut state, now) = (self.lock(), playback.simulation().snapshot());
            let room = state.turns.len() < MAX_TURNS;
            state.turns.extend(playback.last_turn().filter(|_| room).cloned());
            state.divergence =
                state.divergence.into_iter().chain(playback.divergence().map(|it| it.step)).min();
            stopwatch.note_step().into_iter().for_each(|phases| state.phases = phases);
            if state.goal.is_none() {
                state.shown = Some(now.clone());
            }
        }
    }
}

impl Drop for ReplayThread {
    fn drop(&mut self) {
        self.with(|state| state.is_dropped = true);
    }
}
