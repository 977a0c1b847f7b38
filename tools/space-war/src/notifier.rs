//! Printing each of a seated player's notifications, dialogs and objectives once.

use std::collections::BTreeMap;

use phalanx_app::narration;
use phalanx_engine::{Frame, Lookout};
use phalanx_factions::notifications;
use phalanx_sim::{Notification, SpaceWar, TICKS_PER_SECOND};

use crate::console::Announcer;
use crate::narration::countdown;
use crate::{Briefing, Status};

/// A notification is not printed again if it comes back within this many ticks.
const REPEAT_AFTER_TICKS: u64 = 30 * TICKS_PER_SECOND as u64;

pub(crate) struct Notifier {
    /// Works out a tick, and all the notifications that apply on it.
    lookout: Lookout<SpaceWar, (u64, Vec<Notification>)>,
    seen: Seen,
    seat: u16,
    announcer: Announcer,
}

impl Notifier {
    pub(crate) fn new(game: SpaceWar, seat: u16) -> Self {
        let compute = move |frame: &Frame<SpaceWar>| {
            let reader = frame.world().seats().nth(seat.into());
            let found = reader.map(|reader| notifications(&game, frame, reader.key()));
            (frame.tick(), found.unwrap_or_default())
        };
        let lookout = Lookout::spawn("notifications", compute);
        Self { lookout, seen: Seen::default(), seat, announcer: Announcer::default() }
    }

    /// Returns the lines for whatever is new to the player.
    pub(crate) fn news(&mut self, status: &Status) -> Vec<String> {
        let mut lines = self.notifications(status);
        if let Some(now) = &status.latest
            && let Some(own) = now.world().seats().nth(self.seat.into())
        {
            lines.extend(self.announcer.news(now.world(), own.key(), now.tick()));
        }
        lines
    }

    /// Returns a line for each new notification. They are computed on another thread, so those of
    /// the latest state come from a later call.
    fn notifications(&mut self, status: &Status) -> Vec<String> {
        let Some(now) = status.latest.clone() else { return Vec::new() };
        if let Some(sent) = Briefing::of(status) {
            return self.seen.new_lines(now.tick(), &sent.notifications);
        }
        self.lookout.show(now);
        let Some(latest) = self.lookout.latest() else { return Vec::new() };
        let (tick, notifications) = &*latest;
        self.seen.new_lines(*tick, notifications)
    }
}

/// The last tick on which each notification applied, by its topic and subject.
#[derive(Default)]
struct Seen(BTreeMap<(String, String), u64>);

impl Seen {
    fn new_lines(&mut self, tick: u64, notifications: &[Notification]) -> Vec<String> {
        let mut lines = Vec::new();
        for Notification { topic, subject, text, due, .. } in notifications {
            if self.0.insert((topic.clone(), subject.clone()), tick).is_none() {
                let left = countdown(*due, tick).map(|left| format!(" (in {left})"));
                lines.push(narration::with_clock::<SpaceWar>(
                    tick,
                    text.clone() + &left.unwrap_or_default(),
                ));
            }
        }
        // Old entries are dropped only after the current ones are updated, so that a long gap
        // between calls repeats nothing.
        self.0.retain(|_, held| tick.saturating_sub(*held) < REPEAT_AFTER_TICKS);
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn new_lines(seen: &mut Seen, second: u64, subjects: &[&str]) -> Vec<String> {
        let about = |subject: &&str| Notification::new("attack", *subject, format!("{subject}!"));
        let tick = second * u64::from(TICKS_PER_SECOND);
        seen.new_lines(tick, &Vec::from_iter(subjects.iter().map(about)))
    }

    #[test]
    fn a_notification_is_printed_once_for_as_long_as_it_applies() {
        let seen = &mut Seen::default();
        assert_eq!(new_lines(seen, 65, &["Ash"]), ["1:05  Ash!"]);
        assert_eq!(new_lines(seen, 66, &["Ash", "Elm"]), ["1:06  Elm!"]);
        assert!(new_lines(seen, 600, &["Ash", "Elm"]).is_empty());
    }

    #[test]
    fn a_notification_that_is_due_says_how_soon() {
        let raid = |due| [Notification::new("raid", "Ash", "a raid").due(due)];
        assert_eq!(Seen::default().new_lines(100, &raid(745)), ["0:10  a raid (in 1:05)"]);
        assert_eq!(Seen::default().new_lines(100, &raid(99)), ["0:10  a raid"]);
    }

    #[test]
    fn a_notification_is_printed_again_only_after_thirty_seconds_without_it() {
        let seen = &mut Seen::default();
        assert_eq!(new_lines(seen, 0, &["Ash"]).len(), 1);
        assert!(new_lines(seen, 29, &[]).is_empty() && new_lines(seen, 29, &["Ash"]).is_empty());
        assert!(new_lines(seen, 59, &[]).is_empty());
        assert_eq!(new_lines(seen, 60, &["Ash"]), ["1:00  Ash!"]);
    }
}
