//! Running a turn's commands.

use std::fmt;

use super::{Scope, Trace};
use crate::state::Value;
use crate::{
    CommandCtx, Frame, Game, GameCommand, Issuer, Occupant, Origin, Player, PlayerId, Refusal,
    Rejected, State, Turn, TurnCommand,
};

/// Runs each command that has not run before, and returns those that were refused.
pub(super) fn turn<G: Game>(
    game: &G,
    frame: &mut Frame<G>,
    turn: &Turn,
    trace: &Trace<'_>,
) -> Vec<Rejected> {
    let mut rejected = Vec::new();
    for (index, entry) in turn.commands.iter().enumerate() {
        let writer = fmt::from_fn(|f| {
            write!(f, "command {} of the turn, from {}", index + 1, entry.issuer)?;
            variant_of::<G>(&entry.command).iter().try_for_each(|name| write!(f, " ({name})"))
        });
        let done = trace.writing(writer, Scope::Frame, frame, |frame| {
            // The host has already reported why it voided a request.
            if mark_as_run(frame, entry) && entry.command != GameCommand::Void {
                command(game, frame, entry, index)?;
                frame.commands_run += 1;
            }
            Ok(())
        });
        if let Err(reason) = done {
            rejected.push(Rejected { issuer: entry.issuer, seq: entry.seq, reason });
        }
    }
    rejected
}

/// Names a game's command by its variant, and by that of the first enum among its fields.
fn variant_of<G: Game>(command: &GameCommand) -> Option<String> {
    let value = Value::from_bytes(command.payload()?, &G::Command::schema()).ok()?;
    let Value::Variant(name, payload) = value else { return None };
    let Some(Value::Record(fields)) = payload.as_deref() else { return Some(name) };
    let inner = fields.iter().find_map(|(_, field)| match field {
        Value::Variant(inner, _) => Some(format!("{name} {inner}")),
        _ => None,
    });
    inner.or(Some(name))
}

/// Passes each of a turn's commands to [`Game::admit`] again, and discards the results.
pub(super) fn dry_admit<G: Game>(game: &G, frame: &Frame<G>, turn: &Turn) {
    for entry in &turn.commands {
        if let Ok(origin) = origin_in(frame, entry)
            && let Some(Ok(command)) = entry.command.payload().map(G::Command::from_bytes)
        {
            drop(game.admit(&frame.world, origin, command));
        }
    }
}

/// Records that a command has run. Returns false if it had already run.
fn mark_as_run<G: Game>(frame: &mut Frame<G>, entry: &TurnCommand) -> bool {
    let last = match entry.issuer {
        Issuer::Request => return frame.requests.remove(&entry.seq).is_some(),
        Issuer::Host => &mut frame.host_seq,
        Issuer::Player(id) => match frame.players.get_mut(&id) {
            Some(player) => &mut player.last_seq,
            None => return false,
        },
    };
    let fresh = entry.seq > *last;
    *last = entry.seq.max(*last);
    fresh
}

/// Determines on whose behalf a command runs. `player` is the issuer, if the issuer is a player.
pub(crate) fn origin_of(
    issuer: Issuer,
    player: Option<&Player>,
    command: &GameCommand,
) -> Result<Origin, Refusal> {
    let asked = if let GameCommand::PlayFor(seat, _) = command { Some(*seat) } else { None };
    match (issuer, player) {
        (Issuer::Host, _) => Ok(Origin::Planner),
        (Issuer::Request, _) => Ok(Origin::Simulation),
        (Issuer::Player(_), Some(player)) => player.seat_for(asked).map(Origin::Seat),
        (Issuer::Player(_), None) => Err(Refusal::not_permitted("you are not in the match")),
    }
}

fn origin_in<G: Game>(frame: &Frame<G>, entry: &TurnCommand) -> Result<Origin, Refusal> {
    let player = match entry.issuer {
        Issuer::Player(id) => frame.players.get(&id),
        Issuer::Host | Issuer::Request => None,
    };
    origin_of(entry.issuer, player, &entry.command)
}

fn command<G: Game>(
    game: &G,
    frame: &mut Frame<G>,
    entry: &TurnCommand,
    index: usize,
) -> Result<(), Refusal> {
    let origin = origin_in(frame, entry)?;
    match &entry.command {
        GameCommand::Play(bytes) | GameCommand::PlayFor(_, bytes) => {
            let keys = entry.keys;
            if keys.count > 0 {
                let end =
                    keys.first.checked_add(keys.count).filter(|_| keys.first >= frame.next_key);
                frame.next_key = end.ok_or_else(|| {
                    Refusal::invalid("the command's entity keys are already in use")
                })?;
            }
            let mut cx = CommandCtx::new(frame, origin, keys, index);
            game.execute(&mut cx, &mut frame.world, G::Command::from_bytes(bytes)?)?;
        }
        GameCommand::Pause => frame.paused = true,
        GameCommand::Resume => frame.paused = false,
        GameCommand::Speed(speed) => frame.speed = *speed,
        GameCommand::Join { .. } | GameCommand::Leave(_) | GameCommand::Reseat { .. }
            if entry.issuer != Issuer::Host =>
        {
            return Err(Refusal::not_permitted("only the host can add, reseat or remove a player"));
        }
        GameCommand::Join { player, name, seat, occupant } => {
            frame.players.insert(*player, Player::new(name.clone(), *seat, *occupant));
            frame.next_player = frame.next_player.max(player.0.saturating_add(1));
            take_seats(game, frame, *player);
        }
        GameCommand::Reseat { player, seat, lent } => {
            let known = frame.players.get_mut(player);
            let known =
                known.ok_or_else(|| Refusal::not_found("that player is not in the match"))?;
            (known.seat, known.lent) = (*seat, lent.clone());
            take_seats(game, frame, *player);
        }
        GameCommand::Leave(player) => drop(frame.players.remove(player)),
        GameCommand::Void => {}
    }
    Ok(())
}

fn take_seats<G: Game>(game: &G, frame: &mut Frame<G>, id: PlayerId) {
    let Player { seat, occupant, lent, .. } = &frame.players[&id];
    seat.iter().chain(lent).for_each(|&seat| game.seated(&mut frame.world, seat));
    if let (&Occupant::Person(person), &Some(seat)) = (occupant, seat) {
        frame.claim(person, seat);
    }
}
