//! Measures streaming on `million`: how true the picture is, and what it costs the host.
//!
//! ```text
//! cargo run --release -p phalanx-tests --example streaming
//! ```

use std::time::{Duration, Instant};

use phalanx_engine::math::Vec2;
use phalanx_engine::view::{Focus, ViewDecoder, ViewEncoder, Viewer};
use phalanx_engine::{Pace, Workers};
use phalanx_factions::base_game;
use phalanx_mods::Scenario;
use phalanx_netplay::fake::Conditions;
use phalanx_sim::SpaceWar;
use phalanx_tests::{Subject, Viewing};

const STEPS: u64 = 600;
const VIEWERS: u16 = 8;
/// What a host gives a view on a link that takes all that it is offered.
const BUDGET: usize = 6150;

fn main() {
    let scenario = Scenario::built_in("million", &base_game()).expect("million is built in");
    let million = Subject::of(base_game(), scenario, STEPS);
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    cost(&million, &Workers::new(threads));
    for (loss, delay_ms) in [(0, 1), (5, 40), (5, 75), (5, 150)] {
        let link = Conditions::new().loss_percent(loss).delay_ms(delay_ms).jitter_ms(delay_ms / 4);
        let viewing = Viewing::of(&million, Vec2::ZERO, link, Workers::new(threads));
        let Viewing { stats, bytes_per_second, filled_at, .. } = &viewing;
        let [p50, p99, p999] = [500, 990, 999].map(|it| viewing.error(it));
        println!(
            "{loss}% loss, {delay_ms} ms each way: {bytes_per_second} B/s, {} views and {} extrapolated, \
             full by step {filled_at:?}; radii out: p50 {p50:.2}, p99 {p99:.2}, p99.9 {p999:.2}",
            stats.views, stats.views_extrapolated
        );
    }
}

/// Each viewer watches a battle of their own, and acknowledges each view before the next.
fn cost(subject: &Subject<SpaceWar>, workers: &Workers) {
    let (game, mut host) =
        (&subject.game, subject.host(subject.start(), workers.clone(), Pace::Inline));
    let planets = Vec::from_iter(host.simulation().snapshot().world().planets().map(|it| it.key()));
    let mut feeds = Vec::from_iter((0..VIEWERS).zip(planets).map(|(number, planet)| {
        let mut viewer = Viewer::seat(number % 2);
        viewer.focus = Some(Focus::new(planet, Vec2::ZERO));
        (viewer, ViewEncoder::default(), ViewDecoder::new(game.clone()))
    }));
    let ([mut stepping, mut projecting], [mut deltas, mut wholes]) = ([Duration::ZERO; 2], [0; 2]);
    for _ in 0..STEPS {
        host.plan();
        let began = Instant::now();
        let turn = host.seal().turn;
        let frame = host.step(turn).expect("the step runs").snapshot;
        let stepped = Instant::now();
        let views = workers.each(feeds.iter_mut().collect(), |(viewer, encoder, _)| {
            encoder.encode(game, &frame, viewer, BUDGET, Vec::new)
        });
        (stepping, projecting) = (stepping + (stepped - began), projecting + stepped.elapsed());
        for ((_, encoder, screen), view) in feeds.iter_mut().zip(&views) {
            screen.receive(view).expect("the view is sound");
            encoder.acknowledge(screen.acknowledgement());
        }
        deltas += views[0].len();
        wholes += ViewEncoder::default().encode(game, &frame, &feeds[0].0, 1 << 30, Vec::new).len();
    }
    let [step, views] = [stepping, projecting].map(|it| it.as_secs_f64() * 1e3 / STEPS as f64);
    println!(
        "a step takes {step:.1} ms, and {VIEWERS} views {views:.2} ms, or {:.1}% more",
        100.0 * views / step
    );
    let [delta, whole] = [deltas, wholes].map(|it| it as f64 / STEPS as f64);
    println!(
        "a delta has {delta:.0} bytes, and a full snapshot {whole:.0}: {:.1} times as many",
        whole / delta
    );
}
