//! The encyclopedia: a list of topics with a search, and the article on one of them.
//!
//! Articles are made from the rules, which every player has whole. They never read the world, so
//! they cannot show what the fog hides.

mod abilities;
mod article;
mod concepts;
mod settings;
mod ships;
#[cfg(test)]
mod tests;
mod topic;

use article::Article;
use egui::{
    Atom, Button, Color32, Context, Grid, IdSalt, Label, Rect, Response, RichText, ScrollArea,
    Sense, TextEdit, Ui, Vec2, vec2,
};
use phalanx_sim::{Resource, Rules};
use topic::Category;
pub(crate) use topic::Topic;

use crate::art::{BadgeShapes, Icons};
use crate::assets;
use crate::look::{self, widgets};

const LIST_WIDTH: f32 = 250.0;
const ROW_HEIGHT: f32 = 28.0;
const PICTURE_SIZE: f32 = 150.0;
const MAX_HISTORY: usize = 100;

#[derive(Default)]
pub(crate) struct Encyclopedia {
    /// The topics that have been opened. The last one is shown.
    history: Vec<Topic>,
    query: String,
    /// The query that was last searched for, and what it found.
    found: Option<(String, Vec<(Category, Topic)>)>,
    /// Whether the list must scroll to the topic that is shown.
    reveals: bool,
}

/// What the articles and their pictures are made from.
pub(crate) struct Source<'a> {
    pub(crate) rules: &'a Rules,
    /// The mods' resources that the reader may know of.
    pub(crate) resources: Vec<&'a Resource>,
    /// With these rules, only the topics that differ from them are listed.
    pub(crate) base: Option<&'a Rules>,
    pub(crate) icons: &'a Icons,
    pub(crate) badges: &'a BadgeShapes,
    pub(crate) tint: Color32,
}

impl Encyclopedia {
    pub(crate) fn open(&mut self, topic: Topic) {
        if self.history.last() != Some(&topic) {
            self.history.drain(..(self.history.len() + 1).saturating_sub(MAX_HISTORY));
            self.history.push(topic);
        }
        self.reveals = true;
    }

    /// Fills the rest of `ui`.
    pub(crate) fn ui(&mut self, ui: &mut Ui, source: &Source<'_>) {
        let all = Topic::all(source);
        let is_listed = |(_, topic): &&(Category, Topic)| {
            source.base.is_none_or(|base| topic.differs([source.rules, base]))
        };
        let listed = Vec::from_iter(all.iter().filter(is_listed).cloned());
        let exists = |topic: &Topic| all.iter().any(|it| it.1 == *topic);
        // A reload of a mod can remove the topic that is open.
        self.history.retain(exists);
        let Some(shown) = self.history.last().or(listed.first().map(|it| &it.1)).cloned() else {
            return drop(
                ui.weak(tr!("It adds or changes nothing that the encyclopedia describes.")),
            );
        };
        if self.history.is_empty() {
            self.history.push(shown.clone());
        }
        let category = listed.iter().find(|it| it.1 == shown).or(listed.first()).map(|it| it.0);
        self.tabs(ui, &listed, category);
        ui.separator();
        let height = ui.available_height();
        ui.horizontal_top(|ui| {
            ui.allocate_ui(vec2(LIST_WIDTH, height), |ui| {
                ui.vertical(|ui| self.list(ui, source, &listed, category, &shown))
            });
            ui.add_space(12.0);
            let page = ScrollArea::vertical()
                .id_salt(format!("{shown:?}"))
                .max_height(height)
                .auto_shrink(false);
            ui.vertical(|ui| page.show(ui, |ui| self.article(ui, source, &shown, exists)));
        });
    }

    fn tabs(&mut self, ui: &mut Ui, listed: &[(Category, Topic)], shown: Option<Category>) {
        ui.horizontal_wrapped(|ui| {
            for topics in listed.chunk_by(|a, b| a.0 == b.0) {
                let (category, first) = &topics[0];
                let is_on = self.query.trim().is_empty() && shown == Some(*category);
                if ui.selectable_label(is_on, category.label()).clicked() {
                    self.query.clear();
                    self.open(first.clone());
                }
            }
        });
    }

