//! A fuzzing entry point for all code that decodes packets. Any panic is a bug.

use std::net::SocketAddr;
use std::time::Duration;

use crate::bulk::Flow;
use crate::carrier::{Carrier, Outbox};
use crate::laminar::{Key, Laminar, Message, mismatch};
use crate::lan::Answer;
use crate::udp::Packet;
use crate::wire::Reader;
use crate::{Address, Input, LinkId};

const CALL: LinkId = LinkId::Outgoing(0);
const TAKEN: LinkId = LinkId::Incoming(0);
const MAX_PACKET_BYTES: usize = 1200;

/// Feeds `data` to each decoder whole, and then uses it to damage the packets of real exchanges,
/// which reaches the states that a stranger's packets cannot.
pub fn packets(data: &[u8]) {
    decoders(data);
    bulk(Reader(data));
    link_layer(Reader(data));
}

fn decoders(data: &[u8]) {
    if let Some(answer) = Answer::decode(data) {
        assert!(Answer::decode(&answer.encode()).is_some());
    }
    if let Some(Message { key, body }) = Message::decode(data) {
        let senders_key = Key { is_caller: !key.is_caller, ..key };
        assert_eq!(Message { key: senders_key, body }.encode(), data);
    }
    assert!(mismatch::refuse_quic(data).is_none_or(|reply| reply.len() <= data.len()));
    for link in [CALL, TAKEN] {
        Flow::new(link).handle(Duration::ZERO, data);
    }
}

fn bulk(mut script: Reader<'_>) {
    let (mut flows, mut now) = ([Flow::new(TAKEN), Flow::new(CALL)], Duration::ZERO);
    for length in [0, 30_000, 1100, 200_000] {
        flows[0].push(now, vec![7; length]).expect("the blob is within the limits");
    }
    while let Some(pause) = script.u8() {
        now += Duration::from_millis(pause.into());
        for (from, to) in [(0, 1), (1, 0)] {
            while let Some(Ok(mut packet)) = flows[from].poll(now) {
                assert!(packet.len() <= MAX_PACKET_BYTES);
                damage(&mut packet, &mut script);
                if let Some(Input::Progress(_, done, all)) = flows[to].handle(now, &packet) {
                    assert!(done < all);
                }
            }
            assert!(flows[from].next_time().is_none_or(|at| at > now), "it would spin");
        }
    }
}

fn link_layer(mut script: Reader<'_>) {
    let address = |port: u8| SocketAddr::from(([192, 0, 2, 1], port.into()));
    let (mut ends, mut now) = ([Laminar::new(0), Laminar::new(1)], Duration::ZERO);
    let mut outs = [Outbox::default(), Outbox::default()];
    while let Some([action, pause]) = script.array() {
        now += Duration::from_millis(u64::from(pause).pow(2));
        let (from, to) = if action & 1 == 0 { (0, 1) } else { (1, 0) };
        let link = if action & 2 == 0 { CALL } else { TAKEN };
        match (action >> 2) & 7 {
            0 => ends[from].call(now, CALL, &[Address::Udp(address(to as u8))]),
            1 => ends[from].close(now, link, "é", &mut outs[from]),
            _ => ends[from].send(link, vec![action], &mut outs[from]),
        }
        assert!(ends[from].poll(now, &mut outs[from]).is_none_or(|at| at > now), "it would spin");
        for Packet { mut bytes, .. } in std::mem::take(&mut outs[from]).packets {
            assert!(bytes.len() <= MAX_PACKET_BYTES);
            damage(&mut bytes, &mut script);
            let route = address(action >> 6).into();
            ends[to].handle(now, Packet { route, bytes }, &mut outs[to]);
        }
    }
}

/// Cuts a packet short, overwrites part of its header, or most often leaves it whole.
fn damage(packet: &mut Vec<u8>, script: &mut Reader<'_>) {
    let Some([how, place]) = script.array() else { return };
    let place = usize::from(place % 64).min(packet.len());
    match how {
        0..16 => packet.truncate(place),
        16..64 => {
            let patch = script.bytes(usize::from(how % 8) + 1).unwrap_or_default();
            packet[place..].iter_mut().zip(patch).for_each(|(byte, new)| *byte = *new);
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use phalanx_engine::HostRng;

    #[test]
    fn no_packet_causes_a_panic() {
        let openings: [&[u8]; 3] = [b"", b"phalanx!", &[0xc0, 0, 0, 0, 1]];
        for seed in 0..1500 {
            let mut rng = HostRng::from_seed(seed);
            let mut data = openings[seed as usize % 3].to_vec();
            // Favour small and extreme bytes, which give short pauses, valid tags and huge numbers.
            data.extend((0..rng.below(1400)).map(|_| match rng.below(4) {
                0 => rng.below(12) as u8,
                1 => u8::MAX,
                _ => rng.next_u32() as u8,
            }));
            let outcome = std::panic::catch_unwind(|| super::packets(&data));
            assert!(outcome.is_ok(), "seed {seed}");
        }
    }
}
