//! Walks the syntax tree of each function, and checks every name in it.

use std::collections::BTreeSet;

use phalanx_sim::Script;
use phalanx_text::{advise, nearest, quote};
use rhai::{AST, ASTNode, Expr, FnCallExpr, Module, Position, ScriptFuncDef, Stmt};

use super::error::{LintError, error};
use super::findings::Findings;
use super::forms;
use crate::LoadError;
use crate::script::api::{self, properties};
use crate::script::dialect::Dialect;
use crate::script::hooks::{COMMAND_PREFIX, IN_PLAY, Phases};
use crate::script::link::without_prefixes;
use crate::script::store::ME;
use crate::script::store::Store;

/// What one function depends on.
pub(super) struct Body<'a> {
    pub(super) name: &'a str,
    pub(super) at: Position,
    /// The indices of the script's own functions that this one calls.
    pub(super) calls: Vec<usize>,
    /// Each use of a restricted feature: its description, the phases that allow it, and its
    /// position.
    pub(super) uses: Vec<(String, Phases, Position)>,
}

struct Walk<'a, 'b> {
    script: &'a Script,
    dialect: Dialect,
    functions: &'a [&'a ScriptFuncDef],
    findings: &'b mut Findings,
    /// The names of each store's fields.
    fields: [Vec<String>; 4],
    /// The variables that have been seen, for advice.
    variables: BTreeSet<String>,
    /// The keys of the script's map literals.
    keys: BTreeSet<String>,
    /// The properties that are neither the API's nor a store's.
    properties: Vec<(String, Position)>,
    body: Body<'a>,
}

pub(super) fn bodies<'a>(
    script: &'a Script,
    dialect: Dialect,
    functions: &'a [&'a ScriptFuncDef],
    findings: &mut Findings,
) -> Result<Vec<Body<'a>>, LoadError> {
    let empty = |name, at| Body { name, at, calls: Vec::new(), uses: Vec::new() };
    let (variables, keys, properties) = Default::default();
    let body = empty("", Position::NONE);
    let fields = Store::ALL.map(|store| store.field_names(script));
    let mut walk =
        Walk { script, dialect, functions, findings, fields, variables, keys, properties, body };
    let mut bodies = Vec::new();
    for function in functions {
        walk.body = empty(&function.name, function.body.start_position());
        walk.variables = function.params.iter().map(ToString::to_string).collect();
        let mut fault = None;
        walk_function(function, |path| {
            let seen = forms::check(path).and_then(|()| walk.visit(path[path.len() - 1]));
            fault = seen.err();
            fault.is_none()
        });
        if let Some((at, cause, advice)) = fault {
            return Err(error(script, at, cause, advice));
        }
        bodies.push(std::mem::replace(&mut walk.body, empty("", Position::NONE)));
    }
    // A test reads maps whose keys other scripts declare, and a wrong key fails it anyway.
    if dialect == Dialect::Mod {
        walk.warn_of_properties();
    }
    Ok(bodies)
}

