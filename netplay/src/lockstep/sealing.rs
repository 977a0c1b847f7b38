//! The host's cycle: take commands, seal a turn, and run it.

use phalanx_engine::{
    Game, GameCommand, Issuer, Refusal, Rejected, Sealed, StepClock, StepError, Stepped,
};

use super::message::ToClient;
use crate::Event;
use crate::api::MemberId;
use crate::shared::{Entry, HostCtx, Phase};

/// Queues a command from the host's own user.
pub(crate) fn issue_local<G: Game>(
    cx: &mut HostCtx<G>,
    command: GameCommand,
) -> Result<(), Refusal> {
    if !cx.is_on() {
        return Err(Refusal::new("the match is not taking commands"));
    }
    let Some(player) = cx.roster.local_player() else {
        return match command {
            GameCommand::Pause | GameCommand::Resume | GameCommand::Speed(_) => {
                cx.game.authority.issue(Issuer::Host, command).map(drop)
            }
            _ => Err(Refusal::new("a host with no seat can only pause, resume and set speed")),
        };
    };
    let seq = cx.game.authority.issue(Issuer::Player(player), command)?;
    // The wait for the start of the match is not command delay.
    if matches!(cx.phase, Phase::Running(_)) {
        cx.local.delays.player_issued(cx.now, seq);
    }
    Ok(())
}

/// Queues a remote member's command, or tells them why it is refused.
pub(crate) fn submit_remote<G: Game>(
    cx: &mut HostCtx<G>,
    id: MemberId,
    seq: u64,
    step: u64,
    command: GameCommand,
) {
    // A command that was on its way when the match ended is dropped.
    let (is_on, now) = (cx.is_on(), cx.now);
    let Some(Entry { player: Some(player), remote: Some(remote), .. }) =
        cx.roster.get_mut(id).filter(|_| is_on)
    else {
        return;
    };
    let is_allowed =
        remote.commands.spend(now, 1) && remote.command_bytes.spend(now, command.size());
    let submitted = match is_allowed {
        true => cx.game.authority.submit(*player, seq, step, command),
        false => Err(Refusal::new("you are sending commands too fast")),
    };
    if let Err(reason) = submitted {
        cx.send(id, &ToClient::Rejected { seq, reason });
    }
}

/// Starts the planners that are due, and queues what the finished ones have issued.
pub(crate) fn plan<G: Game>(cx: &mut HostCtx<G>) {
    let (local, asked) = (cx.roster.local_player(), cx.game.step() + cx.game.authority.horizon());
    for (issuer, seq) in cx.game.authority.plan() {
        match issuer {
            Issuer::Player(id) if Some(id) == local => cx.local.delays.player_issued(cx.now, seq),
            Issuer::Host => cx.local.delays.planner_issued(cx.now, asked),
            _ => {}
        }
    }
}

/// Decides the next turn, and logs it for sending.
pub(crate) fn seal<G: Game>(cx: &mut HostCtx<G>, clock: StepClock) {
    let has_remote_players =
        cx.roster.iter().any(|it| it.remote.is_some() && it.member.seat.is_some());
    cx.game.authority.set_solo(cx.roster.local.is_some() && !has_remote_players);
    cx.game.authority.set_rewind(cx.policy.rewinds);
    let Sealed { turn, rejected, .. } = cx.game.authority.seal();
    cx.game.log.push(cx.now, turn.clone());
    rejected.into_iter().for_each(|rejected| tell_issuer(cx, turn.step, rejected));
    if let Some(player) = cx.roster.local_player() {
        cx.local.delays.player_ran(cx.now, player, &turn);
    }
    for stamped in &turn.commands {
        if stamped.issuer == Issuer::Host && matches!(stamped.command, GameCommand::Play(_)) {
            cx.local.delays.planner_settled(turn.step, Some(cx.now));
        }
    }
    cx.phase = Phase::Sealed(clock, turn);
}

/// Runs the sealed turn, if there is one.
pub(crate) fn run_sealed<G: Game>(cx: &mut HostCtx<G>) -> Result<Option<Stepped<G>>, StepError> {
    let Phase::Sealed(clock, turn) = &mut cx.phase else { return Ok(None) };
    let (mut clock, stepped) = (*clock, cx.game.authority.step(std::mem::take(turn))?);
    clock.advance(cx.now, stepped.snapshot.step_period());
    cx.phase = Phase::Running(clock);
    cx.game.record(cx.now, &stepped, cx.policy.spectator_delay());
    Ok(Some(stepped))
}

/// Shows a step to the host's own user, and autosaves if that is due.
pub(crate) fn emit_step<G: Game>(cx: &mut HostCtx<G>, stepped: Stepped<G>) {
    // A lockstep client sees for itself which of its commands have failed.
    let local = cx.roster.local_player().map(Issuer::Player);
    let own = stepped.rejected.iter().filter(|rejected| Some(rejected.issuer) == local);
    cx.local.events.extend(own.map(|it| Event::Rejected { reason: it.reason.clone() }));
    cx.local.emit_step(cx.now, stepped);
    let ticks = u64::from(cx.local.profile.autosave_seconds) * u64::from(G::STEPS_PER_SECOND);
    if cx.game.latest().tick().saturating_sub(cx.game.saved_tick) >= ticks {
        cx.autosave();
    }
}

fn tell_issuer<G: Game>(cx: &mut HostCtx<G>, step: u64, rejected: Rejected) {
    let Rejected { issuer, seq, reason, .. } = rejected;
    let entry = cx.roster.iter().find(|entry| entry.player.map(Issuer::Player) == Some(issuer));
    match entry.map(|entry| entry.member.id) {
        Some(id) if Some(id) == cx.roster.local => cx.local.emit(Event::Rejected { reason }),
        Some(id) => cx.send(id, &ToClient::Rejected { seq, reason }),
        None => {
            if issuer == Issuer::Host {
                cx.local.delays.planner_settled(step, None);
            }
            tracing::debug!("a command from {issuer} was not admitted: {reason}");
        }
    }
}
