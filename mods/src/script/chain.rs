//! A chain such as `raids[0].ships.len()`, as a flat list. Rhai's tree nests it to the right.

use rhai::{ASTFlags, ASTNode, Expr, FnCallExpr, Position, Stmt};

pub(super) struct Chain<'a> {
    pub(super) root: &'a Expr,
    pub(super) links: Vec<Link<'a>>,
}

#[derive(Clone, Copy)]
pub(super) enum Link<'a> {
    Property(&'a str, Position),
    Index(&'a Expr),
    Method(&'a FnCallExpr, Position),
}

impl<'a> Chain<'a> {
    /// Any expression that is no chain gives a chain with no links.
    pub(super) fn of(expr: &'a Expr) -> Self {
        let (Expr::Dot(first, ..) | Expr::Index(first, ..)) = expr else {
            return Self { root: expr, links: Vec::new() };
        };
        let (mut links, mut next) = (Vec::new(), Some(expr));
        while let Some(node @ (Expr::Dot(parts, ..) | Expr::Index(parts, ..))) = next {
            next = rest_of(node);
            let link = match next {
                Some(Expr::Dot(rest, ..) | Expr::Index(rest, ..)) => &rest.lhs,
                _ => &parts.rhs,
            };
            links.push(match (node, link) {
                (Expr::Dot(..), Expr::Property(parts, at)) => Link::Property(&parts.2, *at),
                (Expr::Dot(..), Expr::MethodCall(call, at)) => Link::Method(call, *at),
                _ => Link::Index(link),
            });
        }
        Self { root: &first.lhs, links }
    }

    /// Returns the chain that starts at the last node of `path`, if one does.
    pub(super) fn starting_at(path: &[ASTNode<'a>]) -> Option<Self> {
        let (&ASTNode::Expr(expr @ (Expr::Dot(..) | Expr::Index(..))), outer) =
            path.split_last()?
        else {
            return None;
        };
        let is_rest = matches!(outer.last(),
            Some(ASTNode::Expr(outer)) if rest_of(outer).is_some_and(|it| std::ptr::eq(it, expr)));
        (!is_rest).then(|| Self::of(expr))
    }
}

/// Returns the node that continues a chain, as opposed to a chain that is an index.
fn rest_of(node: &Expr) -> Option<&Expr> {
    let parts = match node {
        Expr::Dot(parts, ..) => parts,
        Expr::Index(parts, flags, _) if !flags.contains(ASTFlags::BREAK) => parts,
        _ => return None,
    };
    matches!(parts.rhs, Expr::Dot(..) | Expr::Index(..)).then_some(&parts.rhs)
}

/// Returns the call of a function or an operator that a node is, unless it follows a dot.
pub(super) fn call_of<'a>(node: &ASTNode<'a>) -> Option<&'a FnCallExpr> {
    match *node {
        ASTNode::Stmt(Stmt::FnCall(call, _)) | ASTNode::Expr(Expr::FnCall(call, _)) => Some(call),
        _ => None,
    }
}

/// Returns the name of a variable that a function declares, as opposed to a global.
pub(super) fn local_name(expr: &Expr) -> Option<&str> {
    match expr {
        Expr::Variable(parts, short, _) if short.is_some() || parts.0.is_some() => Some(&parts.1),
        _ => None,
    }
}

/// Returns the name of a constant, a store or `me`.
pub(super) fn global_name(expr: &Expr) -> Option<&str> {
    match expr {
        Expr::Variable(parts, None, _) if parts.0.is_none() => Some(&parts.1),
        _ => None,
    }
}

/// Whether `test` holds for the expression or for any node inside it.
pub(super) fn any_node(expr: &Expr, mut test: impl FnMut(&ASTNode<'_>) -> bool) -> bool {
    !expr.walk(&mut Vec::new(), &mut |path| !path.last().is_some_and(&mut test))
}
