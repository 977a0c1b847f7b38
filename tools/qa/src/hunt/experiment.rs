//! Finds out what the result of one step depends on, by varying one condition at a time.
//!
//! The control comes first. It repeats the step with nothing changed, so that a bug which fires at
//! random is not blamed on whichever stress happened to be running. A stress then counts only for
//! the fields that were steady in the control, so that such a bug does not hide another.

use phalanx_engine::files::FileError;
use phalanx_engine::repair::Differences;
use phalanx_engine::{Checksum, Game, Snapshot, Turn};

use super::open_replay::OpenReplay;
use super::process::can_change_clock;
use super::shapes::{Shapes, differences_beyond, shapes_of};
use super::trial::{Outcome, Sample, Trial};
use super::{Dependence, Evidence, Stress};

/// The control runs this many trials, each of `CONTROL_REPEATS`. Together they miss a bug that
/// fires once in 40 runs with a chance of 1 in 25,000.
const CONTROL_TRIALS: usize = 8;
pub(super) const CONTROL_REPEATS: u32 = 50;
/// How many trials a stress is given if its first one differs from the control.
const CONFIRMING_TRIALS: usize = 3;

const PLAIN_LABEL: &str = "with no stress";

/// A step to experiment on.
pub(super) struct Suspect<G: Game> {
    /// The earliest state that the file has, and the turns from there to `before`.
    pub(super) start: Snapshot<G>,
    pub(super) lead_up: Vec<Turn>,
    pub(super) before: Snapshot<G>,
    pub(super) turn: Turn,
    /// The fields of the bugs that have already been found.
    pub(super) known: Shapes,
}

impl<G: Game> Suspect<G> {
    /// A trial that runs only this step.
    pub(super) fn cold(&self) -> Trial<G> {
        Trial::plain(self.before.clone(), vec![self.turn.clone()])
    }

    /// A trial that first runs the steps before it, which fills any hidden state.
    pub(super) fn warm(&self) -> Trial<G> {
        let turns = self.lead_up.iter().chain([&self.turn]).cloned().collect();
        Trial { before: Some(self.before.clone()), ..Trial::plain(self.start.clone(), turns) }
    }
}

/// One way in which the step was shown to have more than one result.
pub(super) struct Cause<G: Game> {
    /// It is `None` if the step differed too seldom to tell.
    pub(super) dependence: Option<Dependence>,
    pub(super) evidence: Vec<Evidence>,
    /// How the usual result and the other one came about, such as `with 2 threads`.
    pub(super) labels: [String; 2],
    /// What differs between the two.
    pub(super) differences: Differences,
    /// Trials that give the two results between them.
    pub(super) trials: Vec<Trial<G>>,
}

pub(super) struct Experiment<G: Game> {
    /// The control's most common result.
    pub(super) usual: Sample<G>,
    pub(super) causes: Vec<Cause<G>>,
    /// Each checksum that the step gave, with how it first came about.
    pub(super) results: Vec<(Checksum, String)>,
    /// The checksums of the steps before it, re-simulated from the file's first state.
    pub(super) lead_up: Vec<Checksum>,
    /// How many times the step ran.
    pub(super) runs: u32,
    /// The fields that vary in the control.
    noisy: Shapes,
}

