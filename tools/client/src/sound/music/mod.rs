//! The game's own music, which is composed and synthesised as it plays.

mod instruments;
mod room;
mod score;

use instruments::Voice;
use room::Room;
use score::Bar;

use super::RATE;

/// The length of a sixteenth note, in samples. The tempo is 100 beats a minute.
const SIXTEENTH: usize = RATE as usize * 60 / 100 / 4;
const SIXTEENTHS_IN_A_BAR: usize = 16;
/// The most that the gain changes from one sample to the next. A full fade takes half a second.
const GAIN_STEP: f32 = 2.0 / RATE as f32;

/// How tense the match is for the listener. Each level adds instruments to the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tension {
    /// Nothing threatens. Chords and bells play.
    #[default]
    Calm,
    /// An attack is near, or a small fight is on. The bass and an arpeggio join.
    Wary,
    /// A battle is on. The drums join.
    Battle,
    /// Much is at stake. The melody joins.
    Desperate,
}

/// Plays the score. A change of tension takes effect at the next bar line.
#[derive(Default)]
pub(super) struct Music {
    pub(super) tension: Tension,
    pub(super) loudness: f32,
    /// It follows `loudness` gradually, because a sudden change clicks.
    gain: f32,
    /// The bar that is playing, and how many of its samples have been played.
    bar: Option<Bar>,
    played: usize,
    voices: Vec<Voice>,
    room: Room,
}

impl Music {
    /// Adds the next samples to `out`. Silent music costs nothing, and goes on where it stopped.
    pub(super) fn mix(&mut self, mut out: &mut [f32]) {
        const BLOCK: usize = 256;
        while !out.is_empty() && (self.loudness > 0.0 || self.gain > 0.0) {
            if self.played.is_multiple_of(SIXTEENTH) {
                self.start_notes();
            }
            let length = out.len().min(BLOCK).min(SIXTEENTH - self.played % SIXTEENTH);
            let (mut dry, mut sent) = ([0.0; BLOCK], [0.0; BLOCK]);
            self.voices.retain_mut(|voice| voice.mix(&mut dry[..length], &mut sent[..length]));
            let block;
            (block, out) = out.split_at_mut(length);
            for ((sum, dry), sent) in block.iter_mut().zip(dry).zip(sent) {
                self.gain += (self.loudness - self.gain).clamp(-GAIN_STEP, GAIN_STEP);
                *sum += (dry + self.room.echo(sent)) * self.gain;
            }
            self.played = (self.played + length) % (SIXTEENTH * SIXTEENTHS_IN_A_BAR);
        }
    }

    fn start_notes(&mut self) {
        let bar = match self.bar {
            None => Bar::first(self.tension),
            Some(bar) if self.played == 0 => bar.next(self.tension),
            Some(bar) => bar,
        };
        self.bar = Some(bar);
        bar.notes(self.played / SIXTEENTH, |note| self.voices.push(Voice::new(note)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BAR: usize = SIXTEENTH * SIXTEENTHS_IN_A_BAR;

    fn play(music: &mut Music, tension: Tension, samples: usize) -> Vec<f32> {
        let mut out = vec![0.0; samples];
        (music.tension, music.loudness) = (tension, 1.0);
        out.chunks_mut(500).for_each(|block| music.mix(block));
        out
    }

    #[test]
    fn tension_is_heard_from_the_next_bar_and_nothing_clips_or_clicks() {
        let [mut calm, mut tense] = [(); 2].map(|()| Music::default());
        let opening = play(&mut calm, Tension::Calm, BAR);
        play(&mut tense, Tension::Calm, BAR / 2);
        assert!(play(&mut tense, Tension::Desperate, BAR / 2) == opening[BAR / 2..]);

        let quiet = play(&mut calm, Tension::Calm, BAR / 2);
        let loud = play(&mut tense, Tension::Desperate, BAR / 2);
        let power = |samples: &[f32]| samples.iter().map(|it| it * it).sum::<f32>();
        assert!(power(&quiet) > 10.0 && power(&loud) > 2.0 * power(&quiet));
        assert!(loud.iter().all(|sample| sample.abs() < 1.0));
        // Calm music has no drums, so a large step between two samples would be a click.
        let smooth = [opening, quiet].concat();
        assert!(smooth.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.05));
    }
}
