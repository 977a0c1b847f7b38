//! Tests of what the window shows when a player leaves a match, and when they watch it again.

use super::*;
use crate::look::faction_title;

/// Starts a match between a host and two guests, each against the others.
fn three_rivals() -> [Window; 3] {
    let [mut host, mut first, mut second] = ["Lea", "Mio", "Ned"].map(Window::open);
    host.choose_to_host("Rivals");
    host.push("Open the lobby");
    host.wait(|it| it.status().is_some_and(|status| status.listening.is_some()));
    let address = host.status().unwrap().listening.unwrap().to_string();
    for guest in [&mut first, &mut second] {
        let mut plan = phalanx_app::JoinArgs::new(&address);
        plan.peer.name = Some(guest.harness.state().shell.settings.name.clone());
        let session = guest.harness.state().shell.app.join(&plan).unwrap();
        let screen =
            crate::live::SessionScreen::new(&SpaceWarApp::default(), session, false, false);
        guest.harness.state_mut().screen = Screen::Live(Box::new(screen));
        guest.see("Lobby");
    }
    host.push("Start");
    let mut all = [host, first, second];
    for window in &mut all {
        window.wait(|it| it.step() > Some(10) && it.status().unwrap().recording.is_some());
    }
    all
}

#[test]
fn whoever_leaves_learns_nothing_that_fog_hides_and_the_others_are_shown_the_new_host() {
    let [mut host, mut first, mut second] = three_rivals();
    let (old, own) = (host.status().unwrap(), host.play().unwrap().viewer());
    host.push_all(["Menu", "Leave the match", "Leave"]);
    host.see("The other sides are under fog");
    let world = old.latest.as_ref().unwrap().world();
    let is_listed = |name: &str| host.harness.query_by_label(&faction_title(name)).is_some();
    for faction in world.seats().filter(|it| !it.is_in_reserve()) {
        assert_eq!(is_listed(faction.name()), world.are_allied(own.unwrap(), faction.key()));
    }

    first.wait(|it| it.status().unwrap().listening.is_some() || has_new_host(it, &old));
    let (heir, guest) = match first.status().unwrap().listening {
        Some(_) => (&mut first, &mut second),
        None => (&mut second, &mut first),
    };
    heir.see("You are the host, ");
    let port = heir.status().unwrap().listening.unwrap().port();
    let address = format!("127.0.0.1:{port}");
    guest.see(&format!("The host is at {address}"));
    guest.push_all(["Menu", "Players", "Copy the address"]);
    assert_eq!(guest.harness.state().shell.settings.recent[0], address);

    // With no session left on this machine, the recording still shows one seat's view only.
    for window in [guest, heir] {
        window.harness.state_mut().end_match();
    }
    let mut replay = Replay::open(base_game(), &old.recording.unwrap()).unwrap();
    let fog = phalanx_app::fog::on_replay(&SpaceWarApp::default(), &mut replay).unwrap();
    assert_eq!(fog.unwrap().seat, old.lobby.member("Lea").unwrap().seat);
}

fn has_new_host(window: &Window, old: &Status) -> bool {
    window.status().unwrap().host_address != old.listening.map(|it| it.to_string())
}

#[test]
fn a_solo_match_that_is_left_keeps_its_fog_and_its_replay_counts_no_pause() {
    let mut window = Window::open("Pia");
    window.push_all(["New game", "Start"]);
    window.wait(|it| it.step() > Some(10) && it.status().unwrap().recording.is_some());
    window.push("Menu");
    window.wait(|it| it.shown().step() > it.shown().tick() + 10);
    let (tick, recording) = (window.shown().tick(), window.status().unwrap().recording.unwrap());
    window.push_all(["Leave the match", "Leave"]);
    window.see("The other sides are under fog");
    window.push_all(["Log", "Main menu", "Replays"]);
    window.type_in("Path", &recording.display().to_string());
    window.push_all(["Watch", "Skip on"]);
    window.see(&format!("{0} of {0}", crate::look::words::clock(tick)));
}
