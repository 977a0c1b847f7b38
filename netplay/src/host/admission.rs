//! Who gets in, comes back, drops out and leaves.

use std::time::Duration;

use phalanx_engine::{Game, Occupant, Person, Refusal};
use phalanx_transport::LinkId;

use super::entry::{Entry, Remote};
use super::{Hosting, MAX_PEERS, Phase};
use crate::case::Case;
use crate::lobby::MemberId;
use crate::message::{Application, Streams, ToClient, Wish};
use crate::news::News;
use crate::options::occupant;
use crate::station::Visitor;
use crate::text::check_name;
use crate::{Condition, Event, Member, PublicKey};

/// What a host with no player is called when its user speaks.
pub(super) const OPERATOR: &str = "host";

impl<G: Game> Hosting<G> {
    pub(super) fn seat_local_player(&mut self) -> Result<(), Refusal> {
        let profile = &self.station.profile;
        let Some(name) = profile.name.clone() else { return Ok(()) };
        check_name(&name)?;
        let key = profile.identity.public_key();
        let (person, is_lasting) = (key.person(&name), profile.is_lasting);
        let seat = self.find_seat(person, Wish::Any);
        let seat = seat.map_err(|_| Refusal::new("the match has no seat for the host's player"))?;
        let id = self.enter(name.clone(), Some((key, person)), occupant(person, is_lasting));
        self.entries.entry(id).and_modify(|entry| entry.card.is_host = true);
        self.local = Some(id);
        self.sit(id, seat);
        self.station.events.push_back(Event::Admitted { name, host: key });
        Ok(())
    }

    /// Adds a member with no seat and no link.
    pub(super) fn enter(
        &mut self,
        name: String,
        who: Option<(PublicKey, Person)>,
        occupant: Occupant,
    ) -> MemberId {
        let id = MemberId(self.next_member);
        self.next_member = self.next_member.wrapping_add(1);
        let card = Member {
            name,
            seat: None,
            lent: Vec::new(),
            is_ready: true,
            is_host: false,
            condition: Condition::Fine,
            is_streaming: false,
            id,
            occupant,
            who,
            addresses: Vec::new(),
            has_state: false,
        };
        self.entries.insert(id, Entry { card, player: None, remote: None });
        id
    }

    /// `wanted`, with a number if somebody has that name.
    pub(super) fn free_name(&self, wanted: &str) -> String {
        let is_free = |name: &String| {
            (self.local.is_some() || name != OPERATOR)
                && self.entries.values().all(|entry| entry.card.name != *name)
        };
        let numbered = (2..).map(|number| format!("{wanted} ({number})"));
        [wanted.to_owned()]
            .into_iter()
            .chain(numbered)
            .find(is_free)
            .expect("numbers never run out")
    }

    pub(super) fn admit(
        &mut self,
        now: Duration,
        link: LinkId,
        visitor: &Visitor,
        form: Application,
    ) {
        if matches!(self.phase, Phase::Closing) {
            // A refusal is final, and the match may be going on under a successor.
            return self.station.close(now, link, "the host has quit");
        }
        let person = visitor.key.person(&form.name);
        let is_them = |entry: &&Entry<G>| entry.card.who == Some((visitor.key, person));
        let found = match self.entries.values().find(is_them) {
            Some(Entry { remote: None, .. }) => Err("you are the host's own player".into()),
            Some(entry) => Ok(entry.card.id),
            None => self.take_in(now, link, visitor, &form),
        };
        match found {
            Ok(id) => self.attach(now, id, link, visitor.port, form),
            Err(reason) => self.station.links.refuse(now, link, &reason),
        }
    }

    fn take_in(
        &mut self,
        now: Duration,
        link: LinkId,
        visitor: &Visitor,
        form: &Application,
    ) -> Result<MemberId, String> {
        let from = self.station.links.get(link).and_then(|link| link.network());
        if self.charter.banned.iter().any(|(_, key)| *key == visitor.key)
            || self.guard.banned.iter().any(|(_, address)| Some(*address) == from)
        {
            return Err("you are banned from this host".into());
        }
        self.guard.check_process(form.process)?;
        if self.charter.has_password {
            self.guard.try_password(now, from, visitor.has_password)?;
        }
        check_name(&form.name).map_err(|refusal| refusal.to_string())?;
        if self.is_ending_for_good() {
            return Err("the match is over".into());
        }
        self.check_streaming(form)?;
        let person = visitor.key.person(&form.name);
        let seat = self.find_seat(person, form.wish)?;
        self.make_room()?;
        let name = self.free_name(&form.name);
        let id = self.enter(
            name.clone(),
            Some((visitor.key, person)),
            occupant(person, form.is_lasting),
        );
        let mut remote = Remote::new(now, form.build.clone());
        remote.is_done = !self.is_on() && !matches!(self.phase, Phase::Lobby);
        self.entries.entry(id).and_modify(|entry| {
            (entry.remote, entry.card.is_ready) = (Some(remote), form.is_ready);
        });
        self.sit(id, seat);
        self.announce(News::Joined { name, seat }, |_| true);
        Ok(id)
    }

