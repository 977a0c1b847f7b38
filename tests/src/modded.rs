//! Matches with scripts.

use std::path::Path;
use std::sync::{Arc, Mutex};

use phalanx_mods::{Loader, LogEntry, Observer, Pack, Scripts};
use phalanx_sim::SpaceWar;

use crate::Subject;

const DATA: &str = include_str!("../scenarios/scripted/data.toml");
const SCENARIO: &str = include_str!("../scenarios/scripted/scenario.toml");

/// Statements that never end well, each with a part of what is said of it. A script that has one
/// needs [`Modded::HELPERS`].
pub const RUNAWAYS: [(&str, &str); 14] = [
    ("loop {}", "ran out"),
    ("let n = 0; while true { n += 1; }", "ran out"),
    ("for n in 0..9223372036854775807 {}", "ran out"),
    ("dive(0);", "past the depth"),
    ("let a = [1]; loop { a = a + a; }", "ran out|past the limit"),
    ("let a = [1]; loop { a.push(a); }", "ran out|past the limit"),
    ("let a = 1; loop { a = [a]; }", "nest past|ran out"),
    ("let s = \"x\"; loop { s += s; }", "past the limit|ran out"),
    ("let m = #{}; let n = 0; loop { m[`${n}`] = m; n += 1; }", "ran out|past the limit"),
    ("let a = []; for n in 0..60 { a.push(#{ k: `${n}` }); } loop { let b = a; }", "ran out"),
    ("let a = []; for n in 0..60 { a.push(n * 7919 % 61); } loop { `${a.sort_by()}`; }", "ran out"),
    ("let n = 3; loop { n *= n; }", "overflow"),
    ("let zero = 0; 1 / zero;", "by zero"),
    ("throw \"halfway\";", "halfway"),
];

/// The example mods that change the rules, and that are meant to be played together.
pub const RULE_MODS: [&str; 6] = ["cloaking", "hill", "plague", "quest", "trader", "veterancy"];

/// A small battle that uses all of those.
pub const SHOWDOWN: &str = include_str!("../scenarios/showdown.toml");

/// One of the example mods.
pub fn example(name: &str) -> Pack {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../mods/examples").join(name);
    Pack::read(&folder).unwrap_or_else(|error| panic!("{error}"))
}

/// All that scripts have logged, and how they have failed.
#[derive(Default)]
pub struct Notebook(Mutex<Vec<LogEntry>>);

impl Observer for Notebook {
    fn entry(&self, entry: LogEntry) {
        self.0.lock().expect("no test panics with it").push(entry);
    }
}

impl Notebook {
    /// A game whose scripts write in a new one.
    pub fn game() -> (SpaceWar, Arc<Self>) {
        let notebook = Arc::new(Self::default());
        (phalanx_mods::game().with_interpreter(Scripts::with_observer(notebook.clone())), notebook)
    }

    /// What it has, in order. It is then empty.
    pub fn take(&self) -> Vec<LogEntry> {
        let mut entries = std::mem::take(&mut *self.0.lock().expect("no test panics with it"));
        entries.sort();
        entries
    }
}

/// A small mod with a kind of faction and a behaviour, in a match that calls every hook of both.
pub struct Modded {
    /// What it declares.
    pub data: String,
    /// The script of the kind `band`.
    pub faction: String,
    /// The script of the behaviour `charm`.
    pub behaviour: String,
}

impl Modded {
    /// Recursion from as deep in an expression as a script can be.
    pub const HELPERS: &str =
        "fn dive(n) { [[[[[[abs(abs(abs(abs(abs(abs(dive(n + 1)))))))]]]]]] }";

    /// A mod of these scripts.
    pub fn new(faction: impl Into<String>, behaviour: impl AsRef<str>) -> Self {
        let needed = ["fn on_timer(ship) {}", "fn on_trigger(ship, aim) {}"].into_iter();
        let lacking = needed.filter(|it| !behaviour.as_ref().contains(&it[..11]));
        let behaviour = Vec::from_iter([behaviour.as_ref()].into_iter().chain(lacking)).join("\n");
        Self { data: DATA.into(), faction: faction.into(), behaviour }
    }

    /// Its files.
    pub fn pack(&self) -> Pack {
        let files = [
            ("mod.toml", "name = \"trial\"\nversion = \"1\"\nship_fields = [\"charge\"]"),
            ("data.toml", &self.data),
            ("band.rhai", &self.faction),
            ("charm.rhai", &self.behaviour),
        ];
        let files = files.map(|(path, text)| (path, text.as_bytes()));
        let sound = ("tone.wav", &include_bytes!("../assets/tone.wav")[..]);
        let pack = Pack::from_files("trial", files.into_iter().chain([sound]));
        pack.unwrap_or_else(|error| panic!("{error}"))
    }

    /// Its match, which has two factions of the kind.
    pub fn subject(&self, steps: u64) -> (Subject<SpaceWar>, Arc<Notebook>) {
        self.subject_in(SCENARIO, steps)
    }

    /// Its match in another scenario.
    pub fn subject_in(&self, scenario: &str, steps: u64) -> (Subject<SpaceWar>, Arc<Notebook>) {
        let ((game, notebook), packs) = (Notebook::game(), [self.pack()]);
        let scenario = Loader::new(&game).packs(&packs).parse(scenario.as_bytes(), "scenario.toml");
        (Subject::of(game, scenario.unwrap_or_else(|error| panic!("{error}")), steps), notebook)
    }
}
