//! Telling a seated player their notifications, each once.

use std::collections::BTreeMap;

use phalanx_app::narration;
use phalanx_engine::{Frame, Lookout};
use phalanx_factions::notifications;
use phalanx_sim::{Notification, SpaceWar, TICKS_PER_SECOND};

use crate::{Briefing, Status};

/// News that comes back within this long of when it last held is the same news.
const FLICKER_TICKS: u64 = 30 * TICKS_PER_SECOND as u64;

pub(crate) struct Notifier {
    lookout: Lookout<SpaceWar, Bulletin>,
    told: Told,
}

/// All the notifications that hold on one tick.
struct Bulletin {
    tick: u64,
    notifications: Vec<Notification>,
}

impl Notifier {
    pub(crate) fn new(game: SpaceWar, seat: u16) -> Self {
        let look = move |frame: &Frame<SpaceWar>| {
            let reader = frame.world().seats().nth(seat.into());
            let found = reader.map(|reader| notifications(&game, frame, reader.key()));
            Bulletin { tick: frame.tick(), notifications: found.unwrap_or_default() }
        };
        Self { lookout: Lookout::spawn("notifications", look), told: Told::default() }
    }

    /// A line for each notification that is new. It never waits, so those of `now` come later.
    pub(crate) fn news(&mut self, status: &Status) -> Vec<String> {
        let Some(now) = status.latest.clone() else { return Vec::new() };
        if let Some(sent) = Briefing::of(status) {
            return self.told.sift(now.tick(), &sent.notifications);
        }
        self.lookout.show(now);
        self.lookout
            .latest()
            .map(|it| self.told.sift(it.tick, &it.notifications))
            .unwrap_or_default()
    }
}

/// The tick on which each topic and subject last held.
#[derive(Default)]
struct Told(BTreeMap<(String, String), u64>);

impl Told {
    fn sift(&mut self, tick: u64, notifications: &[Notification]) -> Vec<String> {
        let mut lines = Vec::new();
        for Notification { topic, subject, text, .. } in notifications {
            if self.0.insert((topic.clone(), subject.clone()), tick).is_none() {
                lines.push(narration::dated::<SpaceWar>(tick, text));
            }
        }
        // Only after marking what holds, so that a long gap between bulletins repeats nothing.
        self.0.retain(|_, held| tick.saturating_sub(*held) < FLICKER_TICKS);
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sift(told: &mut Told, second: u64, subjects: &[&str]) -> Vec<String> {
        let about = |subject: &&str| Notification::new("attack", *subject, format!("{subject}!"));
        let tick = second * u64::from(TICKS_PER_SECOND);
        told.sift(tick, &Vec::from_iter(subjects.iter().map(about)))
    }

    #[test]
    fn news_is_told_once_for_as_long_as_it_holds() {
        let told = &mut Told::default();
        assert_eq!(sift(told, 65, &["Ash"]), ["1:05  Ash!"]);
        assert_eq!(sift(told, 66, &["Ash", "Elm"]), ["1:06  Elm!"]);
        assert!(sift(told, 600, &["Ash", "Elm"]).is_empty());
    }

    #[test]
    fn news_that_flickers_is_told_again_only_after_thirty_quiet_seconds() {
        let told = &mut Told::default();
        assert_eq!(sift(told, 0, &["Ash"]).len(), 1);
        assert!(sift(told, 29, &[]).is_empty() && sift(told, 29, &["Ash"]).is_empty());
        assert!(sift(told, 59, &[]).is_empty());
        assert_eq!(sift(told, 60, &["Ash"]), ["1:00  Ash!"]);
    }
}
