//! Delta encoding of one list of tracks against another.
//!
//! Each kind of number goes into its own stream, so that similar values are adjacent and compress
//! well. A new track is encoded as a change to the previous one, which is usually its neighbour.

use super::track::{MAX_GRAIN, Track};
use super::{FIELDS, MAX_BODIES};
use crate::codec;
use crate::state::{DecodeError, Decoded, write_blob};

// The edit script's operations. Each follows a count of old tracks that are kept unchanged.
const CHANGE: u64 = 0;
const DROP: u64 = 1;
const ADD: u64 = 2;

// The indices of the streams. Each field has its own stream after these.
const SCRIPT: usize = 0;
const IDS: usize = 1;
const MASKS: [usize; 2] = [2, 3];
const TIMES: usize = 4;
const PLACES: usize = 5;
const VELOCITIES: usize = 6;
const FIRST_FIELD: usize = 7;
const STREAMS: usize = FIRST_FIELD + FIELDS;

// The bits of a change mask. Each field has its own bit after these.
const HAS_PLACE: u16 = 1;
const HAS_VELOCITY: u16 = 2;
const FIRST_FIELD_BIT: usize = 2;
const _: () = assert!(FIRST_FIELD_BIT + FIELDS <= u16::BITS as usize);

#[derive(Default)]
pub(super) struct Encoder {
    streams: [Vec<u8>; STREAMS],
    joined: Vec<u8>,
}

impl Encoder {
    pub(super) fn encode(&mut self, old: &[Track], new: &[Track], tick: u32) -> Vec<u8> {
        self.streams.iter_mut().for_each(Vec::clear);
        let (mut old, mut kept, mut last) = (old.iter().peekable(), 0, &Track::default());
        let script = |this: &mut Self, kept: &mut u64, action| {
            this.put(SCRIPT, std::mem::take(kept) << 2 | action);
        };
        for track in new {
            while old.next_if(|it| it.id < track.id).is_some() {
                script(self, &mut kept, DROP);
            }
            match old.next_if(|it| it.id == track.id) {
                Some(was) if was == track => kept += 1,
                Some(was) => {
                    script(self, &mut kept, CHANGE);
                    self.change(was, track, tick);
                }
                None => {
                    script(self, &mut kept, ADD);
                    self.put(IDS, track.id - last.id);
                    self.change(last, track, tick);
                }
            }
            last = track;
        }
        old.for_each(|_| script(self, &mut kept, DROP));
        self.joined.clear();
        self.streams.iter().for_each(|stream| write_blob(&mut self.joined, stream));
        codec::compress(&self.joined)
    }

    fn change(&mut self, was: &Track, track: &Track, tick: u32) {
        let mut mask = 0;
        if (was.since, was.grain, was.at) != (track.since, track.grain, track.at) {
            mask |= HAS_PLACE;
            let age = u64::from(tick.wrapping_sub(track.since));
            self.put(TIMES, age * u64::from(MAX_GRAIN + 1) + u64::from(track.grain));
            for (at, guess) in track.at.into_iter().zip(was.place(track.since)) {
                self.put_change(PLACES, guess >> track.grain, at >> track.grain);
            }
        }
        if was.velocity != track.velocity {
            mask |= HAS_VELOCITY;
            (0..2).for_each(|it| self.put_change(VELOCITIES, was.velocity[it], track.velocity[it]));
        }
        for field in (0..FIELDS).filter(|&it| was.fields[it] != track.fields[it]) {
            mask |= 1 << (FIRST_FIELD_BIT + field);
            self.put_change(FIRST_FIELD + field, was.fields[field], track.fields[field]);
        }
        MASKS
            .into_iter()
            .zip(mask.to_le_bytes())
            .for_each(|(it, byte)| self.streams[it].push(byte));
    }

    /// Writes the difference with zigzag encoding, so that a small change of either sign is short.
    fn put_change(&mut self, stream: usize, from: i32, to: i32) {
        let change = to.wrapping_sub(from);
        self.put(stream, (change << 1 ^ change >> 31).cast_unsigned().into());
    }

    fn put(&mut self, stream: usize, number: u64) {
        crate::state::write_len(&mut self.streams[stream], number);
    }
}

