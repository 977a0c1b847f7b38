//! A hunt leads from a replay or a report to the step, the writer and the field at fault, and
//! finds nothing where nothing is wrong.

mod bugs;
mod older_rules;
mod reports;

use std::path::{Path, PathBuf};

use bugs::{Bug, planted, planted_among};
use phalanx_engine::files::{Excerpt, Note, Recorder, Replay};
use phalanx_engine::{Authority, Game, StepError, Workers};
use phalanx_qa::hunt::{FileResult, Finding, Hunt, Kind, Stress, Verdict};
use phalanx_sim::SpaceWar;
use phalanx_tests::Subject;
use tempfile::{TempDir, tempdir};

for_both_games!(a_clean_replay_gives_nothing, two_recordings_diverge_where_one_was_corrupted);

fn solo<G: Game>(subject: &Subject<G>) -> Authority<G> {
    subject.solo(subject.start(), Workers::new(1))
}

fn record<G: Game>(mut host: Authority<G>, steps: u64, path: PathBuf) -> PathBuf {
    let mut recorder = Recorder::create(&path, host.simulation().snapshot().clone()).unwrap();
    (0..steps).for_each(|_| recorder.record(&host.advance().unwrap()));
    recorder.finish().unwrap();
    path
}

fn case<G: Game>(hunt: &Hunt<'_, G>, path: &Path) -> FileResult {
    hunt.file(path, |_| {}).unwrap()
}

#[track_caller]
fn only_finding<G: Game>(hunt: &Hunt<'_, G>, path: &Path) -> Finding {
    let mut findings = case(hunt, path).findings;
    assert_eq!(findings.len(), 1, "{findings:#?}");
    findings.remove(0)
}

fn hunt_for(bug: Bug) -> Hunt<'static, SpaceWar> {
    Hunt::new(move || planted(bug).game)
}

fn recording_of(bug: Bug, folder: &TempDir) -> PathBuf {
    record(solo(&planted(bug)), 60, folder.path().join("bug.replay"))
}

/// Checks that a hunt traces `bug` to its step, faction and field, and gives what exposed it.
#[track_caller]
fn assert_traced(bug: Bug, field: &str) -> Vec<Stress> {
    let folder = tempdir().unwrap();
    let finding = only_finding(&hunt_for(bug), &recording_of(bug, &folder));
    let start = planted(bug).start().frame;
    let culprit = start.world().factions().find(|faction| faction.name() == "culprit").unwrap();
    assert_eq!((finding.step, finding.verdict), (bugs::STEP, Verdict::Reproduces), "{finding}");
    assert_eq!(finding.cause(), "stage 2 of the faction culprit (buggy)");
    assert_eq!(finding.entity(), Some(format!("faction {}", culprit.key().number())));
    assert_eq!(finding.field().as_deref(), Some(field));
    finding.exposed_by()
}

#[test]
fn a_hidden_counter_is_traced() {
    assert_eq!(assert_traced(Bug::Counter, "data.counted"), [Stress::RolledBack]);
}

#[test]
fn a_clock_read_is_traced() {
    assert_traced(Bug::Clock, "data.time");
}

#[test]
fn hash_map_order_is_traced() {
    assert_traced(Bug::HashOrder, "data.order");
}

#[test]
fn a_thread_race_is_traced() {
    assert!(assert_traced(Bug::Race, "data.ticket").contains(&Stress::Shuffled(1)));
}

#[test]
fn a_cache_that_is_not_rebuilt_is_traced() {
    assert_eq!(assert_traced(Bug::Cache, "data.cached"), [Stress::Reloaded]);
}

#[test]
fn dependence_on_the_thread_count_is_traced() {
    assert!(assert_traced(Bug::ThreadCount, "data.share").contains(&Stress::Threads(2)));
}

fn a_clean_replay_gives_nothing<G: Game>(subject: Subject<G>) {
    let folder = tempdir().unwrap();
    let path = record(solo(&subject), 120, folder.path().join("clean.replay"));
    let mut steps = Vec::new();
    let case = Hunt::new(|| subject.game.clone()).file(&path, |now| steps.push(now.step)).unwrap();
    assert!(case.findings.is_empty(), "{}", case.findings[0]);
    assert_eq!(steps, Vec::from_iter(1..=120));
}

fn two_recordings_diverge_where_one_was_corrupted<G: Game>(subject: Subject<G>) {
    let (folder, hunt) = (tempdir().unwrap(), Hunt::new(|| subject.game.clone()));
    let path = |name: &str| folder.path().join(name);
    record(solo(&subject), 12, path("good"));
    let mut good = Replay::open(subject.game.clone(), &path("good")).unwrap();
    let mut client = reports::simulation(&subject, Some(7));
    let mut recorder = Recorder::create(&path("bad"), client.snapshot().clone()).unwrap();
    (1..=12).for_each(|step| recorder.record(&client.step(good.turn(step).unwrap()).unwrap()));
    recorder.finish().unwrap();
    let mut another_match = solo(&subject);
    another_match.join("a spectator", None);
    record(another_match, 12, path("other"));

    let cases = ["good", "other", "bad", "good"].map(|name| case(&hunt, &path(name)));
    let [pair] = &hunt.compare(&cases).unwrap()[..] else { panic!("there is one divergence") };
    assert_eq!((&pair.kind, pair.step, pair.verdict), (&Kind::Pair, 7, Verdict::OutsideWrite));
    let differing: Vec<_> = pair.differing_runs().map(|run| Path::new(&run.name)).collect();
    assert_eq!(differing, [path("bad")]);
    assert!(pair.to_string().contains("the fields are from a later step, 12"), "{pair}");
}

