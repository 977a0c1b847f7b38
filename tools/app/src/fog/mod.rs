//! Stopping the tools from showing what a player's fog of war hides, while that player's match
//! against other people is live.
//!
//! A lockstep peer's recordings, saves and reports hold the whole state. So its session publishes a
//! locked file that describes the match, and each tool asks here before it shows a state. The match
//! is recognised by the state itself, which covers copies and renamed files too.

mod live_match;
mod lock;

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

pub use live_match::opposed_seat;
use live_match::{Host, LiveMatch, people_in};
pub(crate) use lock::Publisher;
use phalanx_engine::files::{FileError, Replay, Save};
use phalanx_engine::view::{ViewDecoder, ViewEncoder, Viewer};
use phalanx_engine::{Frame, Game, GameCommand, Occupant};

use crate::app::{App, Fog};
use crate::error::Error;
use crate::storage::home;

/// Why a tool shows less than usual, or nothing.
pub(crate) const REASON: &str = "it belongs to a match between opposed players that is still \
    being played on this machine, or was left in the last ten minutes";

/// How long to wait for a local client to notice that its host is lost. That takes it three
/// seconds, and the host may be restarted sooner.
const WAIT_FOR_LOST_HOST: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(100);

/// Returns the fog that applies to a replay or a report, or `None` if its match is not live.
pub fn on_replay<A: App>(app: &A, replay: &mut Replay<A::Game>) -> Result<Option<Fog>, FileError> {
    let mut live = lock::live_matches();
    if live.is_empty() {
        return Ok(None);
    }
    let last_step = replay.info().last_step;
    let frame = replay.keyframe(last_step)?;
    // A short recording has only its first keyframe, which is from before anybody joined.
    let mut people = people_in(&frame);
    for step in frame.step() + 1..=last_step {
        for stamped in replay.turn(step)?.commands {
            if let GameCommand::Join { occupant: Occupant::Person(who), .. } = stamped.command {
                people.insert(who);
            }
        }
    }
    live.retain(|it| it.includes(app, &frame, &people));
    Ok((!live.is_empty()).then(|| Fog { seat: seat_of_reader(&live, replay.path()) }))
}

/// Returns the state as a `--stream-only` host would send it to the fog's seat. It has only some of
/// the units.
pub(crate) fn view<G: Game>(game: G, fog: Fog, frame: &Frame<G>) -> Result<Frame<G>, Error> {
    let mut viewer = Viewer::default();
    (viewer.seat, viewer.is_last, viewer.may_rejoin) = (fog.seat, true, true);
    let bytes = ViewEncoder::default().encode(&game, frame, &viewer, 1 << 20, Vec::new);
    let view = ViewDecoder::new(game.clone()).receive(&bytes)?;
    Ok(view.expect("a first view is coded against no other").frame(&game, 0))
}

/// Returns the error for a tool that would have to show what the fog hides in `file`.
pub fn refusal(file: &Path) -> Error {
    Error::Failed(format!(
        "{}: {REASON}, and this would show what the fog hides; try again when the match has ended",
        file.display()
    ))
}

/// Fails if `frame`, which was read from `file`, belongs to a live match.
pub(crate) fn check_state<A: App>(
    app: &A,
    frame: &Frame<A::Game>,
    file: &Path,
) -> Result<(), Error> {
    if matches_of(app, frame).is_empty() { Ok(()) } else { Err(refusal(file)) }
}

/// Fails if a replay or a report belongs to a live match. An unreadable file passes, so that the
/// caller reports why it cannot be read.
pub fn check_replay(app: &impl App, file: &Path) -> Result<(), Error> {
    if lock::live_matches().is_empty() {
        return Ok(());
    }
    match Replay::open(app.game(), file).and_then(|mut replay| on_replay(app, &mut replay)) {
        Ok(Some(_)) => Err(refusal(file)),
        Ok(None) | Err(_) => Ok(()),
    }
}

/// Reads a save in order to continue it. A save of a live match is refused, unless that match has
/// lost its host.
pub(crate) fn read_save<A: App>(app: &A, file: &Path) -> Result<Save<A::Game>, Error> {
    let (save, began) = (Save::read(&app.live_game(), file)?, Instant::now());
    loop {
        match matches_of(app, &save.frame).iter().map(|it| it.host).max() {
            None | Some(Host::Lost) => return Ok(save),
            Some(Host::Remote) if began.elapsed() < WAIT_FOR_LOST_HOST => std::thread::sleep(POLL),
            Some(_) => return Err(refusal(file)),
        }
    }
}

fn matches_of<A: App>(app: &A, frame: &Frame<A::Game>) -> Vec<LiveMatch> {
    let (mut live, people) = (lock::live_matches(), people_in(frame));
    live.retain(|it| it.includes(app, frame, &people));
    live
}

/// With several players on one machine, a file belongs to the one who is recording it, or else to
/// the one who uses this data folder.
fn seat_of_reader(live: &[LiveMatch], file: &Path) -> Option<u16> {
    let is_same =
        |a: &Path, b: &Path| a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b));
    let seats = |is_wanted: &dyn Fn(&LiveMatch) -> bool| {
        BTreeSet::from_iter(live.iter().filter(|it| is_wanted(it)).map(|it| it.seat))
    };
    let candidates = [
        seats(&|it| it.recording.as_ref().is_some_and(|own| is_same(own.as_ref(), file))),
        seats(&|it| is_same(it.data_folder.as_ref(), &home::folder())),
        seats(&|_| true),
    ];
    let nearest = candidates.into_iter().find(|seats| !seats.is_empty())?;
    nearest.first().copied().filter(|_| nearest.len() == 1)
}
