//! Finds out, for each variable in a script's syntax tree, how the code there uses it.

use std::collections::BTreeMap;

use rhai::{AST, ASTNode, Dynamic, Expr, FnCallExpr, Position, Stmt};

use super::index::{Index, Names};
use super::texts::joins_many_parts;
use crate::script::api;
use crate::script::chain::{Chain, Link, any_node, call_of};
use crate::script::meter::MeterState;

/// The longest key in a map literal that is not worth charging for. Rhai copies the keys each time
/// that it evaluates the literal, without any callback.
const SHORT_KEY_BYTES: usize = 64;
/// After this many steps with no variable and no native function, a script is in an empty loop.
const UNPLACED_STEPS: u32 = 64;

/// Each use of a variable in a script.
pub(in crate::script) struct Sites {
    /// By the address of the variable's name in the syntax tree.
    by_address: BTreeMap<usize, Site>,
    /// Where each function starts.
    functions: BTreeMap<String, Position>,
    /// Where the loops that use no variable are, in order.
    empty_loops: Vec<Position>,
    /// Whether Rhai itself must check the length of texts. It then walks a whole list on each
    /// change, so each use of a variable pays for its whole value.
    pub(in crate::script) needs_text_limit: bool,
}

pub(in crate::script) struct Site {
    pub(in crate::script) at: Position,
    /// The indices and the properties that follow the variable, up to the first method.
    pub(super) path: Vec<Index>,
    pub(super) usage: Usage,
}

/// What is done with the value that a [`Site`]'s path leads to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Usage {
    /// It is copied.
    Read,
    /// It is assigned to. If that may change a text, the text is this many links into the path.
    Assign { checked_links: Option<usize> },
    /// The function of this name is called on it, and charges for its own work.
    InPlace(&'static str),
}

impl Sites {
    /// The result is valid for as long as `ast`, or a clone of it, is.
    pub(in crate::script) fn of(ast: &AST, constants: &[(String, Dynamic)]) -> Self {
        let own_functions = ast.iter_functions().map(|function| function.name).collect();
        let (names, mut has_long_keys) = (Names { constants, own_functions }, false);
        let (mut by_address, mut empty_loops) = (BTreeMap::new(), Vec::new());
        ast.walk(&mut |path| {
            if let Some((Expr::Variable(parts, _, at), path, usage)) = usage_at(path, &names) {
                // A chain is visited before its root, which must keep the chain's site.
                by_address.entry(address(&parts.1)).or_insert(Site { at: *at, path, usage });
            }
            match path[path.len() - 1] {
                ASTNode::Expr(Expr::Map(parts, _)) => {
                    has_long_keys |= parts.1.keys().any(|key| key.len() > SHORT_KEY_BYTES);
                }
                ASTNode::Expr(Expr::Property(parts, _)) => {
                    has_long_keys |= parts.2.len() > SHORT_KEY_BYTES;
                }
                ASTNode::Stmt(repeated @ (Stmt::While(..) | Stmt::Do(..) | Stmt::For(..)))
                    if repeated.walk(&mut Vec::new(), &mut |inner| {
                        !matches!(inner.last(), Some(ASTNode::Expr(Expr::Variable(..))))
                    }) =>
                {
                    empty_loops.push(repeated.position());
                }
                _ => {}
            }
            true
        });
        let needs_text_limit = joins_many_parts(ast);
        // Such a script could fill the memory with keys, unless each use pays for the whole value.
        for site in by_address.values_mut().filter(|_| has_long_keys || needs_text_limit) {
            (site.path, site.usage) = (Vec::new(), Usage::Read);
        }
        empty_loops.sort();
        let starts = ast.iter_fn_def().map(|it| (it.name.to_string(), it.body.start_position()));
        Self { by_address, functions: starts.collect(), empty_loops, needs_text_limit }
    }

    /// Returns the site of the variable whose name Rhai has passed to its callback.
    pub(in crate::script) fn get(&self, name: &str) -> Option<&Site> {
        self.by_address.get(&address(name))
    }

