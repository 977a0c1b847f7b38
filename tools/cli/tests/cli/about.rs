//! `phalanx version` and `completions`.

use crate::process::Folder;

#[test]
fn the_version_is_the_one_that_a_replay_is_given() {
    let folder = Folder::new();
    folder.json("run duel.toml --steps 1 --record a.replay");
    let (version, info) = (folder.json("version"), folder.json("replay info a.replay"));
    assert_eq!(version["rules_version"].as_u64().unwrap(), info["rules_version"]);
    let [build, platform] = ["build", "platform"].map(|it| version[it].as_str().unwrap());
    let commit = version["commit"].as_str().map(|it| format!(" (commit {it})")).unwrap_or_default();
    let expected = format!("{build}{commit} on {platform}");
    assert!(info["notes"].to_string().contains(&expected), "{info}");
}

#[test]
fn each_shell_is_told_the_commands_and_their_options() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = Folder::new().run(&format!("completions {shell}")).assert_status(0).stdout;
        assert!(["hunt", "stream-only"].iter().all(|it| script.contains(it)), "{shell}");
    }
}
