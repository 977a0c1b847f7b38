//! Who sits where in one match, and who plays the seats that are empty.

use std::collections::{BTreeMap, BTreeSet};

use phalanx_engine::{Frame, Game, Occupant, Person, Refusal};

use super::gate::free_name;
use crate::api::MemberId;
use crate::shared::{Entry, HostCtx, Notice, Phase, SeatRequest};
use crate::{Member, PublicKey};

const SECRET: &str = "this match hides information between teams, so a team that is at war with \
                      another player takes nobody new during play";
const DEFEATED: &str = "a defeated player can take an ally's seat or spectate, but cannot play for \
                        an enemy";

type Who = (PublicKey, Person);

pub(crate) struct Seating {
    /// The people who have a seat in the save and have not joined yet. Newcomers take other seats
    /// first.
    expected: BTreeSet<Person>,
    /// The seats that any person has had.
    held: BTreeSet<u16>,
    /// The seats that each key has had during play.
    held_by: BTreeMap<PublicKey, BTreeSet<u16>>,
    has_had_players: bool,
}

impl Seating {
    pub(crate) fn new<G: Game>(start: &Frame<G>) -> Self {
        Self {
            expected: start.claims().keys().copied().collect(),
            held: start.claims().values().copied().collect(),
            held_by: BTreeMap::new(),
            has_had_players: false,
        }
    }

    /// For a match that is taken over in mid-play, in which everyone who is expected is a member.
    pub(crate) fn inherited<G: Game>(latest: &Frame<G>) -> Self {
        Self { expected: BTreeSet::new(), ..Self::new(latest) }
    }

    /// Whether the match has had remote players, and no person has a seat now.
    pub(crate) fn is_deserted<G: Game>(&self, cx: &HostCtx<G>) -> bool {
        self.has_had_players && !cx.roster.members().any(|it| it.seat.is_some() && !it.is_bot())
    }

    /// The seat for a person who is not a member yet. An error is the reason to refuse them.
    pub(crate) fn find_seat<G: Game>(
        &self,
        cx: &HostCtx<G>,
        who: Who,
        request: SeatRequest,
    ) -> Result<Option<u16>, String> {
        let (count, claims) = (cx.game.seats().len() as u16, cx.game.latest().claims());
        let claim = claims.get(&who.1).copied().filter(|&seat| seat < count);
        let seat = match request {
            SeatRequest::Watch => return Ok(None),
            SeatRequest::Seat(seat) if Some(seat) == claim => seat,
            SeatRequest::Seat(seat) if self.has_secrets(cx, seat) => return Err(SECRET.into()),
            SeatRequest::Seat(seat) if self.is_barred(cx, who, seat) => return Err(DEFEATED.into()),
            SeatRequest::Seat(seat) => {
                check_open(cx, seat).map(|()| seat).map_err(|it| it.to_string())?
            }
            SeatRequest::Any | SeatRequest::Prefer(_) => {
                let is_expected =
                    |seat| self.expected.iter().any(|it| claims.get(it) == Some(&seat));
                let is_other = |seat| request != SeatRequest::Prefer(seat);
                let rank = |&it: &u16| (is_other(it), has_stand_in(cx, it), is_expected(it));
                let free = (0..count).filter(|&it| is_free(cx, it) && !self.has_secrets(cx, it));
                let best = free.clone().filter(|&it| !self.is_barred(cx, who, it)).min_by_key(rank);
                let why_not =
                    || if free.count() > 0 { DEFEATED.into() } else { why_full(cx, count) };
                claim.or(best).ok_or_else(why_not)?
            }
        };
        Ok(Some(seat))
    }

    /// Whether this seat is closed to newcomers, because a newcomer would learn what its team has
    /// been doing, and could be another team's player under a second name.
    fn has_secrets<G: Game>(&self, cx: &HostCtx<G>, seat: u16) -> bool {
        let people = || self.held.iter().copied();
        let mut played = people().chain(cx.roster.members().filter_map(|it| it.seat));
        cx.policy.streams_all
            && cx.is_on()
            && played.any(|other| cx.game.are_allies(seat, other))
            && people().any(|other| !cx.game.are_allies(seat, other))
    }

