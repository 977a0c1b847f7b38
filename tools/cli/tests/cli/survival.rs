//! A match outlives its links, its clients' processes and its host.

use phalanx_netplay::transport::{Conditions, Relay};

use crate::process::{Folder, Process, rest_of_line, summary};

const OPTIONS: &str = "--bot --threads 1 --json --console";

fn start_host(folder: &Folder, options: &str) -> Process {
    folder.start(&format!("host busy.toml --listen 127.0.0.1:0 --speed 4 {options} {OPTIONS}"))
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
    let (folder, options) = (Folder::new(), format!("--transport {transport}"));
    let mut host = start_host(&folder, &format!("--wait 2 {options}"));
    let lossy = Conditions::new().loss_percent(5).delay_ms(20).jitter_ms(10);
    let relay = Relay::start(([127, 0, 0, 1], 0).into(), host.address().parse().unwrap(), lossy, 1)
        .unwrap();
    let join = format!("join {} {options} {OPTIONS}", relay.local_addr());
    let mut clients =
        ["ada", "bob"].map(|it| folder.start(&format!("{join} --name {it} --record {it}.replay")));
    clients.iter_mut().for_each(|client| client.wait_for_step(20));
    drop(host);
    for client in &mut clients {
        client.wait_to_hear("the host now");
        client.wait_for_step(100);
    }
    // Only the one that hosts may end it.
    clients.iter_mut().for_each(|client| client.type_in("/end"));

    let [ada, bob] = clients.map(|client| client.succeed());
    assert_eq!(ada.stderr.contains("is unencrypted"), transport == "laminar");
    let [ada, bob] = [ada.json(), bob.json()];
    assert_eq!(summary(&ada), summary(&bob));
    for end in [&ada, &bob] {
        assert_eq!([&end["migrations"], &end["repairs"]], [1, 0]);
    }
    assert_eq!(summary(&folder.json("replay verify bob.replay")), summary(&bob));
}

#[test]
fn a_killed_client_gets_its_seat_back_and_so_does_each_player_of_a_save() {
    let folder = Folder::new();
    let mut host = start_host(&folder, "");
    let join = |address: &str, name: &str| {
        let mut client = folder.start(&format!("join {address} --name {name} {OPTIONS}"));
        let said = client.wait_to_hear("from step");
        let line = said.lines().find(|line| line.contains("from step")).unwrap();
        (client, line.rsplit(' ').next().unwrap().to_owned())
    };
    let address = host.address();
    let [(ada, ada_seat), (mut bob, bob_seat)] = ["ada", "bob"].map(|name| join(&address, name));
    drop(ada);
    let [(_cy, cy_seat), (_ada, ada_again)] = ["cy", "ada"].map(|name| join(&address, name));
    assert!(ada_again == ada_seat && cy_seat != ada_seat && bob_seat != ada_seat);

    bob.wait_for_step(20);
    bob.type_in("/save week.save\n/quit");
    bob.succeed();
    drop((host, _cy, _ada));
    let mut host =
        folder.start(&format!("host week.save --name bob --listen 127.0.0.1:0 {OPTIONS}"));
    host.wait_to_hear(&format!(", as {bob_seat}\n"));
    assert_eq!(join(&host.address(), "ada").1, ada_seat);
}

#[test]
fn a_lone_client_can_go_on_alone_or_is_left_with_a_save() {
    let folder = Folder::new();
    let mut host = start_host(&folder, "--wait 2");
    let address = host.address();
    let mut ada = folder.start(&format!("join {address} --steps 300 {OPTIONS}"));
    let mut eve = folder.start(&format!("join {address} --spectate --reconnect 5 --console"));
    [&mut ada, &mut eve].into_iter().for_each(|client| client.wait_for_step(20));
    drop(host);
    let eve = eve.finish().assert_error(1, &["the host is lost", "no host was found in 5s"]);
    let save = rest_of_line(&eve.stderr, "\n`phalanx host` can go on from ");
    assert!(std::fs::exists(save.unwrap()).unwrap());

    assert!(!ada.wait_to_hear("not answering").contains("the host now"));
    ada.type_in("/alone\n/speed 50");
    assert_eq!(ada.succeed().json()["step"], 300);
}

#[cfg(unix)]
#[test]
fn a_dedicated_host_saves_on_sigterm_and_its_client_waits_for_it_to_resume() {
    let folder = Folder::new();
    let line =
        "host busy.toml --dedicated --no-migration --resume state.save --speed 4 --console --json";
    let mut host = folder.start(&format!("{line} --listen 127.0.0.1:0"));
    let address = host.address();
    let mut ada = folder.start(&format!("join {address} {OPTIONS}"));
    ada.wait_for_step(20);
    host.terminate();
    let stopped = host.succeed().json()["step"].as_u64().unwrap();

    let host = folder.start(&format!("{line} --listen {address} --steps {}", stopped + 40));
    let [ada, host] = [ada, host].map(|peer| peer.succeed());
    assert!(host.stderr.contains(&format!("from step {stopped},")), "{host:?}");
    assert_eq!(summary(&ada.json()), summary(&host.json()));
}

#[test]
fn a_host_that_quits_hands_over_to_its_only_client() {
    let folder = Folder::new();
    let mut host = start_host(&folder, "--wait 1");
    let mut ada = folder.join(&mut host, &format!("--name ada {OPTIONS}"));
    ada.wait_for_step(20);
    host.type_in("/quit");
    let host = host.succeed();
    assert!(host.stderr.contains("ada is the host now"), "{host:?}");
    ada.wait_for_step(host.json()["step"].as_u64().unwrap() + 20);
    ada.type_in("/quit");
    assert_eq!(ada.succeed().json()["migrations"], 1);
}
