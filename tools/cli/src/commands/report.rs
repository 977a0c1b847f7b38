//! `phalanx report`.

use serde_json::json;

use super::replay::open;
use crate::args::Report;
use crate::exit::Exit;
use crate::{home, terminal};

pub(crate) fn report(args: &Report) -> Result<(), Exit> {
    let Some(source) = args.replay.clone().or_else(home::last_match) else {
        let shelf = home::replays();
        return Err(Exit::BadInput(format!(
            "{}: no match is recorded here; play one, or name a replay",
            shelf.folder().display()
        )));
    };
    let mut replay = open(&source)?;
    let (shelf, info) = (home::reports(args.reports.as_deref()), replay.info().clone());
    let path = shelf.new_path("match");
    let path =
        path.map_err(|error| Exit::BadInput(format!("{}: {error}", shelf.folder().display())))?;

    // Of a recording that is too large, the end is kept: that is where the trouble was.
    let share = (shelf.file_bytes() as f64 / info.bytes as f64).min(1.0);
    let from = info.last_step - ((info.last_step - info.first_step) as f64 * share) as u64;
    replay.copy_from(from, &[], &path)?;
    shelf.trim();

    if args.common.json {
        let (report, replay) = (path.to_string_lossy(), source.to_string_lossy());
        return terminal::say_json(
            &json!({ "report": report, "replay": replay, "step": info.last_step }),
        );
    }
    terminal::note(format_args!(
        "This holds the match up to step {}, with its log and build id. Attach it to a bug report:",
        info.last_step
    ));
    terminal::say(path.display())
}