    pub(crate) fn is_defeated<G: Game>(cx: &HostCtx<G>, seat: u16) -> bool {
        let game = cx.game.authority.simulation().game();
        cx.is_on() && game.is_defeated(cx.game.latest().world(), seat)
    }

    /// Whether this person, or their key, has been defeated in a seat that is hostile to this one.
    fn is_barred<G: Game>(&self, cx: &HostCtx<G>, (key, person): Who, seat: u16) -> bool {
        let by_key = self.held_by.get(&key).into_iter().flatten();
        let mut held = by_key.chain(cx.game.latest().claims().get(&person));
        held.any(|&own| Self::is_defeated(cx, own) && !cx.game.are_allies(own, seat))
    }

    /// Moves a member at their own request.
    pub(crate) fn request_seat<G: Game>(
        &mut self,
        cx: &mut HostCtx<G>,
        id: MemberId,
        seat: Option<u16>,
    ) -> Result<(), Refusal> {
        if cx.roster.member(id).seat == seat {
            return Ok(());
        }
        if cx.is_on() && !cx.delay_of(id).is_zero() {
            return Err(Refusal::new("spectators are delayed, so only the leader can seat one"));
        }
        check_secrecy(cx, Some(id), seat)?;
        seat.map(|seat| check_open(cx, seat)).transpose()?;
        self.place(cx, Some(id), id, seat)
    }

    /// Moves a member at the request of `by`, who is the leader or the member themselves.
    pub(crate) fn place<G: Game>(
        &mut self,
        cx: &mut HostCtx<G>,
        by: Option<MemberId>,
        id: MemberId,
        seat: Option<u16>,
    ) -> Result<(), Refusal> {
        check_secrecy(cx, by, seat)?;
        seat.map(|seat| Self::check_seat(cx, seat)).transpose()?;
        let &Member { who, seat: old_seat, .. } = cx.roster.member(id);
        if by == Some(id) && who.zip(seat).is_some_and(|(who, seat)| self.is_barred(cx, who, seat))
        {
            return Err(Refusal::new(DEFEATED));
        }
        self.sit(cx, id, seat);
        old_seat.into_iter().for_each(|seat| self.add_stand_in(cx, seat));
        Ok(())
    }

    pub(crate) fn check_seat<G: Game>(cx: &HostCtx<G>, seat: u16) -> Result<(), Refusal> {
        let (count, number) = (cx.game.seats().len(), usize::from(seat) + 1);
        if number > count {
            return Err(Refusal::new(format!("there is no seat {number}: the match has {count}")));
        }
        Ok(())
    }

    /// Moves a member with no checks. A person takes the seat back from any bot or ally.
    pub(crate) fn sit<G: Game>(&mut self, cx: &mut HostCtx<G>, id: MemberId, seat: Option<u16>) {
        if let Some(seat) = seat.filter(|_| !cx.roster.member(id).is_bot()) {
            self.vacate(cx, seat);
        }
        let member = &mut cx.roster.entry_mut(id).member;
        // The seats that were lent to them belong to the allies of their old seat.
        (member.seat, member.lent) = (seat, Vec::new());
        if let Some((_, person)) = member.who {
            self.expected.remove(&person);
        }
        self.enrol(cx, id);
        Self::start_bot(cx, id);
    }

    /// Adds a member to the simulation's players, or updates their seats there.
    pub(crate) fn enrol<G: Game>(&mut self, cx: &mut HostCtx<G>, id: MemberId) {
        let (is_on, authority) = (cx.is_on(), &mut cx.game.authority);
        let Some(Entry { member, player, remote }) = cx.roster.get_mut(id).filter(|_| is_on) else {
            return;
        };
        let player = *player
            .get_or_insert_with(|| authority.join_as(&member.name, member.seat, member.occupant));
        authority.reseat(player, member.seat, member.lent.clone());
        if let Some(((key, _), seat)) = member.who.zip(member.seat) {
            self.has_had_players |= remote.is_some();
            self.held.insert(seat);
            self.held_by.entry(key).or_default().insert(seat);
        }
    }

