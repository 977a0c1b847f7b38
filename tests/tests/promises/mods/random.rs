//! Seeded random scripts over the whole API never desync.
//!
//! They are drawn from the reference, so a new function is tried without a word here.

use std::collections::BTreeSet;

use phalanx_engine::HostRng;
use phalanx_tests::Modded;

use super::assert_deterministic;

const SEEDS: u64 = 2;

/// A function, or a property after its sort, and the hooks that may use it.
struct Use {
    name: String,
    parameters: Vec<String>,
    within: String,
}

fn uses() -> Vec<Use> {
    let (page, mut uses, mut sort) = (phalanx_mods::script_reference(), Vec::new(), None);
    for line in page[page.find("## Numbers").unwrap()..page.find("## Tests").unwrap()].lines() {
        sort = line.strip_prefix("## A ").and_then(|it| it.strip_suffix("'s properties")).or(sort);
        let Some((head, rest)) = line.strip_prefix("| `").and_then(|it| it.split_once('`')) else {
            continue;
        };
        let mut words =
            head.split(['(', ')', ',', ' ']).filter(|it| !it.is_empty()).map(String::from);
        let name = words.next().unwrap();
        uses.push(match sort {
            Some(sort) => Use {
                name: format!("{sort}.{name}"),
                parameters: vec![sort.into()],
                within: "any hook".into(),
            },
            None => Use {
                name,
                parameters: words.collect(),
                within: rest.rsplit('|').nth(1).unwrap().into(),
            },
        });
    }
    uses
}

/// What would do for a parameter. `any` picks from a list, by the hook's own stream.
fn behaviour_spec(function: &str, parameter: &str) -> &'static [&'static str] {
    match (function, parameter) {
        ("planets", _) => &[
            "#{ owner: me }",
            "#{ near: me.home, within: 2, enemies: false }",
            "#{ friendly: true, occupied: true }",
        ],
        (_, "filter") => &[
            "#{ enemies: true, limit: 3 }",
            "#{ idle: true, near: point(0, 0), within: 900 }",
            "#{ all: true, modifier: \"dusted\", tag: \"armed\" }",
        ],
        ("set_stance", "a") => &["factions()[0]"],
        ("set_stance", "b") => &["factions()[1]"],
        ("ask", "options") => &["#{ seconds: 1, title: \"Well?\" }"],
        ("set_objective" | "set_meter" | "set_marker", "options") => &["#{ seconds: 2 }", "()"],
        ("get", "key") => &["\"sprite\"", "\"none\""],
        (_, "audience") => &["()", "any(factions())"],
        (_, "choices") => &["[#{ label: \"Yes\", command: \"deed\", value: here }]"],
        (_, "panel") => &["\"stall\""],
        (_, "values") => &["#{ n: tick() }"],
        (_, "sound" | "music") => &["\"tone.wav\""],
        (_, "modifier") => &["\"dusted\""],
        (_, "resource") => &["\"dust\"", "\"metal\"", "\"science\""],
        (_, "fire_stance") => &["\"return_fire\"", "\"at_will\""],
        (_, "move_stance") => &["\"charge\"", "\"stand_ground\""],
        (_, "stance") => &["\"hostile\"", "\"neutral\"", "\"allied\""],
        (_, "measure") => &["\"hull\"", "\"cost\""],
        (_, "id" | "label" | "event" | "tag") => &["\"armed\"", "`n${tick() % 3}`"],
        ("spawn", "planet") => &["here"],
        ("spawn", "options") => &[
            "#{ at: point(9, 400), advance: point(-300, 0) }",
            "#{ faction: any(factions()), asleep: true }",
        ],
        ("create_planet", "options") => {
            &["#{ links: any(planets()), owner: me, ships: #{ sprite: 2 }, drift: 2 }"]
        }
        ("create_faction", "options") => &["#{ team: \"bands\" }"],
        ("tell", "options") => &["#{ planet: here, due: 9 }"],
        ("build" | "move_wormhole", "planet") => &["me.home"],
        ("move_wormhole", "from") => &["me.home.neighbours[0]"],
        ("give_ships" | "give_metal", "faction") => &["factions()[1]", "factions()[2]"],
        ("push" | "pop" | "remove", "list") => &["numbers"],
        ("sort_by" | "min_by" | "max_by" | "sum", "list") => {
            &["planets()", "factions()", "ships()"]
        }
        ("min" | "max", _) => &["tick()", "-3"],
        ("line" | "distance" | "toward", "from" | "to") | (_, "point") => {
            &["point(200, -40)", "polar(tick(), 700)"]
        }
        (_, "a" | "b" | "faction") => &["me", "any(factions())"],
        (_, "planet" | "from" | "to" | "post") => &["any(planets())", "here"],
        (_, "planets" | "objectives") => &["planets()"],
        (_, "ship") => &["any(ships())"],
        (_, "ships" | "group") => {
            &["ships(#{ type: \"sprite\", limit: 2 })", "ships(#{ planet: here }).take(1)"]
        }
        (_, "fleet") => &["any(fleets(me))"],
        (_, "orders") => &[
            "sweep()",
            "[travel_safely(any(planets())), patrol(point(500, 0))]",
            "march(point(0, 900))",
        ],
        (_, "list") => &["numbers", "ships()"],
        (_, "map" | "counts") => &["#{ sprite: 3 }"],
        (_, "value" | "argument" | "item") => {
            &["here", "#{ a: [me], b: point(1, 2), c: ships() }", "()", "\"x\""]
        }
        (_, "type") => &["\"sprite\""],
        (_, "ship type") => &["ship_type(\"lamp\")"],
        (_, "kind") => &["\"player\""],
        (_, "name" | "topic" | "text") => &["`name ${tick()}`"],
        (_, "property") => &["\"strength\""],
        (_, "upgrade") => &["\"glitter\""],
        (_, "ability") => &["\"wink\""],
        (_, "field") => &["\"charge\""],
        (_, "command") => &["\"deed\""],
        (_, "flag") => &["true", "false"],
        (_, "percentages") => &["#{ hull: 50, speed: -20 }"],
        (_, "doctrine") => &["#{ odds: 10 }"],
        _ => &["1", "2", "40", "tick() % 5"],
    }
}

