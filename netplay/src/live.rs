//! Driving a peer on the wall clock.

use std::time::{Duration, Instant};

use phalanx_engine::{Game, SimLink};
use phalanx_transport::Transport;

use crate::{Control, Event, Outcome, Peer};

/// The most inputs taken before the peer's timers are run, so that a flood cannot hold up a step.
const MAX_INPUTS: usize = 4096;
const MEASURE_EVERY: Duration = Duration::from_secs(1);

/// Plays until the peer ends, taking its user's requests from `controls` and passing each event to
/// `observe`. Run it as the body of a [`SimThread`](phalanx_engine::SimThread).
///
/// ```
/// use phalanx_engine::{Pace, SimThread, Workers};
/// use phalanx_netplay::transport::{Kind, Socket};
/// use phalanx_netplay::{Host, HostOptions, live};
///
/// let frame = phalanx_orchard::start(2, 7);
/// let authority = phalanx_orchard::host(frame.into(), Workers::new(1), Pace::Threads);
/// let host = Host::new(authority, HostOptions::new().player("Ada").steps(3))?;
/// let transport = Socket::listen("127.0.0.1:0")?.start(Kind::Quic)?;
/// let sim = SimThread::spawn(|link| live(host, transport, link, || None, |_event| {}));
/// assert_eq!(sim.join().last.unwrap().snapshot.step(), 3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn live<G: Game>(
    peer: impl Into<Peer<G>>,
    mut transport: impl Transport,
    link: &SimLink<G>,
    mut controls: impl FnMut() -> Option<Control>,
    mut observe: impl FnMut(&Event<G>),
) -> Outcome<G> {
    let (mut peer, start) = (peer.into(), Instant::now());
    let mut measured_at = start;
    let mut flush = |peer: &mut Peer<G>, transport: &mut dyn Transport| {
        if measured_at.elapsed() >= MEASURE_EVERY {
            measured_at = Instant::now();
            observe(&Event::Measured(peer.stats()));
            observe(&Event::Planners(peer.planners()));
        }
        while let Some(output) = peer.poll_output(start.elapsed()) {
            transport.send(output);
        }
        while let Some(event) = peer.poll_event() {
            match &event {
                Event::Loaded { snapshot, .. }
                | Event::Viewed { snapshot, .. }
                | Event::Skipped { snapshot, .. }
                | Event::Reloaded { snapshot, .. } => link.publish(snapshot.clone()),
                Event::Stepped(stepped) => link.publish(stepped.snapshot.clone()),
                Event::Repaired { rewritten: Some(repair), .. } => {
                    link.publish(repair.latest.clone())
                }
                _ => {}
            }
            observe(&event);
        }
    };
    flush(&mut peer, &mut transport);
    while !peer.has_ended() {
        let now = start.elapsed();
        let mut timeout = peer.next_wake(now).saturating_sub(now);
        for _ in 0..MAX_INPUTS {
            let Some(input) = transport.receive(timeout) else { break };
            peer.handle_input(start.elapsed(), input);
            timeout = Duration::ZERO;
        }
        link.commands().for_each(|command| peer.handle_command(start.elapsed(), command));
        while let Some(control) = controls() {
            peer.handle_control(start.elapsed(), control);
        }
        if link.should_stop() {
            peer.handle_stop(start.elapsed());
        }
        // Acknowledgements and commands must not wait behind a step.
        flush(&mut peer, &mut transport);
        peer.handle_time(start.elapsed());
        flush(&mut peer, &mut transport);
    }
    peer.outcome()
}
