// `phalanx mod api` lists all that a script can use.

// Runs once a game-second, on every peer.
fn stage1() {
    if every(settings.seconds) && me.home != () && ships().len() < 300 {
        spawn(me.home, settings.ship, settings.brood, #{ at: random_point(400) });
        data.broods += 1;
    }
}

// Runs on the host alone. What it does reaches the other peers as commands.
fn plan() {
    let idle = ships(#{ idle: true, mobile: true });
    if idle.len() < 2 * settings.brood {
        return;
    }
    let target = nearest(idle.first().planet, planets(#{ enemies: true }));
    if target != () {
        order(idle, [travel(target), sweep()]);
        memory.attacks += 1;
        log(`attack ${memory.attacks}: ${idle} to ${target}`);
    }
}
