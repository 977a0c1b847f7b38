//! Finds `set_field(ship, name, field(ship, name) + 1)`. A hook reads the field as it was before the
//! tick's hooks ran, so of several such updates in one tick only the last counts.

use rhai::{ASTNode, Expr};

use super::flow::{MAX_DEPTH, Source};
use super::{ApiCall, Review};
use crate::script::chain::{Chain, Link, local_name};
use crate::script::hooks::COMMAND;

/// Whether a value is made from the field, and whether something has been added to that.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    Other,
    Field,
    Sum,
}

impl Review<'_> {
    pub(super) fn check_lost_update(&mut self, call: &ApiCall<'_>) {
        let name = &self.flow.functions[self.within].name;
        // A command's changes apply at once.
        let is_command =
            self.flow.dialect.hook(self.flow.script, name).is_some_and(|it| it.phase == COMMAND);
        if let [Some(ship), Some(field), Some(value)] = call.arguments[..]
            && !is_command
            && self.origin(value, [ship, field], 0) == Origin::Sum
        {
            let cause = format!(
                "this `{}` loses updates when several hooks add to the field in one tick",
                call.function.name()
            );
            self.warn(call.at, cause, "Use `add_field(ships, field, amount)`.");
        }
    }

    /// `target` is the ship and the field's name.
    fn origin(&self, expr: &Expr, target: [&Expr; 2], depth: usize) -> Origin {
        let deeper = |expr| self.origin(expr, target, depth + 1);
        let summed = |origin, is_sum: bool| match origin {
            Origin::Field if is_sum => Origin::Sum,
            other => other,
        };
        let is_target = |ship, field| is_same(ship, target[0]) && is_same(field, target[1]);
        let chain = Chain::of(expr);
        match (expr, &chain.links[..]) {
            _ if depth > MAX_DEPTH || !self.flow.spend(1) => Origin::Other,
            (Expr::FnCall(call, _), _) => match (call.name.as_str(), &call.args[..]) {
                ("field", [ship, field]) if is_target(ship, field) => Origin::Field,
                (name @ ("+" | "-" | "min" | "max" | "clamp"), operands) => {
                    let origin = operands.iter().map(deeper).max().unwrap_or(Origin::Other);
                    summed(origin, matches!(name, "+" | "-"))
                }
                _ => Origin::Other,
            },
            (_, [Link::Method(call, _)])
                if let ("field", [field]) = (call.name.as_str(), &call.args[..])
                    && is_target(chain.root, field) =>
            {
                Origin::Field
            }
            _ if let Some(name) = local_name(expr) => {
                let sources = self.flow.sources(self.within, name);
                let origins = sources.iter().filter_map(|source| match source {
                    Source::Value(within, value) if *within == self.within => Some(deeper(value)),
                    _ => None,
                });
                let is_sum = sources.iter().any(|it| matches!(it, Source::Changed("+" | "-")));
                summed(origins.max().unwrap_or(Origin::Other), is_sum)
            }
            _ => Origin::Other,
        }
    }
}

/// Whether two expressions are the same text, variable or chain of properties.
fn is_same(a: &Expr, b: &Expr) -> bool {
    let words = |expr: &Expr| {
        let mut words = Vec::new();
        let is_plain = expr.walk(&mut Vec::new(), &mut |path| {
            words.push(match path[path.len() - 1] {
                ASTNode::Expr(Expr::StringConstant(text, _)) => format!("{text:?}"),
                ASTNode::Expr(Expr::Variable(parts, ..)) => parts.1.to_string(),
                ASTNode::Expr(Expr::Property(parts, _)) => parts.2.to_string(),
                ASTNode::Expr(Expr::Dot(..)) => ".".into(),
                ASTNode::Expr(Expr::Index(..)) => "[".into(),
                _ => return false,
            });
            true
        });
        is_plain.then_some(words)
    };
    words(a).is_some_and(|a| Some(a) == words(b))
}
