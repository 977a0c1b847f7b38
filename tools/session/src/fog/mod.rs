//! Keeping the tools to a player's fog while their match against other people is live.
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
use phalanx_engine::{Frame, GameCommand, Occupant};
use phalanx_sim::{FactionView, PlanetView, SpaceWar, World};

use crate::{Fault, home};

/// Why a tool shows less than usual, or nothing.
pub const REASON: &str = "it is of a match between opposed players that is still being played on \
    this machine";

/// A client notices that its host is lost after three seconds, and a host may restart sooner.
const WAIT_FOR_LOST_HOST: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(100);

/// How much may be shown of a file that is of a live match.
#[derive(Clone, Copy)]
pub struct Fog {
    /// The seat whose view may be shown. There is none if several seats are played on this machine
    /// and the file could be from any of them. Then only what every player knows may be shown.
    pub seat: Option<u16>,
}

impl Fog {
    /// The fog on a replay or a report, if there is any.
    pub fn on_replay(replay: &mut Replay<SpaceWar>) -> Result<Option<Self>, FileError> {
        let mut live = lock::live_matches();
        if live.is_empty() {
            return Ok(None);
        }
        let last_step = replay.info().last_step;
        let frame = replay.keyframe(last_step)?;
        // A young recording has only its first keyframe, from before anybody joined.
        let mut people = people_in(&frame);
        for step in frame.step() + 1..=last_step {
            for stamped in replay.turn(step)?.commands {
                if let GameCommand::Join { occupant: Occupant::Person(who), .. } = stamped.command {
                    people.insert(who);
                }
            }
        }
        live.retain(|it| it.includes(&frame, &people));
        Ok((!live.is_empty()).then(|| Self { seat: seat_of_reader(&live, replay.path()) }))
    }

    /// The faction whose view may be shown.
    pub fn faction(self, world: &World) -> Option<FactionView<'_>> {
        world.seats().nth(self.seat?.into())
    }

    /// Whether the ships at this planet may be shown.
    pub fn shows(self, world: &World, planet: PlanetView<'_>) -> bool {
        // Fog is worked out once a second, and a player's own ships do not wait for that.
        self.faction(world).is_some_and(|own| {
            planet.is_visible_to(own.key()) || planet.ships_of(own.key()).next().is_some()
        })
    }

    /// The state as a host that keeps secrets would stream it. It has only some of the ships.
    pub fn view(self, frame: &Frame<SpaceWar>) -> Result<Frame<SpaceWar>, Fault> {
        let (game, mut viewer) = (crate::game(), Viewer::default());
        (viewer.seat, viewer.is_last, viewer.may_rejoin) = (self.seat, true, true);
        let bytes = ViewEncoder::default().encode(&game, frame, &viewer, 1 << 20, Vec::new);
        let view = ViewDecoder::new(game.clone()).receive(&bytes)?;
        Ok(view.expect("a first view is coded against no other").frame(&game, 0))
    }
}

/// The error of a tool that cannot keep to the fog.
pub fn refusal(file: &Path) -> Fault {
    Fault::Finding(format!(
        "{}: {REASON}, and this would show what the fog hides; try again when the match has ended",
        file.display()
    ))
}

/// Refuses a state of a live match, which came from `file`.
pub fn check_state(frame: &Frame<SpaceWar>, file: &Path) -> Result<(), Fault> {
    if matches_of(frame).is_empty() { Ok(()) } else { Err(refusal(file)) }
}

/// Refuses a replay or a report of a live match. One that cannot be read is left for the caller to
/// explain.
pub fn check_replay(file: &Path) -> Result<(), Fault> {
    if lock::live_matches().is_empty() {
        return Ok(());
    }
    match Replay::open(crate::game(), file).and_then(|mut replay| Fog::on_replay(&mut replay)) {
        Ok(Some(_)) => Err(refusal(file)),
        Ok(None) | Err(_) => Ok(()),
    }
}

/// Reads a save to play on from. One of a live match is refused, unless that has lost its host.
pub(crate) fn read_save(game: &SpaceWar, file: &Path) -> Result<Save<SpaceWar>, Fault> {
    let (save, began) = (Save::read(game, file)?, Instant::now());
    loop {
        match matches_of(&save.frame).iter().map(|it| it.host).max() {
            None | Some(Host::Lost) => return Ok(save),
            Some(Host::Remote) if began.elapsed() < WAIT_FOR_LOST_HOST => std::thread::sleep(POLL),
            Some(_) => return Err(refusal(file)),
        }
    }
}

fn matches_of(frame: &Frame<SpaceWar>) -> Vec<LiveMatch> {
    let (mut live, people) = (lock::live_matches(), people_in(frame));
    live.retain(|it| it.includes(frame, &people));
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
