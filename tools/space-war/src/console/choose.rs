//! `/choose`, which presses a button.

use phalanx_engine::math::Vec2;
use phalanx_sim::limits::MAX_COORDINATE;
use phalanx_sim::{Choice, Command, FactionKey, Place, PlanetView, Target, TargetKind, World};

use super::{panels, text};

/// Reads `[PANEL] N [PLANET [X Y]]`.
pub(crate) fn choose(world: &World, own: FactionKey, line: &str) -> Result<Command, String> {
    let (all, words) = (panels(world, own), Vec::from_iter(line.split_whitespace()));
    let (named, number, rest) = match words[..] {
        [number, ref rest @ ..] if number.parse::<usize>().is_ok() => {
            let dialog = all.iter().find(|it| it.panel.is_dialog);
            (dialog.ok_or("no question is open; /panels lists the buttons")?, number, rest)
        }
        [name, number, ref rest @ ..] => {
            let named = all.iter().find(|it| it.name == name.to_lowercase());
            (named.ok_or(format!("there is no panel {name}; /panels lists them"))?, number, rest)
        }
        _ => return Err("/choose needs a button's number; /panels lists the buttons".into()),
    };
    let place = number.parse::<usize>().ok().and_then(|it| it.checked_sub(1));
    let button = place.and_then(|place| named.panel.buttons().nth(place));
    let button =
        button.ok_or(format!("{} has no button {number}; /panels lists them", named.name))?;
    world.check_button(own, button).map_err(|why| why.to_string())?;
    let target = match (button.target, rest) {
        (None, []) => None,
        (Some(TargetKind::Planet), [_, ..]) => Some(Target::Planet(planet(world, rest)?.key())),
        (Some(kind), [name @ .., x, y]) if !name.is_empty() => {
            let (planet, at) = (planet(world, name)?, Vec2::int(coordinate(x)?, coordinate(y)?));
            Some(match kind {
                TargetKind::Ship => nearest_ship(planet, own, at)?,
                _ => Target::Point(Place { planet: planet.key(), at }),
            })
        }
        (kind, _) => {
            return Err(format!(
                "write /choose {} {number}{}",
                named.name,
                text::target_words(kind)
            ));
        }
    };
    Ok(Command::Choose { faction: own, choice: Choice::new(named.widget, button, target) })
}

fn planet<'a>(world: &'a World, words: &[&str]) -> Result<PlanetView<'a>, String> {
    let name = words.join(" ");
    let found = world.planets().find(|it| it.name().to_lowercase() == name.to_lowercase());
    found.ok_or_else(|| match phalanx_text::nearest(&name, world.planets().map(|it| it.name())) {
        Some(nearest) => format!("there is no planet {name}; did you mean {nearest}?"),
        None => format!("there is no planet {name}"),
    })
}

fn coordinate(word: &str) -> Result<i32, String> {
    let most = MAX_COORDINATE.trunc();
    let number = word.parse().ok().filter(|it| (-most..=most).contains(it));
    number.ok_or(format!("{word} is not a whole number from -{most} to {most}"))
}

/// The ship nearest to a point, among those that the player can see.
fn nearest_ship(planet: PlanetView<'_>, own: FactionKey, at: Vec2) -> Result<Target, String> {
    let is_in_sight = planet.is_visible_to(own) || planet.has_ships_of(own);
    let seen = planet.ships().filter(|it| is_in_sight && !it.is_hidden_from(own));
    let gap = |to: Vec2| (to.x.wide() - at.x.wide()).pow(2) + (to.y.wide() - at.y.wide()).pow(2);
    let ship = seen.min_by_key(|it| gap(it.position()));
    let ship = ship.ok_or(format!("you see no ship at {}", planet.name()))?;
    Ok(Target::Ship(planet.key(), ship.key()))
}