impl<G: Game> OpenReplay<'_, G> {
    /// Returns `None` if the step panics in every plain run.
    pub(super) fn experiment(
        &self,
        suspect: &Suspect<G>,
    ) -> Result<Option<Experiment<G>>, FileError> {
        let Some(mut experiment) = self.control(suspect)? else { return Ok(None) };
        let is_steady = experiment.noisy.is_empty();
        let mut stresses = self.worker_stresses[1..].to_vec();
        if self.hunt.has_processes() {
            stresses.extend([Stress::Environment, Stress::Hosting]);
            stresses.extend(can_change_clock().then_some(Stress::Clock));
        }
        for stress in stresses {
            let repeats = if is_steady { stress.repeats() } else { 1 };
            let trial = suspect.cold().under(stress, repeats);
            let outcomes = self.confirm(&experiment, &trial)?;
            experiment.add(stress, format!("with {stress}"), [suspect.cold(), trial], &outcomes);
        }
        if !suspect.lead_up.is_empty() {
            self.try_hidden_state(suspect, &mut experiment)?;
        }
        // This comes last, because any hidden state would show in it too.
        if !suspect.lead_up.is_empty() && experiment.causes.iter().all(|it| it.dependence.is_none())
        {
            let (stress, cold) = (Stress::Paused, suspect.cold());
            let trial = suspect.warm().under(stress, 1);
            let outcomes = self.confirm(&experiment, &trial)?;
            experiment.add(stress, format!("with {stress}"), [cold, trial], &outcomes);
        }
        Ok(Some(experiment))
    }

    fn control(&self, suspect: &Suspect<G>) -> Result<Option<Experiment<G>>, FileError> {
        let trial = suspect.cold().under(Stress::PLAIN, CONTROL_REPEATS);
        let outcomes = (0..CONTROL_TRIALS).map(|_| self.run(&trial));
        let outcomes = outcomes.collect::<Result<Vec<_>, _>>()?;
        let samples = || outcomes.iter().flat_map(|outcome| &outcome.samples);
        // Of equally common results this takes the first, which no earlier repeat has influenced.
        let usual = samples().min_by_key(|it| count_other_than(it.checksum, &outcomes));
        let Some(usual) = usual.cloned() else { return Ok(None) };
        let mut experiment = Experiment {
            usual,
            causes: Vec::new(),
            results: Vec::new(),
            lead_up: Vec::new(),
            runs: 0,
            noisy: Shapes::new(),
        };
        experiment.note_results(PLAIN_LABEL, &outcomes);
        let others = samples().filter_map(|it| experiment.differences(it));
        experiment.noisy = others.flat_map(|it| shapes_of(&it)).collect();
        let (usual, known) = (&experiment.usual, &suspect.known);
        let Some(differences) = samples().find_map(|it| new_differences(known, usual, it)) else {
            return Ok(Some(experiment));
        };

        // If a known bug also changes the checksum, only the samples can show this one. Each then
        // takes the checksum of the first that equals it in the other fields.
        let first_alike = |sample| {
            let mut all = [usual].into_iter().chain(samples());
            all.find(|it| new_differences(known, it, sample).is_none()).map(|it| it.checksum)
        };
        let results = outcomes.iter().map(|it| match experiment.noisy.is_disjoint(known) {
            true => it.repeats.clone(),
            false => it.samples.iter().map(first_alike).collect(),
        });
        let (dependence, evidence, label) = self.classify(usual.checksum, &Vec::from_iter(results));
        experiment.causes.push(Cause {
            dependence: Some(dependence),
            evidence: vec![evidence],
            labels: ["in one run", label].map(String::from),
            differences,
            trials: vec![trial],
        });
        Ok(Some(experiment))
    }

    /// Tells what makes the control vary, from the results of each of its trials. Also returns the
    /// evidence, and a label for a result other than the `usual` one.
    fn classify(
        &self,
        usual: Checksum,
        trials: &[Vec<Option<Checksum>>],
    ) -> (Dependence, Evidence, &'static str) {
        let evidence = |stress, results: Vec<&Option<Checksum>>| {
            let differing = results.iter().filter(|it| ***it != Some(usual)).count();
            Evidence::new(stress, differing as u32, results.len() as u32)
        };
        let all = Vec::from_iter(trials.iter().flatten());
        let are_constant = trials.iter().all(|it| it.iter().all(|result| *result == it[0]));
        if trials.iter().all(|it| *it == trials[0]) {
            (Dependence::EarlierRuns, evidence(Stress::RolledBack, all), "after a rollback")
        } else if are_constant && self.hunt.has_processes() {
            let firsts = trials.iter().filter_map(|it| it.first()).collect();
            (Dependence::Process, evidence(Stress::NewProcess, firsts), "in another process")
        } else {
            (Dependence::Chance, evidence(Stress::Repeated, all), "in another run")
        }
    }

    /// Runs a trial, and runs it some more if it differs from the control.
    fn confirm(
        &self,
        experiment: &Experiment<G>,
        trial: &Trial<G>,
    ) -> Result<Vec<Outcome<G>>, FileError> {
        let first = self.run(trial)?;
        let more = experiment.first_differences(&first).map_or(0, |_| CONFIRMING_TRIALS - 1);
        [Ok(first)].into_iter().chain((0..more).map(|_| self.run(trial))).collect()
    }

    /// Compares a warm run with the control, which is cold. If they differ, it finds the least that
    /// has to be thrown away to make the warm run cold again, which is where the data is hidden.
    fn try_hidden_state(
        &self,
        suspect: &Suspect<G>,
        experiment: &mut Experiment<G>,
    ) -> Result<(), FileError> {
        let outcomes = self.confirm(experiment, &suspect.warm())?;
        experiment.lead_up.clone_from(&outcomes[0].lead_up);
        let mut stress = Stress::ColdStart;
        if outcomes.len() > 1 {
            for lesser in [Stress::Reloaded, Stress::NewThreads] {
                let outcome = self.run(&suspect.warm().under(lesser, 1))?;
                if experiment.first_differences(&outcome).is_none() {
                    stress = lesser;
                    break;
                }
            }
        }
        let label = "after the steps before it".into();
        experiment.add(stress, label, [suspect.cold(), suspect.warm()], &outcomes);
        Ok(())
    }
}

