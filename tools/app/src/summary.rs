//! Printing a summary of a match's state, as text or as JSON.

use phalanx_engine::{Checksum, Frame, Game};
use serde_json::{Value, json};

use crate::app::{App, Summary};
use crate::error::Error;
use crate::{narration, terminal};

/// What every subcommand prints about the state that it ends with.
pub(crate) struct StateSummary {
    step: u64,
    seconds: u64,
    /// The state's checksum. A streamed view has none.
    checksum: Option<Checksum>,
    pub(crate) winner: Option<String>,
    game: Summary,
}

impl StateSummary {
    /// Summarises a state. Without a checksum, `frame` is treated as a streamed view.
    pub(crate) fn of<A: App>(app: &A, frame: &Frame<A::Game>, checksum: Option<Checksum>) -> Self {
        let game = app.summary(frame.world(), checksum.is_none());
        Self {
            step: frame.step(),
            seconds: narration::seconds::<A::Game>(frame.tick()),
            checksum,
            winner: app.game().winner(frame.world()),
            game: game.count("commands", frame.commands_run()),
        }
    }

    /// Summarises the view that a player had of a state with this checksum.
    pub(crate) fn of_view<A: App>(app: &A, view: &Frame<A::Game>, checksum: Checksum) -> Self {
        Self { checksum: Some(checksum), ..Self::of(app, view, None) }
    }

    /// Prints the summary with a subcommand's own details: the fields of `details`, or else `text`.
    pub(crate) fn print(self, json: bool, details: Value, text: &str) -> Result<(), Error> {
        let Self { step, seconds, checksum, winner, game } = self;
        let checksum = checksum.map(|it| it.to_string());
        if json {
            let own =
                json!({ "step": step, "seconds": seconds, "checksum": checksum, "winner": winner });
            let parts = [own.clone(), game.fields.into(), details, own];
            let fields = parts.into_iter().flat_map(|part| match part {
                Value::Object(fields) => fields,
                _ => serde_json::Map::new(),
            });
            // The standard fields come first, and no field of the game's can replace one.
            return terminal::say_json(&serde_json::Map::from_iter(fields));
        }
        let check = checksum.map_or("as streamed".into(), |it| format!("checksum {it}"));
        let count = |(name, count): &(String, u64)| format!("{} {count}", name.replace('_', " "));
        let counts = Vec::from_iter(game.counts.iter().map(count)).join(", ");
        let table = game.text.map(|table| format!("{table}\n\n")).unwrap_or_default();
        let result = winner.map_or("nobody has won".into(), |winner| format!("{winner} won"));
        let clock = narration::clock(seconds);
        terminal::say(format_args!(
            "step {step}, {check}\n{counts}\n{text}\n\n{table}{result} after {clock}"
        ))
    }
}
