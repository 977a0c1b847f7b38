//! Synthesises the sound effects from a few gliding notes and some noise.

use std::f32::consts::TAU;
use std::sync::OnceLock;

use super::{RATE, moments, weapons};
use crate::art::hash_to_unit;

/// A sound effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cue {
    Select,
    Order,
    Build,
    Refusal,
    Alert,
    Message,
    Tracer,
    Cannon,
    Beam,
    Shell,
    Missile,
    Explosion,
    Warp,
    FleetLost,
    PlanetLost,
    Setback,
    Success,
    Wave,
    Capture,
    Hack,
    Victory,
    Defeat,
}

/// One part of a sound. The fields are its start time and duration in seconds, its first and last
/// pitch in hertz, and its loudness. For noise, the pitch is the cutoff of a low-pass filter.
pub(super) enum Part {
    Note(f32, f32, [f32; 2], f32),
    Noise(f32, f32, [f32; 2], f32),
}

impl Cue {
    pub(super) const ALL: [Self; 22] = {
        use Cue::*;
        [
            Select, Order, Build, Refusal, Alert, Message, Tracer, Cannon, Beam, Shell, Missile,
            Explosion, Warp, FleetLost, PlanetLost, Setback, Success, Wave, Capture, Hack, Victory,
            Defeat,
        ]
    };

    pub(super) fn samples(self) -> &'static [f32] {
        static ALL: [OnceLock<Vec<f32>>; Cue::ALL.len()] = [const { OnceLock::new() }; _];
        ALL[self as usize].get_or_init(|| render(self.parts()))
    }

    /// Whether it tells of one of the match's main events, and so must be heard over a battle.
    pub(super) fn is_event(self) -> bool {
        self as usize >= Self::FleetLost as usize
    }

    fn parts(self) -> &'static [Part] {
        use Part::{Noise, Note};
        match self {
            Self::Select => &[Note(0.0, 0.06, [880.0, 990.0], 0.2)],
            Self::Order => {
                &[Note(0.0, 0.06, [587.0, 587.0], 0.25), Note(0.05, 0.1, [880.0, 880.0], 0.25)]
            }
            Self::Build => {
                &[Noise(0.0, 0.08, [1500.0, 300.0], 0.5), Note(0.02, 0.25, [196.0, 392.0], 0.3)]
            }
            Self::Refusal => {
                &[Note(0.0, 0.1, [196.0, 185.0], 0.35), Note(0.11, 0.16, [147.0, 139.0], 0.35)]
            }
            Self::Alert => &[
                Note(0.0, 0.25, [740.0, 740.0], 0.35),
                Note(0.2, 0.25, [554.0, 554.0], 0.35),
                Note(0.4, 0.45, [740.0, 740.0], 0.35),
            ],
            Self::Message => {
                &[Note(0.0, 0.35, [1319.0, 1319.0], 0.2), Note(0.07, 0.4, [1760.0, 1760.0], 0.12)]
            }
            Self::Tracer => weapons::TRACER,
            Self::Cannon => weapons::CANNON,
            Self::Beam => weapons::BEAM,
            Self::Shell => weapons::SHELL,
            Self::Missile => weapons::MISSILE,
            Self::FleetLost => moments::FLEET_LOST,
            Self::PlanetLost => moments::PLANET_LOST,
            Self::Setback => moments::SETBACK,
            Self::Success => moments::SUCCESS,
            Self::Wave => moments::WAVE,
            Self::Capture => moments::CAPTURE,
            Self::Hack => moments::HACK,
            Self::Victory => moments::VICTORY,
            Self::Defeat => moments::DEFEAT,
            Self::Explosion => {
                &[Noise(0.0, 0.75, [1600.0, 70.0], 1.0), Note(0.0, 0.4, [90.0, 38.0], 0.45)]
            }
            Self::Warp => {
                &[Note(0.0, 0.4, [180.0, 1100.0], 0.15), Noise(0.0, 0.4, [300.0, 3000.0], 0.2)]
            }
        }
    }
}

fn render(parts: &[Part]) -> Vec<f32> {
    let (rate, mut samples) = (RATE as f32, Vec::new());
    for part in parts {
        let (&Part::Note(start, seconds, [first, last], loudness)
        | &Part::Noise(start, seconds, [first, last], loudness)) = part;
        let (start, length) = ((start * rate) as usize, (seconds * rate) as usize);
        samples.resize(samples.len().max(start + length), 0.0);
        let (mut angle, mut smoothed) = (0.0_f32, 0.0);
        for (place, sample) in samples[start..start + length].iter_mut().enumerate() {
            let age = place as f32 / length as f32;
            let turn = TAU * first * (last / first).powf(age) / rate;
            angle += turn;
            smoothed += (hash_to_unit(place as u32) * 2.0 - 1.0 - smoothed) * turn.min(1.0);
            let wave = match part {
                Part::Note(..) => angle.sin() + 0.25 * (2.0 * angle).sin(),
                Part::Noise(..) => smoothed * 2.0,
            };
            // Fade in briefly, because a sound that starts abruptly clicks.
            *sample += wave * loudness * (place as f32 / 150.0).min(1.0) * (1.0 - age).powi(2);
        }
    }
    samples
}