    fn list(
        &mut self,
        ui: &mut Ui,
        source: &Source<'_>,
        listed: &[(Category, Topic)],
        category: Option<Category>,
        shown: &Topic,
    ) {
        let edit =
            TextEdit::singleline(&mut self.query).id(widgets::text_field_id("encyclopedia search"));
        let edit = edit.hint_text(tr!("Search")).margin(vec2(6.0, 4.0)).char_limit(100);
        let field = ui
            .add_sized([LIST_WIDTH, 26.0], crate::text::TextBox(edit))
            .accessible_name(tr!("Search"));
        let query = self.query.trim().to_lowercase();
        let rows = if query.is_empty() {
            self.found = None;
            Vec::from_iter(listed.iter().filter(|it| Some(it.0) == category).cloned())
        } else {
            self.found.take_if(|(searched, _)| *searched != query);
            self.found
                .get_or_insert_with(|| (query.clone(), search(ui, source.rules, listed, &query)))
                .1
                .clone()
        };
        if rows.is_empty() {
            ui.weak(tr!("Nothing matches."));
        } else if field.changed() && !query.is_empty() {
            // Each letter replaces the last match, so that Previous does not step through them all.
            self.history.pop_if(|_| query.chars().count() > 1);
            self.open(rows[0].1.clone());
        }
        ui.spacing_mut().item_spacing.y = 2.0;
        let reveals = std::mem::take(&mut self.reveals);
        ScrollArea::vertical().id_salt("topics").auto_shrink(false).show(ui, |ui| {
            for (category, topic) in &rows {
                let note = if query.is_empty() { "" } else { category.label() };
                let response = topic_button(ui, source, topic, |button| {
                    let button = button
                        .selected(topic == shown)
                        .frame_when_inactive(topic == shown)
                        .truncate();
                    button
                        .right_text(RichText::new(note).small().weak())
                        .min_size(vec2(LIST_WIDTH - 8.0, ROW_HEIGHT))
                });
                if reveals && topic == shown {
                    response.scroll_to_me(None);
                }
                if response.clicked() {
                    self.open(topic.clone());
                }
            }
        });
    }

    fn article(
        &mut self,
        ui: &mut Ui,
        source: &Source<'_>,
        topic: &Topic,
        exists: impl Fn(&Topic) -> bool,
    ) {
        let Some(mut article) = Article::of(ui, source.rules, topic) else { return };
        ui.horizontal(|ui| {
            widgets::rightmost(ui, |ui| {
                if self.history.len() > 1 && ui.button(tr!("Previous")).clicked() {
                    self.history.pop();
                    self.reveals = true;
                }
                let title = RichText::new(topic.title(ui)).size(26.0).color(Color32::WHITE);
                ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                    ui.add(Label::new(title).truncate())
                });
            });
        });
        ui.horizontal_top(|ui| {
            if has_picture(source, topic) {
                let (rect, _) = ui.allocate_exact_size(Vec2::splat(PICTURE_SIZE), Sense::hover());
                ui.painter().rect_filled(rect, 5, look::INSET_BACKGROUND);
                paint_picture(ui, source, topic, rect.shrink(12.0));
                ui.add_space(6.0);
            }
            ui.vertical(|ui| {
                article.paragraphs.iter().for_each(|text| drop(ui.add(Label::new(text).wrap())));
                facts(ui, &article.facts);
            });
        });
        article.links.iter_mut().for_each(|(_, topics)| topics.retain(&exists));
        for (heading, topics) in article.links.into_iter().filter(|it| !it.1.is_empty()) {
            ui.add_space(4.0);
            widgets::caption(ui, heading);
            ui.horizontal_wrapped(|ui| {
                for topic in topics {
                    if topic_button(ui, source, &topic, |it| it.min_size(vec2(0.0, ROW_HEIGHT)))
                        .clicked()
                    {
                        self.open(topic);
                    }
                }
            });
        }
    }
}

