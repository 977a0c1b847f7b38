//! A bad link to put between a host and its clients.
//!
//! ```text
//! relay 127.0.0.1:7500 127.0.0.1:7425 loss=20,delay=75,jitter=20
//! ```
//!
//! It prints the address that clients call, and runs until it is killed. Each line on its input is
//! new conditions, `cut` to carry nothing until the next conditions, or `port` to give every client
//! a new port.

use std::error::Error;
use std::net::SocketAddr;
use std::process::ExitCode;

use phalanx_transport::{Conditions, Relay};

const SEED: u64 = 1;

fn main() -> ExitCode {
    let relay = match start() {
        Ok(relay) => relay,
        Err(error) => {
            eprintln!("error: {error}");
            return ExitCode::FAILURE;
        }
    };
    println!("{}", relay.local_addr());
    for line in std::io::stdin().lines().map_while(Result::ok) {
        match line.trim() {
            "" => {}
            "cut" => relay.set(Conditions::new().cut()),
            "port" => relay.change_port(),
            text => match text.parse() {
                Ok(conditions) => relay.set(conditions),
                Err(error) => eprintln!("error: {error}"),
            },
        }
    }
    // In the background there is no input, and the relay is still wanted.
    loop {
        std::thread::park();
    }
}

fn start() -> Result<Relay, Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [listen, target, conditions] = &arguments[..] else {
        return Err("write: relay LISTEN TARGET CONDITIONS".into());
    };
    Ok(Relay::start(address(listen)?, address(target)?, conditions.parse()?, SEED)?)
}

fn address(text: &str) -> Result<SocketAddr, String> {
    text.parse().map_err(|_| format!("{text:?} is not an address; write IP:PORT"))
}
