//! Script libraries: `import "lib/util" as util;`, and then `util::f(x)`.
//!
//! Rhai's own modules run a file's top level when it is imported, and resolve calls at run time.
//! Here a script and its libraries are linked into one syntax tree when they are compiled, so the
//! static checks and the operation count treat a library's function like any other.
//!
//! The tree's lines are numbered through all the [files](files) in turn, and each file's names get
//! a [prefix](names) of their own.

mod files;
mod gather;
mod imports;
mod names;
mod tokens;

use std::collections::{BTreeMap, BTreeSet};

pub(super) use files::{File, LineMap, file_at, files};
pub(crate) use gather::{Missing, gather_libraries};
pub(super) use names::{with_prefix, without_prefixes};
use phalanx_sim::Script;
use rhai::{AST, ASTNode, Expr, Position, Stmt};
pub(super) use tokens::{Token, tokens};

use self::imports::Unit;
use super::dialect::Dialect;
use super::limits::{MAX_FUNCTIONS, MAX_LIBRARIES, MAX_LINKED_LINES};
use super::{lint, sandbox};
use crate::LoadError;

/// Parses a script and its libraries into one syntax tree.
pub(super) fn parse(script: &Script, dialect: Dialect) -> Result<AST, LoadError> {
    let files = Vec::from_iter(files(script));
    let refuse = |cause: String| files[0].error(Position::START, cause, "Import less.");
    let lines = files.last().map_or(0, |last| last.lines_before + last.line_count());
    if script.libraries.len() > MAX_LIBRARIES {
        return Err(refuse(format!("it is past the limit of {MAX_LIBRARIES} libraries")));
    } else if files.len() > 1 && lines > MAX_LINKED_LINES {
        let cause = format!("with its libraries, it is past the limit of {MAX_LINKED_LINES} lines");
        return Err(refuse(cause));
    }
    let units = files.iter().map(|&file| Unit::read(file)).collect::<Result<Vec<_>, _>>()?;
    let mut linked = AST::empty();
    for (place, unit) in units.iter().enumerate() {
        let keeps_name = |name: &str| place == 0 && dialect.is_reserved(script, name);
        let (text, renames) = names::resolve(&units, place, keeps_name)?;
        let text = "\n".repeat(unit.file.lines_before) + &text;
        let ast = sandbox::parser(renames).compile(text);
        linked.combine(ast.map_err(|error| lint::syntax(script, &error))?);
    }
    if files.len() > 1 {
        let used = used_functions(&linked, files[1].lines_before);
        if used.len() > MAX_FUNCTIONS {
            return Err(refuse(format!(
                "it uses more than the limit of {MAX_FUNCTIONS} functions"
            )));
        }
        // A function that this script never calls may use fields that only another script has.
        linked.retain_functions(|_, _, name, _| used.contains(name));
    }
    Ok(linked)
}

/// Returns the names of the functions in the first `own_lines` lines, and of all that those call.
fn used_functions(ast: &AST, own_lines: usize) -> BTreeSet<String> {
    let (mut calls, mut left) = (BTreeMap::<&str, Vec<String>>::new(), Vec::new());
    for function in ast.iter_fn_def() {
        let callees = calls.entry(&function.name).or_default();
        lint::walk_function(function, |path| {
            if let Some(
                ASTNode::Stmt(Stmt::FnCall(call, _)) | ASTNode::Expr(Expr::FnCall(call, _)),
            ) = path.last()
            {
                callees.push(call.name.to_string());
            }
            true
        });
        if function.body.start_position().line().is_none_or(|line| line <= own_lines) {
            left.push(function.name.to_string());
        }
    }
    let mut used = BTreeSet::new();
    while let Some(name) = left.pop() {
        if let Some(callees) = calls.remove(name.as_str()) {
            left.extend(callees);
            used.insert(name);
        }
    }
    used
}
