//! The `mod test` subcommand.

use std::path::PathBuf;

use clap::Args;
use phalanx_app::{Error, terminal};
use phalanx_mods::{Pack, TestFile, TestOutcome};
use serde_json::{Value, json};

use super::ModdedApp;
use crate::mods;

/// How many of the last lines of a failed test's log are printed without `--show-log`.
const LOG_LINES: usize = 20;

#[derive(Args)]
pub(crate) struct Test {
    /// The mod's folder
    dir: PathBuf,
    /// Run only the tests whose name or file contains this text
    filter: Option<String>,
    /// Another mod to load with it. Repeat it for more
    #[arg(long = "mod", value_name = "DIR")]
    mods: Vec<PathBuf>,
    /// Print all that scripts log, also in tests that pass
    #[arg(long)]
    show_log: bool,
    /// End standard output with one line of JSON
    #[arg(long)]
    json: bool,
}

/// The results so far. Each is printed when it is added.
struct Report<'a> {
    args: &'a Test,
    tests: Vec<Value>,
    /// The distinct errors that kept files from loading. Each counts as a failed test.
    errors: Vec<String>,
    passed: usize,
    failed: usize,
}

pub(super) fn test(app: &impl ModdedApp, args: &Test) -> Result<(), Error> {
    let mut report = Report { args, tests: Vec::new(), errors: Vec::new(), passed: 0, failed: 0 };
    let given = mods::given("".as_ref(), &[std::slice::from_ref(&args.dir), &args.mods].concat());
    match given.and_then(|packs| mods::with_dependencies(packs, app.built_in_mods())) {
        Ok(packs) => run_all(app, &packs, &mut report)?,
        // An error inside a mod is a failure. Only a missing mod is bad usage.
        Err(error) if mods::is_mod(&args.dir) => report.add_error(error.into_message()),
        Err(error) => return Err(error),
    }
    let (Report { tests, errors, passed, failed, .. }, shown) = (report, args.dir.display());
    match args.json {
        true => terminal::say_json(
            &json!({ "passed": passed, "failed": failed, "tests": tests, "errors": errors }),
        )?,
        false => terminal::say(format_args!("{passed} passed, {failed} failed"))?,
    }
    Err(Error::Failed(match (passed, failed, &args.filter) {
        (0, 0, Some(filter)) => format!("{shown}: no test's name or file contains {filter:?}"),
        (0, 0, None) => format!("{shown}: no file tests/*.rhai has a `fn test_NAME()`"),
        (_, 0, _) => return Ok(()),
        (_, 1, _) => format!("{shown}: 1 test failed"),
        _ => format!("{shown}: {failed} tests failed"),
    }))
}

/// Runs the tests of the first of `packs`.
fn run_all(app: &impl ModdedApp, packs: &[Pack], report: &mut Report<'_>) -> Result<(), Error> {
    let (game, filter) = (app.game(), report.args.filter.as_deref().unwrap_or_default());
    for (path, file) in TestFile::load_all(&game, &packs[0], packs) {
        let Ok(file) = file.map_err(|error| report.add_error(error.to_string())) else { continue };
        file.warnings().iter().for_each(|it| terminal::note(format_args!("{it}\n")));
        for name in file.names().filter(|name| format!("{path} {name}").contains(filter)) {
            report.add(packs, path, name, file.run(name))?;
        }
    }
    Ok(())
}

impl Report<'_> {
    fn add_error(&mut self, error: String) {
        self.failed += 1;
        if !self.errors.contains(&error) {
            terminal::note(format_args!("{error}\n"));
            self.errors.push(error);
        }
    }

    fn add(
        &mut self,
        packs: &[Pack],
        path: &str,
        name: &str,
        TestOutcome { failure, log, .. }: TestOutcome,
    ) -> Result<(), Error> {
        let (verdict, count, lines) = match failure {
            Some(_) => ("FAILED", &mut self.failed, LOG_LINES),
            None => ("ok", &mut self.passed, 0),
        };
        *count += 1;
        terminal::say(format_args!("{verdict:6} {path} {name}"))?;
        let skipped = if self.args.show_log { 0 } else { log.len().saturating_sub(lines) };
        log[skipped..].iter().try_for_each(|it| terminal::say(format_args!("       {it}")))?;
        let mut details = Value::Null;
        if let Some(it) = &failure {
            let folder = packs.iter().find(|pack| pack.name() == it.pack).and_then(Pack::folder);
            let file = folder.unwrap_or(it.pack.as_ref()).join(&it.file).display().to_string();
            let (line, step, message) = (it.line, it.step, &it.message);
            terminal::say(format_args!("       {file}:{line}: at step {step}, {message}"))?;
            details = json!({ "file": file, "line": line, "step": step, "message": message });
        }
        let passed = failure.is_none();
        self.tests
            .push(json!({ "file": path, "name": name, "passed": passed, "failure": details }));
        Ok(())
    }
}
