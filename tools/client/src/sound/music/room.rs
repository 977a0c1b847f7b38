//! Echoes, which give the music a sense of space.

use super::SIXTEENTH;

/// Each delay in samples, the share of it that is fed back, and its loudness. The first echoes in
/// time with the music. The others have prime lengths, so that they blur into a reverberation.
const DELAYS: [(usize, f32, f32); 5] = [
    (3 * SIXTEENTH, 0.4, 0.4),
    (1759, 0.8, 0.07),
    (2273, 0.77, 0.07),
    (2833, 0.74, 0.07),
    (3571, 0.7, 0.07),
];
/// The share of a change that gets through on each pass, so that high sounds fade first.
const BRIGHTNESS: f32 = 0.35;

pub(super) struct Room([Delay; DELAYS.len()]);

struct Delay {
    samples: Vec<f32>,
    place: usize,
    smoothed: f32,
}

impl Default for Room {
    fn default() -> Self {
        Self(DELAYS.map(|it| Delay { samples: vec![0.0; it.0], place: 0, smoothed: 0.0 }))
    }
}

impl Room {
    /// Takes the next sample, and returns the echoes of the earlier ones.
    pub(super) fn echo(&mut self, sample: f32) -> f32 {
        let mut sum = 0.0;
        for (delay, (length, feedback, loudness)) in self.0.iter_mut().zip(DELAYS) {
            delay.smoothed += (delay.samples[delay.place] - delay.smoothed) * BRIGHTNESS;
            delay.samples[delay.place] = sample + delay.smoothed * feedback;
            delay.place = if delay.place + 1 == length { 0 } else { delay.place + 1 };
            sum += delay.smoothed * loudness;
        }
        sum
    }
}
