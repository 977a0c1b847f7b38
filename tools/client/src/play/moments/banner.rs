//! Decides which event is announced, so that a large war does not flood the player, and draws it.

use std::collections::BTreeMap;

use egui::epaint::Mesh;
use egui::{Color32, FontId, Rect, Response, Role, Sense, Ui, WidgetInfo, pos2, vec2};

use super::Kind;
use crate::look;

const SHOWN_SECONDS: f64 = 6.0;
const FADE_SECONDS: f64 = 0.5;
/// For this long, only a more important event replaces a banner.
const PROTECTED_SECONDS: f64 = 3.0;
/// The least time between two banners of one kind.
const REPEAT_SECONDS: f64 = 12.0;

#[derive(Default)]
pub(super) struct Banners {
    current: Option<Banner>,
    /// When each kind last had a banner.
    last_shown: BTreeMap<Kind, f64>,
}

struct Banner {
    /// The number of its entry in the log.
    entry: u64,
    kind: Kind,
    since: f64,
    /// How many other events have come while it was up, and got no banner.
    passed_over: u32,
}

impl Banners {
    /// Gives an entry a banner, unless that would flood the player. Returns whether it has.
    pub(super) fn offer(&mut self, entry: u64, kind: Kind, now: f64) -> bool {
        self.current.take_if(|it| now >= it.since + SHOWN_SECONDS);
        let protected = self.current.as_ref().filter(|it| now < it.since + PROTECTED_SECONDS);
        let is_repeat = self.last_shown.get(&kind).is_some_and(|last| now < last + REPEAT_SECONDS);
        if is_repeat || protected.is_some_and(|it| it.kind >= kind) {
            self.current.iter_mut().for_each(|it| it.passed_over += 1);
            return false;
        }
        let passed_over = protected.map_or(0, |it| it.passed_over + 1);
        self.current = Some(Banner { entry, kind, since: now, passed_over });
        self.last_shown.insert(kind, now);
        true
    }

    /// The entry that has the banner, how many events it stands for besides, and its opacity.
    pub(super) fn shown(&self, now: f64) -> Option<(u64, u32, f32)> {
        let banner = self.current.as_ref()?;
        let opacity = ((banner.since + SHOWN_SECONDS - now) / FADE_SECONDS).min(1.0);
        (opacity > 0.0).then_some((banner.entry, banner.passed_over, opacity as f32))
    }

    pub(super) fn dismiss(&mut self, entry: u64) {
        self.current.take_if(|it| it.entry == entry);
    }
}

/// Draws a headline of this font `size`, and a small `note`, on a band that fades at both ends.
pub(crate) fn draw(ui: &mut Ui, text: &str, note: &str, size: f32, colour: Color32) -> Response {
    let width = ui.available_width();
    let [headline, note] = [(text, size, Color32::WHITE), (note, 12.0, colour)].map(|it| {
        let font = FontId::proportional(it.1);
        let mut job = egui::text::LayoutJob::simple(it.0.into(), font, it.2, width - 50.0);
        job.halign = egui::Align::Center;
        (!it.0.is_empty()).then(|| ui.painter().layout_job(job))
    });
    let lines = Vec::from_iter(headline.into_iter().chain(note));
    let height = lines.iter().map(|line| line.size().y + 2.0).sum::<f32>() + 16.0;
    let (rect, response) = ui.allocate_exact_size(vec2(width, height), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, text));
    let ground = look::INSET_BACKGROUND.lerp_to_gamma(colour, 0.2).gamma_multiply(0.94);
    let edges = [rect.with_max_y(rect.top() + 2.0), rect.with_min_y(rect.bottom() - 2.0)];
    ui.painter().add(band(rect, ground, 0.08));
    ui.painter().extend(edges.map(|edge| band(edge, colour, 0.4).into()));
    let mut top = rect.center_top() + vec2(0.0, 9.0);
    for line in lines {
        let height = line.size().y;
        ui.painter().galley(top, line, colour);
        top.y += height + 2.0;
    }
    response
}

/// A rectangle that fades out over this share of its width at each end.
fn band(rect: Rect, colour: Color32, fade: f32) -> Mesh {
    let mut mesh = Mesh::default();
    for (share, opacity) in [(0.0, 0.0), (fade, 1.0), (1.0 - fade, 1.0), (1.0, 0.0)] {
        for y in [rect.top(), rect.bottom()] {
            let at = pos2(egui::lerp(rect.x_range(), share), y);
            mesh.colored_vertex(at, colour.gamma_multiply(opacity));
        }
    }
    (0..6).for_each(|first| mesh.add_triangle(first, first + 1, first + 2));
    mesh
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_events_gives_few_banners_and_never_hides_the_end() {
        let (mut banners, kinds) = (Banners::default(), [Kind::Capture, Kind::PlanetLost]);
        let is_shown =
            |&entry: &u64| banners.offer(entry, kinds[entry as usize % 2], entry as f64 / 10.0);
        assert_eq!((0..600).filter(is_shown).count(), 10);
        assert!(banners.offer(600, Kind::Defeat, 60.0));
        assert!(!banners.offer(601, Kind::FleetLost, 60.0));
        assert_eq!(banners.shown(60.0), Some((600, 1, 1.0)));
    }
}
