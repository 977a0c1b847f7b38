//! Follows values through a script's variables, parameters, constants and settings. It ignores the
//! order of statements, so it finds every value that an expression may have.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use phalanx_engine::state::{Dynamic as Held, Value};
use phalanx_sim::{Rules, Script};
use rhai::{AST, ASTFlags, ASTNode, Dynamic, Expr, FnCallExpr, Position, ScriptFuncDef, Stmt};

use crate::script::api::Function;
use crate::script::chain::{Chain, Link, any_node, call_of, global_name, local_name};
use crate::script::dialect::Dialect;
use crate::script::lint::walk_function;
use crate::script::store::Store;

/// How far a value is followed.
pub(super) const MAX_DEPTH: usize = 8;
/// The most work for one script, so that no script can make its mod slow to load.
const MAX_STEPS: usize = 200_000;

pub(super) struct Flow<'a> {
    pub(super) script: &'a Script,
    pub(super) dialect: Dialect,
    pub(super) functions: Vec<&'a ScriptFuncDef>,
    /// The keys of the script's own maps and stores.
    pub(super) own_keys: BTreeSet<String>,
    constants: &'a [(String, Dynamic)],
    /// The script's default settings, and those that the rules give it.
    settings: Vec<Value>,
    /// By the function's index and the variable's name.
    variables: BTreeMap<(usize, String), Variable>,
    /// The values that each function can return.
    results: BTreeMap<usize, Vec<Expr>>,
    steps: Cell<usize>,
}

#[derive(Default)]
struct Variable {
    /// With more than one, the name stands for different things in different places.
    declarations: usize,
    sources: Vec<Source>,
}

/// Where a variable's value comes from.
pub(super) enum Source {
    /// An expression, in the function with this index.
    Value(usize, Expr),
    /// The list of a `for`.
    ItemOf(Expr),
    /// A parameter of a hook: the hook's name, and the parameter's in the API.
    Hook(&'static str, &'static str),
    /// An assignment with this operator, such as `+=`.
    Changed(&'static str),
}

/// A literal that an expression may have as its value.
pub(super) struct Literal {
    pub(super) within: usize,
    pub(super) expr: Expr,
    /// The constant or the setting that holds it, if any.
    pub(super) holder: Option<String>,
    /// Whether it came through a variable or a function, where a condition may keep it out.
    pub(super) is_indirect: bool,
}

impl<'a> Flow<'a> {
    pub(super) fn of(
        script: &'a Script,
        dialect: Dialect,
        ast: &'a AST,
        constants: &'a [(String, Dynamic)],
        rules: &Rules,
    ) -> Self {
        let mut functions = Vec::from_iter(ast.iter_fn_def().map(|function| &**function));
        functions.sort_by_key(|function| function.body.start_position());
        let specs = rules.ship_types.iter().flat_map(|ship_type| &ship_type.behaviour_specs);
        let specs = specs.filter(|spec| script.is_behaviour && spec.behaviour == script.name);
        let of_kind = rules.settings.get(&script.name).filter(|_| !script.is_behaviour);
        let settings = [&script.settings].into_iter().chain(of_kind);
        let settings = settings.chain(specs.map(|spec| &spec.settings));
        let mut flow = Self {
            script,
            dialect,
            functions: functions.clone(),
            own_keys: Store::ALL.iter().flat_map(|store| store.nested_names(script)).collect(),
            constants,
            settings: settings.filter_map(|it| Held::value(it).ok()).collect(),
            variables: BTreeMap::new(),
            results: BTreeMap::new(),
            steps: Cell::new(0),
        };
        for (within, function) in functions.into_iter().enumerate() {
            let hook = dialect.hook(script, &function.name);
            for (place, name) in function.params.iter().enumerate() {
                let source = hook.map(|hook| Source::Hook(hook.name, hook.parameters[place]));
                flow.add(within, name, true, source);
            }
            let mut last = None;
            walk_function(function, |path| {
                flow.record(within, path);
                if let [ASTNode::Stmt(statement)] = path {
                    last = Some((*statement).clone());
                }
                true
            });
            flow.results.entry(within).or_default().extend(last.iter().flat_map(results_of));
        }
        flow
    }

    fn add(&mut self, within: usize, name: &str, is_declared: bool, source: Option<Source>) {
        let variable = self.variables.entry((within, name.into())).or_default();
        variable.declarations += usize::from(is_declared);
        variable.sources.extend(source);
    }

