//! Checking who may give each control, and passing it to the feature that carries it out.

use phalanx_engine::{Game, Refusal};

use super::HostSession;
use crate::api::MemberId;
use crate::lobby::{self, Seating, member_named};
use crate::{Control, Event};

impl<G: Game> HostSession<G> {
    /// Carries out a control of the host's own user.
    pub(crate) fn control(&mut self, control: Control) -> Result<(), Refusal> {
        self.member_control(self.cx.roster.local, control)
    }

    /// Carries a control out, or tells its sender why not. `from` is `None` for the user of a
    /// dedicated host.
    pub(super) fn control_or_deny(&mut self, from: Option<MemberId>, control: Control) {
        // A control can have waited for a match to be opened, and its sender can have left.
        if from.is_none_or(|id| self.cx.roster.get(id).is_some())
            && let Err(reason) = self.member_control(from, control)
        {
            self.deny(from, reason);
        }
    }

    pub(super) fn deny(&mut self, member: Option<MemberId>, reason: Refusal) {
        match member.filter(|_| member != self.cx.roster.local) {
            Some(id) => self.cx.send(id, &lobby::ToClient::Denied(reason)),
            None => self.cx.local.emit(Event::Denied { reason }),
        }
    }

    fn member_control(&mut self, from: Option<MemberId>, control: Control) -> Result<(), Refusal> {
        let member = || from.ok_or_else(|| Refusal::new("this host has no player"));
        let (is_operator, cx) = (from == self.cx.roster.local, &mut self.cx);
        match control {
            Control::Look(_) => return Ok(()),
            Control::Chat(text) => lobby::chat(cx, from, text, false)?,
            Control::TeamChat(text) => lobby::chat(cx, Some(member()?), text, true)?,
            Control::Signal(data) => lobby::signal(cx, member()?, data)?,
            Control::Ready(is_ready) => cx.roster.entry_mut(member()?).member.is_ready = is_ready,
            Control::Sit(seat) => self.seating.request_seat(cx, member()?, seat)?,
            Control::Save if is_operator && cx.is_on() => {
                cx.local.emit(Event::Saved(Box::new(cx.game.authority.save())))
            }
            Control::Save => return Err(Refusal::new("no match is being played")),
            Control::GoOnAlone if is_operator => self.migration.go_on_alone(cx)?,
            Control::GoOnAlone => return Err(Refusal::new("the host is not lost")),
            _ if is_operator || from == self.playlist.leader(cx) => {
                self.leader_control(from, control)?
            }
            _ => return Err(Refusal::new("only the leader can do that")),
        }
        self.publish();
        Ok(())
    }

    fn leader_control(&mut self, from: Option<MemberId>, control: Control) -> Result<(), Refusal> {
        let (is_operator, cx) = (from == self.cx.roster.local, &mut self.cx);
        let other = |name: &str| match member_named(&cx.roster, name)? {
            id if Some(id) == from => Err(Refusal::new("you cannot kick or ban yourself")),
            id => Ok(id),
        };
        match control {
            Control::Place(name, seat) => {
                self.seating.place(cx, from, member_named(&cx.roster, &name)?, seat)?
            }
            Control::Bot(seat) => self.seating.give_to_bot(cx, seat)?,
            Control::Lend(seat, name) => {
                self.seating.lend(cx, seat, member_named(&cx.roster, &name)?)?
            }
            Control::Vacate(seat) => {
                Seating::check_seat(cx, seat).map(|()| self.seating.vacate(cx, seat))?
            }
            Control::End if cx.is_on() => self.end(),
            Control::End => return Err(Refusal::new("no match is being played")),
            Control::Kick(name) => {
                let id = other(&name)?;
                self.expel(id, "kicked by the leader");
            }
            Control::Ban(name) => {
                let id = other(&name)?;
                lobby::ban(cx, id, is_operator)?;
                self.expel(id, "banned by the leader");
            }
            Control::Unban(name) => {
                let lifted = cx.local.profile.bans.lift(&name, is_operator)?;
                cx.local.events.extend(lifted.into_iter().map(Event::Unbanned));
            }
            _ => self.playlist.control(cx, from, control)?,
        }
        Ok(())
    }
}