pub(super) fn decode(old: &[Track], bytes: &[u8], tick: u32) -> Decoded<Vec<Track>> {
    let joined = codec::decompress(bytes)?;
    let mut streams = Streams([&[]; STREAMS]);
    let mut rest = &joined[..];
    for stream in &mut streams.0 {
        let len = usize::try_from(number(&mut rest)?).map_err(|_| malformed())?;
        *stream = rest.split_off(..len).ok_or_else(malformed)?;
    }
    let (mut old, mut new) = (old, Vec::with_capacity(old.len()));
    while !streams.0[SCRIPT].is_empty() && new.len() <= MAX_BODIES {
        let step = number(&mut streams.0[SCRIPT])?;
        let kept = usize::try_from(step >> 2).map_err(|_| malformed())?;
        new.extend_from_slice(old.split_off(..kept).ok_or_else(malformed)?);
        match step & 3 {
            DROP => drop(old.split_off_first().ok_or_else(malformed)?),
            CHANGE => {
                new.push(streams.change(*old.split_off_first().ok_or_else(malformed)?, tick)?)
            }
            ADD => {
                let last: Track = new.last().copied().unwrap_or_default();
                let id = last.id.wrapping_add(number(&mut streams.0[IDS])?);
                new.push(streams.change(Track { id, ..last }, tick)?);
            }
            _ => return Err(malformed()),
        }
    }
    new.extend_from_slice(old);
    let is_valid = new.len() <= MAX_BODIES && new.is_sorted_by(|a, b| a.id < b.id);
    if is_valid { Ok(new) } else { Err(malformed()) }
}

struct Streams<'a>([&'a [u8]; STREAMS]);

impl Streams<'_> {
    fn change(&mut self, was: Track, tick: u32) -> Decoded<Track> {
        let [low, high] = MASKS.map(|it| self.0[it].split_off_first().ok_or_else(malformed));
        let (mask, mut track) = (u16::from_le_bytes([*low?, *high?]), was);
        if mask & HAS_PLACE != 0 {
            let (time, grains) = (number(&mut self.0[TIMES])?, u64::from(MAX_GRAIN + 1));
            (track.since, track.grain) =
                (tick.wrapping_sub((time / grains) as u32), (time % grains) as u32);
            for (at, guess) in track.at.iter_mut().zip(was.place(track.since)) {
                *at = self.changed(PLACES, guess >> track.grain)? << track.grain;
            }
        }
        for velocity in track.velocity.iter_mut().filter(|_| mask & HAS_VELOCITY != 0) {
            *velocity = self.changed(VELOCITIES, *velocity)?;
        }
        for field in (0..FIELDS).filter(|field| mask >> (FIRST_FIELD_BIT + field) & 1 != 0) {
            track.fields[field] = self.changed(FIRST_FIELD + field, track.fields[field])?;
        }
        Ok(track)
    }

    fn changed(&mut self, stream: usize, from: i32) -> Decoded<i32> {
        let folded = number(&mut self.0[stream])? as u32;
        Ok(from.wrapping_add((folded >> 1).cast_signed() ^ -(folded & 1).cast_signed()))
    }
}

fn number(stream: &mut &[u8]) -> Decoded<u64> {
    let mut number = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let byte = *stream.split_off_first().ok_or_else(malformed)?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(number);
        }
    }
    Err(malformed())
}

fn malformed() -> DecodeError {
    DecodeError::new("the view's entity data is malformed")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::HostRng;

    /// A random subset of about 300 tracks, with values of any magnitude.
    fn tracks(rng: &mut HostRng) -> Vec<Track> {
        let mut all = Vec::new();
        for id in 1..300_u64 {
            let (is_there, is_plain) = (rng.chance(3, 4), rng.chance(1, 2));
            let mut any =
                || if is_plain { 0 } else { rng.next_u32().cast_signed() >> rng.below(32) };
            let (since, grain) = (any().cast_unsigned(), any().cast_unsigned() % (MAX_GRAIN + 1));
            let (at, velocity) = ([any() << grain, any() << grain], [any(), any()]);
            let fields = std::array::from_fn(|_| any());
            let id = (id / 100) << 40 | id;
            all.extend(is_there.then_some(Track { id, since, grain, at, velocity, fields }));
        }
        all
    }

    #[test]
    fn any_tracks_come_back_from_any_others_and_damage_never_panics() {
        let (mut rng, mut encoder) = (HostRng::from_seed(1), Encoder::default());
        for round in 0..60 {
            let [mut old, mut new] = [tracks(&mut rng), tracks(&mut rng)];
            old.truncate(round * 7);
            new.truncate(413 - round * 7);
            let tick = rng.next_u32();
            let bytes = encoder.encode(&old, &new, tick);
            assert_eq!(decode(&old, &bytes, tick).unwrap(), new);
            for _ in 0..20 {
                let mut damaged = encoder.joined.clone();
                let place = rng.below(damaged.len().min(600) as u32) as usize;
                damaged[place] = rng.next_u32() as u8;
                let read = decode(&old, &codec::compress(&damaged), tick);
                assert!(read.is_err() || read.unwrap().is_sorted_by(|a, b| a.id < b.id));
            }
        }
    }
}
