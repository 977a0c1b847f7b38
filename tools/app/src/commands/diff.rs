//! The `diff` subcommand.

use std::path::{Path, PathBuf};

use crate::app::App;
use crate::error::Error;
use crate::{fog, terminal};
use clap::Args;
use phalanx_engine::Game;
use phalanx_engine::files::{FileKind, Note, Replay, Save};
use phalanx_engine::repair::differences;
use serde_json::{Value, json};

#[derive(Args)]
pub(crate) struct Diff {
    /// A save, or a report or a replay
    a: PathBuf,
    /// The file of the same kind to compare it with
    b: PathBuf,
    /// List at most this many differences
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: usize,
    /// Also show both states side by side in the window, with what differs marked
    #[arg(long)]
    window: bool,
    /// End standard output with one line of JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn diff<A: App>(app: &A, args: &Diff) -> Result<(), Error> {
    let has_replays = [&args.a, &args.b].map(|it| FileKind::of(it)) == [Some(FileKind::Replay); 2];
    let [(a, a_name), (b, b_name)] = match has_replays {
        true => last_shared_keyframes(app, &args.a, &args.b)?,
        false => [read_save(app, &args.a)?, read_save(app, &args.b)?],
    };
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
            "step": has_replays.then(|| a.frame.step()),
            "count": found.count,
            "host_differs": host_differs,
            "differences": listed.collect::<Vec<_>>(),
        }))?;
    } else {
        if has_replays {
            let step = a.frame.step();
            terminal::say(format_args!(
                "{a_name} against {b_name}, on step {step}, which is the last state that both files hold"
            ))?;
        }
        found.first.iter().try_for_each(terminal::say)?;
        terminal::say(summary(found.count, found.first.len(), host_differs))?;
    }
    if args.window {
        terminal::catch_interrupts();
        let window = super::live::window(app).map_err(|why| Error::Failed(why.into()))?;
        let sides = [(a_name, a.frame.into()), (b_name, b.frame.into())];
        window.compare(sides).map_err(Error::Failed)?;
    }
    if is_equal {
        return Ok(());
    }
    Err(Error::Failed(format!("{} and {} differ", args.a.display(), args.b.display())))
}

/// A state, and what to call it.
type Named<A> = (Save<<A as App>::Game>, String);

fn read_save<A: App>(app: &A, file: &Path) -> Result<Named<A>, Error> {
    let save = Save::read(&app.game(), file)?;
    fog::check_state(app, &save.frame, file).map(|()| (save, file.display().to_string()))
}

/// Returns each file's own state of the last step for which both have a keyframe. In the two
/// reports of one desync, that is the step on which the peers first differ.
fn last_shared_keyframes<A: App>(app: &A, a: &Path, b: &Path) -> Result<[Named<A>; 2], Error> {
    [a, b].into_iter().try_for_each(|file| fog::check_replay(app, file))?;
    let (mut first, mut second) = (Replay::open(app.game(), a)?, Replay::open(app.game(), b)?);
    let shared = first.info().keyframes.iter().rfind(|it| second.info().keyframes.contains(it));
    let Some(&step) = shared else {
        let cause = format!("it has no keyframe of the same step as {}", b.display());
        return Err(Error::bad_file(a, cause));
    };
    let named = |replay: &mut Replay<A::Game>| {
        let name = author_of(replay).unwrap_or_else(|| replay.path().display().to_string());
        replay.keyframe(step).map(|frame| (frame.into(), name))
    };
    Ok([named(&mut first)?, named(&mut second)?])
}

/// Returns which peer of a desync wrote this report, going by the checksum that it recorded.
fn author_of<G: Game>(replay: &Replay<G>) -> Option<String> {
    replay.notes().iter().find_map(|note| {
        let Note::Desync(desync) = note else { return None };
        match replay.recorded(desync.first_step)?.own_checksum {
            own if own == desync.host.checksum => Some("the host".into()),
            own if own == desync.client.checksum => {
                Some(format!("the client {}", desync.client.name))
            }
            _ => None,
        }
    })
}

fn summary(count: u64, listed: usize, host_differs: bool) -> String {
    const HOST: &str = "the host-only state (roster, queued commands and planners' memory)";
    let mut text = match count {
        0 if host_differs => return format!("the synced state is equal, but {HOST} differs"),
        0 => return "the states are equal".into(),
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
