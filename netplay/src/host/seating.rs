//! Who sits where, and who plays the seats that are empty.

use phalanx_engine::{Game, Occupant, Person, PlayerId, Refusal};

use super::entry::Entry;
use super::{Hosting, Phase};
use crate::PublicKey;
use crate::lobby::MemberId;
use crate::message::Wish;
use crate::news::News;

const GUARDED: &str = "each team has its secrets here, so one that is at war with another player \
                       takes nobody new during play";
const DEFEATED: &str = "a defeated player can take an ally's seat or spectate, but cannot play for \
                        an enemy";

impl<G: Game> Hosting<G> {
    pub(super) fn local_player(&self) -> Option<PlayerId> {
        self.entries.get(&self.local?)?.player
    }

    /// Where a person who is not a member yet would sit.
    pub(super) fn find_seat(
        &self,
        who: (PublicKey, Person),
        wish: Wish,
    ) -> Result<Option<u16>, String> {
        let (count, claims) = (self.play.seats().len() as u16, self.play.latest().claims());
        let claim = claims.get(&who.1).copied().filter(|&seat| seat < count);
        let seat = match wish {
            Wish::Watch => return Ok(None),
            Wish::Seat(seat) if Some(seat) == claim => seat,
            Wish::Seat(seat) if self.is_guarded(seat) => return Err(GUARDED.into()),
            Wish::Seat(seat) if self.is_barred(who, seat) => return Err(DEFEATED.into()),
            Wish::Seat(seat) => {
                self.check_open(seat).map(|()| seat).map_err(|why| why.to_string())?
            }
            Wish::Any | Wish::Rather(_) => {
                let is_expected = |seat| {
                    self.play.expected.iter().any(|person| claims.get(person) == Some(&seat))
                };
                let free = (0..count).filter(|&seat| self.is_free(seat) && !self.is_guarded(seat));
                let best =
                    free.clone().filter(|&seat| !self.is_barred(who, seat)).min_by_key(|&seat| {
                        (wish != Wish::Rather(seat), self.is_minded(seat), is_expected(seat))
                    });
                let why_not =
                    || if free.count() > 0 { DEFEATED.into() } else { self.no_seat(count) };
                claim.or(best).ok_or_else(why_not)?
            }
        };
        Ok(Some(seat))
    }

    /// Whether a newcomer there would learn what one team has been doing, and could be another
    /// team's player under a second name.
    fn is_guarded(&self, seat: u16) -> bool {
        let people = || self.play.held.iter().copied();
        let mut played = people().chain(self.entries.values().filter_map(|it| it.card.seat));
        self.charter.streams_all
            && self.is_on()
            && played.any(|other| self.are_allies(seat, other))
            && people().any(|other| !self.are_allies(seat, other))
    }

    pub(super) fn is_defeated(&self, seat: u16) -> bool {
        let game = self.play.authority.simulation().game();
        self.is_on() && game.is_defeated(self.play.latest().world(), seat)
    }

    /// Whether a seat is an enemy's of one in which this person, or their key, has been defeated.
    fn is_barred(&self, (key, person): (PublicKey, Person), seat: u16) -> bool {
        let held = self.play.held_by.get(&key).into_iter().flatten();
        let mut held = held.chain(self.play.latest().claims().get(&person));
        held.any(|&own| self.is_defeated(own) && !self.are_allies(own, seat))
    }

    /// Refuses a move that a member may not make of their own accord.
    pub(super) fn check_own_move(&self, id: MemberId, seat: Option<u16>) -> Result<(), Refusal> {
        match self.entries[&id].card.who.zip(seat) {
            Some((who, seat)) if self.is_barred(who, seat) => Err(Refusal::new(DEFEATED)),
            _ => Ok(()),
        }
    }

    fn no_seat(&self, count: u16) -> String {
        if (0..count).any(|seat| self.is_free(seat)) {
            return GUARDED.into();
        }
        let kept = self.entries.values().find(|entry| entry.is_away() && entry.card.seat.is_some());
        let kept = kept.map(|entry| format!(" (one is kept for {})", entry.card.name));
        let kept = kept.unwrap_or_default();
        let advice = if self.charter.streams_all { "" } else { ", but you can spectate" };
        format!("the match is full: no seat of {count} is free{kept}{advice}")
    }

    pub(super) fn check_seat(&self, seat: u16) -> Result<(), Refusal> {
        let (count, number) = (self.play.seats().len(), usize::from(seat) + 1);
        if number > count {
            return Err(Refusal::new(format!("there is no seat {number}: the match has {count}")));
        }
        Ok(())
    }

    /// Refuses a seat that one cannot take of one's own accord.
    pub(super) fn check_open(&self, seat: u16) -> Result<(), Refusal> {
        self.check_seat(seat)?;
        if self.is_free(seat) || matches!(self.phase, Phase::Lobby) {
            return Ok(());
        }
        Err(Refusal::new("that seat is taken; during play, only the leader can have it shared"))
    }

    fn is_free(&self, seat: u16) -> bool {
        !self.entries.values().any(|entry| entry.is_person_in(seat))
    }

    /// Whether the bot or an ally plays it.
    fn is_minded(&self, seat: u16) -> bool {
        let minds = |entry: &Entry<G>| {
            entry.card.lent.contains(&seat) || entry.card.is_bot() && entry.card.seat == Some(seat)
        };
        self.entries.values().any(minds)
    }

    /// Moves a member. A person takes the seat back from whoever minds it.
    pub(super) fn sit(&mut self, id: MemberId, seat: Option<u16>) {
        if let Some(seat) = seat.filter(|_| !self.entries[&id].card.is_bot()) {
            self.vacate(seat);
        }
        let Some(Entry { card, .. }) = self.entries.get_mut(&id) else { return };
        // Their allies were those of the old seat.
        (card.seat, card.lent) = (seat, Vec::new());
        if let Some((_, person)) = card.who {
            self.play.expected.remove(&person);
        }
        self.enrol(id);
        self.start_bot(id);
    }

