//! A host saves as it goes, and a match can be taken up from there.

use crate::process::{Folder, summary};

const HOST: &str = "host --listen 127.0.0.1:0 --speed 100 --threads 1";

#[test]
fn run_and_host_go_on_from_the_autosave_whose_path_is_told_once() {
    let folder = Folder::new();
    let host = folder.run(&format!("{HOST} duel.toml --steps 65 --autosave 1")).assert_status(0);
    let told = host.stderr.lines().filter_map(|line| line.strip_prefix("autosaving to "));
    let [path] = told.collect::<Vec<_>>()[..] else { panic!("{host:?}") };
    let kept = folder.files_in("home/autosaves").len();
    assert!((1..=3).contains(&kept), "{kept} are kept");

    std::fs::copy(path, folder.path("auto.save")).unwrap();
    let early = folder.run("run auto.save --steps 9");
    early.assert_error(2, &["the match is at step"]);
    assert_eq!(summary(&folder.json("run auto.save --steps 80"))["step"], 80);
    assert_eq!(summary(&folder.json(&format!("{HOST} auto.save --steps 80")))["step"], 80);
}

#[test]
fn a_host_saves_after_two_minutes_unless_told_never_to() {
    for (options, saves) in
        [("--steps 1199", 0), ("--steps 1200", 1), ("--steps 1200 --autosave 0", 0)]
    {
        let folder = Folder::new();
        folder.run(&format!("{HOST} duel.toml {options}")).assert_status(0);
        let kept = folder.path("home/autosaves").read_dir().map_or(0, Iterator::count);
        assert_eq!(kept, saves, "{options}");
    }
}

#[test]
fn a_failure_is_told_once_and_the_match_goes_on() {
    let folder = Folder::new();
    folder.write("home/autosaves", "a file, where the folder should be");
    let host = folder.run(&format!("{HOST} duel.toml --steps 65 --autosave 1 --json"));
    let host = host.assert_status(0);
    assert_eq!(host.stderr.matches("an autosave failed").count(), 1, "{host:?}");
    assert_eq!(host.json()["step"], 65);
}
