//! Who may join a host, and under what name.

use std::collections::VecDeque;

use phalanx_engine::{Game, Person, Refusal};
use phalanx_transport::{Address, LinkId};

use super::passwords::PasswordLimiter;
use crate::api::MemberId;
use crate::connection::{Caller, Link, RateLimiter};
use crate::names::{Appearance, check_name, find_by_name, normalize_name};
use crate::shared::{HostCtx, JoinRequest, OPERATOR, Roster, SeatRequest, StreamMode};
use crate::text::printable;
use crate::{Ban, Event, PublicKey};

/// How many expelled processes are remembered.
const MAX_EXPELLED: usize = 256;
const NOT_PUBLIC: &str = "it takes only callers on its own network; ask for its invite code, or \
                          have it started with a password or as a public host";

pub(crate) struct Gate {
    passwords: PasswordLimiter,
    /// The ids of the expelled processes, each with the reason that it was given.
    expelled: VecDeque<([u8; 8], String)>,
    /// Limits how often the host's user is told of a caller from the internet.
    notices: RateLimiter,
}

impl Gate {
    pub(crate) fn new() -> Self {
        let notices = RateLimiter::new((0.1, 1));
        Self { passwords: PasswordLimiter::default(), expelled: VecDeque::new(), notices }
    }

    /// Checks a caller who is not a member. A caller who `is_known` from earlier in this match may
    /// call from any address. An error is the reason to refuse them.
    pub(crate) fn check<G: Game>(
        &mut self,
        cx: &mut HostCtx<G>,
        link: LinkId,
        (caller, request): (&Caller, &JoinRequest),
        is_known: bool,
    ) -> Result<(), String> {
        let link = cx.local.net.link(link).ok_or("your link has closed")?;
        let (network, address) = (link.network(), link.contact.address.clone());
        if cx.local.profile.bans.covers(caller.key, network) {
            return Err("you are banned from this host".into());
        }
        let is_open = cx.policy.is_public || cx.policy.has_password;
        let is_invited = matches!(address, Address::Invited(..));
        if !(is_open || is_known || is_invited || link.contact.is_private()) {
            if self.notices.spend(cx.now, 1) {
                cx.local.emit(Event::CallerRefused { address });
            }
            return Err(NOT_PUBLIC.into());
        }
        if let Some((_, reason)) = self.expelled.iter().find(|(it, _)| *it == request.process) {
            return Err(reason.clone());
        }
        if cx.policy.has_password {
            self.passwords.try_password(cx.now, network, caller.has_password)?;
        }
        check_name(&request.name).map_err(|refusal| refusal.to_string())?;
        Ok(check_streaming(cx, request)?)
    }

    /// Remembers an expelled process. If the reason does not reach that process, it mistakes the
    /// closed link for an outage and calls again.
    pub(crate) fn remember_expelled(&mut self, process: [u8; 8], reason: String) {
        self.expelled.truncate(MAX_EXPELLED - 1);
        self.expelled.push_front((process, reason));
    }
}

/// Bans a member's key and network.
pub(crate) fn ban<G: Game>(
    cx: &mut HostCtx<G>,
    id: MemberId,
    by_operator: bool,
) -> Result<(), Refusal> {
    let key = cx.roster.remote(id).and(cx.roster.member(id).key());
    let key = key.ok_or_else(|| Refusal::new("only a person on another machine can be banned"))?;
    // Banning loopback would ban everyone on the host's own machine, or behind a relay on it.
    let network = cx.link_of(id).and_then(Link::network).filter(|it| !it.is_loopback());
    let ban = Ban::new(cx.roster.name(id), key, network, by_operator);
    let lifted = cx.local.profile.bans.add(ban.clone())?;
    cx.local.events.extend(lifted.map(Event::Unbanned).into_iter().chain([Event::Banned(ban)]));
    Ok(())
}

fn check_streaming<G: Game>(cx: &HostCtx<G>, request: &JoinRequest) -> Result<(), &'static str> {
    let is_spectator = request.seat == SeatRequest::Watch;
    Err(match (cx.policy.streams_all, request.streams) {
        (true, _) if is_spectator => {
            "it shows each player only what they may see, and so takes no spectators"
        }
        (true, StreamMode::Never) => {
            "it streams the match to everyone, and you have turned streaming off"
        }
        (_, StreamMode::Always) if is_spectator && cx.policy.spectator_delay_s > 0 => {
            "it delays its spectators, and a stream cannot be delayed; watch without streaming"
        }
        _ => return Ok(()),
    })
}

/// The person who calls with this key and name. A save may hold a seat for the name as it was
/// typed, and then that spelling is kept.
pub(crate) fn person_of<G: Game>(cx: &HostCtx<G>, key: PublicKey, name: &str) -> Person {
    let as_typed = key.person(name);
    let has_seat = cx.game.latest().claims().contains_key(&as_typed);
    if has_seat { as_typed } else { key.person(&normalize_name(name)) }
}

/// The normal form of `wanted`, with a number added if it looks like a member's name.
pub(crate) fn free_name(roster: &Roster, wanted: &str) -> String {
    let names = roster.members().map(|member| member.name.as_str());
    let taken: Vec<_> =
        names.chain(roster.local.is_none().then_some(OPERATOR)).map(Appearance::of).collect();
    let is_free = |name: &String| {
        let appearance = Appearance::of(name);
        !taken.iter().any(|other| other.resembles(&appearance))
    };
    let wanted = normalize_name(wanted);
    let numbered = (2..).map(|number| format!("{wanted} ({number})"));
    [wanted.clone()].into_iter().chain(numbered).find(is_free).expect("numbers never run out")
}

/// The person whom a leader means by this name.
pub(crate) fn member_named(roster: &Roster, name: &str) -> Result<MemberId, Refusal> {
    let people = roster.members().filter(|member| !member.is_bot());
    let found = find_by_name(people.map(|member| (member.name.as_str(), member.id)), name);
    found.ok_or_else(|| Refusal::new(format!("nobody here is called {}", printable(name))))
}
