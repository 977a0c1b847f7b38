//! The `diff` subcommand.

use std::path::PathBuf;

use crate::app::App;
use crate::error::Error;
use crate::{fog, terminal};
use clap::Args;
use phalanx_engine::files::Save;
use phalanx_engine::repair::differences;
use serde_json::{Value, json};

#[derive(Args)]
pub(crate) struct Diff {
    /// A save
    a: PathBuf,
    /// The save to compare it with
    b: PathBuf,
    /// List at most this many differences
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: usize,
    /// End standard output with one line of JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn diff<A: App>(app: &A, args: &Diff) -> Result<(), Error> {
    let game = app.game();
    let (a, b) = (Save::read(&game, &args.a)?, Save::read(&game, &args.b)?);
    fog::check_state(app, &a.frame, &args.a)?;
    fog::check_state(app, &b.frame, &args.b)?;
    let found = differences(&a.frame, &b.frame, args.limit);
    let host_differs = a.host != b.host;
    // A client's save lacks the host-only state, so only the synced state decides equality.
    let is_equal = found.count == 0;
    if args.json {
        let listed = found.first.iter().map(|difference| {
            json!({
                "path": difference.path.to_string(),
                "entity": difference.path.entity(),
                "field": difference.path.field().to_string(),
                "a": value_of(&difference.left),
                "b": value_of(&difference.right),
            })
        });
        terminal::say_json(&json!({
            "equal": is_equal,
            "count": found.count,
            "host_differs": host_differs,
            "differences": listed.collect::<Vec<_>>(),
        }))?;
    } else {
        found.first.iter().try_for_each(terminal::say)?;
        terminal::say(summary(found.count, found.first.len(), host_differs))?;
    }
    if is_equal {
        return Ok(());
    }
    Err(Error::Failed(format!("{} and {} differ", args.a.display(), args.b.display())))
}

fn summary(count: u64, listed: usize, host_differs: bool) -> String {
    const HOST: &str = "the host-only state (roster, queued commands and planners' memory)";
    let mut text = match count {
        0 if host_differs => return format!("the synced state is equal, but {HOST} differs"),
        0 => return "the saves are equal".into(),
        1 => "1 value differs".into(),
        _ => format!("{count} values differ"),
    };
    if (listed as u64) < count {
        text += &format!(", of which {listed} are listed (raise --limit for more)");
    }
    if host_differs {
        text += &format!("; {HOST} differs too");
    }
    text
}

/// Converts one side of a difference to JSON. Numbers and booleans keep their types, and a missing
/// value becomes null.
pub(super) fn value_of(text: &Option<String>) -> Value {
    let Some(text) = text else { return Value::Null };
    match serde_json::from_str(text) {
        Ok(value @ (Value::Number(_) | Value::Bool(_) | Value::String(_))) => value,
        _ => text.as_str().into(),
    }
}
