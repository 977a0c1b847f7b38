//! Who gets in, comes back, drops out and leaves.

use std::sync::Arc;
use std::time::Duration;

use phalanx_engine::{Game, Occupant, Person, Refusal};
use phalanx_transport::{Address, LinkId};

use super::entry::{Entry, Remote};
use super::{Hosting, MAX_PEERS, Phase};
use crate::case::Case;
use crate::lobby::MemberId;
use crate::message::{Application, Holding, Streams, ToClient, Wish};
use crate::names::{Appearance, check_name, normalize_name};
use crate::news::News;
use crate::options::occupant;
use crate::station::Visitor;
use crate::{Condition, Event, Member, PublicKey};

/// What a host with no player is called when its user speaks.
pub(super) const OPERATOR: &str = "host";
const NOT_PUBLIC: &str = "it takes only callers on its own network; ask for its invite code, or \
                          have it started with a password or as a public host";

impl<G: Game> Hosting<G> {
    pub(super) fn seat_local_player(&mut self) -> Result<(), Refusal> {
        let profile = &self.station.profile;
        let Some(name) = profile.name.clone() else { return Ok(()) };
        check_name(&name)?;
        let key = profile.identity.public_key();
        let (person, name) = (self.person_of(key, &name), normalize_name(&name));
        let seat = self.find_seat((key, person), Wish::Any);
        let seat = seat.map_err(|_| Refusal::new("the match has no seat for the host's player"))?;
        let (occupant, id) = (occupant(person, profile.is_lasting), self.new_id());
        let name = unlike(&name, self.entries.values().map(|it| it.card.name.as_str()));
        self.enter(id, name.clone(), Some((key, person)), occupant);
        self.entries.entry(id).and_modify(|entry| entry.card.is_host = true);
        self.local = Some(id);
        self.sit(id, seat);
        self.station.events.push_back(Event::Admitted { name, host: key });
        Ok(())
    }

    /// Who calls with this key and name. A save may hold a seat for the name as it was typed.
    fn person_of(&self, key: PublicKey, name: &str) -> Person {
        let as_typed = key.person(name);
        let has_seat = self.play.latest().claims().contains_key(&as_typed);
        if has_seat { as_typed } else { key.person(&normalize_name(name)) }
    }

    pub(super) fn new_id(&mut self) -> MemberId {
        let id = MemberId(self.next_member);
        self.next_member = self.next_member.wrapping_add(1);
        id
    }

    /// Adds a member with no seat and no link.
    pub(super) fn enter(
        &mut self,
        id: MemberId,
        name: String,
        who: Option<(PublicKey, Person)>,
        occupant: Occupant,
    ) {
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
    }

    /// `wanted`, with a number if somebody has a name that looks like it.
    pub(super) fn free_name(&self, wanted: &str) -> String {
        let names = self.entries.values().map(|entry| entry.card.name.as_str());
        unlike(wanted, names.chain(self.local.is_none().then_some(OPERATOR)))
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
        let is_them = |entry: &&Entry<G>| entry.card.is_person(visitor.key, &form.name);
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
        if self.bans.covers(visitor.key, from) {
            return Err("you are banned from this host".into());
        }
        self.check_origin(now, link, visitor.key)?;
        self.guard.check_process(form.process)?;
        if self.charter.has_password {
            self.guard.try_password(now, from, visitor.has_password)?;
        }
        check_name(&form.name).map_err(|refusal| refusal.to_string())?;
        if self.is_ending_for_good() {
            return Err("the match is over".into());
        }
        self.check_streaming(form)?;
        let who @ (_, person) = (visitor.key, self.person_of(visitor.key, &form.name));
        let seat = self.find_seat(who, form.wish)?;
        self.make_room()?;
        let name = self.free_name(&normalize_name(&form.name));
        // The quorum knows a voter by their id, so one who comes back has the same.
        let id =
            self.play.doubt.lapsed_id(visitor.key, &form.name).unwrap_or_else(|| self.new_id());
        self.enter(id, name.clone(), Some(who), occupant(person, form.is_lasting));
        let mut remote = Remote::new(now, form.build.clone());
        remote.is_done = !self.is_on() && !matches!(self.phase, Phase::Lobby);
        self.entries.entry(id).and_modify(|entry| {
            (entry.remote, entry.card.is_ready) = (Some(remote), form.is_ready);
        });
        self.sit(id, seat);
        self.announce(News::Joined { name, seat }, |_| true);
        Ok(id)
    }

