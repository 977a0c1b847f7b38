//! Compiles and checks a script.

use std::collections::BTreeMap;
use std::sync::Arc;

use phalanx_sim::{Rules, Script};
use rhai::{AST, Engine};

use super::hooks::{self, Hook};
use super::lint::{self, Findings};
use super::sandbox;
use super::store::Store;
use crate::LoadError;

pub(crate) struct Program {
    pub(super) script: Arc<Script>,
    pub(super) engine: Engine,
    pub(super) ast: AST,
    /// The hooks that the script defines, by name.
    hooks: BTreeMap<String, &'static Hook>,
    findings: Findings,
}

impl Program {
    /// Compiles a script, and fails on any error that static checks can find.
    pub(crate) fn compile(script: &Arc<Script>) -> Result<Self, LoadError> {
        let mut engine = sandbox::engine();
        let ast = engine.compile(&script.text).map_err(|error| lint::syntax(script, &error))?;
        let findings = lint::inspect(script, &ast)?;
        let fields = Store::ALL.map(|store| store.field_names(script)).concat();
        sandbox::add_globals(&mut engine, &findings.constants, &fields);
        let hooks = ast.iter_functions().filter_map(|function| {
            Some((function.name.to_owned(), hooks::find(script.is_behaviour, function.name)?))
        });
        Ok(Self { script: script.clone(), hooks: hooks.collect(), engine, ast, findings })
    }

    /// Fails if a string literal in the script names a ship type or an upgrade that `rules` lack.
    pub(crate) fn check_names(&self, rules: &Rules) -> Result<(), LoadError> {
        self.findings.check_names(&self.script, rules)
    }

    /// Returns warnings about code that is allowed, but is probably a mistake.
    pub(crate) fn warnings(&self) -> &[LoadError] {
        &self.findings.warnings
    }

    pub(crate) fn hook_names(&self) -> impl Iterator<Item = &str> {
        self.hooks.keys().map(String::as_str)
    }

    pub(super) fn hook(&self, name: &str) -> Option<&'static Hook> {
        self.hooks.get(name).copied()
    }
}
