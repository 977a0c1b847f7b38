//! Recording a match, and writing its reports.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::thread::JoinHandle;

use phalanx_engine::files::{Build, Excerpt, FileError, Note, Recorder, Repair, redact};
use phalanx_engine::{Game, Snapshot, StepError, Stepped};
use phalanx_netplay::Event;

use super::{RotatingDir, event_log};

/// How many of the last lines of the log a report carries.
const LOG_LINES: usize = 200;
/// The most bytes of log in one recording. The same limit applies separately to chat.
const MAX_LOG_BYTES: usize = 1 << 20;
/// The most lines of chat that are buffered until a recording starts.
const WAITING_CHAT_LINES: usize = 200;
/// The number of steps between size checks of a recording in a [`RotatingDir`].
const CHECK_STEPS: u64 = 100;

/// Where a match is recorded.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Recording {
    /// The match is not recorded.
    Off,
    /// In this file. A failure to write it is an error. A later match, or a later state that does
    /// not follow from the last recorded one, goes into a numbered file beside it.
    File(PathBuf),
    /// In this rotating folder, split into several files if it grows large. A write failure is only
    /// logged.
    RotatingDir(RotatingDir),
}

/// Records one peer's match, with its build and its log, and writes a report for each desync and
/// panic. Files are written on other threads, so a step blocks only if the disk falls a minute
/// behind.
///
/// A recording also keeps public chat, and a report does not. Neither keeps team chat, or any
/// network address from an event.
pub struct BlackBox<G: Game> {
    recording: Recording,
    reports: RotatingDir,
    build: LazyLock<Build, Box<dyn FnOnce() -> Build + Send>>,
    title: String,
    /// The loaded snapshot. It is held until the first step, so that a match which never starts
    /// does not overwrite a recording.
    loaded: Option<Snapshot<G>>,
    open: Option<Result<OpenRecording<G>, FileError>>,
    has_recorded: bool,
    log: VecDeque<String>,
    /// The step that this peer has reached. Log lines about events are stamped with it.
    step: u64,
    /// Chat that arrived while no recording was open.
    waiting_chat: VecDeque<Note>,
    writers: Vec<JoinHandle<()>>,
}

struct OpenRecording<G: Game> {
    recorder: Recorder<G>,
    path: PathBuf,
    first_step: u64,
    log_bytes: usize,
    chat_bytes: usize,
}

impl<G: Game> BlackBox<G> {
    /// Creates a black box. It touches no file until there is something to write.
    pub fn new(recording: Recording, reports: RotatingDir, build: Build) -> Self {
        Self::lazy(recording, reports, || build)
    }

    /// Like [`new`](Self::new), but calls `build` only when a file needs it. [`Build::current`] reads
    /// the whole executable.
    pub fn lazy(
        recording: Recording,
        reports: RotatingDir,
        build: impl FnOnce() -> Build + Send + 'static,
    ) -> Self {
        Self {
            recording,
            reports,
            build: LazyLock::new(Box::new(build)),
            title: "match".into(),
            loaded: None,
            open: None,
            has_recorded: false,
            log: VecDeque::new(),
            step: 0,
            waiting_chat: VecDeque::new(),
            writers: Vec::new(),
        }
    }

    /// Sets the title that is used in the names of later recordings in a rotating folder.
    pub fn set_title(&mut self, title: &str) {
        self.title = title.chars().take(30).collect();
    }

    /// Returns the path of the current recording, if one is open.
    pub fn path(&self) -> Option<&Path> {
        Some(&self.open.as_ref()?.as_ref().ok()?.path)
    }

    /// Handles an event of a live match. If the event is a report, returns the path that the report
    /// is being written to.
    pub fn observe(&mut self, event: &Event<G>) -> Option<PathBuf> {
        self.log_event(event);
        match event {
            Event::Chat { name, text, to_team: false, .. } => self.chat(name.clone(), text.clone()),
            Event::Loaded { snapshot, .. } | Event::Reloaded { snapshot, .. } => {
                self.loaded = Some(snapshot.clone());
            }
            Event::Skipped { steps, snapshot, .. } => match (&mut self.loaded, &mut self.open) {
                (Some(first), _) => *first = snapshot.clone(),
                (None, Some(Ok(open))) => open.recorder.record_skipped(steps, snapshot),
                (None, _) => {}
            },
            Event::Results(_) => self.close_recording(),
            Event::Stepped(stepped) => {
                if let Some(first) = self.loaded.take() {
                    self.start(&first);
                }
                self.record(stepped);
            }
            Event::Repaired { rewritten: Some(repair), .. } => self.record_repair(repair),
            Event::Report(report) => return self.report(report.clone()),
            _ => {}
        }
        None
    }

    /// Starts a recording from this step.
    pub fn start(&mut self, snapshot: &Snapshot<G>) {
        self.close_recording();
        let path = match &self.recording {
            Recording::Off => None,
            Recording::File(path) if self.has_recorded => next_numbered_path(path),
            Recording::File(path) => Some(path.clone()),
            Recording::RotatingDir(dir) => {
                new_path(dir, &format!("{}-step-{}", self.title, snapshot.step()))
            }
        };
        self.has_recorded = true;
        self.open = path.map(|path| {
            let mut recorder = Recorder::create(&path, snapshot.clone())?;
            recorder.note(&Note::Build(self.build.clone()));
            recorder.note(&Note::Log(self.log.make_contiguous().join("\n")));
            self.waiting_chat.drain(..).for_each(|chat| recorder.note(&chat));
            let first_step = snapshot.step();
            Ok(OpenRecording { recorder, path, first_step, log_bytes: 0, chat_bytes: 0 })
        });
        if let (Recording::RotatingDir(dir), Some(path)) = (&self.recording, self.path()) {
            dir.add_and_prune(path);
        }
    }

