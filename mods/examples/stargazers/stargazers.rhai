// Creating a planet takes keys, which only a command has. So the stage asks for one.
fn stage1() {
    if every(settings.seconds) && data.found.len() < settings.most {
        let ends = [];
        for planet in planets() {
            if planet.neighbours.len() <= 1 {
                ends.push(planet);
            }
        }
        request("discover", pick(ends) ?? pick(planets()));
    }
}

// The planet appears with its wormhole and its guards, on the same step for every peer.
fn do_discover(beside) {
    let count = data.found.len();
    let name = `${settings.names[count % settings.names.len()]} ${planets().len() + 1}`;
    let planet = create_planet(name, #{ links: [beside], owner: me, richness: 150 + random(100) });
    spawn(planet, "sentry", settings.guards + 2 * count);
    data.found.push(planet);
    log(`${planet} is found beside ${beside}`);
}

fn notify(reader) {
    for planet in data.found {
        if planet.owner == me && sees(reader, planet.neighbours[0]) {
            tell("discovery", `${planet} is rich, and held only by stargazers`, #{ planet: planet });
        }
    }
}
