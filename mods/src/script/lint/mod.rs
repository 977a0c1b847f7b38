//! Static checks, which find mistakes in a script without running it.

mod forms;
mod reach;
mod syntax;
mod walk;

use phalanx_sim::{Rules, Script};
use phalanx_text::{advise, quote};
use rhai::{AST, ASTFlags, Dynamic, Position, Stmt};
pub(super) use syntax::syntax;

use super::hooks;
use super::sandbox::{MAX_LITERAL_BYTES, MAX_VARIABLES, ME};
use crate::LoadError;

/// What the checks collect from a script that has no errors.
#[derive(Default)]
pub(super) struct Findings {
    pub(super) constants: Vec<(String, Dynamic)>,
    pub(super) warnings: Vec<LoadError>,
    /// String literals that must name something in the rules, each with the parameter that it is
    /// passed as.
    names: Vec<(&'static str, String, Position)>,
}

impl Findings {
    pub(super) fn check_names(&self, script: &Script, rules: &Rules) -> Result<(), LoadError> {
        for (parameter, name, position) in &self.names {
            let (what, known) = match *parameter {
                "type" => ("ship", Vec::from_iter(rules.ship_types.iter().map(|it| &*it.name))),
                _ => ("upgrade", Vec::from_iter(rules.upgrades.iter().map(|it| &*it.name))),
            };
            if !known.contains(&name.as_str()) {
                let cause = format!("unknown {what} {}", quote(name));
                return Err(error(script, *position, cause, advise(name, known)));
            }
        }
        Ok(())
    }
}

pub(super) fn inspect(script: &Script, ast: &AST) -> Result<Findings, LoadError> {
    let mut findings = Findings::default();
    for statement in ast.statements() {
        findings.constants.extend(constant(script, statement)?);
        if findings.constants.len() > MAX_VARIABLES {
            let cause = format!("this is past the limit of {MAX_VARIABLES} constants");
            return Err(error(script, statement.position(), cause, "Use fewer."));
        }
    }
    let mut functions = Vec::from_iter(ast.iter_fn_def().map(|function| &**function));
    // Rhai stores functions in an order that differs between processes, so sort them by position.
    functions.sort_by_key(|function| function.body.start_position());
    for (place, function) in functions.iter().enumerate() {
        let (name, at) = (function.name.as_str(), function.body.start_position());
        let refuse = |cause: String, advice: String| Err(error(script, at, cause, advice));
        match hooks::find(script.is_behaviour, name) {
            _ if functions[..place].iter().any(|other| other.name == name) => {
                return refuse(
                    format!("`{name}` is defined twice"),
                    "Rename one of the two.".into(),
                );
            }
            Some(hook) if hook.parameters.len() != function.params.len() => {
                let cause = format!("`{name}` has the wrong number of parameters");
                return refuse(
                    cause,
                    format!("Write `fn {name}({})`.", hook.parameters.join(", ")),
                );
            }
            // Later releases may add hooks of such names.
            None if name.starts_with("on_") || name.starts_with(hooks::COMMAND_PREFIX) => {
                let known = hooks::of(script.is_behaviour).iter().map(|hook| hook.name);
                let whose = if script.is_behaviour { "a behaviour" } else { "a faction" };
                return refuse(format!("{whose} has no hook `{name}`"), advise(name, known));
            }
            _ => {}
        }
    }
    let bodies = walk::bodies(script, &functions, &mut findings)?;
    reach::check(script, &bodies, &mut findings.warnings)?;
    Ok(findings)
}

fn constant(script: &Script, statement: &Stmt) -> Result<Option<(String, Dynamic)>, LoadError> {
    let advice = match statement {
        Stmt::Noop(_) => return Ok(None),
        Stmt::Var(parts, flags, _) if flags.contains(ASTFlags::CONSTANT) && parts.0.name != ME => {
            let is_plain = |it: &Dynamic| {
                let text = it.as_immutable_string_ref();
                it.is_int() || it.is_bool() || text.is_ok_and(|it| it.len() <= MAX_LITERAL_BYTES)
            };
            match parts.1.get_literal_value(None).filter(is_plain) {
                Some(value) => return Ok(Some((parts.0.name.to_string(), value))),
                None => {
                    "A constant is one number, short text or flag. Declare a list under `settings`."
                }
            }
        }
        Stmt::Var(..) => "A variable would not be saved or synced. Declare it under `data`.",
        _ => "Move it into a hook.",
    };
    let cause = "outside its functions, a script can only have plain constants";
    Err(error(script, statement.position(), cause, advice))
}

fn error(
    script: &Script,
    at: Position,
    cause: impl AsRef<str>,
    advice: impl AsRef<str>,
) -> LoadError {
    let error = LoadError::new(&format!("{}/{}", script.pack, script.file), cause, advice);
    error.at(&script.text, offset_of(&script.text, at))
}

fn offset_of(text: &str, at: Position) -> usize {
    let lines = text.split_inclusive('\n').take(at.line().unwrap_or(1) - 1);
    let start: usize = lines.map(str::len).sum();
    let before = text[start..].chars().take(at.position().unwrap_or(1) - 1);
    start + before.map(char::len_utf8).sum::<usize>()
}
