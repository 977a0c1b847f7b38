//! Compiles and checks a script.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use phalanx_sim::{Rules, Script};
use rhai::{AST, Dynamic, Engine};

use super::access::Sites;
use super::dialect::Dialect;
use super::hooks::Hook;
use super::link::{self, LineMap};
use super::lint::{self, Findings};
use super::sandbox;
use super::store::Store;
use crate::LoadError;

pub(crate) struct Program {
    pub(super) script: Arc<Script>,
    pub(super) engine: Engine,
    pub(super) ast: AST,
    pub(super) sites: Arc<Sites>,
    dialect: Dialect,
    pub(super) lines: LineMap,
    /// The hooks that the script defines, by name.
    hooks: BTreeMap<String, &'static Hook>,
    findings: Findings,
}

impl Program {
    /// Compiles a script, and fails on any error that static checks can find.
    pub(crate) fn compile(script: &Arc<Script>) -> Result<Self, LoadError> {
        Self::compile_as(script, Dialect::Mod)
    }

    pub(super) fn compile_as(script: &Arc<Script>, dialect: Dialect) -> Result<Self, LoadError> {
        let ast = link::parse(script, dialect)?;
        let findings = lint::inspect(script, dialect, &ast)?;
        let (mut engine, lines) = (sandbox::engine(dialect), LineMap::of(script));
        let fields = Store::ALL.map(|store| store.field_names(script)).concat();
        let sites = Arc::new(Sites::of(&ast, &findings.constants));
        sandbox::add_globals(&mut engine, sites.clone(), &findings.constants, &fields);
        let hooks = ast.iter_functions().filter_map(|function| {
            Some((function.name.to_owned(), dialect.hook(script, function.name)?))
        });
        Ok(Self {
            script: script.clone(),
            hooks: hooks.collect(),
            engine,
            ast,
            sites,
            lines,
            dialect,
            findings,
        })
    }

    /// Fails if a string literal in the script names a ship type or an upgrade that `rules` lack.
    pub(crate) fn check_names(&self, rules: &Rules) -> Result<(), LoadError> {
        self.findings.check_names(&self.script, rules)
    }

    /// Returns warnings about code that is allowed, but is probably a mistake.
    pub(crate) fn warnings(&self, rules: &Rules) -> Vec<LoadError> {
        let Self { script, dialect, ast, findings, .. } = self;
        let (mut all, mut places) = (findings.warnings.clone(), BTreeSet::new());
        all.extend(lint::review(script, *dialect, ast, &findings.constants, rules));
        // Two checks may find one mistake.
        all.retain(|warning| places.insert(warning.headline().replacen(warning.cause(), "", 1)));
        all
    }

    /// Returns the value of a constant of the script's own file.
    pub(super) fn constant(&self, name: &str) -> Option<&Dynamic> {
        let is_own = |it: &str| it == name || it == link::with_prefix(0, name);
        self.findings.constants.iter().rfind(|it| is_own(&it.0)).map(|it| &it.1)
    }

    /// The names of the constants that the script itself declares, and not its libraries.
    pub(super) fn own_constants(&self) -> impl Iterator<Item = String> {
        let names = self.findings.constants.iter().map(|it| link::without_prefixes(&it.0));
        names.filter(|name| self.constant(name).is_some())
    }

    pub(crate) fn script(&self) -> &Script {
        &self.script
    }

    pub(crate) fn hook_names(&self) -> impl Iterator<Item = &str> {
        self.hooks.keys().map(String::as_str)
    }

    pub(super) fn hook(&self, name: &str) -> Option<&'static Hook> {
        self.hooks.get(name).copied()
    }
}
