//! Running a turn's commands.

use super::{Scope, Trace};
use crate::{
    CommandCtx, Frame, Game, GameCommand, Issuer, Origin, Player, Refusal, Rejected, Stamped,
    State, Turn,
};

/// Runs each command that has not run before, and returns those that were refused.
pub(super) fn turn<G: Game>(
    game: &G,
    frame: &mut Frame<G>,
    turn: &Turn,
    trace: &Trace<'_>,
) -> Vec<Rejected> {
    let mut rejected = Vec::new();
    for (index, stamped) in turn.commands.iter().enumerate() {
        let writer = format_args!("command {} of the turn, from {}", index + 1, stamped.issuer);
        let done = trace.writing(writer, Scope::Frame, frame, |frame| {
            // The host has already reported why it voided a request.
            if mark_as_run(frame, stamped) && stamped.command != GameCommand::Void {
                command(game, frame, stamped, index)?;
                frame.commands_run += 1;
            }
            Ok(())
        });
        if let Err(reason) = done {
            rejected.push(Rejected { issuer: stamped.issuer, seq: stamped.seq, reason });
        }
    }
    rejected
}

/// Records that a command has had its turn. False if it already has.
fn mark_as_run<G: Game>(frame: &mut Frame<G>, stamped: &Stamped) -> bool {
    let last = match stamped.issuer {
        Issuer::Request => return frame.requests.remove(&stamped.seq).is_some(),
        Issuer::Host => &mut frame.host_seq,
        Issuer::Player(id) => match frame.players.get_mut(&id) {
            Some(player) => &mut player.last_seq,
            None => return false,
        },
    };
    let fresh = stamped.seq > *last;
    *last = stamped.seq.max(*last);
    fresh
}

/// On whose behalf this issuer acts. `seat` is a player's.
pub(crate) fn origin_of(issuer: Issuer, seat: Option<u16>) -> Result<Origin, Refusal> {
    match issuer {
        Issuer::Host => Ok(Origin::Planner),
        Issuer::Request => Ok(Origin::Simulation),
        Issuer::Player(_) => {
            seat.map(Origin::Seat).ok_or_else(|| Refusal::new("a spectator cannot give commands"))
        }
    }
}

fn command<G: Game>(
    game: &G,
    frame: &mut Frame<G>,
    stamped: &Stamped,
    index: usize,
) -> Result<(), Refusal> {
    let seat = match stamped.issuer {
        Issuer::Player(id) => frame.players[&id].seat,
        Issuer::Host | Issuer::Request => None,
    };
    let origin = origin_of(stamped.issuer, seat)?;
    match &stamped.command {
        GameCommand::Play(bytes) => {
            let keys = stamped.keys;
            if keys.count > 0 {
                let end =
                    keys.first.checked_add(keys.count).filter(|_| keys.first >= frame.next_key);
                frame.next_key = end.ok_or_else(|| Refusal::new("its keys are already used"))?;
            }
            let mut cx = CommandCtx::new(frame, origin, keys, index);
            game.execute(&mut cx, &mut frame.world, G::Command::from_bytes(bytes)?)?;
        }
        GameCommand::Pause => frame.paused = true,
        GameCommand::Resume => frame.paused = false,
        GameCommand::Speed(speed) => frame.speed = *speed,
        GameCommand::Join { .. } | GameCommand::Leave(_) if stamped.issuer != Issuer::Host => {
            return Err(Refusal::new("only the host seats players"));
        }
        GameCommand::Join { player, name, seat } => {
            frame.players.insert(*player, Player { name: name.clone(), seat: *seat, last_seq: 0 });
            frame.next_player = frame.next_player.max(player.0.saturating_add(1));
            seat.iter().for_each(|&seat| game.seated(&mut frame.world, seat));
        }
        GameCommand::Leave(player) => drop(frame.players.remove(player)),
        GameCommand::Void => {}
    }
    Ok(())
}
