//! A compiled script, and calling its hooks.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use phalanx_engine::Refusal;
use phalanx_engine::state::Dynamic as Held;
use phalanx_sim::{Rules, Script};
use phalanx_text::shorten;
use rhai::{AST, CallFnOptions, Dynamic, Engine, EvalAltResult, Position, Scope};

use super::args::ToScript;
use super::call::{CALL, Call, CallState, HookContext, Invocation, ScriptEffect};
use super::hooks::{self, Hook, Phases};
use super::lint::{self, Findings};
use super::meter::{self, ErrorMessage, charge};
use super::sandbox::{self, MAX_CALL_DEPTH, MAX_ITEMS, MAX_TEXT_BYTES, MAX_VARIABLES};
use super::store::{Fields, Store};
use super::thing::show;
use super::{HookCost, LogEntry, Scripted};
use crate::LoadError;

/// The fixed cost of every hook call.
pub(super) const CALL_OPERATIONS: u64 = 30;
/// The most characters in a log entry.
const ENTRY_CHARS: usize = 400;

pub(crate) struct Program {
    pub(super) script: Arc<Script>,
    engine: Engine,
    ast: AST,
    /// The hooks that the script defines, by name.
    hooks: BTreeMap<String, &'static Hook>,
    findings: Findings,
}

impl Program {
    /// Compiles a script, and fails on any error that static checks can find.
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

    /// Fails if a string literal in the script names a ship type or an upgrade that `rules` lack.
    pub(crate) fn check_names(&self, rules: &Rules) -> Result<(), LoadError> {
        self.findings.check_names(&self.script, rules)
    }

    /// Returns warnings about code that is allowed, but is probably a mistake.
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

/// The result of a hook call, and the operations that it used.
pub(super) struct HookRun {
    pub(super) spent: u64,
    pub(super) result: Result<Written, Refusal>,
}

/// The stores that a hook has written, in the order of [`Store::ALL`], each with its new value.
pub(super) type Written = [Option<(Fields, Held)>; 4];

impl Scripted {
    /// Calls a hook, if the script defines it, with at most `limit` operations. A failed hook has
    /// no effect, except that a failed command must be undone by the caller.
    pub(super) fn run(
        &self,
        context: &mut dyn HookContext,
        invocation: &Invocation<'_>,
        limit: u64,
        arguments: impl FnOnce() -> Result<Vec<Dynamic>, ErrorMessage>,
    ) -> HookRun {
        let Program { script, engine, ast, hooks, .. } = &*self.program;
        let Some(&&Hook { phase, operations, .. }) = hooks.get(invocation.hook) else {
            return HookRun { spent: 0, result: Ok(Written::default()) };
        };
        let (began, mut progress) = (Instant::now(), CallState::default());
        let (result, reading) = meter::metered(limit.min(operations), || {
            let call =
                Call { context: &mut *context, progress: &mut progress, invocation, script, phase };
            // A panic in Rhai is treated like any other script error. It happens identically on
            // every peer.
            let done = catch_unwind(AssertUnwindSafe(|| {
                charge(CALL_OPERATIONS)?;
                let (options, arguments) = (CallFnOptions::new().eval_ast(false), arguments()?);
                CALL.set(call, || {
                    let scope = &mut Scope::new();
                    engine.call_fn_with_options::<Dynamic>(
                        options,
                        scope,
                        ast,
                        invocation.hook,
                        arguments,
                    )
                })
            }));
            done.unwrap_or_else(|_| Err("the interpreter broke down on it".into()))
        });
        let result = match (reading.check(), result) {
            (Err(_), _) if limit < operations => {
                Err((reading.position, shared_budget_message(phase, limit)))
            }
            (Err(message), _) => Err((reading.position, message)),
            (_, Err(error)) if progress.failure.is_none() || !error.is_system_exception() => {
                Err(explain(*error, reading.position, context))
            }
            _ if let Some(failure) = progress.failure.take() => Err(failure),
            _ => self.written(invocation, &mut progress).map_err(|it| (reading.position, it)),
        };
        let result = result.map_err(|(position, message)| (position.line().unwrap_or(1), message));
        if let Some(observer) = &self.observer {
            let logged = progress.logged.iter().map(|line| (line, false));
            for ((line, text), is_failure) in
                logged.chain(result.as_ref().err().map(|it| (it, true)))
            {
                observer.entry(self.entry(context, invocation, *line, text, is_failure));
            }
        }
        if result.is_ok() {
            // As with built-in code, an effect that is no longer possible by now is ignored.
            progress
                .pending_effects
                .into_iter()
                .for_each(|script_effect: ScriptEffect| drop(context.perform(script_effect)));
        }
        let spent = reading.spent.min(reading.allowed);
        if let Some(observer) = &self.observer {
            let (script, hook, elapsed) = (&*script.name, invocation.hook, began.elapsed());
            observer.cost(HookCost {
                script,
                hook,
                operations: spent,
                allowed: reading.allowed,
                elapsed,
            });
        }
        let refusal = |(line, message): (usize, ErrorMessage)| {
            let text = shorten(&message, ENTRY_CHARS);
            Refusal::new(format!("{}/{}:{line}: {text}", script.pack, script.file))
        };
        HookRun { spent, result: result.map_err(refusal) }
    }

