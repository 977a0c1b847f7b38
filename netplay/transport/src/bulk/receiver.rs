//! The receiving end, which reassembles blobs.

use std::collections::BTreeMap;
use std::time::Duration;

use super::packet::{Mark, Piece, Report, Timing, Transit, WINDOW, segment_count, span, xor};
use crate::{Input, LinkId};

const REPORT_INTERVAL: Duration = Duration::from_millis(10);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Default)]
pub(crate) struct Receiver {
    /// The number of the blob that is awaited.
    blob: u32,
    assembly: Option<Assembly>,
    newest: Mark,
    arrived: u64,
    /// What the next report says, if any piece has come since the last.
    unreported: Option<Timing>,
    report_at: Duration,
    progress_at: Duration,
}

/// A partly received blob. It allocates only for what has arrived, whatever length the sender
/// claims.
#[derive(Default)]
struct Assembly {
    length: usize,
    /// The segments before `next`.
    start: Vec<u8>,
    next: u32,
    ahead: BTreeMap<u32, Vec<u8>>,
    held_bytes: usize,
}

impl Receiver {
    pub(super) fn handle(
        &mut self,
        now: Duration,
        link: LinkId,
        piece: Piece<'_>,
    ) -> Option<Input> {
        self.note_arrival(now, piece.mark);
        if piece.blob != self.blob {
            return None;
        }
        let length = piece.blob_bytes as usize;
        let assembly = self.assembly.get_or_insert(Assembly { length, ..Assembly::default() });
        if length != assembly.length || !assembly.add(&piece) {
            return None;
        }
        if assembly.next == segment_count(length) {
            (self.blob, self.report_at) = (self.blob.wrapping_add(1), now);
            return self.assembly.take().map(|whole| Input::Blob(link, whole.start));
        }
        (now >= self.progress_at).then(|| {
            self.progress_at = now + PROGRESS_INTERVAL;
            Input::Progress(link, assembly.held_bytes as u64, length as u64)
        })
    }

    pub(super) fn poll(&mut self, now: Duration) -> Option<Vec<u8>> {
        let timing = self.unreported.take_if(|_| now >= self.report_at)?;
        self.report_at = now + REPORT_INTERVAL;
        let (next, held) = self.assembly.as_ref().map(|a| (a.next, a.bits())).unwrap_or_default();
        Some(Report { timing, blob: self.blob, next, held: &held }.encode())
    }

    pub(super) fn next_time(&self) -> Option<Duration> {
        self.unreported.map(|_| self.report_at)
    }

    fn note_arrival(&mut self, now: Duration, mark: Mark) {
        self.newest = self.newest.max(mark);
        self.arrived += 1;
        self.unreported = Some(Timing {
            newest: self.newest,
            arrived: self.arrived,
            arrived_at: now,
            transit: Transit::new(mark.sent_at, now).with(self.unreported.map(|t| t.transit)),
        });
    }
}

impl Assembly {
    /// Takes a piece if exactly one of its segments is missing, and says whether it did.
    fn add(&mut self, piece: &Piece<'_>) -> bool {
        let mut missing = piece.members.iter().filter(|&&member| self.get(member).is_none());
        let (Some(&segment), None) = (missing.next(), missing.next()) else { return false };
        if segment >= self.next + WINDOW {
            return false;
        }
        let mut bytes = piece.bytes[..span(self.length, segment).len()].to_vec();
        for known in piece.members.iter().filter_map(|&member| self.get(member)) {
            xor(&mut bytes, known);
        }
        self.held_bytes += bytes.len();
        self.ahead.insert(segment, bytes);
        while let Some(bytes) = self.ahead.remove(&self.next) {
            self.start.extend_from_slice(&bytes);
            self.next += 1;
        }
        true
    }

    fn get(&self, segment: u32) -> Option<&[u8]> {
        if segment < self.next {
            Some(&self.start[span(self.length, segment)])
        } else {
            self.ahead.get(&segment).map(Vec::as_slice)
        }
    }

    fn bits(&self) -> Vec<u8> {
        let mut bits = Vec::new();
        for offset in self.ahead.keys().map(|segment| (segment - self.next) as usize) {
            bits.resize(offset / 8 + 1, 0);
            bits[offset / 8] |= 1 << (offset % 8);
        }
        bits
    }
}
