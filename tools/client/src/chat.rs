//! The chat box: players' messages, notices about players, and a text field.

use std::collections::VecDeque;

use egui::{Color32, Key, RichText, ScrollArea, TextEdit, Ui};
use phalanx_app::News;
use phalanx_netplay::{Control, MAX_TEXT_CHARS};

use crate::look::{self, widgets, words};
use crate::sound::Cue;

const MAX_LINES: usize = 200;
/// For how many seconds a line stays visible over the battle, and the most lines shown there.
const RECENT_LIMITS: (f64, usize) = (10.0, 6);

#[derive(Default)]
pub(crate) struct Chat {
    lines: VecDeque<(String, Color32, f64)>,
    draft: String,
    is_open: bool,
    to_team: bool,
    /// Set on the frame that opens the chat. The key press that opened it is still in this frame's
    /// input, and must not also send the message.
    is_opening: bool,
}

impl Chat {
    /// Adds a session event to the chat log. Returns the sound to play, if any, and its loudness.
    pub(crate) fn handle_news(&mut self, news: News, now: f64) -> Option<(Cue, f32)> {
        match news {
            News::Chat { name, text, to_team } => {
                let (line, colour) = match to_team {
                    true => (tr!("{name} (team): {text}", name, text), look::ACCENT),
                    false => (tr!("{name}: {text}", name, text), Color32::WHITE),
                };
                self.add(line, colour, now);
                return Some((Cue::Message, 0.6));
            }
            News::Message(line) => self.tell(crate::text::session_message(&line), now),
            News::Denied(why) => {
                self.add(words::capital(crate::text::refusal(&why)), look::DANGER, now)
            }
            _ => {}
        }
        None
    }

    pub(crate) fn tell(&mut self, line: String, now: f64) {
        self.add(words::capital(line), look::FAINT, now);
    }

    fn add(&mut self, line: String, colour: Color32, now: f64) {
        self.lines.drain(..self.lines.len().saturating_sub(MAX_LINES - 1));
        self.lines.push_back((line, colour, now));
    }

    pub(crate) fn is_open(&self) -> bool {
        self.is_open
    }

    pub(crate) fn open(&mut self, to_team: bool) {
        (self.is_open, self.is_opening, self.to_team) = (true, true, to_team);
    }

    /// The recent lines to draw over the battle, newest first.
    pub(crate) fn fresh(&self, now: f64) -> impl Iterator<Item = (&str, Color32)> {
        let (seconds, most) = RECENT_LIMITS;
        let latest = self.lines.iter().rev().take(most).take_while(move |it| now - it.2 < seconds);
        latest.map(|(text, colour, _)| (text.as_str(), *colour))
    }

    /// Draws the whole chat log and the text field. Returns the message that the player sent, if
    /// any.
    pub(crate) fn ui(&mut self, ui: &mut Ui, height: f32) -> Option<Control> {
        let lines = ScrollArea::vertical().id_salt("chat").stick_to_bottom(true).auto_shrink(false);
        lines.max_height(height).min_scrolled_height(height).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            for (text, colour, _) in &self.lines {
                ui.label(RichText::new(text).size(14.0).color(*colour));
            }
        });
        let line = ui.horizontal(|ui| {
            ui.toggle_value(&mut self.to_team, tr!("Team"));
            let edit = TextEdit::singleline(&mut self.draft)
                .id(widgets::text_field_id("Chat"))
                .char_limit(MAX_TEXT_CHARS)
                .margin(4);
            ui.add(crate::text::TextBox(
                edit.hint_text(tr!("Say something")).desired_width(f32::INFINITY),
            ))
            .accessible_name(tr!("Chat"))
        });
        if std::mem::take(&mut self.is_opening) || self.is_open && line.inner.has_focus() {
            line.inner.request_focus();
            return None;
        }
        let (is_sent, is_escaped) =
            ui.input(|it| (it.key_pressed(Key::Enter), it.key_pressed(Key::Escape)));
        if !line.inner.lost_focus() && !self.is_open {
            return None;
        }
        let stays = !self.is_open || !is_sent && !is_escaped;
        self.is_open &= stays;
        if stays && (is_sent || self.is_open) {
            line.inner.request_focus();
        }
        let text =
            is_sent.then(|| std::mem::take(&mut self.draft)).filter(|it| !it.trim().is_empty())?;
        Some(if self.to_team { Control::TeamChat(text) } else { Control::Chat(text) })
    }
}
