//! What the engine tells a game, and what a tick can ask of it.

use phalanx_engine::{
    Admitted, Authority, CommandCtx, Frame, Game, Origin, Pace, Refusal, Simulation, TickCtx,
    Workers,
};

use crate::hive::{now, run};

/// Writes down each command, and each seat that is taken. Its first tick makes this many
/// requests, of which only the second comes from a stage.
#[derive(Clone)]
struct Diary(u32);

impl Game for Diary {
    const NAME: &'static str = "diary";
    const RULES_VERSION: u32 = 1;
    const STEPS_PER_SECOND: u32 = 10;

    type World = Vec<u32>;
    type Command = u32;
    type Setup = ();
    type Scratch = ();

    fn create(&self, _: &mut CommandCtx, (): &()) -> Result<Vec<u32>, Refusal> {
        Ok(Vec::new())
    }

    fn validate(&self, _: &Vec<u32>) -> Result<(), Refusal> {
        Ok(())
    }

    fn seats(&self, _: &Vec<u32>) -> Vec<String> {
        vec!["left".into(), "right".into()]
    }

    fn seated(&self, world: &mut Vec<u32>, seat: u16) {
        world.push(seat.into());
    }

    fn admit(&self, _: &Vec<u32>, _: Origin, entry: u32) -> Result<Admitted<u32>, Refusal> {
        Ok(Admitted::new(entry, 0))
    }

    fn execute(&self, _: &mut CommandCtx, world: &mut Vec<u32>, entry: u32) -> Result<(), Refusal> {
        world.push(entry);
        Ok(())
    }

    fn tick(&self, cx: &mut TickCtx<'_, Self>, _: &mut Vec<u32>, (): &mut ()) {
        for entry in 0..if cx.tick() == 1 { self.0 } else { 0 } {
            match entry {
                1 => drop(cx.stage("request", [(0, entry)], |cx, entry| cx.request(entry))),
                _ => cx.request(entry),
            }
        }
    }
}

fn host(diary: Diary) -> Authority<Diary> {
    let frame = Frame::create(&diary, &(), 1).unwrap();
    Authority::new(diary, frame.into(), Workers::new(1), Pace::Inline)
}

#[test]
fn a_tick_s_requests_run_once_and_in_order_up_to_the_limit() {
    for (made, kept) in [(3, 3), (5000, 4096)] {
        let mut host = host(Diary(made));
        run(&mut host, 20);
        assert!(now(&host).world().iter().copied().eq(0..kept));
    }
}

#[test]
fn every_peer_s_game_hears_once_of_each_seat_that_is_taken() {
    let mut host = host(Diary(0));
    let mut peer = Simulation::new(Diary(0), now(&host).clone(), Workers::new(1));
    for (name, seat) in [("ann", Some(1)), ("a spectator", None), ("bob", Some(0))] {
        host.join(name, seat);
    }
    for _ in 0..3 {
        peer.step(host.advance().unwrap().turn).unwrap();
    }
    assert_eq!([now(&host).world(), peer.snapshot().world()], [&[1, 0]; 2]);
}
