//! The `hunt` subcommand, which finds the causes of desyncs.

mod files;
mod output;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::app::App;
use crate::error::Error;
use crate::storage::checks::write_text_file;
use crate::{fog, program, terminal};
use clap::Args;
use files::{check_outputs, collect_files};
use output::{json_of, json_of_group, text_of, text_of_groups};
use phalanx_engine::Game;
use phalanx_engine::files::FileError;
use phalanx_qa::hunt::{FileResult, Finding, Hunt, Junit, Verdict, groups, page, run_trial};
use serde_json::json;

#[derive(Args)]
pub(crate) struct HuntArgs {
    /// Reports, replays, or folders of them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Write a page with the timeline, the differences and a map
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write a JUnit XML report with a test case for each file, for CI
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a short replay that reproduces the first finding
    #[arg(long, value_name = "FILE")]
    cut: Option<PathBuf>,
    /// Also remove from that replay every unit that the bug does not need
    #[arg(long, requires = "cut")]
    shrink: bool,
    /// Ignore what was recorded, and only compare re-simulations, to confirm a fix
    #[arg(long)]
    rerun: bool,
    /// Also try this many threads
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// End standard output with one line of JSON
    #[arg(long)]
    json: bool,
}

/// Hunts for desyncs in one report or replay, and returns the text that `hunt` prints for it.
pub fn hunt_file<A: App>(app: &A, file: &Path) -> Result<String, Error> {
    Ok(text_of(&new_hunt(app).file(file, |_| {})?, <A::Game as Game>::RULES_VERSION))
}

pub(crate) fn hunt<A: App>(app: &A, args: &HuntArgs) -> Result<(), Error> {
    let files = collect_files(&args.paths)?;
    check_outputs(args, &files)?;
    files.iter().try_for_each(|file| fog::check_replay(app, file))?;
    silence_repeated_panics();
    let rules_version = <A::Game as Game>::RULES_VERSION;
    let hunt = new_hunt(app).rerun(args.rerun).threads(args.threads.unwrap_or(1).into());
    let say = |text: String| if args.json { Ok(()) } else { terminal::say(text) };

    let (mut cases, mut entries, mut junit) = (Vec::new(), Vec::new(), Junit::default());
    for file in &files {
        let name = file.to_string_lossy();
        match hunt_with_bar(&hunt, file) {
            Ok(case) => {
                say(text_of(&case, rules_version))?;
                entries.push(json!({
                    "file": name,
                    "found": !case.findings.is_empty(),
                    "rerun": case.rerun,
                    "older_rules": case.info.rules_version < rules_version,
                    "retried": Vec::from_iter(
                        case.retried.iter().map(|it| json!({ "step": it.step, "runs": it.runs }))
                    ),
                    "truncated": case.info.truncated,
                    "findings": case.findings.iter().map(json_of).collect::<Vec<_>>(),
                }));
                cases.push(case);
            }
            Err(error) if files.len() == 1 => return Err(error.into()),
            Err(error) => {
                terminal::note(&error);
                junit.add_error(file, &error.problem.to_string());
                entries.push(json!({ "file": name, "error": error.problem.to_string() }));
            }
        }
    }
    let pairs = hunt.compare(&cases)?;
    pairs.iter().try_for_each(|pair| say(pair.to_string()))?;
    let findings: Vec<_> = cases.iter().flat_map(|case| &case.findings).chain(&pairs).collect();
    let groups = groups(findings.iter().copied());
    if findings.len() > 1 {
        say(text_of_groups(&groups))?;
    }

    if let Some(html) = &args.html {
        write_text_file(html, &page(findings.iter().copied()))?;
        terminal::note(format_args!("wrote {}", html.display()));
    }
    if let Some(path) = &args.junit {
        for case in &cases {
            let own = Vec::from_iter(findings.iter().copied().filter(|it| it.file == case.file));
            match own.is_empty() && case.rerun && !args.rerun {
                true => junit.add_error(&case.file, "it has older rules, so it cannot be compared"),
                false => junit.add(&case.file, &own),
            }
        }
        write_text_file(path, &junit.to_string())?;
    }
    if let Some(to) = &args.cut {
        // The finding that tells the most about the first bug is the likeliest to reproduce.
        let is_first = |it: &&Finding| std::ptr::eq(*it, findings[0]);
        let best = groups.iter().find(|it| it.findings.iter().any(is_first));
        cut::<A>(&hunt, best.map(|group| group.findings[0]), to, args.shrink)?;
    }
    if args.json {
        let mut line = findings.first().map_or(json!({}), |first| json_of(first));
        line["found"] = (!findings.is_empty()).into();
        line["files"] = entries.into();
        line["groups"] = groups.iter().map(json_of_group).collect();
        line["pairs"] = pairs.iter().map(json_of).collect();
        terminal::say_json(&line)?;
    }
    // A file with older rules is re-run even if the user asked for a comparison.
    let uncompared = cases.iter().filter(|case| case.rerun && !args.rerun).count();
    match (groups.len(), files.len() - cases.len()) {
        (0, 0) if uncompared > 0 => Err(Error::Failed(format!(
            "{uncompared} of {} files could not be compared with what they recorded, because they \
             have older rules. Hunt them with the release that wrote them, or add --rerun to test \
             only today's rules",
            files.len()
        ))),
        (0, 0) => Ok(()),
        (0, bad) => Err(Error::BadInput(format!("{bad} of {} files cannot be read", files.len()))),
        (1, _) => Err(Error::Failed("the hunt found a fault".into())),
        (count, _) => Err(Error::Failed(format!("the hunt found {count} faults"))),
    }
}

