//! Decides which notes play. The music is in a minor key, in sections of eight bars.

use super::Tension;
use super::instruments::{Instrument, Note};
use crate::art::hash_to_unit;

const BARS_IN_A_SECTION: u32 = 8;
/// The tension falls by at most one level in this many bars, so that a lull does not end a battle's
/// music.
const BARS_TO_RELAX: u32 = 2;
/// The natural minor scale, in semitones above the tonic.
const SCALE: [i32; 7] = [0, 2, 3, 5, 7, 8, 10];
/// The tonics that take turns, as MIDI notes: D, C, D and E. Each lasts for four sections.
const TONICS: [i32; 4] = [50, 48, 50, 52];
const SECTIONS_IN_A_KEY: u32 = 4;

/// The degree of the scale on which each bar's chord stands, counted from zero. All progressions
/// have the tonic in their first and fifth bars, so the music can change over there.
type Progression = [i32; BARS_IN_A_SECTION as usize];
const CALM_PROGRESSIONS: [Progression; 3] =
    [[0, 0, 5, 5, 0, 2, 3, 6], [0, 5, 2, 6, 0, 3, 5, 4], [0, 0, 3, 3, 0, 5, 6, 6]];
const TENSE_PROGRESSIONS: [Progression; 2] = [[0, 0, 5, 6, 0, 0, 3, 4], [0, 6, 5, 6, 0, 5, 3, 4]];

/// One bar of a tune. Each note has its sixteenth, its steps of the scale above the chord's root,
/// and its length in sixteenths. The notes on strong beats belong to the chord.
type Motif = &'static [(usize, i32, u8)];
const MOTIFS: [Motif; 6] = [
    &[(0, 4, 6), (6, 3, 2), (8, 2, 8)],
    &[(0, 0, 4), (4, 1, 4), (8, 2, 4), (12, 4, 4)],
    &[(0, 7, 6), (6, 6, 2), (8, 4, 6), (14, 2, 2)],
    &[(0, 2, 3), (3, 4, 3), (6, 2, 2), (8, 0, 8)],
    &[(0, 4, 4), (4, 4, 2), (6, 5, 2), (8, 4, 4), (12, 2, 4)],
    &[(2, 0, 2), (4, 2, 4), (8, 4, 6), (14, 3, 2)],
];
/// The long notes that end the two halves of a section.
const CADENCES: [Motif; 2] = [&[(0, 4, 12)], &[(0, 2, 4), (4, 1, 4), (8, 0, 8)]];
/// The steps above the chord's root that an arpeggio runs through.
const ARPEGGIOS: [[i32; 8]; 3] =
    [[0, 4, 7, 4, 9, 4, 7, 4], [0, 2, 4, 7, 4, 2, 4, 7], [7, 4, 2, 4, 0, 4, 2, 4]];

#[derive(Clone, Copy)]
pub(super) struct Bar {
    number: u32,
    tension: Tension,
    /// Whether the chords come from a tense progression.
    has_tense_chords: bool,
    /// Whether the tension is higher than in the bar before.
    has_risen: bool,
}

impl Bar {
    pub(super) fn first(tension: Tension) -> Self {
        Self { number: 0, tension, has_tense_chords: tension >= Tension::Battle, has_risen: false }
    }

    pub(super) fn next(self, wanted: Tension) -> Self {
        let number = self.number.wrapping_add(1);
        let lowest = match self.tension {
            held if !number.is_multiple_of(BARS_TO_RELAX) => held,
            Tension::Desperate => Tension::Battle,
            Tension::Battle => Tension::Wary,
            Tension::Wary | Tension::Calm => Tension::Calm,
        };
        let tension = wanted.max(lowest);
        let has_tense_chords = match number.is_multiple_of(BARS_IN_A_SECTION / 2) {
            true => tension >= Tension::Battle,
            false => self.has_tense_chords,
        };
        Self { number, tension, has_tense_chords, has_risen: tension > self.tension }
    }

