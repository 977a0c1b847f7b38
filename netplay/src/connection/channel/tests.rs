mod congestion;

use phalanx_engine::HostRng;
use phalanx_transport::fake::Network;
use phalanx_transport::{Conditions, Input, LinkId, MAX_DATAGRAM_BYTES, Output};

use super::clock::Stamps;
use super::packet::{Ack, Segment, WINDOW};
use super::*;
use crate::connection::handshake::{FromCallee, FromCaller};

const LIMIT: usize = 1 << 20;

fn ms(ms: u64) -> Duration {
    Duration::from_millis(ms)
}

fn noise(rng: &mut HostRng, len: u32) -> Vec<u8> {
    (0..len).map(|_| (rng.next_u32() >> rng.below(32)) as u8).collect()
}

#[test]
fn messages_arrive_once_and_in_order_over_a_bad_link() {
    for seed in 0..5 {
        let mut rng = HostRng::from_seed(seed);
        let sizes = [0, 1, 200_000, 939, 940, 941].into_iter().chain(0..600);
        let messages: Vec<_> = sizes.map(|size| noise(&mut rng, size)).collect();
        let bad = Conditions::new().loss_percent(30).duplicate_percent(10).delay_ms(40);
        let mut network = Network::new(seed);
        let bad = bad.jitter_ms(60).bytes_per_second(1 << 20).mtu(1200);
        let mut ends = [Conditions::new(), bad].map(|link| {
            let mut channel = Channel::new(ms(0), LIMIT);
            messages.iter().for_each(|message| channel.send(message));
            ((network.add(link), None), channel, Vec::<Vec<u8>>::new())
        });
        let call = Output::Call(LinkId::Outgoing(0), vec![network.address(ends[0].0.0)]);
        network.send(ms(0), ends[1].0.0, call);
        let mut stats = Stats::default();
        for now in (0..800).map(|tick| ms(10 * tick)) {
            while let Some((to, input)) = network.poll(now) {
                let ((_, link), channel, heard) = &mut ends[to.0 as usize];
                match input {
                    Input::Connected(opened, _) => *link = Some(opened),
                    Input::Datagram(_, datagram) => {
                        channel.handle_datagram(now, &datagram, &mut stats);
                        heard.extend(std::iter::from_fn(|| channel.poll_message().unwrap()));
                    }
                    _ => {}
                }
            }
            for ((node, link), channel, _) in &mut ends {
                let Some(link) = *link else { continue };
                for datagram in channel.poll_datagrams(now, &mut stats) {
                    network.send(now, *node, Output::Datagram(link, datagram));
                }
            }
        }
        assert!(ends.iter().all(|(_, end, heard)| *heard == messages && end.backlog() == 0));
        assert_eq!(stats.junk_datagrams, 0);
    }
}

#[test]
fn the_fullest_datagram_fits() {
    let number = u64::MAX;
    let segment = Segment { number, ends_message: true, bytes: vec![0; packet::MAX_SEGMENT_BYTES] };
    let stamps = Stamps { sent_ms: u64::MAX, echo: Some((u64::MAX, u32::MAX)) };
    let datagrams = packet::pack(stamps, Ack::new(number, 0..WINDOW), vec![segment]);
    assert_eq!(datagrams.iter().map(Vec::len).collect::<Vec<_>>(), [MAX_DATAGRAM_BYTES]);
}

#[test]
fn repeats_keep_to_their_budget_and_a_deaf_end_is_given_up() {
    let (mut channel, mut stats) = (Channel::new(ms(0), LIMIT), Stats::default());
    channel.send_encoded(&vec![7; LIMIT]);
    assert_eq!(channel.poll_datagrams(ms(0), &mut stats).len(), WINDOW);
    stats.bytes_out = 0;
    (1..=50).for_each(|tick| drop(channel.poll_datagrams(ms(10 * tick), &mut stats)));
    assert!((120_000..140_000).contains(&stats.bytes_out), "{stats:?}");
    (51..=100).for_each(|tick| drop(channel.poll_datagrams(ms(10 * tick), &mut stats)));
    stats.bytes_out = 0;
    (101..=300).for_each(|tick| drop(channel.poll_datagrams(ms(10 * tick), &mut stats)));
    assert!((2_000..6_000).contains(&stats.bytes_out), "a silent end is only probed: {stats:?}");
    assert_eq!(channel.check(SILENCE_TIMEOUT - ms(1)), Ok(()));
    assert_eq!(channel.check(SILENCE_TIMEOUT), Err(Fault::Silent));
    channel.handle_datagram(HANG_TIMEOUT - ms(1), &[], &mut stats);
    assert_eq!(channel.check(HANG_TIMEOUT - ms(1)), Ok(()));
    assert_eq!(channel.check(HANG_TIMEOUT), Err(Fault::Hung));
    channel.send_encoded(&vec![7; MAX_BACKLOG_BYTES]);
    assert_eq!(channel.check(ms(1000)), Err(Fault::Backlog));
}

#[test]
fn a_damaged_or_impossible_datagram_is_counted_and_changes_nothing() {
    let [mut from, mut to] = [(); 2].map(|()| Channel::new(ms(0), LIMIT));
    let mut stats = Stats::default();
    from.send(&"hello");
    let good = from.poll_datagrams(ms(0), &mut stats).remove(0);
    let mut junk: Vec<_> = (1..good.len()).map(|len| good[..len].to_vec()).collect();
    for bit in 0..8 * good.len() {
        junk.push(good.clone());
        junk.last_mut().unwrap()[bit / 8] ^= 1 << (bit % 8);
    }
    let far = Segment { number: u64::MAX, ends_message: true, bytes: Vec::new() };
    junk.extend(packet::pack(Stamps::default(), Ack::new(0, 0..0), vec![far]));
    junk.extend(packet::pack(Stamps::default(), Ack::new(u64::MAX, 0..0), Vec::new()));
    assert!(junk.iter().all(|datagram| to.handle_datagram(ms(0), datagram, &mut stats).is_none()));
    assert_eq!(stats.junk_datagrams, junk.len() as u64);
    assert_eq!(to.poll_message::<String>(), Ok(None));
    to.handle_datagram(ms(0), &good, &mut stats);
    assert_eq!(to.poll_message(), Ok(Some("hello".to_owned())));
}

#[test]
fn random_bytes_decode_or_are_refused() {
    let mut rng = HostRng::from_seed(1);
    let mut decoded = [0; 3];
    for round in 0..100_000 {
        let bytes = noise(&mut rng, round % 24);
        decoded[0] += u32::from(codec::decode::<FromCaller>(&bytes).is_ok());
        decoded[1] += u32::from(codec::decode::<FromCallee>(&bytes).is_ok());
        decoded[2] += u32::from(codec::decode::<Packet>(&bytes).is_ok());
        assert!(Packet::decode(&bytes).is_none());
    }
    assert!(decoded.iter().all(|count| (1..50_000).contains(count)), "{decoded:?}");
}
