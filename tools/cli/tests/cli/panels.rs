//! Mods' dialogs, panels and objectives, from the console.

use crate::process::Folder;

const SCENARIO: &str = r#"
name = "Calm"
faction = [{ name = "red", kind = "player" }, { name = "blue", kind = "player" }]
planet = [{ name = "Arena", fleet = [{ faction = "red", ship = "dart", count = 1, at = [0, 0] }] }]
"#;

const CONTENT: &str = r#"
[[resource]]
name = "spice"
start = 7
max = 100

[[game_script]]
name = "oracle"
script = "oracle.rhai"

[[panel]]
name = "The Stall"
title = "Stall"
rows = [
  { button = "Dear", command = "mark", cost = { spice = 50 } },
  { button = "Mark", command = "mark", cost = { spice = 5 }, target = "point" },
]
"#;

const SCRIPT: &str = r#"
fn on_join(player) {
    let answers = [#{ label: "No", command: "no" }, #{ label: "Yes", command: "yes" }];
    ask(player, "Will you help?", answers, #{ title: "A plea", seconds: 600 });
}

fn do_no(choice) {}

fn do_yes(choice) {
    set_objective(choice.player, "help", "Mark a place", #{ progress: 0, goal: 1 });
    show_panel(choice.player, "The Stall", #{});
}

fn do_mark(choice) {
    set_objective(choice.player, "help", `Marked ${choice.point.y}`, #{ status: "done" });
}
"#;

#[test]
fn a_player_at_the_console_answers_a_dialog_and_presses_a_button() {
    let folder = Folder::new();
    folder.write("calm.toml", SCENARIO);
    folder.write("oracle/mod.toml", "name = 'oracle'\nversion = '1.0.0'");
    folder.write("oracle/oracle.toml", CONTENT);
    folder.write("oracle/oracle.rhai", SCRIPT);
    let mut player = folder.start("play calm.toml --mod oracle --console --json");
    let heard = player.wait_to_hear(", the answer is: No");
    assert!(heard.contains("question: A plea\n    Will you help?\n"), "{heard}");
    for (line, answer) in [
        ("/choose 3", "has no button 3"),
        ("/choose 2", "objective: Mark a place (0 of 1)"),
        ("/choose 1", "no question is open"),
        ("/panels", "/choose the-stall 2 PLANET X Y  Mark, for 5 spice"),
        ("/choose the-stall 2", "write /choose the-stall 2 PLANET X Y"),
        ("/choose the-stall 2 Nowhere 1 2", "there is no planet Nowhere"),
        ("/choose the-stall 2 arena 1 9999999", "9999999 is not a whole number"),
        ("/choose the-stall 2 arena 1 -20", "objective done: Marked -20"),
        ("/panels", "you have 2 spice"),
    ] {
        player.type_in(line);
        player.wait_to_hear(answer);
    }
    player.type_in("/quit");
    let output = player.succeed();
    assert!(output.stderr.contains("Dear, for 50 spice (not enough spice"), "{}", output.stderr);
    assert_eq!(output.stderr.matches("question: A plea").count(), 1);
    assert_eq!(output.json()["factions"].as_array().unwrap().len(), 2);
}
