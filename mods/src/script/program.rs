//! A compiled script, and calling its hooks.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use phalanx_engine::Refusal;
use phalanx_engine::state::Dynamic as Held;
use phalanx_sim::{Rules, Script};
use rhai::{AST, CallFnOptions, Dynamic, Engine, EvalAltResult, Position, Scope};

use super::args::ToScript;
use super::call::{CALL, Call, Progress, Scene, ScriptEffect, Setting};
use super::hooks::{self, Hook, Phases};
use super::lint::{self, Findings};
use super::meter::{self, Trouble, charge};
use super::sandbox::{self, MAX_CALL_DEPTH, MAX_ITEMS, MAX_TEXT_BYTES, MAX_VARIABLES};
use super::store::{Fields, Store};
use super::thing::show;
use super::{Cost, Entry, Scripted};
use crate::LoadError;
use crate::error::shorten;

/// What any call of a hook costs.
pub(super) const CALL_OPERATIONS: u64 = 30;
/// Characters in a line of the log.
const ENTRY_CHARS: usize = 400;

pub(crate) struct Program {
    pub(super) script: Arc<Script>,
    engine: Engine,
    ast: AST,
    /// Those that it has, by name.
    hooks: BTreeMap<String, &'static Hook>,
    findings: Findings,
}

impl Program {
    /// Refuses a script with any fault that can be seen without running it.
    pub(crate) fn compile(script: &Arc<Script>) -> Result<Self, LoadError> {
        let mut engine = sandbox::engine();
        let ast = engine.compile(&script.text).map_err(|error| lint::syntax(script, &error))?;
        let findings = lint::inspect(script, &ast)?;
        let fields = Store::ALL.map(|store| store.field_names(script)).concat();
        sandbox::add_globals(&mut engine, &findings.constants, &fields);
        let hooks = ast.iter_functions().filter_map(|function| {
            Some((function.name.to_owned(), hooks::find(script.is_behaviour, function.name)?))
        });
        Ok(Self { script: script.clone(), hooks: hooks.collect(), engine, ast, findings })
    }

    /// Refuses a ship type or an upgrade that it names in quotes, and `rules` do not have.
    pub(crate) fn check_names(&self, rules: &Rules) -> Result<(), LoadError> {
        self.findings.check_names(&self.script, rules)
    }

    /// What is allowed, and likely a mistake.
    pub(crate) fn warnings(&self) -> &[LoadError] {
        &self.findings.warnings
    }

    pub(crate) fn hook_names(&self) -> impl Iterator<Item = &str> {
        self.hooks.keys().map(String::as_str)
    }

    pub(super) fn hook(&self, name: &str) -> Option<&'static Hook> {
        self.hooks.get(name).copied()
    }
}

/// How a call of a hook has ended.
pub(super) struct Ran {
    pub(super) spent: u64,
    pub(super) result: Result<Written, Refusal>,
}

/// The stores that a hook has written, in the order of [`Store::ALL`], each with its new value.
pub(super) type Written = [Option<(Fields, Held)>; 4];

