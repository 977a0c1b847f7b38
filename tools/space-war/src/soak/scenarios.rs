//! Scenario files that are generated from a seed. None has a victory rule, so each lasts to its
//! last step.

use phalanx_engine::HostRng;

const MIN_SHIPS: u32 = 500;
/// Together these ship types cover armour, splash, tractors and every passive behaviour.
const FIGHTERS: [&str; 9] =
    ["dart", "cutter", "ballista", "raider", "bulwark", "mortar", "hydra", "mender", "grappler"];

fn one_of<'a>(names: &[&'a str], rng: &mut HostRng) -> &'a str {
    names[rng.below(names.len() as u32) as usize]
}

/// A chain of planets, one for each faction, each under attack by the next.
pub(super) fn battle(rng: &mut HostRng) -> String {
    let mut kinds = vec!["player"; 2 + rng.below(2) as usize];
    kinds.extend([&["hunters"][..], &["shapers"], &["hunters", "shapers"]][rng.below(3) as usize]);
    let each = (MIN_SHIPS + rng.below(60)).div_ceil(kinds.len() as u32);
    let mut text = format!("name = \"A battle of {}\"\n", kinds.join(", "));
    for (own, kind) in kinds.iter().enumerate() {
        let next = (own + 1) % kinds.len();
        let links = if next > own { format!("\"p{next}\"") } else { String::new() };
        let raiders = 10 + rng.below(each / 3);
        let (guard, raider) = (one_of(&FIGHTERS[..3], rng), one_of(&FIGHTERS, rng));
        let (guards, gap) = (each - raiders, 900 + rng.below(2500));
        text += &format!(
            r#"
            [[faction]]
            name = "f{own}"
            kind = "{kind}"

            [[planet]]
            name = "p{own}"
            owner = "f{own}"
            links = [{links}]
            fleet = [
              {{ faction = "f{own}", ship = "{guard}", count = {guards}, at = [0, 0] }},
              {{ faction = "f{next}", ship = "{raider}", count = {raiders}, at = [{gap}, 0], advance = [-{gap}, 0] }},
            ]
            "#
        );
    }
    text
}

/// A small generated galaxy. Two allies with an economy, and a third in reserve, face a raid on
/// their mines and then a dominion with short timers.
pub(super) fn campaign(rng: &mut HostRng) -> String {
    let layout = one_of(&["web", "ring", "clusters", "spiral"], rng);
    let [escort, raider] = [0; 2].map(|_| one_of(&FIGHTERS, rng));
    let (drift, first_wave) = (rng.between(10..=50), rng.between(20..=60));
    let (metal, science) = (rng.between(500..=4000), rng.between(0..=2500));
    // Garrisons are sized by strength, so a fixed number of sleeping ships guarantees the minimum
    // count.
    let sleepers = MIN_SHIPS - 150;
    format!(
        r#"
        name = "A campaign in a {layout}"
        galaxy = {{ planets = 10, layout = "{layout}", nomads = 2, drift = {drift} }}
        economy = {{ start_metal = {metal}, start_science = {science}, max_metal = 20000 }}
        faction = [
          {{ name = "f0", kind = "player", team = "allies", kit = "founder" }},
          {{ name = "f1", kind = "player", team = "allies", home = "f0", kit = "ally", kit_at = [-700, 0] }},
          {{ name = "f2", kind = "player", team = "allies", home = "f0", kit = "ally", kit_at = [0, 700], reserve = true }},
          {{ name = "dominion", kind = "dominion", team = "foes", territory = true, kit = "sleepers" }},
          {{ name = "raiders", kind = "hunters", team = "foes", home = "f0", kit = "raid" }},
          {{ name = "hunters", kind = "hunters", team = "foes", home = "dominion" }},
          {{ name = "wardens", kind = "wardens", team = "foes", home = "dominion" }},
          {{ name = "shapers", kind = "shapers", home = false, settings = {{ first = 30, seconds = 40 }} }},
        ]

        [kind.dominion]
        garrisons = {{ frontier = 150, per_hop = 0, throne = 0, seconds = 20, reinforcement = 30 }}
        waves = {{ first = {first_wave}, seconds = 40, warning = 15, strength = 300 }}

        [kind.hunters]
        brood = {{ seconds = 20, strength = 80, most = 400 }}

        [kind.wardens]
        brood = {{ seconds = 20, strength = 150, most = 600 }}

        [[ship_type]]
        name = "lighter"
        hull = 600
        speed = 300
        radius = 24
        cargo = 20
        cloak = {{ reveal = 2 }}

        [[kit]]
        name = "founder"
        fleet = [
          {{ ship = "citadel", count = 1, at = [0, 0] }},
          {{ ship = "paragon", count = 1, at = [300, 0] }},
          {{ ship = "{escort}", count = 30, at = [300, 300], advance = [200, 0] }},
          {{ ship = "mender", count = 4, at = [150, 200] }},
          {{ ship = "snare", count = 2, at = [500, -200] }},
          {{ ship = "mine", count = 12, at = [900, 0], abreast = 12, spacing = 70 }},
          {{ ship = "scout", count = 1, at = [-200, 0] }},
          {{ ship = "lighter", count = 2, at = [0, -300] }},
        ]

        [[kit]]
        name = "ally"
        fleet = [
          {{ ship = "depot", count = 1, at = [0, 0] }},
          {{ ship = "herald", count = 1, at = [-160, 0] }},
          {{ ship = "dart", count = 30, at = [-160, 160] }},
        ]

        [[kit]]
        name = "raid"
        fleet = [
          {{ ship = "{raider}", count = 20, at = [1500, 300], advance = [-1500, 0] }},
          {{ ship = "hydra", count = 10, at = [1400, 0], advance = [-1400, 0] }},
          {{ ship = "dart", count = 40, at = [1500, -300], advance = [-1500, 0] }},
        ]

        [[kit]]
        name = "sleepers"
        fleet = [{{ ship = "dart", count = {sleepers}, at = [0, 600], asleep = true }}]
        "#
    )
}
