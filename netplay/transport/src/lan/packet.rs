//! The question that a search asks, and a host's answer.
//!
//! An answer ends in fields, each a tag, a length and a value. A reader skips the tags that it does
//! not know, so a later version can add some.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use super::Listing;
use crate::wire::Reader;

const QUESTION: [u8; 8] = *b"phalanx?";
const ANSWER: [u8; 8] = *b"phalanx!";
/// A question is padded to this size. No answer is larger, so a question with a forged source
/// cannot amplify traffic.
const QUESTION_BYTES: usize = 320;
const MAX_TEXT_BYTES: usize = 64;

const NAME: u8 = 1;
const GAME: u8 = 2;
const SCENARIO: u8 = 3;
const PLAYERS: u8 = 4;
const SEATS: u8 = 5;
const IN_PROGRESS: u8 = 6;
const PASSWORD: u8 = 7;
const TRANSPORT: u8 = 8;
const PROTOCOL: u8 = 9;
/// This field is sent only by a host that listens on a single address.
const IP: u8 = 10;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Answer {
    /// A random id, so that a host that answers on several networks is listed once.
    pub(super) host: u64,
    /// Where the game listens. The IP is unspecified if the game listens on all of the host's
    /// addresses.
    pub(super) address: SocketAddr,
    pub(super) listing: Listing,
}

pub(super) fn question() -> Vec<u8> {
    let mut packet = QUESTION.to_vec();
    packet.resize(QUESTION_BYTES, 0);
    packet
}

pub(super) fn is_question(packet: &[u8]) -> bool {
    packet.starts_with(&QUESTION) && packet.len() >= QUESTION_BYTES
}

impl Answer {
    pub(crate) fn encode(&self) -> Vec<u8> {
        let Self { host, address, listing } = self;
        let mut packet = [&ANSWER[..], &host.to_le_bytes(), &address.port().to_le_bytes()].concat();
        let mut field = |tag, value: &[u8]| {
            packet.extend([tag, value.len() as u8]);
            packet.extend(value);
        };
        field(NAME, sanitize(&listing.name).as_bytes());
        field(GAME, sanitize(&listing.game).as_bytes());
        field(SCENARIO, sanitize(&listing.scenario).as_bytes());
        field(PLAYERS, &listing.players.to_le_bytes());
        field(SEATS, &listing.seats.to_le_bytes());
        field(IN_PROGRESS, &[listing.in_progress.into()]);
        field(PASSWORD, &[listing.password.into()]);
        field(TRANSPORT, listing.transport.to_string().as_bytes());
        field(PROTOCOL, &listing.protocol.to_le_bytes());
        match address.ip() {
            ip if ip.is_unspecified() => {}
            IpAddr::V4(ip) => field(IP, &ip.octets()),
            IpAddr::V6(ip) => field(IP, &ip.octets()),
        }
        packet
    }

    /// Decodes an answer. It is rejected if the host uses a transport that this version does not
    /// know.
    pub(crate) fn decode(packet: &[u8]) -> Option<Self> {
        let mut reader = Reader(packet.strip_prefix(&ANSWER)?);
        let (host, port) = (reader.u64()?, reader.u16()?);
        let (mut ip, mut listing) = (IpAddr::from(Ipv4Addr::UNSPECIFIED), Listing::default());
        while let Some(tag) = reader.u8() {
            let length = reader.u8()?.into();
            let mut value = Reader(reader.bytes(length)?);
            let text = |value: Reader<'_>| str::from_utf8(value.rest()).ok().map(sanitize);
            match tag {
                NAME => listing.name = text(value)?,
                GAME => listing.game = text(value)?,
                SCENARIO => listing.scenario = text(value)?,
                PLAYERS => listing.players = value.u32()?,
                SEATS => listing.seats = value.u32()?,
                IN_PROGRESS => listing.in_progress = value.u8()? != 0,
                PASSWORD => listing.password = value.u8()? != 0,
                TRANSPORT => listing.transport = text(value)?.parse().ok()?,
                PROTOCOL => listing.protocol = value.u32()?,
                IP if length == 4 => ip = value.array::<4>()?.into(),
                IP => ip = IpAddr::from(value.array::<16>()?).to_canonical(),
                _ => {}
            }
        }
        Some(Self { host, address: (ip, port).into(), listing })
    }
}

/// Truncates `text`, and removes the characters that could control a terminal or reorder the text
/// after them.
fn sanitize(text: &str) -> String {
    let is_unsafe =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text[..text.floor_char_boundary(MAX_TEXT_BYTES)].replace(is_unsafe, "")
}
