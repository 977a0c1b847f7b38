//! The sending end, which splits blobs into segments and chooses what to send next.

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use phalanx_engine::codec::MAX_STATE_BYTES;

use super::pace::Pace;
use super::packet::{MAX_MEMBERS, Mark, Piece, Report, WINDOW, segment_count, span, xor};
use super::{Failure, MAX_WAITING_BLOBS};
use crate::timer_queue::earlier;

/// A blob that makes no progress for this long closes its link.
const STALL_TIMEOUT: Duration = Duration::from_secs(30);
/// After a pause of this length, the measurements of the path are out of date.
const PACE_LIFETIME: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(crate) struct Sender {
    /// The queued blobs. The first is being sent.
    blobs: VecDeque<Vec<u8>>,
    /// The number of the blob that is being sent.
    blob: u32,
    states: SegmentStates,
    pace: Pace,
    /// The sequence number of the last piece sent.
    sequence: u64,
    advanced_at: Duration,
}

/// The delivery state of each segment of one blob.
#[derive(Default)]
struct SegmentStates {
    /// The first segment that the receiver lacks.
    next: u32,
    /// Whether the receiver holds each segment, from `next` to the last one sent.
    held: VecDeque<bool>,
    /// The segments that are neither acknowledged nor known to be lost, with their send times,
    /// oldest first.
    in_flight: VecDeque<(u32, Duration)>,
    /// The most recent segments in flight, which no parity covers yet.
    uncovered: VecDeque<u32>,
    lost: BTreeSet<u32>,
}

impl Sender {
    pub(super) fn push(&mut self, now: Duration, blob: Vec<u8>) -> Result<(), Failure> {
        if blob.len() > MAX_STATE_BYTES {
            return Err("a blob is past the limit of 1 GiB");
        }
        if self.blobs.len() >= MAX_WAITING_BLOBS {
            return Err("too many blobs are waiting");
        }
        if self.blobs.is_empty() {
            if now > self.advanced_at + PACE_LIFETIME {
                self.pace = Pace::default();
            }
            self.advanced_at = now;
        }
        self.blobs.push_back(blob);
        Ok(())
    }

    pub(super) fn waiting(&self) -> usize {
        self.blobs.len()
    }

    pub(super) fn handle(&mut self, now: Duration, report: Report<'_>) {
        let newest = report.timing.newest;
        if self.blobs.is_empty() || newest.sequence > self.sequence || newest.sent_at > now {
            return;
        }
        if report.blob == self.blob.wrapping_add(1) {
            self.blobs.pop_front();
            (self.blob, self.states, self.advanced_at) =
                (report.blob, SegmentStates::default(), now);
        } else if report.blob == self.blob {
            if self.states.apply_report(&report) {
                self.advanced_at = now;
            }
            // A missing piece that was sent well before one that has arrived is lost, and not just
            // reordered.
            let overtaken = newest.sent_at.saturating_sub(self.pace.reordering());
            while let Some((sent_at, arrived)) = self.states.settle(overtaken) {
                self.pace.loss.count(sent_at, arrived);
            }
        }
        self.pace.handle(now, report.timing);
    }

    pub(super) fn poll(&mut self, now: Duration) -> Option<Result<Vec<u8>, Failure>> {
        let blob = self.blobs.front()?;
        if now >= self.advanced_at + STALL_TIMEOUT {
            self.blobs.clear();
            return Some(Err("a blob made no progress for 30 s"));
        }
        if let Some(overdue) = now.checked_sub(self.pace.report_timeout()) {
            while self.states.settle(overdue).is_some() {}
        }
        if now < self.pace.next_time() {
            return None;
        }
        let members = match self.states.take_segment(now, segment_count(blob.len())) {
            Some(segment) => vec![segment],
            None => self.states.take_parity_members(parity_size(self.pace.loss.usual())),
        };
        let segments = members.iter().map(|&member| &blob[span(blob.len(), member)]);
        let mut bytes = vec![0; segments.clone().map(<[u8]>::len).max()?];
        segments.for_each(|segment| xor(&mut bytes, segment));

        self.pace.spend(now);
        self.sequence += 1;
        let mark = Mark { sequence: self.sequence, sent_at: now };
        let blob_bytes = blob.len() as u32;
        let piece = Piece { mark, blob: self.blob, blob_bytes, members, bytes: &bytes };
        Some(Ok(piece.encode()))
    }

    pub(super) fn next_time(&self) -> Option<Duration> {
        let segments = segment_count(self.blobs.front()?.len());
        let work_at = if self.states.has_work(segments) {
            Some(self.pace.next_time())
        } else {
            self.states.in_flight.front().map(|&(_, sent_at)| sent_at + self.pace.report_timeout())
        };
        earlier(work_at, Some(self.advanced_at + STALL_TIMEOUT))
    }
}

impl SegmentStates {
    /// Records which segments the receiver holds, and returns whether any of them is new.
    fn apply_report(&mut self, report: &Report<'_>) -> bool {
        let mut news = false;
        for (segment, held) in (self.next..).zip(&mut self.held).filter(|(_, held)| !**held) {
            *held = segment.checked_sub(report.next).is_none_or(|offset| {
                report.held.get(offset as usize / 8).is_some_and(|b| b & (1 << (offset % 8)) != 0)
            });
            if *held {
                self.lost.remove(&segment);
                news = true;
            }
        }
        while self.held.pop_front_if(|held| *held).is_some() {
            self.next += 1;
        }
        news
    }

    /// Removes the oldest segment in flight if it was sent by `time`. Returns its send time, and
    /// whether it arrived.
    fn settle(&mut self, time: Duration) -> Option<(Duration, bool)> {
        let (segment, sent_at) = self.in_flight.pop_front_if(|(_, sent_at)| *sent_at <= time)?;
        if self.uncovered.len() > self.in_flight.len() {
            self.uncovered.pop_front();
        }
        let arrived = self.is_held(segment);
        if !arrived {
            self.lost.insert(segment);
        }
        Some((sent_at, arrived))
    }

    /// The next segment to send on its own: a lost one, or else a new one.
    fn take_segment(&mut self, now: Duration, segments: u32) -> Option<u32> {
        let segment = self.lost.pop_first().or_else(|| {
            let segment = self.unsent(segments)?;
            self.held.push_back(false);
            Some(segment)
        })?;
        self.in_flight.push_back((segment, now));
        self.uncovered.push_back(segment);
        Some(segment)
    }

    /// Chooses the segments for a parity piece. The most recent come first, since their loss would
    /// be detected last.
    fn take_parity_members(&mut self, size: usize) -> Vec<u32> {
        let mut members = Vec::new();
        while members.len() < size
            && let Some(segment) = self.uncovered.pop_back()
        {
            if !self.is_held(segment) {
                members.push(segment);
            }
        }
        members
    }

    fn has_work(&self, segments: u32) -> bool {
        !self.lost.is_empty() || !self.uncovered.is_empty() || self.unsent(segments).is_some()
    }

    /// The first segment that was never sent, if the window has room for it.
    fn unsent(&self, segments: u32) -> Option<u32> {
        Some(self.next + self.held.len() as u32).filter(|&s| s < segments.min(self.next + WINDOW))
    }

    fn is_held(&self, segment: u32) -> bool {
        segment.checked_sub(self.next).is_none_or(|offset| self.held[offset as usize])
    }
}

/// How many segments a parity piece covers. It can recover only one loss, so it covers few enough
/// that two losses are rare.
fn parity_size(loss: f64) -> usize {
    ((0.5 / loss) as usize).clamp(1, MAX_MEMBERS)
}
