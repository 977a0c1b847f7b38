//! Adding members, connecting and disconnecting them, and removing them.

use phalanx_engine::{Game, Refusal};
use phalanx_transport::LinkId;

use super::HostSession;
use crate::Event;
use crate::api::MemberId;
use crate::connection::Caller;
use crate::lobby::{Seating, free_name, person_of};
use crate::names::check_name;
use crate::shared::{
    JoinRequest, MAX_PEERS, Notice, Phase, Remote, SeatRequest, StreamMode, Welcome,
};

impl<G: Game> HostSession<G> {
    pub(super) fn seat_local_player(&mut self) -> Result<(), Refusal> {
        let cx = &mut self.cx;
        let Some(name) = cx.local.profile.name.clone() else { return Ok(()) };
        check_name(&name)?;
        let key = cx.local.profile.identity.public_key();
        let who = (key, person_of(cx, key, &name));
        let seat = self.seating.find_seat(cx, who, SeatRequest::Any);
        let seat = seat.map_err(|_| Refusal::new("the match has no seat for the host's player"))?;
        let (id, has_stored_key) = (cx.roster.new_id(), cx.local.profile.request.has_stored_key);
        cx.roster.local = Some(id);
        let name = free_name(&cx.roster, &name);
        cx.roster.add(id, name.clone(), Some(who), has_stored_key).member.is_host = true;
        self.seating.sit(cx, id, seat);
        cx.local.emit(Event::Admitted { name, host: key });
        Ok(())
    }

    pub(super) fn on_join_request(&mut self, link: LinkId, caller: &Caller, request: JoinRequest) {
        if matches!(self.cx.phase, Phase::Closing) {
            // A refusal would be final, and the match may be going on under a successor.
            return self.cx.local.net.close(link, "the host has quit");
        }
        let known = self.cx.roster.members().find(|it| it.is_person(caller.key, &request.name));
        let found = match known.map(|member| member.id) {
            Some(id) if Some(id) == self.cx.roster.local => {
                Err("you are the host's own player".into())
            }
            Some(id) => Ok(id),
            None => self.add_member(link, caller, &request),
        };
        match found {
            Ok(id) => self.connect(id, link, caller.port, request),
            Err(reason) => self.cx.local.net.refuse(link, &reason),
        }
    }

    fn add_member(
        &mut self,
        link: LinkId,
        caller: &Caller,
        request: &JoinRequest,
    ) -> Result<MemberId, String> {
        self.gate.check(&mut self.cx, link, (caller, request), self.migration.knows(caller.key))?;
        if self.cx.is_ending() && !self.playlist.has_next() {
            return Err("the match is over".into());
        }
        let who = (caller.key, person_of(&self.cx, caller.key, &request.name));
        let seat = self.seating.find_seat(&self.cx, who, request.seat)?;
        self.make_room()?;

        let cx = &mut self.cx;
        let id = self.migration.lapsed_id(caller.key, &request.name);
        let (id, name) =
            (id.unwrap_or_else(|| cx.roster.new_id()), free_name(&cx.roster, &request.name));
        let mut remote = Remote::new(cx.now, request.clone());
        remote.is_done = !cx.is_on() && !matches!(cx.phase, Phase::Lobby);
        let entry = cx.roster.add(id, name.clone(), Some(who), request.has_stored_key);
        (entry.remote, entry.member.is_ready) = (Some(remote), request.is_ready);
        self.seating.sit(cx, id, seat);
        cx.announce(Notice::Joined { name, seat });
        Ok(id)
    }

    /// If the host is full, a spectator who is away is removed to make room.
    fn make_room(&mut self) -> Result<(), String> {
        if self.cx.roster.iter().filter(|entry| entry.remote.is_some()).count() >= MAX_PEERS {
            let absent = self.cx.roster.iter().find(|it| it.is_away() && it.member.seat.is_none());
            let full = || format!("the match is full: it has its limit of {MAX_PEERS} peers");
            let fault = "they were away, and a new peer needed their place";
            self.remove(absent.ok_or_else(full)?.member.id, Some(fault.into()));
        }
        Ok(())
    }