    /// Calls `play` with each note that starts on this sixteenth of the bar.
    pub(super) fn notes(self, sixteenth: usize, mut play: impl FnMut(Note)) {
        let mut play = |instrument, pitch, sixteenths, loudness| {
            play(Note { instrument, pitch, sixteenths, loudness });
        };
        if sixteenth == 0 {
            // The chord is folded into one octave, so that its voices move by small steps.
            let tonic = self.tonic();
            for step in [0, 2, 4] {
                play(Instrument::Pad, tonic + 3 + (self.pitch(step) - tonic + 9) % 12, 16, 1.0);
            }
            play(Instrument::Pad, self.pitch(0) - 12, 16, 0.8);
        }
        if let Some(&(_, step, length)) = self.motif().iter().find(|it| it.0 == sixteenth) {
            // The bells rest in every third section, and in the thick of a battle.
            let rests = self.section() % 3 == 2 || self.tension == Tension::Battle;
            if self.tension == Tension::Desperate {
                play(Instrument::Horn, self.pitch(step) + 12, length, 1.0);
            } else if !rests {
                play(Instrument::Bell, self.pitch(step) + 24, length, 1.0);
            }
        }
        let arpeggio = self.choose(&ARPEGGIOS, 0);
        let accent = if sixteenth.is_multiple_of(4) { 1.0 } else { 0.65 };
        match self.tension {
            Tension::Calm => {}
            Tension::Wary => {
                if sixteenth.is_multiple_of(2) {
                    play(Instrument::Pluck, self.pitch(arpeggio[sixteenth / 2]) + 12, 2, accent);
                }
                if [0, 3, 8, 11].contains(&sixteenth) {
                    play(Instrument::Bass, self.pitch(0) - 12, 3, 0.8 * accent);
                }
            }
            Tension::Battle | Tension::Desperate => {
                play(Instrument::Pluck, self.pitch(arpeggio[sixteenth % 8]) + 12, 1, accent);
                if sixteenth.is_multiple_of(2) {
                    let octave = if sixteenth % 8 == 6 { 0 } else { -12 };
                    play(Instrument::Bass, self.pitch(0) + octave, 2, accent);
                }
                self.drums(sixteenth, &mut play);
            }
        }
    }

    fn drums(self, sixteenth: usize, play: &mut impl FnMut(Instrument, i32, u8, f32)) {
        let (is_desperate, tonic) = (self.tension == Tension::Desperate, self.tonic());
        let kicks: &[usize] = if is_desperate { &[0, 3, 6, 8, 11, 14] } else { &[0, 6, 8] };
        if kicks.contains(&sixteenth) {
            play(Instrument::Drum, tonic - 17, 2, if sixteenth == 0 { 1.0 } else { 0.75 });
        }
        if self.number % 4 == 3 && sixteenth >= 12 {
            play(Instrument::Drum, tonic + [7, 5, 0, -5][sixteenth - 12], 1, 0.6);
        } else if sixteenth % 8 == 4 {
            play(Instrument::Snare, tonic + 7, 1, if is_desperate { 1.0 } else { 0.7 });
        }
        if sixteenth == 0 && (self.has_risen || self.number.is_multiple_of(BARS_IN_A_SECTION)) {
            play(Instrument::Cymbal, tonic, 12, 1.0);
        } else if sixteenth.is_multiple_of(2) || is_desperate {
            play(Instrument::Cymbal, tonic, 0, if sixteenth % 4 == 2 { 0.8 } else { 0.4 });
        }
    }

    /// A section's tune is two motifs, the first again and a cadence. Its second half answers that
    /// with one new motif.
    fn motif(self) -> Motif {
        match self.number % BARS_IN_A_SECTION {
            3 => CADENCES[0],
            7 => CADENCES[1],
            1 | 5 => self.choose(&MOTIFS, 1),
            6 => self.choose(&MOTIFS, 2),
            _ => self.choose(&MOTIFS, 3),
        }
    }

    /// The MIDI note that is this many steps of the scale above the chord's root.
    fn pitch(self, step: i32) -> i32 {
        let progression = match self.has_tense_chords {
            true => self.choose(&TENSE_PROGRESSIONS, 4),
            false => self.choose(&CALM_PROGRESSIONS, 4),
        };
        // A high root is taken an octave down, which keeps every part near the tonic.
        let root = progression[(self.number % BARS_IN_A_SECTION) as usize];
        let degree = step + if root > 3 { root - 7 } else { root };
        self.tonic() + 12 * degree.div_euclid(7) + SCALE[degree.rem_euclid(7) as usize]
    }

    fn tonic(self) -> i32 {
        TONICS[(self.section() / SECTIONS_IN_A_KEY) as usize % TONICS.len()]
    }

    fn section(self) -> u32 {
        self.number / BARS_IN_A_SECTION
    }

    /// Picks an option for the whole section. Each `purpose` gets a choice of its own.
    fn choose<T: Copy>(self, options: &[T], purpose: u32) -> T {
        options[(hash_to_unit(self.section() * 8 + purpose) * options.len() as f32) as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pitched_note_is_in_the_key_and_the_tension_falls_by_steps() {
        let (mut bar, mut heard) = (Bar::first(Tension::Calm), Vec::new());
        for number in 1..200 {
            bar = bar.next(if number % 13 < 4 { Tension::Desperate } else { Tension::Calm });
            heard.push(bar.tension as u8);
            for sixteenth in 0..16 {
                bar.notes(sixteenth, |note| {
                    assert!(SCALE.contains(&(note.pitch - bar.tonic()).rem_euclid(12)));
                });
            }
        }
        assert_eq!(heard[..13], [3, 3, 3, 2, 2, 1, 1, 0, 0, 0, 0, 0, 3]);
    }
}
