//! Finds code that would fail, or never match, if it ran: a misspelt name, a key that a function
//! does not take, a property that an object lacks. These findings are only warnings, since a mod
//! that has them may still play.

mod flow;
mod lost_updates;
mod names;
mod options;
mod types;

use phalanx_sim::{Rules, Script};
use rhai::{AST, ASTNode, Dynamic, Expr, FnCallExpr, Position, Stmt};

use self::flow::Flow;
use super::error::{LintError, error};
use super::walk_function;
use crate::LoadError;
use crate::script::api::Function;
use crate::script::chain::{Chain, Link, call_of, global_name};
use crate::script::dialect::Dialect;
use crate::script::store::Store;

/// The most warnings for one script.
const MAX_WARNINGS: usize = 32;

/// What the checks of one function read, and what they have found.
struct Review<'a> {
    flow: &'a Flow<'a>,
    rules: &'a Rules,
    /// The index of the function.
    within: usize,
    found: &'a mut Vec<LintError>,
}

/// A call of one of the API's functions.
struct ApiCall<'a> {
    function: &'static Function,
    /// A method's first argument is missing if it is a chain itself.
    arguments: Vec<Option<&'a Expr>>,
    at: Position,
}

pub(in crate::script) fn review(
    script: &Script,
    dialect: Dialect,
    ast: &AST,
    constants: &[(String, Dynamic)],
    rules: &Rules,
) -> Vec<LoadError> {
    let (flow, mut found) = (Flow::of(script, dialect, ast, constants, rules), Vec::new());
    for (within, function) in flow.functions.iter().enumerate() {
        let mut review = Review { flow: &flow, rules, within, found: &mut found };
        walk_function(function, |path| {
            review.visit(path);
            flow.has_steps_left()
        });
    }
    found.sort();
    found.dedup_by_key(|(at, ..)| *at);
    found.truncate(MAX_WARNINGS);
    found.into_iter().map(|(at, cause, advice)| error(script, at, cause, advice)).collect()
}

impl Review<'_> {
    fn visit(&mut self, path: &[ASTNode<'_>]) {
        let node = path[path.len() - 1];
        if let Some(call) = call_of(&node) {
            if let ("==" | "!=", [left, right]) = (call.name.as_str(), &call.args[..]) {
                self.check_comparison(left, right);
                self.check_comparison(right, left);
            }
            self.check_call(call, None, node.position());
        } else if let Some(chain) = Chain::starting_at(path) {
            self.check_properties(&chain);
            self.check_lost_change(&chain);
            for (place, link) in chain.links.iter().enumerate() {
                if let Link::Method(call, at) = link {
                    self.check_call(call, Some((place == 0).then_some(chain.root)), *at);
                }
            }
        } else if let ASTNode::Stmt(Stmt::Switch(parts, at)) = node {
            self.check_switch(&parts.0, *at);
        }
    }

    fn check_call(&mut self, call: &FnCallExpr, receiver: Option<Option<&Expr>>, at: Position) {
        let Some(function) = self.flow.api_function(call) else { return };
        let arguments = receiver.into_iter().chain(call.args.iter().map(Some)).collect();
        let call = ApiCall { function, arguments, at };
        for (parameter, argument) in function.parameters().into_iter().zip(&call.arguments) {
            argument.inspect(|it| self.check_argument(function, parameter, self.within, it));
        }
        match (function.name(), &call.arguments[..]) {
            ("contains", [Some(list), Some(item)]) => self.check_membership(list, item),
            ("show_panel", [_, Some(panel), ..]) => self.check_buttons(panel),
            ("set_field", _) => self.check_lost_update(&call),
            ("sort_by" | "min_by" | "max_by" | "sum", [Some(list), Some(property)])
                if receiver.is_none() =>
            {
                self.check_ranking(self.flow.sort_of(self.within, list), property);
            }
            _ => {}
        }
    }

    /// Rhai writes a changed list back to its field only if the change ends the chain.
    fn check_lost_change(&mut self, chain: &Chain<'_>) {
        let is_field = global_name(chain.root).is_some_and(|name| Store::named(name).is_some());
        let first = chain.links.iter().enumerate().find_map(|(place, link)| match link {
            Link::Method(call, at) => Some((place, self.flow.api_function(call)?, *at)),
            _ => None,
        });
        if let Some((place, function, at)) = first
            && is_field
            && function.changes_first
            && place + 1 < chain.links.len()
        {
            let cause = format!("this `{}` does not change the field", function.name());
            self.warn(at, cause, "Put its result in a variable, and go on from that.");
        }
    }

    fn warn(&mut self, at: Position, cause: String, advice: impl Into<String>) {
        self.flow.spend(100);
        self.found.push((at, cause, advice.into()));
    }
}