/// Calls `visit` with the path to each node of a function, until it returns false.
pub(in crate::script) fn walk_function(
    function: &ScriptFuncDef,
    mut visit: impl FnMut(&[ASTNode<'_>]) -> bool,
) {
    // Rhai can only walk a whole AST, so the function is wrapped in one of its own.
    let mut alone = Module::new();
    alone.set_script_fn(function.clone());
    AST::new_from_module(alone).walk(&mut visit);
}

impl Walk<'_, '_> {
    fn visit(&mut self, node: ASTNode<'_>) -> Result<(), LintError> {
        let at = node.position();
        match node {
            ASTNode::Stmt(Stmt::FnCall(call, _)) | ASTNode::Expr(Expr::FnCall(call, _)) => {
                return self.call(call, false, at);
            }
            ASTNode::Expr(Expr::MethodCall(call, _)) => return self.call(call, true, at),
            ASTNode::Expr(Expr::Variable(parts, None, _)) if parts.0.is_none() => {
                return self.global(&parts.1, at);
            }
            ASTNode::Expr(chain @ Expr::Dot(..)) => return self.field(chain),
            ASTNode::Stmt(Stmt::Assignment(parts)) => {
                if let Some((store, _)) = store_of(&parts.1.lhs) {
                    self.changes(store, at);
                } else if let Expr::Variable(variable, None, _) = &parts.1.lhs
                    && variable.0.is_none()
                {
                    self.global(&variable.1, parts.1.lhs.position())?;
                    let cause = "only a variable or a field can be assigned to";
                    return Err((at, cause.into(), "Use `let`.".into()));
                }
            }
            ASTNode::Expr(Expr::Property(parts, _)) => {
                self.properties.push((parts.2.to_string(), at))
            }
            ASTNode::Expr(Expr::Map(parts, _)) => {
                self.keys.extend(parts.1.keys().map(ToString::to_string));
            }
            ASTNode::Stmt(Stmt::Var(parts, ..)) => {
                self.variables.extend([parts.0.name.to_string()])
            }
            ASTNode::Stmt(Stmt::For(parts, _)) => self.variables.extend([parts.0.name.to_string()]),
            _ => {}
        }
        Ok(())
    }

    fn global(&mut self, name: &str, at: Position) -> Result<(), LintError> {
        let constants = self.findings.constants.iter().map(|(name, _)| name.as_str());
        let phases = match Store::named(name) {
            _ if constants.clone().any(|constant| constant == name) => return Ok(()),
            Some(store) => store.read_in(),
            None if name == ME => IN_PLAY,
            None => {
                let constants = Vec::from_iter(constants.map(without_prefixes));
                let globals = constants
                    .iter()
                    .map(String::as_str)
                    .chain([ME])
                    .chain(Store::ALL.map(Store::name));
                let known = self.variables.iter().map(String::as_str).chain(globals);
                let advice = match nearest(name, known).filter(|&near| near != name) {
                    _ if ["none", "None", "undefined"].contains(&name) => {
                        "Write `()` for nothing.".into()
                    }
                    Some(near) => format!("Did you mean {}?", quote(near)),
                    None => "Declare it with `let`, in this block or one around it.".into(),
                };
                return Err((at, format!("unknown variable {}", quote(name)), advice));
            }
        };
        self.body.uses.push((format!("`{name}`"), phases, at));
        Ok(())
    }

    fn changes(&mut self, store: Store, at: Position) {
        self.body.uses.push((format!("changing `{}`", store.name()), store.written_in(), at));
    }

    fn field(&mut self, chain: &Expr) -> Result<(), LintError> {
        let Some((store, Expr::Property(parts, at))) = store_of(chain) else { return Ok(()) };
        if changes_in_place(chain) {
            self.changes(store, *at);
        }
        let (name, fields) = (parts.2.as_str(), &self.fields[store as usize]);
        if fields.iter().any(|field| field == name) {
            return Ok(());
        }
        let advice = match nearest(name, fields.iter().map(String::as_str)) {
            Some(near) => format!("Did you mean {}?", quote(near)),
            None => {
                format!("Declare it under `{}`, in the table that names this script.", store.name())
            }
        };
        Err((*at, format!("`{}` has no field {}", store.name(), quote(name)), advice))
    }

    fn call(&mut self, call: &FnCallExpr, is_method: bool, at: Position) -> Result<(), LintError> {
        let (name, count) = (call.name.as_str(), call.args.len() + usize::from(is_method));
        let own = self.functions.iter().position(|function| function.name == name);
        let wrong = |cause: String, advice: String| Err((at, cause, advice));
        let miscounted = |signature: String| {
            wrong(format!("`{name}` is given {count} arguments"), format!("Write `{signature}`."))
        };
        match (own, self.dialect.functions().find(|function| function.name() == name)) {
            _ if call.capture_parent_scope => wrong(
                "a function cannot use its caller's variables".into(),
                "Remove the `!`.".into(),
            ),
            (Some(_), _) if is_method => wrong(
                format!("`{name}` is the script's own, and cannot follow a dot"),
                format!("Write `{name}(a, b)` for `a.{name}(b)`."),
            ),
            (Some(own), _) if self.functions[own].params.len() == count => {
                self.body.calls.push(own);
                Ok(())
            }
            (Some(own), _) => {
                miscounted(format!("{name}({})", self.functions[own].params.join(", ")))
            }
            (_, Some(function)) => {
                let parameters = function.parameters();
                if !(function.least_arguments()..=parameters.len()).contains(&count) {
                    return miscounted(function.signature.into());
                }
                self.body.uses.push((format!("`{name}`"), function.within, at));
                let mut given = parameters.into_iter().skip(is_method.into()).zip(&call.args);
                given.try_for_each(|(parameter, value)| self.argument(parameter, value))
            }
            _ if !name.starts_with(|c: char| c.is_alphabetic() || c == '_') => Ok(()),
            _ if name == "range" => {
                wrong("unknown function \"range\"".into(), "Write `for n in 0..10`.".into())
            }
            _ if properties::names().any(|property| property == name) => wrong(
                format!("`{name}` is a property"),
                format!("Write `.{name}`, with no brackets."),
            ),
            _ => {
                let own =
                    Vec::from_iter(self.functions.iter().map(|it| without_prefixes(&it.name)));
                let built_in = self.dialect.functions().map(|it| it.name() as &str);
                let advice = match nearest(name, own.iter().map(String::as_str).chain(built_in)) {
                    Some(near) if near == name => {
                        "Call it with no dot, and with its library's name if it has one.".into()
                    }
                    _ if ["print", "debug"].contains(&name) => "Use `log`.".into(),
                    Some(near) if name != "eval" => format!("Did you mean {}?", quote(near)),
                    _ => "`phalanx mod api` lists all that a script can call.".into(),
                };
                wrong(format!("unknown function {}", quote(name)), advice)
            }
        }
    }

    fn argument(&mut self, parameter: &'static str, value: &Expr) -> Result<(), LintError> {
        let Expr::StringConstant(text, at) = value else { return Ok(()) };
        let commands = self.functions.iter().filter_map(|it| it.name.strip_prefix(COMMAND_PREFIX));
        let (known, otherwise): (Vec<&str>, _) = match parameter {
            "command" => {
                (commands.collect(), format!("Add `fn {COMMAND_PREFIX}{text}(argument)`."))
            }
            "field" => (
                self.script.ship_fields.iter().map(String::as_str).collect(),
                "Add it to `ship_fields` in mod.toml.".into(),
            ),
            "type" | "upgrade" => {
                self.findings.names.push((parameter, text.to_string(), *at));
                return Ok(());
            }
            _ => return Ok(()),
        };
        if known.contains(&text.as_str()) {
            return Ok(());
        }
        let advice = match nearest(text, known.iter().copied()) {
            Some(_) => advise(text, known),
            None => otherwise,
        };
        Err((*at, format!("unknown {parameter} {}", quote(text)), advice))
    }

    /// A map can have any key, so an unknown property is only likely to be a mistake.
    fn warn_of_properties(&mut self) {
        let declared = Store::ALL.map(|store| store.nested_names(self.script)).concat();
        let own = self.keys.iter().chain(&declared).map(String::as_str);
        let known = BTreeSet::from_iter(own.chain(properties::names().map(|name| name as &str)));
        self.properties.sort_by_key(|(_, at)| *at);
        self.properties.retain(|(name, _)| !known.contains(name.as_str()));
        for (name, at) in self.properties.iter().take(8) {
            let cause = format!("nothing is known to have the property {}", quote(name));
            let advice = advise(name, known.iter().copied());
            self.findings.warnings.push(error(self.script, *at, cause, advice));
        }
    }
}

/// The store that a chain such as `data.raids[0].due` starts at, and its first link.
fn store_of(chain: &Expr) -> Option<(Store, &Expr)> {
    let Expr::Dot(parts, ..) = chain else { return None };
    let Expr::Variable(variable, None, _) = &parts.lhs else { return None };
    let first = match &parts.rhs {
        Expr::Dot(rest, ..) | Expr::Index(rest, ..) => &rest.lhs,
        only => only,
    };
    Some((Store::named(&variable.1).filter(|_| variable.0.is_none())?, first))
}

/// Whether a chain such as `data.raids.push(it)` changes what it starts at.
fn changes_in_place(chain: &Expr) -> bool {
    let changes = |link: &Expr| {
        let Expr::MethodCall(call, _) = link else { return None };
        Some(api::functions().any(|it| it.changes_first && it.name() == call.name))
    };
    // Only the first call counts, because the rest of the chain works on that call's result.
    match chain {
        Expr::Dot(parts, ..) | Expr::Index(parts, ..) => {
            changes(&parts.lhs).unwrap_or_else(|| changes_in_place(&parts.rhs))
        }
        last => changes(last).unwrap_or(false),
    }
}
