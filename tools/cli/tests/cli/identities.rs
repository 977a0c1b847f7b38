//! Passwords, the host's key, and names.

use crate::process::{Folder, rest_of_line};

const HOST: &str = "host duel.toml --dedicated --speed 20 --steps 20 --threads 1";

#[test]
fn a_password_lets_in_only_those_who_have_it() {
    for transport in ["quic", "laminar"] {
        let folder = Folder::new();
        let mut host = folder.start(&format!(
            "{HOST} --listen 127.0.0.1:0 --password ruddy --transport {transport}"
        ));
        let join = format!("join {} --transport {transport}", host.address());
        folder.run(&join).assert_error(1, &["has a password"]);
        folder.run(&format!("{join} --password muddy")).assert_error(1, &["password is wrong"]);
        assert_eq!(folder.json(&format!("{join} --password ruddy"))["step"], 20);
    }
}

#[test]
fn a_host_is_known_by_its_key_from_the_first_visit_on() {
    let [home, server, impostor] = [(); 3].map(|()| Folder::new());
    let mut host = server.start(&format!("{HOST} --listen 127.0.0.1:0"));
    let address = host.address();
    let [listen, join] = [format!("{HOST} --listen {address}"), format!("join {address}")];
    assert!(home.run(&join).assert_status(0).stderr.contains("must be the same next time"));
    host.succeed();

    let host = server.start(&listen);
    assert!(!home.run(&join).assert_status(0).stderr.contains("must be the same next time"));
    host.succeed();

    let mut host = impostor.start(&listen);
    let said = host.wait_to_hear("waiting for");
    let key = rest_of_line(&said, "this host's key is ").unwrap();
    home.run(&join).assert_error(1, &["known_hosts.txt", &format!("--host-key {key}")]);
    home.run(&format!("{join} --host-key {key}")).assert_status(0);
}

#[test]
fn known_hosts_that_cannot_be_read_stop_the_call() {
    let folder = Folder::new();
    let mut host = folder.start(&format!("{HOST} --listen 127.0.0.1:0"));
    let (join, known) = (format!("join {}", host.address()), folder.path("home/known_hosts.txt"));
    std::fs::create_dir(&known).unwrap();
    folder.run(&join).assert_error(2, &["known_hosts.txt", "cannot be read"]);
    std::fs::remove_dir(&known).unwrap();
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("on-a-missing-disk", &known).unwrap();
        folder.run(&join).assert_error(2, &["known_hosts.txt", "cannot be read"]);
        std::fs::remove_file(&known).unwrap();
    }
    folder.run(&join).assert_status(0);
}

#[test]
fn two_processes_with_one_name_and_one_data_folder_are_two_players() {
    let folder = Folder::new();
    let mut host = folder.start(&format!("{HOST} --listen 127.0.0.1:0 --wait 2"));
    let join = format!("join {} --json", host.address());
    let ends = [(); 2].map(|()| folder.start(&join)).map(|it| it.succeed().json());
    assert!(ends[0]["seat"].is_string() && ends[0]["seat"] != ends[1]["seat"], "{ends:?}");
}

#[test]
fn a_damaged_identity_is_named_and_left_as_it_is() {
    let folder = Folder::new();
    folder.write("home/identity.key", "half a ke");
    folder
        .run(&format!("{HOST} --listen 127.0.0.1:0"))
        .assert_error(2, &["identity.key", "64 hexadecimal"]);
    assert_eq!(folder.read("home/identity.key"), b"half a ke");
}

#[test]
fn the_wrong_transport_is_named() {
    let folder = Folder::new();
    let mut host = folder.start(&format!("{HOST} --listen 127.0.0.1:0 --transport laminar"));
    folder.join(&mut host, "--timeout 2").finish().assert_error(1, &["--transport laminar"]);
}

#[test]
fn a_ban_outlasts_its_host_until_it_is_lifted() {
    let [server, home] = [(); 2].map(|()| Folder::new());
    let line = "host duel.toml --dedicated --lobby --console --threads 1 --listen";
    let mut host = server.start(&format!("{line} 127.0.0.1:0"));
    let address = host.address();
    let (line, join) = (format!("{line} {address}"), format!("join {address} --name Eve"));
    let eve = home.start(&join);
    host.wait_to_hear("Eve joins");
    host.type_in("/ban eve");
    eve.finish().assert_error(1, &["banned"]);
    host.type_in("/quit");
    host.succeed();

    let mut host = server.start(&line);
    host.address();
    home.run(&join).assert_error(1, &["you are banned"]);
    host.type_in("/unban Eve\n/quit");
    host.succeed();
    assert_eq!(server.read("home/bans.txt"), b"");

    server.write("home/bans.txt", "\u{feff}# mine\r\n\r\nEve\r\n");
    server.run(&line).assert_error(2, &["bans.txt:3", "a key"]);
}
