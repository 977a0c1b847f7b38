//! The script runtime: Rhai in a sandbox, behind the [`Faction`](phalanx_sim::Faction) and
//! [`Behaviour`](phalanx_sim::Behaviour) traits.
//!
//! A hook is a function of the world and of what its script declares. Nothing else outlasts a
//! call, and all that a call does is counted, so it ends at the same point on every peer.

mod api;
mod args;
mod behaviour;
mod call;
mod convert;
mod faction;
mod hooks;
mod journal;
mod lint;
mod meter;
mod planner;
mod program;
mod reference;
mod sandbox;
mod store;
mod thing;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

pub use journal::{Cost, Entry, Observer};
use phalanx_engine::Refusal;
use phalanx_sim::limits::MAX_SCRIPTS;
use phalanx_sim::{Interpreter, Script};
pub(crate) use program::Program;
pub use reference::script_reference;

/// Enough for the rules before a reload and after it, which a repair may step through in turn.
const KEPT_PROGRAMS: usize = 3 * MAX_SCRIPTS as usize;

/// The interpreter of mods' scripts.
///
/// ```
/// let game = phalanx_factions::base_game().with_interpreter(phalanx_mods::Scripts::new());
/// ```
#[derive(Default)]
pub struct Scripts {
    /// The latest first.
    programs: Mutex<VecDeque<Arc<Program>>>,
    observer: Option<Arc<dyn Observer>>,
}

/// One script's code, as the game holds it.
#[derive(Clone)]
pub struct Scripted {
    program: Arc<Program>,
    observer: Option<Arc<dyn Observer>>,
}

impl Scripts {
    /// One that tells nobody what scripts log, or how they fail.
    pub fn new() -> Self {
        Self::default()
    }

    /// One that tells `observer`.
    pub fn observed(observer: Arc<dyn Observer>) -> Self {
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
}
