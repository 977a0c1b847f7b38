//! Decoding sounds into the speaker's format.

use hound::{SampleFormat, WavReader};
use lewton::audio::{PreviousWindowRight, read_audio_packet};
use lewton::header::{read_header_ident, read_header_setup};
use phalanx_mods::assets::VorbisStream;

use crate::sound::{Clip, RATE};

/// Decodes a WAV or Ogg Vorbis file whose length and rate have been checked.
pub(super) fn decode(name: &str, bytes: &[u8]) -> Result<Clip, String> {
    let (samples, rate) = match name.ends_with(".wav") {
        true => wav(bytes).map_err(damaged)?,
        false => vorbis(&VorbisStream::read(bytes)?)?,
    };
    Ok(resample(&samples, rate))
}

fn damaged(error: impl std::fmt::Display) -> String {
    format!("it is damaged: {error}")
}

/// Returns the mean of the channels, and the rate.
fn wav(bytes: &[u8]) -> hound::Result<(Vec<i16>, u32)> {
    let reader = WavReader::new(bytes)?;
    let spec = reader.spec();
    let to_16_bits = |sample: i32| ((i64::from(sample) << 16) >> spec.bits_per_sample) as i16;
    let samples: hound::Result<Vec<i16>> = match spec.sample_format {
        SampleFormat::Float => {
            reader.into_samples().map(|it| it.map(|it: f32| (it * 32_767.0) as i16)).collect()
        }
        SampleFormat::Int => reader.into_samples().map(|it| it.map(to_16_bits)).collect(),
    };
    let samples = samples?;
    let frames = samples.chunks_exact(spec.channels.into());
    Ok((frames.map(|frame| frame[0].midpoint(frame[frame.len() - 1])).collect(), spec.sample_rate))
}

/// Returns the mean of the channels, and the rate. It stops at the length that the file claims,
/// since only that has been checked.
fn vorbis(stream: &VorbisStream) -> Result<(Vec<i16>, u32), String> {
    let ident = read_header_ident(&stream.identification).map_err(damaged)?;
    let blocks = (ident.blocksize_0, ident.blocksize_1);
    let setup = read_header_setup(&stream.setup, ident.audio_channels, blocks).map_err(damaged)?;
    let (mut samples, mut window) = (Vec::new(), PreviousWindowRight::new());
    for packet in &stream.audio {
        let channels = read_audio_packet(&ident, &setup, packet, &mut window).map_err(damaged)?;
        let (left, right) = channels.first().zip(channels.last()).ok_or("it has no channel")?;
        samples.extend(left.iter().zip(right).map(|(left, right)| left.midpoint(*right)));
        if samples.len() as u64 >= stream.frames {
            samples.truncate(stream.frames as usize);
            break;
        }
    }
    Ok((samples, ident.audio_sample_rate))
}

/// Converts to the speaker's rate, by linear interpolation.
fn resample(samples: &[i16], rate: u32) -> Clip {
    let (from, to) = (i64::from(rate), i64::from(RATE));
    let sample = |at: i64| {
        let (place, part) = ((at * from / to) as usize, at * from % to);
        let [this, next] =
            [place, place + 1].map(|it| i64::from(samples[it.min(samples.len() - 1)]));
        (this + (next - this) * part / to) as i16
    };
    (0..samples.len() as i64 * to / from).map(sample).collect()
}