    /// Records a step.
    pub fn record(&mut self, stepped: &Stepped<G>) {
        let Some(Ok(open)) = &mut self.open else { return };
        open.recorder.record(stepped);
        if let Recording::RotatingDir(dir) = &self.recording
            && stepped.turn.step.is_multiple_of(CHECK_STEPS)
            && size_of_file(&open.path) > dir.max_file_bytes()
        {
            self.start(&stepped.snapshot);
        }
    }

    /// Records a public chat message. [`observe`](Self::observe) already does this for chat events.
    pub fn chat(&mut self, name: String, text: String) {
        let (bytes, chat) = (name.len() + text.len(), Note::Chat { name, text });
        match &mut self.open {
            Some(Ok(open)) if open.chat_bytes < MAX_LOG_BYTES => {
                open.chat_bytes += bytes;
                open.recorder.note(&chat);
            }
            None if self.waiting_chat.len() < WAITING_CHAT_LINES => {
                self.waiting_chat.push_back(chat)
            }
            _ => {}
        }
    }

    /// Adds a line to the log. It goes into reports as it is, so it must hold nothing private.
    pub fn log(&mut self, line: String) {
        if let Some(Ok(open)) = &mut self.open
            && open.log_bytes < MAX_LOG_BYTES
        {
            open.log_bytes += line.len();
            open.recorder.note(&Note::Log(line.clone()));
        }
        self.log.push_back(line);
        self.log.drain(..self.log.len().saturating_sub(LOG_LINES));
    }

    /// If `error` is a panic, writes a report that starts from `last`, the state before the panic,
    /// and returns the report's path.
    pub fn report_panic(&mut self, last: &Snapshot<G>, error: &StepError) -> Option<PathBuf> {
        let StepError::Panic { turn, message } = error else { return None };
        let mut report = Excerpt::new(last.clone());
        report.notes.push(Note::Panic { turn: turn.clone(), message: redact(message) });
        self.report(report)
    }

    /// Waits until every file is written.
    pub fn finish(mut self) -> Result<(), FileError> {
        let asked_for = matches!(self.recording, Recording::File(_));
        let recorded =
            self.open.take_if(|_| asked_for).map_or(Ok(()), |open| open?.recorder.finish());
        self.close_recording();
        for writer in self.writers {
            writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
        recorded
    }

    fn log_event(&mut self, event: &Event<G>) {
        self.step = match event {
            Event::Stepped(Stepped { snapshot, .. })
            | Event::Loaded { snapshot, .. }
            | Event::Reloaded { snapshot, .. }
            | Event::Skipped { snapshot, .. }
            | Event::Viewed { snapshot, .. } => snapshot.step(),
            _ => self.step,
        };
        if let Some(line) = event_log::line_for(event) {
            self.log(format!("step {}: {line}", self.step));
        }
    }

    fn record_repair(&mut self, repair: &Repair<G>) {
        match &mut self.open {
            Some(Ok(open)) if repair.first_step > open.first_step => {
                open.recorder.record_repair(repair)
            }
            // This file started from a state that has turned out to be wrong.
            Some(Ok(_)) => self.start(&repair.latest),
            _ => {}
        }
    }

    fn report(&mut self, mut report: Excerpt<G>) -> Option<PathBuf> {
        if let Some(Ok(open)) = &mut self.open {
            report.notes.iter().for_each(|note| open.recorder.note(note));
        }
        let path = new_path(&self.reports, &label(&report.notes))?;
        let log = self.log.make_contiguous().join("\n");
        report.notes.extend([Note::Build(self.build.clone()), Note::Log(log)]);
        let (dir, destination) = (self.reports.clone(), path.clone());
        self.write(move || {
            report.write(&destination).inspect(|()| dir.add_and_prune(&destination))
        });
        Some(path)
    }

    fn close_recording(&mut self) {
        if let Some(open) = self.open.take() {
            self.write(move || open?.recorder.finish());
        }
    }

    fn write(&mut self, work: impl FnOnce() -> Result<(), FileError> + Send + 'static) {
        self.writers.retain(|writer| !writer.is_finished());
        let work = || work().unwrap_or_else(|error| tracing::warn!("a file is not kept: {error}"));
        self.writers.push(std::thread::spawn(work));
    }
}

fn label(notes: &[Note]) -> String {
    match notes.first() {
        Some(Note::Desync(desync)) => {
            format!("desync-{}-{}", desync.first_step, desync.client.name)
        }
        Some(Note::Panic { turn, .. }) => format!("panic-{}", turn.step),
        _ => "match".into(),
    }
}

fn new_path(dir: &RotatingDir, label: &str) -> Option<PathBuf> {
    let warn = |error: &_| tracing::warn!("nothing is kept in {}: {error}", dir.folder().display());
    dir.new_path(label).inspect_err(warn).ok()
}

/// Returns the first of `match.2.replay`, `match.3.replay` and so on that does not exist.
fn next_numbered_path(path: &Path) -> Option<PathBuf> {
    let extension = path.extension().map(|it| format!(".{}", it.display())).unwrap_or_default();
    (2..u32::MAX)
        .map(|part| path.with_extension(format!("{part}{extension}")))
        .find(|it| !it.exists())
}

fn size_of_file(path: &Path) -> u64 {
    path.metadata().map_or(0, |file| file.len())
}
