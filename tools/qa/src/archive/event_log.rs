//! The lines that a recording and a report keep about the events of a match.
//!
//! Users share these files, so a line holds only players' names, numbers and messages from the
//! simulation. Events and fields that are not listed here are not logged.

use phalanx_engine::Game;
use phalanx_engine::files::redact;
use phalanx_netplay::Event;

pub(super) fn line_for<G: Game>(event: &Event<G>) -> Option<String> {
    let role = |seat: &Option<u16>| match seat {
        Some(seat) => format!("in seat {}", u32::from(*seat) + 1),
        None => "with no seat".into(),
    };
    Some(match event {
        Event::Loaded { seat, is_view, .. } => {
            let how = if *is_view { ", and streams it" } else { "" };
            format!("this peer has loaded the match {}{how}", role(seat))
        }
        Event::Reloaded { .. } => "this peer goes on from a new state of the host's".into(),
        Event::Skipped { steps, .. } => {
            format!("this peer fell behind, and skips {} steps", steps.len())
        }
        Event::Streaming { name, .. } => format!("the match is streamed to {name} from now on"),
        Event::Joined { name, seat, .. } => format!("{name} joins {}", role(seat)),
        Event::Left { name, fault: None, .. } => format!("{name} leaves"),
        Event::Left { name, .. } => format!("{name} is removed by the host"),
        Event::Watchdog { name, condition, .. } => {
            format!("the condition of {name} is now {condition:?}")
        }
        Event::Reconnecting => "the host is not answering".into(),
        Event::NoHostFound => "no host has been found so far".into(),
        Event::Reconnected => "the host is back".into(),
        Event::NewHost { is_local: true, .. } => "this peer is the host now".into(),
        Event::NewHost { name, .. } => format!("{name} is the host now"),
        Event::Desync { name, step, expected, actual, .. } => {
            format!("desync: on step {step}, {name} has checksum {actual} and the host {expected}")
        }
        Event::Isolation { is_isolated: true, .. } => "the host is isolated".into(),
        Event::Isolation { .. } => "the host is no longer isolated".into(),
        Event::HostRepaired { step, .. } => {
            format!("the host has repaired itself from step {step}")
        }
        Event::Repaired { bytes: 0, .. } => return None,
        Event::Repaired { name, step, bytes, .. } => {
            format!("{name} is repaired: step {step} is patched, for {bytes} bytes")
        }
        Event::KeepsDiverging { name, field, .. } => {
            format!("{name} keeps diverging at {}", field.as_deref().unwrap_or("an unknown field"))
        }
        Event::Agreed { name, step, .. } => {
            format!("{name} agrees with the host again from step {step}")
        }
        Event::Rejected { reason, .. } => {
            format!("a command of this peer's was refused: {}", redact(&reason.to_string()))
        }
        _ => return None,
    })
}
