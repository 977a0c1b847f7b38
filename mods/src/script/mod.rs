//! The script runtime: Rhai in a sandbox, behind the [`Faction`](phalanx_sim::Faction) and
//! [`Behaviour`](phalanx_sim::Behaviour) traits.
//!
//! A hook's result depends only on the world and on the fields that its script declares. No other
//! state survives a call, and every operation is counted, so a hook stops at the same point on
//! every peer.

mod access;
mod api;
mod args;
mod behaviour;
mod call;
mod chain;
mod convert;
mod definitions;
mod dialect;
mod events;
mod faction;
mod fields;
mod hooks;
mod journal;
mod limits;
mod link;
mod lint;
mod meter;
mod planner;
mod program;
mod reference;
mod sandbox;
mod scripted;
mod sorts;
mod store;
mod testing;
mod thing;
mod weight;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

pub use definitions::{DEFINITIONS_PATH, script_definitions};
pub use journal::{HookCost, LogEntry, Observer};
pub(crate) use limits::MAX_FIELDS;
pub(crate) use link::{Missing, gather_libraries};
use phalanx_engine::Refusal;
use phalanx_sim::limits::{MAX_SCRIPTS, MAX_WAITING_CALLS};
use phalanx_sim::{Interpreter, Script};
pub(crate) use program::Program;
pub use reference::script_reference;
use scripted::Scripted;
pub use testing::{TestFailure, TestFile, TestOutcome};

/// The size of the cache of compiled programs. It holds the scripts from before and after a reload,
/// because a repair may re-run steps from both.
const KEPT_PROGRAMS: usize = 3 * MAX_SCRIPTS as usize;

/// The interpreter of mods' scripts.
///
/// ```
/// let game = phalanx_factions::base_game().with_interpreter(phalanx_mods::Scripts::new());
/// ```
#[derive(Default)]
pub struct Scripts {
    /// The cache of compiled programs, newest first.
    programs: Mutex<VecDeque<Arc<Program>>>,
    observer: Option<Arc<dyn Observer>>,
}

impl Scripts {
    /// Creates an interpreter that does not report scripts' log messages or failures.
    pub fn new() -> Self {
        Self::default()
    }

    /// Creates an interpreter that reports log messages, failures and costs to `observer`.
    pub fn with_observer(observer: Arc<dyn Observer>) -> Self {
        Self { observer: Some(observer), ..Self::default() }
    }

    fn load(&self, script: &Arc<Script>) -> Result<Scripted, Refusal> {
        let mut programs = self.programs.lock().unwrap_or_else(PoisonError::into_inner);
        let program = match programs.iter().find(|program| program.script == *script) {
            Some(known) => known.clone(),
            None => {
                let new = Program::compile(script).map_err(|it| Refusal::new(it.headline()))?;
                programs.truncate(KEPT_PROGRAMS);
                programs.push_front(Arc::new(new));
                programs[0].clone()
            }
        };
        Ok(Scripted { program, observer: self.observer.clone() })
    }
}

impl Interpreter for Scripts {
    type Faction = Scripted;
    type Behaviour = Scripted;

    fn faction(&self, script: &Arc<Script>) -> Result<Scripted, Refusal> {
        self.load(script)
    }

    fn behaviour(&self, script: &Arc<Script>) -> Result<Scripted, Refusal> {
        self.load(script)
    }

    fn report_dropped(&self, script: &Script, step: u64, queue: &str, count: u64) {
        let Some(observer) = &self.observer else { return };
        observer.entry(LogEntry {
            step,
            faction: queue.into(),
            hook: "the queue of hooks".into(),
            pack: script.pack.clone(),
            file: script.file.clone(),
            line: 1,
            text: format!(
                "{count} calls were dropped, because {MAX_WAITING_CALLS} were already waiting"
            ),
            is_failure: true,
        });
    }
}
