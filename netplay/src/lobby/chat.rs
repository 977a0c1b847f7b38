//! Passing on chat and signals.

use phalanx_engine::{Game, Refusal};

use crate::api::MemberId;
use crate::shared::{HostCtx, Notice, OPERATOR};
use crate::text::check;
use crate::{MAX_SIGNAL_BYTES, MAX_TEXT_CHARS};

pub(crate) fn check_chat(text: &str) -> Result<(), Refusal> {
    check("a line of chat", text, MAX_TEXT_CHARS)
}

/// Relays a chat message. `from` is `None` for the user of a dedicated host.
pub(crate) fn chat<G: Game>(
    cx: &mut HostCtx<G>,
    from: Option<MemberId>,
    text: String,
    to_team: bool,
) -> Result<(), Refusal> {
    check_chat(&text)?;
    let name = from.map_or(OPERATOR.into(), |id| cx.roster.name(id));
    let team = from.filter(|_| to_team).map(|id| team_of(cx, id));
    cx.announce_to(Notice::Chat { name, text, to_team }, |member| {
        team.as_ref().is_none_or(|team| team.contains(&member.id))
    });
    Ok(())
}

pub(crate) fn signal<G: Game>(
    cx: &mut HostCtx<G>,
    from: MemberId,
    data: Vec<u8>,
) -> Result<(), Refusal> {
    if data.len() > MAX_SIGNAL_BYTES {
        return Err(Refusal::new(format!("a signal is at most {MAX_SIGNAL_BYTES} bytes long")));
    }
    let (name, team) = (cx.roster.name(from), team_of(cx, from));
    cx.announce_to(Notice::Signal { name, data }, |member| team.contains(&member.id));
    Ok(())
}

/// A spectator's team is the other spectators.
fn team_of<G: Game>(cx: &HostCtx<G>, id: MemberId) -> Vec<MemberId> {
    let own = cx.roster.member(id).seat;
    let is_ally = |seat: Option<u16>| {
        seat == own || seat.zip(own).is_some_and(|(a, b)| cx.game.are_allies(a, b))
    };
    cx.roster.members().filter(|it| is_ally(it.seat)).map(|it| it.id).collect()
}