    fn check_streaming(&self, form: &Application) -> Result<(), &'static str> {
        let is_delayed = form.wish == Wish::Watch && self.charter.spectator_delay_s > 0;
        Err(match (self.charter.streams_all, form.streams) {
            (true, _) if form.wish == Wish::Watch => {
                "it shows each player only what they may see, and so takes no spectators"
            }
            (true, Streams::Never) => {
                "it streams the match to everyone, and you have ruled that out"
            }
            (_, Streams::Always) if is_delayed => {
                "it delays its spectators, and a stream cannot be delayed; watch without streaming"
            }
            _ => return Ok(()),
        })
    }

    /// A spectator who is away gives up their place to somebody who is here.
    fn make_room(&mut self) -> Result<(), String> {
        if self.entries.values().filter(|entry| entry.remote.is_some()).count() >= MAX_PEERS {
            let absent = self.entries.values().find(|it| it.is_away() && it.card.seat.is_none());
            let full = || format!("the match is full: it has its limit of {MAX_PEERS} peers");
            self.remove(absent.ok_or_else(full)?.card.id, Some("their place was needed".into()));
        }
        Ok(())
    }

    /// Makes this the member's link, in place of any other.
    fn attach(&mut self, now: Duration, id: MemberId, link: LinkId, port: u16, form: Application) {
        if let Some(Remote { link: Some(old), process, .. }) = self.entries[&id].remote.as_deref() {
            if *process == form.process {
                self.station.close(now, *old, "a newer link replaces it");
            } else {
                self.station.links.refuse(now, *old, "you have joined from somewhere else");
            }
            self.unlink(now, id, String::new());
        }
        let Some(Entry { card, remote: Some(remote), .. }) = self.entries.get_mut(&id) else {
            return;
        };
        let mut build = form.build;
        // A client has no mods of its own: it takes the host's with the state.
        build.mods.clone_from(&self.play.build.mods);
        (remote.ward.build, remote.ward.repairs) = (build, form.repair && self.charter.repair);
        (remote.link, remote.port) = (Some(link), form.can_host.then_some(port));
        (remote.is_always_ready, remote.last_step) = (form.is_ready, form.last_step);
        (remote.holding, remote.process) = (form.holding, form.process);
        let (asks, was_moved) =
            (form.streams == Streams::Always, card.is_streaming && form.holding.has_views);
        (remote.streams, card.is_streaming) =
            (form.streams, asks || was_moved || self.charter.streams_all);
        card.has_state &= form.holding.has_state && !card.is_streaming;
        let unasked = (card.is_streaming && !asks && !was_moved).then(|| card.name.clone());
        if let Some(seat) = card.seat {
            self.vacate(seat);
        }
        self.station.trust(link);
        self.tell(id, &ToClient::Welcome(id));
        if !self.publish() {
            self.tell(id, &ToClient::Lobby(Box::new((*self.lobby).clone())));
        }
        if let Some(name) = unasked {
            let reason = "the host asks that of everyone".into();
            self.tell(id, &ToClient::News(News::Streaming { name, reason }));
        }
        self.serve(now, id);
    }

    /// A member's link has gone. Their seat is kept.
    pub(super) fn unlink(&mut self, now: Duration, id: MemberId, reason: String) {
        self.end_course(id);
        if let Some(remote) = self.entries.get_mut(&id).and_then(|entry| entry.remote.as_mut()) {
            (remote.link, remote.lost) = (None, (now, reason));
        }
    }

    pub(super) fn end_course(&mut self, id: MemberId) {
        let Some(entry) = self.entries.get_mut(&id) else { return };
        let is_desynced = entry.is_desynced();
        if let Some(remote) = &mut entry.remote {
            (remote.was_desynced, remote.course, remote.feed) = (is_desynced, None, None);
            self.station.events.extend(remote.ward.start_over().map(Case::close));
        }
    }

    /// Puts a member out for good, and tells them why.
    pub(super) fn expel(&mut self, now: Duration, id: MemberId, why: &str) {
        if let Some(remote) = self.entries.get(&id).and_then(|entry| entry.remote.as_ref()) {
            let reason = format!("it dropped this peer: {why}");
            remote.link.into_iter().for_each(|link| self.station.links.refuse(now, link, &reason));
            self.guard.shut_out(remote.process, reason);
        }
        self.remove(id, Some(why.to_owned()));
    }

    /// Frees a member's seat, and says that they have gone.
    pub(super) fn remove(&mut self, id: MemberId, fault: Option<String>) {
        if let Some(card) = self.forget(id) {
            self.announce(News::Left { name: card.name, fault }, |_| true);
            if let Some(seat) = card.seat.filter(|_| card.occupant != Occupant::Bot) {
                self.stand_in(seat);
            }
        }
    }

    /// The same without a word.
    pub(super) fn forget(&mut self, id: MemberId) -> Option<Member> {
        self.end_course(id);
        let entry = self.entries.remove(&id)?;
        self.play.left_desynced |= entry.is_desynced();
        // The last save of a match that is over keeps its players.
        if let Some(player) = entry.player.filter(|_| self.is_on()) {
            self.play.authority.leave(player);
        }
        Some(entry.card)
    }
}
