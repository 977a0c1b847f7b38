//! Distinguishes a path's usual random loss from the loss that is caused by sending too fast.

use std::time::Duration;

/// The highest loss rate that is ever treated as usual.
const MAX_USUAL: f64 = 0.75;
/// A batch with fewer pieces than this is too small to evaluate.
const MIN_BATCH: f64 = 48.0;
/// About how many pieces the history spans.
const HISTORY: f64 = 4096.0;

/// Counts of sent and lost pieces. Loss matters because a bottleneck with a short queue drops
/// pieces before it delays them.
#[derive(Default)]
pub(super) struct Loss {
    history: Tally,
    batch: Tally,
    /// Whether the last batch lost too much.
    warned: bool,
    /// Pieces sent before this time are ignored, because they say nothing about the current rate.
    counts_from: Duration,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    sent: f64,
    lost: f64,
}

impl Loss {
    pub(super) fn count(&mut self, sent_at: Duration, arrived: bool) {
        if sent_at >= self.counts_from {
            self.batch.sent += 1.0;
            self.batch.lost += f64::from(!arrived);
        }
    }

    /// Ignores the pieces sent so far, since they may have been lost to congestion.
    pub(super) fn discard_samples(&mut self, now: Duration) {
        (self.batch, self.counts_from) = (Tally::default(), now);
    }

    /// The fraction of pieces that is lost at any sending rate.
    pub(super) fn usual(&self) -> f64 {
        let tally = if self.history.sent > 0.0 { self.history } else { self.batch };
        (tally.lost / tally.sent.max(1.0)).min(MAX_USUAL)
    }

    /// Closes the batch if it is large enough, and says whether the sender should slow down.
    pub(super) fn should_slow_down(&mut self, now: Duration) -> bool {
        if self.batch.sent < MIN_BATCH {
            return false;
        }
        let usual = self.usual();
        let Tally { sent, lost } = std::mem::take(&mut self.batch);
        // The usual share is itself an estimate, and a poor one while the history is short.
        let variance = usual * (1.0 - usual) * sent * (1.0 + sent / self.history.sent.max(sent));
        let unusual = lost > (usual + 0.03) * sent + 3.0 * variance.sqrt() + 2.0;

        if !unusual {
            let kept = (HISTORY / self.history.sent).min(1.0);
            self.history.sent = kept * self.history.sent + sent;
            self.history.lost = kept * self.history.lost + lost;
        } else if self.warned {
            // Slowing down has not helped, so the path's usual loss rate must have changed.
            self.history = Tally { sent, lost };
        } else {
            self.discard_samples(now);
        }
        self.warned = unusual && !self.warned;
        self.warned
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether to slow down after 200 pieces that lost this share.
    fn verdict(loss: &mut Loss, lost_percent: u32) -> bool {
        (0..200).for_each(|piece| loss.count(Duration::ZERO, piece % 100 >= lost_percent));
        loss.should_slow_down(Duration::ZERO)
    }

    #[test]
    fn loss_slows_the_sender_only_if_it_is_new_and_slowing_cures_it() {
        let mut loss = Loss::default();
        let verdicts = [20, 23, 18, 45, 20, 45, 45, 45].map(|percent| verdict(&mut loss, percent));
        assert_eq!(verdicts, [false, false, false, true, false, true, false, false]);
    }
}
