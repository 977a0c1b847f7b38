//! Keeping the player's picture and viewpoint with each save of a session, and restoring them.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use egui::Ui;
use phalanx_app::{Attachment, News};
use phalanx_engine::Frame;
use phalanx_sim::SpaceWar;
use phalanx_space_war::Session;

use super::label::{Label, Moment, match_id};
use super::picture::Capture;
use super::{LABEL, PICTURE, VIEWPOINT, capture, decode, encode, own_views};
use crate::Play;
use crate::play::Viewpoint;

/// An autosave comes unannounced, so the viewpoint and the picture are renewed this often.
const VIEWPOINT_SECONDS: f64 = 1.0;
const PICTURE_SECONDS: f64 = 5.0;
/// How often a player of a multiplayer match stores their viewpoint, to go with the host's saves.
const STORE_SECONDS: f64 = 120.0;

/// Follows the match screen of one session.
#[derive(Default)]
pub(crate) struct Keeper {
    /// The threads that write saves read this.
    latest: Arc<Mutex<Option<Sight>>>,
    /// The attachment of the save that the session began with.
    loaded: Option<Attachment>,
    is_solo: bool,
    /// The tick at which the match screen opened, and the seats that had been played by then.
    opened: (u64, Vec<u16>),
    viewpoint_due: f64,
    picture_due: f64,
    store_due: f64,
}

/// What the player last saw of a match.
#[derive(Clone)]
struct Sight {
    match_id: u64,
    tick: u64,
    viewpoint: Viewpoint,
    capture: Option<Arc<Capture>>,
}

impl Keeper {
    pub(crate) fn new(session: &Session, game: SpaceWar) -> Self {
        let mut keeper = Self::default();
        (keeper.loaded, keeper.is_solo) = (session.first_attachment(), session.status().is_solo);
        let (latest, is_solo) = (keeper.latest.clone(), keeper.is_solo);
        session.attach_to_saves(move |frame| {
            let sight = lock(&latest).clone();
            attachment(&game, frame, sight, is_solo)
        });
        keeper
    }

    /// Starts to follow a new match screen, and restores its viewpoint if one was kept.
    pub(crate) fn begin(&mut self, play: &mut Play, now: f64) {
        self.store();
        *lock(&self.latest) = None;
        let frame = play.snapshot();
        self.opened = (frame.tick(), frame.claims().values().copied().collect());
        (self.picture_due, self.store_due) = (now, now + STORE_SECONDS);
        self.restore(play);
        self.note(play, now);
        if play.snapshot().is_paused() {
            let note = tr!("The match is paused. Click Resume when you are ready.");
            play.handle_news(News::Message(note.into()), now);
        }
    }

    /// Call this on each frame, after the match screen has been drawn.
    pub(crate) fn follow(&mut self, ui: &Ui, play: &mut Play) {
        // A player's seat can be settled a few frames after the match has loaded.
        let was_unseated =
            lock(&self.latest).as_ref().is_some_and(|it| it.viewpoint.seat.is_none());
        let now = ui.time();
        if was_unseated && play.seat_number().is_some() {
            self.restore(play);
            self.hurry();
            return self.note(play, now);
        }
        if now >= self.viewpoint_due {
            self.note(play, now);
        }
        if now >= self.picture_due {
            self.picture_due = now + PICTURE_SECONDS;
            let latest = self.latest.clone();
            capture::capture(ui, move |capture| {
                if let Some(sight) = lock(&latest).as_mut() {
                    sight.capture = Some(capture.into());
                }
            });
        }
        if now >= self.store_due {
            self.store_due = now + STORE_SECONDS;
            self.store();
        }
    }

    /// Makes the next [`follow`](Self::follow) renew everything, because a save is coming.
    pub(crate) fn hurry(&mut self) {
        (self.viewpoint_due, self.picture_due) = (0.0, 0.0);
    }

