//! A match outlives its links, its clients' processes and its host.

use phalanx_netplay::transport::{Conditions, Relay};

use crate::process::{BUSY, Folder, summary};

const OPTIONS: &str = "--bot --threads 1 --json --console";

fn busy() -> Folder {
    let folder = Folder::new();
    folder.write("busy.toml", BUSY);
    folder
}

#[test]
fn a_dead_hosts_two_clients_play_on_behind_a_lossy_relay() {
    // Most of it is waiting, so the two wait together.
    std::thread::scope(|scope| {
        for transport in ["quic", "laminar"] {
            scope.spawn(|| kill_the_host(transport));
        }
    });
}

fn kill_the_host(transport: &str) {
    let (folder, options) = (busy(), format!("{OPTIONS} --transport {transport}"));
    let mut host =
        folder.start(&format!("host busy.toml --listen 127.0.0.1:0 --wait 2 --speed 4 {options}"));
    let lossy = Conditions::new().loss_percent(5).delay_ms(20).jitter_ms(10);
    let relay = Relay::start(([127, 0, 0, 1], 0).into(), host.address().parse().unwrap(), lossy, 1)
        .unwrap();
    let mut clients = ["ada", "bob"].map(|name| {
        folder.start(&format!(
            "join {} --name {name} --record {name}.replay {options}",
            relay.local_addr()
        ))
    });
    clients.iter_mut().for_each(|client| client.wait_for_step(20));
    drop(host);
    for client in &mut clients {
        client.wait_to_hear("the host now");
        client.wait_for_step(100);
    }
    // Only the one that hosts may end it.
    clients.iter_mut().for_each(|client| client.type_in("/end"));

    let [ada, bob] = clients.map(|client| client.finish().assert_status(0));
    assert_eq!(ada.stderr.contains("is unencrypted"), transport == "laminar");
    let [ada, bob] = [ada.json(), bob.json()];
    assert_eq!(summary(&ada), summary(&bob));
    assert_eq!(
        [&ada["migrations"], &bob["migrations"], &ada["repairs"], &bob["repairs"]],
        [1, 1, 0, 0]
    );
    assert_eq!(summary(&folder.json("replay verify bob.replay")), summary(&bob));
}

#[test]
fn a_killed_client_gets_its_seat_back_and_so_does_each_player_of_a_save() {
    let folder = busy();
    let mut host =
        folder.start(&format!("host busy.toml --listen 127.0.0.1:0 --speed 4 {OPTIONS}"));
    let join = |address: &str, name: &str| {
        let mut client = folder.start(&format!("join {address} --name {name} {OPTIONS}"));
        let said = client.wait_to_hear("from step");
        let seat = said
            .lines()
            .find(|line| line.contains("from step"))
            .unwrap()
            .rsplit(' ')
            .next()
            .unwrap()
            .to_owned();
        (client, seat)
    };
    let address = host.address();
    let [(ada, ada_seat), (mut bob, bob_seat)] = ["ada", "bob"].map(|name| join(&address, name));
    drop(ada);
    let [(_cy, cy_seat), (_ada, ada_again)] = ["cy", "ada"].map(|name| join(&address, name));
    assert!(ada_again == ada_seat && cy_seat != ada_seat && bob_seat != ada_seat);

    bob.wait_for_step(20);
    bob.type_in("/save week.save\n/quit");
    bob.finish().assert_status(0);
    drop((host, _cy, _ada));
    let mut host =
        folder.start(&format!("host week.save --name bob --listen 127.0.0.1:0 {OPTIONS}"));
    host.wait_to_hear(&format!(", as {bob_seat}\n"));
    assert_eq!(join(&host.address(), "ada").1, ada_seat);
}

#[test]
fn a_lone_client_can_go_on_alone_or_is_left_with_a_save() {
    let folder = busy();
    let mut host =
        folder.start(&format!("host busy.toml --listen 127.0.0.1:0 --wait 2 --speed 4 {OPTIONS}"));
    let address = host.address();
    let mut ada = folder.start(&format!("join {address} --steps 300 {OPTIONS}"));
    let mut eve = folder.start(&format!("join {address} --spectate --reconnect 5 --console"));
    [&mut ada, &mut eve].into_iter().for_each(|client| client.wait_for_step(20));
    drop(host);
    let eve = eve.finish().assert_error(1, &["the host is lost", "no host was found in 5s"]);
    let save =
        eve.stderr.lines().find_map(|line| line.strip_prefix("`phalanx host` can go on from "));
    assert!(std::fs::exists(save.unwrap()).unwrap());

    assert!(!ada.wait_to_hear("not answering").contains("the host now"));
    ada.type_in("/alone\n/speed 50");
    assert_eq!(ada.finish().assert_status(0).json()["step"], 300);
}

#[cfg(unix)]
#[test]
fn a_dedicated_host_saves_on_sigterm_and_its_client_waits_for_it_to_resume() {
    let folder = busy();
    let line =
        "host busy.toml --dedicated --no-migration --resume state.save --speed 4 --console --json";
    let mut host = folder.start(&format!("{line} --listen 127.0.0.1:0"));
    let address = host.address();
    let mut ada = folder.start(&format!("join {address} {OPTIONS}"));
    ada.wait_for_step(20);
    host.terminate();
    let stopped = host.finish().assert_status(0).json()["step"].as_u64().unwrap();

    let host = folder.start(&format!("{line} --listen {address} --steps {}", stopped + 40));
    let [ada, host] = [ada, host].map(|peer| peer.finish().assert_status(0));
    assert!(host.stderr.contains(&format!("from step {stopped},")), "{host:?}");
    assert_eq!(summary(&ada.json()), summary(&host.json()));
}

#[test]
fn a_host_that_quits_hands_over_to_its_only_client() {
    let folder = busy();
    let mut host =
        folder.start(&format!("host busy.toml --listen 127.0.0.1:0 --wait 1 --speed 4 {OPTIONS}"));
    let mut ada = folder.start(&format!("join {} --name ada {OPTIONS}", host.address()));
    ada.wait_for_step(20);
    host.type_in("/quit");
    let host = host.finish().assert_status(0);
    assert!(host.stderr.contains("ada is the host now"), "{host:?}");
    ada.wait_for_step(host.json()["step"].as_u64().unwrap() + 20);
    ada.type_in("/quit");
    assert_eq!(ada.finish().assert_status(0).json()["migrations"], 1);
}