impl Scripted {
    /// Calls a hook that the script has, with at most `limit` operations. If it fails, none of what
    /// it did is brought about, unless it is a command, whose caller must undo that.
    pub(super) fn run(
        &self,
        scene: &mut dyn Scene,
        setting: &Setting<'_>,
        limit: u64,
        arguments: impl FnOnce() -> Result<Vec<Dynamic>, Trouble>,
    ) -> Ran {
        let Program { script, engine, ast, hooks, .. } = &*self.program;
        let Some(&&Hook { phase, operations, .. }) = hooks.get(setting.hook) else {
            return Ran { spent: 0, result: Ok(Written::default()) };
        };
        let (began, mut progress) = (Instant::now(), Progress::default());
        let (result, reading) = meter::metered(limit.min(operations), || {
            let call = Call { scene: &mut *scene, progress: &mut progress, setting, script, phase };
            // A panic in Rhai is a fault of the script's like any other, and the same on each peer.
            let done = catch_unwind(AssertUnwindSafe(|| {
                charge(CALL_OPERATIONS)?;
                let (options, arguments) = (CallFnOptions::new().eval_ast(false), arguments()?);
                CALL.set(call, || {
                    let scope = &mut Scope::new();
                    engine.call_fn_with_options::<Dynamic>(
                        options,
                        scope,
                        ast,
                        setting.hook,
                        arguments,
                    )
                })
            }));
            done.unwrap_or_else(|_| Err("the interpreter broke down on it".into()))
        });
        let result = match (reading.check(), result) {
            (Err(_), _) if limit < operations => Err((reading.position, short_share(phase, limit))),
            (Err(trouble), _) => Err((reading.position, trouble)),
            (_, Err(error)) if progress.failure.is_none() || !error.is_system_exception() => {
                Err(explain(*error, reading.position, scene))
            }
            _ if let Some(failure) = progress.failure.take() => Err(failure),
            _ => self.written(setting, &mut progress).map_err(|it| (reading.position, it)),
        };
        let result = result.map_err(|(position, trouble)| (position.line().unwrap_or(1), trouble));
        if let Some(observer) = &self.observer {
            let logged = progress.logged.iter().map(|line| (line, false));
            for ((line, text), is_failure) in
                logged.chain(result.as_ref().err().map(|it| (it, true)))
            {
                observer.entry(self.entry(scene, setting, *line, text, is_failure));
            }
        }
        if result.is_ok() {
            // As for built-in code, a deed that cannot be done by then does nothing.
            progress.deeds.into_iter().for_each(|deed: ScriptEffect| drop(scene.perform(deed)));
        }
        let spent = reading.spent.min(reading.allowed);
        if let Some(observer) = &self.observer {
            let (script, hook, elapsed) = (&*script.name, setting.hook, began.elapsed());
            observer.cost(Cost {
                script,
                hook,
                operations: spent,
                allowed: reading.allowed,
                elapsed,
            });
        }
        let refusal = |(line, trouble): (usize, Trouble)| {
            let text = shorten(&trouble, ENTRY_CHARS);
            Refusal::new(format!("{}/{}:{line}: {text}", script.pack, script.file))
        };
        Ran { spent, result: result.map_err(refusal) }
    }

    fn written(&self, setting: &Setting<'_>, progress: &mut Progress) -> Result<Written, Trouble> {
        let mut written = Written::default();
        for (place, store) in Store::ALL.into_iter().enumerate() {
            if let Some(fields) = progress.stores[place].take().filter(Fields::is_written) {
                let old = setting.stores[place].unwrap_or(store.declared(&self.program.script));
                let new = fields.onto(old).and_then(|new| fields.check_size(store, new));
                let new = new.map_err(|why| format!("`{}`: {why}", store.name()))?;
                written[place] = Some((fields, new));
            }
        }
        Ok(written)
    }

    fn entry(
        &self,
        scene: &dyn Scene,
        setting: &Setting<'_>,
        line: usize,
        text: &str,
        is_failure: bool,
    ) -> Entry {
        let (script, mut faction) = (&self.program.script, String::new());
        match scene.world() {
            Some(world) => show(&setting.me.to_script(), Some(world), &mut faction),
            None => faction.push_str(&script.name),
        }
        Entry {
            step: scene.time().0,
            faction,
            hook: setting.hook.into(),
            pack: script.pack.clone(),
            file: script.file.clone(),
            line,
            text: shorten(text, ENTRY_CHARS),
            is_failure,
        }
    }
}

/// What to say of a hook that had less than its own allowance, and ran out.
fn short_share(phase: Phases, share: u64) -> Trouble {
    match phase {
        hooks::SHIP => "the ship hooks at this planet ran out of their operations for this tick, \
                        and the rest are left out"
            .into(),
        _ => format!("it ran out of its {share} operations, a share of all scripted factions'"),
    }
}

/// The place and the cause of an error. `last` is the place of what was last begun.
fn explain(error: EvalAltResult, last: Position, scene: &dyn Scene) -> (Position, Trouble) {
    let mut cause = match error {
        EvalAltResult::ErrorInFunctionCall(.., inner, _) => return explain(*inner, last, scene),
        other => other,
    };
    let is_placed = !cause.is_system_exception();
    let position = Some(cause.take_position()).filter(|it| is_placed && !it.is_none());
    let trouble = match cause {
        EvalAltResult::ErrorRuntime(thrown, _) => {
            let mut text = String::new();
            show(&thrown, scene.world(), &mut text);
            text
        }
        EvalAltResult::ErrorStackOverflow(_) => {
            format!("functions call each other past the depth of {MAX_CALL_DEPTH}")
        }
        EvalAltResult::ErrorDataTooLarge(..) => format!(
            "a value has grown past the limit of {MAX_ITEMS} items or {MAX_TEXT_BYTES} bytes of text"
        ),
        EvalAltResult::ErrorTooManyVariables(_) => {
            format!("it has more than {MAX_VARIABLES} variables")
        }
        EvalAltResult::ErrorFor(_) => "`for` goes through a list, a group or a range".into(),
        other => other.to_string(),
    };
    (position.unwrap_or(last), trouble)
}