    /// Refuses a stranger from the internet, unless the host is public or has a password.
    fn check_origin(&mut self, now: Duration, link: LinkId, key: PublicKey) -> Result<(), String> {
        let Some(contact) = self.station.links.get(link).map(|link| &link.contact) else {
            return Err("your link has closed".into());
        };
        let is_open = self.charter.is_public || self.charter.has_password;
        let is_invited = matches!(contact.address, Address::Invited(..));
        if is_open || is_invited || contact.is_private() || self.play.doubt.knows(key) {
            return Ok(());
        }
        if self.guard.notices.spend(now, 1) {
            self.station.events.push_back(Event::TurnedAway { address: contact.address.clone() });
        }
        Err(NOT_PUBLIC.into())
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
        (remote.link, remote.port, remote.can_host) = (Some(link), port, form.can_host);
        (remote.sent_lobby, remote.electorate) = (Arc::default(), None);
        if let Some(link) = self.station.links.get(link).filter(|_| self.charter.migrates) {
            card.addresses = link.addresses(port);
        }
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
        self.note_past(now, id, form.holding);
        self.station.trust(link);
        self.tell(id, &ToClient::Welcome(id));
        // The others are told in the next round, of all who have joined by then.
        self.refresh_lobby();
        self.send_lobby(id);
        if self.play.doubt.is_isolated() {
            self.tell(id, &ToClient::News(News::Isolation { is_isolated: true }));
        }
        if let Some(name) = unasked {
            let reason = "the host asks that of everyone".into();
            self.tell(id, &ToClient::News(News::Streaming { name, reason }));
        }
        self.serve(now, id);
    }

    /// Notes what a member who has just called can vouch for.
    fn note_past(&mut self, now: Duration, id: MemberId, holding: Holding) {
        let Some(Entry { card, remote: Some(remote), .. }) = self.entries.get_mut(&id) else {
            return;
        };
        let (own, play) = (self.play.term, &mut self.play);
        // One who comes from a later term says as little about this one as a new process does.
        let earlier = holding
            .lobby_term
            .filter(|it| it.match_id == own.match_id && (it.epoch < own.epoch || *it == own));
        let Some(term) = earlier else {
            remote.restarted_at = play.doubt.quorum.counts(id).then_some(now);
            return;
        };
        let inherited = play.inherited.map(|(_, last)| last);
        remote.has_seen_another_end |= term != own && holding.end_step > inherited;
        let key = card.who.map(|(key, _)| key);
        play.doubt.retire(|former| {
            former.term == term && former.member == Some(id) && Some(former.endpoint.key) == key
        });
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
        self.release_voter(now, id);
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
        self.play.doubt.add_lapsed(&entry.card);
        // The last save of a match that is over keeps its players.
        if let Some(player) = entry.player.filter(|_| self.is_on()) {
            self.play.authority.leave(player);
        }
        Some(entry.card)
    }
}

/// `wanted`, with a number if it looks like one of the `taken` names.
fn unlike<'a>(wanted: &str, taken: impl Iterator<Item = &'a str>) -> String {
    let taken: Vec<_> = taken.map(Appearance::of).collect();
    let is_free = |name: &String| {
        let appearance = Appearance::of(name);
        !taken.iter().any(|other| other.resembles(&appearance))
    };
    let numbered = (2..).map(|number| format!("{wanted} ({number})"));
    [wanted.to_owned()].into_iter().chain(numbered).find(is_free).expect("numbers never run out")
}
