//! Calls a compiled script's hooks.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use phalanx_engine::Refusal;
use phalanx_engine::state::Dynamic as Held;
use phalanx_sim::{FactionKey, Rules, World};
use phalanx_text::{quote, shorten};
use rhai::{CallFnOptions, Dynamic, EvalAltResult, Position, Scope};

use super::args::ToScript;
use super::call::{CALL, Call, CallState, HookContext, Invocation, ScriptEffect};
use super::fields::Fields;
use super::hooks::{self, Hook};
use super::journal::{HookCost, LogEntry, Observer};
use super::limits::{MAX_CALL_DEPTH, MAX_TEXT_BYTES, MAX_VARIABLES};
use super::link::without_prefixes;
use super::meter::{self, ErrorMessage, charge};
use super::program::Program;
use super::store::Store;
use super::thing::show;

/// The fixed cost of every hook call.
const CALL_OPERATIONS: u64 = 30;
/// The most characters in a log entry.
const ENTRY_CHARS: usize = 400;

/// A compiled script, in the form that the game uses as a faction kind or a behaviour.
#[derive(Clone)]
pub struct Scripted {
    pub(super) program: Arc<Program>,
    pub(super) observer: Option<Arc<dyn Observer>>,
}

/// The result of a hook call, and the operations that it used.
pub(super) struct HookRun {
    pub(super) spent: u64,
    /// Whether a ship hook has run out of its planet's operations before reaching its own limit.
    /// That is no failure: it has done nothing, and is to be called again.
    pub(super) must_wait: bool,
    pub(super) result: Result<Written, Refusal>,
}

/// The stores that a hook has written, in the order of [`Store::ALL`], each with its new value.
pub(super) type Written = [Option<(Fields, Held)>; 4];

impl Scripted {
    pub(super) fn shared<'a>(&self, world: &'a World) -> Option<&'a Held> {
        world.shared_by(&self.program.script.name)
    }

    pub(super) fn check_settings(&self, rules: &Rules, settings: &Held) -> Result<(), Refusal> {
        let stores = [Some(settings), None, None, None];
        let invocation = Invocation { hook: "check", me: FactionKey::NONE, stores };
        self.run(&mut CheckContext(rules), &invocation, u64::MAX, || Ok(Vec::new()))
            .result
            .map(drop)
    }

    /// Calls a hook, if the script defines it, with at most `limit` operations. A failed hook has
    /// no effect, except that a failed command must be undone by the caller.
    pub(super) fn run(
        &self,
        context: &mut dyn HookContext,
        invocation: &Invocation<'_>,
        limit: u64,
        arguments: impl FnOnce() -> Result<Vec<Dynamic>, ErrorMessage>,
    ) -> HookRun {
        let Program { script, engine, ast, .. } = &*self.program;
        let Some(&Hook { phase, operations, .. }) = self.program.hook(invocation.hook) else {
            return HookRun { spent: 0, must_wait: false, result: Ok(Written::default()) };
        };
        let (began, mut progress) = (Instant::now(), CallState::default());
        let (result, mut reading) = meter::metered(limit.min(operations), || {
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
        reading.position = self.program.sites.last_position(invocation.hook, &reading);
        if phase == hooks::SHIP && limit < operations && reading.check().is_err() {
            return HookRun { spent: limit, must_wait: true, result: Ok(Written::default()) };
        }
        let result = match (reading.check(), result) {
            (Err(_), _) if limit < operations => {
                let message = format!(
                    "it ran out of its {limit} operations, a share of all scripted factions'"
                );
                Err((reading.position, message))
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
            for ((line, text), is_failure) in logged.chain(
                result.as_ref().err().filter(|_| progress.refusal.is_none()).map(|it| (it, true)),
            ) {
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
            if let Some(text) = progress.refusal {
                return Refusal::unavailable(text);
            }
            let text = shorten(&message, ENTRY_CHARS);
            let (pack, file, line) = self.program.lines.locate(line);
            Refusal::new(format!("{pack}/{file}:{line}: {text}"))
        };
        HookRun { spent, must_wait: false, result: result.map_err(refusal) }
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

    pub(super) fn entry(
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
        let (pack, file, line) = self.program.lines.locate(line);
        LogEntry {
            step: context.time().0,
            faction,
            hook: invocation.hook.into(),
            pack: pack.into(),
            file: file.into(),
            line,
            text: shorten(text, ENTRY_CHARS),
            is_failure,
        }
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
        EvalAltResult::ErrorDataTooLarge(..) => {
            format!("a text has grown past the limit of {MAX_TEXT_BYTES} bytes")
        }
        EvalAltResult::ErrorTooManyVariables(_) => {
            format!("it has more than {MAX_VARIABLES} variables")
        }
        EvalAltResult::ErrorFor(_) => "`for` goes through a list, a group or a range".into(),
        EvalAltResult::ErrorPropertyNotFound(key, _) => {
            format!("the map has no key {}. If it may lack one, read it with `get`", quote(&key))
        }
        other => without_prefixes(&other.to_string()),
    };
    (position.unwrap_or(last), message)
}

struct CheckContext<'a>(&'a Rules);

impl HookContext for CheckContext<'_> {
    fn world(&self) -> Option<&World> {
        None
    }

    fn rules(&self) -> &Rules {
        self.0
    }

    fn time(&self) -> (u64, u64) {
        (0, 0)
    }

    fn perform(&mut self, _: ScriptEffect) -> Result<Dynamic, Refusal> {
        Err(ScriptEffect::wrong_hook_error())
    }
}
