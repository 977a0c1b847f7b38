//! Small real saves and replays, to start from.

use std::fs;

use phalanx_engine::files::{Build, FileKind, Note, Recorder, Repair};
use phalanx_engine::{Authority, GameCommand, Issuer, Speed, Workers, codec};
use phalanx_factions::base_game;
use phalanx_sim::SpaceWar;

use super::Draft;
use super::draft::{Chunk, HEADER, Header, TODAY, VERBATIM};
use super::trial::STEPS;
use crate::Subject;

const DUEL: &str = include_str!("../../scenarios/duel.toml");

/// Drafts of files from a few moments of two matches. Each opens and plays.
pub fn samples(kind: FileKind) -> Vec<Draft> {
    let mut duel = Subject::with_props(base_game(), DUEL, 0);
    duel.setup.rules.ship_types.retain(|it| ["dart", "cutter", "sentry"].contains(&&*it.name));
    duel.setup.rules.upgrades.clear();
    duel.setup.rules.settings.retain(|kind, _| kind == "shapers");

    // Each is just before a tick on which the stages run, so a few steps go through everything.
    let moments = [(duel, &[7, 97][..]), (Subject::busy(), &[7, 57, 107, 217, 297, 407])];
    let mut drafts = Vec::new();
    for (subject, steps) in moments {
        let mut host = subject.solo(subject.start(), Workers::new(1));
        for &step in steps {
            while host.simulation().snapshot().step() < step {
                host.advance().expect("the step runs");
            }
            drafts.push(Draft::unseal(&write(kind, &mut host)));
        }
    }
    drafts.extend([from_an_older_release(drafts[1].clone()), still_packed(drafts[0].clone())]);
    drafts
}

fn write(kind: FileKind, host: &mut Authority<SpaceWar>) -> Vec<u8> {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let path = folder.path().join("sample");
    host.issue(Issuer::Host, GameCommand::Speed(Speed::NORMAL)).expect("the queue has room");
    let guest = host.join("guest", Some(1));
    if kind == FileKind::Save {
        host.save().write(&path).expect("the save is written");
        host.leave(guest);
        return fs::read(path).expect("the save is there");
    }
    host.leave(guest);
    let start = host.simulation().snapshot().clone();
    let mut recorder = Recorder::create(&path, start).expect("the replay is begun");
    let mut build = Build::current(1, vec!["a mod".into()]);
    // The executable's hash would give each build other samples.
    (build.id, build.platform) = ("a build".into(), "a machine".into());
    recorder.note(&Note::Build(build));
    for number in 1..=STEPS {
        let stepped = host.advance().expect("the step runs");
        recorder.record(&stepped);
        if number == STEPS {
            let (first_step, checksums) = (stepped.turn.step, vec![stepped.checksum]);
            let (patched, latest) = (stepped.snapshot.clone(), stepped.snapshot);
            recorder.record_repair(&Repair { first_step, checksums, patched, latest });
            recorder.note(&Note::Panic { turn: stepped.turn, message: "it broke".into() });
        }
    }
    recorder.finish().expect("the replay is written");
    fs::read(path).expect("the replay is there")
}

/// Under older rules and with two fields of each schema in another order, so it is migrated.
fn from_an_older_release(mut draft: Draft) -> Draft {
    let (rules, game, mut frame, mut command): Header =
        codec::decode(&TODAY).expect("the header decodes");
    for schema in [&mut frame, &mut command] {
        // These are the coordinates of the first point. Each name follows its length.
        let [x, y] = [b"\x01x", b"\x01y"]
            .map(|name| schema.windows(2).position(|it| it == name).expect("the field exists"));
        schema.swap(x + 1, y + 1);
    }
    let payload = codec::encode(&(rules - 1, game, frame, command));
    draft.chunks.insert(0, Chunk { kind: HEADER, payload });
    draft
}

/// With its first keyframe as the file has it, so that changes reach the decompressor.
fn still_packed(mut draft: Draft) -> Draft {
    draft.chunks[0].pack();
    draft.chunks[0].kind |= VERBATIM;
    draft
}
