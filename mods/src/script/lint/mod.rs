//! Static checks, which find mistakes in a script without running it.

mod error;
mod findings;
mod forms;
mod reach;
mod review;
mod syntax;
mod walk;

use phalanx_sim::Script;
use phalanx_text::advise;
pub(super) use review::review;
use rhai::{AST, ASTFlags, Dynamic, Stmt};
pub(super) use syntax::syntax;

use self::error::error;
pub(super) use self::findings::Findings;
pub(super) use self::walk::walk_function;
use super::dialect::Dialect;
use super::limits::{MAX_LITERAL_BYTES, MAX_VARIABLES};
use super::store::ME;
use crate::LoadError;

pub(super) fn inspect(script: &Script, dialect: Dialect, ast: &AST) -> Result<Findings, LoadError> {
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
        match dialect.hook(script, name) {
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
            None if dialect.is_reserved(script, name) => {
                let known = dialect.hooks(script).iter().map(|hook| hook.name);
                let whose = if script.is_behaviour { "a behaviour" } else { "a faction" };
                return refuse(format!("{whose} has no hook `{name}`"), advise(name, known));
            }
            _ => {}
        }
    }
    let bodies = walk::bodies(script, dialect, &functions, &mut findings)?;
    reach::check(script, dialect, &bodies, &mut findings.warnings)?;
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
