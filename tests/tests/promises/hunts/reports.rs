//! Reports of desyncs, made as the two ends of a match make them.

use phalanx_engine::files::{Desync, Excerpt, Note, Recorder, Repair, Side};
use phalanx_engine::repair::{Segment, differences};
use phalanx_engine::{Game, Simulation, Turn, Workers};
use phalanx_qa::hunt::{Dot, Finding, Hunt, Kind, Map, Place, Stress, Verdict, page};
use phalanx_tests::Subject;
use tempfile::tempdir;

use super::bugs::{self, Bug, planted};
use super::{hunt_for, only_finding};

const BAD_STEP: u64 = 5;

/// A peer at step 0, whose state is to be altered on the given step.
pub(super) fn simulation<G: Game>(subject: &Subject<G>, corrupt: Option<u64>) -> Simulation<G> {
    let mut peer = Simulation::new(subject.game.clone(), subject.start().frame, Workers::new(1));
    if let Some(step) = corrupt {
        peer.corrupt(format!("{}@{step}", subject.fault).parse().unwrap());
    }
    peer
}

fn empty_turn(step: u64) -> Turn {
    Turn { step, ..Turn::default() }
}

/// Runs a host and a client until they diverge, and for `late` steps more.
fn report<G: Game>([mut host, mut client]: [Simulation<G>; 2], late: u64) -> (Excerpt<G>, Desync) {
    let mut report = Excerpt::new(host.snapshot().clone());
    let side = |name: &str, peer: &Simulation<G>| Side {
        name: name.into(),
        build: peer.build(),
        checksum: peer.checksum(),
    };
    let mut diverged = None;
    for step in 1..100 {
        client.step(empty_turn(step)).unwrap();
        report.steps.push((empty_turn(step), host.step(empty_turn(step)).unwrap().checksum));
        if host.checksum() != client.checksum() {
            diverged.get_or_insert((step, side("Ann", &host), side("Bo", &client)));
        }
        if let Some((first_step, ann, bo)) = diverged.take_if(|diverged| diverged.0 + late == step)
        {
            let differences = differences(&**host.snapshot(), &**client.snapshot(), 20);
            let desync = Desync {
                first_step,
                compared_step: step,
                host: ann,
                client: bo,
                others: Vec::new(),
                differences,
            };
            return (report, desync);
        }
    }
    panic!("the peers never diverge");
}

fn explain<G: Game>(hunt: &Hunt<'_, G>, (mut report, desync): (Excerpt<G>, Desync)) -> Finding {
    let folder = tempdir().unwrap();
    report.notes.push(Note::Desync(Box::new(desync)));
    report.write(&folder.path().join("desync.report")).unwrap();
    only_finding(hunt, &folder.path().join("desync.report"))
}

/// A report in which a ship of the host, or else of the client, is altered.
fn corrupted(host: bool, late: u64) -> (Excerpt<phalanx_sim::SpaceWar>, Desync) {
    let subject = planted(Bug::Fixed);
    report([host, !host].map(|is_bad| simulation(&subject, is_bad.then_some(BAD_STEP))), late)
}

fn differing_runs(finding: &Finding) -> Vec<&str> {
    finding.differing_runs().map(|run| run.name.as_str()).collect()
}

#[test]
fn the_side_that_differs_is_named_even_if_it_is_the_host() {
    for (host, name) in [(false, "the client Bo"), (true, "the host Ann")] {
        let finding = explain(&hunt_for(Bug::Fixed), corrupted(host, 0));
        assert_eq!((finding.step, differing_runs(&finding)), (BAD_STEP, vec![name]));
        assert_eq!(finding.cause(), "a write from outside the sim");
        assert_eq!(finding.field().as_deref(), Some("hull"));
        let difference = finding.difference().unwrap();
        assert_eq!(
            [&difference.left, &difference.right].map(|it| it.as_deref().unwrap()),
            ["120", "240"]
        );
    }
}

#[test]
fn a_field_that_the_step_writes_is_never_called_an_outside_write() {
    let subject = Subject { fault: "faction-data", ..planted(Bug::Fixed) };
    let (report, mut desync) = report([None, Some(10)].map(|step| simulation(&subject, step)), 0);
    *desync.differences.first[0].path.0.last_mut().unwrap() = Segment::Field("seconds".into());
    let finding = explain(&hunt_for(Bug::Fixed), (report, desync));
    assert_eq!(finding.verdict, Verdict::DoesNotReproduce);
    assert!(finding.cause().starts_with("perhaps stage 1"), "{finding}");
}

