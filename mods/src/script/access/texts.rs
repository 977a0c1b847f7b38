//! Finds the scripts that could build a very long text without keeping it in a variable.
//!
//! The meter checks a text when a variable is read or a native function returns. Rhai joins texts
//! with `+`, `-` and `${..}` by itself, so what bounds such a result is the number of its parts.

use std::collections::BTreeMap;

use rhai::{AST, ASTNode, Expr};

use crate::script::chain::call_of;
use crate::script::limits::MAX_CALL_DEPTH;
use crate::script::lint::walk_function;

/// The most parts that are joined without a check.
const MAX_PARTS: usize = 32;

/// One outermost expression that joins values, or one call that is in no such expression.
#[derive(Default)]
struct Join {
    /// Its literal texts and its variables.
    parts: usize,
    /// The functions that it calls.
    calls: Vec<String>,
}

/// Whether any expression can join more than [`MAX_PARTS`] values, counting those that the
/// script's own functions have joined for it.
pub(super) fn joins_many_parts(ast: &AST) -> bool {
    let mut functions = BTreeMap::<&str, Vec<Join>>::new();
    for function in ast.iter_fn_def() {
        let joins = functions.entry(&function.name).or_default();
        walk_function(function, |path| {
            let (node, outer) = path.split_last().expect("a path has a node");
            let is_inside = outer.iter().any(is_join);
            if !is_inside && (is_join(node) || call_of(node).is_some()) {
                joins.push(Join::default());
            }
            match (node, joins.last_mut()) {
                (ASTNode::Expr(Expr::StringConstant(..) | Expr::Variable(..)), Some(join)) => {
                    join.parts += usize::from(is_inside);
                }
                (_, Some(join)) => join.calls.extend(call_of(node).map(|it| it.name.to_string())),
                _ => {}
            }
            true
        });
    }
    let mut parts = BTreeMap::<&str, usize>::new();
    for _ in 0..=MAX_CALL_DEPTH {
        for (name, joins) in &functions {
            let of_call = |name: &String| parts.get(name.as_str()).copied().unwrap_or(0);
            let totals =
                joins.iter().map(|it| it.parts + it.calls.iter().map(of_call).sum::<usize>());
            match totals.max().unwrap_or(0) {
                most @ ..=MAX_PARTS => parts.insert(name, most.max(1)),
                _ => return true,
            };
        }
    }
    false
}

fn is_join(node: &ASTNode<'_>) -> bool {
    matches!(node, ASTNode::Expr(Expr::InterpolatedString(..)))
        || call_of(node).is_some_and(|call| ["+", "-"].contains(&call.name.as_str()))
}
