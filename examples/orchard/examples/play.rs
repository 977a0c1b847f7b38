//! Three bots play orchard over a bad fake network, and each prints its checksums.
//!
//! Run it with `cargo run -p phalanx-orchard --example play`.

use phalanx_engine::{Pace, Refusal, Workers};
use phalanx_netplay::fake::{Conditions, HOST, Harness};
use phalanx_netplay::{Client, ClientOptions, Host, HostOptions};
use phalanx_orchard::{Grower, Orchard};

const STEPS: u64 = 600;

fn main() -> Result<(), Refusal> {
    let workers = Workers::new(0);
    let frame = phalanx_orchard::start(3, 7);
    let authority = phalanx_orchard::host(frame.into(), workers.clone(), Pace::Inline);
    let options = HostOptions::new().player("Ada").bot(|_, seat| Box::new(Grower(seat)));
    let mut net = Harness::new(Host::new(authority, options.wait(2).steps(STEPS))?, 1);
    for name in ["Bob", "Cy"] {
        let options = ClientOptions::new(name).bot(|_, seat| Box::new(Grower(seat)));
        let client =
            Client::new(Orchard, workers.clone(), Pace::Inline, net.address(HOST), options)?;
        net.add(client, Conditions::new().loss_percent(20).delay_ms(75).jitter_ms(20));
    }
    net.finish();

    println!("step  {:16}  {:16}  Cy", "Ada (host)", "Bob");
    for step in (100..=STEPS).step_by(100) {
        let checksum = |node| net.log(node).checksums[&step].to_string();
        let checksums: Vec<_> = net.nodes().into_iter().map(checksum).collect();
        println!("{step:4}  {}", checksums.join("  "));
    }
    println!("desyncs: {}", net.outcome(HOST).stats.desyncs);
    Ok(())
}
