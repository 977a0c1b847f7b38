// Stages decide when and where, commands create, and the planner leads the ships.

// Seconds from a raid's warning to its start.
const WARNING = 15;
// Outposts lie off a planet's centre, where stations are.
const OFFSHORE = 1300;

fn check() {
    if settings.pause < 1 || settings.raids <= WARNING {
        throw `pause must be at least 1, and raids over ${WARNING}`;
    }
}

fn found() {
    // Several bands come one after another.
    data.next_landing = settings.first + random(20);
}

// Keeps the books, and builds corsairs.
fn stage1() {
    let standing = [];
    for outpost in data.outposts {
        if outpost.hideout.exists {
            standing.push(outpost);
        }
    }
    data.outposts = standing;
    if every(10) && !standing.is_empty() {
        let corsairs = ships(#{ type: "corsair" }).len();
        if corsairs < settings.berths * standing.len() {
            for outpost in standing {
                spawn(outpost.planet, "corsair", 4, #{ at: outpost.hideout.position + random_point(300) });
            }
        }
    }
}

// Lands, or builds an outpost where the corsairs have won.
fn stage2() {
    if data.outposts.is_empty() && seconds() >= data.next_landing {
        data.next_landing = seconds() + settings.pause;
        request("land", weakest(planets(#{ friendly: false })));
    } else if every(5) && data.outposts.len() < settings.outposts {
        for planet in planets(#{ occupied: true, enemies: false }) {
            if !has_outpost(planet) && is_free(planet) {
                request("settle", planet);
                break;
            }
        }
    }
}

// Picks the next raid's target.
fn stage3() {
    if !data.outposts.is_empty() && seconds() >= data.raid.due + settings.raids - WARNING {
        let near = planets(#{ near: pick(data.outposts).planet, within: 2, enemies: true });
        data.raid = #{ target: near.min_by("threat"), due: seconds() + WARNING };
    }
}

fn do_land(planet) {
    // Another band may have asked for it in the same turn. This one then tries again at once.
    if planet == () || !is_free(planet) {
        data.next_landing = seconds() + 1;
        return;
    }
    let count = min(settings.landing + settings.growth * data.landings, 500);
    let corsairs = spawn(planet, "corsair", count, #{ at: polar(random(360), 1800) });
    order(corsairs, sweep());
    shared.claims[planet.name] = me;
    data.beachhead = planet;
    data.landings += 1;
    log(`${count} corsairs land at ${planet}`);
}

fn do_settle(planet) {
    if is_free(planet) && !has_outpost(planet) {
        let built = spawn(planet, "hideout", 1, #{ at: polar(random(360), OFFSHORE) });
        data.outposts.push(#{ planet: planet, hideout: built.first() });
        data.beachhead = ();
        shared.claims[planet.name] = me;
        log(`an outpost is built at ${planet}`);
    }
}

fn plan() {
    let raid = data.raid;
    let post = if data.outposts.is_empty() { data.beachhead } else { data.outposts[0].planet };
    let objectives = [];
    if raid.target != () && seconds() >= raid.due {
        objectives.push(raid.target);
        if memory.led != raid.due {
            memory.led = raid.due;
            log(`it looks to raid ${raid.target}`);
        }
    }
    for outpost in data.outposts {
        objectives.push(outpost.planet);
    }
    lead_fireteams(post, objectives, #{ odds: 120, retreat: 40 });
}

fn notify(reader) {
    let target = data.raid.target;
    if target != () && seconds() < data.raid.due && target.owner != () && !are_hostile(reader, target.owner) {
        tell("raid", `Marauders eye ${target}`, #{ planet: target, due: data.raid.due });
    }
}

// Of the planets that are nobody's home and no other band's, the one with the least to fear.
fn weakest(candidates) {
    let homes = [];
    for faction in factions() {
        homes.push(faction.home);
    }
    for planet in candidates.sort_by("threat") {
        if is_free(planet) && !homes.contains(planet) {
            return planet;
        }
    }
}

fn is_free(planet) {
    let claims = shared.claims;
    !claims.contains(planet.name) || claims[planet.name] == me
}

fn has_outpost(planet) {
    for outpost in data.outposts {
        if outpost.planet == planet {
            return true;
        }
    }
    false
}