impl<G: Game> Experiment<G> {
    /// Returns how a result differs from the usual one, beyond the fields that are noisy.
    fn differences(&self, sample: &Sample<G>) -> Option<Differences> {
        new_differences(&self.noisy, &self.usual, sample)
    }

    fn first_differences(&self, outcome: &Outcome<G>) -> Option<Differences> {
        outcome.samples.iter().find_map(|sample| self.differences(sample))
    }

    fn note_results(&mut self, label: &str, outcomes: &[Outcome<G>]) {
        for &checksum in outcomes.iter().flat_map(|it| &it.repeats) {
            self.runs += 1;
            let is_new = |sum: &Checksum| self.results.iter().all(|(seen, _)| seen != sum);
            let new = checksum.filter(is_new);
            self.results.extend(new.map(|sum| (sum, label.to_owned())));
        }
    }

    /// Adds the outcomes of the trials under one stress.
    fn add(&mut self, stress: Stress, label: String, trials: [Trial<G>; 2], all: &[Outcome<G>]) {
        self.note_results(&label, all);
        let found = Vec::from_iter(all.iter().filter_map(|it| self.first_differences(it)));
        let (differing_trials, is_steady) = (found.len(), self.noisy.is_empty());
        let is_confirmed = differing_trials == CONFIRMING_TRIALS
            || is_steady && stress.is_racy() && differing_trials > 1;
        let Some(differences) = found.into_iter().next().filter(|_| is_confirmed || is_steady)
        else {
            return;
        };
        let mut checksums = all.iter().flat_map(|it| &it.repeats);
        let runs = checksums.clone().count() as u32;
        let evidence = Evidence::new(stress, count_other_than(self.usual.checksum, all), runs);
        let is_constant = !is_steady || checksums.all(|sum| *sum == all[0].repeats[0]);
        let dependence = is_confirmed.then(|| Dependence::shown_by(stress, is_constant));

        let shapes = shapes_of(&differences);
        match self.causes.iter_mut().find(|it| !shapes_of(&it.differences).is_disjoint(&shapes)) {
            Some(same) => {
                same.dependence = same.dependence.or(dependence);
                same.evidence.push(evidence);
            }
            None => {
                let usual = match stress {
                    Stress::Reloaded | Stress::NewThreads | Stress::ColdStart => {
                        format!("with {stress}")
                    }
                    Stress::Threads(_) => format!("with {}", Stress::PLAIN),
                    _ => PLAIN_LABEL.into(),
                };
                self.causes.push(Cause {
                    dependence,
                    evidence: vec![evidence],
                    labels: [usual, label],
                    differences,
                    trials: trials.into(),
                });
            }
        }
    }
}

/// Returns how two results differ, if they do in some field that is not `known`.
fn new_differences<G: Game>(known: &Shapes, a: &Sample<G>, b: &Sample<G>) -> Option<Differences> {
    let found = (a.checksum != b.checksum).then(|| differences_beyond(known, &a.state, &b.state));
    found.filter(|it| !it.first.is_empty())
}

/// Counts the repeats that did not give this checksum.
fn count_other_than<G: Game>(checksum: Checksum, outcomes: &[Outcome<G>]) -> u32 {
    outcomes.iter().flat_map(|it| &it.repeats).filter(|it| **it != Some(checksum)).count() as u32
}