/// The topics whose title or text has every word of `query`. Matches in the title come first.
fn search(
    ctx: &Context,
    rules: &Rules,
    topics: &[(Category, Topic)],
    query: &str,
) -> Vec<(Category, Topic)> {
    let has_all = |text: &str| query.split_whitespace().all(|word| text.contains(word));
    let mut found = Vec::from_iter(topics.iter().filter_map(|entry| {
        let (title, article) =
            (entry.1.title(ctx).to_lowercase(), Article::of(ctx, rules, &entry.1)?);
        let labels = Vec::from_iter(article.facts.iter().map(|it| it.0));
        let text =
            format!("{title} {} {}", article.paragraphs.join(" "), labels.join(" ")).to_lowercase();
        has_all(&text)
            .then(|| ((title != query, !title.starts_with(query), !has_all(&title)), entry.clone()))
    }));
    found.sort_by_key(|it| it.0);
    found.into_iter().map(|it| it.1).collect()
}

fn facts(ui: &mut Ui, facts: &[(&str, String)]) {
    let abreast = if ui.available_width() > 460.0 { 2 } else { 1 };
    let height = facts.len().div_ceil(abreast);
    Grid::new("facts").striped(true).spacing([14.0, 2.0]).min_row_height(19.0).show(ui, |ui| {
        for row in 0..height {
            for (label, value) in facts.iter().skip(row).step_by(height) {
                ui.label(RichText::new(*label).size(13.5).color(look::FAINT));
                ui.label(format!("{value}    "));
            }
            ui.end_row();
        }
    });
}

/// Shows a button with a topic's title, and its picture if it has one.
fn topic_button(
    ui: &mut Ui,
    source: &Source<'_>,
    topic: &Topic,
    style: impl FnOnce(Button<'_>) -> Button<'_>,
) -> Response {
    let (title, slot) = (topic.title(ui), IdSalt::new("topic picture"));
    let button = match has_picture(source, topic) {
        true => Button::new((Atom::custom(slot, Vec2::splat(22.0)), &title)),
        false => Button::new(&title),
    };
    let shown = style(button).atom_ui(ui);
    if let Some(rect) = shown.rect(slot).filter(|&it| ui.is_rect_visible(it)) {
        paint_picture(ui, source, topic, rect);
    }
    shown.response.accessible_name(title)
}

fn has_picture(source: &Source<'_>, topic: &Topic) -> bool {
    match topic {
        Topic::Ship(_) => true,
        Topic::Resource(name) => source.rules.resource(name).is_ok_and(|it| it.image.is_some()),
        Topic::Modifier(name) => source.rules.modifier(name).is_ok_and(|it| it.1.badge.is_some()),
        _ => false,
    }
}

fn paint_picture(ui: &Ui, source: &Source<'_>, topic: &Topic, rect: Rect) {
    let paint_image = |name: Option<&String>| {
        let texture = assets::texture(ui, name?)?;
        let size = texture.resolution_vec2() * (rect.size() / texture.resolution_vec2()).min_elem();
        egui::Image::new(&texture).paint_at(ui, Rect::from_center_size(rect.center(), size));
        Some(())
    };
    match topic {
        Topic::Ship(name) => source.icons.paint(ui.painter(), name, rect, source.tint),
        Topic::Resource(name) => {
            _ = paint_image(source.rules.resource(name).ok().and_then(|it| it.image.as_ref()))
        }
        Topic::Modifier(name) => {
            let badge = source.rules.modifier(name).ok().and_then(|it| it.1.badge.as_ref());
            if let Some(badge) = badge.filter(|it| paint_image(it.image.as_ref()).is_none()) {
                let (texture, part) = source.badges.of(badge.shape);
                let rect =
                    Rect::from_center_size(rect.center(), rect.size().min(Vec2::splat(56.0)));
                ui.painter().image(texture, rect, part, look::rgb(badge.colour));
            }
        }
        _ => {}
    }
}
