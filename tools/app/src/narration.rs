//! Text that describes the lobby and the network's events to a player.

use std::fmt::Display;

use phalanx_engine::{Frame, Game, GameCommand, Issuer, Refusal, Turn};
use phalanx_netplay::{Condition, Event, LinkStats, Lobby, Member, Stage, Stats};

use crate::app::App;
use crate::program;

/// Converts a tick to whole seconds of game time.
pub fn seconds<G: Game>(tick: u64) -> u64 {
    tick / u64::from(G::STEPS_PER_SECOND)
}

/// Formats a time as minutes and seconds, such as `1:05`.
pub fn clock(seconds: u64) -> String {
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

/// Prefixes a line with the game time at `tick`.
pub fn with_clock<G: Game>(tick: u64, line: impl Display) -> String {
    format!("{}  {line}", clock(seconds::<G>(tick)))
}

/// Returns the line that tells a player why their command was refused.
pub(crate) fn refusal<G: Game>(tick: u64, reason: &Refusal) -> String {
    with_clock::<G>(tick, format_args!("your command was refused: {reason}"))
}

/// Returns the text to show for an event, if any. `before` and `latest` are the lobby and the state
/// from before the event.
pub(crate) fn event<A: App>(
    event: &Event<A::Game>,
    before: &Lobby,
    latest: Option<&Frame<A::Game>>,
) -> Option<String> {
    let role =
        |seat: &Option<u16>| match seat.map(|seat| (seat, before.seats.get(usize::from(seat)))) {
            Some((_, Some(seat))) => format!("as {}", seat.name),
            Some((seat, None)) => format!("in seat {}", u32::from(seat) + 1),
            None => "with no seat".into(),
        };
    Some(match event {
        Event::Lobby(now) if now.stage == Stage::Lobby && now.waits_for_start => {
            Some(lobby(now)).filter(|shown| *shown != lobby(before))?
        }
        Event::Lobby(now)
            if now.stage == Stage::Lobby
                && (before.stage != now.stage || before.seats.is_empty()) =>
        {
            let scenario = Some(&now.settings.scenario).filter(|it| !it.is_empty())?;
            format!("in the lobby for {scenario}")
        }
        Event::Lobby(now) if now.stage == Stage::Playing => {
            let has_moved =
                |it: &&Member| before.member(&it.name).is_some_and(|was| was.seat != it.seat);
            let moved = now.members.iter().filter(has_moved);
            lines(moved.map(|it| format!("{} goes on {role}", it.name, role = role(&it.seat))))?
        }
        Event::Stepped(stepped) => pace_changes(&stepped.turn, &stepped.snapshot)?,
        Event::PartialTurn(turn) => pace_changes(turn, latest?)?,
        Event::Streaming { name, reason, .. } => {
            format!("the match is streamed to {name} from now on: {reason}")
        }
        Event::Loaded { snapshot, seat, is_view, .. } => {
            let how = if *is_view { ", streaming" } else { "" };
            let (title, step) = (A::title(snapshot.world()), snapshot.step());
            format!("in {title:?} from step {step}, {}{how}", role(seat))
        }
        Event::Skipped { steps, snapshot, .. } => format!(
            "this machine fell too far behind, and skips {} steps to step {}",
            steps.len(),
            snapshot.step()
        ),
        Event::Reloaded { snapshot, .. } => {
            format!("going on from the host's step {}", snapshot.step())
        }
        Event::Joined { name, seat, .. } => format!("{name} joins {role}", role = role(seat)),
        Event::Left { name, fault: None, .. } => format!("{name} leaves"),
        Event::Left { name, fault: Some(fault), .. } => format!("{name} is gone: {fault}"),
        Event::Watchdog { name, condition, .. } => match condition {
            Condition::Slow => format!("{name} is not keeping up"),
            Condition::Silent => format!("{name} has gone silent"),
            Condition::Away => format!("{name} has dropped out; their place is kept"),
            _ => format!("{name} has caught up"),
        },
        Event::Chat { name, text, to_team, .. } => {
            format!("<{name}>{} {text}", if *to_team { " (team)" } else { "" })
        }
        Event::Reconnecting => {
            "the host is not answering; looking for it, or for a successor".into()
        }
        Event::NoHostFound => {
            "there is still no host, and the search goes on. At a console, /quit gives up; unless \
             you stream, /save keeps the match, and /alone hosts it from here"
                .into()
        }
        Event::Reconnected => "the host is back".into(),
        Event::NewHost { is_local: true, .. } => "you are the host now".into(),
        Event::NewHost { name, address: Some(at), .. } => {
            format!("{name} is the host now, at {at}")
        }
        Event::NewHost { name, .. } => format!("{name} is the host now"),
        Event::Isolation { is_isolated: true, is_local: true, .. } => {
            "this host is alone: it has lost enough players for them to have gone on without it. \
             It looks for them, and until they are back it has no result of the shared match. At a \
             console, /alone goes on as a match of its own"
                .into()
        }
        Event::Isolation { is_isolated: true, .. } => {
            "the host has lost enough players for them to have gone on without it; until they are \
             back, this match has no result"
                .into()
        }
        Event::Isolation { .. } => "the host no longer waits for lost players".into(),
        Event::CallerRefused { address, .. } => format!(
            "a caller from {address} was refused, because that is no private network; to let such \
             callers in, host with --invite, --password or --public"
        ),
        Event::Banned(ban) => format!("{} is banned", ban.name),
        Event::Unbanned(ban) => format!("the ban on {} is lifted", ban.name),
        Event::HostRepaired { step, .. } => format!(
            "desync: the host's own state was wrong from step {step}; it has re-simulated and \
             repaired itself"
        ),
        // `HostRepaired` has already described a host's repair of its own state.
        Event::Repaired { bytes: 0, .. } => return None,
        Event::Desync { name, step, expected, actual, .. } => {
            format!("desync: on step {step}, {name} has checksum {actual} and the host {expected}")
        }
        Event::Repaired { name, step, bytes, .. } => {
            format!("{name} is repaired: step {step} is patched, for {bytes} bytes")
        }
        Event::KeepsDiverging { name, field, .. } => format!(
            "{name} keeps diverging{}, so fewer repairs will be made or shown; \
             {} on a report can say why",
            field.as_ref().map(|field| format!(" at {field}")).unwrap_or_default(),
            program::command("hunt")
        ),
        Event::Agreed { name, step, .. } => {
            format!("{name} agrees with the host again from step {step}")
        }
        Event::Rejected { reason, .. } => refusal::<A::Game>(latest.map_or(0, Frame::tick), reason),
        Event::Denied { reason, .. } => format!("that was refused: {reason}"),
        _ => return None,
    })
}

/// Rewords the events whose text names a step, for players. A step counts on during a pause, so it
/// does not match their clock.
pub(crate) fn in_game_time<G: Game>(event: &Event<G>) -> Option<String> {
    let time = |frame: &Frame<G>| clock(seconds::<G>(frame.tick()));
    Some(match event {
        Event::Skipped { snapshot, .. } => {
            format!("this machine fell too far behind, and skips to {}", time(snapshot))
        }
        Event::Reloaded { snapshot, .. } => {
            format!("going on from the host's state at {}", time(snapshot))
        }
        Event::HostRepaired { .. } => {
            "desync: the host's own state was wrong, and it has repaired itself".into()
        }
        Event::Desync { name, .. } => format!("desync: {name} differs from the host"),
        Event::Repaired { name, .. } => format!("{name} is repaired"),
        Event::Agreed { name, .. } => format!("{name} agrees with the host again"),
        _ => return None,
    })
}

/// Whether an event is logged as a warning.
pub(crate) fn is_warning<G: Game>(event: &Event<G>) -> bool {
    match event {
        Event::Watchdog { condition, .. } => *condition != Condition::Fine,
        Event::Left { fault, .. } => fault.is_some(),
        Event::Desync { .. } | Event::KeepsDiverging { .. } | Event::Streaming { .. } => true,
        Event::Reconnecting | Event::NoHostFound | Event::Skipped { .. } => true,
        Event::HostRepaired { .. } | Event::CallerRefused { .. } => true,
        Event::Isolation { is_isolated, .. } => *is_isolated,
        _ => false,
    }
}

/// Describes the pauses, resumptions and speed changes in a turn.
fn pace_changes<G: Game>(turn: &Turn, frame: &Frame<G>) -> Option<String> {
    lines(turn.commands.iter().filter_map(|stamped| {
        let name = match stamped.issuer {
            Issuer::Player(id) => &frame.players().get(&id)?.name,
            _ => "the host",
        };
        match stamped.command {
            GameCommand::Pause => Some(format!("{name} pauses the match")),
            GameCommand::Resume => Some(format!("{name} resumes the match")),
            GameCommand::Speed(speed) => {
                Some(format!("{name} sets the speed to {}", f64::from(speed.percent()) / 100.0))
            }
            _ => None,
        }
    }))
}

fn lines(all: impl Iterator<Item = String>) -> Option<String> {
    all.reduce(|text, line| format!("{text}\n{line}"))
}

/// Describes a peer's connection to its host. On a host, it also describes each member's.
pub(crate) fn link(stats: &Stats) -> String {
    let Stats { round_trip_ms, buffer_ms, horizon_ms, stalled_ms, reconnects, .. } = stats;
    let members = stats.links.iter().map(|LinkStats { name, round_trip_ms, behind_ms, .. }| {
        format!("\n  {name}: round trip {round_trip_ms} ms, {behind_ms} ms behind")
    });
    format!(
        "round trip {round_trip_ms} ms, buffer {buffer_ms} ms, horizon {horizon_ms} ms, \
         stalled {stalled_ms} ms, reconnects {reconnects}{}",
        String::from_iter(members)
    )
}

/// Describes a lobby: its settings, a line for each seat, and a line for the spectators.
pub(crate) fn lobby(lobby: &Lobby) -> String {
    let options = lobby.settings.options.iter().map(|(key, value)| format!(", {key} {value}"));
    let mut text = format!("{}{}", lobby.settings.scenario, options.collect::<String>());
    if let Some(leader) = lobby.leader.as_ref().filter(|_| lobby.stage == Stage::Lobby) {
        text += &format!("; {leader} can /start");
    }
    let people_in = |seat: Option<u16>| {
        let own = lobby.members.iter().filter(|it| it.seat == seat).map(|it| person(it, lobby));
        let allies =
            lobby.members.iter().filter(|it| seat.is_some_and(|seat| it.lent.contains(&seat)));
        Vec::from_iter(own.chain(allies.map(|ally| format!("lent to {}", ally.name)))).join(", ")
    };
    let width = lobby.seats.iter().map(|seat| seat.name.chars().count()).max().unwrap_or(0);
    for (index, seat) in (0..).zip(&lobby.seats) {
        let team = seat.team.as_ref().map_or("no team".into(), |team| format!("team {team}"));
        let (name, people) = (&seat.name, people_in(Some(index)));
        let line = format!("\n  {:>2} {name:<width$}  {team:<12} {people}", index + 1);
        text += line.trim_end();
    }
    match people_in(None) {
        watching if watching.is_empty() => text,
        watching => format!("{text}\n  watching: {watching}"),
    }
}

fn person(member: &Member, lobby: &Lobby) -> String {
    let notes = [
        member.is_host.then_some("host"),
        member.is_streaming.then_some("streaming"),
        (lobby.stage == Stage::Lobby && !member.is_ready).then_some("not ready"),
        condition(member.condition),
    ];
    member.name.clone()
        + &notes.into_iter().flatten().map(|note| format!(" [{note}]")).collect::<String>()
}

/// Returns a word for a member's condition, or `None` if the member is fine.
pub fn condition(condition: Condition) -> Option<&'static str> {
    match condition {
        Condition::Loading => Some("loading"),
        Condition::Slow => Some("slow"),
        Condition::Silent => Some("silent"),
        Condition::Away => Some("away"),
        _ => None,
    }
}
