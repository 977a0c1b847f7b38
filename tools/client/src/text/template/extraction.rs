//! Writes the template from the sources of the window and of the base game.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use phalanx_app::App;
use phalanx_mods::{Allowed, Scenario};
use phalanx_space_war::SpaceWarApp;
use toml::Value;

use super::{PART, TEMPLATE, literal_len};
use crate::settings::Hotkey;

const HEAD: &str = "\
# Every text of the window and of the base game. To translate them, copy this file to
# locale/LANG.toml in a cosmetic mod, and fill it in. See docs/mod-assets.md.
#
# This file is generated: BLESS=1 cargo test -p phalanx-client template
";
/// The code that refuses a player's commands.
const REFUSING: [&str; 5] = [
    "sim/src/action",
    "sim/src/interface/choice.rs",
    "sim/src/orders",
    "sim/src/world/faction.rs",
    "engine/src/step/execute.rs",
];
/// The keys of content files whose values the window shows.
const SHOWN_KEYS: [&str; 7] = ["name", "button", "description", "label", "text", "title", "team"];

#[test]
fn the_template_lists_every_text() {
    let (written, path) = (write(), root().join("tools/client/locale/template.toml"));
    phalanx_mods::assets::Translation::parse(written.as_bytes(), "template.toml").unwrap();
    if std::env::var_os("BLESS").is_some() {
        return std::fs::write(path, written).unwrap();
    }
    let [old, new] = [TEMPLATE, &written].map(|it| HashSet::<&str>::from_iter(it.lines()));
    let changed = Vec::from_iter(old.symmetric_difference(&new));
    assert!(changed.is_empty(), "{changed:#?}\nThe template is out of date.\n{HEAD}");
}

fn write() -> String {
    let mut template = Template { text: HEAD.into(), listed: HashSet::new() };
    template.part("The interface");
    template.add("Keys", Hotkey::ALL.iter().map(|it| it.label().into()));
    template.scan("tools/client/src", "rs", |code, _| {
        // A screen reader says the name of each pinned panel.
        let (code, last) = (code.trim_end(), code.split_whitespace().last().unwrap_or_default());
        ["tr!(", "tr_noop!(", "pinned(ui,"].iter().any(|call| code.ends_with(call))
            || code.contains(".panel(") && last.starts_with("Region::")
    });

    let narration = read(&root().join("tools/app/src/narration.rs"));
    let narrated = |function| {
        let body = narration.split_once(function).and_then(|(_, rest)| rest.split_once("\n}\n"));
        literals(body.expect("the function is there").0)
            .into_iter()
            .map(|it| with_named_placeholders(&it.1))
    };
    template.add("A player's condition", narrated("fn condition("));

    template.part("What a session says");
    let lines = narrated("fn event<").chain(narrated("fn pace_changes<"));
    template.add("tools/app/src/narration.rs", lines.filter(|it| is_prose(it)));
    template.scan("tools/app/src/launch/event_handler.rs", "rs", |code, _| {
        code.contains("News::") && code.ends_with("format!(")
    });

    template.part("Why a command is refused");
    for place in REFUSING {
        template.scan(place, "rs", |code, text| code.contains("Refusal::") && is_prose(text));
    }

    template.part("The base game");
    template.scan("factions/src", "rs", |code, text| {
        let words = ["Refusal::", "expect", "assert", "within(", "#[", "panic!", "warn!", "debug!"];
        code.trim_end().ends_with("Notification::new(")
            || is_prose(text) && !words.iter().any(|word| code.contains(word))
    });
    let benchmarks = SpaceWarApp::default().benchmarks().into_iter();
    template.add("Benchmarks", benchmarks.flat_map(|it| [it.name, it.about].map(String::from)));
    let skirmish = Scenario::built_in("skirmish", &phalanx_factions::base_game()).unwrap();
    let choices = skirmish.options.into_iter().flat_map(|option| match option.allowed {
        Allowed::Texts(all) => all,
        _ => Vec::new(),
    });
    template.add("Difficulties and options", skirmish.difficulties.into_iter().chain(choices));
    let [base, bundled] = ["mods/packs", "tools/space-war/packs"];
    template.scan(bundled, "rhai", |_, text| is_prose(text));
    for (name, text) in [base, bundled].iter().flat_map(|it| files(&root().join(it), "toml")) {
        let mut texts = Vec::new();
        shown_values(&Value::Table(text.parse().unwrap()), &mut texts);
        template.add(&name, texts);
    }
    template.text
}

struct Template {
    text: String,
    listed: HashSet<String>,
}

impl Template {
    fn part(&mut self, title: &str) {
        self.text += &format!("\n{PART}{title}\n");
    }

