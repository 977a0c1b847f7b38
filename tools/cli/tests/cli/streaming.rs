//! `join --stream` and `host --stream-only`.

use serde_json::Value;

use crate::process::{Folder, summary};

#[test]
fn a_streaming_bot_plays_beside_one_in_lockstep_and_ends_on_the_same_figures() {
    let folder = Folder::new();
    let mut host = folder.start(
        "host busy.toml --listen 127.0.0.1:0 --dedicated --wait 2 --steps 300 --speed 10 --json",
    );
    let [ada, bob] = ["--stream --name ada", "--name bob"]
        .map(|it| folder.join(&mut host, &format!("--bot --json {it}")));
    let [mut ada, bob, host] = [ada, bob, host].map(|peer| peer.succeed().json());
    assert_eq!((summary(&bob), &bob["repairs"]), (summary(&host), &0.into()));
    assert!(ada["views"].as_u64() > Some(0) && bob["views"] == 0, "{ada}");
    assert_eq!(std::mem::replace(&mut ada["checksum"], host["checksum"].clone()), Value::Null);
    assert_eq!((summary(&ada), &ada["factions"]), (summary(&host), &host["factions"]));
}

#[test]
fn a_host_that_streams_to_everyone_says_so_and_what_it_cannot_give() {
    let folder = Folder::new();
    let mut host = folder
        .start("host duel.toml --listen 127.0.0.1:0 --stream-only --wait 1 --steps 10 --speed 10");
    let address = host.address();
    let join = |flags: &str| folder.run(&format!("join {address} {flags}"));
    join("--stream --save a.save").assert_error(2, &["--stream", "--save"]);
    join("--no-stream").assert_error(1, &["streams the match to everyone"]);
    let ended =
        join("--record a.replay").assert_error(1, &["--record wrote nothing", "--no-stream"]);
    assert!(ended.stderr.contains("the host streams to everyone"), "{ended:?}");
    assert!(ended.stdout.contains("step 10, as streamed"), "{ended:?}");
    host.succeed();
}