    /// Makes this the member's link, in place of any other.
    fn connect(&mut self, id: MemberId, link: LinkId, port: u16, request: JoinRequest) {
        let earlier = self.cx.roster.remote_mut(id);
        if let Some(old) = earlier.link {
            match earlier.request.process == request.process {
                true => self.cx.local.net.close(old, "a newer link replaces it"),
                false => self.cx.local.net.refuse(old, "you have joined from somewhere else"),
            }
            self.disconnect(id, String::new());
        }
        let cx = &mut self.cx;
        let member = &mut cx.roster.entry_mut(id).member;
        let expects_views = request.streams == StreamMode::Always
            || member.is_streaming && request.resume.has_views;
        member.is_streaming = expects_views || cx.policy.streams_all;
        let (seat, is_streaming, remote) =
            (member.seat, member.is_streaming, cx.roster.remote_mut(id));
        remote.has_state &= request.resume.has_state && !is_streaming;
        (remote.link, remote.port, remote.request) = (Some(link), port, request);

        seat.into_iter().for_each(|seat| self.seating.vacate(cx, seat));
        self.migration.connect(cx, id);
        cx.local.net.trust(link);
        cx.send(id, &Welcome(id));
        // The other members are sent one update for all newcomers at the next periodic check.
        self.publish_to(vec![id]);
        if is_streaming && !expects_views {
            let (name, reason) = (self.cx.roster.name(id), "the host streams to everyone".into());
            self.cx.send_low_priority(id, &Notice::Streaming { name, reason });
        }
        self.serve(id);
    }

    /// Notes that a member's link has closed. Their seat is kept.
    pub(super) fn disconnect(&mut self, id: MemberId, reason: String) {
        self.stop_sending(id);
        self.publisher.disconnect(id);
        self.migration.disconnect(id);
        let remote = self.cx.roster.remote_mut(id);
        (remote.link, remote.lost) = (None, (self.cx.now, reason));
    }

    /// Stops sending a member turns, states and views.
    pub(super) fn stop_sending(&mut self, id: MemberId) {
        self.repairs.follower(id).stop(&mut self.cx);
        self.streams.stop(id);
        self.cx.roster.remote_mut(id).leaves_after = None;
    }

    /// Moves a member who is in trouble to streaming if that can be done, and otherwise expels them.
    pub(super) fn stream_or_expel(&mut self, id: MemberId, reason: String) {
        if !self.cx.can_stream(id) {
            return self.expel(id, &reason);
        }
        self.stop_sending(id);
        self.repairs.follower(id).forget_state();
        self.cx.roster.entry_mut(id).member.is_streaming = true;
        self.cx.roster.remote_mut(id).has_state = false;
        self.cx.announce(Notice::Streaming { name: self.cx.roster.name(id), reason });
        self.publish();
    }

    /// Removes a member, tells them why, and refuses their process from then on.
    pub(super) fn expel(&mut self, id: MemberId, why: &str) {
        self.migration.release(&self.cx, id);
        if let Some(remote) = self.cx.roster.remote(id) {
            let reason = format!("it dropped this peer: {why}");
            remote.link.into_iter().for_each(|link| self.cx.local.net.refuse(link, &reason));
            self.gate.remember_expelled(remote.request.process, reason);
        }
        self.remove(id, Some(why.to_owned()));
    }

    /// Removes a member, and tells everyone. `fault` is what went wrong, if anything did.
    pub(super) fn remove(&mut self, id: MemberId, fault: Option<String>) {
        self.forget(id);
        self.seating.remove(&mut self.cx, id, fault);
    }

    /// Removes a member who has seen the match to its end, and tells nobody.
    pub(super) fn remove_quietly(&mut self, id: MemberId) {
        self.forget(id);
        Seating::remove_quietly(&mut self.cx, id);
    }

    fn forget(&mut self, id: MemberId) {
        if self.cx.roster.remote(id).is_some() {
            self.disconnect(id, String::new());
        }
        self.watchdog.remove(id);
        self.repairs.remove(id);
        self.cx.roster.get(id).into_iter().for_each(|entry| self.migration.remove(&entry.member));
    }
}