    /// Brings the match in line with a member's card.
    pub(super) fn enrol(&mut self, id: MemberId) {
        let (is_on, authority) = (self.is_on(), &mut self.play.authority);
        if let Some(Entry { card, player, remote }) = self.entries.get_mut(&id).filter(|_| is_on) {
            let join = || authority.join_as(&card.name, card.seat, card.occupant);
            let player = *player.get_or_insert_with(join);
            authority.reseat(player, card.seat, card.lent.clone());
            self.play.has_had_players |= remote.is_some() && card.seat.is_some();
            self.play.held.extend(card.seat.filter(|_| !card.is_bot()));
            if let Some(((key, _), seat)) = card.who.zip(card.seat) {
                self.play.held_by.entry(key).or_default().insert(seat);
            }
        }
    }

    /// Starts the planner that plays for a member on this machine, if one does.
    pub(super) fn start_bot(&mut self, id: MemberId) {
        let Entry { card, player: Some(player), remote: None } = &self.entries[&id] else { return };
        self.play.authority.remove_bot(*player);
        let (profile, frame) = (&self.station.profile, self.play.latest());
        let bot = card.seat.and_then(|seat| match card.is_bot() {
            true => profile.staff.as_ref()?.bot(frame, seat),
            false => profile.bot.as_ref().map(|make| make(frame, seat)),
        });
        bot.into_iter().for_each(|bot| self.play.authority.add_bot(*player, bot));
    }

    /// Takes a seat from the bot or the ally that minds it.
    pub(super) fn vacate(&mut self, seat: u16) {
        for id in self.ids() {
            let Some(Entry { card, .. }) = self.entries.get_mut(&id) else { continue };
            if card.is_bot() && card.seat == Some(seat) {
                self.remove(id, None);
            } else if card.lent.contains(&seat) {
                card.lent.retain(|&lent| lent != seat);
                self.enrol(id);
            }
        }
    }

    fn check_empty(&self, seat: u16) -> Result<(), Refusal> {
        self.check_seat(seat)?;
        match self.entries.values().find(|entry| entry.is_person_in(seat) && !entry.is_away()) {
            Some(entry) => Err(Refusal::new(format!("{} is in that seat", entry.card.name))),
            None => Ok(()),
        }
    }

    pub(super) fn give_to_bot(&mut self, seat: u16) -> Result<(), Refusal> {
        self.check_empty(seat)?;
        let staff = self.station.profile.staff.as_ref();
        if staff.and_then(|staff| staff.bot(self.play.latest(), seat)).is_none() {
            return Err(Refusal::new("this host has no bot for that seat"));
        }
        self.vacate(seat);
        let name = self.free_name(&format!("bot {}", u32::from(seat) + 1));
        let id = self.new_id();
        self.enter(id, name.clone(), None, Occupant::Bot);
        self.sit(id, Some(seat));
        self.announce(News::Joined { name, seat: Some(seat) }, |_| true);
        Ok(())
    }

    /// Gives the bot a seat whose player has just gone, if that is this host's way.
    pub(super) fn stand_in(&mut self, seat: u16) {
        if self.charter.stands_in && self.is_on() && !self.is_minded(seat) {
            // It is refused if another player shares the seat, which is as it should be.
            let _ = self.give_to_bot(seat);
        }
    }

    pub(super) fn lend(&mut self, seat: u16, to: MemberId) -> Result<(), Refusal> {
        self.check_empty(seat)?;
        let card = &self.entries[&to].card;
        if card.is_bot() || card.seat.is_none_or(|own| own == seat || !self.are_allies(own, seat)) {
            return Err(Refusal::new(format!("{} is no player on that seat's team", card.name)));
        }
        self.vacate(seat);
        self.entries.entry(to).and_modify(|entry| entry.card.lent.push(seat));
        self.enrol(to);
        Ok(())
    }

    pub(super) fn are_allies(&self, a: u16, b: u16) -> bool {
        let (game, world) = (self.play.authority.simulation().game(), self.play.latest().world());
        a == b || game.team(world, a).is_some_and(|team| Some(team) == game.team(world, b))
    }

    /// The bots that played in a save play on.
    pub(super) fn seat_saved_bots(&mut self) {
        let players = self.play.latest().players().values();
        let seats = players.filter(|it| it.occupant == Occupant::Bot).filter_map(|it| it.seat);
        for seat in seats.collect::<Vec<_>>() {
            // A host with no bot leaves the seat empty.
            let _ = self.give_to_bot(seat);
        }
    }

    /// Finds everyone a place in a match that has just been opened.
    pub(super) fn seat_afresh(&mut self) {
        let count = self.play.seats().len() as u16;
        let mut unseated = Vec::new();
        for Entry { card, .. } in self.entries.values_mut() {
            let claim = card.who.and_then(|(_, person)| self.play.latest().claims().get(&person));
            let wanted = card.seat.map(|seat| claim.copied().unwrap_or(seat));
            (card.seat, card.lent) = (wanted.filter(|&seat| seat < count), Vec::new());
            unseated.extend((card.seat != wanted).then_some((card.id, card.who)));
        }
        for (id, who) in unseated {
            match who {
                Some(who) => self.sit(id, self.find_seat(who, Wish::Any).unwrap_or(None)),
                None => self.remove(id, None),
            }
        }
        let taken: Vec<_> = (0..count).filter(|&seat| !self.is_free(seat)).collect();
        taken.into_iter().for_each(|seat| self.vacate(seat));
        self.seat_saved_bots();
    }
}