    fn written(
        &self,
        invocation: &Invocation<'_>,
        progress: &mut CallState,
    ) -> Result<Written, ErrorMessage> {
        let mut written = Written::default();
        for (place, store) in Store::ALL.into_iter().enumerate() {
            if let Some(fields) = progress.stores[place].take().filter(Fields::is_written) {
                let old = invocation.stores[place].unwrap_or(store.declared(&self.program.script));
                let new = fields.onto(old).and_then(|new| fields.check_size(store, new));
                let new = new.map_err(|why| format!("`{}`: {why}", store.name()))?;
                written[place] = Some((fields, new));
            }
        }
        Ok(written)
    }

    fn entry(
        &self,
        context: &dyn HookContext,
        invocation: &Invocation<'_>,
        line: usize,
        text: &str,
        is_failure: bool,
    ) -> LogEntry {
        let (script, mut faction) = (&self.program.script, String::new());
        match context.world() {
            Some(world) => show(&invocation.me.to_script(), Some(world), &mut faction),
            None => faction.push_str(&script.name),
        }
        LogEntry {
            step: context.time().0,
            faction,
            hook: invocation.hook.into(),
            pack: script.pack.clone(),
            file: script.file.clone(),
            line,
            text: shorten(text, ENTRY_CHARS),
            is_failure,
        }
    }
}

/// Returns the message for a hook that ran out of operations because a shared budget gave it less
/// than its usual limit.
fn shared_budget_message(phase: Phases, share: u64) -> ErrorMessage {
    match phase {
        hooks::SHIP => "the ship hooks at this planet ran out of their operations for this tick, \
                        and the rest are left out"
            .into(),
        _ => format!("it ran out of its {share} operations, a share of all scripted factions'"),
    }
}

/// Returns the position and the message of a Rhai error. `last` is the position of the last code
/// that was started, for errors that have no position.
fn explain(
    error: EvalAltResult,
    last: Position,
    context: &dyn HookContext,
) -> (Position, ErrorMessage) {
    let mut cause = match error {
        EvalAltResult::ErrorInFunctionCall(.., inner, _) => return explain(*inner, last, context),
        other => other,
    };
    let is_placed = !cause.is_system_exception();
    let position = Some(cause.take_position()).filter(|it| is_placed && !it.is_none());
    let message = match cause {
        EvalAltResult::ErrorRuntime(thrown, _) => {
            let mut text = String::new();
            show(&thrown, context.world(), &mut text);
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
    (position.unwrap_or(last), message)
}
