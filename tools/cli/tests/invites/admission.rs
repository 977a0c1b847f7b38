//! A default host takes callers from its own network, and none from the internet.

use crate::internet::{Internet, Nat, RELAY_IP};

const HOST: &str = "host busy.toml --dedicated --steps 20 --speed 10 --threads 1";

#[test]
fn a_default_host_refuses_a_public_address_and_admits_a_private_one() {
    let internet = Internet::new(&[Nat::Steady]);
    let join = |ip: &str| internet.start(0, &format!("join {ip} --threads 1")).finish();

    let mut closed = internet.start_server(None, HOST);
    closed.address();
    join(RELAY_IP).assert_error(1, &["its own network", "invite code"]);
    assert!(closed.wait_to_hear("--public").contains("a caller from 198.51.100.10"));
    drop(closed);

    for (router, ip, options) in [(None, RELAY_IP, "--public"), (Some(0), "10.0.0.1", "")] {
        let mut host = internet.start_server(router, &format!("{HOST} {options}"));
        host.address();
        join(ip).assert_status(0);
        host.finish().assert_status(0);
    }
}
