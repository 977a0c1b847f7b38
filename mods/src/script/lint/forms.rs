//! The parts of Rhai that a script may not use.

use rhai::{ASTNode, Expr, Stmt};

use super::error::LintError;
use crate::script::chain::call_of;
use crate::script::limits::MAX_LITERAL_BYTES;

/// The most keys of a map literal that a `break`, a `return` or a `throw` inside it may abandon.
const MAX_KEYS_LEFT_EARLY: usize = 16;

/// Checks the last node of `path`. The earlier nodes are its ancestors.
pub(super) fn check(path: &[ASTNode<'_>]) -> Result<(), LintError> {
    let Some((node, outer)) = path.split_last() else { return Ok(()) };
    let refuse = |cause: &str, advice: &str| Err((node.position(), cause.into(), advice.into()));
    match node {
        ASTNode::Stmt(Stmt::TryCatch(..)) => {
            refuse("a script cannot catch an error", "Test first, as with `ship.exists`.")
        }
        ASTNode::Expr(Expr::ThisPtr(_)) => {
            refuse("a script has no `this`", "Use `data`, or a parameter.")
        }
        ASTNode::Expr(Expr::StringConstant(text, _)) if text.len() > MAX_LITERAL_BYTES => {
            let cause = format!("this text is past the limit of {MAX_LITERAL_BYTES} bytes");
            refuse(&cause, "Shorten it.")
        }
        // Rhai's walk leaves out the value of a `break`.
        ASTNode::Stmt(Stmt::BreakLoop(Some(_), ..)) => {
            refuse("`break` cannot have a value", "Assign it to a variable first.")
        }
        // Rhai copies all of a literal's keys before its values run, and charges nothing for that.
        ASTNode::Stmt(Stmt::BreakLoop(..) | Stmt::Return(..))
            if outer.iter().any(|it| matches!(it, ASTNode::Expr(Expr::Map(parts, _)) if parts.0.len() > MAX_KEYS_LEFT_EARLY)) =>
        {
            refuse("this would leave a large map half built", "Work out the value before the map.")
        }
        // Rhai truncates a slice's bounds to `usize`, which would make 32-bit peers diverge from
        // the rest.
        _ if is_range(node) && !outer.last().is_some_and(|outer| takes_range(outer, node)) => {
            refuse("a range can only follow `in`", "Use `take` for a part of a list.")
        }
        _ => Ok(()),
    }
}

fn is_range(node: &ASTNode<'_>) -> bool {
    call_of(node).is_some_and(|call| ["..", "..="].contains(&call.name.as_str()))
}

/// Whether `outer` consumes the range directly, so that it never becomes a value.
fn takes_range(outer: &ASTNode<'_>, range: &ASTNode<'_>) -> bool {
    let taken = match outer {
        ASTNode::Stmt(Stmt::For(parts, _)) => Some(&parts.2.expr),
        _ => call_of(outer).filter(|call| call.name == "contains").and_then(|it| it.args.first()),
    };
    matches!((taken, range), (Some(taken), ASTNode::Expr(range)) if std::ptr::eq(taken, *range))
}