    /// Renews the viewpoint at once.
    pub(crate) fn note(&mut self, play: &Play, now: f64) {
        self.viewpoint_due = now + VIEWPOINT_SECONDS;
        let (frame, viewpoint, mut latest) =
            (play.snapshot(), play.viewpoint(), lock(&self.latest));
        let capture = latest.take().filter(|it| it.viewpoint.seat == viewpoint.seat);
        let capture = capture.and_then(|it| it.capture);
        *latest = Some(Sight { match_id: match_id(frame), tick: frame.tick(), viewpoint, capture });
    }

    fn restore(&self, play: &mut Play) {
        let (id, seat, (tick, played)) =
            (match_id(play.snapshot()), play.seat_number(), &self.opened);
        let read = |attachment: &Attachment| {
            decode::<Viewpoint>(attachment.parts.get(VIEWPOINT)?).filter(|it| it.seat == seat)
        };
        // A lobby's leader may have chosen another match over the save.
        let loaded = self.loaded.as_ref().filter(|it| {
            let saved = it.parts.get(LABEL).and_then(|bytes| decode::<Moment>(bytes));
            saved.is_some_and(|saved| saved.match_id == id && saved.tick <= *tick)
        });
        // Earlier matches can have the same title and seed, but a new match has played no seat yet.
        let is_continued = seat.map_or(loaded.is_some(), |seat| played.contains(&seat))
            && (loaded.is_some() || !self.is_solo && *tick > 0);
        let own = || own_views::nearest(id, *tick, seat).filter(|_| is_continued);
        if let Some(viewpoint) = loaded.and_then(read).or_else(|| read(&own()?)) {
            play.restore(&viewpoint);
        }
    }

    fn store(&self) {
        let sight = lock(&self.latest).clone().filter(|_| !self.is_solo);
        if let Some(Sight { match_id, tick, viewpoint, .. }) = sight {
            let view = Attachment { parts: [(VIEWPOINT.into(), encode(&viewpoint))].into() };
            own_views::store(match_id, tick, viewpoint.seat, &view);
        }
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        self.store();
    }
}

fn attachment(
    game: &SpaceWar,
    frame: &Frame<SpaceWar>,
    sight: Option<Sight>,
    is_solo: bool,
) -> Attachment {
    let (label, mut attachment) = (Label::of(game, frame), Attachment::default());
    if let Some(sight) = sight.filter(|it| it.match_id == label.match_id) {
        attachment.parts.insert(VIEWPOINT.into(), encode(&sight.viewpoint));
        attachment.parts.extend(sight.capture.and_then(|it| Some((PICTURE.into(), it.to_png()?))));
        if !is_solo {
            let own = std::mem::take(&mut attachment);
            own_views::store(label.match_id, label.tick, sight.viewpoint.seat, &own);
        }
    }
    attachment.parts.insert(LABEL.into(), encode(&label));
    attachment
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use phalanx_app::home;
    use phalanx_mods::Scenario;

    use super::*;

    #[test]
    fn a_multiplayer_save_holds_no_view_and_each_seat_finds_only_its_own() {
        home::folder_or(crate::menus::tests::empty_home);
        let game = phalanx_factions::base_game();
        let setup = Scenario::built_in("rivals", &game).unwrap().setup;
        let frame = Frame::create(&game, &setup, 4242).unwrap();
        let (id, mut viewpoint) = (match_id(&frame), Viewpoint::default());
        viewpoint.seat = Some(2);
        let sight = Sight { match_id: id, tick: 0, viewpoint, capture: None };
        let parts = |is_solo| attachment(&game, &frame, Some(sight.clone()), is_solo).parts;
        assert_eq!(Vec::from_iter(parts(true).keys()), [LABEL, VIEWPOINT]);
        assert_eq!(own_views::nearest(id, 0, Some(2)), None);

        assert_eq!(Vec::from_iter(parts(false).keys()), [LABEL]);
        let own = own_views::nearest(id, 50, Some(2)).unwrap();
        assert_eq!(decode(&own.parts[VIEWPOINT]), Some(sight.viewpoint));
        for (id, tick, seat) in
            [(id, 0, Some(0)), (id, 0, None), (id + 1, 0, Some(2)), (id, 9000, Some(2))]
        {
            assert_eq!(own_views::nearest(id, tick, seat), None);
        }
    }
}
