//! Sound output. Without an audio device or its library, the game runs normally but silently.

#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "ALSA is a C library, loaded at run time")]
mod alsa;
mod synth;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(crate) use synth::Cue;

/// The sample rate, in hertz.
const RATE: u32 = 44_100;
const MAX_VOICES: usize = 12;

/// Plays sound cues. The default value has no audio device.
#[derive(Default)]
pub(crate) struct Speaker {
    mixer: Shared,
    #[cfg(not(target_os = "linux"))]
    _device: Option<tinyaudio::OutputDevice>,
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<Mixer>>);

#[derive(Default)]
struct Mixer {
    voices: Vec<Voice>,
    /// The reason that audio output failed, if it did.
    trouble: Option<String>,
}

struct Voice {
    cue: Cue,
    loudness: f32,
    played: usize,
}

impl Speaker {
    /// Opens the default device.
    #[cfg(target_os = "linux")]
    pub(crate) fn open() -> Self {
        let mixer = Shared::default();
        let shared = mixer.clone();
        std::thread::spawn(move || {
            // If this thread holds the only reference, the speaker has been dropped.
            let played = alsa::play(RATE, |samples| {
                shared.lock().mix(samples);
                Arc::strong_count(&shared.0) > 1
            });
            shared.lock().trouble = played.err();
        });
        Self { mixer }
    }

    /// Opens the default device.
    #[cfg(not(target_os = "linux"))]
    pub(crate) fn open() -> Self {
        let mixer = Shared::default();
        let shared = mixer.clone();
        let format = tinyaudio::OutputDeviceParameters {
            sample_rate: RATE as usize,
            channels_count: 1,
            channel_sample_count: 2048,
        };
        let device =
            tinyaudio::run_output_device(format, move |samples| shared.lock().mix(samples));
        mixer.lock().trouble = device.as_ref().err().map(ToString::to_string);
        Self { mixer, _device: device.ok() }
    }

    /// Plays a cue at a `loudness` from 0 to 1, unless the same cue has only just started.
    pub(crate) fn play(&self, cue: Cue, loudness: f32) {
        let voices = &mut self.mixer.lock().voices;
        let is_fresh = |voice: &Voice| voice.cue == cue && voice.played < RATE as usize / 20;
        if loudness > 0.0 && voices.len() < MAX_VOICES && !voices.iter().any(is_fresh) {
            voices.push(Voice { cue, loudness, played: 0 });
        }
    }

    pub(crate) fn trouble(&self) -> Option<String> {
        self.mixer.lock().trouble.clone()
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Mixer> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Mixer {
    fn mix(&mut self, out: &mut [f32]) {
        out.fill(0.0);
        self.voices.retain_mut(|voice| {
            let rest = &voice.cue.samples()[voice.played..];
            out.iter_mut().zip(rest).for_each(|(sum, sample)| *sum += sample * voice.loudness);
            voice.played += out.len();
            rest.len() > out.len()
        });
        // Apply a soft limiter, so that a loud battle never clips.
        out.iter_mut().for_each(|sum| *sum /= 1.0 + sum.abs());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_cue_is_heard_and_ends_and_all_at_once_stay_in_range() {
        let (speaker, mut second) = (Speaker::default(), vec![0.0; RATE as usize]);
        let mut peak = |speaker: &Speaker| {
            speaker.mixer.lock().mix(&mut second);
            second.iter().fold(0.0_f32, |peak, sample| peak.max(sample.abs()))
        };
        for cue in Cue::ALL {
            speaker.play(cue, 1.0);
            assert!(peak(&speaker) > 0.05, "{cue:?}");
            assert_eq!(peak(&speaker), 0.0, "{cue:?}");
        }
        (0..100).flat_map(|_| Cue::ALL).for_each(|cue| speaker.play(cue, 1.0));
        assert_eq!(speaker.mixer.lock().voices.len(), Cue::ALL.len());
        assert!(peak(&speaker) < 1.0);
    }
}
