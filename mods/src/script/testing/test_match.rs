//! The match that one test plays.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use phalanx_engine::state::Dynamic as Held;
use phalanx_engine::{Authority, Frame, Origin, Pace, Refusal, Workers};
use phalanx_sim::{Command, FactionKey, Notification, SpaceWar, World};
use phalanx_text::quote;
use rhai::Dynamic;

use crate::Scenario;
use crate::script::call::{HookContext, Invocation, ScriptEffect};
use crate::script::dialect::TEST_PREFIX;
use crate::script::meter::ErrorMessage;
use crate::script::program::Program;
use crate::script::scripted::Scripted;
use crate::script::{LogEntry, Observer, Scripts};

/// How long one test may play, which is an hour. It ends a test that waits in an endless loop.
const MAX_TICKS: u64 = 36_000;

pub(in crate::script) struct TestMatch {
    game: SpaceWar,
    authority: Authority<SpaceWar>,
    /// The authority's last state, with the changes that the test has made since.
    frame: Frame<SpaceWar>,
    program: Arc<Program>,
    log: Arc<Log>,
    /// How many entries of the log are known to hold no unexpected failure.
    checked: usize,
    /// The faction that `me` is.
    pub(in crate::script) acting: FactionKey,
}

#[derive(Default)]
struct Log(Mutex<Vec<LogEntry>>);

impl Log {
    fn entries(&self) -> MutexGuard<'_, Vec<LogEntry>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Observer for Log {
    fn entry(&self, entry: LogEntry) {
        self.entries().push(entry);
    }
}

impl TestMatch {
    pub(super) fn new(
        game: &SpaceWar,
        scenario: &Scenario,
        program: &Arc<Program>,
    ) -> Result<Self, Refusal> {
        let log = Arc::new(Log::default());
        let game = game.clone().with_interpreter(Scripts::with_observer(log.clone()));
        let frame = Frame::create(&game, &scenario.setup, scenario.seed)?;
        // With one thread, the log is in the same order on every run.
        let (start, workers) = (frame.clone().into(), Workers::inline());
        let mut authority = Authority::new(game.clone(), start, workers, Pace::Inline);
        phalanx_factions::host_planners(&game).into_iter().for_each(|it| authority.add_planner(it));
        let first = frame.world().seats().chain(frame.world().factions()).next();
        let acting = first.ok_or_else(|| Refusal::new("it has no faction"))?.key();
        Ok(Self { game, authority, frame, program: program.clone(), log, checked: 0, acting })
    }

    /// Returns the test's script, which logs to this match's log.
    pub(super) fn test(&self) -> Scripted {
        Scripted { program: self.program.clone(), observer: Some(self.log.clone()) }
    }

    pub(super) fn into_log(self) -> Vec<LogEntry> {
        std::mem::take(&mut self.log.entries())
    }

    /// Adds lines that the test has logged, each with its line number.
    pub(in crate::script) fn add_to_log(
        &self,
        invocation: &Invocation<'_>,
        lines: Vec<(usize, String)>,
    ) {
        for (line, text) in lines {
            self.log.entry(self.test().entry(self, invocation, line, &text, false));
        }
    }

    /// Returns the texts that the mods' scripts have logged.
    pub(in crate::script) fn logged(&self) -> Vec<String> {
        let is_wanted = |it: &&LogEntry| !it.is_failure && !it.hook.starts_with(TEST_PREFIX);
        self.log.entries().iter().filter(is_wanted).map(|entry| entry.text.clone()).collect()
    }

    /// Fails if a hook has failed since the last call.
    pub(in crate::script) fn check_hooks(&mut self) -> Result<(), ErrorMessage> {
        let entries = self.log.entries();
        let new = &entries[std::mem::replace(&mut self.checked, entries.len())..];
        let Some(entry) = new.iter().find(|entry| entry.is_failure) else { return Ok(()) };
        let LogEntry { pack, file, line, hook, text, .. } = entry;
        Err(format!("{pack}/{file}:{line}: {hook} failed: {text}"))
    }

    pub(in crate::script) fn wait(&mut self, ticks: u64) -> Result<(), ErrorMessage> {
        if self.frame.tick() + ticks > MAX_TICKS {
            return Err(format!("the test would play past the limit of {MAX_TICKS} ticks"));
        }
        if self.frame.commands_run() != self.authority.simulation().snapshot().commands_run() {
            self.authority.replace(self.frame.clone());
        }
        let played = (0..ticks).try_for_each(|_| {
            self.authority.advance().map_err(|error| error.to_string())?;
            self.check_hooks()
        });
        self.frame = (**self.authority.simulation().snapshot()).clone();
        played
    }

    pub(in crate::script) fn seat_of(&self, faction: FactionKey) -> Result<u16, ErrorMessage> {
        let world = self.frame.world();
        let seat = world.seats().position(|seat| seat.key() == faction);
        let name = world.faction(faction).map_or("", |faction| faction.name());
        seat.map(|seat| seat as u16).ok_or_else(|| format!("{} is not a seat", quote(name)))
    }

    pub(in crate::script) fn seat_player(
        &mut self,
        faction: FactionKey,
    ) -> Result<(), ErrorMessage> {
        let seat = self.seat_of(faction)?;
        self.authority.join(&format!("player {}", seat + 1), Some(seat));
        self.wait(1)
    }

    /// Admits and runs a command at once, with the rights of a seat or else with those of a request.
    pub(in crate::script) fn execute(
        &mut self,
        seat: Option<u16>,
        command: Command,
    ) -> Result<(), Refusal> {
        let origin = seat.map_or(Origin::Simulation, Origin::Seat);
        let done = self.frame.apply(&self.game, origin, command);
        // The refusal tells of the hook that failed, and the test may expect it.
        if done.is_err() {
            self.checked = self.log.entries().len();
        }
        done
    }

    pub(in crate::script) fn set_data(&mut self, faction: FactionKey, new: Held) {
        self.frame.edit(Origin::Simulation, 0, |cx, world| {
            self.game.execute_as::<Scripted, _>(cx, world, faction, |_, data| *data = new);
        });
    }

    pub(in crate::script) fn notifications(
        &mut self,
        reader: FactionKey,
    ) -> Result<Vec<Notification>, ErrorMessage> {
        let all = self.game.notifications(&self.frame, reader);
        self.check_hooks().map(|()| all)
    }
}

impl HookContext for TestMatch {
    fn world(&self) -> Option<&World> {
        Some(self.frame.world())
    }

    fn time(&self) -> (u64, u64) {
        (self.frame.step(), self.frame.tick())
    }

    fn random_below(&mut self, bound: u32) -> u32 {
        self.frame.edit(Origin::Simulation, 0, |cx, _| cx.rng().below(bound))
    }

    fn perform(&mut self, script_effect: ScriptEffect) -> Result<Dynamic, Refusal> {
        let result = self.frame.edit(Origin::Simulation, u32::MAX, |cx, world| {
            self.game.execute_as::<Scripted, _>(cx, world, self.acting, |execution, _| {
                HookContext::perform(execution, script_effect)
            })
        })?;
        self.check_hooks().map(|()| result).map_err(Refusal::new)
    }

    fn acting_faction(&self) -> Option<FactionKey> {
        Some(self.acting)
    }

    fn test_match(&mut self) -> Option<&mut TestMatch> {
        Some(self)
    }
}
