//! Finds the code that made two runs of a step differ, by comparing what each of them wrote.

use phalanx_engine::files::FileError;
use phalanx_engine::repair::{Differences, Path};
use phalanx_engine::{Game, Write};

use super::open_replay::OpenReplay;
use super::trial::Trial;

/// The most trials that are run to see both results of a step while it is watched.
const MAX_TRIALS: usize = 16;

impl<G: Game> OpenReplay<'_, G> {
    /// Runs `trials` in turn until two runs write the fields in `differences` differently. Returns
    /// the first write in which they differ, which is the cause of all the later ones.
    pub(super) fn first_differing_write(
        &self,
        trials: &[Trial<G>],
        differences: &Differences,
    ) -> Result<Option<Write>, FileError> {
        let (paths, mut first) = (paths_of(differences), None);
        for trial in trials.iter().cycle().take(MAX_TRIALS) {
            for sample in self.run(&trial.clone().watching(&paths))?.samples {
                let first: &Vec<Write> = first.get_or_insert_with(|| sample.writes.clone());
                if let Some(write) = first_difference(first, &sample.writes) {
                    return Ok(Some(write.clone()));
                }
            }
        }
        Ok(None)
    }

    /// Runs a trial, and returns its writes to the fields in `differences`.
    pub(super) fn writes(
        &self,
        trial: Trial<G>,
        differences: &Differences,
    ) -> Result<Vec<Write>, FileError> {
        let samples = self.run(&trial.watching(&paths_of(differences)))?.samples;
        Ok(samples.into_iter().next().map(|sample| sample.writes).unwrap_or_default())
    }
}

fn paths_of(differences: &Differences) -> Vec<Path> {
    differences.first.iter().map(|it| it.path.clone()).collect()
}

/// Returns the earliest write that only one of two runs made. Writes to different entities can come
/// in any order, so each run's writes are looked up in the other's, and not compared in sequence.
fn first_difference<'a>(a: &'a [Write], b: &'a [Write]) -> Option<&'a Write> {
    let only_in = |one: &'a [Write], other: &[Write]| {
        one.iter().enumerate().find(|(_, write)| !other.contains(write))
    };
    // If one run made an extra write, then the other's next write differs too, but only as a result.
    let has_twin = |write: &Write| {
        let is_twin = |it: &Write| (it.watched, &it.writer) == (write.watched, &write.writer);
        a.iter().any(is_twin) && b.iter().any(is_twin)
    };
    let candidates = [only_in(a, b), only_in(b, a)].into_iter().flatten();
    candidates.min_by_key(|&(place, write)| (place, has_twin(write))).map(|(_, write)| write)
}
