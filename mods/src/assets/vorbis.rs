//! Splits an Ogg Vorbis file into packets, and checks that a decoder can afford it.

use super::format::check_audio;

/// The most numbers in all of a file's codebooks. A decoder allocates for what their headers claim,
/// which a few bytes can make terabytes.
const MAX_CODEBOOK_VALUES: u64 = 1 << 22;
const DAMAGED: &str = "it is damaged or cut short";

/// The packets of an Ogg Vorbis file that is within the limits.
pub struct VorbisStream {
    /// The identification header.
    pub identification: Vec<u8>,
    /// The setup header.
    pub setup: Vec<u8>,
    /// The audio packets.
    pub audio: Vec<Vec<u8>>,
    /// The number of samples in each channel. The packets may decode to more, which are padding.
    pub frames: u64,
}

impl VorbisStream {
    /// Reads a file. An error is the reason that it cannot be used.
    pub fn read(bytes: &[u8]) -> Result<Self, String> {
        if !bytes.starts_with(b"OggS") {
            return Err("it is not an Ogg Vorbis sound".into());
        }
        let (packets, frames) = packets(bytes)?;
        let mut packets = packets.into_iter();
        let identification = packets.next().ok_or(DAMAGED)?;
        let Some(&[_, _, _, _, channels, a, b, c, d, ..]) =
            identification.strip_prefix(b"\x01vorbis")
        else {
            return Err("it is an Ogg file, but does not hold Vorbis".into());
        };
        check_audio(channels.into(), u32::from_le_bytes([a, b, c, d]), frames)?;
        let setup = packets.nth(1).ok_or(DAMAGED)?;
        let books = setup.strip_prefix(b"\x05vorbis").and_then(codebook_values).ok_or(DAMAGED)?;
        if books > MAX_CODEBOOK_VALUES {
            return Err(format!("it has codebooks past the limit of {MAX_CODEBOOK_VALUES} values"));
        }
        Ok(Self { identification, setup, audio: packets.collect(), frames })
    }
}

/// Returns the packets that are not empty, and the granule position of the last page.
fn packets(mut rest: &[u8]) -> Result<(Vec<Vec<u8>>, u64), &'static str> {
    const END_OF_STREAM: u8 = 4;
    let (mut packets, mut packet, mut stream) = (Vec::new(), Vec::new(), None);
    loop {
        let (head, after) = rest.split_first_chunk::<27>().ok_or(DAMAGED)?;
        let (lengths, after) = after.split_at_checked(head[26].into()).ok_or(DAMAGED)?;
        rest = after;
        if !head.starts_with(b"OggS") {
            return Err(DAMAGED);
        } else if *stream.get_or_insert(&head[14..18]) != &head[14..18] {
            return Err("it holds more than one stream");
        }
        for &length in lengths {
            packet.extend(rest.split_off(..usize::from(length)).ok_or(DAMAGED)?);
            if length < u8::MAX && !packet.is_empty() {
                packets.push(std::mem::take(&mut packet));
            }
        }
        if head[5] & END_OF_STREAM != 0 || rest.is_empty() {
            let granule = head[6..14].try_into().expect("it has eight bytes");
            return Ok((packets, u64::from_le_bytes(granule)));
        }
    }
}

/// Counts the values of a setup header's codebooks, as far as the limit. Section 3.2.1 of the Vorbis
/// specification gives their layout.
fn codebook_values(setup: &[u8]) -> Option<u64> {
    let (mut bits, mut total) = (Bits { bytes: setup, at: 0 }, 0);
    for _ in 0..=bits.take(8)? {
        bits.take(24).filter(|&sync| sync == 0x56_4342)?;
        let (dimensions, entries) = (bits.take(16)?.max(1), bits.take(24)?);
        total += dimensions * entries;
        if total > MAX_CODEBOOK_VALUES {
            break;
        }
        if bits.take(1)? == 1 {
            let (mut length, mut left) = (bits.take(5)?, entries);
            while left > 0 {
                left = left.checked_sub(bits.take(left.ilog2() + 1)?).filter(|_| length < 32)?;
                length += 1;
            }
        } else {
            let is_sparse = bits.take(1)? == 1;
            for _ in 0..entries {
                if !is_sparse || bits.take(1)? == 1 {
                    bits.take(5)?;
                }
            }
        }
        let fits = |root: &u64| root.checked_pow(dimensions as u32).is_some_and(|it| it <= entries);
        let values = match bits.take(4)? {
            0 => continue,
            1 => (1..).take_while(fits).last().unwrap_or(0),
            2 => dimensions * entries,
            _ => return None,
        };
        bits.at += 64;
        let value_bits = bits.take(4)? + 1;
        bits.at += 1 + values * value_bits;
    }
    Some(total)
}

/// Reads numbers that are packed with their lowest bit first.
struct Bits<'a> {
    bytes: &'a [u8],
    at: u64,
}

impl Bits<'_> {
    fn take(&mut self, count: u32) -> Option<u64> {
        (0..count).try_fold(0, |number, place| {
            let bit = self.bytes.get((self.at / 8) as usize)? >> (self.at % 8) & 1;
            self.at += 1;
            Some(number | u64::from(bit) << place)
        })
    }
}
