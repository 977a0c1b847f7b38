//! The log of the mods' scripts, for the terminal and the window.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use phalanx_app::terminal;
use phalanx_mods::{LogEntry, Observer};

/// How many recent lines are kept for the window.
const KEPT_LINES: usize = 200;
/// The most lines that are logged in a second. A script in every ship could otherwise log faster
/// than a terminal scrolls, and delay the step.
const LINES_PER_SECOND: u32 = 100;
const MAX_PLACES: usize = 1024;

/// One entry of the script log.
#[derive(Clone)]
pub struct Line {
    /// The message, which can span several lines.
    pub text: String,
    /// Whether it reports a failure or another problem.
    pub is_warning: bool,
}

struct Lines {
    recent: VecDeque<Line>,
    /// The lines to show to the player even when the log is closed.
    news: VecDeque<String>,
    /// The first failure and the number of failures, by mod, file and line.
    failures: BTreeMap<(String, String, usize), (LogEntry, u64)>,
    /// The number of failures at places that `failures` had no room for.
    other_failures: u64,
    is_rate_limited: bool,
    /// When the present second began, and how many lines have come in it.
    rate: Option<(Instant, u32)>,
}

static LINES: Mutex<Lines> = Mutex::new(Lines {
    recent: VecDeque::new(),
    news: VecDeque::new(),
    failures: BTreeMap::new(),
    other_failures: 0,
    is_rate_limited: true,
    rate: None,
});

pub(crate) struct ScriptLog;

impl Observer for ScriptLog {
    fn entry(&self, entry: LogEntry) {
        // These entries stop a match from loading, and the loader reports them itself.
        if entry.hook == "check" || entry.hook == "found" && entry.is_failure {
            return;
        }
        let mut lines = lines();
        if !entry.is_failure {
            return lines.log(&entry);
        }
        let place = (entry.pack.clone(), entry.file.clone(), entry.line);
        if lines.failures.len() < MAX_PLACES || lines.failures.contains_key(&place) {
            let (first, count) = lines.failures.entry(place).or_insert((entry.clone(), 0));
            // Hooks run in parallel, so the first to be reported need not be the same on every run.
            if entry < *first {
                first.clone_from(&entry);
            }
            *count += 1;
            match *count {
                1 => lines.announce(entry.to_string(), true),
                count if 10_u64.pow(count.ilog10()) == count => {
                    lines.keep(format!("{entry} ({count} times so far)"), true);
                }
                _ => {}
            }
        } else {
            lines.other_failures += 1;
        }
    }
}

impl Lines {
    fn log(&mut self, entry: &LogEntry) {
        if !self.is_rate_limited {
            return self.keep(entry.to_string(), false);
        }
        self.rate.take_if(|(began, _)| began.elapsed() > Duration::from_secs(1));
        let (_, count) = self.rate.get_or_insert((Instant::now(), 0));
        *count = count.saturating_add(1);
        match *count {
            ..=LINES_PER_SECOND => self.keep(entry.to_string(), false),
            count if count == LINES_PER_SECOND + 1 => {
                let text = format!(
                    "scripts log over {LINES_PER_SECOND} lines a second; some are left out"
                );
                self.keep(text, true);
            }
            _ => {}
        }
    }

    fn announce(&mut self, text: String, is_warning: bool) {
        self.news.drain(..self.news.len().saturating_sub(3));
        self.news.push_back(text.lines().next().unwrap_or_default().into());
        self.keep(text, is_warning);
    }

    fn keep(&mut self, text: String, is_warning: bool) {
        terminal::note(&text);
        self.recent.drain(..self.recent.len().saturating_sub(KEPT_LINES - 1));
        self.recent.push_back(Line { text, is_warning });
    }
}

fn lines() -> MutexGuard<'static, Lines> {
    LINES.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn announce(text: String, is_warning: bool) {
    lines().announce(text, is_warning);
}

/// Resets the failure counts after the scripts have changed, so that each failure is reported
/// again.
pub(crate) fn forget_failures() {
    lines().failures.clear();
}

/// Prints every line from now on, for a match that is not played in real time.
pub(crate) fn lift_rate_limit() {
    lines().is_rate_limited = false;
}

/// Returns the first failure at each place, with the number of failures there.
pub(crate) fn failures() -> Vec<(String, u64)> {
    let lines = lines();
    let places = lines.failures.values().map(|(first, count)| (first.to_string(), *count));
    let others = Some(("at other places".into(), lines.other_failures)).filter(|it| it.1 > 0);
    places.chain(others).collect()
}

pub(crate) fn take_news() -> Vec<String> {
    lines().news.drain(..).collect()
}

/// Returns the most recent entries, oldest first.
pub fn recent() -> Vec<Line> {
    lines().recent.iter().cloned().collect()
}
