//! `diff`, and the saves that `replay save` makes.

use serde_json::json;

use crate::process::Folder;

#[test]
fn diff_names_the_field_and_both_values() {
    let folder = Folder::new();
    folder.json("run duel.toml --steps 1 --save a.save");
    folder.json("run duel.toml --steps 1 --corrupt ship@1 --save b.save");
    assert_eq!(folder.json("diff a.save a.save")["equal"], true);
    let found = folder.run("diff a.save b.save --json").assert_status(1).json();
    let first = &found["differences"][0];
    assert_eq!(
        json!([found["count"], first["field"], first["a"], first["b"]]),
        json!([1, "hull", 120, 240])
    );
    folder.run("diff a.save duel.toml").assert_error(2, &["duel.toml", "not a save"]);
}

#[test]
fn diff_lists_up_to_its_limit_and_counts_the_rest() {
    let folder = Folder::new();
    folder.json("run duel.toml --steps 1 --save a.save");
    folder.json("run duel.toml --steps 20 --save b.save");
    let text = folder.run("diff a.save b.save --limit 3").assert_status(1).stdout;
    assert!(text.lines().count() == 4 && text.contains("of which 3 are listed"), "{text}");
}

#[test]
fn any_step_of_a_replay_can_be_saved_and_taken_up() {
    let folder = Folder::new();
    let end = folder.json("run duel.toml --bot --steps 30 --record a.replay --save end.save");
    let saved = folder.json("replay save a.replay --step 17 --save mid.save");
    assert_eq!(saved["checksum"], folder.json("run duel.toml --bot --steps 17")["checksum"]);
    assert_eq!(folder.json("run mid.save --steps 25")["step"], 25);

    assert_eq!(folder.json("replay save a.replay --save last.save")["checksum"], end["checksum"]);
    let text = folder.run("diff end.save last.save").assert_status(0).stdout;
    assert!(text.contains("equal, but the host-only state"), "{text}");

    folder.run("replay save a.replay --save a.replay").assert_error(2, &["not a save"]);
    folder.run("replay save a.replay --step 31 --save x.save").assert_error(2, &["31", "30"]);
}
