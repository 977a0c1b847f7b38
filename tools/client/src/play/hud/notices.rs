//! The notifications at the top right.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use egui::{Button, Context, RichText, Ui, vec2};
use phalanx_engine::{Frame, Lookout};
use phalanx_factions::notifications;
use phalanx_sim::{FactionKey, Notification, SpaceWar, TICKS_PER_SECOND, World};
use phalanx_space_war::Briefing;

use super::Region;
use crate::look::{self, words};
use crate::play::moments::{Kind, Moment};
use crate::play::{Cx, Play};
use crate::sound::Cue;

const MAX_SHOWN: usize = 5;
/// The minimum time between two alert sounds.
const QUIET_SECONDS: f64 = 15.0;
const WAVE: &str = "wave due";
/// For this long after the view has changed, a stream's briefing may still be for the old view.
const SETTLE_TICKS: u64 = TICKS_PER_SECOND as u64;

/// A notification's topic and subject.
type Identity = (String, String);

#[derive(Default)]
pub(in crate::play) struct Notices {
    lookout: Option<Lookout<SpaceWar, Vec<Notification>>>,
    all: Arc<Vec<Notification>>,
    /// Each dismissed notification, kept while it applies.
    dismissed: BTreeSet<Identity>,
    quiet_until: f64,
    /// The tick on which the first list came. What it holds was announced before a load, a seek or
    /// a change of view, and is not news.
    first_tick: Option<u64>,
    /// The waves that the player has been told of, and when each is due.
    waves: BTreeMap<Identity, u64>,
}

impl Notices {
    /// Starts afresh for a reader. With none, it lists the waves that are aimed at any player.
    pub(in crate::play) fn follow(&mut self, game: &SpaceWar, reader: Option<FactionKey>) {
        let game = game.clone();
        let list = move |frame: &Frame<SpaceWar>| match reader {
            Some(reader) => notifications(&game, frame, reader),
            None => {
                let all = frame.world().seats().flat_map(|it| game.notifications(frame, it.key()));
                let waves = all.filter(|it| it.topic == WAVE).map(|it| (identity(&it), it));
                BTreeMap::from_iter(waves).into_values().collect()
            }
        };
        *self = Self { lookout: Some(Lookout::spawn("notifications", list)), ..Self::default() };
    }

    pub(in crate::play) fn waves(&self) -> impl Iterator<Item = &Notification> {
        self.all().iter().filter(|it| it.topic == WAVE)
    }

    pub(in crate::play) fn all(&self) -> &[Notification] {
        &self.all
    }
}

fn identity(notice: &Notification) -> Identity {
    (notice.topic.clone(), notice.subject.clone())
}

fn text_of(ctx: &Context, notice: &Notification, world: &World) -> String {
    let is_subject =
        |key: FactionKey| notice.topic == "resignation" && key.to_string() == notice.subject;
    match world.factions().find(|it| is_subject(it.key())) {
        Some(it) => tr!("{side} has resigned", side = look::faction_title(it.name())),
        None => words::notification(ctx, notice),
    }
}

fn is_urgent(notice: &Notification) -> bool {
    notice.due.is_some() || notice.topic.contains("attack")
}

impl Play {
    /// Takes in the latest notifications, and announces those that are new and urgent.
    pub(in crate::play) fn update_notices(&mut self, ctx: &Context, cx: &Cx<'_>) {
        let (notices, tick) = (&mut self.hud.notices, self.snapshot.tick());
        let Some(lookout) = &notices.lookout else { return };
        // The host briefs a streaming player. A spectator's stream has what it takes to do without.
        let latest = match &cx.status.remarks {
            Some(remarks) if self.seat.is_some() => {
                Briefing::of(cx.status).filter(|_| !remarks.is_empty()).map(|it| it.notifications)
            }
            _ => {
                lookout.show(self.snapshot.clone());
                lookout.latest()
            }
        };
        let Some(latest) = latest else { return };
        let first_tick = *notices.first_tick.get_or_insert(tick);
        if latest == notices.all {
            return;
        }
        let is_news = first_tick <= SETTLE_TICKS || tick > first_tick + SETTLE_TICKS;
        let before = BTreeSet::from_iter(notices.all.iter().map(identity));
        let is_alert = |it: &Notification| {
            is_urgent(it) && it.topic != WAVE && !before.contains(&identity(it))
        };
        if is_news && self.now >= notices.quiet_until && latest.iter().any(is_alert) {
            notices.quiet_until = self.now + QUIET_SECONDS;
            self.cues.push((Cue::Alert, 1.0));
        }
        notices.dismissed.retain(|known| latest.iter().any(|it| identity(it) == *known));
        notices.all = latest.clone();
        notices.waves.retain(|known, due| *due >= tick || before.contains(known));
        for wave in latest.iter().filter(|it| it.topic == WAVE) {
            let known = self.hud.notices.waves.insert(identity(wave), wave.due.unwrap_or(tick));
            if known.is_none() && is_news {
                self.announce_wave(ctx, wave, cx);
            }
        }
    }

    /// A wave that is aimed at an ally alone is only logged.
    fn announce_wave(&mut self, ctx: &Context, wave: &Notification, cx: &Cx<'_>) {
        let target = wave.planet.and_then(|it| cx.world.planet(it));
        let is_elsewhere = target.zip(self.viewer).is_some_and(|(target, own)| {
            target.owner() != Some(own) && target.strength_of(own) == 0
        });
        let moment = Moment::new(Kind::Wave, crate::assets::title(ctx, &wave.text), wave.planet);
        self.announce(moment.quiet_if(is_elsewhere));
    }

    pub(super) fn notices(&mut self, ui: &Ui) {
        let Notices { all, dismissed, .. } = &self.hud.notices;
        let all = all.clone();
        let mut shown = Vec::from_iter(all.iter().filter(|it| !dismissed.contains(&identity(it))));
        shown.sort_by_key(|notice| !is_urgent(notice));
        if shown.is_empty() {
            return;
        }
        self.panel(ui, Region::Right, "notifications", |play, ui| {
            shown.iter().take(MAX_SHOWN).for_each(|notice| play.notice(ui, notice));
            if shown.len() > MAX_SHOWN {
                ui.weak(tr!("and {more} more", more = shown.len() - MAX_SHOWN));
            }
        });
    }

    fn notice(&mut self, ui: &mut Ui, notice: &Notification) {
        let (text, edge) =
            if is_urgent(notice) { (look::DANGER, look::DANGER) } else { (look::TEXT, look::LINE) };
        let label =
            RichText::new(text_of(ui, notice, self.snapshot.world())).size(14.0).color(text);
        let mut button = Button::new(label).wrap().fill(look::panel().fill).stroke((1.0, edge));
        if let Some(left) = words::countdown(notice.due, self.snapshot.tick()) {
            button = button.right_text(RichText::new(left).monospace().size(14.0).color(text));
        }
        let tip = match notice.planet {
            Some(_) => tr!("Click to look. Right-click to dismiss."),
            None => tr!("Right-click to dismiss."),
        };
        let response = ui.add(button.min_size(vec2(ui.available_width(), 28.0))).on_hover_text(tip);
        if let Some(planet) = notice.planet.filter(|_| response.clicked()) {
            self.look_at(planet, None);
        } else if response.secondary_clicked() {
            self.hud.notices.dismissed.insert(identity(notice));
        }
    }
}
