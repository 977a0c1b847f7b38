//! Doing with a file all that its reader may do.

use std::fs;
use std::path::Path;

use phalanx_engine::files::{FileError, FileKind, Note, Problem, Replay, Save};
use phalanx_engine::{Authority, Frame, Game, Pace, Turn, Workers};
use phalanx_factions::{Bot, base_game, host_planners};
use phalanx_sim::SpaceWar;

/// Enough for the commands in a save's queue to run, and for those that planners then give.
pub(super) const STEPS: u64 = 6;

/// A command of a few bytes may rightly make millions of ships, which would take a trial seconds.
/// Each needs a key, so a turn says beforehand how many it can make.
const MAX_KEYS: u64 = 2000;

/// How far a file got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// It, or a state in it, was refused with an error.
    Refused,
    /// It opened, and asks for too many ships to be played here.
    Opened,
    /// It was played to the end.
    Played,
}

/// Reads a file and uses it.
///
/// # Panics
/// If a step panics, or gives a world that the game would refuse.
pub fn try_out(kind: FileKind, file: &[u8], workers: &Workers) -> Reach {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let path = folder.path().join("file");
    fs::write(&path, file).expect("the file is written");
    let tried = if kind == FileKind::Save { save(&path, workers) } else { replay(&path, workers) };
    tried.unwrap_or_else(|error| {
        let message = error.to_string();
        assert!(!matches!(error.problem, Problem::Step(_)), "{message}");
        Reach::Refused
    })
}

fn save(path: &Path, workers: &Workers) -> Result<Reach, FileError> {
    let game = base_game();
    let save = Save::read(&game, path)?;
    let has_seats = !game.seats(save.frame.world()).is_empty();
    let mut host = Authority::new(game.clone(), save, workers.clone(), Pace::Inline);
    host_planners(&game).into_iter().for_each(|planner| host.add_planner(planner));
    if has_seats {
        let player = host.join("bot", Some(0));
        host.add_bot(player, Box::new(Bot::new(0)));
    }
    let mut keys = 0;
    for _ in 0..STEPS {
        host.plan();
        let turn = host.seal().turn;
        keys += keys_of(&turn);
        if keys > MAX_KEYS {
            return Ok(Reach::Opened);
        }
        host.step(turn).unwrap_or_else(|error| panic!("{error}"));
    }
    inspect(&game, &host.save().frame);
    Ok(Reach::Played)
}

fn replay(path: &Path, workers: &Workers) -> Result<Reach, FileError> {
    let game = base_game();
    let mut replay = Replay::open(game.clone(), path)?;
    let (first, last) = (replay.info().first_step, replay.info().last_step);
    let middle = first.midpoint(last);

    let copy = path.with_extension("copy");
    replay.copy_from(last, &[Note::Log("a copy".into())], &copy)?;
    let copied = Replay::open(game.clone(), &copy).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!((copied.info().last_step, copied.info().checksum), (last, replay.info().checksum));

    let mut keys = 0;
    for step in (first..=last).skip(1) {
        keys += keys_of(&replay.turn(step)?);
    }
    if keys > MAX_KEYS {
        return Ok(Reach::Opened);
    }

    let mut playback = replay.play_near(first, workers.clone())?;
    let mut halfway = playback.simulation().checksum();
    while playback.advance()? {
        if playback.simulation().snapshot().step() == middle {
            halfway = playback.simulation().checksum();
        }
    }
    assert_eq!(playback.simulation().snapshot().step(), last);
    inspect(&game, playback.simulation().snapshot());
    let is_verified = playback.divergence().is_none() && !replay.has_older_rules();

    let sought = replay.seek(middle, workers.clone())?;
    assert_eq!(sought.simulation().snapshot().step(), middle);
    assert!(!is_verified || sought.simulation().checksum() == halfway, "a seek differs from play");
    Ok(Reach::Played)
}

fn keys_of(turn: &Turn) -> u64 {
    turn.commands.iter().map(|command| u64::from(command.keys.count)).sum()
}

/// A few steps speak for all that would follow only if they end in a world that is still valid.
fn inspect(game: &SpaceWar, frame: &Frame<SpaceWar>) {
    // A forged count may start just under its limit and pass it. The limit is far from overflow.
    const COUNTS: [&str; 2] =
        ["a match total is too large", "its count of lost ships is too large"];
    if let Err(refusal) = game.validate(frame.world()) {
        let is_a_count = COUNTS.iter().any(|count| refusal.to_string().ends_with(count));
        assert!(is_a_count, "play has led to a world that is refused: {refusal}");
    }
    if let Some(seat) = frame.world().seats().next() {
        game.notifications(frame, seat.key());
    }
}