    /// Adds the literals that `is_text` accepts, given the statement's code before each.
    fn scan(&mut self, place: &str, extension: &str, is_text: impl Fn(&str, &str) -> bool) {
        for (name, source) in files(&root().join(place), extension) {
            let source = source.split("#[cfg(test)]\nmod tests {").next().unwrap_or_default();
            let texts = literals(source).into_iter().filter(|(code, text)| is_text(code, text));
            let is_format = |code: &str| code.trim_end().ends_with("format!(");
            let source = |(code, text): (String, String)| {
                if is_format(&code) { with_named_placeholders(&text) } else { text }
            };
            self.add(&name, texts.map(source));
        }
    }

    /// Adds the texts that are not listed yet. The first match is used, so the longest come first.
    fn add(&mut self, origin: &str, texts: impl IntoIterator<Item = String>) {
        let mut new = Vec::from_iter(texts.into_iter().filter(|it| self.listed.insert(it.clone())));
        new.sort_by_key(|it| it.contains('{').then(|| std::cmp::Reverse(literal_len(it))));
        if !new.is_empty() {
            self.text += &format!("\n# {origin}\n");
        }
        // A JSON string is a TOML key.
        self.text.extend(new.iter().map(|it| format!("{} = \"\"\n", serde_json::json!(it))));
    }
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap().replace('\r', "")
}

/// The name and the text of each file at or under `path`, without tests and the bot.
fn files(path: &Path, extension: &str) -> Vec<(String, String)> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    if stem.ends_with("tests") || ["bot", "extraction"].contains(&&*stem) {
        Vec::new()
    } else if path.is_dir() {
        let mut inside = Vec::from_iter(path.read_dir().unwrap().map(|it| it.unwrap().path()));
        inside.sort();
        inside.iter().flat_map(|it| files(it, extension)).collect()
    } else {
        let name = path.strip_prefix(root()).unwrap().to_string_lossy().replace('\\', "/");
        Vec::from_iter(path.extension().filter(|it| *it == extension).map(|_| (name, read(path))))
    }
}

/// Each string literal of Rust or Rhai code, with the code of its statement that comes before it.
fn literals(source: &str) -> Vec<(String, String)> {
    let (mut rest, mut code, mut found) = (source, String::new(), Vec::new());
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        if rest.starts_with("//") {
            length = rest.find('\n').unwrap_or(rest.len());
        } else if rest.starts_with("'\"'") {
            length = 3;
        } else if first == '"' {
            let mut is_escaped = false;
            let is_end = |c| {
                !std::mem::replace(&mut is_escaped, false) && {
                    is_escaped = c == '\\';
                    c == '"'
                }
            };
            length = 2 + rest[1..].find(is_end).expect("the literal ends");
            // TOML's long strings have the same escapes, apart from the rare `\u{...}`.
            let text = format!("\"\"\"{}\"\"\"", &rest[1..length - 1]).parse::<Value>();
            found.extend(text.iter().flat_map(Value::as_str).map(|it| (code.clone(), it.into())));
            code += "\"\"";
        } else if first == ';' || rest.starts_with("\n}") {
            code.clear();
        } else {
            code.push(first);
        }
        rest = &rest[length..];
    }
    found
}

/// Whether a literal is a phrase or a label, rather than a key or a mere format.
fn is_prose(text: &str) -> bool {
    let letters = text.split(['{', '}']).step_by(2).flat_map(str::chars);
    letters.filter(char::is_ascii_lowercase).count() > 1
        && !text.starts_with([' ', ',', '<'])
        && (text.contains(' ') || text.starts_with(char::is_uppercase))
}

/// Turns a format string into a source text: `{}` gets a number, and options are dropped.
fn with_named_placeholders(format: &str) -> String {
    let (mut pieces, mut numbers) = (format.split('{'), 1..);
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| {
        let Some((inside, rest)) = piece.split_once('}') else { return format!("{text}{{{piece}") };
        match inside.split(':').next().unwrap_or_default() {
            "" => format!("{text}{{{}}}{rest}", numbers.next().unwrap_or_default()),
            name => format!("{text}{{{name}}}{rest}"),
        }
    })
}

fn shown_values(value: &Value, texts: &mut Vec<String>) {
    for item in value.as_array().into_iter().flatten() {
        shown_values(item, texts);
    }
    for (key, value) in value.as_table().into_iter().flatten() {
        // The name of an option, such as `galaxy.planets`, is a key.
        let is_shown =
            |text: &&str| SHOWN_KEYS.contains(&&**key) && (key != "name" || !text.contains('.'));
        texts.extend(value.as_str().filter(is_shown).map(String::from));
        let hacks = value.as_table().filter(|_| key == "offered");
        texts.extend(hacks.into_iter().flat_map(|it| it.keys().cloned()));
        shown_values(value, texts);
    }
}
