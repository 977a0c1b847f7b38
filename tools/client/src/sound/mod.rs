//! Sound output. Without an audio device or its library, the game runs normally but silently.

#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "ALSA is a C library, loaded at run time")]
mod alsa;
mod moments;
mod music;
mod synth;
mod weapons;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use music::Music;
pub(crate) use music::Tension;
pub(crate) use synth::Cue;

/// The sample rate, in hertz.
pub(crate) const RATE: u32 = 44_100;
const MAX_VOICES: usize = 32;
/// The most sounds of mods that play at once.
const MAX_CLIPS: usize = 12;

/// A mod's sound or music, as one channel at the speaker's rate.
pub(crate) type Clip = Arc<[i16]>;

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
    clips: Vec<ClipVoice>,
    /// A mod's music.
    music: Option<ClipVoice>,
    own_music: Music,
    /// The reason that audio output failed, if it did.
    trouble: Option<String>,
}

struct Voice {
    cue: Cue,
    loudness: f32,
    played: usize,
}

struct ClipVoice {
    clip: Clip,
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
        let has_room = voices.len() < MAX_VOICES || cue.is_event();
        if loudness > 0.0 && has_room && !voices.iter().any(is_fresh) {
            voices.push(Voice { cue, loudness, played: 0 });
        }
    }

    /// Plays a mod's sound as [`play`](Self::play) does a cue. If too many are playing, the oldest
    /// stops.
    pub(crate) fn play_clip(&self, clip: Clip, loudness: f32) {
        let clips = &mut self.mixer.lock().clips;
        let is_fresh =
            |it: &ClipVoice| Arc::ptr_eq(&it.clip, &clip) && it.played < RATE as usize / 20;
        if loudness > 0.0 && !clips.iter().any(is_fresh) {
            clips.drain(..clips.len().saturating_sub(MAX_CLIPS - 1));
            clips.push(ClipVoice { clip, loudness, played: 0 });
        }
    }

    /// Sets the track of music and its loudness. A track that is already playing goes on.
    pub(crate) fn set_music(&self, track: Option<Clip>, loudness: f32) {
        let music = &mut self.mixer.lock().music;
        *music = track.map(|clip| {
            let same = music.as_ref().filter(|old| Arc::ptr_eq(&old.clip, &clip));
            ClipVoice { played: same.map_or(0, |old| old.played), clip, loudness }
        });
    }

    /// Sets the loudness of the game's own music.
    pub(crate) fn set_own_music(&self, loudness: f32) {
        self.mixer.lock().own_music.loudness = loudness;
    }

    pub(crate) fn set_tension(&self, tension: Tension) {
        self.mixer.lock().own_music.tension = tension;
    }

    /// Stops the mods' sounds, which may be long.
    pub(crate) fn stop_clips(&self) {
        self.mixer.lock().clips.clear();
    }

    /// Removes the track of music if it has ended, and returns whether it had.
    pub(crate) fn take_finished_music(&self) -> bool {
        self.mixer.lock().music.take_if(|music| music.played >= music.clip.len()).is_some()
    }

    /// Mixes this many samples, as a device would, and returns the loudest.
    #[cfg(test)]
    pub(crate) fn peak_of_next(&self, samples: usize) -> f32 {
        let mut out = vec![0.0; samples];
        self.mixer.lock().mix(&mut out);
        out.iter().fold(0.0, |peak, sample| peak.max(sample.abs()))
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
        self.own_music.mix(out);
        self.voices.retain_mut(|voice| {
            let rest = &voice.cue.samples()[voice.played..];
            out.iter_mut().zip(rest).for_each(|(sum, sample)| *sum += sample * voice.loudness);
            voice.played += out.len();
            rest.len() > out.len()
        });
        for voice in self.clips.iter_mut().chain(&mut self.music) {
            let (rest, gain) = (&voice.clip[voice.played..], voice.loudness / 32_768.0);
            out.iter_mut().zip(rest).for_each(|(sum, &sample)| *sum += f32::from(sample) * gain);
            voice.played += rest.len().min(out.len());
        }
        self.clips.retain(|voice| voice.played < voice.clip.len());
        // Apply a soft limiter, so that a loud battle never clips.
        out.iter_mut().for_each(|sum| *sum /= 1.0 + sum.abs());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_cue_is_heard_and_ends_and_all_at_once_stay_in_range() {
        let (speaker, mut second) = (Speaker::default(), vec![0.0; 4 * RATE as usize]);
        let mut peak = |speaker: &Speaker| {
            speaker.mixer.lock().mix(&mut second);
            second.iter().fold(0.0_f32, |peak, sample| peak.max(sample.abs()))
        };
        for cue in Cue::ALL {
            speaker.play(cue, 1.0);
            assert!(peak(&speaker) > 0.05, "{cue:?}");
            assert!(speaker.mixer.lock().voices.is_empty(), "{cue:?}");
        }
        (0..100).flat_map(|_| Cue::ALL).for_each(|cue| speaker.play(cue, 1.0));
        assert_eq!(speaker.mixer.lock().voices.len(), Cue::ALL.len());
        assert!(peak(&speaker) < 1.0);
    }
}
