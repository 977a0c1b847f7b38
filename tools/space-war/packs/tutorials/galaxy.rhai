import "lib/guide" as guide;

fn steps() {
    [
        #{ panel: "galaxy map", waits_for: "galaxy" },
        #{ panel: "galaxy select", waits_for: "selection:scout" },
        #{ panel: "galaxy scout" },
        #{ panel: "galaxy attack", points_at: "fleets" },
        #{ panel: "galaxy claim", points_at: "menus" },
        #{ panel: "galaxy alert", points_at: "top bar" },
        #{ panel: "galaxy defend" },
        #{ panel: "galaxy throne" },
        #{ panel: "galaxy end" },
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
    if data.step == "galaxy defend" {
        let brine = guide::planet_named("Brine");
        let wormhole = gate(brine, guide::enemy().home);
        guide::attack_with(brine, "raider", 14, wormhole);
        guide::attack_with(brine, "cutter", 14, wormhole + point(0, 250));
    }
    point_out(data.step);
}

fn stage1() {
    guide::keep_fleet(800);
    if every(5) && guide::own("scout").is_empty() {
        guide::reinforce("scout", 1, point(250, 0));
    }
    point_out(data.step);
    if is_done(data.step) {
        request("done", data.step);
    }
}

fn point_out(step) {
    let brine = guide::planet_named("Brine");
    if step == "galaxy select" {
        guide::mark_ships(guide::own("scout"), 60, "Your scout");
    } else if step == "galaxy scout" {
        guide::mark(guide::planet_named("Cinder"), point(0, 0), 0, "Scout here");
    } else if step == "galaxy attack" {
        guide::mark(brine, point(0, 0), 400, "Attack here");
    } else if step == "galaxy claim" {
        guide::mark(brine, point(0, 0), 250, "Build the outpost here");
    } else if step == "galaxy defend" {
        guide::mark_ships(guide::enemies_at(brine), 240, "Enemies");
    } else if step == "galaxy throne" {
        guide::mark(guide::enemy().home, point(0, 0), 300, "The throne");
    }
}

fn is_done(step) {
    let brine = guide::planet_named("Brine");
    if step == "galaxy scout" {
        sees(guide::pupil(), guide::enemy().home)
    } else if step == "galaxy attack" || step == "galaxy defend" {
        guide::enemies_at(brine).is_empty()
    } else if step == "galaxy claim" {
        brine.owner == guide::pupil()
    } else if step == "galaxy throne" {
        count_ships(#{ faction: guide::enemy(), type: "throne" }) == 0
    } else {
        false
    }
}
