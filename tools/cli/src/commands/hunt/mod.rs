//! `phalanx hunt`.

mod files;
mod output;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use clap::Args;
use files::{check_outputs, gather};
use output::{json_of, text_of};
use phalanx_engine::Game;
use phalanx_engine::files::FileError;
use phalanx_mods::Scripts;
use phalanx_qa::hunt::{FileResult, Finding, Hunt, page};
use phalanx_session::outputs::write_text_file;
use phalanx_session::{Fault, fog, terminal};
use phalanx_sim::SpaceWar;
use serde_json::json;

use crate::places;

#[derive(Args)]
pub(crate) struct HuntArgs {
    /// Reports, replays, or folders of them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Write a page with the timeline, the differences and a map
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write a short replay that still fails as the first finding does
    #[arg(long, value_name = "FILE")]
    cut: Option<PathBuf>,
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

/// Hunts in one report or replay, and gives the text that `phalanx hunt` prints for it.
pub(crate) fn explain(file: &Path) -> Result<String, Fault> {
    Ok(text_of(&new_hunt().file(file, |_| {})?))
}

pub(crate) fn hunt(args: &HuntArgs) -> Result<(), Fault> {
    let files = gather(&args.paths)?;
    check_outputs(args, &files)?;
    files.iter().try_for_each(|file| fog::check_replay(file))?;
    quieten_sim_panics();
    let hunt = new_hunt().rerun(args.rerun).threads(args.threads.unwrap_or(1).into());
    let say = |text: String| if args.json { Ok(()) } else { terminal::say(text) };

    let (mut cases, mut entries) = (Vec::new(), Vec::new());
    for file in &files {
        let name = file.to_string_lossy();
        match hunt_with_bar(&hunt, file) {
            Ok(case) => {
                say(text_of(&case))?;
                entries.push(json!({
                    "file": name,
                    "found": !case.findings.is_empty(),
                    "rerun": case.rerun,
                    "older_rules": case.info.rules_version < SpaceWar::RULES_VERSION,
                    "truncated": case.info.truncated,
                    "findings": case.findings.iter().map(json_of).collect::<Vec<_>>(),
                }));
                cases.push(case);
            }
            Err(error) if files.len() == 1 => return Err(error.into()),
            Err(error) => {
                terminal::note(&error);
                entries.push(json!({ "file": name, "error": error.problem.to_string() }));
            }
        }
    }
    let pairs = hunt.compare(&cases)?;
    pairs.iter().try_for_each(|pair| say(pair.to_string()))?;
    let findings: Vec<_> = cases.iter().flat_map(|case| &case.findings).chain(&pairs).collect();

    if let Some(html) = &args.html {
        write_text_file(html, &page(findings.iter().copied()))?;
        terminal::note(format_args!("wrote {}", html.display()));
    }
    if let Some(to) = &args.cut {
        cut(&hunt, findings.first().copied(), to)?;
    }
    if args.json {
        let mut line = findings.first().map_or(json!({}), |first| json_of(first));
        line["found"] = (!findings.is_empty()).into();
        line["files"] = entries.into();
        line["pairs"] = pairs.iter().map(json_of).collect();
        terminal::say_json(&line)?;
    }
    // Both ends' reports and recordings of one desync tell of the same fault.
    let faults: BTreeSet<_> =
        findings.iter().map(|it| (it.step, it.entity(), it.field())).collect();
    // A file with older rules is re-run even if the user asked for a comparison.
    let uncompared = cases.iter().filter(|case| case.rerun && !args.rerun).count();
    match (faults.len(), files.len() - cases.len()) {
        (0, 0) if uncompared > 0 => Err(Fault::Finding(format!(
            "{uncompared} of {} files could not be compared with what they recorded, because they \
             have older rules. Hunt them with the release that wrote them, or add --rerun to test \
             only today's rules",
            files.len()
        ))),
        (0, 0) => Ok(()),
        (0, bad) => Err(Fault::BadInput(format!("{bad} of {} files cannot be read", files.len()))),
        (1, _) => Err(Fault::Finding("the hunt found a fault".into())),
        (count, _) => Err(Fault::Finding(format!("the hunt found {count} faults"))),
    }
}

pub(crate) fn new_hunt() -> Hunt<'static, SpaceWar> {
    Hunt::new(|| phalanx_session::game().with_interpreter(Scripts::new())).places(places::locate)
}

fn hunt_with_bar(hunt: &Hunt<'_, SpaceWar>, file: &Path) -> Result<FileResult, FileError> {
    let mut bar = None;
    hunt.file(file, |now| {
        let bar = bar.get_or_insert_with(|| terminal::progress(now.step, now.last_step));
        bar.set_position(now.step);
    })
}

/// Every stress repeats a panic in the sim, and the finding gives its message.
fn quieten_sim_panics() {
    let usual = std::panic::take_hook();
    let is_first = AtomicBool::new(true);
    std::panic::set_hook(Box::new(move |panic| {
        let thread = std::thread::current();
        let in_sim = thread.name().is_some_and(|name| name.starts_with("sim-worker"));
        // The first is still shown, for its file and line.
        if !in_sim || is_first.swap(false, Ordering::Relaxed) {
            usual(panic);
        }
    }));
}

fn cut(hunt: &Hunt<'_, SpaceWar>, finding: Option<&Finding>, to: &Path) -> Result<(), Fault> {
    let shown = to.display();
    let Some(finding) = finding else {
        terminal::note(format_args!("{shown} is not written: there is no failure to cut out"));
        return Ok(());
    };
    terminal::note(match hunt.minimise(finding, to)? {
        Some(cut) => {
            let how = if cut.reproduces { "fails" } else { "did not, this time, fail" };
            let (first, last) = (cut.first_step, finding.step);
            format!("wrote {shown}, steps {first} to {last}, which {how} in the same way")
        }
        None => format!("{shown} is not written: step {} cannot be re-simulated", finding.step),
    });
    Ok(())
}