    fn record(&mut self, within: usize, path: &[ASTNode<'_>]) {
        let node = path[path.len() - 1];
        match node {
            ASTNode::Stmt(Stmt::Var(parts, ..)) => {
                self.add(within, &parts.0.name, true, Some(Source::Value(within, parts.1.clone())));
            }
            ASTNode::Stmt(Stmt::For(parts, _)) => {
                self.add(within, &parts.0.name, true, Some(Source::ItemOf(parts.2.expr.clone())));
                parts.1.iter().for_each(|counter| self.add(within, &counter.name, true, None));
            }
            ASTNode::Stmt(Stmt::Assignment(parts)) if let Some(name) = local_name(&parts.1.lhs) => {
                let source = match parts.0.get_op_assignment_info() {
                    Some((.., operator)) => Source::Changed(operator),
                    None => Source::Value(within, parts.1.rhs.clone()),
                };
                self.add(within, name, false, Some(source));
            }
            ASTNode::Stmt(Stmt::Return(Some(value), flags, _))
                if !flags.contains(ASTFlags::BREAK) =>
            {
                self.results.entry(within).or_default().push((**value).clone());
            }
            ASTNode::Expr(Expr::Map(parts, _)) => {
                let outer = path.iter().nth_back(1).and_then(call_of);
                if outer.and_then(|call| self.api_function(call)).is_none() {
                    self.own_keys.extend(parts.1.keys().map(ToString::to_string));
                }
            }
            _ => {
                let Some(call) = call_of(&node) else { return };
                let Some(callee) = self.own_function(call) else { return };
                for (name, value) in self.functions[callee].params.iter().zip(&call.args) {
                    self.add(callee, name, false, Some(Source::Value(within, value.clone())));
                }
            }
        }
    }

    pub(super) fn own_function(&self, call: &FnCallExpr) -> Option<usize> {
        self.functions.iter().position(|function| function.name == call.name)
    }

    pub(super) fn api_function(&self, call: &FnCallExpr) -> Option<&'static Function> {
        let found = self.dialect.functions().find(|function| function.name() == call.name);
        found.filter(|_| self.own_function(call).is_none())
    }

    /// Counts some work, and returns whether it may be done.
    pub(super) fn spend(&self, steps: usize) -> bool {
        self.steps.set(self.steps.get() + steps);
        self.has_steps_left()
    }

    pub(super) fn has_steps_left(&self) -> bool {
        self.steps.get() < MAX_STEPS
    }

    pub(super) fn sources(&self, within: usize, name: &str) -> &[Source] {
        let variable = self.variables.get(&(within, name.into()));
        let variable = variable.filter(|it| it.declarations == 1 && self.spend(it.sources.len()));
        variable.map_or(&[], |variable| &variable.sources)
    }

    pub(super) fn results(&self, function: usize) -> &[Expr] {
        self.results.get(&function).filter(|all| self.spend(all.len())).map_or(&[], |all| all)
    }

    /// Returns the texts, lists and maps that an expression is known to be able to have.
    pub(super) fn literals(&self, within: usize, expr: &Expr) -> Vec<Literal> {
        self.follow(within, expr, 0)
    }

    /// Like [`literals`](Self::literals), for the items of a list.
    pub(super) fn items(&self, within: usize, list: &Expr, depth: usize) -> Vec<Literal> {
        let mut found = Vec::new();
        for Literal { within, expr, holder, is_indirect } in self.follow(within, list, depth + 1) {
            let Expr::Array(items, _) = expr else { continue };
            for item in items.iter().flat_map(|item| self.follow(within, item, depth + 1)) {
                let (holder, is_indirect) =
                    (item.holder.or(holder.clone()), item.is_indirect || is_indirect);
                found.push(Literal { holder, is_indirect, ..item });
            }
        }
        found
    }

