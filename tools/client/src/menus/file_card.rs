//! How a save or a recording is named and pictured in the menus.

use std::path::Path;

use egui::{
    Align2, Color32, FontId, Pos2, Rect, Response, Role, Sense, Ui, Vec2, WidgetInfo, vec2,
};

use crate::look::{self, words};
use crate::saves::{Details, Label, StoredFile};

/// The width of a picture, divided by its height.
pub(super) const ASPECT: f32 = 16.0 / 9.0;

/// A file's name for a player. A name that the game made up gives way to the match's title.
pub(super) fn name(path: &Path, label: Option<&Label>) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let Some(made_up) = stem.strip_prefix("phalanx-").and_then(|rest| rest.splitn(3, '-').nth(2))
    else {
        return words::capital(stem);
    };
    let short = made_up.split('.').next().and_then(|it| it.split("-step-").next());
    let short = short.unwrap_or_default().replace('-', " ");
    let title = words::title(label.map_or(&short, |it| &it.title));
    match path.extension().and_then(|it| it.to_str()) {
        Some("save") if made_up.contains(".step") => tr!("{title} (earlier autosave)", title),
        Some("save") => tr!("{title} (autosave)", title),
        Some("report") => tr!("Report: {subject}", subject = short),
        _ => title,
    }
}

pub(super) fn label(details: &Details) -> Option<&Label> {
    if let Details::Known(label, _) = details { Some(label) } else { None }
}

pub(super) fn age(file: &StoredFile) -> String {
    match file.modified.elapsed().unwrap_or_default().as_secs() / 60 {
        0 => tr!("Just now").into(),
        minutes @ ..120 => tr!("{minutes} min ago", minutes),
        minutes @ ..2880 => tr!("{hours} hours ago", hours = minutes / 60),
        minutes => tr!("{days} days ago", days = minutes / 1440),
    }
}

/// One line with the game time and the difficulty, and the title unless `name` has it.
fn summary(ui: &Ui, name: &str, details: &Details) -> String {
    let label = match details {
        Details::Known(label, _) => label,
        Details::Undecoded => return tr!("Reading").into(),
        Details::Unreadable(_) => return tr!("It cannot be opened").into(),
    };
    let facts = [
        Some(crate::text::term(&label.title)).filter(|title| !name.contains(title)),
        Some(words::clock(label.tick)),
        label.difficulty.as_ref().map(|it| crate::assets::title(ui, it)),
        (label.players.len() > 1).then(|| tr!("{count} players", count = label.players.len())),
        label.is_decided.then(|| tr!("Finished").into()),
    ];
    Vec::from_iter(facts.into_iter().flatten()).join("  ·  ")
}

/// Paints a file's picture, or else the map of its galaxy.
pub(super) fn picture(ui: &Ui, rect: Rect, details: &Details) {
    match details {
        Details::Known(_, Some(texture)) => {
            let whole = Rect::from_min_size(Pos2::ZERO, Vec2::splat(1.0));
            ui.painter().image(texture.id(), rect, whole, Color32::WHITE);
        }
        _ => super::chart::paint(ui, label(details).map(Label::map).as_ref(), rect),
    }
}

/// Shows a button with a file's picture, name, summary and age. `heading` goes above the name.
pub(super) fn card(
    ui: &mut Ui,
    size: Vec2,
    heading: Option<&str>,
    (file, details): (&StoredFile, &Details),
    is_picked: bool,
) -> Response {
    let name = name(&file.path, label(details));
    let (summary, age) = (summary(ui, &name, details), age(file));
    let (rect, response) = ui.allocate_exact_size(size, Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, heading.unwrap_or(&name)));
    ui.ctx().accesskit_node_builder(response.id, |node| {
        node.set_description(format!("{name}. {summary}. {age}."));
    });
    let style = ui.style().interact_selectable(&response, is_picked);
    ui.painter().rect(rect, 3, style.bg_fill, style.bg_stroke, egui::StrokeKind::Inside);
    let inside = rect.shrink(5.0);
    let frame = inside.with_max_x(inside.left() + inside.height() * ASPECT);
    picture(ui, frame, details);

    let faint = if is_picked { look::TEXT } else { look::FAINT };
    let warning = matches!(details, Details::Unreadable(_)).then_some(look::WARNING);
    let corner = inside.right_top() + vec2(-4.0, 7.0);
    let age = ui.painter().text(corner, Align2::RIGHT_TOP, age, FontId::proportional(12.0), faint);
    let lines = [
        heading.map(|text| (text.to_owned(), 19.0, Color32::WHITE)),
        Some((name, if heading.is_some() { 14.0 } else { 16.0 }, style.text_color())),
        Some((summary, 13.0, warning.unwrap_or(faint))),
    ];
    let (mut at, mut right) = (frame.right_top() + vec2(10.0, 3.0), age.left() - 8.0);
    for (text, size, colour) in lines.into_iter().flatten() {
        let mut job =
            egui::text::LayoutJob::simple_singleline(text, FontId::proportional(size), colour);
        job.wrap = egui::text::TextWrapping::truncate_at_width(right - at.x);
        ui.painter().galley(at, ui.painter().layout_job(job), colour);
        (at.y, right) = (at.y + size + 7.0, inside.right());
    }
    response
}