/// Creates a hunt for an app's game.
pub fn new_hunt<A: App>(app: &A) -> Hunt<'_, A::Game> {
    let hunt = Hunt::new(|| app.fresh_game()).places(A::locate);
    trial_command().into_iter().fold(hunt, Hunt::processes)
}

/// Returns a function that creates the command for a trial in a fresh process. There is none in a
/// test or a tool that is not the game's own program.
pub(super) fn trial_command() -> Option<impl Fn() -> Command + Send + Sync> {
    let program = std::env::current_exe().ok().filter(|_| program::is_running())?;
    Some(move || {
        let mut command = Command::new(&program);
        command.arg("hunt-trial");
        command
    })
}

/// Runs one trial for the hunt that started this process.
pub(crate) fn trial<A: App>(app: &A, folder: &Path) -> Result<(), Error> {
    run_trial(|| app.fresh_game(), || app.planners(), folder)
        .map_err(|error| Error::of_file(folder, &error))
}

fn hunt_with_bar<G: Game>(hunt: &Hunt<'_, G>, file: &Path) -> Result<FileResult, FileError> {
    let mut bar = None;
    hunt.file(file, |now| {
        let bar = bar.get_or_insert_with(|| terminal::progress(now.step, now.last_step));
        bar.set_position(now.step);
    })
}

/// Hides every panic of the simulation after the first. Each stress run repeats the same panic, and
/// the finding already has its message.
fn silence_repeated_panics() {
    let usual = std::panic::take_hook();
    let is_first = AtomicBool::new(true);
    std::panic::set_hook(Box::new(move |panic| {
        let thread = std::thread::current();
        let in_sim = thread.name().is_some_and(|name| name.starts_with("sim-worker"));
        // The first panic is still shown, because it gives the file and the line.
        if !in_sim || is_first.swap(false, Ordering::Relaxed) {
            usual(panic);
        }
    }));
}

fn cut<A: App>(
    hunt: &Hunt<'_, A::Game>,
    finding: Option<&Finding>,
    to: &Path,
    shrinks: bool,
) -> Result<(), Error> {
    let shown = to.display();
    let Some(finding) = finding else {
        terminal::note(format_args!("{shown} is not written: there is no failure to cut out"));
        return Ok(());
    };
    let short = hunt.minimise(finding, to)?;
    terminal::note(match short {
        Some(cut) => {
            let how = match (finding.verdict, cut.reproduces) {
                (Verdict::Reproduces, true) => "fails in the same way",
                (Verdict::Reproduces, false) => "did not, this time, fail in the same way",
                _ => "holds the evidence but is no test, since the fault does not reproduce",
            };
            let (first, last) = (cut.first_step, finding.step);
            format!("wrote {shown}, steps {first} to {last}, which {how}")
        }
        None => format!("{shown} is not written: step {} cannot be re-simulated", finding.step),
    });
    if shrinks && short.is_some() {
        terminal::note(match hunt.shrink(finding, to)? {
            Some(it) if it.from == 0 => "this game cannot remove units, so it is not shrunk".into(),
            Some(it) => format!("shrank it from {} {} to {}", it.from, A::UNIT[1], it.to),
            None => "it is not shrunk, because the bug does not reproduce from it".into(),
        });
    }
    Ok(())
}