    /// Starts the planner that plays for a member on the host's machine, if they have one.
    pub(crate) fn start_bot<G: Game>(cx: &mut HostCtx<G>, id: MemberId) {
        let Some(Entry { member, player: Some(player), remote: None }) = cx.roster.get(id) else {
            return;
        };
        cx.game.authority.remove_bot(*player);
        let (profile, frame) = (&cx.local.profile, cx.game.latest());
        let bot = member.seat.and_then(|seat| match member.is_bot() {
            true => profile.staff.as_ref()?.bot(frame, seat),
            false => profile.bot.as_ref().map(|make| make(frame, seat)),
        });
        bot.into_iter().for_each(|bot| cx.game.authority.add_bot(*player, bot));
    }

    /// Takes a member off the roster and out of the simulation, and tells nobody.
    pub(crate) fn remove_quietly<G: Game>(cx: &mut HostCtx<G>, id: MemberId) -> Option<Member> {
        let entry = cx.roster.remove(id)?;
        // The last save of a match that is over keeps its players.
        if let Some(player) = entry.player.filter(|_| cx.is_on()) {
            cx.game.authority.leave(player);
        }
        Some(entry.member)
    }

    /// Removes a member, and tells everyone. `fault` is what went wrong, if anything did.
    pub(crate) fn remove<G: Game>(
        &mut self,
        cx: &mut HostCtx<G>,
        id: MemberId,
        fault: Option<String>,
    ) {
        if let Some(member) = Self::remove_quietly(cx, id) {
            let seat = member.seat.filter(|_| !member.is_bot());
            cx.announce(Notice::Left { name: member.name, fault });
            seat.into_iter().for_each(|seat| self.add_stand_in(cx, seat));
        }
    }

    /// Takes a seat from the bot or the ally that stands in for its player.
    pub(crate) fn vacate<G: Game>(&mut self, cx: &mut HostCtx<G>, seat: u16) {
        for id in cx.roster.ids() {
            let Some(Entry { member, .. }) = cx.roster.get_mut(id) else { continue };
            if member.is_bot() && member.seat == Some(seat) {
                self.remove(cx, id, None);
            } else if member.lent.contains(&seat) {
                member.lent.retain(|&lent| lent != seat);
                self.enrol(cx, id);
            }
        }
    }

    pub(crate) fn give_to_bot<G: Game>(
        &mut self,
        cx: &mut HostCtx<G>,
        seat: u16,
    ) -> Result<(), Refusal> {
        check_empty(cx, seat)?;
        if cx.local.profile.staff.as_ref().and_then(|it| it.bot(cx.game.latest(), seat)).is_none() {
            return Err(Refusal::new("this host has no bot for that seat"));
        }
        self.vacate(cx, seat);
        let (name, id) =
            (free_name(&cx.roster, &format!("bot {}", u32::from(seat) + 1)), cx.roster.new_id());
        cx.roster.add(id, name.clone(), None, false);
        self.sit(cx, id, Some(seat));
        cx.announce(Notice::Joined { name, seat: Some(seat) });
        Ok(())
    }

    /// Gives the bot a seat whose player has just gone, if the host's options ask for that.
    pub(crate) fn add_stand_in<G: Game>(&mut self, cx: &mut HostCtx<G>, seat: u16) {
        if cx.policy.bot_stands_in && cx.is_on() && !has_stand_in(cx, seat) {
            // This is refused if another player shares the seat, and then no bot is needed.
            let _ = self.give_to_bot(cx, seat);
        }
    }

    pub(crate) fn lend<G: Game>(
        &mut self,
        cx: &mut HostCtx<G>,
        seat: u16,
        to: MemberId,
    ) -> Result<(), Refusal> {
        check_empty(cx, seat)?;
        let member = cx.roster.member(to);
        let is_ally = member.seat.is_some_and(|own| own != seat && cx.game.are_allies(own, seat));
        if member.is_bot() || !is_ally {
            let name = &member.name;
            return Err(Refusal::new(format!("{name} is not a player on that seat's team")));
        }
        self.vacate(cx, seat);
        cx.roster.entry_mut(to).member.lent.push(seat);
        self.enrol(cx, to);
        Ok(())
    }

