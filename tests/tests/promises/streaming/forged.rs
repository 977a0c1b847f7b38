//! A view comes from a host, which may have put anything into it.

use std::hint::black_box;

use phalanx_engine::view::{ViewDecoder, ViewEncoder, Viewer};
use phalanx_engine::{Frame, HostRng, Issuer, Pace, Planners, Speed, Workers, codec};
use phalanx_factions::Bot;
use phalanx_sim::SpaceWar;
use phalanx_tests::Subject;

/// A view as it travels: its head, its base, its backdrop and its bodies.
type Packed = ((u32, u64, u64, bool, Speed, u64, bool), Option<u32>, Option<Vec<u8>>, Vec<u8>);

/// Reads what a window and a bot would.
fn read(frame: Frame<SpaceWar>) {
    let world = frame.world();
    for planet in world.planets() {
        black_box((
            planet.station().is_some(),
            planet.strengths().count(),
            planet.ships_to_render().count(),
        ));
        black_box(Vec::from_iter(planet.shots().map(|it| (it.faction(), it.damage()))));
        for ship in planet.ships() {
            black_box((ship.faction(), ship.stats(), ship.strength(), ship.is_finished()));
            black_box((ship.order(), ship.queue(), ship.led_fleet(), ship.ready_at("jump")));
        }
    }
    black_box(Vec::from_iter(
        world.fleets().map(|it| (it.flagship().is_some(), it.ships().count())),
    ));
    if world.seats().next().is_some() {
        let mut bots = Planners::new(Pace::Inline);
        bots.add(Issuer::Host, Box::new(Bot::new(0)));
        black_box(bots.poll(&frame.into()));
    }
}

#[test]
fn a_damaged_view_is_refused_or_can_be_read() {
    let subject = Subject::busy();
    let (game, mut host) = (&subject.game, subject.solo(subject.start(), Workers::new(1)));
    let truth = (0..120).map(|_| host.advance().unwrap().snapshot).last().unwrap();
    let sound = ViewEncoder::default().encode(game, &truth, &Viewer::seat(0), 1 << 20, Vec::new);
    let (mut rng, mut shown) = (HostRng::from_seed(1), 0);
    for round in 0..1000 {
        let mut packed: Packed = codec::decode(&sound).unwrap();
        let part = if round % 2 == 0 { packed.2.as_mut().unwrap() } else { &mut packed.3 };
        let mut plain = codec::decompress(part).unwrap();
        for _ in 0..=rng.below(3) {
            let place = rng.below(plain.len() as u32) as usize;
            plain[place] = (rng.next_u32() >> rng.below(8) >> 24) as u8;
        }
        *part = codec::compress(&plain);
        if let Ok(view) = ViewDecoder::new(game.clone()).receive(&codec::encode(&packed)) {
            read(view.unwrap().frame(game, round % 4));
            shown += 1;
        }
    }
    assert!((200..950).contains(&shown), "{shown}");
}
