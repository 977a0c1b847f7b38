//! A mod's tests: the functions `test_NAME` of the scripts in its `tests` folder.

mod scenario;
mod test_match;

use std::fmt;
use std::sync::Arc;

use phalanx_sim::{Script, SpaceWar};
use phalanx_text::{Source, escape};
pub(super) use test_match::TestMatch;

use super::LogEntry;
use super::call::Invocation;
use super::dialect::{Dialect, TEST_PREFIX};
use super::link::{Token, tokens};
use super::program::Program;
use crate::content::libraries::{add_libraries, in_real_file};
use crate::pack::script_text;
use crate::{LoadError, Pack, Scenario};

const FOLDER: &str = "tests/";

/// One compiled file of a mod's tests, with the scenario that each of them starts from.
pub struct TestFile {
    game: SpaceWar,
    program: Arc<Program>,
    scenario: Scenario,
    names: Vec<String>,
    warnings: Vec<LoadError>,
}

/// The result of one test.
#[derive(Debug)]
#[non_exhaustive]
pub struct TestOutcome {
    /// Why the test failed, if it did.
    pub failure: Option<TestFailure>,
    /// What the test and the mods' scripts logged, and each hook that failed.
    pub log: Vec<LogEntry>,
}

/// Where and why a test failed.
#[derive(Debug)]
#[non_exhaustive]
pub struct TestFailure {
    /// The mod of the file.
    pub pack: String,
    /// The path of the test's file, or of a library that it called, in that mod.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
    /// The step that the match had reached.
    pub step: u64,
    /// The cause.
    pub message: String,
}

impl fmt::Display for TestFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { pack, file, line, step, message } = self;
        f.write_str(&escape(&format!("{pack}/{file}:{line}: at step {step}, {message}")))
    }
}

impl TestFile {
    /// Loads each file of `pack` that has tests, and returns it with its path in the mod. `packs`
    /// are all the mods to load, including that one.
    pub fn load_all<'a>(
        game: &'a SpaceWar,
        pack: &'a Pack,
        packs: &'a [Pack],
    ) -> impl Iterator<Item = (&'a str, Result<Self, LoadError>)> {
        let files = pack.all().filter(|it| it.0.starts_with(FOLDER) && it.0.ends_with(".rhai"));
        // The folder may also hold libraries, and scripts that the mod's tables name.
        let files = files.filter(|(_, source)| source.text().contains(TEST_PREFIX));
        let loaded =
            files.map(|(path, source)| (path, Self::load(game, pack, packs, path, source)));
        loaded.filter_map(|(path, loaded)| Some((path, loaded.transpose()?)))
    }

    fn load(
        game: &SpaceWar,
        pack: &Pack,
        packs: &[Pack],
        path: &str,
        source: &Source,
    ) -> Result<Option<Self>, LoadError> {
        let mut script = Script::default();
        (script.name, script.pack, script.file) = (path.into(), pack.name().into(), path.into());
        (script.text, script.ship_fields) =
            (script_text(source), pack.manifest.ship_fields.clone());
        let (names, placed) = (test_names(&script.text), |error| in_real_file(error, packs));
        // A malformed token hides the tests after it, so the file is compiled to report it.
        if names.is_empty() && !script.text.contains(&format!("\nfn {TEST_PREFIX}")) {
            return Ok(None);
        }
        add_libraries(&mut script, packs).map_err(placed)?;
        let program = Program::compile_as(&Arc::new(script), Dialect::Test).map_err(placed)?;
        let scenario = scenario::load(game, pack, packs, &program, source.file())?;
        program.check_names(&scenario.setup.rules).map_err(placed)?;
        let warnings = program.warnings(&scenario.setup.rules).into_iter().map(placed).collect();
        Ok(Some(Self { game: game.clone(), program: Arc::new(program), scenario, names, warnings }))
    }

    /// The names of its tests, in the order of the file.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    /// Warnings about code in the file that is probably a mistake.
    pub fn warnings(&self) -> &[LoadError] {
        &self.warnings
    }

    /// Runs one test in a new match. The same files always give the same outcome.
    ///
    /// # Panics
    /// If the file has no test of this name.
    pub fn run(&self, name: &str) -> TestOutcome {
        assert!(self.program.hook(name).is_some(), "there is no test {name:?}");
        let mut test_match = match TestMatch::new(&self.game, &self.scenario, &self.program) {
            Ok(test_match) => test_match,
            Err(refusal) => {
                let Script { pack, file, .. } = (*self.program.script).clone();
                let message = format!("the match cannot start: {refusal}");
                let failure = TestFailure { pack, file, line: 1, step: 0, message };
                return TestOutcome { failure: Some(failure), log: Vec::new() };
            }
        };
        let invocation = Invocation { hook: name, me: test_match.acting, stores: [None; 4] };
        let test = test_match.test();
        let has_failed =
            test.run(&mut test_match, &invocation, u64::MAX, || Ok(Vec::new())).result.is_err();
        let mut log = test_match.into_log();
        let failure = log.pop_if(|_| has_failed);
        let failure = failure.map(|LogEntry { pack, file, line, step, text, .. }| TestFailure {
            pack,
            file,
            line,
            step,
            message: text,
        });
        TestOutcome { failure, log }
    }
}

fn test_names(text: &str) -> Vec<String> {
    let tokens = tokens(text);
    let names = tokens.windows(2).filter_map(|pair| match &pair[1].0 {
        Token::Name(name) if pair[0].0.is("fn") && name.starts_with(TEST_PREFIX) => Some(name),
        _ => None,
    });
    names.cloned().collect()
}
