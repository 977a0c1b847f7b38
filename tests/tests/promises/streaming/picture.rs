//! The picture is close where the camera is, and fits the link.

use phalanx_engine::Workers;
use phalanx_engine::math::Vec2;
use phalanx_engine::view::{ViewDecoder, ViewEncoder, Viewer};
use phalanx_factions::base_game;
use phalanx_netplay::fake::Conditions;
use phalanx_tests::{CLASH, Subject, Viewing};

fn watch(steps: u64, link: Conditions) -> Viewing {
    Viewing::of(&Subject::scenario(base_game(), CLASH, steps), Vec2::ZERO, link, Workers::new(1))
}

#[test]
fn the_nearest_ships_of_a_battle_are_within_a_radius_on_a_lossy_link() {
    let viewing = watch(160, Conditions::new().loss_percent(5).delay_ms(40).jitter_ms(10));
    assert!(viewing.error(990) < 1.0 && viewing.error(990) > 0.0, "{}", viewing.error(990));
    assert!(viewing.bytes_per_second < 90_000, "{}", viewing.bytes_per_second);
    assert!(viewing.filled_at.is_some_and(|step| step < 50), "{:?}", viewing.filled_at);
}

#[test]
fn a_narrow_link_gets_a_coarser_picture_and_keeps_up() {
    let viewing = watch(160, Conditions::new().delay_ms(20).bytes_per_second(25_000));
    assert!(viewing.error(500) < 1.0, "{}", viewing.error(500));
    assert!(viewing.stats.views > 100 && viewing.stats.stalled_ms < 3000, "{:?}", viewing.stats);
}

#[test]
fn a_player_sees_their_own_ships_and_affairs_as_they_are() {
    let subject = Subject::busy();
    let (game, mut host) = (&subject.game, subject.solo(subject.start(), Workers::new(1)));
    let (mut encoder, mut screen) = (ViewEncoder::default(), ViewDecoder::new(game.clone()));
    for _ in 0..200 {
        let truth = host.advance().unwrap().snapshot;
        encoder.renew_backdrop();
        let view = encoder.encode(game, &truth, &Viewer::seat(0), 1 << 20, Vec::new);
        let shown = screen.receive(&view).unwrap().unwrap().frame(game, 0);
        encoder.acknowledge(screen.acknowledgement());

        let [own, seen] = [&*truth, &shown].map(|frame| {
            let (world, own) = (frame.world(), frame.world().seats().next().unwrap());
            let ships = world.planets().flat_map(|it| it.ships_of(own.key())).map(|it| {
                let order = it.order().as_ref().map(std::mem::discriminant);
                let place = (it.key(), it.planet().key(), it.fleet(), it.queue().to_vec());
                (place, order, it.stats().hull, it.is_finished(), it.ready_at("barrage"))
            });
            (frame.tick(), own.treasury(), Vec::from_iter(ships))
        });
        assert_eq!((own.0, own.1, own.2.len()), (seen.0, seen.1, seen.2.len()));
        own.2.iter().zip(&seen.2).for_each(|(own, seen)| assert_eq!(own, seen));
    }
}
