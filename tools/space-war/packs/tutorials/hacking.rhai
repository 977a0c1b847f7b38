import "lib/guide" as guide;

fn steps() {
    [
        #{ panel: "hacking ciphers", points_at: "objectives" },
        #{ panel: "hacking start", points_at: "objectives" },
        #{ panel: "hacking survive" },
        #{ panel: "hacking line", points_at: "objectives" },
        #{ panel: "hacking approach", points_at: "fleets" },
        #{ panel: "hacking weaken", points_at: "objectives" },
        #{ panel: "hacking attack" },
        #{ panel: "hacking end" },
    ]
}

fn found() {
    next_step();
}

fn do_next(choice) {
    next_step();
}

fn do_done(step) {
    if step == data.step {
        next_step();
    }
}

fn next_step() {
    guide::advance(steps());
    point_out(data.step);
}

fn stage1() {
    guide::keep_fleet(800);
    // Without the sensors of the outpost, Gale could not be seen, and so not be hacked.
    let dole = guide::planet_named("Dole");
    if every(5) && dole.station == () && threat_to(dole, guide::pupil()) == 0 {
        spawn(dole, "outpost", 1, #{ faction: guide::pupil() });
    }
    // Nothing but a hack uses ciphers, and nothing else gives this much science in a second.
    let ciphers = resource(guide::pupil(), "ciphers");
    data.has_hacked = data.has_hacked || ciphers < data.ciphers;
    data.has_science = data.has_science || guide::pupil().science > data.science + 100;
    data.ciphers = ciphers;
    data.science = guide::pupil().science;
    data.garrison = max(data.garrison, strength_of(guide::enemy().home, guide::enemy()));
    guide::provide("ciphers", 30);
    point_out(data.step);
    if is_done(data.step) {
        request("done", data.step);
    }
}

fn point_out(step) {
    if step == "hacking start" || step == "hacking line" {
        guide::mark(guide::planet_named("Brine"), point(0, 0), 0, "Hack this planet");
    } else if step == "hacking survive" {
        guide::mark_ships(guide::own("herald"), 80, "Your hacker");
    } else if step == "hacking approach" {
        guide::mark(guide::planet_named("Dole"), point(0, 0), 0, "Travel here");
    } else if step == "hacking weaken" {
        guide::mark(guide::enemy().home, point(0, 0), 0, "Hack this planet");
    } else if step == "hacking attack" {
        guide::mark(guide::enemy().home, point(0, 0), 400, "Attack here");
    }
}

fn is_done(step) {
    // A planet that the dominion has lost cannot be hacked, so its steps are passed over.
    let gale = guide::enemy().home;
    let is_brine_lost = guide::planet_named("Brine").owner != guide::enemy();
    let is_gale_weak = gale.owner != guide::enemy() || strength_of(gale, guide::enemy()) < data.garrison * 6 / 10;
    if step == "hacking start" {
        data.has_hacked || is_brine_lost
    } else if step == "hacking survive" {
        data.has_science || is_brine_lost
    } else if step == "hacking line" {
        has_upgrade(guide::pupil(), "rampart line")
            || is_brine_lost
            || count_ships(#{ faction: guide::enemy(), type: "design archive" }) == 0
    } else if step == "hacking approach" {
        is_gale_weak || count_ships(#{ faction: guide::pupil(), type: "herald", planet: guide::planet_named("Dole") }) > 0
    } else if step == "hacking weaken" {
        is_gale_weak
    } else if step == "hacking attack" {
        gale.owner != guide::enemy()
    } else {
        false
    }
}