    /// Returns where a hook was when it ended.
    pub(in crate::script) fn last_position(&self, hook: &str, meter: &MeterState) -> Position {
        let last = meter.position.or_else(self.functions.get(hook).copied().unwrap_or_default());
        let next_loop = self.empty_loops.iter().find(|&&at| at >= last).or(self.empty_loops.last());
        next_loop.copied().filter(|_| meter.unplaced_steps > UNPLACED_STEPS).unwrap_or(last)
    }
}

fn address(name: &str) -> usize {
    name.as_ptr().addr()
}

/// If the last node of `path` uses a variable directly, returns that variable and its usage.
fn usage_at<'a>(path: &[ASTNode<'a>], names: &Names<'_>) -> Option<(&'a Expr, Vec<Index>, Usage)> {
    let node = *path.last()?;
    match node {
        ASTNode::Stmt(Stmt::Assignment(parts)) => {
            let chain = Chain::of(&parts.1.lhs);
            let indices = indices(&chain, names)?;
            // An operator with a number makes a new text, if any, and is charged for that.
            let may_change_text =
                parts.0.is_op_assignment() && !matches!(parts.1.rhs, Expr::IntegerConstant(..));
            let checked_links = match chain.links.last() {
                _ if may_change_text => Some(indices.len()),
                Some(Link::Index(_)) => indices.len().checked_sub(1),
                _ => None,
            };
            Some((chain.root, indices, Usage::Assign { checked_links }))
        }
        ASTNode::Expr(variable @ Expr::Variable(..)) => Some((variable, Vec::new(), Usage::Read)),
        // An operator copies its operands, and so does `in`.
        _ if let Some(call) = call_of(&node).filter(|call| call.op_token.is_none()) => {
            Some((call.args.first()?, Vec::new(), in_place(call, names)?))
        }
        _ => {
            let chain = Chain::starting_at(path)?;
            let method = chain.links.iter().find_map(|link| match link {
                Link::Method(call, _) => Some(call),
                _ => None,
            });
            let usage = method.and_then(|call| in_place(call, names));
            match (indices(&chain, names), usage) {
                (Some(indices), _) => Some((chain.root, indices, usage.unwrap_or(Usage::Read))),
                (None, _) => Some((chain.root, vec![Index::Unknown], usage?)),
            }
        }
    }
}

fn in_place(call: &FnCallExpr, names: &Names<'_>) -> Option<Usage> {
    let function = api::functions().find(|it| it.works_in_place && it.name() == call.name)?;
    (!names.own_functions.contains(&function.name())).then(|| Usage::InPlace(function.name()))
}

/// Returns the path of a chain, up to its first method. Returns `None` if an index or an argument
/// in the chain may change a variable, since an earlier index could not be evaluated again.
fn indices(chain: &Chain<'_>, names: &Names<'_>) -> Option<Vec<Index>> {
    let evaluated = Vec::from_iter(chain.links.iter().flat_map(|link| match *link {
        Link::Property(..) => &[],
        Link::Index(index) => std::slice::from_ref(index),
        Link::Method(call, _) => &call.args[..],
    }));
    if evaluated.iter().any(|expr| any_node(expr, changes_a_variable)) {
        return None;
    }
    let path = chain.links.iter().map_while(|link| match *link {
        Link::Property(name, _) => Some(Index::Literal(name.into())),
        Link::Index(index) => Some(Index::of(
            index,
            evaluated.last().is_some_and(|it| std::ptr::eq(*it, index)),
            names,
        )),
        Link::Method(..) => None,
    });
    Some(path.collect())
}

fn changes_a_variable(node: &ASTNode<'_>) -> bool {
    let call = match *node {
        ASTNode::Stmt(Stmt::Assignment(_) | Stmt::Var(..)) => return true,
        ASTNode::Expr(Expr::MethodCall(call, _)) => Some(&**call),
        _ => call_of(node),
    };
    call.is_some_and(|call| api::functions().any(|it| it.changes_first && it.name() == call.name))
}
