//! Measures what a frame costs the CPU, with no window and so no drawing.
//!
//! ```text
//! cargo run --release -p phalanx-client --example frames
//! ```

use std::time::{Duration, Instant};

use egui::{Context, Event, Key, Modifiers, Pos2, RawInput, Rect, vec2};
use phalanx_client::{Arrival, Play, Settings};
use phalanx_engine::{Authority, Frame, Pace, SimThread, Snapshot, Workers};
use phalanx_factions::base_game;
use phalanx_mods::Scenario;
use phalanx_sim::SpaceWar;
use phalanx_space_war::Status;

/// Two blocks of 52,000 ships in contact along their whole front. Over 100,000 live throughout.
const BATTLE: &str = r#"
faction = [{ name = "red", kind = "player" }, { name = "blue", kind = "player" }]
[[planet]]
name = "field"
fleet = [
  { faction = "red", ship = "cutter", count = 52000, at = [-2600, 0], abreast = 300, spacing = 28, advance = [5000, 0] },
  { faction = "blue", ship = "bulwark", count = 52000, at = [2600, 0], abreast = 300, spacing = 28, advance = [-5000, 0] },
]
"#;
const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);

fn main() {
    costs("nothing selected", None);
    costs("52,000 selected", Some(Key::Z));
    [100, 300].map(Duration::from_millis).into_iter().for_each(frame_rate);
}

fn battle() -> Authority<SpaceWar> {
    let scenario = Scenario::parse(BATTLE.as_bytes(), "battle", &base_game()).expect("it is sound");
    let frame = Frame::create(&base_game(), &scenario.setup, 1).expect("it is sound");
    Authority::new(base_game(), frame.into(), Workers::new(1), Pace::Inline)
}

/// A window of 1920 by 1080, which opens with every ship in view.
#[derive(Default)]
struct Screen {
    ctx: Context,
    play: Option<Play>,
    settings: Settings,
}

impl Screen {
    /// All that the CPU does for a frame before it calls OpenGL.
    fn frame(&mut self, latest: &Snapshot<SpaceWar>, now: Duration, key: Option<Key>) -> Duration {
        let (began, now) = (Instant::now(), now.as_secs_f64());
        let press = |key| Event::Key {
            key,
            physical_key: None,
            pressed: true,
            repeat: false,
            modifiers: Modifiers::NONE,
        };
        let hover = Event::PointerMoved(Pos2::new(900.0, 500.0));
        let input = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, vec2(1920.0, 1080.0))),
            time: Some(now),
            events: key.map(press).into_iter().chain([hover]).collect(),
            ..RawInput::default()
        };
        let mut output = self.ctx.run_ui(input, |ui| {
            let open =
                || Play::new(ui, base_game(), latest.clone(), Some(0)).expect("it has a planet");
            let play = self.play.get_or_insert_with(open);
            play.show(latest.clone(), Arrival::default(), now);
            play.ui(ui, &Status::default(), &mut self.settings);
        });
        output.textures_delta.clear();
        std::hint::black_box(self.ctx.tessellate(output.shapes, 1.0));
        began.elapsed()
    }
}

fn costs(title: &str, key: Option<Key>) {
    let (mut host, mut screen, mut times) = (battle(), Screen::default(), [Vec::new(), Vec::new()]);
    for frame in 0..900_u32 {
        let is_fresh = frame % 6 == 0;
        if is_fresh {
            host.advance().expect("a step runs");
        }
        let took =
            screen.frame(host.simulation().snapshot(), FRAME * frame, key.filter(|_| frame == 30));
        times[usize::from(is_fresh)].extend((frame >= 60).then_some(took));
    }
    let [between, fresh] = times.map(|mut times| {
        times.sort();
        let mean = times.iter().sum::<Duration>() / times.len() as u32;
        format!("{mean:.2?} (p99 {:.2?})", times[times.len() * 99 / 100])
    });
    let ships = host.simulation().snapshot().world().ship_count();
    println!(
        "{ships} ships left, {title}: {fresh} for a frame that takes a new step, {between} for the others"
    );
}

/// Draws at 60 frames a second for ten seconds, while a core works for `period` on each step.
fn frame_rate(period: Duration) {
    let sim = SimThread::<SpaceWar, ()>::spawn(move |link| {
        let mut host = battle();
        while !link.should_stop() {
            let began = Instant::now();
            let stepped = host.advance().expect("a step runs");
            while began.elapsed() < period {
                std::hint::spin_loop();
            }
            link.publish(stepped.snapshot);
        }
    });
    let latest = || {
        std::iter::repeat_with(|| sim.published()).flatten().next().expect("it never ends")[1]
            .clone()
    };
    let mut screen = Screen::default();
    screen.frame(&latest(), Duration::ZERO, None);
    let (began, first, mut frames, mut longest) =
        (Instant::now(), latest().step(), 0, Duration::ZERO);
    while began.elapsed() < Duration::from_secs(10) {
        longest = longest.max(screen.frame(&latest(), began.elapsed(), None));
        frames += 1;
        // A frame that misses its turn waits for the next, as it would for a screen.
        std::thread::sleep(
            FRAME - Duration::from_nanos((began.elapsed().as_nanos() % FRAME.as_nanos()) as u64),
        );
    }
    let steps = latest().step() - first;
    println!(
        "with steps of {period:?}: {steps} steps and {frames} frames in 10 s, the longest {longest:.2?}"
    );
    sim.stop();
    sim.join();
}
