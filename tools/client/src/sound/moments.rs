//! The sounds of the match's main events. Bad news falls in pitch, and good news rises. Those with
//! a tune stand on D, as the music mostly does.

use super::synth::Part::{self, Noise, Note};

/// A note that keeps its pitch.
const fn held(start: f32, seconds: f32, hertz: f32, loudness: f32) -> Part {
    Note(start, seconds, [hertz, hertz], loudness)
}

/// A blast, and a long fall.
pub(super) const FLEET_LOST: &[Part] = &[
    Noise(0.0, 1.3, [900.0, 50.0], 0.6),
    Note(0.05, 1.5, [587.3, 146.8], 0.35),
    Note(0.05, 1.5, [622.3, 155.6], 0.2),
];

/// Three low strokes of a bell.
pub(super) const PLANET_LOST: &[Part] = &[
    held(0.0, 0.9, 220.0, 0.4),
    held(0.0, 0.6, 523.3, 0.15),
    held(0.45, 0.9, 174.6, 0.4),
    held(0.45, 0.6, 415.3, 0.15),
    held(0.9, 1.4, 146.8, 0.5),
    held(0.9, 0.9, 349.2, 0.2),
];

/// Two falling notes.
pub(super) const SETBACK: &[Part] = &[held(0.0, 0.35, 349.2, 0.35), held(0.22, 0.7, 293.7, 0.35)];

/// Two rising notes.
pub(super) const SUCCESS: &[Part] = &[held(0.0, 0.25, 440.0, 0.3), held(0.14, 0.6, 587.3, 0.3)];

/// A siren that rises three times.
pub(super) const WAVE: &[Part] = &[
    Note(0.0, 0.6, [220.0, 587.3], 0.45),
    Note(0.45, 0.6, [220.0, 587.3], 0.45),
    Note(0.9, 0.8, [220.0, 659.3], 0.45),
];

/// A rising major chord.
pub(super) const CAPTURE: &[Part] = &[
    held(0.0, 0.4, 293.7, 0.3),
    held(0.12, 0.4, 370.0, 0.3),
    held(0.24, 0.5, 440.0, 0.3),
    held(0.36, 1.0, 587.3, 0.3),
    held(0.36, 1.0, 440.0, 0.15),
];

/// Quick high blips.
pub(super) const HACK: &[Part] = &[
    held(0.0, 0.07, 1174.7, 0.3),
    held(0.07, 0.07, 1760.0, 0.3),
    held(0.14, 0.07, 1396.9, 0.3),
    held(0.21, 0.07, 2093.0, 0.3),
    held(0.28, 0.07, 1760.0, 0.3),
    held(0.38, 0.5, 2349.3, 0.25),
];

/// A fanfare that ends on a wide major chord.
pub(super) const VICTORY: &[Part] = &[
    held(0.0, 0.25, 440.0, 0.35),
    held(0.18, 0.25, 440.0, 0.35),
    held(0.36, 0.6, 587.3, 0.35),
    held(0.72, 0.35, 659.3, 0.35),
    held(1.0, 2.4, 740.0, 0.22),
    held(1.0, 2.4, 880.0, 0.14),
    held(1.0, 2.4, 440.0, 0.18),
    held(1.0, 2.4, 293.7, 0.18),
    held(1.0, 2.4, 146.8, 0.2),
];

/// A slow descent to a low minor chord.
pub(super) const DEFEAT: &[Part] = &[
    held(0.0, 0.9, 440.0, 0.35),
    held(0.5, 0.9, 392.0, 0.35),
    held(1.0, 0.9, 311.1, 0.35),
    held(1.5, 2.2, 293.7, 0.25),
    held(1.5, 2.2, 174.6, 0.25),
    held(1.5, 2.2, 73.4, 0.3),
    Noise(1.5, 2.0, [300.0, 40.0], 0.5),
];