    /// Seats the bots that were playing when the match was saved.
    pub(crate) fn seat_saved_bots<G: Game>(&mut self, cx: &mut HostCtx<G>) {
        let bots = cx.game.latest().players().values().filter(|it| it.occupant == Occupant::Bot);
        for seat in bots.filter_map(|it| it.seat).collect::<Vec<_>>() {
            // A host with no bot leaves the seat empty.
            let _ = self.give_to_bot(cx, seat);
        }
    }

    /// Finds each member a place in a match that has just been opened.
    pub(crate) fn seat_everyone<G: Game>(&mut self, cx: &mut HostCtx<G>) {
        let (count, mut unseated) = (cx.game.seats().len() as u16, Vec::new());
        for Entry { member, .. } in cx.roster.iter_mut() {
            let claim = member.who.and_then(|(_, person)| cx.game.latest().claims().get(&person));
            let wanted = member.seat.map(|seat| claim.copied().unwrap_or(seat));
            (member.seat, member.lent) = (wanted.filter(|&seat| seat < count), Vec::new());
            unseated.extend((member.seat != wanted).then_some((member.id, member.who)));
        }
        for (id, who) in unseated {
            match who.map(|who| self.find_seat(cx, who, SeatRequest::Any)) {
                Some(seat) => self.sit(cx, id, seat.unwrap_or(None)),
                None => self.remove(cx, id, None),
            }
        }
        let taken: Vec<_> = (0..count).filter(|&seat| !is_free(cx, seat)).collect();
        taken.into_iter().for_each(|seat| self.vacate(cx, seat));
        self.seat_saved_bots(cx);
    }
}

fn is_free<G: Game>(cx: &HostCtx<G>, seat: u16) -> bool {
    !cx.roster.iter().any(|entry| entry.is_person_in(seat))
}

/// Whether the bot or an ally plays a seat.
fn has_stand_in<G: Game>(cx: &HostCtx<G>, seat: u16) -> bool {
    cx.roster.members().any(|it| it.lent.contains(&seat) || it.is_bot() && it.seat == Some(seat))
}

/// Refuses a seat that a member cannot take without the leader.
fn check_open<G: Game>(cx: &HostCtx<G>, seat: u16) -> Result<(), Refusal> {
    Seating::check_seat(cx, seat)?;
    if is_free(cx, seat) || matches!(cx.phase, Phase::Lobby) {
        return Ok(());
    }
    Err(Refusal::new("that seat is taken; during play, only the leader can have it shared"))
}

fn check_empty<G: Game>(cx: &HostCtx<G>, seat: u16) -> Result<(), Refusal> {
    Seating::check_seat(cx, seat)?;
    match cx.roster.iter().find(|entry| entry.is_person_in(seat) && !entry.is_away()) {
        Some(entry) => Err(Refusal::new(format!("{} is in that seat", entry.member.name))),
        None => Ok(()),
    }
}

/// On a host that streams to everyone, refuses the moves that would show somebody another seat.
fn check_secrecy<G: Game>(
    cx: &HostCtx<G>,
    by: Option<MemberId>,
    seat: Option<u16>,
) -> Result<(), Refusal> {
    Err(Refusal::new(match seat {
        _ if !cx.policy.streams_all => return Ok(()),
        None => "this match hides information between seats, so nobody can spectate",
        Some(_) if cx.is_on() && by != cx.roster.local => {
            "this match hides information between seats, so only the host can move a player"
        }
        Some(_) => return Ok(()),
    }))
}

fn why_full<G: Game>(cx: &HostCtx<G>, count: u16) -> String {
    if (0..count).any(|seat| is_free(cx, seat)) {
        return SECRET.into();
    }
    let kept = cx.roster.iter().find(|entry| entry.is_away() && entry.member.seat.is_some());
    let kept =
        kept.map(|entry| format!(" (one is kept for {})", entry.member.name)).unwrap_or_default();
    let advice = if cx.policy.streams_all { "" } else { ", but you can spectate" };
    format!("the match is full: no seat of {count} is free{kept}{advice}")
}