    fn follow(&self, within: usize, expr: &Expr, depth: usize) -> Vec<Literal> {
        let literal = |expr, holder| Literal { within, expr, holder, is_indirect: false };
        let deeper = |within, expr: &Expr| self.follow(within, expr, depth + 1);
        let indirect = |all: Vec<Literal>| {
            all.into_iter().map(|it| Literal { is_indirect: true, ..it }).collect()
        };
        let chain = Chain::of(expr);
        match (expr, &chain.links[..]) {
            _ if depth > MAX_DEPTH || !self.spend(1) => Vec::new(),
            (Expr::StringConstant(..) | Expr::Array(..) | Expr::Map(..), _) => {
                let within_limit = !any_node(expr, |_| !self.spend(1));
                Vec::from_iter(within_limit.then(|| literal(expr.clone(), None)))
            }
            _ if let Some(name) = local_name(expr) => {
                let sources = self.sources(within, name);
                let follow = |source: &Source| match source {
                    Source::Value(within, value) => deeper(*within, value),
                    Source::ItemOf(list) => self.items(within, list, depth),
                    Source::Hook(..) | Source::Changed(_) => Vec::new(),
                };
                // A text that is added to is only a part of a name.
                let is_built = sources.iter().any(|source| matches!(source, Source::Changed(_)));
                indirect(sources.iter().filter(|_| !is_built).flat_map(follow).collect())
            }
            _ if let Some(name) = global_name(expr) => {
                let constant = self.constants.iter().rfind(|it| it.0 == name);
                let text = constant.and_then(|it| it.1.clone().into_immutable_string().ok());
                let text = text.map(|text| Expr::StringConstant(text, expr.position()));
                Vec::from_iter(text.map(|text| literal(text, Some(format!("`{name}`")))))
            }
            (Expr::Stmt(block), _) => {
                let results = block.iter().last().into_iter().flat_map(results_of);
                results.flat_map(|result| deeper(within, &result)).collect()
            }
            (Expr::Coalesce(all, _), _) => all.iter().flat_map(|it| deeper(within, it)).collect(),
            (Expr::FnCall(call, _), _) => match (self.own_function(call), &call.args[..]) {
                (Some(own), _) => {
                    indirect(self.results(own).iter().flat_map(|it| deeper(own, it)).collect())
                }
                (_, [list]) if gives_an_item(call) => self.items(within, list, depth),
                _ => Vec::new(),
            },
            (_, [Link::Property(name, at), rest @ ..])
                if global_name(chain.root) == Some(Store::Settings.name()) =>
            {
                let holder = Some(format!("the setting `{name}`"));
                let values = self.settings.iter().filter_map(|all| setting(all, name, *at));
                let values = values.filter(|_| self.spend(1));
                let found = values.flat_map(|value| match rest {
                    [] => deeper(within, &value),
                    [link] if takes_an_item(link) => self.items(within, &value, depth),
                    _ => Vec::new(),
                });
                found.map(|it| Literal { holder: holder.clone(), ..it }).collect()
            }
            (_, [link]) if takes_an_item(link) => indirect(self.items(within, chain.root, depth)),
            _ => Vec::new(),
        }
    }
}

fn gives_an_item(call: &FnCallExpr) -> bool {
    ["pick", "host_pick", "first"].contains(&call.name.as_str())
}

/// An index that is a number picks one item, and the others may be of another kind.
fn takes_an_item(link: &Link<'_>) -> bool {
    match link {
        Link::Index(index) => !matches!(index, Expr::IntegerConstant(..)),
        Link::Method(call, _) => gives_an_item(call),
        Link::Property(..) => false,
    }
}

/// Returns a setting that is a text or a list of texts, as a literal at the place that uses it.
fn setting(settings: &Value, name: &str, at: Position) -> Option<Expr> {
    let text = |value: &Value| match value {
        Value::Text(text) => Some(Expr::StringConstant(text.into(), at)),
        _ => None,
    };
    let Value::Record(fields) = settings else { return None };
    match &fields.iter().find(|field| field.0 == name)?.1 {
        Value::List(items) => Some(Expr::Array(items.iter().filter_map(text).collect(), at)),
        other => text(other),
    }
}

/// Returns the expressions that give a block its value, if this is its last statement.
pub(super) fn results_of(statement: &Stmt) -> Vec<Expr> {
    let last = |block: &rhai::StmtBlock| block.iter().last().map(results_of).unwrap_or_default();
    match statement {
        Stmt::Expr(expr) => vec![(**expr).clone()],
        Stmt::FnCall(call, at) => vec![Expr::FnCall(call.clone(), *at)],
        Stmt::Block(block) => last(block),
        Stmt::If(parts, _) => [last(&parts.body), last(&parts.branch)].concat(),
        Stmt::Switch(parts, _) => parts.1.expressions.iter().map(|arm| arm.rhs.clone()).collect(),
        _ => Vec::new(),
    }
}
