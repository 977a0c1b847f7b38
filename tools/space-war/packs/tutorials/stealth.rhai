import "lib/guide" as guide;

fn steps() {
    [
        #{ panel: "stealth select", waits_for: "selection:prowler" },
        #{ panel: "stealth enter" },
        #{ panel: "stealth detectors" },
        #{ panel: "stealth raid" },
        #{ panel: "stealth escape" },
        #{ panel: "stealth board" },
        #{ panel: "stealth land", points_at: "selection" },
        #{ panel: "stealth detect", points_at: "menus" },
        #{ panel: "stealth end" },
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
    if data.step == "stealth detect" {
        spawn(guide::pupil().home, "listening post", 1, #{ faction: guide::enemy(), at: point(-1450, 0) });
    }
    point_out(data.step);
}

fn stage1() {
    guide::provide("metal", 300);
    if every(5) {
        replace_losses();
    }
    point_out(data.step);
    if is_done(data.step) {
        request("done", data.step);
    }
}

fn point_out(step) {
    if step == "stealth select" {
        guide::mark_ships(guide::own("prowler"), 160, "Prowlers");
    } else if step == "stealth enter" {
        guide::mark(guide::enemy().home, point(0, 0), 0, "Travel here");
    } else if step == "stealth detectors" {
        guide::mark(guide::enemy().home, point(0, 0), 700, "The station detects cloaked ships here");
    } else if step == "stealth raid" {
        guide::mark_ships(enemy_ships("signal relay"), 120, "Signal relay");
    } else if step == "stealth escape" {
        guide::mark(guide::pupil().home, point(0, 0), 0, "Travel here");
    } else if step == "stealth board" {
        guide::mark_ships(guide::own("smuggler"), 70, "Smuggler");
    } else if step == "stealth land" {
        guide::mark(guide::planet_named("Dole"), point(0, 0), 0, "Land here");
    } else if step == "stealth detect" {
        guide::mark(guide::pupil().home, point(-1400, 60), 250, "Search here");
    }
}

fn is_done(step) {
    let at_brine = count_ships(#{ faction: guide::pupil(), type: "prowler", planet: guide::enemy().home });
    let is_dole_cleared = guide::planet_named("Dole").owner != guide::enemy();
    if step == "stealth enter" {
        at_brine > 0 || enemy_ships("signal relay").is_empty()
    } else if step == "stealth raid" {
        enemy_ships("signal relay").is_empty()
    } else if step == "stealth escape" {
        at_brine == 0
    } else if step == "stealth board" {
        passengers() > 0 || is_dole_cleared
    } else if step == "stealth land" {
        is_dole_cleared
    } else if step == "stealth detect" {
        enemy_ships("listening post").is_empty()
    } else {
        false
    }
}

fn replace_losses() {
    if guide::own("prowler").len() + passengers() < 6 {
        guide::reinforce("prowler", 20, point(380, 110));
    }
    if guide::own("cutter").len() + passengers() < 8 {
        guide::reinforce("cutter", 24, point(-380, -100));
    }
    if guide::own("smuggler").is_empty() {
        guide::reinforce("smuggler", 1, point(-380, 120));
    }
}

fn passengers() {
    let count = 0;
    for ship in guide::own("smuggler") {
        count += ship.passengers;
    }
    count
}

fn enemy_ships(type) {
    ships(#{ faction: guide::enemy(), type: type })
}
