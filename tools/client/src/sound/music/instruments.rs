//! Turns the score's notes into samples.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use super::{RATE, SIXTEENTH};
use crate::art::hash_to_unit;

/// The samples in one cycle of a waveform.
const CYCLE: usize = 1024;

#[derive(Clone, Copy)]
pub(super) enum Instrument {
    Pad,
    Bell,
    Pluck,
    Bass,
    Horn,
    Drum,
    Snare,
    Cymbal,
}

#[derive(Clone, Copy)]
pub(super) struct Note {
    pub(super) instrument: Instrument,
    /// A MIDI note number.
    pub(super) pitch: i32,
    /// How long it is held, before its release.
    pub(super) sixteenths: u8,
    pub(super) loudness: f32,
}

/// How an instrument sounds. Times are in seconds.
#[derive(Clone, Copy)]
struct Timbre {
    /// The amplitudes of the fundamental and its overtones.
    harmonics: &'static [f32],
    /// The ratio of a second oscillator's pitch to the first's. A ratio near 1 makes a chorus.
    detune: f32,
    /// How far above its pitch a note starts, as a multiple of that pitch.
    bend: f32,
    noise: f32,
    attack: f32,
    /// The time in which a note fades to about a third.
    decay: f32,
    release: f32,
    loudness: f32,
    /// The share that is sent to the room's echoes.
    echo: f32,
}

const PLAIN: Timbre = Timbre {
    harmonics: &[1.0],
    detune: 1.0,
    bend: 0.0,
    noise: 0.0,
    attack: 0.004,
    decay: 0.2,
    release: 0.1,
    loudness: 0.1,
    echo: 0.0,
};

/// In the order of [`Instrument`].
const TIMBRES: [Timbre; 8] = [
    Timbre {
        harmonics: &[1.0, 0.45, 0.25, 0.12, 0.07, 0.04],
        detune: 1.004,
        attack: 0.7,
        decay: 9.0,
        release: 0.8,
        loudness: 0.055,
        echo: 0.4,
        ..PLAIN
    },
    Timbre {
        harmonics: &[1.0, 0.0, 0.12, 0.06],
        detune: 1.002,
        decay: 0.55,
        release: 0.8,
        loudness: 0.11,
        echo: 0.8,
        ..PLAIN
    },
    Timbre { harmonics: &[1.0, 0.5, 0.4, 0.15, 0.15, 0.05, 0.06], decay: 0.11, echo: 0.5, ..PLAIN },
    Timbre {
        harmonics: &[1.0, 0.7, 0.4, 0.25, 0.14, 0.08],
        attack: 0.008,
        decay: 0.25,
        release: 0.04,
        loudness: 0.19,
        ..PLAIN
    },
    Timbre {
        harmonics: &[1.0, 0.7, 0.55, 0.35, 0.25, 0.15, 0.1, 0.06],
        detune: 1.003,
        attack: 0.04,
        decay: 2.5,
        release: 0.12,
        loudness: 0.12,
        echo: 0.45,
        ..PLAIN
    },
    Timbre { bend: 1.8, attack: 0.002, decay: 0.11, loudness: 0.36, echo: 0.08, ..PLAIN },
    Timbre { bend: 0.5, noise: 0.9, attack: 0.002, decay: 0.055, echo: 0.25, ..PLAIN },
    Timbre {
        harmonics: &[],
        noise: 1.0,
        attack: 0.002,
        decay: 0.45,
        release: 0.05,
        loudness: 0.035,
        ..PLAIN
    },
];

/// One cycle of each instrument's waveform, with the first sample again at the end.
static WAVES: LazyLock<[[f32; CYCLE + 1]; 8]> = LazyLock::new(|| {
    TIMBRES.map(|timbre| {
        std::array::from_fn(|place| {
            let angle = TAU * place as f32 / CYCLE as f32;
            let harmonics = (1_u8..).zip(timbre.harmonics);
            harmonics.map(|(number, share)| share * (angle * f32::from(number)).sin()).sum()
        })
    })
});

/// A note that is sounding. Lengths are in samples.
pub(super) struct Voice {
    instrument: Instrument,
    /// The two oscillators' places in the cycle, and how far the first moves in one sample.
    phases: [f32; 2],
    speed: f32,
    bend: f32,
    level: f32,
    age: u32,
    length: u32,
}

impl Voice {
    pub(super) fn new(note: Note) -> Self {
        let (timbre, rate) = (TIMBRES[note.instrument as usize], RATE as f32);
        let hertz = 440.0 * ((note.pitch - 69) as f32 / 12.0).exp2();
        Self {
            instrument: note.instrument,
            phases: [0.0; 2],
            speed: hertz * CYCLE as f32 / rate,
            bend: timbre.bend,
            level: note.loudness * timbre.loudness,
            age: 0,
            length: u32::from(note.sixteenths) * SIXTEENTH as u32 + (timbre.release * rate) as u32,
        }
    }

    /// Adds the next samples to what is heard directly, and to what is `sent` to the room. Returns
    /// whether the note goes on.
    pub(super) fn mix(&mut self, dry: &mut [f32], sent: &mut [f32]) -> bool {
        const BEND_SECONDS: f32 = 0.02;
        let (timbre, wave) = (TIMBRES[self.instrument as usize], &WAVES[self.instrument as usize]);
        let per_sample = |seconds: f32| 1.0 / (seconds * RATE as f32);
        let [attack, release] = [timbre.attack, timbre.release].map(per_sample);
        let [decay, unbend] = [timbre.decay, BEND_SECONDS].map(|it| 1.0 - per_sample(it));
        let at = |phase: f32| {
            let place = phase as usize;
            wave[place] + (wave[place + 1] - wave[place]) * (phase - place as f32)
        };
        for (dry, sent) in dry.iter_mut().zip(sent).take((self.length - self.age) as usize) {
            let mut sample = 0.65 * at(self.phases[0]) + 0.35 * at(self.phases[1]);
            if timbre.noise > 0.0 {
                // The difference of successive random numbers has few low frequencies.
                sample += timbre.noise * (hash_to_unit(self.age + 1) - hash_to_unit(self.age));
            }
            // Every note rises from silence and returns to it, or it would click.
            let (age, left) = (self.age as f32, (self.length - self.age) as f32);
            sample *= self.level * (age * attack).min(left * release).min(1.0);
            *dry += sample;
            *sent += sample * timbre.echo;
            let speed = self.speed * (1.0 + self.bend);
            for (phase, speed) in self.phases.iter_mut().zip([speed, speed * timbre.detune]) {
                *phase += speed;
                *phase -= if *phase >= CYCLE as f32 { CYCLE as f32 } else { 0.0 };
            }
            (self.level, self.bend) = (self.level * decay, self.bend * unbend);
            self.age += 1;
        }
        self.age < self.length
    }
}
