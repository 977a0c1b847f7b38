//! The notifications at the top right.

use std::collections::BTreeSet;
use std::sync::Arc;

use egui::{Align2, Button, Rect, RichText, Ui, vec2};
use phalanx_engine::{Frame, Lookout};
use phalanx_factions::notifications;
use phalanx_sim::{FactionKey, Notification, SpaceWar};

use super::{BOTTOM_PANEL_HEIGHT, COLUMN_WIDTH, MARGIN, TOP_BAR_HEIGHT};
use crate::look::{self, widgets, words};
use crate::play::{Cx, Play};
use crate::sound::Cue;

const MAX_SHOWN: usize = 5;
/// The minimum time between two alert sounds.
const QUIET_SECONDS: f64 = 15.0;

#[derive(Default)]
pub(in crate::play) struct Notices {
    lookout: Option<Lookout<SpaceWar, Vec<Notification>>>,
    all: Arc<Vec<Notification>>,
    /// The topic and subject of each dismissed notification, kept while the notification applies.
    dismissed: BTreeSet<(String, String)>,
    quiet_until: f64,
    /// The height of the list when it was last drawn.
    height: f32,
}

impl Notices {
    pub(in crate::play) fn follow(&mut self, game: &SpaceWar, reader: Option<FactionKey>) {
        let lookout = reader.map(|reader| {
            let game = game.clone();
            Lookout::spawn("notifications", move |frame: &Frame<SpaceWar>| {
                notifications(&game, frame, reader)
            })
        });
        *self = Self { lookout, ..Self::default() };
    }

    pub(in crate::play) fn all(&self) -> &[Notification] {
        &self.all
    }
}

fn identity(notice: &Notification) -> (String, String) {
    (notice.topic.clone(), notice.subject.clone())
}

fn is_urgent(notice: &Notification) -> bool {
    notice.due.is_some() || notice.topic.contains("attack")
}

impl Play {
    /// Shows the notifications below the `dock`, or beside it if they do not fit there.
    pub(super) fn notices(&mut self, ui: &Ui, cx: &Cx<'_>, dock: Option<Rect>) {
        let notices = &mut self.hud.notices;
        let Some(lookout) = &notices.lookout else { return };
        let latest =
            phalanx_space_war::Briefing::of(cx.status).map(|it| it.notifications).or_else(|| {
                lookout.show(self.snapshot.clone());
                lookout.latest()
            });
        if let Some(latest) = latest.filter(|latest| *latest != notices.all) {
            let before: BTreeSet<_> = notices.all.iter().map(identity).collect();
            if self.now >= notices.quiet_until
                && latest.iter().any(|it| is_urgent(it) && !before.contains(&identity(it)))
            {
                notices.quiet_until = self.now + QUIET_SECONDS;
                self.cues.push((Cue::Alert, 1.0));
            }
            notices.dismissed.retain(|known| latest.iter().any(|it| identity(it) == *known));
            notices.all = latest;
        }
        let all = notices.all.clone();
        let mut shown: Vec<_> =
            all.iter().filter(|it| !notices.dismissed.contains(&identity(it))).collect();
        shown.sort_by_key(|notice| !is_urgent(notice));
        if shown.is_empty() {
            return;
        }
        let floor = self.camera.rect.bottom() - BOTTOM_PANEL_HEIGHT - 2.0 * MARGIN;
        let offset = match dock {
            Some(dock) if dock.bottom() + notices.height <= floor => {
                vec2(-MARGIN, dock.bottom() + MARGIN)
            }
            Some(dock) => vec2(-2.0 * MARGIN - dock.width(), TOP_BAR_HEIGHT + MARGIN),
            None => vec2(-MARGIN, TOP_BAR_HEIGHT + MARGIN),
        };
        widgets::pinned(ui, "notifications", Align2::RIGHT_TOP, offset, |ui| {
            ui.set_width(COLUMN_WIDTH);
            ui.spacing_mut().item_spacing.y = 4.0;
            shown.iter().take(MAX_SHOWN).for_each(|notice| self.notice(ui, notice));
            if shown.len() > MAX_SHOWN {
                ui.weak(format!("and {} more", shown.len() - MAX_SHOWN));
            }
            self.hud.notices.height = ui.min_rect().height();
        });
    }

    fn notice(&mut self, ui: &mut Ui, notice: &Notification) {
        let (text, edge) =
            if is_urgent(notice) { (look::DANGER, look::DANGER) } else { (look::TEXT, look::LINE) };
        let label = RichText::new(crate::assets::title(ui, &notice.text)).size(14.0).color(text);
        let mut button = Button::new(label).wrap().fill(look::panel().fill).stroke((1.0, edge));
        if let Some(left) = words::countdown(notice.due, self.snapshot.tick()) {
            button = button.right_text(RichText::new(left).monospace().size(14.0).color(text));
        }
        let tip =
            notice.planet.map_or("", |_| "Click to look. ").to_owned() + "Right-click to dismiss.";
        let response = ui.add(button.min_size(vec2(COLUMN_WIDTH, 28.0))).on_hover_text(tip);
        if let Some(planet) = notice.planet.filter(|_| response.clicked()) {
            self.look_at(planet, None);
        } else if response.secondary_clicked() {
            self.hud.notices.dismissed.insert(identity(notice));
        }
    }
}
