//! The `report` subcommand.

use crate::commands::args::Report;
use crate::error::Error;
use crate::storage::bundle::{Bundle, bundle};
use crate::terminal;
use phalanx_engine::Game;
use serde_json::json;

pub(crate) fn report<G: Game>(game: G, args: &Report) -> Result<(), Error> {
    let Bundle { report, replay, last_step } =
        bundle(game, args.replay.clone(), args.reports.as_deref())?;
    if args.common.json {
        let (report, replay) = (report.to_string_lossy(), replay.to_string_lossy());
        return terminal::say_json(
            &json!({ "report": report, "replay": replay, "step": last_step }),
        );
    }
    terminal::note(format_args!(
        "This holds the match up to step {last_step}, with its players' names and the build id, \
         and with no chat, address or path. Attach it to a bug report:"
    ));
    terminal::say(report.display())
}
