//! Real processes never finish one match apart and both call it a success.

use serde_json::json;

use crate::process::{BUSY, Folder, summary};

const OPTIONS: &str = "--bot --threads 1 --json --console";

#[cfg(unix)]
#[test]
fn a_frozen_host_finds_the_match_though_its_successor_has_quit() {
    use rustix::process::Signal;

    let folder = Folder::new();
    folder.write("busy.toml", BUSY);
    let mut host = folder.start(&format!("host busy.toml --listen 127.0.0.1:0 --wait 2 {OPTIONS}"));
    let address = host.address();
    let mut clients = Vec::from(
        ["ada", "bob"].map(|it| folder.start(&format!("join {address} --name {it} {OPTIONS}"))),
    );
    clients.iter_mut().for_each(|client| client.wait_for_step(10));
    host.signal(Signal::STOP);
    let said: Vec<_> =
        clients.iter_mut().map(|client| client.wait_to_hear("the host now")).collect();
    let mut first = clients.remove(usize::from(!said[0].contains("you are the host now")));
    let mut second = clients.remove(0);
    second.wait_for_step(40);
    first.type_in("/quit");
    second.wait_to_hear("you are the host now");
    first.finish().assert_status(0);

    host.signal(Signal::CONT);
    host.wait_to_hear("going on from the host's step");
    second.type_in("/end");
    let [host, second] = [host, second].map(|peer| peer.finish().assert_status(0).json());
    assert_eq!(summary(&host), summary(&second));
}

#[test]
fn a_host_that_has_lost_both_its_clients_says_so_saves_and_reports_no_result() {
    let folder = Folder::new();
    folder.write("busy.toml", BUSY);
    let mut host = folder.start(&format!("host busy.toml --listen 127.0.0.1:0 --wait 2 {OPTIONS}"));
    let address = host.address();
    let mut clients =
        ["ada", "bob"].map(|it| folder.start(&format!("join {address} --name {it} {OPTIONS}")));
    clients.iter_mut().for_each(|client| client.wait_for_step(10));
    drop(clients);
    host.wait_to_hear("this host is alone");
    host.type_in("/quit");

    let host = host.finish().assert_error(1, &["not a result of the shared match"]);
    assert_eq!(
        [&host.json()["shared_result"], &host.json()["winner"]],
        [&json!(false), &json!(null)]
    );
    let save = host.stderr.split_once("can go on from ").unwrap().1.lines().next().unwrap();
    let step = &host.json()["step"];
    assert_eq!(
        folder.json(&format!("run {save} --steps {step}"))["checksum"],
        host.json()["checksum"]
    );
}

#[test]
fn a_corrupted_host_repairs_itself_and_its_report_names_it() {
    let folder = Folder::new();
    folder.write("busy.toml", BUSY);
    let mut host = folder.start(&format!(
        "host busy.toml --listen 127.0.0.1:0 --wait 2 --steps 80 --speed 10 --corrupt ship@50 \
         --reports reports --record host.replay {OPTIONS}"
    ));
    let address = host.address();
    let clients =
        ["ada", "bob"].map(|it| folder.start(&format!("join {address} --name {it} {OPTIONS}")));
    let host = host.finish().assert_status(0);
    assert!(host.stderr.contains("the host's own state was wrong from step 50"), "{host:?}");
    for client in clients.map(|client| client.finish().assert_status(0).json()) {
        assert_eq!((summary(&client), &client["repairs"]), (summary(&host.json()), &json!(0)));
    }
    assert_eq!(summary(&folder.json("replay verify host.replay")), summary(&host.json()));
    let hunt = folder.run("hunt reports").assert_status(1);
    assert!(hunt.stdout.contains("the host, from a re-simulation"), "{hunt:?}");
}
