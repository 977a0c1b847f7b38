//! The loader's promises, one topic a module, in one binary so that it links once.

mod assets;
mod built_in;
mod composing;
mod content;
mod costs;
mod files;
mod libraries;
mod limits;
mod lints;
mod meaning;
mod mistakes;
mod mod_tests;
mod options;
mod packs;
mod patches;
mod player_settings;
mod probe;
mod renames;
mod reviews;
mod settings;
mod starts;

use phalanx_engine::Frame;
use phalanx_mods::{LoadError, Loader, Pack, Scenario};
use phalanx_sim::Setup;

/// A scenario that uses the common keys, for tests to alter.
const DUEL: &str = r#"name = "Duel"
seed = 7

[[ship_type]]
name = "trooper"
hull = 500
shield = 50
recharge = 2
speed = 60
radius = 12
forcefield = 90
weapon = { range = 300, reload = 1, damage = 10, shot_speed = 450 }

[[faction]]
name = "red"
kind = "player"
team = 1

[[faction]]
name = "blå"
kind = "player"

[[planet]]
name = "home"
owner = "blå"
links = ["field"]

[[planet]]
name = "field"
copies = 2

[[planet.fleet]]
faction = "red"
ship = "trooper"
count = 20
at = [-760, 0]
abreast = 5
spacing = 32
advance = [1520, 0]
"#;

/// A mod of these files, with a manifest unless they have one.
fn pack(name: &str, files: &[(&str, &str)]) -> Result<Pack, LoadError> {
    let manifest = format!("name = {name:?}\nversion = \"1.2.0\"\n");
    let own = [("mod.toml", &*manifest)]
        .into_iter()
        .filter(|_| files.iter().all(|it| it.0 != "mod.toml"));
    Pack::from_files(
        name,
        own.chain(files.iter().copied()).map(|(path, text)| (path, text.as_bytes())),
    )
}

fn with_packs(packs: &[Pack]) -> Result<Scenario, LoadError> {
    Loader::new(&phalanx_mods::game()).packs(packs).built_in("skirmish")
}

fn parse(bytes: impl AsRef<[u8]>) -> Result<Scenario, LoadError> {
    Scenario::parse(bytes.as_ref(), "duel.toml", &probe::game())
}

/// [`DUEL`] with the one place that reads `from` changed.
fn changed(from: &str, to: &str) -> String {
    assert_eq!(DUEL.matches(from).count(), 1, "{from}");
    DUEL.replace(from, to)
}

/// The line that the one place which reads `mark` is on.
#[track_caller]
fn line_of(text: &str, mark: &str) -> usize {
    assert_eq!(text.matches(mark).count(), 1, "{mark}");
    text[..text.find(mark).unwrap()].matches('\n').count() + 1
}

/// Checks that `text` is refused once `from` is changed to `to`, on the line that `from` starts on.
#[track_caller]
fn assert_change_refused(text: &str, from: &str, to: &str, words: &[&str]) {
    assert_refused(text.replace(from, to), line_of(text, from), words);
}

/// Loads a scenario, and checks that a match starts from it.
#[track_caller]
fn setup(text: &str) -> Setup {
    let scenario = parse(text).unwrap_or_else(|error| panic!("{error}"));
    Frame::create(&probe::game(), &scenario.setup, scenario.seed).unwrap();
    scenario.setup
}

/// Checks that the file is refused on this line, with a message that holds each of `words`.
#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, line: usize, words: &[&str]) {
    let Err(error) = parse(bytes) else { panic!("it loads, and should give {words:?}") };
    assert_eq!(error.position().map(|(line, _)| line), Some(line), "{error}");
    let message = format!("{} {}", error.cause(), error.advice());
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} are not all in:\n{error}");
}