#[test]
fn only_the_platform_of_the_side_that_differs_matters() {
    for (host, verdict) in [(false, Verdict::NeedsBuild), (true, Verdict::OutsideWrite)] {
        let (report, mut desync) = corrupted(host, 0);
        desync.client.build.platform = "riscv32-plan9".into();
        desync.client.build.threads = u32::MAX;
        assert_eq!(explain(&hunt_for(Bug::Fixed), (report, desync)).verdict, verdict);
    }
}

#[test]
fn a_reported_bug_reproduces_on_the_reported_thread_count() {
    let peers = [1, 7].map(|threads| {
        let subject = planted(Bug::ThreadCount);
        Simulation::new(subject.game.clone(), subject.start().frame, Workers::new(threads))
    });
    let finding = explain(&hunt_for(Bug::ThreadCount), report(peers, 0));
    assert_eq!((finding.step, finding.verdict), (bugs::STEP, Verdict::Reproduces));
    assert_eq!(finding.cause(), "stage 2 of the faction culprit (buggy)");
    assert!(finding.exposed_by().contains(&Stress::Threads(7)));
}

#[test]
fn fields_from_a_later_step_are_said_to_be() {
    let finding = explain(&hunt_for(Bug::Fixed), corrupted(false, 3));
    assert_eq!((finding.step, differing_runs(&finding)), (BAD_STEP, vec!["the client Bo"]));
    assert!(finding.to_string().contains("the fields are from a later step, 8"), "{finding}");
}

#[test]
fn the_differing_peer_s_own_state_takes_the_place_of_later_fields() {
    let mut client = simulation(&planted(Bug::Fixed), Some(BAD_STEP));
    let mut report = Excerpt::new(client.snapshot().clone());
    for step in 1..=BAD_STEP {
        report.steps.push((empty_turn(step), client.step(empty_turn(step)).unwrap().checksum));
    }
    report.keyframes.push(client.snapshot().clone());
    let finding = explain(&hunt_for(Bug::Fixed), (report, corrupted(false, 3).1));
    assert_eq!((finding.field().as_deref(), finding.step), (Some("hull"), BAD_STEP));
    assert!(!finding.to_string().contains("later step"), "{finding}");
}

#[test]
fn a_report_that_starts_too_late_still_names_the_field() {
    let mut host = simulation(&planted(Bug::Fixed), None);
    (1..=BAD_STEP + 3).for_each(|step| drop(host.step(empty_turn(step)).unwrap()));
    let report = (Excerpt::new(host.snapshot().clone()), corrupted(false, 3).1);
    let finding = explain(&hunt_for(Bug::Fixed), report);
    assert_eq!((finding.step, finding.verdict), (BAD_STEP, Verdict::Undecided));
    assert_eq!((finding.field().as_deref(), differing_runs(&finding)), (Some("hull"), vec![]));
}

#[test]
fn a_repair_in_a_replay_that_verifies_is_a_finding() {
    let (folder, subject) = (tempdir().unwrap(), Subject::orchard());
    let path = folder.path().join("client.replay");
    let [mut host, mut client] = [None, Some(BAD_STEP)].map(|step| simulation(&subject, step));
    let mut recorder = Recorder::create(&path, client.snapshot().clone()).unwrap();
    for step in 1..=BAD_STEP {
        host.step(empty_turn(step)).unwrap();
        recorder.record(&client.step(empty_turn(step)).unwrap());
    }
    let (patched, checksums) = (host.snapshot().clone(), vec![host.checksum()]);
    let latest = patched.clone();
    recorder.record_repair(&Repair { first_step: BAD_STEP, checksums, patched, latest });
    recorder.finish().unwrap();
    let finding = only_finding(&Hunt::new(|| subject.game), &path);
    assert_eq!((&finding.kind, finding.step), (&Kind::Repair, BAD_STEP));
    assert_eq!(differing_runs(&finding), ["the recording peer"]);
}

#[test]
fn the_page_escapes_all_that_comes_from_outside() {
    let markup = || String::from("<i x='\"'>&");
    let (report, mut desync) = corrupted(false, 0);
    (desync.client.name, desync.host.build.id) = (markup(), markup());
    let difference = &mut desync.differences.first[0];
    difference.path.0.push(Segment::Field(markup()));
    difference.right = Some(markup());
    let hunt = hunt_for(Bug::Fixed).places(move |_, _| {
        let dots = [Dot::new([0.0; 2], 0.0, markup(), true)];
        Place::new(Some(markup()), Some(Map::new(markup(), dots)))
    });
    let mut finding = explain(&hunt, (report, desync));
    finding.file = markup().into();
    let page = page([&finding]);
    assert!(!page.contains("<i ") && !page.contains("x='"), "{page}");
    assert!(page.contains("&#60;i x=&#39;&#34;&#39;&#62;&#38;"), "{page}");
    assert!(page.contains("class=\"marked\"") && page.contains("Timeline"), "{page}");
}
