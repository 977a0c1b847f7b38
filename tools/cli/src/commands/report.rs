//! `phalanx report`.

use phalanx_session::{Bundle, Fault, bundle, terminal};
use serde_json::json;

use crate::args::Report;

pub(crate) fn report(args: &Report) -> Result<(), Fault> {
    let Bundle { report, replay, last_step } =
        bundle(args.replay.clone(), args.reports.as_deref())?;
    if args.common.json {
        let (report, replay) = (report.to_string_lossy(), replay.to_string_lossy());
        return terminal::say_json(
            &json!({ "report": report, "replay": replay, "step": last_step }),
        );
    }
    terminal::note(format_args!(
        "This holds the match up to step {last_step}, with its players' names and the build id, and \
         with no chat, address or path. Attach it to a bug report:"
    ));
    terminal::say(report.display())
}