#[test]
fn a_fault_in_the_orchard_is_named_from_the_next_keyframe() {
    let (folder, subject) = (tempdir().unwrap(), Subject::orchard());
    let mut host = solo(&subject);
    host.corrupt("basket@9".parse().unwrap());
    let path = record(host, 15, folder.path().join("orchard.replay"));
    let finding = only_finding(&Hunt::new(|| subject.game), &path);
    assert_eq!((&finding.kind, finding.step), (&Kind::Recording, 9));
    assert_eq!(finding.difference().unwrap().to_string(), "world.plots[0].basket: 0 against 1");
}

#[test]
fn a_cut_keeps_as_much_history_as_the_fault_needs() {
    // The cache is first filled ten steps before it shows.
    for (bug, first_step) in [(Bug::ThreadCount, bugs::STEP - 1), (Bug::Cache, bugs::STEP - 16)] {
        let (folder, hunt) = (tempdir().unwrap(), hunt_for(bug));
        let finding = only_finding(&hunt, &recording_of(bug, &folder));
        let short = folder.path().join("short.replay");
        let cut = hunt.minimise(&finding, &short).unwrap().unwrap();
        assert_eq!((cut.first_step, cut.reproduces), (first_step, true));
        let again = only_finding(&hunt, &short);
        assert_eq!((again.step, again.cause()), (finding.step, finding.cause()));
    }
}

#[test]
fn a_tie_among_many_ships_shrinks_to_the_two_that_are_tied() {
    let blocks = [(150, [20_000, 0]), (1, [-900, 0]), (150, [-20_000, 0]), (1, [900, 0])];
    let (folder, hunt) = (tempdir().unwrap(), hunt_for(Bug::Tie));
    let path = record(solo(&planted_among(Bug::Tie, &blocks)), 30, folder.path().join("a.replay"));
    let (finding, short) = (only_finding(&hunt, &path), folder.path().join("short.replay"));
    hunt.minimise(&finding, &short).unwrap();
    let shrunk = hunt.shrink(&finding, &short).unwrap().unwrap();
    assert_eq!((shrunk.from, shrunk.to), (302, 2));
    assert_eq!(only_finding(&hunt.rerun(true), &short).signature(), finding.signature());
    let fixed = case(&hunt_for(Bug::Fixed).rerun(true), &short);
    assert!(fixed.findings.is_empty() && fixed.retried[0].step == bugs::STEP, "{fixed:?}");
}

#[test]
fn a_rerun_confirms_a_fix_and_only_a_fix() {
    let folder = tempdir().unwrap();
    let path = recording_of(Bug::Clock, &folder);
    assert_eq!(only_finding(&hunt_for(Bug::Clock).rerun(true), &path).kind, Kind::Stress);
    assert_eq!(only_finding(&hunt_for(Bug::Fixed), &path).kind, Kind::Recording);
    assert!(case(&hunt_for(Bug::Fixed).rerun(true), &path).findings.is_empty());
}

#[test]
fn a_reported_panic_reproduces_until_it_is_fixed() {
    let (folder, mut host) = (tempdir().unwrap(), solo(&planted(Bug::Panic)));
    let mut report = Excerpt::new(host.simulation().snapshot().clone());
    while report.notes.is_empty() {
        match host.advance() {
            Ok(stepped) => report.steps.push((stepped.turn, stepped.checksum)),
            Err(StepError::Panic { turn, message }) => {
                report.notes.push(Note::Panic { turn, message })
            }
            Err(error) => panic!("{error}"),
        }
    }
    let path = folder.path().join("panic.report");
    report.write(&path).unwrap();

    for hunt in [hunt_for(Bug::Panic), hunt_for(Bug::Panic).rerun(true)] {
        let finding = only_finding(&hunt, &path);
        assert_eq!((finding.step, finding.verdict), (bugs::STEP, Verdict::Reproduces));
        assert_eq!(finding.cause(), "a panic: the culprit gives up");
    }
    assert_eq!(only_finding(&hunt_for(Bug::Fixed), &path).verdict, Verdict::DoesNotReproduce);
    assert!(case(&hunt_for(Bug::Fixed).rerun(true), &path).findings.is_empty());
}

#[test]
fn a_panic_met_on_the_way_is_a_finding_that_can_be_cut_out() {
    let (folder, hunt) = (tempdir().unwrap(), hunt_for(Bug::Panic));
    let finding = only_finding(&hunt, &recording_of(Bug::Fixed, &folder));
    assert_eq!(finding.kind, Kind::Panic("the culprit gives up".into()));
    let cut = hunt.minimise(&finding, &folder.path().join("short.replay")).unwrap().unwrap();
    assert_eq!((cut.first_step, cut.reproduces), (bugs::STEP - 1, true));
}
