//! `hunt`.

use phalanx_engine::Turn;
use phalanx_engine::files::{Note, Replay};
use serde_json::json;

use crate::process::{DUEL, Folder};

/// A folder with `all/good.replay`, and `all/more/bad.replay`, in which a ship is altered.
fn recorded() -> Folder {
    let folder = Folder::new();
    std::fs::create_dir_all(folder.path("all/more")).unwrap();
    folder.json("run duel.toml --steps 3 --record all/good.replay");
    folder.json("run duel.toml --steps 3 --corrupt ship@3 --record all/more/bad.replay");
    folder
}

#[test]
fn a_clean_replay_gives_nothing_and_status_0() {
    let folder = recorded();
    assert_eq!(folder.json("hunt all/good.replay --threads 3")["found"], false);
    assert_eq!(folder.json("hunt all/more/bad.replay --rerun")["found"], false);
    let text = folder.run("hunt all/good.replay").assert_status(0).stdout;
    assert!(text.contains("nothing found"), "{text}");
}

#[test]
fn a_fault_is_named_in_text_on_a_page_and_in_a_cut() {
    let folder = recorded();
    let hunt = folder.run("hunt all/more/bad.replay --html page.html --cut short.replay");
    let text = hunt.assert_status(1).stdout;
    let page = folder.text("page.html");
    for part in
        ["step 3", "dart of the faction red, at the planet field", "hull", "outside the sim"]
    {
        assert!(text.contains(part) && page.contains(part), "{part} in {text}");
    }
    assert!(page.contains("class=\"marked\""));
    assert_eq!(folder.json("replay info short.replay")["first_step"], 2);
    let again = folder.run("hunt short.replay --html page.html --json").assert_status(1).json();
    assert_eq!(again["step"], 3);
}

#[test]
fn a_folder_is_searched_in_order_and_its_recordings_are_compared() {
    let folder = recorded();
    folder.write("all/notes.txt", "not a replay");
    folder.write("all/a.replay", &folder.read("all/good.replay")[..40]);
    let output = folder.run("hunt all all/good.replay --json").assert_status(1);
    assert!(output.stderr.contains("a.replay"), "{}", output.stderr);
    let found = output.json();
    assert_eq!(
        json!(["found", "step", "field", "expected", "actual"].map(|name| &found[name])),
        json!([true, 3, "hull", 120, 240])
    );
    let files: Vec<_> = found["files"].as_array().unwrap().iter().map(|it| &it["found"]).collect();
    assert_eq!(json!(files), json!([null, false, true]));
    assert!(found["pairs"][0]["departs"][0].as_str().unwrap().ends_with("bad.replay"), "{found}");
}

#[test]
fn a_noted_panic_is_shown_by_info_and_tried_by_hunt() {
    let folder = recorded();
    let note = Note::Panic { turn: Turn { step: 4, ..Turn::default() }, message: "oh no".into() };
    let replay = Replay::open(phalanx_factions::base_game(), &folder.path("all/good.replay"));
    replay.unwrap().copy_from(0, &[note], &folder.path("panic.report")).unwrap();
    assert_eq!(
        folder.json("replay info panic.report")["notes"].as_array().unwrap().last(),
        Some(&json!({ "kind": "panic", "text": "on step 4: oh no" }))
    );
    let found = folder.run("hunt panic.report --json").assert_status(1).json();
    assert_eq!(json!([found["step"], found["verdict"]]), json!([4, "does_not_reproduce"]));
}

#[test]
fn bad_input_is_refused_and_nothing_else_is_overwritten() {
    let folder = recorded();
    std::fs::create_dir(folder.path("empty")).unwrap();
    for (line, why) in [
        ("hunt missing.replay", "missing.replay"),
        ("hunt duel.toml", "not a replay"),
        ("hunt empty", "no replay"),
        ("hunt all --html duel.toml", "not a page"),
        ("hunt all --cut duel.toml", "not a replay"),
        ("hunt all --cut all/good.replay", "already uses"),
        ("hunt all --cut out --html ./out", "already uses"),
    ] {
        folder.run(line).assert_error(2, &[why]);
    }
    assert_eq!(folder.read("duel.toml"), DUEL.as_bytes());
}
