//! The sounds of the built-in weapons. Each has its own register and length, so that it can be
//! picked out of a battle.

use super::synth::Part::{self, Noise, Note};

/// Three quick, dry ticks.
pub(super) const TRACER: &[Part] = &[
    Noise(0.0, 0.03, [6000.0, 2500.0], 0.13),
    Note(0.0, 0.035, [1700.0, 800.0], 0.07),
    Noise(0.055, 0.03, [6000.0, 2500.0], 0.11),
    Note(0.055, 0.035, [1600.0, 750.0], 0.06),
    Noise(0.11, 0.03, [6000.0, 2500.0], 0.09),
];

/// A sharp crack over a falling note.
pub(super) const CANNON: &[Part] =
    &[Noise(0.0, 0.07, [3500.0, 600.0], 0.22), Note(0.0, 0.17, [520.0, 110.0], 0.24)];

/// A hum. Its two lower notes are slightly out of tune, so that they beat.
pub(super) const BEAM: &[Part] = &[
    Note(0.0, 0.5, [330.0, 294.0], 0.1),
    Note(0.0, 0.5, [349.0, 308.0], 0.1),
    Note(0.0, 0.3, [1980.0, 2640.0], 0.04),
];

/// A hollow thump, and then a falling whistle.
pub(super) const SHELL: &[Part] = &[
    Note(0.0, 0.2, [150.0, 55.0], 0.38),
    Noise(0.0, 0.14, [700.0, 150.0], 0.35),
    Note(0.12, 0.4, [1900.0, 1150.0], 0.025),
];

/// A launch, and then a rising hiss.
pub(super) const MISSILE: &[Part] = &[
    Noise(0.0, 0.06, [900.0, 300.0], 0.3),
    Noise(0.03, 0.7, [500.0, 5000.0], 0.24),
    Note(0.03, 0.5, [140.0, 420.0], 0.05),
];
