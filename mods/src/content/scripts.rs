//! `[[faction_kind]]` and `[[behaviour]]`: a script, and the fields that it may store.

use std::sync::Arc;

use phalanx_sim::limits::{MAX_SCRIPT_KEYS, MAX_SCRIPTS};
use phalanx_sim::{Rules, Script, SpaceWar};
use phalanx_text::{Source, quote};

use super::fields::declare;
use super::libraries::{add_libraries, in_real_file};
use crate::file::File;
use crate::names::ReadNames;
use crate::number::ReadNumbers;
use crate::pack::{path, script_text};
use crate::script::Program;
use crate::spanned::Spanned;
use crate::{LoadError, Pack};

const DEFAULT_KEYS: u32 = 512;

/// The compiled scripts of the loaded mods, and the mods that they can import from.
pub(crate) struct Code<'p>(Vec<(Arc<Script>, Program)>, &'p [Pack]);

impl<'p> Code<'p> {
    pub(crate) fn new(packs: &'p [Pack]) -> Self {
        Self(Vec::new(), packs)
    }

    /// Compiles the scripts that one file of `pack` declares.
    pub(crate) fn add(
        &mut self,
        game: &SpaceWar,
        pack: &Pack,
        file: &File,
    ) -> Result<(), LoadError> {
        let File { source, top, .. } = file;
        let kinds = top.faction_kind.iter().map(|table| (table, false));
        for (table, is_game_script) in kinds.chain(top.game_script.iter().map(|it| (it, true))) {
            let mut script = Script::default();
            script.is_game_script = is_game_script;
            script.settings = declare(source, &table.settings)?;
            script.data = declare(source, &table.data)?;
            script.shared = declare(source, &table.shared)?;
            script.memory = declare(source, &table.memory)?;
            script.keys =
                source.whole_or("keys", &table.keys, 0..=MAX_SCRIPT_KEYS, DEFAULT_KEYS)?;
            self.check_name(source, &table.name, false, game.kinds())?;
            self.compile(pack, source, &table.name, &table.script, script)?;
        }
        for table in &top.behaviour {
            let mut script = Script::default();
            (script.is_behaviour, script.settings) = (true, declare(source, &table.settings)?);
            self.check_name(source, &table.name, true, game.behaviours())?;
            self.compile(pack, source, &table.name, &table.script, script)?;
        }
        Ok(())
    }

    fn check_name<'a>(
        &self,
        source: &Source,
        name: &Spanned<String>,
        is_behaviour: bool,
        mut built_in: impl Iterator<Item = &'a str>,
    ) -> Result<(), LoadError> {
        source.check_total(name.span(), "scripts", self.0.len() as u64 + 1, MAX_SCRIPTS)?;
        let text = source.name(name)?;
        let existing = self.scripts().find(|it| it.name == text && it.is_behaviour == is_behaviour);
        let owner = match existing {
            Some(existing) => format!("the mod {}", quote(&existing.pack)),
            None if built_in.any(|it| it == text) => "the game".into(),
            None => return Ok(()),
        };
        let cause = format!("{owner} already has one called {}", quote(&text));
        Err(source.error(name.span(), cause, "Choose another name."))
    }

    fn compile(
        &mut self,
        pack: &Pack,
        source: &Source,
        name: &Spanned<String>,
        file: &Spanned<String>,
        mut script: Script,
    ) -> Result<(), LoadError> {
        let refuse =
            |cause| source.error(file.span(), cause, "Name a .rhai file in the mod's own folder.");
        script.file = path::fold(file.get_ref()).map_err(refuse)?;
        let scripts = pack.all().filter(|(path, _)| path.ends_with(".rhai"));
        let Some((_, text)) = scripts.clone().find(|(path, _)| *path == script.file) else {
            return Err(source.unknown("script", file, scripts.map(|(path, _)| path)));
        };
        (script.name, script.pack) = (name.get_ref().clone(), pack.name().into());
        (script.text, script.ship_fields) = (script_text(text), pack.manifest.ship_fields.clone());
        add_libraries(&mut script, self.1).map_err(|error| in_real_file(error, self.1))?;
        let script = Arc::new(script);
        let program = Program::compile(&script).map_err(|error| in_real_file(error, self.1))?;
        self.0.push((script, program));
        Ok(())
    }

    pub(crate) fn scripts(&self) -> impl Iterator<Item = &Arc<Script>> {
        self.0.iter().map(|(script, ..)| script)
    }

    /// Returns a (script name, hook name) pair for every hook.
    pub(crate) fn hooks(&self) -> Vec<(String, String)> {
        let hooks = self.0.iter().flat_map(|(script, program)| {
            program.hook_names().map(|hook| (script.name.clone(), hook.to_owned()))
        });
        hooks.collect()
    }

    /// Fails if a script names a ship type or an upgrade that `rules` lack. Otherwise returns the
    /// scripts' warnings.
    pub(crate) fn check(&self, rules: &Rules) -> Result<Vec<LoadError>, LoadError> {
        let mut warnings = Vec::new();
        let placed = |error| in_real_file(error, self.1);
        for (_, program) in &self.0 {
            program.check_names(rules).map_err(placed)?;
            warnings.extend(program.warnings(rules).into_iter().map(placed));
            warnings.extend(idle_timer(program, rules).map(placed));
        }
        Ok(warnings)
    }
}

/// Warns of an `on_timer` that never runs, although some types have its behaviour.
fn idle_timer(program: &Program, rules: &Rules) -> Option<LoadError> {
    let script = program.script();
    let specs = rules.ship_types.iter().flat_map(|ship_type| &ship_type.behaviour_specs);
    let mut specs = specs.filter(|spec| spec.behaviour == script.name).peekable();
    let has_timer = script.is_behaviour && program.hook_names().any(|hook| hook == "on_timer");
    (has_timer && specs.peek().is_some() && specs.all(|spec| spec.period_ticks.is_none())).then(
        || {
            let advice = "Add `every = SECONDS` beside the behaviour's name in a ship type.";
            let warning = LoadError::new(
                &format!("{}/{}", script.pack, script.file),
                "`on_timer` never runs",
                advice,
            );
            warning.at(&script.text, script.text.find("fn on_timer").unwrap_or(0))
        },
    )
}
