//! Real processes never finish one match apart and both call it a success.

use serde_json::json;

use crate::process::{Folder, Process, rest_of_line, summary};

const OPTIONS: &str = "--bot --threads 1 --json --console";

/// Starts a host with these options, and two clients.
fn start(folder: &Folder, options: &str) -> (Process, [Process; 2]) {
    let line = format!("host busy.toml --listen 127.0.0.1:0 --wait 2 {options} {OPTIONS}");
    let mut host = folder.start(&line);
    let clients =
        ["ada", "bob"].map(|it| folder.join(&mut host, &format!("--name {it} {OPTIONS}")));
    (host, clients)
}

#[cfg(unix)]
#[test]
fn a_frozen_host_finds_the_match_though_its_successor_has_quit() {
    use rustix::process::Signal;

    let folder = Folder::new();
    let (mut host, mut clients) = start(&folder, "");
    clients.iter_mut().for_each(|client| client.wait_for_step(10));
    host.signal(Signal::STOP);
    let said = clients.each_mut().map(|client| client.wait_to_hear("the host now"));
    if !said[0].contains("you are the host now") {
        clients.reverse();
    }
    let [mut first, mut second] = clients;
    second.wait_for_step(40);
    first.type_in("/quit");
    second.wait_to_hear("you are the host now");
    first.succeed();

    host.signal(Signal::CONT);
    host.wait_to_hear("going on from the host's step");
    second.type_in("/end");
    let [host, second] = [host, second].map(|peer| peer.succeed().json());
    assert_eq!(summary(&host), summary(&second));
}

#[test]
fn a_host_that_has_lost_both_its_clients_says_so_saves_and_reports_no_result() {
    let folder = Folder::new();
    let (mut host, mut clients) = start(&folder, "");
    clients.iter_mut().for_each(|client| client.wait_for_step(10));
    drop(clients);
    host.wait_to_hear("this host is alone");
    host.type_in("/quit");

    let host = host.finish().assert_error(1, &["not a result of the shared match"]);
    let (end, save) = (host.json(), rest_of_line(&host.stderr, "can go on from ").unwrap());
    assert_eq!([&end["shared_result"], &end["winner"]], [&json!(false), &json!(null)]);
    let resumed = folder.json(&format!("run {save} --steps {}", end["step"]));
    assert_eq!(resumed["checksum"], end["checksum"]);
}

#[test]
fn a_corrupted_host_repairs_itself_and_its_report_names_it() {
    let folder = Folder::new();
    let options = "--steps 80 --speed 10 --corrupt ship@50 --reports reports --record host.replay";
    let (host, clients) = start(&folder, options);
    let host = host.succeed();
    assert!(host.stderr.contains("the host's own state was wrong from step 50"), "{host:?}");
    for client in clients.map(|client| client.succeed().json()) {
        assert_eq!((summary(&client), &client["repairs"]), (summary(&host.json()), &json!(0)));
    }
    assert_eq!(summary(&folder.json("replay verify host.replay")), summary(&host.json()));
    let hunt = folder.run("hunt reports").assert_status(1);
    assert!(hunt.stdout.contains("the host, from a re-simulation"), "{hunt:?}");
}