const WILD: [&str; 9] = [
    "()",
    "-9223372036854775807",
    "9223372036854775807",
    "500000",
    "`${me}`",
    "[]",
    "point(200000, -200000)",
    "settings",
    "'x'",
];

const WRITES: [&str; 5] = [
    "data.count += random(9)",
    "data.crew = ships(); destroy(data.crew.take(1))",
    "data.marks[`${random(4)}`] = #{ at: random_point(99), by: me }",
    "data.lair = pick(planets()); shared.last = me",
    "shared.total += data.count",
];

fn statement(rng: &mut HostRng, used: &Use) -> String {
    let function = used.name.split('.').next().unwrap();
    let arguments = Vec::from_iter(used.parameters.iter().map(|parameter| {
        let behaviour_spec = behaviour_spec(
            if used.name.contains('.') { "" } else { function },
            parameter.trim_end_matches('?'),
        );
        let from = if rng.chance(1, 16) { &WILD } else { behaviour_spec };
        *rng.pick(from).unwrap()
    }));
    let call = match used.name.split_once('.') {
        Some((_, property)) => format!("let it = {}; let result = it.{property}", arguments[0]),
        None => format!("let result = {function}({})", arguments.join(", ")),
    };
    format!("{call}; log(`{} ${{result}}`);", used.name)
}

