//! Who gets in, and in which seat.

use std::sync::atomic::Ordering;
use std::time::Duration;

use phalanx_engine::{Game, codec};

use super::judge::Judge;
use super::links::{Member, Remote, Standing};
use super::ward::Ward;
use super::{Host, MAX_PEERS};
use crate::message::{Introduction, ToClient, Welcome};
use crate::text::{check_name, printable};
use crate::{Event, LinkId, Output, PROTOCOL_VERSION, Parcel};

/// The most joins that one turn carries. Only peers that come and go before the start near it.
const MAX_PENDING_JOINS: usize = 4096;

impl<G: Game> Host<G> {
    pub(super) fn greet(&mut self, now: Duration, link: LinkId, protocol: u32, hello: &[u8]) {
        let admitted = read_hello::<G>(protocol, hello)
            .and_then(|hello| Ok((self.find_place(hello.spectate)?, hello)));
        match admitted {
            Ok((seat, hello)) => self.welcome(now, link, hello, seat),
            Err(reason) => self.refuse(now, link, &reason),
        }
    }

    pub(super) fn refuse(&mut self, now: Duration, link: LinkId, reason: &str) {
        tracing::info!("a peer was refused: {reason}");
        self.dismiss(now, link, &ToClient::Refused(reason.to_owned()));
    }

    pub(super) fn ready_peers(&self) -> usize {
        self.members().filter(|member| member.judge.is_ready()).count()
    }

    pub(super) fn members(&self) -> impl Iterator<Item = &Member<G>> {
        self.remotes.values().filter_map(Remote::member)
    }

    fn find_place(&self, spectate: bool) -> Result<Option<u16>, String> {
        if self.members().count() >= MAX_PEERS {
            return Err(format!("the match is full: it has its limit of {MAX_PEERS} peers"));
        }
        if self.pending_joins >= MAX_PENDING_JOINS {
            return Err("too many peers have come and gone; try once the match starts".to_owned());
        }
        if spectate {
            return Ok(None);
        }
        let simulation = self.authority.simulation();
        let seats = simulation.game().seats(simulation.snapshot().world()).len();
        let first = u16::from(self.local.is_some());
        let mut open = first..u16::try_from(seats).unwrap_or(u16::MAX);
        let free = open.find(|&seat| self.members().all(|member| member.seat != Some(seat)));
        let full =
            || format!("the match is full: no seat of {seats} is free, but you can spectate");
        free.map(Some).ok_or_else(full)
    }

    fn welcome(&mut self, now: Duration, link: LinkId, hello: Introduction, seat: Option<u16>) {
        let Introduction { name, mut build, repair, .. } = hello;
        // A client has no mods of its own: it takes the host's with the state.
        build.mods.clone_from(&self.build.mods);
        let Some(remote) = self.remotes.get_mut(&link) else { return };
        let player = self.authority.join(&name, seat);
        self.pending_joins += 1;
        let simulation = self.authority.simulation();
        let (snapshot, checksum) = (simulation.snapshot().clone(), simulation.checksum());
        let next_seq = self.authority.next_seq(player);
        remote.channel.send(&ToClient::Welcome(Welcome { player, seat, next_seq, checksum }));
        self.events.push_back(Event::Joined { name: name.clone(), seat });
        let judge = Judge::new(snapshot.step());
        let ward = Ward::new(build, repair && self.repair);
        let member =
            Member { name, player, seat, judge, ward, leaves_after: None, progress_at: now };
        remote.standing = Standing::Member(Box::new(member));
        let sent = self.parcel_bytes.clone();
        let parcel = Parcel::new(move || {
            let packed = snapshot.pack();
            sent.fetch_add(packed.len() as u64, Ordering::Relaxed);
            packed
        });
        self.outputs.push_back(Output::Parcel(link, parcel));
    }
}

/// Reads a hello, or names what differs from this build.
fn read_hello<G: Game>(protocol: u32, introduction: &[u8]) -> Result<Introduction, String> {
    let differs = |what: &str, host: u32, client: u32| {
        format!("the host has {what} version {host} and the client {client}; use the same release")
    };
    if protocol != PROTOCOL_VERSION {
        return Err(differs("protocol", PROTOCOL_VERSION, protocol));
    }
    let hello: Introduction = codec::decode(introduction).map_err(|error| error.to_string())?;
    if hello.game != G::NAME {
        return Err(format!(
            "the host plays {} and the client {}",
            G::NAME,
            printable(&hello.game)
        ));
    }
    if hello.rules != G::RULES_VERSION {
        return Err(differs("rules", G::RULES_VERSION, hello.rules));
    }
    check_name(&hello.name).map_err(|refusal| refusal.to_string())?;
    Ok(hello)
}