/// A hook that does two of the things that it may, chosen anew on each call.
fn hook(rng: &mut HostRng, uses: &[Use], head: &str, phase: &str) -> String {
    let (draw, any, here) = match phase {
        "`plan`" => ("host_random(@)", "host_pick", "me.home"),
        "`notify`" => ("(tick() + turn) % @", "first", "me.home"),
        "ship hooks" => ("random(@)", "pick", "ship.planet"),
        _ => ("random(@)", "pick", "me.home"),
    };
    let general = |it: &&Use| it.within.contains("any hook") && rng.chance(1, 4);
    let mut chosen = Vec::from_iter(uses.iter().filter(general));
    chosen.extend(uses.iter().filter(|it| it.within.contains(phase)));
    let mut arms = Vec::from_iter(chosen.into_iter().map(|used| statement(rng, used)));
    match phase {
        "stages" | "commands" => arms.extend(WRITES.map(String::from)),
        "`plan`" => arms.push("memory.cycles += 1; memory.seen = planets();".into()),
        _ => {}
    }
    let (draw, ask) = (
        draw.replace('@', &arms.len().to_string()),
        if phase == "stages" { "request(\"deed\");" } else { "" },
    );
    let arms = String::from_iter(
        arms.iter().enumerate().map(|(case, arm)| format!("{case} => {{ {arm} }}\n")),
    );
    let body = format!(
        "let here = {here}; let numbers = [3, 1, 2]; {ask}\nfor turn in 0..3 {{ switch {draw} {{\n{arms}}} }}"
    );
    format!("fn {head} {{ {} }}\n", body.replace("any(", &format!("{any}(")))
}

fn draw(seed: u64, uses: &[Use]) -> Modded {
    let rng = &mut HostRng::from_seed(seed);
    let mut script = |hooks: &[(&str, &str)]| {
        String::from_iter(hooks.iter().map(|it| hook(rng, uses, it.0, it.1)))
    };
    let faction = script(&[
        ("stage1()", "stages"),
        ("stage2()", "stages"),
        ("stage3()", "stages"),
        ("do_deed(argument)", "commands"),
        ("on_ship_destroyed(ship)", "stages"),
        ("on_capture(planet, from, to)", "stages"),
        ("plan()", "`plan`"),
        ("notify(reader)", "`notify`"),
    ]);
    let hooks = [
        "on_spawn(ship)",
        "on_hit(ship, by, damage)",
        "on_death(ship)",
        "on_kill(ship, victim)",
        "on_damage_dealt(ship, victim, damage)",
        "on_arrival(ship, from)",
        "on_timer(ship)",
        "on_trigger(ship, aim)",
    ];
    Modded::new(faction, script(&hooks.map(|head| (head, "ship hooks"))))
}

#[test]
fn across_threads_saves_and_a_late_join() {
    // A match that a script ends would stop before the last step.
    let uses = Vec::from_iter(uses().into_iter().filter(|it| !it.name.starts_with("declare_")));
    let seeds = std::env::var("SCRIPT_SEEDS").map_or(SEEDS, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let (mut subject, _) = draw(seed, &uses).subject(120);
        subject.seed = seed;
        assert_deterministic(&subject, &format!("seed {seed}"));
    }
}

#[test]
fn the_scripts_that_are_drawn_use_the_whole_api() {
    let (uses, mut worked) = (uses(), BTreeSet::new());
    for seed in 0..8 {
        let (mut subject, notebook) = draw(seed, &uses).subject(0);
        subject.seed = seed;
        let mut host = subject.solo(subject.start(), phalanx_engine::Workers::new(1));
        for _ in 0..60 {
            let step = host.advance().unwrap().snapshot;
            subject.game.notifications(&step, step.world().seats().next().unwrap().key());
        }
        for entry in notebook.take() {
            assert!(!entry.text.contains("broke down"), "seed {seed}: {entry}");
            let name = uses
                .iter()
                .map(|it| &it.name)
                .filter(|name| entry.text.starts_with(&format!("{name} ")));
            worked.extend(name.filter(|_| !entry.is_failure));
        }
    }
    let idle = Vec::from_iter(uses.iter().map(|it| &it.name).filter(|name| !worked.contains(name)));
    // `refuse` never returns.
    assert!(uses.len() > 100 && idle == ["refuse"], "these never ended well: {idle:?}");
}
